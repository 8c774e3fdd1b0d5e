//! What a mote knows of a neighbour's route, and of the link to it.

use crate::prelude::*;

/// The cost of one transmission.
pub(super) const TRANSMISSION: u16 = 10;

/// A gap counts as at most this many lost adverts, since their sender may have rebooted.
const MOST_MISSED: u8 = 4;

/// A way to the sink.
#[message]
pub struct Path {
    /// The expected transmissions, in units of [`TRANSMISSION`].
    pub(super) cost: u16,
    pub(super) hops: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Neighbour {
    pub address: Address,
    pub path: Option<Path>,
    /// A moving average of how often a packet got through, where `u16::MAX` is always.
    quality: u16,
    last_advert: u8,
}

impl Neighbour {
    /// Until more is known, the signal's strength stands for the link's quality.
    pub(super) fn new(from: Origin, advert: u8, path: Option<Path>) -> Self {
        let quality = if from.is_strong() { u16::MAX } else { u16::MAX / 4 };
        Self { address: from.address, path, quality, last_advert: advert }
    }

    /// Adverts are numbered, so a gap shows losses.
    pub(super) fn heard(&mut self, advert: u8, path: Option<Path>) {
        let missed = advert.wrapping_sub(self.last_advert).saturating_sub(1);
        (0..missed.min(MOST_MISSED)).for_each(|_| self.observe(false));
        self.observe(true);
        (self.last_advert, self.path) = (advert, path);
    }

    pub(super) fn observe(&mut self, got_through: bool) {
        let gain = if got_through { u16::MAX.div_ceil(8) } else { 0 };
        self.quality = self.quality - self.quality.div_ceil(8) + gain;
    }

    /// The way to the sink through it, unless it has none or the cost overflows.
    pub(super) fn onward(&self) -> Option<Path> {
        let Path { cost, hops } = self.path?;
        let link =
            (u32::from(TRANSMISSION) * u32::from(u16::MAX)).checked_div(self.quality.into())?;
        Some(Path { cost: cost.checked_add(link.try_into().ok()?)?, hops: hops.checked_add(1)? })
    }

    pub(super) fn cost(&self) -> u16 {
        self.onward().map_or(u16::MAX, |path| path.cost)
    }
}
