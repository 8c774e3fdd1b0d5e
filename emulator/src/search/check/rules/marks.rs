//! What the threads of a survey know of each configuration.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU16, AtomicU32};

use crate::search::check::MOST_THREADS;
use crate::search::check::meter::{Meter, OutOfMemory};

/// The mark of a configuration that no thread has come to.
pub(super) const UNSEEN: u32 = 0;

/// Holds [`UNSEEN`], or one more than the most steps from a configuration to a legitimate one.
pub(super) trait Mark: Sync + Sized {
    /// This and all above mean that a thread is still working the steps out. Each thread adds its
    /// number.
    const ON_PATH: u32;

    /// So many that are unseen. The system maps their pages only as they are touched.
    fn unseen(count: usize, meter: &mut Meter) -> Result<Vec<Self>, OutOfMemory>;
    fn get(&self) -> u32;
    fn set(&self, mark: u32);
    /// Writes to the mark without changing it, even if another thread sets it meanwhile.
    fn touch(&self);
}

macro_rules! impl_mark {
    ($atomic:ty, $plain:ty) => {
        impl Mark for $atomic {
            const ON_PATH: u32 = <$plain>::MAX as u32 - MOST_THREADS as u32;

            fn unseen(count: usize, meter: &mut Meter) -> Result<Vec<Self>, OutOfMemory> {
                Ok(meter.zeros(count)?.into_iter().map(Self::new).collect())
            }

            #[inline]
            fn get(&self) -> u32 {
                self.load(Relaxed).into()
            }

            #[inline]
            fn set(&self, mark: u32) {
                self.store(mark as $plain, Relaxed);
            }

            fn touch(&self) {
                _ = self.compare_exchange(0, 0, Relaxed, Relaxed);
            }
        }
    };
}

impl_mark!(AtomicU16, u16);
impl_mark!(AtomicU32, u32);
