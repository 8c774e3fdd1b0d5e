//! Cooja's `.csc` simulations. Only the motes and the radio medium are read: commands and scripts are skipped.

use std::borrow::Cow;

use super::attributes::loss_of_delivery;
use super::values;
use super::xml::Document;
use crate::error::{Error, Result};
use crate::{Builder, Delay, Direction, Disk, LinkProperties};

/// Cooja's own settings for a UDGM that gives none.
const DEFAULT_DISK: Disk =
    Disk { range: 50.0, interference_range: 100.0, success_tx: 1.0, success_rx: 1.0 };

struct Medium {
    offset: usize,
    class: String,
    disk: Disk,
    edges: Vec<Edge>,
}

/// A link of the directed graph medium (DGRM).
#[derive(Default)]
struct Edge {
    offset: usize,
    source: String,
    target: String,
    properties: LinkProperties,
}

pub fn read(document: &mut Document, builder: &mut Builder) -> Result<&'static str> {
    builder.y_points_down();
    let mut medium = None;
    // Old files list motes in <simulation> and new ones in <motetype>. Plugins have <mote> elements of their own.
    while let Some(element) = document.descendant(1)? {
        match element.name() {
            "simulation" | "motetype" => {}
            "mote" => mote(document, builder)?,
            "radiomedium" => medium = Some(radio_medium(document)?),
            _ => document.skip()?,
        }
    }
    let Some(Medium { offset, class, disk, edges }) = medium else { return Ok("Cooja simulation") };
    match class.trim().rsplit('.').next().unwrap_or_default() {
        "DirectedGraphMedium" | "DGRM" => {
            for Edge { offset, source, target, properties } in edges {
                let mut add = || {
                    // The oldest files name a mote by its description, such as "Sky 3".
                    let find = |name: &str| {
                        let id = name.trim_end().rsplit([' ', '=']).next().unwrap_or_default();
                        builder.find(id).ok_or_else(|| Error::expected("the id of a mote", name))
                    };
                    let (source, target) = (find(&source)?, find(&target)?);
                    builder.link(source, target, Direction::OneWay, properties)
                };
                add().map_err(|error| error.at(document.text, offset))?;
            }
            Ok("Cooja simulation (DGRM)")
        }
        class if class.starts_with("UDGM") => {
            builder.disk(disk).map_err(|error| error.at(document.text, offset))?;
            Ok("Cooja simulation (UDGM)")
        }
        _ => Ok("Cooja simulation (positions only)"),
    }
}

fn mote(document: &mut Document, builder: &mut Builder) -> Result<()> {
    let (offset, depth) = (document.offset, document.depth);
    let (mut id, mut position) = (None, [None; 3]);
    while let Some(element) = document.descendant(depth)? {
        match element.name() {
            "interface_config" => {}
            "id" => id = Some(document.content()?),
            "x" => position[0] = Some(number(document)?),
            "y" => position[1] = Some(number(document)?),
            "z" => position[2] = Some(number(document)?),
            "pos" => {
                for (axis, text) in position.iter_mut().zip(element.attributes(["x", "y", "z"])?) {
                    *axis = text.as_deref().map(parse_number).transpose()?;
                }
            }
            _ => document.skip()?,
        }
    }
    let mut add = || {
        // Cooja runs a mote with no id or a repeated one, so it gets a name of its own.
        let mote = match id.as_deref().map(str::trim).filter(|id| builder.find(id).is_none()) {
            Some(id) => builder.mote(id)?,
            None => {
                builder.note("some motes have no id of their own, so the file's ids are not used");
                builder.new_mote(&format!("mote {}", builder.mote_count() + 1))?
            }
        };
        match position {
            [None, None, None] => Ok(()),
            _ => builder.position(mote, position.map(|axis| axis.unwrap_or(0.0))),
        }
    };
    add().map_err(|error| error.at(document.text, offset))
}

fn radio_medium(document: &mut Document) -> Result<Medium> {
    let offset = document.offset;
    let (mut class, mut disk, mut edges) = (Cow::default(), DEFAULT_DISK, Vec::new());
    while let Some(element) = document.child_after_text(Some(&mut class))? {
        match element.name() {
            "transmitting_range" => disk.range = number(document)?,
            "interference_range" => disk.interference_range = number(document)?,
            "success_ratio_tx" => disk.success_tx = number(document)?,
            "success_ratio_rx" => disk.success_rx = number(document)?,
            "edge" => edges.push(edge(document)?),
            _ => document.skip()?,
        }
    }
    Ok(Medium { offset, class: class.into_owned(), disk, edges })
}

fn edge(document: &mut Document) -> Result<Edge> {
    let depth = document.depth;
    let mut edge = Edge { offset: document.offset, ..Edge::default() };
    // The oldest files have the destination as the text of <dest>, and later ones in a <radio> inside it.
    let mut text = Cow::default();
    while document.depth >= depth {
        let Some(element) = document.child_after_text(Some(&mut text))? else { continue };
        match element.name() {
            "dest" => {}
            "source" | "src" => edge.source = document.content()?.into_owned(),
            "radio" => edge.target = document.content()?.into_owned(),
            "ratio" => edge.properties.loss = Some(loss_of_delivery(number(document)?)),
            "delay" => {
                // Cooja adds this to the time on air, so 0 says nothing about the link.
                let micros = number(document)? as u64;
                edge.properties.delay = (micros > 0).then_some(Delay { min: micros, max: micros });
            }
            _ => document.skip()?,
        }
    }
    if edge.target.is_empty() {
        edge.target = text.trim().to_owned();
    }
    Ok(edge)
}

fn number(document: &mut Document) -> Result<f64> {
    parse_number(&document.content()?)
}

fn parse_number(text: &str) -> Result<f64> {
    values::number(text).ok_or_else(|| Error::expected("a number", text))
}
