//! Text tables: TOSSIM gains, edge lists, traces, adjacency matrices, positions and movement.
//!
//! None of them says what it is, so the first lines are sniffed to find the separator, any title, count or header,
//! and the kind of table. Then the rows are read in one pass.

mod columns;
mod edges;
mod header;
mod inet;
mod k7;
mod market;
mod matrix;
mod mistakes;
mod moves;
mod positions;
mod rows;
mod sniff;
mod titles;

use std::borrow::Cow;

pub(crate) use columns::BLANK_ROWS;
use header::Header;
pub(crate) use k7::{K7, is_k7, read_k7};
use rows::{Rows, Separator, filled};
use sniff::{Line, SNIFFED_LINES, Table};
use unicode_normalization::UnicodeNormalization;

use super::clock::Clock;
use super::values;
use crate::error::{Error, Result};
use crate::links::Repeats;
use crate::load::{needs_range, require_range};
use crate::{Builder, LoadOptions};

pub(crate) fn read(
    text: &str,
    extension: &str,
    options: &LoadOptions,
    builder: &mut Builder,
) -> Result<&'static str> {
    let table = Table::checked(text)?;
    mistakes::refuse_other_formats(&table, extension)?;
    builder.links.repeats = Repeats::Mean;
    let format = match &options.columns {
        Some(names) => read_named(&table, Header::given(names)?, options, builder),
        None => read_table(&table, extension, options, builder),
    }?;
    mistakes::note_similar_keys(builder);
    Ok(format)
}

/// Reads a table that is known to hold movement.
pub(crate) fn read_movement(
    text: &str,
    options: &LoadOptions,
    builder: &mut Builder,
) -> Result<&'static str> {
    let table = Table::checked(text)?;
    match options.columns.is_some() || table.header().is_some() {
        true => read(text, "", options, builder),
        false => moves::read(table.bare_rows(true, builder)?, builder),
    }
}

/// Visits the cells of each row of a format that separates them by spaces, and may quote them.
pub(crate) fn each_spaced_row(
    text: &str,
    visit: &mut dyn FnMut(&[&str]) -> Result<()>,
) -> Result<()> {
    Rows { text, start: 0, separator: Separator::Space, skipped_columns: 0 }.each(visit)
}

/// Visits the cells of each row of any text table, whatever separates them. A refusal gets its row's line.
pub fn each_row(
    text: &str,
    mut visit: impl FnMut(&[&str]) -> std::result::Result<(), String>,
) -> Result<()> {
    let text = super::with_line_feeds(text.into());
    mistakes::refuse_spreadsheet_errors(&text)?;
    Table::sniff(&text, 0).rows_from(0).each(|cells| visit(cells).map_err(Error::new))
}

fn read_table(
    table: &Table,
    extension: &str,
    options: &LoadOptions,
    builder: &mut Builder,
) -> Result<&'static str> {
    let text = table.text;
    if let Some(direction) = market::direction(text) {
        return market::read(table.rows_from(0), direction, builder);
    }
    if let Some(counts) = inet::counts(table) {
        return inet::read(table, counts, builder);
    }
    let first_row = |lines: &[Line], test: fn(&[&str]) -> bool| {
        lines.iter().position(|line| test(&line.filled()))
    };
    if let Some(first) = first_row(&table.lines, edges::is_tossim) {
        let first = first_row(&table.lines[..first], edges::is_bare_gain).unwrap_or(first);
        table.note_titles(first, builder);
        return edges::read_tossim(table.rows_from(first), builder);
    }
    if extension == "adjlist" {
        return edges::read_adjacency_list(table.rows_from(0), builder);
    } else if let Some(first) = edges::first_list(table).filter(|_| options.range.is_none()) {
        table.note_titles(first, builder);
        return edges::read_adjacency_list(table.rows_from(first), builder);
    }
    if let Some((first, header)) = table.header() {
        if table.is_cooja_movement(first, &header) {
            return moves::read(table.rows_from(first), builder);
        }
        table.note_titles(first.saturating_sub(1), builder);
        return read_under(table.rows_from(first), &header, options, builder);
    }
    mistakes::refuse_dgrm_import(table)?;
    if options.range.is_none() {
        if let Some(shape) = matrix::recognize(table)? {
            table.note_titles(shape.first_line, builder);
            return matrix::read(table, &shape, None, builder);
        }
        let rows = table.bare_rows(false, &mut Builder::default())?;
        if !positions::are_likely(rows) {
            return edges::read_bare(table.bare_rows(false, builder)?, builder);
        }
        if !options.radio_makes_links {
            let error = needs_range("the rows look like positions");
            return Err(error
                .advise("if they are links, name the columns, as in --columns from,to,weight")
                .at(text, rows.start));
        }
        builder.note(
            "the rows were read as positions; if they are links, name the columns with --columns",
        );
    }
    let rows = table.bare_rows(true, builder)?;
    match moves::is_movement(rows, extension)? {
        true => moves::read(rows, builder),
        false => positions::read_bare(rows, options.range, builder),
    }
}

