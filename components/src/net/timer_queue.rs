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
        (1..self.0.len()).rev().for_each(|node| {
            let left = winner(&self.0, 2 * node);
            play(&mut self.0, 2 * node, left);
        });
    }

    #[inline]
    pub(super) fn due(&self, port: Port) -> Micros {
        self.0[port].due.0
    }

    pub(super) fn set(&mut self, port: Port, due: Micros) {
        let (entries, port) = (&mut *self.0, usize::from(port));
        if core::mem::replace(&mut entries[port].due.0, due) == due {
            return;
        }
        let (mut node, mut first) = (port + entries.len(), port);
        while node > 1 {
            first = play(entries, node, first);
            node /= 2;
        }
    }

    /// The port that is due first and its time, if any is ever due.
    #[inline]
    pub(super) fn first(&self) -> Option<(Port, Micros)> {
        let port = winner(&self.0, 1);
        Some((port as Port, self.0.get(port)?.due.0)).filter(|&(_, due)| due != NEVER)
    }
}

#[inline]
fn winner(entries: &[Entry], node: usize) -> usize {
    entries.get(node).map_or(node.wrapping_sub(entries.len()), |inner| inner.winner.into())
}

/// Sets the winner of a node's parent, from the node's own and its sibling's. The left one wins a tie.
#[inline]
fn play(entries: &mut [Entry], node: usize, own: usize) -> usize {
    let other = winner(entries, node ^ 1);
    let (own_due, other_due) = (entries[own].due.0, entries[other].due.0);
    let loses = (other_due < own_due) | (other_due == own_due) & (node % 2 == 1);
    let first = core::hint::select_unpredictable(loses, other, own);
    entries[node / 2].winner = first as Port;
    first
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
