//! A summary as tables: in full for programs, and in brief for people.

use motenet_emulator::Catalogue;

use super::dimensions::{Dimension, Dimensions, group_by};
use super::summary::{Cell, Summary};
use super::theory::Theory;
use crate::statistics::{Fit, Statistics};
use crate::sweep::{MESSAGES, METRICS, Metric};
use crate::table::{self, Table, spreadsheet_text};
use crate::text::number;

const STATISTICS: [&str; 11] =
    ["mean", "sd", "ci_low", "ci_high", "min", "p5", "p25", "median", "p75", "p95", "max"];

fn values(statistics: &Statistics) -> [Option<f64>; STATISTICS.len()] {
    let Statistics { mean, deviation, margin, min, p5, p25, median, p75, p95, max, .. } =
        *statistics;
    let [low, high] = [-1.0, 1.0].map(|side| margin.map(|margin| mean + side * margin));
    [
        Some(mean),
        deviation,
        low,
        high,
        Some(min),
        Some(p5),
        Some(p25),
        Some(median),
        Some(p75),
        Some(p95),
        Some(max),
    ]
}

/// A row for each cell, with every statistic of every metric that the runs have.
pub(super) fn summary_csv(summary: &Summary) -> Vec<u8> {
    let has = |metric: &&Metric| summary.cells.iter().any(|cell| cell.statistics(metric).is_some());
    let metrics: Vec<_> = METRICS.iter().filter(has).collect();
    let mut header = Vec::from(["algorithm", "topology", "motes"].map(String::from));
    header.extend(summary.sweep.settings.keys().cloned());
    header.extend(["runs", "failed", "outside_assumptions"].map(String::from));
    header.extend(
        metrics
            .iter()
            .flat_map(|metric| STATISTICS.map(|statistic| format!("{}_{statistic}", metric.name))),
    );
    let row = |cell: &Cell| {
        let mut row = vec![cell.algorithm.clone(), cell.topology.clone(), cell.motes.to_string()];
        row.extend(cell.settings.iter().cloned());
        row.extend(
            [cell.runs, cell.failed, cell.outside_assumptions].map(|count| count.to_string()),
        );
        let numbers = metrics
            .iter()
            .flat_map(|metric| cell.statistics(metric).map(values).unwrap_or_default());
        row.extend(numbers.map(|value| value.map(decimal).unwrap_or_default()));
        row
    };
    csv([header].into_iter().chain(summary.cells.iter().map(row)))
}

/// Twelve significant digits, which hide the rounding of sums.
fn decimal(value: f64) -> String {
    if value.fract() == 0.0 { value } else { format!("{value:.11e}").parse().unwrap_or(value) }
        .to_string()
}

fn csv(rows: impl Iterator<Item = Vec<String>>) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in rows {
        let fields = row.iter().map(|field| spreadsheet_text(field).into_owned());
        writer.write_record(fields).expect("every row is as long as the header");
    }
    writer.into_inner().expect("memory takes any bytes")
}

/// The mean and its 95% interval.
fn mean(cell: &Cell, metric: &Metric) -> table::Cell {
    let Some(&Statistics { mean, margin, .. }) = cell.statistics(metric) else {
        return table::Cell::Empty;
    };
    let text = match margin {
        // Less than this is the rounding of sums.
        Some(margin) if margin > mean * 1e-12 => {
            format!("{} ± {}", number(mean), number(two_digits(margin)))
        }
        _ => number(mean),
    };
    table::Cell::Number { value: mean, text }
}

fn two_digits(value: f64) -> f64 {
    if value >= 10.0 { value.round() } else { format!("{value:.1e}").parse().unwrap_or(value) }
}

fn count(count: u64) -> table::Cell {
    (count > 0).then_some(count as f64).into()
}

/// The columns that say which point a row is about.
fn point_header<'a>(dimensions: &Dimensions<'a>) -> impl Iterator<Item = &'a str> {
    ["topology"].into_iter().chain(dimensions.swept().map(|setting| dimensions.name(setting)))
}

fn point_cells(dimensions: &Dimensions, cell: &Cell) -> Vec<table::Cell> {
    let settings = dimensions.swept().map(|setting| dimensions.value(setting, cell).into());
    [dimensions.topology(cell).into()].into_iter().chain(settings).collect()
}

