use crate::prelude::*;

/// A few numbers that survive a reboot.
#[interface]
pub trait Store {
    #[command]
    fn load(slot: u8) -> Option<u32>;
    /// Fails with [`Error::Size`] unless `slot` is below [`STORE_SLOTS`].
    #[command]
    fn save(slot: u8, value: u32) -> Result<(), Error>;
}

pub const STORE_SLOTS: u8 = 16;
