//! A rule set on one network.

use std::collections::BTreeMap;
use std::sync::Arc;

use motenet_components::stabilizing::{Goal, Needs, Rules, Setting};
use motenet_topologies::Graph;

use super::instance::Instance;
use super::messages::{OnMotes, RulesOnMotes};
use super::system::System;
use super::{Network, RuleSet};
use crate::observe::outcome::{Stabilization, Violation};
use crate::scenario::{Daemon, Fairness, Ids, RuleSettings, Script};
use crate::{Error, Outcome, Scenario, Verdict};

/// A rule set on one network, ready to be run or checked.
pub struct Model {
    pub(super) rules: RuleSet,
    network: Arc<Network>,
    pub(super) setting: Setting,
    /// The topology changes over time, which a daemon does not have.
    pub(super) ignores_changes: bool,
    bound: Bound,
}

/// The parts of a model that depend on the type of its rules.
pub(super) struct Bound {
    system: Box<dyn System>,
    on_motes: Box<dyn OnMotes>,
    parameters: BTreeMap<&'static str, u32>,
    broken_assumptions: Box<Assumptions>,
}

/// Lists those that a setting breaks.
type Assumptions = dyn Fn(&Setting) -> Vec<String> + Send + Sync;

pub(super) fn bind<R: Rules>(
    setting: &Setting,
    network: &Arc<Network>,
) -> Result<Bound, &'static str> {
    let rules = R::new(setting)?;
    Ok(bind_with(rules.clone(), setting, network, Box::new(RulesOnMotes(rules))))
}

pub(super) fn bind_with<R: Rules>(
    rules: R,
    setting: &Setting,
    network: &Arc<Network>,
    on_motes: Box<dyn OnMotes>,
) -> Bound {
    let mut parameters = BTreeMap::new();
    rules.parameters(&mut |name, value| _ = parameters.insert(name, value));
    let system = Box::new(Instance::new(rules.clone(), network.clone(), setting.read_write));
    let broken_assumptions = Box::new(move |setting: &Setting| {
        let mut broken = Vec::new();
        rules.broken_assumptions(setting, &mut |assumption| broken.push(assumption.into()));
        if R::NEEDS.central_daemon && setting.concurrent {
            broken.push("neighbours never move at the same moment (the central daemon)".into());
        }
        broken
    });
    Bound { system, on_motes, parameters, broken_assumptions }
}

impl Model {
    pub(super) fn new(rules: &RuleSet, network: Network, setting: Setting) -> Result<Self, Error> {
        let network = Arc::new(network);
        let bound = (rules.on(network.len()).bind)(&setting, &network)
            .map_err(|reason| rules.unsuitable(reason))?;
        Ok(Self { rules: rules.clone(), network, setting, ignores_changes: false, bound })
    }

