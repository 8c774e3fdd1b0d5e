//! Smaller networks made from a failing one.

use std::collections::VecDeque;
use std::ops::Range;

use motenet_components::model::Id;
use motenet_topologies::{Generator, Graph};
use rustc_hash::FxHashMap;

use super::case::Case;
use super::scope::needs_positions;
use crate::scenario::{Group, Who};

/// What becomes of the links of a mote that is taken out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Links {
    Dropped,
    /// They go to the nearest mote that stays, so a ring stays a ring and no path breaks.
    Inherited,
}

impl Case {
    /// The case without these motes. A fault of one passes to the nearest mote that stays.
    pub(crate) fn without_motes(&self, gone: Range<u32>, links: Links) -> Option<Self> {
        let kept: Vec<_> = self.graph.motes().filter(|mote| !gone.contains(mote)).collect();
        let heirs = heirs(&self.graph, &kept);
        let stays = |mote: u32| links == Links::Inherited || !gone.contains(&mote);
        let edges = self.graph.edges().filter(|&(a, b)| stays(a) && stays(b));
        let edges = edges.filter_map(|(a, b)| heirs[a as usize].zip(heirs[b as usize]));
        let mut edges: Vec<_> = edges.map(|(a, b)| (a.min(b), a.max(b))).collect();
        edges.sort_unstable();

        let mut case = self.clone();
        case.ids = kept.iter().map(|&mote| self.ids[mote as usize]).collect();
        // A removed candidate or voter passes its role on only if no other is left.
        let is_kept = |who: &Who| matches!(who, Who::Id(id) if case.ids.contains(id));
        let groups = case.settings.candidates.iter_mut().chain(&mut case.settings.voters);
        for Group(listed) in groups.filter(|it| it.0.iter().any(is_kept)) {
            listed.retain(is_kept);
        }
        let heir_id = |(&id, heir): (&Id, &Option<u32>)| Some((id, case.ids[(*heir)? as usize]));
        let new_ids: FxHashMap<_, _> = self.ids.iter().zip(&heirs).filter_map(heir_id).collect();
        case.rename(&|who| if let Who::Id(id) = who { new_ids.get(id).copied() } else { None });
        // An app may count on there being a mote 1.
        if self.has_plain_ids() {
            case = case.renumbered();
        }
        case.on(&Graph::from_edges(kept.len(), edges)).ok()
    }

    /// The case on a smaller network of the same family, so that its motes still have positions.
    pub(crate) fn with_fewer_places(&self, motes: usize) -> Option<Self> {
        let family = Generator::of_spec(self.settings.topology.as_ref()?)?;
        let mut case = self.without_motes(motes as u32..self.ids.len() as u32, Links::Inherited)?;
        for (key, texts) in self.settings.entries().iter().filter(|(key, _)| needs_positions(key)) {
            case.settings.set(key, &texts[0]).ok()?;
        }
        case.settings.topology = Some(family.spec(motes));
        case.reloaded().ok()
    }

    pub(crate) fn without_link(&self, index: usize) -> Option<Self> {
        let edges = self.graph.edges().enumerate().filter(|&(other, _)| other != index);
        self.clone().on(&Graph::from_edges(self.ids.len(), edges.map(|(_, edge)| edge))).ok()
    }

    /// Whether the ids are 1 to n.
    pub(crate) fn has_plain_ids(&self) -> bool {
        self.ids.iter().all(|&id| (1..=self.ids.len()).contains(&(id as usize)))
    }
}

/// By mote: the place in `kept` of the nearest of those, if it can reach one.
fn heirs(graph: &Graph, kept: &[u32]) -> Vec<Option<u32>> {
    let mut heirs = vec![None; graph.len()];
    kept.iter().zip(0..).for_each(|(&mote, place)| heirs[mote as usize] = Some(place));
    let mut pending: VecDeque<_> = kept.iter().copied().collect();
    while let Some(mote) = pending.pop_front() {
        for &other in graph.neighbours(mote) {
            if heirs[other as usize].is_none() {
                heirs[other as usize] = heirs[mote as usize];
                pending.push_back(other);
            }
        }
    }
    heirs
}

/// Whether `new` is likely to suit an app that `old` suits. It must have no more components. If the
/// user chose `old`, a ring must also stay a ring, and the diameter must not grow.
pub(super) fn is_alike(old: &Graph, new: &Graph, is_users: bool) -> bool {
    let keeps_shape = || {
        (old.cycle().is_none() || new.cycle().is_some() || new.len() <= 2)
            && new.max_diameter() <= old.max_diameter()
    };
    new.components().count <= old.components().count && (!is_users || keeps_shape())
}
