//! Runs motenet apps on Cortex-M boards.
//!
//! A mote is either [`standalone`], with its own clock and network stack, or on a [`tether`] to
//! the emulator, in the place of an emulated mote. An image names its app with `main!`, and turns
//! on the feature of one board: `mps2`, which QEMU emulates, or `nrf52840`.
#![no_std]

#[cfg(any(feature = "mps2", feature = "nrf52840"))]
#[allow(unsafe_code)]
#[doc(hidden)]
pub mod boards;
mod fields;
pub mod flash_store;
pub mod settings;
pub mod standalone;
pub mod tether;

pub use fields::Plain;

/// Makes an app, which `is Board`, the program of this image.
#[cfg(any(feature = "mps2", feature = "nrf52840"))]
#[macro_export]
macro_rules! main {
    ($app:ty) => {
        #[unsafe(export_name = "main")]
        extern "C" fn start() -> ! {
            // In a static, so that the linker counts it.
            $crate::boards::run($crate::boards::reserve!($crate::standalone::State<$app>))
        }
    };
}

/// Makes an app, which `is Board`, the program of this image.
#[cfg(not(any(feature = "mps2", feature = "nrf52840")))]
#[macro_export]
macro_rules! main {
    ($app:ty) => {
        compile_error!("choose a board, with `--features mps2` or `--features nrf52840`");
    };
}
