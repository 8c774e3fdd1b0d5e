//! IEEE 802.15.4 data and ack frames, with 16-bit addresses inside one network.
//!
//! Frames are handled without their checksum, which a radio chip adds and checks.

use crate::prelude::*;

/// How many motes can have an address: the standard reserves the two highest.
pub const ADDRESSES: usize = 0xfffe;
/// The PAN id that stands for every network, and so is no network's own.
pub const BROADCAST_PAN: u16 = 0xffff;

/// The length of the frame check sequence.
pub const CHECKSUM_BYTES: usize = 2;
/// The length of an ack.
pub const ACK_BYTES: usize = 3;
/// Where in a frame its number is.
pub const SEQUENCE_AT: usize = 2;
/// The MAC header, and the byte that marks the payload as ours.
pub const HEADER_BYTES: usize = 10;
/// The longest frame that the MAC sends.
pub const MAX_FRAME: usize = HEADER_BYTES + Packet::CAPACITY;

/// The first byte of every payload. As in TinyOS, it tells 6LoWPAN networks to ignore the frame.
const NOT_LOWPAN: u8 = 0x3f;
/// Takes its place, to the same effect, in the frame of a packet that is [`Attributes::STAMPED`].
const NOT_LOWPAN_STAMPED: u8 = 0x3e;

// The frame control field.
const DATA: u16 = 0x0001;
const ACK: u16 = 0x0002;
const MORE_PENDING: u16 = 0x0010;
const WANTS_ACK: u16 = 0x0020;
const ONE_NETWORK: u16 = 0x0040;
const SHORT_ADDRESSES: u16 = 0x8800;
const VERSION_2006: u16 = 0x1000;

/// What a data frame says of itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Header {
    /// Its number, which an ack repeats.
    pub sequence: u8,
    /// The network that it belongs to.
    pub pan: u16,
    /// Its sender.
    pub from: Address,
    /// Its addressee, or [`BROADCAST`].
    pub to: Address,
    /// Whether the addressee is to acknowledge it.
    pub wants_ack: bool,
}

impl Header {
    fn encode(&self, is_stamped: bool) -> [u8; HEADER_BYTES] {
        let control =
            DATA | ONE_NETWORK | SHORT_ADDRESSES | if self.wants_ack { WANTS_ACK } else { 0 };
        let [control, pan, to, from] =
            [control, self.pan, self.to, self.from].map(u16::to_le_bytes);
        [
            control[0],
            control[1],
            self.sequence,
            pan[0],
            pan[1],
            to[0],
            to[1],
            from[0],
            from[1],
            if is_stamped { NOT_LOWPAN_STAMPED } else { NOT_LOWPAN },
        ]
    }
}

/// A frame of one of the two kinds that the stack sends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Frame<'a> {
    /// It carries a packet.
    Data(Header, &'a [u8]),
    /// It names no mote, so any ack with the right number satisfies a sender.
    Ack {
        /// The number of the frame that it acknowledges.
        sequence: u8,
    },
}

impl<'a> Frame<'a> {
    /// As a mote of the network `pan` sees it: `None` for a data frame of any other, too.
    #[inline]
    pub fn parse_in(pan: u16, bytes: &'a [u8]) -> Option<Self> {
        Self::parse(bytes)
            .filter(|frame| !matches!(frame, Frame::Data(header, _) if header.pan != pan))
    }

    /// `None` for any other kind of frame.
    #[inline]
    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        let (&[low, high, sequence], rest) = bytes.split_first_chunk()?;
        let control = u16::from_le_bytes([low, high]);
        let kind = control & !(MORE_PENDING | WANTS_ACK | VERSION_2006);
        if kind == ACK && rest.is_empty() {
            return Some(Frame::Ack { sequence });
        }
        let (fields, payload) = rest.split_first_chunk::<7>()?;
        let field = |at: usize| u16::from_le_bytes([fields[at], fields[at + 1]]);
        let wants_ack = control & WANTS_ACK != 0;
        let header = Header { sequence, pan: field(0), to: field(2), from: field(4), wants_ack };
        let is_ours = matches!(fields[6], NOT_LOWPAN | NOT_LOWPAN_STAMPED);
        (kind == DATA | ONE_NETWORK | SHORT_ADDRESSES && is_ours)
            .then_some(Frame::Data(header, payload))
    }
}

