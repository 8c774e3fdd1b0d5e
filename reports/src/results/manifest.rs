//! `manifest.json`: what a results folder holds, and what made it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::DOCUMENTS;
use super::guess::Guessed;
use super::rows::RUNS;
use crate::error::bail;
use crate::sweep::{Counts, Shard, Sweep};
use crate::text::strings;
use crate::{Error, Result};

pub(super) const MANIFEST: &str = "manifest.json";
/// Format 1 had fewer columns, which rows get by name when they are merged or resumed.
const FORMAT: u64 = 2;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Manifest {
    /// The version of the folder's format. Its name tells this file from other programs' manifests.
    motenet_results_format: u64,
    pub(crate) release: String,
    /// The SHA-256 of the program, since an app can change while the release stays the same.
    pub(crate) build: String,
    pub(crate) shard: Shard,
    pub(crate) sweep: Sweep,
    /// The SHA-256 of each file that the runs read.
    pub(crate) inputs: BTreeMap<String, String>,
    /// It is kept so that merging needs none of those files.
    #[serde(default, rename = "links_guessed", skip_serializing_if = "Option::is_none")]
    pub(crate) guessed: Option<Guessed>,
    #[serde(default)]
    pub(crate) counts: Counts,
    /// The names in the folder that are motenet's to write.
    pub(crate) files: BTreeSet<String>,
}

impl Manifest {
    pub(crate) fn new(sweep: &Sweep, shard: Shard, guessed: Option<Guessed>) -> Result<Self> {
        let program =
            std::env::current_exe().map_err(Error::reading(Path::new("the running program")))?;
        let (build, mut inputs) = (hash_file(&program)?, BTreeMap::new());
        for file in sweep.input_files() {
            inputs.insert(file.to_owned(), hash_file(Path::new(file))?);
        }
        let mut manifest = Self {
            motenet_results_format: FORMAT,
            release: env!("CARGO_PKG_VERSION").to_owned(),
            build,
            shard,
            sweep: sweep.clone(),
            inputs,
            guessed,
            counts: Counts::new(),
            files: BTreeSet::new(),
        };
        manifest.reset_files();
        Ok(manifest)
    }

    /// Lists only the files that every folder of this shard has.
    pub(crate) fn reset_files(&mut self) {
        let documents = if self.shard == Shard::WHOLE { &DOCUMENTS[..] } else { &[] };
        self.files.clear();
        self.files.extend(strings([&[MANIFEST, RUNS], documents].concat()));
    }

    /// The manifest in `folder`, if motenet wrote one there.
    pub(crate) fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(MANIFEST);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            other => other.map_err(Error::reading(&path))?,
        };
        let json: Option<serde_json::Value> =
            str::from_utf8(&bytes).ok().and_then(|text| text.parse().ok());
        match json.unwrap_or_default()["motenet_results_format"].as_u64() {
            None => Ok(None),
            Some(1..=FORMAT) => {
                let manifest: Self = serde_json::from_slice(&bytes)
                    .map_err(|error| Error::in_file(&path, &error))?;
                manifest.sweep.check_size().map_err(|error| Error::in_file(&path, &error))?;
                Ok(Some(manifest))
            }
            Some(later) => {
                bail!("{}: format {later} is from a later release: update motenet", path.display())
            }
        }
    }

    /// Whether it has this release's format.
    pub(crate) fn is_current(&self) -> bool {
        self.motenet_results_format == FORMAT
    }

    /// The same in this release's format.
    pub(crate) fn migrated(self) -> Self {
        Self { motenet_results_format: FORMAT, ..self }
    }

    /// Adds to the columns that are counts, and returns whether any was new.
    pub(crate) fn add_counts(&mut self, counts: &Counts) -> bool {
        let mut has_grown = false;
        for (algorithm, names) in counts {
            let known = self.counts.entry(algorithm.clone()).or_default();
            names.iter().for_each(|name| has_grown |= known.insert(name.clone()));
        }
        has_grown
    }

    /// How the runs of `other` could differ from these, leaving aside the program and the shard.
    pub(crate) fn difference(&self, other: &Self) -> Option<String> {
        if !self.sweep.has_the_runs_of(&other.sweep) {
            return Some("a different sweep".to_owned());
        }
        let changed = self.inputs.iter().find(|(file, hash)| other.inputs.get(*file) != Some(hash));
        changed.map(|(file, _)| format!("a different version of {file}"))
    }
}

fn hash_file(path: &Path) -> Result<String> {
    if path.metadata().is_ok_and(|found| !found.is_file()) {
        let path = path.display();
        bail!("{path} is not a plain file, and a sweep reads its input more than once");
    }
    let mut hasher = Sha256::new();
    File::open(path)
        .and_then(|mut file| io::copy(&mut file, &mut hasher))
        .map_err(Error::reading(path))?;
    Ok(format!("{:x}", hasher.finalize()))
}
