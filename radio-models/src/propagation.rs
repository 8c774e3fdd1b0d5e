//! Gains from distances: log-distance path loss, shadowing, and differences between radios.
//!
//! A gain depends only on the seed, the two motes and their distance. So it is the same whether
//! they stand still or move, and whatever other motes there are.

use std::f64::consts::LOG10_2;

use crate::normal::normals_of;
use crate::phy::GAIN_STEPS_PER_DB;
use crate::{MOST_DEVIATIONS, Path, Position, TooDense, log2, nearby, normal_of_pair};

/// A path that only lucky shadowing lifts to within this many dB of the weakest gain may be left out.
const FAINTEST: f64 = 5.0;

/// The parameters of TOSSIM's `LinkLayerModel`, with its defaults. All but the exponent are in dB.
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
    /// The distance at which the mean gain has fallen to `gain`.
    pub fn distance_at(&self, gain: f64) -> f64 {
        libm::exp10((-gain - self.at_one_metre) / (10.0 * self.exponent))
    }

    /// The gain between motes whose distance has this square, with so many deviations of shadowing.
    #[inline(always)]
    fn gain(&self, square: f64, deviations: f64) -> f64 {
        let square = if square > 1.0 { square } else { 1.0 };
        -self.at_one_metre - 5.0 * LOG10_2 * self.exponent * log2(square)
            + self.shadowing * deviations
    }
}

/// A mote that is near a sender.
#[derive(Clone, Copy, Debug, Default)]
pub struct Nearby {
    /// Its number.
    pub mote: u32,
    /// The square of its distance.
    pub square: f64,
    /// Of the path to it, in dB.
    pub gain: f64,
}

/// The gains that a seed gives the motes of one network, wherever they are.
#[derive(Clone, Debug)]
pub struct Propagation {
    model: PathLoss,
    seed: u64,
    /// By mote: how much louder than others it sends.
    powers: Vec<f64>,
    weakest_gain: f64,
}

impl Propagation {
    /// Paths with less than `weakest_gain` do not matter, which bounds the reach. The seed must be well mixed.
    pub fn new(model: PathLoss, motes: usize, weakest_gain: f64, seed: u64) -> Self {
        let power = |mote| model.variation * normal_of_pair(seed, mote, mote);
        Self { model, seed, powers: (0..motes as u32).map(power).collect(), weakest_gain }
    }

    /// Its parameters.
    pub fn model(&self) -> PathLoss {
        self.model
    }

    /// The gain to a mote within the sender's [reach](Self::reach_of), by the square of their distance.
    #[inline(always)]
    pub fn gain(&self, from: u32, to: u32, square: f64) -> f64 {
        self.sent_by(from, self.shared_gain(from, to, square))
    }

    /// Finds the [gains](Self::gain) to the motes near a sender, and keeps those with the weakest or more.
    pub fn hearers<'a>(&self, from: u32, near: &'a mut [Nearby]) -> &'a [Nearby] {
        let (model, normal) = (self.model, normals_of(self.seed, from));
        let power = self.powers[from as usize];
        for other in &mut *near {
            other.gain = sent_with(power, model.gain(other.square, normal(other.mote)));
        }
        let mut kept = 0;
        for place in 0..near.len() {
            // A branch would often be mispredicted.
            let is_heard = near[place].gain >= self.weakest_gain;
            near[kept] = near[place];
            kept += usize::from(is_heard);
        }
        &near[..kept]
    }

    #[inline(always)]
    fn shared_gain(&self, a: u32, b: u32, square: f64) -> f64 {
        self.model.gain(square, normal_of_pair(self.seed, a, b))
    }

    #[inline(always)]
    fn sent_by(&self, from: u32, shared_gain: f64) -> f64 {
        sent_with(self.powers[from as usize], shared_gain)
    }

    /// How far a mote's paths of at least `gain` may lead.
    pub fn reach_of(&self, mote: u32, gain: f64) -> f64 {
        self.reach_with(self.powers[mote as usize], gain)
    }

    /// The same for the loudest mote.
    pub fn reach(&self, gain: f64) -> f64 {
        self.reach_with(self.powers.iter().copied().fold(0.0, f64::max), gain)
    }

    fn reach_with(&self, power: f64, gain: f64) -> f64 {
        let luck = MOST_DEVIATIONS * self.model.shadowing;
        let faintest = self.weakest_gain - (luck - FAINTEST).max(0.0);
        let rounding = 1.0 / GAIN_STEPS_PER_DB as f64;
        self.model.distance_at(faintest.max(gain - luck) - power - rounding)
    }

    /// The paths between motes in these places that have at least `least_gain`, which is no less than the weakest.
    pub fn paths(&self, positions: &[Position], least_gain: f64) -> Result<Vec<Path>, TooDense> {
        let reach = |mote| self.reach_of(mote, least_gain);
        let reaches: Vec<_> = (0..positions.len() as u32).map(reach).collect();
        let mut paths = Vec::new();
        nearby::for_each_pair(positions, &reaches, |a, b, square| {
            let shared = self.shared_gain(a, b, square);
            for (from, to) in [(a, b), (b, a)] {
                let (gain, reach) = (self.sent_by(from, shared), reaches[from as usize]);
                if gain >= least_gain && square <= reach * reach {
                    paths.push(Path::new(from, to, gain));
                }
            }
        })?;
        Ok(paths)
    }
}

