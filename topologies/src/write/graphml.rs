//! GraphML. Directions are never mixed, since networkx refuses that.

use std::io::{self, Write};

use super::Values;
use crate::Topology;
use crate::read::FORMAT_VERSION;

pub(crate) fn write(topology: &Topology, out: &mut dyn Write) -> io::Result<()> {
    let motes = &topology.motes;
    let (placed, geographic) = (!motes.coordinates.is_empty(), motes.geographic);
    let keys = [
        ("motenet_format", "graph", "int", true),
        ("motenet_disk", "graph", "string", topology.disk().is_some()),
        ("label", "node", "string", !motes.labels.is_empty()),
        (if geographic { "longitude" } else { "x" }, "node", "double", placed),
        (if geographic { "latitude" } else { "y" }, "node", "double", placed),
        ("z", "node", "double", placed),
        ("noise", "node", "double", !motes.noise_floors.is_empty()),
        ("gain", "edge", "double", topology.has_gains()),
        ("loss", "edge", "double", topology.has_losses()),
        ("delay", "edge", "string", topology.has_delays()),
        ("weight", "edge", "double", topology.has_weights()),
    ];
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, r#"<graphml xmlns="http://graphml.graphdrawing.org/xmlns">"#)?;
    for (name, domain, kind, _) in keys.into_iter().filter(|&(.., used)| used) {
        writeln!(
            out,
            r#"  <key id="{name}" for="{domain}" attr.name="{name}" attr.type="{kind}"/>"#
        )?;
    }
    let symmetric = topology.is_symmetric();
    let default = if symmetric { "undirected" } else { "directed" };
    writeln!(out, r#"  <graph edgedefault="{default}">"#)?;
    writeln!(out, r#"    <data key="motenet_format">{FORMAT_VERSION}</data>"#)?;
    if let Some(disk) = topology.disk_text() {
        writeln!(out, r#"    <data key="motenet_disk">{disk}</data>"#)?;
    }
    let id = |mote| escaped(&topology.key(mote));
    for mote in topology.two_way().motes() {
        let label = topology
            .label(mote)
            .map(|label| format!(r#"<data key="label">{}</data>"#, escaped(label)));
        write!(out, r#"    <node id="{}""#, id(mote))?;
        close("node", label.unwrap_or_default(), topology.mote_values(mote), out)?;
    }
    topology.each_entry(symmetric, &mut |entry| {
        write!(out, r#"    <edge source="{}" target="{}""#, id(entry.from), id(entry.to))?;
        close("edge", String::new(), entry.values(), out)
    })?;
    writeln!(out, "  </graph>\n</graphml>")
}

fn close(tag: &str, mut data: String, values: Values, out: &mut dyn Write) -> io::Result<()> {
    for (name, value) in &values {
        data.extend(value.as_ref().map(|value| format!(r#"<data key="{name}">{value}</data>"#)));
    }
    if data.is_empty() { writeln!(out, "/>") } else { writeln!(out, ">{data}</{tag}>") }
}

/// In an attribute, XML would turn a bare tab or line break into a space.
fn escaped(text: &str) -> String {
    let text = quick_xml::escape::escape(text);
    if text.contains(['\t', '\n', '\r']) {
        return text.replace('\t', "&#9;").replace('\n', "&#10;").replace('\r', "&#13;");
    }
    text.into_owned()
}
