//! How one algorithm is run at one point, and the command that repeats each such run.

use std::borrow::Cow;

use motenet_emulator::scenario::{SEPARATOR, Time};
use motenet_emulator::{Entry, Scenario};

use super::flag;
use super::run::Nature;
use super::spread::Spread;
use crate::text::{joined, printable};

pub(crate) struct Setup {
    /// Under the first seed, with its faults at the times that were typed.
    pub(crate) scenario: Scenario,
    /// The command that repeats that, up to the number of its seed.
    pub(crate) command: String,
    pub(super) nature: Nature,
    pub(super) spread: Option<Spread>,
    /// The command's words before its flags.
    opening: String,
    flags: Vec<(String, String)>,
}

impl Setup {
    /// `flags` are the keys and values that `scenario` was made from.
    pub(super) fn new(
        entry: Entry,
        scenario: Scenario,
        opening: String,
        flags: Vec<(String, String)>,
    ) -> Self {
        let nature = Nature::of(entry, &scenario);
        Self {
            command: command(&opening, &flags),
            spread: nature.period.and_then(|period| Spread::of(&scenario, Time(period))),
            nature,
            scenario,
            opening,
            flags,
        }
    }

    /// The run of one seed.
    pub(crate) fn under(&self, seed: u64) -> Scenario {
        let mut scenario = Scenario { seed: Some(seed), ..self.scenario.clone() };
        self.spread.inspect(|spread| spread.apply(&mut scenario, seed));
        scenario
    }

    /// The command that repeats a scenario from [`Self::under`], up to the number of its seed.
    pub(super) fn command_of(&self, scenario: &Scenario) -> Cow<'_, str> {
        if self.spread.is_none() {
            return Cow::Borrowed(&self.command);
        }
        let (typed, mut flags) = (self.scenario.entries(), self.flags.clone());
        for (key, texts) in scenario.entries().iter().filter(|entry| !typed.contains(entry)) {
            if let Some((_, value)) = flags.iter_mut().find(|flag| flag.0 == *key) {
                *value = texts.join(&SEPARATOR.to_string());
            }
        }
        command(&self.opening, &flags).into()
    }
}

fn command(opening: &str, flags: &[(String, String)]) -> String {
    let flags = joined(flags.iter().map(|(key, value)| flag(key, value) + " "), "");
    printable(&format!("{opening} {flags}--seed="))
}
