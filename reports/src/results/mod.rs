//! From a sweep to its results folder: `runs.csv`, then the summary, the charts and `report.html`.

mod analysis;
mod answer;
mod cell;
mod dimensions;
mod failures;
mod figures;
mod flaw;
mod folder;
mod guess;
mod manifest;
mod maps;
mod merge;
mod migration;
mod plain;
mod prominence;
mod report;
mod rows;
mod runs_file;
mod summary;
mod tables;
mod theory;
mod wording;
mod worst;

use std::fs;
use std::path::{Path, PathBuf};

use motenet_emulator::Catalogue;
use serde_json::{Value, json};

use analysis::Analysis;
use answer::Answer;
use dimensions::Dimensions;
use folder::{Files, Folder};
use guess::Guessed;
use manifest::Manifest;
use merge::Parts;
use report::Report;
use summary::Summary;
use theory::Theory;

use crate::sweep::{METRICS, Metric, Resources, Scheduler, Shard, Sweep};
use crate::table::read_csv;
use crate::text::strings;
use crate::{Error, Result, pool};

const REPORT: &str = "report.html";
const DOCUMENTS: [&str; 4] = ["summary.csv", "summary.md", "summary.tex", REPORT];

/// What a command tells its user on the way.
#[derive(Clone, Debug)]
pub enum Notice {
    /// Something worth knowing that is no error.
    Note(String),
    /// How far the runs have come.
    Progress {
        /// The runs that have their row.
        done: u64,
        /// All runs of the sweep or the shard.
        total: u64,
    },
}

/// What receives a command's notices.
pub(crate) type Listener<'a> = &'a dyn Fn(Notice);

/// Runs a sweep, or merges its shards, into a results folder.
///
/// ```
/// use motenet_reports::results::SweepRunner;
/// use motenet_reports::sweep::{Resources, Shard, SweepBuilder};
///
/// let (catalogue, folder) = (&motenet_emulator::Catalogue::builtin(), tempfile::tempdir()?);
/// let mut builder = SweepBuilder::default();
/// builder.set("topologies", &["ring:16"])?;
/// let runner = SweepRunner { catalogue, out: folder.path(), resources: Resources::default(), listener: &|_| {} };
/// let conclusion = runner.compare(&builder.resolve(catalogue)?, Shard::WHOLE)?;
/// assert!(conclusion.text.contains("timeslice, with 16 messages"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
pub struct SweepRunner<'a> {
    /// Where the algorithms are found.
    pub catalogue: &'a Catalogue,
    /// The results folder.
    pub out: &'a Path,
    /// What it may use of the machine.
    pub resources: Resources,
    /// What receives its notes and its progress.
    pub listener: Listener<'a>,
}

/// What a sweep found.
#[derive(Clone, Debug)]
pub struct Conclusion {
    /// Whether every run has the verdict `ok`.
    pub ok: bool,
    /// The summary for a terminal.
    pub text: String,
    /// The file to look at first.
    pub file: PathBuf,
    /// `summary.csv`, of which a shard has none.
    table: Vec<u8>,
}

impl Conclusion {
    /// The verdict, the file, and the rows of `summary.csv` as objects.
    pub fn json(&self) -> Result<Value> {
        let (header, records) = read_csv(&self.table).map_err(Error::input)?;
        let value = |field: &String| match field.as_str() {
            "" => Value::Null,
            _ => field.parse().map_or_else(|_| field.as_str().into(), Value::Number),
        };
        let object = |row: &Vec<String>| Value::from_iter(header.iter().zip(row.iter().map(value)));
        let rows = Value::from_iter(records.iter().map(object));
        let verdict = if self.ok { "ok" } else { "violated" };
        let mut json = json!({ "verdict": verdict, "file": self.file.to_string_lossy() });
        json["summary"] = rows;
        Ok(json)
    }
}

