//! Cells in the order of one metric.

use crate::groups::sorted_by;
use crate::results::cell::Cell;
use crate::statistics::{Difference, Statistics};
use crate::sweep::Metric;

/// A cell's figure for one metric.
#[derive(Clone, Copy)]
pub(in crate::results) struct Score<'a> {
    pub(crate) cell: &'a Cell,
    pub(crate) statistics: &'a Statistics,
}

/// Each list has the best mean first.
pub(in crate::results) struct Ranking<'a> {
    pub(crate) metric: &'a Metric,
    /// The best, and all that are not clearly behind it.
    pub(crate) leaders: Vec<Score<'a>>,
    /// Whether the runs are too few to tell some of the leaders from the best. Otherwise all are level.
    pub(crate) is_open: bool,
    pub(crate) others: Vec<Score<'a>>,
}

impl<'a> Ranking<'a> {
    /// There is none if no cell has the metric.
    pub(crate) fn of(cells: &[&'a Cell], metric: &'a Metric) -> Option<Self> {
        let score =
            |&cell: &&'a Cell| Some(Score { cell, statistics: cell.statistics(&metric.name)? });
        let sign = if metric.is_better_higher() { -1.0 } else { 1.0 };
        let scores: Vec<_> = cells.iter().filter_map(score).collect();
        let scores = sorted_by(&scores, &|score| sign * score.statistics.mean);
        let (&best, rest) = scores.split_first()?;
        let mut ranking = Self { metric, leaders: vec![best], is_open: false, others: Vec::new() };
        for &score in rest {
            let difference = Difference::of(score.statistics, best.statistics);
            ranking.is_open |= difference == Difference::Unclear;
            if difference.is_clear() { &mut ranking.others } else { &mut ranking.leaders }
                .push(score);
        }
        Some(ranking)
    }

    pub(crate) fn best(&self) -> Score<'a> {
        self.leaders[0]
    }

    pub(crate) fn leading_cells(&self) -> Vec<&'a Cell> {
        self.leaders.iter().map(|score| score.cell).collect()
    }

    /// Whether it has more than one cell.
    pub(crate) fn is_contest(&self) -> bool {
        self.leaders.len() + self.others.len() > 1
    }

    /// The score of a cell that is not among the leaders.
    pub(crate) fn behind(&self, cell: &Cell) -> Option<&Score<'a>> {
        self.others.iter().find(|score| std::ptr::eq(score.cell, cell))
    }
}
