//! The end-to-end tests, as one program, so that what they share is compiled once.
//!
//! A filter runs a part: `cargo test --test all radio::fuzz`.

mod apps;
mod board;
mod check;
mod common;
#[cfg(unix)]
mod compare;
mod elections;
mod hunt;
mod mobility;
mod radio;
#[cfg(unix)]
mod replay;
mod results;
mod stabilize;
mod topology;
