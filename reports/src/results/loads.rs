//! Each mote's load, drawn on the topology.

use std::fs;
use std::path::Path;

use motenet_emulator::Simulation;

use super::dimensions::{Dimensions, group_by};
use super::folder::{Files, picture_files, plain_name};
use super::manifest::Manifest;
use crate::network::Drawing;
use crate::sweep::Runner;
use crate::{Error, Result};

const PREFIX: &str = "load-";
const MOST_NETWORKS: usize = 3;
/// Of a family, the largest network up to this size is drawn.
const READABLE_MOTES: usize = 64;
pub(super) const MOST_MOTES: usize = 3000;

/// The picture of one run: an algorithm at a point, under the first seed.
pub(super) struct LoadMap {
    /// The files' name without its extension.
    pub name: String,
    title: String,
    algorithm: String,
    point: usize,
}

impl LoadMap {
    pub fn plan(runner: &Runner, dimensions: &Dimensions) -> Vec<Self> {
        let sweep = runner.sweep;
        let drawable =
            (0..sweep.topologies.len()).filter(|&index| runner.motes(index) <= MOST_MOTES);
        let mut networks =
            group_by(drawable, |&index| dimensions.network_of(&sweep.topologies[index]));
        networks.truncate(MOST_NETWORKS);
        let mut maps = Vec::new();
        for (number, (_, members)) in networks.iter().enumerate() {
            let unreadability = |&&index: &&usize| {
                (runner.motes(index) > READABLE_MOTES, runner.motes(index).abs_diff(READABLE_MOTES))
            };
            let &index = members.iter().min_by_key(unreadability).expect("no group is empty");
            let place = if networks.len() > 1 { format!("{}-", number + 1) } else { String::new() };
            let spec = &sweep.topologies[index];
            let short = Path::new(spec).file_name().unwrap_or_default().to_string_lossy();
            maps.extend(sweep.algorithms.iter().map(|algorithm| Self {
                name: plain_name(&format!("{PREFIX}{place}{algorithm}")),
                title: format!("{algorithm} on {short}"),
                algorithm: algorithm.clone(),
                point: dimensions.baseline_point(index),
            }));
        }
        maps
    }

    /// No files, if the run cannot be made. Its row will say why.
    pub fn draw(&self, runner: &Runner) -> Result<Files> {
        let mut scenario = runner.sweep.scenario(self.point)?;
        scenario.app = Some(self.algorithm.clone());
        let topology = scenario.load_topology()?;
        let simulation = Simulation::new(runner.catalogue, &scenario, topology.clone());
        let Ok(outcome) = simulation.and_then(Simulation::run) else { return Ok(Files::new()) };
        let load = |mote: u32| f64::from(outcome.load[mote as usize]);
        let drawing = Drawing::new(&topology).title(&self.title).heat("frames sent", load);
        picture_files(&self.name, &drawing.draw())
    }
}

/// The pictures that a folder has.
pub(super) fn saved(folder: &Path, manifest: &Manifest) -> Result<Files> {
    let is_saved = |name: &&String| {
        name.starts_with(PREFIX) && plain_name(name) == **name && folder.join(name).exists()
    };
    let read = |name: &String| {
        let path = folder.join(name);
        Ok((name.clone(), fs::read(&path).map_err(Error::reading(&path))?))
    };
    manifest.files.iter().filter(is_saved).map(read).collect()
}
