//! One mote's receiver: the power around it, and the frame it is locked on.

use crate::curve::HazardTable;
use crate::{Loss, NoiseTrace, phy};

const NOBODY: u32 = u32::MAX;

/// What all receivers have in common. Powers are in milliwatts.
pub(super) struct Physics {
    pub(crate) table: &'static HazardTable,
    pub(crate) trace: Option<NoiseTrace>,
    /// The power from which the channel is busy.
    pub(crate) busy: f64,
}

/// Everything that a passing frame touches, in one cache line.
#[derive(Clone, Default)]
#[repr(align(64))]
pub(super) struct Receiver {
    /// The sum over the frames that reach it on its channel.
    power: f64,
    /// When it can next lock on a frame: never, while it is off or sending.
    pub(crate) ready_at: u64,
    /// When the frames around it last fell below the busy threshold.
    quiet_since: u64,
    /// For how long it has been locked on frames.
    pub(crate) receiving: u64,
    /// How far ahead of the clock it is in the noise trace.
    trace_offset: u64,
    /// The low bits of the time when the SINR of the locked frame last changed.
    stretch_start: u32,
    locked_on: u32,
    signal: f32,
    /// Of the locked frame, up to `stretch_start`.
    hazard: f32,
    /// The constant noise, or the least that a reading of the trace counts for.
    pub(crate) floor: f32,
    frames: u16,
    pub(crate) channel: u8,
    pub(crate) is_on: bool,
}

impl Receiver {
    pub(crate) fn new(floor: f32, trace_offset: u64) -> Self {
        let (ready_at, locked_on, channel) = (u64::MAX, NOBODY, phy::DEFAULT_CHANNEL);
        Receiver { ready_at, locked_on, channel, floor, trace_offset, ..Receiver::default() }
    }

    #[inline(always)]
    pub(crate) fn noise(&self, physics: &Physics, now: u64) -> f32 {
        match &physics.trace {
            Some(trace) => self.above_floor(trace.at(now.wrapping_add(self.trace_offset))),
            None => self.floor,
        }
    }

    /// When the noise next changes after `now`.
    #[inline(always)]
    pub(crate) fn next_reading(&self, physics: &Physics, now: u64) -> u64 {
        match &physics.trace {
            Some(_) => now + NoiseTrace::rest_of_reading(now.wrapping_add(self.trace_offset)),
            None => u64::MAX,
        }
    }

    #[inline(always)]
    fn above_floor(&self, noise: f32) -> f32 {
        if noise > self.floor { noise } else { self.floor }
    }

    /// Everything it hears at this instant.
    #[inline]
    pub(crate) fn total_power(&self, physics: &Physics, now: u64) -> f64 {
        self.power + f64::from(self.noise(physics, now))
    }

    /// Whether an assessment that ends now finds neither energy nor a frame being received.
    #[inline]
    pub(crate) fn is_clear(&self, physics: &Physics, now: u64) -> bool {
        self.locked_on == NOBODY
            && now >= self.ready_at
            && (self.quiet_since == 0 || now - self.quiet_since >= phy::ASSESSMENT)
            && self.total_power(physics, now) < physics.busy
    }

    /// The hazard to a frame of power `signal` from `start` to `end`.
    #[inline(always)]
    pub(crate) fn hazard_between(
        &self,
        physics: &Physics,
        start: u64,
        end: u64,
        signal: f32,
        interference: f32,
    ) -> f32 {
        let (table, length) = (physics.table, (end - start) as u32);
        match &physics.trace {
            Some(trace) => {
                trace.integrate(start.wrapping_add(self.trace_offset), length, |noise| {
                    table.rate(signal / (self.above_floor(noise) + interference))
                })
            }
            None if signal >= table.certain * (self.floor + interference) => 0.0,
            None => table.rate(signal / (self.floor + interference)) * length as f32,
        }
    }

    #[inline(always)]
    fn close_stretch(&mut self, physics: &Physics, now: u64) {
        if self.locked_on != NOBODY {
            let interference = (self.power - f64::from(self.signal)).abs() as f32;
            let start = now - self.end_stretch(now);
            self.hazard += self.hazard_between(physics, start, now, self.signal, interference);
        }
    }

    /// Counts the stretch up to `now` as time spent receiving, and gives its length.
    #[inline(always)]
    fn end_stretch(&mut self, now: u64) -> u64 {
        let length = (now as u32).wrapping_sub(self.stretch_start).into();
        (self.receiving, self.stretch_start) = (self.receiving + length, now as u32);
        length
    }

    /// Adds a frame that it will not try to receive.
    #[inline(always)]
    pub(crate) fn add(&mut self, physics: &Physics, now: u64, power: f32) {
        self.close_stretch(physics, now);
        self.power += f64::from(power);
        self.frames += 1;
    }

    /// Adds a frame that starts now, and locks on it if it can.
    #[inline(always)]
    pub(crate) fn meet(
        &mut self,
        physics: &Physics,
        now: u64,
        sender: u32,
        power: f32,
    ) -> Result<(), Loss> {
        let (noise, interference) = (self.noise(physics, now), self.power as f32);
        self.add(physics, now, power);
        let is_free = self.locked_on == NOBODY && now >= self.ready_at;
        if is_free && power >= physics.table.detectable * (noise + interference) {
            (self.locked_on, self.signal, self.hazard, self.stretch_start) =
                (sender, power, 0.0, now as u32);
            Ok(())
        } else if power < physics.table.detectable * noise {
            Err(Loss::WeakSignal)
        } else if !self.is_on {
            Err(Loss::ReceiverOff)
        } else if is_free {
            Err(Loss::Collision)
        } else {
            Err(Loss::ReceiverBusy)
        }
    }

    /// Takes a frame away. If it was locked on that frame, it gives the frame's hazard.
    #[inline(always)]
    pub(crate) fn remove(
        &mut self,
        physics: &Physics,
        now: u64,
        sender: u32,
        power: f32,
    ) -> Option<f32> {
        self.close_stretch(physics, now);
        if self.power >= physics.busy {
            self.quiet_since = now;
        }
        self.frames -= 1;
        // Starting again from zero keeps rounding errors from adding up.
        self.power = if self.frames == 0 { 0.0 } else { (self.power - f64::from(power)).abs() };
        (self.locked_on == sender).then(|| {
            self.locked_on = NOBODY;
            self.hazard
        })
    }

    #[cfg(test)]
    pub(crate) fn is_locked(&self) -> bool {
        self.locked_on != NOBODY
    }

    /// Lets go of the locked frame, and names its sender.
    #[inline]
    pub(crate) fn unlock(&mut self, now: u64) -> Option<u32> {
        (self.locked_on != NOBODY).then(|| {
            self.end_stretch(now);
            std::mem::replace(&mut self.locked_on, NOBODY)
        })
    }
}
