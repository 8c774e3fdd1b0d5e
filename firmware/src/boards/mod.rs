//! The boards, of which an image has one. All unsafe code is below this module.

#[cfg(all(feature = "mps2", feature = "nrf52840"))]
compile_error!("an image is for one board: `mps2` or `nrf52840`");

#[cfg(feature = "mps2")]
mod mps2;
#[cfg(feature = "nrf52840")]
mod nrf52840;

use core::mem::MaybeUninit;

pub use cortex_m::singleton;
use motenet_components::prelude::*;
#[cfg(feature = "mps2")]
pub use mps2::run;
#[cfg(feature = "nrf52840")]
pub use nrf52840::run;

pub use crate::__reserve as reserve;
use crate::settings::{self, Settings};

const _: () = assert!(
    motenet_components::model::MAX_PORTS == settings::BOARD_PORTS,
    "firmware is built apart from the emulator, in a workspace of its own",
);

/// A default value in static memory.
#[doc(hidden)]
#[macro_export]
macro_rules! __reserve {
    ($type:ty) => {
        $crate::boards::initialize(
            $crate::boards::singleton!(: core::mem::MaybeUninit<$type> = core::mem::MaybeUninit::uninit())
                .expect("`main` runs once"),
        )
    };
}

/// Out of line, so that any copy on the stack is gone before the mote runs.
#[inline(never)]
pub fn initialize<T: Default>(place: &mut MaybeUninit<T>) -> &mut T {
    place.write(T::default())
}

/// The settings in flash, or those of a mote that knows only `default_id`.
#[inline(never)]
fn settings(default_id: Id) -> Settings {
    // SAFETY: every board has flash there, to which nothing writes.
    let record = unsafe { &*(settings::ADDRESS as *const [u8; settings::MAX_BYTES]) };
    let Ok(settings) = Settings::decode(record) else {
        panic!("the settings in flash are damaged, or of another release of motenet")
    };
    settings.unwrap_or_else(|| Settings::unprovisioned(default_id))
}

/// Extends a 32-bit counter, which must be read at least once each time round.
#[derive(Default)]
struct Ticks(u64);

impl Ticks {
    fn update(&mut self, counter: u32) -> u64 {
        self.0 += u64::from(counter.wrapping_sub(self.0 as u32));
        self.0
    }
}
