//! Low-power listening: radios sleep but for short samples of the channel, and senders repeat a frame
//! until a sample meets it.
//!
//! As in BoX-MAC-2, the frame itself is the wake-up signal, a sample outlasts the gap between two copies,
//! and both ends stay awake briefly after an exchange. As in ContikiMAC, a sender learns from an ack
//! when that neighbour samples, and next time starts just before.

use super::duplicates::Duplicates;
use super::*;
use crate::net::frame::{self, ACK_BYTES, CHECKSUM_BYTES, Frame, Header};
use crate::net::radio::{REPEAT_GAP, SAMPLE_TIME, TURNAROUND, WAKE_TIME, airtime};

/// From a command to send until the first copy begins.
const LEAD: Micros = SAMPLE_TIME + TURNAROUND;
/// From the end of a frame to the end of its ack.
const ACK_TIME: Micros = TURNAROUND + airtime(ACK_BYTES + CHECKSUM_BYTES);
/// How long both ends listen after an ack, so that an answer or a further packet can go at once.
const LINGER: Micros = 5_000;
/// The range of the random wait of a send that aims at a moment, and of one that does not.
const SHORT_BACKOFF: u32 = 2_560;
const LONG_BACKOFF: u32 = 10_240;
/// On a clear channel, a packet for receivers that are awake begins within this time.
pub(crate) const PROMPT_SEND: Micros = ACK_TIME + SHORT_BACKOFF as Micros + LEAD;
const MAX_DEFERRALS: u8 = 20;
const YIELDING_DEFERRALS: u8 = 3;
/// A channel that is busy so often in a row, with no frame to be heard, is only noisy.
const QUIET_DEFERRALS: u8 = 2;
/// Two crystals of 50 ppm drift apart by one microsecond in this many.
const DRIFT: Micros = 10_000;
/// For how many wake intervals a frame with the same number counts as a copy.
const DUPLICATES_LAST: Micros = 64;
/// A mutual broadcast begins and ends this part of an interval early and late, for clocks that
/// drift between the two motes' broadcasts.
const MUTUAL_OVERLAP: Micros = 32;
const PHASES_REMEMBERED: usize = 16;
/// A phase is kept in units of 256 µs, which wrap after 12 days. A wrong one is only missed and forgotten.
const PHASE_SHIFT: u32 = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Stage {
    #[default]
    Idle,
    Waiting,
    Repeating,
    AwaitingAck,
}

/// When the receiver is expected to listen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Aim {
    /// At some time in a whole interval.
    #[default]
    Blind,
    /// At its next sample, whose phase is known.
    Sample,
    /// Now, after an exchange with this mote.
    Awake,
    /// Now, by the packet's attributes.
    Promised,
}

/// Repeats a unicast until it is acknowledged, and a broadcast for a whole wake interval.
#[state]
pub struct Lpl {
    stage: Stage,
    aim: Aim,
    is_acking: bool,
    deferrals: u8,
    /// How many deferrals in a row came with no frame heard, and so may be due to noise.
    quiet_deferrals: u8,
    retries: u8,
    /// The number of the latest packet, once there has been one.
    sequence: Option<u8>,
    to: Address,
    packet: Packet,
    /// Of its frame, with the checksum.
    length: u8,
    due: Deadline,
    /// When the first copy of this try begins, and for how long more may follow.
    first_copy: Micros,
    lasting: u32,
    /// The mote of the latest exchange, and until when it listens.
    partner: (Address, Micros),
    /// For each recent receiver, the start of a copy that its sample caught; oldest first.
    phases: Bounded<(Address, u32), PHASES_REMEMBERED>,
    duplicates: Duplicates,
    /// When its own first sample began.
    first_sample: Micros,
}

impl MacLayer for Lpl {
    const SLEEPS: bool = true;
}

#[component(
    is Mac,
    provides(packets: Packets),
    uses(boot: Boot, radio: Radio, framing: Framing, provision: Provision, alarm: Alarm, random: Random),
    parameters(
        /// How often the MAC sends an unacknowledged frame again
        mac_retries: u8 = 3 in 0..=7,
    ),
)]
impl Lpl {
    fn interval(&mut self) -> Micros {
        self.provision().profile().wake.into()
    }

    /// From the start of one copy to that of the next.
    fn period(&self) -> Micros {
        airtime(self.length.into()) + REPEAT_GAP
    }

    /// A random time under so many wake intervals.
    fn within_intervals(&mut self, intervals: u8) -> Micros {
        let range = self.provision().profile().wake.saturating_mul(intervals.into());
        self.random().below(range).into()
    }

    #[event(boot)]
    fn booted(&mut self) {
        let (interval, first) = (self.interval(), self.alarm().now() + self.within_intervals(1));
        self.first_sample = first;
        self.radio().sample_every(interval, first);
    }

    #[command(packets)]
    fn keep_on_until(&mut self, time: Micros) {
        self.radio().listen_until(time);
    }

