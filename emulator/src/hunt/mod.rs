//! Searches random scenarios for a failure, and shrinks it.

use crate::Simulation;

/// What an app's author asks of every run, besides what the observers do.
#[derive(Clone, Default)]
pub struct Invariants {}

impl Invariants {
    pub(crate) fn is_empty(&self) -> bool {
        true
    }

    /// Looks at the network after an event, or at the end, and reports to [`crate::engine::World::violate`].
    pub(crate) fn check(&self, _simulation: &mut Simulation, _is_end: bool) {}
}
