//! What keeps a search from being a proof.

use motenet_components::prelude::Micros;

/// What a search has met that limits its result.
#[derive(Clone, Copy, Default)]
pub(super) struct Limits {
    /// A mote drew more often than draws are varied.
    pub(crate) draws: bool,
    /// A draw had too many results to try them all.
    pub(crate) wide_draws: bool,
    /// A draw was taken for a number that never comes twice.
    pub(crate) unique_draws: bool,
    /// Something fell due between two ticks.
    pub(crate) between_ticks: bool,
    /// An execution was cut off at the horizon, or at the depth.
    pub(crate) horizon: bool,
    pub(crate) depth: bool,
    /// The earliest time at which an execution was left out of a sample.
    pub(crate) sampled: Option<Micros>,
    /// No execution of a sample came to an end.
    pub(crate) unended: bool,
}

impl Limits {
    pub(crate) fn rule_out_proof(self) -> bool {
        self.draws || self.wide_draws || self.between_ticks || self.horizon || self.depth
    }
}

impl std::ops::BitOrAssign for Limits {
    fn bitor_assign(&mut self, other: Self) {
        self.draws |= other.draws;
        self.wide_draws |= other.wide_draws;
        self.unique_draws |= other.unique_draws;
        self.between_ticks |= other.between_ticks;
        self.horizon |= other.horizon;
        self.depth |= other.depth;
        self.sampled = self.sampled.into_iter().chain(other.sampled).min();
        self.unended |= other.unended;
    }
}
