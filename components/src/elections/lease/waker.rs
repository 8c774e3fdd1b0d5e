//! Where radios sleep: keeps a mote awake while it elects, and wakes its neighbours.
//!
//! Motes that are awake talk in single frames, as fast as those that always listen. A packet that
//! lasts a wake interval is sent only when sleepers must hear, and is called a rouse.

use super::Note;
use super::beacon::Beacons;
use super::note::{Heard, Manner};
use super::speech::Speech;
use super::timing::{Times, bound};
use crate::prelude::*;

/// The radio of a busy mote is kept on for so many slots at a time.
const STRETCH: Micros = 8;
/// A rouse that can wait is left out once so many neighbours have roused.
const REDUNDANCY: u8 = 3;
/// How often a rouse that finds the channel busy is tried again.
const RETRIES: u8 = 5;

/// Where radios always listen, it does nothing.
#[interface]
pub trait Waking {
    /// The mote begins to take part. Its neighbours may have a leader already, and be asleep.
    #[command]
    fn start();
    /// It takes no part any more.
    #[command]
    fn stop();
    /// A mote that elects or doubts stays awake.
    #[command]
    fn set_busy(is_busy: bool);
    /// Stays awake for as long as an exchange with a stranger may take.
    #[command]
    fn stay_awake();
    /// Wakes the neighbours soon, unless one of them does so first.
    #[command]
    fn rouse();
    /// Wakes them at a random moment `within` a time that begins `after` another, unless several do so first.
    #[command]
    fn rouse_later(after: Micros, within: Micros);
    /// Follows an answer up with a long one, unless the sender is heard again and agrees. Of its many
    /// copies, one reaches a mote that is awake even over a very poor link.
    #[command]
    fn insist(heard: Heard);
    /// Nobody need be woken after all.
    #[command]
    fn call_off();
    /// The mote has another claim. If it was asleep until it heard of that, so are its neighbours.
    #[command]
    fn spread_news(has_won: bool);
    /// Whether a candidate's sleeping neighbours have had their chance to object. If not, they are roused.
    #[command]
    fn has_reached_sleepers() -> bool;
}

#[state]
pub struct Waker {
    is_busy: bool,
    awake_until: Micros,
    /// Whether a stranger woke it, and it has not passed that on.
    was_woken: bool,
    rouse: Deadline,
    /// The planned rouse is dropped once this many more rouses of others have been heard.
    rouses_to_hear: u8,
    retries_left: u8,
    /// The planned rouse is also dropped if this neighbour is heard to follow the same leader.
    awaited: Option<Address>,
    /// How many rouses a newcomer still sends before it may win.
    first_rouses: u8,
    /// It rouses a stranger that sleeps at most once in a period, since that may never hear it.
    ignores_strangers_until: Micros,
}

#[component(
    provides(waking: Waking),
    uses(speech: Speech, beacons: Beacons, packets: Packets, alarm: Alarm, random: Random, provision: Provision),
)]
impl Waker {
    #[command(waking)]
    fn start(&mut self) {
        self.first_rouses = if self.times().sleeps() { 2 } else { 0 };
    }

    #[command(waking)]
    fn stop(&mut self) {
        *self = Self::default();
        self.beacons().stop();
    }

    #[command(waking)]
    fn set_busy(&mut self, is_busy: bool) {
        let times = self.times();
        self.is_busy = is_busy && times.sleeps();
        self.was_woken &= self.alarm().now() < self.awake_until || self.rouse.0 != NEVER;
        if self.is_busy {
            self.keep_on(STRETCH * times.slot);
        }
    }

    #[command(waking)]
    fn call_off(&mut self) {
        (self.rouse, self.retries_left) = (Deadline::default(), 0);
    }

    #[command(waking)]
    fn stay_awake(&mut self) {
        self.linger();
    }

    #[command(waking)]
    fn rouse(&mut self) {
        let slot = self.times().slot;
        self.plan_rouse(0, 2 * slot, 1);
    }

    #[command(waking)]
    fn rouse_later(&mut self, after: Micros, within: Micros) {
        self.plan_rouse(after, within, REDUNDANCY);
    }

    #[command(waking)]
    fn insist(&mut self, heard: Heard) {
        let (now, times) = (self.alarm().now(), self.times());
        let is_allowed = heard.is_routine || now >= self.ignores_strangers_until;
        if times.sleeps() && heard.is_awake() && is_allowed && self.rouse.0 == NEVER {
            let clear_in = self.speech().clear_at().saturating_sub(now);
            self.plan_rouse(clear_in + 3 * times.slot, times.slot, 1);
            self.awaited = Some(heard.from.address);
        }
    }

    #[command(waking)]
    fn spread_news(&mut self, has_won: bool) {
        let times = self.times();
        self.linger();
        if core::mem::take(&mut self.was_woken) {
            self.rouse = Deadline::default();
            // Its neighbours that are awake get the news first, since a rouse takes the channel.
            self.plan_rouse(4 * times.slot, 8 * times.slot, REDUNDANCY);
        }
        if has_won {
            self.first_rouses = 0;
            self.beacons().start();
        } else {
            self.beacons().stop();
        }
    }

