//! Links that follow the distances between moving motes.

use motenet_components::model::Micros;
use motenet_radio_models::{Path, PathLoss};
use motenet_topologies::{LINK_MARGIN, LinkProperties, Topology};
use rand::RngCore;

use super::grid::Grid;
use super::{Hearing, Look, normal_of_pair};
use crate::network::PathRule;
use crate::scenario::{MediumKind, SECOND};
use crate::{Scenario, stream};

/// Observers look whenever the fastest mote has gone this share of a link's length, within these times.
const STRIDE: f64 = 0.05;
const LOOKS: [Micros; 2] = [10_000, SECOND];
/// Within this many dB of the weakest gain, a path is still well under the noise.
const FAINTEST: f64 = 5.0;
/// In how many steps of squared distance a lossy disk is tabled.
const DISK_STEPS: usize = 4096;

pub(super) struct Moving {
    grid: Grid,
    propagation: Propagation,
    sorter: Sorter,
}

/// The path between two motes, by the square of their distance.
struct Propagation {
    rule: PathRule,
    noise_floors: Vec<Option<f64>>,
    /// How far frames are received. It is infinite where only the gain limits that.
    range: f64,
    /// The links at even steps of squared distance up to the range; just one if they are all alike.
    links: Vec<LinkProperties>,
    /// On `sinr`.
    gains: Option<Gains>,
    /// How far frames disturb others, and how far they make links.
    earshot: f64,
    link_reach: f64,
    /// How far a usual link reaches.
    link_length: f64,
}

struct Gains {
    /// The mean gain, by the leading bits of the squared distance, which are a logarithmic scale.
    means: Vec<f32>,
    /// Path loss with its random terms decides who hears whom. Otherwise the range alone does.
    drawn: Option<Drawn>,
}

struct Drawn {
    model: PathLoss,
    seed: u64,
    /// By mote: how much louder than others it sends.
    powers: Vec<f64>,
    weakest_gain: f64,
}

impl Drawn {
    /// How far `power` gives this gain, with the luckiest shadowing.
    fn reach(&self, gain: f64, power: f64) -> f64 {
        self.model.distance_at(gain - power - PathLoss::MOST_DEVIATIONS * self.model.shadowing)
    }

    /// How far to look for paths. Beyond it, the few that luck makes are among the faintest.
    fn earshot(&self, power: f64) -> f64 {
        self.reach(self.weakest_gain + FAINTEST, power)
            .max(self.model.distance_at(self.weakest_gain - power))
    }
}

#[inline(always)]
fn bounded(normal: f64) -> f64 {
    normal.clamp(-PathLoss::MOST_DEVIATIONS, PathLoss::MOST_DEVIATIONS)
}

/// Steps of 0.4% in distance, from one metre.
#[inline(always)]
fn step_of(square: f64) -> usize {
    ((square as f32).to_bits().saturating_sub(1f32.to_bits()) >> 16) as usize
}

impl Propagation {
    fn new(scenario: &Scenario, topology: &Topology, hearing: Option<&Hearing>) -> Self {
        let (disk, motes) = (topology.disk(), topology.two_way().motes());
        let range = disk.map_or(f64::INFINITY, |disk| disk.range);
        let at_step = |step| disk?.link(range * (step as f64 / DISK_STEPS as f64).sqrt());
        let steps = if disk.is_some_and(|disk| disk.is_lossy()) { DISK_STEPS } else { 0 };
        let links = (0..=steps).map(|step| at_step(step).unwrap_or_default()).collect();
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
        let mut propagation = Self {
            rule: PathRule::new(scenario, topology),
            noise_floors: motes.clone().map(|mote| topology.noise_floor(mote)).collect(),
            range,
            links,
            gains: None,
            earshot: range.max(interference.unwrap_or(0.0) * (1.0 + 1e-9)),
            link_reach: range,
            link_length: range,
        };
        let Some(hearing) = hearing else { return propagation };
        let given = scenario.medium.path_loss_model();
        let model = given.unwrap_or_default();
        let drawn = (given.is_some() || scenario.range.is_some() || disk.is_none()).then(|| {
            let seed = stream(scenario.seed(), "gains").next_u64();
            let powers = motes
                .map(|mote| model.variation * bounded(normal_of_pair(seed, mote, mote)))
                .collect();
            Drawn { model, seed, powers, weakest_gain: hearing.weakest_gain }
        });
        if let Some(drawn) = &drawn {
            let loudest = drawn.powers.iter().copied().fold(0.0, f64::max);
            let least = hearing.floors.iter().copied().fold(f64::INFINITY, f64::min) + LINK_MARGIN;
            propagation.earshot = drawn.earshot(loudest);
            propagation.link_reach = range.min(drawn.reach(least, loudest));
            propagation.link_length = range.min(model.distance_at(least));
        }
        let mean = |step: usize| {
            let square = f32::from_bits(1f32.to_bits() + ((step as u32) << 16));
            model.mean_gain(f64::from(square).sqrt()) as f32
        };
        let means =
            (0..=step_of(propagation.earshot * propagation.earshot) + 1).map(mean).collect();
        Self { gains: Some(Gains { means, drawn }), ..propagation }
    }

    /// How far one mote's frames disturb others.
    fn earshot_of(&self, mote: u32) -> f64 {
        let drawn = self.gains.as_ref().and_then(|gains| gains.drawn.as_ref());
        drawn.map_or(self.earshot, |drawn| drawn.earshot(drawn.powers[mote as usize]))
    }

