//! Queries on a summary that the answer, the tables and the charts share.

use super::cell::{Cell, lengths_differ};
use super::dimensions::{Dimensions, is_generated_ring};
use super::guess::Guessed;
use super::summary::Summary;
use super::theory::Theory;
use super::worst::WorstOrder;
use crate::canvas::Look;
use crate::groups::{extremes, filtered, group_by, sorted_by};
use crate::statistics::Fit;
use crate::sweep::{Metric, Shown, Topic};
use crate::text::{number, span};

pub(super) struct Analysis<'a> {
    pub(crate) summary: &'a Summary<'a>,
    pub(crate) dimensions: Dimensions<'a>,
    /// By algorithm.
    pub(crate) theories: Vec<Theory>,
    pub(crate) worst_orders: Vec<WorstOrder>,
    pub(crate) guessed: Option<Guessed>,
}

impl<'a> Analysis<'a> {
    pub(crate) fn cells(&self) -> Vec<&'a Cell> {
        self.summary.cells.iter().collect()
    }

    pub(crate) fn cells_where(&self, keep: &dyn Fn(&Cell) -> bool) -> Vec<&'a Cell> {
        filtered(&self.cells(), &|cell| keep(cell))
    }

    pub(crate) fn metrics_where(&self, keep: &dyn Fn(&Metric) -> bool) -> Vec<&'a Metric> {
        self.summary.metrics.iter().filter(|metric| keep(metric)).collect()
    }

    pub(crate) fn theory(&self, cell: &Cell) -> Theory {
        self.theories[self.index(&cell.algorithm)]
    }

    /// An algorithm has the same look in all of a sweep's charts.
    pub(crate) fn look(&self, cell: &Cell) -> Look {
        Look::nth(self.index(&cell.algorithm))
    }

    fn index(&self, algorithm: &str) -> usize {
        self.summary.sweep.algorithms.iter().position(|name| name == algorithm).unwrap_or(0)
    }

    pub(crate) fn is_of_rules(&self) -> bool {
        self.theories[0].is_rules
    }

    /// Whether some algorithm is an election and nothing more.
    pub(crate) fn has_elections(&self) -> bool {
        self.summary.cells.iter().any(|cell| self.is_election(cell))
    }

    pub(crate) fn is_election(&self, cell: &Cell) -> bool {
        let theory = self.theory(cell);
        !theory.is_app
            && !theory.is_rules
            && (theory.claims.is_some() || cell.statistics("time").is_some())
    }

    /// Whether a cell is of a kind that is ranked: an election or a rule set.
    pub(crate) fn is_ranked(&self, cell: &Cell) -> bool {
        self.is_of_rules() || self.is_election(cell)
    }

    /// What these cells can fairly be compared by, in place of `metric`.
    pub(crate) fn comparable(&self, metric: &'a Metric, cells: &[&Cell]) -> Option<&'a Metric> {
        let measured = filtered(cells, &|cell| cell.has(&metric.name));
        let Some(rate) = self.summary.any_metric(&metric.rate_name()).filter(|_| metric.is_total)
        else {
            return Some(metric);
        };
        match measured.iter().filter(|cell| cell.has(&rate.name)).count() {
            0 => Some(metric),
            all if all == measured.len() => {
                Some(if lengths_differ(&measured) { rate } else { metric })
            }
            // Some ended with their election. The others send no election messages once they agree.
            _ => Some(metric).filter(|metric| metric.name == "messages"),
        }
    }

    /// The metrics that have a chart and are no details, the most important first.
    pub(crate) fn main_metrics(&self) -> Vec<&'a Metric> {
        let main = self
            .metrics_where(&|it| matches!(it.shown, Shown::Chart(topic) if topic != Topic::Detail));
        let (own, complexity) = (if self.has_elections() { 1.0 } else { -1.0 }, self.complexity());
        sorted_by(&main, &|metric| match metric.topic() {
            _ if complexity.is_some_and(|first| first.name == metric.name) => -2.0,
            _ if self.leadership().is_some_and(|first| first.name == metric.name) => -3.0,
            Some(Topic::Own) => own,
            _ => 0.0,
        })
    }

    /// The metric whose growth tells algorithms apart.
    pub(crate) fn complexity(&self) -> Option<&'a Metric> {
        match self.is_of_rules() {
            true => self.summary.metric("steps").or(self.summary.metric("seconds")),
            false => self.summary.cost("messages").filter(|_| self.has_elections()),
        }
    }

    /// The costs that decide which of these cells' elections to use, the most important first.
    pub(crate) fn deciding_costs(&self, cells: &[&Cell]) -> Vec<&'a Metric> {
        let once = || self.first_measured(&["cold_frames", "frames_to_elect", "frames"], cells);
        let frames = self.cost_of_keeping(cells).or_else(once);
        self.first_measured(&["lifetime"], cells).into_iter().chain(frames).collect()
    }

    /// Frames per hour, if all these cells' runs go on until they are stopped.
    pub(crate) fn cost_of_keeping(&self, cells: &[&Cell]) -> Option<&'a Metric> {
        self.first_measured(&["frames_per_hour"], cells)
    }

    /// The time that those costs are traded against.
    pub(crate) fn deciding_time(&self, cells: &[&Cell]) -> Option<&'a Metric> {
        let recovery = self.summary.metric("recovery_time");
        let recovery = recovery.filter(|it| cells.iter().any(|cell| cell.has(&it.name)));
        recovery.or_else(|| self.first_measured(&["cold_time", "time"], cells))
    }

    /// The first of these metrics that no cell lacks, unless its runs failed.
    fn first_measured(&self, names: &[&str], cells: &[&Cell]) -> Option<&'a Metric> {
        let is_excused =
            |cell: &Cell| cell.runs == 0 || self.flaw(cell).is_some() || cell.failed_cold > 0;
        let is_measured = |name| {
            cells.iter().any(|cell| cell.has(name))
                && cells
                    .iter()
                    .all(|cell| cell.has(name) || is_excused(cell) || !self.is_ranked(cell))
        };
        names.iter().find_map(|name| self.summary.metric(name).filter(|_| is_measured(name)))
    }

    /// For each network, the cells of the point that stands for it: its largest topology, with the
    /// settings that are nearest to the baseline and under which some algorithm succeeds.
    pub(crate) fn reference_points(&self) -> Vec<Vec<&'a Cell>> {
        let dimensions = &self.dimensions;
        let swept = dimensions.swept();
        let distance = |cells: &[&Cell]| {
            let differs = |&&it: &&_| !dimensions.is_at_baseline(it, cells[0]);
            let is_lost = cells.iter().all(|cell| cell.runs == 0 || self.flaw(cell).is_some());
            let trouble = usize::from(is_lost) + usize::from(self.is_in_pieces(cells));
            (swept.iter().filter(differs).count() + trouble * 1000) as f64
        };
        let mut chosen = Vec::new();
        for cells in group_by(&dimensions.largest(&self.cells()), &|cell| cell.topology.clone()) {
            let points: Vec<_> = cells.chunks(self.theories.len()).collect();
            chosen.push(sorted_by(&points, &distance)[0].to_vec());
        }
        chosen
    }

    /// The share of time with one leader, which is what counts where motes move.
    pub(crate) fn leadership(&self) -> Option<&'a Metric> {
        self.summary.metric("share_with_one_leader").filter(|_| self.has_movement())
    }

    pub(crate) fn has_movement(&self) -> bool {
        self.summary.sweep.has("mobility")
    }

    /// Whether some of these runs ended before their first death.
    pub(crate) fn is_projected(&self, cells: &[&Cell]) -> bool {
        cells.iter().any(|cell| cell.is_nonzero("lifetime_projected"))
    }

    /// Whether a point is a generated ring on ideal links, which is run to test theory and not to choose.
    pub(crate) fn is_textbook(&self, cells: &[&Cell]) -> bool {
        is_generated_ring(&cells[0].topology)
            && cells.iter().all(|cell| cell.statistics("energy").is_none())
    }

    /// How the complexity of each algorithm grows over each family, with one of the family's cells.
    pub(crate) fn growths(&self) -> Vec<(&'a Cell, Fit)> {
        let Some(metric) = self.complexity() else { return Vec::new() };
        let curve = |cell: &Cell| {
            format!("{:?}", (self.dimensions.network_of(&cell.topology), &cell.settings))
        };
        let mut fits = Vec::new();
        for cells in group_by(&self.cells(), &|cell| cell.algorithm.clone()) {
            for cells in group_by(&cells, &curve) {
                let (mut points, mut squares) = (Vec::new(), 0.0);
                for cell in &cells {
                    let Some(found) = cell.statistics(&metric.name).filter(|it| it.mean > 0.0)
                    else {
                        continue;
                    };
                    points.push((cell.motes as f64, found.mean));
                    squares += (found.margin.unwrap_or(0.0) / found.mean).powi(2);
                }
                if let Some(mut fit) = Fit::of(points) {
                    fit.noise = (squares / cells.len() as f64).sqrt();
                    fits.push((cells[0], fit));
                }
            }
        }
        fits
    }
}

/// Whether any of these figures is of several runs.
pub(super) fn has_spread(cells: &[&Cell], metrics: &[&Metric]) -> bool {
    let has = |cell: &Cell, it: &Metric| cell.statistics(&it.name).is_some_and(|it| it.count > 1);
    cells.iter().any(|cell| metrics.iter().any(|metric| has(cell, metric)))
}

/// Such as `Mean of 28 to 30 runs`, by the runs that these figures really have.
pub(super) fn mean_of(cells: &[&Cell], metrics: &[&Metric]) -> String {
    let of = |cell: &Cell, metric: &Metric| Some(cell.statistics(&metric.name)?.count as f64);
    let counts = cells.iter().flat_map(|cell| metrics.iter().filter_map(|metric| of(cell, metric)));
    match extremes(counts) {
        None => "No run has a figure".to_owned(),
        Some((_, 1.0)) => "One run each".to_owned(),
        Some((least, most)) => format!("Mean of {} runs", span(number(least), number(most))),
    }
}
