//! A results folder. Nothing in it is overwritten with something else: what is in the way moves to `earlier-N/`.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use motenet_emulator::output;

use super::manifest::{MANIFEST, Manifest};
use super::rows::{Progress, RUNS, Rows};
use super::runs_file::RunsFile;
use super::{Listener, Notice};

use crate::canvas::{Format, Picture};
use crate::error::bail;
use crate::sweep::Batch;
use crate::{Error, Result};

const LOCK: &str = ".motenet-lock";

/// Names and contents.
pub(super) type Files = Vec<(String, Vec<u8>)>;

/// Says whether this program makes the same runs as the one that wrote a folder's rows.
pub(super) type Recheck<'a> = &'a dyn Fn(&Manifest) -> Result<bool>;

pub(super) struct Folder<'a> {
    pub(crate) manifest: Manifest,
    path: &'a Path,
    /// Where this command moves what is in its way.
    earlier: PathBuf,
    listener: Listener<'a>,
    _lock: File,
}

impl<'a> Folder<'a> {
    /// Takes `path` for the results that `manifest` describes, keeping the rows that an earlier attempt left.
    pub(crate) fn open(
        path: &'a Path,
        manifest: Manifest,
        recheck: Recheck,
        listener: Listener<'a>,
    ) -> Result<(Self, RunsFile)> {
        let lock = lock(path)?;
        let mut names = (1u64..).map(|number| path.join(format!("earlier-{number}")));
        let earlier =
            names.find(|name| name.symlink_metadata().is_err()).expect("some number is free");
        let mut folder = Self { manifest, path, earlier, listener, _lock: lock };

        let old = Manifest::read(path)?;
        let old_names = old.as_ref().map_or(const { &BTreeSet::new() }, |old| &old.files);
        for name in old_names {
            folder.refuse_input(name)?;
        }
        for name in folder.manifest.files.iter().filter(|name| !old_names.contains(*name)) {
            folder.refuse_foreign(name)?;
        }
        let kept = match old {
            Some(old) => folder.take_over(old, recheck)?,
            None => Progress::default(),
        };
        // The rows get their new columns first, so that an interruption leaves a folder of the old format.
        let resumed =
            (kept.rows > 0).then(|| RunsFile::open(path, &folder.manifest, &kept)).transpose()?;
        folder.save_manifest()?;
        let runs = resumed.map_or_else(|| RunsFile::open(path, &folder.manifest, &kept), Ok)?;
        Ok((folder, runs))
    }

    pub(crate) fn append(&mut self, runs: &mut RunsFile, batch: &Batch) -> Result<()> {
        if self.manifest.add_counts(&batch.counts) {
            self.save_manifest()?;
        }
        runs.append(&self.manifest, batch)
    }

    /// Writes files, each whole or not at all.
    pub(crate) fn write(&mut self, files: &Files) -> Result<()> {
        let known = self.manifest.files.len();
        for (name, _) in files {
            if self.manifest.files.insert(name.clone()) {
                self.refuse_foreign(name)?;
            }
        }
        if self.manifest.files.len() > known {
            self.save_manifest()?;
        }
        for (name, bytes) in files {
            if fs::read(self.path.join(name)).is_ok_and(|old| old == *bytes) {
                continue;
            } else if self.has(name) {
                self.move_aside(name)?;
                self.note_moved(&format!("{name} has changed: the old one is"));
            }
            output::save(&self.path.join(name), bytes)?;
        }
        Ok(())
    }

    /// Keeps the rows of earlier results of the same runs, and moves any others aside.
    fn take_over(&mut self, old: Manifest, recheck: Recheck) -> Result<Progress> {
        let (kept, keeps_runs, news) = match self.resumable(&old, recheck)? {
            Ok(kept) if old.is_current() => {
                self.manifest.add_counts(&old.counts);
                self.manifest.files.extend(old.files);
                return Ok(kept);
            }
            Ok(kept) => {
                let news = "an earlier release's runs, which repeat, and so are kept without the newer metrics; its charts";
                (kept, true, news.to_owned())
            }
            Err(difference) => {
                (Progress::default(), false, format!("results of {difference}: they"))
            }
        };
        // The manifest goes last, so that an interruption leaves no file of ours unaccounted for.
        for name in old.files.iter().filter(|name| *name != MANIFEST) {
            if !keeps_runs || name != RUNS {
                self.move_aside(name)?;
            }
        }
        if !keeps_runs {
            self.move_aside(MANIFEST)?;
        }
        self.note_moved(&format!("{} held {news} are", self.path.display()));
        Ok(kept)
    }

