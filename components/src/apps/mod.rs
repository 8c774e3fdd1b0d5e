//! Whole programs, each a configuration that `is Board`.

mod beacon;
mod blink;
mod leach;
mod leader;
mod radio_count;
mod survey;

pub use beacon::BeaconC;
pub use blink::{Blink, BlinkC};
pub use leach::LeachC;
pub use leader::{LeaderApp, LeaderAppC};
pub use radio_count::{Count, RadioCountToLeds, RadioCountToLedsC};
pub use survey::SurveyC;
