//! The statistics of each cell, read from `runs.csv` in one pass.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use csv::ByteRecord;

use super::cell::Cell;
use super::dimensions::amount;
use super::failures::{Failure, Failures};
use super::manifest::Manifest;
use super::prominence;
use super::rows::{RUNS, Rows};
use super::theory::Theory;
use crate::groups::sorted_by;
use crate::statistics::Distribution;
use crate::sweep::{METRICS, Metric, Place, Shown, Sweep, columns};
use crate::table::text_of_field;
use crate::text::strings;
use crate::{Error, Result};

/// A summary lists this many broken assumptions.
const MOST_ASSUMPTIONS: usize = 100;
/// A cell names this many of the motes that die first.
const MOST_MOTES: usize = 3;
/// Each metric of each cell keeps this many blocks of seeds for paired comparisons, and fewer in a huge sweep.
const MOST_BLOCKS: usize = 64;
const FEWEST_BLOCKS: usize = 16;
const BLOCKS_OF_ALL_CELLS: usize = 1 << 18;

/// The columns that every `runs.csv` has, and those that earlier releases may lack.
const NEEDED: [&str; 6] =
    ["motes", "seed", "verdict", "violation", "broken_assumptions", "command"];
const NEWER: [&str; 12] = [
    "ids",
    "property",
    "cold_violation",
    "first_to_die_name",
    "lifetime_conditions",
    "components",
    "links",
    "leaders",
    "deaths",
    "run_length",
    "frames",
    "frames_per_hour",
];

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
    metrics: Vec<Column>,
    newer: [Option<usize>; NEWER.len()],
    needed: [usize; NEEDED.len()],
    blocks: usize,
}

/// Where a metric's values come from.
struct Column {
    name: Arc<str>,
    index: usize,
    /// By algorithm: whether it is a count, which a run that never adds to it leaves blank.
    is_count: Vec<bool>,
    source: Source,
}

#[derive(Clone, Copy)]
enum Source {
    Field,
    /// The length of the run.
    Length,
    /// The field per hour, in a run that goes on until it is stopped. Energy under `--duration` outlasts a single
    /// election too.
    Rate {
        outlasts_election: bool,
    },
}