    /// Its name.
    pub fn algorithm(&self) -> &'static str {
        self.rules.name
    }

    /// What it assumes and promises.
    pub fn needs(&self) -> Needs {
        self.rules.needs
    }

    /// Whether the goal is a token, rather than silence.
    pub fn has_token(&self) -> bool {
        self.rules.needs.goal == Goal::Token
    }

    /// Its motes, as the rules number them.
    pub fn network(&self) -> &Arc<Network> {
        &self.network
    }

    /// The values in use, such as `K` and `B`.
    pub fn parameters(&self) -> &BTreeMap<&'static str, u32> {
        &self.bound.parameters
    }

    /// The fairness that the algorithm assumes.
    pub(crate) fn fairness(&self) -> Fairness {
        if self.rules.needs.fairness { Fairness::Rule } else { Fairness::None }
    }

    /// The algorithm's assumptions that do not hold here.
    pub(crate) fn broken_assumptions(&self, daemon: Daemon, fairness: Fairness) -> Vec<String> {
        let setting = Setting { concurrent: daemon != Daemon::Central, ..self.setting };
        let mut broken = (self.bound.broken_assumptions)(&setting);
        if self.rules.needs.fairness && fairness != Fairness::Rule {
            broken.push("a rule that stays enabled fires in the end (weak fairness)".into());
        }
        if self.ignores_changes {
            broken.push("links stay as they are (a daemon has a trace's mean links, or the motes' first places)".into());
        }
        broken
    }

    /// How far a stale value may travel before it dies.
    pub(super) fn reach(&self) -> u64 {
        (self.network.len() as u64).max(self.parameters().get("B").copied().unwrap_or(0).into())
    }

    /// The motes that act as leaders.
    pub(super) fn leaders(&self, system: &dyn System) -> impl Iterator<Item = u32> {
        self.network.motes().filter(move |&mote| {
            self.network.is_up(mote) && system.belief(mote).is_some_and(|(_, leads)| leads)
        })
    }

    /// Where the rules elect leaders: what is wrong, unless each component agrees on one of its own.
    pub(crate) fn wrong_leaders(&self, system: &dyn System) -> Option<Violation> {
        let network = self.network();
        let beliefs: Vec<_> = network.motes().map(|m| system.belief(m)).collect::<Option<_>>()?;
        let components = Graph::from_edges(network.len(), network.edges()).components().members();
        components.into_iter().filter(|members| network.is_up(members[0])).find_map(|members| {
            let mut leaders = members.iter().filter(|&&mote| beliefs[mote as usize].1);
            let (Some(&leader), None) = (leaders.next(), leaders.next()) else {
                let what = format!("the component of mote {} has none, or several", members[0]);
                return Some(Violation::of_rules("leader", what));
            };
            let id = network.place(leader).id;
            let misled = members.iter().find(|&&mote| beliefs[mote as usize].0 != id)?;
            Some(Violation::of_rules(
                "agreement",
                format!("mote {misled} does not take id {id} for its leader"),
            ))
        })
    }

    /// The scenario that follows `script` from `start`. It holds its network, and writes out the
    /// defaults, so that its file outlives them.
    pub(crate) fn scripted(
        &self,
        (daemon, fairness): (Daemon, Fairness),
        start: Vec<String>,
        script: &Script,
    ) -> Scenario {
        let (network, used) = (self.network(), |name| self.parameters().get(name).copied());
        let topology = match network.is_ring() {
            true => format!("ring:{}", network.len()),
            false => Graph::from_edges(network.len(), network.edges()).spec(),
        };
        let rules = RuleSettings {
            states: used("K"),
            daemon: Some(daemon),
            fairness: Some(fairness),
            start: Some(start.join(" ")),
            script: Some(script.clone()).filter(|script| !script.0.is_empty()),
            steps: script.0.is_empty().then_some(0),
            ..RuleSettings::default()
        };
        let ids = Some(Ids::List(network.ids().into()));
        Scenario { ids, bound: used("B"), rules, ..Scenario::new(self.rules.name, &topology) }
    }

    /// Completes the outcome of a run that ended in the states of `system`.
    pub(super) fn outcome(
        &self,
        system: &dyn System,
        is_settled: bool,
        figures: Stabilization,
        mut outcome: Outcome,
    ) -> Outcome {
        let network = self.network();
        outcome.leaders = self.leaders(system).map(|mote| network.place(mote).id).collect();
        outcome.leaders.sort_unstable();
        outcome.metrics.extend(figures.metrics());
        let (algorithm, parameters) = (self.rules.name, self.parameters().clone());
        Outcome {
            app: algorithm.into(),
            motes: network.len(),
            verdict: match outcome.violation {
                Some(_) => Verdict::Violated,
                None if is_settled => Verdict::Ok,
                None => Verdict::Undecided,
            },
            stabilization: Some(Box::new(Stabilization { algorithm, parameters, ..figures })),
            ..outcome
        }
    }

    pub(super) fn on_motes(&self) -> &dyn OnMotes {
        &*self.bound.on_motes
    }

    /// A fresh set of states.
    pub(crate) fn system(&self) -> Box<dyn System> {
        self.bound.system.fresh()
    }
}
