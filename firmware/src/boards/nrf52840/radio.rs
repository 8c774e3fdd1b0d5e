//! What the radio does when. Interrupts run it, so that it listens whatever the mote is doing.
//!
//! Frames wait in a queue, and those that ask for it are acknowledged here. For low-power listening
//! it also samples the channel and repeats frames, without waking the mote.

use core::cell::RefCell;

use arrayvec::ArrayVec;
use cortex_m::interrupt::{Mutex, free};
use motenet_components::net::frame::{self, Frame, FrameBytes};
use motenet_components::net::{REPEAT_GAP, RadioControlProvider, RadioProvider};
use motenet_components::net::{SAMPLE_TIME, WAKE_MARGIN, WAKE_TIME};
use motenet_components::prelude::*;

use super::clock::{self, Alarm};
use super::crystal::{self, User};
use super::outgoing::Outgoing;
use super::transceiver::{BUSY, NOISE_FLOOR, Transceiver};
use crate::standalone::Input;

/// Longer than a start of the crystal, an assessment and the longest frame together.
const LONGEST_STEP: Micros = 10_000;
/// From a command to the radio until it sends or can measure, with time for an interrupt.
const RAMP_UP: Micros = 56;
const ASSESSMENT: Micros = 128;
/// The time that sealing a frame with a stamp is given. It must fit between two copies.
const SEALING: Micros = REPEAT_GAP - RAMP_UP;
/// How long the receiver stays on after a last copy, so that it is still on if the MAC then waits for an ack.
const ACK_WAIT: Micros = 864;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Off,
    AwaitingCrystal,
    Listening,
    Acknowledging,
    /// Sending a frame once, after any assessment.
    Sending,
    /// Sending one of a frame's copies.
    Repeating,
    BetweenCopies,
}

/// What the MAC has asked to be done with the loaded frame.
#[derive(Clone, Copy, PartialEq)]
enum Request {
    Once,
    /// Without an assessment.
    Regardless,
    RepeatFor(Micros),
}

/// A sample listens, and measures the energy at its start and its end. No gap between copies spans both.
#[derive(Clone, Copy)]
struct Sample {
    began: Micros,
    is_at_start: bool,
}

/// An intact frame, its decibels above the noise floor, and the low bits of the time of its end.
type Reception = (FrameBytes, i8, u32);

pub struct Radio {
    transceiver: Transceiver,
    pan: u16,
    address: Address,
    is_on: bool,
    phase: Phase,
    /// When the phase has its next step, or must have ended.
    deadline: Micros,
    request: Option<Request>,
    outgoing: Outgoing,
    /// No copy begins after this.
    last_copy: Micros,
    /// The time between samples, and when to start the crystal for the next.
    interval: Micros,
    next_sample: Micros,
    sample: Option<Sample>,
    /// Until when the receiver stays on: for the MAC, and for energy that a sample found.
    held_until: Micros,
    woken_until: Micros,
    /// Whether the MAC wants to know when the ack has left.
    reports_ack: bool,
    /// Whether the last frame was sent, until the MAC has been told.
    was_sent: Option<bool>,
    received: ArrayVec<Reception, 4>,
    /// Of the frame that was last handed over.
    received_at: u32,
}

static SHARED: Mutex<RefCell<Radio>> = Mutex::new(RefCell::new(Radio {
    transceiver: Transceiver::new(),
    pan: frame::BROADCAST_PAN,
    address: BROADCAST,
    is_on: true,
    phase: Phase::Off,
    deadline: NEVER,
    request: None,
    outgoing: Outgoing::new(),
    last_copy: 0,
    interval: NEVER,
    next_sample: NEVER,
    sample: None,
    held_until: NEVER,
    woken_until: 0,
    reports_ack: false,
    was_sent: None,
    received: ArrayVec::new_const(),
    received_at: 0,
}));

pub fn with<T>(action: impl FnOnce(&mut Radio) -> T) -> T {
    free(|section| action(&mut SHARED.borrow(section).borrow_mut()))
}

