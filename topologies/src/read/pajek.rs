//! Pajek's `.net` files.

use super::attributes::{Attributes, LinkAttributes, MoteAttributes};
use super::{LATER_GRAPHS, table, values};
use crate::error::{Error, ErrorKind, Result};
use crate::limits::MAX_MOTES;
use crate::{Builder, Direction, LinkProperties};

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Opening,
    Vertices,
    Links(Direction),
    Lists(Direction),
    /// With the number of values read so far.
    Matrix(usize),
    /// A project's partitions and vectors, and any later network.
    Rest,
}

pub(crate) fn read(text: &str, builder: &mut Builder) -> Result<&'static str> {
    builder.y_points_down();
    let mut section = Section::Opening;
    let check_end = |section, builder: &Builder| match section {
        Section::Matrix(count) if count != builder.mote_count().pow(2) => Err(Error::new(format!(
            "expected a matrix of {0} by {0}, found {count} values",
            builder.mote_count()
        ))),
        _ => Ok(()),
    };
    table::each_spaced_row(text, &mut |cells| match (&mut section, cells) {
        (Section::Rest, _) => Ok(()),
        (_, [word, rest @ ..]) if word.starts_with('*') => {
            check_end(section, builder)?;
            open(word, rest, builder).map(|next| section = next)
        }
        (Section::Vertices, [id, rest @ ..]) => vertex(find(id, builder)?, rest, builder),
        (&mut Section::Links(direction), [from, to, rest @ ..]) => {
            let weight = rest.first().and_then(|cell| values::number(cell));
            let mut link = LinkAttributes::default();
            link.properties.weight = weight;
            offer_pairs(&rest[usize::from(weight.is_some())..], &mut link, builder);
            link.add(find(from, builder)?, find(to, builder)?, direction, builder)
        }
        (&mut Section::Lists(direction), [from, rest @ ..]) => rest.iter().try_for_each(|to| {
            builder.link(find(from, builder)?, find(to, builder)?, direction, Default::default())
        }),
        (Section::Matrix(count), _) => cells.iter().try_for_each(|cell| {
            let (side, value) = (builder.mote_count(), values::bounded(cell)?);
            let (from, to, link) =
                (*count / side, *count % side, LinkProperties::with_weight(Some(value)));
            *count += 1;
            match value != 0.0 && from < side {
                true => builder.link(from as u32, to as u32, Direction::OneWay, link),
                false => Ok(()),
            }
        }),
        _ => Err(Error::expected("a section such as *Edges, or two vertices", &cells.join(" "))),
    })?;
    check_end(section, builder).map_err(|error| error.at(text, usize::MAX))?;
    Ok("Pajek")
}

fn open(word: &str, rest: &[&str], builder: &mut Builder) -> Result<Section> {
    let has_motes = builder.mote_count() > 0;
    Ok(match word.to_ascii_lowercase().as_str() {
        "*network" if !has_motes => Section::Opening,
        "*vertices" if !has_motes => {
            let count = rest.first().copied().unwrap_or_default();
            let what = format!("a number of vertices from 1 to {MAX_MOTES}");
            let motes = count.parse().ok().filter(|motes| (1..=MAX_MOTES).contains(motes));
            builder.numbered_motes(1, motes.ok_or_else(|| Error::expected(&what, count))?)?;
            Section::Vertices
        }
        _ if !has_motes => return Err(Error::expected("*Vertices", word)),
        "*edges" => Section::Links(Direction::TwoWay),
        "*arcs" => Section::Links(Direction::OneWay),
        "*edgeslist" => Section::Lists(Direction::TwoWay),
        "*arcslist" => Section::Lists(Direction::OneWay),
        "*matrix" => Section::Matrix(0),
        "*network" | "*vertices" => {
            builder.note(LATER_GRAPHS);
            Section::Rest
        }
        "*partition" | "*vector" | "*permutation" | "*cluster" | "*hierarchy" => {
            builder.note(format!("the Pajek project was read up to its first {word}"));
            Section::Rest
        }
        _ => {
            let cause = format!("Pajek's {word} is not read");
            return Err(Error::of_kind(ErrorKind::Unsupported, cause));
        }
    })
}

fn find(id: &str, builder: &Builder) -> Result<u32> {
    let count = builder.mote_count();
    match id.parse::<usize>() {
        Ok(number) if (1..=count).contains(&number) => Ok(number as u32 - 1),
        _ => Err(Error::expected(&format!("a vertex from 1 to {count}"), id)),
    }
}

/// A label, up to three coordinates, perhaps a shape, then names with their values.
fn vertex(mote: u32, cells: &[&str], builder: &mut Builder) -> Result<()> {
    let [label, rest @ ..] = cells else { return Ok(()) };
    let mut attributes = MoteAttributes::default();
    attributes.label = Some((*label).to_owned());
    let mut numbers = rest.iter().map_while(|cell| values::number(cell)).fuse();
    attributes.position = [(); 3].map(|()| numbers.next());
    let rest = &rest[attributes.position.iter().flatten().count()..];
    offer_pairs(&rest[rest.len() % 2..], &mut attributes, builder);
    attributes.apply(mote, builder)
}

fn offer_pairs(cells: &[&str], attributes: &mut dyn Attributes, builder: &mut Builder) {
    for pair in cells.chunks(2) {
        match *pair {
            [name, value] => attributes.offer(name, value, builder),
            _ => builder.unused("what follows a link's weight"),
        }
    }
}
