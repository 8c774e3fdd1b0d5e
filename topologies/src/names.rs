//! Many short strings in one allocation.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashMap, HashTable};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Names {
    text: String,
    ends: Vec<usize>,
}

impl Names {
    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    pub(crate) fn get(&self, index: u32) -> Option<&str> {
        let end = *self.ends.get(index as usize)?;
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous as usize]);
        Some(&self.text[start..end])
    }

    pub(crate) fn push(&mut self, name: &str) {
        self.text.push_str(name);
        self.ends.push(self.text.len());
    }
}

/// Numbers distinct names in the order of their first appearance.
#[derive(Default)]
pub(crate) struct Interner {
    pub(crate) names: Names,
    /// One more than the index of each small number, or 0. Most files number their motes, and this spares the hashing.
    by_number: Vec<u32>,
    /// Short names are held in the table itself, which spares two cache misses on each look-up.
    by_bytes: HashMap<[u8; SHORT], u32>,
    by_text: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

impl Interner {
    #[inline]
    pub(crate) fn find(&self, name: &str) -> Option<u32> {
        if let Some(number) = small_number(name) {
            return self.by_number.get(number)?.checked_sub(1);
        }
        let is_same = |&index: &u32| self.names.get(index) == Some(name);
        match padded(name) {
            Some(bytes) => self.by_bytes.get(&bytes).copied(),
            None => self.by_text.find(self.hasher.hash_one(name), is_same).copied(),
        }
    }

    /// Adds a name that [`Self::find`] does not know.
    pub(crate) fn add(&mut self, name: &str) -> u32 {
        let index = self.names.len() as u32;
        self.names.push(name);
        if let Some(number) = small_number(name) {
            if number >= self.by_number.len() {
                self.by_number.resize(number + 1, 0);
            }
            self.by_number[number] = index + 1;
        } else if let Some(bytes) = padded(name) {
            self.by_bytes.insert(bytes, index);
        } else {
            let hash =
                |&index: &u32| self.hasher.hash_one(self.names.get(index).unwrap_or_default());
            self.by_text.insert_unique(hash(&index), index, hash);
        }
        index
    }
}

pub(crate) fn count_distinct(mut ids: Vec<u64>) -> usize {
    ids.sort_unstable();
    ids.dedup();
    ids.len()
}

/// The value of up to seven digits with no leading zero, so that each value has one spelling.
#[inline]
fn small_number(name: &str) -> Option<usize> {
    let digits = name.as_bytes();
    if !matches!(digits, [_] | [b'1'..=b'9', ..]) || digits.len() > 7 {
        return None;
    }
    digits.iter().try_fold(0, |value, digit| {
        digit.is_ascii_digit().then(|| value * 10 + usize::from(digit - b'0'))
    })
}

const SHORT: usize = 12;

/// A short name, filled up with a byte that UTF-8 never uses.
#[inline]
fn padded(name: &str) -> Option<[u8; SHORT]> {
    let mut bytes = [0xff; SHORT];
    bytes.get_mut(..name.len())?.copy_from_slice(name.as_bytes());
    Some(bytes)
}
