//! Sweep files: scenario files in which a setting may have a list of values to try.

use std::path::Path;

use motenet_emulator::Scenario;
use motenet_emulator::scenario::{SEPARATOR, read_entries, read_text, text_of};
use motenet_topologies::Generator;
use toml::Value;

use super::builder::{listed_values, spelled, typed_values};
use super::{ChartRequest, PARAM, Seeds, Sweep, SweepBuilder, UNSET};
use crate::error::bail;
use crate::text::strings;
use crate::{Error, Result};

const FORMAT: u32 = 1;

/// Whether a word of the command line names a sweep, and not a topology.
pub fn is_sweep_file(word: &str) -> bool {
    let path = Path::new(word);
    let is_topology = |text: String| motenet_topologies::is_topology_toml(&text);
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
        && !read_text(path).is_ok_and(is_topology)
}

impl SweepBuilder {
    /// Reads a sweep file. Files that it names are looked for beside it.
    pub fn load(path: &Path) -> Result<Self> {
        Self::from_toml(&read_text(path)?, path)
    }

    fn from_toml(text: &str, path: &Path) -> Result<Self> {
        let (mut builder, folder) = (Self::default(), path.parent().unwrap_or(Path::new("")));
        let read = |key: &str, value: &Value| builder.read(key, value, folder);
        if read_entries(text, path, FORMAT, spelled, read)? == 0 {
            let path = path.display();
            bail!("{path}:1: the file has no settings; write some, such as `sizes = [8, 16]`");
        }
        Ok(builder)
    }

    fn read(&mut self, key: &str, value: &Value, folder: &Path) -> Result<()> {
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        let key = match (key, value) {
            ("chart", _) if items.iter().all(Value::is_table) => {
                self.charts =
                    items.iter().filter_map(Value::as_table).map(chart).collect::<Result<_>>()?;
                return Ok(());
            }
            ("param", Value::Table(table)) => {
                for (name, value) in table {
                    self.read(&spelled(&format!("{PARAM}{name}")), value, folder)?;
                }
                return Ok(());
            }
            ("param", _) => return self.set_typed(key, &[&text(value, SEPARATOR)?]),
            ("seed" | "seeds", _) if self.first_seed.is_some() || self.seeds.is_some() => {
                bail!("give either `seed` or `seeds`")
            }
            ("seed", Value::Array(_)) => "seeds",
            _ => key,
        };
        let separator = if Scenario::repeats(key) { SEPARATOR } else { ',' };

        let is_path = |text: &str| match key {
            "topologies" => Generator::family(text).or(Generator::of_spec(text)).is_none(),
            _ => !["", UNSET].contains(&text) && Scenario::names_a_file(key, text),
        };
        let mut texts = Vec::new();
        for item in items {
            let text = text(item, separator)?;
            texts.push(if is_path(&text) {
                folder.join(text).to_string_lossy().into()
            } else {
                text
            });
        }
        let values = match value {
            Value::Array(_) if items.iter().any(Value::is_array) => texts,
            Value::Array(_)
                if !Scenario::repeats(key) && texts.iter().any(|text| text.contains(',')) =>
            {
                texts
            }
            Value::Array(_) if !Scenario::repeats(key) => listed_values(key, texts),
            _ if texts == [""] => texts,
            _ => typed_values(key, &Vec::from_iter(texts.iter().map(String::as_str))),
        };
        self.set_values(key, values)
    }
}

fn text(value: &Value, separator: char) -> Result<String> {
    let expected =
        "expected a value or a list of them; a sweep's only tables are [param] and [[chart]]";
    text_of(value, separator).ok_or_else(|| Error::input(expected))
}

fn chart(table: &toml::Table) -> Result<ChartRequest> {
    let mut request = ChartRequest::default();
    for (key, value) in table {
        match (spelled(key).as_str(), value) {
            ("metric", _) => request.metric = text(value, ',')?,
            ("against", _) => request.against = text(value, ',')?,
            ("only", Value::Table(only)) => {
                request.only.clear();
                for (key, value) in only {
                    request.only.insert(key.clone(), text(value, ',')?);
                }
            }
            _ => {
                bail!(
                    "a chart has `metric`, `against` and a table `only`, but not this `{key}`; \
                     the sweep's own settings go above its first [[chart]]"
                );
            }
        }
    }
    if request.metric.is_empty() || request.against.is_empty() {
        bail!("a chart needs both `metric` and `against`");
    }
    Ok(request)
}

