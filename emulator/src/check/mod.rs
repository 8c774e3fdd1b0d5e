//! Settles a question for every state and schedule, on the code that runs.

mod meter;
pub mod rules;

pub use meter::{DEFAULT_MEMORY, Progress};
