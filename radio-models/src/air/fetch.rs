//! Hints to the processor. Each step of a send fetches into the cache what the next will need.

use prefetch_index::prefetch_index;

use super::Air;

/// The radios of a smaller network stay in the cache unasked.
const MANY_RADIOS: usize = 1024;

impl Air {
    /// For when a mote is given something to send.
    #[inline]
    pub fn fetch_radio(&self, mote: u32) {
        prefetch_index(&self.transmitters, mote as usize);
        prefetch_index(&self.transmitters, mote as usize + 1);
        prefetch_index(&self.receivers, mote as usize);
    }

    /// For when a mote assesses the channel.
    #[inline]
    pub fn fetch_paths(&self, mote: u32) {
        if self.receivers.len() > MANY_RADIOS {
            let listeners = &self.transmitters[mote as usize].listeners;
            (0..listeners.len()).step_by(2).for_each(|index| prefetch_index(listeners, index));
        }
    }

    #[inline]
    pub(super) fn fetch_receivers(&self, mote: u32) {
        if self.receivers.len() > MANY_RADIOS {
            for listener in &self.transmitters[mote as usize].listeners {
                prefetch_index(&self.receivers, listener.mote as usize);
            }
        }
    }
}
