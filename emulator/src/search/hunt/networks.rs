//! The networks that a hunt draws from.

use std::path::Path;
use std::sync::Arc;

use motenet_topologies::limits::MAX_MOTES;
use motenet_topologies::{GENERATORS, Generator, Graph, Topology};
use rand::Rng;
use rand_xoshiro::SplitMix64;

use super::conditions::Draw;
use super::scope::needs_positions;
use super::{Hunt, Motes, pick};
use crate::error::refuse;
use crate::observe::Shape;
use crate::scenario::Ids;
use crate::{Entry, Error, Scenario};

const USUAL: Motes = Motes { min: 2, max: 12 };
/// Small networks come first, as their failures are quick to find and to read. After this many
/// scenarios every size is drawn.
const WARM_UP: u64 = 200;
/// Unless sizes are given, one network in so many is large or crowded, by turns. They are rare
/// because each takes as long as hundreds of small ones.
const SELDOM: u64 = 500;
const LARGE: Motes = Motes { min: 50, max: 200 };
/// The sizes of a crowded network, in which all motes hear each other.
const CROWDED: Motes = Motes { min: 20, max: 60 };

/// The families whose motes have positions.
pub(super) const PLACED: [&str; 2] = ["grid", "random"];

/// The networks that an app or rule set is meant for.
#[derive(Clone, Copy)]
pub(super) struct Suits {
    /// None if any family suits it.
    pub(crate) family: Option<&'static Generator>,
    pub(crate) may_be_split: bool,
}

pub(super) enum Networks {
    /// Of one family or of any shape, and of the given sizes or of any.
    Sized(Option<&'static Generator>, Option<Motes>),
    /// A topology such as `random:50`, which gives another network for each seed.
    Seeded,
    Fixed(Arc<Topology>),
}

impl Networks {
    pub(crate) fn new(given: &Scenario, motes: Option<Motes>) -> Result<Self, Error> {
        let spec = given.topology.as_deref();
        let family = spec.filter(|spec| !Path::new(spec).is_file()).and_then(Generator::family);
        if let (Some(spec), None) = (spec, family) {
            if motes.is_some() {
                refuse!(
                    Setting,
                    "{spec} has a size of its own; --motes goes with a family, such as ring"
                );
            }
            let topology = given.load_topology()?;
            let is_seeded = Generator::of_spec(spec).is_some_and(|generator| generator.seeded);
            return Ok(if is_seeded { Self::Seeded } else { Self::Fixed(topology) });
        }
        let motes = motes.or(match &given.ids {
            Some(Ids::List(ids)) => Some(Motes { min: ids.len() as u32, max: ids.len() as u32 }),
            _ => None,
        });
        if motes.is_some_and(|motes| motes.max as usize > MAX_MOTES) {
            refuse!(Setting, "--motes: the limit is {MAX_MOTES}");
        }
        Ok(Self::Sized(family, motes))
    }

    pub(crate) fn fixed(&self) -> Option<&Arc<Topology>> {
        if let Self::Fixed(topology) = self { Some(topology) } else { None }
    }

    /// Whether the given scenario can run as it is.
    pub(crate) fn is_named(&self) -> bool {
        !matches!(self, Self::Sized(..))
    }
}

impl Hunt<'_> {
    pub(super) fn suits(&self) -> Suits {
        use motenet_components::stabilizing::Shape::*;
        let (family, may_be_split) = match self.entry {
            Entry::App(app) => {
                let is_complete = app.claims.is_some_and(|claims| claims.shape == Shape::Complete);
                (is_complete.then_some("complete"), app.claims.is_some())
            }
            Entry::Rules(rules) => match rules.needs.shape {
                Graph => (None, true),
                ConnectedGraph => (None, false),
                Chain => (Some("line"), false),
                OneWayRing | Ring => (Some("ring"), false),
            },
        };
        Suits { family: family.and_then(Generator::family), may_be_split }
    }
}

impl Draw<'_> {
    /// Names a topology in the scenario, and loads it.
    pub(super) fn network(&mut self, number: u64) -> Result<Arc<Topology>, Error> {
        match self.hunt.networks {
            Networks::Fixed(ref topology) => return Ok(topology.clone()),
            Networks::Seeded => {}
            Networks::Sized(family, motes) => {
                let mut suits = self.hunt.suits();
                // Rules for a chain take a ring too, and cut it.
                if suits.family.is_some_and(|family| family.name == "line") && self.random.random()
                {
                    suits.family = Generator::family("ring");
                }
                let is_free = suits.family.is_none() && !is_rare(motes, number);
                let is_placed = self.hunt.given_keys.iter().any(|key| needs_positions(key))
                    || self.is_rich && is_free && self.random.random_ratio(1, 3);
                let placed = is_placed.then(|| pick(&PLACED, self.random));
                let family = family.or(placed.and_then(Generator::family));
                self.scenario.topology = Some(spec(family, motes, number, suits, self.random));
            }
        }
        self.scenario.load_topology()
    }
}

/// Whether the scenario of this number has a large or crowded network.
fn is_rare(motes: Option<Motes>, number: u64) -> bool {
    motes.is_none() && (number + 1).is_multiple_of(SELDOM)
}

/// The network for the scenario of this number.
fn spec(
    family: Option<&'static Generator>,
    motes: Option<Motes>,
    number: u64,
    suits: Suits,
    random: &mut SplitMix64,
) -> String {
    let is_rare = is_rare(motes, number);
    let is_crowded = is_rare && (number / SELDOM).is_multiple_of(2);
    let family = family
        .or(suits.family)
        .or_else(|| Generator::family("complete").filter(|_| is_crowded))
        .or_else(|| {
            let any = GENERATORS.get(random.random_range(0..10));
            any.filter(|family| !is_rare || family.name != "complete")
        });
    let Motes { min, max } = match family {
        _ if !is_rare => motes.unwrap_or(USUAL),
        Some(family) if family.name == "complete" => CROWDED,
        _ => LARGE,
    };
    let span = (u64::from(max - min) * number.min(WARM_UP)).div_ceil(WARM_UP);
    let motes = min + random.random_range(0..=span as u32);
    match family {
        Some(family) => family.spec(motes as usize),
        // A large network stays connected: some elections wait as long as a component's smallest
        // id, which could be 200.
        None => any_graph(motes, suits.may_be_split && !is_rare, random).spec(),
    }
}

/// A random tree with further links.
fn any_graph(motes: u32, may_be_split: bool, random: &mut SplitMix64) -> Graph {
    let mut edges: Vec<_> = (1..motes).map(|mote| (random.random_range(0..mote), mote)).collect();
    if may_be_split && random.random_ratio(1, 8) {
        edges.retain(|_| random.random_ratio(3, 4));
    }
    for _ in 0..random.random_range(0..=motes) {
        edges.push((random.random_range(0..motes), random.random_range(0..motes)));
    }
    Graph::from_edges(motes as usize, edges)
}
