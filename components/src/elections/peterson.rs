//! Peterson (1982). In each phase an active mote takes over the value of the active mote before
//! it, if that is a local maximum, and otherwise becomes a relay.
//!
//! Assumes a one-way ring and FIFO links. The largest id wins, after at most 2n lg n + n messages.
//! The mote that detects the end usually does not own that id.

use super::Way::Forward;
use super::*;
use crate::prelude::*;

/// The election by Peterson's algorithm.
pub type PetersonC = OnRing<Peterson, Value>;

#[message(kind = 132)]
pub struct Value(Id);

impl Protocol for Value {
    const ONE_WAY: bool = true;

    fn backlog(_motes: u32) -> u32 {
        1
    }
}

/// The rules of Peterson's algorithm.
#[state]
pub enum Peterson {
    /// It is active, and has sent the value that it competes with.
    AwaitsFirst { held: Id },
    /// It has also passed on `first`, the value of the active mote before it.
    AwaitsSecond { held: Id, first: Id },
    /// It only passes values on.
    #[default]
    Relay,
}

#[component(is RingAlgorithm<Value>, uses(me: Candidate, ring: Ring<Value>))]
impl Peterson {
    #[event(me)]
    fn start(&mut self) {
        self.begin_phase(self.me().id());
    }

    #[event(ring)]
    fn receive(&mut self, _: Way, Value(value): Value) {
        match *self {
            Self::AwaitsFirst { held } if value == held => self.ring().announce(held),
            Self::AwaitsFirst { held } => {
                *self = Self::AwaitsSecond { held, first: value };
                self.ring().send(Forward, Value(value));
            }
            Self::AwaitsSecond { held, first } if first > held && first > value => {
                self.begin_phase(first)
            }
            Self::AwaitsSecond { .. } => *self = Self::Relay,
            Self::Relay => self.ring().send(Forward, Value(value)),
        }
    }

    fn begin_phase(&mut self, held: Id) {
        *self = Self::AwaitsFirst { held };
        self.ring().send(Forward, Value(held));
    }
}
