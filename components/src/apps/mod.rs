//! Whole programs, each a configuration that `is Board`.

mod beacon;
mod blink;
mod leader;
mod radio_count;

pub use beacon::{Beacon, BeaconC, Hello};
pub use blink::{Blink, BlinkC};
pub use leader::{LeaderApp, LeaderAppC};
pub use radio_count::{Count, RadioCountToLeds, RadioCountToLedsC};
