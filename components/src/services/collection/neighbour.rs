//! What a mote knows of a neighbour's route, and of the link to it.

use crate::net::{LinkEstimate, ONE_MISS};
use crate::prelude::*;

/// The cost of one transmission.
pub(super) const TRANSMISSION: u16 = 10;

/// A gap counts as at most this many lost adverts, since their sender may have rebooted.
const MOST_MISSED: u8 = 4;
/// A faint link starts as if it had lost so many adverts.
const FAINT_MISSES: u16 = 12;
/// A neighbour is not given up before so many packets in a row have gone unanswered.
const FEWEST_UNANSWERED: u16 = 64;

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
    /// Inbound, a try is a numbered advert. Outbound, it is a packet and its receipt, and so includes the way back.
    pub link: LinkEstimate,
    last_advert: u8,
}

impl Neighbour {
    /// Until more is known, the signal's strength stands for the link's quality.
    pub(super) fn new(from: Origin, advert: u8, path: Option<Path>) -> Self {
        let mut link = LinkEstimate::default();
        link.inbound.hit_after(if LinkEstimate::is_promising(from) { 0 } else { FAINT_MISSES });
        Self { address: from.address, path, link, last_advert: advert }
    }

    /// Adverts are numbered, so a gap shows losses.
    pub(super) fn heard(&mut self, advert: u8, path: Option<Path>) {
        let missed = advert.wrapping_sub(self.last_advert).saturating_sub(1);
        self.link.inbound.hit_after(missed.min(MOST_MISSED).into());
        self.link.outbound.fade();
        (self.last_advert, self.path) = (advert, path);
    }

    /// The way to the sink through it, unless it has none, is gone, or the cost overflows.
    pub(super) fn onward(&self) -> Option<Path> {
        let LinkEstimate { inbound, outbound } = self.link;
        let Path { cost, hops } =
            self.path.filter(|_| outbound.missed() < outbound.limit(FEWEST_UNANSWERED))?;
        // The present run of unanswered packets adds to the cost at once, since the neighbour may have crashed.
        let misses =
            outbound.mean().or(inbound.mean())? + u32::from(outbound.missed()) * ONE_MISS / 3;
        let link = u32::from(TRANSMISSION) * (ONE_MISS + misses) / ONE_MISS;
        Some(Path { cost: cost.checked_add(link.try_into().ok()?)?, hops: hops.checked_add(1)? })
    }

    pub(super) fn cost(&self) -> u16 {
        self.onward().map_or(u16::MAX, |path| path.cost)
    }
}
