use crate::prelude::*;

/// A mote's radio address, which is not its id.
pub type Address = u16;

/// The address of every mote in earshot.
pub const BROADCAST: Address = 0xffff;

/// Best-effort packets of any kind, shared by all senders on a mote.
#[interface]
pub trait Packets {
    /// `Ok` promises one `send_done`. Only one packet of each kind may wait at a time.
    #[command]
    fn send(to: Address, packet: Packet) -> Result<(), Error>;
    /// Keeps a radio that is switched on from sleeping until `time` on this mote's clock, so that it
    /// hears packets that are sent as `Attributes::AWAKE`.
    #[command]
    fn keep_on_until(time: Micros) {}
    /// The packet of this kind has been transmitted, or could not be.
    #[event]
    fn send_done(kind: u8, result: Result<(), Error>) {}
    /// A packet has arrived. Its first byte is its kind.
    #[event]
    fn receive(from: Origin, bytes: &[u8]) {}
}

/// Who sent a packet, and how well it was heard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Origin {
    /// The sender's radio address.
    pub address: Address,
    /// The signal's strength, in decibels above the receiver's noise floor. It is `i8::MAX` where the
    /// medium has no signal levels.
    pub margin: i8,
}
