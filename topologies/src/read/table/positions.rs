//! Tables with a mote and its position on each row.

use std::collections::BTreeSet;

use super::header::{Column, Header};
use super::rows::{Rows, filled};
use super::{cell, each_under, is_total, key};
use crate::builder::check_position;
use crate::error::{Error, Result};
use crate::movement::{Script, Step};
use crate::read::attributes::{Attributes, Field, MoteAttributes};
use crate::read::clock::Clock;
use crate::read::{shortened, values};
use crate::{Builder, Graph};

/// With ids and a time column, a mote may have several rows. It jumps to each that has a position.
pub(crate) fn read_with_header(
    rows: Rows,
    header: &Header,
    builder: &mut Builder,
) -> Result<&'static str> {
    let fields = header.distinct_fields(|field| field.is_of_motes() && field != Field::Position);
    let id_column = header.find(Column::Id).or(header.find(Column::Address));
    // Names may repeat, so they are labels. A first column of unknown meaning is most likely one.
    let has_names = fields.iter().any(|(_, field)| matches!(field, Field::Name | Field::Label));
    let unknown_first = (id_column.is_none() && header.columns[0] == Column::Other).then_some(0);
    let name_column = header.find(Column::Address).or(unknown_first).filter(|_| !has_names);
    let is_geographic = fields.iter().any(|(_, field)| *field == Field::Latitude);
    let times = header.times().filter(|_| id_column.is_some());
    let used_times = times.as_ref().filter(|_| !is_geographic);
    header.note_unused(&fields, used_times, &[id_column, name_column], builder);

    let (mut script, mut clock) = (Script::default(), Clock::default());
    let (mut unplaced, mut degrees) = (BTreeSet::new(), Vec::new());
    each_under(rows, header, &mut |cells| {
        if is_total(cells[0], builder) {
            return Ok(());
        }
        let cell = |column| cell(cells, column);
        let mut attributes = MoteAttributes::default();
        attributes.label = name_column.map(|column| cell(column).to_owned());
        for &(column, field) in &fields {
            attributes.set(field, cell(column))?;
        }
        if let Some(id) = id_column.filter(|_| times.is_some() && attributes.is_nowhere()) {
            builder.note("rows with no position were skipped");
            unplaced.insert(key(cell(id)).into_owned());
            return Ok(());
        } else if !attributes.is_placed() {
            return Err(Error::expected("two coordinates", cells.join(" ").trim()));
        }
        let mote = match id_column.map(cell) {
            Some("") => return Err(Error::expected("the mote's id", "")),
            Some(id) if times.is_some() => builder.mote(&key(id))?,
            Some(id) => builder.new_mote(&key(id))?,
            None => builder.unnamed_mote()?,
        };
        if is_geographic {
            if degrees.len() == mote as usize {
                degrees.push(attributes.degrees());
            } else if degrees[mote as usize] != attributes.degrees() {
                return Err(Error::new("this mote has moved, and movement in degrees is not read")
                    .advise("give x and y in metres, or keep one row for each mote"));
            }
        } else if let Some((times, id)) = times.as_ref().zip(id_column) {
            if script.motes.len() == mote as usize {
                script.motes.push((key(cell(id)).into_owned(), Vec::new()));
            }
            let place = std::mem::take(&mut attributes.position);
            check_position(place)?;
            script.motes[mote as usize].1.push((times.read(cells, &mut clock)?, Step::Jump(place)));
        }
        attributes.apply(mote, builder)
    })?;
    if let Some(id) = unplaced.iter().find(|id| !id.is_empty() && builder.find(id).is_none()) {
        return Err(Error::new(format!("mote {:?} has no position in any row", shortened(id)))
            .advise("give it one, or remove its rows")
            .at(rows.text, rows.start.saturating_sub(1)));
    } else if times.is_none() || is_geographic {
        return Ok("positions");
    }
    for (_, steps) in &mut script.motes {
        steps.iter_mut().for_each(|(time, _)| *time = clock.elapsed(*time));
    }
    builder.findings.script = Some(script);
    Ok("positions over time")
}

/// Whether bare rows make more sense as positions than as links.
pub(crate) fn are_likely(rows: Rows) -> bool {
    let (mut pairs, mut width, mut loudest) = (Vec::<[f64; 2]>::new(), 0, f64::MIN);
    let mut fit = true;
    let read = rows.each_while(&mut |cells| {
        let number = |cell: &&str| values::measure(cell, &["m"]).unwrap_or(f64::NAN);
        let row: Vec<_> = filled(cells).iter().map(number).collect();
        width = if pairs.is_empty() { row.len() } else { width };
        fit = row.len() == width
            && (2..=4).contains(&width)
            && row.iter().all(|value| value.is_finite());
        if !fit {
            return Ok(false);
        }
        let counts_up = pairs.last().is_none_or(|last| row[0] == last[0] + 1.0);
        pairs.push([row[0], row[1]]);
        loudest = loudest.max(row[width - 1]);
        fit = counts_up || pairs.len() < super::SNIFFED_LINES;
        Ok(fit)
    });
    let is_not_id = |value: &f64| value.fract() != 0.0;
    let is_whole_table = read.is_ok() && fit;
    match width {
        _ if !is_whole_table && pairs.len() < super::SNIFFED_LINES => false,
        4 => true,
        _ if pairs.as_flattened().iter().any(is_not_id) => true,
        // Values that are all far below zero are gains.
        3 => is_whole_table && loudest > -20.0 && !are_likely_links(&pairs),
        _ => false,
    }
}

/// Ids that count up row by row are those of positions, unless as links the rows make rings or one connected network.
fn are_likely_links(pairs: &[[f64; 2]]) -> bool {
    if pairs.len() < 3 || !pairs.is_sorted_by(|a, b| b[0] == a[0] + 1.0) {
        return true;
    }
    let bits = |id: f64| (id as i64).cast_unsigned();
    let mut ids: Vec<_> = pairs.as_flattened().iter().map(|&id| bits(id)).collect();
    ids.sort_unstable();
    let are_rings = ids.chunk_by(|a, b| a == b).all(|same| same.len() == 2);
    ids.dedup();
    let mote = |id: f64| ids.partition_point(|&other| other < bits(id)) as u32;
    let graph = Graph::from_edges(ids.len(), pairs.iter().map(|&[a, b]| (mote(a), mote(b))));
    pairs.iter().all(|[a, b]| a != b) && (are_rings || graph.components().count == 1)
}

/// `x y`, `id x y` or `id x y z`.
pub(crate) fn read_bare(
    rows: Rows,
    range: Option<f64>,
    builder: &mut Builder,
) -> Result<&'static str> {
    const ADVICE: &str = "with --range, bare columns are `x y`, `id x y` or `id x y z`; \
                          name any others, as in --columns x,y,z, or leave --range out for a list of links";
    let mut width = None;
    rows.each_filled(|cells| {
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
    if builder.positions_look_like_degrees(range) {
        let (id, z) =
            (if width > Some(2) { "id," } else { "" }, if width > Some(3) { ",z" } else { "" });
        let advice = format!("give --columns {id}lat,lon{z}, {id}lon,lat{z} or {id}x,y{z}");
        let error = Error::ambiguous("the coordinates could be degrees or metres", &advice);
        return Err(error.at(rows.text, rows.start));
    }
    Ok("positions")
}
