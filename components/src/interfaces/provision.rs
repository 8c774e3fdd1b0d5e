use crate::prelude::*;

/// What a mote was told about itself when it was installed.
#[interface]
pub trait Provision {
    #[command]
    fn id() -> Id;
    #[command]
    fn address() -> Address;
    /// Whether it starts an election by itself, rather than when woken.
    #[command]
    fn initiates() -> bool;
    /// The milliseconds between elections, if they repeat.
    #[command]
    fn reelection_period() -> Option<u32>;
    /// The network never has more motes than this.
    #[command]
    fn size_bound() -> u32;
    /// The longest that a message takes over one link.
    #[command]
    fn link_delay() -> Micros;
    /// The least id that a mote may have: 1, or 0 where the network uses it.
    #[command]
    fn first_id() -> Id;
}
