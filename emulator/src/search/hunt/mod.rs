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
mod faults;
mod minor;
mod networks;
mod options;
mod report;
mod rules;
mod shrink;
mod trial;

use std::sync::Arc;

use motenet_topologies::{Generator, Topology};
use rand::Rng;
use rand_xoshiro::SplitMix64;

use networks::{Networks, Suits};
pub use options::{FaultKind, Motes, Options};
pub use report::{Broken, Figures, Report};
pub use trial::Trial;

pub use super::Failure;
use crate::observe::{Claims, Shape};
use crate::streams::mix;
use crate::{Entry, Error, Layout, Scenario, Simulation, stream};

/// Seeds stay short enough to type.
const SEEDS: u64 = 1_000_000_000;

/// A numbered series of random scenarios. Each depends only on its number and on what is given.
pub struct Hunt<'a> {
    entry: Entry<'a>,
    /// Of an election.
    claims: Option<Claims>,
    given: Scenario,
    networks: Networks,
    options: Options,
}

impl<'a> Hunt<'a> {
    /// Of an app or a rule set. What `given` sets stays as it is, and the rest is drawn. Its topology may be a bare family
    /// such as `ring`, or missing.
    pub fn new(
        entry: impl Into<Entry<'a>>,
        given: &Scenario,
        options: Options,
    ) -> Result<Self, Error> {
        let entry = entry.into();
        if let Entry::App(app) = entry {
            app.code_in(given)?;
        }
        options.check(given)?;
        Ok(Self {
            entry,
            claims: entry.claims(),
            given: Scenario { app: Some(entry.name().into()), ..given.clone() },
            networks: Networks::new(given, options.motes)?,
            options,
        })
    }

    /// Tries up to `runs` scenarios on this thread, and shrinks the first that fails.
    pub fn run(&self, runs: u64) -> Result<Report, Error> {
        let mut report = self.report();
        (0..runs).find_map(|number| report.add(self.trial(number)).break_value()).transpose()?;
        self.conclude(report, |_| {})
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
        if failure.is_none() && report.undecided == report.runs {
            report.explanation = Some("no run got as far as a verdict".into());
        } else {
            report.conclude(failure);
        }
        Ok(report)
    }

    /// Draws the scenario of this number, and runs it.
    #[doc(hidden)]
    pub fn trial(&self, number: u64) -> Trial {
        let mut scenario = self.given.clone();
        let topology = trial::guarded(|| self.draw(number, &mut scenario));
        let mut trial = Trial::new(self, scenario, topology);
        self.test_excuse(&mut trial);
        trial
    }

    /// The topology, if it is the same in every scenario.
    #[doc(hidden)]
    pub fn topology(&self) -> Option<&Topology> {
        self.networks.fixed().map(|topology| &**topology)
    }

    /// Whether a mote or link that fails is within what the app claims to bear.
    #[doc(hidden)]
    pub fn bears_faults(&self) -> bool {
        self.given.reelect.is_some() || self.claims.is_none_or(|claims| claims.heals)
    }

    /// Whether anything but a panic or a runaway can fail.
    #[doc(hidden)]
    pub fn has_properties(&self) -> bool {
        !matches!(self.entry, Entry::App(app) if app.claims.is_none() && app.invariants.is_empty())
    }

    fn draw(&self, number: u64, scenario: &mut Scenario) -> Result<Arc<Topology>, Error> {
        // A scenario that is known to fail is shrunk at once.
        if number == 0 && self.networks.is_named() {
            return scenario.load_topology();
        }
        let random = &mut stream(mix(self.given.seed(), number), "hunt");
        scenario.seed = Some(random.random_range(0..SEEDS));
        if let Entry::Rules(rules) = self.entry {
            return self.draw_for_rules(rules, number, scenario, random);
        }
        let needs_all_links = self.claims.is_some_and(|claims| claims.shape == Shape::Complete);
        let family = Generator::family("complete").filter(|_| needs_all_links);
        let suits = Suits { family, may_be_split: self.claims.is_some() };
        let topology = self.networks.draw(scenario, number, suits, random)?;
        self.draw_conditions(scenario, &topology, random);
        self.draw_faults(scenario, &topology, random)?;
        Ok(topology)
    }

    fn layout(&self, scenario: &Scenario, topology: Arc<Topology>) -> Result<Arc<Layout>, Error> {
        Ok(match self.entry {
            Entry::App(app) => Simulation::of(app, scenario, topology)?.layout().clone(),
            Entry::Rules(rules) => rules.prepare(scenario, topology)?.layout().clone(),
        })
    }
}

fn pick<T: Clone>(items: &[T], random: &mut SplitMix64) -> T {
    items[random.random_range(0..items.len())].clone()
}
