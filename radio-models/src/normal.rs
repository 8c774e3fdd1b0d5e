//! Normal draws that belong to a pair of motes, so that none need be stored.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};
use std::sync::LazyLock;

/// Draws are cut off at this many standard deviations, which bounds a frame's reach.
pub const MOST_DEVIATIONS: f64 = 3.0;

/// So many bits pick a draw.
const BITS: u32 = 11;
const DRAWS: usize = 1 << BITS;

/// The medians of equally likely slices of the normal distribution, each found from the last by Newton's method.
static QUANTILES: LazyLock<[f32; DRAWS]> = LazyLock::new(|| {
    let (mut quantiles, mut x) = ([0.0; DRAWS], 0.0_f64);
    for slice in 0..DRAWS / 2 {
        for _ in 0..2 {
            let short = (slice as f64 + 0.5) / DRAWS as f64 - libm::erf(x * FRAC_1_SQRT_2) / 2.0;
            x += short * TAU.sqrt() * libm::exp(x * x / 2.0);
        }
        let draw = x.min(MOST_DEVIATIONS) as f32;
        (quantiles[2 * slice], quantiles[2 * slice + 1]) = (draw, -draw);
    }
    quantiles
});

/// A standard normal draw that depends only on a well-mixed seed and the two motes, in either order.
#[inline(always)]
pub fn normal_of_pair(seed: u64, a: u32, b: u32) -> f64 {
    normals_of(seed, a)(b)
}

/// The same for one mote and many others.
#[inline(always)]
pub(crate) fn normals_of(seed: u64, a: u32) -> impl Fn(u32) -> f64 {
    let quantiles = &*QUANTILES;
    move |b| {
        // The mixing is that of SplitMix64.
        let bits = seed ^ (u64::from(a.min(b)) << 32 | u64::from(a.max(b)));
        let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        quantiles[(bits >> (64 - BITS)) as usize].into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn draws_are_normal_and_those_of_neighbouring_pairs_unrelated() {
        let draw = |a, b| normal_of_pair(0x5851_f42d_4c95_7f2d, a, b);
        let pairs = || (0..1000).flat_map(|a| (a + 2..1000).map(move |b| (a, b)));
        let count = pairs().count() as f64;
        // From a table of the normal distribution.
        for (least, share) in [(0.0, 0.5), (1.0, 0.158_655), (2.0, 0.022_750), (3.0, 0.001_350)] {
            for sign in [1.0, -1.0] {
                let found = pairs().filter(|&(a, b)| sign * draw(a, b) >= least).count() as f64;
                assert!((found - share * count).abs() < 4.0 * (share * count).sqrt(), "{least}");
            }
        }
        for other in [|a, b| (a + 1, b), |a, b| (a, b + 1), |a, _| (a, a)] as [fn(u32, u32) -> _; _]
        {
            let product = |(a, b)| draw(a, b) * draw(other(a, b).0, other(a, b).1);
            assert!(pairs().map(product).sum::<f64>().abs() < 4.0 * count.sqrt());
        }
        assert!(pairs().all(|(a, b)| draw(a, b) == draw(b, a) && draw(a, b).abs() <= 3.0));
    }
}
