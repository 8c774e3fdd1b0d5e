//! Graphviz's DOT.

use std::io::{self, Write};

use crate::Topology;
use crate::read::FORMAT_VERSION;

pub fn write(topology: &Topology, out: &mut dyn Write) -> io::Result<()> {
    let symmetric = topology.is_symmetric();
    let (kind, arrow) = if symmetric { ("graph", "--") } else { ("digraph", "->") };
    writeln!(out, "{kind} {{\n  motenet_format={FORMAT_VERSION}")?;
    if let Some(disk) = topology.disk_text() {
        writeln!(out, "  motenet_disk=\"{disk}\"")?;
    }
    let id = |mote| quoted(&topology.key(mote));
    for mote in topology.two_way().motes() {
        // Graphviz expands entities in a label.
        let label = topology
            .label(mote)
            .map(|label| format!("label={}", quoted(&label.replace('&', "&amp;"))));
        let position = topology.coordinates(mote).filter(|_| !topology.is_geographic());
        let values =
            topology.mote_values(mote).filter(|(name, _)| position.is_none() || *name == "noise");
        let position = position.map(|[x, y, z]| match z {
            0.0 => format!("pos=\"{x},{y}\""),
            _ => format!("pos=\"{x},{y},{z}\""),
        });
        write!(out, "  {}", id(mote))?;
        finish_line(label.into_iter().chain(position).chain(values.map(attribute)), out)?;
    }
    for entry in topology.entries(symmetric) {
        write!(out, "  {} {arrow} {}", id(entry.from), id(entry.to))?;
        finish_line(entry.values().map(attribute), out)?;
    }
    writeln!(out, "}}")
}

fn attribute((name, value): (&str, super::Value)) -> String {
    format!("{name}=\"{value}\"")
}

fn finish_line(attributes: impl Iterator<Item = String>, out: &mut dyn Write) -> io::Result<()> {
    let attributes: Vec<_> = attributes.collect();
    if attributes.is_empty() {
        writeln!(out)
    } else {
        writeln!(out, " [{}]", attributes.join(", "))
    }
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}
