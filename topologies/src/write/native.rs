//! motenet's own format, one mote or link to a line.

use std::borrow::Cow;
use std::io::{self, Write};

use super::Value;
use crate::Topology;
use crate::read::FORMAT_VERSION;

pub fn write(topology: &Topology, out: &mut dyn Write) -> io::Result<()> {
    let id = |mote| {
        let key = topology.key(mote);
        let is_number =
            key.parse::<i64>().is_ok_and(|number| number >= 0 && number.to_string() == key);
        if is_number { key } else { Cow::Owned(quoted(&key)) }
    };
    writeln!(out, "topology_format = {FORMAT_VERSION}")?;
    if let Some(disk) = topology.disk() {
        write!(
            out,
            "\ndisk = {{ range = {:?}, interference_range = {:?}, ",
            disk.range, disk.interference_range
        )?;
        writeln!(out, "success_tx = {:?}, success_rx = {:?} }}", disk.success_tx, disk.success_rx)?;
    }
    writeln!(out, "\nmotes = [")?;
    for mote in topology.two_way().motes() {
        write!(out, "  {{ id = {}", id(mote))?;
        if let Some(label) = topology.label(mote) {
            write!(out, ", name = {}", quoted(label))?;
        }
        finish_line(topology.mote_values(mote), out)?;
    }
    writeln!(out, "]\n\nlinks = [")?;
    for entry in topology.entries(true) {
        let direction = if entry.two_way { "" } else { ", one_way = true" };
        write!(out, "  {{ from = {}, to = {}{direction}", id(entry.from), id(entry.to))?;
        finish_line(entry.values(), out)?;
    }
    writeln!(out, "]")
}

fn finish_line(
    values: impl Iterator<Item = (&'static str, Value)>,
    out: &mut dyn Write,
) -> io::Result<()> {
    for (name, value) in values {
        match value {
            Value::Number(_) => write!(out, ", {name} = {value}")?,
            Value::Delay(_) => write!(out, ", {name} = \"{value}\"")?,
        }
    }
    writeln!(out, " }},")
}

fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}
