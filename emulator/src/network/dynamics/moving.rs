//! Links that follow the distances between moving motes.

use motenet_components::model::Micros;
use motenet_radio_models::{Nearby, Path, Propagation};
use motenet_topologies::{LINK_MARGIN, LinkProperties, Topology};

use super::Look;
use super::grid::Grid;
use super::sorter::Sorter;
use crate::Scenario;
use crate::network::{Hearing, PathRule, guessed_model};
use crate::scenario::{MediumKind, SECOND};

/// Observers look whenever the fastest mote has gone this share of a link's length, within these times.
const STRIDE: f64 = 0.05;
const LOOKS: [Micros; 2] = [10_000, SECOND];
/// In how many steps of squared distance a lossy disk is tabled.
const DISK_STEPS: usize = 4096;

pub(super) struct Moving {
    grid: Grid,
    finder: PathFinder,
    sorter: Sorter,
}

/// The path between two motes, by the square of their distance.
struct PathFinder {
    rule: PathRule,
    noise_floors: Vec<Option<f64>>,
    /// How far frames are received. It is infinite where only the gain limits that.
    range: f64,
    /// The links at even steps of squared distance up to the range; just one if they are all alike.
    links: Vec<LinkProperties>,
    steps_per_square: f64,
    /// Where gains come from positions.
    propagation: Option<Propagation>,
    /// By mote: how far its frames disturb others.
    earshots: Vec<f64>,
    /// Whether motes that are not linked disturb each other.
    has_interference: bool,
    /// How far any link may reach.
    link_reach: f64,
    /// How far a usual link reaches.
    link_length: f64,
}

impl PathFinder {
    fn new(scenario: &Scenario, topology: &Topology, hearing: Option<&Hearing>) -> Self {
        let (disk, motes) = (topology.disk(), topology.two_way().motes());
        let range = disk.map_or(f64::INFINITY, |disk| disk.range);
        // A step has the link of its middle, so only the very edge can lose everything.
        let share = |step| ((step as f64 + 0.5) / DISK_STEPS as f64).min(1.0);
        let at_step = |step| disk?.link(range * share(step).sqrt());
        let steps = if disk.is_some_and(|disk| disk.is_lossy()) { DISK_STEPS } else { 0 };
        let links = (0..=steps).map(|step| at_step(step).unwrap_or_default()).collect();
        let steps_per_square = DISK_STEPS as f64 / (range * range);
        // Ranges written as decimals should include motes exactly that far away.
        let range = range * (1.0 + 1e-9);
        let interference = match scenario.medium.kind() {
            MediumKind::Disk => scenario
                .medium
                .interference_range
                .map(|range| range.0)
                .or(disk.map(|disk| disk.interference_range)),
            _ => None,
        };
        let mut finder = Self {
            rule: PathRule::new(scenario, topology),
            noise_floors: motes.clone().map(|mote| topology.noise_floor(mote)).collect(),
            range,
            links,
            steps_per_square,
            propagation: hearing.and_then(|hearing| {
                Some(hearing.propagation(guessed_model(scenario, topology)?, scenario))
            }),
            earshots: vec![range.max(interference.unwrap_or(0.0) * (1.0 + 1e-9)); motes.len()],
            has_interference: interference.is_some(),
            link_reach: range,
            link_length: range,
        };
        if let Some((propagation, hearing)) = finder.propagation.as_ref().zip(hearing) {
            let least = hearing.lowest_floor() + LINK_MARGIN;
            finder.earshots =
                motes.map(|mote| propagation.reach_of(mote, hearing.weakest_gain)).collect();
            finder.has_interference = true;
            finder.link_reach = range.min(propagation.reach(least));
            finder.link_length = range.min(propagation.model().distance_at(least));
        }
        finder
    }

    #[inline(always)]
    fn gain(&self, from: u32, to: u32, square: f64) -> f64 {
        match &self.propagation {
            Some(propagation) => propagation.gain(from, to, square),
            None => Path::STRONG_GAIN,
        }
    }

    #[inline(always)]
    fn path(&self, from: u32, to: u32, square: f64, gain: f64) -> Option<Path> {
        let interfering = || Path { from, to, gain, loss: 0.0, carries: false };
        if square > self.range * self.range {
            return Some(interfering());
        }
        let link = match self.links[..] {
            [link] => link,
            _ => self.links[(square * self.steps_per_square) as usize],
        };
        match self.rule.path(from, to, link, self.noise_floors[to as usize]) {
            Some(path) if self.propagation.is_some() => Some(Path { gain, ..path }),
            Some(path) => Some(path),
            None => self.has_interference.then(interfering),
        }
    }
}

impl Moving {
    pub(crate) fn new(scenario: &Scenario, topology: &Topology, hearing: Option<&Hearing>) -> Self {
        let finder = PathFinder::new(scenario, topology, hearing);
        let tracker = topology.movement().expect("the topology moves").tracker(scenario.seed());
        // Path loss reaches far more motes than a range does, and smaller cells waste less of the search.
        let earshot = finder.earshots.iter().copied().fold(0.0, f64::max);
        let side = finder.link_reach.max(earshot / 4.0).min(earshot);
        Self {
            grid: Grid::new(tracker, topology.len(), side),
            finder,
            sorter: Sorter::new(topology.len()),
        }
    }

    pub(crate) fn version(&mut self, now: Micros) -> Option<u64> {
        self.grid.advance(now);
        self.grid.version()
    }

    pub(crate) fn paths(&mut self, now: Micros, from: u32, paths: &mut Vec<Path>) {
        self.grid.advance(now);
        let Self { grid, finder, sorter } = self;
        let near = grid.near(from, finder.earshots[from as usize]);
        let near = match &finder.propagation {
            Some(propagation) => propagation.hearers(from, near),
            None => near,
        };
        paths.clear();
        paths.reserve(near.len());
        sorter.in_order(near, |&Nearby { mote, square, gain }| {
            if let Some(path) = finder.path(from, mote, square, gain) {
                paths.push(path);
            }
        });
    }

    pub(crate) fn look(&mut self, now: Micros, is_link: impl Fn(&Path) -> bool) -> Look {
        self.grid.advance(now);
        let (moved, fastest) = self.grid.take_moved();
        let Self { grid, finder, .. } = self;
        let mut neighbours: Vec<_> = moved.iter().map(|&mote| (mote, Vec::new())).collect();
        grid.near_each(&moved, finder.link_reach, |place, others| {
            let (mote, own) = &mut neighbours[place];
            own.reserve_exact(others.len());
            for &(other, square) in others {
                let works = |from, to| {
                    let gain = finder.gain(from, to, square);
                    finder.path(from, to, square, gain).is_some_and(|path| is_link(&path))
                };
                if works(*mote, other) && works(other, *mote) {
                    own.push(other);
                }
            }
        });
        let next = match fastest {
            0.0 => grid.next_start().max(now + LOOKS[0]),
            _ => {
                now + ((STRIDE * finder.link_length / fastest) as Micros).clamp(LOOKS[0], LOOKS[1])
            }
        };
        let places = moved.iter().map(|&mote| (mote, grid.position(mote))).collect();
        Look { neighbours, places, next }
    }
}
