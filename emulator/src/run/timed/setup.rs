//! From a scenario to a simulation that is ready to start.

use std::sync::Arc;

use motenet_components::model::Micros;
use motenet_topologies::Topology;
use rand::Rng;

use super::ending::Ending;
use super::faults::Faults;
use super::monitor::Monitor;
use super::obedience::FIXED_NEIGHBOURS;
use super::plan::{Planned, churn, plan};
use super::{Executable, Simulation};
use crate::engine::{IdealLinks, Platform, World, density};
use crate::error::refuse;
use crate::media::{self, Demands, Installed};
use crate::network::room::check_room;
use crate::network::{Profiles, Voters};
use crate::observe::{Majority, Shape};
use crate::scenario::{SECOND, Time};
use crate::{Error, Scenario, stream};

/// How long an app that never ends runs.
const DURATION: Micros = 60 * SECOND;
/// In parts per million: a tenth.
const MOST_DRIFT: f64 = 100_000.0;

impl Simulation {
    /// Sets up an app, or an entry of a catalogue, on a topology that runs can share.
    pub fn of(
        app: &Executable,
        scenario: &Scenario,
        topology: Arc<Topology>,
    ) -> Result<Self, Error> {
        app.refuse_ignored(scenario)?;
        Self::set_up(app, scenario, topology, false)
    }

    /// As [`Self::of`], but never on ideal links, so that any program can join.
    pub(crate) fn with_stack(
        app: &Executable,
        scenario: &Scenario,
        topology: Arc<Topology>,
    ) -> Result<Self, Error> {
        app.refuse_ignored(scenario)?;
        Self::set_up(app, scenario, topology, true)
    }

    pub(crate) fn set_up(
        app: &Executable,
        scenario: &Scenario,
        topology: Arc<Topology>,
        stack: bool,
    ) -> Result<Self, Error> {
        let code = app.code_in(scenario)?;
        let changes = topology.movement().is_some_and(|movement| movement.moving_motes() > 0)
            || topology.trace().is_some_and(|trace| trace.end() > 0);
        if changes && app.claims.is_some_and(|claims| claims.fixed_neighbours) {
            refuse!(
                Unsuitable,
                "{} {FIXED_NEIGHBOURS}; use lease, or save one moment with `motenet topology --at TIME --to FILE`",
                app.name
            );
        }
        let [link, own_connections, radio] = code.uses;
        let (link, stack) = (link || stack, stack || own_connections || radio);
        let sparse = app.claims.is_some_and(|claims| claims.sparse);
        let good_links = app.claims.is_some_and(|claims| claims.shape != Shape::Complete);
        let (layout, medium, dynamics) = media::prepare(
            scenario,
            topology,
            Demands { stack, link, own_connections, sparse, good_links },
        )?;
        if scenario.neighbours.is_some() {
            check_room(scenario, &layout, code.description, layout.motes())?;
        }
        let ideal_links = IdealLinks::new(scenario, &layout);
        let (medium, survey) = match medium {
            Some(Installed { medium, survey }) => (Some(medium), survey),
            None => (None, ideal_links.survey(&layout)),
        };
        let delay_bound = survey.delay_bounds.iter().copied().max().unwrap_or(0);
        let mut profiles = Profiles::new(scenario, &layout, app.profile(scenario)?)?;
        if app.claims.is_some_and(|claims| claims.majority == Some(Majority::OfVoters)) {
            profiles.voters = Voters::new(scenario, &layout)?;
        }
        if medium.is_some() && link && !own_connections && scenario.neighbours.is_none() {
            profiles.fit_ports(&layout);
        }
        let silence = profiles.common.retries.time_to_silence();
        let is_too_slow = own_connections && survey.retries.iter().any(|it| it.timeout > silence);
        if app.is_textbook(scenario)? {
            profiles.inform(scenario, &layout, survey);
        }
        let mut monitor =
            Monitor::new(app, scenario, &layout, &profiles, medium.is_some(), delay_bound)?;
        if is_too_slow {
            monitor.broken_assumptions.push("no link is far slower than --delay says".into());
        }
        let faults = plan(scenario, &layout)?;

        let seed = scenario.seed();
        let last_fault =
            faults.iter().map(|(time, Planned { lasting, .. })| time + lasting.unwrap_or(0));
        let last_fault = last_fault
            .chain(churn(scenario).map(|(_, until)| until))
            .fold(profiles.last_boot(), Micros::max);
        let duration = match scenario.duration {
            Some(Time(duration)) if duration < profiles.last_boot() => {
                refuse!(
                    Setting,
                    "a mote boots at {}, after the end; give a longer --duration",
                    Time(profiles.last_boot())
                )
            }
            Some(Time(duration)) => Some(duration),
            None if monitor.heals => Some(last_fault + monitor.time_to_settle().max(DURATION)),
            None if monitor.claims.is_some() && app.holding.is_none() => None,
            None => Some(if last_fault < DURATION { DURATION } else { last_fault + DURATION }),
        };
        let budget =
            scenario.budget.unwrap_or_else(|| monitor.budget(&layout, duration, medium.is_some()));
        let mut world =
            World::new(scenario, layout.clone(), ideal_links, profiles, code.description)?;
        (world.fuel, world.descriptions) = (budget, vec![code.description]);
        world.dynamics = dynamics.map(Box::new);
        for (port, failure) in &app.failures {
            world.devices.actuators.add_failure(port, failure.clone()).map_err(Error::Setting)?;
        }
        monitor.attach(&mut world);
        let mut simulation = Self {
            platform: Platform { world, medium },
            motes: (code.install)(&layout),
            faults: Faults {
                waiting: Default::default(),
                churn: churn(scenario),
                churn_is_endless: scenario.churn_until.is_none(),
                random: stream(seed, "churn"),
                outages: Default::default(),
                may_overlap: scenario.churn.is_some() || !scenario.battery.is_empty(),
                count: 0,
            },
            drain: Default::default(),
            app: app.name,
            invariants: app.invariants.clone(),
            deployment: None,
            legitimacy: None,
            seed,
            monitor,
            duration,
            ending: Ending::new(scenario.duration.is_some()),
            budget,
            last_planned: last_fault,
            has_started: false,
            has_stalled: false,
        };
        simulation.set_drift(scenario)?;
        if !scenario.join.is_empty() {
            simulation.platform.world.reshape();
        }
        faults.into_iter().for_each(|(time, planned)| simulation.plan(time, planned));
        simulation.fit_batteries(scenario)?;
        for mote in layout.motes().filter(|_| scenario.churn.is_some()) {
            simulation.plan_churn(mote, simulation.world().profiles.boot_time(mote), false);
        }
        simulation.check_traffic()?;
        Ok(simulation)
    }

    /// A ring, real or virtual, uses too few links to matter.
    fn check_traffic(&self) -> Result<(), Error> {
        let uses_all_links = self.monitor.claims.is_some_and(|claims| !claims.shape.is_ring());
        match self.monitor.message_bound.filter(|_| uses_all_links && !self.has_stack()) {
            Some(bound) => density::check_traffic(
                self.layout(),
                bound,
                IdealLinks::bytes_under_way(self.is_plain()),
            ),
            None => Ok(()),
        }
    }

    fn set_drift(&mut self, scenario: &Scenario) -> Result<(), Error> {
        let Some(most) = scenario.drift.map(|drift| drift.0) else { return Ok(()) };
        if !(0.0..=MOST_DRIFT).contains(&most) {
            refuse!(
                Setting,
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
