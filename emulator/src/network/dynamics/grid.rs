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
                    let there = other.position(now);
                    let [dx, dy, dz] = [there[0] - x, there[1] - y, there[2] - z];
                    let square = dx * dx + dy * dy + dz * dz;
                    // A branch would often be mispredicted.
                    found[count] = Nearby { mote: other.mote, square, gain: Path::STRONG_GAIN };
                    count += usize::from((square <= reach * reach) & (other.mote != mote));
                }
            }
        }
        &mut found[..count]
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
