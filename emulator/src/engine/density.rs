//! Refuses a network whose links would not fit in memory, before that memory is asked for.
//!
//! The limits for the network stack keep a run within about 3 GB. Even with the most motes that radios can address, each
//! would need hundreds of neighbours, or sixty ports, to reach them.

use motenet_topologies::Topology;

use crate::error::refuse;
use crate::{Error, Layout};

/// A medium and the motes' tables take up to 230 bytes for each.
const MOST_LINKS: usize = 10_000_000;
/// The reliable link's queues take about 1,300 bytes for each.
const MOST_RELIABLE_LINKS: usize = 2_000_000;
/// The room for messages that are under way on ideal links.
const MOST_BYTES_UNDER_WAY: f64 = 6e9;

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

/// For an election that may use all of its ideal links at once, and sends at most `bound` messages of so many `bytes`.
pub(crate) fn check_traffic(layout: &Layout, bound: u64, bytes: usize) -> Result<(), Error> {
    // A mote that passes on each better id does so about 1 + ln n times, mostly before the first copy has arrived.
    let for_each_link = 2.0 * (1.0 + (layout.motes().len() as f64).ln());
    let room = MOST_BYTES_UNDER_WAY / bytes as f64;
    let most = if bound as f64 <= room { usize::MAX } else { (room / for_each_link) as usize };
    check(
        layout.wires().len() / 2,
        most,
        "for this election, whose messages would not fit in memory",
    )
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
