//! Runs motes, event by event.
//!
//! A [`Simulation`] owns the motes and the [`World`]. A mote's program reaches the world through
//! its [`Site`], which serves the ports of `Board`.

mod clocks;
mod dispatch;
mod event;
mod faults;
mod links;
mod motes;
mod plan;
mod program;
mod provisions;
mod queue;
mod setup;
mod simulation;
mod site;
mod wires;
mod world;

pub use links::{LinkChange, Links};
pub(crate) use motes::Motes;
pub use program::{Code, Input, Program};
pub(crate) use provisions::Provisions;
pub use simulation::Simulation;
pub use site::Site;
pub use world::World;
