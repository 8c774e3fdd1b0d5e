//! Paths that change from one frame to the next.

use std::sync::LazyLock;

use super::path::Listener;
use super::{Air, Path, Signal};
use crate::phy::{GAIN_STEPS_PER_DB as STEPS_PER_DB, from_decibels, to_decibels};

/// Gains are looked up from this many dB to 0.
const LOWEST_GAIN: i16 = -200;

static RATIOS: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let ratio =
        |step| from_decibels(f64::from(LOWEST_GAIN) + step as f64 / STEPS_PER_DB as f64) as f32;
    (0..=LOWEST_GAIN.unsigned_abs() as usize * STEPS_PER_DB).map(ratio).collect()
});

impl Air {
    /// The channel that a radio is tuned to.
    #[inline]
    pub fn channel(&self, mote: u32) -> u8 {
        self.receivers[mote as usize].channel
    }

    /// A mote's paths, in ascending order.
    pub fn paths(&self, from: u32) -> Vec<Path> {
        let path = |&Listener { mote, gain, loss, carries, .. }| Path {
            from,
            to: mote,
            gain: to_decibels(gain.into()),
            loss: loss.into(),
            carries,
        };
        self.transmitters[from as usize].listeners.iter().map(path).collect()
    }

    /// Gives a mote that has no frame on the air other paths, in ascending order. None of them is altered.
    pub fn replace_paths(&mut self, from: u32, paths: &[Path]) {
        let listeners = &mut self.transmitters[from as usize].listeners;
        if !self.unaltered.is_empty() {
            listeners.iter().for_each(|listener| _ = self.unaltered.remove(&(from, listener.mote)));
        }
        let (ratios, floors) = (&**RATIOS, &self.floors);
        let whole = |decibels: i32| decibels.clamp(i8::MIN.into(), i8::MAX.into()) as i8;
        listeners.clear();
        listeners.extend(paths.iter().map(|path| {
            // Casts of positive numbers round down, and are far cheaper than `floor`.
            let step =
                ((path.gain - f64::from(LOWEST_GAIN)) * STEPS_PER_DB as f64 + 0.5) as u32 as usize;
            let step = step.min(ratios.len() - 1);
            let signal = || {
                // Halves round away from zero, as on paths that stay.
                let dbm = ((step + STEPS_PER_DB / 2 - 1) / STEPS_PER_DB) as i32;
                let margin = (path.gain - floors[path.to as usize] + 1e-9 + 256.0) as i32 - 256;
                Signal { dbm: whole(dbm + i32::from(LOWEST_GAIN)), margin: whole(margin) }
            };
            Listener {
                mote: path.to,
                gain: ratios[step],
                loss: path.loss as f32,
                arriving: 0.0,
                // Nobody is told the signal of a frame that only interferes.
                signal: if path.carries { signal() } else { Signal::default() },
                carries: path.carries,
                is_up: true,
                lost: None,
            }
        }));
    }
}
