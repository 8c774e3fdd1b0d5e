//! Tables with a link on each row: edge lists with no header, and TOSSIM gains.

use super::mistakes::{refuse_punctuation, structured_text};
use super::rows::{Rows, Separator, filled};
use super::sniff::Table;
use super::{mote, refuse_grouped_digits};
use crate::error::{Error, Result};
use crate::links::Repeats;
use crate::read::attributes::{Attributes, LinkAttributes};
use crate::read::values;
use crate::{Builder, Direction, LinkProperties};

const OR_POSITIONS: &str = "if these are positions, give --range METRES; if links, name the columns, as in --columns from,to,weight";

fn gain(cell: &str) -> Option<f64> {
    values::measure(cell, &["dB", "dBm"])
}

/// Whether a row is a `gain` or `noise` line.
pub(crate) fn is_tossim(cells: &[&str]) -> bool {
    match cells {
        [word, _, _, value] if word.eq_ignore_ascii_case("gain") => gain(value).is_some(),
        [word, _, floor, ..] if word.eq_ignore_ascii_case("noise") => {
            gain(floor).is_some_and(|floor| floor < 0.0)
        }
        _ => false,
    }
}

/// Whether a row above the first good `gain` line is data all the same.
pub(crate) fn is_bare_gain(cells: &[&str]) -> bool {
    matches!(cells, [_, mote, value, ..] if mote.parse::<u64>().is_ok() && gain(value).is_some())
}

pub(crate) fn read_tossim(rows: Rows, builder: &mut Builder) -> Result<&'static str> {
    builder.links.repeats = Repeats::Last;
    let decibels = |cell: &str| gain(cell).ok_or_else(|| Error::expected("a number of dB", cell));
    let link = |builder: &mut Builder, from: &str, to: &str, gain| {
        let (from, to) = (mote(from, builder)?, mote(to, builder)?);
        builder.link(from, to, Direction::OneWay, LinkProperties::with_gain(gain))
    };
    rows.each_filled(|cells| match *cells {
        [word, from, to, value] if word.eq_ignore_ascii_case("gain") => {
            link(builder, from, to, decibels(value)?)
        }
        [word, id, floor] | [word, id, floor, _] if word.eq_ignore_ascii_case("noise") => {
            let mote = mote(id, builder)?;
            builder.noise_floor(mote, decibels(floor)?)
        }
        [from, to, value] if from.parse::<u64>().is_ok() => {
            link(builder, from, to, decibels(value)?)
        }
        _ => Err(Error::expected("`gain FROM TO DB` or `noise MOTE DBM SPREAD`", &cells.join(" "))),
    })?;
    Ok("TOSSIM gains")
}

/// The line at which an adjacency list begins, if all above it are titles.
pub(crate) fn first_list(table: &Table) -> Option<usize> {
    let lists = table.lines.iter().rev().take_while(|line| opens_list(&line.filled())).count();
    let titles = table.lines.len() - lists;
    (titles == 0 || lists > titles && table.header().is_none()).then_some(titles)
}

/// Whether a row is `a: b c`, or `a: b, c`.
fn opens_list(cells: &[&str]) -> bool {
    let [first, others @ ..] = cells else { return false };
    first.ends_with(':') || first.contains(": ") && !others.iter().any(|cell| cell.contains(':'))
}

/// Each row is a mote and its neighbours.
pub(crate) fn read_adjacency_list(rows: Rows, builder: &mut Builder) -> Result<&'static str> {
    let mote = |cell: &str, builder: &mut Builder| match cell.contains(['[', ']']) {
        true => Err(structured_text(cell)),
        false => refuse_punctuation(cell).and_then(|()| mote(cell, builder)),
    };
    rows.each_filled(|cells| {
        // Between commas, the first neighbour shares the first cell.
        let (from, first) = match cells[0].split_once(": ").filter(|_| !cells[0].ends_with(':')) {
            Some((from, first)) => (from, Some(first.trim())),
            None => (cells[0].trim_end_matches(':'), None),
        };
        let from = mote(from, builder)?;
        first.iter().chain(&cells[1..]).try_for_each(|cell| {
            let to = mote(cell, builder)?;
            builder.link(from, to, Direction::TwoWay, LinkProperties::default())
        })
    })?;
    Ok("adjacency list")
}