    #[command(packets)]
    fn send(&mut self, to: Address, packet: Packet) -> Result<(), Error> {
        if packet.is_empty() {
            return Err(Error::Size);
        } else if self.stage != Stage::Idle {
            return Err(Error::Busy);
        }
        self.length = self.framing().begin(packet)?;
        let last = self.sequence;
        self.sequence = Some(next_sequence(last, || self.random().below(256)));
        (self.to, self.packet, self.retries) = (to, packet, 0);
        (self.deferrals, self.quiet_deferrals) = (0, 0);
        self.plan(0);
        Ok(())
    }

    /// Chooses when to try, `delay` from now at the earliest, and for how long.
    fn plan(&mut self, delay: Micros) {
        let now = self.alarm().now();
        let (earliest, backoff) = (now + delay, Micros::from(self.random().below(SHORT_BACKOFF)));
        let attributes = self.packet.attributes();
        let (aim, start, lasting) = if attributes.contains(Attributes::AWAKE) {
            // The receivers may not listen for long, so no wait is a wake interval's length.
            (Aim::Promised, now + ACK_TIME + backoff * Micros::from(1 + self.deferrals), 0)
        } else if attributes.contains(Attributes::MUTUAL) && self.to == BROADCAST {
            let (start, lasting) = self.half_interval(earliest + backoff);
            (Aim::Blind, start - backoff, lasting + backoff)
        } else if self.is_awake(now + ACK_TIME + backoff + LEAD) {
            (Aim::Awake, now + ACK_TIME + backoff, 2 * self.period())
        } else if let Some((start, lasting)) =
            self.next_sample(earliest + backoff).filter(|_| !self.is_held_up_by_noise())
        {
            (Aim::Sample, start - backoff, lasting + backoff)
        } else {
            let backoff = Micros::from(self.random().below(LONG_BACKOFF));
            (Aim::Blind, earliest + backoff, self.interval() + self.period())
        };
        (self.aim, self.lasting) = (aim, lasting as u32);
        self.wait(Stage::Waiting, start);
    }

    /// Each try at a sample costs a wake interval, which a punctual packet cannot spare.
    fn is_held_up_by_noise(&self) -> bool {
        self.is_punctual() && self.quiet_deferrals >= QUIET_DEFERRALS
    }

    fn is_punctual(&self) -> bool {
        self.packet.attributes().contains(Attributes::PUNCTUAL)
    }

    fn is_awake(&self, time: Micros) -> bool {
        self.partner.0 == self.to && time < self.partner.1
    }

    /// When to start, and for how long to repeat, to cover the half interval after its own sample.
    /// Of two motes, one samples within that time after the other.
    fn half_interval(&mut self, earliest: Micros) -> (Micros, Micros) {
        let interval = self.interval();
        let overlap = interval / MUTUAL_OVERLAP;
        let since_first = (earliest + overlap + LEAD).saturating_sub(self.first_sample);
        let sample = self.first_sample + since_first.next_multiple_of(interval);
        (sample - overlap - LEAD, interval / 2 + 2 * overlap + self.period())
    }

    /// When to start, and for how long to repeat, to meet the receiver's next sample for certain.
    fn next_sample(&mut self, earliest: Micros) -> Option<(Micros, Micros)> {
        let &(_, phase) = self.phases.iter().find(|phase| phase.0 == self.to)?;
        let ticks = earliest >> PHASE_SHIFT;
        let caught = (ticks - Micros::from((ticks as u32).wrapping_sub(phase))) << PHASE_SHIFT;
        let interval = self.interval();
        // The sample began at most `WAKE_TIME` before the copy that it caught.
        let guard = WAKE_TIME + (earliest - caught + 2 * interval) / DRIFT;
        let sample = caught + (earliest + LEAD + guard - caught).next_multiple_of(interval);
        (2 * guard < interval).then(|| (sample - guard - LEAD, 2 * guard))
    }

    fn forget_phase(&mut self) {
        if let Some(known) = self.phases.iter().position(|phase| phase.0 == self.to) {
            self.phases[..=known].rotate_right(1);
            self.phases.pop();
        }
    }

    /// Takes the receiver's phase from an ack that has just ended.
    fn learn_phase(&mut self, now: Micros) {
        let caught = now.saturating_sub(ACK_TIME + airtime(self.length.into()));
        // A mote that answers the first copy may have been awake for any reason.
        if matches!(self.aim, Aim::Blind | Aim::Sample)
            && caught > self.first_copy + self.period() / 2
        {
            let to = self.to;
            self.phases.refresh((to, (caught >> PHASE_SHIFT) as u32), |phase| phase.0 == to);
        }
    }

    fn wait(&mut self, stage: Stage, until: Micros) {
        (self.stage, self.due) = (stage, Deadline(until));
        self.alarm().wake_by(until);
    }

    #[event(alarm)]
    fn woke(&mut self) {
        if self.alarm().now() < self.due.0 {
            return self.alarm().wake_by(self.due.0);
        }
        self.due = Deadline::default();
        match self.stage {
            Stage::Waiting if self.is_acking => self.plan(ACK_TIME),
            Stage::Waiting => self.repeat(),
            Stage::AwaitingAck => self.retry(),
            Stage::Idle | Stage::Repeating => {}
        }
    }

