//! Tables that would be read without complaint, and give the wrong network.

use hashbrown::HashMap;

use super::Table;
use crate::Builder;
use crate::error::{Error, Result};

/// These would pass for edge lists.
pub fn refuse_other_formats(table: &Table, extension: &str) -> Result<()> {
    for (index, line) in table.lines.iter().enumerate() {
        let format = match line.filled()[..] {
            [word, ..] if word.eq_ignore_ascii_case("*vertices") => "Pajek",
            ["p", "edge" | "sp" | "col" | "tw", _, _] => "DIMACS",
            ["dl" | "DL", ..] if index == 0 && (extension == "dl" || line.text.contains('=')) => {
                "UCINET"
            }
            _ if extension == "tgf" => "TGF",
            _ => continue,
        };
        let error = Error::new(format!("this is a {format} file, which motenet does not read"));
        return Err(error
            .advise("save it as GraphML, GML or an edge list")
            .at_part(table.text, line.text));
    }
    Ok(())
}

/// A spreadsheet's error in place of a mote would pass for a comment or a name.
pub fn refuse_spreadsheet_errors(text: &str) -> Result<()> {
    const ERRORS: [&str; 6] = ["#N/A", "#REF!", "#DIV/0!", "#VALUE!", "#NAME?", "#NUM!"];
    let starts_row = |at: usize| matches!(text.as_bytes()[..at], [] | [.., b'\n']);
    let found = text.match_indices('#').filter(|&(at, _)| starts_row(at)).find_map(|(at, _)| {
        Some((at, ERRORS.iter().find(|error| text[at..].starts_with(**error))?))
    });
    found.map_or(Ok(()), |(at, error)| Err(Error::expected("a value", error).at(text, at)))
}

/// `Roof` and `roof.` are two motes, and more often one that was typed in two ways.
pub fn note_near_twins(builder: &mut Builder) {
    /// Nobody typed a longer list.
    const MOST_TYPED: usize = 10_000;
    if builder.mote_count() > MOST_TYPED {
        return;
    }
    let mut seen = HashMap::new();
    let note = builder.keys().filter(|key| key.len() > 1).find_map(move |key| {
        let earlier = seen.insert(key.trim_end_matches('.').to_lowercase(), key)?;
        Some(format!(
            "{earlier:?} and {key:?} were read as two motes; spell them alike if they are one"
        ))
    });
    note.into_iter().for_each(|note| builder.note(note));
}
