//! Counts the scenarios of a hunt, and decides when it ends.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use serde::Serialize;

use super::Trial;
use super::trial::Mishap;
use crate::Error;
use crate::search::Failure;

/// When this many scenarios are refused and none has run, it is the given settings that are wrong.
const HOPELESS: u64 = 300;
/// A violation is excused if chance broke an assumption, but only once, and once more for each so
/// many runs.
const RUNS_PER_EXCUSE: u64 = 10_000;

/// What a hunt came to.
pub type Report = crate::search::Report<Figures>;

/// What a hunt has run.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Figures {
    /// The scenarios that ran, up to and including the one that failed.
    pub runs: u64,
    /// How many of them ran on each medium, or under each daemon.
    pub runs_by_medium: BTreeMap<String, u64>,
    /// How many of them had faults.
    pub runs_with_faults: u64,
    /// How many of them ended before their verdict was known, as a rule set's may.
    pub undecided: u64,
    /// Of all runs together.
    pub events: u64,
    /// The runs that broke any assumption.
    pub apart: Broken,
    /// The runs that broke each assumption.
    pub by_assumption: BTreeMap<String, Broken>,
    /// The scenarios that could not run, as where a given fault names a mote that they lack.
    pub refused: u64,
    /// Why the first of them could not.
    pub first_refusal: Option<String>,
    /// For each setting that was not given and was drawn: in how many runs.
    pub drawn: BTreeMap<String, u64>,
    /// Each setting that the program takes, and that was neither given nor drawn, with the reason.
    pub left_out: BTreeMap<String, &'static str>,
    /// The drawn settings that the shrunk failure still has, besides its network, ids and seed.
    pub drawn_in_failure: Vec<String>,
    /// Whether the time limit ended the search, or the shrinking.
    pub timed_out: bool,
    /// The failure as it was first found.
    #[serde(skip)]
    pub original: Option<Failure>,
}

/// Runs in which an assumption was broken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Broken {
    /// How many there were.
    pub runs: u64,
    /// Those of them that had a violation.
    pub violated: u64,
}

impl Report {
    /// Counts the next trial. It breaks with a failure, or when no scenario can run.
    #[doc(hidden)]
    pub fn add(&mut self, mut trial: Trial) -> ControlFlow<Result<(), Error>> {
        let run = match &trial.result {
            Ok(run) => run,
            Err(Mishap::OutOfTime | Mishap::Panic(_)) => return ControlFlow::Continue(()),
            Err(Mishap::Refused(error)) => {
                self.refused += 1;
                let first = self.first_refusal.get_or_insert_with(|| error.to_string()).clone();
                return match self.runs == 0 && self.refused == HOPELESS {
                    true => ControlFlow::Break(Err(Error::Setting(first))),
                    false => ControlFlow::Continue(()),
                };
            }
        };
        self.runs += 1;
        trial.settings.drain(..).for_each(|key| *self.drawn.entry(key).or_default() += 1);
        *self.runs_by_medium.entry(run.medium.clone()).or_default() += 1;
        self.runs_with_faults += u64::from(trial.scenario.has_faults());
        self.undecided += u64::from(run.is_undecided);
        self.events += run.events;
        let count = |broken: &mut Broken| {
            broken.runs += 1;
            broken.violated += u64::from(run.violation.is_some());
        };
        if !run.broken.is_empty() {
            count(&mut self.apart);
        }
        for assumption in &run.broken {
            count(self.by_assumption.entry(assumption.clone()).or_default());
        }
        let is_too_often = self.apart.violated > 1 + self.runs / RUNS_PER_EXCUSE;
        self.original = trial.failure().filter(|_| run.has_failed || is_too_often);
        if self.original.is_some() { ControlFlow::Break(Ok(())) } else { ControlFlow::Continue(()) }
    }
}
