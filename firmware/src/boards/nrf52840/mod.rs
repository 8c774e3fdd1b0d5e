//! Nordic's nRF52840, with the pins of its development kit. It has not been tried on a board.

mod clock;
mod serial;

use core::fmt;

use cortex_m::peripheral::{NVIC, SCB};
use embedded_hal::digital::OutputPin;
use motenet_components::net::frame::FrameBytes;
use motenet_components::prelude::*;
use nrf52840_hal::clocks::{Clocks, ExternalOscillator, Internal, LfOscStopped};
use nrf52840_hal::gpio::{Level, Output, Pin, PushPull, p0};
use nrf52840_hal::ieee802154::{self, Channel, Radio};
use nrf52840_hal::nvmc::Nvmc;
use nrf52840_hal::pac::{self, Interrupt};
use nrf52840_hal::{Rng, Temp};

use self::clock::Clock;
use self::serial::SerialPort;
use crate::flash_store::FlashStore;
use crate::standalone::{self, Hardware, Input, State};

/// The two pages before the settings.
const STORE_BYTES: usize = 2 * 4096;
const STORE_ADDRESS: usize = crate::settings::ADDRESS - STORE_BYTES;
/// An ack follows its frame by 192 µs, of which the transmitter needs 40 to start.
const BEFORE_ACK: Micros = 192 - 40;
/// The time on air of the longest frame that the standard allows.
const LONGEST_FRAME: Micros = 128 * 32;
/// The chip reports levels from -92 dBm up, and the noise floor is taken to be -98 dBm.
const LEAST_MARGIN: i8 = 6;

struct Nrf52840 {
    clock: Clock,
    radio: Radio<'static>,
    packet: ieee802154::Packet,
    received_at: Micros,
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
    type Running = Clocks<ExternalOscillator, Internal, LfOscStopped>;
    let clocks = cortex_m::singleton!(: Running = Clocks::new(chip.CLOCK).enable_ext_hfosc());
    chip.RADIO.modecnf0.modify(|_, mode| mode.ru().fast());
    chip.RADIO.intenset.write(|events| events.end().set());
    let mut radio = Radio::init(chip.RADIO, clocks.expect("`main` runs once"));
    radio.set_channel(Channel::_26);
    let pins = p0::Parts::new(chip.P0);
    let leds = [pins.p0_13.degrade(), pins.p0_14.degrade(), pins.p0_15.degrade()];
    // SAFETY: this is the only reference to those pages, which no image is long enough to reach.
    let pages = unsafe { core::slice::from_raw_parts_mut(STORE_ADDRESS as *mut u8, STORE_BYTES) };
    let board = &mut Nrf52840 {
        clock: Clock::start(chip.TIMER0),
        radio,
        packet: ieee802154::Packet::new(),
        received_at: 0,
        serial: SerialPort::open(chip.UARTE0, pins.p0_08.degrade(), pins.p0_06.degrade()),
        leds: leds.map(|pin| pin.into_push_pull_output(Level::High)),
        random: Rng::new(chip.RNG),
        thermometer: Temp::new(chip.TEMP),
        store: FlashStore(Nvmc::new(chip.NVMC, pages)),
    };
    standalone::run(mote, board, &super::settings(chip.FICR.deviceid[0].read().bits()));
    unreachable!()
}

impl Nrf52840 {
    /// Listens until a frame has ended, and says whether it was intact; or until there is other work.
    fn listen(&mut self, mut deadline: Micros) -> bool {
        // SAFETY: the driver makes no use of this event.
        let frame_start = unsafe { &(*pac::RADIO::ptr()).events_framestart };
        frame_start.reset();
        let mut is_in_frame = false;
        self.radio.recv_non_blocking(&mut self.packet, |reception| {
            loop {
                NVIC::unpend(Interrupt::RADIO);
                match reception.is_done() {
                    Ok(_) => return true,
                    Err(nb::Error::Other(_)) => return false,
                    Err(nb::Error::WouldBlock) => {}
                }
                // To return would stop the receiver, so a frame that has begun may end.
                if !is_in_frame && frame_start.read().bits() != 0 {
                    is_in_frame = true;
                    deadline = self.clock.now() + LONGEST_FRAME;
                }
                if !is_in_frame && self.serial.has_input() || !self.clock.wake_at(deadline) {
                    return false;
                }
                cortex_m::asm::wfe();
            }
        })
    }
}

impl Hardware for Nrf52840 {
    fn now(&mut self) -> Micros {
        self.clock.now()
    }

    fn wait(&mut self, deadline: Micros) -> Option<Input> {
        if !self.listen(deadline) {
            return self.serial.has_input().then(|| Input::Serial(self.serial.read()));
        }
        self.received_at = self.now();
        let level = i8::try_from(self.packet.lqi()).unwrap_or(i8::MAX);
        let margin = if level == 0 { 0 } else { level.saturating_add(LEAST_MARGIN) };
        Some(Input::Frame(FrameBytes::try_from(&*self.packet).ok()?, margin))
    }

    fn transmit_if_clear(&mut self, frame: &[u8]) -> bool {
        self.packet.copy_from_slice(frame);
        self.radio.try_send(&mut self.packet).is_ok()
    }

    fn transmit(&mut self, frame: &[u8]) {
        self.packet.copy_from_slice(frame);
        while self.now() < self.received_at + BEFORE_ACK {}
        self.radio.send_no_cca(&mut self.packet);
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
