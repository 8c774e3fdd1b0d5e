//! The air of radios that sleep between samples, and repeat their frames until a sample meets them.
//!
//! Neither a sample nor a copy is an event. A train of copies is noted once at each mote that it
//! reaches, and the mote works out which copy it will lock on. Samples that meet no train are only counted.

mod node;
mod sampler;
#[cfg(test)]
mod tests;
mod train;

use super::{Air, Alteration, Signal, decide};
use crate::phy::{TURNAROUND, from_decibels};
use crate::{Loss, RadioState, Usage};
use node::{Activity, Node};
use sampler::Schedule;
use train::{Arrival, Train};

/// How radios sample and repeat. Times are in microseconds.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// Between two copies of a frame.
    pub gap: u64,
    /// The length of a sample.
    pub sample: u64,
    /// Its length at most, if it finds energy. No frame may last longer.
    pub wake: u64,
    /// The decibels over the noise floor from which it finds energy.
    pub margin: f64,
}

/// A frame to send.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request {
    /// Of one copy.
    pub airtime: u64,
    /// The last copy begins within this time of the first.
    pub lasting: u64,
    /// None for a broadcast.
    pub to: Option<u32>,
    /// Whether the copies stop when an ack begins.
    pub wants_ack: bool,
}

/// A time at which [`SampledAir::ring`] must be called. Alarms of one time must keep their order.
#[derive(Clone, Copy, Debug)]
pub struct Alarm {
    /// When.
    pub time: u64,
    /// For whom.
    pub mote: u32,
    /// Distinguishes it from alarms that have been cancelled.
    pub ticket: u32,
}

/// What has happened at a mote.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Happening {
    /// Its assessment found energy or a frame.
    Busy,
    /// Its first copy begins.
    Began,
    /// Its last copy has ended. [`SampledAir::missed`] says who has not got any.
    Ended {
        /// How many there were.
        copies: u32,
    },
    /// It has received an intact copy.
    Heard {
        /// The sender.
        from: u32,
        /// How strong it was.
        signal: Signal,
        /// Whether the frame is meant for this mote, and it had no copy yet.
        is_delivery: bool,
    },
}

/// Radios that sample and repeat, over the paths and noise of an [`Air`]. Times must never decrease.
pub struct SampledAir {
    air: Air,
    timing: Timing,
    nodes: Vec<Node>,
    alarms: Vec<Alarm>,
    /// The loudest reading of the noise trace in milliwatts, or 0.
    loudest_noise: f32,
    /// The share of samples in which noise alone is taken for a frame.
    false_wake_ups: f64,
}

impl SampledAir {
    /// With every radio down.
    pub fn new(air: Air, timing: Timing) -> Self {
        let threshold = |floor: &f64| from_decibels(floor + timing.margin) as f32;
        let nodes: Vec<_> =
            (0..).zip(&air.floors).map(|(mote, floor)| Node::new(mote, threshold(floor))).collect();
        // With a trace, all motes have the same floor.
        let trace = air.physics.trace.as_ref().zip(nodes.first());
        let loudest_noise = trace.map_or(0.0, |(trace, _)| trace.loudest());
        let false_wake_ups =
            trace.map_or(0.0, |(trace, node)| trace.share_reaching(node.threshold, timing.sample));
        Self { air, timing, nodes, alarms: Vec::new(), loudest_noise, false_wake_ups }
    }

    /// Its paths, powers and currents.
    #[inline]
    pub fn air(&self) -> &Air {
        &self.air
    }

    /// For changes to powers and paths, which hold from a mote's next train.
    #[inline]
    pub fn air_mut(&mut self) -> &mut Air {
        &mut self.air
    }

    /// The alarms that have been set since the last call.
    #[inline]
    pub fn take_alarms(&mut self) -> impl Iterator<Item = Alarm> {
        self.alarms.drain(..)
    }

    /// Makes a change to a mote's receiver as of `now`.
    #[inline]
    fn change(&mut self, now: u64, mote: u32, change: impl FnOnce(&mut Node)) {
        let node = &mut self.nodes[mote as usize];
        node.catch_up(now, &self.air, &self.timing);
        change(node);
        node.plan_reception(&self.air, &self.timing, &mut self.alarms);
    }

