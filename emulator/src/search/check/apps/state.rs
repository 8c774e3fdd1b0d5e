//! The state of a whole network, and the packed form in which a search stores it.

use motenet_components::prelude::Micros;

use super::options::Faults;
use super::store::{pack, unpack};

/// Every mote's local state, and the messages in flight. Both are numbers in the tables.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct GlobalState {
    /// Always 0 where no mote has a clock.
    pub(crate) now: Micros,
    /// Those that may still happen.
    pub(crate) faults: Faults,
    pub(crate) locals: Vec<u32>,
    /// Messages by receiver and lane. In one lane the oldest is first, unless they may overtake
    /// each other: then the lowest number is.
    pub(crate) flight: Vec<u32>,
}

impl GlobalState {
    #[inline]
    pub(crate) fn pack(&self, bytes: &mut Vec<u8>) {
        let Faults { losses, duplicates, crashes, partitions, .. } = self.faults;
        pack(self.now, bytes);
        pack(u32::from_le_bytes([losses, duplicates, crashes, partitions]).into(), bytes);
        self.locals.iter().for_each(|&number| pack(number.into(), bytes));
        self.flight.iter().for_each(|&number| pack(number.into(), bytes));
    }

    pub(crate) fn time_of(packed: &[u8]) -> Micros {
        unpack(packed).next().unwrap_or_default()
    }

    /// Overwrites a state of the same search.
    #[inline]
    pub(crate) fn unpack(&mut self, bytes: &[u8]) {
        let mut numbers = unpack(bytes);
        self.now = numbers.next().unwrap_or_default();
        let [losses, duplicates, crashes, partitions, ..] =
            numbers.next().unwrap_or_default().to_le_bytes();
        self.faults = Faults { losses, duplicates, crashes, partitions, ..self.faults };
        self.locals.iter_mut().zip(&mut numbers).for_each(|(local, number)| *local = number as u32);
        self.flight.clear();
        self.flight.extend(numbers.map(|number| number as u32));
    }

    /// As `clone_from`, but it keeps its buffers.
    #[inline]
    pub(crate) fn copy(&mut self, other: &Self) {
        (self.now, self.faults) = (other.now, other.faults);
        self.locals.clone_from(&other.locals);
        self.flight.clone_from(&other.flight);
    }
}