/// Two columns, and perhaps a third: gains if it has no positive value, else weights.
pub(crate) fn read_bare(rows: Rows, builder: &mut Builder) -> Result<&'static str> {
    let mut are_gains = None;
    let mut lacks_values = false;
    let mut weights = Weights::default();
    rows.each_filled(|cells| {
        let (from, to, mut direction, rest) = match *cells {
            [from, "->" | "→", to, ref rest @ ..] => (from, to, Direction::OneWay, rest),
            [from, "-" | "--" | "<->", to, ref rest @ ..] | [from, to, ref rest @ ..] => {
                (from, to, Direction::TwoWay, rest)
            }
            _ => joined_ends(cells[0]).ok_or_else(|| one_column(cells[0]))?,
        };
        let mut link = LinkAttributes::default();
        match *rest {
            [] | ["{}"] => lacks_values |= from != to,
            [first, ..] if first.starts_with('{') => {
                dictionary(&rest.join(","), &mut link, builder)
            }
            [cell] | [cell, "dB" | "dBm"] => {
                if rows.separator == Separator::Character(b',') {
                    refuse_grouped_digits(cell)?;
                }
                let value = gain(cell).filter(|value| value.is_finite());
                let value = value.ok_or_else(|| {
                    Error::expected("a gain or a weight in the third column", cell)
                        .advise("name the columns, as in --columns from,to,prr")
                })?;
                let are_gains =
                    *are_gains.get_or_insert_with(|| !third_column_starts_positive(rows));
                if value != 0.0 && are_gains != (value < 0.0) {
                    let cause =
                        "the third column has values both above zero (weights) and below (gains)";
                    return Err(Error::new(cause).advise(OR_POSITIONS));
                }
                if are_gains {
                    (link.properties.gain, direction) = (Some(value), Direction::OneWay);
                } else {
                    link.properties.weight = Some(value);
                    weights.see(value, from != to);
                }
            }
            _ => {
                let cause = format!(
                    "expected 2 or 3 columns or a square matrix, found {} columns",
                    cells.len()
                );
                return Err(Error::new(cause).advise(OR_POSITIONS));
            }
        }
        if lacks_values && are_gains == Some(true) {
            return Err(Error::new(
                "expected a gain on every row, and this or an earlier row has none",
            ));
        }
        let (from, to) = (bare_mote(from, builder)?, bare_mote(to, builder)?);
        link.add(from, to, direction, builder)
    })?;
    weights.refuse_if_shares().map_err(|error| error.at(rows.text, rows.start))?;
    Ok(match are_gains {
        Some(true) => "edge list with gains",
        Some(false) => "edge list with weights",
        None => "edge list",
    })
}

/// What is known of a third column that has no negative values.
#[derive(Default)]
struct Weights {
    largest: f64,
    has_zero: bool,
    has_fraction: bool,
}

impl Weights {
    fn see(&mut self, value: f64, is_link: bool) {
        self.largest = self.largest.max(value);
        self.has_zero |= value == 0.0 && is_link;
        self.has_fraction |= value > 0.0 && value < 1.0;
    }

    /// Read as weights, deliveries would make every link perfect, even those that deliver nothing.
    fn refuse_if_shares(&self) -> Result<()> {
        match self.largest {
            ..=1.0 if self.has_zero || self.has_fraction => Err(shares_or_weights("prr")),
            10.0..=100.0 if self.has_zero => Err(shares_or_weights("prr%")),
            _ => Ok(()),
        }
    }
}

pub(crate) fn shares_or_weights(name: &str) -> Error {
    Error::ambiguous(
        "the values could be shares of frames delivered, or weights",
        &format!("give --columns from,to,{name} or --columns from,to,weight"),
    )
}

/// The ends of a link typed as one word: `a->b`, `a--b`, `1-2` or `(1, 2)`.
fn joined_ends(cell: &str) -> Option<(&str, &str, Direction, &'static [&'static str])> {
    let are_whole =
        |ends: &(&str, &str)| [ends.0, ends.1].iter().all(|end| end.parse::<u64>().is_ok());
    let pair = || cell.strip_prefix('(')?.strip_suffix(')')?.split_once(',');
    let two_way = cell
        .split_once("<->")
        .or(cell.split_once("--"))
        .or(cell.split_once('-').filter(are_whole))
        .or_else(pair);
    let ((from, to), direction) = match two_way {
        Some(ends) => (ends, Direction::TwoWay),
        None => (cell.split_once("->")?, Direction::OneWay),
    };
    let [from, to] = [from, to].map(|end| end.trim_matches([' ', '\'', '"']));
    let is_name = |end: &str| !end.is_empty() && !end.contains([',', '-', '(']);
    (is_name(from) && is_name(to)).then_some((from, to, direction, &[]))
}

fn one_column(cell: &str) -> Error {
    Error::expected("two motes on each row", cell).advise(match values::number(cell) {
        Some(value) if value < 0.0 => "a noise trace goes to --noise",
        _ => "a mote with no links can be written twice on its row",
    })
}

/// With no header to say otherwise, a fraction or NaN is a coordinate and not a mote.
#[inline]
fn bare_mote(cell: &str, builder: &mut Builder) -> Result<u32> {
    if let Some(mote) = builder.find(cell) {
        return Ok(mote);
    }
    if values::is_fraction(cell) || matches!(cell, "NaN" | "nan" | "NAN" | "inf" | "n/a" | "N/A") {
        return Err(Error::expected("a mote's id or name", cell).advise(OR_POSITIONS));
    }
    refuse_punctuation(cell)?;
    mote(cell, builder)
}

/// Whether the first value that is not 0 is positive.
fn third_column_starts_positive(rows: Rows) -> bool {
    let mut positive = false;
    // Errors are left to the pass that reads the links.
    let _ = rows.each_while(&mut |cells| {
        let value = filled(cells).iter().skip(2).rev().find_map(|cell| gain(cell)).unwrap_or(0.0);
        positive = value > 0.0;
        Ok(value == 0.0)
    });
    positive
}

/// Takes what it knows from networkx's `{'weight': 2.5, 'color': 'red'}`.
fn dictionary(text: &str, link: &mut LinkAttributes, builder: &mut Builder) {
    for (name, value) in text.split(',').filter_map(|member| member.split_once(':')) {
        // numpy's numbers print as `np.float64(2.5)`.
        let value = value.rsplit('(').next().unwrap_or_default();
        let value = value.trim_matches([' ', '\'', '"', ')', '}']);
        link.offer(name.trim_matches([' ', '\'', '"', '{']), value, builder);
    }
}
