//! A straight line from a mote's clock to the network's time.

use crate::prelude::*;

const POINTS: usize = 8;
const BILLION: f64 = 1e9;
/// Over a shorter span, the errors of the points outweigh the drift.
const SHORTEST_SPAN: Micros = 500_000;

/// It runs through the latest point, with the slope that fits the last few best.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Estimate {
    /// Each is a time on the mote's clock and the network's time then; oldest first.
    points: Bounded<(Micros, Micros), POINTS>,
    latest: (Micros, Micros),
    /// By how many parts in a billion the network's time runs faster.
    skew: i32,
}

/// How much later `time` is than `other`.
fn after(time: Micros, other: Micros) -> f64 {
    time.wrapping_sub(other).cast_signed() as f64
}

impl Estimate {
    fn rate(&self) -> f64 {
        1.0 + f64::from(self.skew) / BILLION
    }

    pub(super) fn to_network(&self, local: Micros) -> Micros {
        self.latest.1.saturating_add_signed((after(local, self.latest.0) * self.rate()) as i64)
    }

    pub(super) fn to_local(&self, time: Micros) -> Micros {
        if time == NEVER {
            return NEVER;
        }
        self.latest.0.saturating_add_signed((after(time, self.latest.1) / self.rate()) as i64)
    }

    /// Drops the points, and keeps the line until there are new ones.
    pub(super) fn forget(&mut self) {
        self.points = Bounded::default();
    }

    pub(super) fn add(&mut self, local: Micros, time: Micros) {
        self.latest = (local, time);
        self.points.push_evicting(self.latest);
        if local - self.points[0].0 < SHORTEST_SPAN {
            return;
        }
        // Least squares.
        let points =
            || self.points.iter().map(|point| (after(point.0, local), after(point.1, time)));
        let mean = points().map(|(x, _)| x).sum::<f64>() / self.points.len() as f64;
        let covariance: f64 = points().map(|(x, y)| (x - mean) * (y - x)).sum();
        let variance: f64 = points().map(|(x, _)| (x - mean) * (x - mean)).sum();
        self.skew = (covariance / variance * BILLION).clamp(-BILLION / 4.0, BILLION / 4.0) as i32;
    }
}
