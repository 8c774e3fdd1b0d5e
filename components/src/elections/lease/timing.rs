//! How long a mote waits, from what it is told of its radio.

use crate::prelude::*;

/// For a mote that is provisioned with no period.
const DEFAULT_PERIOD: Micros = 30_000_000;
const SHORTEST_SLOT: Micros = 48_000;
const BROADCASTS_PER_SLOT: Micros = 5;

/// A mote passes a claim on within a slot, which has room for a few neighbours' broadcasts.
pub(super) fn slot(profile: &Profile) -> Micros {
    SHORTEST_SLOT.max(BROADCASTS_PER_SLOT * profile.hop_time().max(profile.wake.into()))
}

/// The shortest period at which heartbeats leave the channel free most of the time.
pub(super) fn quiet_period(profile: &Profile) -> Micros {
    16 * slot(profile)
}

/// The time between heartbeats.
#[doc(hidden)]
pub fn period(profile: &Profile) -> Micros {
    match profile.reelection_period {
        Some(millis) => Micros::from(millis) * 1000,
        None => DEFAULT_PERIOD.max(quiet_period(profile)),
    }
}

/// With a shorter period, each heartbeat would overtake the last before that was passed on.
#[doc(hidden)]
pub fn shortest_period(profile: &Profile) -> Micros {
    4 * slot(profile)
}
