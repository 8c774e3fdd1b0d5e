//! Which runs a comparison consists of. Flags and sweep files fill a [`SweepBuilder`], which resolves to a [`Sweep`].

mod builder;
mod file;
mod grid;
mod measures;
mod metric;
mod row;
mod run;
mod scheduler;
mod setup;
mod shard;
mod spread;

use std::collections::BTreeMap;

use motenet_emulator::scenario::{self, MediumKind};
use motenet_emulator::{Catalogue, Entry, Scenario};
use motenet_topologies::Generator;
use serde::{Deserialize, Serialize};

pub use builder::SweepBuilder;
pub(crate) use builder::{RADIO_ELECTIONS, canonical};
pub use file::is_sweep_file;
pub(crate) use grid::{Grid, Place};
pub(crate) use measures::METRICS;
pub(crate) use metric::{Metric, Shown, Topic, Unit};
pub(crate) use row::{Batch, Counts, columns};
pub(crate) use run::{MOST_PERIODS_TO_AGREE, share_held};
pub use scheduler::Resources;
pub(crate) use scheduler::{Scheduler, bytes_of_run};
pub use shard::Shard;

use crate::Result;
use crate::error::bail;
use crate::groups::sorted_set;
use crate::text::{joined, strings};

/// The value of a setting that leaves it at its default.
pub(crate) const UNSET: &str = "none";
/// A parameter's key among the settings is its name after this.
const PARAM: &str = "param.";
/// A summary is held in memory, with a row for each algorithm at each point.
const MOST_CELLS: u64 = 200_000;
const MOST_RUNS: u64 = 1_000_000_000;

/// Every algorithm, on every topology, with every combination of the settings' values, under every seed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sweep {
    /// Names in the catalogue.
    pub(crate) algorithms: Vec<String>,
    /// Files and generators' specs.
    pub topologies: Vec<String>,
    /// The values of scenario settings, written as for their flags. A parameter's key is `param.NAME`.
    pub(crate) settings: BTreeMap<String, Vec<String>>,
    pub(crate) seeds: Seeds,
    /// Charts to draw besides the usual ones.
    pub(crate) charts: Vec<ChartRequest>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Seeds {
    Consecutive { first: u64, count: u64 },
    Listed(Vec<u64>),
}

/// A chart that a user asked for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ChartRequest {
    /// A column of `runs.csv`.
    pub(crate) metric: String,
    /// A swept setting, `motes`, `topology` or `algorithm`.
    pub(crate) against: String,
    /// Shows only the runs with these values.
    #[serde(skip_serializing_if = "BTreeMap::is_empty", default)]
    pub(crate) only: BTreeMap<String, String>,
}

impl Seeds {
    pub(crate) fn count(&self) -> u64 {
        match self {
            Self::Consecutive { count, .. } => *count,
            Self::Listed(seeds) => seeds.len() as u64,
        }
    }

    pub(crate) fn nth(&self, index: u64) -> u64 {
        match self {
            Self::Consecutive { first, .. } => first.wrapping_add(index),
            Self::Listed(seeds) => seeds[index as usize],
        }
    }
}

impl Sweep {
    pub(crate) fn grid(&self) -> Grid {
        Grid {
            points: self.combinations().saturating_mul(self.topologies.len() as u64),
            seeds: self.seeds.count(),
            algorithms: self.algorithms.len() as u64,
        }
    }

    /// Whether it gives a setting any value.
    pub(crate) fn has(&self, key: &str) -> bool {
        self.settings.contains_key(key)
    }

    /// How many points each topology has.
    pub(crate) fn combinations(&self) -> u64 {
        self.settings.values().map(|values| values.len() as u64).fold(1, u64::saturating_mul)
    }

