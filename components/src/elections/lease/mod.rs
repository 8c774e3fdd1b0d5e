//! An election made for radios. It only broadcasts, and it heals by itself.
//!
//! Each mote repeats the best claim that it has heard from a neighbour that hears it too. That
//! neighbour is its parent. A candidate that meets no better claim for a while has won, and then
//! sends a heartbeat down the tree of parents in each period. A mote that misses one asks for it,
//! and begins the next term if no neighbour nearer to the leader answers. Radios that sleep wake
//! for the heartbeat, since each says when the next is due.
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
mod timing;
mod uplink;
mod waker;
mod watchdog;

pub(crate) use claim::compare_serial;
pub use claim::{Claim, Rank, Stage};
pub use note::{Health, Note};
pub use score::{Score, ScoreProvider};
pub use timing::{period, shortest_period};

use super::Election;
use crate::prelude::*;
use crate::services::TrickleC;
use beacon::Beacon;
use rules::Lease;
use schedule::Scheduler;
use score::EnergyScore;
use speaker::Speaker;
use suitor::Suitor;
use waker::Waker;
use watchdog::Watchdog;

configuration! {
    /// The lease election, for an app that provides the score.
    pub struct ScoredLeaseC
    provides(election: LeaderElection)
    uses(score: Score, packets: Packets, alarm: Alarm, random: Random, provision: Provision, probe: Probe)
    {
        rules: Lease,
        watchdog: Watchdog,
        suitor: Suitor,
        scheduler: Scheduler,
        waker: Waker,
        beacon: Beacon,
        speaker: Speaker,
        trickle: TrickleC,
    }
    self.election -> rules.election;
    rules.score -> self.score;
    rules.parent -> watchdog.parent;
    rules.courtship -> suitor.courtship;
    rules.schedule, watchdog.schedule, beacon.schedule -> scheduler.schedule;
    rules.waking, watchdog.waking, suitor.waking -> waker.waking;
    waker.beacons -> beacon.beacons;
    // The rules hear a packet last, when the others have taken note of it.
    waker.speech, beacon.speech, watchdog.speech, suitor.speech, scheduler.speech, rules.speech -> speaker.speech;
    speaker.trickle -> trickle.trickle;
    speaker.packets, scheduler.packets, waker.packets -> self.packets;
    rules.probe, speaker.probe -> self.probe;
    rules.provision, watchdog.provision, suitor.provision, scheduler.provision -> self.provision;
    waker.provision, beacon.provision, speaker.provision -> self.provision;
    rules.alarm, watchdog.alarm, suitor.alarm, scheduler.alarm -> self.alarm;
    waker.alarm, beacon.alarm, speaker.alarm, trickle.alarm -> self.alarm;
    watchdog.random, suitor.random, scheduler.random -> self.random;
    waker.random, beacon.random, speaker.random, trickle.random -> self.random;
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
