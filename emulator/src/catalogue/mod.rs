//! The apps, elections and rule sets that commands find by name.

mod checker;
mod claims;
mod elections;
mod radio;
mod sensing;
mod stabilizing;

use motenet_components::apps::{BlinkC, LeaderAppC};
use motenet_components::elections::Election;
use motenet_components::prelude::{Board, Is};
use motenet_components::reelection::Reelecting;

pub use checker::Checker;
pub use claims::{Claims, Growth, Shape, Size, Winner};

use crate::engine::Code;
use crate::error::refuse;
use crate::hunt::Invariants;
use crate::stabilize::RuleCatalogue;
use crate::{Error, suggestion};

#[derive(Clone, Default)]
pub struct Catalogue {
    apps: Vec<App>,
    pub rules: RuleCatalogue,
}

/// A whole program. An election stands for the leader app over it.
#[derive(Clone)]
pub struct App {
    pub name: &'static str,
    pub about: &'static str,
    /// If it elects a leader, and tells the `Probe` of it.
    pub claims: Option<Claims>,
    /// Whether it is an election and nothing more.
    pub is_election: bool,
    pub checker: Option<Checker>,
    pub invariants: Invariants,
    code: Code,
    reelecting: Option<Code>,
}

impl App {
    pub fn new<C: Is<Board>>(name: &'static str, about: &'static str) -> Self {
        Self {
            name,
            about,
            claims: None,
            is_election: false,
            checker: None,
            invariants: Invariants::default(),
            code: Code::of::<C>(),
            reelecting: None,
        }
    }

    /// The leader app over `E`, which can also be checked and run with `--reelect`.
    pub fn election<E: Is<Election>>(
        name: &'static str,
        about: &'static str,
        claims: Claims,
    ) -> Self {
        let app = Self::new::<LeaderAppC<E>>(name, about).electing(claims);
        Self {
            is_election: true,
            checker: Some(Checker::of::<E>()),
            ..app.reelecting::<LeaderAppC<Reelecting<E>>>()
        }
    }

    /// Has the observers hold the app's election to these claims.
    pub fn electing(self, claims: Claims) -> Self {
        Self { claims: Some(claims), ..self }
    }

    /// Names the program that takes the app's place under `--reelect`.
    pub fn reelecting<C: Is<Board>>(self) -> Self {
        Self { reelecting: Some(Code::of::<C>()), ..self }
    }

    pub fn code(&self, reelects: bool) -> Result<Code, Error> {
        match self.reelecting {
            _ if !reelects => Ok(self.code),
            Some(code) => Ok(code),
            None if self.claims.is_some_and(|claims| claims.heals) => {
                refuse!("{} recovers from faults by itself; leave out --reelect", self.name)
            }
            None => refuse!("{} has no election to repeat; leave out --reelect", self.name),
        }
    }
}

impl Catalogue {
    /// All that comes with motenet.
    pub fn builtin() -> Self {
        let mut catalogue = Self { apps: Vec::new(), rules: RuleCatalogue::builtin() };
        elections::add_to(&mut catalogue);
        catalogue.add_app::<BlinkC>("blink", "counts in binary on the LEDs");
        radio::add_to(&mut catalogue);
        sensing::add_to(&mut catalogue);
        stabilizing::add_to(&mut catalogue);
        catalogue
    }

    /// Adds an app, in place of any of that name.
    pub fn add(&mut self, app: App) -> &mut Self {
        self.apps.retain(|other| other.name != app.name);
        self.apps.push(app);
        self
    }

    pub fn add_app<C: Is<Board>>(&mut self, name: &'static str, about: &'static str) -> &mut Self {
        self.add(App::new::<C>(name, about))
    }

    pub fn add_election<E: Is<Election>>(
        &mut self,
        name: &'static str,
        about: &'static str,
        claims: Claims,
    ) -> &mut Self {
        self.add(App::election::<E>(name, about, claims))
    }

    pub fn apps(&self) -> impl Iterator<Item = &App> {
        self.apps.iter()
    }

    /// The entries that are an election and nothing more.
    pub fn elections(&self) -> impl Iterator<Item = &App> {
        self.apps().filter(|app| app.is_election)
    }

    /// The app of this name, in any letter case and with `_` for `-`.
    pub fn find(&self, name: &str) -> Option<&App> {
        let spelled = |name: &str| name.trim().to_lowercase().replace('_', "-");
        self.apps()
            .find(|app| app.name == name)
            .or_else(|| self.apps().find(|app| spelled(app.name) == spelled(name)))
    }

    /// As [`Self::find`], but the error suggests a name.
    pub fn get(&self, name: &str) -> Result<&App, Error> {
        self.find(name).ok_or_else(|| {
            if self.rules.find(name).is_some() {
                return Error(format!("{name} is a set of rules; `motenet stabilize` runs it"));
            }
            let hint = suggestion(name, self.apps().map(|app| app.name));
            Error(format!("there is no app or algorithm `{name}`; {hint}"))
        })
    }
}
