//! Links under a header, which may be measured over time and on several channels.

use super::header::{Column, Header};
use super::rows::Rows;
use super::{cell, each_under, is_total, mote};
use crate::error::{Error, Result};
use crate::links::Column as Values;
use crate::read::attributes::{Attributes, Field, LinkAttributes};
use crate::read::clock::Clock;
use crate::read::values;
use crate::trace::CHANNELS;
use crate::{Builder, Direction};

pub(crate) const BLANK_ROWS: &str =
    "some rows have no gain or delivery, and were read as perfect links";

/// `direction` is that of every row, where the format settles it.
pub(crate) fn read(
    rows: Rows,
    header: &Header,
    ends: (usize, usize),
    mut clock: Clock,
    direction: Option<Direction>,
    builder: &mut Builder,
) -> Result<&'static str> {
    let fields = header.distinct_fields(|field| !field.is_of_motes());
    let has = |wanted: fn(Field) -> bool| fields.iter().any(|&(_, field)| wanted(field));
    let has_gains = has(|field| matches!(field, Field::Gain | Field::PathLoss));
    let is_measured = has_gains || has(|field| matches!(field, Field::Delivery { .. }));
    let direction = direction.or(has_gains.then_some(Direction::OneWay));
    let (times, kinds, channels) =
        (header.times(), header.find(Column::Direction), header.find(Column::Channel));
    let used = [Some(ends.0), Some(ends.1), kinds, channels];
    header.note_unused(&fields, times.as_ref(), &used, builder);

    let (mut states_directions, mut has_other_channels) = (direction.is_some(), false);
    each_under(rows, header, &mut |cells| {
        let cell = |column| cell(cells, column);
        let (from, to) = match (cell(ends.0), cell(ends.1)) {
            (from, to) if !from.is_empty() && !to.is_empty() => {
                (mote(from, builder)?, mote(to, builder)?)
            }
            _ if is_total(cells[0], builder) => return Ok(()),
            _ if times.is_some() && cells.len() > ends.0.max(ends.1) => {
                builder.note("rows that lack a source or a target were skipped");
                return Ok(());
            }
            (alone, _) if !alone.is_empty() && cells.len() > ends.1 => {
                return mote(alone, builder).map(drop);
            }
            _ => return Err(Error::expected("a source and a target", &cells.join(" "))),
        };
        let mut link = LinkAttributes::default();
        for &(column, field) in &fields {
            match field {
                // Many tables have a delay in a unit that they do not name.
                Field::Delay(None) if values::number(cell(column)).is_some() => {
                    link.offer_as(&header.words[column], Some(field), cell(column), builder)
                }
                _ => link.set(field, cell(column))?,
            }
        }
        if is_measured && !link.has_quality() {
            match times {
                Some(_) => link.properties.loss = Some(1.0),
                None => builder.note(BLANK_ROWS),
            }
        }
        let stated =
            kinds.and_then(|column| stated_direction(cell(column), &header.words[column], builder));
        states_directions |= stated.is_some();
        let time = times.as_ref().map(|times| times.read(cells, &mut clock)).transpose()?;
        let written = channels.map(cell).filter(|text| !values::is_absent(text));
        let channel = written
            .and_then(|text| values::id(text).parse().ok())
            .filter(|number| CHANNELS.contains(number));
        has_other_channels |= written.is_some() && channel.is_none();

        let before = builder.links.ends.len();
        link.add(from, to, stated.or(direction).unwrap_or(Direction::TwoWay), builder)?;
        for index in before..builder.links.ends.len() {
            builder.links.stamp(index, time, channel);
        }
        Ok(())
    })?;

    if has_other_channels {
        builder.links.channels = Values::default();
        builder
            .note("some channels are not 802.15.4's 11 to 26, so the channels were not told apart");
    }
    // The first rows hold from the start, so that a run does not begin with an empty network.
    let first = builder.links.times.values().min().copied();
    for time in builder.links.times.values_mut() {
        *time = if Some(*time) == first { 0 } else { clock.elapsed(*time) };
    }
    if !states_directions && header.words.len() > 2 {
        infer_directions(builder);
    }
    Ok(match times {
        Some(_) => "link trace",
        None if has_gains => "edge list with gains",
        None => "edge list",
    })
}

/// A table lists directions if it measures any pair both ways, or has values for most pairs both ways.
fn infer_directions(builder: &mut Builder) {
    let links = &mut builder.links;
    let is_measured = !links.properties.losses.is_empty() || !links.properties.delays.is_empty();
    let (both_ways, alone) = links.count_pairs();
    if both_ways > if is_measured { 0 } else { alone } {
        links.directions.fill(Direction::OneWay);
        if alone > 0 {
            builder.note("the table lists each direction on a row of its own, so a direction listed alone is one-way");
        }
    }
}

/// Gephi writes its `Type` column in the user's language.
fn stated_direction(cell: &str, column: &str, builder: &mut Builder) -> Option<Direction> {
    const DIRECTED: [&str; 9] =
        ["direct", "dirett", "direcion", "dirig", "orient", "gericht", "skierow", "ориент", "有向"];
    const NEGATIONS: [&str; 8] = ["un", "non", "no", "não", "nie", "ne", "не", "bi"];
    let word = cell.to_lowercase();
    let is_directed = |word: &str| {
        DIRECTED.iter().any(|stem| word.trim_start_matches([' ', '-']).starts_with(stem))
    };
    if is_directed(&word) || values::is_true(&word) {
        Some(Direction::OneWay)
    } else if NEGATIONS.iter().any(|not| word.strip_prefix(not).is_some_and(is_directed))
        || matches!(&*word, "false" | "no" | "0" | "mutual" | "无向" | "無向")
    {
        Some(Direction::TwoWay)
    } else {
        if !word.is_empty() {
            builder.unused(column);
        }
        None
    }
}
