//! A results folder. Nothing in it is overwritten with something else: what is in the way moves to `earlier-N/`.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::manifest::{MANIFEST, Manifest};
use super::rows::{RUNS, Rows};
use super::{Listener, Notice};
use crate::canvas::Picture;
use crate::{Error, Result};

const LOCK: &str = ".motenet-lock";
const UNFINISHED: &str = ".motenet-unfinished";

/// Names and contents.
pub(super) type Files = Vec<(String, Vec<u8>)>;

pub(super) struct Folder {
    path: PathBuf,
    /// Where this command moves what is in its way.
    earlier: PathBuf,
    /// The rows and bytes of `runs.csv` that stay.
    kept: (u64, u64),
    _lock: File,
}

/// `runs.csv`, open at the end of its last whole row.
pub(super) struct RunsFile {
    path: PathBuf,
    file: File,
    pub rows: u64,
}

impl Folder {
    /// Takes `path` for the results that `manifest` describes, keeping the rows that an earlier attempt left.
    pub fn open(path: &Path, manifest: &Manifest, listener: Listener) -> Result<Self> {
        let (mut folder, mut manifest) = (Self::lock(path)?, manifest.clone());
        let old = Manifest::read(path)?;
        let is_ours = |name: &String| old.as_ref().is_some_and(|old| old.files.contains(name));
        if let Some(name) = manifest.files.iter().find(|name| !is_ours(name) && folder.has(name)) {
            return Err(Error::Input(format!(
                "{} is in the way, and motenet did not write it: move it, or choose another folder with --out",
                path.join(name).display()
            )));
        }

        if let Some(old) = old {
            match folder.resumable(&old, &manifest)? {
                Ok(progress) => {
                    folder.kept = progress;
                    manifest.files.extend(old.files);
                }
                Err(difference) => {
                    // The manifest goes last, so that an interruption leaves no file of ours unaccounted for.
                    let names =
                        old.files.iter().map(String::as_str).filter(|name| *name != MANIFEST);
                    names.chain([MANIFEST]).try_for_each(|name| folder.move_aside(name))?;
                    let (path, earlier) = (path.display(), folder.earlier.display());
                    listener(Notice::Note(format!(
                        "{path} held results of {difference}: they are now in {earlier}"
                    )));
                }
            }
        }
        let json = serde_json::to_string_pretty(&manifest).map_err(Error::input)? + "\n";
        folder.replace(MANIFEST, json.as_bytes())?;

        Ok(folder)
    }

    /// Opens `runs.csv` after the rows that an earlier attempt left.
    pub fn runs(&self, manifest: &Manifest) -> Result<RunsFile> {
        let (path, (rows, bytes)) = (self.path.join(RUNS), self.kept);
        let open = || {
            let mut file =
                OpenOptions::new().create(true).write(true).truncate(false).open(&path)?;
            file.set_len(bytes)?;
            file.seek(SeekFrom::End(0)).map(|_| file)
        };
        let mut runs = RunsFile { file: open().map_err(Error::writing(&path))?, path, rows };
        if bytes == 0 {
            runs.append(manifest.header().as_bytes(), 0)?;
        }
        Ok(runs)
    }

    /// Writes one of the manifest's files, whole or not at all.
    pub fn write(&self, name: &str, bytes: &[u8], listener: Listener) -> Result<()> {
        if self.has(name) {
            if fs::read(self.path.join(name)).is_ok_and(|old| old == bytes) {
                return Ok(());
            }
            self.move_aside(name)?;
            listener(Notice::Note(format!(
                "{name} has changed: the old one is now in {}",
                self.earlier.display()
            )));
        }
        self.replace(name, bytes)
    }

    fn lock(path: &Path) -> Result<Self> {
        fs::create_dir_all(path).map_err(Error::writing(path))?;
        let lock = OpenOptions::new()
            .create(true)
            .append(true)
            .open(path.join(LOCK))
            .map_err(Error::writing(path))?;
        // Some clusters' file systems have no locks, which is no reason to stop.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            let path = path.display();
            return Err(Error::Input(format!(
                "another motenet is writing to {path}: give each its own --out"
            )));
        }
        let mut names = (1u64..).map(|number| path.join(format!("earlier-{number}")));
        let earlier =
            names.find(|name| name.symlink_metadata().is_err()).expect("some number is free");
        Ok(Self { path: path.to_owned(), earlier, kept: (0, 0), _lock: lock })
    }

    /// The rows and bytes of `runs.csv` that can be kept, or else what the folder holds instead.
    fn resumable(&self, old: &Manifest, new: &Manifest) -> Result<Result<(u64, u64), String>> {
        if let Some(difference) = old.difference(new) {
            return Ok(Err(difference));
        } else if old.shard != new.shard {
            return Ok(Err(format!("shard {} of this sweep", old.shard)));
        } else if old.build != new.build {
            return Ok(Err("another build of the program".to_owned()));
        } else if !self.has(RUNS) || old.columns.is_empty() {
            return Ok(Ok((0, 0)));
        }
        match Rows::survey(&self.path, old) {
            Err(Error::Input(_)) => Ok(Err(format!("this sweep, with an edited {RUNS}"))),
            other => other.map(Ok),
        }
    }

    fn has(&self, name: &str) -> bool {
        self.path.join(name).symlink_metadata().is_ok()
    }

    fn move_aside(&self, name: &str) -> Result<()> {
        // A manifest may have come from elsewhere, and has no say over other folders.
        if Path::new(name).file_name().is_some_and(|plain| plain == name) && self.has(name) {
            fs::create_dir_all(&self.earlier).map_err(Error::writing(&self.earlier))?;
            fs::rename(self.path.join(name), self.earlier.join(name))
                .map_err(Error::writing(&self.earlier))?;
        }
        Ok(())
    }

    fn replace(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let (unfinished, path) = (self.path.join(UNFINISHED), self.path.join(name));
        fs::write(&unfinished, bytes)
            .and_then(|()| fs::rename(&unfinished, &path))
            .map_err(Error::writing(&path))
    }
}

impl RunsFile {
    /// Adds whole rows, unbuffered, so that a kill loses only the runs under way.
    pub fn append(&mut self, text: &[u8], rows: u64) -> Result<()> {
        self.file.write_all(text).map_err(Error::writing(&self.path))?;
        self.rows += rows;
        Ok(())
    }
}

/// `text` as the name of a file on any system.
pub(super) fn plain_name(text: &str) -> String {
    let is_plain = |character: char| character.is_alphanumeric() || "._".contains(character);
    text.chars()
        .take(120)
        .map(|character| if is_plain(character) { character } else { '-' })
        .collect()
}

pub(super) fn picture_names(name: &str) -> [String; 2] {
    [format!("{name}.svg"), format!("{name}.png")]
}

pub(super) fn picture_files(name: &str, picture: &Picture) -> Result<Files> {
    Ok(picture_names(name).into_iter().zip([picture.svg().into_bytes(), picture.png()?]).collect())
}
