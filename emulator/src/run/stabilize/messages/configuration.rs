//! The motes' true states, on the network that faults have left.

use std::sync::Arc;

use crate::engine::{Motes, World};
use crate::run::stabilize::execution::Execution;
use crate::run::stabilize::system::System;
use crate::run::stabilize::{Model, Network};

const BOUND: &str = "the rules have taken this setting before";

pub(super) struct Configuration {
    /// The rules on the whole network.
    intact: Arc<Model>,
    /// What faults have left of that.
    left: Arc<Network>,
    /// On what is left, if the rules can do without the rest.
    pub(super) execution: Execution,
    seen: Vec<Seen>,
    scratch: Vec<u8>,
}

/// A mote as it was last read.
#[derive(Default)]
struct Seen {
    state: Vec<u8>,
    /// How often it has used the token.
    entries: u64,
    /// Those that it has left, while some links are missing.
    ports: Option<Vec<u32>>,
}

/// What a mote has done since it was last read.
pub(super) struct Step {
    pub(super) mote: u32,
    pub(super) used_token: bool,
    /// A stale cache can make a mote use a token that it does not have.
    pub(super) is_rightful: bool,
}

impl Configuration {
    /// Reads every mote that is up. `intact` is the model of the whole network.
    pub(super) fn read(intact: &Arc<Model>, world: &World, motes: &dyn Motes) -> Self {
        let all: Vec<_> = intact.network().motes().collect();
        let mut left = Network::clone(intact.network());
        survive(&mut left, intact, &all, world);
        let model = model_on(intact, &left);
        let (mut system, goes_without) = (model.system(), !model.network().is_whole());
        let read = |mote| Seen::read(intact, mote, goes_without, &mut *system, world, motes);
        let seen = all.into_iter().map(read).collect();
        let execution = Execution::new(model.network().clone(), system, false);
        Self { intact: intact.clone(), left: Arc::new(left), execution, seen, scratch: Vec::new() }
    }

    /// Reads only around these motes of the layout, where no others have crashed, booted or run.
    pub(super) fn read_around(&mut self, origins: &[u32], world: &World, motes: &dyn Motes) {
        let Self { intact, left, execution, seen, .. } = self;
        let whole = intact.network();
        let mut near: Vec<_> =
            origins.iter().flat_map(|&origin| whole.around(whole.number(origin))).collect();
        near.sort_unstable();
        near.dedup();
        let was_whole = left.is_whole();
        // While the execution shares what is left, changing that would copy it.
        execution.set_network(whole);
        survive(Arc::make_mut(left), intact, &near, world);
        // Every mote's ports are read differently once anything is absent, and a local algorithm's
        // right outputs can only be worked out for the whole network.
        if was_whole || left.is_whole() || intact.rules.is_local {
            *self = Self::read(intact, world, motes);
            return;
        }
        let goes_without = intact.rules.bears_absences();
        if goes_without {
            execution.set_network(left);
        }
        for &mote in &near {
            let system = &mut *execution.system;
            seen[mote as usize] = Seen::read(intact, mote, goes_without, system, world, motes);
        }
        execution.review(near);
    }

    /// The rules on the network of [`Self::execution`].
    pub(super) fn model(&self) -> Arc<Model> {
        model_on(&self.intact, &self.left)
    }

    /// Reads one mote again, by its number in the layout. None if it has done nothing.
    pub(super) fn update(&mut self, origin: u32, motes: &dyn Motes) -> Option<Step> {
        let (mote, program) = (self.left.number(origin), motes.get(origin).1);
        let seen = &mut self.seen[mote as usize];
        self.scratch.clear();
        let entries =
            self.intact.on_motes().read(program, seen.ports.as_deref(), &mut self.scratch);
        let used_token = std::mem::replace(&mut seen.entries, entries) != entries;
        if !used_token && seen.state == self.scratch {
            return None;
        }
        std::mem::swap(&mut seen.state, &mut self.scratch);
        let is_rightful = !used_token || self.execution.holds_token(mote);
        self.execution.system.restore(mote, &seen.state);
        self.execution.follow([mote]);
        Some(Step { mote, used_token, is_rightful })
    }

    pub(super) fn is_legitimate(&self) -> bool {
        self.execution.is_legitimate()
            && (self.left.is_whole() || self.intact.rules.bears_absences())
    }
}

