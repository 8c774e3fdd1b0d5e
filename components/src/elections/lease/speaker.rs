//! Sends a mote's notes when their turn comes, and reads those of its neighbours.

use super::census::{Addresses, Children};
use super::channel::Channel;
use super::names::{self, Names};
use super::note::{Heard, Manner, OPEN_QUESTION, Timing};
use super::speech::Speech;
use super::tenure::Motion;
use super::timing::{CROWD, Times, bound, report_window};
use super::{Claim, Health, Mandate, Note, Tenure};
use crate::elections::Carries;
use crate::net::{LinkEstimate, PROMPT_SEND, listed_addresses};
use crate::prelude::*;
use crate::services::{Pace, Trickle};

/// A mote that has heard so many neighbours say the same keeps silent, unless one relies on it.
const REDUNDANCY: u8 = 2;
/// For how many slots a neighbour is named after it was heard.
const NAMED_FOR: Micros = 32;
/// The most copies of an answer over a link that may be poor.
const MOST_COPIES: u8 = 8;
/// Each child costs a sleeping parent energy. A parent with this many ignores a newcomer, which should find another,
/// until the newcomer has asked `INSISTENCE` times.
const MOST_CHILDREN: u8 = 8;
const INSISTENCE: u8 = 6;
/// In a great crowd so many frames collide that few neighbours are heard. So a mote also takes itself to be in a crowd
/// once this many of its notes have found no clear channel.
const STORM: u8 = 2;
/// About so many sleeping neighbours answer a rouse.
const HELPERS: u32 = 8;

#[state]
pub struct Speaker {
    is_listening: bool,
    /// What its notes say. There is no claim until the election starts.
    claim: Option<Claim>,
    parent: Option<Address>,
    health: Health,
    heartbeat: Micros,
    awake_until: Micros,
    /// Whom it hears.
    names: Names,
    neighbours: Addresses,
    /// How many of its notes have found no clear channel.
    refusals: u8,
    children: Children,
    /// Until when it sends heartbeats for a child whose report it may have slept through.
    helps_until: Micros,
    channel: Channel,
    /// What waits for its next turn. `needed` notes go out whatever others say.
    turn: Deadline,
    needed: u8,
    question: Option<(Address, u8)>,
    long: Option<(Manner, Attributes)>,
    /// A mote of another network, and how many more times the answer to it is repeated. Hearing it again ends that.
    stranger: Option<(Address, u8)>,
    /// How often others have said the same since the turn was planned.
    copies: u8,
    /// The note that is with the radio.
    sending: Option<(Note, Manner)>,
    was_needed: bool,
    /// The mote that it asked last, and how many questions it has put since that mote last named it.
    asked: (Address, u16),
}

#[component(
    provides(speech: Speech),
    uses(
        packets: Packets,
        trickle: Trickle,
        tenure: Tenure,
        alarm: Alarm,
        random: Random,
        provision: Provision,
        probe: Probe,
        notes: Carries<Note>,
        motions: Carries<Motion>,
    ),
)]
impl Speaker {
    #[command(speech)]
    fn reset(&mut self) {
        *self = Self { is_listening: true, sending: self.sending, ..Self::default() };
        self.trickle().stop();
    }

    #[command(speech)]
    fn hold(&mut self, claim: Claim) {
        let earlier = self.claim.replace(claim);
        if earlier.is_some_and(|earlier| earlier.has_won() && !claim.has_won()) {
            (self.neighbours, self.refusals) = (Addresses::default(), 0);
        }
        let same = earlier.filter(|earlier| earlier.is_about_same(&claim));
        if same.is_none_or(|earlier| earlier.has_won() != claim.has_won()) {
            (self.question, self.copies) = (None, 0);
            // A claim that has not won yet is repeated often, so that no rival wins just because it missed the claim.
            let (slots, doublings) = if claim.has_won() { (32, 16) } else { (2, 2) };
            let shortest = bound(slots * self.times().slot / 1000);
            self.trickle().start(Pace { shortest, doublings, redundancy: REDUNDANCY });
        } else if claim.has_won() && same.is_some_and(|earlier| earlier.stage != claim.stage) {
            self.trickle().stop();
        }
    }

    #[command(speech)]
    fn set_parent(&mut self, parent: Option<Address>, health: Health) {
        if parent.is_none() {
            self.asked.1 = 0;
        }
        self.question = self.question.filter(|&(to, _)| Some(to) != self.parent);
        (self.parent, self.health) = (parent, health);
    }

    #[command(speech)]
    fn promise(&mut self, heartbeat: Micros) {
        self.heartbeat = heartbeat;
    }