/// For the radio's own interrupt, and those of its alarm and the crystal.
pub fn on_interrupt() {
    with(Radio::advance);
}

impl Radio {
    pub fn start(&mut self, pan: u16, address: Address) {
        (self.pan, self.address) = (pan, address);
        self.transceiver.start();
        self.resume();
    }

    pub fn has_input(&self) -> bool {
        self.was_sent.is_some() || !self.received.is_empty()
    }

    pub fn input(&mut self) -> Option<Input> {
        if let Some(was_sent) = self.was_sent.take() {
            return Some(if was_sent { Input::Transmitted } else { Input::ChannelBusy });
        }
        let (frame, margin, time) = self.received.pop_at(0)?;
        self.received_at = time;
        Some(Input::Frame(frame, margin))
    }

    /// Whether a frame is coming or going, so that an interrupt is near.
    pub fn is_busy(&self) -> bool {
        match self.phase {
            Phase::Off | Phase::AwaitingCrystal => false,
            Phase::Listening => self.transceiver.is_in_frame(),
            _ => true,
        }
    }

    fn ask(&mut self, request: Request, outgoing: Outgoing) {
        // The MAC would take a frame in the queue for one that interrupted the assessment. And an
        // assessment stops the receiver, which would lose a frame whose preamble has begun.
        let is_occupied = self.is_busy() || !self.received.is_empty();
        if is_occupied || request != Request::Regardless && self.transceiver.senses(BUSY) {
            self.was_sent = Some(false);
            return;
        }
        self.outgoing = outgoing;
        (self.request, self.sample) = (Some(request), None);
        self.resume();
    }

    fn refuse_request(&mut self) {
        if self.request.take().is_some() {
            self.was_sent = Some(false);
        }
    }

    /// Acts on a change of plan, once any frame that is coming or going has ended.
    fn reconsider(&mut self) {
        if !self.is_busy() {
            self.resume();
        }
    }

    fn enter(&mut self, phase: Phase, deadline: Micros) {
        (self.phase, self.deadline) = (phase, deadline);
        if deadline == NEVER { Alarm::Radio.cancel() } else { Alarm::Radio.set(deadline) }
    }

    /// Goes on from whatever has happened.
    fn advance(&mut self) {
        let (has_ended, was_busy) = (self.transceiver.has_ended(), self.transceiver.was_busy());
        let now = clock::now();
        match self.phase {
            Phase::Listening if has_ended => return self.receive(now),
            Phase::Sending if has_ended || was_busy => self.was_sent = Some(has_ended),
            Phase::Acknowledging if has_ended => {}
            Phase::Repeating if has_ended && now + REPEAT_GAP <= self.last_copy => {
                self.transceiver.listen();
                self.enter(Phase::BetweenCopies, now + REPEAT_GAP - RAMP_UP);
                return self.outgoing.seal_ahead(self.deadline, RAMP_UP);
            }
            Phase::Repeating if has_ended => self.end_copies(now),
            Phase::BetweenCopies if has_ended && self.outgoing.wants_ack => {
                self.end_copies(now);
                return self.receive(now);
            }
            Phase::AwaitingCrystal if User::Radio.request() => {}
            // The alarm reaches only so far ahead.
            _ if now < self.deadline => return self.enter(self.phase, self.deadline),
            Phase::BetweenCopies if self.outgoing.wants_ack && self.transceiver.is_in_frame() => {
                self.end_copies(now);
            }
            Phase::BetweenCopies => return self.send_copy(now),
            Phase::Listening if self.sample.is_some() => return self.measure(now),
            Phase::Listening if self.transceiver.is_in_frame() => {
                return self.enter(Phase::Listening, now + LONGEST_STEP);
            }
            Phase::Listening | Phase::Off => {}
            Phase::AwaitingCrystal | Phase::Acknowledging | Phase::Sending | Phase::Repeating => {
                self.give_up();
            }
        }
        self.resume();
    }

