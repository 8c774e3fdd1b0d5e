//! One scenario of a hunt, and whether it counts as a failure.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use motenet_topologies::Topology;

use super::scope::ONE_WAY;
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
    /// The keys of its settings.
    pub(super) settings: Vec<String>,
    pub(super) result: Result<Run, Mishap>,
}

#[derive(Clone, Default)]
pub(super) struct Run {
    pub(crate) violation: Option<Violation>,
    /// The assumptions that it broke, without their counts.
    pub(crate) broken: Vec<String>,
    /// Whether it has a violation that counts. One does not if chance broke an assumption in that
    /// run.
    pub(crate) has_failed: bool,
    pub(crate) is_undecided: bool,
    /// Its medium, or its daemon.
    pub(crate) medium: String,
    pub(crate) motes: usize,
    pub(crate) events: u64,
}

/// Why a scenario has no result.
pub(super) enum Mishap {
    Refused(Error),
    /// A panic outside the motes' programs, which the engine does not catch.
    Panic(String),
    OutOfTime,
}

impl From<Error> for Mishap {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

pub(super) fn guarded<T>(action: impl FnOnce() -> Result<T, Mishap>) -> Result<T, Mishap> {
    let result = catch_unwind(AssertUnwindSafe(action)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        Mishap::Panic(text.or(panic.downcast_ref().copied()).unwrap_or("no message").into())
    });
    result?
}

impl Trial {
    pub(super) fn new(
        hunt: &Hunt,
        scenario: Scenario,
        topology: Result<Arc<Topology>, Mishap>,
    ) -> Self {
        let result = match topology.and_then(|topology| guarded(|| hunt.judge(&scenario, topology)))
        {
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
            result => result,
        };
        Self { settings: settings_of(&scenario), scenario, result }
    }

    /// The scenario, as it was drawn.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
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

pub(super) fn settings_of(scenario: &Scenario) -> Vec<String> {
    let mut links = (scenario.link_down.iter().map(|fault| &fault.what))
        .chain(scenario.set_loss.iter().flat_map(|fault| &fault.what.target))
        .chain(scenario.set_gain.iter().flat_map(|fault| &fault.what.target));
    let one_way = links.any(|link| link.is_one_way).then(|| ONE_WAY.into());
    scenario.entries().into_iter().map(|(key, _)| key).chain(one_way).collect()
}

impl Hunt<'_> {
    /// A violation is excused if chance broke an assumption. This takes the excuse back if other
    /// seeds break the same one.
    pub(super) fn test_excuse(&self, trial: &mut Trial) {
        let Ok(run @ Run { violation: Some(_), has_failed: false, .. }) = &mut trial.result else {
            return;
        };
        run.has_failed = (0..OTHER_SEEDS).any(|number| {
            let seed = Some(mix(trial.scenario.seed(), number) % SEEDS);
            let scenario = Scenario { seed, ..trial.scenario.clone() };
            !self.deadline.has_passed()
                && guarded(|| self.judge(&scenario, scenario.load_topology()?)).is_ok_and(|again| {
                    again.broken.iter().any(|broken| run.broken.contains(broken))
                })
        });
        if !run.has_failed && self.deadline.has_passed() {
            trial.result = Err(Mishap::OutOfTime);
        }
    }

    fn judge(&self, scenario: &Scenario, topology: Arc<Topology>) -> Result<Run, Mishap> {
        self.deadline.check()?;
        let (is_foreseen, outcome) = match self.entry {
            Entry::App(app) => {
                let simulation = Simulation::of(app, scenario, topology)?;
                (!simulation.world().broken_assumptions.is_empty(), self.deadline.run(simulation)?)
            }
            // A rule set's assumptions are all about its settings.
            Entry::Rules(rules) => {
                (true, self.deadline.run_rules(rules.prepare(scenario, topology)?, scenario)?)
            }
        };
        // No draw breaks an assumption on purpose. So in these cases the user's settings did, and
        // the violation counts.
        let is_asked_for = is_foreseen
            || self.given.round.is_some()
            || outcome.healing.is_some() && !self.bears_faults(scenario);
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
