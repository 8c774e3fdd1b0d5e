//! Asks a neighbour that has a better claim to show that it hears this mote.

use super::Note;
use super::note::Manner;
use super::speech::Speech;
use super::timing::{Times, bound};
use super::waker::Waking;
use crate::prelude::*;

/// A token bucket: a mote may ask this many questions in a row, and earns a few more in each period. So a link that
/// works one way costs little, and a poor one is tried again and again.
const MOST_QUESTIONS: Micros = 32;
const QUESTIONS_PER_PERIOD: Micros = 4;
/// After so many questions the neighbour may have gone back to sleep.
const QUESTIONS_PER_ROUSE: u8 = 12;

/// Asks one neighbour at a time.
#[interface]
pub trait Courtship {
    /// Asks this one, in place of any other.
    #[command]
    fn court(neighbour: Address);
    /// There is no more need.
    #[command]
    fn stop();
    /// Whether it still hopes for an answer.
    #[command]
    fn is_under_way() -> bool;
}

#[state]
pub struct Suitor {
    neighbour: Address,
    /// The questions that it has asked, and those of them since a better claim was last heard.
    asked: u8,
    unheard: u8,
    due: Deadline,
    /// When it will have earned back all the questions that it has asked.
    in_debt_until: Micros,
}

#[component(
    provides(courtship: Courtship),
    uses(speech: Speech, waking: Waking, alarm: Alarm, random: Random, provision: Provision),
)]
impl Suitor {
    #[command(courtship)]
    fn court(&mut self, neighbour: Address) {
        if core::mem::replace(&mut self.neighbour, neighbour) != neighbour && self.due.0 == NEVER {
            self.asked = 0;
        }
        self.unheard = 0;
        if self.due.0 == NEVER {
            self.wait(0);
        }
    }

    #[command(courtship)]
    fn stop(&mut self) {
        (self.due, self.asked) = (Deadline::default(), 0);
    }

    #[command(courtship)]
    fn is_under_way(&mut self) -> bool {
        self.due.0 != NEVER
    }

    #[event(alarm)]
    fn woke(&mut self) {
        let now = self.alarm().now();
        if now < self.due.0 {
            self.alarm().wake_by(self.due.0);
        } else if self.in_debt_until > now + (MOST_QUESTIONS - 1) * self.price() {
            self.due = Deadline::default();
        } else {
            self.waking().stay_awake();
            self.speech().ask(self.neighbour, self.asked.saturating_add(1));
            self.wait(1);
        }
    }

    #[event(speech)]
    fn said(&mut self, note: Note, _: Manner) {
        if self.due.0 != NEVER && note.question > 0 && note.to == self.neighbour {
            self.in_debt_until = self.in_debt_until.max(self.alarm().now()) + self.price();
            self.asked = self.asked.saturating_add(1);
            self.unheard = self.unheard.saturating_add(1);
            if self.unheard == QUESTIONS_PER_ROUSE {
                self.waking().rouse();
            }
            self.wait(1);
        }
    }

    fn price(&mut self) -> Micros {
        self.times().period / QUESTIONS_PER_PERIOD
    }

    /// Waits for that many slots, and a random part of one more.
    fn wait(&mut self, slots: Micros) {
        let slot = self.times().slot;
        let wait = slots * slot + Micros::from(self.random().below(bound(slot)));
        self.due.0 = self.alarm().now() + wait;
        self.alarm().wake_by(self.due.0);
    }

    fn times(&mut self) -> Times {
        Times::of(&self.provision().profile())
    }
}