impl Seen {
    /// Reads a mote into `system`. If the rules go without absent neighbours, it leaves out the ports to those.
    fn read(
        intact: &Model,
        mote: u32,
        goes_without: bool,
        system: &mut dyn System,
        world: &World,
        motes: &dyn Motes,
    ) -> Self {
        let whole = intact.network();
        let origin = whole.origins()[mote as usize];
        let ports = (0..).zip(whole.ends(mote)).filter_map(|(port, end)| {
            world.are_linked(origin, whole.origins()[end.mote as usize]).then_some(port)
        });
        let mut seen = Self { ports: goes_without.then(|| ports.collect()), ..Self::default() };
        if world.is_up(origin) {
            let (program, ports) = (motes.get(origin).1, seen.ports.as_deref());
            seen.entries = intact.on_motes().read(program, ports, &mut seen.state);
            system.restore(mote, &seen.state);
        } else {
            system.reset(mote);
        }
        seen
    }
}

fn survive(left: &mut Network, intact: &Model, motes: &[u32], world: &World) {
    left.survive(intact.network(), motes, |mote| world.is_up(mote), |a, b| world.are_linked(a, b));
}

/// The rules on what is left, if they can do without the rest.
fn model_on(intact: &Arc<Model>, left: &Network) -> Arc<Model> {
    if left.is_whole() || !intact.rules.bears_absences() {
        return intact.clone();
    }
    Arc::new(Model::new(&intact.rules, left.clone(), intact.setting).expect(BOUND))
}

#[cfg(test)]
mod tests {
    use motenet_components::stabilizing::{
        AfekBremler, AroraGouda, DolevIsraeliMoran, KState, TwoHopCount,
    };
    use rand::Rng;

    use super::*;
    use crate::Scenario;
    use crate::run::stabilize::RuleSet;

    fn summary(configuration: &Configuration) -> impl PartialEq + std::fmt::Debug + use<> {
        let Execution { network, system, .. } = &configuration.execution;
        let mote = |mote| {
            let (ends, rules) = (network.ends(mote), configuration.execution.rule_count(mote));
            (ends.to_vec(), network.is_up(mote), system.text(mote), rules)
        };
        let total = configuration.execution.total();
        let motes: Vec<_> = network.motes().map(mote).collect();
        (motes, total.tokens, total.flaws, configuration.is_legitimate())
    }

    #[test]
    fn reading_around_faults_gives_what_reading_every_mote_does() {
        let random = &mut crate::stream(1, "faults");
        for (rules, spec) in [
            (RuleSet::new::<AroraGouda>("arora-gouda", ""), "random:20"),
            (RuleSet::new::<AroraGouda>("arora-gouda", ""), "ring:20"),
            (RuleSet::new::<AfekBremler>("afek-bremler", ""), "star:20"),
            (RuleSet::new::<AfekBremler>("afek-bremler", ""), "grid:4x5"),
            (RuleSet::new::<DolevIsraeliMoran>("dolev-israeli-moran", ""), "grid:4x5"),
            (RuleSet::new::<KState>("k-state", ""), "ring:20"),
            (RuleSet::local::<TwoHopCount>("two-hop-count", ""), "grid:4x5"),
        ] {
            let name = rules.name;
            let scenario = Scenario::new(name, spec).with("medium", "links").unwrap();
            let topology = scenario.load_topology().unwrap();
            let prepared = rules.prepare(&scenario, topology).unwrap();
            let (model, mut simulation) = (prepared.model, prepared.simulation.unwrap());
            for _ in 0..200 {
                simulation.run_until(simulation.now() + 100_000).unwrap();
                let mut kept = Configuration::read(&model, simulation.world(), &*simulation.motes);
                for _ in 0..4 {
                    let struck = [(); 2].map(|()| random.random_range(0..20));
                    for mote in struck {
                        if random.random_bool(0.15) {
                            simulation.crash(mote)
                        } else {
                            simulation.boot(mote)
                        }
                    }
                    let (world, motes) = (simulation.world(), &*simulation.motes);
                    kept.read_around(&struck, world, motes);
                    let anew = Configuration::read(&model, world, motes);
                    assert_eq!(summary(&kept), summary(&anew), "{name} on {spec}");
                }
            }
        }
    }
}
