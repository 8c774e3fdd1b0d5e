//! TimeSlice (Lynch 1996). Each id has a slot of n rounds, and the first mote whose slot comes
//! tells the others before theirs does.
//!
//! Assumes a one-way ring of known size, and rounds. The smallest id wins, after n messages and
//! n times that id rounds. If the motes do not start together, n more messages wake them.

use super::Way::Forward;
use super::*;
use crate::prelude::*;

pub type TimeSliceC = OnRing<InRounds<TimeSlice, Signal>, Signal>;

#[message(kind = 136)]
pub enum Signal {
    WakeUp,
    Token(Id),
}

impl Protocol for Signal {
    const ONE_WAY: bool = true;

    fn backlog(_motes: u32) -> u32 {
        2
    }

    fn traffic(&self) -> Traffic {
        if *self == Self::WakeUp { Traffic::Wakeup } else { Traffic::Election }
    }
}

#[state]
pub struct TimeSlice {
    /// The token that leaves in the round waited for: its own, unless another's comes first.
    token: Option<Id>,
}

#[component(
    is RoundAlgorithm<Signal>,
    uses(me: Candidate, ring: Ring<Signal>, rounds: Rounds, network: Network, provision: Provision),
)]
impl TimeSlice {
    #[event(me)]
    fn start(&mut self) {
        let id = self.me().id();
        self.token = Some(id);
        if !self.network().starts_together() {
            self.ring().send(Forward, Signal::WakeUp);
        }
        let earlier_slots = u64::from(id.saturating_sub(self.provision().first_id()));
        self.rounds().start(self.network().longest_hop());
        self.rounds().wait_for(earlier_slots * u64::from(self.network().size()) + 1);
    }

    #[event(rounds)]
    fn began(&mut self, _round: u64) {
        if let Some(leader) = self.token.take() {
            self.me().learn(leader);
            self.ring().send(Forward, Signal::Token(leader));
        }
    }

    #[event(ring)]
    fn receive(&mut self, _: Way, signal: Signal) {
        if let (Signal::Token(leader), false) = (signal, self.me().has_decided()) {
            self.me().learn(leader);
            self.token = Some(leader);
            // Where rounds are out of step, waiting for the next at each mote would overrun the slot.
            let pause = u64::from(self.network().starts_together());
            self.rounds().wait_for(self.rounds().current() + pause);
        }
    }
}
