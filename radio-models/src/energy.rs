//! Energy, from the time that a radio spends in each state.

use crate::Chip;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RadioState {
    /// The mote has no power: it has crashed, or not yet booted.
    Down,
    /// The mote runs with its radio off.
    Asleep,
    /// Receiving a frame draws the same current as waiting for one.
    Listening,
    Sending {
        dbm: i8,
    },
}

/// The energy that one radio has used. It starts `Down` at time 0.
#[derive(Clone, Debug)]
pub struct Meter {
    chip: Chip,
    state: RadioState,
    milliwatts: f64,
    since: u64,
    /// Used before `since`. A milliwatt for a microsecond is one.
    nanojoules: f64,
}

impl Meter {
    pub fn new(chip: Chip) -> Self {
        Meter { chip, state: RadioState::Down, milliwatts: 0.0, since: 0, nanojoules: 0.0 }
    }

    pub fn state(&self) -> RadioState {
        self.state
    }

    pub fn enter(&mut self, now: u64, state: RadioState) {
        self.nanojoules = self.nanojoules(now);
        (self.state, self.since) = (state, now.max(self.since));
        self.milliwatts = self.chip.milliwatts(state);
    }

    /// The energy used up to `now`.
    pub fn joules(&self, now: u64) -> f64 {
        self.nanojoules(now) / 1e9
    }

    fn nanojoules(&self, now: u64) -> f64 {
        self.nanojoules + self.milliwatts * now.saturating_sub(self.since) as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn energy_is_time_by_current_by_voltage() {
        let mut meter = Meter::new(Chip::Cc2420);
        meter.enter(1_000_000, RadioState::Listening);
        meter.enter(3_000_000, RadioState::Sending { dbm: 0 });
        meter.enter(3_500_000, RadioState::Asleep);
        let expected = 3.0 * (2.0 * 18.8 + 0.5 * 17.4 + 10.0 * 0.02) / 1000.0;
        assert!((meter.joules(13_500_000) - expected).abs() < 1e-9);
    }
}
