//! Every state that one mote can start in.

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

use crate::run::stabilize::system::System;
use crate::search::check::meter::{Meter, OutOfMemory};
use crate::search::check::odometer::Odometer;

/// A mote's states as bytes, numbered from 0.
pub(super) struct Domain {
    bytes: Vec<u8>,
    width: usize,
    numbers: HashTable<u32>,
}

impl Domain {
    pub(crate) fn list(
        system: &mut dyn System,
        mote: u32,
        ids: &[u32],
        meter: &mut Meter,
    ) -> Result<Self, OutOfMemory> {
        let mut domain = Self { bytes: Vec::new(), width: 0, numbers: HashTable::new() };
        let (mut odometer, mut state) = (Odometer::new(ids), Vec::new());
        loop {
            system.scramble(mote, &mut odometer);
            system.save(mote, &mut state);
            domain.width = state.len();
            if domain.number(&state).is_none() {
                // The most that an entry of the hash table takes, which is while the table doubles.
                meter.charge(4 * size_of::<u32>())?;
                meter.reserve(&mut domain.bytes, state.len())?;
                domain.bytes.extend_from_slice(&state);
                let Self { bytes, width, numbers } = &mut domain;
                let hash = |&number: &u32| hash(&bytes[number as usize * *width..][..*width]);
                let number = numbers.len() as u32;
                numbers.insert_unique(hash(&number), number, hash);
            }
            if !odometer.advance() {
                return Ok(domain);
            }
        }
    }

    /// The decimal logarithm of the size, without listing the states.
    pub(crate) fn magnitude(system: &mut dyn System, mote: u32, ids: &[u32]) -> f64 {
        let mut odometer = Odometer::new(ids);
        system.scramble(mote, &mut odometer);
        odometer.counts().map(|count| f64::from(count).log10()).sum()
    }

    pub(crate) fn len(&self) -> u32 {
        self.numbers.len() as u32
    }

    pub(crate) fn state(&self, number: u32) -> &[u8] {
        &self.bytes[number as usize * self.width..][..self.width]
    }

    pub(crate) fn number(&self, state: &[u8]) -> Option<u32> {
        self.numbers.find(hash(state), |&number| self.state(number) == state).copied()
    }
}

fn hash(state: &[u8]) -> u64 {
    FxBuildHasher.hash_one(state)
}

/// The ids of `owned`, and one that no mote has. It is larger than all of them if such an id
/// exists.
pub(super) fn with_phantom(owned: &[u32]) -> Vec<u32> {
    let above = owned.iter().max().and_then(|largest| largest.checked_add(1));
    let phantom = above.or_else(|| (0..u32::MAX).rev().find(|id| !owned.contains(id)));
    owned.iter().copied().chain(phantom).collect()
}
