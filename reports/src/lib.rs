//! Sweeps over many runs, and their statistics, tables, charts and pages.

pub mod canvas;
pub mod chart;
pub mod fidelity;
pub mod network;
mod page;
pub mod pool;
pub mod replay;
pub mod stabilization;
pub mod statistics;
pub mod table;
pub mod text;
