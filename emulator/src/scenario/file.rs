//! Scenario files: TOML whose keys are the flags.

use std::path::{Path, PathBuf};

use motenet_topologies::{Generator, Mobility};
use toml::Value;

use super::{Ids, SEPARATOR, Scenario, joined, read_entries, read_text, spelled, text_of};
use crate::Error;
use crate::error::refuse;

/// The version of the format that this release writes.
const FORMAT: u32 = 1;

/// The settings whose value may be a file.
const FILE_KEYS: &[&str] = &["topology", "currents", "mobility", "noise", "sensor", "survey"];

impl Scenario {
    /// Reads a scenario file. Files that it names are looked for beside it.
    pub fn load(path: &Path) -> Result<Self, Error> {
        Self::from_toml(&read_text(path)?, path)
    }

    /// Reads the text of the scenario file at `path`.
    pub fn from_toml(text: &str, path: &Path) -> Result<Self, Error> {
        let (mut scenario, folder) = (Self::default(), path.parent().unwrap_or(Path::new("")));
        let (mut is_scripted_run, mut links) = (false, None);
        read_entries(text, path, FORMAT, spelled, |key, value| match (key, value) {
            ("algorithm", _) => {
                is_scripted_run = true;
                scenario.read_entry("app", value, folder)
            }
            ("links", Value::Array(pairs)) if is_scripted_run => {
                links = Some(joined(pairs.iter().filter_map(|pair| text_of(pair, '-')), ","));
                Ok(())
            }
            _ => scenario.read_entry(key, value, folder),
        })?;
        // The first release saved a rule set's counterexample with its links, or with none for a ring.
        if let (true, None, Some(Ids::List(ids))) =
            (is_scripted_run, &scenario.topology, &scenario.ids)
        {
            let motes = ids.len();
            let network = links.map(|links| format!("edges:{motes}:{links}"));
            scenario.topology = Some(network.unwrap_or(format!("ring:{motes}")));
        }
        Ok(scenario)
    }

    fn read_entry(&mut self, key: &str, value: &Value, folder: &Path) -> Result<(), Error> {
        if let (Some(table), "param" | "params") = (value.as_table(), key) {
            let assignments = table
                .iter()
                .map(|(name, value)| format!("{name}={}", text_of(value, ',').unwrap_or_default()));
            return self.set("param", &joined(assignments, &SEPARATOR.to_string()));
        }
        match text_of(value, if Self::repeats(key) { SEPARATOR } else { ',' }) {
            Some(text) if Self::names_a_file(key, &text) => {
                self.set(key, &folder.join(text).to_string_lossy())
            }
            Some(text) => self.set(key, &text),
            None => {
                refuse!(
                    Setting,
                    "`{key}` takes a value as its flag does; a scenario has no dates, and no table but `param`"
                )
            }
        }
    }

    /// The files that its settings name.
    pub fn files(&self) -> Vec<PathBuf> {
        let values = self.entries().into_iter().flat_map(|(key, texts)| {
            texts.into_iter().filter(move |text| Self::names_a_file(&key, text))
        });
        values.map(PathBuf::from).collect()
    }

    /// Whether this value of a setting is a path.
    #[doc(hidden)]
    pub fn names_a_file(key: &str, text: &str) -> bool {
        FILE_KEYS.contains(&key)
            && Generator::of_spec(text).is_none()
            && text.parse::<f64>().is_err()
            && (key != "mobility" || matches!(text.parse(), Ok(Mobility::File(_))))
    }

    /// The text of a scenario file. Paths are made absolute, so that it can be saved anywhere.
    pub fn to_toml(&self) -> String {
        let mut text = format!("format = {FORMAT}\n");
        for (key, texts) in self.entries() {
            let mut values = texts.into_iter().map(|text| {
                let path =
                    std::path::absolute(&text).ok().filter(|_| Self::names_a_file(&key, &text));
                match (path, text.parse::<Value>()) {
                    (Some(path), _) => path.to_string_lossy().into_owned().into(),
                    (None, Ok(plain))
                        if !plain.is_str() && !plain.is_datetime() && plain.to_string() == text =>
                    {
                        plain
                    }
                    (None, _) => Value::from(text),
                }
            });
            let value = match Self::repeats(&key) {
                true => Some(Value::Array(values.collect())),
                false => values.next(),
            };
            text.extend(value.map(|value| format!("{key} = {value}\n")));
        }
        text
    }
}

/// As its file has it, with every value as text.
impl serde::Serialize for Scenario {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let entries = self.entries().into_iter();
        serializer
            .collect_map(entries.map(|(key, texts)| (key, texts.join(&SEPARATOR.to_string()))))
    }
}
