//! An election made for radios. It only broadcasts, and it heals by itself.
//!
//! Each mote repeats the best claim that it has heard from a neighbour that hears it too, so no link is trusted just
//! for being loud. That neighbour is its parent. A candidate that meets no better claim for a while has won, and then
//! sends a heartbeat down the tree of parents in each period. A mote that misses one asks for it, and begins the next
//! term if no neighbour nearer to the leader answers. Each heartbeat says when the next is due, so radios that sleep
//! can wake for it.
//!
//! A *note* is the election's one packet. A *long packet* is a note that is repeated for up to a wake interval, so that
//! sleeping radios hear it. It is a *rouse* if it is to keep them awake, and a *beacon* if it only shows that the
//! network is there. A *slot* is the time in which a mote passes a claim on.
//!
//! Assumes nothing about neighbours, n or D. The largest id wins, unless scores differ. Each part
//! of a split network gets a leader of its own. A period costs less than a broadcast for each mote.
//!
//! `rules.rs` is the election. The other components serve it.

mod beacon;
mod census;
mod channel;
mod claim;
mod clock;
mod names;
mod note;
mod patience;
mod rules;
mod schedule;
mod score;
mod speaker;
mod speech;
mod suitor;
mod tenure;
mod timing;
mod tree;
mod uplink;
mod waker;
mod watchdog;

pub(crate) use claim::compare_serial;
pub use claim::{Claim, Rank, Stage};
pub use note::{Health, Note};
pub use score::{Score, ScoreProvider};
pub use tenure::Mandate;
pub use timing::{period, shortest_period};
#[doc(hidden)]
pub use tree::TreeC;
pub(super) use {
    note::Heard,
    speech::Speech,
    tenure::Tenure,
    timing::{Times, bound},
};

use super::Election;
use crate::prelude::*;
use score::EnergyScore;
use tenure::Stickiness;

configuration! {
    /// The lease election, for an app that provides the score.
    pub struct ScoredLeaseC
    provides(election: LeaderElection)
    uses(score: Score, packets: Packets, alarm: Alarm, random: Random, provision: Provision, probe: Probe)
    {
        tree: TreeC,
        stickiness: Stickiness,
    }
    self.election -> tree.election;
    tree.score -> self.score;
    tree.tenure -> stickiness.tenure;
    tree.packets -> self.packets;
    tree.probe -> self.probe;
    tree.provision, stickiness.provision -> self.provision;
    tree.alarm -> self.alarm;
    tree.random -> self.random;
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
