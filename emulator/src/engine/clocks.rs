//! The motes' own clocks, which start at boot and may drift.

use motenet_components::model::{Micros, NEVER};

const BILLION: u128 = 1_000_000_000;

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
            rate => (u128::from(now - clock.booted) * rate / BILLION).try_into().unwrap_or(NEVER),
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
            rate => (u128::from(local) * BILLION).div_ceil(rate).try_into().unwrap_or(NEVER),
        };
        elapsed.saturating_add(clock.booted)
    }
}
