//! Strings of bytes, each kept once and numbered: the packed states that a search has met.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

#[derive(Default)]
pub(super) struct Store {
    bytes: Vec<u8>,
    ends: Vec<usize>,
    /// Each one's hash and number. With the hash at hand, growing the table reads no string.
    numbers: HashTable<(u32, u32)>,
}

impl Store {
    pub(crate) fn len(&self) -> u32 {
        self.ends.len() as u32
    }

    /// The memory that it takes. While the hash table grows, the old one lives beside the new.
    pub(crate) fn bytes(&self) -> usize {
        self.bytes.len() + size_of_val(&self.ends[..]) + 24 * self.ends.len()
    }

    pub(crate) fn clear(&mut self) {
        self.bytes.clear();
        self.ends.clear();
        self.numbers.clear();
    }

    #[inline]
    pub(crate) fn hash(string: &[u8]) -> u32 {
        FxBuildHasher.hash_one(string) as u32
    }

    #[inline]
    pub(crate) fn get(&self, number: u32) -> &[u8] {
        let start = number.checked_sub(1).map_or(0, |previous| self.ends[previous as usize]);
        &self.bytes[start..self.ends[number as usize]]
    }

    #[inline]
    pub(crate) fn find(&self, string: &[u8], hash: u32) -> Option<u32> {
        let is_same = |&(other, number): &(u32, u32)| other == hash && self.get(number) == string;
        self.numbers.find(widen(hash), is_same).map(|&(_, number)| number)
    }

    /// Adds a string that is not there yet, and returns its number.
    #[inline]
    pub(crate) fn insert(&mut self, string: &[u8], hash: u32) -> u32 {
        let number = self.len();
        self.bytes.extend_from_slice(string);
        self.ends.push(self.bytes.len());
        self.numbers.insert_unique(widen(hash), (hash, number), |&(hash, _)| widen(hash));
        number
    }
}

/// Spreads a hash over 64 bits, since the table uses both the lowest and the highest.
#[inline]
fn widen(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// Appends a number, seven bits to a byte.
#[inline]
pub(super) fn pack(mut number: u64, bytes: &mut Vec<u8>) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

/// The numbers that [`pack`] has written.
#[inline]
pub(super) fn unpack(bytes: &[u8]) -> impl Iterator<Item = u64> {
    let mut bytes = bytes.iter();
    std::iter::from_fn(move || {
        let (mut number, mut shift) = (0, 0);
        loop {
            let byte = bytes.next()?;
            number |= u64::from(byte & 0x7f) << shift;
            if *byte < 0x80 {
                return Some(number);
            }
            shift += 7;
        }
    })
}