    #[command(speech)]
    fn set_awake(&mut self, until: Micros) {
        self.awake_until = until;
    }

    #[command(speech)]
    fn say(&mut self, within: Micros, notes: u8) {
        self.plan(within, notes);
    }

    #[command(speech)]
    fn relay(&mut self) {
        // Children that sleep must hear their own parent, to learn when it sends.
        let (times, has_won) = (self.times(), self.claim.is_some_and(|claim| claim.has_won()));
        let is_needed = times.sleeps() && has_won && self.is_parent();
        self.plan(times.slot, is_needed.into());
    }

    #[command(speech)]
    fn answer(&mut self, heard: Heard) {
        let (now, times, Note { claim, question, .. }) =
            (self.alarm().now(), self.times(), heard.note);
        self.name(heard.from.address);
        if heard.is_to_us {
            // Questions that are repeated show a poor link, on which one answer would seldom arrive.
            let within = if heard.is_awake() { times.slot / 4 } else { 0 };
            self.plan(within, (1 + question / OPEN_QUESTION).min(MOST_COPIES));
        } else if !heard.is_awake() || (1..OPEN_QUESTION).contains(&question) {
            // No answer: the sender would not hear it, or will get one from the mote that it asked.
        } else if self.stays_awake() {
            // Two networks may meet over a poor link, and seldom hear each other.
            let have_won = claim.has_won() && heard.have_we_won;
            let is_meeting = !heard.is_routine && (have_won || heard.manner() == Manner::Rouse);
            if is_meeting && !self.health.doubts() {
                self.stranger = Some((heard.from.address, MOST_COPIES));
            }
            self.plan(times.slot, 0);
        } else if self.random().below(self.neighbours.count().into()) < HELPERS {
            self.helps_until = now + times.halves(3);
            self.plan(8 * times.slot, 1);
        }
    }

    #[command(speech)]
    fn ask(&mut self, to: Address, question: u8) {
        self.question = Some((to, question));
        self.plan(0, 0);
    }

    #[command(speech)]
    fn say_long(&mut self, manner: Manner, attributes: Attributes) {
        self.long = Some((manner, attributes));
        self.plan(0, 0);
    }

    #[command(speech)]
    fn parent(&mut self) -> Option<Address> {
        self.parent
    }

    #[command(speech)]
    fn clear_at(&mut self) -> Micros {
        self.channel.clear_at()
    }

    #[command(speech)]
    fn neighbours(&mut self) -> u8 {
        self.neighbours.count()
    }

    #[command(speech)]
    fn has_children(&mut self) -> bool {
        self.is_parent()
    }

    #[command(speech)]
    fn is_followed(&mut self) -> bool {
        let (now, times) = (self.alarm().now(), self.times());
        self.children.has_reported(now, times)
    }

    #[event(trickle)]
    fn transmit(&mut self) {
        if self.stays_awake() {
            self.plan(0, 0);
        }
    }

    #[event(packets)]
    fn receive(&mut self, from: Origin, bytes: &[u8]) {
        let Some(mut heard) = self.read(from, bytes) else { return };
        let (now, times, theirs) = (self.alarm().now(), self.times(), heard.note.claim);
        if times.shares_channel {
            self.channel.hear(heard.timing, now, times);
        }
        self.neighbours.insert(from.address);
        let is_in_use = heard.is_from_parent || heard.is_to_us && heard.is_routine;
        if !(LinkEstimate::is_promising(from) || is_in_use && LinkEstimate::is_bearable(from)) {
            return;
        }
        // Questions to a parent that had rebooted say nothing of the link.
        if self.asked.0 == from.address && !heard.has_parent_left() {
            heard.questions = self.asked.1;
        }
        if self.asked.0 == from.address && (heard.names_us || heard.has_parent_left()) {
            self.asked.1 = 0;
        }
        heard.is_to_us &= !self.turns_away(heard);
        if heard.is_to_us {
            self.hear_child(heard);
        } else if heard.note.question == 0 {
            self.children.remove(from.address);
        }
        if !heard.is_to_us && !heard.is_routine {
            self.name(from.address);
        }
        let is_same = |own: Claim| own.is_about_same(&theirs) && own.stage == theirs.stage;
        let is_copy = self.claim.is_some_and(is_same) && heard.mandate == self.tenure().mandate();
        if heard.note.question == 0 && is_copy {
            self.copies = self.copies.saturating_add(1);
            self.trickle().consistent();
        }
        self.stranger.take_if(|stranger| stranger.0 == from.address);
        self.speech().heard(heard);
    }

