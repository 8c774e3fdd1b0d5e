//! How many unanswered questions it takes to give a leader up.
//!
//! A crash leaves clear signs: the parent is never heard, and other neighbours are. Where the signs
//! fit a poor link or noise as well, a mote asks for longer.

use super::note::Heard;
use super::timing::Times;
use crate::net::{Direction, ONE_MISS};
use crate::prelude::*;

/// Where each direction loses 30%, so many questions in a row fail once in ten million times.
const FEWEST_QUESTIONS: u16 = 24;
/// A mote asks so many times as long where the signs are unclear.
const IF_UNCLEAR: u16 = 3;
/// With fewer decibels over the noise, a link may deliver nearly all or nearly nothing.
const FAINT: i8 = 12;
/// A faint link to a relay is unmeasured until this many heartbeats have come over it. Until then a mote asks
/// `IF_UNMEASURED` times as long, which is enough if one question in 25 is answered. This is not done where radios
/// sleep, since so poor a link does not wake the relay.
const HEARTBEATS_TO_MEASURE: u8 = 5;
const IF_UNMEASURED: u16 = 10;
/// Noise comes in bursts, which a link's mean does not show. So a mote allows this many times the longest run of
/// questions that was answered in the end. That allowance shrinks by one part in `MEMORY` with each heartbeat.
const CAUTION: u16 = 8;
const MEMORY: u16 = 64;

/// What has happened since the last heartbeat or answer.
#[state]
#[derive(Copy)]
struct Silence {
    questions: u16,
    has_heard_parent: bool,
    has_heard_others: bool,
    /// The parent has another claim, as after a reboot.
    has_parent_left: bool,
}

/// Until when a mote counts as having neighbours other than its parent. If it has some and hears none of them, it may
/// be deaf itself.
#[state]
#[derive(Copy)]
struct Company {
    until: Micros,
    /// The neighbour that it heard last, and what `until` would be without that one.
    latest: Address,
    others_until: Micros,
}

impl Company {
    fn add(&mut self, neighbour: Address, until: Micros) {
        if neighbour != self.latest {
            (self.latest, self.others_until) = (neighbour, self.until);
        }
        self.until = until;
    }

    /// A new parent was counted here before it was chosen. That is undone, since it may be the only neighbour.
    fn remove(&mut self, parent: Address) {
        if parent == self.latest {
            self.until = self.others_until;
        }
    }
}

#[state]
#[derive(Copy)]
pub(super) struct Patience {
    silence: Silence,
    caution: u16,
    company: Company,
    /// Until when little is known of the link to a new parent, and whether two networks have joined by it.
    on_trial_until: Micros,
    is_merge: bool,
    heartbeats_to_measure: u8,
}

impl Patience {
    pub(super) fn hear(&mut self, heard: Heard, now: Micros, times: Times) {
        if heard.is_from_parent {
            self.silence.has_heard_parent |= heard.is_routine;
            self.silence.has_parent_left |= heard.has_parent_left();
        } else {
            self.silence.has_heard_others = true;
            let memory = (4 * times.period).max(2 * times.beacon_interval());
            self.company.add(heard.from.address, now + memory);
        }
    }

    pub(super) fn take_new_parent(&mut self, heard: Heard, now: Micros, times: Times) {
        self.company.remove(heard.from.address);
        self.is_merge = heard.note.claim.has_won() && heard.have_we_won && !heard.is_routine;
        self.heartbeats_to_measure =
            if heard.from.margin < FAINT { HEARTBEATS_TO_MEASURE } else { 0 };
        self.on_trial_until = now + times.halves(5);
    }

    /// A heartbeat or an answer has come.
    pub(super) fn renew(&mut self, heard: Heard, is_heartbeat: bool) {
        let Silence { questions, has_parent_left, .. } = core::mem::take(&mut self.silence);
        let is_answer = heard.names_us && !has_parent_left;
        let questions = if is_answer { questions.max(heard.questions) } else { 0 };
        let faded = self.caution - if is_heartbeat { self.caution.div_ceil(MEMORY) } else { 0 };
        self.caution = faded.max(questions.saturating_mul(CAUTION)).min(Direction::MOST_MISSES);
        if is_heartbeat && heard.note.claim.has_won() {
            self.heartbeats_to_measure = self.heartbeats_to_measure.saturating_sub(1);
        }
    }

    /// Starts counting afresh, since what was heard before a heartbeat was missed says nothing about why.
    pub(super) fn restart(&mut self) {
        self.silence = Silence::default();
    }

    pub(super) fn count_question(&mut self) {
        self.silence.questions = self.silence.questions.saturating_add(1);
    }

    /// Whether the parent has mostly answered the first question. If so, its silence is unlikely to be mere loss.
    pub(super) fn is_link_proven(&self, link: Direction, now: Micros) -> bool {
        now >= self.on_trial_until && link.mean().is_none_or(|misses| misses < ONE_MISS)
    }

    /// Whether it has asked often enough to give the leader up. `link` leads to the parent, and `is_leaders` says
    /// whether that parent is the leader.
    pub(super) fn is_over(
        &self,
        link: Direction,
        is_leaders: bool,
        now: Micros,
        times: Times,
    ) -> bool {
        let Silence { questions, has_heard_parent, has_heard_others, .. } = self.silence;
        let may_be_deaf = !has_heard_others && now < self.company.until;
        let may_be_poor = self.is_merge && now < self.on_trial_until;
        let is_unclear = has_heard_parent || may_be_deaf || may_be_poor;
        let (is_noisy, is_unmeasured) = (self.caution > CAUTION, self.heartbeats_to_measure > 0);
        // If only a relay is silent, the leader is probably alive. Another way to it may take a while to find, the more
        // so among neighbours that sleep, and under noise.
        let factor = match (is_leaders, times.sleeps()) {
            (false, true) if is_noisy => 2 * IF_UNCLEAR,
            (false, true) => IF_UNCLEAR,
            (false, false) if is_unmeasured => IF_UNMEASURED,
            (false, false) if is_noisy => IF_UNCLEAR,
            _ if is_unclear => IF_UNCLEAR,
            _ => 1,
        };
        questions >= link.limit((factor * FEWEST_QUESTIONS).max(self.caution))
    }
}