    #[inline]
    fn enter(&mut self, now: u64, mote: u32, state: RadioState) {
        self.air.transmitters[mote as usize].meter.enter(now, state);
    }

    /// Whether a radio is switched on.
    #[inline]
    pub fn is_on(&self, mote: u32) -> bool {
        self.nodes[mote as usize].is_on
    }

    /// Switches a radio. One that is sending finishes first.
    #[inline]
    pub fn set_on(&mut self, now: u64, mote: u32, is_on: bool) {
        self.nodes[mote as usize].is_on = is_on;
        if self.nodes[mote as usize].activity == Activity::Idle {
            self.rest(now, mote, now);
        }
    }

    /// Leaves a transmitter idle. Unless it is switched off, its receiver works again from `ready`.
    fn rest(&mut self, now: u64, mote: u32, ready: u64) {
        self.change(now, mote, |node| {
            node.activity = Activity::Idle;
            if !node.is_on {
                node.sampler.stop(now);
            } else if node.sampler.at == u64::MAX {
                node.sampler.at = ready;
                node.sampler.counters.awake += ready - now;
            }
        });
        let state = if self.is_on(mote) { RadioState::Listening } else { RadioState::Asleep };
        self.enter(now, mote, state);
    }

    /// Takes a mote's power away. Says whether that has cut a train short.
    pub fn crash(&mut self, now: u64, mote: u32) -> bool {
        let node = &mut self.nodes[mote as usize];
        let was_sending = matches!(node.activity, Activity::Sending | Activity::Ending);
        if was_sending {
            for (_, loss) in &mut node.fates {
                *loss = loss.and(Some(Loss::SenderOff));
            }
            self.shorten(now, mote, now);
        }
        self.change(now, mote, |node| {
            node.sampler.stop(now);
            node.sampler.reset();
            (node.activity, node.is_on) = (Activity::Idle, false);
        });
        self.enter(now, mote, RadioState::Down);
        was_sending
    }

    /// Lets a receiver sleep, but for a sample at `first` and every `interval` after.
    pub fn sample_every(&mut self, now: u64, mote: u32, first: u64, interval: f64) {
        self.change(now, mote, |node| node.sampler.follow(Schedule { first, interval }));
    }

    /// Keeps a receiver on at least until `time`.
    #[inline]
    pub fn listen_until(&mut self, now: u64, mote: u32, time: u64) {
        self.change(now, mote, |node| node.sampler.held_until = node.sampler.held_until.max(time));
    }

    /// Tunes a radio. It hears the trains that begin on the new channel from now on.
    pub fn set_channel(&mut self, now: u64, mote: u32, channel: u8) {
        if self.air.receivers[mote as usize].channel != channel {
            self.air.set_channel(now, mote, channel);
            self.change(now, mote, |node| {
                node.sampler.release(now, false);
                node.forget_trains();
            });
        }
    }

    /// As [`Air::alter`]. A cut holds at once, and all else from the sender's next train.
    pub fn alter(&mut self, now: u64, from: u32, to: u32, alteration: Alteration) {
        self.air.alter(now, from, to, alteration);
        if alteration.is_cut {
            self.cut(now, from, to, now);
        }
    }

    /// Takes a sample, and sends the frame if that finds nothing.
    #[inline]
    pub fn repeat_if_clear(&mut self, now: u64, mote: u32, request: Request) {
        let end = now + self.timing.sample;
        self.listen_until(now, mote, end);
        let node = &mut self.nodes[mote as usize];
        node.request = request;
        node.begin(Activity::Assessing, end, &mut self.alarms);
    }

    /// Turns around and sends the frame. It cancels an assessment.
    pub fn transmit(&mut self, now: u64, mote: u32, request: Request) {
        self.change(now, mote, |node| node.sampler.stop(now));
        let node = &mut self.nodes[mote as usize];
        node.request = request;
        node.begin(Activity::TurningAround, now + TURNAROUND, &mut self.alarms);
        let microamperes = self.air.transmitters[mote as usize].microamperes;
        self.enter(now, mote, RadioState::Sending { microamperes });
    }

