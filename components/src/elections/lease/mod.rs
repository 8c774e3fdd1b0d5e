//! An election made for radios. It only broadcasts, and it heals by itself.
//!
//! Each mote repeats the best claim that it has heard. A candidate that meets no better one for a
//! while has won, and then floods a heartbeat each period. A mote that misses one asks for it. If
//! no neighbour nearer to the leader answers, it begins the next term.
//!
//! Assumes nothing about neighbours, n or D. The largest id wins, unless scores
//! differ. A period costs at most about one broadcast for each mote.

mod claim;
mod links;
mod rules;
mod score;
mod timing;
mod watchdog;

pub(crate) use claim::compare_serial;
pub use claim::{Claim, Rank, Stage};
pub use score::{Score, ScoreProvider};
pub use timing::{period, shortest_period};

use super::Election;
use crate::prelude::*;
use crate::services::TrickleC;
use rules::Lease;
use score::EnergyScore;

configuration! {
    /// The lease election, for an app that provides the score.
    pub struct ScoredLeaseC
    provides(election: LeaderElection)
    uses(score: Score, packets: Packets, alarm: Alarm, random: Random, provision: Provision, probe: Probe)
    {
        rules: Lease,
        trickle: TrickleC,
    }
    self.election -> rules.election;
    rules.trickle -> trickle.trickle;
    rules.score -> self.score;
    rules.packets -> self.packets;
    rules.provision -> self.provision;
    rules.probe -> self.probe;
    rules.alarm, trickle.alarm -> self.alarm;
    rules.random, trickle.random -> self.random;
}

configuration! {
    /// The lease election. Its heartbeat is the period of re-election, or 30 s without one.
    pub struct LeaseC is Election { lease: ScoredLeaseC, score: EnergyScore }
    self.election -> lease.election;
    lease.score -> score.score;
    lease.packets -> self.packets;
    score.battery -> self.battery;
    lease.provision, score.provision -> self.provision;
    lease.probe -> self.probe;
    lease.alarm -> self.alarm;
    lease.random -> self.random;
}
