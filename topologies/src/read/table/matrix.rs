//! Adjacency matrices, with or without a count, a row of ids and a column of them.

use std::ops::Range;

use hashbrown::HashSet;

use super::edges::shares_or_weights;
use super::{Line, SNIFFED_LINES, Table, key};
use crate::error::{Error, Result};
use crate::read::attributes::{Attributes, Field, LinkAttributes};
use crate::read::values;
use crate::{Builder, Direction};

pub(crate) struct Shape {
    motes: usize,
    /// The columns that the table fills.
    columns: Range<usize>,
    /// The row of ids if there is one, else the first row of values.
    pub(crate) first_line: usize,
    has_id_row: bool,
    has_id_column: bool,
}

/// A cell's value, which is 0 for the ways of writing "no link".
fn entry(cell: &str) -> Option<f64> {
    match cell {
        "0" | "" | "-" | "∞" => Some(0.0),
        "1" | "x" | "X" => Some(1.0),
        _ if cell.eq_ignore_ascii_case("true") => Some(1.0),
        _ if cell.eq_ignore_ascii_case("false") => Some(0.0),
        _ => values::number(cell)
            .filter(|value| !value.is_nan())
            .map(|value| if value.is_infinite() || value == -1.0 { 0.0 } else { value }),
    }
}

/// The columns of a row from the table's first filled one to its last.
fn window<'c, T>(cells: &'c [T], columns: &Range<usize>) -> &'c [T] {
    &cells[columns.start.min(cells.len())..columns.end.min(cells.len())]
}

impl Table<'_> {
    /// The columns that the later half of the sniffed lines fill. Spreadsheets may pad either side.
    fn filled_columns(&self) -> Range<usize> {
        let lines = &self.lines[self.lines.len().saturating_sub(1) / 2..];
        let is_filled = |cell: &String| !cell.is_empty();
        let first = lines.iter().filter_map(|line| line.cells.iter().position(is_filled)).min();
        let end = |line: &Line| line.cells.iter().rposition(is_filled).map_or(0, |last| last + 1);
        // Where empty cells mean no link, only the row of ids may reach the last column.
        let id_rows =
            self.lines.iter().filter(|line| line.cells.first().is_some_and(String::is_empty));
        first.unwrap_or(0)..lines.iter().chain(id_rows).map(end).max().unwrap_or(0)
    }
}

/// The matrix that the table is, if it is one.
pub(crate) fn recognize(table: &Table) -> Result<Option<Shape>> {
    let columns = table.filled_columns();
    let width = columns.len();
    if width < 2 || (table.lines.len() == SNIFFED_LINES && width < SNIFFED_LINES / 2) {
        return Ok(None);
    }
    let mut rows = table.lines.len();
    if rows == SNIFFED_LINES {
        rows = rows - 1 + table.rows_from(rows - 1).count()?;
    }
    // The matrix is at the bottom, and what is left over above it must be ids, a count or a title.
    let sides = [(true, true), (true, false), (false, false), (false, true)];
    let mut shapes = sides.into_iter().filter_map(|(has_id_row, has_id_column)| {
        let motes = width - usize::from(has_id_column);
        let first_line = rows
            .checked_sub(motes + usize::from(has_id_row))
            .filter(|&line| line + 1 < table.lines.len())?;
        Some(Shape { motes, columns: columns.clone(), first_line, has_id_row, has_id_column })
    });
    Ok(shapes.find(|shape| shape.fits(table)))
}

impl Shape {
    fn ids<'t>(&self, table: &'t Table) -> Option<Vec<&'t str>> {
        let mut ids = table.lines[self.first_line].filled();
        // A corner cell may stand before them.
        if ids.len() == self.motes + 1 {
            ids.remove(0);
        }
        (self.has_id_row && ids.len() == self.motes && are_distinct(&ids)).then_some(ids)
    }

    /// The sniffed rows below the row of ids.
    fn rows<'t>(&self, table: &'t Table) -> Vec<&'t [String]> {
        let lines = &table.lines[self.first_line + usize::from(self.has_id_row)..];
        lines.iter().map(|line| window(&line.cells, &self.columns)).collect()
    }

    /// Whether it is a matrix even if `--columns` names three columns, which then only say what its values are.
    pub(crate) fn is_certain(&self, table: &Table) -> bool {
        let (rows, skipped) = (self.rows(table), usize::from(self.has_id_column));
        let has_values_for_ends =
            || rows.iter().any(|row| row.iter().take(2).any(|cell| values::is_fraction(cell)));
        (self.has_id_row && self.has_id_column)
            || (is_typical(&rows, skipped) && (self.columns.len() > 3 || has_values_for_ends()))
    }

    fn fits(&self, table: &Table) -> bool {
        let (above, rows) = (&table.lines[..self.first_line], self.rows(table));
        let is_data = |line: &Line| {
            let cells = line.filled();
            cells.len() > 2.min(self.columns.len() - 1)
                && cells[1..].iter().all(|cell| entry(cell).is_some())
        };
        let ids = self.ids(table);
        if self.motes < 2 || above.iter().any(is_data) || (self.has_id_row && ids.is_none()) {
            return false;
        }
        let side: Vec<_> = rows.iter().map(|row| row.first().map_or("", String::as_str)).collect();
        if self.has_id_column {
            let Some(ids) = ids else {
                return self.motes > 2 && are_distinct(&side) && is_typical(&rows, 1);
            };
            // A table of distances also has its first row down its side, and a number in its corner.
            let top = table.lines[self.first_line].filled();
            if top.len() > self.motes
                && entry(top[0]).is_some()
                && !(self.motes > 2 && is_binary(&rows, 1))
            {
                return false;
            }
            let in_order = side.iter().zip(&ids).all(|(side, top)| key(side) == key(top));
            let is_on_top =
                |id: &&str| entry(id).is_none() && ids.iter().any(|top| key(top) == key(id));
            return (in_order && (self.motes > 2 || is_typical(&rows, 1)))
                || (self.motes > 2 && side.iter().all(is_on_top));
        }
        let counted = above.last().is_some_and(|line| line.filled() == [self.motes.to_string()]);
        let named = ids.is_some_and(|ids| ids.iter().all(|id| entry(id).is_none()));
        // Two or three columns are more often a short edge list, and four a few positions.
        match self.motes {
            2 => (counted || named) && is_typical(&rows, 0),
            3 | 4 => is_typical(&rows, 0),
            _ => side.iter().all(|cell| entry(cell).is_some()),
        }
    }
}

