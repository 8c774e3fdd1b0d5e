//! Gains from positions: log-distance path loss, shadowing, and differences between radios.

use rand::SeedableRng;
use rand_distr::{Distribution, StandardNormal};

use crate::{Path, Position, Random, TooDense, nearby};

/// The model of TOSSIM's `LinkLayerModel`, with its defaults. All but the exponent are in dB.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PathLoss {
    /// The power of distance by which a signal fades.
    pub exponent: f64,
    /// The loss over one metre. Motes any closer have this loss too.
    pub at_one_metre: f64,
    /// The standard deviation of each pair's shadowing, which is the same both ways.
    pub shadowing: f64,
    /// The standard deviation of each mote's output power, which makes links asymmetric.
    pub variation: f64,
}

impl Default for PathLoss {
    fn default() -> Self {
        PathLoss { exponent: 3.0, at_one_metre: 55.0, shadowing: 3.0, variation: 6f64.sqrt() }
    }
}

impl PathLoss {
    /// Random terms are cut off at this many standard deviations, which bounds a frame's reach.
    pub const MOST_DEVIATIONS: f64 = 3.0;

    /// The distance at which the mean gain has fallen to `gain`.
    pub fn distance_at(&self, gain: f64) -> f64 {
        libm::exp10((-gain - self.at_one_metre) / (10.0 * self.exponent))
    }

    /// The mean gain over `distance` metres.
    #[inline]
    pub fn mean_gain(&self, distance: f64) -> f64 {
        -self.at_one_metre - 10.0 * self.exponent * libm::log10(distance.max(1.0))
    }

    /// Draws the gains between motes, and keeps the paths of at least `weakest_gain` dB.
    pub fn paths(
        &self,
        positions: &[Position],
        weakest_gain: f64,
        seed: u64,
    ) -> Result<Vec<Path>, TooDense> {
        let mut random = Random::seed_from_u64(seed);
        let mut deviate = |deviation: f64| {
            let normal: f64 = StandardNormal.sample(&mut random);
            deviation * normal.clamp(-Self::MOST_DEVIATIONS, Self::MOST_DEVIATIONS)
        };
        let powers: Vec<f64> = positions.iter().map(|_| deviate(self.variation)).collect();
        let best_case = Self::MOST_DEVIATIONS * self.shadowing.hypot(self.variation);
        let reach = self.distance_at(weakest_gain - best_case);
        let mut paths = Vec::new();
        nearby::for_each_pair(positions, reach, |a, b, distance| {
            let shared = self.mean_gain(distance) + deviate(self.shadowing);
            for (from, to) in [(a, b), (b, a)] {
                let gain = shared + powers[from as usize];
                if gain >= weakest_gain {
                    paths.push(Path::new(from, to, gain));
                }
            }
        })?;
        Ok(paths)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn without_randomness_gain_follows_distance_down_to_the_weakest() {
        let model = PathLoss { shadowing: 0.0, variation: 0.0, ..PathLoss::default() };
        let paths =
            model.paths(&[[0.0; 3], [6.0, 0.0, 8.0], [500.0, 0.0, 0.0]], -110.0, 1).unwrap();
        assert_eq!(paths, [Path::new(0, 1, -85.0), Path::new(1, 0, -85.0)]);
    }

    #[test]
    fn shadowing_is_symmetric_and_variation_is_not() {
        let pairs: Vec<Position> =
            (0..8000).map(|i| [f64::from(i / 2) * 1e4, f64::from(i % 2) * 10.0, 0.0]).collect();
        let model = PathLoss { shadowing: 4.0, variation: 3.0, ..PathLoss::default() };
        let paths = model.paths(&pairs, -130.0, 1).unwrap();
        let spread = |term: fn(&[Path]) -> f64| {
            (paths.chunks(2).map(|pair| term(pair).powi(2)).sum::<f64>() / 4000.0).sqrt()
        };
        assert!((spread(|pair| pair[0].gain + 85.0) - 5.0).abs() < 0.2);
        assert!((spread(|pair| pair[0].gain - pair[1].gain) - 18f64.sqrt()).abs() < 0.2);
    }
}
