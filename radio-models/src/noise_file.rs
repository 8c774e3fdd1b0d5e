//! A file of noise that many runs read.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use crate::{NoiseError, NoiseTrace};

/// A file with one reading in dBm on each line, as TOSSIM's traces have.
///
/// Parsing one takes longer than a small run. So clones share the trace, for as long as the file stays the same.
#[derive(Clone)]
pub struct NoiseFile {
    path: String,
    latest: Arc<Mutex<Option<Parsed>>>,
}

struct Parsed {
    bytes: Vec<u8>,
    trace: NoiseTrace,
}

impl NoiseFile {
    /// It is not opened yet.
    pub fn new(path: &str) -> Self {
        Self { path: path.into(), latest: Arc::default() }
    }

    /// What it holds now.
    pub fn read(&self) -> Result<NoiseTrace, NoiseError> {
        let bytes = std::fs::read(&self.path)
            .map_err(|cause| NoiseError(format!("cannot read the noise file {self}: {cause}")))?;
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(parsed) = latest.as_ref().filter(|parsed| parsed.bytes == bytes) {
            return Ok(parsed.trace.clone());
        }
        let trace = NoiseTrace::parse(&encoding_rs::UTF_8.decode(&bytes).0, self.path.as_ref())?;
        Ok(latest.insert(Parsed { bytes, trace }).trace.clone())
    }
}

impl PartialEq for NoiseFile {
    fn eq(&self, other: &Self) -> bool {
        self.path == other.path
    }
}

impl fmt::Display for NoiseFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.path)
    }
}

impl fmt::Debug for NoiseFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.path)
    }
}
