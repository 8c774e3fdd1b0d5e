//! What a mote broadcasts, and which of two broadcasts is the more recent.

use core::cmp::Ordering;

use super::links::Heard;
use crate::prelude::*;

/// Who leads in a term, or stands for it, as far as the sender knows.
#[message(kind = 141)]
pub struct Claim {
    /// The number of the election. It wraps around.
    pub term: u32,
    /// The best candidate of the term.
    pub rank: Rank,
    /// How far that candidate has got.
    pub stage: Stage,
    /// How many links this claim crossed on its way to the sender.
    pub hops: u16,
    /// Whether the sender has missed a heartbeat, and asks for it.
    pub is_asking: bool,
    /// Whom the sender hears.
    pub senders: Heard,
}

/// A candidate. The greater one wins.
#[message]
#[derive(PartialOrd, Ord)]
pub struct Rank {
    /// Its score when it entered the term.
    pub score: u32,
    /// Its id, which decides among equal scores.
    pub id: Id,
}

/// How far a candidate has got.
#[message]
pub enum Stage {
    /// It waits for rivals. Its claim has travelled at least 2 to the power of this many hops.
    Standing(u8),
    /// It has won, and this is the number of its latest heartbeat. That wraps around.
    Leading(u16),
}

impl Claim {
    /// Whether the candidate has won.
    pub(super) fn has_won(&self) -> bool {
        matches!(self.stage, Stage::Leading(_))
    }

    /// Whether both are about one candidate in one term.
    pub(super) fn is_about_same(&self, other: &Self) -> bool {
        (self.term, self.rank) == (other.term, other.rank)
    }

    /// The greater claim replaces the lesser.
    pub(super) fn compare(&self, other: &Self) -> Ordering {
        let by_stage = || match (self.stage, other.stage) {
            (Stage::Standing(own), Stage::Standing(other)) => own.cmp(&other),
            (Stage::Leading(own), Stage::Leading(other)) => {
                compare_serial(u32::from(own) << 16, u32::from(other) << 16)
            }
            _ => self.has_won().cmp(&other.has_won()),
        };
        compare_serial(self.term, other.term).then(self.rank.cmp(&other.rank)).then_with(by_stage)
    }

    /// What it is counted as.
    pub(super) fn traffic(&self) -> Traffic {
        match self.stage {
            Stage::Standing(_) => Traffic::Election,
            Stage::Leading(0) if !self.is_asking => Traffic::Announcement,
            Stage::Leading(_) => Traffic::Upkeep,
        }
    }
}

/// Orders counters that wrap, as RFC 1982 does: the greater is less than half the range ahead.
pub(crate) fn compare_serial(one: u32, other: u32) -> Ordering {
    match one.wrapping_sub(other).cast_signed() {
        i32::MIN => one.cmp(&other),
        ahead => ahead.cmp(&0),
    }
}
