//! The apps, elections and rule sets that commands find by name.

mod app;
mod elections;
mod held;
#[cfg(feature = "builtins")]
mod radio;
#[cfg(feature = "builtins")]
mod sensing;
#[cfg(feature = "builtins")]
mod stabilizing;

use std::sync::Arc;

use motenet_components::apps::BlinkC;
use motenet_components::elections::Election;
use motenet_components::prelude::{Board, Is};
use motenet_components::stabilizing::{Local, Rules};
use motenet_topologies::Topology;

use crate::error::refuse;
pub use crate::observe::{Claims, Formula, Growth, Majority, Shape, Size, Winner};
use crate::run::stabilize::RuleSet;
use crate::scenario::settings::spelled;
use crate::{Entry, Error, Outcome, Scenario, Simulation};
pub use app::App;
#[cfg(feature = "builtins")]
#[doc(hidden)]
pub use sensing::{Around, Structure, after_echo};

/// Apps, elections and rule sets, by name. Names are found in any letter case, and with `_` for `-`.
#[derive(Clone, Default)]
pub struct Catalogue {
    apps: Vec<App>,
    /// Where rule sets are added.
    pub rules: RuleSets,
    /// How many apps and rule sets come with motenet; none once an app has been added.
    built_in: usize,
}

/// The rule sets of a [`Catalogue`]. One that elects a leader has the leader app over it at its side.
#[derive(Clone, Default)]
pub struct RuleSets(Vec<(RuleSet, Option<App>)>);

impl Catalogue {
    /// All that comes with motenet.
    #[cfg(feature = "builtins")]
    pub fn builtin() -> Self {
        let mut catalogue = Self::default();
        elections::add_to(&mut catalogue);
        catalogue.add(App::new::<BlinkC>("blink", "counts in binary on the LEDs").reading(&[]));
        radio::add_to(&mut catalogue);
        sensing::add_to(&mut catalogue);
        stabilizing::add_to(&mut catalogue);
        catalogue.built_in = catalogue.entries().count();
        catalogue
    }

    /// Adds an app, in place of any of that name.
    pub fn add(&mut self, app: App) -> &mut Self {
        self.apps.retain(|other| other.name != app.name);
        self.rules.0.iter_mut().for_each(|(_, other)| _ = other.take_if(|it| it.name == app.name));
        self.apps.push(app);
        self.built_in = 0;
        self.introduce_elections();
        self
    }

    /// Gives the claims of the elections that were added to the apps that hold them.
    fn introduce_elections(&mut self) {
        let mut known = elections::known().to_vec();
        known.extend(self.apps.iter().filter_map(|app| app.own_election));
        for app in self.apps.iter_mut().filter(|app| app.holding.is_some()) {
            held::recognize(&mut app.executable, &known);
        }
    }

    /// Adds the app `C`.
    pub fn add_app<C: Is<Board>>(&mut self, name: &'static str, about: &'static str) -> &mut Self {
        self.add(App::new::<C>(name, about))
    }

    /// Adds the leader app over the election `E`.
    pub fn add_election<E: Is<Election>>(
        &mut self,
        name: &'static str,
        about: &'static str,
        claims: Claims,
    ) -> &mut Self {
        self.add(App::election::<E>(name, about, claims))
    }

    /// What to type for a command that has all of these: `motenet`, or that of a user's own crate.
    #[doc(hidden)]
    pub fn command(&self) -> &'static str {
        if self.entries().count() == self.built_in { "motenet" } else { "cargo run --" }
    }

    /// The apps, and then the rule sets.
    fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        self.apps().map(Entry::from).chain(self.rules.iter().map(Entry::Rules))
    }

    /// Elections are among them, and so is the leader app over a rule set that elects.
    pub fn apps(&self) -> impl Iterator<Item = &App> {
        self.apps.iter().chain(self.rules.0.iter().filter_map(|(_, app)| app.as_ref()))
    }

    /// The apps that are an election and nothing more.
    pub fn elections(&self) -> impl Iterator<Item = &App> {
        self.apps().filter(|app| app.is_election)
    }

    /// The entry of this name. Where it runs both as an app and as rules, `prefers_rules` decides.
    #[doc(hidden)]
    pub fn entry(&self, name: &str, prefers_rules: bool) -> Result<Entry<'_>, Error> {
        let named = self.entries().filter(|entry| spelled(entry.name()) == spelled(name));
        let found = named.min_by_key(|entry| {
            (matches!(entry, Entry::Rules(_)) != prefers_rules, entry.name() != name)
        });
        found.ok_or_else(|| {
            let mut known: Vec<_> = self.entries().map(Entry::name).collect();
            known.sort_unstable();
            known.dedup();
            Error::unknown("app or algorithm", name, known)
        })
    }

    /// The entry that a scenario names: the rule set of that name if it has a setting of rule sets.
    #[doc(hidden)]
    pub fn entry_of(&self, scenario: &Scenario) -> Result<Entry<'_>, Error> {
        self.entry(name_in(scenario)?, scenario.rules != Default::default())
    }

    /// The app of this name.
    pub fn get(&self, name: &str) -> Result<&App, Error> {
        let found = self.entry(name, false)?.name();
        let app = self.apps().find(|app| app.name == found);
        app.ok_or_else(|| Error::Unsuitable(format!("{name} is a set of rules, and no app")))
    }

    /// The rule set of this name.
    #[doc(hidden)]
    pub fn rule_set(&self, name: &str) -> Result<&RuleSet, Error> {
        match self.entry(name, true)? {
            Entry::Rules(rules) => Ok(rules),
            Entry::App(_) => refuse!(Unsuitable, "{name} is no set of rules; `run` runs it"),
        }
    }
}

impl RuleSets {
    /// Adds `R`, in place of any rule set of that name.
    pub fn add<R: Rules>(&mut self, name: &'static str, about: &'static str) -> &mut Self {
        self.insert(RuleSet::new::<R>(name, about), None)
    }

    /// Adds the self-stabilizing form of the local algorithm `L`.
    pub fn add_local<L: Local>(&mut self, name: &'static str, about: &'static str) -> &mut Self {
        self.insert(RuleSet::local::<L>(name, about), None)
    }

    /// Each of them.
    #[doc(hidden)]
    pub fn iter(&self) -> impl Iterator<Item = &RuleSet> {
        self.0.iter().map(|(rules, _)| rules)
    }

    fn insert(&mut self, rules: RuleSet, app: Option<App>) -> &mut Self {
        self.0.retain(|(other, _)| other.name != rules.name);
        self.0.push((rules, app));
        self
    }
}

fn name_in(scenario: &Scenario) -> Result<&str, Error> {
    let name = scenario.app.as_deref();
    name.ok_or_else(|| Error::Setting("no app is given; `motenet list` shows them".into()))
}

impl Simulation {
    /// Sets up the scenario's app on a topology, which is loaded apart so that runs can share it.
    pub fn new(
        catalogue: &Catalogue,
        scenario: &Scenario,
        topology: Arc<Topology>,
    ) -> Result<Self, Error> {
        Self::of(catalogue.get(name_in(scenario)?)?, scenario, topology)
    }
}

/// Runs a scenario to its end.
pub fn run(catalogue: &Catalogue, scenario: &Scenario) -> Result<Outcome, Error> {
    catalogue.entry_of(scenario)?.run(scenario, scenario.load_topology()?)
}
