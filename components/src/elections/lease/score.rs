use crate::prelude::*;

/// How fit a mote is to lead. The higher score wins, and the id decides among equals.
#[interface]
pub trait Score {
    /// Called once in each election.
    #[command]
    fn get() -> u32;
}

/// Scores a mote by its battery, if a parameter says so.
#[state]
pub struct EnergyScore;

#[component(
    provides(score: Score),
    uses(battery: Battery, provision: Provision),
    parameters(
        /// Whether the mote with the fullest battery wins. The id then decides among equals
        by_energy: bool = false,
    ),
)]
impl EnergyScore {
    /// A mote without a battery never runs out, and so comes first.
    #[command(score)]
    fn get(&mut self) -> u32 {
        if self.by_energy() { self.battery().left().map_or(u32::MAX, u32::from) } else { 0 }
    }
}
