//! Keeps in touch with a mote's parent: reports to it, asks for a heartbeat that is late, and gives up.
//!
//! A mote that always listens doubts as soon as a heartbeat is late. One that sleeps asks a few quick
//! questions, later wakes its neighbours once, and doubts only when it has missed two, since doubting keeps it awake.

use super::note::{Heard, Manner, OPEN_QUESTION};
use super::patience::Patience;
use super::schedule::Schedule;
use super::speech::Speech;
use super::timing::{Times, bound, report_window};
use super::uplink::Uplink;
use super::waker::Waking;
use super::{Health, Note};
use crate::net::ONE_MISS;
use crate::prelude::*;

/// The fewest and the most quick questions, and about how long each takes.
const QUICK_QUESTIONS: (u32, u32) = (3, 8);
const QUICK_PAUSE: Micros = 12_000;
/// After about so many questions without an answer, the neighbours may be asleep.
const QUESTIONS_PER_ROUSE: u8 = 8;
/// A doubter that a nearer mote has answered waits for as long as so many questions take.
const RESPITE: Micros = 8;

/// The neighbour that a mote has its claim from.
#[interface]
pub trait Parent {
    /// Whether the sender is known to hear this mote.
    #[command]
    fn believes(heard: Heard) -> bool;
    /// Whether the latest heartbeat has come.
    #[command]
    fn is_sure() -> bool;
    /// Whether to follow a sender that has the same claim, and is nearer to the candidate.
    #[command]
    fn prefers(heard: Heard) -> bool;
    /// Makes the sender its parent, or keeps it.
    #[command]
    fn follow(heard: Heard, is_news: bool) -> Health;
    /// Its candidate has won, as it has heard from another mote than its parent.
    #[command]
    fn expect_heartbeats();
    /// It has no parent any more.
    #[command]
    fn release();
    /// The mote begins to doubt.
    #[event]
    fn overdue();
    /// Neither the parent nor any other mote nearer to the leader answers.
    #[event]
    fn silent();
}

#[state]
pub struct Watchdog {
    has_parent: bool,
    uplink: Uplink,
    patience: Patience,
    /// What its notes say. While it listens for a heartbeat, they say that it has missed it.
    health: Health,
    is_doubting: bool,
    /// When to ask.
    due: Deadline,
    /// When to report, where radios always listen.
    report: Deadline,
    /// The number of its latest question.
    question: u8,
    quick_questions_left: u8,
    questions_until_rouse: u8,
    /// How many other children have asked since this one did.
    siblings_asking: u8,
}

#[component(
    provides(parent: Parent),
    uses(
        speech: Speech,
        schedule: Schedule,
        waking: Waking,
        alarm: Alarm,
        random: Random,
        provision: Provision,
    ),
)]
impl Watchdog {
    #[command(parent)]
    fn believes(&mut self, heard: Heard) -> bool {
        // A crowd would need seconds to name everybody, so its links are checked after the election.
        let is_on_credit = heard.is_from_crowd && !heard.note.claim.has_won();
        heard.names_us || heard.is_from_parent && self.is_trusted() || is_on_credit
    }

    #[command(parent)]
    fn is_sure(&mut self) -> bool {
        self.health == Health::Sure
    }

    #[command(parent)]
    fn prefers(&mut self, heard: Heard) -> bool {
        let is_better = heard.names_us && self.uplink.is_worse_than(heard);
        heard.is_from_parent || self.is_doubting || is_better
    }

    #[command(parent)]
    fn follow(&mut self, heard: Heard, is_news: bool) -> Health {
        let (now, times, has_won) = (self.alarm().now(), self.times(), heard.note.claim.has_won());
        if !heard.is_from_parent {
            (self.uplink, self.has_parent) = (self.uplink.to(heard, now, times), true);
            self.patience.take_new_parent(heard, now, times);
            self.renew_trust(heard);
        }
        self.uplink.update(heard);
        self.patience.renew(heard, is_news);
        (self.quick_questions_left, self.siblings_asking) = (0, 0);
        let (was_doubting, is_scheduled) = (self.is_doubting, times.sleeps() && has_won);
        let has_missed = self.health != Health::Sure;
        let takes_health = is_scheduled || is_news || was_doubting && heard.doubts();
        self.set_health(if takes_health { heard.note.health } else { self.health });
        self.is_doubting = self.health.doubts();
        if is_scheduled {
            self.schedule().follow(heard);
            self.due = Deadline::default();
        }
        if self.is_doubting {
            self.share_doubt();
            return self.health;
        } else if has_missed && heard.is_routine || was_doubting {
            self.waking().call_off();
        }
        if is_news && !is_scheduled {
            self.await_heartbeat();
        }
        if has_won && self.uplink.is_report_due(now) {
            self.plan_report(heard.manner(), heard.note.children);
        }
        self.health
    }

