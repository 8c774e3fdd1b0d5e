//! Draws what a scenario leaves open, other than its network and faults, within the app's assumptions.

use std::sync::Arc;

use motenet_components::model::{BOARD_PORTS, BOARD_QUEUE, Id};
use motenet_components::prelude::Voters;
use motenet_radio_models::Chip;
use motenet_topologies::{Graph, Mobility, Topology};
use rand::Rng;
use rand::seq::SliceRandom;
use rand_xoshiro::SplitMix64;

use super::scope::has_positions;
use super::{FaultKind, Hunt, pick};
use crate::network::room::is_told_its_neighbours;
use crate::observe::{Claims, Shape};
use crate::scenario::{Assignment, Group, Ids, Initiators, MediumKind, Parameter};
use crate::scenario::{Time, TimeRange, Who};
use crate::{Entry, Error, Executable, Scenario, Simulation};

/// A fixed delay makes events coincide, and a wide range lets one link outrun a chain of others.
const DELAYS: [&str; 5] = ["1ms", "0..1ms", "100us..5ms", "1ms..30ms", "5ms..6ms"];
/// How long booting may take, in milliseconds. With the first three, all motes are up before the
/// leader app's first election.
const BOOTS: [u64; 5] = [1, 20, 900, 1500, 3000];
pub(super) const LOSSES: [f64; 4] = [0.02, 0.1, 0.2, 0.3];
/// Ids that expose a narrow or signed type, or a value that a program uses for "none".
const AWKWARD_IDS: [Id; 8] = [0, 1, 255, 256, 65_535, 65_536, 1 << 31, Id::MAX];

/// One scenario while it is drawn.
pub(super) struct Draw<'a> {
    pub(super) hunt: &'a Hunt<'a>,
    pub(super) scenario: &'a mut Scenario,
    pub(super) random: &'a mut SplitMix64,
    /// Whether it may have the settings that make a run slow, or that a program may refuse. Only
    /// some scenarios are rich, so most stay quick, and those settings still get tried together.
    pub(super) is_rich: bool,
}

