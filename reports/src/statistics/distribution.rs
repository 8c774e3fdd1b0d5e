//! The mean, spread and quantiles of a stream of values.

/// Quantiles are exact up to this many distinct values.
const MOST_BINS: usize = 4096;

/// Takes values one by one. Its memory is bounded: past 4,096 distinct values it drops the low bits of each,
/// which moves a quantile by a small share of its value and leaves the other statistics exact.
#[derive(Clone, Debug, Default)]
pub(crate) struct Distribution {
    count: u64,
    sum: f64,
    squared_deviations: f64,
    min: f64,
    max: f64,
    /// How often each value came, by its bits without the last `dropped_bits`.
    bins: Vec<(u64, u64)>,
    dropped_bits: u32,
    /// The bits of the values that are in no bin yet. Sorting them together is much faster than hashing each.
    recent: Vec<u64>,
    /// The sum and the count of each block of seeds.
    blocks: Vec<(f64, u32)>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Statistics {
    pub(crate) count: u64,
    pub(crate) mean: f64,
    /// The sample standard deviation. A single value has none.
    pub(crate) deviation: Option<f64>,
    /// Half the width of the mean's 95% confidence interval, by Student's t.
    pub(crate) margin: Option<f64>,
    pub(crate) min: f64,
    pub(crate) p5: f64,
    pub(crate) p25: f64,
    pub(crate) median: f64,
    pub(crate) p75: f64,
    pub(crate) p95: f64,
    pub(crate) max: f64,
    /// The mean of each block of seeds, or NaN where it has no value. It is empty if all are the same.
    pub(super) by_seed: Box<[f32]>,
}

impl Statistics {
    /// The mean's 95% interval. It ends at 0 if no value is negative, and at `most` if there is one.
    pub(crate) fn interval(&self, most: Option<f64>) -> Option<[f64; 2]> {
        let (low, high) = (self.mean - self.margin?, self.mean + self.margin?);
        let low = if self.min >= 0.0 { low.max(0.0) } else { low };
        Some([low, most.map_or(high, |most| high.min(most.max(self.max)))])
    }

    pub(super) fn block(&self, index: usize) -> f64 {
        self.by_seed.get(index).map_or(self.mean, |&mean| mean.into())
    }
}

impl Distribution {
    /// Runs are compared by `block`: each seed has its own, unless there are too many to keep.
    pub(crate) fn add(&mut self, block: usize, value: f64) {
        if self.blocks.len() <= block {
            self.blocks.resize(block + 1, (0.0, 0));
        }
        self.blocks[block] = (self.blocks[block].0 + value, self.blocks[block].1 + 1);
        if self.count == 0 {
            (self.min, self.max) = (value, value);
        } else {
            // Youngs and Cramer's update, which is as stable as Welford's and keeps a sum of counts exact.
            let count = self.count as f64;
            self.squared_deviations += (value - self.sum / count).powi(2) * count / (count + 1.0);
            (self.min, self.max) = (self.min.min(value), self.max.max(value));
        }
        self.count += 1;
        self.sum += value;

        self.recent.push(value.to_bits());
        if self.recent.len() == MOST_BINS {
            self.sort_into_bins();
        }
    }

    fn sort_into_bins(&mut self) {
        self.recent.sort_unstable();
        let equals = self.recent.chunk_by(|a, b| a == b);
        self.bins.extend(equals.map(|equal| (equal[0] >> self.dropped_bits, equal.len() as u64)));
        self.recent.clear();
        self.bins.sort_by_key(|bin| bin.0);
        loop {
            self.bins.dedup_by(|bin, kept| {
                kept.1 += if bin.0 == kept.0 { bin.1 } else { 0 };
                bin.0 == kept.0
            });
            if self.bins.len() <= MOST_BINS {
                return;
            }
            self.dropped_bits += 1;
            self.bins.iter_mut().for_each(|bin| bin.0 >>= 1);
        }
    }

