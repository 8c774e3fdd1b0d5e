//! Verdicts, from outside the motes: what they believe, against the true network.

mod charges;
mod claims;
mod components;
mod deliveries;
mod energy;
mod following;
mod leadership;
mod metrics;
pub mod outcome;
mod participation;
mod poll;
mod split;
mod stabilization;
mod steady_state;
mod timekeeping;
pub mod trace;

use motenet_components::model::Micros;

pub use claims::{Claims, Formula, Growth, Majority, Shape, Size, Winner};
pub(crate) use components::Change;
pub(crate) use deliveries::Deliveries;
pub(crate) use leadership::Leadership;
pub(crate) use metrics::Metrics;
pub(crate) use participation::Participation;
pub(crate) use steady_state::{Estimate, Reading, SteadyState};
pub(crate) use timekeeping::Timekeeping;

use crate::observe::outcome::Messages;

/// The counts at one moment.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Spent {
    pub(crate) time: Micros,
    pub(crate) messages: Messages,
    pub(crate) frames: u64,
}

/// What motes have asked about the whole network.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Knowledge {
    pub(crate) size: bool,
    pub(crate) diameter: bool,
    /// A link's weight, which holds the neighbour's id.
    pub(crate) weights: bool,
    /// Whether all motes start together.
    pub(crate) start: bool,
}

/// A property that does not hold.
pub(crate) struct Finding {
    pub(crate) property: &'static str,
    pub(crate) mote: Option<u32>,
    pub(crate) text: String,
}
