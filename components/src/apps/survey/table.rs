//! The writer's roster, and what each mote on it has reported.

use core::fmt;

use super::messages::{CELLS_PER_PART, Cell, MOST_MOTES, Ticket};
use crate::prelude::*;

/// One mote that has answered the roll call.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Entry {
    pub id: Id,
    pub ticket: Ticket,
    pub is_left_out: bool,
    /// A bit for each part of its report that has come.
    parts: u16,
    /// By the sender's place.
    heard: Bounded<Cell, MOST_MOTES>,
}

impl Entry {
    pub(super) fn new(id: Id, ticket: Ticket) -> Self {
        let mut entry = Self { id, ticket, ..Self::default() };
        while entry.heard.push(Cell::default()).is_ok() {}
        entry
    }

    /// Notes a part of its report, and says whether that is new.
    pub(super) fn note(&mut self, part: u8, cells: &[Cell]) -> bool {
        let before = self.parts;
        if let Some(room) = self.heard.chunks_mut(CELLS_PER_PART).nth(part.into()) {
            room.copy_from_slice(&cells[..room.len()]);
            self.parts |= 1 << part;
        }
        self.parts != before
    }

    /// A bit for each part that its report on so many places still lacks.
    pub(super) fn missing_parts(&self, places: usize) -> u16 {
        !self.parts & ((1 << places.div_ceil(CELLS_PER_PART)) - 1)
    }
}

/// A line of the CSV.
pub(super) struct Row {
    from: Id,
    to: Id,
    cell: Cell,
    probes: u8,
}

impl Row {
    pub(super) const HEADER: &str = "from,to,prr,gain";

    /// For the places `from` and `to`, if both motes count and the one has heard the other.
    pub(super) fn of(roster: &[Entry], [from, to]: [usize; 2], probes: u8) -> Option<Self> {
        let (sender, receiver) = (&roster[from], &roster[to]);
        let cell = receiver.heard[from];
        let is_link = cell.heard > 0 && !sender.is_left_out && !receiver.is_left_out;
        is_link.then_some(Self { from: sender.id, to: receiver.id, cell, probes })
    }
}

/// In whole numbers, since formatting a float takes much of a board's flash.
impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { from, to, cell: Cell { heard, path_loss }, probes } = *self;
        let share = 1000 * u32::from(heard.min(probes)) / u32::from(probes);
        write!(f, "{from},{to},{}.{:03},", share / 1000, share % 1000)?;
        if path_loss == 0 { Ok(()) } else { write!(f, "-{}.{}", path_loss / 10, path_loss % 10) }
    }
}

/// The pair of places that is written after this one. All pairs among some motes come before any with
/// a further mote, so that a capture which is cut short lacks rows of only one mote that it names.
pub(super) fn next_pair([from, to]: [usize; 2]) -> [usize; 2] {
    match from < to {
        true => [to, from],
        false if to + 1 < from => [to + 1, from],
        false => [0, from + 1],
    }
}
