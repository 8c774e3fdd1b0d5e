//! A sweep as it is written, with gaps for the defaults to fill.

use std::collections::BTreeMap;
use std::path::Path;

use motenet_emulator::scenario::{Assignment, MediumKind, SEPARATOR};
use motenet_emulator::{Catalogue, Entry, Scenario};
use motenet_topologies::{Generator, Topology};

use super::{ChartRequest, PARAM, Seeds, Sweep, UNSET};
use crate::error::bail;
use crate::groups::Interner;
use crate::text::strings;
use crate::{Error, Result};

const RING_ELECTIONS: [&str; 5] = ["lcr", "peterson", "hs", "itai-rodeh", "timeslice"];
/// These join in by default where some network is not a ring.
const GRAPH_ELECTIONS: [&str; 4] = ["floodmax", "optfloodmax", "echo", "ghs"];
/// This joins in by default where every network is a complete graph.
const COMPLETE_ELECTION: &str = "bully";
/// These join in by default where some medium is a radio.
pub(crate) const RADIO_ELECTIONS: [&str; 2] = ["lease", "quorum"];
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
        self.set_typed(key, &Vec::from_iter(typed.iter().map(AsRef::as_ref)))
    }

    pub(super) fn set_typed(&mut self, key: &str, typed: &[&str]) -> Result<()> {
        let key = spelled(key);
        if key != "param" {
            return self.set_values(&key, typed_values(&key, typed));
        }
        let mut named = Vec::new();
        for text in typed.iter().flat_map(|text| text.split(SEPARATOR)) {
            let Assignment { name, value } = text.parse().map_err(Error::Input)?;
            if named.contains(&name) {
                bail!("--param {name} is given twice: list its values as {name}=A,B");
            }
            self.set_typed(&format!("{PARAM}{name}"), &[&value])?;
            named.push(name);
        }
        Ok(())
    }

    /// Sets a key, in its canonical spelling, to the values to try.
    pub(super) fn set_values(&mut self, key: &str, mut values: Vec<String>) -> Result<()> {
        let wrong = |problem: String| Error::Input(format!("{key}: {problem}"));
        match key {
            _ if values.is_empty() => return Err(wrong("give it at least one value".into())),
            "algorithms" => self.algorithms = values,
            "topologies" => self.topologies = values,
            "sizes" => {
                self.sizes.clear();
                for text in &values {
                    self.sizes.append(&mut sizes(text).map_err(wrong)?);
                }
            }
            "runs" => self.runs = Some(positive(&values.join(",")).map_err(wrong)?),
            "seed" | "seeds" => {
                let first = values.join(",").trim().parse().ok().filter(|_| key == "seed");
                let all = first.is_none().then(|| seeds(&values).map_err(wrong));
                (self.first_seed, self.seeds) = (first, all.transpose()?);
            }
            "chart" => {
                for text in &values {
                    self.charts.push(chart(text).map_err(wrong)?);
                }
            }
            _ => {
                for text in &mut values {
                    *text = canonical(key, text)?;
                }
                let values = distinct(&values);
                if values == [UNSET] {
                    self.settings.remove(key);
                } else {
                    self.settings.insert(key.to_owned(), values);
                }
            }
        }
        Ok(())
    }

    /// The sweep, with defaults for all that was not set.
    pub fn resolve(self, catalogue: &Catalogue) -> Result<Sweep> {
        let mut sweep = Sweep {
            algorithms: self.algorithms.clone(),
            topologies: Vec::new(),
            settings: self.settings.clone(),
            seeds: Seeds::Listed(vec![1]),
            charts: self.charts.clone(),
        };
        let entries = sweep.entries(catalogue)?;
        sweep.algorithms = distinct(&strings(entries.iter().map(|entry| entry.name())));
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
            (Some(_), Some(_)) => bail!("give either several seeds, or a first seed and `runs`"),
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
            bail!(
                "sizes need a family without a size, as in `ring --sizes 8..64`, and `{}` is none",
                given[0]
            );
        }
        let default_sizes = sizes(default_sizes).map_err(Error::Input)?;
        let sizes = if self.sizes.is_empty() { &default_sizes } else { &self.sizes };
        let mut specs = Vec::new();
        for spec in given {
            if let Some(family) = Generator::family(spec) {
                specs.extend(strings(sizes.iter().map(|&size| family.spec(size))));
            } else if Generator::of_spec(spec).is_some() {
                specs.push(spec.to_lowercase().replace(' ', ""));
            } else {
                specs.extend(files(spec)?);
            }
        }
        Ok(distinct(&specs))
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
    let is_complete =
        |spec: &String| Generator::of_spec(spec).is_some_and(|family| family.name == "complete");
    if sweep.topologies.iter().all(is_complete) {
        names.extend(catalogue.get(COMPLETE_ELECTION).map(|app| app.name));
    }
    if sweep.settings.get("medium").is_some_and(|media| media.iter().any(is_radio)) {
        names.extend(RADIO_ELECTIONS.into_iter().filter(|name| catalogue.get(name).is_ok()));
    }
    Ok(strings(&names))
}

