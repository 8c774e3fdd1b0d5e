//! How well a link works in each direction. Discovery, `lease`, collection and the rule sets all judge by this.
//!
//! As in TinyOS's link estimation exchange protocol, a mote measures what comes in. It learns what
//! goes out only from its neighbours: from their answers, or from the addresses at the end of their packets.

use crate::prelude::*;

/// One miss, in the units of a [`Direction`]'s mean.
pub const ONE_MISS: u32 = 256;
/// The mean is over about this many successes.
const MEMORY: u8 = 16;
/// A new link counts as having had this many successes, so that one unlucky start does not condemn it.
const BENEFIT_OF_DOUBT: u8 = 3;

/// What a mote knows of the link to one neighbour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct LinkEstimate {
    /// From the neighbour.
    pub inbound: Direction,
    /// To the neighbour.
    pub outbound: Direction,
}

impl LinkEstimate {
    /// Whether a signal is strong enough to be worth making a link. It says nothing of the way back.
    pub fn is_promising(from: Origin) -> bool {
        from.margin >= 6
    }

    /// Whether it is strong enough to keep one. With the same threshold, a fading link would come and go.
    pub fn is_bearable(from: Origin) -> bool {
        from.margin >= 2
    }
}

/// How many tries fail before one gets through. Its user says what a try is: a hello that is due, or a question.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Direction {
    /// The tries that have failed since the last success.
    missed: u16,
    /// Of such runs, in [`ONE_MISS`].
    mean: u16,
    /// How many runs the mean rests on.
    samples: u8,
}

impl Direction {
    /// One that has long lost nothing.
    pub const PERFECT: Self = Self { missed: 0, mean: 0, samples: MEMORY - BENEFIT_OF_DOUBT };
    /// The highest [`Self::limit`]. It is enough for a link that loses 95%, and bounds the harm of a corrupt mean.
    pub const MOST_MISSES: u16 = 640;

    /// A try has failed.
    pub fn miss(&mut self) {
        self.missed = self.missed.saturating_add(1);
    }

    /// A try has got through.
    pub fn hit(&mut self) {
        self.hit_after(self.missed);
    }

    /// A try has got through, after so many that its user counted. More than the limit were an outage.
    pub fn hit_after(&mut self, missed: u16) {
        let sample = i32::from(missed.min(self.limit(40)).min(255)) * ONE_MISS as i32;
        self.samples = self.samples.saturating_add(1).min(MEMORY - BENEFIT_OF_DOUBT);
        let (mean, weight) = (i32::from(self.mean), i32::from(self.samples + BENEFIT_OF_DOUBT));
        (self.mean, self.missed) = ((mean + (sample - mean).div_euclid(weight)) as u16, 0);
    }

    /// Lets what was measured count for less, where the link is no longer tried.
    pub fn fade(&mut self) {
        (self.missed, self.samples) = (self.missed / 2, self.samples.saturating_sub(1));
    }

    /// The tries that have failed since the last success.
    pub fn missed(self) -> u16 {
        self.missed
    }

    /// The misses to expect before a success, in [`ONE_MISS`]. None until there has been one.
    pub fn mean(self) -> Option<u32> {
        (self.samples > 0).then_some(self.mean.into())
    }

    /// After so many misses in a row the link counts as gone, and never after fewer than `least`.
    /// Whatever the loss, chance makes about one run in a billion that long.
    pub fn limit(self, least: u16) -> u16 {
        let mean = u32::from(self.mean) + ONE_MISS / 4;
        ((32 * mean / ONE_MISS) as u16).min(Self::MOST_MISSES).max(least)
    }

    /// Any state that a fault could leave.
    pub(crate) fn arbitrary(mut below: impl FnMut(u32) -> u32) -> Self {
        let mean = below(u32::from(Self::MOST_MISSES) * ONE_MISS / 32) as u16;
        let any = Self { mean, missed: 0, samples: below(MEMORY.into()) as u8 };
        Self { missed: below(u32::from(any.limit(40)) + 1) as u16, ..any }
    }
}

/// The addresses that a neighbour has put at the end of a packet.
pub fn listed_addresses(bytes: &[u8]) -> impl Iterator<Item = Address> + Clone {
    bytes.as_chunks().0.iter().map(|&address| Address::from_le_bytes(address))
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    /// Calls `look` after each of many tries that fail with the chance `loss`.
    fn try_often(loss: f64, mut look: impl FnMut(Direction)) {
        let (mut random, mut way) = (Xoshiro256PlusPlus::seed_from_u64(1), Direction::default());
        for _ in 0..200_000 {
            if random.random_bool(loss) {
                way.miss()
            } else {
                way.hit()
            }
            look(way);
        }
    }

    #[test]
    fn the_mean_is_that_of_the_geometric_distribution() {
        for loss in [0.0, 0.1, 0.5, 0.9] {
            let (mut sum, mut hits) = (0.0, 0.0);
            try_often(loss, |way| {
                if way.missed() == 0 {
                    (sum, hits) = (sum + f64::from(way.mean().unwrap()), hits + 1.0);
                }
            });
            let (mean, expected) = (sum / hits / f64::from(ONE_MISS), loss / (1.0 - loss));
            assert!((mean - expected).abs() <= 0.04 + 0.03 * expected, "{loss}: {mean}");
        }
    }

    #[test]
    fn chance_never_reaches_the_limit_and_an_outage_soon_does() {
        for loss in [0.05, 0.3, 0.6, 0.8] {
            let mut last = Direction::default();
            try_often(loss, |way| {
                assert!(way.missed() < way.limit(24), "{loss}: {way:?}");
                last = way;
            });
            // Twice the run that comes once in a billion.
            let enough = 2.0 * 1e-9_f64.ln() / loss.ln();
            assert!(f64::from(last.limit(1)) <= enough.max(24.0), "{loss}: {last:?}");
        }
    }
}
