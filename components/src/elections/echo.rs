//! Echo with extinction (Tel 2000). Every mote starts a wave, larger waves wipe out smaller ones,
//! and only the largest comes back to its origin.
//!
//! Assumes nothing but a connected graph. The largest id wins, after 2E to 2En messages.

use super::*;
use crate::prelude::*;

/// The election by echo with extinction.
pub type EchoC = OnGraph<Echo, Signal>;

/// A mote sends ever larger waves. One that is overtaken would be ignored, so it need not go at all.
#[message(kind = 139, attributes = Attributes::SUPERSEDES)]
pub enum Signal {
    Wave(Id),
    Leader(Id),
}

impl Protocol for Signal {
    const BURST: u32 = 1;

    /// The message that has set out, and the latest.
    fn backlog(_motes: u32) -> u32 {
        2
    }

    fn traffic(&self) -> Traffic {
        if matches!(self, Self::Leader(_)) { Traffic::Announcement } else { Traffic::Election }
    }
}

/// The rules of echo with extinction.
#[state]
pub struct Echo {
    wave: Id,
    parent: Option<Port>,
    awaited: Port,
}

#[component(
    is GraphAlgorithm<Signal>,
    uses(me: Candidate, neighbours: Neighbours<Signal>, network: Network),
)]
impl Echo {
    #[event(me)]
    fn start(&mut self) {
        self.join(self.me().id(), None);
    }

    #[event(neighbours)]
    fn receive(&mut self, port: Port, signal: Signal) {
        match signal {
            Signal::Wave(wave) if wave > self.wave => self.join(wave, Some(port)),
            Signal::Wave(wave) if wave == self.wave && self.awaited > 0 => {
                self.awaited -= 1;
                self.echo_if_complete();
            }
            Signal::Wave(_) => {}
            Signal::Leader(leader) => self.announce(leader),
        }
    }

    fn join(&mut self, wave: Id, parent: Option<Port>) {
        *self = Self { wave, parent, awaited: 0 };
        for port in (0..self.network().ports()).filter(|&port| Some(port) != parent) {
            self.awaited += 1;
            self.neighbours().send(port, Signal::Wave(wave));
        }
        self.echo_if_complete();
    }

    fn echo_if_complete(&mut self) {
        match (self.awaited, self.parent) {
            (0, Some(parent)) => self.neighbours().send(parent, Signal::Wave(self.wave)),
            (0, None) => self.announce(self.wave),
            _ => {}
        }
    }

    fn announce(&mut self, leader: Id) {
        if !self.me().has_decided() {
            self.me().learn(leader);
            self.neighbours().send_to_all(Signal::Leader(leader));
        }
    }
}