    #[command(waking)]
    fn has_reached_sleepers(&mut self) -> bool {
        let (now, times) = (self.alarm().now(), self.times());
        if !times.sleeps() {
            return true;
        } else if self.rouse.0 != NEVER || now < self.speech().clear_at() + 6 * times.slot {
            return false;
        } else if self.first_rouses == 0 {
            return true;
        }
        self.first_rouses -= 1;
        self.plan_rouse(0, 0, 1);
        false
    }

    #[event(speech)]
    fn heard(&mut self, heard: Heard) {
        let (now, times) = (self.alarm().now(), self.times());
        if !times.sleeps() {
            return;
        }
        if heard.manner() == Manner::Rouse {
            self.rouses_to_hear = self.rouses_to_hear.saturating_sub(1);
        }
        if heard.is_routine && heard.note.question == 0 && self.awaited == Some(heard.from.address)
        {
            self.rouses_to_hear = 0;
        }
        // A newcomer that is answered is no longer alone, and one rouse will do.
        self.first_rouses = self.first_rouses.min(if heard.names_us { 1 } else { 2 });
        let is_awake = now < self.awake_until;
        if heard.is_routine {
            // A child that is awake may have more to ask.
            if heard.is_to_us && heard.is_awake() && is_awake {
                self.keep_on(STRETCH * times.slot);
            }
        } else if heard.is_awake() {
            self.was_woken |= !is_awake;
            self.linger();
        } else if now >= self.ignores_strangers_until {
            self.was_woken |= !is_awake;
            self.ignores_strangers_until = now + times.period;
            self.keep_on(STRETCH * times.slot);
            self.plan_rouse(0, 2 * times.slot, 1);
        }
    }

    /// A rouse may have waited long for the channel, so the time awake for answers starts again when it has gone.
    #[event(speech)]
    fn said(&mut self, _: Note, manner: Manner) {
        if manner == Manner::Rouse {
            let slot = self.times().slot;
            self.keep_on(STRETCH * slot);
        }
    }

    #[event(speech)]
    fn was_refused(&mut self, manner: Manner) {
        if manner == Manner::Rouse && self.rouse.0 == NEVER && self.retries_left > 0 {
            let times = self.times();
            self.retries_left -= 1;
            self.rouse.0 = self.alarm().now() + 2 * times.slot + self.below(times.wake);
            self.alarm().wake_by(self.rouse.0);
        }
    }

    #[event(alarm)]
    fn woke(&mut self) {
        if !self.is_busy && self.rouse.0 == NEVER {
            return;
        }
        let (now, times) = (self.alarm().now(), self.times());
        if self.is_busy && now + times.slot >= self.awake_until {
            self.keep_on(STRETCH * times.slot);
        }
        if now >= self.rouse.0 {
            self.send_rouse(now);
        }
        let renewal = if self.is_busy { self.awake_until - times.slot } else { NEVER };
        self.alarm().wake_by(renewal.min(self.rouse.0));
    }

    fn send_rouse(&mut self, now: Micros) {
        let (clear_at, times) = (self.speech().clear_at(), self.times());
        self.rouse = Deadline::default();
        if self.rouses_to_hear == 0 {
            // Enough neighbours have woken the others.
        } else if now < clear_at {
            self.rouse.0 = clear_at + 2 * times.slot + self.below(8 * times.slot);
        } else {
            // The rouse yields to other frames, since the mote can send nothing else while it waits for the channel.
            self.speech().say_long(Manner::Rouse, Attributes::YIELDS);
            self.keep_on(times.wake + STRETCH * times.slot);
            if self.awaited.is_some() {
                self.ignores_strangers_until = now + times.period;
            }
        }
    }

    fn plan_rouse(&mut self, after: Micros, within: Micros, redundancy: u8) {
        if self.times().sleeps() && self.rouse.0 == NEVER {
            self.rouse.0 = self.alarm().now() + after + self.below(within);
            (self.rouses_to_hear, self.retries_left, self.awaited) = (redundancy, RETRIES, None);
            self.alarm().wake_by(self.rouse.0);
        }
    }

    /// Long enough for a rouse and what follows it.
    fn linger(&mut self) {
        let times = self.times();
        self.keep_on(2 * times.wake + 24 * times.slot);
    }

    fn keep_on(&mut self, time: Micros) {
        let (now, times) = (self.alarm().now(), self.times());
        if times.sleeps() && now + time > self.awake_until {
            self.awake_until = now + time;
            self.packets().keep_on_until(self.awake_until);
            self.speech().set_awake(self.awake_until);
        }
        if self.is_busy {
            self.alarm().wake_by(self.awake_until - times.slot);
        }
    }

    fn below(&mut self, time: Micros) -> Micros {
        self.random().below(bound(time)).into()
    }

    fn times(&mut self) -> Times {
        Times::of(&self.provision().profile())
    }
}
