//! Files of settings in TOML, as scenarios and sweeps are.

use std::fmt::Display;
use std::path::Path;

use toml::Value;
use toml::de::DeTable;

use crate::Error;

/// Reads a file of settings, in UTF-8 or whatever its byte-order mark says.
pub fn read_text(path: &Path) -> Result<String, Error> {
    let bytes = std::fs::read(path).map_err(|error| Error::reading(path, None, error))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// Checks a file's `format`, and gives `read` its other entries, each key as `spell` has it.
/// Errors get the file's name and the line. It returns the number of entries.
pub fn read_entries<E: Display>(
    text: &str,
    path: &Path,
    format: u32,
    spell: impl Fn(&str) -> String,
    mut read: impl FnMut(&str, &Value) -> Result<(), E>,
) -> Result<usize, Error> {
    let blame = |offset: usize, reason: &dyn Display| {
        let line = text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
        Error::reading(path, line, reason)
    };
    let malformed =
        |error: toml::de::Error| blame(error.span().map_or(0, |span| span.start), &error.message());
    let spans = DeTable::parse(text).map_err(malformed)?;
    let table: toml::Table = text.parse().map_err(malformed)?;
    let mut keys: Vec<_> =
        spans.get_ref().keys().map(|key| (key.span().start, key.get_ref())).collect();
    // A later format's keys are no misspellings, so its version is the first thing to say.
    keys.sort_by_cached_key(|&(at, key)| if spell(key) == "format" { 0 } else { at as u64 + 1 });
    let mut seen = Vec::new();
    for (at, written) in keys {
        let (key, value) = (spell(written), &table[written.as_ref()]);
        if seen.contains(&key) {
            return Err(blame(at, &format!("`{key}` is given twice")));
        } else if key != "format" {
            read(&key, value).map_err(|error| blame(at, &error))?;
        } else if text_of(value, ',') != Some(format.to_string()) {
            return Err(blame(
                at,
                &format!("this release reads format {format}, not {value}; use a newer motenet"),
            ));
        }
        seen.push(key);
    }
    Ok(seen.len())
}

/// A value as its flag would take it; none for a table or a date.
pub fn text_of(value: &Value, separator: char) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Float(number) => Some(number.to_string()),
        Value::Integer(_) | Value::Boolean(_) => Some(value.to_string()),
        Value::Array(items) => {
            let texts = items.iter().map(|item| text_of(item, ','));
            Some(texts.collect::<Option<Vec<_>>>()?.join(&separator.to_string()))
        }
        Value::Table(_) | Value::Datetime(_) => None,
    }
}
