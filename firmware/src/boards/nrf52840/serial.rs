//! The serial port, at 115,200 baud. An interrupt collects input while the mote is busy.

use core::cell::RefCell;

use arrayvec::ArrayVec;
use cortex_m::interrupt::{Mutex, free};
use cortex_m::peripheral::NVIC;
use embedded_io::{Read as _, ReadReady, Write};
use motenet_components::prelude::*;
use nrf52840_hal::gpio::{Disconnected, Level, Pin};
use nrf52840_hal::pac::{Interrupt, UARTE0, interrupt};
use nrf52840_hal::uarte::{Baudrate, Parity, Pins, Uarte, UarteRx, UarteTx};

struct Inbox {
    receiver: UarteRx<UARTE0>,
    /// More than arrives during the longest frame.
    bytes: Bounded<u8, 128>,
}

static INBOX: Mutex<RefCell<Option<Inbox>>> = Mutex::new(RefCell::new(None));

fn with_inbox<T: Default>(action: impl FnOnce(&mut Inbox) -> T) -> T {
    free(|section| INBOX.borrow(section).borrow_mut().as_mut().map(action).unwrap_or_default())
}

#[interrupt]
fn UARTE0_UART0() {
    with_inbox(|inbox| {
        // Asking starts the reception of the next byte.
        while let Ok(true) = inbox.receiver.read_ready() {
            let mut byte = [0];
            if inbox.receiver.read(&mut byte).is_ok() && inbox.bytes.push(byte[0]).is_err() {
                rtt_target::rprintln!("serial input was lost");
            }
        }
    });
}

pub struct SerialPort(UarteTx<UARTE0>);

impl SerialPort {
    pub fn open(uart: UARTE0, input: Pin<Disconnected>, output: Pin<Disconnected>) -> Self {
        uart.intenset.write(|events| events.endrx().set());
        let (rxd, txd) = (input.into_floating_input(), output.into_push_pull_output(Level::High));
        let pins = Pins { rxd, txd, cts: None, rts: None };
        let [to_send, received] =
            cortex_m::singleton!(: [[u8; 1]; 2] = [[0]; 2]).expect("one port");
        let uart = Uarte::new(uart, pins, Parity::EXCLUDED, Baudrate::BAUD115200);
        let Ok((sender, receiver)) = uart.split(to_send, received) else { unreachable!() };
        free(|section| {
            INBOX.borrow(section).replace(Some(Inbox { receiver, bytes: Bounded::default() }))
        });
        NVIC::pend(Interrupt::UARTE0_UART0);
        // SAFETY: all that the handler shares is behind a mutex.
        unsafe { NVIC::unmask(Interrupt::UARTE0_UART0) };
        Self(sender)
    }

    pub fn has_input(&self) -> bool {
        with_inbox(|inbox| !inbox.bytes.is_empty())
    }

    pub fn read<const N: usize>(&mut self) -> ArrayVec<u8, N> {
        core::iter::from_fn(|| with_inbox(|inbox| inbox.bytes.pop())).take(N).collect()
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.0.write_all(bytes).and_then(|()| self.0.flush()).or(Err(Error::Fail))
    }
}