    /// What can be kept of `runs.csv`, or else what the folder holds instead.
    fn resumable(&self, old: &Manifest, recheck: Recheck) -> Result<Result<Progress, String>> {
        let new = &self.manifest;
        if let Some(difference) = old.difference(new) {
            return Ok(Err(difference));
        } else if old.shard != new.shard {
            return Ok(Err(format!("shard {} of this sweep", old.shard)));
        } else if old.is_current() && old.build != new.build {
            return Ok(Err("another build of the program".to_owned()));
        } else if !self.has(RUNS) {
            return Ok(Ok(Progress::default()));
        }
        match Rows::progress(self.path, old) {
            Ok(kept) if old.is_current() || recheck(old)? => Ok(Ok(kept)),
            Err(Error::Input(_)) if old.is_current() => {
                Ok(Err(format!("this sweep, with an edited {RUNS}")))
            }
            Ok(_) | Err(Error::Input(_)) => {
                Ok(Err("an earlier release, whose runs went otherwise".to_owned()))
            }
            Err(error) => Err(error),
        }
    }

    /// An input must neither be replaced nor moved aside, even if an earlier command wrote it.
    fn refuse_input(&self, name: &str) -> Result<()> {
        let file = self.path.join(name);
        if file.is_file() {
            output::check(self.manifest.inputs.keys(), [file])?;
        }
        Ok(())
    }

    /// Refuses to replace a file that the manifest does not list.
    fn refuse_foreign(&self, name: &str) -> Result<()> {
        if self.has(name) {
            bail!(
                "{} is in the way, and motenet did not write it: move it, or choose another folder with --out",
                self.path.join(name).display()
            );
        }
        Ok(())
    }

    fn save_manifest(&self) -> Result<()> {
        let json = serde_json::to_string_pretty(&self.manifest).map_err(Error::input)? + "\n";
        Ok(output::save(&self.path.join(MANIFEST), json)?)
    }

    fn has(&self, name: &str) -> bool {
        self.path.join(name).symlink_metadata().is_ok()
    }

    fn move_aside(&self, name: &str) -> Result<()> {
        // A manifest may have come from elsewhere, so a name with a folder in it is ignored.
        if Path::new(name).file_name().is_some_and(|plain| plain == name) && self.has(name) {
            fs::create_dir_all(&self.earlier).map_err(Error::writing(&self.earlier))?;
            fs::rename(self.path.join(name), self.earlier.join(name))
                .map_err(Error::writing(&self.earlier))?;
        }
        Ok(())
    }

    fn note_moved(&self, subject: &str) {
        (self.listener)(Notice::Note(format!("{subject} now in {}", self.earlier.display())));
    }
}

fn lock(path: &Path) -> Result<File> {
    fs::create_dir_all(path).map_err(Error::writing(path))?;
    let lock = File::options().create(true).append(true).open(path.join(LOCK));
    let lock = lock.map_err(Error::writing(path))?;
    // Some clusters' file systems have no locks, which is no reason to stop.
    if let Err(TryLockError::WouldBlock) = lock.try_lock() {
        let path = path.display();
        bail!("another motenet is writing to {path}: give each its own --out");
    }
    Ok(lock)
}

/// `text` as the name of a file on any system.
pub(super) fn plain_name(text: &str) -> String {
    let is_plain = |character: char| character.is_alphanumeric() || "._".contains(character);
    text.chars()
        .take(120)
        .map(|character| if is_plain(character) { character } else { '-' })
        .collect()
}

/// A picture in every format, with the SVG first.
pub(super) fn picture_files(name: &str, picture: &Picture) -> Result<Files> {
    let mut files = Files::new();
    for format in Format::ALL {
        files.push((format!("{name}.{}", format.extension()), picture.encode(format)?));
    }
    Ok(files)
}
