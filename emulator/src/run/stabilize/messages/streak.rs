//! For how long a legitimate network is watched. No observer can see that a run over lossy links
//! stays legitimate, so this is the evidence that is asked.

use motenet_components::prelude::Micros;
use motenet_components::stabilizing::Cadence;
use rustc_hash::FxHashMap;

use super::Timing;
use crate::engine::{Motes, World};
use crate::run::stabilize::Model;
use crate::run::stabilize::run::TURNS;

/// An unbroken time in which the network is legitimate.
#[derive(Default)]
pub(super) struct Streak {
    pub(super) next_look: Micros,
    /// By mote: how often it has used the token.
    pub(super) turns: FxHashMap<u32, u64>,
    /// Since when no mote has counted on a neighbour that is gone.
    sound_since: Micros,
    /// All junk has arrived, and every cache has been refreshed or given up. A lapse now violates closure.
    pub(super) has_settled: bool,
    /// Since when it has been settled, and no mote has come near to giving up a live neighbour.
    calm_since: Micros,
    /// It has been calm after the last fault for as long as it took to settle.
    pub(super) has_lasted: bool,
}

impl Streak {
    pub(super) fn new(since: Micros, timing: Timing) -> Self {
        Self { sound_since: since, next_look: timing.look_after(since), ..Self::default() }
    }

    /// Takes the look that is due, at how near the motes are to giving up each of their neighbours.
    pub(super) fn look(&mut self, model: &Model, timing: Timing, world: &World, motes: &dyn Motes) {
        // The most pauses that any mote would wait for a live neighbour.
        let (now, mut pauses) = (self.next_look, Cadence::SILENCE_LIMIT.into());
        for mote in world.layout.motes().filter(|&mote| world.is_up(mote)) {
            model.on_motes().silences(motes.get(mote).1, &mut |(peer, silence)| {
                if world.are_linked(mote, peer.into()) {
                    pauses = silence.limit.max(pauses);
                    if silence.pauses > silence.limit / 2 {
                        self.calm_since = now;
                    }
                } else if !silence.is_too_long() {
                    self.sound_since = now;
                }
            });
        }
        if !self.has_settled {
            self.calm_since = now;
        }
        let quiet = timing.period().saturating_mul(pauses.into()).saturating_add(timing.link_delay);
        let satisfied = self.turns.values().filter(|&&turns| turns >= TURNS.into()).count();
        let is_served = !model.has_token() || satisfied == model.network().len();
        self.has_settled |= is_served && now - self.sound_since >= quiet;
        self.has_lasted = now.saturating_sub(self.calm_since.max(timing.last_planned)) >= quiet;
        self.next_look = timing.look_after(now);
    }
}
