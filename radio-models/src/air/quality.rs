//! How good a path is when no other frame is on the air.

use super::Air;
use crate::phy::airtime;

/// How many places in a noise trace an estimate looks at.
const SAMPLES: u64 = 256;

impl Air {
    /// The chance that a frame of `bytes` from `from` reaches `to` through noise and the path's
    /// own loss. Under a noise trace it is the mean over places spread evenly through the trace.
    pub fn delivery(&self, from: u32, to: u32, bytes: usize) -> f64 {
        let (transmitter, receiver) =
            (&self.transmitters[from as usize], &self.receivers[to as usize]);
        let Ok(index) = transmitter.find(to) else { return 0.0 };
        let listener = &transmitter.listeners[index];
        let signal = transmitter.milliwatts * listener.gain;
        let from_time = |start: u64| {
            let hazard =
                receiver.hazard_between(&self.physics, start, start + airtime(bytes), signal, 0.0);
            if hazard == 0.0 { 1.0 } else { libm::exp(-f64::from(hazard)) }
        };
        let through_noise = match &self.physics.trace {
            Some(trace) => {
                (0..SAMPLES).map(|i| from_time(trace.duration() * i / SAMPLES)).sum::<f64>()
                    / SAMPLES as f64
            }
            None => from_time(0),
        };
        through_noise * (1.0 - f64::from(listener.loss)) * (1.0 - self.send_failure)
    }

    /// The share of time in which noise alone leaves the channel clear at `mote`.
    pub fn clear_share(&self, mote: u32) -> f64 {
        let receiver = &self.receivers[mote as usize];
        let duration = self.physics.trace.as_ref().map_or(0, |trace| trace.duration());
        let is_clear = |i: &u64| {
            f64::from(receiver.noise(&self.physics, duration * i / SAMPLES)) < self.physics.busy
        };
        (0..SAMPLES).filter(is_clear).count() as f64 / SAMPLES as f64
    }
}
