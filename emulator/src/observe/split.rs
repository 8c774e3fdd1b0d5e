//! What keeps the pieces of a network apart.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use motenet_components::model::{Id, Micros};
use motenet_topologies::{DEFAULT_NOISE_FLOOR, Graph, LINK_MARGIN};
use serde::Serialize;

use crate::Layout;
use crate::network::{Dynamics, Links};

/// Why a run ends in several components.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Split {
    /// The ids of the motes that are down and would join pieces, ascending.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub motes: Vec<Id>,
    /// The faults in force that cut links between pieces, in words.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub faults: Vec<String>,
    /// What is left if those were undone.
    #[serde(flatten)]
    pub gap: Option<Gap>,
}

/// What lies between pieces that no fault has parted.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Gap {
    /// The best of the links between them, none of which works both ways.
    WeakLink {
        /// The ids of its ends.
        motes: [Id; 2],
        /// The dB that its weaker direction lacks. None if that carries nothing at any strength.
        short_by: Option<f64>,
    },
    /// A link of the start, which movement or a trace has taken away.
    LostLink([Id; 2]),
    /// No signal crosses. This mote is in the smallest piece.
    OutOfReach(Id),
}

/// A mote that no piece leads to.
const NOWHERE: u32 = u32::MAX;

impl Split {
    /// `pieces` are the groups of live motes. It takes a few passes over the links.
    pub(crate) fn of(
        pieces: &[Vec<u32>],
        (layout, links, dynamics): (&Layout, &Links, Option<&mut Dynamics>),
        now: Micros,
    ) -> Self {
        // Each mote that is down goes to the nearest piece, and remembers its way there.
        let (topology, count) = (layout.topology(), layout.motes().len());
        let (mut piece_of, mut towards) = (vec![NOWHERE; count], vec![None; count]);
        for (number, piece) in (0..).zip(pieces) {
            piece.iter().for_each(|&mote| piece_of[mote as usize] = number);
        }
        let mut pending = VecDeque::from(pieces.concat());
        while let Some(mote) = pending.pop_front() {
            for &other in links.neighbours(layout, mote) {
                if piece_of[other as usize] == NOWHERE {
                    piece_of[other as usize] = piece_of[mote as usize];
                    towards[other as usize] = Some(mote);
                    pending.push_back(other);
                }
            }
        }

        // Where two pieces' shares meet, all that is broken on the way between them is to blame.
        let (mut motes, mut faults, mut joins) = (Vec::new(), BTreeSet::new(), Vec::new());
        for (a, b) in links.pairs(layout) {
            let ends = (piece_of[a as usize], piece_of[b as usize]);
            if ends.0 == ends.1 {
                continue;
            }
            joins.push(ends);
            faults.extend(links.changes_that_cut(topology, a, b));
            for mut mote in [a, b] {
                while let Some(next) = towards[mote as usize].take() {
                    motes.push(layout.id(mote));
                    faults.extend(links.changes_that_cut(topology, mote, next));
                    mote = next;
                }
            }
        }
        motes.sort_unstable();

        let mended = Graph::from_edges(pieces.len(), joins).components();
        let gap = (mended.count > 1).then(|| {
            let group = |mote: u32| mended.labels.get(piece_of[mote as usize] as usize);
            let are_apart = |a, b| group(a).zip(group(b)).is_some_and(|(a, b)| a != b);
            let lost = || layout.all_links().edges().find(|&(a, b)| are_apart(a, b));
            let sizes = mended.sizes();
            let joined = |piece: &&Vec<u32>| group(piece[0]).map(|&it| sizes[it as usize]);
            let smallest = pieces.iter().min_by_key(|piece| (joined(piece), piece.len()));
            best_weak_link(are_apart, layout, dynamics, now)
                .or_else(|| lost().map(|(a, b)| Gap::LostLink([layout.id(a), layout.id(b)])))
                .unwrap_or(Gap::OutOfReach(layout.id(smallest.map_or(0, |piece| piece[0]))))
        });
        let describe = |index: usize| links.changes()[index].describe(layout, false);
        Self { motes, faults: faults.into_iter().map(describe).collect(), gap }
    }
}

fn best_weak_link(
    are_apart: impl Fn(u32, u32) -> bool,
    layout: &Layout,
    mut dynamics: Option<&mut Dynamics>,
    now: Micros,
) -> Option<Gap> {
    // By pair: the dB that each direction has to spare.
    let (topology, mut margins) = (layout.topology(), BTreeMap::new());
    let mut add = |from: u32, to: u32, gain: Option<f64>| {
        if are_apart(from, to) {
            let needed = topology.noise_floor(to).unwrap_or(DEFAULT_NOISE_FLOOR) + LINK_MARGIN;
            let pair = margins.entry([from.min(to), from.max(to)]).or_insert([f64::MIN; 2]);
            pair[usize::from(from > to)] = gain.map_or(f64::MIN, |gain| gain - needed);
        }
    };
    for from in layout.motes() {
        if let Some(dynamics) = &mut dynamics {
            let paths = dynamics.mean_paths(now, from).iter();
            let paths = paths.filter(|path| path.carries && path.loss < 1.0);
            paths.for_each(|path| add(from, path.to, Some(path.gain)));
            continue;
        }
        for link in topology.links_from(from) {
            let gain = link.properties.gain.filter(|_| link.properties.loss != Some(1.0));
            add(from, link.to, if link.usable { Some(gain.unwrap_or(0.0)) } else { gain });
        }
    }
    let ranked = margins.into_iter().map(|(ends, [a, b])| ([a.min(b), a.max(b)], ends));
    let ([weaker, _], ends) =
        ranked.reduce(|best, next| if next.0 > best.0 { next } else { best })?;
    let short_by = (weaker > f64::MIN).then(|| (-weaker * 100.0).round() / 100.0);
    Some(Gap::WeakLink { motes: ends.map(|mote| layout.id(mote)), short_by })
}
