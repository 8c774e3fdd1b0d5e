//! A scenario in the form that is easy to change: its faults in one list, and an id for each mote.

use std::fmt::Display;
use std::sync::Arc;

use motenet_components::model::Id;
use motenet_topologies::{GENERATORS, Graph, LoadOptions, Topology};
use rustc_hash::FxHashSet;

use super::deadline::Deadline;
use super::scope::needs_positions;
use super::trial::Mishap;
use crate::observe::trace::What;
use crate::scenario::{For, Group, Ids, Initiators, Number, Pair, Probability, Time, Timed, Who};
use crate::{Error, Layout, Scenario, Simulation};

#[derive(Clone)]
pub(super) enum Fault {
    Crash(Who),
    Join(Who),
    LinkDown(Pair),
    Partition(Group),
    Loss(For<Pair, Probability>),
    Gain(For<Pair, Number>),
}

impl Timed<Fault> {
    pub(super) fn add_to(self, scenario: &mut Scenario) {
        let Self { what, at, latest, lasting } = self;
        match what {
            Fault::Crash(what) => scenario.crash.push(Timed { what, at, latest, lasting }),
            Fault::Join(what) => scenario.join.push(Timed { what, at, latest, lasting }),
            Fault::LinkDown(what) => scenario.link_down.push(Timed { what, at, latest, lasting }),
            Fault::Partition(what) => scenario.partition.push(Timed { what, at, latest, lasting }),
            Fault::Loss(what) => scenario.set_loss.push(Timed { what, at, latest, lasting }),
            Fault::Gain(what) => scenario.set_gain.push(Timed { what, at, latest, lasting }),
        }
    }
}

impl Fault {
    /// The one link that it is about, if there is one.
    pub(super) fn link_mut(&mut self) -> Option<&mut Pair> {
        match self {
            Self::LinkDown(link) => Some(link),
            Self::Loss(For { target, .. }) | Self::Gain(For { target, .. }) => target.as_mut(),
            Self::Crash(_) | Self::Join(_) | Self::Partition(_) => None,
        }
    }

    fn motes_mut(&mut self) -> Vec<&mut Who> {
        match self {
            Self::Crash(who) | Self::Join(who) => vec![who],
            Self::Partition(Group(side)) => side.iter_mut().collect(),
            _ => self.link_mut().map_or_else(Vec::new, |Pair { from, to, .. }| vec![from, to]),
        }
    }
}

#[derive(Clone)]
pub(super) struct Case {
    /// All but the ids and the faults that have a time.
    pub(crate) settings: Scenario,
    pub(crate) topology: Arc<Topology>,
    /// The links that work on the medium.
    pub(crate) graph: Arc<Graph>,
    /// By mote.
    pub(crate) ids: Vec<Id>,
    /// In order of time.
    pub(crate) faults: Vec<Timed<Fault>>,
}

impl Case {
    pub(crate) fn new(scenario: &Scenario, topology: Arc<Topology>, layout: &Layout) -> Self {
        fn take<T: Display>(
            from: &mut Vec<Timed<T>>,
            wrap: fn(T) -> Fault,
            seed: u64,
        ) -> Vec<Timed<Fault>> {
            let wrap = |fault: Timed<T>| {
                let (at, lasting) = (fault.time(seed), fault.lasting);
                Timed { what: wrap(fault.what), at, latest: None, lasting }
            };
            from.drain(..).map(wrap).collect()
        }
        let (mut settings, seed) = (scenario.clone(), scenario.seed());
        let mut faults = [
            take(&mut settings.crash, Fault::Crash, seed),
            take(&mut settings.join, Fault::Join, seed),
            take(&mut settings.link_down, Fault::LinkDown, seed),
            take(&mut settings.partition, Fault::Partition, seed),
            take(&mut settings.set_loss, Fault::Loss, seed),
            take(&mut settings.set_gain, Fault::Gain, seed),
        ]
        .concat();
        in_order(&mut faults);
        let (graph, ids) = (Arc::new(layout.graph().clone()), layout.ids().to_vec());
        let mut case = Self { settings, topology, graph, ids, faults };
        case.rename(&|who| layout.find(who).ok().map(|mote| layout.id(mote)));
        case
    }

    pub(crate) fn scenario(&self) -> Scenario {
        let mut scenario = self.settings.clone();
        let ring = self.topology.ring().filter(|ring| ring.len() > 2);
        let along = |ring: Vec<u32>| ring.iter().map(|&mote| self.ids[mote as usize]).collect();
        let ids = ring.map_or_else(|| self.ids.clone(), along);
        scenario.ids = match self.topology.own_ids() {
            Some(own) if own == self.ids => None,
            _ if ids.iter().copied().eq(1..=ids.len() as Id) => Some(Ids::Ascending),
            _ => Some(Ids::List(ids)),
        };
        self.faults.iter().for_each(|fault| fault.clone().add_to(&mut scenario));
        scenario
    }

