//! Makes any election heal: after crashes, reboots, joins, splits and merges, and once each period.
//!
//! Nobody tells a mote who is alive. From the bottom: `discovery` finds the neighbours, `survey`
//! makes a network of them for each epoch, and `office` holds the chosen election on that network.

mod discovery;
mod epoch;
mod office;
mod survey;
mod tree;

use discovery::Discovery;
use office::Office;
use survey::Survey;

use crate::elections::Election;
use crate::prelude::*;

/// The election `E`, held again whenever neighbours change, and whenever `elect` is called at the
/// mote whose turn it is. It takes over the mote's link, and signals `elect_done` once each epoch.
pub type Reelecting<E> = ReelectingFrom<E, 0>;

configuration! {
    /// [`Reelecting`], with the number of its first epoch.
    pub struct ReelectingFrom<E: Is<Election>, const FIRST_EPOCH: u32> is Election {
        office: Office,
        inner: E,
        survey: Survey<FIRST_EPOCH>,
        discovery: Discovery,
    }
    self.election -> office.election;
    office.inner -> inner.election;
    office.epochs -> survey.epochs;
    inner.network -> survey.network;
    inner.link -> survey.upper;
    survey.neighbourhood -> discovery.neighbourhood;
    survey.link -> discovery.upper;
    inner.log -> self.log;
    discovery.link -> self.link;
    discovery.packets, inner.packets -> self.packets;
    discovery.connections, inner.connections -> self.connections;
    discovery.random, survey.random, inner.random -> self.random;
    discovery.alarm, survey.alarm, inner.alarm -> self.alarm;
    discovery.provision, survey.provision, inner.provision -> self.provision;
    discovery.probe, survey.probe, inner.probe -> self.probe;
}
