//! How long a mote waits, from what it is told of its radio.

use crate::prelude::*;

/// For a mote that is provisioned with no period.
const DEFAULT_PERIOD: Micros = 30_000_000;
const SHORTEST_SLOT: Micros = 48_000;
const BROADCASTS_PER_SLOT: Micros = 5;
/// A mote that hears so many others is in a crowd.
pub(super) const CROWD: u8 = 24;

/// A mote's measures of time.
#[derive(Clone, Copy)]
pub(crate) struct Times {
    /// Between heartbeats.
    pub period: Micros,
    /// A mote passes a claim on within this. It has room for a few broadcasts among motes that are awake.
    pub slot: Micros,
    /// The wake interval, or 0 where radios always listen.
    pub wake: Micros,
    /// Whether one mote's frames can disturb another's.
    pub shares_channel: bool,
}

impl Times {
    #[inline]
    pub(crate) fn of(profile: &Profile) -> Self {
        let (wake, shares_channel) = (profile.wake.into(), profile.retries.shares_channel());
        Self { period: period(profile), slot: slot(profile), wake, shares_channel }
    }

    pub(crate) fn sleeps(self) -> bool {
        self.wake > 0
    }

    /// So many halves of a period.
    pub(super) fn halves(self, halves: Micros) -> Micros {
        halves * self.period / 2
    }

    /// The longest time between beacons, unless a period is longer. They keep a radio on for 0.12% of the time.
    pub(super) fn beacon_interval(self) -> Micros {
        480 * self.wake
    }

    /// The pause between the questions of a mote that doubts. The fewest questions after which it gives up take under
    /// half a period. Where radios sleep they take a sixth, since the mote has already waited for a second heartbeat.
    pub(super) fn question_pause(self) -> Micros {
        (self.period / if self.sleeps() { 220 } else { 56 }).max(2 * self.slot)
    }
}

#[inline]
fn slot(profile: &Profile) -> Micros {
    let on_wires = if profile.retries.shares_channel() { 0 } else { profile.hop_time() };
    SHORTEST_SLOT.max(BROADCASTS_PER_SLOT * on_wires)
}

/// The time between heartbeats.
#[doc(hidden)]
#[inline]
pub fn period(profile: &Profile) -> Micros {
    match profile.reelection_period {
        Some(millis) => Micros::from(millis) * 1000,
        None => DEFAULT_PERIOD.max(16 * slot(profile)).max(shortest_period(profile)),
    }
}

/// With a shorter period, each heartbeat would overtake the last before that was passed on, or
/// leave no room for packets that take a whole wake interval.
#[doc(hidden)]
#[inline]
pub fn shortest_period(profile: &Profile) -> Micros {
    (4 * slot(profile)).max(20 * Micros::from(profile.wake))
}

/// Where radios sleep, children report within this time of a heartbeat, while their parent listens.
pub(super) fn report_window(children: u8) -> Micros {
    3_000 * Micros::from(children.max(3))
}

/// A time as the bound of a random draw.
pub(crate) fn bound(time: Micros) -> u32 {
    time.try_into().unwrap_or(u32::MAX)
}