/// A key in its canonical spelling. Those of scenario files are taken too.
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

/// Splits what was typed after a flag into the values to try: at commas, except where `run` gives commas a meaning.
pub(super) fn typed_values(key: &str, typed: &[&str]) -> Vec<String> {
    if Scenario::repeats(key) {
        return vec![typed.join(&SEPARATOR.to_string())];
    }
    let split = |text: &str| {
        let is_whole = ["topologies", "columns", "start", "script"].contains(&key);
        if is_whole || Scenario::names_a_file(key, text) && Path::new(text).exists() {
            return vec![text.to_owned()];
        }
        let items = text.split(',').map(str::trim).filter(|item| !item.is_empty());
        listed_values(key, strings(items))
    };
    strings(typed.iter().flat_map(|text| split(text)))
}

/// Each item of a list is a value to try, unless the whole list is one value, as in `--ids 7,3,9`.
pub(super) fn listed_values(key: &str, items: Vec<String>) -> Vec<String> {
    let is_a_part = |item: &String| match key {
        "columns" => true,
        "ids" => item.parse::<u64>().is_ok(),
        "candidates" | "voters" => !item.eq_ignore_ascii_case(UNSET),
        "initiators" => !["all", "one", "random", UNSET].contains(&item.to_lowercase().as_str()),
        _ => false,
    };
    if !items.is_empty() && items.iter().all(is_a_part) { vec![items.join(",")] } else { items }
}

/// A setting's value in its canonical spelling.
pub(crate) fn canonical(key: &str, text: &str) -> Result<String> {
    let mut known = strings(OWN_KEYS);
    known.extend(strings(Scenario::keys().iter().map(|key| &key.name)));
    if !key.starts_with(PARAM) && known.iter().all(|known| known != key) {
        return Err(Error::unknown("setting", key, &known));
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
    let mut paths = Vec::new();
    for path in glob::glob(&spec).map_err(|error| Error::in_file(spec.as_ref(), &error))? {
        paths.push(path.map_err(Error::input)?.to_string_lossy().into_owned());
    }
    if paths.is_empty() { bail!("no file matches {spec}") } else { Ok(paths) }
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
    Ok(Seeds::Listed(distinct(
        &values.iter().map(|text| seed(text)).collect::<Result<Vec<_>, _>>()?,
    )))
}

fn chart(text: &str) -> Result<ChartRequest, String> {
    let (metric, against) = text
        .split_once(':')
        .ok_or(format!("`{text}` is not METRIC:SETTING, such as frames:loss"))?;
    let (metric, against) = (metric.trim().into(), against.trim().into());
    Ok(ChartRequest { metric, against, only: BTreeMap::new() })
}

/// Each of `items` once, in the order in which they first come.
fn distinct<T: Clone + ToString>(items: &[T]) -> Vec<T> {
    let (mut seen, mut distinct) = (Interner::default(), Vec::new());
    for item in items {
        if seen.intern(&item.to_string()) == distinct.len() {
            distinct.push(item.clone());
        }
    }
    distinct
}