/// What is gathered of a cell until its last row.
#[derive(Clone, Default)]
struct Open {
    distributions: Vec<Distribution>,
    first_to_die: BTreeMap<String, u64>,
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
            let mut metric = Metric::reported(name, theories[0].is_rules);
            metric.is_total = manifest.counts.values().any(|counts| counts.contains(name));
            metrics.push(metric);
        }
        let metrics = Metric::with_rates(&metrics);
        let columns = Columns::of(&header, &metrics, manifest)
            .ok_or_else(|| fault(1, "a column is missing"))?;

        let (mut summary, grid) = (Self::blank(sweep, metrics), sweep.grid());
        let algorithms = sweep.algorithms.len();
        let distributions = vec![Distribution::default(); columns.metrics.len()];
        let mut open = vec![Open { distributions, ..Open::default() }; algorithms];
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
                summary.close(open_point, &mut open, &columns);
                open_point = place.point;
            }
            let added = summary.add(place, &row, &columns, &mut open[place.algorithm]);
            added.ok_or_else(|| fault(line, "expected a number"))?;
        }
        summary.close(open_point, &mut open, &columns);
        let are_elections = theories.iter().all(|it| !it.is_app && it.claims.is_some());
        prominence::arrange(&mut summary.metrics, &summary.cells, sweep, are_elections);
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
        self.any_metric(name).filter(|metric| metric.shown != Shown::File)
    }

    /// The metric of this name, if some run has it.
    pub(crate) fn any_metric(&self, name: &str) -> Option<&Metric> {
        self.metrics.iter().find(|metric| metric.name == name)
    }

    /// `messages` or `frames` of one election, which is not their total where runs go on after it.
    pub(crate) fn cost(&self, name: &str) -> Option<&Metric> {
        ["_per_election", "_to_elect", ""]
            .iter()
            .find_map(|end| self.metric(&format!("{name}{end}")))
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

    fn add(
        &mut self,
        place: Place,
        row: &ByteRecord,
        columns: &Columns,
        open: &mut Open,
    ) -> Option<()> {
        let index = place.point * self.sweep.algorithms.len() + place.algorithm;
        let text = |field: &[u8]| text_of_field(&String::from_utf8_lossy(field)).to_owned();
        let [motes, seed, verdict, violation, broken, command] =
            columns.needed.map(|column| &row[column]);
        let [
            ids,
            property,
            cold_violation,
            first_to_die,
            conditions,
            counts @ ..,
            length,
            frames,
            hourly,
        ] = columns.newer.map(|column| column.map_or(&[][..], |column| &row[column]));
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
        if !first_to_die.is_empty() {
            *open.first_to_die.entry(text(first_to_die)).or_default() += 1;
        }
        if !conditions.is_empty() && cell.lifetime_conditions.is_empty() {
            cell.lifetime_conditions = text(conditions);
        }

        // Rows of earlier releases give their length only through their frames per hour.
        let seconds = match length {
            [] => parse(frames).zip(parse(hourly)).map(|(frames, hourly)| 3600.0 * frames / hourly),
            _ => parse(length),
        };
        let seconds = seconds.filter(|seconds| seconds.is_normal());
        let block = (place.seed % columns.blocks as u64) as usize;
        for (column, values) in columns.metrics.iter().zip(&mut open.distributions) {
            let total = || match &row[column.index] {
                [] => Some(column.is_count[place.algorithm].then_some(0.0)),
                field => parse(field).map(Some),
            };
            let value = match column.source {
                Source::Field => total()?,
                Source::Length => seconds,
                Source::Rate { outlasts_election: false } if hourly.is_empty() => None,
                Source::Rate { .. } => total()?.zip(seconds).map(|(all, time)| 3600.0 * all / time),
            };
            value.into_iter().for_each(|value| values.add(block, value));
        }
        Some(())
    }

    fn close(&mut self, point: usize, open: &mut [Open], columns: &Columns) {
        let reelect = self.sweep.settings.keys().position(|key| key == "reelect");
        for (cell, open) in self.cells[point * open.len()..].iter_mut().zip(open) {
            for (Column { name, .. }, values) in columns.metrics.iter().zip(&mut open.distributions)
            {
                let found = std::mem::take(values).statistics(columns.blocks);
                cell.statistics.extend(found.map(|found| (name.clone(), found)));
            }
            cell.statistics.shrink_to_fit();
            // Rows of earlier releases have no period but that of the setting.
            let setting = reelect.and_then(|index| amount(&cell.settings[index]));
            cell.period = cell.worst("election_period").or(setting);
            let first_to_die = std::mem::take(&mut open.first_to_die);
            cell.runs_with_a_first_death = first_to_die.values().sum();
            let motes = sorted_by(&Vec::from_iter(&first_to_die), &|(_, &runs)| -(runs as f64));
            cell.first_to_die.extend(motes.iter().take(MOST_MOTES).map(|it| (it.0.clone(), *it.1)));
        }
    }
}

impl Columns {
    fn of(header: &[String], metrics: &[Metric], manifest: &Manifest) -> Option<Self> {
        let (sweep, grid) = (&manifest.sweep, manifest.sweep.grid());
        let find = |name: &str| header.iter().position(|column| column == name);
        let mut needed = [0; NEEDED.len()];
        for (column, name) in needed.iter_mut().zip(&NEEDED) {
            *column = find(name)?;
        }
        let column = |metric: &Metric| {
            let source = metric.rate_of.as_deref().unwrap_or(&metric.name);
            let counts = |name| manifest.counts.get(name).is_some_and(|it| it.contains(source));
            Some(Column {
                name: (*metric.name).into(),
                index: find(source)?,
                is_count: sweep.algorithms.iter().map(counts).collect(),
                source: match metric.rate_of {
                    Some(_) => Source::Rate {
                        outlasts_election: source == "energy" && sweep.has("duration"),
                    },
                    None if source == "run_length" => Source::Length,
                    None => Source::Field,
                },
            })
        };
        let blocks = BLOCKS_OF_ALL_CELLS / (grid.points * grid.algorithms) as usize;
        Some(Self {
            metrics: metrics.iter().filter_map(column).collect(),
            newer: NEWER.map(find),
            needed,
            blocks: blocks.clamp(FEWEST_BLOCKS, MOST_BLOCKS).min(grid.seeds as usize),
        })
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
