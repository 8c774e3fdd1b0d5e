//! `runs.csv` while it is written. It gains a column whenever a program first reports a metric.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use motenet_emulator::output::Output;

use super::manifest::Manifest;
use super::rows::{Progress, RUNS, Realignment, Rows};
use crate::sweep::{Batch, columns};
use crate::table::csv_line;
use crate::{Error, Result};

pub(super) struct RunsFile {
    folder: PathBuf,
    /// Open at the end of its last whole row.
    file: File,
    columns: Vec<String>,
    pub(crate) rows: u64,
}

impl RunsFile {
    /// Opens it after the rows that an earlier attempt left.
    pub(crate) fn open(folder: &Path, manifest: &Manifest, kept: &Progress) -> Result<Self> {
        let (path, columns) = (folder.join(RUNS), columns(&manifest.sweep, &kept.columns));
        let file = if columns == kept.columns {
            let file = File::options().append(true).open(&path);
            file.and_then(|file| file.set_len(kept.bytes).map(|()| file))
                .map_err(Error::writing(&path))?
        } else {
            rewrite(folder, manifest, &columns, kept.rows)?
        };
        Ok(Self { folder: folder.to_owned(), file, columns, rows: kept.rows })
    }

    /// Adds whole rows, unbuffered, so that a kill loses only the runs under way.
    pub(crate) fn append(&mut self, manifest: &Manifest, batch: &Batch) -> Result<()> {
        let mut realigned = Vec::new();
        let text = if batch.columns == self.columns {
            &batch.text
        } else {
            let wider = columns(&manifest.sweep, &[&self.columns[..], &batch.columns].concat());
            if wider != self.columns {
                self.file = rewrite(&self.folder, manifest, &wider, self.rows)?;
                self.columns = wider;
            }
            Realignment::new(&batch.columns, &self.columns).copy(&batch.text, &mut realigned);
            &realigned
        };
        self.file.write_all(text).map_err(Error::writing(&self.folder.join(RUNS)))?;
        self.rows += batch.rows;
        Ok(())
    }
}

/// Replaces the file with one that has its first `rows` under these columns.
fn rewrite(folder: &Path, manifest: &Manifest, columns: &[String], rows: u64) -> Result<File> {
    let path = folder.join(RUNS);
    let mut output = Output::create(&path)?;
    let mut text = csv_line(columns);
    if rows > 0 {
        let mut old = Rows::open(folder)?;
        let realignment = Realignment::new(&old.columns, columns);
        for run in manifest.sweep.grid().runs_of(manifest.shard).take(rows as usize) {
            output.write_all(&text).map_err(Error::writing(&path))?;
            text.clear();
            realignment.copy(old.next(Some(run))?.unwrap_or_default(), &mut text);
        }
    }
    output.write_all(&text).map_err(Error::writing(&path))?;
    Ok(output.commit()?)
}
