//! Lets one image hold several MACs, of which the mote's profile chooses one.

use super::*;

/// Cuts a MAC off from the stack, the boot and the radio, unless it is the [`MacKind`] numbered `KIND`.
#[state]
pub struct Gate<const KIND: u8>;

#[component(
    provides(packets: Packets, mac_boot: Boot, mac_radio: Radio),
    uses(mac: Packets, boot: Boot, radio: Radio, provision: Provision),
)]
impl<const KIND: u8> Gate<KIND> {
    fn is_open(&mut self) -> bool {
        self.provision().profile().mac as u8 == KIND
    }

    /// Every gate gets the packet, so one that is shut must not fail the send.
    #[command(packets)]
    fn send(&mut self, to: Address, packet: Packet) -> Result<(), Error> {
        if self.is_open() { self.mac().send(to, packet) } else { Ok(()) }
    }

    #[command(packets)]
    fn keep_on_until(&mut self, time: Micros) {
        if self.is_open() {
            self.mac().keep_on_until(time);
        }
    }

    #[event(boot)]
    fn booted(&mut self) {
        if self.is_open() {
            self.mac_boot().booted();
        }
    }

    #[event(radio)]
    fn channel_busy(&mut self) {
        if self.is_open() {
            self.mac_radio().channel_busy();
        }
    }

    #[event(radio)]
    fn transmitted(&mut self) {
        if self.is_open() {
            self.mac_radio().transmitted();
        }
    }

    #[event(radio)]
    fn receive(&mut self, frame: &[u8], margin: i8) {
        if self.is_open() {
            self.mac_radio().receive(frame, margin);
        }
    }

    // A MAC behind a shut gate gets no input and so makes no calls. The rest therefore needs no check.

    #[event(mac)]
    fn send_done(&mut self, kind: u8, result: Result<(), Error>) {
        self.packets().send_done(kind, result);
    }

    #[event(mac)]
    fn receive(&mut self, from: Origin, bytes: &[u8]) {
        self.packets().receive(from, bytes);
    }

    #[command(mac_radio)]
    fn address(&mut self) -> Address {
        self.radio().address()
    }

    #[command(mac_radio)]
    fn is_on(&mut self) -> bool {
        self.radio().is_on()
    }

    #[command(mac_radio)]
    fn transmit_if_clear(&mut self, frame: &[u8]) {
        self.radio().transmit_if_clear(frame);
    }

    #[command(mac_radio)]
    fn transmit(&mut self, frame: &[u8]) {
        self.radio().transmit(frame);
    }

    #[command(mac_radio)]
    fn sample_every(&mut self, interval: Micros, first: Micros) {
        self.radio().sample_every(interval, first);
    }

    #[command(mac_radio)]
    fn listen_until(&mut self, time: Micros) {
        self.radio().listen_until(time);
    }

    #[command(mac_radio)]
    fn repeat_if_clear(&mut self, frame: &[u8], lasting: Micros) {
        self.radio().repeat_if_clear(frame, lasting);
    }
}

configuration! {
    /// The MAC `M`, which does nothing unless the profile has the [`MacKind`] numbered `KIND`.
    pub struct IfChosen<M: Is<Mac>, const KIND: u8> is Mac {
        mac: M,
        gate: Gate<KIND>,
    }
    self.packets -> gate.packets;
    gate.mac -> mac.packets;
    mac.boot -> gate.mac_boot;
    mac.radio -> gate.mac_radio;
    gate.boot -> self.boot;
    gate.radio -> self.radio;
    gate.provision, mac.provision -> self.provision;
    mac.framing -> self.framing;
    mac.alarm -> self.alarm;
    mac.random -> self.random;
}
