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
    /// No train among them ends before this.
    first_end: u64,
    /// The end of the last train that it may lock on.
    horizon: u64,
    /// The end of the last train that it may notice.
    pub(crate) quiet_from: u64,
    pub(crate) activity: Activity,
    /// The app's switch. The radio follows it once it is idle.
    pub(crate) is_on: bool,
    pub(crate) sampler: Sampler,
    /// When the next copy that it will lock on ends, and the ticket of the alarm for that.
    pub(crate) reception: Option<(u64, u32)>,
    /// Its receiver as it will be when that copy begins.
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
        Surroundings::of(air, self.mote, &self.arrivals, self.threshold)
    }

    /// Its receiver as of `now`.
    pub(crate) fn sampler_at(&self, now: u64, air: &Air, timing: &Timing) -> Sampler {
        let (mut sampler, plan) = (self.sampler, self.reception.and(Some(&self.planned)));
        catch_up(&mut sampler, now, plan, self.quiet_from, || self.around(air), timing);
        sampler
    }

    #[inline(always)]
    pub(crate) fn catch_up(&mut self, now: u64, air: &Air, timing: &Timing) {
        let around = || Surroundings::of(air, self.mote, &self.arrivals, self.threshold);
        let plan = self.reception.and(Some(&self.planned));
        catch_up(&mut self.sampler, now, plan, self.quiet_from, around, timing);
    }

    /// Asks for an alarm at the end of the next copy that it will lock on.
    #[inline(always)]
    pub(crate) fn plan_reception(&mut self, air: &Air, timing: &Timing, alarms: &mut Vec<Alarm>) {
        if self.sampler.at < self.horizon || self.reception.is_some() {
            self.plan_anew(air, timing, alarms);
        }
    }

    fn plan_anew(&mut self, air: &Air, timing: &Timing, alarms: &mut Vec<Alarm>) {
        let around = Surroundings::of(air, self.mote, &self.arrivals, self.threshold);
        self.planned = self.sampler;
        self.planned.advance::<true>(self.horizon, self.quiet_from, &around, timing);
        let end = self.planned.lock.map(|lock| lock.end);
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
        let Train { start: now, end, .. } = arrival.train;
        if self.sampler.at < self.quiet_from {
            self.catch_up(now, air, timing);
        }
        // No sample or frame reaches back further than a wake-up lasts.
        if self.first_end + timing.wake <= now {
            self.arrivals.retain(|old| old.train.end + timing.wake > now);
            self.first_end = self.arrivals.iter().map(|old| old.train.end).fold(end, u64::min);
        }
        let most =
            || self.arrivals.iter().fold(loudest + arrival.power, |sum, old| sum + old.power);
        if end > self.quiet_from && (arrival.carries || most() >= self.threshold) {
            self.catch_up(now, air, timing);
            self.quiet_from = end;
        }
        self.arrivals.push(arrival);
        self.first_end = self.first_end.min(end);
        self.horizon = self.horizon.max(if arrival.carries { end } else { 0 });
        let changes_nothing = self.sampler.lock.is_some() || self.sampler.sleeps_until(end);
        if now < self.quiet_from && !changes_nothing {
            self.plan_reception(air, timing, alarms);
        }
    }

    /// Hears no more of another's train after `end`. Says whether it heard that train at all.
    #[inline]
    pub(crate) fn cut(&mut self, sender: u32, end: u64) -> bool {
        let Some(arrival) = self.arrivals.iter_mut().rfind(|arrival| arrival.sender == sender)
        else {
            return false;
        };
        arrival.train.end = arrival.train.end.min(end);
        self.first_end = self.first_end.min(end);
        if arrival.carries {
            let carriers = self.arrivals.iter().filter(|arrival| arrival.carries);
            self.horizon = carriers.map(|arrival| arrival.train.end).fold(0, u64::max);
        }
        true
    }

    pub(crate) fn forget_trains(&mut self) {
        self.arrivals.clear();
        self.horizon = 0;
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

/// Advances a receiver to `now`. It locks on no copy but that of its plan.
#[inline(always)]
fn catch_up<'a>(
    sampler: &mut Sampler,
    now: u64,
    plan: Option<&Sampler>,
    quiet_from: u64,
    around: impl FnOnce() -> Surroundings<'a>,
    timing: &Timing,
) {
    if sampler.at >= now {
        return;
    }
    if let Some(planned) = plan.filter(|planned| planned.at < now) {
        *sampler = *planned;
    } else if sampler.is_between_samples(now) {
        sampler.coast(now);
    } else {
        sampler.advance::<false>(now, quiet_from, &around(), timing);
    }
}
