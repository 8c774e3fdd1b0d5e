//! Compares what the motes have built with a sequential computation on the true network.

use motenet_components::prelude::{Id, Port};
use motenet_components::services::samples::{IndependentSet, Tree};
use motenet_topologies::Graph;

use crate::Layout;

/// A mote's part of something that is built from the leader.
pub trait Structure {
    /// What a violation calls it.
    const NAME: &'static str;
    /// Whether this mote has found its place.
    fn is_decided(&self) -> bool;
    /// Whether this is the leader, and it takes the work for done.
    fn is_complete(&self) -> bool;
    /// What is wrong here, said of this mote.
    fn fault(&self, around: &Around<'_, Self>) -> Option<String>;
}

/// A mote's true place.
pub struct Around<'a, S: ?Sized> {
    /// From the leader.
    pub distance: u32,
    /// Each with its id, and its port where that is the layout's.
    pub(crate) neighbours: &'a [(Id, Option<Port>, &'a S)],
    /// Those over faint links, which it may have found or not. None if the network has no such links.
    pub(crate) faint: Option<&'a [&'a S]>,
}

/// `parts` has none for a mote that is down. Where elections repeat, motes number their own ports,
/// and the run may end while they are building anew.
pub(super) fn judge<S: Structure>(
    layout: &Layout,
    ids: &[Id],
    parts: &[Option<&S>],
    is_spared: impl Fn(u32, u32) -> bool,
    faint_links: &Graph,
    repeats: bool,
) -> Result<(), String> {
    let part = |mote: u32| parts[mote as usize];
    let is_live = |one, other| part(one).and(part(other)).is_some() && is_spared(one, other);
    let mut distances = vec![None; parts.len()];
    let leaders = layout.motes().filter(|&mote| part(mote).is_some_and(S::is_complete));
    for leader in leaders {
        let reached = search(layout.graph(), leader, is_live, &mut distances);
        let reached = || reached.iter().filter_map(|&mote| Some((mote, part(mote)?)));
        if repeats && !reached().all(|(_, own)| own.is_decided()) {
            continue;
        }
        for (mote, own) in reached() {
            let peers = (0..).zip(layout.peers(mote)).filter(|(_, peer)| is_live(mote, peer.mote));
            let neighbours = peers.filter_map(|(port, peer)| {
                Some((ids[peer.mote as usize], (!repeats).then_some(port), part(peer.mote)?))
            });
            let distance = distances[mote as usize].unwrap_or_default();
            let neighbours = &neighbours.collect::<Vec<_>>();
            let faint: Vec<_> =
                faint_links.neighbours(mote).iter().filter_map(|&other| part(other)).collect();
            let faint = (faint_links.edge_count() > 0).then_some(&faint[..]);
            if let Some(fault) = own.fault(&Around { distance, neighbours, faint }) {
                return Err(format!("mote {} {fault}", ids[mote as usize]));
            }
        }
    }
    match layout.motes().find(|&mote| part(mote).is_some() && distances[mote as usize].is_none()) {
        Some(mote) if !repeats => {
            Err(format!("no leader that mote {} can reach has finished", ids[mote as usize]))
        }
        _ => Ok(()),
    }
}

/// Breadth first. Notes the distance of each mote that it reaches, and returns them.
fn search(
    graph: &Graph,
    start: u32,
    is_live: impl Fn(u32, u32) -> bool,
    distances: &mut [Option<u32>],
) -> Vec<u32> {
    let (mut reached, mut next) = (vec![start], 0);
    distances[start as usize] = Some(0);
    while let Some(&mote) = reached.get(next) {
        for &other in graph.neighbours(mote) {
            if distances[other as usize].is_none() && is_live(mote, other) {
                distances[other as usize] = distances[mote as usize].map(|distance| distance + 1);
                reached.push(other);
            }
        }
        next += 1;
    }
    reached
}

impl Structure for Tree {
    const NAME: &'static str = "a breadth-first tree";

    fn is_decided(&self) -> bool {
        self.depth.is_some()
    }

    fn is_complete(&self) -> bool {
        self.is_complete
    }

    fn fault(&self, &Around { distance, neighbours, faint }: &Around<'_, Self>) -> Option<String> {
        // Where faint links may shorten paths, the depths around a mote say what its own must be.
        let distance = match faint.filter(|_| distance > 0) {
            Some(faint) => {
                let used = faint.iter().filter(|other| other.depth.map(|it| it + 1) == self.depth);
                let around = neighbours.iter().map(|(.., other)| other).chain(used);
                around.filter_map(|other| Some(other.depth? + 1)).min().unwrap_or(distance)
            }
            None => distance,
        };
        let is_parent = |(_, port, other): &(Id, Option<Port>, &Self)| {
            port.is_none_or(|port| Some(port) == self.parent)
                && other.depth == distance.checked_sub(1)
        };
        match self.depth {
            None => Some("is not in the tree".into()),
            Some(depth) if depth != distance => {
                Some(format!("has depth {depth}, and is {distance} hops from the leader"))
            }
            Some(1..) if faint.is_none() && !neighbours.iter().any(is_parent) => {
                Some("has no parent that is nearer to the leader".into())
            }
            Some(_) => None,
        }
    }
}

impl Structure for IndependentSet {
    const NAME: &'static str = "a maximal independent set";

    fn is_decided(&self) -> bool {
        self.is_member.is_some()
    }

    fn is_complete(&self) -> bool {
        self.is_complete
    }

    fn fault(&self, around: &Around<'_, Self>) -> Option<String> {
        let member = around.neighbours.iter().find(|(.., other)| other.is_member == Some(true));
        let is_covered =
            around.faint.unwrap_or_default().iter().any(|it| it.is_member == Some(true));
        match (self.is_member, member) {
            (None, _) => Some("has not decided".into()),
            (Some(true), Some((id, ..))) => {
                Some(format!("and its neighbour {id} are both in the set"))
            }
            (Some(false), None) if !is_covered => {
                Some("is not in the set, and nor is any neighbour".into())
            }
            _ => None,
        }
    }
}
