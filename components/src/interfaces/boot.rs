use crate::prelude::*;

/// The start of a mote's life.
#[interface]
pub trait Boot {
    #[event]
    fn booted();
}
