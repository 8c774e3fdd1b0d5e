//! A logarithm that is fast enough to take for each receiver of each frame.

use std::f64::consts::LOG2_E;

/// The table is indexed by so many leading bits of the mantissa.
const BITS: u32 = 8;
const STEPS: usize = 1 << BITS;
const MANTISSA: u32 = f64::MANTISSA_DIGITS - 1;

/// At even steps from 1 to 2, by the series of the inverse hyperbolic tangent.
static TABLE: [f64; STEPS + 1] = {
    let (mut table, mut step) = ([0.0; STEPS + 1], 0);
    while step <= STEPS {
        let ratio = step as f64 / (2 * STEPS + step) as f64;
        let (mut power, mut odd) = (ratio, 1.0);
        while odd < 40.0 {
            table[step] += 2.0 * LOG2_E * power / odd;
            (power, odd) = (power * ratio * ratio, odd + 2.0);
        }
        step += 1;
    }
    table
};

/// The binary logarithm of a positive number, to within three millionths.
#[inline(always)]
pub(crate) fn log2(number: f64) -> f64 {
    const REST: u32 = MANTISSA - BITS;
    let bits = number.to_bits() as i64;
    let step = (bits >> REST) as usize % STEPS;
    let share = (bits & ((1 << REST) - 1)) as f64 / (1i64 << REST) as f64;
    ((bits >> MANTISSA) - 1023) as f64 + TABLE[step] + (TABLE[step + 1] - TABLE[step]) * share
}

#[cfg(test)]
mod tests {
    #[test]
    fn it_agrees_with_the_standard_library() {
        for number in (-20_000..60_000).map(|step| 1.000_7f64.powi(step)) {
            assert!((super::log2(number) - number.log2()).abs() < 3e-6, "{number}");
        }
    }
}
