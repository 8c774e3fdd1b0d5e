//! Batteries: what real cells hold, and what they lose with age.

use crate::{Chip, Currents};

/// In seconds.
const YEAR: f64 = 365.25 * 86_400.0;
/// From pulses of this many milliamperes on, makes of coin cell give from half to all of their rating.
const HEAVY_PULSE: f64 = 15.0;

/// Cells that can be bought, at room temperature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cell {
    /// Two alkaline AA cells in series.
    Alkaline,
    /// Two lithium AA cells in series, such as the L91.
    Lithium,
    /// One CR2032.
    Coin,
}

impl Cell {
    /// Every kind.
    pub const ALL: [Self; 3] = [Self::Alkaline, Self::Lithium, Self::Coin];

    /// As `--battery` takes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Alkaline => "2xAA",
            Self::Lithium => "2xAA-lithium",
            Self::Coin => "CR2032",
        }
    }

    /// The milliampere-hours that a mote gets out of it.
    pub fn usable_charge(self, chip: Chip, currents: &Currents) -> f64 {
        match (self, chip) {
            // The CC2420 stops at 1.05 V a cell, and the nRF52840 at 0.85 V. The rating is down to 0.8 V.
            (Self::Alkaline, Chip::Cc2420 | Chip::Ideal) => 2850.0 * 0.87,
            (Self::Alkaline, Chip::Nrf52840) => 2850.0 * 0.98,
            (Self::Lithium, _) => 3000.0,
            (Self::Coin, _) if currents.listening >= HEAVY_PULSE => 225.0 * 0.75,
            (Self::Coin, _) => 225.0,
        }
    }

    /// A battery that holds so many joules when new, and ages as this cell does.
    pub fn holding(self, joules: f64) -> Battery {
        let (yearly_loss, years) = match self {
            Self::Alkaline => (0.02, 10.0),
            Self::Lithium => (0.01, 20.0),
            Self::Coin => (0.01, 10.0),
        };
        Battery { joules, self_discharge: yearly_loss / YEAR, shelf_life: years * YEAR }
    }
}

/// One mote's battery. Times are in seconds since it was new.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Battery {
    /// What it holds when new.
    pub joules: f64,
    /// The share of what is left that it loses in a second.
    pub self_discharge: f64,
    /// When it fails, however little was drawn.
    pub shelf_life: f64,
}

impl Battery {
    /// One that never ages.
    pub fn ideal(joules: f64) -> Self {
        Self { joules, self_discharge: 0.0, shelf_life: f64::INFINITY }
    }

    /// The share that is left at `time`, if `used` joules were drawn evenly until then.
    pub fn left(&self, time: f64, used: f64) -> f64 {
        if time >= self.shelf_life {
            return 0.0;
        }
        // Some of what was drawn would have been lost by now anyway.
        let decay = self.self_discharge * time;
        let kept = if decay > 0.0 { -(-decay).exp_m1() / decay } else { 1.0 };
        ((-decay).exp() - kept * used / self.joules).max(0.0)
    }

    /// When it is empty, if `used` joules are gone at `now` and it supplies `watts` from then on.
    pub fn empty_at(&self, now: f64, used: f64, watts: f64) -> f64 {
        // What was used beyond those watts, as by the start, comes off the capacity once.
        let ideal = now + (self.joules - used) / watts;
        let decay = self.self_discharge;
        let aged = if decay > 0.0 { (decay * ideal).ln_1p() / decay } else { ideal };
        aged.min(self.shelf_life).max(now)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_is_empty_when_draining_it_hour_by_hour_says() {
        for watts in [1e-3, 3e-4, 1e-4] {
            let battery = Cell::Alkaline.holding(27_000.0);
            let (mut joules, mut time) = (27_000.0, 0.0);
            while joules > 0.0 {
                assert!((battery.left(time, watts * time) - joules / 27_000.0).abs() < 1e-4);
                joules -= 3600.0 * (watts + joules * 0.02 / YEAR);
                time += 3600.0;
            }
            assert!((battery.empty_at(60.0, 60.0 * watts, watts) - time).abs() < 7200.0);
        }
    }

    #[test]
    fn no_cell_outlasts_its_shelf_life() {
        let years = Cell::ALL.map(|cell| cell.holding(27_000.0).empty_at(0.0, 0.0, 1e-6) / YEAR);
        assert_eq!(years, [10.0, 20.0, 10.0]);
        assert_eq!(Cell::Coin.holding(2000.0).left(10.0 * YEAR, 0.0), 0.0);
        assert_eq!(Battery::ideal(27_000.0).empty_at(0.0, 0.0, 1e-6), 27e9);
    }
}
