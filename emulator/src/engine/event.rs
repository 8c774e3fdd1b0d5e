//! What waits in the queue.

use motenet_components::model::{Packet, Port};

/// The longest packet that an event holds itself.
pub(crate) const INLINE: usize = 15;

/// Something that will happen at a mote. Moving events is much of a run's work, so it is three words.
///
/// They are only ever written and read whole: a load across several recent stores stalls the processor.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Event {
    /// From the low end: 16 bits of its time, the port and the mote.
    pub(crate) head: u64,
    /// With `high`: a packet and its length in the last byte, or a number and its [`Kind`] there.
    pub(crate) low: u64,
    pub(crate) high: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A message arrives that is kept outside the queue, under the event's number.
    InFlight = INLINE as isize + 1,
    Alarm,
    Boot,
    /// The medium's own, with the number that it gave.
    Medium,
    /// The planned fault of the event's number.
    Fault,
    /// A sensor has its reading.
    Reading,
}

/// A packet of at most [`INLINE`] bytes, with its length in the last byte.
#[derive(Clone, Copy)]
pub(crate) struct Short(pub u128);

impl Short {
    /// Of a longer packet it keeps the start.
    #[inline(always)]
    pub(crate) fn of(packet: &Packet) -> Self {
        let start = packet.padded().first_chunk().expect("a packet has room for 16 bytes");
        Self(u128::from_le_bytes(*start) << 8 >> 8 | (packet.len() as u128) << (8 * INLINE))
    }

    #[inline(always)]
    pub(crate) fn len(self) -> usize {
        (self.0 >> (8 * INLINE)) as usize
    }

    #[inline(always)]
    pub(crate) fn read<T>(self, reader: impl FnOnce(&[u8]) -> T) -> T {
        reader(&self.0.to_le_bytes()[..self.len()])
    }
}

impl Event {
    #[inline(always)]
    pub(crate) fn delivery(mote: u32, port: Port, Short(data): Short) -> Self {
        Self {
            head: u64::from(mote) << 32 | u64::from(port) << 16,
            low: data as u64,
            high: (data >> 64) as u64,
        }
    }

    #[inline]
    pub(crate) fn new(kind: Kind, mote: u32, number: u64) -> Self {
        Self { head: u64::from(mote) << 32, low: number, high: (kind as u64) << 56 }
    }

    /// The low bits of its time; the rest follow from where it waits.
    #[inline(always)]
    pub(crate) fn tick(&self) -> u16 {
        self.head as u16
    }

    #[inline(always)]
    pub(crate) fn port(&self) -> Port {
        (self.head >> 16) as Port
    }

    #[inline(always)]
    pub(crate) fn mote(&self) -> u32 {
        (self.head >> 32) as u32
    }

    /// The packet, if it is a delivery.
    #[inline(always)]
    pub(crate) fn packet(&self) -> Option<Short> {
        Some(Short(u128::from(self.high) << 64 | u128::from(self.low)))
            .filter(|packet| packet.len() <= INLINE)
    }

    /// Its kind, unless it is a delivery.
    #[inline]
    pub(crate) fn kind(&self) -> Option<Kind> {
        let kinds =
            [Kind::InFlight, Kind::Alarm, Kind::Boot, Kind::Medium, Kind::Fault, Kind::Reading];
        kinds.get(((self.high >> 56) as usize).wrapping_sub(Kind::InFlight as usize)).copied()
    }

    #[inline]
    pub(crate) fn number(&self) -> u64 {
        self.low
    }
}
