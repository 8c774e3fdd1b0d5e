//! One reader per format, and telling the formats apart.

mod attributes;
mod cooja;
mod dot;
mod gml;
mod graphml;
mod json;
mod native;
mod table;
mod values;
mod xml;

use std::borrow::Cow;

pub(crate) use native::FORMAT_VERSION;
pub use native::is_topology_toml;
pub use table::each_row;
pub use values::number;

use crate::error::{Error, Result};
use crate::limits::MAX_DEPTH;
use crate::{Builder, LoadOptions, Topology};

/// How much of a file is looked at to tell its format, after any opening comments.
const OPENING_BYTES: usize = 4096;

enum Syntax {
    Xml,
    Json,
    Dot,
    Gml,
    Toml,
    Table,
}

pub(crate) fn read(bytes: &[u8], extension: &str, options: &LoadOptions) -> Result<Topology> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if opening(&text).contains('\0') {
        return Err(Error::new(
            "expected text in UTF-8, or UTF-16 with a byte-order mark, and found binary data",
        )
        .advise("unpack an archive first, and save a spreadsheet as CSV"));
    }
    if text.trim_start().is_empty() {
        return Err(Error::new("the file is empty; expected motes and links").on_line(1));
    }
    let text = with_line_feeds(text);
    let mut builder = Builder::default();
    if malformed {
        builder
            .note("some bytes are not UTF-8, so a name may show \u{fffd}; save the file as UTF-8");
    }
    let format = match syntax(&text, extension) {
        Syntax::Xml => xml::read(&text, &mut builder),
        Syntax::Json => json::read(&text, &mut builder).map(|()| "node-link JSON"),
        Syntax::Dot => dot::read(&text, &mut builder).map(|()| "DOT"),
        Syntax::Gml => gml::read(&text, &mut builder).map(|()| "GML"),
        Syntax::Toml => native::read(&text, &mut builder).map(|()| "motenet TOML"),
        Syntax::Table => table::read(&text, extension, options, &mut builder),
    }?;
    drop(text);
    Ok(Topology { format: Some(format), ..builder.finish(options)? })
}

/// Old Macs end a line with a carriage return alone.
fn with_line_feeds(text: Cow<str>) -> Cow<str> {
    if text.contains('\n') { text } else { text.replace('\r', "\n").into() }
}

fn opening(text: &str) -> &str {
    &text[..text.floor_char_boundary(OPENING_BYTES)]
}

/// Contents come before the extension, since GraphML is often saved as `.gml` and anything as `.txt`.
fn syntax(text: &str, extension: &str) -> Syntax {
    let start = opening(dot::skip_comments(text)).to_ascii_lowercase();
    let (word, rest) = start
        .split_at(start.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(start.len()));
    let rest = rest.trim_start();
    let opens_gml_graph =
        |(at, _): (usize, &str)| start[at + "graph".len()..].trim_start().starts_with('[');
    let after = |bracket, next: &[char]| {
        start.strip_prefix(bracket).is_some_and(|rest| rest.trim_start().starts_with(next))
    };
    let is_table = matches!(extension, "csv" | "tsv" | "edgelist" | "edges");
    match (word, extension) {
        _ if ["<?xml", "<!", "<graphml", "<simconf"].iter().any(|tag| start.starts_with(tag)) => {
            Syntax::Xml
        }
        _ if after('{', &['"', '}', '{']) => Syntax::Json,
        ("graph", _) if rest.starts_with('[') => Syntax::Gml,
        ("strict" | "graph" | "digraph", _) if !is_table && dot::opens_graph(&start) => Syntax::Dot,
        (_, "dot" | "gv" | "xdot") => Syntax::Dot,
        (_, "graphml" | "csc" | "xml") => Syntax::Xml,
        (_, "json") => Syntax::Json,
        (_, "gml") => Syntax::Gml,
        (_, "toml") | (native::FORMAT_KEY, _) => Syntax::Toml,
        _ if start.match_indices("graph").any(opens_gml_graph) && !is_table => Syntax::Gml,
        _ if after('[', &['[', '{']) => Syntax::Json,
        _ => Syntax::Table,
    }
}

fn too_deep() -> Error {
    Error::new(format!("nested more than {MAX_DEPTH} deep, which is the limit"))
}

const LATER_GRAPHS: &str = "the file holds more than one graph, and only the first was read";
const UNLISTED_MOTES: &str =
    "some links name motes that the file does not list, and those were added";
