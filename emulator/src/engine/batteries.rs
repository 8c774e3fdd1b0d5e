//! What each mote's battery holds, and what the mote has used.

use motenet_components::model::Micros;
use motenet_radio_models::{Battery, Chip, Currents, Meter, RadioState, Usage};

use super::Platform;
use crate::scenario::SECOND;

#[derive(Default)]
pub(crate) struct Batteries {
    /// By mote; empty if no mote has one.
    fitted: Vec<Option<Battery>>,
    /// Ideal links have no radio, so batteries on them are drained as by one that always listens.
    stand_in: Option<(Vec<Meter>, Currents)>,
}

impl Batteries {
    /// `has_medium` says whether a medium meters the motes.
    pub(crate) fn new(fitted: Vec<Option<Battery>>, has_medium: bool) -> Self {
        let stand_in = || (vec![Meter::default(); fitted.len()], Chip::default().currents());
        Self { stand_in: (!has_medium && !fitted.is_empty()).then(stand_in), fitted }
    }

    pub(crate) fn of(&self, mote: u32) -> Option<Battery> {
        *self.fitted.get(mote as usize)?
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.fitted.is_empty()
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
        Some(self.world.batteries.of(mote)?.left(self.world.now() as f64 / SECOND as f64, used))
    }
}