    /// The statistics so far, if any value came. Quantiles interpolate between ranks, as R and NumPy do by default.
    pub(crate) fn statistics(mut self, blocks: usize) -> Option<Statistics> {
        let Self { count, min, max, .. } = self;
        let last_rank = count.checked_sub(1)?;
        self.blocks.resize(blocks, (0.0, 0));
        if min == max && self.blocks.iter().all(|block| block.1 > 0) {
            self.blocks.clear();
        }
        let by_seed =
            self.blocks.iter().map(|&(sum, count)| (sum / f64::from(count)) as f32).collect();
        self.sort_into_bins();
        let Self { bins, dropped_bits, .. } = self;
        let middle = |bits: u64| f64::from_bits(bits << dropped_bits | (1 << dropped_bits) >> 1);
        let mut bins: Vec<_> =
            bins.into_iter().map(|(bits, count)| (middle(bits).clamp(min, max), count)).collect();
        bins.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut seen = 0;
        for (_, count) in &mut bins {
            seen += *count;
            *count = seen;
        }
        let ranked = |rank: f64| bins[bins.partition_point(|&(_, seen)| seen <= rank as u64)].0;
        let [p5, p25, median, p75, p95] = [5.0, 25.0, 50.0, 75.0, 95.0].map(|percent| {
            let rank = percent * last_rank as f64 / 100.0;
            ranked(rank.floor()) + (ranked(rank.ceil()) - ranked(rank.floor())) * rank.fract()
        });

        // Equal values have no spread, whatever rounding has gathered in the sums.
        let squares = if min == max { 0.0 } else { self.squared_deviations };
        let deviation = (count > 1).then(|| (squares / last_rank as f64).sqrt());
        let margin =
            deviation.map(|deviation| student_t(last_rank) * deviation / (count as f64).sqrt());
        let mean = (self.sum / count as f64).clamp(min, max);
        Some(Statistics {
            count,
            mean,
            deviation,
            margin,
            min,
            p5,
            p25,
            median,
            p75,
            p95,
            max,
            by_seed,
        })
    }
}

/// The 97.5% point of Student's t: tabulated for few degrees of freedom, then by its Cornish-Fisher expansion.
pub(super) fn student_t(degrees: u64) -> f64 {
    const FEW: [f64; 6] = [12.706205, 4.302653, 3.182446, 2.776445, 2.570582, 2.446912];
    const EXPANSION: [f64; 5] = [1.959964, 2.372271, 2.822499, 2.555850, 1.589534];
    let expanded = || EXPANSION.iter().rev().fold(0.0, |sum, term| sum / degrees as f64 + term);
    FEW.get(degrees as usize - 1).copied().unwrap_or_else(expanded)
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    fn of(values: &[f64]) -> Distribution {
        let mut distribution = Distribution::default();
        values.iter().for_each(|&value| distribution.add(0, value));
        distribution
    }

    #[test]
    fn a_small_sample_matches_the_textbook() {
        let found = of(&[9.0, 4.0, 2.0, 4.0, 5.0, 7.0, 4.0, 5.0]).statistics(1).unwrap();
        assert_eq!(
            (found.mean, found.min, found.p25, found.median, found.p75),
            (5.0, 2.0, 4.0, 4.5, 5.5)
        );
        assert!((found.p5 - 2.7).abs() < 1e-12 && (found.p95 - 8.3).abs() < 1e-12);
        assert!((found.deviation.unwrap() - (32.0f64 / 7.0).sqrt()).abs() < 1e-12);
        assert!((found.margin.unwrap() - 1.7875).abs() < 1e-4);
    }

    #[test]
    fn one_value_has_no_interval_and_none_has_no_statistics() {
        assert_eq!(
            of(&[3.0]).statistics(1).map(|found| (found.median, found.margin)),
            Some((3.0, None))
        );
        assert_eq!(of(&[]).statistics(1), None);
    }

    #[test]
    fn an_interval_stays_where_values_can_be() {
        let interval = |values: &[f64], most| of(values).statistics(1)?.interval(most);
        assert_eq!(interval(&[0.1, 0.9], Some(1.0)), Some([0.0, 1.0]));
        assert!(interval(&[-1.0, 3.0], None).unwrap()[0] < -1.0);
    }

    #[test]
    fn student_t_matches_printed_tables() {
        for (degrees, printed) in
            [(1, 12.706), (4, 2.776), (7, 2.365), (9, 2.262), (30, 2.042), (120, 1.980)]
        {
            assert!((student_t(degrees) - printed).abs() < 0.0005, "{degrees}");
        }
    }

    #[test]
    fn many_values_take_bounded_memory_and_keep_close_quantiles() {
        let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
        let mut values: Vec<f64> =
            (0..100_001).map(|_| random.random_range(0.0..14.0f64).exp()).collect();
        let distribution = of(&values);
        assert!(distribution.bins.len() <= MOST_BINS);
        let found = distribution.statistics(1).unwrap();
        values.sort_by(f64::total_cmp);
        for (quantile, rank) in [(found.p5, 5_000), (found.median, 50_000), (found.p95, 95_000)] {
            assert!((quantile / values[rank] - 1.0).abs() < 0.005);
        }
        assert_eq!((found.min, found.max), (values[0], values[100_000]));
    }
}
