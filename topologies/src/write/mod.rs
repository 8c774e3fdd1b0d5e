//! Writes a network so that reading it back gives the same one, with its motes and neighbours in the same order.

mod dot;
mod graphml;
mod native;
mod tossim;

use std::fmt;
use std::io::{self, Write};
use std::path::Path;

use crate::error::{Error, ErrorKind, Result};
use crate::{Delay, Disk, Falloff, Graph, Link, LinkProperties, Topology};

/// A format that motenet writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// motenet's own.
    Toml,
    /// GraphML.
    GraphMl,
    /// Graphviz's DOT.
    Dot,
    /// TOSSIM's gains and noise floors.
    Tossim,
}

impl Format {
    /// The format that a file's extension asks for.
    pub fn of_path(path: &Path) -> Result<Self> {
        match crate::load::extension(path).as_str() {
            "toml" => Ok(Self::Toml),
            "graphml" => Ok(Self::GraphMl),
            "dot" | "gv" => Ok(Self::Dot),
            "txt" | "topo" | "tossim" | "gain" | "gains" | "out" => Ok(Self::Tossim),
            _ => Err(Error::of_kind(
                ErrorKind::Unsupported,
                "expected a name ending in .toml, .graphml, .dot, or .txt for TOSSIM gains",
            )
            .in_origin(path.display())),
        }
    }
}

impl Topology {
    /// Writes the network in many small pieces, so `out` should be buffered.
    pub fn write(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        match format {
            Format::Toml => native::write(self, out),
            Format::GraphMl => graphml::write(self, out),
            Format::Dot => dot::write(self, out),
            Format::Tossim => tossim::write(self, out),
        }
    }

    /// What this network has that the format has no place for.
    pub fn lost_in(&self, format: Format) -> Vec<&'static str> {
        let is_tossim = format == Format::Tossim;
        let has_falloff = self.disk.is_some_and(|disk| disk.falloff != Falloff::Square);
        let features = [
            ("names", is_tossim && self.has_names()),
            ("positions", is_tossim && !self.motes.coordinates.is_empty()),
            ("losses", is_tossim && self.has_losses()),
            ("delays", is_tossim && self.has_delays()),
            ("weights", is_tossim && self.has_weights()),
            ("changes over time", self.trace().is_some_and(|trace| trace.end() > 0)),
            ("channels", self.trace().is_some_and(|trace| !trace.channels().is_empty())),
            ("movement", self.movement.is_some()),
            ("the rule for loss by distance", has_falloff),
        ];
        features.iter().filter_map(|&(what, is_lost)| is_lost.then_some(what)).collect()
    }

    /// Whether each link is the same in both directions.
    fn is_symmetric(&self) -> bool {
        self.table.as_ref().is_none_or(|table| {
            self.links().all(|link| table.find(link.to, link.from) == Some(link.properties))
        })
    }

    /// Visits every link, in an order that keeps each mote's neighbours in theirs. `merge` makes one of two equal directions.
    fn each_entry(
        &self,
        merge: bool,
        visit: &mut dyn FnMut(Entry) -> io::Result<()>,
    ) -> io::Result<()> {
        let find = |from, to| match &self.table {
            Some(table) => table.find(from, to),
            None => Some(LinkProperties::default()),
        };
        let mut pairs = edges_in_order(self.joined());
        // Pairs that are too weak to count in either direction come last.
        for Link { from, to, usable, .. } in self.links() {
            if !usable && !self.reaches(to, from) && (from < to || find(to, from).is_none()) {
                pairs.push((from, to));
            }
        }
        for (a, b) in pairs {
            let (there, back) = (find(a, b), find(b, a));
            let two_way = merge && there == back;
            if let Some(properties) = there {
                visit(Entry { from: a, to: b, two_way, properties })?;
            }
            if let Some(properties) = back.filter(|_| !two_way) {
                visit(Entry { from: b, to: a, two_way, properties })?;
            }
        }
        Ok(())
    }

    /// A mote's numbers, under the names that the readers know.
    fn mote_values(&self, mote: u32) -> Values {
        let [x, y] = if self.is_geographic() { ["longitude", "latitude"] } else { ["x", "y"] };
        let axis = |axis: usize| self.coordinates(mote).map(|coordinates| coordinates[axis]);
        [
            (x, axis(0).map(Value::Number)),
            (y, axis(1).map(Value::Number)),
            ("z", axis(2).filter(|&z| z != 0.0).map(Value::Number)),
            ("noise", self.noise_floor(mote).map(Value::Number)),
        ]
    }

    /// The disk as one attribute of a whole graph.
    fn disk_text(&self) -> Option<String> {
        let Disk { range, interference_range, success_tx, success_rx, .. } = self.disk?;
        Some(format!("{range} {interference_range} {success_tx} {success_rx}"))
    }
}

/// A link as it is written.
struct Entry {
    from: u32,
    to: u32,
    two_way: bool,
    properties: LinkProperties,
}

impl Entry {
    fn values(&self) -> Values {
        let LinkProperties { gain, loss, delay, weight } = self.properties;
        let [gain, loss, weight] = [gain, loss, weight].map(|value| value.map(Value::Number));
        [("gain", gain), ("loss", loss), ("delay", delay.map(Value::Delay)), ("weight", weight)]
    }
}

/// The attributes that a mote or a link may have, by name.
type Values = [(&'static str, Option<Value>); 4];

enum Value {
    Number(f64),
    Delay(Delay),
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            // This is the shortest form that reads back exactly, and it is always a float to TOML.
            Self::Number(number) => write!(f, "{number:?}"),
            Self::Delay(delay) => delay.fmt(f),
        }
    }
}

/// The edges in an order that could have been the one listed: an edge is next when it is next for both its motes.
pub(crate) fn edges_in_order(graph: &Graph) -> Vec<(u32, u32)> {
    let mut edges = Vec::with_capacity(graph.edge_count());
    let mut written = vec![0; graph.len()];
    let mut waiting: Vec<_> = graph.motes().rev().collect();
    while let Some(mote) = waiting.pop() {
        let next = |mote: u32| graph.neighbours(mote).get(written[mote as usize]).copied();
        if let Some(other) = next(mote).filter(|&other| next(other) == Some(mote)) {
            edges.push((mote.min(other), mote.max(other)));
            written[mote as usize] += 1;
            written[other as usize] += 1;
            waiting.extend([mote.max(other), mote.min(other)]);
        }
    }
    edges
}
