//! What a mote knows of the load on its channel, from the notes that it hears.

use super::note::{Manner, Timing};
use super::timing::{CROWD, Times};
use crate::prelude::*;

/// The time allowed for each frame, which is about twice its real length. The channel counts as crowded once frames
/// have come so fast that five of these times are outstanding.
const FRAME_TIME: Micros = 5_000;
/// In a crowd the wait for a turn doubles, at most this often.
const MOST_DOUBLINGS: u8 = 6;
/// The most by which a long packet outlasts a wake interval.
const OVERHANG: Micros = 20_000;

#[state]
pub(super) struct Channel {
    /// When the latest long packet of a neighbour ends, and this mote's own if it is with the radio.
    others_end: Micros,
    own_ends: Micros,
    /// When the frames that it has heard would be over, at [`FRAME_TIME`] each.
    backlog: Micros,
    doublings: u8,
    doubled_at: Micros,
}

impl Channel {
    pub(super) fn hear(&mut self, timing: Option<Timing>, now: Micros, times: Times) {
        self.backlog = (self.backlog.max(now) + FRAME_TIME).min(now + 10 * FRAME_TIME);
        let elapsed = match timing {
            Some(timing) if timing.manner == Manner::Rouse => timing.age(),
            // A beacon may have waited for its time before it began.
            Some(timing) if timing.manner == Manner::Beacon => 0,
            _ => return,
        };
        self.others_end = self.others_end.max(now + OVERHANG + times.wake.saturating_sub(elapsed));
    }

    /// When the latest long packet ends.
    pub(super) fn clear_at(&self) -> Micros {
        self.others_end.max(self.own_ends)
    }

    pub(super) fn begin_own_long(&mut self, now: Micros, times: Times) {
        self.own_ends = now + times.wake;
    }

    pub(super) fn end_own_long(&mut self, now: Micros) {
        self.own_ends = now;
    }

    pub(super) fn is_crowded(&self, now: Micros) -> bool {
        self.backlog > now + 5 * FRAME_TIME
    }

    pub(super) fn back_off(&mut self, now: Micros, times: Times) {
        let doublings = if self.is_backing_off(now, times) { self.doublings } else { 0 };
        (self.doublings, self.doubled_at) = ((doublings + 1).min(MOST_DOUBLINGS), now);
    }

    /// The least range of the random wait before a note that is not urgent.
    pub(super) fn spread(&self, neighbours: u8, now: Micros, times: Times) -> Micros {
        // Frames that collide are not heard, so the backlog alone would miss the worst storms.
        let is_in_crowd = neighbours >= CROWD && times.shares_channel;
        let for_all = if is_in_crowd { Micros::from(neighbours) * FRAME_TIME } else { 0 };
        for_all.max(if self.is_backing_off(now, times) { times.slot << self.doublings } else { 0 })
    }

    fn is_backing_off(&self, now: Micros, times: Times) -> bool {
        self.doublings > 0 && now <= self.doubled_at + (times.slot << (self.doublings + 1))
    }
}
