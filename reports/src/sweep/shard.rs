//! One of N balanced parts of a sweep.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

const MOST_SHARDS: u64 = 10_000;

/// Part K of N, written `K/N`, with K from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    number: u64,
    count: u64,
}

impl Shard {
    /// The whole sweep.
    pub const WHOLE: Self = Self { number: 1, count: 1 };

    pub(crate) fn number(self) -> u64 {
        self.number
    }

    pub(crate) fn count(self) -> u64 {
        self.count
    }

    /// The number of the shard that gets the run at `place`, when there are `self.count` shards.
    ///
    /// It is round-robin, with each round starting at a pseudo-random shard, so that no shard gets the costliest
    /// algorithm every time. Saved shards depend on this function: it is part of the results' format.
    pub(crate) fn owner_of(self, place: u64) -> u64 {
        let scrambled = (place / self.count).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        (place + ((scrambled * self.count) >> 32)) % self.count + 1
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text
            .split_once('/')
            .and_then(|(k, n)| k.trim().parse().ok().zip(n.trim().parse().ok()));
        match numbers {
            Some((_, count)) if count > MOST_SHARDS => {
                Err(format!("a sweep has at most {MOST_SHARDS} shards"))
            }
            Some((number, count)) if (1..=count).contains(&number) => Ok(Self { number, count }),
            _ => Err("expected K/N with K from 1 to N, as in 1/4".to_owned()),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

impl TryFrom<String> for Shard {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_get_equal_shares_of_every_algorithm() {
        let shard: Shard = "1/5".parse().unwrap();
        let mut runs = [[0; 5]; 5];
        for place in 0..1000 {
            runs[shard.owner_of(place) as usize - 1][place as usize % 5] += 1;
        }
        for share in runs {
            assert_eq!(share.iter().sum::<u32>(), 200);
            assert!(share.iter().all(|count| (36..=44).contains(count)), "{share:?}");
        }
    }

    #[test]
    fn shards_count_from_one() {
        for text in ["0/4", "5/4", "1/0", "3", "-1/2", "1/10001"] {
            assert!(text.parse::<Shard>().is_err(), "{text}");
        }
    }
}
