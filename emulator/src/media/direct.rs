//! What takes the place of a MAC on wires, where nobody contends.

use motenet_components::net::frame::{self, Frame, Header};
use motenet_components::net::{Mac, MacLayer, Radio};
use motenet_components::prelude::*;

/// Sends each packet at once, and once.
#[state]
pub(super) struct Direct {
    /// Of the packet that is going out.
    kind: u8,
    was_off: bool,
}

impl MacLayer for Direct {
    const IS_TRANSPARENT: bool = true;
}

#[component(is Mac, provides(packets: Packets), uses(radio: Radio, provision: Provision))]
impl Direct {
    #[command(packets)]
    fn send(&mut self, to: Address, packet: Packet) -> Result<(), Error> {
        (self.kind, self.was_off) = (packet[0], !self.radio().is_on());
        let (pan, from) = (self.provision().profile().radio.pan, self.radio().address());
        let header = Header { sequence: 0, pan, from, to, wants_ack: false };
        self.radio().transmit(&frame::encode_data(header, &packet));
        Ok(())
    }

    #[event(radio)]
    fn transmitted(&mut self) {
        self.packets().send_done(self.kind, if self.was_off { Err(Error::Off) } else { Ok(()) });
    }

    #[event(radio)]
    fn channel_busy(&mut self) {}

    #[event(radio)]
    fn receive(&mut self, bytes: &[u8], margin: i8) {
        if let Some(Frame::Data(header, payload)) = Frame::parse(bytes) {
            self.packets().receive(Origin { address: header.from, margin }, payload);
        }
    }
}
