//! A run in emulated time: a [`Simulation`] owns the motes, the world and the faults to come.

mod batteries;
mod dispatch;
mod dynamics;
mod ending;
mod executable;
mod faults;
mod given;
mod holding;
mod invariants;
mod lifetime;
mod monitor;
mod obedience;
mod pieces;
mod plan;
mod rules;
mod setup;
mod simulation;
mod stepping;
mod trials;

pub use executable::Executable;
pub(crate) use executable::{Election, Heartbeat};
pub(crate) use holding::Holding;
pub use simulation::Simulation;
pub use trials::Takeover;