    /// The radio or the crystal hangs. Both start afresh, and the MAC tries again.
    fn give_up(&mut self) {
        self.refuse_request();
        if matches!(self.phase, Phase::Sending | Phase::Repeating) {
            self.was_sent = Some(false);
        }
        self.transceiver.reset();
        User::Radio.release();
    }

    /// Gives the transceiver the frame that is to begin after `lead`, or else tells the MAC to try again.
    fn load(&mut self, now: Micros, lead: Micros) -> bool {
        let Some(frame) = self.outgoing.copy(now, lead) else {
            self.was_sent = Some(false);
            self.resume();
            return false;
        };
        self.transceiver.load(frame);
        true
    }

    fn send_once(&mut self, now: Micros) {
        let assesses = self.request == Some(Request::Once);
        let lead = if assesses { ASSESSMENT + RAMP_UP } else { RAMP_UP };
        if self.outgoing.awaits_sealing() {
            self.transceiver.listen();
            self.enter(Phase::Listening, now + SEALING);
            return self.outgoing.seal_ahead(self.deadline, lead);
        } else if self.outgoing.is_early(now) {
            return self.enter(Phase::Listening, self.deadline);
        }
        self.request = None;
        if self.load(now, lead) {
            if assesses {
                self.transceiver.assess_and_send()
            } else {
                self.transceiver.send()
            }
            self.enter(Phase::Sending, now + LONGEST_STEP);
        }
    }

    fn send_copy(&mut self, now: Micros) {
        if !self.load(now, RAMP_UP) {
            return;
        }
        self.transceiver.send();
        self.enter(Phase::Repeating, now + LONGEST_STEP);
    }

    fn end_copies(&mut self, now: Micros) {
        self.was_sent = Some(true);
        if self.outgoing.wants_ack {
            self.held_until = self.held_until.max(now + ACK_WAIT);
        }
    }

    fn measure(&mut self, now: Micros) {
        if self.transceiver.is_in_frame() || self.transceiver.senses(NOISE_FLOOR + WAKE_MARGIN) {
            self.wake();
        } else if let Some(sample @ Sample { is_at_start: true, .. }) = &mut self.sample {
            sample.is_at_start = false;
            if self.request.is_some() {
                self.outgoing.seal_ahead(sample.began + SAMPLE_TIME, RAMP_UP);
            }
        } else if let (_, Some(Request::RepeatFor(lasting))) =
            (self.sample.take(), self.request.take())
        {
            self.last_copy = now + lasting;
            return self.send_copy(now);
        }
        self.resume();
    }

    /// Something is on the air, which ends any sample.
    fn wake(&mut self) {
        if let Some(sample) = self.sample.take().filter(|_| self.request.is_none()) {
            self.woken_until = sample.began + WAKE_TIME;
        }
        self.refuse_request();
    }

    /// Queues the frame that has just ended, if it may be for this mote, and acknowledges it if it is.
    fn receive(&mut self, now: Micros) {
        self.wake();
        let Some((bytes, margin)) = self.transceiver.received() else { return self.resume() };
        self.woken_until = 0;
        let ack = match Frame::parse_in(self.pan, bytes) {
            Some(Frame::Data(header, _)) if header.to == self.address && header.wants_ack => {
                Some(frame::encode_ack(header.sequence))
            }
            Some(Frame::Data(header, _)) if [self.address, BROADCAST].contains(&header.to) => None,
            Some(Frame::Ack { .. }) => None,
            _ => return self.resume(),
        };
        let queue = |copy| self.received.try_push((copy, margin, now as u32)).is_ok();
        let is_queued = self.is_on && bytes.try_into().is_ok_and(queue);
        match ack {
            Some(ack) if is_queued && self.transceiver.acknowledge(&ack) => {
                self.enter(Phase::Acknowledging, now + LONGEST_STEP);
            }
            _ => self.resume(),
        }
    }

