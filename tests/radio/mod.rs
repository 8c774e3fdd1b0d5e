//! Lossy links and the radio, end to end.

mod control;
mod density;
mod elections;
mod fidelity;
mod frames;
mod fuzz;
mod inputs;
mod low_power;
mod network_time;
mod room;
mod security;