    /// Handles an alarm whose time has come.
    #[inline]
    pub fn ring(&mut self, now: u64, mote: u32, ticket: u32) -> Option<Happening> {
        let node = &mut self.nodes[mote as usize];
        if node.reception == Some((now, ticket)) {
            return self.receive(now, mote);
        } else if node.step != ticket {
            return None;
        }
        match node.activity {
            Activity::Idle => None,
            Activity::Assessing => {
                node.catch_up(now, &self.air, &self.timing);
                if node.sampler.lock.is_some()
                    || node.around(&self.air).has_energy(now - self.timing.sample, now)
                {
                    self.rest(now, mote, now);
                    return Some(Happening::Busy);
                }
                let request = node.request;
                self.transmit(now, mote, request);
                None
            }
            Activity::TurningAround => {
                self.begin_train(now, mote);
                Some(Happening::Began)
            }
            Activity::Sending => {
                node.begin(Activity::Ending, now, &mut self.alarms);
                None
            }
            Activity::Ending => {
                let (copies, end) = (node.train.copies(), node.train.end);
                // In the gaps the radio listened, or turned around.
                let gaps = u64::from(copies - 1) * self.timing.gap + (now - end);
                node.sampler.counters.awake += gaps;
                self.enter(now - gaps, mote, RadioState::Listening);
                self.rest(now, mote, end + TURNAROUND);
                Some(Happening::Ended { copies })
            }
        }
    }

    fn begin_train(&mut self, now: u64, sender: u32) {
        let Request { airtime, lasting, to, .. } = self.nodes[sender as usize].request;
        let period = airtime + self.timing.gap;
        let end = now + lasting / period * period + airtime;
        let train = Train { start: now, end, airtime: airtime as u32, period: period as u32 };
        let fails = self.air.send_fails();
        let (air, mut acked) = (&self.air, Vec::new());
        let (transmitter, channel) =
            (&air.transmitters[sender as usize], air.receivers[sender as usize].channel);
        let mut fates = std::mem::take(&mut self.nodes[sender as usize].fates);
        fates.clear();
        for listener in &transmitter.listeners {
            let (node, receiver) =
                (&mut self.nodes[listener.mote as usize], &air.receivers[listener.mote as usize]);
            let loss = if !listener.is_up {
                Loss::LinkDown
            } else if receiver.channel != channel {
                Loss::OtherChannel
            } else if fails {
                Loss::LinkLoss
            } else {
                let power = transmitter.milliwatts * listener.gain;
                let carries =
                    listener.carries && power >= air.physics.table.detectable * receiver.floor;
                let signal = listener.signal.sent_at(transmitter.dbm);
                let arrival =
                    Arrival { train, sender, power, loss: listener.loss, signal, carries };
                let loudest = self.loudest_noise.max(receiver.floor);
                node.meet(arrival, loudest, air, &self.timing, &mut self.alarms);
                if node.hears_ack(now, air) {
                    acked.push(listener.mote);
                }
                if carries && power + receiver.floor >= node.threshold {
                    Loss::ReceiverOff
                } else {
                    Loss::WeakSignal
                }
            };
            if listener.carries && to.is_none_or(|to| to == listener.mote) {
                fates.push((listener.mote, Some(loss)));
            }
        }
        fates.extend(to.filter(|_| fates.is_empty()).map(|to| (to, Some(Loss::OutOfRange))));
        let node = &mut self.nodes[sender as usize];
        (node.train, node.fates) = (train, fates);
        node.begin(Activity::Sending, end, &mut self.alarms);
        for mote in acked {
            self.shorten(now, mote, now - TURNAROUND);
            self.nodes[mote as usize].begin(Activity::Ending, now, &mut self.alarms);
        }
    }

    /// Ends a mote's train early.
    fn shorten(&mut self, now: u64, sender: u32, end: u64) {
        self.nodes[sender as usize].train.end = end;
        for index in 0..self.air.transmitters[sender as usize].listeners.len() {
            let mote = self.air.transmitters[sender as usize].listeners[index].mote;
            self.cut(now, sender, mote, end);
        }
    }

