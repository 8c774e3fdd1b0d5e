//! A sweep as it is written, with gaps for the defaults to fill.

use std::collections::{BTreeMap, HashSet};
use std::hash::Hash;
use std::path::Path;

use motenet_emulator::scenario::{Assignment, MediumKind, SEPARATOR};
use motenet_emulator::{Catalogue, Entry, Scenario};
use motenet_topologies::{Generator, Topology};

use super::{ChartRequest, PARAM, Seeds, Sweep, UNSET};
use crate::{Error, Result};

const RING_ELECTIONS: [&str; 5] = ["lcr", "peterson", "hs", "itai-rodeh", "timeslice"];
/// These join in by default where some network is not a ring.
const GRAPH_ELECTIONS: [&str; 4] = ["floodmax", "optfloodmax", "echo", "ghs"];
/// This joins in by default where some medium is a radio.
const RADIO_ELECTION: &str = "lease";
const OWN_KEYS: [&str; 6] = ["algorithms", "topologies", "sizes", "runs", "seeds", "chart"];

/// A sweep as flags and files give it, with gaps for the defaults to fill.
///
/// ```
/// use motenet_reports::sweep::SweepBuilder;
///
/// let mut builder = SweepBuilder::default();
/// builder.set("algorithms", &["lcr,hs"])?;
/// builder.set("sizes", &["8..32"])?;
/// let sweep = builder.resolve(&motenet_emulator::Catalogue::builtin())?;
/// assert_eq!(sweep.topologies, ["ring:8", "ring:16", "ring:32"]);
/// # Ok::<(), motenet_reports::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct SweepBuilder {
    algorithms: Vec<String>,
    topologies: Vec<String>,
    sizes: Vec<usize>,
    runs: Option<u64>,
    /// Either the first seed or all of them.
    pub(super) first_seed: Option<u64>,
    pub(super) seeds: Option<Seeds>,
    settings: BTreeMap<String, Vec<String>>,
    pub(super) charts: Vec<ChartRequest>,
}

impl SweepBuilder {
    /// Sets a key to what was typed after its flag, each time that the flag was given.
    pub fn set(&mut self, key: &str, typed: &[impl AsRef<str>]) -> Result<()> {
        let key = spelled(key);
        if key != "param" {
            return self.set_values(&key, typed_values(&key, typed));
        }
        let mut named = Vec::new();
        for text in typed.iter().flat_map(|text| text.as_ref().split(SEPARATOR)) {
            let Assignment { name, value } = text.parse().map_err(Error::Input)?;
            if named.contains(&name) {
                return Err(Error::Input(format!(
                    "--param {name} is given twice: list its values as {name}=A,B"
                )));
            }
            self.set(&format!("{PARAM}{name}"), &[value])?;
            named.push(name);
        }
        Ok(())
    }

    /// Sets a key, in its one spelling, to the values to try.
    pub(super) fn set_values(&mut self, key: &str, values: Vec<String>) -> Result<()> {
        let wrong = |problem: String| Error::Input(format!("{key}: {problem}"));
        match key {
            _ if values.is_empty() => return Err(wrong("give it at least one value".into())),
            "algorithms" => self.algorithms = values,
            "topologies" => self.topologies = values,
            "sizes" => {
                let lists = values.iter().map(|text| sizes(text).map_err(wrong));
                self.sizes = lists.collect::<Result<Vec<_>>>()?.concat();
            }
            "runs" => self.runs = Some(positive(&values.join(",")).map_err(wrong)?),
            "seed" | "seeds" => {
                let first = values.join(",").trim().parse().ok().filter(|_| key == "seed");
                let all = first.is_none().then(|| seeds(&values).map_err(wrong));
                (self.first_seed, self.seeds) = (first, all.transpose()?);
            }
            "chart" => {
                let charts = values.iter().map(|text| chart(text).map_err(wrong));
                self.charts.extend(charts.collect::<Result<Vec<_>>>()?);
            }
            _ => {
                let values = values.iter().map(|text| canonical(key, text));
                self.settings.insert(key.to_owned(), distinct(values.collect::<Result<_>>()?));
            }
        }
        Ok(())
    }

