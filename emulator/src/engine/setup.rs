//! From a scenario to a simulation that is ready to start.

use std::sync::Arc;

use motenet_components::model::{Micros, NEVER};
use motenet_topologies::Topology;
use rand::{Rng, RngCore};

use super::faults::Faults;
use super::plan::{Planned, churn, plan};
use super::provisions::Provisions;
use super::queue::Queue;
use super::site::Platform;
use super::wires::Wires;
use super::{Simulation, World};
use crate::catalogue::{App, Catalogue};
use crate::devices::Devices;
use crate::error::refuse;
use crate::media::{self, Needs};
use crate::observe::{Leadership, Terms};
use crate::scenario::{SECOND, Time};
use crate::{Error, Scenario, stream};

/// How long an app that never ends runs.
const DURATION: Micros = 60 * SECOND;
/// In parts per million: a tenth.
const MOST_DRIFT: f64 = 100_000.0;

impl Simulation {
    /// Sets up the scenario's app on a topology, which is loaded apart so that runs can share it.
    pub fn new(
        catalogue: &Catalogue,
        scenario: &Scenario,
        topology: Arc<Topology>,
    ) -> Result<Self, Error> {
        let Some(name) = &scenario.app else {
            refuse!("no app is given; `motenet list` shows them")
        };
        Self::of(catalogue.get(name)?, scenario, topology)
    }

    /// As [`Self::new`], for an app that need not be in a catalogue.
    pub fn of(app: &App, scenario: &Scenario, topology: Arc<Topology>) -> Result<Self, Error> {
        Self::set_up(app, scenario, topology, false)
    }

    /// As [`Self::of`], but never on ideal links, so that links can change and any program can join.
    pub fn with_stack(
        app: &App,
        scenario: &Scenario,
        topology: Arc<Topology>,
    ) -> Result<Self, Error> {
        Self::set_up(app, scenario, topology, true)
    }

    fn set_up(
        app: &App,
        scenario: &Scenario,
        topology: Arc<Topology>,
        stack: bool,
    ) -> Result<Self, Error> {
        let code = app.code(scenario.reelect.is_some())?;
        let link = stack || code.description.uses("Link");
        let own_connections = code.description.uses("Connections");
        let stack = stack
            || own_connections
            || code.description.uses("Packets")
            || scenario.has_link_faults()
            || !scenario.battery.is_empty();
        let (layout, medium) =
            media::prepare(scenario, topology, Needs { stack, link, own_connections })?;
        let wires = Wires::new(scenario, &layout);
        let delay_bound =
            medium.as_ref().map_or(wires.delay_bound(), |medium| medium.delay_bound());
        let provisions = Provisions::new(scenario, &layout, delay_bound)?;
        let terms = Terms::new(app, scenario, &layout, &provisions, medium.is_some())?;
        let faults = plan(scenario, &layout)?;

        let (seed, motes) = (scenario.seed(), layout.motes().len());
        let last_fault =
            faults.iter().map(|(time, Planned { lasting, .. })| time + lasting.unwrap_or(0));
        let last_fault = last_fault
            .chain(churn(scenario).map(|(_, until)| until))
            .fold(provisions.last_boot(), Micros::max);
        let duration = match scenario.duration {
            Some(Time(duration)) if duration < provisions.last_boot() => {
                refuse!(
                    "a mote boots at {}, after the end; give a longer --duration",
                    Time(provisions.last_boot())
                )
            }
            Some(Time(duration)) => Some(duration),
            None if terms.heals => {
                Some(last_fault + terms.time_to_settle(&provisions).max(DURATION))
            }
            None if terms.claims.is_some() && scenario.battery.is_empty() => None,
            None => Some(if last_fault < DURATION { DURATION } else { last_fault + DURATION }),
        };
        let budget =
            scenario.budget.unwrap_or_else(|| terms.budget(&layout, duration, medium.is_some()));
        let world = World {
            queue: Queue::new(),
            fuel: budget,
            running: 0,
            hash: 0,
            sent: [0; 4],
            hopped: [0; 4],
            late: 0,
            frames: Default::default(),
            devices: Devices::new(scenario, &layout)?,
            links: Default::default(),
            clocks: Default::default(),
            alarms: vec![NEVER; motes],
            lives: vec![0; motes],
            draws: vec![0; motes],
            scripted_draws: Default::default(),
            random_family: stream(seed, "motes").next_u64(),
            awaited: 0,
            last_activity: 0,
            deadline: if terms.claims.is_some_and(|claims| claims.rounds) {
                provisions.link_delay
            } else {
                NEVER
            },
            leadership: terms
                .claims
                .map(|claims| Leadership::new(layout.clone(), claims.winner, terms.heals)),
            deliveries: Default::default(),
            tallies: Default::default(),
            broken_assumptions: terms.broken_assumptions.clone(),
            violation: None,
            halted: false,
            trace: None,
            descriptions: vec![code.description],
            wires,
            provisions,
            layout: layout.clone(),
        };
        let mut simulation = Self {
            platform: Platform { world, medium },
            motes: (code.install)(&layout),
            faults: Faults {
                waiting: Default::default(),
                churn: churn(scenario),
                random: stream(seed, "churn"),
                outages: Default::default(),
                may_overlap: scenario.churn.is_some() || !scenario.battery.is_empty(),
                count: 0,
            },
            app: app.name,
            invariants: app.invariants.clone(),
            seed,
            terms,
            duration,
            budget,
            has_started: false,
        };
        simulation.set_drift(scenario)?;
        if !scenario.join.is_empty() {
            simulation.platform.world.reshape();
        }
        faults.into_iter().for_each(|(time, planned)| simulation.plan(time, planned));
        for mote in layout.motes().filter(|_| scenario.churn.is_some()) {
            simulation.plan_churn(mote, simulation.world().provisions.boot_time(mote), false);
        }
        Ok(simulation)
    }

    fn set_drift(&mut self, scenario: &Scenario) -> Result<(), Error> {
        let Some(most) = scenario.drift.map(|drift| drift.0) else { return Ok(()) };
        if !(0.0..=MOST_DRIFT).contains(&most) {
            refuse!(
                "--drift takes parts per million from 0 to {MOST_DRIFT}; a crystal has about 40"
            );
        }
        let (world, mut random) = (&mut self.platform.world, stream(scenario.seed(), "drift"));
        world
            .layout
            .motes()
            .for_each(|mote| world.clocks.set_drift(mote, random.random_range(-most..=most)));
        Ok(())
    }
}