/// Reads a table whose columns `--columns` names, in place of any header of its own.
fn read_named(
    table: &Table,
    mut header: Header,
    options: &LoadOptions,
    builder: &mut Builder,
) -> Result<&'static str> {
    builder.findings.took_columns = true;
    if let (3, Some(_), Some((_, field))) =
        (header.words.len(), header.ends(), header.fields().next())
        && let Some(shape) = matrix::recognize(table)?.filter(|shape| shape.is_certain(table))
    {
        table.note_titles(shape.first_line, builder);
        return matrix::read(table, &shape, Some(field), builder);
    }
    let rows = match table.header() {
        Some((first, _)) => {
            table.note_titles(first.saturating_sub(1), builder);
            table.rows_from(first)
        }
        None => table.bare_rows(header.ends().is_none(), builder)?,
    };
    let width = table.lines.last().map_or(0, |line| line.filled().len());
    let widest = table.lines.iter().map(|line| line.cells.len()).max().unwrap_or(0);
    if let Some(missing) = header.words.get(widest) {
        let cause = format!(
            "--columns names {missing:?} as column {}, and the table has only {widest}",
            widest + 1
        );
        return Err(Error::options(cause).at(table.text, rows.start));
    }
    header.widen(width.saturating_sub(rows.skipped_columns));
    read_under(rows, &header, options, builder)
}

fn read_under(
    rows: Rows,
    header: &Header,
    options: &LoadOptions,
    builder: &mut Builder,
) -> Result<&'static str> {
    if let Some(ends) = header.ends() {
        return columns::read(rows, header, ends, Clock::default(), None, builder);
    }
    require_range(options).map_err(|error| error.at(rows.text, rows.start.saturating_sub(1)))?;
    positions::read_with_header(rows, header, builder)
}

#[inline]
fn mote(cell: &str, builder: &mut Builder) -> Result<u32> {
    match builder.find(cell) {
        Some(mote) => Ok(mote),
        None => builder.mote(&key(cell)),
    }
}

/// A row's cell, which is empty past the row's end.
fn cell<'a>(cells: &[&'a str], column: usize) -> &'a str {
    cells.get(column).copied().unwrap_or_default()
}

fn key(cell: &str) -> Cow<'_, str> {
    // A no-break space, an accent typed apart or a full-width digit hardly shows, and must not make a second mote.
    let plain = |character| match character {
        '\u{a0}' => ' ',
        '０'..='９' => char::from_digit(character as u32 - '０' as u32, 10).unwrap_or(character),
        other => other,
    };
    match cell.is_ascii() {
        true => values::id(cell),
        false => cell.nfc().map(plain).collect(),
    }
}

/// Whether a row's first cell is what a spreadsheet puts before the sums of its columns.
fn is_total(cell: &str, builder: &mut Builder) -> bool {
    let is_total = values::is_any(cell, &["total", "totals", "grand total", "sum", "average"]);
    if is_total {
        builder.note(format!("skipped the row {cell:?}"));
    }
    is_total
}

/// Runs `visit` on each row below a header.
fn each_under(
    rows: Rows,
    header: &Header,
    visit: &mut dyn FnMut(&[&str]) -> Result<()>,
) -> Result<()> {
    let width = header.words.len();
    rows.each(|cells| {
        let is_underline =
            || cells.iter().all(|cell| cell.bytes().all(|byte| b"-=".contains(&byte)));
        if header.is_repeated_by(cells) || is_underline() {
            return Ok(());
        }
        if rows.separator == Separator::Character(b',') {
            for (column, _) in header.fields() {
                refuse_grouped_digits(cell(cells, column))?;
            }
        }
        match cells.get(width..).unwrap_or_default().iter().all(|cell| cell.is_empty()) {
            true => visit(cells),
            // Tabs may be doubled to line the columns up.
            false if filled(cells).len() == width => visit(&filled(cells)),
            false => Err(Error::new(format!(
                "expected the header's {width} columns, found {}",
                cells.len()
            ))),
        }
    })
}

/// Between commas, a quoted `1,234` may be a thousand or about one.
fn refuse_grouped_digits(cell: &str) -> Result<()> {
    if let Some((whole, rest)) = cell.split_once(',')
        && rest.len() == 3
        && rest.parse::<u32>().is_ok()
        && whole.parse::<i16>().is_ok_and(|whole| whole != 0)
    {
        return Err(Error::expected("a number whose comma can mean only one thing", cell)
            .advise("write 1234 or 1.234"));
    }
    Ok(())
}