/// A row for each of `cells`, with the means of the main metrics.
pub(super) fn means(summary: &Summary, dimensions: &Dimensions, cells: &[Cell]) -> Table {
    let metrics: Vec<_> = METRICS
        .iter()
        .filter(|metric| metric.heading.is_some() && summary.measures(metric))
        .collect();
    let header = ["algorithm"].into_iter().chain(point_header(dimensions));
    let mut table = Table::new(
        header.chain(metrics.iter().filter_map(|metric| metric.heading)).chain(["failed runs"]),
    );
    for cell in cells {
        let mut row = vec![cell.algorithm.as_str().into()];
        row.extend(point_cells(dimensions, cell));
        row.extend(metrics.iter().map(|metric| mean(cell, metric)).chain([count(cell.failed)]));
        table.rows.push(row);
    }
    table.without_empty_columns()
}

/// One metric's mean, with a row for each of the first `limit` points and a column for each algorithm.
pub(super) fn side_by_side(
    summary: &Summary,
    dimensions: &Dimensions,
    metric: &Metric,
    limit: usize,
) -> Table {
    let algorithms = summary.sweep.algorithms.iter().map(String::as_str);
    let mut table = Table::new(point_header(dimensions).chain(algorithms).chain(["failed runs"]));
    for cells in summary.points().take(limit) {
        let mut row = point_cells(dimensions, &cells[0]);
        row.extend(cells.iter().map(|cell| mean(cell, metric)));
        row.push(count(cells.iter().map(|cell| cell.failed).sum()));
        table.rows.push(row);
    }
    table.without_empty_columns()
}

/// How each algorithm's messages grow over each family's sizes.
pub(super) struct Growths<'a>(Vec<(&'a Cell, Fit)>);

impl<'a> Growths<'a> {
    pub fn of(summary: &'a Summary, dimensions: &Dimensions) -> Self {
        let curves = group_by(&summary.cells, |&cell| {
            (&cell.algorithm, dimensions.network(cell), &cell.settings)
        });
        let point = |cell: &&Cell| Some((cell.motes as f64, cell.statistics(MESSAGES)?.mean));
        let fits = curves
            .into_iter()
            .filter_map(|(_, cells)| Some((cells[0], Fit::of(cells.iter().filter_map(point))?)));
        let by_algorithm = group_by(fits, |(cell, _)| &cell.algorithm);
        Self(by_algorithm.into_iter().flat_map(|(_, fits)| fits).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn table(&self, dimensions: &Dimensions, catalogue: &Catalogue) -> Table {
        let header = ["algorithm"].into_iter().chain(point_header(dimensions));
        let mut table = Table::new(header.chain(["fit", "off by at most", "exponent", "theory"]));
        for (cell, fit) in &self.0 {
            let mut row = Self::curve(dimensions, cell).map(table::Cell::Text).collect::<Vec<_>>();
            row.push(fit.to_string().into());
            row.push(table::Cell::Number {
                value: fit.error,
                text: format!("{:.0}%", fit.error * 100.0),
            });
            row.push(table::Cell::Number {
                value: fit.exponent,
                text: format!("{:.2}", fit.exponent),
            });
            row.push(Theory::of(catalogue, &cell.algorithm).messages.into());
            table.rows.push(row);
        }
        table
    }

    pub fn csv(&self, dimensions: &Dimensions, catalogue: &Catalogue) -> Vec<u8> {
        let header = ["algorithm"].into_iter().chain(point_header(dimensions));
        let header = header
            .chain(["growth", "constant", "error", "exponent", "theory"])
            .map(String::from)
            .collect();
        let row = |(cell, fit): &(&Cell, Fit)| {
            let numbers =
                [fit.constant, fit.error, fit.exponent].map(|value| format!("{value:.4}"));
            let theory = Theory::of(catalogue, &cell.algorithm).messages;
            Self::curve(dimensions, cell)
                .chain([fit.growth.to_string()])
                .chain(numbers)
                .chain([theory])
                .collect()
        };
        csv([header].into_iter().chain(self.0.iter().map(row)))
    }

    fn curve(dimensions: &Dimensions, cell: &Cell) -> impl Iterator<Item = String> {
        let named =
            [Dimension::Algorithm, Dimension::Network].into_iter().chain(dimensions.swept());
        named.map(|dimension| dimensions.value(dimension, cell))
    }
}
