//! What an emulated platform does for frame security.

use std::sync::Arc;

use motenet_components::net::frame::FrameBytes;
use motenet_components::net::security::{Cipher, Key};
use rand::RngCore;

use crate::stream;
use crate::streams::mix;

/// The key of an emulated network. Anyone who knows the seed knows it.
pub fn key_of(seed: u64) -> Key {
    let mut key = Key([0; _]);
    stream(seed, "key").fill_bytes(&mut key.0);
    key
}

/// Every mote's.
pub(super) struct Vaults {
    pub(crate) cipher: Arc<Cipher>,
    salts: u64,
    /// By mote: what its flash holds.
    pub(crate) reserved: Vec<u32>,
    /// Whether the frame that is being heard has been left in the clear, as opening it would give it.
    pub(crate) skips_sealing: bool,
}

impl Vaults {
    pub(crate) fn new(seed: u64, motes: usize) -> Self {
        Self {
            cipher: Arc::new(Cipher::new(&key_of(seed))),
            salts: stream(seed, "salts").next_u64(),
            reserved: vec![0; motes],
            skips_sealing: false,
        }
    }

    /// `life` counts the mote's boots and crashes.
    pub(crate) fn salt(&self, mote: u32, life: u32) -> u64 {
        mix(self.salts, u64::from(mote) << 32 | u64::from(life))
    }

    #[inline]
    pub(crate) fn open(&self, frame: &[u8]) -> Option<FrameBytes> {
        if self.skips_sealing { frame.try_into().ok() } else { self.cipher.open(frame) }
    }
}
