//! Which of a trace's channels serves the network best.

use std::cmp::Reverse;

use crate::Topology;
use crate::disjoint_sets::DisjointSets;

impl Topology {
    /// The channels of its trace, the best first. It is empty if there is no trace, or that names none.
    ///
    /// The best connects the most pairs of motes. Next comes the round trip of the weakest link on the best
    /// way between two motes, as a mean over all pairs and to a hundredth, so that a weak link counts by the
    /// motes that hang on it. Then the sum over all links decides, and then the higher channel.
    pub fn channels_best_first(&self) -> Vec<u8> {
        let mut channels = self.trace().map_or_else(Vec::new, |trace| trace.channels().to_vec());
        channels
            .sort_by_cached_key(|&channel| Reverse((self.on_channel(channel).merit(), channel)));
        channels
    }

    fn merit(&self) -> [u64; 3] {
        let (mut sets, mut sizes) = (DisjointSets::new(self.len()), vec![1u64; self.len()]);
        let (mut pairs, mut bottlenecks, mut all) = (0, 0.0, 0.0);
        for (quality, (a, b)) in self.links_best_first() {
            all += quality.round_trip;
            let [one, other] = [a, b].map(|mote| sets.root(mote) as usize);
            if sets.join(a, b) {
                // This is the weakest link on the best way for each pair that it connects.
                let connected = sizes[one] * sizes[other];
                pairs += connected;
                bottlenecks += connected as f64 * quality.round_trip;
                sizes[other] += sizes[one];
            }
        }
        let hundredths = |share: f64| (100.0 * share).round() as u64;
        [pairs, hundredths(bottlenecks / pairs.max(1) as f64), hundredths(all)]
    }
}