fn are_distinct(ids: &[&str]) -> bool {
    let mut seen = HashSet::new();
    ids.iter().all(|&id| seen.insert(id))
}

fn is_binary(rows: &[&[String]], skipped_columns: usize) -> bool {
    let is_bit = |cell: &String| matches!(entry(cell), Some(0.0 | 1.0));
    rows.iter().all(|row| row.iter().skip(skipped_columns).all(is_bit))
}

/// Whether the values are typical of a matrix and of little else: all from 0 to 1, or with nothing on the diagonal.
fn is_typical(rows: &[&[String]], skipped_columns: usize) -> bool {
    let value = |row: usize, column: usize| {
        entry(rows[row].get(column + skipped_columns).map_or("", String::as_str))
    };
    let all = |test: &dyn Fn(usize, usize) -> bool| {
        (0..rows.len()).all(|row| (0..rows.len()).all(|column| test(row, column)))
    };
    let is_hollow =
        all(&|row, column| value(row, column).is_some_and(|value| row != column || value == 0.0));
    let is_symmetric = all(&|row, column| value(row, column) == value(column, row));

    let has_gains = all(&|row, column| value(row, column).is_some_and(|value| value <= 0.0));
    let has_shares = all(&|row, column| matches!(value(row, column), Some(0.0..=1.0)));
    has_shares || (is_hollow && (is_symmetric || has_gains || rows.len() > 3))
}

/// Row `i`, column `j` is the link from `i` to `j`: the `field`, or else a weight if it is positive and a gain if negative.
pub(crate) fn read(
    table: &Table,
    shape: &Shape,
    field: Option<Field>,
    builder: &mut Builder,
) -> Result<&'static str> {
    let (columns, skipped) = (&shape.columns, usize::from(shape.has_id_column));
    let rows = table.rows_from(shape.first_line + usize::from(shape.has_id_row));
    let ids = shape.ids(table);
    for id in ids.iter().flatten() {
        let top = table.lines[shape.first_line].text;
        builder.new_mote(&key(id)).map_err(|error| error.at_part(table.text, top))?;
    }
    let (mut links, mut seen, mut count) = (Vec::new(), HashSet::new(), 0);
    rows.each(|row| {
        let cells = window(row, columns);
        let overflows = row.iter().skip(columns.end).any(|cell| !cell.is_empty());
        if cells.len() != columns.len() || overflows || count as usize == shape.motes {
            let found = row.len().saturating_sub(columns.start + skipped);
            return Err(Error::new(format!(
                "expected a matrix of {0} by {0}, found a row of {found}",
                shape.motes
            )));
        }
        let from = match (&ids, shape.has_id_column) {
            (Some(_), true) => {
                let mote = builder.find(&key(cells[0])).filter(|&mote| seen.insert(mote));
                mote.ok_or_else(|| Error::expected("each id of the top row, once", cells[0]))?
            }
            (Some(_), false) => count,
            (None, true) => builder.new_mote(&key(cells[0]))?,
            (None, false) => builder.unnamed_mote()?,
        };
        for (cell, to) in cells[skipped..].iter().zip(0..) {
            let value =
                entry(cell).ok_or_else(|| Error::expected("a number in the matrix", cell))?;
            let is_lossless =
                matches!(field, Some(Field::Loss { .. })) && values::number(cell) == Some(0.0);
            if from != to && (value != 0.0 || is_lossless) {
                links.push((from, to, value));
            }
        }
        count += 1;
        Ok(())
    })?;
    if (count as usize) < shape.motes {
        let cause = format!("expected {} rows in the matrix, found {count}", shape.motes);
        return Err(Error::new(cause).at(table.text, usize::MAX));
    }
    let blame = |error: Error| error.at(table.text, rows.start);
    let is_binary = field.is_none() && links.iter().all(|&(.., value)| value == 1.0);
    if field.is_none() && !is_binary && links.iter().all(|link| (0.0..=1.0).contains(&link.2)) {
        return Err(blame(shares_or_weights("prr")));
    }
    let is_triangle =
        links.iter().all(|link| link.0 < link.1) || links.iter().all(|link| link.0 > link.1);
    if is_triangle && !links.is_empty() {
        builder
            .note("only one triangle of the matrix is filled, so its links were read as two-way");
    }
    let direction = Direction::one_way_if(!is_triangle);
    for (from, to, value) in links {
        let mut link = LinkAttributes::default();
        match field {
            Some(field) => link.set(field, &value.to_string()).map_err(blame)?,
            None if is_binary => {}
            None if value < 0.0 => link.properties.gain = Some(value),
            None => link.properties.weight = Some(value),
        }
        link.add(from, to, direction, builder).map_err(blame)?;
    }
    Ok("adjacency matrix")
}
