//! What the motes of a survey tell each other.

use crate::prelude::*;

/// The most motes in one survey.
pub(super) const MOST_MOTES: usize = 64;
/// As many as fit one answer.
pub(super) const CELLS_PER_PART: usize = 7;
/// The milliseconds from an order to the first probe, in which the order's own broadcasts die down.
pub(super) const LULL: u32 = 2000;
/// The milliseconds between probes.
pub(super) const PROBE_GAP: u32 = 20;

/// Drawn by a mote when it joins a survey. A reboot loses it, along with all that the mote has counted.
pub(super) type Ticket = u32;

/// What the writer wants done now.
#[message(kind = 153)]
pub struct Order {
    /// Drawn for each survey.
    pub(super) survey: u32,
    pub(super) writer: Id,
    pub(super) step: Step,
}

#[message]
pub(super) enum Step {
    /// Nobody has a turn. Like any order, it asks motes that are new to the survey to join.
    Listen,
    /// The mote with this ticket sends probes, under its place in the roster.
    Send { ticket: Ticket, place: u8, probes: u8 },
    /// It tells what it has heard, in the parts whose bits are set.
    Report { ticket: Ticket, parts: u16 },
}

#[message(kind = 154)]
pub enum Answer {
    Join { survey: u32, id: Id, ticket: Ticket },
    Sent { ticket: Ticket },
    Heard { ticket: Ticket, part: u8, cells: [Cell; CELLS_PER_PART] },
}

/// A probe. It is padded to a frame of 37 bytes, for which the radio models give their deliveries.
#[message(kind = 155)]
pub struct Sounding {
    pub(super) survey: u32,
    pub(super) place: u8,
    pub(super) number: u8,
    /// In dBm.
    pub(super) power: i8,
    pub(super) padding: [u8; 11],
}

/// What one mote has heard of another.
#[message]
pub struct Cell {
    pub(super) heard: u8,
    /// The mean, in tenths of a decibel; 0 where the medium has no signal levels.
    pub(super) path_loss: u16,
}
