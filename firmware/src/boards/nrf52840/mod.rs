//! Nordic's nRF52840, with the pins of its development kit. It has not been tried on a board.

mod clock;
mod radio;
mod serial;

use core::fmt;

use cortex_m::peripheral::SCB;
use embedded_hal::digital::OutputPin;
use motenet_components::net::RadioControlProvider;
use motenet_components::prelude::*;
use nrf52840_hal::gpio::{Level, Output, Pin, PushPull, p0};
use nrf52840_hal::nvmc::Nvmc;
use nrf52840_hal::pac;
use nrf52840_hal::{Rng, Temp};

use self::clock::Clock;
use self::radio::Transceiver;
use self::serial::SerialPort;
use crate::flash_store::FlashStore;
use crate::standalone::{self, Hardware, Input, State};

/// The two pages before the settings.
const STORE_BYTES: usize = 2 * 4096;
const STORE_ADDRESS: usize = crate::settings::ADDRESS - STORE_BYTES;

struct Nrf52840 {
    clock: Clock,
    radio: Transceiver,
    serial: SerialPort,
    leds: [Pin<Output<PushPull>>; 3],
    random: Rng,
    thermometer: Temp,
    store: FlashStore<Nvmc<pac::NVMC>>,
}

pub fn run<A: Is<Board>>(mote: &mut State<A>) -> ! {
    rtt_target::rtt_init_print!(rtt_target::ChannelMode::NoBlockSkip, 256);
    let (Some(mut core), Some(chip)) = (pac::CorePeripherals::take(), pac::Peripherals::take())
    else {
        unreachable!()
    };
    // The radio and the alarm have no handlers: their interrupts only end a sleep.
    core.SCB.set_sevonpend();
    let pins = p0::Parts::new(chip.P0);
    let leds = [pins.p0_13.degrade(), pins.p0_14.degrade(), pins.p0_15.degrade()];
    // SAFETY: this is the only reference to those pages, which no image is long enough to reach.
    let pages = unsafe { core::slice::from_raw_parts_mut(STORE_ADDRESS as *mut u8, STORE_BYTES) };
    let board = &mut Nrf52840 {
        clock: Clock::start(chip.TIMER0),
        radio: Transceiver::start(chip.RADIO, chip.CLOCK),
        serial: SerialPort::open(chip.UARTE0, pins.p0_08.degrade(), pins.p0_06.degrade()),
        leds: leds.map(|pin| pin.into_push_pull_output(Level::High)),
        random: Rng::new(chip.RNG),
        thermometer: Temp::new(chip.TEMP),
        store: FlashStore(Nvmc::new(chip.NVMC, pages)),
    };
    standalone::run(mote, board, &super::settings(chip.FICR.deviceid[0].read().bits()));
    unreachable!()
}

impl Hardware for Nrf52840 {
    fn now(&mut self) -> Micros {
        self.clock.now()
    }

    fn wait(&mut self, deadline: Micros) -> Option<Input> {
        let frame = self.radio.listen(&mut self.clock, deadline, || self.serial.has_input());
        frame.or_else(|| self.serial.has_input().then(|| Input::Serial(self.serial.read())))
    }

    fn transmit_if_clear(&mut self, frame: &[u8]) -> bool {
        self.radio.transmit_if_clear(frame)
    }

    fn transmit(&mut self, frame: &[u8]) {
        self.radio.acknowledge(&mut self.clock, frame);
    }

    fn show(&mut self, leds: [bool; 3]) {
        for (pin, lit) in self.leds.iter_mut().zip(leds) {
            pin.set_state((!lit).into()).ok();
        }
    }

    fn seed(&mut self) -> u64 {
        self.random.random_u64()
    }

    fn log(&mut self, text: fmt::Arguments<'_>) {
        rtt_target::rprintln!("{}", text);
    }

    /// The chip's temperature, in hundredths of a degree Celsius.
    fn measure(&mut self) -> Result<i32, Error> {
        Ok(self.thermometer.measure().to_bits() * 25)
    }

    fn write_serial(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.serial.write(bytes)
    }
}

impl RadioControlProvider for Nrf52840 {
    fn set_channel(&mut self, channel: u8) {
        self.radio.set_channel(channel);
    }

    fn set_power(&mut self, dbm: i8) {
        self.radio.set_power(dbm);
    }

    fn set_on(&mut self, on: bool) {
        self.radio.set_on(on);
    }
}

impl StoreProvider for Nrf52840 {
    fn load(&mut self, slot: u8) -> Option<u32> {
        self.store.load(slot)
    }

    fn save(&mut self, slot: u8, value: u32) -> Result<(), Error> {
        self.store.save(slot, value)
    }
}

/// To its neighbours, a panic is a crash and a reboot.
#[panic_handler]
fn panic(panic: &core::panic::PanicInfo<'_>) -> ! {
    rtt_target::rprintln!("{}", panic);
    // About a second, for a probe to fetch the message.
    cortex_m::asm::delay(64_000_000);
    SCB::sys_reset()
}
