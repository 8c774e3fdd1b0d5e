//! What waits in the queue.

use motenet_components::model::{Packet, Port};

/// The longest packet that an event holds itself.
pub(crate) const INLINE: usize = 15;

/// Something that will happen at a mote. It is small, as moving events is much of a run's work.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(8))]
pub(crate) struct Event {
    /// The low bits of its time; the rest follow from where it waits.
    pub tick: u16,
    pub port: Port,
    pub mote: u32,
    data: [u8; INLINE],
    /// The length of a packet in `data`, or else a [`Kind`].
    code: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A message arrives that is kept outside the queue, under the event's number.
    Parcel = INLINE as isize + 1,
    Alarm,
    Boot,
    /// The medium's own, with the number that it gave.
    Medium,
    /// The planned fault of the event's number.
    Fault,
    /// A sensor has its reading.
    Reading,
}

impl Event {
    /// The arrival of a packet of at most [`INLINE`] bytes.
    #[inline(always)]
    pub fn delivery(mote: u32, port: Port, packet: &Packet) -> Self {
        let data = *packet.padded().first_chunk().expect("a packet is longer than an event");
        Self { tick: 0, port, mote, data, code: packet.len() as u8 }
    }

    #[inline]
    pub fn new(kind: Kind, mote: u32, number: u64) -> Self {
        let mut data = [0; INLINE];
        data[..8].copy_from_slice(&number.to_le_bytes());
        Self { tick: 0, port: 0, mote, data, code: kind as u8 }
    }

    /// The packet, if it is a delivery.
    #[inline(always)]
    pub fn packet(&self) -> Option<&[u8]> {
        self.data.get(..self.code.into())
    }

    /// Its kind, unless it is a delivery.
    #[inline]
    pub fn kind(&self) -> Option<Kind> {
        let kinds =
            [Kind::Parcel, Kind::Alarm, Kind::Boot, Kind::Medium, Kind::Fault, Kind::Reading];
        kinds.get(usize::from(self.code).wrapping_sub(Kind::Parcel as usize)).copied()
    }

    #[inline]
    pub fn number(&self) -> u64 {
        u64::from_le_bytes(*self.data.first_chunk().expect("an event holds a number"))
    }
}
