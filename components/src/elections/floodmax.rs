//! FloodMax (Lynch 1996). In each of D rounds every mote tells its neighbours the largest id that
//! it knows. A round ends when its message has come from every neighbour, so no timer is needed.
//!
//! Assumes a bound D on the diameter. The largest id wins, after 2ED messages.

use super::*;
use crate::prelude::*;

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

#[state]
pub struct FloodMax {
    best: Id,
    round: u32,
    now: Heard,
    next: Heard,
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
        let heard = if round == self.round { &mut self.now } else { &mut self.next };
        *heard = Heard { count: heard.count.saturating_add(1), best: heard.best.max(id) };
        while self.network().ports() == self.now.count {
            self.best = self.best.max(self.now.best);
            self.now = core::mem::take(&mut self.next);
            self.next_round();
        }
    }

    fn next_round(&mut self) {
        if self.network().diameter() <= self.round || self.network().ports() == 0 {
            return self.me().learn(self.best);
        }
        self.round += 1;
        self.neighbours().send_to_all(Best { round: self.round, id: self.best });
    }
}
