//! The IEEE 802.15.4 radio, through the HAL's driver. It listens whenever the mote sleeps.

use cortex_m::peripheral::NVIC;
use motenet_components::net::frame::FrameBytes;
use motenet_components::prelude::Micros;
use nrf52840_hal::clocks::{Clocks, ExternalOscillator, Internal, LfOscStopped};
use nrf52840_hal::ieee802154::{Channel, Packet, Radio, TxPower};
use nrf52840_hal::pac::{CLOCK, Interrupt, RADIO, radio};

use super::clock::Clock;
use crate::standalone::Input;

/// An ack follows its frame by 192 µs, of which the transmitter needs 40 to start.
const BEFORE_ACK: Micros = 192 - 40;
/// The time on air of the longest frame that the standard allows.
const LONGEST_FRAME: Micros = 128 * 32;
/// The chip reports levels from -92 dBm up, and the noise floor is taken to be -98 dBm.
const LEAST_MARGIN: i8 = 6;

pub struct Transceiver {
    driver: Radio<'static>,
    packet: Packet,
    received_at: Micros,
    is_on: bool,
}

/// For the two things that the driver does not offer: to see a frame begin, and to switch off.
fn registers() -> &'static radio::RegisterBlock {
    // SAFETY: neither touches the driver's buffer, and it reads the radio's state afresh each time.
    unsafe { &*RADIO::ptr() }
}

impl Transceiver {
    pub fn start(radio: RADIO, clock: CLOCK) -> Self {
        type Running = Clocks<ExternalOscillator, Internal, LfOscStopped>;
        let clocks = cortex_m::singleton!(: Running = Clocks::new(clock).enable_ext_hfosc());
        radio.modecnf0.modify(|_, mode| mode.ru().fast());
        radio.intenset.write(|events| events.end().set());
        let mut driver = Radio::init(radio, clocks.expect("there is one radio"));
        driver.set_channel(Channel::_26);
        Self { driver, packet: Packet::new(), received_at: 0, is_on: true }
    }

    /// Sleeps until a frame has ended, the deadline has come, or there is other work.
    pub fn listen(
        &mut self,
        clock: &mut Clock,
        mut deadline: Micros,
        has_work: impl Fn() -> bool,
    ) -> Option<Input> {
        if !self.is_on {
            if !has_work() && clock.wake_at(deadline) {
                cortex_m::asm::wfe();
            }
            return None;
        }
        registers().events_framestart.reset();
        let mut is_in_frame = false;
        self.driver.recv_non_blocking(&mut self.packet, |reception| {
            loop {
                NVIC::unpend(Interrupt::RADIO);
                match reception.is_done() {
                    Err(nb::Error::WouldBlock) => {}
                    checksum => return checksum.ok(),
                }
                // To return would stop the receiver, so a frame that has begun may end.
                if !is_in_frame && registers().events_framestart.read().bits() != 0 {
                    is_in_frame = true;
                    deadline = clock.now() + LONGEST_FRAME;
                }
                if !is_in_frame && has_work() || !clock.wake_at(deadline) {
                    return None;
                }
                cortex_m::asm::wfe();
            }
        })?;
        self.received_at = clock.now();
        let level = i8::try_from(self.packet.lqi()).unwrap_or(i8::MAX);
        let margin = if level == 0 { 0 } else { level.saturating_add(LEAST_MARGIN) };
        Some(Input::Frame(FrameBytes::try_from(&*self.packet).ok()?, margin))
    }

    pub fn transmit_if_clear(&mut self, frame: &[u8]) -> bool {
        self.packet.copy_from_slice(frame);
        self.is_on && self.driver.try_send(&mut self.packet).is_ok()
    }

    pub fn acknowledge(&mut self, clock: &mut Clock, frame: &[u8]) {
        self.packet.copy_from_slice(frame);
        while clock.now() < self.received_at + BEFORE_ACK {}
        self.driver.send_no_cca(&mut self.packet);
    }

    pub fn set_channel(&mut self, number: u8) {
        use Channel::*;
        let channels =
            [_11, _12, _13, _14, _15, _16, _17, _18, _19, _20, _21, _22, _23, _24, _25, _26];
        if let Some(&channel) = channels.get(usize::from(number.wrapping_sub(11))) {
            self.retune(|driver| driver.set_channel(channel));
        }
    }

    pub fn set_power(&mut self, dbm: i8) {
        let power = match dbm {
            ..=-31 => TxPower::Neg40dBm,
            -30..=-18 => TxPower::Neg20dBm,
            -17..=-14 => TxPower::Neg16dBm,
            -13..=-10 => TxPower::Neg12dBm,
            -9..=-6 => TxPower::Neg8dBm,
            -5..=-2 => TxPower::Neg4dBm,
            -1..=1 => TxPower::_0dBm,
            2 => TxPower::Pos2dBm,
            3 => TxPower::Pos3dBm,
            4 => TxPower::Pos4dBm,
            5 => TxPower::Pos5dBm,
            6 => TxPower::Pos6dBm,
            7 => TxPower::Pos7dBm,
            8.. => TxPower::Pos8dBm,
        };
        self.retune(|driver| driver.set_txpower(power));
    }

    pub fn set_on(&mut self, on: bool) {
        self.is_on = on;
        if !on {
            self.retune(|_| {});
        }
    }

    /// Settings take effect as the radio starts, which the driver has it do when next needed.
    fn retune(&mut self, change: impl FnOnce(&mut Radio<'static>)) {
        registers().tasks_disable.write(|task| task.tasks_disable().set_bit());
        while !registers().state.read().state().is_disabled() {}
        change(&mut self.driver);
    }
}
