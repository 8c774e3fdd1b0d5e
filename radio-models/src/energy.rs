//! Energy, from the time that a mote spends in each state and the current that it draws there.

use serde::Serialize;

/// What a mote's radio is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RadioState {
    /// The mote has no power: it has crashed, or not yet booted.
    #[default]
    Down,
    /// The mote runs with its radio off.
    Asleep,
    /// The receiver is on.
    Listening,
    /// It turns around, or sends.
    Sending {
        /// The current at its power level.
        microamperes: u32,
    },
}

/// What a whole mote draws, in milliamperes.
#[derive(Clone, Debug, PartialEq)]
pub struct Currents {
    /// The supply voltage.
    pub volts: f64,
    /// With the radio off.
    pub sleep: f64,
    /// While the receiver waits for a frame.
    pub listening: f64,
    /// While a frame comes in.
    pub receiving: f64,
    /// By output power in dBm, ascending. There is at least one.
    pub sending: Vec<(i8, f64)>,
    /// The microseconds for which the receiver draws current before it can take a sample.
    pub start_up: u64,
    /// The microcoulombs that the crystal and the processor take each time the radio wakes.
    pub wake_up: f64,
}

impl Currents {
    /// The current at an output power: interpolated between the known levels, and held beyond them.
    pub(crate) fn sending_at(&self, dbm: i8) -> f64 {
        let above = self.sending.partition_point(|level| level.0 < dbm);
        let low = self.sending[above.saturating_sub(1)];
        let high = self.sending[above.min(self.sending.len() - 1)];
        let share = f64::from(dbm.abs_diff(low.0)) / f64::from(high.0.abs_diff(low.0).max(1));
        low.1 + (high.1 - low.1) * share
    }

    /// The most that the mote ever draws, in watts. Its radio wakes at most once in a millisecond.
    pub fn most_watts(&self) -> f64 {
        let sending = self.sending.iter().map(|level| level.1);
        let most = sending.fold(self.sleep.max(self.listening).max(self.receiving), f64::max);
        (most + self.wake_up) * self.volts / 1e3
    }
}

/// Joules, by the state in which they were used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct JoulesByState {
    /// Turning around and sending.
    pub sending: f64,
    /// While a frame came in, whomever it was for.
    pub receiving: f64,
    /// With the receiver on and no frame coming in.
    pub listening: f64,
    /// For the crystal and the processor, each time the radio woke.
    pub waking: f64,
    /// With the radio off.
    pub sleep: f64,
}

impl JoulesByState {
    /// In all states together.
    pub fn total(&self) -> f64 {
        self.sending + self.receiving + self.listening + self.waking + self.sleep
    }
}

impl std::iter::Sum for JoulesByState {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, next| Self {
            sending: sum.sending + next.sending,
            receiving: sum.receiving + next.receiving,
            listening: sum.listening + next.listening,
            waking: sum.waking + next.waking,
            sleep: sum.sleep + next.sleep,
        })
    }
}

/// What a mote has used.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Usage {
    /// Its energy.
    pub joules: JoulesByState,
    /// The microseconds for which its radio has been on.
    pub radio_on: u64,
    /// The microseconds for which it has been up.
    pub up: u64,
}

/// The microseconds that one mote has spent in each state. It starts `Down` at time 0.
#[derive(Clone, Copy, Debug, Default)]
pub struct Meter {
    state: RadioState,
    since: u64,
    asleep: u64,
    listening: u64,
    receiving: u64,
    sending: u64,
    /// In microamperes times microseconds.
    sending_charge: f64,
    wake_ups: u64,
}

impl Meter {
    /// The state that it last entered.
    #[inline]
    pub fn state(&self) -> RadioState {
        self.state
    }

    /// Ends one state and begins another.
    #[inline]
    pub fn enter(&mut self, now: u64, state: RadioState) {
        let time = now.saturating_sub(self.since);
        match std::mem::replace(&mut self.state, state) {
            RadioState::Down => {}
            RadioState::Asleep => {
                self.asleep += time;
                self.wake_ups += u64::from(!matches!(state, RadioState::Asleep | RadioState::Down));
            }
            RadioState::Listening => self.listening += time,
            RadioState::Sending { microamperes } => {
                self.sending += time;
                self.sending_charge += f64::from(microamperes) * time as f64;
            }
        }
        self.since += time;
    }

    /// As it stands at `now`, where the receiver was awake for at most `awake` of the time in
    /// `Listening`, and frames came in for `receiving` of that.
    pub(crate) fn at(mut self, now: u64, awake: u64, receiving: u64) -> Self {
        self.enter(now, self.state);
        self.asleep += self.listening.saturating_sub(awake);
        self.listening = self.listening.min(awake);
        self.receiving = receiving.min(self.listening);
        self.listening -= self.receiving;
        self
    }

    /// With so many wake-ups in all, for a radio that sleeps while it is `Listening`.
    pub(crate) fn woken(self, wake_ups: u64) -> Self {
        Self { wake_ups, ..self }
    }

    /// What has been used up to `now`.
    pub fn usage(mut self, now: u64, currents: &Currents) -> Usage {
        self.enter(now, self.state);
        let joules =
            |milliamperes: f64, time: u64| milliamperes * time as f64 * currents.volts / 1e9;
        let radio_on = self.sending + self.receiving + self.listening;
        Usage {
            joules: JoulesByState {
                sending: self.sending_charge * currents.volts / 1e12,
                receiving: joules(currents.receiving, self.receiving),
                listening: joules(currents.listening, self.listening),
                waking: self.wake_ups as f64 * currents.wake_up * currents.volts / 1e6,
                sleep: joules(currents.sleep, self.asleep),
            },
            radio_on,
            up: radio_on + self.asleep,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn currents() -> Currents {
        let sending = vec![(-20, 8.0), (0, 18.0)];
        let (start_up, wake_up) = (0, 500.0);
        Currents {
            volts: 2.0,
            sleep: 0.5,
            listening: 10.0,
            receiving: 12.0,
            sending,
            start_up,
            wake_up,
        }
    }

    #[test]
    fn energy_is_time_by_current_by_voltage() {
        let mut meter = Meter::default();
        meter.enter(1_000_000, RadioState::Listening);
        meter.enter(4_000_000, RadioState::Sending { microamperes: 18_000 });
        meter.enter(4_500_000, RadioState::Asleep);
        meter.enter(14_500_000, RadioState::Listening);
        let usage = meter.at(14_500_000, u64::MAX, 1_000_000).usage(14_500_000, &currents());
        let joules = JoulesByState {
            sending: 0.018,
            receiving: 0.024,
            listening: 0.04,
            waking: 0.001,
            sleep: 0.01,
        };
        assert_eq!(usage, Usage { joules, radio_on: 3_500_000, up: 13_500_000 });
    }

    #[test]
    fn current_is_interpolated_between_power_levels_and_held_beyond_them() {
        assert_eq!(
            [-90, -20, -5, 0, 5].map(|dbm| currents().sending_at(dbm)),
            [8.0, 8.0, 15.5, 18.0, 18.0]
        );
    }
}
