//! Readings of all batteries at once. A trace tells of each at other times, so its levels cannot be compared.

use motenet_components::model::Micros;

/// How many levels are kept in all, and the fewest and the most readings that they are spread over.
const MOST_LEVELS: usize = 100_000;
const READINGS: [usize; 2] = [8, 400];

/// Readings at about even intervals, however long the run turns out to be.
#[derive(Default)]
pub struct Charges {
    /// Each has its time, and by mote the share that is left, if the mote has a battery.
    pub readings: Vec<(Micros, Vec<Option<f32>>)>,
    interval: Micros,
}

impl Charges {
    pub(crate) fn is_due(&self, now: Micros) -> bool {
        self.readings.last().is_none_or(|last| now - last.0 > self.interval)
    }

    pub(crate) fn add(&mut self, now: Micros, levels: Vec<Option<f32>>) {
        let most = (MOST_LEVELS / levels.len().max(1)).clamp(READINGS[0], READINGS[1]);
        self.readings.pop_if(|last| last.0 == now);
        if self.readings.len() >= most {
            self.interval = now / (most as Micros / 2);
            self.readings.dedup_by(|later, earlier| later.0 - earlier.0 <= self.interval);
        }
        self.readings.push((now, levels));
    }
}
