//! Which of the messages for a sink have reached one.

use rustc_hash::FxHashSet;

use crate::Outcome;

#[derive(Default)]
pub(crate) struct Deliveries {
    offered: u64,
    collected: u64,
    /// When the sink changes, a message can reach both the old and the new one.
    under_way: FxHashSet<u64>,
}

impl Deliveries {
    pub(crate) fn offer(&mut self, label: u64) {
        self.offered += 1;
        self.under_way.insert(label);
    }

    pub(crate) fn collect(&mut self, label: u64) {
        self.collected += u64::from(self.under_way.remove(&label));
    }

    pub(crate) fn report(&self, outcome: &mut Outcome) {
        if self.offered > 0 {
            outcome.delivery_ratio = Some(self.collected as f64 / self.offered as f64);
            outcome.tallies.insert("offered for collection", self.offered);
            outcome.tallies.insert("collected", self.collected);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_that_reaches_two_sinks_counts_once() {
        let (mut deliveries, mut outcome) = (Deliveries::default(), Outcome::default());
        [1, 2].into_iter().for_each(|label| deliveries.offer(label));
        [1, 1, 3].into_iter().for_each(|label| deliveries.collect(label));
        deliveries.report(&mut outcome);
        assert_eq!(outcome.delivery_ratio, Some(0.5));
    }
}
