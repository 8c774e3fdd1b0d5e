//! All that came into a live run from outside: a JSON value on each line. Motes go by number.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use motenet_components::prelude::Micros;
use serde::{Deserialize, Serialize};

use crate::engine::Input;
use crate::observe::trace::What;
use crate::output::Output;
use crate::{Error, Scenario, Simulation};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    format: u32,
    pub(crate) settings: Vec<String>,
    pub(crate) boards: Vec<u32>,
}

impl Header {
    pub(crate) fn new(scenario: &Scenario, boards: Vec<u32>) -> Self {
        Self { format: FORMAT, settings: Self::settings(scenario), boards }
    }

    /// Files go by their names alone, so that a recording can move with them.
    pub(crate) fn settings(scenario: &Scenario) -> Vec<String> {
        let entries = scenario.entries().into_iter();
        let texts =
            entries.flat_map(|(key, texts)| texts.into_iter().map(move |text| (key.clone(), text)));
        let setting = |(key, text): (String, String)| match Path::new(&text).file_name() {
            Some(name) if Scenario::names_a_file(&key, &text) => {
                format!("{key}={}", name.display())
            }
            _ => format!("{key}={text}"),
        };
        texts.map(setting).collect()
    }
}

/// The frames in which a board handled one event.
#[derive(Serialize, Deserialize)]
pub(super) struct Turn {
    pub(crate) time: Micros,
    pub(crate) mote: u32,
    pub(crate) calls: Vec<Vec<u8>>,
}

/// What happens to a mote once all else that is due by `time` has happened.
#[derive(Serialize, Deserialize)]
pub(super) struct Intrusion {
    pub(crate) time: Micros,
    pub(crate) mote: u32,
    #[serde(flatten)]
    pub(crate) what: Outside,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Outside {
    /// Its board failed, for this reason.
    Lost(String),
    Rejoined(()),
    Serial(Vec<u8>),
}

impl Intrusion {
    pub(crate) fn apply(&self, simulation: &mut Simulation) {
        match &self.what {
            Outside::Lost(reason) => {
                let text = format!("has lost its board: {reason}");
                simulation.world_mut().record(self.mote, |_| What::Fault(text));
                simulation.crash(self.mote);
            }
            Outside::Rejoined(()) => simulation.boot(self.mote),
            Outside::Serial(bytes) => simulation.inject(self.mote, Input::Serial(bytes)),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Entry {
    Turn(Turn),
    Event(Intrusion),
    /// All before this time is on record. A run that was interrupted replays up to the last.
    Reached(Micros),
    End {
        trace_hash: String,
    },
}

/// A recording grows in place, so that an interrupted run keeps what it has.
pub(super) struct Recorder {
    file: BufWriter<File>,
    path: PathBuf,
}

impl Recorder {
    pub(crate) fn create(path: &Path, header: &Header) -> Result<Self, Error> {
        let mut output = Output::create(path)?;
        let written = write_line(&mut output, header);
        written.map_err(|error| Error::writing(path, error))?;
        Ok(Self { file: BufWriter::new(output.commit()?), path: path.into() })
    }

    pub(crate) fn write(&mut self, line: &impl Serialize) -> Result<(), Error> {
        write_line(&mut self.file, line).map_err(|error| Error::writing(&self.path, error))
    }

    pub(crate) fn flush(&mut self) -> Result<(), Error> {
        self.file.flush().map_err(|error| Error::writing(&self.path, error))
    }
}

fn write_line(out: &mut impl Write, line: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, line)?;
    out.write_all(b"\n")
}

/// Reads a recording, but for a last line that an interruption cut short.
pub(super) fn read(path: &Path) -> Result<(Header, Vec<Entry>), Error> {
    #[derive(Deserialize)]
    struct Version {
        format: u32,
    }

    let unreadable = |error| Error::reading(path, None, error);
    let mut lines =
        BufReader::new(File::open(path).map_err(unreadable)?).lines().zip(1..).peekable();
    let first = lines.next().and_then(|(line, _)| line.ok()).unwrap_or_default();
    let header = match (serde_json::from_str(&first), serde_json::from_str(&first)) {
        (Ok(Version { format: FORMAT }), Ok(header)) => header,
        (Ok(Version { format }), _) if format != FORMAT => {
            return Err(Error::reading(
                path,
                None,
                format!("this release reads format {FORMAT}, not {format}"),
            ));
        }
        _ => {
            let reason = "this is no recording of a live run; `--live --record FILE` makes one";
            return Err(Error::reading(path, 1, reason));
        }
    };
    let mut entries = Vec::new();
    while let Some((line, number)) = lines.next() {
        match serde_json::from_str(&line.map_err(unreadable)?) {
            Ok(entry) => entries.push(entry),
            Err(error) if error.is_eof() && lines.peek().is_none() => {}
            Err(_) => return Err(Error::reading(path, number, "the recording is damaged")),
        }
    }
    Ok((header, entries))
}
