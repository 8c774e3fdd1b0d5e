//! Sweeps and plans over many runs, and their statistics, tables, charts and pages.

#![deny(missing_docs)]
#![warn(unreachable_pub)]

pub mod canvas;
pub mod chart;
mod error;
#[cfg(feature = "fidelity")]
pub mod fidelity;
mod groups;
pub mod network;
mod page;
pub mod pieces;
pub mod plan;
pub mod pool;
pub mod replay;
pub mod results;
pub mod stabilization;
mod statistics;
pub mod sweep;
pub mod table;
pub mod text;
pub mod wiring;

pub use error::{Error, Result};
