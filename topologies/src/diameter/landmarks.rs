//! Rules out candidates in networks with no centre, such as a torus or a ring with a few chords.
//!
//! No one source is near a shortest path between every two motes there, but one of several is. Two motes are at most as
//! far apart as the shortest detour through a landmark, and a k-d tree over the distances to the landmarks checks one
//! mote against all the others in a few steps.

pub(crate) const LANDMARKS: usize = 16;
/// The most motes in a box that is not split.
const LEAF: usize = 8;
/// The boxes opened for one mote before it is left a candidate, which bounds the time lost where landmarks do not help.
const MOST_OPENED: usize = 400;

/// A mote's distance to each landmark.
pub(crate) type Hops = [u32; LANDMARKS];

/// The motes that may be more than `longest` from another of them.
pub(crate) fn candidates(mut motes: Vec<(u32, Hops)>, longest: u32) -> Vec<u32> {
    let mut boxes = vec![[0; LANDMARKS]; 2 * motes.len().div_ceil(LEAF).next_power_of_two()];
    split(&mut motes, &mut boxes, 1);
    let is_candidate = |(_, hops): &&(u32, Hops)| {
        Query { boxes: &boxes, hops, longest, budget: MOST_OPENED }.finds_far(&motes, 1)
    };
    motes.iter().filter(is_candidate).map(|&(mote, _)| mote).collect()
}

/// Records the greatest distances in box `index`, whose halves are `2 * index` and the next.
fn split(motes: &mut [(u32, Hops)], boxes: &mut [Hops], index: usize) {
    let (mut least, mut most) = ([u32::MAX; LANDMARKS], [0; LANDMARKS]);
    for (_, hops) in &*motes {
        least = std::array::from_fn(|landmark| least[landmark].min(hops[landmark]));
        most = std::array::from_fn(|landmark| most[landmark].max(hops[landmark]));
    }
    boxes[index] = most;
    if motes.len() > LEAF {
        let widest =
            (0..LANDMARKS).max_by_key(|&landmark| most[landmark] - least[landmark]).unwrap_or(0);
        let middle = motes.len() / 2;
        motes.select_nth_unstable_by_key(middle, |(_, hops)| hops[widest]);
        let (near, far) = motes.split_at_mut(middle);
        split(near, boxes, 2 * index);
        split(far, boxes, 2 * index + 1);
    }
}

struct Query<'a> {
    boxes: &'a [Hops],
    hops: &'a Hops,
    longest: u32,
    budget: usize,
}

impl Query<'_> {
    fn may_be_far(&self, other: &Hops) -> bool {
        // Without an early exit, this compiles to vector instructions.
        self.hops
            .iter()
            .zip(other)
            .fold(true, |far, (own, other)| far & (own + other > self.longest))
    }

    fn finds_far(&mut self, motes: &[(u32, Hops)], index: usize) -> bool {
        if !self.may_be_far(&self.boxes[index]) {
            return false;
        }
        if self.budget == 0 {
            return true;
        }
        self.budget -= 1;
        if motes.len() <= LEAF {
            return motes.iter().any(|(_, hops)| self.may_be_far(hops));
        }
        let (near, far) = motes.split_at(motes.len() / 2);
        self.finds_far(far, 2 * index + 1) || self.finds_far(near, 2 * index)
    }
}
