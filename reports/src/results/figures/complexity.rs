//! Message complexity over one family: on average, in the worst known order of ids, and per mote.

use super::panels::{line_chart, remark, series, sheet, x_axis};
use crate::Result;
use crate::chart::{Axis, Formula, Sample, Series, Sheet, heights};
use crate::groups::{group_by, sorted_by};
use crate::results::analysis::{Analysis, mean_of};
use crate::results::cell::Cell;
use crate::results::dimensions::{Dimension, is_generated_ring};
use crate::results::worst;
use crate::statistics::Fit;
use crate::sweep::Metric;

/// There is none unless `metric` is the messages of elections, and only their size is swept.
pub(super) fn draw(analysis: &Analysis, metric: &Metric) -> Result<Option<Sheet>> {
    let (dimensions, all) = (&analysis.dimensions, analysis.cells());
    let network = dimensions.network_of(&all[0].topology);
    let cells = analysis.cells_where(&|cell| cell.mean(metric).is_some_and(|mean| mean > 0.0));
    let is_one_family = dimensions.has_sizes()
        && !dimensions.is_scattered(all[0])
        && all.iter().all(|cell| dimensions.network_of(&cell.topology) == network);
    let is_complexity =
        metric.name == "messages" && analysis.complexity().is_some_and(|it| it.name == metric.name);
    if !is_complexity || !is_one_family || !dimensions.swept().is_empty() || cells.is_empty() {
        return Ok(None);
    }

    let (mut average, mut worst, mut per_mote) = (Vec::new(), Vec::new(), Vec::new());
    for cells in group_by(&cells, &|cell| cell.algorithm.clone()) {
        let curve = Curve { analysis, metric, cells: sorted_by(&cells, &|cell| cell.motes as f64) };
        average.push(curve.average());
        worst.extend(curve.worst().filter(|_| !analysis.worst_orders.is_empty()));
        per_mote.push(curve.means(|mean, motes| mean / motes));
    }
    let messages = Axis::log("messages").around(&[heights(&average), heights(&worst)].concat());
    let mut panels = Vec::new();
    let has_random_ids = !analysis.summary.sweep.has("ids");
    let title = if has_random_ids { "Average, over random orders of ids" } else { "In all" };
    for (title, y, series) in [
        (title, messages.clone(), average),
        ("Worst known order of ids", messages, worst),
        ("Per mote: n stays flat, n log n rises", Axis::linear("messages per mote"), per_mote),
    ] {
        if !series.is_empty() {
            let x = x_axis(analysis, Dimension::Size, &cells);
            panels.push(line_chart(title.into(), x, y, series)?);
        }
    }
    let note = format!(
        "{}. A broad pale line is the formula beside that algorithm's name.",
        mean_of(&cells, &[metric])
    );
    Ok(sheet(analysis, &metric.title, network, note, panels))
}

/// One algorithm's cells, from the smallest network up.
struct Curve<'a> {
    analysis: &'a Analysis<'a>,
    metric: &'a Metric,
    cells: Vec<&'a Cell>,
}

impl Curve<'_> {
    fn means(&self, height: fn(f64, f64) -> f64) -> Series {
        let sample = |cell: &&Cell| {
            let x = cell.motes as f64;
            let (y, is_flagged) = (
                height(cell.mean(self.metric)?, x),
                !remark(self.analysis, cell, self.metric).is_empty(),
            );
            Some(Sample { x, y, spread: None, is_flagged })
        };
        let samples = self.cells.iter().filter_map(sample).collect();
        series(self.analysis, self.cells[0], self.cells[0].algorithm.clone(), samples)
    }

    /// With theory's formula where one is known, and otherwise the closest fit.
    fn average(&self) -> Series {
        let mut series = self.means(|mean, _| mean);
        let is_plain = is_generated_ring(&self.cells[0].topology)
            && self.analysis.summary.sweep.settings.is_empty();
        let claims = self.analysis.theory(self.cells[0]).claims.filter(|_| is_plain);
        let fit = Fit::of(series.samples.iter().map(|sample| (sample.x, sample.y)).collect());
        series.formula = match (claims.and_then(|claims| claims.average), fit) {
            (Some((name, value)), _) => {
                formula(name.into(), &series, &|motes| Some(value(motes as u64)))
            }
            (None, Some(fit)) => formula(format!("{fit} (fitted)"), &series, &|n| {
                Some(fit.constant * fit.growth.at(n))
            }),
            (None, None) => None,
        };
        series
    }

    /// The most messages of any order that was tried, the random ones included, with theory's bound.
    fn worst(&self) -> Option<Series> {
        let (algorithm, theory) = (&self.cells[0].algorithm, self.analysis.theory(self.cells[0]));
        let orders = worst::of_algorithm(&self.analysis.worst_orders, algorithm);
        let (mut samples, mut ids) = (Vec::new(), "random");
        for cell in &self.cells {
            let drawn = cell.statistics(&self.metric.name)?.max;
            let order = orders.iter().find(|order| order.topology == cell.topology);
            if order.is_some() || orders.is_empty() {
                let order = order.filter(|order| order.messages > drawn);
                ids = order.map_or("random", |order| &order.ids);
                samples
                    .push((cell.motes as f64, order.map_or(drawn, |order| order.messages)).into());
            }
        }
        let name = if ids == "random" { algorithm.clone() } else { format!("{algorithm}, {ids}") };
        let mut series = series(self.analysis, self.cells[0], name, samples);
        let cost = theory.claims.map_or("", |claims| claims.cost);
        series.formula = formula(cost.into(), &series, &|motes| theory.bound_on_ring(motes as u64));
        Some(series)
    }
}

fn formula(name: String, series: &Series, value: &dyn Fn(f64) -> Option<f64>) -> Option<Formula> {
    let mut points = Vec::new();
    for sample in &series.samples {
        points.push((sample.x, value(sample.x)?));
    }
    Some(Formula { name, points })
}
