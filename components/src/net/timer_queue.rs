//! Which port is due first, without looking at every port.

use crate::prelude::*;

#[state]
struct Entry {
    due: Deadline,
    /// The earliest port below the inner node that has this entry's number.
    winner: Port,
}

/// A time for each port, in a tournament tree: node `i` has the children `2i` and `2i + 1`, and
/// the ports are the nodes from `len` on.
#[state]
pub(super) struct TimerQueue(PerPort<Entry>);

impl TimerQueue {
    /// Adds ports that are never due until there are `ports`.
    pub(super) fn grow(&mut self, ports: Port) {
        self.0.grow(ports);
        (1..self.0.len()).rev().for_each(|node| self.replay(node));
    }

    fn winner(&self, node: usize) -> Port {
        node.checked_sub(self.0.len())
            .map_or_else(|| self.0[node as Port].winner, |port| port as Port)
    }

    fn replay(&mut self, node: usize) {
        let (left, right) = (self.winner(2 * node), self.winner(2 * node + 1));
        self.0[node as Port].winner = if self.due(right) < self.due(left) { right } else { left };
    }

    pub(super) fn due(&self, port: Port) -> Micros {
        self.0[port].due.0
    }

    pub(super) fn set(&mut self, port: Port, due: Micros) {
        self.0[port].due.0 = due;
        let mut node = (usize::from(port) + self.0.len()) / 2;
        while node > 0 {
            self.replay(node);
            node /= 2;
        }
    }

    /// The port that is due first and its time, if any is ever due.
    pub(super) fn first(&self) -> Option<(Port, Micros)> {
        let port = (!self.0.is_empty()).then(|| self.winner(1))?;
        Some((port, self.due(port))).filter(|&(_, due)| due != NEVER)
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn the_first_is_the_earliest() {
        let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
        let mut timers = TimerQueue::default();
        assert_eq!(timers.first(), None);
        for ports in 1..=8 {
            timers.grow(ports);
            for _ in 0..500 {
                let due = if random.random() { NEVER } else { random.random_range(0..20) };
                timers.set(random.random_range(0..ports), due);
                let earliest = (0..ports).map(|port| timers.due(port)).min();
                assert_eq!(
                    timers.first().map(|first| first.1),
                    earliest.filter(|&due| due != NEVER)
                );
            }
        }
    }
}
