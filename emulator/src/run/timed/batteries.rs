//! Batteries run down. Looking at them is no event, so it keeps no run alive.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use motenet_components::model::{Micros, NEVER};
use motenet_radio_models::Usage;
use rustc_hash::FxHashMap;

use super::Simulation;
use crate::engine::Batteries;
use crate::error::refuse;
use crate::observe::outcome::Energy;
use crate::observe::trace::What;
use crate::observe::{Reading, SteadyState};
use crate::scenario::SECOND;
use crate::{Error, Outcome, Scenario};

/// A trace shows a battery's level in this many steps.
const LEVELS: u8 = 10;
/// The least time between readings of the steady state.
const SHORTEST_BATCH: Micros = 10 * SECOND;

#[derive(Default)]
pub(super) struct Drain {
    /// When each mote's battery ran out.
    pub(super) deaths: FxHashMap<u32, Micros>,
    /// When to look at which mote's battery, and the level at which it was last seen.
    looks: BinaryHeap<Reverse<(Micros, u32, u8)>>,
    /// None where nothing is to be projected.
    pub(super) steady_state: Option<SteadyState>,
    pub(super) conditions: Option<String>,
}

impl Drain {
    /// When [`Simulation::look_at_batteries`] is next due.
    pub(super) fn next_look(&self) -> Micros {
        let reading = self.steady_state.as_ref().map_or(NEVER, SteadyState::next_reading);
        self.looks.peek().map_or(reading, |look| reading.min(look.0.0))
    }
}

impl Simulation {
    pub(super) fn fit_batteries(&mut self, scenario: &Scenario) -> Result<(), Error> {
        if scenario.battery.is_empty() {
            return Ok(());
        }
        let (layout, medium) = (self.layout().clone(), self.platform.medium.as_ref());
        let chip = scenario.medium.chip();
        let currents = medium.map_or(chip.currents(), |medium| medium.currents().clone());
        let (mut own, mut common) = (vec![None; layout.motes().len()], None);
        for battery in &scenario.battery {
            let blame = |error| Error::Fault(format!("--battery {battery}: {error}"));
            let fitted = battery.value.fitted(chip, &currents);
            let earlier = match &battery.target {
                Some(who) => own[layout.find(who).map_err(blame)? as usize].replace(fitted),
                None => common.replace(fitted),
            };
            if fitted.joules <= 0.0 {
                refuse!(Fault, "--battery {battery}: a battery holds more than 0 joules");
            } else if earlier.is_some() {
                refuse!(Fault, "--battery {battery}: that battery is given twice");
            }
        }
        let fitted = own.into_iter().map(|own| own.or(common)).collect();
        self.platform.world.batteries = Batteries::new(fitted, medium.is_some());
        self.drain.looks = layout.motes().map(|mote| Reverse((0, mote, u8::MAX))).collect();
        self.drain.conditions = Some(scenario.lifetime_conditions());
        self.measure_steady_state(self.last_planned);
        Ok(())
    }

    /// Forgets all earlier readings, and takes them over whole periods from `start` on.
    pub(super) fn measure_steady_state(&mut self, start: Micros) {
        let batch = SHORTEST_BATCH.next_multiple_of(self.monitor.period.unwrap_or(1));
        self.drain.steady_state = Some(SteadyState::new(start, batch));
    }

    /// Takes the looks and the reading that are due.
    pub(super) fn look_at_batteries(&mut self) {
        let now = self.now();
        while let Some(&Reverse((_, mote, level))) =
            self.drain.looks.peek().filter(|look| look.0.0 <= now)
        {
            self.drain.looks.pop();
            self.look_at_battery(mote, level);
        }
        if self.drain.next_look() <= now {
            let usages = self.usages(now);
            let reading = Reading {
                joules: usages.iter().map(|usage| usage.joules.total()).collect(),
                up: usages.iter().map(|usage| usage.up as f64).sum(),
                radio_on: usages.iter().map(|usage| usage.radio_on as f64).sum(),
                frames: self.world().frames.sent,
                events: self.events(),
            };
            self.drain.steady_state.as_mut().expect("no look is due").read(reading);
        }
    }

    /// Looks at a battery that was last seen at the level `shown`, and again before it can be empty.
    fn look_at_battery(&mut self, mote: u32, shown: u8) {
        let Some((left, battery)) = self.platform.charge(mote).zip(self.world().batteries.of(mote))
        else {
            return;
        };
        let (level, now) = ((left * f64::from(LEVELS)).ceil() as u8, self.now());
        if level < shown {
            self.platform.world.record(mote, |_| What::Battery(left));
        }
        if left > 0.0 {
            let watts = self.platform.most_watts() + battery.self_discharge * battery.joules;
            let seconds = left.min(1.0 / f64::from(LEVELS)) * battery.joules / watts;
            let to_expiry = battery.shelf_life * SECOND as f64 - now as f64;
            let wait = (seconds * SECOND as f64).min(to_expiry).clamp(100.0, 1e15) as Micros;
            self.drain.looks.push(Reverse((now + wait, mote, level)));
            return;
        }
        // The cell of a mote that has crashed for good ages too, but nothing is lost with it.
        if self.is_up(mote) || self.faults.churn.is_some() {
            self.platform.world.record(mote, |_| What::Fault("has an empty battery".into()));
            self.drain.deaths.insert(mote, now);
        }
        self.hold_down(mote);
    }

    /// By mote; empty on ideal links without batteries.
    pub(super) fn usages(&self, now: Micros) -> Vec<Usage> {
        self.layout().motes().map_while(|mote| self.platform.usage(now, mote)).collect()
    }

    /// Fills in the outcome's energy and deaths.
    pub(super) fn report_energy(&self, outcome: &mut Outcome) {
        let usages = self.usages(outcome.end);
        if !usages.is_empty() {
            outcome.joules_by_mote = usages.iter().map(|usage| usage.joules.total()).collect();
            outcome.energy_joules = Some(outcome.joules_by_mote.iter().sum());
            outcome.deaths = self.drain.deaths.len();
            outcome.energy = Some(Energy::of(&usages));
        }
    }
}
