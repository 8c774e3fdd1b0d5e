//! The statistics of each cell, read from `runs.csv` in one pass.

use std::path::Path;
use std::sync::Arc;

use csv::ByteRecord;

use super::failures::{Failure, Failures};
use super::manifest::Manifest;
use super::rows::{RUNS, Rows};
use super::theory::Theory;
use crate::statistics::{Distribution, Statistics};
use crate::sweep::{METRICS, Metric, Shown, Sweep, Topic, columns};
use crate::table::text_of_field;
use crate::text::strings;
use crate::{Error, Result};

/// A summary lists this many broken assumptions.
const MOST_ASSUMPTIONS: usize = 100;

/// The columns that every `runs.csv` has, and those that format 1 lacks.
const NEEDED: [&str; 6] =
    ["motes", "seed", "verdict", "violation", "broken_assumptions", "command"];
const NEWER: [&str; 7] =
    ["ids", "property", "cold_violation", "components", "links", "leaders", "deaths"];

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
    statistics: Vec<(Arc<str>, Statistics)>,
}

impl Cell {
    pub(crate) fn statistics(&self, metric: &str) -> Option<&Statistics> {
        self.statistics.iter().find(|(name, _)| **name == *metric).map(|(_, found)| found)
    }

    pub(crate) fn mean(&self, metric: &Metric) -> Option<f64> {
        Some(self.statistics(&metric.name)?.mean)
    }

    /// Whether some run has a value of the metric other than 0.
    pub(crate) fn is_nonzero(&self, metric: &str) -> bool {
        self.statistics(metric).is_some_and(|found| found.min != 0.0 || found.max != 0.0)
    }
}

/// How often an algorithm broke one assumption.
pub(super) struct Broken {
    pub(crate) algorithm: String,
    pub(crate) assumption: String,
    pub(crate) runs: u64,
}

pub(super) struct Summary<'a> {
    pub(crate) sweep: &'a Sweep,
    /// Those that some run has.
    pub(crate) metrics: Vec<Metric>,
    /// Point by point, and within a point in the order of the algorithms.
    pub(crate) cells: Vec<Cell>,
    pub(crate) failures: Failures,
    pub(crate) broken: Vec<Broken>,
}

/// Where the columns are. They are found by name, so that the results of earlier releases open.
struct Columns {
    metrics: Vec<(Arc<str>, usize)>,
    newer: [Option<usize>; NEWER.len()],
    needed: [usize; NEEDED.len()],
}