    /// Lets a mote hear no more of another's train after `end`.
    #[inline]
    fn cut(&mut self, now: u64, sender: u32, mote: u32, end: u64) {
        let node = &mut self.nodes[mote as usize];
        if node.cut(sender, end) && now < node.quiet_from {
            node.plan_reception(&self.air, &self.timing, &mut self.alarms);
        }
    }

    /// Decides the fate of the copy that a mote is locked on, which ends now.
    fn receive(&mut self, now: u64, mote: u32) -> Option<Happening> {
        let node = &mut self.nodes[mote as usize];
        node.sampler = node.planned;
        let lock = node.sampler.lock.expect("the alarm was set for a copy");
        let is_locked =
            |arrival: &Arrival| arrival.sender == lock.sender && arrival.train.start <= lock.start;
        let place =
            node.arrivals.iter().rposition(is_locked).expect("a train is kept past its end");
        let (arrival, hazard) =
            (node.arrivals[place], node.around(&self.air).hazard(place, lock.start, now));
        let sent = self.nodes[lock.sender as usize].train;
        let Air { receivers, physics, random, .. } = &mut self.air;
        let fate = if sent.start != arrival.train.start || sent.end < now {
            Err(Loss::SenderOff)
        } else if arrival.train.end < now {
            Err(Loss::LinkDown)
        } else {
            let receiver = &receivers[mote as usize];
            let of_noise = || receiver.hazard_between(physics, lock.start, now, arrival.power, 0.0);
            decide(random, arrival.loss, hazard, of_noise)
        };
        self.nodes[mote as usize].sampler.release(now, fate.is_ok());
        self.nodes[mote as usize].reception = None;
        self.nodes[mote as usize].plan_reception(&self.air, &self.timing, &mut self.alarms);

        let fates = &mut self.nodes[lock.sender as usize].fates;
        let own =
            fates.binary_search_by_key(&mote, |fate| fate.0).ok().map(|index| &mut fates[index].1);
        let is_delivery =
            own.filter(|loss| loss.is_some()).map(|loss| *loss = fate.err()).is_some();
        let Arrival { sender: from, signal, .. } = arrival;
        fate.ok().map(|()| Happening::Heard { from, signal, is_delivery })
    }

    /// The motes that a mote's latest train was meant for and that got no copy, each with the reason.
    #[inline]
    pub fn missed(&self, sender: u32) -> impl Iterator<Item = (u32, Loss)> {
        let Node { fates, train, .. } = &self.nodes[sender as usize];
        // A mote that is on and locked on no copy was busy, or heard only a collision, or slept through the train.
        let cause = move |node: &Node| {
            let contends =
                |other: &Arrival| other.sender != sender && other.train.end > train.start;
            let is_busy = || {
                node.train.end > train.start
                    || node.arrivals.iter().any(|other| contends(other) && other.carries)
            };
            match node.is_on {
                true if is_busy() => Loss::ReceiverBusy,
                true if node.arrivals.iter().any(contends) => Loss::Collision,
                _ => Loss::ReceiverOff,
            }
        };
        fates.iter().filter_map(move |&(mote, loss)| match loss? {
            Loss::ReceiverOff => Some((mote, cause(&self.nodes[mote as usize]))),
            loss => Some((mote, loss)),
        })
    }

    /// What a mote has used up to `now`. False wake-ups in its idle samples count at their mean rate.
    pub fn usage(&self, now: u64, mote: u32) -> Usage {
        let Timing { sample, wake, .. } = self.timing;
        let counters = self.nodes[mote as usize].sampler_at(now, &self.air, &self.timing).counters;
        let idle_sample = sample as f64 + self.false_wake_ups * (wake - sample) as f64;
        let wake_ups = counters.wake_ups + counters.idle_samples;
        let start_ups = wake_ups * self.air.currents.start_up;
        let awake =
            counters.awake + start_ups + (counters.idle_samples as f64 * idle_sample) as u64;
        let meter = self.air.meter(mote).at(now, awake, counters.receiving);
        meter.woken(wake_ups).usage(now, &self.air.currents)
    }
}
