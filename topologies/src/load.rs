//! From what the user typed to a network.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::error::{Error, Result};
use crate::limits::MAX_FILE_BYTES;
use crate::{GENERATORS, Generator, Topology, read};

/// The flags that change how a topology is read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LoadOptions {
    /// Link the motes within this many metres of each other, in place of any listed links.
    pub range: Option<f64>,
    /// Make one-way links two-way.
    pub undirected: bool,
    /// The seed of `random:N`.
    pub seed: u64,
}

impl Default for LoadOptions {
    fn default() -> Self {
        Self { range: None, undirected: false, seed: 1 }
    }
}

impl Topology {
    /// Makes the network of a generator's spec such as `ring:64`, or reads the file at that path.
    pub fn load(spec: &str, options: &LoadOptions) -> Result<Self> {
        if let (Some(generator), Some((_, size))) = (Generator::of_spec(spec), spec.split_once(':'))
        {
            return generator.generate(size, options).map_err(|error| error.in_origin(spec));
        }
        let bytes = read_file(spec).map_err(|error| unreadable(spec, &error).in_origin(spec))?;
        Self::parse(&bytes, spec, options)
    }

    /// Reads a file's contents. Its name goes into errors, and settles the format where the contents do not.
    pub fn parse(bytes: &[u8], file_name: &str, options: &LoadOptions) -> Result<Self> {
        read::read(bytes, &extension(file_name.as_ref()), options)
            .map_err(|error| error.in_origin(file_name))
    }
}

pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn read_file(path: &str) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other(format!("the limit is {} GiB", MAX_FILE_BYTES >> 30));
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    if size > MAX_FILE_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize);
    // A pipe has no size to check beforehand.
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES { Err(too_large()) } else { Ok(bytes) }
}

fn unreadable(spec: &str, error: &io::Error) -> Error {
    if error.kind() != io::ErrorKind::NotFound {
        return Error::new(format!("cannot read the file: {error}"));
    }
    let word = spec
        .trim_end_matches(|c: char| !c.is_alphabetic())
        .split(':')
        .next()
        .unwrap_or_default()
        .to_lowercase();
    let advice = match GENERATORS
        .iter()
        .find(|generator| strsim::damerau_levenshtein(generator.name, &word) <= 1)
    {
        Some(generator) => format!("for a generated network, write it as in {}", generator.example),
        None => {
            let examples = GENERATORS.each_ref().map(|generator| generator.example);
            format!("give a topology file or a generator: {}", examples.join(", "))
        }
    };
    Error::new("no such file").advise(&advice)
}
