//! Joins the shards of a sweep.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::folder::RunsFile;
use super::manifest::{MANIFEST, Manifest};
use super::rows::Rows;
use super::{Listener, Notice};
use crate::sweep::Shard;
use crate::{Error, Result};

/// All the finished shards of one sweep, in order.
pub(super) struct Parts<'a>(Vec<(&'a Path, Manifest)>);

impl<'a> Parts<'a> {
    /// Refuses parts that are missing, repeated, unfinished or from different sweeps.
    pub fn gather(folders: &'a [PathBuf], out: &Path) -> Result<Self> {
        let mut parts = Vec::new();
        for folder in folders {
            let name = folder.display();
            let missing = || {
                format!(
                    "{name} holds no results of `motenet compare`: it has no {MANIFEST} of motenet's"
                )
            };
            parts.push((
                folder.as_path(),
                Manifest::read(folder)?.ok_or_else(|| Error::Input(missing()))?,
            ));
            if out
                .canonicalize()
                .is_ok_and(|out| folder.canonicalize().is_ok_and(|folder| folder == out))
            {
                return Err(Error::Input(format!(
                    "{name} is one of the parts: choose another folder with --out"
                )));
            }
        }
        parts.sort_by_key(|(_, manifest)| manifest.shard.number());
        let (first_folder, first) =
            parts.first().ok_or(Error::input("name the folders to merge"))?;
        let count = first.shard.count();
        if first.columns.is_empty() {
            let name = first_folder.display();
            return Err(Error::Input(format!(
                "{name} compares self-stabilizing algorithms, and has no shards to join"
            )));
        }

        for pair in parts.windows(2) {
            let [(earlier, before), (folder, manifest)] = pair else { continue };
            let (earlier, folder, first_folder) =
                (earlier.display(), folder.display(), first_folder.display());
            if let Some(difference) = manifest.difference(first) {
                return Err(Error::Input(format!(
                    "{folder} does not belong with {first_folder}: it is from {difference}"
                )));
            } else if manifest.shard.count() != count {
                let (shard, other) = (manifest.shard, first.shard);
                return Err(Error::Input(format!(
                    "{folder} is shard {shard}, but {first_folder} is shard {other}"
                )));
            } else if manifest.shard == before.shard {
                let shard = manifest.shard;
                return Err(Error::Input(format!(
                    "shard {shard} is repeated, in {earlier} and {folder}: leave one out"
                )));
            }
        }
        let present: BTreeSet<_> =
            parts.iter().map(|(_, manifest)| manifest.shard.number()).collect();
        let missing: Vec<_> = (1..=count).filter(|number| !present.contains(number)).collect();
        if let Some(next) = missing.first() {
            let listed: Vec<_> = missing.iter().take(20).map(u64::to_string).collect();
            return Err(Error::Input(format!(
                "missing {} of the {count} shards ({}{}): add their folders, or make them with --shard {next}/{count}",
                missing.len(),
                listed.join(", "),
                if missing.len() > listed.len() { ", ..." } else { "" },
            )));
        }
        let parts = Self(parts);
        parts.each_row(|_| Ok(()))?;
        Ok(parts)
    }

    pub fn first_folder(&self) -> &Path {
        self.0[0].0
    }

    /// The manifest that a single run of the sweep would have.
    pub fn manifest(&self, listener: Listener) -> Manifest {
        let builds: BTreeSet<_> =
            self.0.iter().map(|(_, manifest)| manifest.build.as_str()).collect();
        if builds.len() > 1 {
            let note = "the parts come from different builds of one release: their rows compare only if no app changed";
            listener(Notice::Note(note.to_owned()));
        }
        let mut manifest = self.0[0].1.clone();
        (manifest.shard, manifest.build) = (Shard::WHOLE, Vec::from_iter(builds).join(" "));
        manifest
    }

    /// Adds the rows that `runs` still lacks.
    pub fn copy_to(&self, runs: &mut RunsFile) -> Result<()> {
        let (mut present, mut chunk, mut rows) = (runs.rows, Vec::new(), 0);
        self.each_row(|row| {
            if present > 0 {
                present -= 1;
                return Ok(());
            }
            chunk.extend_from_slice(row);
            rows += 1;
            if chunk.len() >= 1 << 18 {
                runs.append(&chunk, std::mem::take(&mut rows))?;
                chunk.clear();
            }
            Ok(())
        })?;
        runs.append(&chunk, rows)
    }

    /// Visits the rows of all parts in the order of their runs.
    fn each_row(&self, mut visit: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let first = &self.0[0].1;
        let mut readers: Vec<_> =
            self.0.iter().map(|(folder, _)| Rows::open(folder, first)).collect::<Result<_>>()?;
        let grid = first.sweep.grid();
        for run in 0..grid.runs() {
            let part = grid.shard_of(run, first.shard) as usize - 1;
            let Some(row) = readers[part].next(Some(run))? else {
                let (folder, shard) = (self.0[part].0.display(), self.0[part].1.shard);
                return Err(Error::Input(format!(
                    "{folder} is unfinished: run shard {shard} again, and it will resume"
                )));
            };
            visit(row)?;
        }
        readers.iter_mut().try_for_each(|reader| reader.next(None).map(drop))
    }
}
