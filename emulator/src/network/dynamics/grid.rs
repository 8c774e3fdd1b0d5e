//! Which moving motes are near each other.
//!
//! A mote is filed under its square cell with its course, and looked at again only when it leaves the cell or turns.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use motenet_components::model::{Micros, NEVER};
use motenet_radio_models::{Nearby, Path};
use motenet_topologies::{Leg, Tracker};
use rustc_hash::FxHashMap;

use super::Touched;

type Cell = [i32; 2];

/// A mote counts as where it started until it has gone so many metres. The slightest creep would
/// otherwise part the motes of a plan that puts them exactly one range apart.
const PLAY: f64 = 1e-3;

#[derive(Clone, Copy, Default)]
struct Course {
    from: [f64; 3],
    /// In metres a microsecond.
    velocity: [f64; 3],
    since: f64,
    mote: u32,
}

impl Course {
    #[inline(always)]
    fn position(&self, now: f64) -> [f64; 3] {
        let (from, velocity, time) = (self.from, self.velocity, now - self.since);
        [from[0] + velocity[0] * time, from[1] + velocity[1] * time, from[2] + velocity[2] * time]
    }

    fn is_still(&self) -> bool {
        self.velocity == [0.0; 3]
    }
}

/// The square of the distance between two positions.
#[inline(always)]
fn square(here: [f64; 3], there: [f64; 3]) -> f64 {
    let [dx, dy, dz] = [there[0] - here[0], there[1] - here[1], there[2] - here[2]];
    dx * dx + dy * dy + dz * dz
}

pub(super) struct Grid {
    tracker: Tracker,
    /// By mote: where it started, until it has left.
    starts: Vec<Option<[f64; 3]>>,
    /// A cell's side, in metres.
    side: f64,
    cells: FxHashMap<Cell, Vec<Course>>,
    /// By mote.
    filed: Vec<(Cell, Course)>,
    /// When each mote must be filed again.
    due: BinaryHeap<Reverse<(Micros, u32)>>,
    now: Micros,
    /// How many motes are under way.
    moving: usize,
    /// How often a mote has been filed.
    filings: u64,
    /// The motes that are under way, or have moved since [`Self::take_moved`].
    moved: Touched,
    /// Room for what [`Self::near`] finds.
    found: Vec<Nearby>,
}

/// The number of the cell, along one axis.
#[inline]
fn index(metres: f64, side: f64) -> i32 {
    (metres / side).floor() as i32
}

impl Grid {
    pub(crate) fn new(mut tracker: Tracker, motes: usize, side: f64) -> Self {
        let mut grid = Self {
            starts: (0..motes as u32).map(|mote| Some(tracker.position(mote, 0))).collect(),
            tracker,
            side: side.max(1e-3),
            cells: FxHashMap::default(),
            filed: vec![Default::default(); motes],
            due: BinaryHeap::new(),
            now: 0,
            moving: 0,
            filings: 0,
            moved: Touched::new(motes),
            found: vec![Nearby::default(); motes],
        };
        (0..motes as u32).for_each(|mote| grid.file(mote));
        grid
    }

    /// Moves the clock forward.
    pub(crate) fn advance(&mut self, now: Micros) {
        self.now = self.now.max(now);
        while let Some(&Reverse((_, mote))) = self.due.peek().filter(|due| due.0.0 <= self.now) {
            self.due.pop();
            let (cell, course) = self.filed[mote as usize];
            let members = self.cells.entry(cell).or_default();
            members.retain(|member| member.mote != mote);
            if members.is_empty() {
                self.cells.remove(&cell);
            }
            self.moving -= usize::from(!course.is_still());
            self.file(mote);
            self.moved.add(mote);
        }
    }

    /// The leg that a mote is on now, which is a rest while it is within [`PLAY`] of its start.
    fn leg(&mut self, mote: u32) -> Leg {
        let leg = self.tracker.leg(mote, self.now);
        let Some(start) = self.starts[mote as usize] else { return leg };
        let distance =
            |[x, y, z]: [f64; 3]| (x - leg.from[0]).hypot(y - leg.from[1]).hypot(z - leg.from[2]);
        let share = ((PLAY - distance(start)) / distance(leg.to)).clamp(0.0, 1.0);
        let end = leg.start.saturating_add((share * (leg.end - leg.start) as f64) as Micros);
        if self.now < end {
            return Leg { end: end.min(leg.end), from: start, to: start, ..leg };
        }
        self.starts[mote as usize] = None;
        leg
    }

    fn file(&mut self, mote: u32) {
        let leg = self.leg(mote);
        let velocity =
            [0, 1, 2].map(|axis| (leg.to[axis] - leg.from[axis]) / (leg.end - leg.start) as f64);
        let course = Course { from: leg.from, velocity, since: leg.start as f64, mote };
        let place = course.position(self.now as f64);
        let cell = [0, 1].map(|axis| index(place[axis], self.side));
        let leaves = |axis: usize| {
            let edge = (f64::from(cell[axis]) + f64::from(velocity[axis] > 0.0)) * self.side;
            let time = ((edge - place[axis]) / velocity[axis]) as Micros;
            if velocity[axis] == 0.0 {
                NEVER
            } else {
                self.now.saturating_add(time).saturating_add(1)
            }
        };
        let due = leg.end.min(leaves(0)).min(leaves(1));
        if due < NEVER {
            self.due.push(Reverse((due, mote)));
        }
        if !course.is_still() {
            self.moving += 1;
            self.moved.add(mote);
        }
        self.cells.entry(cell).or_default().push(course);
        self.filed[mote as usize] = (cell, course);
        self.filings += 1;
    }

