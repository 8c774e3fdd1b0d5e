//! Whom a mote names in its packets. Being named is how a neighbour learns that it is heard.

use super::Note;
use crate::prelude::*;

/// As many addresses as fit behind a note, in every build.
pub(super) const MOST: usize = 11;
const _: () = assert!(1 + Note::SIZE + MOST * Address::SIZE <= Packet::CAPACITY);

#[state]
#[derive(Copy)]
struct Name {
    address: Address,
    until: Micros,
    /// Whether it has spoken to this mote, and not only been overheard.
    is_child: bool,
}

#[state]
pub(super) struct Names {
    /// Those that have spoken to this mote, and wait to be named.
    owed: Bounded<Address, MOST>,
    /// Motes that were heard lately, the latest last. A packet names as many of them as fit.
    lately: Bounded<Name, MOST>,
}

impl Names {
    pub(super) fn owe(&mut self, address: Address) {
        self.owed.refresh(address, |&owed| owed == address);
    }

    pub(super) fn owed(&self) -> usize {
        self.owed.len()
    }

    /// An old name would vouch for a link that may have failed since, so each is dropped at `until`.
    pub(super) fn note(&mut self, address: Address, until: Micros) {
        let is_child = self.lately.iter().any(|name| name.address == address && name.is_child);
        self.add(Name { address, until, is_child });
    }

    /// Moves up to `room` waiting motes to the names in use. They stay until `until`, since an answer may be repeated.
    pub(super) fn pay(&mut self, room: usize, until: Micros) {
        for _ in 0..room {
            let Some(address) = self.owed.pop() else { break };
            self.add(Name { address, until, is_child: true });
        }
    }

    /// The latest first. A mote that wants no more children names only those that it has.
    pub(super) fn list(&self, now: Micros, wants_more: bool) -> impl Iterator<Item = Address> {
        let is_listed = move |name: &&Name| now <= name.until && (wants_more || name.is_child);
        self.lately.iter().rev().filter(is_listed).map(|name| name.address)
    }

    fn add(&mut self, name: Name) {
        self.lately.refresh(name, |other| other.address == name.address);
    }
}
