//! Compares two sets of runs that share their seeds.
//!
//! A seed decides the network and the ids, which move both sides alike. So each run is compared with its partner,
//! by their ratio, which also keeps one huge value from hiding all the others.

use super::Statistics;
use super::distribution::student_t;

/// Means that differ by less than this share are level, however many runs tell them apart.
const LEAST_GAP: f64 = 0.01;
/// Two sides are level only if the runs rule out a gap of this share.
const LEVEL: f64 = 0.05;

/// How one side stands to another, at 95% confidence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Difference {
    Lower,
    Higher,
    Level,
    /// The runs are too few to tell.
    Unclear,
}

impl Difference {
    /// How `own` stands to `other`.
    pub(crate) fn of(own: &Statistics, other: &Statistics) -> Self {
        let blocks = own.by_seed.len().max(other.by_seed.len()).max(2);
        let mut pairs = Vec::from_iter((0..blocks).map(|it| [own.block(it), other.block(it)]));
        pairs.retain(|pair| pair.iter().all(|value| value.is_finite()));
        if pairs.len() < 2 || own.count.min(other.count) < 2 {
            return Self::Unclear;
        }
        let size = own.mean.abs().max(other.mean.abs()).max(f64::MIN_POSITIVE);
        let changes = changes(&pairs, size);
        let count = changes.len() as f64;
        let mean = changes.iter().sum::<f64>() / count;
        let squares: f64 = changes.iter().map(|change| (change - mean).powi(2)).sum();
        let margin = student_t(changes.len() as u64 - 1) * (squares / (count - 1.0) / count).sqrt();
        match (own.mean - other.mean) / size {
            gap if gap >= LEAST_GAP && mean > margin => Self::Higher,
            gap if gap <= -LEAST_GAP && mean < -margin => Self::Lower,
            gap if gap.abs().max(mean.abs() + margin) <= LEVEL => Self::Level,
            _ => Self::Unclear,
        }
    }

    pub(crate) fn is_clear(self) -> bool {
        matches!(self, Self::Lower | Self::Higher)
    }
}

/// The logarithm of each pair's ratio. Where values can be negative, it is their difference as a share of `size`.
fn changes(pairs: &[[f64; 2]], size: f64) -> Vec<f64> {
    let values = || pairs.as_flattened().iter().copied();
    let least = values().fold(f64::INFINITY, f64::min);
    // Zero has no ratio, so then all values are raised by a tenth of the least of the others.
    let lift = match least > 0.0 {
        true => 0.0,
        false => values().filter(|&value| value > 0.0).reduce(f64::min).unwrap_or(1.0) / 10.0,
    };
    let change = |&[a, b]: &[f64; 2]| match least < 0.0 {
        true => (a - b) / size,
        false => ((a + lift) / (b + lift)).ln(),
    };
    pairs.iter().map(change).collect()
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::Difference::{self, Higher, Level, Lower, Unclear};
    use crate::statistics::{Distribution, Statistics};

    /// NaN stands for a run with no value.
    fn of(values: &[f64]) -> Statistics {
        let (mut distribution, blocks) = (Distribution::default(), values.len().min(16));
        for (seed, &value) in values.iter().enumerate().filter(|(_, value)| !value.is_nan()) {
            distribution.add(seed % blocks, value);
        }
        distribution.statistics(blocks).unwrap()
    }

    fn compare(own: &[f64], other: &[f64]) -> Difference {
        Difference::of(&of(own), &of(other))
    }

    #[test]
    fn small_cases_come_out_as_a_reader_would_judge_them() {
        let wide = [100.0, 900.0, 300.0, 2000.0];
        let cases: [(&[f64], &[f64], Difference); 10] = [
            (&[108.0, 960.0, 327.0, 2150.0], &wide, Higher),
            (&[100.5, 899.0, 301.0, 2001.0], &wide, Level),
            (&[900.0, 100.0, 2000.0, 300.0], &wide, Unclear),
            (&[0.6, 0.7, 0.74], &[40.0, 260.0, 1500.0], Lower),
            (&[0.0; 5], &[30.0, 900.0, 55.0, 70.0, 4000.0], Lower),
            (&[0.0, 0.0], &[0.0, 0.0], Level),
            (&[16.0, 16.0], &[36.0, 36.0], Lower),
            (&[16.0], &[36.0], Unclear),
            (&[-70.0, -80.0, -90.0], &[-75.0, -86.0, -95.0], Higher),
            (&[1.0, 1.0, f64::NAN], &[f64::NAN, 9.0, 9.0], Unclear),
        ];
        for (own, other, expected) in cases {
            assert_eq!(compare(own, other), expected, "{own:?} against {other:?}");
        }
    }

    #[test]
    fn equals_differ_one_time_in_twenty_and_a_real_gap_is_never_level() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        for runs in [3, 10, 200] {
            let (mut false_alarms, mut missed) = (0, 0);
            for _ in 0..1000 {
                let sizes: Vec<_> = (0..runs).map(|_| random.random_range(0.0..4.0f64)).collect();
                let mut side = |factor: f64| -> Vec<_> {
                    let mut noise = || (0..4).map(|_| random.random_range(-0.1..0.1)).sum::<f64>();
                    sizes.iter().map(|size| factor * (size + noise()).exp()).collect()
                };
                let (one, other, dearer) = (side(1.0), side(1.0), side(1.3));
                false_alarms += u32::from(compare(&one, &other).is_clear());
                missed += u32::from(matches!(compare(&dearer, &one), Level | Lower));
            }
            assert!(false_alarms <= 70 && missed == 0, "{runs} runs: {false_alarms}, {missed}");
        }
    }

    #[test]
    fn many_runs_all_count_in_bounded_memory() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(2);
        let mut side = |mean: f64| -> Vec<_> {
            (0..100_000).map(|_| random.random_range(0.0..2.0 * mean)).collect()
        };
        let (one, other) = (of(&side(102.0)), of(&side(100.0)));
        assert_eq!((Difference::of(&one, &other), one.by_seed.len()), (Higher, 16));
    }
}
