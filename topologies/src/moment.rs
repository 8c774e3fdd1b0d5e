//! One moment, or one channel, of a network that changes.

use hashbrown::HashSet;

use crate::error::Result;
use crate::links::Repeats;
use crate::listing::Listing;
use crate::{Direction, LinkProperties, Measurement, Topology, Trace};

impl Topology {
    /// The network as it stands `time` microseconds from the start, with no trace or movement left.
    ///
    /// A link's quality is the mean over the channels. `seed` matters only to random waypoint.
    pub fn at(&self, time: u64, seed: u64) -> Result<Self> {
        if let Some(trace) = &self.trace {
            let (mut latest, mut seen) = (Vec::new(), HashSet::new());
            for row in trace.during(0..time.saturating_add(1)).iter().rev() {
                let mut keep = |channel| {
                    if seen.insert(((row.from, row.to), channel)) {
                        latest.push(Measurement { time: 0, channel, ..*row });
                    }
                };
                if row.channel.is_some() || trace.channels().is_empty() {
                    keep(row.channel);
                } else {
                    trace.channels().iter().for_each(|&channel| keep(Some(channel)));
                }
            }
            latest.sort_by_key(Measurement::order);
            return Ok(self.measured_by(&latest));
        }
        let mut still = Self { movement: None, ..self.clone() };
        let Some(movement) = &self.movement else { return Ok(still) };
        let mut tracker = movement.tracker(seed);
        for mote in self.two_way.motes() {
            still.motes.coordinates.set(mote as usize, Some(tracker.position(mote, time)));
        }
        still.linked_by_distance()
    }

    /// The network as motes on this channel find it. It is the same network if there is no trace.
    pub fn on_channel(&self, channel: u8) -> Self {
        let Some(trace) = &self.trace else { return self.clone() };
        let is_kept = |row: &&Measurement| row.channel.is_none_or(|own| own == channel);
        let mut kept: Vec<_> = trace.measurements().iter().filter(is_kept).copied().collect();
        // At one time, a channel's own measurement follows the one for all channels, and replaces it.
        kept.reverse();
        kept.dedup_by_key(|row| (row.time, row.from, row.to));
        let trace = Trace::new(kept);
        let network = self.measured_by(trace.measurements());
        Self { trace: Some(trace), ..network }
    }

    fn measured_by(&self, rows: &[Measurement]) -> Self {
        let mut listing = Listing { repeats: Repeats::Mean, ..Listing::default() };
        for &Measurement { from, to, loss, gain, .. } in rows {
            let properties = LinkProperties { loss, gain, ..self.link(from, to) };
            listing.push(from, to, Direction::OneWay, properties);
        }
        let network = listing.connect(self.len(), self.motes.clone(), false);
        Self { format: self.format, notes: self.notes.clone(), disk: self.disk, ..network }
    }
}
