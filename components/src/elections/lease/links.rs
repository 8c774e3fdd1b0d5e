//! Tells two-way links from one-way ones, without a table of all neighbours.
//!
//! A mote that followed a leader over a one-way link could never be heard by it. A loud signal is
//! taken to pass both ways. A faint one is trusted once its sender has named this mote.

use crate::prelude::*;

/// With this margin in decibels, a link's other direction is almost always good enough too.
const LOUD: i8 = 18;

/// The motes that a sender has heard well. [`BROADCAST`] stands for none.
#[message]
pub struct Heard {
    /// The last few.
    lately: [Address; 4],
    /// One with a better claim, which is asked to show that it hears the sender too.
    pub(super) challenged: Address,
}

#[state]
pub(super) struct Links {
    lately: Bounded<Address, 4>,
    /// Faint senders that have named this mote, the latest last.
    two_way: Bounded<Address, 12>,
    /// Whom its next broadcast challenges.
    pub challenged: Option<Address>,
}

impl Links {
    /// Notes a sender, and says whether it is known to hear the mote with the address `own`.
    pub(super) fn note(&mut self, from: Origin, heard: &Heard, own: Address) -> bool {
        let is_sender = |address: &Address| *address == from.address;
        self.lately.refresh(from.address, is_sender);
        if from.margin >= LOUD {
            return true;
        } else if heard.challenged == own || heard.lately.contains(&own) {
            self.two_way.refresh(from.address, is_sender);
        }
        self.two_way.contains(&from.address)
    }

    /// For its next broadcast.
    pub(super) fn take_heard(&mut self) -> Heard {
        let lately = core::array::from_fn(|place| *self.lately.get(place).unwrap_or(&BROADCAST));
        Heard { lately, challenged: self.challenged.take().unwrap_or(BROADCAST) }
    }
}
