//! Tables with a mote and its position on each row.

use super::header::{Column, Header};
use super::rows::Rows;
use super::{each_filled, each_under, is_total, key};
use crate::Builder;
use crate::error::{Error, Result};
use crate::read::attributes::{Attributes, Field, MoteAttributes};
use crate::read::values;

pub fn read_with_header(
    rows: Rows,
    header: &Header,
    builder: &mut Builder,
) -> Result<&'static str> {
    let fields: Vec<_> = header.fields().collect();
    let id_column =
        [Column::Id, Column::Address].into_iter().find_map(|column| header.find(column));
    // Names may repeat, so they are labels. A first column of unknown meaning is most likely one.
    let has_names = fields.iter().any(|(_, field)| matches!(field, Field::Name | Field::Label));
    let unknown_first = (id_column.is_none() && header.columns[0] == Column::Other).then_some(0);
    let name_column = header.find(Column::Address).or(unknown_first).filter(|_| !has_names);
    each_under(rows, header, |cells| {
        if is_total(cells[0], builder) {
            return Ok(());
        }
        let cell = |column: usize| cells.get(column).copied().unwrap_or_default();
        let mut attributes = MoteAttributes::default();
        attributes.label = name_column.map(|column| cell(column).to_owned());
        for &(column, field) in fields.iter().filter(|(_, field)| *field != Field::Position) {
            attributes.set(field, cell(column))?;
        }
        if !attributes.is_placed() {
            return Err(Error::expected("two coordinates", &cells.join(" ")));
        }
        let mote = match id_column.map(cell) {
            Some("") => return Err(Error::expected("the mote's id", "")),
            Some(id) => builder.new_mote(&key(id))?,
            None => builder.unnamed_mote()?,
        };
        attributes.apply(mote, builder)
    })?;
    Ok("positions")
}

/// `x y`, `id x y` or `id x y z`.
pub fn read_bare(rows: Rows, builder: &mut Builder) -> Result<&'static str> {
    const ADVICE: &str = "with --range, bare columns are `x y`, `id x y` or `id x y z`; \
                          add a header such as `x y z` for others, or leave --range out for a list of links";
    let mut width = None;
    each_filled(rows, |cells| {
        let width = *width.get_or_insert(cells.len());
        let (mote, coordinates) = match cells {
            _ if cells.len() != width => {
                return Err(Error::new(format!(
                    "expected {width} columns as on the first row, found {}",
                    cells.len()
                )));
            }
            [_, _] => (builder.unnamed_mote(), cells),
            [id, _, _] | [id, _, _, _] if values::is_fraction(id) => {
                return Err(Error::expected("a mote's id", id).advise(ADVICE));
            }
            [id, _, _] | [id, _, _, _] => (builder.new_mote(&key(id)), &cells[1..]),
            _ => {
                return Err(
                    Error::new(format!("expected 2 to 4 columns, found {width}")).advise(ADVICE)
                );
            }
        };
        let mut position = [0.0; 3];
        for (axis, cell) in position.iter_mut().zip(coordinates) {
            *axis = values::measure(cell, &["m"])
                .ok_or_else(|| Error::expected("a coordinate", cell).advise(ADVICE))?;
        }
        builder.position(mote.map_err(|error| error.advise(ADVICE))?, position)
    })?;
    Ok("positions")
}