    /// The sweep, with defaults for all that was not set.
    pub fn resolve(mut self, catalogue: &Catalogue) -> Result<Sweep> {
        self.settings.retain(|_, values| values != &[UNSET]);
        let mut sweep = Sweep {
            algorithms: self.algorithms.clone(),
            topologies: Vec::new(),
            settings: self.settings.clone(),
            seeds: Seeds::Listed(vec![1]),
            charts: self.charts.clone(),
        };
        let entries = sweep.entries(catalogue)?;
        sweep.algorithms = distinct(entries.iter().map(|entry| entry.name().to_owned()).collect());
        let is_of_rules = matches!(entries[..], [Entry::Rules(_), ..]);
        let (sizes, runs) = if is_of_rules { ("4..64", 100) } else { ("8..1024", 30) };
        sweep.topologies = self.specs(sizes)?;
        sweep.seeds = match (self.seeds, self.runs) {
            (None, count) => {
                let first = self.first_seed.unwrap_or(1);
                Seeds::Consecutive { first, count: count.unwrap_or(runs) }
            }
            (Some(Seeds::Listed(one)), count) if one.len() == 1 => {
                Seeds::Consecutive { first: one[0], count: count.unwrap_or(1) }
            }
            (Some(several), None) => several,
            (Some(_), Some(_)) => {
                return Err(Error::input("give either several seeds, or a first seed and `runs`"));
            }
        };
        if sweep.algorithms.is_empty() {
            sweep.algorithms = default_algorithms(&sweep, catalogue)?;
        }
        sweep.check_size()?;
        Ok(sweep)
    }

    /// The topologies, with each bare family at every size and each pattern at every file.
    fn specs(&self, default_sizes: &str) -> Result<Vec<String>> {
        let ring = ["ring".to_owned()];
        let given = if self.topologies.is_empty() { &ring[..] } else { &self.topologies };
        if !self.sizes.is_empty() && given.iter().all(|spec| Generator::family(spec).is_none()) {
            return Err(Error::Input(format!(
                "sizes need a family without a size, as in `ring --sizes 8..64`, and `{}` is none",
                given[0]
            )));
        }
        let default_sizes = sizes(default_sizes).map_err(Error::Input)?;
        let sizes = if self.sizes.is_empty() { &default_sizes } else { &self.sizes };
        let mut specs = Vec::new();
        for spec in given {
            if let Some(family) = Generator::family(spec) {
                specs.extend(sizes.iter().map(|&size| family.spec(size)));
            } else if Generator::of_spec(spec).is_some() {
                specs.push(spec.to_lowercase().replace(' ', ""));
            } else {
                specs.extend(files(spec)?);
            }
        }
        Ok(distinct(specs))
    }
}

fn default_algorithms(sweep: &Sweep, catalogue: &Catalogue) -> Result<Vec<String>> {
    let options = sweep.scenario(0)?.load_options();
    let is_ring = |spec: &String| match Generator::of_spec(spec) {
        Some(generator) => generator.name == "ring",
        None => Topology::load(spec, &options).is_ok_and(|file| file.ring().is_some()),
    };
    let is_radio =
        |medium: &String| medium.parse().is_ok_and(|it: MediumKind| it != MediumKind::Links);
    let mut names = RING_ELECTIONS.to_vec();
    if !sweep.topologies.iter().all(is_ring) {
        names.extend(GRAPH_ELECTIONS);
    }
    if sweep.settings.get("medium").is_some_and(|media| media.iter().any(is_radio)) {
        names.extend(catalogue.get(RADIO_ELECTION).map(|app| app.name));
    }
    Ok(names.into_iter().map(String::from).collect())
}

/// A key in its one spelling. Those of scenario files are taken too.
pub(super) fn spelled(key: &str) -> String {
    let key = key.trim().to_lowercase().replace('_', "-");
    let usual = match key.as_str() {
        "algorithm" | "app" | "apps" => "algorithms",
        "topology" => "topologies",
        "size" => "sizes",
        "params" => "param",
        "charts" => "chart",
        other => other,
    };
    usual.to_owned()
}

/// Whether a run takes several of this setting at once, as it does of crashes.
pub(super) fn repeats(key: &str) -> bool {
    Scenario::repeats(key)
}

/// The values to try, of those typed after a flag. Commas part them, except where `run` gives commas a meaning.
pub(super) fn typed_values(key: &str, typed: &[impl AsRef<str>]) -> Vec<String> {
    let typed: Vec<_> = typed.iter().map(AsRef::as_ref).collect();
    if repeats(key) {
        return vec![typed.join(&SEPARATOR.to_string())];
    }
    let split = |text: &str| {
        let is_whole = ["topologies", "columns", "start", "script"].contains(&key);
        if is_whole || Scenario::names_a_file(key, text) && Path::new(text).exists() {
            return vec![text.to_owned()];
        }
        let items = text.split(',').map(str::trim).filter(|item| !item.is_empty());
        listed_values(key, items.map(String::from).collect())
    };
    typed.into_iter().flat_map(split).collect()
}