    /// The parent doubts too. Giving up is left to the motes nearer to the leader, and this one only asks whether any
    /// other neighbour still gets heartbeats.
    fn share_doubt(&mut self) {
        (self.question, self.questions_until_rouse) = (OPEN_QUESTION - 1, 2 * QUESTIONS_PER_ROUSE);
        let pause = self.times().question_pause();
        self.wait(RESPITE * pause);
        match self.health {
            Health::RelaySilent => self.waking().rouse_later(3 * RESPITE * pause, RESPITE * pause),
            _ => self.waking().call_off(),
        }
    }

    fn renew_trust(&mut self, heard: Heard) {
        if heard.names_us {
            let (now, times) = (self.alarm().now(), self.times());
            let was_late = self.uplink.is_late(now, times);
            self.uplink.renew(now, times);
            // A late answer suggests that reports collide. Half of such children move theirs to another period.
            if was_late && times.sleeps() && self.below(2) == 0 {
                self.uplink.report_sooner(times.period);
            }
        }
    }

    fn plan_report(&mut self, parent: Manner, siblings: u8) {
        let (now, times) = (self.alarm().now(), self.times());
        match parent {
            _ if !times.sleeps() => {
                self.report.0 = self.report.0.min(now + self.below(times.period / 4 * 3));
                self.alarm().wake_by(self.report.0);
            }
            // A parent that does not know of its child would send it no heartbeat.
            Manner::Awake | Manner::Rouse => self.speech().say(times.slot, 2),
            Manner::Brief => {
                self.speech().say(report_window(siblings), 1);
                self.schedule().await_name(siblings);
            }
            Manner::Beacon => {}
        }
    }

    #[command(parent)]
    fn expect_heartbeats(&mut self) {
        self.is_doubting = false;
        self.set_health(Health::Sure);
        self.await_heartbeat();
        let now = self.alarm().now();
        if self.uplink.is_report_due(now) {
            self.plan_report(Manner::Awake, 0);
        }
    }

    /// Motes nearer to the leader wait less and so ask first. Their answer then reaches the others before those ask.
    fn await_heartbeat(&mut self) {
        let (times, hops) = (self.times(), Micros::from(self.uplink.hops));
        // Children ask at random times: if all their questions collided, the relay would take itself for deaf.
        let may_collide = hops > 0 && times.shares_channel && !times.sleeps();
        let jitter = if may_collide { self.below(times.slot) } else { 0 };
        self.wait(times.period + (6 + 2 * hops) * times.slot + jitter);
    }

    #[command(parent)]
    fn release(&mut self) {
        if self.has_parent {
            self.schedule().stop();
        }
        if self.is_doubting {
            self.waking().call_off();
        }
        *self = Self { uplink: self.uplink, patience: self.patience, ..Self::default() };
        self.patience.restart();
        self.speech().set_parent(None, Health::Sure);
    }

    #[event(speech)]
    fn heard(&mut self, heard: Heard) {
        let (now, times) = (self.alarm().now(), self.times());
        self.patience.hear(heard, now, times);
        if heard.is_from_parent {
            self.renew_trust(heard);
        } else if heard.is_to_us && heard.doubts() && self.health == Health::RelaySilent {
            // This mote's children are looking for another way too, and a rouse would drown the answers that they get.
            // So the rouse is put off, unless the link to the parent is poor: only a rouse would then reach it.
            if self.patience.is_link_proven(self.uplink.questions, now) {
                self.questions_until_rouse =
                    self.questions_until_rouse.max(3 * QUESTIONS_PER_ROUSE);
            }
        } else if heard.note.to == self.uplink.address && heard.note.question > 0 {
            self.siblings_asking = self.siblings_asking.saturating_add(1);
            if heard.manner() == Manner::Rouse {
                self.questions_until_rouse = self.questions_until_rouse.max(QUESTIONS_PER_ROUSE);
            }
        }
    }

    #[event(speech)]
    fn said(&mut self, note: Note, manner: Manner) {
        if self.has_parent && note.to == self.uplink.address && manner != Manner::Beacon {
            (self.uplink.is_told, self.report) = (true, Deadline::default());
            if note.question > 0 && self.is_doubting {
                self.count_question();
            }
        }
    }

