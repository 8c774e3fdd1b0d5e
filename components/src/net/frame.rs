//! IEEE 802.15.4 data and ack frames, with 16-bit addresses inside one network.
//!
//! A secured frame names its sender by a 64-bit address, of which the low 16 bits are the mote's own and the rest are a
//! salt. That costs six bytes, but a counter alone would repeat its nonces once a board's flash is erased. Frames are
//! handled without their checksum, which a radio chip adds and checks.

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
/// What security adds: the rest of a long address, the auxiliary header and the tag.
pub const SECURITY_BYTES: usize = SECURED_HEADER_BYTES - HEADER_BYTES + TAG_BYTES;
/// The longest frame that the MAC sends without security.
pub const MAX_PLAIN_FRAME: usize = HEADER_BYTES + Packet::CAPACITY;
/// The longest with it. No frame of the standard has more than 127 bytes.
pub const MAX_FRAME: usize = match MAX_PLAIN_FRAME + SECURITY_BYTES {
    bytes @ ..=125 => bytes,
    _ => 125,
};

const SECURED_HEADER_BYTES: usize = 22;
const TAG_BYTES: usize = 4;
/// Where in a secured frame its sender's long address is, and its auxiliary header.
const SOURCE_AT: usize = 7;
const AUXILIARY_AT: usize = 15;
/// Encrypted, with a tag of four bytes.
const LEVEL: u8 = 5;
/// The key is named by an index.
const SECURITY_CONTROL: u8 = LEVEL | 1 << 3;
const KEY_INDEX: u8 = 1;

/// The first byte of every payload. As in TinyOS, it tells 6LoWPAN networks to ignore the frame.
const NOT_LOWPAN: u8 = 0x3f;
/// Takes its place, to the same effect, in the frame of a packet that is [`Attributes::STAMPED`].
const NOT_LOWPAN_STAMPED: u8 = 0x3e;

// The frame control field.
const DATA: u16 = 0x0001;
const ACK: u16 = 0x0002;
const SECURED: u16 = 0x0008;
const MORE_PENDING: u16 = 0x0010;
const WANTS_ACK: u16 = 0x0020;
const ONE_NETWORK: u16 = 0x0040;
const SHORT_ADDRESSES: u16 = 0x8800;
const TO_SHORT_FROM_LONG: u16 = 0xc800;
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

/// What keeps a sender's secured frames apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Nonce {
    /// Its low 48 bits go into the sender's long address, but for two that mark that as locally administered.
    pub salt: u64,
    /// The number of the packet.
    pub counter: u32,
}

/// A frame of one of the two kinds that the stack sends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Frame<'a> {
    /// It carries a packet, which is of use only if the frame is not sealed.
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
        let (fields, mut payload) = rest.split_first_chunk::<7>()?;
        let field = |at: usize| u16::from_le_bytes([fields[at], fields[at + 1]]);
        let wants_ack = control & WANTS_ACK != 0;
        let header = Header { sequence, pan: field(0), to: field(2), from: field(4), wants_ack };
        let is_ours = if kind == DATA | ONE_NETWORK | SHORT_ADDRESSES {
            matches!(fields[6], NOT_LOWPAN | NOT_LOWPAN_STAMPED)
        } else {
            payload = bytes.get(SECURED_HEADER_BYTES..bytes.len() - TAG_BYTES)?;
            kind == DATA | ONE_NETWORK | SECURED | TO_SHORT_FROM_LONG
                && [bytes[AUXILIARY_AT], bytes[AUXILIARY_AT + 5]] == [SECURITY_CONTROL, KEY_INDEX]
        };
        is_ours.then_some(Frame::Data(header, payload))
    }
}

/// A frame's bytes, without the checksum.
pub type FrameBytes = arrayvec::ArrayVec<u8, MAX_FRAME>;

/// The data frame that carries a packet.
pub fn encode_data(header: Header, packet: &Packet) -> FrameBytes {
    let mut bytes = [0; MAX_FRAME];
    bytes[..HEADER_BYTES]
        .copy_from_slice(&header.encode(packet.attributes().contains(Attributes::STAMPED)));
    bytes[HEADER_BYTES..MAX_PLAIN_FRAME].copy_from_slice(packet.padded());
    let mut frame = FrameBytes::from(bytes);
    frame.truncate(HEADER_BYTES + packet.len());
    frame
}

