//! One reader per format, and telling the formats apart.

mod attributes;
mod bonnmotion;
mod castalia;
mod clock;
mod cooja;
mod dot;
mod gexf;
mod gml;
mod graphml;
mod jbotsim;
mod json;
mod native;
mod ns2;
mod one;
mod pajek;
mod sinalgo;
mod survey;
mod table;
mod values;
mod xml;

use std::borrow::Cow;
use std::path::Path;

pub(crate) use native::FORMAT_VERSION;
pub use native::is_topology_toml;
pub use table::each_row;
pub use values::number;

use crate::error::{Error, ErrorKind, Result};
use crate::limits::MAX_DEPTH;
use crate::movement::Script;
use crate::{Builder, LoadOptions, Topology, load};

/// How much of a file is looked at to tell its format, after any opening comments.
const OPENING_BYTES: usize = 4096;

enum Syntax<'a> {
    Xml,
    Json,
    Dot,
    Gml,
    Toml,
    K7,
    Pajek,
    Castalia,
    JBotSim,
    Ns2,
    BonnMotion,
    One,
    /// With the text from its marker on.
    Sinalgo(&'a str),
    Table,
}

/// Reads a network from the contents of the file at `path`.
pub(crate) fn topology(bytes: &[u8], path: &Path, options: &LoadOptions) -> Result<Topology> {
    let mut builder = Builder::default();
    let format = {
        let bytes = load::decompressed(bytes)?;
        let (text, extension) = (text(&bytes, &mut builder)?, extension(path));
        let (text, builder) = (&*text, &mut builder);
        match syntax(text, &extension, options.range.is_some()) {
            Syntax::Xml => xml::read(text, path, builder),
            Syntax::Json => json::read(text, builder).map(|()| "node-link JSON"),
            Syntax::Dot => dot::read(text, builder).map(|()| "DOT"),
            Syntax::Gml => gml::read(text, builder).map(|()| "GML"),
            Syntax::Toml => native::read(text, builder).map(|()| "motenet TOML"),
            Syntax::K7 => table::read_k7(text, builder),
            Syntax::Pajek => pajek::read(text, builder),
            Syntax::Castalia => castalia::read(text, builder),
            Syntax::JBotSim => jbotsim::read_plain(text, builder),
            Syntax::Ns2 => ns2::read(text, builder),
            Syntax::BonnMotion => bonnmotion::read(text, options, builder),
            Syntax::One => Err(one::refusal(text)),
            Syntax::Sinalgo(rows) => sinalgo::read(text, rows, options, builder),
            Syntax::Table => table::read(text, &extension, options, builder),
        }?
    };
    // A movement file that stands alone has the motes that it names.
    if builder.mote_count() == 0
        && let Some(script) = builder.findings.script.take()
    {
        script.motes.iter().try_for_each(|(key, _)| builder.mote(key).map(drop))?;
        builder.findings.script = Some(Script { first_key: None, ..script });
    }
    Ok(Topology { format: Some(format), ..builder.finish(options)? })
}

/// Reads a movement file for the motes of another.
pub(crate) fn movement(
    path: &Path,
    columns: Option<&str>,
    notes: &mut Vec<String>,
) -> Result<Script> {
    let options = LoadOptions {
        columns: columns.map(str::to_owned),
        radio_makes_links: true,
        ..LoadOptions::default()
    };
    let mut read = || {
        let (bytes, builder) = (load::read_file(path)?, &mut Builder::default());
        let bytes = load::decompressed(&bytes)?;
        let text = text(&bytes, builder)?;
        match syntax(&text, &extension(path), true) {
            Syntax::Ns2 => ns2::read(&text, builder)?,
            Syntax::BonnMotion => bonnmotion::read(&text, &options, builder)?,
            Syntax::One => return Err(one::refusal(&text)),
            Syntax::Table => table::read_movement(&text, &options, builder)?,
            _ => "",
        };
        notes.extend(builder.take_notes());
        builder.findings.script.take().filter(|script| !script.motes.is_empty()).ok_or_else(|| {
            let cause = "expected movement: Cooja's positions.dat, BonnMotion, ns-2, or a table of id,time,x,y";
            Error::options(cause)
        })
    };
    read().map_err(|error| error.in_origin(path.display()))
}

/// That of `a.k7.gz` is `k7`.
fn extension(path: &Path) -> String {
    match load::extension(path) {
        outer if outer == "gz" => load::extension(&path.with_extension("")),
        outer => outer,
    }
}

fn text<'a>(bytes: &'a [u8], builder: &mut Builder) -> Result<Cow<'a, str>> {
    let (text, _, malformed) =
        xml::declared_encoding(bytes).unwrap_or(encoding_rs::UTF_8).decode(bytes);
    if opening(&text).contains('\0') {
        let cause =
            "expected text in UTF-8, or UTF-16 with a byte-order mark, and found binary data";
        return Err(Error::of_kind(ErrorKind::Unsupported, cause)
            .advise("unpack any archive but gzip first, and save a spreadsheet as CSV"));
    }
    if text.trim_start().is_empty() {
        return Err(Error::new("the file is empty; expected motes and links").on_line(1));
    }
    if malformed {
        builder
            .note("some bytes are not UTF-8, so a name may show \u{fffd}; save the file as UTF-8");
    }
    Ok(with_line_feeds(text))
}

