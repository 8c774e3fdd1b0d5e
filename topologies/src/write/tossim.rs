//! TOSSIM's `gain` and `noise` lines. Every mote gets a `noise` line, so those with no links are kept.

use std::io::{self, Write};

use crate::read::FORMAT_VERSION;
use crate::{DEFAULT_NOISE_FLOOR, LINK_MARGIN, Topology};

/// For a link that has no gain. TinyOS's tutorial uses it for a good link.
const GOOD_GAIN: f64 = -54.0;

pub(crate) fn write(topology: &Topology, out: &mut dyn Write) -> io::Result<()> {
    let motes = topology.two_way().motes();
    let ids = topology.own_ids().unwrap_or_else(|| motes.clone().map(|mote| mote + 1).collect());
    let floor = |mote| topology.noise_floor(mote).unwrap_or(DEFAULT_NOISE_FLOOR);
    writeln!(out, "# motenet_format {FORMAT_VERSION}")?;
    if topology.has_names() {
        for mote in motes.clone() {
            writeln!(out, "# mote {} is {:?}", ids[mote as usize], topology.name(mote))?;
        }
    }
    for mote in motes {
        writeln!(out, "noise\t{}\t{:?}\t0.0", ids[mote as usize], floor(mote))?;
    }
    topology.each_entry(false, &mut |entry| {
        if entry.properties.loss == Some(1.0) {
            return Ok(());
        }
        let mut gain = entry.properties.gain.unwrap_or(GOOD_GAIN);
        // A link that counts in spite of its gain must still count without its loss.
        if topology.reaches(entry.from, entry.to) {
            gain = gain.max(floor(entry.to) + LINK_MARGIN);
        }
        writeln!(out, "gain\t{}\t{}\t{gain:?}", ids[entry.from as usize], ids[entry.to as usize])
    })
}
