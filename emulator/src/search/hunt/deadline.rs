//! A hunt's limit of real time. It ends a run, and never changes what happens in one.

use std::time::{Duration, Instant};

use motenet_components::model::Micros;

use super::trial::Mishap;
use crate::run::stabilize::Prepared;
use crate::scenario::Time;
use crate::{Outcome, Scenario, Simulation};

/// How many events run between two readings of the clock. Even on the densest network they take
/// only milliseconds.
const SLICE: u64 = 256;

#[derive(Clone, Copy)]
pub(super) struct Deadline(Option<Instant>);

impl Deadline {
    pub(super) fn after(limit: Option<Time>) -> Self {
        Self(limit.and_then(|Time(limit)| Instant::now().checked_add(Duration::from_micros(limit))))
    }

    pub(super) fn has_passed(self) -> bool {
        self.0.is_some_and(|end| Instant::now() >= end)
    }

    pub(super) fn check(self) -> Result<(), Mishap> {
        if self.has_passed() { Err(Mishap::OutOfTime) } else { Ok(()) }
    }

    /// A run that is cut short counts only if it has a violation already.
    pub(super) fn run(self, mut simulation: Simulation) -> Result<Outcome, Mishap> {
        simulation.skip_projection();
        if self.0.is_none() {
            return Ok(simulation.run()?);
        }
        while simulation.proceed(SLICE)? {
            if self.has_passed() {
                simulation.world().violation.as_ref().ok_or(Mishap::OutOfTime)?;
                break;
            }
        }
        Ok(simulation.finish()?)
    }

    pub(super) fn run_until(self, simulation: &mut Simulation, time: Micros) -> Result<(), Mishap> {
        while self.0.is_some() && simulation.step(time)? {
            self.check()?;
        }
        Ok(simulation.run_until(time)?)
    }

    pub(super) fn run_rules(self, rules: Prepared, scenario: &Scenario) -> Result<Outcome, Mishap> {
        if let Some(simulation) = rules.simulation {
            return self.run(simulation);
        }
        let outcome = rules.run(scenario, &mut |moment| {
            if self.has_passed() {
                moment.stop();
            }
        })?;
        if outcome.violation.is_none() {
            self.check()?;
        }
        Ok(outcome)
    }
}