/// Old Macs end a line with a carriage return alone.
fn with_line_feeds(text: Cow<str>) -> Cow<str> {
    if text.contains('\n') { text } else { text.replace('\r', "\n").into() }
}

fn opening(text: &str) -> &str {
    &text[..text.floor_char_boundary(OPENING_BYTES)]
}

/// The words between spaces and the characters that `is_gap` accepts.
pub(crate) fn words(text: &str, is_gap: fn(char) -> bool) -> Vec<&str> {
    text.split(|c: char| c.is_whitespace() || is_gap(c)).filter(|word| !word.is_empty()).collect()
}

/// Visits each trimmed line of `part`, a slice of `text`, that is not empty or a `#` comment. An error gets its line.
fn each_line<'a>(
    text: &str,
    part: &'a str,
    visit: &mut dyn FnMut(&'a str) -> Result<()>,
) -> Result<()> {
    for line in part.lines().map(str::trim) {
        if !line.is_empty() && !line.starts_with('#') {
            visit(line).map_err(|error| error.at_part(text, line))?;
        }
    }
    Ok(())
}

/// A user's text for a note, with a mark where it is cut.
pub(crate) fn shortened(text: &str) -> Cow<'_, str> {
    text.char_indices()
        .nth(60)
        .map_or(text.into(), |(cut, _)| format!("{}...", &text[..cut]).into())
}

/// The text up to the first line break.
fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}

/// Contents come before the extension, since GraphML is often saved as `.gml` and anything as `.txt`.
fn syntax<'a>(text: &'a str, extension: &str, wants_positions: bool) -> Syntax<'a> {
    let uncommented = opening(dot::skip_comments(text));
    let start = uncommented.to_ascii_lowercase();
    let (word, rest) = start
        .split_at(start.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(start.len()));
    let rest = rest.trim_start();
    let opens_gml_graph =
        |(at, _): (usize, &str)| start[at + "graph".len()..].trim_start().starts_with('[');
    let after = |bracket, next: &[char]| {
        start.strip_prefix(bracket).is_some_and(|rest| rest.trim_start().starts_with(next))
    };
    let any_line_opens = |marks: &[&str]| {
        start.lines().any(|line| marks.iter().any(|mark| line.trim_start().starts_with(mark)))
    };
    let first_line = first_line(uncommented);
    let is_table = matches!(extension, "csv" | "tsv" | "edgelist" | "edges");
    let tags = ["<?xml", "<!", "<graphml", "<simconf", "<gexf", "<jbotsim"];
    match (word, extension) {
        _ if tags.iter().any(|tag| start.starts_with(tag)) => Syntax::Xml,
        _ if table::is_k7(&start) => Syntax::K7,
        _ if after('{', &['"', '}', '{']) => Syntax::Json,
        ("graph", _) if rest.starts_with('[') => Syntax::Gml,
        ("strict" | "graph" | "digraph", _) if !is_table && dot::opens_graph(&start) => Syntax::Dot,
        _ if any_line_opens(&["*vertices"]) => Syntax::Pajek,
        (_, "dot" | "gv" | "xdot") => Syntax::Dot,
        (_, "graphml" | "csc" | "xml" | "gexf") => Syntax::Xml,
        (_, "json" | "geojson") => Syntax::Json,
        (_, "gml") => Syntax::Gml,
        (_, "toml") | (native::FORMAT_KEY, _) => Syntax::Toml,
        _ if let Some(rows) = sinalgo::rows(text) => Syntax::Sinalgo(rows),
        _ if start.match_indices("graph").any(opens_gml_graph) && !is_table => Syntax::Gml,
        _ if after('[', &['[', '{']) => Syntax::Json,
        _ if any_line_opens(&["$node", "$ns", "$god_"]) || extension == "ns_movements" => {
            Syntax::Ns2
        }
        _ if castalia::is_row(first_line) => Syntax::Castalia,
        _ if jbotsim::opens_plain(first_line) => Syntax::JBotSim,
        _ if one::is_movement(text) => Syntax::One,
        (_, "movements") => Syntax::BonnMotion,
        _ if wants_positions && !is_table && bonnmotion::is_likely(text) => Syntax::BonnMotion,
        _ => Syntax::Table,
    }
}

/// Refuses a format by its name.
fn unsupported(format: &str, advice: &str) -> Error {
    Error::of_kind(ErrorKind::Unsupported, format!("this is {format}, which motenet does not read"))
        .advise(advice)
}

fn too_deep() -> Error {
    Error::limit(format!("nested more than {MAX_DEPTH} deep, which is the limit"))
}

const LATER_GRAPHS: &str = "the file holds more than one graph, and only the first was read";
const UNLISTED_MOTES: &str =
    "some links name motes that the file does not list, and those were added";
