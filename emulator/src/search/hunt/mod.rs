//! Searches random scenarios for a failure, and shrinks it.
//!
//! ```
//! use motenet_emulator::hunt::{Hunt, Options};
//! use motenet_emulator::{Catalogue, Scenario};
//!
//! let catalogue = Catalogue::builtin();
//! let given = Scenario::new("peterson", "ring").with("reorder", true)?;
//! let report = Hunt::new(catalogue.get("peterson")?, &given, Options::default())?.run(1000)?;
//! let failure = report.failure.expect("Peterson's algorithm needs links that keep the order");
//! assert!(failure.motes <= 4);
//! # Ok::<(), motenet_emulator::Error>(())
//! ```

mod case;
mod conditions;
mod deadline;
mod faults;
mod minor;
mod networks;
mod options;
mod report;
mod rules;
mod scope;
mod shrink;
mod trial;

use std::sync::Arc;

use motenet_topologies::Topology;
use rand::Rng;
use rand_xoshiro::SplitMix64;

use conditions::Draw;
use deadline::Deadline;
use networks::Networks;
pub use options::{FaultKind, Motes, Options};
pub use report::{Broken, Figures, Report};
#[doc(hidden)]
pub use scope::NEVER_DRAWN;
pub use trial::Trial;
use trial::{Mishap, guarded};

pub use super::Failure;
use crate::observe::Claims;
use crate::streams::mix;
use crate::{Entry, Error, Scenario, stream};

/// Seeds stay short enough to type.
const SEEDS: u64 = 1_000_000_000;
/// One scenario in so many is rich: it may have settings that are slow, or that a program may
/// refuse.
const RICH: u32 = 4;
/// How often a rich scenario is drawn while the program refuses it. A plain one then takes its
/// place.
const RICH_TRIES: u32 = 3;

/// A numbered series of random scenarios. Each depends only on its number and on what is given.
pub struct Hunt<'a> {
    entry: Entry<'a>,
    /// None unless the program is an election.
    claims: Option<Claims>,
    given: Scenario,
    given_keys: Vec<String>,
    networks: Networks,
    options: Options,
    deadline: Deadline,
}

impl<'a> Hunt<'a> {
    /// A hunt through an app or a rule set. What `given` sets stays as it is, and the rest is
    /// drawn. Its topology may be a bare family such as `ring`, or missing. A time limit counts
    /// from now.
    pub fn new(
        entry: impl Into<Entry<'a>>,
        given: &Scenario,
        options: Options,
    ) -> Result<Self, Error> {
        let entry = entry.into();
        if let Entry::App(app) = entry {
            app.code_in(given)?;
        }
        let options = options.checked(given)?;
        let given = Scenario { app: Some(entry.name().into()), ..given.clone() };
        // A given seed picks the series. Each scenario still draws a seed of its own.
        let given_keys =
            given.entries().into_iter().map(|(key, _)| key).filter(|key| key != "seed");
        Ok(Self {
            entry,
            claims: entry.claims(),
            deadline: Deadline::after(options.time_limit),
            networks: Networks::new(&given, options.motes)?,
            given_keys: given_keys.collect(),
            given,
            options,
        })
    }

    /// Tries up to `runs` scenarios on this thread, and shrinks the first that fails.
    pub fn run(&self, runs: u64) -> Result<Report, Error> {
        self.run_past(runs, |_| false)
    }

    /// As [`Self::run`], but passes over each failure that `is_known` accepts. It sees them before
    /// shrinking.
    pub fn run_past(
        &self,
        runs: u64,
        mut is_known: impl FnMut(&Failure) -> bool,
    ) -> Result<Report, Error> {
        let mut report = self.report();
        let mut add = |number| {
            let mut trial = self.draw_and_run(number);
            if trial.failure().is_some_and(|failure| is_known(&failure))
                && let Ok(run) = &mut trial.result
            {
                (run.violation, run.has_failed) = (None, false);
            }
            self.test_excuse(&mut trial);
            report.add(trial).break_value()
        };
        self.numbers(runs).find_map(&mut add).transpose()?;
        self.conclude(report, |_| {})
    }

    /// The numbers of the scenarios to try. They end early when the time is up.
    #[doc(hidden)]
    pub fn numbers(&self, runs: u64) -> impl Iterator<Item = u64> {
        (0..runs).take_while(|_| !self.deadline.has_passed())
    }

