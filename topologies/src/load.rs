//! From what the user typed to a network.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;

use crate::error::{Error, ErrorKind, Result};
use crate::limits::MAX_FILE_BYTES;
use crate::movement::Script;
use crate::{Disk, GENERATORS, Generator, Mobility, Topology, read};

/// The flags that change how a topology is read.
#[derive(Clone, Debug, PartialEq)]
pub struct LoadOptions {
    /// Link the motes within this many metres of each other, in place of any listed links.
    pub range: Option<f64>,
    /// Make one-way links two-way.
    pub undirected: bool,
    /// The seed of `random:N`.
    pub seed: u64,
    /// What a table's columns are, by the names that a header takes, as in `from,to,prr`.
    pub columns: Option<String>,
    /// How the motes move, in place of any movement that the file gives.
    pub mobility: Option<Mobility>,
    /// A radio model will find the links from the motes' positions, so no range is needed.
    pub radio_makes_links: bool,
}

impl Default for LoadOptions {
    fn default() -> Self {
        Self {
            range: None,
            undirected: false,
            seed: 1,
            columns: None,
            mobility: None,
            radio_makes_links: false,
        }
    }
}

/// What a reader found that bears on how the options apply.
#[derive(Default)]
pub(crate) struct Findings {
    pub(crate) lists_links: bool,
    /// Whether the reader had a use for `--columns`.
    pub(crate) took_columns: bool,
    /// The file's own movement.
    pub(crate) script: Option<Script>,
}

impl Topology {
    /// Makes the network of a generator's spec such as `ring:64`, or reads the file at that path.
    pub fn load(spec: &str, options: &LoadOptions) -> Result<Self> {
        if let (Some(generator), Some((_, size))) = (Generator::of_spec(spec), spec.split_once(':'))
        {
            return generator.generate(size, options).map_err(|error| error.in_origin(spec));
        }
        let bytes = read_file(spec.as_ref()).map_err(|error| match error.kind() {
            ErrorKind::NotFound => error.advise(&generator_advice(spec)),
            _ => error,
        })?;
        Self::parse(&bytes, spec, options)
    }

    /// Reads a file's contents, which may be gzipped. Its name goes into errors, settles the format where the
    /// contents do not, and locates any file that it refers to.
    pub fn parse(bytes: &[u8], file_name: &str, options: &LoadOptions) -> Result<Self> {
        read::topology(bytes, file_name.as_ref(), options)
            .map_err(|error| error.in_origin(file_name))
    }

    /// Applies `--mobility` and `--range`.
    pub(crate) fn with_options(mut self, file: Findings, options: &LoadOptions) -> Result<Self> {
        let refuse = |cause| Err(Error::options(cause));
        let mut columns = options.columns.as_deref().filter(|_| !file.took_columns);
        if options.mobility.is_some() && self.trace.is_some() {
            return refuse("a trace says how the links change, so --mobility cannot; leave it out");
        }
        if options.mobility.is_some() && file.script.is_some() {
            self.notes.push("--mobility replaces the file's own movement".into());
        }
        let is_placed_anew = options.mobility.is_some() || file.script.is_some();
        if let Some(script) = file.script {
            self.follow(script)?;
        }
        match options.mobility {
            Some(Mobility::Waypoint { min, max }) => self.start_random_waypoint([min, max])?,
            Some(Mobility::File(ref path)) => {
                let script = read::movement(path.as_ref(), columns.take(), &mut self.notes)?;
                self.movement = None;
                self.follow(script)?;
            }
            None => {}
        }
        if columns.is_some() {
            return refuse(
                "--columns names the columns of a plain table, and this is not one; leave it out",
            );
        }
        if let Some(range) = options.range {
            self.disk = Some(Disk::resized(self.disk, range)?);
        }
        if self.disk.is_none() && !options.radio_makes_links {
            if is_placed_anew {
                return Err(needs_range("moving motes are linked by their positions"));
            } else if !file.lists_links && !self.motes.coordinates.is_empty() && self.len() > 1 {
                let note =
                    "the file has positions and no links; give --range METRES to link the motes";
                self.notes.push(note.into());
            }
        }
        if is_placed_anew && file.lists_links && self.disk.is_none() {
            self.notes.push(
                "moving motes are linked by their positions, in place of the listed links".into(),
            );
        }
        let by_disk = options.range.is_some() || (!file.lists_links && self.disk.is_some());
        if by_disk || is_placed_anew { self.linked_by_distance() } else { Ok(self) }
    }
}

/// For a file that holds nothing but positions.
pub(crate) fn require_range(options: &LoadOptions) -> Result<()> {
    match options.range.is_some() || options.radio_makes_links {
        true => Ok(()),
        false => Err(needs_range("the file has positions and no links")),
    }
}

pub(crate) fn needs_range(cause: &str) -> Error {
    Error::of_kind(ErrorKind::NeedsRange, cause)
        .advise("give --range METRES to link the motes within that distance, or let a radio link them in a run with --medium sinr")
}

/// In lower case.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>> {
    let read = || {
        let mut file = File::open(path).map_err(unreadable)?;
        let size = file.metadata().map_err(unreadable)?.len();
        read_within_limit(&mut file, size)
    };
    read().map_err(|error| error.in_origin(path.display()))
}

/// The bytes themselves, or what they hold if they are gzip.
pub(crate) fn decompressed(bytes: &[u8]) -> Result<Cow<'_, [u8]>> {
    match bytes {
        [0x1f, 0x8b, ..] => read_within_limit(&mut MultiGzDecoder::new(bytes), 0).map(Cow::Owned),
        _ => Ok(Cow::Borrowed(bytes)),
    }
}

/// `size` is 0 where it cannot be known beforehand, as for a pipe.
fn read_within_limit(source: &mut dyn Read, size: u64) -> Result<Vec<u8>> {
    let check = |size| match size {
        ..=MAX_FILE_BYTES => Ok(()),
        _ => Err(Error::limit(format!(
            "the file holds more than {} GiB, which is the limit",
            MAX_FILE_BYTES >> 30
        ))),
    };
    check(size)?;
    let mut bytes = Vec::with_capacity(size as usize);
    source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    check(bytes.len() as u64).map(|()| bytes)
}

fn unreadable(error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::NotFound => Error::of_kind(ErrorKind::NotFound, "no such file"),
        _ => Error::of_kind(ErrorKind::Unreadable, format!("cannot read the file: {error}")),
    }
}

fn generator_advice(spec: &str) -> String {
    let stem = spec.trim_end_matches(|c: char| !c.is_alphabetic());
    let word = stem.split(':').next().unwrap_or_default().to_lowercase();
    let is_near = |generator: &&Generator| strsim::damerau_levenshtein(generator.name, &word) <= 1;
    match GENERATORS.iter().find(is_near) {
        Some(generator) => format!("for a generated network, write it as in {}", generator.example),
        None => {
            let examples = GENERATORS.each_ref().map(|generator| generator.example);
            format!("give a topology file or a generator: {}", examples.join(", "))
        }
    }
}
