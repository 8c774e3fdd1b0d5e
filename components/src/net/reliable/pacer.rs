//! Congestion control for a mote whose ports share a radio.

use crate::net::Retries;
use crate::prelude::*;

/// Only a message's first tries count, so that one dead neighbour does not slow all other ports.
const COUNTED_TRIES: u32 = 3;
/// An answer takes one part in this many off the window. It settles where 7 tries in 10 succeed.
const SHRINK: u32 = 4;
/// The window shrinks by one microsecond for this many that the mote is idle.
const IDLE_DECAY: Micros = 8;

/// Lets one exchange go on at a time, with a random gap before the next.
///
/// The gap is drawn from a window that doubles when a try goes unanswered, and shrinks a little when
/// one is answered. So even motes that cannot hear each other come to share the channel.
#[state]
pub(super) struct Pacer {
    window: u32,
    /// No try sets out before this, unless it rides on an ack.
    pub next_turn: Micros,
    /// The port of the last try, and what the window becomes if that is answered.
    awaited: Option<(Port, u32)>,
}

impl Pacer {
    /// Notes a port's try, which counts as lost until its answer comes. Gives the window.
    pub(super) fn tried(&mut self, port: Port, tries: u32, now: Micros, retries: &Retries) -> u32 {
        let decay = now.saturating_sub(self.next_turn) / IDLE_DECAY;
        let window = Micros::from(self.window).saturating_sub(decay) as u32;
        let (answered, lost) = if tries <= COUNTED_TRIES {
            (window - window.div_ceil(SHRINK), retries.widen(window))
        } else {
            (window, window)
        };
        (self.window, self.awaited) = (lost, Some((port, answered)));
        self.window
    }

    /// Notes a port's answer. Gives the window, if that ends the exchange that was going on.
    pub(super) fn answered(&mut self, port: Port) -> Option<u32> {
        (_, self.window) = self.awaited.take_if(|(awaited, _)| *awaited == port)?;
        Some(self.window)
    }
}