    #[event(schedule)]
    fn listening(&mut self) {
        match self.health {
            Health::Sure => self.set_health(Health::MissedOne),
            Health::MissedOne => self.set_health(self.cause()),
            Health::LeaderSilent | Health::RelaySilent => return,
        }
        self.patience.restart();
    }

    #[event(schedule)]
    fn missed(&mut self) {
        if self.is_doubting {
            return;
        }
        // After a second miss the questions start at a higher number, for which the parent sends more copies of its
        // answer.
        let (fewest, most) = QUICK_QUESTIONS;
        let learned = fewest + self.uplink.questions.mean().unwrap_or(0) * most / ONE_MISS;
        (self.quick_questions_left, self.question) = match self.health.doubts() {
            true => (most as u8, OPEN_QUESTION),
            false => (learned.min(most) as u8, 0),
        };
        let wait = self.below(QUICK_PAUSE / 3);
        self.wait(wait);
    }

    #[event(alarm)]
    fn woke(&mut self) {
        let now = self.alarm().now();
        if now >= self.report.0 {
            self.report = Deadline::default();
            self.speech().say(0, 1);
        }
        if now >= self.due.0 {
            self.due = Deadline::default();
            if self.quick_questions_left > 0 {
                self.ask_quickly();
            } else if self.health == Health::MissedOne {
                // Any neighbour may do as a new parent. They are woken later in the period, when the heartbeats are
                // over.
                let period = self.times().period;
                self.waking().rouse_later(period / 8, period / 2);
            } else if !self.is_doubting {
                self.doubt();
            } else if self.is_patience_over() {
                self.parent().silent();
            } else {
                self.ask();
            }
        }
        self.alarm().wake_by(self.due.0.min(self.report.0));
    }

    fn ask_quickly(&mut self) {
        self.quick_questions_left -= 1;
        self.question += 1;
        self.speech().ask(self.uplink.address, self.question);
        let wait = QUICK_PAUSE * 3 / 4 + self.below(QUICK_PAUSE / 2);
        self.wait(wait);
    }

    fn doubt(&mut self) {
        if self.health == Health::Sure {
            self.patience.restart();
        }
        (self.is_doubting, self.question) = (true, 0);
        self.set_health(self.cause());
        // The first rouse waits until the neighbours' heartbeats are over.
        self.plan_rouse(QUESTIONS_PER_ROUSE);
        self.parent().overdue();
        self.ask();
    }

    fn ask(&mut self) {
        // If siblings are asking, this mote need not: the parent's answer to them is a broadcast.
        if core::mem::take(&mut self.siblings_asking) >= 2 && self.is_trusted() {
            self.count_question();
        } else {
            self.speech().ask(self.uplink.address, self.question.saturating_add(1));
        }
        // The first few questions, which only the parent may answer, come quickly, since this mote's children wait too.
        let times = self.times();
        let pause =
            if self.question < OPEN_QUESTION - 1 { times.slot } else { times.question_pause() };
        let wait = pause / 2 + self.below(pause);
        self.wait(wait);
    }

    fn count_question(&mut self) {
        self.patience.count_question();
        self.question = self.question.saturating_add(1);
        self.questions_until_rouse = self.questions_until_rouse.saturating_sub(1);
        if self.questions_until_rouse == 0 && !self.is_patience_over() {
            self.plan_rouse(QUESTIONS_PER_ROUSE / 2);
            self.waking().rouse();
        }
    }

    /// Children that cannot hear each other must not rouse at the same time.
    fn plan_rouse(&mut self, soonest: u8) {
        let range = if self.times().sleeps() { QUESTIONS_PER_ROUSE } else { 0 };
        self.questions_until_rouse = soonest + self.below(range.into()) as u8;
    }

    fn is_patience_over(&mut self) -> bool {
        let (now, times) = (self.alarm().now(), self.times());
        self.patience.is_over(self.uplink.questions, self.uplink.hops == 0, now, times)
    }

    fn cause(&self) -> Health {
        if self.uplink.hops == 0 { Health::LeaderSilent } else { Health::RelaySilent }
    }

    fn set_health(&mut self, health: Health) {
        self.health = health;
        self.speech().set_parent(Some(self.uplink.address), health);
    }

    fn is_trusted(&mut self) -> bool {
        let now = self.alarm().now();
        self.uplink.is_trusted(now)
    }

    fn wait(&mut self, time: Micros) {
        self.due.0 = self.alarm().now().saturating_add(time);
        self.alarm().wake_by(self.due.0);
    }

    fn below(&mut self, time: Micros) -> Micros {
        self.random().below(bound(time)).into()
    }

    fn times(&mut self) -> Times {
        Times::of(&self.provision().profile())
    }
}