/// The same with a security header, and room for a tag. It is still to be sealed.
pub fn encode_secured(
    header: Header,
    Nonce { salt, counter }: Nonce,
    packet: &Packet,
) -> FrameBytes {
    let plain = header.encode(packet.attributes().contains(Attributes::STAMPED));
    let control =
        u16::from_le_bytes([plain[0], plain[1]]) | SECURED | TO_SHORT_FROM_LONG | VERSION_2006;
    let source = (salt << 16 | u64::from(header.from)) & !(1 << 56) | 1 << 57;
    let mut frame = FrameBytes::new();
    for part in [
        &control.to_le_bytes()[..],
        &plain[SEQUENCE_AT..SOURCE_AT],
        &source.to_le_bytes(),
        &[SECURITY_CONTROL],
        &counter.to_le_bytes(),
        &[KEY_INDEX, plain[HEADER_BYTES - 1]],
        packet,
        &[0; TAG_BYTES],
    ] {
        frame.try_extend_from_slice(part).expect("the MAC has asked for the frame's length");
    }
    mix_stamp_into_salt(&mut frame);
    frame
}

/// The bytes of the frame for a packet of this length.
#[inline]
pub const fn data_length(packet: usize, is_secured: bool) -> usize {
    HEADER_BYTES + packet + if is_secured { SECURITY_BYTES } else { 0 }
}

/// Whether a frame says that it has a security header.
#[inline]
pub fn is_secured(frame: &[u8]) -> bool {
    frame.first().is_some_and(|&low| u16::from(low) & SECURED != 0)
}

/// That of a secured frame which is in the clear. It is the same in every copy.
pub fn nonce(frame: &[u8]) -> Option<Nonce> {
    let (source, counter) = source_and_counter(frame)?;
    let stamp = stamp_at(frame).and_then(|at| frame[at..].first_chunk().copied());
    Some(Nonce { salt: source >> 16 ^ u64::from(stamp.map_or(0, u32::from_le_bytes)), counter })
}

fn source_and_counter(frame: &[u8]) -> Option<(u64, u32)> {
    Frame::parse(frame).filter(|_| is_secured(frame))?;
    let source = u64::from_le_bytes(*frame[SOURCE_AT..].first_chunk()?);
    Some((source, u32::from_le_bytes(*frame[AUXILIARY_AT + 1..].first_chunk()?)))
}

/// The standard's nonce.
pub(super) fn ccm_nonce(source: u64, counter: u32, level: u8) -> [u8; 13] {
    let mut nonce = [level; 13];
    nonce[..8].copy_from_slice(&source.to_be_bytes());
    nonce[8..12].copy_from_slice(&counter.to_be_bytes());
    nonce
}

/// A secured frame's nonce, what is only authenticated, what is also encrypted, and its tag.
pub(super) type SecuredParts<'a> = ([u8; 13], &'a [u8], &'a mut [u8], &'a mut [u8; TAG_BYTES]);

pub(super) fn secured_parts(frame: &mut [u8]) -> Option<SecuredParts<'_>> {
    let (source, counter) = source_and_counter(frame)?;
    let (header, rest) = frame.split_at_mut(SECURED_HEADER_BYTES - 1);
    let (payload, tag) = rest.split_last_chunk_mut()?;
    Some((ccm_nonce(source, counter, LEVEL), header, payload, tag))
}

/// The ack of the frame with this number.
pub fn encode_ack(sequence: u8) -> [u8; ACK_BYTES] {
    [ACK as u8, 0, sequence]
}

/// Whether the packet in a frame that is not sealed has asked for a time stamp.
#[inline]
pub fn is_stamped(frame: &[u8]) -> bool {
    stamp_at(frame).is_some()
}

#[inline]
fn stamp_at(frame: &[u8]) -> Option<usize> {
    let (header, tag) =
        if is_secured(frame) { (SECURED_HEADER_BYTES, TAG_BYTES) } else { (HEADER_BYTES, 0) };
    // The packet's kind comes before it.
    let at = frame.len().checked_sub(tag + 4).filter(|&at| at > header)?;
    (frame[header - 1] == NOT_LOWPAN_STAMPED).then_some(at)
}

/// Copies with different stamps must not share a nonce, and yet must share a counter, or a later
/// copy could be replayed. Done twice, this changes nothing.
#[inline]
fn mix_stamp_into_salt(frame: &mut [u8]) {
    if is_secured(frame)
        && let Some(at) = stamp_at(frame)
    {
        (0..4).for_each(|byte| frame[SOURCE_AT + 2 + byte] ^= frame[at + byte]);
    }
}

/// Writes the time at which a frame will end into it, if its packet has asked for that. A
/// radio calls this for each copy, before it seals that.
#[inline]
pub fn stamp(frame: &mut [u8], ends_at: Micros) {
    if let Some(at) = stamp_at(frame) {
        mix_stamp_into_salt(frame);
        frame[at..at + 4].copy_from_slice(&(ends_at as u32).to_le_bytes());
        mix_stamp_into_salt(frame);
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
