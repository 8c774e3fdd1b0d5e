//! What is asked and granted, and for how long.

use crate::prelude::*;

/// In parts per million: how fast or slow any clock may run. A lease allows for far more, but radios
/// that sleep would then miss their heartbeats.
pub const MOST_DRIFT: u32 = 500;

pub(super) const ASKED_TERM: u8 = STORE_SLOTS - 3;
pub(super) const GRANTED_TERM: u8 = STORE_SLOTS - 2;
pub(super) const GRANTEE: u8 = STORE_SLOTS - 1;

/// A leader ends its lease early by one part in this many. The drift of two clocks takes up to 0.1%, and the rest
/// allows for an alarm that rings late, as after a write to flash.
const ALLOWANCE: Micros = 64;
const _: () = assert!(2 * (MOST_DRIFT as Micros) * ALLOWANCE < 1_000_000);

/// One request for a lease. No two are ever the same, so a vote cannot be taken for a later one.
#[message]
#[derive(PartialOrd, Ord)]
pub struct Ballot {
    /// The term that is asked for.
    pub term: u32,
    /// The number of the heartbeat that asks.
    pub beat: u16,
    /// Who asks.
    pub nominee: Id,
}

/// The answers of some voters to a ballot.
#[message]
pub struct Votes {
    pub ballot: Ballot,
    /// A bit for each voter that grants the lease.
    pub granted: u32,
    /// And for each that will, once its grant to another has run out. That binds nobody.
    pub pledged: u32,
    /// The latest term that made a voter refuse, or 0.
    pub taken: u32,
}

impl Votes {
    /// Both together, for one ballot.
    pub(super) fn and(self, other: Self) -> Self {
        Self {
            ballot: self.ballot,
            granted: self.granted | other.granted,
            pledged: self.pledged | other.pledged,
            taken: self.taken.max(other.taken),
        }
    }
}

/// How long a grant binds a voter, from when it heard the ballot. With 2¾ periods a leader survives the loss of one
/// period's votes, even if the next votes take most of a period to arrive.
pub(super) fn grant_time(period: Micros) -> Micros {
    period.saturating_mul(11) / 4
}

/// For how long after it has made a ballot a nominee may lead by it.
pub(super) fn lease_time(period: Micros) -> Micros {
    grant_time(period) - grant_time(period) / ALLOWANCE
}