    /// The catalogue's entry for each algorithm. All are apps, or all are rule sets.
    pub(crate) fn entries<'a>(&self, catalogue: &'a Catalogue) -> Result<Vec<Entry<'a>>> {
        let is_rules = |entry: &Entry| matches!(entry, Entry::Rules(_));
        let are_rules = self.settings.keys().any(|key| !scenario::Runner::App.takes(key))
            || self
                .algorithms
                .iter()
                .any(|name| catalogue.entry(name, false).is_ok_and(|it| is_rules(&it)));
        let mut entries = Vec::new();
        for name in &self.algorithms {
            entries.push(catalogue.entry(name, are_rules)?);
        }
        match entries.iter().find(|entry| is_rules(entry) != are_rules) {
            Some(app) if entries.iter().any(is_rules) => bail!(
                "a comparison of self-stabilizing algorithms cannot include `{}`, whose costs are of another kind",
                app.name()
            ),
            _ => Ok(entries),
        }
    }

    pub(crate) fn check_size(&self) -> Result<()> {
        let Grid { points, seeds, algorithms } = self.grid();
        let cells = points.saturating_mul(algorithms);
        if cells == 0 || seeds == 0 {
            bail!("the sweep has no runs: give it an algorithm, a topology and a seed");
        } else if cells > MOST_CELLS {
            bail!(
                "a sweep has at most {MOST_CELLS} combinations of algorithm, topology and settings: split it"
            );
        } else if cells.saturating_mul(seeds) > MOST_RUNS {
            bail!("a sweep has at most {MOST_RUNS} runs: ask for fewer");
        }
        Ok(())
    }

    /// A point's topology and its value of each setting. The last setting varies fastest.
    pub(crate) fn point(&self, mut point: usize) -> (&str, Vec<&str>) {
        let mut chosen = Vec::new();
        for values in self.settings.values().rev() {
            chosen.push(values[point % values.len()].as_str());
            point /= values.len();
        }
        chosen.reverse();
        (&self.topologies[point], chosen)
    }

    /// A point's scenario under the first seed, without its app and parameters.
    fn scenario(&self, point: usize) -> Result<Scenario> {
        let (topology, seed) = (Some(self.point(point).0.to_owned()), Some(self.seeds.nth(0)));
        let mut scenario = Scenario { topology, seed, ..Scenario::default() };
        for (key, value) in self.flags(point) {
            if !key.starts_with(PARAM) {
                scenario.set(key, value)?;
            }
        }
        Ok(scenario)
    }

    /// What a setting is called in tables. A parameter goes by its own name, unless that is taken.
    pub(crate) fn column<'a>(&self, key: &'a str) -> &'a str {
        let is_free = |name: &&str| !self.settings.contains_key(*name) && !row::is_fixed(name);
        key.strip_prefix(PARAM).filter(is_free).unwrap_or(key)
    }

    /// Whether any value of a setting picks out a mote, which shuffled ids would move.
    fn names_a_mote(&self) -> bool {
        self.any_value(Scenario::names_a_mote)
    }

    /// Whether it has timed faults that each seed moves, where an algorithm has a period.
    pub(crate) fn has_faults_to_move(&self) -> bool {
        self.any_value(spread::has_faults_to_move)
    }

    /// Whether `test` holds of a scenario with just one value of one setting.
    fn any_value(&self, test: fn(&Scenario) -> bool) -> bool {
        let holds = |key, value| Scenario::default().with(key, value).is_ok_and(|it| test(&it));
        let mut settings = self.settings.iter();
        settings.any(|(key, values)| values.iter().any(|value| value != UNSET && holds(key, value)))
    }

    /// The settings of a point's runs. Where media or MACs are compared, each gets only those that it takes.
    fn flags(&self, point: usize) -> Vec<(&str, &str)> {
        let mut given: Vec<_> =
            self.settings.keys().map(String::as_str).zip(self.point(point).1).collect();
        let own = |key| given.iter().find(|entry| entry.0 == key).map_or(UNSET, |entry| entry.1);
        let choices = [("medium", own("medium")), ("mac", own("mac"))];
        let is_for_another = |key| {
            choices.iter().any(|&(choice, own)| {
                let others = self.settings.get(choice).map_or(&[][..], Vec::as_slice);
                !takes(choice, own, key) && others.iter().any(|other| takes(choice, other, key))
            })
        };
        given.retain(|&(key, value)| value != UNSET && !is_for_another(key));
        given
    }

    /// The files that the runs read.
    pub(crate) fn input_files(&self) -> Vec<&str> {
        let mut files = Vec::from_iter(self.topologies.iter().map(String::as_str));
        files.retain(|spec| Generator::of_spec(spec).is_none());
        for (key, values) in &self.settings {
            for value in values {
                files.extend(
                    (value != UNSET && Scenario::names_a_file(key, value))
                        .then_some(value.as_str()),
                );
            }
        }
        sorted_set(files)
    }

    pub(crate) fn has_the_runs_of(&self, other: &Self) -> bool {
        (&self.algorithms, &self.topologies, &self.settings, &self.seeds)
            == (&other.algorithms, &other.topologies, &other.settings, &other.seeds)
    }

    /// The command line of this sweep, if flags can say it all.
    pub(crate) fn command(&self, program: &str) -> Option<String> {
        let mut words = strings(self.topologies.iter().map(|spec| shell_word(spec)));
        words.push(flag("algorithms", &self.algorithms.join(",")));
        for (key, values) in &self.settings {
            let typed = values.join(",");
            if builder::typed_values(key, &[&typed]) != *values {
                return None;
            }
            words.push(flag(key, &typed));
        }
        words.push(match &self.seeds {
            Seeds::Consecutive { first, count } => format!("--runs={count} --seed={first}"),
            Seeds::Listed(seeds) => {
                format!("--seed={}", joined(seeds.iter().map(u64::to_string), ","))
            }
        });
        for ChartRequest { metric, against, only } in &self.charts {
            words.push(only.is_empty().then(|| flag("chart", &format!("{metric}:{against}")))?);
        }

        Some(format!("{program} compare {}", words.join(" ")))
    }
}

/// Whether the setting `key` means anything with this value of `medium` or `mac`.
fn takes(choice: &str, value: &str, key: &str) -> bool {
    match choice {
        "medium" => value.parse().unwrap_or(MediumKind::Links).takes(key),
        _ => {
            key != "wake"
                || Scenario::default().with(choice, value).is_ok_and(|it| it.medium.mac().sleeps())
        }
    }
}

/// A setting as one word of a shell command.
fn flag(key: &str, value: &str) -> String {
    shell_word(&match key.strip_prefix(PARAM) {
        Some(name) => format!("--param={name}={value}"),
        None => format!("--{key}={value}"),
    })
}

/// `text` as one word of a shell command.
pub(crate) fn shell_word(text: &str) -> String {
    // shlex quotes these too, though they mean nothing in an argument.
    let plain =
        |character: char| character.is_ascii_alphanumeric() || "=,%+-./:@_".contains(character);
    if text.chars().all(plain) && !text.starts_with('=') {
        return text.to_owned();
    }
    shlex::Quoter::new().allow_nul(true).quote(text).unwrap_or_default().into_owned()
}
