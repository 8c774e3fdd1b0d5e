//! Constants and units of the IEEE 802.15.4 physical layer at 2.4 GHz. Times are in microseconds.

use std::ops::RangeInclusive;

/// One byte at 250 kbit/s.
pub(crate) const BYTE_TIME: u64 = 32;
/// The preamble, the start delimiter and the length byte.
const PREAMBLE_BYTES: usize = 6;
/// The switch between listening and sending, in either direction.
pub const TURNAROUND: u64 = 192;
/// How long a clear-channel assessment listens.
pub const ASSESSMENT: u64 = 128;
/// The channels of the band.
pub const CHANNELS: RangeInclusive<u8> = 11..=26;
/// The one that radios boot on.
pub const DEFAULT_CHANNEL: u8 = 26;

/// How long a frame of `bytes`, checksum included, is on the air.
pub const fn airtime(bytes: usize) -> u64 {
    (PREAMBLE_BYTES + bytes) as u64 * BYTE_TIME
}

/// Turns dBm into mW, or dB into a ratio.
pub(crate) fn from_decibels(decibels: f64) -> f64 {
    libm::exp(decibels * (std::f64::consts::LN_10 / 10.0))
}

/// Turns mW into dBm, or a ratio into dB.
pub(crate) fn to_decibels(ratio: f64) -> f64 {
    10.0 * libm::log10(ratio)
}

/// Gains that follow distance, or that change, are kept to a sixteenth of a decibel.
pub(crate) const GAIN_STEPS_PER_DB: usize = 16;
