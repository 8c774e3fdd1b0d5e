//! Waking on a pin's level, which costs no current while it waits.

use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::Relaxed;

use cortex_m::interrupt::free;
use embassy_nrf::Peri;
use embassy_nrf::gpio::{Input, Pin, Pull};
use embassy_nrf::interrupt::{self, InterruptExt};
use embassy_nrf::pac::gpio::vals::Sense;
use embassy_nrf::pac::{GPIOTE, P0, P1};
use motenet_components::prelude::Error;

use crate::drivers::Driver;

/// The pins of both ports, numbered through.
const PINS: usize = 48;

/// Set when a watched pin has reached its level.
pub static HAS_CHANGED: AtomicBool = AtomicBool::new(false);

fn sense(pin: usize, level: Sense) {
    let port = if pin < 32 { P0 } else { P1 };
    free(|_| port.pin_cnf(pin % 32).modify(|pin| pin.set_sense(level)));
}

/// Arranges one interrupt for when the pin has that level.
pub fn wake_on(pin: usize, is_high: bool) {
    GPIOTE.intenset(0).write(|events| events.set_port(true));
    // SAFETY: all that the handler shares is atomic.
    unsafe { interrupt::GPIOTE.enable() };
    sense(pin, if is_high { Sense::High } else { Sense::Low });
}

/// All pins share one signal, and only its edge makes an event. So every watch is ended to let the signal fall, and
/// their users begin them again.
pub fn on_interrupt() {
    super::take(GPIOTE.events_port(0));
    (0..PINS).for_each(|pin| sense(pin, Sense::Disabled));
    HAS_CHANGED.store(true, Relaxed);
}

/// Serves a `Button` port from a switch between a pin and ground.
pub struct PushButton {
    input: Input<'static>,
    number: usize,
    was_pressed: bool,
}

impl PushButton {
    /// The development kit's buttons are on the pins 11, 12, 24 and 25 of port 0.
    pub fn new(pin: Peri<'static, impl Pin>) -> Self {
        let number = pin.psel_bits().0 as usize;
        Self { input: Input::new(pin, Pull::Up), number, was_pressed: false }
    }
}

impl Driver for PushButton {
    fn sense(&mut self) -> Result<i32, Error> {
        self.was_pressed = self.input.is_low();
        Ok(self.was_pressed.into())
    }

    fn wake_on_change(&mut self) {
        wake_on(self.number, self.was_pressed);
    }
}
