use crate::prelude::*;

/// The port that never has room, for [`Link`]'s `route`.
pub const NOWHERE: Port = Port::MAX;

/// Reliable, first-in first-out delivery to each neighbour.
///
/// A send cannot fail, since a link hands over a message only while there is room for whatever its
/// handler may send.
#[interface]
pub trait Link {
    /// Queues a packet for the neighbour on a port.
    #[command]
    fn send(port: Port, packet: Packet);
    /// Asks that each port's queue hold `backlog + burst` messages, and forgets all routes. A message
    /// is handed over only while every queue has room for `burst` more.
    #[command]
    fn reserve(backlog: u32, burst: u32) {}
    /// Promises that messages from one port lead only to sends on another, so that only that
    /// queue needs room. Those of a port that is routed to [`NOWHERE`] wait until the next `reserve`.
    #[command]
    fn route(from: Port, to: Port) {}
    /// The next packet from the neighbour on a port.
    #[event]
    fn receive(port: Port, bytes: &[u8]);
}
