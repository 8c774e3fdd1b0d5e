//! Which links are worth using.

use std::borrow::Cow;

use hashbrown::HashSet;

use crate::{Graph, Topology};

/// A link is good if a frame and its answer both arrive this often, which is an ETX of 2.
const GOOD: f64 = 0.5;

impl Topology {
    /// The chance that a frame and its answer both cross a link.
    fn round_trip(&self, a: u32, b: u32) -> f64 {
        let delivery = |from, to| match self.reaches(from, to) {
            true => 1.0 - self.link(from, to).loss.unwrap_or(0.0),
            false => 0.0,
        };
        delivery(a, b) * delivery(b, a)
    }

    /// The two-way links, without the poor ones that better links make needless.
    ///
    /// A link is poor if a frame and its answer both cross it less than half the time. It is left out if its
    /// ends are connected by links that are good, or twice as good as it is. The components stay the same.
    pub fn good_links(&self) -> Cow<'_, Graph> {
        if !self.has_losses() {
            return Cow::Borrowed(&self.two_way);
        }
        let mut links = Vec::with_capacity(self.two_way.edge_count());
        self.two_way.edges().for_each(|(a, b)| links.push((self.round_trip(a, b), a, b)));
        // The order among equal links plays no part.
        links.sort_unstable_by(|one, other| other.0.total_cmp(&one.0));
        let mut sets = DisjointSets(self.two_way.motes().collect());
        let (mut better, mut needless) = (links.iter().peekable(), HashSet::new());
        for &(quality, a, b) in links.iter().filter(|link| link.0 < GOOD) {
            let is_better = |other: f64| other > quality && other >= GOOD.min(2.0 * quality);
            while let Some(&(_, one, other)) = better.next_if(|link| is_better(link.0)) {
                sets.join(one, other);
            }
            if sets.root(a) == sets.root(b) {
                needless.insert((a, b));
            }
        }
        if needless.is_empty() {
            return Cow::Borrowed(&self.two_way);
        }
        let mut graph = self.two_way.clone();
        graph.retain(|a, b| !needless.contains(&(a.min(b), a.max(b))));
        Cow::Owned(graph)
    }
}

/// Each mote's parent in a union-find forest.
struct DisjointSets(Vec<u32>);

impl DisjointSets {
    fn root(&mut self, mut mote: u32) -> u32 {
        while self.0[mote as usize] != mote {
            self.0[mote as usize] = self.0[self.0[mote as usize] as usize];
            mote = self.0[mote as usize];
        }
        mote
    }

    fn join(&mut self, a: u32, b: u32) {
        let root = self.root(a);
        self.0[root as usize] = self.root(b);
    }
}
