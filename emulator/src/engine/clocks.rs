//! The motes' own clocks, which start at boot and may drift.

use motenet_components::model::{Micros, NEVER};

const BILLION: u64 = 1_000_000_000;

#[derive(Clone, Copy)]
struct Clock {
    booted: Micros,
    ticks_per_billion: u32,
}

const TRUE: Clock = Clock { booted: 0, ticks_per_billion: BILLION as u32 };

/// By mote. Those past its end show the true time.
#[derive(Default)]
pub(crate) struct Clocks(Vec<Clock>);

impl Clocks {
    fn entry(&mut self, mote: u32) -> &mut Clock {
        self.0.resize(self.0.len().max(mote as usize + 1), TRUE);
        &mut self.0[mote as usize]
    }

    pub(crate) fn set_drift(&mut self, mote: u32, parts_per_million: f64) {
        self.entry(mote).ticks_per_billion = (BILLION as f64 + parts_per_million * 1e3) as u32;
    }

    pub(crate) fn restart(&mut self, mote: u32, now: Micros) {
        if now > 0 {
            self.entry(mote).booted = now;
        }
    }

    #[inline]
    pub(crate) fn local(&self, mote: u32, now: Micros) -> Micros {
        let Some(clock) = self.0.get(mote as usize) else { return now };
        match clock.ticks_per_billion.into() {
            BILLION => now - clock.booted,
            rate => scale(now - clock.booted, rate, BILLION, 0),
        }
    }

    /// The first true time at which the mote's clock shows `local` or more.
    #[inline]
    pub(crate) fn global(&self, mote: u32, local: Micros) -> Micros {
        let Some(clock) = self.0.get(mote as usize).filter(|_| local != NEVER) else {
            return local;
        };
        let elapsed = match clock.ticks_per_billion.into() {
            BILLION => local,
            rate => scale(local, BILLION, rate, rate - 1),
        };
        elapsed.saturating_add(clock.booted)
    }
}

/// `(time * by + rounding) / over`, without the slow division of 128 bits. The last three fit in 32 bits.
#[inline(always)]
fn scale(time: Micros, by: u64, over: u64, rounding: u64) -> Micros {
    (time / over).saturating_mul(by).saturating_add((time % over * by + rounding) / over)
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;

    #[test]
    fn drifting_clocks_agree_with_wide_arithmetic() {
        let random = &mut crate::stream(1, "clocks");
        for _ in 0..10_000 {
            let (mut clocks, drift) = (Clocks::default(), random.random_range(-100_000..=100_000));
            clocks.set_drift(0, drift.into());
            let (rate, billion) = ((1_000_000_000 + 1000 * drift) as u128, 1_000_000_000);
            let time = random.random::<u64>() >> random.random_range(0..64);
            let narrow = |wide: u128| wide.try_into().unwrap_or(NEVER);
            assert_eq!(clocks.local(0, time), narrow(u128::from(time) * rate / billion));
            assert_eq!(clocks.global(0, time), narrow((u128::from(time) * billion).div_ceil(rate)));
        }
    }
}