    #[inline(always)]
    fn path(&self, from: u32, to: u32, square: f64) -> Option<Path> {
        let mut gain = None;
        if let Some(Gains { means, drawn }) = &self.gains {
            let mean = f64::from(*means.get(step_of(square))?);
            gain = Some(match drawn {
                Some(Drawn { model, seed, powers, weakest_gain }) => {
                    let shadow = model.shadowing * bounded(normal_of_pair(*seed, from, to));
                    Some(mean + shadow + powers[from as usize])
                        .filter(|gain| gain >= weakest_gain)?
                }
                None => mean.max(self.rule.clear_gain(self.noise_floors[to as usize])),
            });
        }
        if square > self.range * self.range {
            let gain = gain.unwrap_or(Path::STRONG_GAIN);
            return Some(Path { from, to, gain, loss: 0.0, carries: false });
        }
        let link = match self.links[..] {
            [link] => link,
            _ => {
                self.links[(square / (self.range * self.range) * DISK_STEPS as f64 + 0.5) as usize]
            }
        };
        let path = self.rule.path(from, to, link, self.noise_floors[to as usize])?;
        let is_drawn = self.gains.as_ref().is_some_and(|gains| gains.drawn.is_some());
        Some(Path {
            gain: gain.filter(|_| is_drawn || link.gain.is_none()).unwrap_or(path.gain),
            ..path
        })
    }
}

impl Moving {
    pub(crate) fn new(scenario: &Scenario, topology: &Topology, hearing: Option<&Hearing>) -> Self {
        let propagation = Propagation::new(scenario, topology, hearing);
        let tracker = topology.movement().expect("the topology moves").tracker(scenario.seed());
        // Path loss reaches far more motes than a range does, and smaller cells waste less of the search.
        let side = propagation.link_reach.max(propagation.earshot / 4.0).min(propagation.earshot);
        Self {
            grid: Grid::new(tracker, topology.len(), side),
            propagation,
            sorter: Sorter::new(topology.len()),
        }
    }

    pub(crate) fn version(&mut self, now: Micros) -> Option<u64> {
        self.grid.advance(now);
        self.grid.version()
    }

    pub(crate) fn paths(&mut self, now: Micros, from: u32, paths: &mut Vec<Path>) {
        self.grid.advance(now);
        let Self { grid, propagation, sorter } = self;
        grid.near(from, propagation.earshot_of(from), |to, square| {
            if let Some(path) = propagation.path(from, to, square) {
                sorter.add(path);
            }
        });
        sorter.drain_into(paths);
    }

    pub(crate) fn look(&mut self, now: Micros, is_link: impl Fn(&Path) -> bool) -> Look {
        self.grid.advance(now);
        let (moved, fastest) = self.grid.take_moved();
        let Self { grid, propagation, .. } = self;
        let of_mote = |&mote: &u32| {
            let mut neighbours = Vec::new();
            grid.near(mote, propagation.link_reach, |other, square| {
                let works = |from, to| {
                    propagation.path(from, to, square).is_some_and(|path| is_link(&path))
                };
                if works(mote, other) && works(other, mote) {
                    neighbours.push(other);
                }
            });
            neighbours.sort_unstable();
            (mote, neighbours)
        };
        let next = match fastest {
            0.0 => grid.next_start().max(now + LOOKS[0]),
            _ => {
                now + ((STRIDE * propagation.link_length / fastest) as Micros)
                    .clamp(LOOKS[0], LOOKS[1])
            }
        };
        let places = moved.iter().map(|&mote| (mote, grid.position(mote))).collect();
        Look { neighbours: moved.iter().map(of_mote).collect(), places, next }
    }
}

/// Puts one sender's paths in order through a bitmap of their receivers, which is far faster than comparing them.
struct Sorter {
    paths: Vec<Path>,
    /// By receiver: its index in `paths`.
    places: Vec<u32>,
    /// A bit for each receiver, and a bit for each word of those.
    bits: Vec<u64>,
    words: Vec<u64>,
}

impl Sorter {
    fn new(motes: usize) -> Self {
        Self {
            paths: Vec::new(),
            places: vec![0; motes],
            bits: vec![0; motes.div_ceil(64)],
            words: vec![0; motes.div_ceil(64 * 64)],
        }
    }

    #[inline(always)]
    fn add(&mut self, path: Path) {
        let to = path.to as usize;
        self.places[to] = self.paths.len() as u32;
        self.paths.push(path);
        self.bits[to / 64] |= 1 << (to % 64);
        self.words[to / 64 / 64] |= 1 << (to / 64 % 64);
    }

    fn drain_into(&mut self, sorted: &mut Vec<Path>) {
        /// Clears a word, and gives the numbers of the bits that were set.
        fn take(words: &mut [u64], index: usize) -> impl Iterator<Item = usize> + use<> {
            let mut word = std::mem::take(&mut words[index]);
            std::iter::from_fn(move || {
                let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
                word &= word - 1;
                Some(64 * index + bit)
            })
        }
        sorted.clear();
        for index in 0..self.words.len() {
            for word in take(&mut self.words, index) {
                take(&mut self.bits, word)
                    .for_each(|to| sorted.push(self.paths[self.places[to] as usize]));
            }
        }
        self.paths.clear();
    }
}
