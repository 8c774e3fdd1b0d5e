//! Tables that would be read without complaint, and give the wrong network.

use std::borrow::Cow;

use hashbrown::HashMap;

use super::{Line, Table};
use crate::Builder;
use crate::error::{Error, Result};
use crate::read::attributes::without_prefix;
use crate::read::{unsupported, values};

const CONVERT: &str = "save it as GraphML, GML or an edge list";

/// These would pass for edge lists, or be refused without being named.
pub(crate) fn refuse_other_formats(table: &Table, extension: &str) -> Result<()> {
    if table.text.trim_start_matches('%').starts_with("MatrixMarket matrix array") {
        let advice = "save it in coordinate form, or as a plain matrix";
        return Err(unsupported("Matrix Market's array form", advice).on_line(1));
    }
    for (index, line) in table.lines.iter().enumerate() {
        let words: Vec<_> = line.text.split_whitespace().take(16).collect();
        let (format, advice) = match words[..] {
            ["p", "edge" | "sp" | "col" | "tw", _, _] => ("a DIMACS file", CONVERT),
            ["dl" | "DL", ..] if index == 0 && (extension == "dl" || line.text.contains('=')) => {
                ("a UCINET file", CONVERT)
            }
            [word, ..]
                if without_prefix(word, &["EDGE_WEIGHT_TYPE", "NODE_COORD_SECTION"]).is_some() =>
            {
                ("a TSPLIB file", "save its rows of id, x and y alone")
            }
            ["Table:", "Links" | "Neighbors" | "Topology"] => {
                ("OLSR's text output", "save its topology as NetJSON, or as a table of from,to,prr")
            }
            [_, place, ..] if place.starts_with('@') && line.text.contains("->") => {
                ("a Rocketfuel map", "give the network's file of weights")
            }
            [_, "CONN", _, _, "up" | "down"] => {
                ("a contact trace of the ONE simulator", "save it as a table of time,from,to,prr")
            }
            _ if extension == "tgf" => ("a TGF file", CONVERT),
            _ => continue,
        };
        return Err(unsupported(format, advice).at_part(table.text, line.text));
    }
    Ok(())
}

/// The nine columns that Cooja's DGRM plugin imports would pass for a matrix if they had nine rows.
pub(crate) fn refuse_dgrm_import(table: &Table) -> Result<()> {
    let fits = |line: &Line| {
        let numbers: Option<Vec<_>> = line.filled().into_iter().map(values::number).collect();
        matches!(numbers.as_deref(), Some(&[_, _, 0.0..=1.0, _, sent, heard, median, least, most]) if sent >= heard.max(1.0) && median.max(least).max(most) <= 0.0)
    };
    if !table.lines.iter().all(fits) {
        return Ok(());
    }
    let cause = "these look like the nine columns that Cooja's DGRM plugin imports";
    Err(Error::ambiguous(cause, "give --columns from,to,prr,-,-,-,rssi,-,-")
        .at_part(table.text, table.lines[0].text))
}

/// A spreadsheet's error in place of a mote would pass for a comment or a name.
pub(crate) fn refuse_spreadsheet_errors(text: &str) -> Result<()> {
    const ERRORS: [&str; 6] = ["#N/A", "#REF!", "#DIV/0!", "#VALUE!", "#NAME?", "#NUM!"];
    for (at, _) in text.match_indices('#') {
        if matches!(text.as_bytes()[..at], [] | [.., b'\n'])
            && let Some(error) = ERRORS.iter().find(|error| text[at..].starts_with(**error))
        {
            return Err(Error::expected("a value", error).at(text, at));
        }
    }
    Ok(())
}

/// With no header, scraps of JSON, YAML or a program would pass for the names of motes.
#[inline]
pub(crate) fn refuse_punctuation(name: &str) -> Result<()> {
    if name.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return Ok(());
    }
    let count = |mark| name.matches(mark).count();
    let is_scrap = name.contains(['{', '}'])
        || count('[') != count(']')
        || name.bytes().all(|byte| byte.is_ascii_punctuation());
    if is_scrap { Err(structured_text(name)) } else { Ok(()) }
}

#[cold]
pub(crate) fn structured_text(found: &str) -> Error {
    Error::expected("a mote's id or name", found)
        .advise("this looks like JSON, YAML or code, and is no table: save the network as node-link JSON, or as rows of from,to")
}

/// `Roof` and `roof.` are two motes, and more often one that was typed in two ways.
pub(crate) fn note_similar_keys(builder: &mut Builder) {
    /// A longer list was not typed by hand, so it is not searched for misspelt names.
    const MOST_TYPED: usize = 10_000;
    if builder.mote_count() > MOST_TYPED {
        return;
    }
    let mut seen = HashMap::<Cow<str>, u32>::new();
    for mote in 0..builder.mote_count() as u32 {
        let key = builder.key(mote);
        if key.len() > 1
            && let Some(earlier) =
                seen.insert(key.trim_end_matches('.').to_lowercase().into(), mote)
        {
            let earlier = builder.key(earlier);
            return builder.note(format!(
                "{earlier:?} and {key:?} were read as two motes; spell them alike if they are one"
            ));
        }
    }
}
