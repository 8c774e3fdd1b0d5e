//! Why a cell's runs are no success, even if their verdict is `ok`. Such runs look cheap.

use super::analysis::Analysis;
use super::cell::Cell;
use crate::sweep::{MOST_PERIODS_TO_AGREE, Metric};

/// An election holds its leader if it has one for this share of the time, and for `LEAST_IN_A_RUN` in every run.
const LEAST_HELD: f64 = 0.95;
const LEAST_IN_A_RUN: f64 = 0.8;
/// Rows of earlier releases have only the plain share, in which the start and each recovery count too.
const LEAST_PLAIN_SHARE: f64 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Flaw {
    /// Some run's verdict is not `ok`.
    Failed,
    /// Batteries ran out in some run.
    Died,
    /// Most runs ended in several components.
    InPieces,
    Unheld(Lapse),
}

/// How an election failed to hold one leader.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Lapse {
    NeverAgreed {
        runs: u64,
    },
    /// The longest that it took to agree, and its period, in seconds.
    Slow {
        took: f64,
        period: f64,
    },
    /// The share of the time with one leader, over all runs and in the worst.
    Unsteady {
        mean: f64,
        least: f64,
    },
}

impl Flaw {
    /// Its name in `summary.csv`.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Failed => "failed",
            Self::Died => "died",
            Self::InPieces => "in-pieces",
            Self::Unheld(_) => "no-steady-leader",
        }
    }

    /// Whether a metric measures the flaw itself, and so can be compared in spite of it.
    fn is_measured_by(self, metric: &Metric) -> bool {
        match self {
            Self::Failed | Self::InPieces => false,
            Self::Died => ["lifetime", "first_split", "deaths"].contains(&&*metric.name),
            Self::Unheld(_) => metric.name == "share_with_one_leader",
        }
    }
}

impl Analysis<'_> {
    /// The gravest, if there are several.
    pub(crate) fn flaw(&self, cell: &Cell) -> Option<Flaw> {
        match cell {
            Cell { failed: 1.., .. } => Some(Flaw::Failed),
            Cell { deaths: (1.., _), .. } => Some(Flaw::Died),
            // A lapse comes first, since cells that are all in pieces are still ranked.
            _ => {
                self.lapse(cell).map(Flaw::Unheld).or(self.is_split(cell).then_some(Flaw::InPieces))
            }
        }
    }

    /// Whether a cell's figure for a metric can be compared with others.
    pub(crate) fn admits(&self, cell: &Cell, metric: &Metric) -> bool {
        cell.runs > 0 && self.flaw(cell).is_none_or(|flaw| flaw.is_measured_by(metric))
    }

    /// Whether every algorithm that ran at a point left the network in pieces.
    pub(crate) fn is_in_pieces(&self, cells: &[&Cell]) -> bool {
        cells.iter().any(|cell| cell.runs > 0)
            && cells.iter().all(|cell| cell.runs == 0 || self.is_split(cell))
    }

    /// A network of moving motes splits and rejoins all the time, so its final state says little.
    fn is_split(&self, cell: &Cell) -> bool {
        !self.has_movement() && 2 * cell.split.0 > cell.runs
    }

    /// Whether moving motes were apart, each part with its own leader, for most of the time.
    pub(crate) fn is_scattered(&self, cell: &Cell) -> bool {
        let mean = |name| cell.statistics(name).map_or(0.0, |found| found.mean);
        self.has_movement()
            && 2.0 * (mean("several_leaders") - mean("contested")) > mean("run_length")
    }

    fn lapse(&self, cell: &Cell) -> Option<Lapse> {
        let held = cell.statistics("share_held").or(cell.statistics("share_with_one_leader"));
        let held = held.filter(|_| cell.has("frames_per_hour") && !self.theory(cell).is_app)?;
        let agreed = cell.statistics("time").map_or(0, |found| found.count);
        if agreed < cell.runs {
            return Some(Lapse::NeverAgreed { runs: cell.runs - agreed });
        }
        // Moving motes may never all agree at once, so their time to agree says little.
        let longest = cell.worst("time")?.max(cell.worst("recovery_time").unwrap_or(0.0));
        if let Some(period) = cell.period.filter(|_| !self.has_movement())
            && longest > MOST_PERIODS_TO_AGREE as f64 * period
        {
            return Some(Lapse::Slow { took: longest, period });
        }
        let (mean, least) = (held.mean, held.min);
        let is_unsteady = match cell.has("share_held") {
            true => mean < LEAST_HELD || least < LEAST_IN_A_RUN,
            false => mean < LEAST_PLAIN_SHARE,
        };
        is_unsteady.then_some(Lapse::Unsteady { mean, least })
    }
}