    fn read(&mut self, from: Origin, bytes: &[u8]) -> Option<Heard> {
        let (note, mandate, rest) = match self.needs_votes() {
            _ if !self.is_listening => None,
            true => Motion::split_first(bytes).map(|(it, rest)| (it.note, Some(it.mandate), rest)),
            false => Note::split_first(bytes).map(|(note, rest)| (note, None, rest)),
        }?;
        let (names, timing) = match self.times().sleeps() {
            true => Packet::split_last(rest).map(|(names, timing)| (names, Some(timing)))?,
            false => (rest, None),
        };
        let (own, mut names) = (self.provision().address(), listed_addresses(names));
        let is_from_crowd = match names.clone().count() {
            0 => false,
            count if count == self.most_names() && self.neighbours.count() >= CROWD => true,
            _ => self.refusals >= STORM,
        };
        Some(Heard {
            from,
            note,
            mandate,
            timing,
            is_from_crowd,
            names_us: names.any(|name| name == own),
            is_to_us: note.to == own,
            is_from_parent: self.parent == Some(from.address),
            is_routine: self.claim.is_some_and(|own| own.has_same_leader(&note.claim)),
            have_we_won: self.claim.is_some_and(|own| own.has_won()),
            questions: 0,
        })
    }

    fn turns_away(&mut self, heard: Heard) -> bool {
        let is_newcomer = !heard.is_routine && !self.children.contains(heard.from.address);
        is_newcomer && (1..INSISTENCE).contains(&heard.note.question) && !self.wants_children()
    }

    fn hear_child(&mut self, heard: Heard) {
        let (now, times) = (self.alarm().now(), self.times());
        self.children.insert(heard.from.address, now, times);
        self.names.owe(heard.from.address);
        if !heard.is_awake() {
            self.packets().keep_on_until(now + report_window(0));
        }
        if self.names.owed() >= self.room() {
            self.plan(0, 1);
        }
    }

    fn name(&mut self, address: Address) {
        let from = self.alarm().now().max(self.channel.clear_at());
        let until = from + NAMED_FOR * self.times().slot;
        self.names.note(address, until);
    }

    #[event(alarm)]
    fn woke(&mut self) {
        let now = self.alarm().now();
        if now < self.turn.0 {
            return self.alarm().wake_by(self.turn.0);
        }
        self.turn = Deadline::default();
        let is_needed = self.needed > 0 || self.question.is_some() || self.long.is_some();
        if !is_needed && self.copies >= REDUNDANCY {
            // Enough neighbours have said it.
        } else if self.sending.is_some() {
            self.needed = self.needed.max((!is_needed).into());
        } else if now < self.channel.clear_at() {
            self.plan(0, 0);
        } else if self.channel.is_crowded(now) && self.may_wait() {
            self.back_off();
        } else {
            self.send();
        }
    }

    fn send(&mut self) {
        let (now, times, room) = (self.alarm().now(), self.times(), self.room());
        let (manner, attributes) = match (self.long, self.stays_awake()) {
            (Some(long), _) => long,
            (None, true) => (Manner::Awake, Attributes::AWAKE),
            (None, false) => (Manner::Brief, Attributes::AWAKE | Attributes::PUNCTUAL),
        };
        let Some(note) = self.note(manner) else { return };
        let mut packet = match self.tenure().mandate() {
            Some(mandate) => Motion { note, mandate }.to_packet(),
            None => note.to_packet(),
        };
        // Children sleep through a beacon, and would miss their names.
        if manner != Manner::Beacon {
            let wants_more = self.wants_children();
            self.names.pay(room, now + NAMED_FOR * times.slot);
            self.names.list(now, wants_more).take(room).for_each(|name| packet.push(&name));
        }
        if times.sleeps() {
            packet.push(&Timing::new(manner, now, self.heartbeat));
            packet = packet.with(attributes | Attributes::STAMPED);
        }
        if self.packets().send(BROADCAST, packet).is_err() {
            return self.back_off();
        }
        self.probe().sent(note.traffic());
        self.probe().hopped(note.traffic());
        self.was_needed = self.needed > 0;
        self.needed = self.needed.saturating_sub(1);
        (self.sending, self.question) = (Some((note, manner)), None);
        if self.long.take().is_some() {
            self.channel.begin_own_long(now, times);
        }
    }

    fn note(&mut self, manner: Manner) -> Option<Note> {
        let (now, times, claim) = (self.alarm().now(), self.times(), self.claim?);
        let (to, mut question) = self.question.unwrap_or((self.parent.unwrap_or(BROADCAST), 0));
        if manner == Manner::Rouse && self.health != Health::Sure {
            let asked = if self.asked.0 == to { self.asked.1.min(u8::MAX.into()) } else { 0 };
            question = question.max(OPEN_QUESTION).max(asked as u8);
        }
        let has_children = claim.hops > 0 || self.children.has_reported(now, times);
        let children = if has_children { self.children.count(now) } else { 0 };
        Some(Note { claim, health: self.health, children, to, question })
    }

