//! Cooja's `.csc` simulations: the motes, the radio medium and the Mobility plugin. Commands and scripts are skipped.

use std::borrow::Cow;
use std::path::Path;

use super::attributes::{Attributes, Field, LinkAttributes};
use super::values;
use super::xml::Document;
use crate::error::{Error, Result};
use crate::links::Repeats;
use crate::trace::CHANNELS;
use crate::{Builder, Delay, Direction, Disk, Falloff};

struct Medium {
    offset: usize,
    class: String,
    /// Names and their text, in the file's order.
    settings: Vec<(String, String)>,
    edges: Vec<Edge>,
}

/// A link of the directed graph medium (DGRM).
#[derive(Default)]
struct Edge {
    offset: usize,
    source: String,
    target: String,
    channel: Option<u8>,
    link: LinkAttributes,
}

pub(crate) fn read(
    document: &mut Document,
    path: &Path,
    builder: &mut Builder,
) -> Result<&'static str> {
    builder.y_points_down();
    let (mut medium, mut movement) = (None, None);
    // Old files list motes in <simulation> and new ones in <motetype>. Plugins have <mote> elements of their own.
    while let Some(element) = document.descendant(1)? {
        match element.name() {
            "simulation" | "motetype" => {}
            "mote" => mote(document, builder)?,
            "radiomedium" => medium = Some(radio_medium(document, builder)?),
            "plugin" => movement = plugin(document, builder)?.or(movement),
            _ => document.skip()?,
        }
    }
    let Some(mut medium) = medium else { return Ok("Cooja simulation") };
    let offset = medium.offset;
    let format =
        medium.apply(document.text, builder).map_err(|error| error.at(document.text, offset))?;
    match movement {
        Some(_) if !medium.edges.is_empty() => {
            builder.unused("the Mobility plugin, as DGRM's links ignore positions")
        }
        Some(named) => follow(&named, path, builder)?,
        None => {}
    }
    Ok(format)
}

impl Medium {
    fn apply(&mut self, text: &str, builder: &mut Builder) -> Result<&'static str> {
        let format = match self.class.as_str() {
            "DirectedGraphMedium" | "DGRM" => {
                builder.links.repeats = Repeats::Mean;
                for edge in &self.edges {
                    edge.add(builder).map_err(|error| error.at(text, edge.offset))?;
                }
                "Cooja simulation (DGRM)"
            }
            "LogisticLoss" => {
                let falloff = Falloff::Logistic {
                    sensitivity: self.take("rx_sensitivity", -100.0)?,
                    inflection: self.take("rssi_inflection_point", -92.0)?,
                    exponent: self.take("path_loss_exponent", 3.0)?,
                    sigma: self.take("awgn_sigma", 3.0)?,
                };
                let disk = Disk::with_range(self.take("transmitting_range", 20.0)?);
                let success_tx = self.take("success_ratio_tx", 1.0)?;
                builder.disk(Disk { success_tx, falloff, ..disk })?;
                "Cooja simulation (LogisticLoss)"
            }
            class if class.starts_with("UDGM") => {
                let falloff =
                    if class == "UDGMConstantLoss" { Falloff::Constant } else { Falloff::Square };
                if falloff == Falloff::Square && class != "UDGM" {
                    builder.note(format!("the radio medium {class:?} was read as UDGM"));
                }
                let old_ratio = self.take("success_ratio", 1.0)?;
                builder.disk(Disk {
                    range: self.take("transmitting_range", 50.0)?,
                    interference_range: self.take("interference_range", 100.0)?,
                    success_tx: self.take("success_ratio_tx", old_ratio)?,
                    success_rx: self.take("success_ratio_rx", 1.0)?,
                    falloff,
                })?;
                "Cooja simulation (UDGM)"
            }
            class => {
                builder.unused(&format!("the radio medium {class}"));
                return Ok("Cooja simulation (positions only)");
            }
        };
        let left = self.settings.iter().filter(|(_, value)| value != "false");
        left.for_each(|(name, _)| builder.unused(name));
        Ok(format)
    }

    /// Removes a setting, and returns its value or else Cooja's `default`.
    fn take(&mut self, name: &str, default: f64) -> Result<f64> {
        let last = self.settings.extract_if(.., |(own, _)| own == name).last();
        last.map_or(Ok(default), |(_, text)| values::bounded(&text))
    }
}

