//! When a mote sends its heartbeat, and when it listens for its parent's.
//!
//! Where radios always listen, a mote relays each heartbeat as it comes. Where they sleep,
//! each packet says when its sender's next heartbeat is due. A mote sends its own a little later,
//! whether or not the parent's has come, so a heartbeat crosses the tree in one pass.

use core::ops::RangeInclusive;

use super::clock::Clock;
use super::note::{Heard, Timing};
use super::speech::Speech;
use super::timing::{CROWD, Times, bound, report_window};
use crate::net::PROMPT_SEND;
use crate::prelude::*;

/// How long the longest note is on the air.
const FRAME_TIME: Micros = 2_200;
/// A mote sends at least this long after its parent, which leaves time for quick questions.
const LEAST_OFFSET: RangeInclusive<Micros> = 24_000..=100_000;
/// To that it adds a random time of up to this much for each neighbour, so that two seldom send at once.
const SPREAD: Micros = 16_000;
/// A parent that is asked again and again sends up to so many more copies of each heartbeat, and
/// one fewer after each `COPY_LASTS` periods.
const MOST_COPIES: u8 = 5;
const COPY_LASTS: u8 = 8;
/// About how many children one heartbeat can name. A parent with many more names some before its next heartbeat.
const NAMED_AT_ONCE: u8 = 6;

/// The times of heartbeats.
#[interface]
pub trait Schedule {
    /// Expects the sender's next heartbeat.
    #[command]
    fn follow(heard: Heard);
    /// It has reported to a parent with so many children.
    #[command]
    fn await_name(siblings: u8);
    /// A heartbeat has come. Children that sleep get it at the promised time, unless they doubt.
    #[command]
    fn pass_on(were_doubting: bool);
    /// Sends the leader's heartbeat. Its next is due at that time.
    #[command]
    fn lead(next: Micros);
    /// No heartbeat is due.
    #[command]
    fn stop();
    /// When this mote's next heartbeat is due.
    #[command]
    fn heartbeat() -> Micros;
    /// The parent's heartbeat is due, and the radio is on.
    #[event]
    fn listening() {}
    /// It has not come.
    #[event]
    fn missed() {}
}

#[state]
pub struct Scheduler {
    clock: Clock,
    /// When the parent's heartbeat is due, and by how much that may be off.
    expected: Micros,
    guard: Micros,
    opens: Deadline,
    closes: Deadline,
    /// How long after the parent this mote sends.
    offset: Micros,
    /// When this mote has promised to send its next heartbeat. At the leader, the rules send it and not the scheduler.
    heartbeat: Micros,
    slot: Deadline,
    /// The extra copies of each heartbeat, times [`COPY_LASTS`]. It falls by one in each period.
    effort: u8,
}

#[component(
    provides(schedule: Schedule),
    uses(speech: Speech, packets: Packets, alarm: Alarm, random: Random, provision: Provision),
)]
impl Scheduler {
    #[command(schedule)]
    fn follow(&mut self, heard: Heard) {
        let Some(timing) = heard.timing else { return };
        let (now, period) = (self.alarm().now(), self.times().period);
        if heard.is_from_parent && heard.is_routine {
            self.clock.measure(now, timing.stamp, period / 2);
        } else {
            self.clock = Clock::starting(now, timing.stamp);
        }
        (self.expected, self.guard) = (now, 0);
        self.expect_after(timing.wait(period));
        if !heard.is_routine || self.slot.0 == NEVER {
            self.draw_offset();
            self.promise(now);
        }
    }

    fn expect_after(&mut self, wait: Micros) {
        self.expected += self.clock.own(wait);
        self.guard = (self.guard + self.clock.error(wait)).min(self.times().period / 64);
        (self.opens.0, self.closes) =
            (self.expected.saturating_sub(self.guard), Deadline::default());
        self.alarm().wake_by(self.opens.0);
    }

    fn draw_offset(&mut self) {
        let period = self.times().period;
        let least = (period / 300).clamp(*LEAST_OFFSET.start(), *LEAST_OFFSET.end());
        let spread = (SPREAD * Micros::from(self.speech().neighbours().max(8))).min(period / 16);
        self.offset = least + Micros::from(self.random().below(bound(spread)));
    }

    /// Promises this mote's next heartbeat: the first that is `offset` after one of the parent's, and not before
    /// `time`.
    fn promise(&mut self, time: Micros) {
        let slot = self.expected + self.offset;
        self.slot.0 = slot + time.saturating_sub(slot).next_multiple_of(self.times().period);
        self.heartbeat = self.slot.0;
        self.speech().promise(self.heartbeat);
        self.alarm().wake_by(self.slot.0);
    }

    #[command(schedule)]
    fn await_name(&mut self, siblings: u8) {
        if siblings > 2 * NAMED_AT_ONCE {
            let until = self.alarm().now() + report_window(siblings) + 2 * PROMPT_SEND;
            self.packets().keep_on_until(until);
        }
    }

    #[command(schedule)]
    fn pass_on(&mut self, were_doubting: bool) {
        let times = self.times();
        if self.speech().has_children() && (were_doubting || !times.sleeps()) {
            self.speech().say(times.slot, if times.sleeps() { 2 } else { 1 });
        }
    }

    #[command(schedule)]
    fn lead(&mut self, next: Micros) {
        *self = Self { heartbeat: next, effort: self.effort, ..Self::default() };
        self.speech().promise(next);
        self.send_heartbeat();
    }

    fn send_heartbeat(&mut self) {
        self.speech().say(0, 1 + self.effort.div_ceil(COPY_LASTS));
        self.effort = self.effort.saturating_sub(1);
    }

    #[command(schedule)]
    fn stop(&mut self) {
        *self = Self::default();
    }

    #[command(schedule)]
    fn heartbeat(&mut self) -> Micros {
        self.heartbeat
    }

    /// A child that asks again and again has a poor link, so heartbeats get more copies, except in a crowd, which those
    /// would make worse. A child that asks once may have lost the heartbeat to a collision that would recur, so the
    /// parent sometimes draws a new time.
    #[event(speech)]
    fn heard(&mut self, heard: Heard) {
        let question = heard.note.question;
        if heard.timing.is_none() || !heard.is_to_us || !heard.is_routine || question == 0 {
            return;
        } else if self.speech().neighbours() < CROWD {
            self.effort = self.effort.max((question - 1).min(MOST_COPIES) * COPY_LASTS);
        }
        if question == 1 && self.effort <= 2 * COPY_LASTS && self.random().below(4) == 0 {
            self.draw_offset();
        }
    }

    #[event(alarm)]
    fn woke(&mut self) {
        let now = self.alarm().now();
        if now >= self.opens.0 {
            let until = self.expected + self.guard + Timing::ERROR + PROMPT_SEND;
            (self.opens, self.closes) = (Deadline::default(), Deadline(until + FRAME_TIME));
            self.packets().keep_on_until(until);
            self.schedule().listening();
        }
        if now >= self.closes.0 {
            let period = self.times().period;
            self.expect_after(period);
            self.schedule().missed();
        }
        if now >= self.slot.0 {
            let soonest = now + self.times().period / 8;
            self.promise(soonest);
            if self.speech().has_children() {
                self.send_heartbeat();
            }
        }
        self.alarm().wake_by(self.opens.0.min(self.closes.0).min(self.slot.0));
    }

    fn times(&mut self) -> Times {
        Times::of(&self.provision().profile())
    }
}
