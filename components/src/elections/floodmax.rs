//! FloodMax (Lynch 1996). In each of D rounds every mote tells its neighbours the largest id that
//! it knows. A round ends when its message has come from every neighbour, so no timer is needed.
//!
//! Assumes a bound D on the diameter. The largest id wins, after 2ED messages.

use core::mem::{replace, take};

use super::*;
use crate::prelude::*;

/// The election by FloodMax.
pub type FloodMaxC = OnGraph<FloodMax, Best>;

#[message(kind = 137)]
pub struct Best {
    round: u32,
    id: Id,
}

impl Protocol for Best {
    /// A mote is never more than one round ahead of a neighbour.
    fn backlog(_motes: u32) -> u32 {
        2
    }
}

/// What has arrived for one round.
#[state]
struct Heard {
    count: Port,
    best: Id,
}

/// Rounds without a timer: one ends when its message has come from every neighbour.
#[state]
pub(super) struct Lockstep {
    pub round: u32,
    now: Heard,
    next: Heard,
}

impl Lockstep {
    #[inline]
    pub(super) fn hear(&mut self, round: u32, id: Id) {
        let heard = if round == self.round { &mut self.now } else { &mut self.next };
        *heard = Heard { count: heard.count.saturating_add(1), best: heard.best.max(id) };
    }

    /// Ends the round if all `ports` have been heard, and gives the largest id among them.
    #[inline]
    pub(super) fn end_round(&mut self, ports: Port) -> Option<Id> {
        let next = &mut self.next;
        (self.now.count == ports).then(|| replace(&mut self.now, take(next)).best)
    }
}

/// The rules of FloodMax.
#[state]
pub struct FloodMax {
    best: Id,
    steps: Lockstep,
}

#[component(
    is GraphAlgorithm<Best>,
    uses(me: Candidate, neighbours: Neighbours<Best>, network: Network),
)]
impl FloodMax {
    #[event(me)]
    fn start(&mut self) {
        *self = Self { best: self.me().id(), ..Self::default() };
        self.next_round();
    }

    #[event(neighbours)]
    fn receive(&mut self, _: Port, Best { round, id }: Best) {
        self.steps.hear(round, id);
        let ports = self.network().ports();
        while let Some(heard) = self.steps.end_round(ports) {
            self.best = self.best.max(heard);
            self.next_round();
        }
    }

    fn next_round(&mut self) {
        if self.network().diameter() <= self.steps.round || self.network().ports() == 0 {
            return self.me().learn(self.best);
        }
        self.steps.round += 1;
        self.neighbours().send_to_all(Best { round: self.steps.round, id: self.best });
    }
}
