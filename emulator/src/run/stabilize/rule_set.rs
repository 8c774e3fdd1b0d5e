//! A rule set in the form that runs, whatever its type.

use std::sync::Arc;

use motenet_components::stabilizing::{Local, Needs, Rules, Setting, Shape};
use motenet_topologies::Topology;

use super::messages::{LOCAL_NEEDS, bind_local, local_app, rules_app};
use super::model::{Bound, bind};
use super::{Deployment, Model, Moment, Network};
use crate::engine::Code;
use crate::scenario::{Daemon, Runner};
use crate::{Error, Executable, Layout, Outcome, Scenario};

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
    bind: fn(&Setting, &Arc<Network>) -> Result<Bound, &'static str>,
    /// The rules that take its place on two motes.
    for_two: Option<Box<RuleSet>>,
}

/// A rule set on one network, ready for one run.
pub enum Prepared {
    /// Under a daemon.
    Steps(Arc<Model>, Arc<Layout>),
    /// On emulated motes.
    Messages(Box<Deployment>),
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
            for_two: None,
        }
    }

    /// With other rules for a network of two motes.
    pub(crate) fn or_on_two<R: Rules>(self) -> Self {
        Self { for_two: Some(Box::new(Self::new::<R>(self.name, self.about))), ..self }
    }

    fn on(&self, motes: usize) -> &Self {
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

    /// How it runs in a scenario: over messages if any setting needs links or a clock.
    pub(crate) fn runner(&self, scenario: &Scenario) -> Runner {
        let needs_time = |key: &str| Runner::Messages.takes(key) && !Runner::Daemon.takes(key);
        let is_timed = self.is_local || scenario.entries().iter().any(|(key, _)| needs_time(key));
        if is_timed { Runner::Messages } else { Runner::Daemon }
    }

    /// Sets it up under a daemon or over messages, as the scenario has it.
    pub fn prepare(&self, scenario: &Scenario, topology: Arc<Topology>) -> Result<Prepared, Error> {
        if self.runner(scenario) == Runner::Messages {
            Runner::Messages.check(scenario)?;
            let app = Executable::new(self.name, self.on(topology.len()).code);
            return Ok(Prepared::Messages(Box::new(Deployment::new(
                self, &app, scenario, topology,
            )?)));
        }
        let layout = Layout::new(topology, scenario.ids.as_ref(), scenario.seed())?;
        let model = self.under_a_daemon(scenario, &layout, false)?;
        Ok(Prepared::Steps(Arc::new(model), Arc::new(layout)))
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
        Runner::Daemon.check(scenario)?;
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
        let model = self.bind(network, setting)?;
        // Every network has a bound, which rules may ignore.
        if states.is_some() && !model.parameters().contains_key("K") {
            return Err(self.unsuitable("it has no parameter K"));
        }
        Ok(model)
    }

    pub(super) fn bind(&self, network: Network, setting: Setting) -> Result<Model, Error> {
        let network = Arc::new(network);
        let bound = (self.on(network.len()).bind)(&setting, &network)
            .map_err(|reason| self.unsuitable(reason))?;
        Ok(Model::new(self, network, setting, bound))
    }

    pub(super) fn unsuitable(&self, reason: impl std::fmt::Display) -> Error {
        Error::Unsuitable(format!("{} cannot run here: {reason}", self.name))
    }
}

impl Prepared {
    /// The motes' true states, as the observer sees them.
    pub fn model(&self) -> &Arc<Model> {
        match self {
            Self::Steps(model, _) => model,
            Self::Messages(deployment) => &deployment.model,
        }
    }

    /// The network, as the topology numbers it.
    pub fn layout(&self) -> &Arc<Layout> {
        match self {
            Self::Steps(_, layout) => layout,
            Self::Messages(deployment) => deployment.simulation.layout(),
        }
    }

    /// Has each [`Moment`] hold the frames since the one before.
    pub fn keep_trace(&mut self) {
        if let Self::Messages(deployment) = self {
            deployment.simulation.keep_trace();
        }
    }

    /// Runs until the verdict is known, and shows `observe` every configuration.
    pub fn run(
        self,
        scenario: &Scenario,
        observe: &mut dyn FnMut(&Moment),
    ) -> Result<Outcome, Error> {
        match self {
            Self::Steps(model, layout) => Ok(Outcome {
                ids: layout.order().to_string(),
                components: layout.components().count,
                links: layout.graph().edge_count(),
                ..model.run(scenario, observe)?
            }),
            Self::Messages(deployment) => deployment.run(scenario, observe),
        }
    }
}
