//! Scenario files: TOML whose keys are the flags.

use std::path::Path;

use motenet_topologies::Generator;
use toml::de::{DeTable, DeValue};

use super::{SEPARATOR, Scenario, spelled};
use crate::Error;
use crate::error::refuse;

/// The version of the format that this release writes.
pub const FORMAT: u32 = 1;

/// The settings whose value may be a file.
const FILE_KEYS: [&str; 3] = ["topology", "noise", "sensor"];

/// Reads a file of settings, in UTF-8 or whatever its byte-order mark says.
pub fn read_text(path: &Path) -> Result<String, Error> {
    let bytes =
        std::fs::read(path).map_err(|error| Error(format!("{}: {error}", path.display())))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

impl Scenario {
    /// Reads a scenario file. Files that it names are looked for beside it.
    pub fn load(path: &Path) -> Result<Self, Error> {
        Self::from_toml(&read_text(path)?, path)
    }

    /// Reads the text of the scenario file at `path`.
    pub fn from_toml(text: &str, path: &Path) -> Result<Self, Error> {
        let blame = |offset: usize, reason: &str| {
            let line = text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
            Error(format!("{}:{line}: {reason}", path.display()))
        };
        let table = DeTable::parse(text)
            .map_err(|error| blame(error.span().map_or(0, |span| span.start), error.message()))?;
        let mut entries: Vec<_> = table.get_ref().iter().collect();
        // A later format's keys are no misspellings, so its version is the first thing to say.
        entries.sort_by_key(|(key, _)| (spelled(key.get_ref()) != "format", key.span().start));
        let (mut scenario, mut seen) = (Self::default(), Vec::new());
        for (key, value) in entries {
            let (at, key) = (key.span().start, spelled(key.get_ref()));
            if seen.contains(&key) {
                return Err(blame(at, &format!("`{key}` is given twice")));
            }
            let folder = path.parent().unwrap_or(Path::new(""));
            scenario
                .read_entry(&key, value.get_ref(), folder)
                .map_err(|error| blame(at, &error.0))?;
            seen.push(key);
        }
        Ok(scenario)
    }

    fn read_entry(&mut self, key: &str, value: &DeValue, folder: &Path) -> Result<(), Error> {
        let repeats = Self::keys().contains(&(key.into(), true));
        let Some(text) = text_of(value, if repeats { SEPARATOR } else { ',' }) else {
            refuse!("`{key}` takes a value as its flag does; a scenario has no tables or dates")
        };
        match key {
            "format" if text == FORMAT.to_string() => Ok(()),
            "format" => {
                refuse!("this release reads format {FORMAT}, not {text}; use a newer motenet")
            }
            _ if Self::names_a_file(key, &text) => {
                self.set(key, &folder.join(text).to_string_lossy())
            }
            _ => self.set(key, &text),
        }
    }

    /// Whether this value of a setting is a path.
    pub fn names_a_file(key: &str, text: &str) -> bool {
        FILE_KEYS.contains(&key)
            && Generator::of_spec(text).is_none()
            && text.parse::<f64>().is_err()
    }

    /// The text of a scenario file. Paths are made absolute, so that it can be saved anywhere.
    pub fn to_toml(&self) -> String {
        let repeatable = Self::keys();
        let mut text = format!("format = {FORMAT}\n");
        for (key, texts) in self.entries() {
            let mut values = texts.into_iter().map(|text| {
                let path =
                    std::path::absolute(&text).ok().filter(|_| Self::names_a_file(&key, &text));
                match (path, text.parse::<toml::Value>()) {
                    (Some(path), _) => path.to_string_lossy().into_owned().into(),
                    (None, Ok(plain))
                        if !plain.is_str() && !plain.is_datetime() && plain.to_string() == text =>
                    {
                        plain
                    }
                    (None, _) => toml::Value::from(text),
                }
            });
            let value = match repeatable.contains(&(key.clone(), true)) {
                true => Some(toml::Value::Array(values.collect())),
                false => values.next(),
            };
            text.extend(value.map(|value| format!("{key} = {value}\n")));
        }
        text
    }
}

/// A value as its flag would take it.
fn text_of(value: &DeValue, separator: char) -> Option<String> {
    Some(match value {
        DeValue::String(text) => text.to_string(),
        DeValue::Integer(whole) => {
            i128::from_str_radix(whole.as_str(), whole.radix()).ok()?.to_string()
        }
        DeValue::Float(number) => number.as_str().into(),
        DeValue::Boolean(truth) => truth.to_string(),
        DeValue::Array(items) => {
            let texts = items.iter().map(|item| text_of(item.get_ref(), ','));
            texts.collect::<Option<Vec<_>>>()?.join(&separator.to_string())
        }
        DeValue::Datetime(_) | DeValue::Table(_) => return None,
    })
}
