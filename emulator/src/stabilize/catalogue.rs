//! The rule sets that commands find by name.

use std::sync::Arc;

use motenet_components::stabilizing::{
    AroraGouda, BurnsPachl, BurnsPachlOwnLabel, BurnsPachlPair, FourState, KState, Mutex, Needs,
    RingMutex, Rules, Setting, Shape, ThreeState,
};
use motenet_topologies::Topology;

use super::model::{Bound, bind};
use super::{Error, Model, Network, Parameters};

/// Self-stabilizing algorithms by name.
#[derive(Clone, Default)]
pub struct RuleCatalogue {
    entries: Vec<RuleSet>,
}

/// An entry of a [`RuleCatalogue`].
#[derive(Clone)]
pub struct RuleSet {
    pub name: &'static str,
    pub description: &'static str,
    pub needs: Needs,
    bind: fn(&Setting, &Arc<Network>) -> Result<Bound, &'static str>,
}

impl RuleCatalogue {
    pub fn builtin() -> Self {
        let mut rules = Self::default();
        rules
            .add::<KState>("k-state", "Dijkstra's token ring with K states (--states)")
            .add::<FourState>("four-state", "Dijkstra's token chain with four states")
            .add::<ThreeState>("three-state", "Dijkstra's token ring with three states")
            .insert(RuleSet {
                name: "burns-pachl",
                description: "Burns and Pachl's token ring for a prime number of identical motes",
                needs: <BurnsPachl>::NEEDS,
                bind: |setting, network| match setting.motes {
                    2 => bind::<BurnsPachlPair>(setting, network),
                    _ => bind::<BurnsPachl>(setting, network),
                },
            })
            .add::<BurnsPachlOwnLabel>(
                "burns-pachl-own-label",
                "burns-pachl with a mistake that sample runs miss and `check` finds",
            )
            .add::<AroraGouda>("arora-gouda", "Arora and Gouda's leader and tree (--bound)")
            .add::<RingMutex>("ring-mutex", "arora-gouda elects the leader of a k-state ring")
            .add::<Mutex>("mutex", "k-state along a tour of arora-gouda's tree");
        rules
    }

    /// Adds `R`, in place of any rule set of that name.
    pub fn add<R: Rules>(&mut self, name: &'static str, description: &'static str) -> &mut Self {
        self.insert(RuleSet { name, description, needs: R::NEEDS, bind: bind::<R> })
    }

    fn insert(&mut self, entry: RuleSet) -> &mut Self {
        self.entries.retain(|other| other.name != entry.name);
        self.entries.push(entry);
        self
    }

    pub fn iter(&self) -> impl Iterator<Item = &RuleSet> {
        self.entries.iter()
    }

    /// The rule set of this name, in any letter case.
    pub fn find(&self, name: &str) -> Option<&RuleSet> {
        self.iter().find(|entry| entry.name.eq_ignore_ascii_case(name))
    }

    /// As [`Self::find`], but the error suggests a name.
    pub fn get(&self, name: &str) -> Result<&RuleSet, Error> {
        self.find(name).ok_or_else(|| {
            let names = self.iter().map(|entry| entry.name);
            let distance = |known: &&str| strsim::damerau_levenshtein(known, &name.to_lowercase());
            let hint = match names.min_by_key(distance).filter(|known| distance(known) <= 2) {
                Some(known) => format!("did you mean `{known}`?"),
                None => {
                    let names: Vec<_> = self.iter().map(|entry| entry.name).collect();
                    format!("there are {}", names.join(", "))
                }
            };
            Error::UnknownAlgorithm { name: name.into(), hint }
        })
    }
}

impl RuleSet {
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
        ];
        words.into_iter().filter(|(holds, _)| *holds).map(|(_, word)| word).collect()
    }

    /// The rule set on one network. `ids` are in mote order, which on a ring is that of travel.
    pub fn on(
        &self,
        topology: &Topology,
        ids: Vec<u32>,
        parameters: Parameters,
    ) -> Result<Model, Error> {
        if ids.len() != topology.len() {
            return Err(Error::Count { what: "ids", given: ids.len(), motes: topology.len() });
        }
        let unsuitable = |reason: String| Error::Unsuitable { algorithm: self.name.into(), reason };
        let network = Arc::new(Network::new(topology, self.needs.shape, ids).map_err(unsuitable)?);
        let motes = network.len() as u32;
        let Parameters { states, bound } = parameters;
        let setting =
            Setting { motes, bound: bound.unwrap_or(motes), states, ..Setting::default() };
        let bound = (self.bind)(&setting, &network).map_err(|reason| unsuitable(reason.into()))?;
        let model = Model::new(self, network, setting, bound);
        for (given, name) in [(parameters.states, "K"), (parameters.bound, "B")] {
            if given.is_some() && !model.parameters().contains_key(name) {
                return Err(unsuitable(format!("it has no parameter {name}")));
            }
        }
        Ok(model)
    }
}
