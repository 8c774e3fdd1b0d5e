//! The file that a search saves: a scenario, followed by the steps if the checker chose them.

use std::path::Path;

use motenet_components::model::Id;
use serde::{Deserialize, Serialize};

use super::check::apps::{Faults, Timing};
use crate::scenario::{Ids, TimeRange, read_text};
use crate::{Error, Scenario};

/// The line at which the scenario ends and the schedule begins.
const HEADER: &str = "[check]";

/// A scenario file, with or without a schedule.
#[derive(Clone, Debug, PartialEq)]
pub struct Counterexample {
    /// The settings.
    pub scenario: Scenario,
    /// The steps, unless the scenario alone decides them.
    pub schedule: Option<Schedule>,
}

/// The checker's choices in one execution, and the freedom that it had to make them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Schedule {
    /// How time passes.
    pub(crate) timing: Timing,
    /// Whether the motes of an election all start at once, and are told so.
    pub(crate) together: bool,
    /// How many random draws of each mote the steps name.
    pub(crate) rounds: u32,
    /// In words, with motes named by id.
    pub steps: Vec<String>,
    /// In motenet's own format, unless the scenario names a generator.
    pub(crate) topology: Option<String>,
    /// What may go wrong.
    pub(crate) faults: Faults,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Tail {
    check: Schedule,
}

/// An election's counterexample as the first release wrote it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Format1 {
    #[serde(rename = "counterexample_format")]
    _format: u32,
    election: String,
    ids: Vec<Id>,
    diameter: Option<u32>,
    reorder: bool,
    timing: Timing1,
    rounds: u32,
    steps: Vec<String>,
    topology: String,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Timing1 {
    Asynchronous,
    Simultaneous,
    Staggered,
}

impl Counterexample {
    /// Whether a file's text is meant to have a schedule.
    pub fn has_steps(text: &str) -> bool {
        text.lines()
            .map(str::trim)
            .any(|line| line == HEADER || line.starts_with("counterexample_format"))
    }

    /// Reads any file that `check` or `hunt` has saved, or a plain scenario.
    pub fn load(path: &Path) -> Result<Self, Error> {
        Self::from_toml(&read_text(path)?, path)
    }

    /// Reads the text of the file at `path`.
    pub fn from_toml(text: &str, path: &Path) -> Result<Self, Error> {
        let table = text.parse::<toml::Table>().unwrap_or_default();
        if let Some(format) = table.get("counterexample_format") {
            if format.as_integer() != Some(1) {
                let reason = format!("it has format {format}; this release reads 1");
                return Err(Error::reading(path, None, reason));
            }
            return parse::<Format1>(text, 0, path).map(Self::from);
        }
        let head = text.split_inclusive('\n').take_while(|line| line.trim() != HEADER);
        let start = head.map(str::len).sum();
        let tail = (start < text.len()).then(|| parse::<Tail>(text, start, path)).transpose()?;
        let scenario = Scenario::from_toml(&text[..start], path)?;
        Ok(Self { scenario, schedule: tail.map(|tail| tail.check) })
    }

    /// The text of its file.
    pub(crate) fn to_toml(&self) -> String {
        let tail = self.schedule.clone().map(|check| {
            format!("\n{}", toml::to_string_pretty(&Tail { check }).expect("it has a TOML form"))
        });
        self.scenario.to_toml() + &tail.unwrap_or_default()
    }
}

/// Reads the text from `start` on. An error names its line in the whole.
fn parse<T: serde::de::DeserializeOwned>(
    text: &str,
    start: usize,
    path: &Path,
) -> Result<T, Error> {
    toml::from_str(&text[start..]).map_err(|error| {
        let line = error.span().map(|span| text[..start + span.start].matches('\n').count() + 1);
        Error::reading(path, line, error.message())
    })
}

impl From<Format1> for Counterexample {
    fn from(old: Format1) -> Self {
        let is_timed = old.timing != Timing1::Asynchronous;
        let scenario = Scenario {
            app: Some(old.election),
            ids: Some(Ids::List(old.ids)),
            diameter: old.diameter,
            reorder: Some(old.reorder),
            delay: Some(TimeRange { min: 1000, max: 1000 }),
            ..Scenario::default()
        };
        let schedule = Schedule {
            timing: if is_timed { Timing::LockStep } else { Timing::Asynchronous },
            together: old.timing == Timing1::Simultaneous,
            rounds: old.rounds,
            steps: old.steps,
            topology: Some(old.topology),
            faults: Faults::default(),
        };
        Self { scenario, schedule: Some(schedule) }
    }
}
