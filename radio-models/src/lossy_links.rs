//! Links that do not disturb each other, but lose and duplicate frames.

use rand::{Rng, SeedableRng};

use crate::{Loss, Random};

/// The Gilbert-Elliott model: each link alternates between quiet gaps and bursts of loss.
///
/// Both last an exponentially distributed *time*, so that a sender can wait a burst out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bursts {
    /// The mean length of a burst, in microseconds.
    pub length: u64,
    /// The mean time from one burst's end to the next one's start.
    pub gap: u64,
    /// The chance of loss during a burst, on top of the link's own.
    pub loss: f64,
}

impl Bursts {
    /// The share of time spent in bursts.
    #[inline]
    pub fn share(&self) -> f64 {
        self.length as f64 / (self.length as f64 + self.gap as f64)
    }

    /// The chance of being in a burst, `elapsed` after the state was last seen.
    #[inline]
    pub fn chance_after(&self, was_in_burst: bool, elapsed: u64) -> f64 {
        let rate = 1.0 / self.length as f64 + 1.0 / self.gap as f64;
        let memory = libm::exp(-rate * elapsed as f64);
        self.share() + (f64::from(u8::from(was_in_burst)) - self.share()) * memory
    }
}

struct Link {
    loss: f64,
    is_up: bool,
    in_burst: bool,
    last_used: u64,
}

/// A set of one-way links, known by their index.
pub struct LossyLinks {
    links: Vec<Link>,
    bursts: Option<Bursts>,
    duplication: f64,
    random: Random,
}

impl LossyLinks {
    /// One link for each chance of loss. `duplication` is the chance that a frame arrives twice.
    pub fn new(
        losses: impl IntoIterator<Item = f64>,
        bursts: Option<Bursts>,
        duplication: f64,
        seed: u64,
    ) -> Self {
        let random = Random::seed_from_u64(seed);
        let mut links = LossyLinks { links: Vec::new(), bursts, duplication, random };
        losses.into_iter().for_each(|loss| links.add(loss));
        links
    }

    /// Adds a link, with the next index.
    pub fn add(&mut self, loss: f64) {
        let in_burst =
            self.bursts.is_some_and(|bursts| self.random.random::<f64>() < bursts.share());
        self.links.push(Link { loss, is_up: true, in_burst, last_used: 0 });
    }

    /// Sends a frame over `link`, and says how many copies arrive.
    #[inline]
    pub fn carry(&mut self, now: u64, link: usize) -> Result<u8, Loss> {
        let link = &mut self.links[link];
        if !link.is_up {
            return Err(Loss::LinkDown);
        }
        let mut happens = |chance: f64| chance > 0.0 && self.random.random::<f64>() < chance;
        if let Some(bursts) = self.bursts {
            link.in_burst = happens(bursts.chance_after(link.in_burst, now - link.last_used));
            link.last_used = now;
            if link.in_burst && happens(bursts.loss) {
                return Err(Loss::LinkLoss);
            }
        }
        if happens(link.loss) {
            Err(Loss::LinkLoss)
        } else {
            Ok(1 + u8::from(happens(self.duplication)))
        }
    }

    /// Changes a link's chance of loss.
    pub fn set_loss(&mut self, link: usize, loss: f64) {
        self.links[link].loss = loss;
    }

    /// Cuts a link, or restores it.
    pub fn set_up(&mut self, link: usize, is_up: bool) {
        self.links[link].is_up = is_up;
    }

    /// Whether a link is not cut.
    #[inline]
    pub fn is_up(&self, link: usize) -> bool {
        self.links[link].is_up
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FRAMES: u64 = 400_000;

    fn each_millisecond(mut links: LossyLinks) -> Vec<u8> {
        (0..FRAMES).map(|frame| links.carry(frame * 1000, 0).unwrap_or(0)).collect()
    }

    fn share(copies: &[u8], wanted: u8) -> f64 {
        copies.iter().filter(|&&count| count == wanted).count() as f64 / FRAMES as f64
    }

    #[test]
    fn frames_are_lost_and_duplicated_at_the_given_rates() {
        let copies = each_millisecond(LossyLinks::new([0.3], None, 0.1, 1));
        assert!((share(&copies, 0) - 0.3).abs() < 0.005);
        assert!((share(&copies, 2) - 0.07).abs() < 0.005);
    }

    #[test]
    fn bursts_have_the_given_length_and_share() {
        let bursts = Bursts { length: 50_000, gap: 200_000, loss: 1.0 };
        let copies = each_millisecond(LossyLinks::new([0.0], Some(bursts), 0.0, 1));
        assert!((share(&copies, 0) - 0.2).abs() < 0.02);
        let runs = copies.windows(2).filter(|pair| pair == &[1, 0]).count();
        let mean_run = share(&copies, 0) * FRAMES as f64 / runs as f64;
        assert!((mean_run - 50.0).abs() < 5.0, "{mean_run}");
    }

    #[test]
    fn a_link_can_change_while_in_use() {
        let mut links = LossyLinks::new([0.0, 0.0], None, 0.0, 1);
        links.set_up(0, false);
        links.set_loss(1, 1.0);
        assert_eq!(
            [links.carry(0, 0), links.carry(0, 1)],
            [Err(Loss::LinkDown), Err(Loss::LinkLoss)]
        );
        links.set_up(0, true);
        assert_eq!(links.carry(1, 0), Ok(1));
    }
}
