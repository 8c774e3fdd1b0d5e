//! What each mote's battery holds, and what the mote has used.

use motenet_components::model::Micros;
use motenet_radio_models::{Chip, Currents, Meter, RadioState, Usage};

use super::Platform;

#[derive(Default)]
pub(crate) struct Batteries {
    /// By mote, in joules; empty if no mote has one.
    capacities: Vec<Option<f64>>,
    /// Ideal links have no radio, so batteries on them are drained as by one that always listens.
    stand_in: Option<(Vec<Meter>, Currents)>,
}

impl Batteries {
    /// `has_medium` says whether a medium meters the motes.
    pub(crate) fn new(capacities: Vec<Option<f64>>, has_medium: bool) -> Self {
        let stand_in = || (vec![Meter::default(); capacities.len()], Chip::default().currents());
        Self { stand_in: (!has_medium && !capacities.is_empty()).then(stand_in), capacities }
    }

    pub(crate) fn capacity(&self, mote: u32) -> Option<f64> {
        *self.capacities.get(mote as usize)?
    }

    /// A mote has booted, or crashed.
    pub(crate) fn switch(&mut self, now: Micros, mote: u32, is_up: bool) {
        let state = if is_up { RadioState::Listening } else { RadioState::Down };
        self.stand_in.iter_mut().for_each(|(meters, _)| meters[mote as usize].enter(now, state));
    }
}

impl Platform {
    /// What a mote has used up to `now`; none on ideal links without batteries.
    pub(crate) fn usage(&self, now: Micros, mote: u32) -> Option<Usage> {
        let stand_in = self.world.batteries.stand_in.as_ref();
        let stand_in =
            stand_in.map(|(meters, currents)| meters[mote as usize].usage(now, currents));
        stand_in.or_else(|| Some(self.medium.as_ref()?.usage(now, mote)))
    }

    /// The most that a mote can draw.
    pub(crate) fn most_watts(&self) -> f64 {
        let stand_in = self.world.batteries.stand_in.as_ref().map(|(_, currents)| currents);
        let currents = stand_in.or(self.medium.as_ref().map(|medium| medium.currents()));
        currents.map_or(0.0, Currents::most_watts)
    }

    /// The share of its battery that a mote has left, if it has one.
    pub(crate) fn charge(&self, mote: u32) -> Option<f64> {
        let used = self.usage(self.world.now(), mote)?.joules.total();
        Some((1.0 - used / self.world.batteries.capacity(mote)?).max(0.0))
    }
}
