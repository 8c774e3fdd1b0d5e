//! Tells a frame that was sent again from a new one.

use crate::net::frame::Header;
use crate::prelude::*;

const SENDERS_REMEMBERED: usize = 8;

/// The latest frame from each recent sender, and when it came; oldest first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Duplicates(Bounded<(Address, u8, Micros), SENDERS_REMEMBERED>);

impl Duplicates {
    /// Notes a frame. `memory` must be longer than all tries of a frame, and shorter than a sender
    /// needs to use all 256 numbers.
    pub(super) fn is_new(&mut self, header: Header, now: Micros, memory: Micros) -> bool {
        let Header { from, sequence, .. } = header;
        let former = self.0.refresh((from, sequence, now), |frame| frame.0 == from);
        former.is_none_or(|(_, last, time)| last != sequence || now - time > memory)
    }
}
