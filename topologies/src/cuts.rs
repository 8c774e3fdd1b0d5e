//! The motes and the edges whose loss splits a graph, after Hopcroft and Tarjan.

use crate::Graph;

pub(crate) struct Cuts {
    /// Ascending.
    pub(crate) motes: Vec<u32>,
    /// Each bridge, with the number of motes on its smaller side.
    pub(crate) bridges: Vec<([u32; 2], u32)>,
}

/// A mote on the path of the depth-first search.
struct Visit {
    mote: u32,
    /// How many of its neighbours have been looked at.
    seen: u32,
    /// The earliest mote, by rank, to which an edge leads from its subtree.
    low: u32,
}

impl Cuts {
    pub(crate) fn of(graph: &Graph) -> Self {
        // The order of discovery, from 1.
        let (mut ranks, mut count) = (vec![0u32; graph.len()], 0);
        let mut is_cut = vec![false; graph.len()];
        let (mut bridges, mut path) = (Vec::new(), Vec::new());
        for root in graph.motes() {
            if ranks[root as usize] != 0 {
                continue;
            }
            let (before, first_bridge, mut root_children) = (count, bridges.len(), 0);
            count += 1;
            ranks[root as usize] = count;
            path.push(Visit { mote: root, seen: 0, low: count });
            while let Some(mut visit) = path.pop() {
                let parent = path.last().map(|parent| parent.mote);
                if let Some(&next) = graph.neighbours(visit.mote).get(visit.seen as usize) {
                    let rank = ranks[next as usize];
                    visit.seen += 1;
                    if rank != 0 && Some(next) != parent {
                        visit.low = visit.low.min(rank);
                    }
                    path.push(visit);
                    if rank == 0 {
                        count += 1;
                        ranks[next as usize] = count;
                        path.push(Visit { mote: next, seen: 0, low: count });
                    }
                } else if let Some(parent) = path.last_mut() {
                    let rank = ranks[parent.mote as usize];
                    parent.low = parent.low.min(visit.low);
                    root_children += u32::from(parent.mote == root);
                    is_cut[parent.mote as usize] |= visit.low >= rank;
                    if visit.low > rank {
                        let below = count + 1 - ranks[visit.mote as usize];
                        bridges.push(([parent.mote, visit.mote], below));
                    }
                }
            }
            is_cut[root as usize] = root_children > 1;
            for (_, side) in &mut bridges[first_bridge..] {
                *side = (*side).min(count - before - *side);
            }
        }
        Self { motes: graph.motes().filter(|&mote| is_cut[mote as usize]).collect(), bridges }
    }
}