impl Edge {
    fn add(&self, builder: &mut Builder) -> Result<()> {
        // The oldest files name a mote by its description, such as "Sky 3".
        let find = |name: &str| {
            let id = name.trim_end().rsplit([' ', '=']).next().unwrap_or_default();
            builder.find(id).ok_or_else(|| Error::expected("the id of a mote", name))
        };
        let (source, target) = (find(&self.source)?, find(&self.target)?);
        self.link.add(source, target, Direction::OneWay, builder)?;
        if source != target {
            builder.links.stamp(builder.links.ends.len() - 1, None, self.channel);
        }
        Ok(())
    }
}

/// The name of a Java class without its package.
fn short_class(text: &str) -> &str {
    text.trim().rsplit('.').next().unwrap_or_default()
}

/// Returns the file that it names, if it is the Mobility plugin.
fn plugin(document: &mut Document, builder: &mut Builder) -> Result<Option<String>> {
    let (mut class, mut positions) = (Cow::default(), None);
    while document.child_after_text(Some(&mut class))?.is_some() {
        while let Some(setting) = document.child()? {
            let text = document.content()?;
            if setting.name() == "positions" {
                positions = Some(text.trim().to_owned());
            }
        }
    }
    let class = short_class(&class);
    if class.starts_with("RealSim") {
        builder.unused("the RealSim plugin");
    }
    Ok(positions.filter(|_| class.contains("Mobility")))
}

/// Reads the Mobility plugin's file. A path on its author's machine is looked for beside the simulation.
fn follow(named: &str, simulation: &Path, builder: &mut Builder) -> Result<()> {
    let (named, folder) = (named.replace('\\', "/"), simulation.parent().unwrap_or(simulation));
    let relative = named.strip_prefix("[CONFIG_DIR]/").unwrap_or(&named);
    let places =
        [relative, named.rsplit('/').next().unwrap_or_default()].map(|name| folder.join(name));
    let mut notes = Vec::new();
    match places.iter().find(|path| path.is_file()) {
        Some(path) => builder.findings.script = Some(super::movement(path, None, &mut notes)?),
        None => notes.push(format!(
            "the Mobility plugin's file {named:?} is missing, so the motes keep their saved positions unless --mobility moves them"
        )),
    }
    notes.into_iter().for_each(|note| builder.note(note));
    Ok(())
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
                    *axis = text.as_deref().map(values::bounded).transpose()?;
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

fn radio_medium(document: &mut Document, builder: &mut Builder) -> Result<Medium> {
    let offset = document.offset;
    let (mut class, mut settings, mut edges) = (Cow::default(), Vec::new(), Vec::new());
    while let Some(element) = document.child_after_text(Some(&mut class))? {
        match element.name() {
            "edge" => edges.push(edge(document, builder)?),
            name => settings.push((name.to_owned(), document.content()?.trim().to_owned())),
        }
    }
    Ok(Medium { offset, class: short_class(&class).to_owned(), settings, edges })
}

fn edge(document: &mut Document, builder: &mut Builder) -> Result<Edge> {
    let depth = document.depth;
    let mut edge = Edge { offset: document.offset, ..Edge::default() };
    // Cooja delivers every frame unless told otherwise, whatever the signal.
    edge.link.properties.loss = Some(0.0);
    // The oldest files have the destination as the text of <dest>, and later ones in a <radio> inside it.
    let mut text = Cow::default();
    while document.depth >= depth {
        let Some(element) = document.child_after_text(Some(&mut text))? else { continue };
        match element.name() {
            "dest" => {}
            "source" | "src" => edge.source = document.content()?.into_owned(),
            "radio" => edge.target = document.content()?.into_owned(),
            "ratio" => {
                edge.link.set(Field::Delivery { percent: false }, document.content()?.trim())?
            }
            "signal" => edge.link.properties.gain = Some(number(document)?),
            "channel" => {
                let text = document.content()?;
                edge.channel = text.trim().parse().ok().filter(|number| CHANNELS.contains(number));
                if edge.channel.is_none() && text.trim() != "-1" {
                    return Err(Error::expected("a channel from 11 to 26, or -1 for all", &text));
                }
            }
            "delay" => {
                // Cooja adds this to the time on air, so 0 says nothing about the link.
                let micros = number(document)? as u64;
                edge.link.properties.delay =
                    (micros > 0).then_some(Delay { min: micros, max: micros });
            }
            name => {
                builder.unused(name);
                document.skip()?;
            }
        }
    }
    if edge.target.is_empty() {
        edge.target = text.trim().to_owned();
    }
    Ok(edge)
}

fn number(document: &mut Document) -> Result<f64> {
    values::bounded(&document.content()?)
}
