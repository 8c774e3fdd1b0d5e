//! One radio on the sampled air.

use super::sampler::Sampler;
use super::train::{Arrival, Surroundings, Train};
use super::{Alarm, Request, Timing};
use crate::{Air, Loss};

/// What a transmitter is doing until its next step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Activity {
    #[default]
    Idle,
    Assessing,
    TurningAround,
    Sending,
    /// Its last copy has ended, and the motes that were receiving it go first.
    Ending,
}

#[derive(Default)]
pub(super) struct Node {
    pub(crate) mote: u32,
    /// The milliwatts from which a sample finds energy.
    pub(crate) threshold: f32,
    /// The trains that reach it now, or did so a moment ago.
    pub(crate) arrivals: Vec<Arrival>,
    /// The end of the last train that it may notice.
    pub(crate) quiet_from: u64,
    pub(crate) activity: Activity,
    /// The app's switch. The radio follows it once it is idle.
    pub(crate) is_on: bool,
    pub(crate) sampler: Sampler,
    /// When the next copy that it will lock on ends, and the ticket of the alarm for that.
    pub(crate) reception: Option<(u64, u32)>,
    /// Its receiver as it will be then.
    pub(crate) planned: Sampler,
    /// The ticket of the alarm for its transmitter's next step.
    pub(crate) step: u32,
    tickets: u32,
    pub(crate) request: Request,
    /// The latest that it sent.
    pub(crate) train: Train,
    /// The motes that this train is meant for, in ascending order, and why each has not got it yet.
    pub(crate) fates: Vec<(u32, Option<Loss>)>,
}

impl Node {
    pub(crate) fn new(mote: u32, threshold: f32) -> Self {
        Self { mote, threshold, ..Self::default() }
    }

    #[inline]
    pub(crate) fn around<'a>(&'a self, air: &'a Air) -> Surroundings<'a> {
        let (receiver, physics) = (&air.receivers[self.mote as usize], &air.physics);
        Surroundings { arrivals: &self.arrivals, receiver, physics, threshold: self.threshold }
    }

    /// Its receiver as it will be at `time`, unless another train begins or one stops early.
    #[inline]
    pub(crate) fn sampler_at(&self, time: u64, air: &Air, timing: &Timing) -> Sampler {
        let mut sampler = self.sampler;
        sampler.advance(time, self.quiet_from, &self.around(air), timing);
        sampler
    }

    #[inline(always)]
    pub(crate) fn catch_up(&mut self, now: u64, air: &Air, timing: &Timing) {
        if self.sampler.at < now {
            let (receiver, physics) = (&air.receivers[self.mote as usize], &air.physics);
            let (arrivals, threshold) = (&self.arrivals, self.threshold);
            let around = Surroundings { arrivals, receiver, physics, threshold };
            self.sampler.advance(now, self.quiet_from, &around, timing);
        }
    }

    /// Asks for an alarm at the end of the next copy that it will lock on.
    #[inline]
    pub(crate) fn plan_reception(&mut self, air: &Air, timing: &Timing, alarms: &mut Vec<Alarm>) {
        let mut horizon = 0;
        for arrival in &self.arrivals {
            horizon = horizon.max(if arrival.carries { arrival.train.end } else { 0 });
        }
        let mut end = None;
        if self.sampler.at < horizon || self.sampler.lock.is_some() {
            self.planned = self.sampler_at(horizon, air, timing);
            end = self.planned.lock.map(|lock| lock.end);
        }
        if end != self.reception.map(|(end, _)| end) {
            self.reception = end.map(|end| (end, self.set_alarm(end, alarms)));
        }
    }

    #[inline]
    pub(crate) fn begin(&mut self, activity: Activity, until: u64, alarms: &mut Vec<Alarm>) {
        (self.activity, self.step) = (activity, self.set_alarm(until, alarms));
    }

    #[inline]
    fn set_alarm(&mut self, time: u64, alarms: &mut Vec<Alarm>) -> u32 {
        self.tickets = self.tickets.wrapping_add(1);
        alarms.push(Alarm { time, mote: self.mote, ticket: self.tickets });
        self.tickets
    }

    /// Takes in a train that begins now. `loudest` is the most noise that it ever hears.
    #[inline(always)]
    pub(crate) fn meet(
        &mut self,
        arrival: Arrival,
        loudest: f32,
        air: &Air,
        timing: &Timing,
        alarms: &mut Vec<Alarm>,
    ) {
        let now = arrival.train.start;
        if self.sampler.at < self.quiet_from {
            self.catch_up(now, air, timing);
        }
        // No sample or frame reaches back further than a wake-up lasts.
        let (mut kept, mut most) = (0, loudest + arrival.power);
        for place in 0..self.arrivals.len() {
            let old = self.arrivals[place];
            if old.train.end + timing.wake > now {
                (self.arrivals[kept], kept, most) = (old, kept + 1, most + old.power);
            }
        }
        self.arrivals.truncate(kept);
        if arrival.carries || most >= self.threshold {
            self.catch_up(now, air, timing);
            self.quiet_from = self.quiet_from.max(arrival.train.end);
        }
        self.arrivals.push(arrival);
        if now < self.quiet_from {
            self.plan_reception(air, timing, alarms);
        }
    }

    /// Whether it is repeating a frame, and takes the train that has just arrived for the ack.
    #[inline(always)]
    pub(crate) fn hears_ack(&self, now: u64, air: &Air) -> bool {
        let latest = self.arrivals.len() - 1;
        self.activity == Activity::Sending
            && self.request.wants_ack
            && u64::from(self.train.offset(now)) == self.request.airtime + crate::phy::TURNAROUND
            && self.arrivals[latest].carries
            && self.around(air).detects(latest, now)
    }
}
