//! From a site and its requirements to settings that can be flashed.
//!
//! `space` says which settings there are, and `trials` what they achieve. `search` climbs among them, and
//! `decision` confirms its best on other seeds. `wording` and `page` present that, and `folder` saves it.

mod decision;
mod folder;
mod page;
mod run;
mod search;
mod space;
mod trials;
mod wording;

use std::path::{Path, PathBuf};

use motenet_emulator::scenario::Time;
use motenet_emulator::{Catalogue, Scenario};

use self::folder::Folder;
use self::space::Space;
use self::trials::Trials;
use crate::Result;
use crate::sweep::Resources;

/// What a network must do.
#[derive(Clone, Copy, Debug)]
pub struct Requirements {
    /// The longest time from a leader's crash until all motes follow the next. An app without an election has none.
    pub recover_within: Option<Time>,
    /// The least time until the first battery is empty.
    pub last: Time,
    /// Whether there may never be two leaders.
    pub exclusive: bool,
}

/// Finds the settings that last longest while they recover in time.
pub struct Planner<'a> {
    /// The apps and elections to choose from.
    pub catalogue: &'a Catalogue,
    /// The folder for the plan and its page.
    pub out: &'a Path,
    /// What it may use of the machine. The answer does not depend on this.
    pub resources: Resources,
    /// Is told what goes on, in a line that replaces the one before.
    pub progress: &'a dyn Fn(String),
}

/// What a [`Planner`] has found.
pub struct Plan {
    /// Whether some settings meet the requirements.
    pub meets: bool,
    /// The answer, in a few lines.
    pub text: String,
    /// The same as data.
    pub json: serde_json::Value,
    /// What the reader of the site's file had to say.
    pub notes: Vec<String>,
    /// The page with all that was tried.
    pub page: PathBuf,
}

impl Planner<'_> {
    /// Plans for the topology of `given`. Whatever else that sets stays as it is, its app included.
    pub fn plan(&self, given: &Scenario, requirements: Requirements) -> Result<Plan> {
        let space = Space::new(self.catalogue, given, requirements)?;
        let folder = Folder::prepare(self.out, given)?;
        let mut trials = Trials::new(&space, self.resources, self.progress);
        let decision = decision::decide(&mut trials)?;
        folder.save(&space, &decision, self.catalogue.command())
    }
}
