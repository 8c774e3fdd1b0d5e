//! What a mote knows of the link to its parent.
//!
//! Heartbeats show that the way down works. For the way up, a child reports in every third period, and
//! its parent names it in the next heartbeat. A parent that has not done so for long is not believed.

use super::note::Heard;
use super::timing::Times;
use crate::net::Direction;
use crate::prelude::*;

/// In half periods since the parent last named this mote: when the mote reports again, and when it stops trusting the
/// link. Where radios sleep, reports share a short window and may collide, so trust lasts one period longer.
const REPORT: Micros = 3;
const TRUST: Micros = 9;
/// The half periods for which a new parent is trusted before it has named this mote at all, as happens in a crowd.
const CREDIT: Micros = 5;
/// For comparing parents, in decibels: signals `LOUD` or more over the noise are equally good, and one more hop is as
/// bad as a signal that is `HOP` weaker.
const LOUD: i8 = 24;
const HOP: i32 = 6;

#[state]
#[derive(Copy)]
pub(super) struct Uplink {
    pub address: Address,
    /// The parent's distance from the leader.
    pub hops: u16,
    margin: i8,
    trusted_until: Micros,
    report_at: Micros,
    /// Whether it has been sent a note that makes this mote its child.
    pub is_told: bool,
    /// The questions that it takes to be named.
    pub questions: Direction,
}

impl Uplink {
    /// The link to a new parent. If that is the last parent again, what was measured of the link is kept.
    pub(super) fn to(self, heard: Heard, now: Micros, times: Times) -> Self {
        let address = heard.from.address;
        let questions = if address == self.address { self.questions } else { Direction::default() };
        let (trusted_until, is_told) = (now + times.halves(CREDIT), heard.questions > 0);
        Self { address, questions, trusted_until, is_told, ..Self::default() }
    }

    /// A heartbeat or an answer has come.
    pub(super) fn update(&mut self, heard: Heard) {
        (self.hops, self.margin) = (heard.note.claim.hops, heard.from.margin);
        if heard.names_us {
            self.questions.hit_after(heard.questions.saturating_sub(1));
        }
    }

    /// The parent has named this mote.
    pub(super) fn renew(&mut self, now: Micros, times: Times) {
        self.report_at = now + times.halves(REPORT);
        self.trusted_until = now + times.halves(if times.sleeps() { TRUST + 2 } else { TRUST });
    }

    /// Whether a report has gone unanswered.
    pub(super) fn is_late(&self, now: Micros, times: Times) -> bool {
        self.report_at + 2 * times.period < now
    }

    pub(super) fn report_sooner(&mut self, time: Micros) {
        self.report_at -= time;
    }

    pub(super) fn is_trusted(&self, now: Micros) -> bool {
        now < self.trusted_until
    }

    pub(super) fn is_report_due(&self, now: Micros) -> bool {
        !self.is_told || now >= self.report_at
    }

    /// Whether the sender is clearly nearer to the leader, or louder.
    pub(super) fn is_worse_than(&self, heard: Heard) -> bool {
        let cost = |hops: u16, margin: i8| HOP * i32::from(hops) - i32::from(margin.min(LOUD));
        cost(self.hops, self.margin) - cost(heard.note.claim.hops, heard.from.margin) >= HOP
    }
}