/// A frame's bytes, without the checksum.
pub type FrameBytes = arrayvec::ArrayVec<u8, MAX_FRAME>;

/// The data frame that carries a packet.
pub fn encode_data(header: Header, packet: &Packet) -> FrameBytes {
    let mut bytes = [0; MAX_FRAME];
    bytes[..HEADER_BYTES]
        .copy_from_slice(&header.encode(packet.attributes().contains(Attributes::STAMPED)));
    bytes[HEADER_BYTES..].copy_from_slice(packet.padded());
    let mut frame = FrameBytes::from(bytes);
    frame.truncate(HEADER_BYTES + packet.len());
    frame
}

/// The ack of the frame with this number.
pub fn encode_ack(sequence: u8) -> [u8; ACK_BYTES] {
    [ACK as u8, 0, sequence]
}

/// Writes the time at which a frame will end into it, if its packet has asked for that. A
/// radio calls this just before each copy goes out.
#[inline]
pub fn stamp(frame: &mut [u8], ends_at: Micros) {
    if let Some([NOT_LOWPAN_STAMPED, _kind, rest @ ..]) = frame.get_mut(HEADER_BYTES - 1..)
        && let Some(last) = rest.last_chunk_mut()
    {
        *last = (ends_at as u32).to_le_bytes();
    }
}

/// The frame check sequence (CRC-16/KERMIT), for links that have no radio chip to compute it.
pub fn checksum(frame: &[u8]) -> [u8; CHECKSUM_BYTES] {
    let shift = |crc: u16, _| (crc >> 1) ^ if crc & 1 == 1 { 0x8408 } else { 0 };
    frame.iter().fold(0, |crc, &byte| (0..8).fold(crc ^ u16::from(byte), shift)).to_le_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    const FRAME: [u8; 11] = [0x61, 0x88, 7, 0xcd, 0xab, 0x34, 0x12, 5, 0, 0x3f, 99];

    #[test]
    fn a_data_frame_has_the_standards_layout() {
        let header = Header { sequence: 7, pan: 0xabcd, from: 5, to: 0x1234, wants_ack: true };
        assert_eq!(encode_data(header, &Packet::new(&[99]).unwrap())[..], FRAME);
        assert_eq!(Frame::parse(&FRAME), Some(Frame::Data(header, &[99])));
        assert_eq!(Frame::parse(&encode_ack(7)), Some(Frame::Ack { sequence: 7 }));
    }

    #[test]
    fn short_and_foreign_frames_are_ignored() {
        assert!((0..10).all(|length| Frame::parse(&FRAME[..length]).is_none()));
        for (at, byte) in [(0, 0x69), (0, 0x60), (1, 0xc8), (3, 0xce), (4, 0), (9, 0x41)] {
            let mut foreign = FRAME;
            foreign[at] = byte;
            assert_eq!(Frame::parse_in(0xabcd, &foreign), None);
        }
        assert!(Frame::parse_in(0xabcd, &FRAME).is_some());
    }

    #[test]
    fn only_a_packet_that_asks_for_it_is_stamped() {
        let header = Header { sequence: 7, pan: 1, from: 5, to: BROADCAST, wants_ack: false };
        for kind in [1, 160] {
            let packet = Packet::new(&[kind, 9, 0, 0, 0, 0]).unwrap();
            for (packet, last) in
                [(packet, [0; 4]), (packet.with(Attributes::STAMPED), [5, 4, 3, 2])]
            {
                let mut frame = encode_data(header, &packet);
                stamp(&mut frame, 0x01_0203_0405);
                let payload = [kind, 9, last[0], last[1], last[2], last[3]];
                assert_eq!(Frame::parse(&frame), Some(Frame::Data(header, &payload)));
            }
        }
    }

    #[test]
    fn the_checksum_has_the_catalogued_check_value() {
        assert_eq!(checksum(b"123456789"), 0x2189u16.to_le_bytes());
    }
}
