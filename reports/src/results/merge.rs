//! Joins the shards of a sweep.

use std::path::{Path, PathBuf};

use super::folder::Folder;
use super::manifest::{MANIFEST, Manifest};
use super::rows::{Realignment, Rows};
use super::runs_file::RunsFile;
use super::{Listener, Notice};
use crate::Result;
use crate::error::bail;
use crate::groups::sorted_set;
use crate::sweep::{Batch, Counts, Shard, columns};
use crate::text::joined;

const MOST_LISTED: usize = 20;

/// All the finished shards of one sweep, in order.
pub(super) struct Parts<'a>(Vec<(&'a Path, Manifest)>);

impl<'a> Parts<'a> {
    /// Refuses parts that are missing, repeated, unfinished or from different sweeps.
    pub(crate) fn gather(folders: &'a [PathBuf], out: &Path) -> Result<Self> {
        let mut parts = Vec::new();
        for folder in folders {
            let name = folder.display();
            let Some(manifest) = Manifest::read(folder)? else {
                bail!(
                    "{name} holds no results of `motenet compare`: it has no {MANIFEST} of motenet's"
                );
            };
            parts.push((folder.as_path(), manifest));
            if out.canonicalize().is_ok_and(|out| folder.canonicalize().is_ok_and(|it| it == out)) {
                bail!("{name} is one of the parts: choose another folder with --out");
            }
        }
        parts.sort_by_key(|(_, manifest)| manifest.shard.number());
        let Some((first_folder, first)) = parts.first() else { bail!("name the folders to merge") };
        let count = first.shard.count();

        for pair in parts.windows(2) {
            let [(earlier, before), (folder, manifest)] = pair else { continue };
            let (earlier, folder, first_folder) =
                (earlier.display(), folder.display(), first_folder.display());
            let release = (manifest.release != first.release)
                .then(|| format!("release {}, not {}", manifest.release, first.release));
            if let Some(difference) = manifest.difference(first).or(release) {
                bail!("{folder} does not belong with {first_folder}: it is from {difference}");
            } else if manifest.shard.count() != count {
                let (shard, other) = (manifest.shard, first.shard);
                bail!("{folder} is shard {shard}, but {first_folder} is shard {other}");
            } else if manifest.shard == before.shard {
                let shard = manifest.shard;
                bail!("shard {shard} is repeated, in {earlier} and {folder}: leave one out");
            }
        }
        let mut missing = Vec::from_iter(1..=count);
        missing.retain(|number| {
            parts.binary_search_by_key(number, |part| part.1.shard.number()).is_err()
        });
        if let Some(next) = missing.first() {
            bail!(
                "missing {} of the {count} shards ({}{}): add their folders, or make them with --shard {next}/{count}",
                missing.len(),
                joined(missing.iter().take(MOST_LISTED).map(u64::to_string), ", "),
                if missing.len() > MOST_LISTED { ", ..." } else { "" },
            );
        }
        let parts = Self(parts);
        parts.each_row(&mut |_, _| Ok(()))?;
        Ok(parts)
    }

    pub(crate) fn first_folder(&self) -> &Path {
        self.0[0].0
    }

    /// The manifest that a single run of the sweep would have.
    pub(crate) fn manifest(&self, listener: Listener) -> Manifest {
        let builds = sorted_set(self.0.iter().map(|(_, manifest)| &*manifest.build).collect());
        if builds.len() > 1 {
            let note = "the parts come from different builds of one release: their rows compare only if no app changed";
            listener(Notice::Note(note.to_owned()));
        }
        let mut manifest = self.0[0].1.clone().migrated();
        self.0.iter().for_each(|(_, part)| _ = manifest.add_counts(&part.counts));
        (manifest.shard, manifest.build) = (Shard::WHOLE, builds.join(" "));
        manifest
    }

    /// Adds the rows that `runs` still lacks.
    pub(crate) fn copy_to(&self, folder: &mut Folder, runs: &mut RunsFile) -> Result<()> {
        let headers = Vec::from_iter(self.open()?.into_iter().map(|rows| rows.columns));
        let columns = columns(&folder.manifest.sweep, &headers.concat());
        let realignments: Vec<_> =
            headers.iter().map(|own| Realignment::new(own, &columns)).collect();
        let mut batch = Batch { columns, counts: Counts::new(), text: Vec::new(), rows: 0 };
        let mut present = runs.rows;
        self.each_row(&mut |part, row| {
            if present > 0 {
                present -= 1;
                return Ok(());
            }
            realignments[part].copy(row, &mut batch.text);
            batch.rows += 1;
            if batch.text.len() >= 1 << 18 {
                folder.append(runs, &batch)?;
                batch.text.clear();
                batch.rows = 0;
            }
            Ok(())
        })?;
        folder.append(runs, &batch)
    }

    fn open(&self) -> Result<Vec<Rows>> {
        self.0.iter().map(|(folder, _)| Rows::open(folder)).collect()
    }

    /// Visits the rows of all parts in the order of their runs, each with the index of its part.
    fn each_row(&self, visit: &mut dyn FnMut(usize, &[u8]) -> Result<()>) -> Result<()> {
        let first = &self.0[0].1;
        let mut readers = self.open()?;
        let grid = first.sweep.grid();
        for run in 0..grid.runs() {
            let part = grid.shard_of(run, first.shard) as usize - 1;
            let Some(row) = readers[part].next(Some(run))? else {
                let (folder, shard) = (self.0[part].0.display(), self.0[part].1.shard);
                bail!("{folder} is unfinished: run shard {shard} again, and it will resume");
            };
            visit(part, row)?;
        }
        readers.iter_mut().try_for_each(|reader| reader.next(None).map(drop))
    }
}
