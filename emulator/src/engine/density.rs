//! Refuses a network whose links would not fit in memory, before that memory is asked for.
//!
//! Each limit keeps a run within about 3 GB. The most motes that radios can address come near neither unless
//! each has hundreds of neighbours, or sixty ports.

use motenet_topologies::Topology;

use crate::error::refuse;
use crate::{Error, Layout};

/// A medium and the motes' tables take up to 230 bytes for each.
const MOST_LINKS: usize = 10_000_000;
/// The reliable link's queues take about 1,300 bytes for each.
const MOST_RELIABLE_LINKS: usize = 2_000_000;

/// For a topology that is to carry frames.
pub(crate) fn check_links(topology: &Topology) -> Result<(), Error> {
    // A link that is too faint to use still takes room.
    let links = match topology.has_gains() {
        true => topology.links().count() / 2,
        false => topology.joined().edge_count(),
    };
    check(links, MOST_LINKS, "where motes run the network stack")
}

/// For a layout whose ports are all opened on the reliable link.
pub(crate) fn check_ports(layout: &Layout) -> Result<(), Error> {
    check(layout.wires().len() / 2, MOST_RELIABLE_LINKS, "where each has acks and retries")
}

fn check(links: usize, most: usize, when: &str) -> Result<(), Error> {
    if links > most {
        refuse!(
            Unsuitable,
            "there are {links} links, and the limit is {most} {when}; give fewer motes or a shorter --range"
        );
    }
    Ok(())
}
