//! How a parent's clock runs against its child's, from the stamps on its frames.

use crate::prelude::*;

/// Two clocks differ by at most one part in this many, until their difference has been measured.
const UNKNOWN_SKEW: Micros = 900;
/// Once measured, the difference changes by at most one part in this many, as with temperature.
const KNOWN_SKEW: Micros = 50_000;
/// The greatest real skew, in parts per million. A greater reading means that the parent has rebooted.
const MOST_SKEW: u16 = 2_000;
const MILLION: i64 = 1_000_000;

#[state]
#[derive(Copy)]
pub(super) struct Clock {
    /// A moment on the child's clock, and by how much that was ahead of the parent's.
    read_at: Micros,
    lead: u32,
    /// What the child's clock gains, in parts per million.
    skew: Option<i16>,
}

impl Clock {
    pub(super) fn starting(now: Micros, stamp: u32) -> Self {
        Self { read_at: now, lead: (now as u32).wrapping_sub(stamp), skew: None }
    }

    /// Takes another reading, if the last is more than `least` ago.
    pub(super) fn measure(&mut self, now: Micros, stamp: u32, least: Micros) {
        let (elapsed, next) = (now - self.read_at, Self::starting(now, stamp));
        if elapsed > least {
            let gain = i64::from(next.lead.wrapping_sub(self.lead).cast_signed());
            let skew = i16::try_from(gain * MILLION / elapsed as i64).ok();
            *self = Self { skew: skew.filter(|skew| skew.unsigned_abs() <= MOST_SKEW), ..next };
        }
    }

    /// A time on the parent's clock, as the child measures it.
    pub(super) fn own(self, time: Micros) -> Micros {
        time.saturating_add_signed(time as i64 * i64::from(self.skew.unwrap_or(0)) / MILLION)
    }

    /// By how much [`Self::own`] may be off for this time.
    pub(super) fn error(self, time: Micros) -> Micros {
        time / if self.skew.is_some() { KNOWN_SKEW } else { UNKNOWN_SKEW }
    }
}