/// The values to try, of the items of a list: each of them, unless together they are one list, as of motes.
pub(super) fn listed_values(key: &str, items: Vec<String>) -> Vec<String> {
    let is_a_part = |item: &String| match key {
        "columns" => true,
        "ids" => item.parse::<u64>().is_ok(),
        "initiators" => !["all", "one", "random", UNSET].contains(&item.to_lowercase().as_str()),
        _ => false,
    };
    if !items.is_empty() && items.iter().all(is_a_part) { vec![items.join(",")] } else { items }
}

/// A setting's value in its one spelling.
pub(crate) fn canonical(key: &str, text: &str) -> Result<String> {
    let keys = Scenario::keys();
    let known = || OWN_KEYS.into_iter().chain(keys.iter().map(|key| key.name.as_str()));
    if !key.starts_with(PARAM) && known().all(|known| known != key) {
        return Err(Error::unknown("setting", key, known()));
    } else if text.trim().is_empty() || text.trim().eq_ignore_ascii_case(UNSET) {
        return Ok(UNSET.to_owned());
    } else if key.starts_with(PARAM) {
        return Ok(text.trim().to_lowercase());
    }
    let entries = Scenario::default().with(key, text)?.entries();
    Ok(entries.first().map_or(UNSET.to_owned(), |(_, texts)| texts.join(&SEPARATOR.to_string())))
}

/// The files that a path or a pattern such as `zoo/*.gml` stands for.
fn files(spec: &str) -> Result<Vec<String>> {
    // A row's command must not take a file for a flag.
    let spec = if spec.starts_with('-') { format!("./{spec}") } else { spec.to_owned() };
    if Path::new(&spec).exists() || !spec.contains(['*', '?']) {
        return Ok(vec![spec]);
    }
    let matches = glob::glob(&spec).map_err(|error| Error::Input(format!("{spec}: {error}")))?;
    let paths = matches.map(|path| Ok(path.map_err(Error::input)?.to_string_lossy().into_owned()));
    let paths: Vec<_> = paths.collect::<Result<_>>()?;
    if paths.is_empty() { Err(Error::Input(format!("no file matches {spec}"))) } else { Ok(paths) }
}

fn positive(text: &str) -> Result<u64, String> {
    let number = text.trim().parse().ok().filter(|&number| number > 0);
    number.ok_or_else(|| format!("`{text}` is not a whole number from 1 up"))
}

/// One size, or `8..1024` for those from 8 that double.
fn sizes(text: &str) -> Result<Vec<usize>, String> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let (first, last) = (positive(first)? as usize, positive(last)? as usize);
    if first > last {
        return Err(format!("`{text}` ends before it begins"));
    }
    let doubling = std::iter::successors(Some(first), |size| size.checked_mul(2));
    Ok(doubling.take_while(|&size| size <= last).collect())
}

/// A list, or `1..100` for all of those.
fn seeds(values: &[String]) -> Result<Seeds, String> {
    let seed = |text: &str| {
        let problem = || format!("`{text}` is not a seed: write 7, or 3,7,9, or 1..100");
        text.trim().parse::<u64>().map_err(|_| problem())
    };
    if let [range] = values
        && let Some((first, last)) = range.split_once("..")
    {
        let (first, last) = (seed(first)?, seed(last)?);
        let more = last.checked_sub(first).ok_or(format!("`{range}` ends before it begins"))?;
        return Ok(Seeds::Consecutive { first, count: more.saturating_add(1) });
    }
    Ok(Seeds::Listed(distinct(values.iter().map(|text| seed(text)).collect::<Result<_, _>>()?)))
}

fn chart(text: &str) -> Result<ChartRequest, String> {
    let (metric, against) = text
        .split_once(':')
        .ok_or(format!("`{text}` is not METRIC:SETTING, such as frames:loss"))?;
    Ok(ChartRequest {
        metric: metric.trim().into(),
        against: against.trim().into(),
        ..Default::default()
    })
}

fn distinct<T: Clone + Eq + Hash>(mut items: Vec<T>) -> Vec<T> {
    let mut seen = HashSet::new();
    items.retain(|item| seen.insert(item.clone()));
    items
}
