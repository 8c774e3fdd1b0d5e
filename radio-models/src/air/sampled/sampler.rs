//! A receiver that sleeps between samples of the channel.

use super::Timing;
use super::train::Surroundings;

/// When a receiver samples.
#[derive(Clone, Copy, Debug)]
pub(super) struct Schedule {
    pub(crate) first: u64,
    /// It has a fraction, since clocks drift.
    pub(crate) interval: f64,
}

impl Schedule {
    #[inline(always)]
    fn time(&self, sample: u64) -> u64 {
        self.first.saturating_add((sample as i64 as f64 * self.interval) as i64 as u64)
    }

    /// The number of the first sample at `time` or later.
    #[inline(always)]
    fn first_from(&self, time: u64) -> u64 {
        let below = (time.saturating_sub(self.first) as i64 as f64 / self.interval) as i64 as u64;
        below + u64::from(self.time(below) < time)
    }
}

/// The copy that a receiver is locked on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lock {
    pub(crate) sender: u32,
    pub(crate) start: u64,
    pub(crate) end: u64,
}

/// A receiver's state at the time `at`. It is advanced lazily.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sampler {
    /// It is `u64::MAX` while the radio sends or is off, and stays at the start of a locked copy.
    pub(crate) at: u64,
    pub(crate) lock: Option<Lock>,
    /// The MAC keeps it on until then.
    pub(crate) held_until: u64,
    /// The end of the sample under way, or 0.
    sampling_until: u64,
    /// A sample that found energy keeps it on until then.
    woken_until: u64,
    schedule: Schedule,
    /// The number of the next sample, and its time.
    sample: u64,
    next: u64,
    is_asleep: bool,
    pub(crate) counters: Counters,
}

/// What a receiver's energy is computed from.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Counters {
    /// Microseconds, without those of the idle samples.
    pub(crate) awake: u64,
    /// The part of them in which a frame came in.
    pub(crate) receiving: u64,
    /// How often it woke, without the idle samples.
    pub(crate) wake_ups: u64,
    /// The samples that met no frame, and were only counted.
    pub(crate) idle_samples: u64,
}

impl Default for Sampler {
    /// Switched off. Once on, it listens all the time until it is given a schedule.
    fn default() -> Self {
        Self {
            at: u64::MAX,
            lock: None,
            held_until: u64::MAX,
            sampling_until: 0,
            woken_until: 0,
            schedule: Schedule { first: u64::MAX, interval: 1.0 },
            sample: 0,
            next: u64::MAX,
            is_asleep: false,
            counters: Counters::default(),
        }
    }
}

impl Sampler {
    /// Forgets all but its counters, as in a crash.
    pub(crate) fn reset(&mut self) {
        *self = Self { counters: self.counters, ..Self::default() };
    }

    pub(crate) fn follow(&mut self, schedule: Schedule) {
        (self.schedule, self.held_until) = (schedule, 0);
        self.skip_to(0);
    }

    #[inline(always)]
    fn skip_to(&mut self, sample: u64) {
        (self.sample, self.next) = (sample, self.schedule.time(sample));
    }

    /// Whether it takes no sample, and is locked on no copy, before `time`.
    #[inline(always)]
    pub(crate) fn is_between_samples(&self, time: u64) -> bool {
        (self.sampling_until == 0) & self.lock.is_none() & (self.next >= time)
    }

    /// Whether it hears nothing at all before `time`.
    #[inline(always)]
    pub(crate) fn sleeps_until(&self, time: u64) -> bool {
        self.is_between_samples(time) & (self.held_until.max(self.woken_until) <= self.at)
    }

    /// Runs until a later time, before which it takes no sample and locks on no copy.
    #[inline(always)]
    pub(crate) fn coast(&mut self, until: u64) {
        let end = self.held_until.max(self.woken_until).max(self.at).min(until);
        self.counters.wake_ups += u64::from(self.is_asleep & (end > self.at));
        self.counters.awake += end - self.at;
        (self.at, self.is_asleep) = (until, end < until);
    }

    /// Stops listening. It must have been advanced to `now`.
    #[inline]
    pub(crate) fn stop(&mut self, now: u64) {
        self.release(now, true);
        self.at = u64::MAX;
    }

    /// Lets go of its copy. One that was intact ends the sample that found it.
    #[inline]
    pub(crate) fn release(&mut self, now: u64, is_intact: bool) {
        if let Some(lock) = self.lock.take() {
            self.counters.awake += now - lock.start;
            self.counters.receiving += now - lock.start;
            self.at = now;
        }
        if is_intact {
            (self.sampling_until, self.woken_until) = (0, 0);
        }
    }

    /// Runs until `until`, or until it locks on a copy. From `quiet_from` on, no frame matters to it.
    /// Without `MAY_LOCK`, it is known to lock on none.
    #[inline]
    pub(crate) fn advance<const MAY_LOCK: bool>(
        &mut self,
        until: u64,
        quiet_from: u64,
        around: &Surroundings<'_>,
        timing: &Timing,
    ) {
        while self.at < until && self.lock.is_none() {
            if self.sampling_until != 0 && self.sampling_until <= self.at {
                let end = std::mem::take(&mut self.sampling_until);
                if around.has_energy(end - timing.sample, end) {
                    self.woken_until = end - timing.sample + timing.wake;
                }
            }
            if self.next < self.at {
                self.skip_to(self.schedule.first_from(self.at));
            }
            if self.next == self.at {
                self.sampling_until = self.at + timing.sample;
                self.skip_to(self.sample + 1);
            }
            let awake_until = match self.sampling_until {
                0 => self.held_until.max(self.woken_until),
                sample_end => sample_end,
            };
            if self.at < awake_until {
                self.listen::<MAY_LOCK>(awake_until.min(self.next).min(until), around);
                continue;
            }
            if self.next >= quiet_from && self.next.saturating_add(timing.wake) < until {
                let later = self.schedule.first_from(until - timing.wake);
                self.counters.idle_samples += later - self.sample;
                self.skip_to(later);
            }
            (self.at, self.is_asleep) = (self.next.min(until), true);
        }
    }

    #[inline(always)]
    fn listen<const MAY_LOCK: bool>(&mut self, mut until: u64, around: &Surroundings<'_>) {
        if MAY_LOCK && let Some((place, start)) = around.first_lock(self.at, until) {
            let arrival = &around.arrivals[place];
            let end = start + u64::from(arrival.train.airtime);
            (self.lock, until) = (Some(Lock { sender: arrival.sender, start, end }), start);
        }
        self.counters.wake_ups += u64::from(std::mem::take(&mut self.is_asleep));
        self.counters.awake += until - self.at;
        self.at = until;
    }
}
