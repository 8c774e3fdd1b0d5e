//! Whole programs, each a configuration that `is Board`.

mod blink;
mod leader;

pub use blink::{Blink, BlinkC};
pub use leader::{LeaderApp, LeaderAppC};