    /// A number that stays the same for as long as every mote stays where it is; none while some are under way.
    pub(crate) fn version(&self) -> Option<u64> {
        (self.moving == 0).then_some(self.filings)
    }

    pub(crate) fn position(&self, mote: u32) -> [f64; 3] {
        self.filed[mote as usize].1.position(self.now as f64)
    }

    /// Every other mote within `reach` of this one, in no order, and as if its path were strong.
    pub(crate) fn near(&mut self, mote: u32, reach: f64) -> &mut [Nearby] {
        let ([x, y, z], now) = (self.position(mote), self.now as f64);
        let (index, found, mut count) = (|metres| index(metres, self.side), &mut self.found[..], 0);
        for column in index(x - reach)..=index(x + reach) {
            let left = f64::from(column) * self.side;
            let across = (left - x).max(x - left - self.side).max(0.0);
            let along = (reach * reach - across * across).max(0.0).sqrt();
            for row in index(y - along)..=index(y + along) {
                for other in self.cells.get(&[column, row]).map_or(&[][..], Vec::as_slice) {
                    let square = square([x, y, z], other.position(now));
                    // A branch would often be mispredicted.
                    found[count] = Nearby { mote: other.mote, square, gain: Path::STRONG_GAIN };
                    count += usize::from((square <= reach * reach) & (other.mote != mote));
                }
            }
        }
        &mut found[..count]
    }

    /// As [`Self::near`] for each of `motes`, in any order, but faster: those of one cell share a search.
    /// `visit` gets the mote's place among them, and the others in ascending order.
    pub(crate) fn near_each(
        &self,
        motes: &[u32],
        reach: f64,
        mut visit: impl FnMut(usize, &[(u32, f64)]),
    ) {
        let cell_of = |place: u32| self.filed[motes[place as usize] as usize].0;
        // One number sorts faster than a pair.
        let key = |[column, row]: Cell| u64::from(column as u32) << 32 | u64::from(row as u32);
        let mut by_cell: Vec<_> =
            (0..motes.len() as u32).map(|it| (key(cell_of(it)), it)).collect();
        by_cell.sort_unstable_by_key(|it| it.0);
        let (mut around, mut found) = (Vec::new(), Vec::new());
        for group in by_cell.chunk_by(|one, other| one.0 == other.0) {
            let places = || group.iter().map(|&(_, place)| place as usize);
            self.gather(places().map(|place| motes[place]), reach, &mut around);
            found.resize(around.len(), (0, 0.0));
            for place in places() {
                let (mote, mut count) = (motes[place], 0);
                let here = self.position(mote);
                for &(other, there) in &around {
                    // A branch here would often be mispredicted.
                    let square = square(here, there);
                    found[count] = (other, square);
                    count += usize::from((square <= reach * reach) & (other != mote));
                }
                found[..count].sort_unstable_by_key(|&(other, _)| other);
                visit(place, &found[..count]);
            }
        }
    }

    /// Replaces `around` by the motes and positions in every cell that one of `motes` may reach.
    fn gather(
        &self,
        motes: impl Iterator<Item = u32>,
        reach: f64,
        around: &mut Vec<(u32, [f64; 3])>,
    ) {
        let (mut least, mut most) = ([f64::INFINITY; 2], [f64::NEG_INFINITY; 2]);
        for here in motes.map(|mote| self.position(mote)) {
            least = [0, 1].map(|axis| least[axis].min(here[axis]));
            most = [0, 1].map(|axis| most[axis].max(here[axis]));
        }
        let index = |metres| index(metres, self.side);
        let [columns, rows] =
            [0, 1].map(|axis| index(least[axis] - reach)..=index(most[axis] + reach));
        around.clear();
        for column in columns {
            for members in rows.clone().filter_map(|row| self.cells.get(&[column, row])) {
                around.extend(members.iter().map(|it| (it.mote, it.position(self.now as f64))));
            }
        }
    }

    /// The motes that have moved since the last call, and the speed of the fastest in metres a microsecond.
    pub(crate) fn take_moved(&mut self) -> (Vec<u32>, f64) {
        let (moved, mut fastest) = (self.moved.take(), 0.0_f64);
        for course in moved
            .iter()
            .map(|&mote| self.filed[mote as usize].1)
            .filter(|course| !course.is_still())
        {
            self.moved.add(course.mote);
            fastest = fastest.max(course.velocity.iter().map(|speed| speed * speed).sum());
        }
        (moved, fastest.sqrt())
    }

    /// While no mote is under way: when the next one jumps or sets off.
    pub(crate) fn next_start(&self) -> Micros {
        self.due.peek().map_or(NEVER, |due| due.0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Scenario;

    #[test]
    fn a_shared_search_finds_what_each_mote_would() {
        let scenario =
            Scenario::new("beacon", "random:150").with("mobility", "waypoint:1..9").unwrap();
        let topology = scenario.load_topology().unwrap();
        for (seed, reach) in [(1, 3.0), (2, 10.0), (3, 27.0)] {
            let mut grid = Grid::new(topology.movement().unwrap().tracker(seed), 150, 10.0);
            for step in 0..30 {
                grid.advance(step * 700_000);
                let motes: Vec<_> = (0..150).step_by(1 + step as usize % 7).collect();
                let mut shared = vec![None; motes.len()];
                grid.near_each(&motes, reach, |place, found| shared[place] = Some(found.to_vec()));
                for (&mote, shared) in motes.iter().zip(shared) {
                    let near = grid.near(mote, reach).iter();
                    let mut alone: Vec<_> = near.map(|other| (other.mote, other.square)).collect();
                    alone.sort_unstable_by_key(|&(other, _)| other);
                    assert_eq!(shared, Some(alone));
                }
            }
        }
    }
}
