//! Motes that move: along recorded paths, or by random waypoint.

mod mobility;
mod script;

use std::sync::Arc;

pub use mobility::Mobility;
use rand::{Rng, RngCore, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};
use script::Path;
pub(crate) use script::{Script, Step, Steps};

use crate::space;

/// A stretch of time in which a mote stands still, or goes straight at one speed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Leg {
    /// Its first microsecond.
    pub start: u64,
    /// When the next leg starts, which after a jump is somewhere else. `u64::MAX` is never.
    pub end: u64,
    /// Where the mote is at `start`, in metres.
    pub from: [f64; 3],
    /// Where it arrives at `end`.
    pub to: [f64; 3],
}

impl Leg {
    fn resting(start: u64, place: [f64; 3]) -> Self {
        Self { start, end: u64::MAX, from: place, to: place }
    }

    /// A leg at `speed` metres a second. One too slow ever to end is a rest.
    fn heading(start: u64, from: [f64; 3], to: [f64; 3], speed: f64) -> Self {
        let micros = (space::distance(from, to) / speed * 1e6).round();
        match start.saturating_add((micros as u64).max(1)) {
            end if end < u64::MAX && speed > 0.0 => Self { start, end, from, to },
            _ => Self::resting(start, from),
        }
    }

    /// Where the mote is at a time within the leg.
    #[inline]
    pub fn position(&self, time: u64) -> [f64; 3] {
        if time >= self.end {
            return self.to;
        }
        let share = time.saturating_sub(self.start) as f64 / (self.end - self.start) as f64;
        [0, 1, 2].map(|axis| self.from[axis] + (self.to[axis] - self.from[axis]) * share)
    }

    /// Whether the mote stays in one place.
    #[inline]
    pub fn is_still(&self) -> bool {
        self.from == self.to
    }
}

/// How the motes of a network move. A [`Tracker`] says where they are.
#[derive(Clone, Debug)]
pub struct Movement(Arc<Model>);

#[derive(Debug)]
enum Model {
    Recorded { paths: Vec<Path>, period: Option<u64> },
    RandomWaypoint { starts: Vec<[f64; 3]>, area: [[f64; 3]; 2], speeds: [f64; 2] },
}

impl Movement {
    /// Follows the motes from the start. `seed` matters only to random waypoint.
    pub fn tracker(&self, seed: u64) -> Tracker {
        let motes = match &*self.0 {
            Model::Recorded { paths, .. } => paths.len(),
            Model::RandomWaypoint { starts, .. } => starts.len(),
        };
        // Mixing the seed keeps these walks apart from other uses of it, such as `random:N`.
        let mut seeds = SplitMix64::seed_from_u64(seed ^ u64::from_le_bytes(*b"waypoint"));
        let walkers = (0..motes).map(|_| Walker::new(seeds.next_u64())).collect();
        Tracker { model: self.0.clone(), walkers }
    }

    /// When a recording ends or starts again, in microseconds. Random waypoint has no end.
    pub fn end(&self) -> Option<u64> {
        let Model::Recorded { paths, period } = &*self.0 else { return None };
        period.or(paths.iter().map(Path::last_arrival).max())
    }

    /// Whether a recording starts again at its end, as Cooja's does.
    pub fn repeats(&self) -> bool {
        matches!(*self.0, Model::Recorded { period: Some(_), .. })
    }

    /// How many motes ever move.
    pub fn moving_motes(&self) -> usize {
        match &*self.0 {
            Model::Recorded { paths, .. } => paths.iter().filter(|path| path.moves()).count(),
            Model::RandomWaypoint { area: [low, high], speeds: [_, max], starts } => {
                starts.len() * usize::from(low != high && *max > 0.0)
            }
        }
    }
}

/// Says where each mote is. It is fastest when each mote is asked about in order of time.
#[derive(Clone, Debug)]
pub struct Tracker {
    model: Arc<Model>,
    walkers: Vec<Walker>,
}

#[derive(Clone, Debug)]
struct Walker {
    /// The leg last asked about, which at first is empty.
    leg: Leg,
    seed: u64,
    random: Xoshiro256PlusPlus,
}

impl Walker {
    fn new(seed: u64) -> Self {
        let leg = Leg { end: 0, ..Leg::resting(0, [0.0; 3]) };
        Self { leg, seed, random: Xoshiro256PlusPlus::seed_from_u64(seed) }
    }
}

impl Tracker {
    /// Where a mote is, `time` microseconds from the start.
    #[inline]
    pub fn position(&mut self, mote: u32, time: u64) -> [f64; 3] {
        self.leg(mote, time).position(time)
    }

    /// The leg that a mote is on at that time.
    #[inline]
    pub fn leg(&mut self, mote: u32, time: u64) -> Leg {
        let Leg { start, end, .. } = self.walkers[mote as usize].leg;
        if !(start..end).contains(&time) {
            self.seek(mote as usize, time.min(u64::MAX - 1));
        }
        self.walkers[mote as usize].leg
    }

    fn seek(&mut self, mote: usize, time: u64) {
        let walker = &mut self.walkers[mote];
        match *self.model {
            Model::Recorded { ref paths, period } => walker.leg = paths[mote].leg(time, period),
            Model::RandomWaypoint { ref starts, area: [low, high], speeds: [min, max] } => {
                if time < walker.leg.start || walker.leg.end == 0 {
                    *walker = Walker::new(walker.seed);
                    walker.leg.to = starts[mote];
                }
                while walker.leg.end <= time {
                    let mut between =
                        |low, high| low + (high - low) * walker.random.random::<f64>();
                    let to = [0, 1, 2].map(|axis| between(low[axis], high[axis]));
                    let speed = if low == high { 0.0 } else { between(min, max) };
                    walker.leg = Leg::heading(walker.leg.end, walker.leg.to, to, speed);
                }
            }
        }
    }
}
