//! The ways in which a sweep's cells differ, and what to call them.

use std::collections::BTreeMap;
use std::path::Path;

use motenet_emulator::Scenario;
use motenet_topologies::Generator;

use super::summary::Cell;
use crate::sweep::Sweep;
use crate::{Error, Result};

/// This many files make a family of their own, to be charted against their sizes.
const MANY_FILES: usize = 8;
const FILES: &str = "files";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dimension {
    Algorithm,
    /// A family that is swept over sizes, or a topology that stands alone.
    Network,
    Size,
    Setting(usize),
}

pub(super) struct Dimensions<'a> {
    pub sweep: &'a Sweep,
    /// Each topology's network, and whether that is a family.
    networks: BTreeMap<&'a str, (&'a str, bool)>,
}

impl<'a> Dimensions<'a> {
    pub fn of(sweep: &'a Sweep) -> Self {
        let family =
            |spec: &str| Generator::of_spec(spec).map_or(FILES, |generator| generator.name);
        let (mut members, mut namesakes) =
            (BTreeMap::<_, usize>::new(), BTreeMap::<_, usize>::new());
        for spec in &sweep.topologies {
            *members.entry(family(spec)).or_default() += 1;
            *namesakes.entry(file_name(spec)).or_default() += 1;
        }
        let network = |spec: &'a str| match family(spec) {
            name if members[name] >= if name == FILES { MANY_FILES } else { 2 } => (name, true),
            _ => (if namesakes[file_name(spec)] == 1 { file_name(spec) } else { spec }, false),
        };
        Self {
            sweep,
            networks: sweep.topologies.iter().map(|spec| (spec.as_str(), network(spec))).collect(),
        }
    }

    pub fn named(&self, name: &str) -> Result<Dimension> {
        let own = [Dimension::Algorithm, Dimension::Network, Dimension::Size];
        let all = || own.into_iter().chain((0..self.sweep.settings.len()).map(Dimension::Setting));
        let name = name.to_lowercase().replace('_', "-");
        let name = match name.as_str() {
            "size" | "sizes" | "n" => "motes",
            "algorithms" => "algorithm",
            "topologies" => "topology",
            other => other,
        };
        let found = all().find(|&dimension| self.name(dimension) == name);
        found.ok_or_else(|| {
            Error::unknown("swept setting", name, all().map(|dimension| self.name(dimension)))
        })
    }

    pub fn name(&self, dimension: Dimension) -> &'a str {
        match dimension {
            Dimension::Algorithm => "algorithm",
            Dimension::Network => "topology",
            Dimension::Size => "motes",
            Dimension::Setting(index) => {
                self.sweep.settings.keys().nth(index).map_or("", String::as_str)
            }
        }
    }

    pub fn value(&self, dimension: Dimension, cell: &Cell) -> String {
        match dimension {
            Dimension::Algorithm => cell.algorithm.clone(),
            Dimension::Network => self.network(cell).to_owned(),
            Dimension::Size => cell.motes.to_string(),
            Dimension::Setting(index) => cell.settings[index].clone(),
        }
    }

    /// A value with its setting's name, unless it speaks for itself.
    pub fn label(&self, dimension: Dimension, value: &str) -> String {
        match dimension {
            Dimension::Algorithm | Dimension::Network => value.to_owned(),
            Dimension::Size => format!("{value} motes"),
            Dimension::Setting(_) => {
                let (key, name) = (self.name(dimension), file_name(value));
                let namesakes =
                    self.values(dimension).iter().filter(|each| file_name(each) == name);
                let needs_no_folder = Scenario::names_a_file(key, value) && namesakes.count() == 1;
                format!("{key} {}", if needs_no_folder { name } else { value })
            }
        }
    }

    /// The labels of the settings that have one value.
    pub fn fixed(&self) -> impl Iterator<Item = String> {
        let settings = self.sweep.settings.values().enumerate();
        settings
            .filter(|(_, values)| values.len() == 1)
            .map(|(index, values)| self.label(Dimension::Setting(index), &values[0]))
    }

    pub fn network(&self, cell: &Cell) -> &'a str {
        self.network_of(&cell.topology)
    }

    pub fn network_of(&self, spec: &str) -> &'a str {
        self.networks[spec].0
    }

    /// A cell's topology, without the folders that do not tell it from others.
    pub fn topology<'b>(&'b self, cell: &'b Cell) -> &'b str {
        match self.networks[cell.topology.as_str()] {
            (_, true) => &cell.topology,
            (name, false) => name,
        }
    }

    /// A cell's topology and swept settings.
    pub fn describe_point(&self, cell: &Cell) -> String {
        let settings = self.swept().map(|setting| self.label(setting, &self.value(setting, cell)));
        [self.topology(cell).to_owned()].into_iter().chain(settings).collect::<Vec<_>>().join(", ")
    }

    pub fn has_sizes(&self) -> bool {
        self.networks.values().any(|network| network.1)
    }

    /// Whether a cell is one of many files, whose sizes do not lie on a curve.
    pub fn is_scattered(&self, cell: &Cell) -> bool {
        self.networks[cell.topology.as_str()] == (FILES, true)
    }

    /// The settings that have several values.
    pub fn swept(&self) -> impl DoubleEndedIterator<Item = Dimension> {
        let settings = self.sweep.settings.values().enumerate();
        settings.filter(|(_, values)| values.len() > 1).map(|(index, _)| Dimension::Setting(index))
    }

    /// A setting's values, in the sweep's order.
    pub fn values(&self, dimension: Dimension) -> &'a [String] {
        self.sweep.settings.get(self.name(dimension)).map_or(&[], Vec::as_slice)
    }

    /// The value that stands for a setting where only one can be shown: random ids, or else the first.
    pub fn baseline(&self, setting: Dimension) -> String {
        let values = self.values(setting);
        values
            .iter()
            .find(|value| *value == "random")
            .or(values.first())
            .cloned()
            .unwrap_or_default()
    }

    /// The point at which the topology at `index` has every setting's baseline.
    pub fn baseline_point(&self, index: usize) -> usize {
        self.swept().fold(index, |point, setting| {
            let (values, baseline) = (self.values(setting), self.baseline(setting));
            point * values.len() + values.iter().position(|value| *value == baseline).unwrap_or(0)
        })
    }

    pub fn is_baseline(&self, cell: &Cell) -> bool {
        self.swept().all(|setting| self.value(setting, cell) == self.baseline(setting))
    }

    /// Keeps the cells of each network's largest topology.
    pub fn keep_largest(&self, cells: &mut Vec<&Cell>) {
        let mut largest = BTreeMap::new();
        for &cell in cells.iter() {
            let best = largest.entry(self.network(cell)).or_insert(cell);
            *best = if cell.motes > best.motes { cell } else { best };
        }
        cells.retain(|cell| cell.topology == largest[self.network(cell)].topology);
    }
}

fn file_name(path: &str) -> &str {
    Path::new(path).file_name().and_then(|name| name.to_str()).unwrap_or(path)
}

/// Groups `items` by `key`, in the order in which the keys first come.
pub(super) fn group_by<T, K: Ord + Clone>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<(K, Vec<T>)> {
    let (mut groups, mut places) = (Vec::<(K, Vec<T>)>::new(), BTreeMap::new());
    for item in items {
        let place = *places.entry(key(&item)).or_insert_with_key(|key: &K| {
            groups.push((key.clone(), Vec::new()));
            groups.len() - 1
        });
        groups[place].1.push(item);
    }
    groups
}
