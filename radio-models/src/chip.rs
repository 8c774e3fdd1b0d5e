//! The radio chips: what they can decode, and the current they draw.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Curve, RadioState};

const SUPPLY_VOLTS: f64 = 3.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Chip {
    /// The radio of the TelosB and MicaZ motes.
    #[default]
    Cc2420,
    /// A receiver as good as the standard's formula, with the CC2420's currents.
    Ideal,
    Nrf52840,
}

impl Chip {
    pub const ALL: [Chip; 3] = [Chip::Cc2420, Chip::Ideal, Chip::Nrf52840];

    pub fn name(self) -> &'static str {
        match self {
            Chip::Cc2420 => "cc2420",
            Chip::Ideal => "ideal",
            Chip::Nrf52840 => "nrf52840",
        }
    }

    pub fn curve(self) -> Curve {
        match self {
            Chip::Cc2420 => Curve::Cc2420,
            Chip::Ideal | Chip::Nrf52840 => Curve::Oqpsk,
        }
    }

    /// The receiver's own noise, below which no reading falls.
    pub fn own_noise_dbm(self) -> f64 {
        match self {
            // The standard defines sensitivity as 1% loss of 20-byte frames. O-QPSK needs 0.5 dB
            // for that, and the data sheet's sensitivity is -100 dBm.
            Chip::Nrf52840 => -100.5,
            Chip::Cc2420 | Chip::Ideal => f64::NEG_INFINITY,
        }
    }

    /// The energy from which the channel counts as busy.
    pub fn busy_dbm(self) -> f64 {
        match self {
            Chip::Cc2420 => -77.0,
            // The highest threshold that the standard allows.
            Chip::Ideal | Chip::Nrf52840 => -75.0,
        }
    }

    /// Pairs of output power in dBm and current in mA, ascending.
    fn transmit_currents(self) -> &'static [(f64, f64)] {
        match self {
            Chip::Cc2420 | Chip::Ideal => {
                &[(-25.0, 8.5), (-15.0, 9.9), (-10.0, 11.2), (-5.0, 13.9), (0.0, 17.4)]
            }
            Chip::Nrf52840 => &[(-20.0, 2.7), (-8.0, 3.3), (0.0, 4.8), (4.0, 9.6), (8.0, 14.8)],
        }
    }

    /// The output power that the chip can be set to, in dBm.
    pub fn power_range(self) -> RangeInclusive<i8> {
        let levels = self.transmit_currents();
        levels[0].0 as i8..=levels[levels.len() - 1].0 as i8
    }

    /// The nearest output power to `dbm` that the chip has.
    pub fn nearest_power(self, dbm: i8) -> i8 {
        dbm.clamp(*self.power_range().start(), *self.power_range().end())
    }

    /// What the radio draws in `state`, in milliwatts.
    pub fn milliwatts(self, state: RadioState) -> f64 {
        let milliamperes = match (state, self) {
            (RadioState::Down, _) => 0.0,
            (RadioState::Asleep, Chip::Nrf52840) => 0.0015,
            (RadioState::Asleep, _) => 0.02,
            (RadioState::Listening, Chip::Nrf52840) => 4.6,
            (RadioState::Listening, _) => 18.8,
            (RadioState::Sending { dbm }, _) => {
                let (levels, dbm) = (self.transmit_currents(), f64::from(self.nearest_power(dbm)));
                let above = levels.partition_point(|level| level.0 < dbm).max(1);
                let (low, high) = (levels[above - 1], levels[above]);
                low.1 + (high.1 - low.1) * (dbm - low.0) / (high.0 - low.0)
            }
        };
        milliamperes * SUPPLY_VOLTS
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
    fn the_nrf52840_loses_one_percent_at_its_sensitivity() {
        let chip = Chip::Nrf52840;
        let snr = from_decibels(-100.0 - chip.own_noise_dbm());
        let loss = 1.0 - chip.curve().success(snr).powf(26.0 / 37.0);
        assert!((0.008..0.012).contains(&loss), "{loss}");
    }

    #[test]
    fn current_is_interpolated_between_power_levels_and_held_beyond_them() {
        let milliamperes = |dbm| Chip::Cc2420.milliwatts(RadioState::Sending { dbm }) / 3.0;
        for (dbm, expected) in [(0, 17.4), (5, 17.4), (-20, 9.2), (-25, 8.5), (-90, 8.5)] {
            assert!((milliamperes(dbm) - expected).abs() < 1e-9, "{dbm} dBm");
        }
    }
}
