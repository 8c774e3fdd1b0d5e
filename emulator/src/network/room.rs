//! Whether a network fits the tables of a board.

use std::collections::BTreeMap;

use motenet_components::model::{BOARD_PORTS, BOARD_QUEUE, Description, LARGEST_TABLE};
use motenet_components::net::ReliableLink;

use super::Layout;
use crate::error::refuse;
use crate::{Error, Scenario};

/// The largest tables that any mote of a run has needed.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sizes {
    neighbours: u32,
    queue: u32,
}

impl Sizes {
    pub(crate) fn grown_for(self, link: &ReliableLink) -> Self {
        Self {
            neighbours: self.neighbours.max(link.open_ports().into()),
            queue: self.queue.max(link.queue_size()),
        }
    }

    /// Those that the default image lacks, by the variables that set them.
    pub(crate) fn beyond_default(self) -> BTreeMap<&'static str, u32> {
        [
            ("MOTENET_NEIGHBOURS", self.neighbours, BOARD_PORTS),
            ("MOTENET_QUEUE", self.queue, BOARD_QUEUE),
        ]
        .into_iter()
        .filter(|&(_, size, default)| size as usize > default)
        .map(|(variable, size, _)| (variable, size))
        .collect()
    }
}

/// Whether an app is given a port for each neighbour. Others use none, or choose among them.
pub(crate) fn is_told_its_neighbours(app: &Description) -> bool {
    (app.uses("Link") || app.uses("Network")) && !app.uses("Connections")
}

/// Refuses if one of `motes` would need more ports than a board has: `--neighbours`, or the usual number.
pub(crate) fn check_room(
    scenario: &Scenario,
    layout: &Layout,
    app: &Description,
    motes: impl IntoIterator<Item = u32>,
) -> Result<(), Error> {
    let room = scenario.neighbours.map_or(BOARD_PORTS, usize::from);
    if !(1..=LARGEST_TABLE).contains(&room) {
        refuse!(Setting, "--neighbours takes a number from 1 to {LARGEST_TABLE}");
    }
    let degrees = motes.into_iter().map(|mote| (layout.peers(mote).len(), mote));
    let most = degrees.max().filter(|&(degree, _)| degree > room && is_told_its_neighbours(app));
    let Some((degree, mote)) = most else { return Ok(()) };
    let cure = match degree {
        ..=LARGEST_TABLE => format!(
            "unless it is built with MOTENET_NEIGHBOURS={degree}; --neighbours {degree} says so"
        ),
        _ => format!("and cannot be built for more than {LARGEST_TABLE}"),
    };
    let name = layout.name(mote);
    refuse!(
        Unsuitable,
        "mote {name} has {degree} neighbours, and a board has room for {room}, {cure}"
    )
}
