//! The rows of `runs.csv`.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use motenet_emulator::{Outcome, Verdict};

use super::run::{Nature, Run};
use super::{METRICS, Sweep};
use crate::groups::{filtered, sorted_set};
use crate::table::spreadsheet_text;
use crate::text::strings;

/// The columns before the settings, between those and the metrics, and after the metrics.
const FIRST: [&str; 3] = ["run", "algorithm", "topology"];
const MIDDLE: [&str; 4] = ["ids", "motes", "seed", "verdict"];
const LAST: [&str; 9] = [
    "first_to_die",
    "first_to_die_name",
    "lifetime_conditions",
    "trace_hash",
    "property",
    "violation",
    "cold_violation",
    "broken_assumptions",
    "command",
];

/// By algorithm, the columns that are its counts. A run that never adds to one leaves it blank, for zero.
pub(crate) type Counts = BTreeMap<String, BTreeSet<String>>;

/// Whether every `runs.csv` has this column.
pub(super) fn is_fixed(name: &str) -> bool {
    [&FIRST[..], &MIDDLE, &LAST].iter().any(|names| names.contains(&name))
        || METRICS.iter().any(|metric| metric.name == name)
}

/// The sweep's columns. Any further names in `others` are added as metrics that programs reported.
pub(crate) fn columns(sweep: &Sweep, others: &[String]) -> Vec<String> {
    let mut columns = FIRST.to_vec();
    columns.extend(sweep.settings.keys().filter(|key| *key != "ids").map(|key| sweep.column(key)));
    columns.extend(MIDDLE);
    columns.extend(METRICS.iter().map(|metric| &*metric.name));
    let others = Vec::from_iter(others.iter().map(String::as_str));
    let reported = filtered(&others, &|name| !columns.contains(&name) && !LAST.contains(&name));
    strings([&columns[..], &sorted_set(reported), &LAST].concat())
}

/// The fields that the rows of one point share: the topology, and each setting but `ids`.
pub(super) fn point_fields(sweep: &Sweep, point: usize) -> Vec<String> {
    let (topology, values) = sweep.point(point);
    let mut fields = vec![spreadsheet_text(topology).into_owned()];
    for (_, value) in sweep.settings.keys().zip(values).filter(|(key, _)| *key != "ids") {
        fields.push(spreadsheet_text(value).into_owned());
    }
    fields
}

type Attempt = Result<Outcome, motenet_emulator::Error>;

pub(super) struct Row<'a> {
    pub(crate) run: u64,
    pub(crate) algorithm: &'a str,
    pub(crate) nature: Nature,
    /// The command that repeats it, up to the number of its seed.
    pub(crate) command: Cow<'a, str>,
    pub(crate) seed: u64,
    /// The name in the topology of the mote whose battery runs out first. Its id may differ from seed to seed.
    pub(crate) first_to_die: Option<String>,
    pub(crate) outcome: Attempt,
    /// Whether the algorithm is not meant for this network, which is no failure.
    pub(crate) is_skipped: bool,
    pub(crate) cold: Option<Box<Attempt>>,
}

/// Rows on their way to the file.
pub(crate) struct Batch {
    /// Those of the sweep, with what these runs reported.
    pub(crate) columns: Vec<String>,
    pub(crate) counts: Counts,
    pub(crate) text: Vec<u8>,
    pub(crate) rows: u64,
}

impl Batch {
    /// `fields` and `motes` are those of the rows' point.
    pub(super) fn of(sweep: &Sweep, fields: &[String], motes: usize, rows: &[Row]) -> Self {
        // The metrics that these runs reported, and their columns, in the columns' order.
        let (mut names, mut others, mut counts) = (Vec::new(), Vec::<String>::new(), Counts::new());
        for Row { algorithm, outcome, .. } in rows {
            let Ok(outcome) = outcome else { continue };
            for &name in outcome.metrics.keys() {
                if !names.contains(&name) {
                    let is_taken = is_fixed(name)
                        || sweep.settings.keys().any(|key| sweep.column(key) == name);
                    let column = if is_taken { format!("app.{name}") } else { name.into() };
                    let place = others.partition_point(|other| *other <= column);
                    names.insert(place, name);
                    others.insert(place, column);
                }
            }
            for (name, column) in names.iter().zip(&others) {
                if outcome.tallies.contains_key(name) {
                    counts.entry((*algorithm).to_owned()).or_default().insert(column.clone());
                }
            }
        }
        let mut writer = RowWriter {
            csv: csv::Writer::from_writer(Vec::new()),
            fields,
            motes,
            reported: &names,
            repeats: sweep.has("reelect"),
        };
        rows.iter().try_for_each(|row| writer.write(row)).expect("memory takes any row");
        let text = writer.csv.into_inner().expect("memory takes any row");
        Self { columns: columns(sweep, &others), counts, text, rows: rows.len() as u64 }
    }
}

