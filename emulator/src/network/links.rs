//! The links that exist now: what faults, movement and traces have done to them.

use motenet_components::model::Micros;
use motenet_topologies::{DEFAULT_NOISE_FLOOR, LINK_MARGIN, Topology};

use crate::Layout;
use crate::scenario::{Pair, Who, joined};

/// A link between two motes, by their numbers, or one direction of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ends {
    pub(crate) from: u32,
    pub(crate) to: u32,
    pub(crate) is_one_way: bool,
}

/// No link means all.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum LinkChange {
    /// Nothing crosses the link.
    Down(Ends),
    /// By mote: which side it is on.
    Partition(Vec<bool>),
    /// One link, or every link, loses this share of frames.
    Loss(Option<Ends>, f64),
    /// One link, or every link, has this gain in dB.
    Gain(Option<Ends>, f64),
}

impl LinkChange {
    pub(crate) fn describe(&self, layout: &Layout, is_undone: bool) -> String {
        let name = |link: Option<Ends>| match link {
            Some(Ends { from, to, is_one_way }) => {
                let [from, to] = [from, to].map(|mote| Who::Id(layout.id(mote)));
                format!("link {}", Pair { from, to, is_one_way })
            }
            None => "every link".into(),
        };
        match (self, is_undone) {
            (&Self::Down(link), false) => format!("{} goes down", name(Some(link))),
            (&Self::Down(link), true) => format!("{} comes up", name(Some(link))),
            (Self::Partition(sides), false) => {
                let side = layout.ids().iter().zip(sides).filter(|(_, side)| **side);
                format!("a partition cuts off {}", joined(side.map(|(id, _)| id), ","))
            }
            (Self::Partition(_), true) => "the partition is repaired".into(),
            (&Self::Loss(link, loss), false) => format!("{} has a loss of {loss}", name(link)),
            (&Self::Gain(link, gain), false) => format!("{} has a gain of {gain} dB", name(link)),
            (&Self::Loss(link, _) | &Self::Gain(link, _), true) => {
                format!("{} is as before", name(link))
            }
        }
    }
}

/// The changes in force. Where two set the same value, the later stands.
#[derive(Debug, Default)]
pub(crate) struct Links {
    changes: Vec<LinkChange>,
    /// Of each change, which tells equal ones apart.
    numbers: Vec<u64>,
    made: u64,
    /// By mote: its two-way neighbours in ascending order, once movement or a trace has been looked at.
    neighbours: Vec<Vec<u32>>,
    /// When they are next to be looked at.
    pub(crate) next_look: Micros,
}

fn covers(link: Option<Ends>, a: u32, b: u32) -> bool {
    link.is_none_or(|Ends { from, to, is_one_way }| {
        (from, to) == (a, b) || !is_one_way && (from, to) == (b, a)
    })
}

fn is_heard(topology: &Topology, receiver: u32, gain: f64) -> bool {
    gain >= topology.noise_floor(receiver).unwrap_or(DEFAULT_NOISE_FLOOR) + LINK_MARGIN
}

impl Links {
    /// The changes in force, oldest first.
    pub(crate) fn changes(&self) -> &[LinkChange] {
        &self.changes
    }

    /// The motes that a mote is linked to now, whether or not a fault has cut the link.
    pub(crate) fn neighbours<'a>(&'a self, layout: &'a Layout, mote: u32) -> &'a [u32] {
        self.neighbours
            .get(mote as usize)
            .map_or_else(|| layout.all_links().neighbours(mote), Vec::as_slice)
    }