/// It is a whole number of steps, so the air takes it alike from still and from moving motes.
#[inline(always)]
fn sent_with(power: f64, shared_gain: f64) -> f64 {
    /// A sum this large has no bits for less than a step. Adding it is far cheaper than `round`.
    const ROUNDER: f64 = (3u64 << 51) as f64 / GAIN_STEPS_PER_DB as f64;
    let gain = shared_gain + power + ROUNDER - ROUNDER;
    // No luck makes a path amplify.
    if gain < 0.0 { gain } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    const SEED: u64 = 0x5851_f42d_4c95_7f2d;
    const EXACT: PathLoss =
        PathLoss { exponent: 3.0, at_one_metre: 55.0, shadowing: 0.0, variation: 0.0 };

    fn paths(model: PathLoss, positions: &[Position], weakest: f64) -> Vec<Path> {
        Propagation::new(model, positions.len(), weakest, SEED).paths(positions, weakest).unwrap()
    }

    #[test]
    fn without_randomness_gain_follows_distance_down_to_the_weakest() {
        let paths = paths(EXACT, &[[0.0; 3], [6.0, 0.0, 8.0], [500.0, 0.0, 0.0]], -110.0);
        assert_eq!(paths, [Path::new(0, 1, -85.0), Path::new(1, 0, -85.0)]);
        let propagation = Propagation::new(EXACT, 2, -200.0, SEED);
        for metres in (0..100_000).map(|step| f64::from(step) * 0.0137) {
            let gain = propagation.gain(0, 1, metres * metres);
            assert!((gain + 55.0 + 30.0 * metres.max(1.0).log10()).abs() < 0.0314, "{metres} m");
        }
    }

    #[test]
    fn shadowing_is_symmetric_and_variation_is_not() {
        let pairs: Vec<Position> =
            (0..8000).map(|i| [f64::from(i / 2) * 1e4, f64::from(i % 2) * 10.0, 0.0]).collect();
        let paths = paths(PathLoss { shadowing: 4.0, variation: 3.0, ..EXACT }, &pairs, -130.0);
        let spread = |term: fn(&[Path]) -> f64| {
            (paths.chunks(2).map(|pair| term(pair).powi(2)).sum::<f64>() / 4000.0).sqrt()
        };
        assert!((spread(|pair| pair[0].gain + 85.0) - 5.0).abs() < 0.2);
        assert!((spread(|pair| pair[0].gain - pair[1].gain) - 18f64.sqrt()).abs() < 0.2);
    }

    /// Shadowing enlarges the area that a mote covers by exp(2 (σ ln 10 / 10 η)²), as Bettstetter and Hartmann show.
    #[test]
    fn a_mote_reaches_as_many_others_as_the_closed_form_says() {
        let mut random = crate::Random::seed_from_u64(1);
        let (motes, side, margin) = (20_000, 1400.0, 70.0);
        let places: Vec<Position> = (0..motes)
            .map(|_| [random.random_range(0.0..side), random.random_range(0.0..side), 0.0])
            .collect();
        let is_inner = |mote: u32| {
            places[mote as usize][..2].iter().all(|it| (margin..side - margin).contains(it))
        };
        let inner = (0..motes).filter(|&mote| is_inner(mote)).count() as f64;
        for (shadowing, variation) in [(0.0, 0.0), (3.0, 6f64.sqrt()), (5.0, 0.0)] {
            let model = PathLoss { shadowing, variation, ..EXACT };
            let propagation = Propagation::new(model, places.len(), -108.0, SEED);
            let paths = propagation.paths(&places, -92.0).unwrap();
            let found = paths.iter().filter(|path| is_inner(path.from)).count() as f64 / inner;
            let disk = std::f64::consts::PI * 10f64.powf(2.0 * (92.0 - 55.0) / 30.0);
            let growth = (2.0 * (shadowing.hypot(variation) * 10f64.ln() / 30.0).powi(2)).exp();
            let expected = f64::from(motes) / (side * side) * disk * growth;
            assert!((found / expected - 1.0).abs() < 0.02, "{model:?}: {found}, not {expected}");
        }
    }

    #[test]
    fn no_path_is_left_out_but_the_faintest() {
        let mut random = crate::Random::seed_from_u64(2);
        let places: Vec<Position> =
            (0..300).map(|_| [(); 3].map(|()| random.random_range(0.0..200.0))).collect();
        for shadowing in [0.0, 1.0, 3.0, 8.0] {
            let model = PathLoss { shadowing, ..PathLoss::default() };
            let propagation = Propagation::new(model, places.len(), -108.0, SEED);
            let every_pair =
                (0..300).flat_map(|a| (a + 1..300).flat_map(move |b| [(a, b), (b, a)]));
            let path = |(from, to): (u32, u32)| {
                let square = nearby::squared_distance(&places[from as usize], &places[to as usize]);
                Path::new(from, to, propagation.gain(from, to, square))
            };
            let is_loud = |path: &Path| path.gain >= -103.0;
            let expected: Vec<_> = every_pair.map(path).filter(is_loud).collect();
            assert!(expected.len() > 1000);
            assert_eq!(propagation.paths(&places, -103.0).unwrap(), expected);
            let all = propagation.paths(&places, -108.0).unwrap();
            assert_eq!(all.into_iter().filter(is_loud).collect::<Vec<_>>(), expected);
        }
    }

    #[test]
    fn no_path_amplifies() {
        let model = PathLoss { at_one_metre: 0.0, ..PathLoss::default() };
        let paths = paths(model, &[[0.0; 3]; 10], -108.0);
        assert!(paths.len() == 90 && paths.iter().all(|path| path.gain <= 0.0));
    }
}
