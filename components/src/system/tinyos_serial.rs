//! Packets over the serial port, framed as TinyOS frames its active messages (TEP 113).
//!
//! Between two flags come a protocol byte, a sequence number if an ack is wanted, the message, and
//! a checksum. The message is `0, to, from, length, group, type, payload`, with big-endian addresses.

use arrayvec::ArrayVec;

use crate::prelude::*;

const FLAG: u8 = 0x7e;
/// It stands before a flag or an escape inside a frame, which then has one bit flipped.
const ESCAPE: u8 = 0x7d;
const FLIPPED: u8 = 0x20;

// The protocol bytes.
const ACK: u8 = 0x43;
const WANTS_ACK: u8 = 0x44;
const WANTS_NO_ACK: u8 = 0x45;
const ACTIVE_MESSAGE: u8 = 0;

/// Without flags or escapes. The message's type is the packet's first byte.
const LONGEST_FRAME: usize = 2 + 7 + Packet::CAPACITY + 2;

/// The group that TinyOS's tools use unless told otherwise.
const GROUP: u8 = 0x22;

/// Lets `Sender<M>` and `Receiver<M>` talk to TinyOS's tools on a computer. A message's kind is its AM type.
#[state]
pub struct TinyOsSerial {
    /// The bytes since the last flag, unescaped.
    incoming: Bounded<u8, LONGEST_FRAME>,
    is_escaped: bool,
    is_too_long: bool,
    /// The kinds that are owed a `send_done`.
    sent: Bounded<u8, 8>,
}

#[component(provides(packets: Packets), uses(serial: Serial, provision: Provision))]
impl TinyOsSerial {
    #[command(packets)]
    fn send(&mut self, to: Address, packet: Packet) -> Result<(), Error> {
        let (&kind, payload) = packet.split_first().ok_or(Error::Size)?;
        if self.sent.contains(&kind) || self.sent.len() == 8 {
            return Err(Error::Busy);
        }
        let [to, from] = [to, self.provision().address()].map(u16::to_be_bytes);
        let rest = [payload.len() as u8, GROUP];
        self.write(&[&[WANTS_NO_ACK, ACTIVE_MESSAGE], &to, &from, &rest, &packet])?;
        self.post(Task::Finish);
        self.sent.push(kind)
    }

    #[task]
    fn finish(&mut self) {
        for _ in 0..self.sent.len() {
            let Some(kind) = self.sent.pop() else { return };
            self.packets().send_done(kind, Ok(()));
        }
    }

    fn write(&mut self, parts: &[&[u8]]) -> Result<(), Error> {
        let bytes = || parts.iter().copied().flatten().copied();
        let mut frame = ArrayVec::<u8, { 2 * LONGEST_FRAME + 2 }>::new();
        frame.push(FLAG);
        for byte in bytes().chain(checksum(bytes())) {
            match byte {
                FLAG | ESCAPE => frame.extend([ESCAPE, byte ^ FLIPPED]),
                _ => frame.push(byte),
            }
        }
        frame.push(FLAG);
        self.serial().write(&frame)
    }

    #[event(serial)]
    fn received(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            let is_escaped = core::mem::replace(&mut self.is_escaped, byte == ESCAPE);
            if byte == FLAG {
                let frame = core::mem::take(&mut self.incoming);
                if !core::mem::take(&mut self.is_too_long) {
                    self.receive_frame(&frame);
                }
            } else if byte != ESCAPE {
                let byte = if is_escaped { byte ^ FLIPPED } else { byte };
                self.is_too_long |= self.incoming.push(byte).is_err();
            }
        }
    }

    /// A damaged frame gets no ack, so the computer sends it again.
    fn receive_frame(&mut self, frame: &[u8]) -> Option<()> {
        let (frame, &sum) = frame.split_last_chunk()?;
        let message = match *frame {
            _ if sum != checksum(frame.iter().copied()) => return None,
            [WANTS_ACK, sequence, ref message @ ..] => {
                self.write(&[&[ACK, sequence]]).ok();
                message
            }
            [WANTS_NO_ACK, ref message @ ..] => message,
            _ => return None,
        };
        let (&[dispatch, _, _, high, low, length, _], packet) = message.split_first_chunk()?;
        let from = Origin { address: u16::from_be_bytes([high, low]), margin: i8::MAX };
        (dispatch == ACTIVE_MESSAGE && packet.len() == 1 + usize::from(length))
            .then(|| self.packets().receive(from, packet))
    }
}

/// CRC-16/XMODEM, low byte first.
fn checksum(bytes: impl Iterator<Item = u8>) -> [u8; 2] {
    let shift = |crc: u16, _| crc << 1 ^ if crc & 0x8000 != 0 { 0x1021 } else { 0 };
    bytes.fold(0, |crc, byte| (0..8).fold(crc ^ u16::from(byte) << 8, shift)).to_le_bytes()
}
