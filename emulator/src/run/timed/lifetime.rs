//! Lifetimes that outlast the run. What has been used stays used, and the steady state spends the rest.

use motenet_components::model::NEVER;
use motenet_topologies::Graph;

use super::Simulation;
use crate::observe::outcome::Energy;
use crate::observe::{Estimate, SteadyState};
use crate::scenario::seconds;
use crate::{Error, Outcome};

/// A projection is measured until its error is this small.
const TOLERANCE: f64 = 0.025;
/// An estimate rests on this many events at least, and so many for each mote, so that it has met
/// what happens rarely. A network that idles is instead measured for this share of its life,
/// or for so many seconds if it has no batteries.
const FEWEST_EVENTS: u64 = 150_000;
const FEWEST_EVENTS_PER_MOTE: u64 = 20;
const IDLE_SHARE: f64 = 0.1;
const IDLE_SECONDS: f64 = 6.0 * 3600.0;
/// The events that are spent at most on telling which mote dies first, on a load that wanders, and in all.
const EVENTS_FOR_THE_ORDER: u64 = 1_500_000;
const EVENTS_FOR_WANDERING: u64 = 6_000_000;
const MOST_EVENTS: u64 = 100_000_000;
/// Motes whose lives differ by less than this share die together.
const TIE: f64 = 0.002;
/// The rest of a trace or of recorded movement is skipped if it is less than this share of the life.
const NEGLIGIBLE: f64 = 0.02;

/// When one mote's battery is empty, in seconds.
#[derive(Clone, Copy)]
struct Death {
    mote: u32,
    time: f64,
    /// At the two ends of the estimate's error.
    earliest: f64,
    latest: f64,
    /// The share of its battery that it uses in a second, which decides among equal times.
    rate: f64,
}

/// The deaths to come, the first first.
struct Projection(Vec<Death>);

impl Projection {
    /// The share by which the first death may come sooner or later.
    fn error(&self) -> Option<f64> {
        let first = |time: fn(&Death) -> f64| self.0.iter().map(time).fold(f64::INFINITY, f64::min);
        let time = self.0.first()?.time;
        Some((time - first(|death| death.earliest)).max(first(|death| death.latest) - time) / time)
    }

    /// Whether it is clear which mote dies first, or makes no difference.
    fn has_order(&self) -> bool {
        let [first, others @ ..] = &self.0[..] else { return true };
        others.iter().all(|other| first.latest <= other.earliest * (1.0 + TIE))
    }
}

impl Simulation {
    /// Has the result give only the deaths that the run sees, and so spares measuring further.
    #[doc(hidden)]
    pub fn skip_projection(&mut self) {
        self.drain.steady_state = None;
    }

    /// Has the result give its steady frames per hour and duty cycle, as one with batteries does. Call it before the run.
    #[doc(hidden)]
    pub fn project_rates(&mut self) {
        self.measure_steady_state(self.last_planned);
    }

    /// Fills in the outcome's lifetimes and steady rates. It runs the motes further if that takes more than is known.
    pub(super) fn report_steady_state(&mut self, outcome: &mut Outcome) -> Result<(), Error> {
        let wants_rates = self.drain.steady_state.is_some() && self.world().violation.is_none();
        if self.world().batteries.is_empty() && !wants_rates {
            return Ok(());
        }
        let counts = |mote| self.is_up(mote) || self.drain.deaths.contains_key(&mote);
        let (world, layout) = (self.world(), self.layout().clone());
        let works = |&(a, b): &(u32, u32)| {
            counts(a) && counts(b) && world.links.spares(layout.topology(), a, b)
        };
        let links = Graph::from_edges(layout.motes().len(), layout.graph().edges().filter(works));
        if self.ending.may_overrun && self.drain.steady_state.is_some() {
            self.measure_further()?;
        }

        let estimate = self.estimate();
        let steady = estimate.as_ref().filter(|_| self.drain.deaths.is_empty());
        outcome.steady_frames_per_hour = steady.map(|it| it.frames as f64 * 3600.0 / it.seconds);
        outcome.steady_duty_cycle = steady.map(|it| it.duty_cycle);
        if self.world().batteries.is_empty() {
            return Ok(());
        }
        let projection = estimate.map_or(Projection(Vec::new()), |it| self.project(&it));
        let seen = self.drain.deaths.iter().map(|(&mote, &time)| (time, mote));
        let mut deaths = vec![f64::INFINITY; layout.motes().len()];
        projection.0.iter().for_each(|death| deaths[death.mote as usize] = death.time);
        seen.clone().for_each(|(time, mote)| deaths[mote as usize] = seconds(time));
        let first_seen = seen.min().map(|(_, mote)| mote);
        let first = first_seen.or(projection.0.first().map(|death| death.mote));
        let has_expired = |mote: u32| {
            self.world().batteries.of(mote).is_some_and(|it| it.shelf_life <= deaths[mote as usize])
        };
        let energy = Energy {
            lifetime_error: projection.error().filter(|_| first_seen.is_none()),
            lifetime_is_shelf_life: first.is_some_and(has_expired),
            lifetime_conditions: self.drain.conditions.clone(),
            first_to_die: first.map(|mote| layout.id(mote)),
            ..outcome.energy.take().unwrap_or_default()
        };
        outcome.energy = Some(energy.with_deaths(deaths, &links, seconds(outcome.end)));
        Ok(())
    }

