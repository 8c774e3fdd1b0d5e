//! A rule set in the form that runs, whatever its type.

use std::sync::Arc;

use motenet_components::prelude::Micros;
use motenet_components::stabilizing::{Goal, Local, Needs, Rules, Setting, Shape};
use motenet_topologies::Topology;

use super::messages::{self, LOCAL_NEEDS, bind_local, local_app, rules_app};
use super::model::{Bound, bind};
use super::{Model, Moment, Network};
use crate::engine::Code;
use crate::error::refuse;
use crate::scenario::{Daemon, Runner};
use crate::{Error, Executable, Layout, Outcome, Scenario, Simulation};

/// A self-stabilizing algorithm.
#[derive(Clone)]
pub struct RuleSet {
    /// As commands take it.
    pub name: &'static str,
    /// What it is, in a few words.
    pub about: &'static str,
    /// What it assumes and promises.
    pub(crate) needs: Needs,
    /// It is a [`Local`] algorithm under the transformer, and so runs only over messages.
    pub(crate) is_local: bool,
    code: Code,
    pub(super) bind: fn(&Setting, &Arc<Network>) -> Result<Bound, &'static str>,
    /// Whether it is surely the same rules in both settings.
    is_alike_in: fn(&Setting, &Setting) -> bool,
    /// The rules that take its place on two motes.
    for_two: Option<Box<RuleSet>>,
}

/// A rule set on one network, ready for one run.
pub struct Prepared {
    /// The motes' true states, as the observer sees them.
    pub model: Arc<Model>,
    /// The network, as the topology numbers it.
    pub layout: Arc<Layout>,
    /// None under a daemon.
    pub(crate) simulation: Option<Simulation>,
    /// Over messages, the mean time between a mote's turns.
    pub period: Option<Micros>,
}

impl RuleSet {
    pub(crate) fn new<R: Rules>(name: &'static str, about: &'static str) -> Self {
        Self {
            name,
            about,
            needs: R::NEEDS,
            is_local: false,
            code: rules_app::<R>(),
            bind: bind::<R>,
            is_alike_in: |one, other| R::new(one).is_ok_and(|rules| R::new(other) == Ok(rules)),
            for_two: None,
        }
    }

    pub(crate) fn local<L: Local>(name: &'static str, about: &'static str) -> Self {
        Self {
            name,
            about,
            needs: LOCAL_NEEDS,
            is_local: true,
            code: local_app::<L>(),
            bind: bind_local::<L>,
            is_alike_in: |_, _| true,
            for_two: None,
        }
    }

    /// With other rules for a network of two motes.
    pub(crate) fn or_on_two<R: Rules>(self) -> Self {
        Self { for_two: Some(Box::new(Self::new::<R>(self.name, self.about))), ..self }
    }

    pub(super) fn on(&self, motes: usize) -> &Self {
        self.for_two.as_deref().filter(|_| motes == 2).unwrap_or(self)
    }

