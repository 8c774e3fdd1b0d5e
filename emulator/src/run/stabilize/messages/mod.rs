//! Runs a rule set or a local algorithm on emulated motes, over any medium.

mod configuration;
mod deployment;
mod legitimacy;
mod local;
mod rules;
mod streak;

use std::sync::Arc;

use motenet_components::prelude::{Address, Micros, Packet, state};
use motenet_components::stabilizing::{Cadence, Choose, Installation, Place, Silence};
use motenet_topologies::Topology;

use super::{Model, Network, Prepared, RuleSet};
use crate::engine::Program;
use crate::error::refuse;
use crate::scenario::{Daemon, Time};
use crate::{Error, Executable, Scenario, Simulation};
pub(crate) use deployment::{Deployment, Stray};
pub(crate) use legitimacy::Legitimacy;
pub(super) use local::{LOCAL_NEEDS, bind_local, local_app};
pub(super) use rules::{RulesOnMotes, rules_app};

/// Sets up a simulation in which `app` runs the rules.
pub(super) fn prepare(
    rules: &RuleSet,
    app: &Executable,
    scenario: &Scenario,
    topology: Arc<Topology>,
) -> Result<Prepared, Error> {
    check_faults(rules, scenario, &topology)?;
    let unlimited = Scenario { budget: Some(u64::MAX), ..scenario.clone() };
    let mut simulation = Simulation::set_up(app, &unlimited, topology, false)?;
    let layout = simulation.layout().clone();
    let link_delay = simulation.world().profiles.common.link_delay;
    let cadence = match scenario.rules.period.map(|Time(period)| u32::try_from(period / 1000)) {
        None => {
            // The period decides K and nothing else of the rules, so any will do here.
            usual_cadence(&rules.on_layout(scenario, &layout, 1, false)?, link_delay, &simulation)
        }
        Some(Ok(period @ 1..)) => Cadence { period },
        Some(_) => refuse!(Setting, "--period takes a time from 1ms to 49 days"),
    };
    let stale_copies = cadence.in_flight(link_delay).saturating_add(1);
    let model = Arc::new(rules.on_layout(scenario, &layout, stale_copies, false)?);
    if let Some(reason) = model.on_motes().refusal() {
        return Err(rules.unsuitable(reason));
    }
    let world = simulation.world_mut();
    world.broken_assumptions = model.broken_assumptions(Daemon::Distributed, model.fairness());
    if scenario.reorders() && model.has_token() {
        world.assumption_broken("links are first in, first out (FIFO)");
    }
    let timing = Timing { cadence, link_delay, last_planned: simulation.last_planned };
    let legitimacy = Legitimacy::new(model.clone(), timing, simulation.world(), &*simulation.motes);
    simulation.deploy(Deployment::new(model.clone(), timing, scenario)?, legitimacy);
    Ok(Prepared { model, layout, simulation: Some(simulation), period: Some(timing.period()) })
}

/// Refuses changes of the network that the rules cannot get over.
fn check_faults(rules: &RuleSet, scenario: &Scenario, topology: &Topology) -> Result<(), Error> {
    let lasts = |lasting: Option<Time>| lasting.is_none();
    let is_for_good = scenario.crash.iter().any(|fault| lasts(fault.lasting))
        || scenario.link_down.iter().any(|fault| lasts(fault.lasting))
        || scenario.partition.iter().any(|fault| lasts(fault.lasting))
        || scenario.set_loss.iter().any(|fault| lasts(fault.lasting) && fault.what.value.0 == 1.0)
        || !scenario.battery.is_empty();
    if is_for_good && !rules.bears_absences() {
        return Err(rules.unsuitable(
            "it needs all its motes and links back; give the fault a downtime, as in 3@5s+10s",
        ));
    }
    if topology.trace().is_some() || topology.movement().is_some() {
        return Err(rules.unsuitable(
            "it needs links that stay; save one moment with `motenet topology --at TIME --to FILE`",
        ));
    }
    Ok(())
}

/// The times that a run over messages goes by.
#[derive(Clone, Copy)]
struct Timing {
    cadence: Cadence,
    link_delay: Micros,
    /// When the last boot or fault of the scenario comes.
    last_planned: Micros,
}

impl Timing {
    /// The mean time between a mote's turns.
    fn period(self) -> Micros {
        Micros::from(self.cadence.period) * 1000
    }

    /// When the motes' neighbour tables are next looked at.
    fn look_after(self, time: Micros) -> Micros {
        time.saturating_add(4 * self.period())
    }
}

/// One that suits the links, and whose messages fit the channel around every mote.
fn usual_cadence(model: &Model, link_delay: Micros, simulation: &Simulation) -> Cadence {
    let network = model.network();
    let sent = model.on_motes().broadcasts(network);
    network.motes().fold(Cadence::suited_to(link_delay), |cadence, mote| {
        let around = network.ends(mote).iter().map(|end| end.mote).chain([mote]);
        let total = around.map(|mote| sent[mote as usize]).fold(0, u32::saturating_add);
        let each = total.div_ceil(network.place(mote).degree + 1);
        cadence.with_room_for(each, &simulation.profile(network.origins()[mote as usize]))
    })
}

/// Reaches into a mote's program. States go by the bytes of [`System::save`](super::system::System::save).
pub(super) trait OnMotes: Send + Sync {
    /// Why it cannot run on motes.
    fn refusal(&self) -> Option<&'static str> {
        None
    }

    /// By mote of the network: how many messages it sends in a period, at the least.
    fn broadcasts(&self, network: &Network) -> Vec<u32> {
        vec![1; network.len()]
    }

    /// Shows how near the mote is to giving up each neighbour that it may give up.
    fn silences(&self, program: &dyn Program, show: &mut ShowSilence);
    /// Comes before the mote boots.
    fn install(&self, program: &mut dyn Program, launch: Launch);
    /// Appends the mote's state, as it is on the network in which it has only these `ports` left, and
    /// returns how often it has used the token.
    fn read(&self, program: &dyn Program, ports: Option<&[u32]>, state: &mut Vec<u8>) -> u64;
    /// Overwrites the mote's state, and fills all else that it stores with junk.
    fn corrupt(&self, program: &mut dyn Program, state: &[u8], junk: &mut dyn Choose);
    /// A message that a fault could have left on its way to the mote.
    fn junk_message(&self, program: &dyn Program, junk: &mut dyn Choose) -> Packet;
}

type ShowSilence<'a> = dyn FnMut((Address, Silence)) + 'a;

/// An [`Installation`] that a mote can keep until it boots.
#[state]
pub(super) struct Launch {
    place: Place,
    address: Address,
    neighbours: Vec<Address>,
    cadence: Cadence,
}

impl Launch {
    fn installation(&self) -> Installation<'_> {
        let Self { place, address, ref neighbours, cadence } = *self;
        Installation { place, address, neighbours, cadence }
    }
}

const INSTALLED: &str = "the mote has booted with this program";