    /// A report with no trial in it yet.
    #[doc(hidden)]
    pub fn report(&self) -> Report {
        Report::new(self.entry.name(), Figures::default())
    }

    /// Shrinks the report's failure if it has one, and shows `progress` each step of that.
    /// It is an error if no scenario could run.
    #[doc(hidden)]
    pub fn conclude(
        &self,
        mut report: Report,
        progress: impl FnMut(&Failure),
    ) -> Result<Report, Error> {
        if let (0, Some(reason)) = (report.runs, &report.first_refusal) {
            return Err(Error::Setting(reason.clone()));
        }
        let failure = report.original.clone().map(|original| self.shrink(original, progress));
        report
            .broken_assumptions
            .extend(failure.iter().flat_map(|it| it.broken_assumptions.clone()));
        report.bounds.push(format!("{} random scenarios were run", report.runs));
        report.drawn_in_failure =
            failure.iter().flat_map(|failure| trial::settings_of(&failure.scenario)).collect();
        report.drawn_in_failure.retain(|key| {
            !self.is_given(key) && !["topology", "seed", "ids", "churn-until"].contains(&&key[..])
        });
        report.timed_out = self.deadline.has_passed();
        report.left_out = self.left_out(&report.drawn);
        let is_drawn =
            |key: &str| !self.is_given(key) || key == "topology" && self.topology().is_none();
        report.drawn.retain(|key, _| is_drawn(key));
        if report.runs == 0 && report.timed_out {
            report.explanation = Some("no run ended within the time limit".into());
        } else if failure.is_none() && report.undecided == report.runs {
            report.explanation = Some("no run got as far as a verdict".into());
        } else {
            report.conclude(failure);
        }
        Ok(report)
    }

    /// Draws the scenario of this number, and runs it.
    #[doc(hidden)]
    pub fn trial(&self, number: u64) -> Trial {
        let mut trial = self.draw_and_run(number);
        self.test_excuse(&mut trial);
        trial
    }

    /// The topology, if it is the same in every scenario.
    #[doc(hidden)]
    pub fn topology(&self) -> Option<&Topology> {
        self.networks.fixed().map(|topology| &**topology)
    }

    /// Whether it is about a single election, which does not claim to bear faults.
    #[doc(hidden)]
    pub fn is_of_one_election(&self) -> bool {
        !self.bears_faults(&self.given)
    }

    /// Whether anything but a panic or a runaway can fail.
    #[doc(hidden)]
    pub fn has_properties(&self) -> bool {
        !matches!(self.entry, Entry::App(app) if app.claims.is_none() && app.invariants.is_empty())
    }

    fn draw_and_run(&self, number: u64) -> Trial {
        // The given scenario runs first as it is, so that one that is known to fail is shrunk at
        // once.
        if number == 0 && self.networks.is_named() {
            let topology = guarded(|| Ok(self.given.load_topology()?));
            return Trial::new(self, self.given.clone(), topology);
        }
        let random = &mut stream(mix(self.given.seed(), number), "hunt");
        let tries = if random.random_ratio(1, RICH) { RICH_TRIES } else { 0 };
        let mut attempt = |is_rich| {
            let seed = Some(random.random_range(0..SEEDS));
            let mut scenario = Scenario { seed, ..self.given.clone() };
            let mut draw = Draw { hunt: self, scenario: &mut scenario, random, is_rich };
            let topology = guarded(|| draw.all(number));
            Trial::new(self, scenario, topology)
        };
        let is_accepted = |trial: &Trial| !matches!(trial.result, Err(Mishap::Refused(_)));
        (0..tries).map(|_| attempt(true)).find(is_accepted).unwrap_or_else(|| attempt(false))
    }
}

impl Draw<'_> {
    fn all(&mut self, number: u64) -> Result<Arc<Topology>, Mishap> {
        self.hunt.deadline.check()?;
        if let Entry::Rules(rules) = self.hunt.entry {
            return self.for_rules(rules, number);
        }
        let mut topology = self.network(number)?;
        self.conditions(&mut topology)?;
        self.faults(&topology)?;
        Ok(topology)
    }
}

fn pick<T: Clone>(items: &[T], random: &mut SplitMix64) -> T {
    items[random.random_range(0..items.len())].clone()
}