struct RowWriter<'a> {
    csv: csv::Writer<Vec<u8>>,
    fields: &'a [String],
    motes: usize,
    reported: &'a [&'static str],
    repeats: bool,
}

impl RowWriter<'_> {
    fn write(&mut self, row: &Row) -> csv::Result<()> {
        let Self { csv, repeats, .. } = self;
        let (mut whole, mut fraction) = (itoa::Buffer::new(), ryu::Buffer::new());
        let outcome = row.outcome.as_ref().ok();
        csv.write_field(whole.format(row.run + 1))?;
        csv.write_field(&*spreadsheet_text(row.algorithm))?;
        self.fields.iter().try_for_each(|field| csv.write_field(field))?;
        csv.write_field(outcome.map_or("", |outcome| &outcome.ids))?;
        csv.write_field(whole.format(self.motes))?;
        csv.write_field(whole.format(row.seed))?;
        csv.write_field(match outcome.map(|outcome| outcome.verdict) {
            Some(Verdict::Ok) => "ok",
            Some(Verdict::Violated) => "violated",
            Some(Verdict::Undecided) => "undecided",
            None if row.is_skipped => "skipped",
            None => "error",
        })?;

        let cold = row.cold.as_deref().and_then(|cold| cold.as_ref().ok());
        let cold = cold.filter(|cold| cold.verdict == Verdict::Ok);
        let nature = row.nature;
        let run = outcome.map(|outcome| Run { outcome, cold, repeats: *repeats, nature });
        let measured = METRICS.iter().map(|metric| run.as_ref().and_then(metric.measure));
        let reported = self.reported.iter().map(|name| outcome?.metrics.get(name).copied());
        for value in measured.chain(reported) {
            csv.write_field(match value.filter(|value| value.is_finite()) {
                Some(count) if count as i64 as f64 == count => whole.format(count as i64),
                Some(amount) => fraction.format(amount),
                None => "",
            })?;
        }

        let energy = outcome.and_then(|outcome| outcome.energy.as_ref());
        csv.write_field(energy.and_then(|it| it.first_to_die).map_or("", |id| whole.format(id)))?;
        csv.write_field(&*spreadsheet_text(row.first_to_die.as_deref().unwrap_or_default()))?;
        let conditions = energy.and_then(|energy| energy.lifetime_conditions.as_deref());
        csv.write_field(&*spreadsheet_text(conditions.unwrap_or_default()))?;
        csv.write_field(outcome.map_or("", |outcome| &outcome.trace_hash))?;
        let violation = outcome.and_then(|outcome| outcome.violation.as_ref());
        let texts = [
            violation.map_or("", |violation| violation.property),
            &reason(&row.outcome),
            &row.cold.as_deref().map(reason).unwrap_or_default(),
            &outcome.map(|outcome| outcome.broken_assumptions.join("; ")).unwrap_or_default(),
        ];
        texts.iter().try_for_each(|text| csv.write_field(&*spreadsheet_text(text)))?;
        csv.write_field([&row.command, whole.format(row.seed)].concat())?;
        csv.write_record(None::<&[u8]>)
    }
}

/// Why a run failed. It is empty if the run did not.
fn reason(attempt: &Attempt) -> String {
    match attempt {
        Ok(Outcome { violation: Some(violation), .. }) => violation.text.clone(),
        Ok(Outcome { verdict: Verdict::Ok, .. }) => String::new(),
        Ok(Outcome { explanation: Some(explanation), .. }) => explanation.clone(),
        Ok(_) => "it ended before its verdict was known".to_owned(),
        Err(error) => error.to_string(),
    }
}