    #[event(packets)]
    fn send_done(&mut self, kind: u8, result: Result<(), Error>) {
        let is_own = kind == Note::KIND || kind == Motion::KIND;
        let Some((note, manner)) = self.sending.take_if(|_| is_own) else { return };
        let (now, times) = (self.alarm().now(), self.times());
        if matches!(manner, Manner::Rouse | Manner::Beacon) {
            self.channel.end_own_long(now);
        }
        if result.is_err() {
            self.speech().was_refused(manner);
            let is_crowd = result == Err(Error::Busy) && !times.sleeps();
            self.refusals = self.refusals.saturating_add(is_crowd.into());
            self.needed = self.needed.max(self.was_needed.into());
            if self.needed > 0 || self.long.is_some() {
                return self.back_off();
            }
            return self.channel.back_off(now, times);
        }
        if note.question > 0 {
            let before = if self.asked.0 == note.to { self.asked.1 } else { 0 };
            self.asked = (note.to, before.saturating_add(1));
        }
        if times.sleeps() && (note.question > 0 || self.is_parent()) {
            self.packets().keep_on_until(now + report_window(note.children) + PROMPT_SEND);
        }
        if self.question.is_some() || self.long.is_some() || self.needed > 0 && !self.stays_awake()
        {
            self.plan(0, 0);
        } else if self.needed > 0 {
            self.plan(times.slot, 0);
        } else if let Some((address, copies @ 1..)) = self.stranger.take() {
            self.stranger = Some((address, copies - 1));
            self.plan(4 * times.slot, 0);
        }
        self.speech().said(note, manner);
    }

    /// Plans a send at a random moment `within` that time after the channel is clear, unless one is planned by then.
    fn plan(&mut self, within: Micros, needed: u8) {
        let (now, times) = (self.alarm().now(), self.times());
        let in_crowd = if self.may_wait() {
            self.channel.spread(self.neighbours.count(), now, times)
        } else {
            0
        };
        let after_long = if now < self.channel.clear_at() { times.slot } else { 0 };
        let (from, within) =
            (now.max(self.channel.clear_at()), within.max(in_crowd).max(after_long));
        self.needed = self.needed.max(needed);
        if self.turn.0 == NEVER {
            self.copies = 0;
        }
        if self.turn.0 > from + within {
            self.turn.0 = from + Micros::from(self.random().below(bound(within)));
            self.alarm().wake_by(self.turn.0);
        }
    }

    fn back_off(&mut self) {
        let (now, times, copies) = (self.alarm().now(), self.times(), self.copies);
        self.channel.back_off(now, times);
        self.plan(times.slot, 0);
        self.copies = copies;
    }

    /// Whether its turn may be put off in a crowd.
    fn may_wait(&mut self) -> bool {
        // Where radios always listen, a candidate does not wait: if its claim is the best, it silences the crowd.
        let is_standing = self.claim.is_some_and(|claim| claim.hops == 0 && !claim.has_won());
        let may_silence = is_standing && self.question.is_none() && !self.times().sleeps();
        self.stays_awake() && !self.is_parent() && !may_silence
    }

    #[command(speech)]
    fn is_awake(&mut self) -> bool {
        self.stays_awake()
    }

    fn stays_awake(&mut self) -> bool {
        !self.times().sleeps() || self.alarm().now() < self.awake_until
    }

    fn is_parent(&mut self) -> bool {
        let now = self.alarm().now();
        self.children.count(now) > 0 || now < self.helps_until
    }

    fn wants_children(&mut self) -> bool {
        let now = self.alarm().now();
        !self.times().sleeps() || self.children.count(now) < MOST_CHILDREN
    }

    /// How many addresses fit in a packet.
    fn room(&mut self) -> usize {
        let taken = if self.times().sleeps() { Timing::SIZE } else { 0 };
        self.most_names() - taken / Address::SIZE
    }

    /// How many addresses fit in a packet that has no [`Timing`], as where radios always listen.
    fn most_names(&mut self) -> usize {
        names::MOST - if self.needs_votes() { Mandate::SIZE / Address::SIZE } else { 0 }
    }

    fn needs_votes(&mut self) -> bool {
        self.tenure().mandate().is_some()
    }

    fn times(&mut self) -> Times {
        Times::of(&self.provision().profile())
    }
}
