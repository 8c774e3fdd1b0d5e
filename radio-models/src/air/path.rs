//! One direction between two motes.

use super::receiver::{Physics, Receiver};
use crate::Loss;
use crate::phy::from_decibels;

/// Keeps sums of powers finite, whatever a file says.
const LOUDEST_GAIN: f64 = 100.0;

/// How the frames of one mote reach another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Path {
    /// The sender.
    pub from: u32,
    /// The receiver.
    pub to: u32,
    /// In dB: what arrives, in dBm, of a frame sent at 0 dBm.
    pub gain: f64,
    /// The chance of losing a frame whatever its SINR.
    pub loss: f64,
    /// False if frames on it only interfere.
    pub carries: bool,
}

impl Path {
    /// Far above any usual noise, and loud enough for carrier sense.
    pub const STRONG_GAIN: f64 = -60.0;

    /// One that carries frames, and has no loss of its own.
    pub(crate) fn new(from: u32, to: u32, gain: f64) -> Self {
        Path { from, to, gain, loss: 0.0, carries: true }
    }

    /// Such a path with [`Self::STRONG_GAIN`].
    pub(crate) fn strong(from: u32, to: u32) -> Self {
        Path::new(from, to, Path::STRONG_GAIN)
    }
}

/// What faults have done to a path. The default leaves it as it was made.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Alteration {
    /// Whether nothing crosses it.
    pub is_cut: bool,
    /// A loss in place of its own.
    pub loss: Option<f64>,
    /// A gain in place of its own, in dB.
    pub gain: Option<f64>,
}

/// How strongly a frame arrived.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Signal {
    /// Its power at the receiver.
    pub dbm: i8,
    /// Whole decibels above the receiver's noise floor, rounded down.
    pub margin: i8,
}

impl Signal {
    /// This signal of a frame sent at 0 dBm, for one sent at `dbm`.
    #[inline(always)]
    pub(super) fn sent_at(self, dbm: i8) -> Self {
        match dbm {
            0 => self,
            _ => {
                Self { dbm: self.dbm.saturating_add(dbm), margin: self.margin.saturating_add(dbm) }
            }
        }
    }
}

/// A path as its sender keeps it, with the fate of the frame now on it.
#[derive(Clone)]
pub(super) struct Listener {
    pub(crate) mote: u32,
    pub(crate) gain: f32,
    pub(crate) loss: f32,
    /// The milliwatts that the frame adds at the receiver.
    pub(crate) arriving: f32,
    /// What arrives of a frame sent at 0 dBm.
    pub(crate) signal: Signal,
    pub(crate) carries: bool,
    pub(crate) is_up: bool,
    pub(crate) lost: Option<Loss>,
}

impl Listener {
    pub(crate) fn new(path: Path, floor: f64) -> Self {
        // Decimals exactly 6.00 apart may be slightly closer in binary.
        let margin = (path.gain - floor + 1e-9).floor() as i8;
        Listener {
            mote: path.to,
            gain: from_decibels(path.gain.min(LOUDEST_GAIN)) as f32,
            loss: path.loss as f32,
            arriving: 0.0,
            signal: Signal { dbm: path.gain.round() as i8, margin },
            carries: path.carries,
            is_up: true,
            lost: None,
        }
    }

    #[inline(always)]
    pub(crate) fn withdraw(
        &mut self,
        receiver: &mut Receiver,
        physics: &Physics,
        now: u64,
        sender: u32,
    ) -> Option<f32> {
        let arriving = std::mem::take(&mut self.arriving);
        if arriving > 0.0 { receiver.remove(physics, now, sender, arriving) } else { None }
    }
}
