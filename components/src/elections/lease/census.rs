//! Counts a mote's neighbours and children, however many they are, without a table.

use super::timing::Times;
use crate::prelude::*;

/// In half periods: how long a child is remembered. One that has not got a report through by then doubts its parent.
const CHILDREN_LAST: Micros = 17;
/// In half periods: the longest time between a child's reports, if none is lost.
const REPORTS_COME: Micros = 7;

/// Addresses that share their low bits count as one.
#[state]
#[derive(Copy)]
pub(super) struct Addresses(u128);

impl Addresses {
    fn bit(address: Address) -> u128 {
        1 << (address % 128)
    }

    pub(super) fn insert(&mut self, address: Address) {
        self.0 |= Self::bit(address);
    }

    pub(super) fn count(self) -> u8 {
        self.0.count_ones() as u8
    }
}

/// The motes that take this one for their parent.
#[state]
pub(super) struct Children {
    /// The children heard since `turned_at`, and those of the span before. Dropping the older set forgets silent ones.
    heard: [Addresses; 2],
    turned_at: Micros,
    /// Until when the child that was heard last may rely on this mote.
    until: Micros,
}

impl Children {
    pub(super) fn insert(&mut self, address: Address, now: Micros, times: Times) {
        if now >= self.turned_at + times.halves(CHILDREN_LAST) {
            let older = if now < self.until { self.heard[0] } else { Addresses::default() };
            (self.heard, self.turned_at) = ([Addresses::default(), older], now);
        }
        self.heard[0].insert(address);
        self.until = now + times.halves(CHILDREN_LAST);
    }

    /// This also removes any child that shares the address's bit. That one then misses a heartbeat, and asks again.
    pub(super) fn remove(&mut self, address: Address) {
        self.heard = self.heard.map(|heard| Addresses(heard.0 & !Addresses::bit(address)));
    }

    pub(super) fn contains(&self, address: Address) -> bool {
        self.all().0 & Addresses::bit(address) != 0
    }

    pub(super) fn count(&self, now: Micros) -> u8 {
        if now < self.until { self.all().count() } else { 0 }
    }

    /// Whether some child has reported within [`REPORTS_COME`].
    pub(super) fn has_reported(&self, now: Micros, times: Times) -> bool {
        self.count(now + times.halves(CHILDREN_LAST - REPORTS_COME)) > 0
    }

    fn all(&self) -> Addresses {
        Addresses(self.heard[0].0 | self.heard[1].0)
    }
}