    /// Runs on, unwatched, until the steady state is known well enough.
    fn measure_further(&mut self) -> Result<(), Error> {
        let before = self.events();
        let world = &mut self.platform.world;
        (world.leadership, world.trace, world.links.next_look) = (None, None, NEVER);
        (self.budget, world.fuel) = (u64::MAX, u64::MAX - before);
        self.invariants = Default::default();
        if self.resume_churn() {
            self.measure_steady_state(self.now());
        }
        // What a trace or recorded movement ends in holds from then on.
        let last_change = self.world().dynamics.as_ref().and_then(|it| it.last_change);
        let life = self.measure(before)?;
        let Some(end) = last_change.filter(|_| life.is_some()) else { return Ok(()) };
        let now = self.now();
        if life.is_some_and(|life| seconds(end.saturating_sub(now)) < NEGLIGIBLE * life) {
            self.platform.world.dynamics.iter_mut().for_each(|it| it.skip_to_end(now));
            self.measure_steady_state(now);
        } else {
            self.measure_steady_state(end);
        }
        self.measure(before).map(drop)
    }

    /// Takes readings until they will do, and gives the time of the next death, unless there is none.
    fn measure(&mut self, events_before: u64) -> Result<Option<f64>, Error> {
        let layout = self.layout().clone();
        let fewest = FEWEST_EVENTS.max(FEWEST_EVENTS_PER_MOTE * layout.motes().len() as u64);
        let batteries = layout.motes().filter_map(|mote| self.world().batteries.of(mote)).count();
        let mut has_news = true;
        while !self.world().halted && self.drain.deaths.len() < batteries.max(1) {
            // A recovery's tail can outlast the first batches, so rates alone need enough of them too.
            let is_usable =
                |it: &Estimate| batteries > 0 || it.events >= fewest || it.seconds >= IDLE_SECONDS;
            if let Some(estimate) = has_news.then(|| self.estimate()).flatten().filter(is_usable) {
                let projection = self.project(&estimate);
                let (Some(first), Some(error)) = (projection.0.first(), projection.error()) else {
                    break;
                };
                let has_seen_enough =
                    estimate.events >= fewest || estimate.seconds >= IDLE_SHARE * first.time;
                let has_order = projection.has_order() || estimate.events >= EVENTS_FOR_THE_ORDER;
                let wanders = self.has_lasting_routes(&estimate)
                    && error > TIE
                    && estimate.events < EVENTS_FOR_WANDERING;
                if has_seen_enough && has_order && !wanders && error <= TOLERANCE
                    || self.events() - events_before >= MOST_EVENTS
                {
                    return Ok(Some(first.time));
                }
            }
            let steady_state = self.drain.steady_state.as_ref();
            match steady_state.map(SteadyState::next_reading) {
                Some(time) if time < NEVER / 4 => self.run_until(time)?,
                _ => break,
            }
            has_news = self.drain.steady_state.as_ref().is_some_and(SteadyState::has_news);
        }
        Ok(None)
    }

    /// Whether a mote keeps its parent for many batches. The load then wanders as routes change, far
    /// more than the batches show.
    fn has_lasting_routes(&self, estimate: &Estimate) -> bool {
        let mut routes = self.world().routes.iter().filter(|(mote, _)| self.is_up(**mote));
        routes.any(|(_, &chosen)| seconds(self.now() - chosen) > estimate.seconds / 8.0)
    }

    pub(super) fn estimate(&self) -> Option<Estimate> {
        self.drain.steady_state.as_ref().filter(|_| !self.world().halted)?.estimate()
    }

    /// A mote that draws nothing has crashed for good, and does not die.
    fn project(&self, estimate: &Estimate) -> Projection {
        let mut deaths = Vec::new();
        for (mote, power) in (0..).zip(&estimate.powers) {
            let lives = power.watts > 0.0 && !self.drain.deaths.contains_key(&mote);
            let battery = self.world().batteries.of(mote).filter(|_| lives);
            let Some((battery, usage)) = battery.zip(self.platform.usage(self.now(), mote)) else {
                continue;
            };
            let at = |watts| battery.empty_at(seconds(self.now()), usage.joules.total(), watts);
            deaths.push(Death {
                mote,
                time: at(power.watts),
                earliest: at(power.watts + power.error),
                latest: at((power.watts - power.error).max(power.watts / 100.0)),
                rate: power.watts / battery.joules,
            });
        }
        deaths.sort_by(|a, b| a.time.total_cmp(&b.time).then(b.rate.total_cmp(&a.rate)));
        Projection(deaths)
    }
}