    /// Gives the motes that settings and faults name another id, where `id` has one.
    pub(crate) fn rename(&mut self, id: &dyn Fn(&Who) -> Option<Id>) {
        let mut named: Vec<_> = self.faults.iter_mut().flat_map(|f| f.what.motes_mut()).collect();
        named.extend(self.settings.battery.iter_mut().flat_map(|battery| &mut battery.target));
        if let Some(Initiators::List(listed)) = &mut self.settings.initiators {
            named.extend(listed);
        }
        let groups = self.settings.candidates.iter_mut().chain(&mut self.settings.voters);
        named.extend(groups.flat_map(|Group(listed)| listed));
        for who in named {
            *who = id(who).map_or(who.clone(), Who::Id);
        }
        let sides = self.faults.iter_mut().filter_map(|fault| match &mut fault.what {
            Fault::Partition(side) => Some(side),
            _ => None,
        });
        for Group(motes) in
            sides.chain(&mut self.settings.candidates).chain(&mut self.settings.voters)
        {
            motes.sort_by_key(|who| if let Who::Id(id) = who { *id } else { 0 });
            motes.dedup();
        }
    }

    /// With the ids 1 to n, in the same order as before.
    pub(crate) fn renumbered(mut self) -> Self {
        let mut sorted = self.ids.clone();
        sorted.sort_unstable();
        let rank = |id: &Id| sorted.partition_point(|other| other <= id) as Id;
        self.ids = self.ids.iter().map(rank).collect();
        self.rename(&|who| if let Who::Id(id) = who { Some(rank(id)) } else { None });
        self
    }

    /// Moves the case to `graph`. The scenario names it by its family if one fits, and else lists
    /// its links.
    pub(crate) fn on(mut self, graph: &Graph) -> Result<Self, Error> {
        let load = |spec: &str| Topology::load(spec, &LoadOptions::default());
        let links = |graph: &Graph| graph.edges().collect::<FxHashSet<_>>();
        let was = |name| self.settings.topology.as_deref().is_some_and(|old| old.starts_with(name));
        let mut families: Vec<_> = GENERATORS.iter().filter(|family| !family.seeded).collect();
        families.retain(|family| was(family.name) || graph.len() <= 16);
        families.sort_by_key(|family| {
            (!was(family.name), family.name != "line", family.name == "grid")
        });
        let named = families.iter().map(|family| family.spec(graph.len())).find(|spec| {
            load(spec).is_ok_and(|topology| links(topology.two_way()) == links(graph))
        });
        let spec = named.unwrap_or_else(|| graph.spec());
        self.topology = Arc::new(load(&spec)?);
        self.graph = Arc::new(self.topology.two_way().clone());
        self.settings.topology = Some(spec);
        for (key, _) in self.settings.entries() {
            if needs_positions(&key) || matches!(&key[..], "undirected" | "columns") {
                self.settings.set(&key, "")?;
            }
        }
        Ok(self)
    }

    /// Whether it has settings that a graph without positions cannot have.
    pub(crate) fn is_placed(&self) -> bool {
        self.settings.entries().iter().any(|(key, _)| needs_positions(key))
    }

    /// Loads the topology again, since a change of settings may have changed it.
    pub(crate) fn reloaded(mut self) -> Result<Self, Error> {
        self.topology = self.settings.load_topology()?;
        Ok(self)
    }

    /// Runs the case, and lists each crash that churn, a battery or `leader` causes as a fault of
    /// its own, so that each can be dropped.
    pub(crate) fn spelled_out(
        mut self,
        mut simulation: Simulation,
        deadline: Deadline,
    ) -> Result<Self, Mishap> {
        self.faults.retain(|fault| !matches!(fault.what, Fault::Crash(_)));
        (self.settings.churn, self.settings.churn_until) = (None, None);
        self.settings.battery.clear();
        let mut last_crash = vec![None; self.ids.len()];
        simulation.skip_projection();
        simulation.run_traced(|record| {
            deadline.check()?;
            let Some(mote) = record.mote.map(|mote| mote as usize) else { return Ok(()) };
            match (record.what, last_crash[mote]) {
                (What::Crashed, _) => {
                    last_crash[mote] = Some(self.faults.len());
                    let what = Fault::Crash(Who::Id(self.ids[mote]));
                    self.faults.push(Timed {
                        what,
                        at: Time(record.time),
                        latest: None,
                        lasting: None,
                    });
                }
                (What::Booted, Some(place)) => {
                    let crash = &mut self.faults[place];
                    crash.lasting = Some(Time(record.time - crash.at.0));
                }
                _ => {}
            }
            Ok::<_, Mishap>(())
        })?;
        in_order(&mut self.faults);
        Ok(self)
    }
}

fn in_order(faults: &mut [Timed<Fault>]) {
    faults.sort_by_key(|fault| fault.at);
}
