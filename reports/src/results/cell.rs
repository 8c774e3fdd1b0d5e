//! What is known of the runs of one algorithm at one point.

use std::sync::Arc;

use crate::statistics::Statistics;
use crate::sweep::Metric;

/// The runs of one algorithm on one topology with one value of each setting.
#[derive(Clone, Debug, Default)]
pub(super) struct Cell {
    pub(crate) algorithm: String,
    pub(crate) topology: String,
    /// The value of each of the sweep's settings, in its order.
    pub(crate) settings: Vec<String>,
    /// How its motes got their ids. Rows of format 1 may not say.
    pub(crate) ids: String,
    pub(crate) motes: u64,
    /// Without those that were skipped.
    pub(crate) runs: u64,
    /// The runs whose verdict is not `ok`. They are left out of the statistics, where they could look cheap.
    pub(crate) failed: u64,
    /// The runs that were ok, but failed from a cold start.
    pub(crate) failed_cold: u64,
    /// The runs that broke one of the algorithm's assumptions.
    pub(crate) outside_assumptions: u64,
    /// Why the algorithm is not meant for this network.
    pub(crate) skipped: Option<String>,
    /// The runs that ended in several components, and the components, links and leaders of the worst.
    pub(crate) split: (u64, [u64; 3]),
    /// The runs in which motes died, and the most that did.
    pub(crate) deaths: (u64, u64),
    /// In seconds, for an election that heals.
    pub(crate) period: Option<f64>,
    /// The names of the motes that most often die first, each with the number of such runs.
    pub(crate) first_to_die: Vec<(String, u64)>,
    /// The runs that name any mote as the first to die.
    pub(crate) runs_with_a_first_death: u64,
    /// The chip, wake interval and cell that its lifetimes are for.
    pub(crate) lifetime_conditions: String,
    pub(crate) statistics: Vec<(Arc<str>, Statistics)>,
}

impl Cell {
    pub(crate) fn statistics(&self, metric: &str) -> Option<&Statistics> {
        self.statistics.iter().find(|(name, _)| **name == *metric).map(|(_, found)| found)
    }

    pub(crate) fn has(&self, metric: &str) -> bool {
        self.statistics(metric).is_some()
    }

    pub(crate) fn mean(&self, metric: &Metric) -> Option<f64> {
        Some(self.statistics(&metric.name)?.mean)
    }

    /// The greatest value in any run. Of recoveries it is the longest single one, not a run's mean.
    pub(crate) fn worst(&self, metric: &str) -> Option<f64> {
        let single = self.statistics("worst_recovery").filter(|_| metric == "recovery_time");
        Some(single.or(self.statistics(metric))?.max)
    }

    /// The worst value, for a metric that is always shown with it, since one slow recovery misses a deadline.
    pub(crate) fn worst_to_show(&self, metric: &Metric) -> Option<f64> {
        self.worst(&metric.name).filter(|_| metric.name == "recovery_time")
    }

    /// Whether some run has a value of the metric other than 0.
    pub(crate) fn is_nonzero(&self, metric: &str) -> bool {
        self.statistics(metric).is_some_and(|found| found.min != 0.0 || found.max != 0.0)
    }
}

/// Whether the runs of these cells differ in length by more than 1%.
pub(super) fn lengths_differ(cells: &[&Cell]) -> bool {
    let lengths = cells.iter().filter_map(|cell| cell.statistics("run_length"));
    crate::groups::extremes(lengths.flat_map(|found| [found.min, found.max]))
        .is_some_and(|(least, most)| most > 1.01 * least)
}
