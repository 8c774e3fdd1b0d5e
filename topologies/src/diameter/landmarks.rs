//! Rules out candidates in networks with no centre, such as a torus or a ring with a few chords.
//!
//! No one source is near a shortest path between every two motes there, but one of several is. Two motes are at most as
//! far apart as the shortest detour through a landmark, and a k-d tree over the distances to the landmarks checks one
//! mote against all the others in a few steps.

use super::UNREACHED;

/// How many are spread over the network.
pub(super) const LANDMARKS: usize = 16;
/// The most motes in a box that is not split.
const LEAF: usize = 8;
/// The boxes opened for one mote before it is left a candidate, which bounds the time lost where landmarks do not help.
const MOST_OPENED: usize = 400;

/// A mote, and its distance to each landmark.
type Row<'a> = (u32, &'a [u32]);

/// The distances from some motes to each landmark.
pub(super) struct Table<'a> {
    motes: &'a [u32],
    /// A row of this width for each mote, of which so many columns are filled.
    hops: Vec<u32>,
    width: usize,
    filled: usize,
    /// By row: the least of them.
    nearest: Vec<u32>,
}

impl<'a> Table<'a> {
    pub(super) fn new(motes: &'a [u32], width: usize) -> Self {
        let (hops, nearest) = (vec![0; motes.len() * width], vec![UNREACHED; motes.len()]);
        Self { motes, hops, width, filled: 0, nearest }
    }

    /// Takes every mote's distance from the next landmark.
    pub(super) fn add(&mut self, distances: &[u32]) {
        for (row, &mote) in self.motes.iter().enumerate() {
            self.hops[row * self.width + self.filled] = distances[mote as usize];
            self.nearest[row] = self.nearest[row].min(distances[mote as usize]);
        }
        self.filled += 1;
    }

    /// The mote that is farthest from all landmarks so far, and how far that is.
    pub(super) fn remotest(&self) -> (u32, u32) {
        let rows = self.motes.iter().copied().zip(self.nearest.iter().copied());
        rows.max_by_key(|&(_, hops)| hops).expect("there are candidates")
    }

    /// The motes that may be more than `longest` from another of them.
    pub(super) fn candidates(&self, longest: u32) -> Vec<u32> {
        let mut rows: Vec<_> =
            self.motes.iter().copied().zip(self.hops.chunks_exact(self.width)).collect();
        let mut boxes = vec![0; 2 * rows.len().div_ceil(LEAF).next_power_of_two() * self.width];
        split(&mut rows, &mut boxes, 1);
        let is_candidate = |(_, hops): &&Row| {
            Query { boxes: &boxes, hops, longest, budget: MOST_OPENED }.finds_far(&rows, 1)
        };
        rows.iter().filter(is_candidate).map(|&(mote, _)| mote).collect()
    }
}

/// Records the greatest distances in box `index`, whose halves are `2 * index` and the next.
fn split(rows: &mut [Row], boxes: &mut [u32], index: usize) {
    let width = rows[0].1.len();
    let raise = |most: &mut [u32], hops: &[u32]| {
        most.iter_mut().zip(hops).for_each(|(most, &hops)| *most = hops.max(*most));
    };
    if rows.len() <= LEAF {
        return rows.iter().for_each(|(_, hops)| raise(&mut boxes[index * width..], hops));
    }
    // A few rows show well enough which of the spread landmarks tells them apart best.
    let spread = |landmark: &usize| {
        let sample = rows.iter().step_by(rows.len() / LEAF).map(|(_, hops)| hops[*landmark]);
        let (least, most) = sample.fold((u32::MAX, 0), |all, it| (it.min(all.0), it.max(all.1)));
        most - least
    };
    let (widest, middle) = ((0..LANDMARKS).max_by_key(spread).unwrap_or(0), rows.len() / 2);
    rows.select_nth_unstable_by_key(middle, |(_, hops)| hops[widest]);
    let (near, far) = rows.split_at_mut(middle);
    for (half, child) in [(near, 2 * index), (far, 2 * index + 1)] {
        split(half, boxes, child);
        let (earlier, own) = boxes.split_at_mut(child * width);
        raise(&mut earlier[index * width..], &own[..width]);
    }
}

struct Query<'a> {
    boxes: &'a [u32],
    hops: &'a [u32],
    longest: u32,
    budget: usize,
}

impl Query<'_> {
    /// `other` begins with the distances of a mote or a box.
    fn may_be_far(&self, other: &[u32]) -> bool {
        // Without an early exit, each block compiles to vector instructions.
        self.hops.chunks(LANDMARKS).zip(other.chunks(LANDMARKS)).all(|(own, other)| {
            own.iter().zip(other).fold(true, |far, (own, other)| far & (own + other > self.longest))
        })
    }

    fn finds_far(&mut self, rows: &[Row], index: usize) -> bool {
        if !self.may_be_far(&self.boxes[index * self.hops.len()..]) {
            return false;
        }
        if self.budget == 0 {
            return true;
        }
        self.budget -= 1;
        if rows.len() <= LEAF {
            return rows.iter().any(|(_, hops)| self.may_be_far(hops));
        }
        let (near, far) = rows.split_at(rows.len() / 2);
        self.finds_far(far, 2 * index + 1) || self.finds_far(near, 2 * index)
    }
}
