//! Links that were measured among some of the motes of another file.

use std::path::Path;

use hashbrown::HashMap;

use super::table::{BLANK_ROWS, K7};
use super::{shortened, text, topology, words};
use crate::error::{Error, ErrorKind, Result};
use crate::{Builder, LoadOptions, Topology, load};

const HEADER: &str = "a survey is a table of links under a header such as from,to,prr,gain";

impl Topology {
    /// Reads links among some of these motes, which the file names by their keys or labels.
    ///
    /// Beside links that have a gain or a loss, one with neither heard nothing.
    /// With that network comes each of its motes' number here, or none for one that took no part.
    pub fn read_survey(&self, path: &Path, undirected: bool) -> Result<(Self, Vec<Option<u32>>)> {
        let (bytes, options) =
            (load::read_file(path)?, LoadOptions { undirected, ..LoadOptions::default() });
        let read = || {
            let mut survey = topology(&bytes, path, &options).map_err(without_flags)?;
            for note in survey.notes.iter_mut().filter(|note| *note == BLANK_ROWS) {
                *note = "some rows have no gain or delivery, so they heard nothing".into();
            }
            let motes = self.numbers_of(&survey).map_err(|(key, problem)| {
                let error = Error::new(format!("the mote {:?} {problem}", shortened(&key)));
                first_line_with(&key, &bytes, path).into_iter().fold(error, Error::on_line)
            })?;
            Ok((survey, motes))
        };
        read().map_err(|error: Error| error.in_origin(path.display()))
    }

    /// It fails with the key of a mote, and what is wrong with it.
    fn numbers_of(&self, survey: &Self) -> std::result::Result<Vec<Option<u32>>, (String, String)> {
        // A key outranks a label, and a label that two motes share names neither.
        let mut known = HashMap::new();
        for mote in self.two_way.motes() {
            if let Some(label) = self.label(mote) {
                known.entry(label.into()).and_modify(|it| *it = None).or_insert(Some(mote));
            }
        }
        known.extend(self.two_way.motes().map(|mote| (self.key(mote), Some(mote))));

        let took_part = took_part(survey);
        let mut is_taken = vec![false; self.len()];
        let number = |mote: u32| {
            let key = survey.key(mote);
            let problem = match known.get(&key) {
                _ if !took_part[mote as usize] => return Ok(None),
                Some(&Some(own)) if !std::mem::replace(&mut is_taken[own as usize], true) => {
                    return Ok(Some(own));
                }
                Some(Some(own)) => format!("is {:?} by another name; use one", self.key(*own)),
                Some(None) => "is the name of several positions; use their ids".into(),
                None => format!(
                    "is not among the positions; name motes as they do, as in {:?}",
                    shortened(&self.key(0))
                ),
            };
            Err((key.into_owned(), problem))
        };
        survey.two_way.motes().map(number).collect()
    }
}

/// By mote: whether it was surveyed.
fn took_part(survey: &Topology) -> Vec<bool> {
    // A k7 trace counts motes that it has no row for.
    let mut took_part = vec![survey.format != Some(K7); survey.len()];
    for link in survey.links() {
        (took_part[link.from as usize], took_part[link.to as usize]) = (true, true);
    }
    took_part
}

/// `--columns` and `--range` are about the positions, so a reader's advice to give them would mislead.
fn without_flags(error: Error) -> Error {
    let reason = error.reason();
    if !reason.contains("--columns") && !reason.contains("--range") {
        return error;
    }
    let cause = reason.split_once("; ").map_or(reason, |(cause, _)| cause);
    let kind =
        if error.kind() == ErrorKind::NeedsRange { ErrorKind::Malformed } else { error.kind() };
    error.line().into_iter().fold(Error::of_kind(kind, cause).advise(HEADER), Error::on_line)
}

/// The line that first names a mote. The same word may be a value on an earlier one, as 0 and 1 often are.
fn first_line_with(key: &str, bytes: &[u8], path: &Path) -> Option<usize> {
    let bytes = load::decompressed(bytes).ok()?;
    let text = text(&bytes, &mut Builder::default()).ok()?;
    let is_gap = |c: char| !c.is_alphanumeric() && !matches!(c, '.' | '_');
    let (wanted, mut end, mut lines) = (words(key, is_gap), 0, Vec::new());
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        end += line.len();
        let found = words(line, is_gap);
        if wanted.iter().all(|word| found.contains(word)) {
            lines.push((number, end));
        }
    }
    let is_named_by = |end: usize| {
        let part = topology(text[..end].as_bytes(), path, &LoadOptions::default());
        part.is_ok_and(|part| {
            (0..).zip(took_part(&part)).any(|(mote, did)| did && part.key(mote) == key)
        })
    };
    // Where no part of the file can be read alone, the first mention is the best guess.
    let first = lines.partition_point(|&(_, end)| !is_named_by(end));
    lines.get(first).or(lines.first()).map(|&(number, _)| number)
}
