//! Decides when a follower has asked for a heartbeat often enough.

use crate::prelude::*;

/// Where each direction loses 30%, so many questions in a row fail once in ten million times.
const FEWEST_QUESTIONS: u8 = 24;
/// A mote allows this many times the questions that an answer has lately taken.
const MARGIN: u8 = 4;

/// Counts the questions that went unanswered.
#[state]
#[derive(Copy)]
pub(super) struct Watchdog {
    unanswered: u8,
    /// A limit that recent answers suggest. It falls by one with each heartbeat.
    learned_limit: u8,
}

impl Watchdog {
    /// Counts one more question, unless there have been enough.
    pub(super) fn may_ask(&mut self) -> bool {
        let may_ask = self.unanswered < self.learned_limit.max(FEWEST_QUESTIONS);
        self.unanswered += u8::from(may_ask);
        may_ask
    }

    /// The last question never went on air, so the silence after it says nothing.
    pub(super) fn take_back(&mut self) {
        self.unanswered = self.unanswered.saturating_sub(1);
    }

    /// The leader, or a mote nearer to it, has been heard.
    pub(super) fn answered(&mut self) {
        let needed = core::mem::take(&mut self.unanswered).saturating_mul(MARGIN);
        self.learned_limit = needed.max(self.learned_limit.saturating_sub(1));
    }

    /// Its questions were about a leader that has been replaced.
    pub(super) fn restart(&mut self) {
        self.unanswered = 0;
    }

    pub(super) fn is_asking(&self) -> bool {
        self.unanswered > 0
    }
}