    fn repeat(&mut self) {
        if !self.radio().is_on() {
            return self.finish(Err(Error::Off));
        }
        let (pan, from) = (self.provision().profile().radio.pan, self.radio().address());
        let (to, sequence) = (self.to, self.sequence.unwrap_or_default());
        let header = Header { sequence, pan, from, to, wants_ack: to != BROADCAST };
        let (packet, lasting) = (self.packet, self.lasting.into());
        let frame = self.framing().encode(header, packet);
        (self.stage, self.first_copy) = (Stage::Repeating, self.alarm().now() + LEAD);
        // The check for a clear channel takes even slight noise for a frame, so it is skipped.
        if self.aim == Aim::Promised && self.is_held_up_by_noise() {
            self.radio().transmit(&frame);
        } else {
            self.radio().repeat_if_clear(&frame, lasting);
        }
    }

    #[event(radio)]
    fn channel_busy(&mut self) {
        let yields = self.packet.attributes().contains(Attributes::YIELDS);
        let is_in_use =
            self.deferrals >= YIELDING_DEFERRALS && self.quiet_deferrals < QUIET_DEFERRALS;
        if self.deferrals == MAX_DEFERRALS || yields && is_in_use {
            return self.finish(Err(Error::Busy));
        }
        self.deferrals += 1;
        if self.to == BROADCAST || self.aim == Aim::Promised || self.is_punctual() {
            // It listens to what is in its way, to tell frames from noise.
            let until = self.alarm().now() + WAKE_TIME;
            self.radio().listen_until(until);
            self.quiet_deferrals += 1;
        }
        // Short and long waits alternate: noise or a unicast is soon over, and a broadcast is not.
        let is_short = yields || self.deferrals % 2 == 1 || self.quiet_deferrals >= QUIET_DEFERRALS;
        let delay = if is_short { 0 } else { self.within_intervals((self.deferrals / 2).min(4)) };
        self.plan(delay);
    }

    #[event(radio)]
    fn transmitted(&mut self) {
        if core::mem::take(&mut self.is_acking) {
            return;
        } else if self.to == BROADCAST {
            return self.finish(Ok(()));
        }
        // Only an ack stops the copies early, so the receiver is awake even if that ack is damaged.
        let now = self.alarm().now();
        let was_stopped = now + REPEAT_GAP < self.first_copy + Micros::from(self.lasting);
        self.partner = (self.to, if was_stopped { now + LINGER } else { 0 });
        self.radio().listen_until(now + ACK_WAIT);
        self.wait(Stage::AwaitingAck, now + ACK_WAIT);
    }

    fn retry(&mut self) {
        let was_answered = self.partner.1 != 0;
        if self.aim == Aim::Awake && !was_answered {
            return self.plan(0);
        }
        // One miss may be a collision. After two, the receiver's phase may have changed.
        let limit = self.mac_retries();
        if self.aim != Aim::Promised && !was_answered && self.retries >= limit.min(1) {
            self.forget_phase();
        }
        if self.retries == limit {
            return self.finish(Err(Error::NoAck));
        }
        self.retries += 1;
        // Hidden senders stop colliding only if they aim at different samples.
        let delay = self.within_intervals(1 << self.retries.min(2));
        self.plan(delay);
    }

    fn finish(&mut self, result: Result<(), Error>) {
        (self.stage, self.due) = (Stage::Idle, Deadline::default());
        self.packets().send_done(self.packet[0], result);
    }

    fn linger(&mut self, partner: Address, ack_end: Micros) {
        self.partner = (partner, ack_end + LINGER);
        self.radio().listen_until(ack_end + LINGER);
    }

    #[event(radio)]
    fn receive(&mut self, bytes: &[u8], margin: i8) {
        let now = self.alarm().now();
        self.quiet_deferrals = 0;
        match Frame::parse_in(self.provision().profile().radio.pan, bytes) {
            Some(Frame::Data(header, _))
                if [BROADCAST, self.radio().address()].contains(&header.to) =>
            {
                let is_copy = !self.accept(header, now);
                if let Some(packet) = self.framing().decode(bytes, is_copy) {
                    self.packets().receive(Origin { address: header.from, margin }, &packet);
                }
            }
            Some(Frame::Ack { sequence })
                if self.stage == Stage::AwaitingAck && self.sequence == Some(sequence) =>
            {
                self.learn_phase(now);
                self.linger(self.to, now);
                self.finish(Ok(()));
            }
            _ => {}
        }
    }

    /// Acknowledges a frame if it asks for that, and says whether it is new. There is no time to check its security first.
    fn accept(&mut self, header: Header, now: Micros) -> bool {
        if header.wants_ack && header.to != BROADCAST {
            self.is_acking = true;
            self.radio().transmit(&frame::encode_ack(header.sequence));
            self.linger(header.from, now + ACK_TIME);
            // Plan again: sending the ack has cancelled this mote's own assessment, or its receiver is awake now.
            if self.stage == Stage::Repeating
                || self.stage == Stage::Waiting && self.to == header.from
            {
                self.plan(ACK_TIME);
            }
        }
        self.duplicates.is_new(header, now, DUPLICATES_LAST * self.interval())
    }
}
