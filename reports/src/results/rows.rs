//! Walks the lines of a `runs.csv`, checking that each is the run that belongs there.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::manifest::Manifest;
use crate::table::{read_csv, text_of_field};
use crate::text::strings;
use crate::{Error, Result};

pub(super) const RUNS: &str = "runs.csv";

pub(super) struct Rows {
    /// The file's header, which depends on the release and on what programs reported. It is empty if the line is incomplete.
    pub(crate) columns: Vec<String>,
    reader: BufReader<Reopened>,
    line: Vec<u8>,
    /// The whole lines read so far, with the header.
    lines: u64,
    bytes: u64,
}

/// How much of its shard a `runs.csv` has.
#[derive(Default)]
pub(super) struct Progress {
    pub(crate) columns: Vec<String>,
    pub(crate) rows: u64,
    /// Where the last whole row ends.
    pub(crate) bytes: u64,
}

impl Rows {
    pub(crate) fn open(folder: &Path) -> Result<Self> {
        let file = Reopened { path: folder.join(RUNS), offset: 0 };
        let reader = BufReader::with_capacity(1 << 15, file);
        let mut rows = Self { columns: Vec::new(), reader, line: Vec::new(), lines: 0, bytes: 0 };
        let is_whole = rows.read_line()?;
        if !rows.line.iter().zip(b"run,algorithm,topology,").all(|(a, b)| a == b) {
            return Err(rows.edited("these are not the sweep's columns"));
        } else if is_whole {
            let (header, _) =
                read_csv(&rows.line).map_err(|error| rows.edited(&error.to_string()))?;
            rows.columns = strings(header.iter().map(|name| text_of_field(name)));
        }
        Ok(rows)
    }

    pub(crate) fn progress(folder: &Path, manifest: &Manifest) -> Result<Progress> {
        let mut rows = Self::open(folder)?;
        let mut expected = manifest.sweep.grid().runs_of(manifest.shard);
        while rows.next(expected.next())?.is_some() {}
        let Self { columns, lines, bytes, .. } = rows;
        Ok(Progress { columns, rows: lines.saturating_sub(1), bytes })
    }

    /// The next whole row, which must be that of `run`. With no `run`, the file must be at its end.
    pub(crate) fn next(&mut self, run: Option<u64>) -> Result<Option<&[u8]>> {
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
        let (path, line) = (self.reader.get_ref().path.display(), self.lines.max(1));
        Error::Input(format!(
            "{path}:{line}: {problem}. The file was changed: run its `compare` command again"
        ))
    }
}

/// The fields of a line as they are written, quotes and all.
pub(super) fn raw_fields(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut is_quoted = false;
    line.trim_ascii_end().split(move |&byte| {
        is_quoted ^= byte == b'"';
        byte == b',' && !is_quoted
    })
}

/// Moves the fields of rows under another header, by their columns' names. New columns are left blank.
pub(super) struct Realignment(Option<Vec<Option<usize>>>);

impl Realignment {
    pub(crate) fn new(from: &[String], to: &[String]) -> Self {
        let source = |name| from.iter().position(|other| other == name);
        Self((from != to).then(|| to.iter().map(source).collect()))
    }

    /// Adds whole `lines` to `out`.
    pub(crate) fn copy(&self, lines: &[u8], out: &mut Vec<u8>) {
        let Some(sources) = &self.0 else { return out.extend_from_slice(lines) };
        for line in lines.split_inclusive(|&byte| byte == b'\n') {
            let fields: Vec<_> = raw_fields(line).collect();
            for source in sources {
                out.extend(source.and_then(|index| fields.get(index).copied()).unwrap_or_default());
                out.push(b',');
            }
            out.pop();
            out.push(b'\n');
        }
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
