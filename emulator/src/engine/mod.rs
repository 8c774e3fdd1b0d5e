//! Who runs, and when: the event queue, the motes, and the [`World`] around them.
//!
//! A mote's program reaches the world through its [`MoteContext`], which serves the ports of `Board`.

mod batteries;
mod beliefs;
mod clocks;
mod context;
pub(crate) mod density;
pub(crate) mod devices;
mod event;
mod hearers;
mod ideal_links;
mod medium;
mod motes;
mod program;
mod queue;
mod short_list;
mod sort;
mod timekeeping;
mod world;

pub(crate) use batteries::Batteries;
pub(crate) use context::{MoteContext, Platform};
pub(crate) use event::{Event, Kind};
pub(crate) use ideal_links::IdealLinks;
pub(crate) use medium::{Command, Medium, Tap, Upcall};
pub(crate) use motes::Motes;
pub use program::Input;
pub(crate) use program::{Code, Program, Snapshots};
pub(crate) use world::{Draws, World};