    /// Does what is wanted next: to send, to listen, or to sleep.
    fn resume(&mut self) {
        let now = clock::now();
        if core::mem::take(&mut self.reports_ack) {
            self.was_sent = Some(true);
        }
        let was_sending = matches!(self.phase, Phase::Repeating | Phase::BetweenCopies);
        if now >= self.next_sample && (was_sending || !self.is_on) {
            self.skip_samples(now);
        }
        let wants_sample = now >= self.next_sample || self.request.is_some();
        let awake_until = self.held_until.max(self.woken_until);
        let is_in_frame = self.transceiver.is_in_frame();
        if !self.is_on
            || !(wants_sample || self.sample.is_some() || now < awake_until || is_in_frame)
        {
            self.refuse_request();
            self.sample = None;
            self.transceiver.switch_off();
            User::Radio.release();
            self.enter(Phase::Off, if self.is_on { self.next_sample } else { NEVER });
        } else if !User::Radio.request() {
            self.enter(Phase::AwaitingCrystal, now + LONGEST_STEP);
        } else if matches!(self.request, Some(Request::Once | Request::Regardless)) {
            self.send_once(now);
        } else {
            self.transceiver.listen();
            if wants_sample {
                self.skip_samples(now);
                self.sample.get_or_insert(Sample { began: now, is_at_start: true });
            }
            let deadline = match self.sample {
                Some(Sample { began, is_at_start: true }) => began + RAMP_UP,
                Some(Sample { began, .. }) => began + SAMPLE_TIME,
                None if is_in_frame => now + LONGEST_STEP,
                None => awake_until.min(self.next_sample),
            };
            self.enter(Phase::Listening, deadline);
        }
    }

    fn skip_samples(&mut self, now: Micros) {
        if now >= self.next_sample {
            self.next_sample += (now + 1 - self.next_sample).next_multiple_of(self.interval);
        }
    }
}

/// The radio, for the mote.
pub struct Shared;

impl RadioProvider for Shared {
    fn address(&mut self) -> Address {
        with(|radio| radio.address)
    }

    fn is_on(&mut self) -> bool {
        with(|radio| radio.is_on)
    }

    fn transmit_if_clear(&mut self, frame: &[u8]) {
        let outgoing = Outgoing::of(frame);
        with(|radio| radio.ask(Request::Once, outgoing));
    }

    fn repeat_if_clear(&mut self, frame: &[u8], lasting: Micros) {
        let outgoing = Outgoing::of(frame);
        with(|radio| radio.ask(Request::RepeatFor(lasting), outgoing));
    }

    fn transmit(&mut self, frame: &[u8]) {
        if matches!(Frame::parse(frame), Some(Frame::Data(..))) {
            let outgoing = Outgoing::of(frame);
            return with(|radio| radio.ask(Request::Regardless, outgoing));
        }
        // An ack has already been seen to.
        with(|radio| match radio.phase {
            Phase::Acknowledging => radio.reports_ack = true,
            _ => radio.was_sent = Some(true),
        });
    }

    fn sample_every(&mut self, interval: Micros, first: Micros) {
        with(|radio| {
            (radio.interval, radio.held_until) = (interval.max(1), 0);
            radio.next_sample = first.saturating_sub(crystal::START_UP);
            radio.reconsider();
        });
    }

    fn listen_until(&mut self, time: Micros) {
        with(|radio| {
            radio.held_until = radio.held_until.max(time);
            radio.reconsider();
        });
    }
}

impl RadioControlProvider for Shared {
    fn set_channel(&mut self, channel: u8) {
        with(|radio| {
            if (11..=26).contains(&channel) {
                radio.transceiver.channel = channel;
                radio.reconsider();
            }
        });
    }

    fn set_power(&mut self, dbm: i8) {
        with(|radio| radio.transceiver.set_power(dbm));
    }

    fn set_on(&mut self, on: bool) {
        with(|radio| {
            radio.is_on = on;
            radio.reconsider();
        });
    }

    fn received_at(&mut self) -> Option<Micros> {
        let now = clock::now();
        Some(now - Micros::from((now as u32).wrapping_sub(with(|radio| radio.received_at))))
    }
}
