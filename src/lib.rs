//! A discrete-event emulator of mote networks with a nesC-style component model.

pub mod cli;