    /// What it assumes, in a few words each.
    pub fn assumptions(&self) -> Vec<&'static str> {
        let shape = match self.needs.shape {
            Shape::Graph => "any graph",
            Shape::ConnectedGraph => "connected graph",
            Shape::Chain => "line or ring",
            Shape::OneWayRing => "one-way ring",
            Shape::Ring => "two-way ring",
        };
        let Needs { leader, ids, central_daemon, fairness, .. } = self.needs;
        let words = [
            (true, shape),
            (leader, "given leader"),
            (ids, "ids"),
            (central_daemon, "central daemon"),
            (fairness, "weak fairness"),
            (self.is_local, "bounded degree"),
        ];
        words.into_iter().filter(|(holds, _)| *holds).map(|(_, word)| word).collect()
    }

    /// Whether its motes leave out a silent neighbour, and so heal on whatever network is left.
    pub(crate) fn bears_absences(&self) -> bool {
        (self.needs.shape, self.needs.goal) == (Shape::Graph, Goal::Silence)
    }

    /// Whether both ends leave out a link that works one way.
    pub(crate) fn bears_one_way_links(&self) -> bool {
        self.bears_absences() && !self.is_local
    }

    /// Why the setting `key` would change nothing beside the scenario's others, if that is so.
    pub(crate) fn why_ignored(&self, scenario: &Scenario, key: &str) -> Option<&'static str> {
        let usual = Setting { motes: 5, bound: 5, ..Setting::default() };
        let chosen = Setting { states: scenario.rules.states, ..usual };
        let (is_ignored, reason) = match key {
            "round" => (true, "does not work in rounds"),
            "states" => (
                (self.is_alike_in)(&usual, &Setting { states: Some(1000), ..usual }),
                "has no parameter K",
            ),
            "bound" => (
                (self.is_alike_in)(&chosen, &Setting { bound: 1000, ..chosen }),
                "needs no bound on the number of motes",
            ),
            _ => return None,
        };
        is_ignored.then_some(reason)
    }

    /// Refuses the settings that the runner or the rules would ignore.
    fn check(&self, runner: Runner, scenario: &Scenario) -> Result<(), Error> {
        runner.check(scenario)?;
        for (key, _) in scenario.entries() {
            if let Some(reason) = self.why_ignored(scenario, &key) {
                refuse!(Setting, "{} {reason}; leave out --{key}", self.name);
            }
        }
        if scenario.param.iter().any(|given| given.name == "queue") {
            refuse!(
                Setting,
                "{} keeps no queue for a neighbour; leave out --param queue",
                self.name
            );
        }
        Ok(())
    }

    /// How it runs in a scenario: over messages if any setting needs links or a clock.
    pub(crate) fn runner(&self, scenario: &Scenario) -> Runner {
        let needs_time = |key: &str| Runner::Messages.takes(key) && !Runner::Daemon.takes(key);
        let is_timed = self.is_local || scenario.entries().iter().any(|(key, _)| needs_time(key));
        if is_timed { Runner::Messages } else { Runner::Daemon }
    }

    /// Sets it up under a daemon or over messages, as the scenario has it.
    pub fn prepare(&self, scenario: &Scenario, topology: Arc<Topology>) -> Result<Prepared, Error> {
        if self.runner(scenario) == Runner::Messages {
            self.check(Runner::Messages, scenario)?;
            let mut app = Executable::new(self.name, self.on(topology.len()).code);
            app.is_rule_set = true;
            return messages::prepare(self, &app, scenario, topology);
        }
        let layout = Layout::new(topology, scenario.ids.as_ref(), scenario.seed())?;
        let model = Arc::new(self.under_a_daemon(scenario, &layout, false)?);
        Ok(Prepared { model, layout: Arc::new(layout), simulation: None, period: None })
    }

    /// The rule set on a scenario's network, under its daemon, as the checker needs it.
    pub fn model(&self, scenario: &Scenario, topology: Arc<Topology>) -> Result<Model, Error> {
        let layout = Layout::new(topology, scenario.ids.as_ref(), scenario.seed())?;
        self.under_a_daemon(scenario, &layout, true)
    }

    fn under_a_daemon(
        &self,
        scenario: &Scenario,
        layout: &Layout,
        exhaustive: bool,
    ) -> Result<Model, Error> {
        if self.is_local {
            return Err(self.unsuitable(
                "it runs over messages only, where there is no daemon to choose or check",
            ));
        }
        self.check(Runner::Daemon, scenario)?;
        let (mut model, topology) =
            (self.on_layout(scenario, layout, 0, exhaustive)?, layout.topology());
        model.ignores_changes =
            topology.trace().is_some_and(|trace| trace.end() > 0) || topology.movement().is_some();
        Ok(model)
    }

    pub(super) fn on_layout(
        &self,
        scenario: &Scenario,
        layout: &Layout,
        stale_copies: u32,
        exhaustive: bool,
    ) -> Result<Model, Error> {
        let network =
            Network::new(layout, self.needs.shape).map_err(|reason| self.unsuitable(reason))?;
        let (motes, states) = (network.len() as u32, scenario.rules.states);
        let setting = Setting {
            motes,
            bound: scenario.bound.unwrap_or(motes),
            states,
            concurrent: stale_copies > 0,
            stale_copies,
            read_write: scenario.daemon() == Daemon::ReadWrite,
            exhaustive,
        };
        let model = Model::new(self, network, setting)?;
        // Rules for two motes may have no K where the others have.
        if states.is_some() && !model.parameters().contains_key("K") {
            return Err(self.unsuitable("it has no parameter K"));
        }
        Ok(model)
    }

    pub(super) fn unsuitable(&self, reason: impl std::fmt::Display) -> Error {
        Error::Unsuitable(format!("{} cannot run here: {reason}", self.name))
    }
}

impl Prepared {
    /// Has each [`Moment`] hold the frames since the one before.
    pub fn keep_trace(&mut self) {
        self.simulation.iter_mut().for_each(Simulation::keep_trace);
    }

    /// Runs until the verdict is known, and shows `observe` every configuration.
    pub fn run(
        self,
        scenario: &Scenario,
        observe: &mut dyn FnMut(&Moment),
    ) -> Result<Outcome, Error> {
        match self.simulation {
            Some(simulation) => simulation.run_watched(observe),
            None => Ok(Outcome {
                ids: self.layout.order().to_string(),
                components: self.layout.components().count,
                links: self.layout.graph().edge_count(),
                ..self.model.run(scenario, observe)?
            }),
        }
    }
}