impl Draw<'_> {
    /// Says yes one time in `odds`, if the setting may be drawn.
    pub(super) fn wants(&mut self, key: &str, odds: u32) -> bool {
        self.random.random_ratio(1, odds) && self.hunt.may_draw(self.scenario, key)
    }

    /// One time in `odds`, gives the setting one of these values if it may be drawn.
    pub(super) fn sometimes(&mut self, key: &str, odds: u32, values: &[impl ToString]) -> bool {
        let is_wanted = self.wants(key, odds);
        if is_wanted {
            let value = values[self.random.random_range(0..values.len())].to_string();
            self.scenario.set(key, &value).expect("drawn values are well formed");
        }
        is_wanted
    }

    /// Draws the settings. If it draws a range or movement, it loads the topology again.
    pub(super) fn conditions(&mut self, topology: &mut Arc<Topology>) -> Result<(), Error> {
        // No ack comes back over a one-way ring, so it has only ideal links.
        if !topology.is_one_way_ring() {
            self.medium();
            self.upkeep();
        }
        self.sometimes("delay", 2, &DELAYS);
        self.sometimes("reorder", 3, &[true]);
        if self.wants("ids", 2) {
            self.scenario.ids = Some(self.ids(topology));
        }
        self.start();
        self.provisions(topology.len() as u32);
        if self.is_rich {
            self.surroundings(topology)?;
            self.equipment(topology)?;
        }
        Ok(())
    }

    pub(super) fn medium(&mut self) {
        use MediumKind::{Disk, Links, Sinr};
        if self.scenario.medium.medium.is_none() && !self.hunt.leaves_out("medium") {
            // A rich scenario favours `sinr`, since most of its settings apply only there.
            let mut media = vec![Links, Disk, Sinr, if self.is_rich { Sinr } else { Links }];
            media.retain(|&medium| self.hunt.media().any(|other| other == medium));
            media.retain(|&medium| {
                medium == Sinr || self.hunt.options.faults != [FaultKind::SetGain]
            });
            if !media.is_empty() {
                self.scenario.medium.medium =
                    Some(pick(&media, self.random)).filter(|&kind| kind != Links);
            }
        }
        self.sometimes("loss", 2, &LOSSES);
        self.sometimes("duplicate", 5, &[0.1]);
        self.sometimes("bursts", 8, &["20ms/500ms"]);
        self.sometimes("radio", 3, &Chip::ALL);
        if self.is_rich {
            self.sometimes("secure", 3, &[true]);
            self.sometimes("mac", 6, &["lpl"]);
            if self.scenario.medium.mac().sleeps() {
                self.sometimes("wake", 2, &["16ms", "64ms", "250ms"]);
            }
        }
    }

    /// Draws whether motes must discover their neighbours, and how often they elect again.
    fn upkeep(&mut self) {
        // Repeating a single election makes its run ten times as long, so that is drawn seldom. A
        // period costs an election that heals nothing.
        let odds = if self.hunt.bears_faults(self.scenario) { 2 } else { 20 };
        if self.is_rich {
            self.sometimes("reelect", odds, &["5s", "10s", "30s", "2min"]);
            self.sometimes("cold", 12, &[true]);
        }
    }

    fn start(&mut self) {
        if self.wants("boot", 2) {
            let is_early = self.hunt.needs_common_start() && !self.hunt.bears_faults(self.scenario);
            let max = pick(if is_early { &BOOTS[..3] } else { &BOOTS }, self.random) * 1000;
            let latest = self.scenario.duration.map_or(u64::MAX, |duration| duration.0 / 10);
            self.scenario.boot = Some(TimeRange { min: 0, max: max.min(latest) });
        }
        self.sometimes("drift", 4, &[40, 500]);
        if let Some(most) = self.hunt.claims.and_then(|claims| claims.most_drift) {
            self.sometimes("drift", 4, &[most]);
        }
    }

    fn ids(&mut self, topology: &Topology) -> Ids {
        let (given, random) = (&self.hunt.given, &mut *self.random);
        // Ids stay 1 to n where their values matter: in an app that is no election, in an election
        // whose time grows with them, and where a given setting names a mote.
        let any_will_do = self.hunt.claims.is_some_and(|claims| claims.last_round.is_none())
            && !given.has_faults()
            && given.candidates.is_none()
            && given.voters.is_none()
            && !matches!(given.initiators, Some(Initiators::List(_)));
        if !any_will_do || random.random() {
            return pick(&[Ids::Ascending, Ids::Descending, Ids::BitReversal], random);
        }
        let mut ids = AWKWARD_IDS.to_vec();
        while ids.len() < 2 * topology.len() {
            ids.extend((0..topology.len()).map(|_| random.random::<Id>()));
            ids.sort_unstable();
            ids.dedup();
        }
        ids.shuffle(random);
        ids.truncate(topology.len());
        Ids::List(ids)
    }

    /// Draws what an election is told about its network, and which motes start it.
    fn provisions(&mut self, motes: u32) {
        let Some(claims) = self.hunt.claims else { return };
        let bound = self.random.random_range(motes..=2 * motes);
        self.sometimes("bound", 4, &[bound]);
        self.sometimes("initiators", 2, &["one", "random"]);
        if claims.diameter {
            self.sometimes("diameter", 4, &[motes]);
        }
    }

    /// Draws the site's noise and propagation, the radios' tuning, and movement.
    fn surroundings(&mut self, topology: &mut Arc<Topology>) -> Result<(), Error> {
        self.sometimes("noise", 4, &[-102, -94, -90]);
        self.sometimes("fading", 4, &[2, 4]);
        let powers = self.scenario.medium.chip().power_range();
        self.sometimes("power", 4, &[-10, -5, *powers.end()]);
        self.sometimes("channel", 4, &[11, 18]);
        self.sometimes("pan", 4, &[0, 0xfffe]);
        if !has_positions(topology) {
            return Ok(());
        }
        self.sometimes("interference-range", 2, &[20, 30]);
        self.sometimes("path-loss", 5, &[45, 58]);
        self.sometimes("path-exponent", 5, &[2.0, 3.3]);
        self.sometimes("shadowing", 5, &[0, 6]);
        self.sometimes("variation", 5, &[0, 4]);
        if self.sometimes("range", 4, &[12, 15, 20]) | self.sometimes("mobility", 3, &self.speeds())
        {
            *topology = self.scenario.load_topology()?;
        }
        Ok(())
    }

    /// The speeds to draw from. The slowest change a link now and then, and the fastest all the
    /// time.
    fn speeds(&self) -> Vec<Mobility> {
        let between = |min, max| Mobility::Waypoint { min, max };
        // A repeated election needs links that last until it ends, which is much later if radios
        // sleep.
        match (self.hunt.claims, self.scenario.medium.mac().sleeps()) {
            (Some(Claims { heals: false, .. }), true) => vec![between(0.0002, 0.001)],
            (Some(Claims { heals: false, .. }), false) => vec![between(0.01, 0.05)],
            _ => vec![between(0.01, 0.05), between(0.1, 0.5), between(1.0, 2.0)],
        }
    }

    /// Draws the motes' sensors, batteries, table sizes, parameters and roles.
    fn equipment(&mut self, topology: &Arc<Topology>) -> Result<(), Error> {
        self.sometimes("sensor", 2, &[i32::MIN, -1, 1000, i32::MAX]);
        if self.hunt.options.faults.is_empty() && self.hunt.options.max_faults > 0 {
            self.sometimes("battery", 6, &["2xAA", "2xAA-lithium", "CR2032", "1000mAh"]);
        }
        let Entry::App(app) = self.hunt.entry else { return Ok(()) };
        if self.wants("neighbours", 3) {
            // Some apps need room for every neighbour. So may an invariant, as those of `mis` do.
            let keeps_all = is_told_its_neighbours(app.description(self.scenario)?)
                || !app.invariants.is_empty()
                || app.claims.is_some_and(|claims| claims.shape == Shape::Complete);
            let needed = match keeps_all {
                true if topology.movement().is_some() => topology.len() - 1,
                true => topology.joined().max_degree(),
                false => degree_of_a_tree(topology.two_way()),
            };
            self.scenario.neighbours = u16::try_from(needed.max(BOARD_PORTS)).ok();
        }
        for parameter in self.hunt.entry.parameters(self.scenario)? {
            let (name, values) = (parameter.name(), other_values(&parameter));
            let is_open = self.scenario.param.iter().all(|given| given.name != name);
            if is_open && !values.is_empty() && self.wants("param", 4) {
                self.scenario.param.push(Assignment { name, value: pick(&values, self.random) });
            }
        }
        if self.wants("candidates", 3) {
            // Small groups are favoured, since only then do faults leave a component with no
            // candidate.
            let sizes = [1, 2, topology.len().div_ceil(2)];
            self.scenario.candidates = Some(self.group(app, topology, &sizes)?);
        }
        if self.wants("voters", 2) {
            let sizes = [1, 2, 3, 4, 7, Voters::MOST.into()];
            self.scenario.voters = Some(self.group(app, topology, &sizes)?);
        }
        if app.claims.is_some() && self.wants("round", 6) {
            let simulation = Simulation::of(app, self.scenario, topology.clone())?;
            self.scenario.round = Some(Time(2 * simulation.profile(0).link_delay));
        }
        Ok(())
    }

    /// A random group of motes, of one of these sizes.
    fn group(
        &mut self,
        app: &Executable,
        topology: &Arc<Topology>,
        sizes: &[usize],
    ) -> Result<Group, Error> {
        let mut ids = Simulation::of(app, self.scenario, topology.clone())?.layout().ids().to_vec();
        ids.shuffle(self.random);
        ids.truncate(pick(sizes, self.random));
        ids.sort_unstable();
        Ok(Group(ids.into_iter().map(Who::Id).collect()))
    }
}

