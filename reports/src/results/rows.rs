//! Walks the lines of a `runs.csv`, checking that each is the run that belongs there.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::manifest::Manifest;
use crate::{Error, Result};

pub(super) const RUNS: &str = "runs.csv";

pub(super) struct Rows {
    reader: BufReader<Reopened>,
    line: Vec<u8>,
    /// The whole lines read so far, with the header.
    lines: u64,
    bytes: u64,
}

impl Rows {
    pub fn open(folder: &Path, manifest: &Manifest) -> Result<Self> {
        let file = Reopened { path: folder.join(RUNS), offset: 0 };
        let mut rows = Self {
            reader: BufReader::with_capacity(1 << 15, file),
            line: Vec::new(),
            lines: 0,
            bytes: 0,
        };
        rows.read_line()?;
        if !manifest.header().as_bytes().starts_with(&rows.line) {
            return Err(rows.edited("these are not the sweep's columns"));
        }
        Ok(rows)
    }

    /// How many whole rows a folder has, and where they end.
    pub fn survey(folder: &Path, manifest: &Manifest) -> Result<(u64, u64)> {
        let mut rows = Self::open(folder, manifest)?;
        let mut expected = manifest.sweep.grid().runs_of(manifest.shard);
        while rows.next(expected.next())?.is_some() {}
        Ok((rows.lines.saturating_sub(1), rows.bytes))
    }

    /// The next whole row, which must be that of `run`. With no `run`, the file must be at its end.
    pub fn next(&mut self, run: Option<u64>) -> Result<Option<&[u8]>> {
        if !self.read_line()? {
            return Ok(None);
        }
        let first_field = self.line.split(|&byte| byte == b',').next().unwrap_or_default();
        let found = str::from_utf8(first_field).ok().and_then(|text| text.parse::<u64>().ok());
        match run {
            Some(run) if found == Some(run + 1) => Ok(Some(&self.line)),
            Some(run) => Err(self.edited(&format!("expected the row of run {}", run + 1))),
            None => Err(self.edited("expected no more rows")),
        }
    }

    /// Whether there was a whole line. A kill or a full disk can leave a part of one at the end.
    fn read_line(&mut self) -> Result<bool> {
        self.line.clear();
        let read = self.reader.read_until(b'\n', &mut self.line);
        let length = read.map_err(Error::reading(&self.reader.get_ref().path))?;
        let whole = self.line.ends_with(b"\n");
        if whole {
            self.lines += 1;
            self.bytes += length as u64;
        }
        Ok(whole)
    }

    fn edited(&self, problem: &str) -> Error {
        let (path, line) = (self.reader.get_ref().path.display(), self.lines);
        Error::Input(format!(
            "{path}:{line}: {problem}. The file was changed: run its `compare` command again"
        ))
    }
}

/// A file that is open only during each read, so that merging thousands stays within the limit on open files.
struct Reopened {
    path: PathBuf,
    offset: u64,
}

impl Read for Reopened {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = File::open(&self.path)?;
        file.seek(SeekFrom::Start(self.offset))?;
        file.read(buffer).inspect(|&length| self.offset += length as u64)
    }
}
