//! Independent streams of random numbers from one seed.

use rand::{RngCore, SeedableRng};
use rand_xoshiro::SplitMix64;

/// The stream for one purpose. A setting that draws more from one leaves the others as they were.
pub fn stream(seed: u64, purpose: &str) -> SplitMix64 {
    SplitMix64::seed_from_u64(purpose.bytes().fold(seed, |seed, byte| mix(seed, byte.into())))
}

/// The draw of that number from a family of draws, without those before it.
pub(crate) fn mix(family: u64, number: u64) -> u64 {
    let start = SplitMix64::seed_from_u64(family).next_u64();
    SplitMix64::seed_from_u64(start ^ number).next_u64()
}

/// Scales 64 random bits to `0..bound`.
#[inline(always)]
pub(crate) fn below(bits: u64, bound: u64) -> u64 {
    ((u128::from(bits) * u128::from(bound)) >> 64) as u64
}
