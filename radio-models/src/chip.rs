//! The radio chips: what they can decode, and the current they draw.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Currents, Curve};

/// The output powers of the nRF52840, in dBm.
const NRF52840_LEVELS: [i8; 14] = [-40, -20, -16, -12, -8, -4, 0, 2, 3, 4, 5, 6, 7, 8];

/// What each radio alone draws while it sends, as output power in dBm and current in mA.
const CC2420_SENDING: [(i8, f64); 8] = [
    (-25, 8.5),
    (-15, 9.9),
    (-10, 11.2),
    (-7, 12.5),
    (-5, 13.9),
    (-3, 15.2),
    (-1, 16.5),
    (0, 17.4),
];
const NRF52840_SENDING: [(i8, f64); 8] =
    [(-40, 2.3), (-20, 2.7), (-16, 2.8), (-12, 3.0), (-8, 3.3), (0, 4.8), (4, 9.6), (8, 14.8)];

/// A radio, on the mote that usually carries it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Chip {
    /// The radio of the TelosB and MicaZ motes.
    #[default]
    Cc2420,
    /// A receiver as good as the standard's formula, with the CC2420's currents.
    Ideal,
    /// Nordic's system on a chip.
    Nrf52840,
}

impl Chip {
    /// Every chip.
    pub const ALL: [Chip; 3] = [Chip::Cc2420, Chip::Ideal, Chip::Nrf52840];

    /// As `--radio` takes it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Chip::Cc2420 => "cc2420",
            Chip::Ideal => "ideal",
            Chip::Nrf52840 => "nrf52840",
        }
    }

    /// How its chance of receiving a frame follows the SINR.
    pub(crate) fn curve(self) -> Curve {
        match self {
            Chip::Cc2420 => Curve::Cc2420,
            Chip::Ideal | Chip::Nrf52840 => Curve::Oqpsk,
        }
    }

    /// The share of 37-byte frames that arrive `margin` dB over a steady noise.
    pub fn delivery(self, margin: f64) -> f64 {
        self.curve().success(crate::phy::from_decibels(margin))
    }

    /// The receiver's own noise, below which no reading falls. It sets the sensitivity, which the
    /// standard defines as the strength at which 1% of 20-byte frames are lost.
    pub fn own_noise_dbm(self) -> f64 {
        match self {
            // Its curve needs 6.1 dB for that, and it is rated -95 dBm.
            Chip::Cc2420 => -101.1,
            // The thermal noise in a channel of 2 MHz.
            Chip::Ideal => -111.0,
            // O-QPSK needs 0.5 dB, and it is rated -100 dBm.
            Chip::Nrf52840 => -100.5,
        }
    }

    /// The energy from which the channel counts as busy.
    pub(crate) fn busy_dbm(self) -> f64 {
        match self {
            Chip::Cc2420 => -77.0,
            // The highest threshold that the standard allows.
            Chip::Ideal | Chip::Nrf52840 => -75.0,
        }
    }

    /// The lowest and highest output power, in dBm.
    pub fn power_range(self) -> RangeInclusive<i8> {
        self.nearest_power(i8::MIN)..=self.nearest_power(i8::MAX)
    }

    /// The nearest output power to `dbm` that the chip has; of two, the lower.
    pub fn nearest_power(self, dbm: i8) -> i8 {
        match self {
            Chip::Cc2420 | Chip::Ideal => dbm.clamp(-25, 0),
            Chip::Nrf52840 => {
                NRF52840_LEVELS.into_iter().min_by_key(|level| level.abs_diff(dbm)).unwrap_or(0)
            }
        }
    }

    /// What the whole mote draws, by the data sheets.
    pub fn currents(self) -> Currents {
        let plus = |levels: &[(i8, f64)], rest: f64| {
            levels.iter().map(|&(dbm, radio)| (dbm, radio + rest)).collect()
        };
        match self {
            // A TelosB. Its processor draws 1.8 mA while it moves a frame, and else 2.6 µA.
            Chip::Cc2420 | Chip::Ideal => Currents {
                volts: 3.0,
                sleep: 0.0226,
                listening: 18.8,
                receiving: 18.8 + 1.8,
                sending: plus(&CC2420_SENDING, 1.8),
                start_up: 192,
                // The radio's crystal takes 860 µs at 426 µA. The processor runs through that and a sample.
                wake_up: 0.860 * 0.426 + (0.860 + 0.864) * 1.8,
            },
            // With its DC/DC converter on and all RAM kept. The clocks add 1.6 mA to the radio block.
            Chip::Nrf52840 => Currents {
                volts: 3.0,
                sleep: 0.00316,
                listening: 6.26,
                receiving: 6.26,
                sending: plus(&NRF52840_SENDING, 1.6),
                start_up: 40,
                // The crystal takes 360 µs at 646 µA, and a sample's four interrupts about 100 µs at 3.3 mA.
                wake_up: 0.360 * 0.646 + 0.100 * 3.3,
            },
        }
    }
}

impl fmt::Display for Chip {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Chip {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let known =
            Chip::ALL.into_iter().find(|chip| chip.name().eq_ignore_ascii_case(text.trim()));
        known.ok_or_else(|| {
            format!("unknown radio `{text}`: use {}", Chip::ALL.map(Chip::name).join(", "))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::phy::from_decibels;

    #[test]
    fn each_chip_loses_one_percent_at_its_rated_sensitivity() {
        for (chip, rated) in [(Chip::Nrf52840, -100.0), (Chip::Cc2420, -95.0)] {
            let snr = from_decibels(rated - chip.own_noise_dbm());
            let loss = 1.0 - chip.curve().success(snr).powf(26.0 / 37.0);
            assert!((0.008..0.012).contains(&loss), "{chip}: {loss}");
        }
    }
}
