//! TimeSlice (Lynch 1996). Each id has a slot of n rounds, and the first mote whose slot comes
//! tells the others before theirs does.
//!
//! Assumes a one-way ring of known size, and rounds. The smallest id wins, after n messages and
//! n times that id rounds.
//!
//! Motes that do not start together wake each other with n more messages. A slot then proves
//! nothing, as a smaller id may boot late. So a token must pass every mote before its owner wins
//! and announces it, and a mote with a smaller id drops it. Where nobody is told of an id 0, that
//! shares the first slot with id 1.

use super::Way::Forward;
use super::*;
use crate::prelude::*;

/// The election by TimeSlice.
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

/// The rules of TimeSlice.
#[state]
pub struct TimeSlice {
    /// The token that leaves in the round waited for: its own, unless another's comes first.
    token: Option<Id>,
    /// The smallest id so far.
    smallest: Id,
}

#[component(
    is RoundAlgorithm<Signal>,
    uses(me: Candidate, ring: Ring<Signal>, rounds: Rounds, network: Network, provision: Provision),
)]
impl TimeSlice {
    #[event(me)]
    fn start(&mut self) {
        let id = self.me().id();
        *self = Self { token: Some(id), smallest: id };
        if !self.network().starts_together() {
            self.ring().send(Forward, Signal::WakeUp);
        }
        let earlier_slots = u64::from(id.saturating_sub(self.provision().first_id()));
        self.rounds().start(self.network().longest_hop());
        self.rounds().wait_for(earlier_slots * u64::from(self.network().size()) + 1);
    }

    #[event(rounds)]
    fn began(&mut self, _round: u64) {
        let Some(id) = self.token.take() else { return };
        if self.network().starts_together() {
            self.me().learn(id);
        }
        self.ring().send(Forward, Signal::Token(id));
    }

    #[event(ring)]
    fn receive(&mut self, _: Way, signal: Signal) {
        let (Signal::Token(id), false) = (signal, self.me().has_decided()) else { return };
        if self.network().starts_together() {
            self.me().learn(id);
            self.token = Some(id);
            self.rounds().wait_for(self.rounds().current() + 1);
        } else if id == self.me().id() {
            self.ring().win();
        } else if id < self.smallest {
            // Rounds are out of step, so waiting for the next at each mote would overrun the slot.
            *self = Self { token: Some(id), smallest: id };
            self.rounds().wait_for(self.rounds().current());
        }
    }
}
