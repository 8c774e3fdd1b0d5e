//! motenet's own format, one mote or link to a line.

use std::borrow::Cow;
use std::io::{self, Write};

use super::{Value, Values};
use crate::read::FORMAT_VERSION;
use crate::{Disk, Topology};

pub(crate) fn write(topology: &Topology, out: &mut dyn Write) -> io::Result<()> {
    let id = |mote| {
        let key = topology.key(mote);
        let is_number =
            key.parse::<i64>().is_ok_and(|number| number >= 0 && number.to_string() == key);
        if is_number { key } else { Cow::Owned(quoted(&key)) }
    };
    writeln!(out, "topology_format = {FORMAT_VERSION}")?;
    if let Some(Disk { range, interference_range, success_tx, success_rx, .. }) = topology.disk() {
        write!(
            out,
            "\ndisk = {{ range = {range:?}, interference_range = {interference_range:?}, "
        )?;
        writeln!(out, "success_tx = {success_tx:?}, success_rx = {success_rx:?} }}")?;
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
    topology.each_entry(true, &mut |entry| {
        let direction = if entry.two_way { "" } else { ", one_way = true" };
        write!(out, "  {{ from = {}, to = {}{direction}", id(entry.from), id(entry.to))?;
        finish_line(entry.values(), out)
    })?;
    writeln!(out, "]")
}

fn finish_line(values: Values, out: &mut dyn Write) -> io::Result<()> {
    for (name, value) in &values {
        match value {
            Some(value @ Value::Number(_)) => write!(out, ", {name} = {value}")?,
            Some(value @ Value::Delay(_)) => write!(out, ", {name} = \"{value}\"")?,
            None => {}
        }
    }
    writeln!(out, " }},")
}

fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}
