//! A frame that is sent over and over, and what a mote hears of all such frames around it.

use crate::air::receiver::{Physics, Receiver};
use crate::{Air, Signal};

/// Copies of one frame at regular intervals. An ack is a train of one.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Train {
    pub(crate) start: u64,
    /// Of its last copy.
    pub(crate) end: u64,
    pub(crate) airtime: u32,
    /// From the start of one copy to that of the next.
    pub(crate) period: u32,
}

impl Train {
    /// How far into a period it is at a time within it.
    #[inline(always)]
    pub(crate) fn offset(&self, time: u64) -> u32 {
        (time - self.start) as u32 % self.period
    }

    #[inline(always)]
    fn is_on(&self, time: u64) -> bool {
        time < self.end && time >= self.start && self.offset(time) < self.airtime
    }

    /// The first start of a copy at `time` or later; `u64::MAX` if there is none.
    #[inline(always)]
    fn next_start(&self, time: u64) -> u64 {
        let start = match time {
            _ if time <= self.start => self.start,
            _ if time >= self.end => return u64::MAX,
            _ => time - 1 + u64::from(self.period - self.offset(time - 1)),
        };
        if start < self.end { start } else { u64::MAX }
    }

    /// The first start or end of a copy after `time`.
    #[inline]
    fn next_edge(&self, time: u64) -> u64 {
        match self.is_on(time) {
            true => self.end.min(time + u64::from(self.airtime - self.offset(time))),
            false => self.next_start(time + 1),
        }
    }

    #[inline]
    pub(crate) fn copies(&self) -> u32 {
        ((self.end - self.start) as u32).div_ceil(self.period)
    }
}

/// A train as it reaches one mote.
#[derive(Clone, Copy, Debug)]
pub(super) struct Arrival {
    pub(crate) train: Train,
    pub(crate) sender: u32,
    /// In milliwatts.
    pub(crate) power: f32,
    pub(crate) loss: f32,
    pub(crate) signal: Signal,
    /// False if it only interferes, as one does that is too weak to detect even in silence.
    pub(crate) carries: bool,
}

/// All that one mote can hear, as a function of time.
#[derive(Clone, Copy)]
pub(super) struct Surroundings<'a> {
    /// In the order in which they began.
    pub(crate) arrivals: &'a [Arrival],
    receiver: &'a Receiver,
    physics: &'a Physics,
    /// The milliwatts from which a sample finds energy.
    threshold: f32,
}

impl<'a> Surroundings<'a> {
    #[inline(always)]
    pub(crate) fn of(air: &'a Air, mote: u32, arrivals: &'a [Arrival], threshold: f32) -> Self {
        Self { arrivals, receiver: &air.receivers[mote as usize], physics: &air.physics, threshold }
    }

    /// The sum of the trains that are on at `time` and that `counts` picks by their place.
    #[inline(always)]
    fn power(&self, time: u64, counts: impl Fn(usize, &Train) -> bool) -> f32 {
        let mut sum = 0.0;
        for (place, arrival) in self.arrivals.iter().enumerate() {
            if counts(place, &arrival.train) && arrival.train.is_on(time) {
                sum += arrival.power;
            }
        }
        sum
    }

    /// Whether frames and noise together reach the threshold at any moment from `start` until `end`.
    #[inline]
    pub(crate) fn has_energy(&self, start: u64, end: u64) -> bool {
        let mut time = start;
        while time < end {
            let noise = self.receiver.noise(self.physics, time);
            if self.power(time, |_, _| true) + noise >= self.threshold {
                return true;
            }
            let rises = self.arrivals.iter().map(|arrival| arrival.train.next_start(time + 1));
            time = rises.fold(self.receiver.next_reading(self.physics, time), u64::min);
        }
        false
    }

    /// Whether a receiver can lock on a copy that begins at `time`. Of copies that begin together,
    /// those of earlier trains come first.
    #[inline]
    pub(crate) fn detects(&self, place: usize, time: u64) -> bool {
        let is_there =
            |other, train: &Train| other < place || other > place && train.next_start(time) != time;
        let around = self.power(time, is_there) + self.receiver.noise(self.physics, time);
        self.arrivals[place].power >= self.physics.table.detectable * around
    }

    /// The first copy to lock on that begins from `start` until `end`: its train's place, and its start.
    #[inline(always)]
    pub(crate) fn first_lock(&self, start: u64, end: u64) -> Option<(usize, u64)> {
        let (mut first, mut end) = (None, end);
        for (place, arrival) in self.arrivals.iter().enumerate() {
            let mut time = if arrival.carries { arrival.train.next_start(start) } else { end };
            while time < end && !self.detects(place, time) {
                time = arrival.train.next_start(time + 1);
            }
            if time < end {
                (first, end) = (Some((place, time)), time);
            }
        }
        first
    }

    /// The hazard to the copy of a train from `start` to `end`.
    #[inline]
    pub(crate) fn hazard(&self, place: usize, start: u64, end: u64) -> f32 {
        let (mut time, mut hazard) = (start, 0.0);
        while time < end {
            let others = self.arrivals.iter().enumerate().filter(|(other, _)| *other != place);
            let edge = others.map(|(_, other)| other.train.next_edge(time)).fold(end, u64::min);
            let (signal, rest) =
                (self.arrivals[place].power, self.power(time, |other, _| other != place));
            hazard += self.receiver.hazard_between(self.physics, time, edge, signal, rest);
            time = edge;
        }
        hazard
    }
}
