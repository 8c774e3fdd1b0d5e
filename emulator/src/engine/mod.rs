//! Who runs, and when: the event queue, the motes, and the [`World`] around them.
//!
//! A mote's program reaches the world through its [`MoteContext`], which serves the ports of `Board`.

mod batteries;
mod clocks;
mod context;
pub(crate) mod devices;
mod event;
mod medium;
mod motes;
mod program;
mod queue;
mod wires;
mod world;

pub(crate) use batteries::Batteries;
pub use context::MoteContext;
pub(crate) use context::Platform;
pub(crate) use event::{Event, Kind};
pub(crate) use medium::{Command, Medium, Upcall};
pub(crate) use motes::Motes;
pub(crate) use program::Snapshots;
pub use program::{Code, Input, Program};
pub(crate) use wires::Wires;
pub(crate) use world::Draws;
pub use world::World;