impl SweepRunner<'_> {
    /// Makes those runs of `shard` that the folder still lacks, and reports on them if they are the whole sweep.
    pub fn compare(&self, sweep: &Sweep, shard: Shard) -> Result<Conclusion> {
        let scheduler = Scheduler::new(sweep, self.catalogue, self.resources)?;
        scheduler.notes.iter().for_each(|note| self.note(note.clone()));
        let dimensions = Dimensions::of(sweep, &scheduler.sizes());
        check_charts(&scheduler, &dimensions)?;
        let manifest = Manifest::new(sweep, shard, Guessed::of(&scheduler)?)?;

        let recheck = |old: &Manifest| migration::runs_repeat(self.out, old, &scheduler);
        let (mut folder, mut runs) = Folder::open(self.out, manifest, &recheck, self.listener)?;
        let total = sweep.grid().count_of(shard);
        if runs.rows > 0 {
            let (out, done) = (self.out.display(), runs.rows);
            self.note(format!("{out} already has {done} of these {total} runs"));
        }
        (self.listener)(Notice::Progress { done: runs.rows, total });
        // The first shard makes these, so that merging needs neither the programs nor their input files.
        if shard.number() == 1 {
            let maps = maps::draw(&scheduler, &dimensions)?;
            let mut files = self.encode(&mut maps.into_iter())?;
            let worst =
                worst::measure(&scheduler, &dimensions, &Theory::of_each(sweep, self.catalogue));
            files.extend(worst.map(|text| (worst::FILE.to_owned(), text)));
            folder.write(&files)?;
        }
        scheduler.run(shard, runs.rows, &mut |batch| {
            folder.append(&mut runs, &batch)?;
            (self.listener)(Notice::Progress { done: runs.rows, total });
            Ok(())
        })?;
        self.conclude(&mut folder)
    }

    /// Joins the shards in `folders` into the results that a single run of their sweep would have.
    pub fn merge(&self, folders: &[PathBuf]) -> Result<Conclusion> {
        let parts = Parts::gather(folders, self.out)?;
        let mut manifest = parts.manifest(self.listener);
        let carried = read_carried(parts.first_folder(), &manifest)?;
        manifest.reset_files();
        let (mut folder, mut runs) =
            Folder::open(self.out, manifest, &|_| Ok(false), self.listener)?;
        folder.write(&carried)?;
        parts.copy_to(&mut folder, &mut runs)?;
        self.conclude(&mut folder)
    }

    /// Reads `runs.csv`, and writes all that follows from it, unless it is only a shard.
    fn conclude(&self, folder: &mut Folder) -> Result<Conclusion> {
        let manifest = &folder.manifest.clone();
        let (sweep, shard) = (&manifest.sweep, manifest.shard);
        let theories = Theory::of_each(sweep, self.catalogue);
        let summary = &Summary::read(self.out, manifest, &theories)?;
        let sizes = summary.cells.chunks(summary.cells.len() / sweep.topologies.len());
        let sizes: Vec<_> =
            sizes.map(|cells| cells.iter().map(|cell| cell.motes).max().unwrap_or(0)).collect();
        let dimensions = Dimensions::of(sweep, &sizes);
        let mut analysis = Analysis {
            summary,
            dimensions,
            theories,
            worst_orders: Vec::new(),
            guessed: manifest.guessed,
        };
        let ok = summary.total(|cell| cell.failed) == 0;
        if shard != Shard::WHOLE {
            let mut text = wording::warnings::about_the_network(&analysis);
            text.push(format!(
                "Shard {shard} is done, for `motenet merge` to join with the others."
            ));
            let text = plain::lines(text) + &plain::verdicts(&analysis);
            return Ok(Conclusion { ok, text, file: self.out.join(rows::RUNS), table: Vec::new() });
        }

        let mut pictures = read_carried(self.out, manifest)?;
        if let Some((name, text)) = pictures.iter().find(|(name, _)| name == worst::FILE) {
            analysis.worst_orders = worst::read(&self.out.join(name), text)?;
        }
        let figures = figures::draw(&analysis, &|note| self.note(note))?;
        let mut files =
            self.encode(&mut figures.iter().map(|it| (it.name.clone(), it.sheet.picture())))?;
        pictures.extend(files.iter().filter(|(name, _)| name.ends_with(".svg")).cloned());
        let program = self.catalogue.command();
        let (analysis, answer) = (&analysis, &Answer::of(&analysis));
        let (figures, pictures) = (&figures[..], &pictures);
        let report = Report { analysis, answer, manifest, figures, pictures, program };
        let (table, [markdown, latex]) =
            (tables::summary_csv(analysis), plain::documents(analysis, answer));
        let documents = [table.clone(), markdown.into(), latex.into(), report.html().into()];
        for (name, text) in DOCUMENTS.iter().zip(documents) {
            files.push((name.to_string(), text));
        }
        files.extend(tables::growth_csv(analysis).map(|text| ("growth.csv".to_owned(), text)));
        folder.write(&files)?;
        Ok(Conclusion {
            ok,
            text: plain::terminal(analysis, answer),
            file: self.out.join(REPORT),
            table,
        })
    }

    /// Encodes pictures in every format, on all cores.
    fn encode(&self, pictures: &mut dyn Iterator<Item = maps::Named>) -> Result<Files> {
        let mut files = Files::new();
        let encode = |(name, picture): maps::Named| folder::picture_files(&name, &picture);
        pool::in_order(self.resources.threads, pictures, encode, |own: Result<_>| {
            own.map(|own| files.extend(own))
        })?;
        Ok(files)
    }

    fn note(&self, text: String) {
        (self.listener)(Notice::Note(text));
    }
}

/// Refuses a mistaken chart before any work is done. What programs report is learnt from one run of each.
fn check_charts(scheduler: &Scheduler, dimensions: &Dimensions) -> Result<()> {
    for request in &scheduler.sweep.charts {
        figures::resolve(dimensions, request)?;
        let mut known = Metric::with_rates(METRICS);
        let has_it =
            |known: &[Metric]| known.iter().any(|metric| metric.is_called(&request.metric));
        for algorithm in 0..scheduler.sweep.algorithms.len() {
            if !has_it(&known)
                && let Ok(outcome) =
                    scheduler.run_once(algorithm, &scheduler.setup(0, algorithm)?.scenario)
            {
                for name in outcome.metrics.keys() {
                    let mut metric = Metric::reported(name, false);
                    metric.is_total = outcome.tallies.contains_key(name);
                    known.extend(Metric::with_rates(&[metric]));
                }
            }
        }
        if !has_it(&known) {
            let names = strings(known.iter().map(|metric| &metric.name));
            return Err(Error::unknown("metric", &request.metric, &names));
        }
    }
    Ok(())
}

/// Whether the first shard makes this file, and `merge` carries it over.
fn is_carried(name: &str) -> bool {
    let is_map = maps::KINDS.iter().any(|kind| name.starts_with(kind.prefix));
    let is_drawing =
        name.strip_prefix(maps::NETWORK).is_some_and(|rest| rest.starts_with(['.', '-']));
    (is_map || is_drawing || name == worst::FILE) && folder::plain_name(name) == name
}

fn read_carried(folder: &Path, manifest: &Manifest) -> Result<Files> {
    let mut files = Files::new();
    for name in &manifest.files {
        let path = folder.join(name);
        if is_carried(name) && path.exists() {
            files.push((name.clone(), fs::read(&path).map_err(Error::reading(&path))?));
        }
    }
    Ok(files)
}
