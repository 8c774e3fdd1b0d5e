//! Whether a sweep's links are guessed from positions.

use motenet_emulator::scenario::MediumKind;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::sweep::Scheduler;

/// In which of a sweep's runs that is so.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Guessed {
    Some,
    All,
}

impl Guessed {
    pub(super) fn of(scheduler: &Scheduler) -> Result<Option<Self>> {
        let (points, mut guessed) = (scheduler.sweep.grid().points as usize, 0);
        if !scheduler.sweep.has("medium") {
            return Ok(None);
        }
        let mut loaded = None;
        for point in 0..points {
            let scenario = scheduler.setup(point, 0)?.scenario;
            if scenario.medium.kind() != MediumKind::Sinr {
                continue;
            }
            let source = (scenario.topology.clone(), scenario.load_options());
            let topology = match loaded.take() {
                Some((last, topology)) if last == source => topology,
                _ => scenario.load_topology()?,
            };
            guessed += usize::from(scenario.guesses_links(&topology));
            loaded = Some((source, topology));
        }
        Ok((guessed > 0).then_some(if guessed == points { Self::All } else { Self::Some }))
    }
}
