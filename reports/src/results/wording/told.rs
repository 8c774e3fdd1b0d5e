//! What an answer has said so far, so that it gives each figure once.

use std::cell::RefCell;

use crate::results::answer::Score;
use crate::sweep::{Metric, Unit};

/// Figures are known by their values, since two metrics can be one figure, as where a cold start changes nothing.
#[derive(Default)]
pub(super) struct Told(RefCell<Vec<(String, Unit, f64)>>);

impl Told {
    pub(super) fn has(&self, metric: &Metric, score: &Score) -> bool {
        self.0.borrow().contains(&key(metric, score))
    }

    /// Notes a figure, and returns whether it is new.
    pub(super) fn add(&self, metric: &Metric, score: &Score) -> bool {
        let is_new = !self.has(metric, score);
        self.0.borrow_mut().push(key(metric, score));
        is_new
    }
}

fn key(metric: &Metric, score: &Score) -> (String, Unit, f64) {
    (score.cell.algorithm.clone(), metric.unit, score.statistics.mean)
}