impl<'a> Summary<'a> {
    pub(crate) fn read(folder: &Path, manifest: &'a Manifest, theories: &[Theory]) -> Result<Self> {
        let (path, sweep) = (folder.join(RUNS), &manifest.sweep);
        let fault = |line: u64, problem: &str| {
            Error::Input(format!("{}:{line}: {problem}", path.display()))
        };
        let unreadable = |error: csv::Error| Error::in_file(&path, &error);
        let header = Rows::open(folder)?.columns;
        let own = columns(sweep, &[]);
        let mut metrics = METRICS.to_vec();
        for name in header.iter().filter(|name| !own.contains(name)) {
            metrics.push(Metric::reported(name, theories[0].is_rules));
        }
        let columns =
            Columns::of(&header, &metrics).ok_or_else(|| fault(1, "a column is missing"))?;

        let (mut summary, grid) = (Self::blank(sweep, metrics), sweep.grid());
        let algorithms = sweep.algorithms.len();
        let mut open = vec![vec![Distribution::default(); columns.metrics.len()]; algorithms];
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
                summary.close(open_point, &mut open, &columns, manifest);
                open_point = place.point;
            }
            let cell = place.point * algorithms + place.algorithm;
            let added = summary.add(cell, &row, &columns, &mut open[place.algorithm]);
            added.ok_or_else(|| fault(line, "expected a number"))?;
        }
        summary.close(open_point, &mut open, &columns, manifest);
        summary.arrange_metrics(theories.iter().all(|it| !it.is_app && it.claims.is_some()));
        Ok(summary)
    }

    /// The sum of something over all cells.
    pub(crate) fn total(&self, of: fn(&Cell) -> u64) -> u64 {
        self.cells.iter().map(of).sum()
    }

    /// The cells of each point.
    pub(crate) fn points(&self) -> std::slice::Chunks<'_, Cell> {
        self.cells.chunks(self.sweep.algorithms.len())
    }

    /// The metric of this name, if it is worth showing.
    pub(crate) fn metric(&self, name: &str) -> Option<&Metric> {
        self.metrics.iter().find(|metric| metric.name == name && metric.shown != Shown::File)
    }

    /// `messages` or `frames` of one election, which is not their total where elections repeat.
    pub(crate) fn cost(&self, name: &str) -> Option<&Metric> {
        self.metric(&format!("{name}_per_election")).or_else(|| self.metric(name))
    }

    fn blank(sweep: &'a Sweep, metrics: Vec<Metric>) -> Self {
        let mut cells = Vec::new();
        for point in 0..sweep.grid().points as usize {
            let (topology, values) = sweep.point(point);
            cells.extend(sweep.algorithms.iter().map(|algorithm| Cell {
                algorithm: algorithm.clone(),
                topology: topology.to_owned(),
                settings: strings(&values),
                ..Cell::default()
            }));
        }
        Self { sweep, metrics, cells, failures: Failures::default(), broken: Vec::new() }
    }

    /// Drops the metrics that no run has, and hides those that say nothing or would mislead.
    fn arrange_metrics(&mut self, are_elections: bool) {
        let cells = &self.cells;
        let any = |name: &str, test: fn(&Statistics) -> bool| {
            cells.iter().any(|cell| cell.statistics(name).is_some_and(test))
        };
        let repeats = any("messages_per_election", |_| true);
        let is_calm = !any("recovery_time", |_| true)
            && ["reelect", "mobility"].iter().all(|key| !self.sweep.has(key));
        self.metrics.retain(|metric| any(&metric.name, |_| true));
        for metric in &mut self.metrics {
            let is_zero = !cells.iter().any(|cell| cell.is_nonzero(&metric.name));
            metric.shown = match &*metric.name {
                // A lone mote elects itself with no message, and still gets its chart.
                "messages" if is_zero && any("time", |_| true) => metric.shown,
                // The counters that elections and their stack report are details, not costs to rank by.
                _ if !is_zero && are_elections && metric.topic() == Some(Topic::Own) => {
                    Shown::Chart(Topic::Detail)
                }
                _ if is_zero && metric.topic() == Some(Topic::Own) => Shown::Table(Topic::Own),
                _ if is_zero => Shown::File,
                "messages" | "frames" if repeats => {
                    metric.title += ", over all elections";
                    Shown::Chart(Topic::Detail)
                }
                "leaderless" | "contested" | "share_with_one_leader" if is_calm => {
                    Shown::Table(Topic::Detail)
                }
                "elections" if repeats => Shown::Chart(Topic::Election),
                "components" | "leaders" | "links" if cells.iter().any(|cell| cell.split.0 > 0) => {
                    Shown::Table(Topic::Faults)
                }
                "duty_cycle" if !any("duty_cycle", |found| found.min < 0.999) => Shown::File,
                _ => metric.shown,
            };
        }
    }

    fn add(
        &mut self,
        index: usize,
        row: &ByteRecord,
        columns: &Columns,
        open: &mut [Distribution],
    ) -> Option<()> {
        let text = |field: &[u8]| text_of_field(&String::from_utf8_lossy(field)).to_owned();
        let [motes, seed, verdict, violation, broken, command] =
            columns.needed.map(|column| &row[column]);
        let [ids, property, cold_violation, counts @ ..] =
            columns.newer.map(|column| column.map_or(&[][..], |column| &row[column]));
        let [components, links, leaders, deaths] =
            counts.map(|field| parse(field).unwrap_or(0.0) as u64);
        let cell = &mut self.cells[index];
        if cell.ids.is_empty() {
            (cell.ids, cell.motes) = (text(ids), parse(motes)? as u64);
        }
        if verdict == b"skipped" {
            cell.skipped.get_or_insert_with(|| text(violation));
            return Some(());
        }
        cell.runs += 1;
        if components > 1 {
            cell.split = (cell.split.0 + 1, cell.split.1.max([components, links, leaders]));
        }
        if deaths > 0 {
            cell.deaths = (cell.deaths.0 + 1, cell.deaths.1.max(deaths));
        }
        if !broken.is_empty() {
            cell.outside_assumptions += 1;
            text(broken)
                .split("; ")
                .for_each(|each| count_broken(&mut self.broken, &cell.algorithm, each));
        }
        let failure = |kind, reason, command| Failure {
            cell: index,
            runs: 1,
            reason,
            command,
            kind: text(kind),
            seeds: vec![text(seed)],
        };
        if verdict != b"ok" {
            cell.failed += 1;
            let kind = if property.is_empty() { violation } else { property };
            self.failures.add(failure(kind, text(violation), text(command)));
            return Some(());
        } else if !cold_violation.is_empty() {
            cell.failed_cold += 1;
            let reason = format!("only from a cold start: {}", text(cold_violation));
            self.failures.add(failure(b"cold", reason, text(command) + " --cold"));
        }
        for ((_, column), values) in columns.metrics.iter().zip(open) {
            if !row[*column].is_empty() {
                values.add(parse(&row[*column])?);
            }
        }
        Some(())
    }

    fn close(
        &mut self,
        point: usize,
        open: &mut [Vec<Distribution>],
        columns: &Columns,
        manifest: &Manifest,
    ) {
        for (cell, distributions) in self.cells[point * open.len()..].iter_mut().zip(open) {
            let counts = manifest.counts.get(&cell.algorithm);
            for ((name, _), values) in columns.metrics.iter().zip(distributions) {
                if counts.is_some_and(|counts| counts.contains(&**name)) {
                    (values.count()..cell.runs - cell.failed).for_each(|_| values.add(0.0));
                }
                cell.statistics
                    .extend(std::mem::take(values).statistics().map(|found| (name.clone(), found)));
            }
            cell.statistics.shrink_to_fit();
        }
    }
}

impl Columns {
    fn of(header: &[String], metrics: &[Metric]) -> Option<Self> {
        let find = |name: &str| header.iter().position(|column| column == name);
        let mut needed = [0; NEEDED.len()];
        for (column, name) in needed.iter_mut().zip(&NEEDED) {
            *column = find(name)?;
        }
        let found = metrics.iter().filter_map(|it| Some(((*it.name).into(), find(&it.name)?)));
        Some(Self { metrics: found.collect(), newer: NEWER.map(find), needed })
    }
}

fn count_broken(all: &mut Vec<Broken>, algorithm: &str, assumption: &str) {
    let has_room = all.len() < MOST_ASSUMPTIONS;
    match all.iter_mut().find(|it| it.algorithm == algorithm && it.assumption == assumption) {
        Some(known) => known.runs += 1,
        None if has_room => {
            let (algorithm, assumption) = (algorithm.into(), assumption.into());
            all.push(Broken { algorithm, assumption, runs: 1 });
        }
        None => {}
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
