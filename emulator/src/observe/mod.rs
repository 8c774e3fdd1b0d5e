//! Verdicts, from outside the motes: what they believe, against the true network.

mod deliveries;
mod leadership;
mod poll;
mod terms;

use motenet_components::model::Micros;

pub(crate) use deliveries::Deliveries;
pub(crate) use leadership::Leadership;
pub(crate) use terms::Terms;

use crate::outcome::Messages;

/// The counts at one moment.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Spent {
    pub time: Micros,
    pub messages: Messages,
    pub frames: u64,
}

/// A property that does not hold.
pub(crate) struct Finding {
    pub property: &'static str,
    pub mote: Option<u32>,
    pub text: String,
}