    /// Those links, each once.
    pub(crate) fn pairs<'a>(&'a self, layout: &'a Layout) -> impl Iterator<Item = (u32, u32)> {
        layout.motes().flat_map(move |a| {
            self.neighbours(layout, a).iter().filter(move |&&b| a < b).map(move |&b| (a, b))
        })
    }

    /// Gives a mote these neighbours, in ascending order. Adds each link that comes or goes to `changes`.
    pub(crate) fn set_neighbours(
        &mut self,
        layout: &Layout,
        mote: u32,
        now: Vec<u32>,
        changes: &mut Vec<(u32, u32, bool)>,
    ) {
        if self.neighbours.is_empty() {
            self.neighbours =
                layout.motes().map(|mote| layout.all_links().neighbours(mote).to_vec()).collect();
            self.neighbours.iter_mut().for_each(|others| others.sort_unstable());
        }
        let before = std::mem::take(&mut self.neighbours[mote as usize]);
        for (these, those) in
            [(&before, &now), (&now, &before)].into_iter().filter(|_| before != now)
        {
            for &other in these.iter().filter(|other| those.binary_search(other).is_err()) {
                let theirs = &mut self.neighbours[other as usize];
                let place = theirs.binary_search(&mote);
                match place {
                    Ok(index) => _ = theirs.remove(index),
                    Err(index) => theirs.insert(index, mote),
                }
                changes.push((mote.min(other), mote.max(other), place.is_err()));
            }
        }
        self.neighbours[mote as usize] = now;
    }

    /// Returns the number by which to undo it.
    pub(crate) fn apply(&mut self, change: LinkChange) -> u64 {
        self.made += 1;
        self.changes.push(change);
        self.numbers.push(self.made);
        self.made
    }

    /// The number of the latest such change that is in force.
    pub(crate) fn find(&self, change: &LinkChange) -> Option<u64> {
        Some(self.numbers[self.changes.iter().rposition(|other| other == change)?])
    }

    pub(crate) fn undo(&mut self, number: u64) -> Option<LinkChange> {
        let index = self.numbers.binary_search(&number).ok()?;
        self.numbers.remove(index);
        Some(self.changes.remove(index))
    }

    /// Whether a fault has the direction from `a` to `b` down.
    pub(crate) fn is_cut(&self, a: u32, b: u32) -> bool {
        self.changes.iter().any(|change| match change {
            LinkChange::Down(link) => covers(Some(*link), a, b),
            LinkChange::Partition(sides) => sides[a as usize] != sides[b as usize],
            LinkChange::Loss(..) | LinkChange::Gain(..) => false,
        })
    }

    /// The loss that a fault has given that direction, if any.
    pub(crate) fn loss(&self, a: u32, b: u32) -> Option<f64> {
        self.changes.iter().rev().find_map(|change| match *change {
            LinkChange::Loss(link, loss) if covers(link, a, b) => Some(loss),
            _ => None,
        })
    }

    /// The gain that a fault has given that direction, if any.
    pub(crate) fn gain(&self, a: u32, b: u32) -> Option<f64> {
        self.changes.iter().rev().find_map(|change| match *change {
            LinkChange::Gain(link, gain) if covers(link, a, b) => Some(gain),
            _ => None,
        })
    }

    /// Whether faults have left that direction of a link of the topology working.
    pub(crate) fn passes(&self, topology: &Topology, a: u32, b: u32) -> bool {
        let is_heard = |gain| is_heard(topology, b, gain);
        !self.is_cut(a, b) && self.loss(a, b) != Some(1.0) && self.gain(a, b).is_none_or(is_heard)
    }

    /// The places among [`Self::changes`] of those that stop a link, either way.
    pub(crate) fn changes_that_cut(&self, topology: &Topology, a: u32, b: u32) -> Vec<usize> {
        let cuts = |change: &LinkChange, a, b| match *change {
            LinkChange::Down(link) => covers(Some(link), a, b),
            LinkChange::Partition(ref sides) => sides[a as usize] != sides[b as usize],
            LinkChange::Loss(link, loss) => {
                covers(link, a, b) && loss == 1.0 && self.loss(a, b) == Some(loss)
            }
            LinkChange::Gain(link, gain) => {
                covers(link, a, b) && !is_heard(topology, b, gain) && self.gain(a, b) == Some(gain)
            }
        };
        let cuts = |&at: &usize| cuts(&self.changes[at], a, b) || cuts(&self.changes[at], b, a);
        (0..self.changes.len()).filter(cuts).collect()
    }

    /// Whether they have left both directions working.
    #[inline]
    pub(crate) fn spares(&self, topology: &Topology, a: u32, b: u32) -> bool {
        self.changes.is_empty() || self.passes(topology, a, b) && self.passes(topology, b, a)
    }
}
