//! One scenario of a hunt, and whether it counts as a failure.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use motenet_topologies::Topology;

use super::{Hunt, SEEDS};
use crate::observe::outcome::Violation;
use crate::scenario::Runner;
use crate::search::Failure;
use crate::streams::mix;
use crate::{Entry, Error, Scenario, Simulation, Verdict};

/// An assumption that breaks again within this many other seeds was not broken by chance.
const OTHER_SEEDS: u64 = 30;

/// One scenario of a hunt, and how it ran.
pub struct Trial {
    pub(super) scenario: Scenario,
    /// An error if the scenario cannot run.
    pub(super) result: Result<Run, Error>,
}

#[derive(Clone, Default)]
pub(super) struct Run {
    pub(crate) violation: Option<Violation>,
    /// The assumptions that it broke, without their counts.
    pub(crate) broken: Vec<String>,
    /// Whether it has a violation for which chance, by breaking an assumption, is not to blame.
    pub(crate) has_failed: bool,
    pub(crate) is_undecided: bool,
    /// Its medium, or its daemon.
    pub(crate) medium: String,
    pub(crate) motes: usize,
    pub(crate) events: u64,
}

pub(super) enum Mishap {
    Refused(Error),
    /// Outside any mote's program, where the engine catches none.
    Panic(String),
}

pub(super) fn guarded<T>(action: impl FnOnce() -> Result<T, Error>) -> Result<T, Mishap> {
    let result = catch_unwind(AssertUnwindSafe(action)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        Mishap::Panic(text.or(panic.downcast_ref().copied()).unwrap_or("no message").into())
    });
    result?.map_err(Mishap::Refused)
}

impl Trial {
    pub(super) fn new(
        hunt: &Hunt,
        scenario: Scenario,
        topology: Result<Arc<Topology>, Mishap>,
    ) -> Self {
        let result = match topology.and_then(|topology| guarded(|| hunt.judge(&scenario, topology)))
        {
            Ok(run) => Ok(run),
            Err(Mishap::Refused(error)) => Err(error),
            Err(Mishap::Panic(text)) => {
                let text = format!("a panic outside any mote's events: {text}");
                let violation = Some(Violation { property: "panic", time: 0, mote: None, text });
                Ok(Run {
                    violation,
                    has_failed: true,
                    medium: scenario.medium.kind().to_string(),
                    ..Run::default()
                })
            }
        };
        Self { scenario, result }
    }

    /// Its violation, excused or not.
    pub(super) fn failure(&self) -> Option<Failure> {
        let run = self.result.as_ref().ok()?;
        Some(Failure {
            violation: run.violation.clone()?,
            scenario: self.scenario.clone(),
            schedule: None,
            broken_assumptions: run.broken.clone(),
            motes: run.motes,
        })
    }
}

impl Hunt<'_> {
    /// Fails a trial whose excuse is an assumption that its settings break with other seeds too.
    pub(super) fn test_excuse(&self, trial: &mut Trial) {
        let Ok(run @ Run { violation: Some(_), has_failed: false, .. }) = &mut trial.result else {
            return;
        };
        run.has_failed = (0..OTHER_SEEDS).any(|number| {
            let seed = Some(mix(trial.scenario.seed(), number) % SEEDS);
            let scenario = Scenario { seed, ..trial.scenario.clone() };
            guarded(|| self.judge(&scenario, scenario.load_topology()?))
                .is_ok_and(|again| again.broken.iter().any(|broken| run.broken.contains(broken)))
        });
    }

    fn judge(&self, scenario: &Scenario, topology: Arc<Topology>) -> Result<Run, Error> {
        let (is_foreseen, outcome) = match self.entry {
            Entry::App(app) => {
                let simulation = Simulation::of(app, scenario, topology)?;
                (!simulation.world().broken_assumptions.is_empty(), simulation.run()?)
            }
            // A rule set's assumptions are all about its settings.
            Entry::Rules(_) => (true, self.entry.run(scenario, topology)?),
        };
        // No draw sets out to break an assumption, so these are what the user asked to see.
        let is_asked_for = is_foreseen
            || self.given.round.is_some()
            || outcome.healing.is_some() && !self.bears_faults();
        let is_excused =
            !outcome.broken_assumptions.is_empty() && !is_asked_for && !self.options.strict;
        let has_failed = outcome
            .violation
            .as_ref()
            .is_some_and(|found| !is_excused || matches!(found.property, "panic" | "runaway"));
        let medium = match self.entry.runner(scenario) {
            Runner::Daemon => format!("a {} daemon", scenario.daemon()),
            _ => scenario.medium.kind().to_string(),
        };
        Ok(Run {
            medium,
            is_undecided: outcome.verdict == Verdict::Undecided,
            violation: outcome.violation,
            broken: outcome.broken_assumptions,
            has_failed,
            motes: outcome.motes,
            events: outcome.events,
        })
    }
}
