//! How likely a frame is to arrive at a given ratio of signal to interference and noise (SINR).
//!
//! A frame's chance is the product over its stretches of constant SINR. Its negative logarithm,
//! the *hazard*, is a sum instead, and is what the tables here hold.

use std::sync::LazyLock;

use crate::phy::{BYTE_TIME, to_decibels};

/// The length of frame that the curves are defined for, preamble included.
const REFERENCE_BYTES: u64 = 37;

/// The chance that 37 bytes on the air arrive intact, as a function of SINR.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Curve {
    /// TOSSIM's fit to measurements of the CC2420, squared because TOSSIM tries each frame twice.
    Cc2420,
    /// The bit error formula for O-QPSK in IEEE 802.15.4.
    Oqpsk,
    /// The disk model: all or nothing, and an equally strong frame destroys it.
    Step,
}

impl Curve {
    /// The chance that 37 bytes arrive at `sinr`, which is a ratio and not in decibels.
    pub(crate) fn success(self, sinr: f64) -> f64 {
        libm::exp(-self.hazard(sinr))
    }

    fn hazard(self, sinr: f64) -> f64 {
        let hazard_of = |error: f64, trials: f64| -trials * libm::log1p(-error);
        match self {
            Curve::Cc2420 => {
                let margin = 0.9794 * (to_decibels(sinr) - 2.3851) / std::f64::consts::SQRT_2;
                hazard_of(libm::erfc(margin) / 2.0, 2.0 * 46.0).min(MAX_HAZARD)
            }
            Curve::Oqpsk => hazard_of(oqpsk_bit_error(sinr), 8.0 * REFERENCE_BYTES as f64),
            Curve::Step if sinr < 2.0 => MAX_HAZARD,
            Curve::Step => 0.0,
        }
    }

    pub(crate) fn table(self) -> &'static HazardTable {
        static CC2420: LazyLock<HazardTable> = LazyLock::new(|| HazardTable::of(Curve::Cc2420));
        static OQPSK: LazyLock<HazardTable> = LazyLock::new(|| HazardTable::of(Curve::Oqpsk));
        static STEP: LazyLock<HazardTable> = LazyLock::new(|| HazardTable::of(Curve::Step));
        match self {
            Curve::Cc2420 => &CC2420,
            Curve::Oqpsk => &OQPSK,
            Curve::Step => &STEP,
        }
    }
}

fn oqpsk_bit_error(sinr: f64) -> f64 {
    let mut binomial = 16.0;
    let mut sum = 0.0;
    for k in 2..=16 {
        let (sign, k) = (if k % 2 == 0 { 1.0 } else { -1.0 }, f64::from(k));
        binomial *= (17.0 - k) / k;
        sum += sign * binomial * libm::exp(20.0 * sinr * (1.0 / k - 1.0));
    }
    8.0 / 15.0 / 16.0 * sum
}

/// Enough to destroy a frame in a microsecond, yet finite, so that no time means no hazard.
const MAX_HAZARD: f64 = 1e5;
/// A receiver does not lock on a frame whose chance is under 1 in 10^10: it misses the preamble.
const UNDETECTABLE: f64 = 23.0;
const NEGLIGIBLE: f64 = 1e-12;

// The leading bits of a float are a logarithmic scale for free, so they index the table.
const LOWEST: f32 = 1.0 / 1024.0;
const HIGHEST: f32 = 32.0;
const FRACTION_BITS: u32 = 16;
const STEPS: usize = ((HIGHEST.to_bits() - LOWEST.to_bits()) >> FRACTION_BITS) as usize;

/// A curve's hazard per microsecond, in steps of at most 0.034 dB from -30 to 15 dB.
pub(crate) struct HazardTable {
    rates: [f32; STEPS + 2],
    /// The lowest SINR at which a receiver locks on a frame.
    pub(crate) detectable: f32,
    /// The SINR from which the hazard is taken to be zero.
    pub(crate) certain: f32,
}

impl HazardTable {
    fn of(curve: Curve) -> Self {
        let sinr =
            |step: usize| f32::from_bits(LOWEST.to_bits() + ((step as u32) << FRACTION_BITS));
        let hazards: [f64; STEPS + 2] = std::array::from_fn(|step| curve.hazard(sinr(step).into()));
        let first_below = |limit: f64| sinr(hazards.partition_point(|&hazard| hazard >= limit));
        let per_microsecond = |hazard: f64| match hazard < NEGLIGIBLE {
            true => 0.0,
            false => (hazard / (REFERENCE_BYTES * BYTE_TIME) as f64) as f32,
        };
        HazardTable {
            rates: hazards.map(per_microsecond),
            detectable: first_below(UNDETECTABLE),
            certain: first_below(NEGLIGIBLE),
        }
    }

    /// The hazard of one microsecond at `sinr`.
    #[inline]
    pub(crate) fn rate(&self, sinr: f32) -> f32 {
        let bits = sinr.to_bits().clamp(LOWEST.to_bits(), HIGHEST.to_bits()) - LOWEST.to_bits();
        let step = (bits >> FRACTION_BITS) as usize;
        let fraction = (bits % (1 << FRACTION_BITS)) as f32 / (1 << FRACTION_BITS) as f32;
        self.rates[step] + (self.rates[step + 1] - self.rates[step]) * fraction
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::phy::from_decibels;

    #[test]
    fn the_cc2420_curve_is_the_square_of_tossims() {
        for (decibels, f) in
            [(3.5, 0.0011), (4.0, 0.0677), (4.5, 0.4106), (5.0, 0.7861), (6.0, 0.9909)]
        {
            let root = Curve::Cc2420.success(from_decibels(decibels)).sqrt();
            assert!((root - f).abs() < 1e-4, "{decibels} dB: {root}");
        }
    }

    #[test]
    fn without_signal_half_the_bits_are_wrong() {
        assert!((oqpsk_bit_error(0.0) - 0.5).abs() < 1e-9);
    }

    #[test]
    fn the_tables_follow_the_formulas() {
        for curve in [Curve::Cc2420, Curve::Oqpsk] {
            for hundredths in -4000..4000 {
                let sinr = from_decibels(f64::from(hundredths) / 100.0);
                let tabled = f64::from(-curve.table().rate(sinr as f32) * 1184.0).exp();
                assert!((tabled - curve.success(sinr)).abs() < 3e-4, "{curve:?} at {sinr}");
            }
        }
    }

    #[test]
    fn an_ideal_receiver_locks_from_about_minus_five_decibels_as_in_ns3() {
        let threshold = to_decibels(Curve::Oqpsk.table().detectable.into());
        assert!((threshold + 5.0).abs() < 0.1, "{threshold}");
    }
}
