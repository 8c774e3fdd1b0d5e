//! The networks that a hunt draws from.

use std::path::Path;
use std::sync::Arc;

use motenet_topologies::limits::MAX_MOTES;
use motenet_topologies::{GENERATORS, Generator, Graph, Topology};
use rand::Rng;
use rand_xoshiro::SplitMix64;

use super::{Motes, pick};
use crate::error::refuse;
use crate::scenario::Ids;
use crate::{Error, Scenario};

const USUAL: Motes = Motes { min: 2, max: 12 };
/// Small networks come first, as their failures are quick to find and to read. After this many
/// scenarios every size is drawn.
const WARM_UP: u64 = 200;
/// Unless sizes are given, one network in so many is large or, by turns, crowded. Each takes as
/// long as hundreds of small ones.
const SELDOM: u64 = 500;
const LARGE: Motes = Motes { min: 50, max: 200 };
/// All in range of each other.
const CROWDED: Motes = Motes { min: 20, max: 60 };

/// The networks that an app or rule set is meant for.
#[derive(Clone, Copy)]
pub(super) struct Suits {
    /// Unless any will do.
    pub(crate) family: Option<&'static Generator>,
    pub(crate) may_be_split: bool,
}

pub(super) enum Networks {
    /// Of one family or of any shape, and of the given sizes or of any.
    Sized(Option<&'static Generator>, Option<Motes>),
    /// As `random:50`, which is another network for each seed.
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

    /// Names a topology in the scenario, and loads it.
    pub(crate) fn draw(
        &self,
        scenario: &mut Scenario,
        number: u64,
        suits: Suits,
        random: &mut SplitMix64,
    ) -> Result<Arc<Topology>, Error> {
        match *self {
            Self::Fixed(ref topology) => return Ok(topology.clone()),
            Self::Seeded => {}
            Self::Sized(family, motes) => {
                // Only motes with positions can move.
                let placed = scenario.mobility.as_ref().map(|_| pick(&["grid", "random"], random));
                let family = family.or(placed.and_then(Generator::family));
                scenario.topology = Some(spec(family, motes, number, suits, random));
            }
        }
        scenario.load_topology()
    }
}

/// The network for the scenario of this number.
fn spec(
    family: Option<&'static Generator>,
    motes: Option<Motes>,
    number: u64,
    suits: Suits,
    random: &mut SplitMix64,
) -> String {
    let is_rare = motes.is_none() && (number + 1).is_multiple_of(SELDOM);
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
        // Some elections take time by a piece's smallest id, which here could be 200.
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
