//! Graphviz's DOT.

use std::io::{self, Write};

use super::Values;
use crate::Topology;
use crate::read::FORMAT_VERSION;

pub(crate) fn write(topology: &Topology, out: &mut dyn Write) -> io::Result<()> {
    let symmetric = topology.is_symmetric();
    let (kind, arrow) = if symmetric { ("graph", "--") } else { ("digraph", "->") };
    writeln!(out, "{kind} {{\n  motenet_format={FORMAT_VERSION}")?;
    if let Some(disk) = topology.disk_text() {
        writeln!(out, "  motenet_disk=\"{disk}\"")?;
    }
    let id = |mote| quoted(&topology.key(mote));
    for mote in topology.two_way().motes() {
        let (mut attributes, mut values) = (Vec::new(), topology.mote_values(mote));
        if let Some(label) = topology.label(mote) {
            // Graphviz expands entities in a label.
            attributes.push(format!("label={}", quoted(&label.replace('&', "&amp;"))));
        }
        if let Some([x, y, z]) = topology.coordinates(mote).filter(|_| !topology.is_geographic()) {
            attributes.push(match z {
                0.0 => format!("pos=\"{x},{y}\""),
                _ => format!("pos=\"{x},{y},{z}\""),
            });
            values[..3].iter_mut().for_each(|(_, axis)| *axis = None);
        }
        write!(out, "  {}", id(mote))?;
        finish_line(attributes, values, out)?;
    }
    topology.each_entry(symmetric, &mut |entry| {
        write!(out, "  {} {arrow} {}", id(entry.from), id(entry.to))?;
        finish_line(Vec::new(), entry.values(), out)
    })?;
    writeln!(out, "}}")
}

fn finish_line(mut attributes: Vec<String>, values: Values, out: &mut dyn Write) -> io::Result<()> {
    for (name, value) in &values {
        attributes.extend(value.as_ref().map(|value| format!("{name}=\"{value}\"")));
    }
    if attributes.is_empty() {
        writeln!(out)
    } else {
        writeln!(out, " [{}]", attributes.join(", "))
    }
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}
