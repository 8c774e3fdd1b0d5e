//! Keeps a value and its version in the store, whenever the power fails.
//!
//! The first slot holds a seal, and two banks follow it. A save fills the bank that is not in use,
//! and then writes the seal, which names that bank and holds its checksum.

use core::marker::PhantomData;

use super::versioned::Versioned;
use crate::net::frame::checksum;
use crate::prelude::*;

const SLOTS: usize = STORE_SLOTS as usize;

/// A version, and then the value's fields.
type Bank = [[u8; 4]; SLOTS / 2];

#[interface]
pub trait Keep<V: Message> {
    /// What an earlier life saved last. Only the first call gives it.
    #[command]
    fn load() -> Option<Versioned<V>>;
    /// It must come after the first `load`.
    #[command]
    fn save(versioned: Versioned<V>);
}

#[state]
pub struct Keeper<V, const FIRST: u8> {
    /// A checksum of its slots as it left them, once it has looked at them.
    left: Option<u16>,
    value: PhantomData<V>,
}

impl<V: Message, const FIRST: u8> Keeper<V, FIRST> {
    const BANK_SLOTS: u8 = 1 + V::SIZE.div_ceil(4) as u8;
    const SLOTS: u8 = 1 + 2 * Self::BANK_SLOTS;

    const fn slots() -> Resource {
        assert!(
            FIRST as usize + Self::SLOTS as usize <= SLOTS,
            "a stored value takes 3 slots and 2 more for every 4 bytes, and must end by slot 15; \
             start at a lower slot, or make the value smaller"
        );
        Resource::Slots { first: FIRST, count: Self::SLOTS }
    }

    /// The slots of the bank that a seal's lowest bit names.
    fn slots_of(seal: u32) -> impl Iterator<Item = u8> {
        let first = FIRST + 1 + (seal & 1) as u8 * Self::BANK_SLOTS;
        first..first + Self::BANK_SLOTS
    }

    /// The seal holds the message's kind too, so that another type's value is not taken for this one's.
    fn seal(bank: &Bank, side: u32) -> u32 {
        let [low, high] = checksum(bank.as_flattened());
        u32::from_le_bytes([side as u8, V::KIND, low, high])
    }
}

#[component(provides(keep: Keep<V>), uses(store: Store, probe: Probe), owns(Self::slots()))]
impl<V: Message, const FIRST: u8> Keeper<V, FIRST> {
    #[command(keep)]
    fn load(&mut self) -> Option<Versioned<V>> {
        if self.left.is_some() {
            return None;
        }
        self.left = Some(self.footprint());
        let (seal, mut bank) = (self.store().load(FIRST)?, Bank::default());
        for (word, slot) in bank.iter_mut().zip(Keeper::<V, FIRST>::slots_of(seal)) {
            *word = self.store().load(slot).unwrap_or(0).to_le_bytes();
        }
        if seal != Keeper::<V, FIRST>::seal(&bank, seal & 1) {
            self.probe().assumption_broken("nothing else writes to the slots of a stored value");
            return None;
        }
        let bytes = &mut bank.as_flattened();
        Some(Versioned { version: u32::decode(bytes)?, value: V::decode(bytes)? })
    }

    #[command(keep)]
    fn save(&mut self, versioned: Versioned<V>) {
        self.check_slots();
        if self.write(versioned).is_err() {
            self.probe().assumption_broken("the store takes every value");
        }
        self.left = Some(self.footprint());
    }

    fn write(&mut self, Versioned { version, value }: Versioned<V>) -> Result<(), Error> {
        let (mut bytes, mut bank) = (Packet::default(), Bank::default());
        bytes.push(&version);
        bytes.push(&value);
        bank.as_flattened_mut()[..bytes.len()].copy_from_slice(&bytes);
        let side = self.store().load(FIRST).map_or(0, |seal| !seal & 1);
        for (word, slot) in bank.into_iter().zip(Keeper::<V, FIRST>::slots_of(side)) {
            self.store().save(slot, u32::from_le_bytes(word))?;
        }
        self.store().save(FIRST, Keeper::<V, FIRST>::seal(&bank, side))
    }

    /// The compiler cannot see a `save` of a component that does not declare its slots.
    fn check_slots(&mut self) {
        let last = FIRST + Keeper::<V, FIRST>::SLOTS - 1;
        assert!(
            Some(self.footprint()) == self.left,
            "slots {FIRST} to {last} hold `{}`, but another component has written there",
            V::NAME
        );
    }

    fn footprint(&mut self) -> u16 {
        let mut words = [[0; 5]; SLOTS];
        for (word, slot) in words.iter_mut().zip(FIRST..FIRST + Keeper::<V, FIRST>::SLOTS) {
            if let Some(value) = self.store().load(slot) {
                let [a, b, c, d] = value.to_le_bytes();
                *word = [1, a, b, c, d];
            }
        }
        u16::from_le_bytes(checksum(words.as_flattened()))
    }
}
