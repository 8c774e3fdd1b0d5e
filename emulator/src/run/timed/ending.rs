//! When a run ends: not before it can be judged.
//!
//! Without a duration it simply lasts longer. With one, its figures are taken at that time, and it
//! goes on only for its verdict and for a recovery that is under way. A rule set gets no such extra time.

use motenet_components::model::{Micros, NEVER};

use super::Simulation;
use crate::Error;
use crate::engine::Platform;
use crate::observe::outcome::{Outcome, Verdict};
use crate::scenario::Time;

/// Past its duration a run may take this many times the events that it has had, or else that many.
const OVERRUN: u64 = 10;
const LEAST_OVERRUN: u64 = 20_000_000;

pub(super) struct Ending {
    /// Whether the scenario gives the duration.
    pub(super) is_fixed: bool,
    /// Whether it may go on past that, and past any end to measure lifetimes.
    pub(super) may_overrun: bool,
    /// When the run first came to its end.
    since: Option<Micros>,
    /// The figures at the given duration, once the run is past that.
    pub(super) figures: Option<Box<Outcome>>,
    /// Whether it has run out of events for that.
    has_given_up: bool,
}

impl Ending {
    pub(super) fn new(is_fixed: bool) -> Self {
        Self { is_fixed, may_overrun: true, since: None, figures: None, has_given_up: false }
    }
}

impl Simulation {
    /// Has the run stop at its duration whatever happens, as one in real time must.
    pub(crate) fn end_on_time(&mut self) {
        self.ending.may_overrun = false;
    }

    /// Takes the scenario up to `events` further. Says whether there is more to come.
    pub(crate) fn proceed(&mut self, events: u64) -> Result<bool, Error> {
        let past_duration = self.ending.figures.as_ref();
        let allowed = past_duration
            .map(|it| it.events.saturating_add(LEAST_OVERRUN.max(OVERRUN * it.events)));
        let left = allowed.map_or(u64::MAX, |allowed| allowed.saturating_sub(self.events()));
        if self.advance(self.duration.unwrap_or(NEVER), events.min(left))? {
            self.ending.has_given_up = left == 0;
            return Ok(left > 0);
        }
        let Some(more) = self.time_to_next_look() else { return Ok(false) };
        if self.ending.is_fixed && self.ending.figures.is_none() {
            self.ending.figures = Some(Box::new(self.figures()?));
        }
        let world = &mut self.platform.world;
        let in_proportion = self.budget as f64 * more as f64 / world.now().max(1) as f64;
        let fuel = (in_proportion as u64).min(u64::MAX - self.budget);
        self.duration = Some(world.now() + more);
        self.budget += fuel;
        world.fuel += fuel;
        Ok(true)
    }

    /// How much longer to run, if it is too early for a verdict.
    fn time_to_next_look(&mut self) -> Option<Micros> {
        let Ending { is_fixed, may_overrun, .. } = self.ending;
        let is_decided = self.world().halted || self.world().violation.is_some();
        if self.duration.is_none() || is_decided || is_fixed && !may_overrun {
            return None;
        }
        let now = self.now();
        if let Some(legitimacy) = &self.legitimacy {
            return legitimacy.time_to_wait(now).filter(|_| !is_fixed);
        }
        let since = *self.ending.since.get_or_insert(now);
        let more = self.monitor.time_to_wait(&mut self.platform.world, since)?;
        // What an app must have reached in the end, it must have reached by the duration that was given.
        let may_wait_for_app = !is_fixed || self.ending.figures.is_some();
        let is_open = self.monitor.is_unsettled(self.world(), is_fixed)
            || may_wait_for_app && !self.invariants_hold();
        is_open.then_some(more)
    }

    fn invariants_hold(&mut self) -> bool {
        let invariants = self.invariants.clone();
        self.guarded(|simulation| invariants.hold_in_the_end(simulation)).unwrap_or(true)
    }

    /// Judges the run as it stands.
    pub fn finish(mut self) -> Result<Outcome, Error> {
        if !self.ending.has_given_up {
            self.guarded(|simulation| simulation.check_invariants(true));
        }
        let mut outcome = match self.ending.figures.take() {
            Some(figures) => Outcome { judged: Some(self.now()), ..*figures },
            None => self.figures()?,
        };
        let world = &mut self.platform.world;
        if self.ending.has_given_up {
            let time = Time(world.now());
            let why = self.monitor.finding(world).map(|it| format!(" ({})", it.text));
            outcome.explanation = Some(format!(
                "it had not settled by {time}, long after its duration{}; give a longer --duration",
                why.unwrap_or_default()
            ));
        } else if let Some(legitimacy) = self.legitimacy.take() {
            outcome = legitimacy.judge(world, outcome);
        } else {
            self.monitor.judge(world, self.faults.count, &mut outcome);
        }
        outcome.broken_assumptions = std::mem::take(&mut world.broken_assumptions);
        self.report_steady_state(&mut outcome)?;
        self.report_wear(&mut outcome);
        outcome.violation = self.platform.world.violation.take();
        outcome.explanation = outcome.explanation.filter(|_| outcome.violation.is_none());
        outcome.verdict = match (&outcome.violation, &outcome.explanation) {
            (Some(_), _) => Verdict::Violated,
            (None, Some(_)) => Verdict::Undecided,
            (None, None) => Verdict::Ok,
        };
        Ok(outcome)
    }

    /// The run may have gone on for its lifetimes, which then shows more of the wear too.
    fn report_wear(&self, outcome: &mut Outcome) {
        let batteries = outcome.energy.as_ref().map_or(&[][..], |it| &it.lifetime_by_mote);
        let worn_out =
            self.world().devices.wear.first_worn_out(self.layout(), self.now(), batteries);
        if worn_out.is_some() {
            outcome.flash.get_or_insert_default().worn_out = worn_out;
        }
    }

    /// All of the outcome but its verdict and lifetimes. It closes the run's files.
    fn figures(&mut self) -> Result<Outcome, Error> {
        let (components, links) = match self.faults.count {
            0 if self.world().dynamics.is_none() => {
                (self.layout().components().count, self.layout().all_links().edge_count())
            }
            _ => {
                let links = self.world().working_links();
                (self.live_groups(&links).len(), links.edge_count())
            }
        };
        let events = self.events();
        let Platform { world, medium } = &mut self.platform;
        let states = world.layout.motes().map(|mote| self.motes.get(mote).0);
        let (load, leds) = states.map(|state| (state.load, state.lit())).unzip();
        let mut outcome = Outcome {
            app: self.app.into(),
            motes: world.layout.motes().len(),
            seed: self.seed,
            components,
            links,
            link_source: world.layout.link_source().cloned(),
            ids: world.layout.order().to_string(),
            messages: world.messages(),
            end: if self.duration.is_some() { world.now() } else { world.last_activity },
            events,
            trace_hash: format!("{:016x}", world.hash),
            flash: world.devices.wear.report(),
            load,
            leds,
            ..Outcome::default()
        };
        if let Some(medium) = medium {
            medium.finish(&mut outcome)?;
        }
        outcome.frames = world.frames;
        outcome.busiest_load = outcome.load.iter().copied().max().unwrap_or(0);
        self.monitor.report(world, self.faults.count, &mut outcome);
        std::mem::take(&mut world.metrics).report(outcome.motes, &mut outcome);
        world.deliveries.report(&mut outcome);
        outcome.network_time = world.time_error();
        if outcome.components > 1 {
            outcome.split_by = self.split();
        }
        self.report_energy(&mut outcome);
        Ok(outcome)
    }
}
