//! Repeats jobs, and holds their times against targets.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use tempfile::TempDir;

use crate::job::{Job, Timing};

const MOST_RUNS: usize = 7;
/// No further run of a lone job starts once they have taken this long together.
const PATIENCE_SECONDS: f64 = 6.0;
/// The same for pairs, once there have been the fewest.
const PAIRS_PATIENCE_SECONDS: f64 = 20.0;
const FEWEST_PAIRS: usize = 3;

pub struct Bench {
    folder: TempDir,
    missed: Vec<String>,
}

/// The timings of two jobs that ran in turns.
pub struct Pairs(Vec<[Timing; 2]>);

impl Pairs {
    /// The median and the range of something that each pair gives.
    pub fn figure(&self, of_pair: impl Fn(&Timing, &Timing) -> f64) -> Figure {
        let mut values = Vec::from_iter(self.0.iter().map(|[one, other]| of_pair(one, other)));
        values.sort_by(f64::total_cmp);
        let last = values.len() - 1;
        let value = values[last / 2].midpoint(values[last.div_ceil(2)]);
        Figure { value, range: Some([values[0], values[last]]).filter(|it| it[0] < it[1]) }
    }

    /// How many times as fast the first job is.
    pub fn times(&self) -> Figure {
        self.figure(Timing::times)
    }
}

#[derive(Clone, Copy)]
pub struct Figure {
    pub value: f64,
    range: Option<[f64; 2]>,
}

impl From<f64> for Figure {
    fn from(value: f64) -> Self {
        Self { value, range: None }
    }
}

impl Bench {
    pub fn new() -> Self {
        Self { folder: TempDir::new().expect("a temporary folder"), missed: Vec::new() }
    }

    /// Where commands run, and inputs belong.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Times `motenet` with these arguments, which are split at spaces.
    pub fn motenet(&mut self, arguments: &str) -> Timing {
        self.best_of(Job::motenet(arguments))
    }

    /// Times a call of the library.
    pub fn library<T>(&mut self, label: &str, call: impl FnMut() -> T) -> Timing {
        self.best_of(Job::library(label, call))
    }

    fn best_of(&mut self, mut job: Job<'_>) -> Timing {
        let runs = repeat(1, PATIENCE_SECONDS, || job.run(self.folder()));
        let best = runs.into_iter().min_by(|a, b| a.seconds.total_cmp(&b.seconds));
        let best = best.expect("there is a run");
        best.print(&job.label);
        best
    }

    /// Runs two jobs in turns, so that a change in the machine's load touches both.
    pub fn pairs(&mut self, mut jobs: [Job<'_>; 2]) -> Pairs {
        let run = || jobs.each_mut().map(|job| job.run(self.folder()));
        let pairs = repeat(FEWEST_PAIRS, PAIRS_PATIENCE_SECONDS, run);
        for (side, job) in jobs.iter().enumerate() {
            let mut runs = Vec::from_iter(pairs.iter().map(|pair| &pair[side]));
            runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
            runs[runs.len() / 2].print(&job.label);
        }
        Pairs(pairs)
    }

    /// The same for a job and a program in `$PEERS`. The lack of that counts as a missed target.
    pub fn beside(&mut self, ours: Job<'_>, peer: &str) -> Option<Pairs> {
        let mut words = peer.split(' ');
        let program =
            PathBuf::from(std::env::var_os("PEERS").unwrap_or_default()).join(words.next()?);
        let Ok(program) = program.canonicalize() else {
            self.missed.push(format!("`{peer}` is not in $PEERS"));
            return None;
        };
        Some(self.pairs([ours, Job::command(peer, program, words)]))
    }

    /// Copies a public file from `../shared` to `name` in the folder. Its lack counts as a missed target.
    pub fn copy_shared(&mut self, file: &str, name: &str) -> bool {
        let shared = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared");
        fs::copy(shared.join(file), self.folder().join(name))
            .inspect_err(|error| self.missed.push(format!("../shared/{file}: {error}")))
            .is_ok()
    }

    /// Prints a figure that has no target.
    pub fn figure(&mut self, what: &str, figure: impl Into<Figure>) {
        let Figure { value, range } = figure.into();
        let range = range.map(|[least, most]| format!(", from {least:.2} to {most:.2}"));
        println!("{value:>10.2}    {what}{}", range.unwrap_or_default());
    }

    pub fn at_least(&mut self, what: &str, figure: impl Into<Figure>, target: f64) {
        let figure = figure.into();
        self.target(&format!("{what} (at least {target})"), figure, figure.value >= target);
    }

    pub fn at_most(&mut self, what: &str, figure: impl Into<Figure>, target: f64) {
        let figure = figure.into();
        self.target(&format!("{what} (at most {target})"), figure, figure.value <= target);
    }

    fn target(&mut self, what: &str, figure: Figure, is_met: bool) {
        self.figure(&format!("{what}: {}", if is_met { "met" } else { "MISSED" }), figure);
        if !is_met {
            self.missed.push(format!("{what}: {:.2}", figure.value));
        }
    }

    pub fn conclude(self) -> ExitCode {
        self.missed.iter().for_each(|missed| println!("missed: {missed}"));
        if self.missed.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}

fn repeat<T>(fewest: usize, patience: f64, mut run: impl FnMut() -> T) -> Vec<T> {
    let start = Instant::now();
    let goes_on = |&done: &usize| done < fewest || start.elapsed().as_secs_f64() < patience;
    (0..MOST_RUNS).take_while(goes_on).map(|_| run()).collect()
}