/// The most links at one mote in a depth-first spanning tree. With room for fewer neighbours, even
/// a correct program may be unable to connect all motes, as on a star.
fn degree_of_a_tree(graph: &Graph) -> usize {
    let mut degrees = vec![None; graph.len()];
    for root in graph.motes() {
        let mut path = vec![root];
        degrees[root as usize].get_or_insert(0);
        while let Some(&mote) = path.last() {
            match graph.neighbours(mote).iter().find(|&&next| degrees[next as usize].is_none()) {
                Some(&next) => {
                    degrees[mote as usize] = degrees[mote as usize].map(|degree| degree + 1);
                    degrees[next as usize] = Some(1);
                    path.push(next);
                }
                None => _ = path.pop(),
            }
        }
    }
    degrees.into_iter().flatten().max().unwrap_or(0)
}

/// Values near a parameter's default, where its author will have meant it to work.
fn other_values(parameter: &Parameter) -> Vec<String> {
    let default = parameter.default();
    let mut values = match (default.parse::<bool>(), default.parse::<f64>(), default.parse()) {
        _ if parameter.name() == "queue" => vec![BOARD_QUEUE.to_string()],
        (Ok(flag), ..) => vec![(!flag).to_string()],
        (_, Ok(number), _) => {
            [number / 2.0, (number / 2.0).ceil(), 2.0 * number].map(|x| x.to_string()).into()
        }
        (.., Ok(Time(time))) => [time / 2, 2 * time].map(|time| Time(time).to_string()).into(),
        _ => Vec::new(),
    };
    values.retain(|value| parameter.number(value).is_ok());
    values
}
