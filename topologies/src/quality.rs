//! Which links are worth using.

use std::borrow::Cow;

use hashbrown::HashSet;

use crate::disjoint_sets::DisjointSets;
use crate::{Graph, Topology};

/// A link is good if a frame and its answer both arrive this often, which is an ETX of 2.
const GOOD: f64 = 0.5;

impl Topology {
    /// The share of frames that cross a link in one direction. Without a loss, that is all or none.
    pub fn delivery(&self, from: u32, to: u32) -> f64 {
        match self.reaches(from, to) {
            true => 1.0 - self.link(from, to).loss.unwrap_or(0.0),
            false => 0.0,
        }
    }

    /// The chance that a frame and its answer both cross a link.
    pub(crate) fn round_trip(&self, a: u32, b: u32) -> f64 {
        self.delivery(a, b) * self.delivery(b, a)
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
        let mut sets = DisjointSets::new(self.len());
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

/// A link with the share of frames that it delivers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LinkDelivery {
    /// Its motes.
    pub ends: [u32; 2],
    /// From the first to the second, and back.
    pub delivery: [f64; 2],
}

/// The poor links that keep some motes apart: each is the weakest on the best way between two of them.
pub fn poor_links_between(
    some: impl IntoIterator<Item = u32>,
    mut links: Vec<LinkDelivery>,
    motes: usize,
) -> Vec<LinkDelivery> {
    let (mut sets, mut has_one) = (DisjointSets::new(motes), vec![false; motes]);
    some.into_iter().for_each(|mote| has_one[mote as usize] = true);
    // Of links that work only one way, the one that works best comes first.
    let quality = |&LinkDelivery { delivery: [there, back], .. }: &_| (there * back, there + back);
    links.sort_by(|one, other| {
        let (one, other) = (quality(one), quality(other));
        other.0.total_cmp(&one.0).then(other.1.total_cmp(&one.1))
    });
    links.retain(|link| {
        let [a, b] = link.ends.map(|mote| sets.root(mote) as usize);
        let joins_two = a != b && has_one[a] && has_one[b];
        has_one[b] |= has_one[a];
        sets.join(a as u32, b as u32);
        joins_two && quality(link).0 < GOOD
    });
    links
}
