//! What each mote draws, and what all send, in the long run, by the method of batch means.

use motenet_components::model::Micros;

use crate::scenario::SECOND;

/// When there are this many batches, pairs of them become one. So memory is flat, however long the run.
const MOST_BATCHES: usize = 32;
/// There is an estimate whenever the batches are a multiple of this, from twice as many on.
const STRIDE: usize = 8;

/// The energy that each mote had used, at even steps of time.
#[derive(Default)]
pub(crate) struct SteadyState {
    start: Micros,
    batch: Micros,
    readings: Vec<Reading>,
}

/// The totals at one moment.
#[derive(Default)]
pub(crate) struct Reading {
    /// By mote.
    pub(crate) joules: Vec<f64>,
    /// The time for which all motes together were up, and had their radios on.
    pub(crate) up: f64,
    pub(crate) radio_on: f64,
    pub(crate) frames: u64,
    pub(crate) events: u64,
}

/// The power of one mote.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Power {
    pub(crate) watts: f64,
    /// Two standard errors, or the change from the first half of the time to the second if that is more.
    pub(crate) error: f64,
}

pub(crate) struct Estimate {
    /// By mote.
    pub(crate) powers: Vec<Power>,
    pub(crate) duty_cycle: f64,
    /// How long the motes were measured, and how much happened in that time.
    pub(crate) seconds: f64,
    pub(crate) frames: u64,
    pub(crate) events: u64,
}

impl SteadyState {
    /// Batches begin at `start`, and each lasts a whole number of these periods.
    pub(crate) fn new(start: Micros, period: Micros) -> Self {
        Self { start, batch: period, readings: Vec::new() }
    }

    /// When the next reading is due.
    pub(crate) fn next_reading(&self) -> Micros {
        self.start.saturating_add(self.batch.saturating_mul(self.readings.len() as Micros))
    }

    pub(crate) fn read(&mut self, reading: Reading) {
        self.readings.push(reading);
        if self.readings.len() > MOST_BATCHES {
            self.readings = std::mem::take(&mut self.readings).into_iter().step_by(2).collect();
            self.batch *= 2;
        }
    }

    /// Whether enough has been read since the last estimate to make another.
    pub(crate) fn has_news(&self) -> bool {
        self.readings.len() % STRIDE == 1
    }

    /// It leaves out the first quarter, where motes still start up or recover from the last fault.
    pub(crate) fn estimate(&self) -> Option<Estimate> {
        let batches = self.readings.len().checked_sub(1).filter(|&count| count >= 2 * STRIDE)?;
        let half = batches * 3 / 8;
        let window = &self.readings[batches - 2 * half..];
        let (count, length) = (2.0 * half as f64, self.batch as f64 / SECOND as f64);
        let power = |mote: usize| {
            let watts = |from: usize, to: usize| {
                (window[to].joules[mote] - window[from].joules[mote])
                    / (length * (to - from) as f64)
            };
            let mean = watts(0, 2 * half);
            let squares: f64 = (0..2 * half).map(|at| (watts(at, at + 1) - mean).powi(2)).sum();
            let standard_error = (squares / (count - 1.0) / count).sqrt();
            let trend = watts(half, 2 * half) - watts(0, half);
            Power { watts: mean, error: trend.abs().max(2.0 * standard_error) }
        };
        let (first, last) = (&window[0], &window[2 * half]);
        Some(Estimate {
            powers: (0..first.joules.len()).map(power).collect(),
            duty_cycle: (last.radio_on - first.radio_on) / (last.up - first.up).max(1.0),
            seconds: count * length,
            frames: last.frames - first.frames,
            events: last.events - first.events,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn measure(until: Micros, joules: impl Fn(f64) -> f64) -> Power {
        let mut state = SteadyState::new(5 * SECOND, 10 * SECOND);
        while state.next_reading() <= until * SECOND {
            let joules = vec![joules((state.next_reading() / SECOND) as f64)];
            state.read(Reading { joules, ..Reading::default() });
        }
        assert!(state.readings.len() <= MOST_BATCHES);
        state.estimate().unwrap().powers[0]
    }

    #[test]
    fn a_dear_start_and_a_burst_in_each_period_leave_the_mean_exact() {
        for until in [170, 333, 1000, 123_456] {
            let power = measure(until, |time| 50.0 * time.min(20.0) + 30.0 * (time / 10.0).floor());
            assert!((power.watts - 3.0).abs() < 1e-9 && power.error < 1e-9, "{power:?}");
        }
    }

    #[test]
    fn power_that_still_falls_has_a_large_error() {
        let power = measure(1000, f64::sqrt);
        assert!(power.error > 0.2 * power.watts, "{power:?}");
    }
}
