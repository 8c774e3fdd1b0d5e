//! The true connected components, and which of them faint links join.

mod bridges;
mod partition;
mod race;

use std::sync::Arc;

use motenet_topologies::Graph;

use self::bridges::Bridges;
pub(super) use self::partition::Move;
use self::partition::{ABSENT, Partition};
use crate::Layout;
use crate::network::Links;

/// Following one link that has changed costs about as much as finding this many motes' components anew.
const MOTES_PER_LINK: usize = 8;

/// What has come or gone.
#[derive(Clone, Copy)]
pub(crate) enum Change<'a> {
    Mote(u32),
    /// By their ends, each with whether it is there now.
    Links(&'a [(u32, u32, bool)]),
    /// Any motes and links may have.
    Any,
}

pub(crate) struct Components {
    layout: Arc<Layout>,
    /// Once faults have changed the components of the layout.
    partition: Option<Partition>,
    /// Whether links have changed that it was not told of.
    pub(super) is_stale: bool,
    /// By component: a label that those share which faint links join. Empty if they join none.
    groups: Vec<u32>,
    bridges: Bridges,
    /// Those groups by mote, while they are kept up to date as single motes come and go.
    reach: Option<Partition>,
}

impl Components {
    pub(super) fn new(layout: Arc<Layout>) -> Self {
        let (groups, bridges) = Default::default();
        Self { layout, partition: None, is_stale: false, groups, bridges, reach: None }
    }

    /// Every component's label is below this. Not every such label is in use.
    pub(super) fn labels(&self) -> usize {
        self.partition.as_ref().map_or(self.layout.components().count, |it| it.members().len())
    }

    /// The number of a mote's component, which is past the last for one that is down.
    #[inline]
    pub(super) fn label(&self, mote: u32) -> usize {
        match &self.partition {
            Some(partition) => partition.labels()[mote as usize] as usize,
            None => self.layout.components().labels[mote as usize] as usize,
        }
    }

    /// Brings them up to date. Gives the motes that have other labels now, or none if it has found all anew.
    pub(super) fn follow(
        &mut self,
        change: Change,
        links: &Links,
        is_there: impl Fn(u32) -> bool,
        is_joined: impl Fn(u32, u32) -> bool,
    ) -> Option<Vec<Move>> {
        let (layout, is_joined) = (&*self.layout, &is_joined);
        let neighbours = |mote| {
            let others = links.neighbours(layout, mote).iter().copied();
            others.filter(move |&other| is_joined(mote, other))
        };
        if let Some(partition) = self.partition.as_mut().filter(|_| !self.is_stale) {
            let has_followed = match change {
                Change::Mote(mote) => {
                    partition.set_mote(mote, is_there(mote), neighbours);
                    true
                }
                Change::Links(links) if links.len() * MOTES_PER_LINK <= layout.motes().len() => {
                    let uncut = links.iter().copied().filter(|&(a, b, _)| is_joined(a, b));
                    partition.set_links(uncut, neighbours)
                }
                Change::Links(_) | Change::Any => false,
            };
            if has_followed {
                return Some(std::mem::take(&mut partition.moves));
            }
        }
        self.partition = Some(Partition::new(layout.motes(), is_there, neighbours));
        self.is_stale = false;
        None
    }

    /// Every link between components has one of these motes at an end.
    pub(crate) fn outside_the_largest(&self) -> Vec<u32> {
        let but_the_largest = |members: &[Vec<u32>]| {
            let largest = (0..members.len()).max_by_key(|&label| members[label].len());
            let others = members.iter().enumerate().filter(|&(label, _)| Some(label) != largest);
            others.flat_map(|(_, motes)| motes).copied().collect()
        };
        match &self.partition {
            Some(partition) if partition.count() > 1 => but_the_largest(partition.members()),
            None if self.labels() > 1 => but_the_largest(&self.layout.components().members()),
            _ => Vec::new(),
        }
    }

    /// Whether both motes are up, in different components.
    pub(crate) fn are_apart(&self, a: u32, b: u32) -> bool {
        let (a, b) = (self.label(a), self.label(b));
        a != b && a.max(b) != ABSENT as usize
    }

    /// Takes all faint links between components, by their motes. Says whether they join others than before.
    pub(super) fn bridge(&mut self, links: &[(u32, u32)]) -> bool {
        self.bridges.clear();
        self.bridges.add(links);
        self.reach = None;
        let ends = links.iter().map(|&(a, b)| (self.label(a) as u32, self.label(b) as u32));
        let groups = match links {
            [] => Vec::new(),
            _ => Graph::from_edges(self.labels(), ends).components().labels,
        };
        std::mem::replace(&mut self.groups, groups) != self.groups
    }

    /// Takes the faint links of the motes that were `relabelled` as `mote` came or went.
    /// Gives the motes that are in other groups now, or none if any may be.
    pub(super) fn bridge_around(
        &mut self,
        mote: u32,
        (relabelled, found): (&[u32], &[(u32, u32)]),
        links: &Links,
        is_joined: impl Fn(u32, u32) -> bool,
    ) -> Option<Vec<u32>> {
        let former = self.bridges.of(mote).to_vec();
        relabelled.iter().for_each(|&mote| self.bridges.remove(mote));
        self.bridges.add(found);
        let Some(partition) = self.partition.as_ref().filter(|_| !self.bridges.is_empty()) else {
            self.bridge(&[]);
            return None;
        };
        let (layout, bridges, is_joined) = (&*self.layout, &self.bridges, &is_joined);
        let neighbours = |own| {
            let linked =
                links.neighbours(layout, own).iter().filter(move |&&it| is_joined(own, it));
            let lost = if own == mote { &former[..] } else { &[] };
            linked.chain(bridges.of(own)).chain(lost).copied()
        };
        let is_there = |mote| partition.has(mote);
        let regrouped = self.reach.as_mut().map(|reach| {
            reach.set_mote(mote, is_there(mote), neighbours);
            reach.moves.drain(..).map(|it| it.mote).collect::<Vec<_>>()
        });
        let reach =
            self.reach.get_or_insert_with(|| Partition::new(layout.motes(), is_there, neighbours));
        self.groups.resize(partition.members().len(), 0);
        let regroup = |mote: u32| {
            if let Some(group) = self.groups.get_mut(partition.labels()[mote as usize] as usize) {
                *group = reach.labels()[mote as usize];
            }
        };
        match &regrouped {
            Some(motes) => motes.iter().chain(relabelled).copied().for_each(regroup),
            None => layout.motes().for_each(regroup),
        }
        regrouped
    }

    pub(super) fn has_bridges(&self) -> bool {
        !self.groups.is_empty()
    }

    /// A number below [`Self::labels`] that the components share which faint links join. It says nothing of an empty one.
    pub(super) fn group(&self, label: usize) -> usize {
        self.groups.get(label).map_or(label, |&group| group as usize)
    }

    /// Whether faint links lead from one component to another.
    pub(super) fn are_bridged(&self, one: usize, other: usize) -> bool {
        one != other && self.groups.get(one).is_some_and(|it| Some(it) == self.groups.get(other))
    }
}
