//! The statistics of each cell, read from `runs.csv` in one pass.

use std::collections::BTreeMap;
use std::path::Path;

use csv::ByteRecord;

use super::manifest::Manifest;
use super::rows::RUNS;
use crate::statistics::{Distribution, Statistics};
use crate::sweep::{METRICS, Metric, Sweep};
use crate::table::text_of_field;
use crate::{Error, Result};

/// A summary quotes this many failed runs. `runs.csv` has them all.
const MOST_QUOTED: usize = 20;

/// The runs of one algorithm on one topology with one value of each setting.
#[derive(Clone, Debug, Default)]
pub(super) struct Cell {
    pub algorithm: String,
    pub topology: String,
    /// The value of each of the sweep's settings, in its order.
    pub settings: Vec<String>,
    pub motes: u64,
    pub runs: u64,
    /// The runs whose verdict is not `ok`. They are left out of the statistics, where they could look cheap.
    pub failed: u64,
    /// The runs that broke one of the algorithm's assumptions.
    pub outside_assumptions: u64,
    statistics: Vec<Option<Statistics>>,
}

impl Cell {
    pub fn statistics(&self, metric: &Metric) -> Option<&Statistics> {
        self.statistics.get(METRICS.iter().position(|other| other.name == metric.name)?)?.as_ref()
    }
}

/// The first failed run of a cell.
#[derive(Clone, Debug)]
pub(super) struct Failure {
    pub cell: usize,
    pub reason: String,
    pub command: String,
}

#[derive(Clone, Debug)]
pub(super) struct Summary {
    pub sweep: Sweep,
    /// Point by point, and within a point in the order of the algorithms.
    pub cells: Vec<Cell>,
    pub failures: Vec<Failure>,
    /// The first broken assumption of each algorithm.
    pub broken_assumptions: BTreeMap<String, String>,
}

/// Where the columns are. They are found by name, so that the results of earlier releases open.
struct Columns {
    metrics: Vec<(usize, usize)>,
    motes: usize,
    verdict: usize,
    violation: usize,
    broken_assumptions: usize,
    command: usize,
}

impl Summary {
    pub fn read(folder: &Path, manifest: &Manifest) -> Result<Self> {
        let path = folder.join(RUNS);
        let fault = |line: u64, problem: &str| {
            Error::Input(format!("{}:{line}: {problem}", path.display()))
        };
        let unreadable = |error: csv::Error| Error::Input(format!("{}: {error}", path.display()));
        let find = |name: &str| manifest.columns.iter().position(|column| column == name);
        let need = |name: &str| {
            find(name).ok_or_else(|| fault(1, &format!("the column `{name}` is missing")))
        };
        let columns = Columns {
            metrics: METRICS
                .iter()
                .enumerate()
                .filter_map(|(index, metric)| Some((index, find(metric.name)?)))
                .collect(),
            motes: need("motes")?,
            verdict: need("verdict")?,
            violation: need("violation")?,
            broken_assumptions: need("broken_assumptions")?,
            command: need("command")?,
        };

        let (mut summary, grid) = (Self::blank(&manifest.sweep), manifest.sweep.grid());
        let algorithms = manifest.sweep.algorithms.len();
        let mut open = vec![vec![Distribution::default(); METRICS.len()]; algorithms];
        let mut open_point = 0;
        let mut reader = csv::ReaderBuilder::new()
            .buffer_capacity(1 << 16)
            .from_path(&path)
            .map_err(unreadable)?;
        let mut row = ByteRecord::new();
        for (line, run) in (2..).zip(grid.runs_of(manifest.shard)) {
            if !reader.read_byte_record(&mut row).map_err(unreadable)? {
                return Err(fault(line, "the file ends before the sweep does"));
            }
            let place = grid.place(run);
            if place.point != open_point {
                summary.close(open_point, &mut open);
                open_point = place.point;
            }
            let cell = place.point * algorithms + place.algorithm;
            summary
                .add(cell, &row, &columns, &mut open[place.algorithm])
                .ok_or_else(|| fault(line, "expected a number"))?;
        }
        summary.close(open_point, &mut open);
        Ok(summary)
    }

    pub fn runs(&self) -> u64 {
        self.cells.iter().map(|cell| cell.runs).sum()
    }

    pub fn failed(&self) -> u64 {
        self.cells.iter().map(|cell| cell.failed).sum()
    }

    /// The cells of each point.
    pub fn points(&self) -> impl Iterator<Item = &[Cell]> + Clone {
        self.cells.chunks(self.sweep.algorithms.len())
    }

    /// Whether some run has a value of `metric` other than zero.
    pub fn measures(&self, metric: &Metric) -> bool {
        self.cells
            .iter()
            .filter_map(|cell| cell.statistics(metric))
            .any(|statistics| statistics.max > 0.0)
    }

    fn blank(sweep: &Sweep) -> Self {
        let cells = (0..sweep.grid().points as usize).flat_map(|point| {
            let (topology, values) = sweep.point(point);
            let settings: Vec<_> = values.into_iter().map(String::from).collect();
            sweep.algorithms.iter().map(move |algorithm| Cell {
                algorithm: algorithm.clone(),
                topology: topology.to_owned(),
                settings: settings.clone(),
                ..Cell::default()
            })
        });
        Self {
            sweep: sweep.clone(),
            cells: cells.collect(),
            failures: vec![],
            broken_assumptions: BTreeMap::new(),
        }
    }

    fn add(
        &mut self,
        index: usize,
        row: &ByteRecord,
        columns: &Columns,
        open: &mut [Distribution],
    ) -> Option<()> {
        let text = |column: usize| text_of_field(&String::from_utf8_lossy(&row[column])).to_owned();
        let cell = &mut self.cells[index];
        cell.runs += 1;
        if cell.motes == 0 {
            cell.motes = parse(&row[columns.motes]).unwrap_or(0.0) as u64;
        }
        if !row[columns.broken_assumptions].is_empty() {
            cell.outside_assumptions += 1;
            if cell.outside_assumptions == 1 {
                let broken = self.broken_assumptions.entry(cell.algorithm.clone());
                broken.or_insert_with(|| text(columns.broken_assumptions));
            }
        }
        if &row[columns.verdict] != b"ok" {
            cell.failed += 1;
            if cell.failed == 1 && self.failures.len() < MOST_QUOTED {
                let (reason, command) = (text(columns.violation), text(columns.command));
                self.failures.push(Failure { cell: index, reason, command });
            }
            return Some(());
        }
        for &(metric, column) in &columns.metrics {
            if !row[column].is_empty() {
                open[metric].add(parse(&row[column])?);
            }
        }
        Some(())
    }

    fn close(&mut self, point: usize, open: &mut [Vec<Distribution>]) {
        let first = point * open.len();
        for (cell, distributions) in self.cells[first..].iter_mut().zip(open) {
            cell.statistics = distributions
                .iter_mut()
                .map(|values| std::mem::take(values).statistics())
                .collect();
        }
    }
}

fn parse(field: &[u8]) -> Option<f64> {
    // Most fields are counts, which need none of the work of reading a float.
    if (1..16).contains(&field.len()) && field.iter().all(u8::is_ascii_digit) {
        return Some(
            field.iter().fold(0u64, |value, digit| value * 10 + u64::from(digit - b'0')) as f64
        );
    }
    str::from_utf8(field).ok()?.parse().ok().filter(|value: &f64| value.is_finite())
}
