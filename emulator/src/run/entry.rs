//! Whatever a scenario can name.

use std::sync::Arc;

use motenet_topologies::Topology;

use super::stabilize::{Prepared, RuleSet};
use crate::observe::Claims;
use crate::scenario::{Parameter, Runner, Time};
use crate::{Error, Executable, Layout, Outcome, Scenario, Simulation};

/// An entry of a catalogue: a program, or rules.
#[derive(Clone, Copy)]
pub enum Entry<'a> {
    /// An app, or an election under the leader app.
    App(&'a Executable),
    /// A self-stabilizing algorithm.
    Rules(&'a RuleSet),
}

impl Entry<'_> {
    /// As commands take it.
    pub fn name(self) -> &'static str {
        match self {
            Self::App(app) => app.name,
            Self::Rules(rules) => rules.name,
        }
    }

    /// How it runs in a scenario, and so which settings it takes.
    pub fn runner(self, scenario: &Scenario) -> Runner {
        match self {
            Self::App(_) => Runner::App,
            Self::Rules(rules) => rules.runner(scenario),
        }
    }

    /// What it claims, if it is an app that elects a leader.
    pub fn claims(self) -> Option<Claims> {
        if let Self::App(app) = self { app.claims } else { None }
    }

    /// Whether it would obey the setting `key`, beside the scenario's other settings.
    pub fn takes(self, scenario: &Scenario, key: &str) -> bool {
        let why_ignored = match self {
            Self::App(app) => app.why_ignored(scenario, key),
            Self::Rules(rules) => rules.why_ignored(scenario, key),
        };
        self.runner(scenario).takes(key) && why_ignored.is_none()
    }

    /// The time between its heartbeats or elections, if they repeat.
    pub fn period(self, scenario: &Scenario) -> Option<Time> {
        let Self::App(app) = self else { return None };
        app.period(&app.profile(scenario).ok()?).map(Time)
    }

    /// The shortest period that its heartbeats can have, if it has any.
    pub fn shortest_period(self, scenario: &Scenario) -> Option<Time> {
        let Self::App(app) = self else { return None };
        Some(Time((app.heartbeat?.shortest)(&app.profile(scenario).ok()?)))
    }

    /// The parameters that it takes in a scenario.
    pub fn parameters(self, scenario: &Scenario) -> Result<Vec<Parameter>, Error> {
        if let Self::App(app) = self { app.parameters(scenario) } else { Ok(Vec::new()) }
    }

    /// Sets a run up without making it, to see whether it can start, and on which layout.
    pub fn check(self, scenario: &Scenario, topology: Arc<Topology>) -> Result<Arc<Layout>, Error> {
        match self {
            Self::App(app) => Simulation::of(app, scenario, topology).map(|it| it.layout().clone()),
            Self::Rules(rules) => rules.prepare(scenario, topology).map(|it| it.layout),
        }
    }

    /// As [`Self::run`], but where elections repeat it also measures the steady frames per hour and duty cycle.
    pub fn run_with_rates(
        self,
        scenario: &Scenario,
        topology: Arc<Topology>,
    ) -> Result<Outcome, Error> {
        match self {
            Self::App(app) if scenario.reelect.is_some() => {
                let mut simulation = Simulation::of(app, scenario, topology)?;
                simulation.project_rates();
                simulation.run()
            }
            _ => self.run(scenario, topology),
        }
    }

    /// Runs it to the end, on a topology that runs can share.
    pub fn run(self, scenario: &Scenario, topology: Arc<Topology>) -> Result<Outcome, Error> {
        match self {
            Self::App(app) => Simulation::of(app, scenario, topology)?.run(),
            Self::Rules(rules) => match rules.prepare(scenario, topology)? {
                Prepared { simulation: Some(simulation), .. } => simulation.run(),
                under_a_daemon => under_a_daemon.run(scenario, &mut |_| {}),
            },
        }
    }
}
