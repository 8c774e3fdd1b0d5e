//! The motes and the link on which a network depends.

use std::cmp::{Ordering, Reverse};

use crate::cuts::Cuts;
use crate::disjoint_sets::DisjointSets;
use crate::{DEFAULT_NOISE_FLOOR, Graph, Topology};

/// A link is a way round a lost mote if a frame and its answer both cross it this often, which is an ETX of 10.
const USABLE: f64 = 0.1;

/// Where a network breaks, over its two-way links.
#[derive(Clone, Debug, PartialEq)]
pub struct Fragility {
    /// The motes whose loss splits their component, ascending.
    ///
    /// A link that takes over ten tries for a frame and its answer is no way round them.
    pub cut_motes: Vec<u32>,
    /// None if there is no link, or if all are perfect and no single one is needed.
    pub weakest_bridge: Option<Bridge>,
}

/// The weakest link of the best spanning forest: some motes reach the others by nothing better.
///
/// Links rank by the chance of a round trip, and then by the margin over the noise of their weaker direction.
/// Among equals it is the one without which the most motes are left with only worse links.
#[derive(Clone, Debug, PartialEq)]
pub struct Bridge {
    /// Its motes. The second is one of those that hang on it.
    pub ends: [u32; 2],
    /// The share of frames delivered from the first to the second, and back, if the file gives either.
    pub delivery: Option<[f64; 2]>,
    /// That of its weaker direction in dB, if the file gives one.
    pub gain: Option<f64>,
    /// The motes on its smaller side, ascending.
    pub hanging: Vec<u32>,
}

/// How good a two-way link is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Quality {
    pub(crate) round_trip: f64,
    /// In dB.
    margin: f64,
}

impl Quality {
    const PERFECT: Self = Self { round_trip: 1.0, margin: f64::INFINITY };

    fn compare(&self, other: &Self) -> Ordering {
        self.round_trip.total_cmp(&other.round_trip).then(self.margin.total_cmp(&other.margin))
    }
}

type Edge = (u32, u32);

impl Topology {
    /// Finds the cut motes and the weakest bridge. Of a trace it takes the means, so choose
    /// [a channel](Self::on_channel) first.
    pub fn fragility(&self) -> Fragility {
        if !self.has_losses() && !self.has_gains() {
            let Cuts { motes, bridges } = Cuts::of(&self.two_way);
            let weakest_bridge = busiest(bridges).map(|ends| self.bridge(ends, &self.two_way));
            return Fragility { cut_motes: motes, weakest_bridge };
        }
        let links = self.links_best_first();
        let forest = self.best_forest(&links);
        // The forest keeps together what only unusable links connect, and makes no way round anything.
        let usable = links.iter().take_while(|(quality, _)| quality.round_trip >= USABLE);
        let cut_motes = Cuts::of(&self.graph_of(usable.chain(&forest))).motes;
        Fragility { cut_motes, weakest_bridge: self.bottleneck(&links, &forest) }
    }

    fn bottleneck(&self, links: &[(Quality, Edge)], forest: &[(Quality, Edge)]) -> Option<Bridge> {
        let &(weakest, (a, b)) = forest.last()?;
        let no_worse = links.iter().take_while(|(quality, _)| quality.compare(&weakest).is_ge());
        let mut bridges = Cuts::of(&self.graph_of(no_worse)).bridges;
        bridges.retain(|&([a, b], _)| self.quality(a, b) == weakest);
        // Where equal links stand in for each other, any of them shows how weak the way is.
        let ends = busiest(bridges).or((weakest != Quality::PERFECT).then_some([a, b]))?;
        Some(self.bridge(ends, &self.graph_of(forest.iter())))
    }

    fn quality(&self, a: u32, b: u32) -> Quality {
        let margin = |from, to| {
            let floor = self.noise_floor(to).unwrap_or(DEFAULT_NOISE_FLOOR);
            self.link(from, to).gain.map_or(f64::INFINITY, |gain| gain - floor)
        };
        Quality { round_trip: self.round_trip(a, b), margin: margin(a, b).min(margin(b, a)) }
    }

    pub(crate) fn links_best_first(&self) -> Vec<(Quality, Edge)> {
        let mut links = Vec::with_capacity(self.two_way.edge_count());
        self.two_way.edges().for_each(|(a, b)| links.push((self.quality(a, b), (a, b))));
        links.sort_unstable_by(|one, other| other.0.compare(&one.0).then(one.1.cmp(&other.1)));
        links
    }

    /// Kruskal's algorithm, on links that come best first.
    fn best_forest(&self, links: &[(Quality, Edge)]) -> Vec<(Quality, Edge)> {
        let mut sets = DisjointSets::new(self.len());
        links.iter().filter(|&&(_, (a, b))| sets.join(a, b)).copied().collect()
    }

    fn graph_of<'a>(&self, links: impl Iterator<Item = &'a (Quality, Edge)> + Clone) -> Graph {
        Graph::from_repeatable(self.len(), links.map(|&(_, edge)| edge))
    }

    /// `ends` are those of a bridge of `graph`.
    fn bridge(&self, ends: [u32; 2], graph: &Graph) -> Bridge {
        // Each search stops at the other end, which is marked from the start.
        let mut is_seen = vec![false; self.len()];
        ends.iter().for_each(|&end| is_seen[end as usize] = true);
        let [one, other] = ends.map(|end| {
            let (mut side, mut next) = (vec![end], 0);
            while let Some(&mote) = side.get(next) {
                let is_new = |&&it: &&u32| !std::mem::replace(&mut is_seen[it as usize], true);
                side.extend(graph.neighbours(mote).iter().filter(is_new));
                next += 1;
            }
            side
        });
        let (a, mut hanging) =
            if one.len() < other.len() { (other[0], one) } else { (one[0], other) };
        let b = hanging[0];
        hanging.sort_unstable();
        let (there, back) = (self.link(a, b), self.link(b, a));
        Bridge {
            ends: [a, b],
            delivery: there.loss.or(back.loss).map(|_| [self.delivery(a, b), self.delivery(b, a)]),
            gain: there.gain.into_iter().chain(back.gain).reduce(f64::min),
            hanging,
        }
    }
}

/// The bridge on which the most motes hang.
fn busiest(bridges: Vec<([u32; 2], u32)>) -> Option<[u32; 2]> {
    bridges.into_iter().max_by_key(|&(ends, side)| (side, Reverse(ends))).map(|(ends, _)| ends)
}