impl Sweep {
    /// The text of a sweep file with every default spelt out.
    pub(crate) fn to_toml(&self) -> String {
        let list = |items: &[String]| Value::from(items.to_vec());
        let mut text = format!("format = {FORMAT}\nalgorithms = {}\n", list(&self.algorithms));
        text += &format!("topologies = {}\n", list(&self.topologies));
        for (key, values) in &self.settings {
            // Each value in a list of its own, where a flat list would be one value.
            let nested = Scenario::repeats(key) || listed_values(key, values.clone()) != *values;
            let values = match nested {
                true => Value::Array(values.chunks(1).map(list).collect()),
                false => list(values),
            };
            text += &format!("{key} = {values}\n");
        }
        text += &match &self.seeds {
            Seeds::Consecutive { first, count } => format!("seed = \"{first}\"\nruns = {count}\n"),
            Seeds::Listed(seeds) => {
                format!("seeds = {}\n", list(&strings(seeds.iter().map(u64::to_string))))
            }
        };
        for ChartRequest { metric, against, only } in &self.charts {
            let (metric, against) = (Value::from(metric.as_str()), Value::from(against.as_str()));
            let only = Value::from(only.clone());
            text +=
                &format!("\n[[chart]]\nmetric = {metric}\nagainst = {against}\nonly = {only}\n");
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use motenet_emulator::Catalogue;

    use super::*;

    fn read(text: &str) -> Result<Sweep> {
        SweepBuilder::from_toml(text, Path::new("s.toml"))?.resolve(&Catalogue::builtin())
    }

    #[test]
    fn a_list_is_tried_item_by_item_unless_a_scenario_would_take_it_whole() {
        let cases: [(&str, &str, &[&str]); 8] = [
            ("ids", r#"["Ascending", "random"]"#, &["ascending", "random"]),
            ("ids", r#""ascending, random""#, &["ascending", "random"]),
            ("ids", "[7, 3, 9]", &["7,3,9"]),
            ("ids", r#"[[7, 3], "random"]"#, &["7,3", "random"]),
            ("initiators", r#"["1,2", "3"]"#, &["1,2", "3"]),
            ("crash", r#"["1@2s", "2@3s"]"#, &["1@2s;2@3s"]),
            ("crash", r#"[[], ["1@2s", "2@3s"]]"#, &["none", "1@2s;2@3s"]),
            ("delay", r#"["1000us", "1ms", "2ms"]"#, &["1ms", "2ms"]),
        ];
        for (key, written, values) in cases {
            let sweep = read(&format!("{key} = {written}")).unwrap();
            assert_eq!(sweep.settings[key], values, "{written}");
            assert_eq!(read(&sweep.to_toml()).unwrap(), sweep, "{written}");
        }
    }

    #[test]
    fn one_listed_seed_is_one_run_and_a_first_seed_is_thirty() {
        let cases = [
            ("seeds = [7]", 1),
            ("seed = [7]", 1),
            ("seeds = 7", 1),
            ("seed = 7", 30),
            ("seeds = [7]\nruns = 4", 4),
        ];
        for (text, count) in cases {
            assert_eq!(read(text).unwrap().seeds, Seeds::Consecutive { first: 7, count }, "{text}");
        }
    }

    #[test]
    fn parameters_are_read_from_a_table_or_as_their_flag() {
        let tables = ["[param]\nMax_Gap = ['1s', '2S']", "params = { max-gap = '1s, 2s' }"];
        for text in tables.into_iter().chain(["param = ['max_gap=1s,2s']"]) {
            let sweep = read(text).unwrap();
            assert_eq!(sweep.settings["param.max-gap"], ["1s", "2s"], "{text}");
            assert_eq!(read(&sweep.to_toml()).unwrap(), sweep, "{text}");
        }
    }

    #[test]
    fn mistakes_are_named_with_their_line() {
        let cases = [
            (
                "runs = 3\nalgoritms = ['lcr']",
                "s.toml:2: unknown setting `algoritms`: did you mean `algorithms`?",
            ),
            ("novelty = 1\nformat = 2", "s.toml:2: this release reads format 1, not 2"),
            ("\nsizes = '64..8'", "s.toml:2: sizes: `64..8` ends before it begins"),
            ("# nothing", "s.toml:1: the file has no settings"),
            ("delay = []", "s.toml:1: delay: give it at least one value"),
            ("size = 4\nSizes = 8", "s.toml:2: `sizes` is given twice"),
            (
                "[[chart]]\nmetric = 'hops'\nagainst = 'motes'\nruns = 3",
                "go above its first [[chart]]",
            ),
        ];
        for (text, message) in cases {
            let error = read(text).unwrap_err().to_string();
            assert!(error.contains(message), "{error}");
        }
    }
}
