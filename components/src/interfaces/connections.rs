use crate::prelude::*;

/// Opens and closes the ports of a [`Link`], for motes that find their own neighbours.
#[interface]
pub trait Connections {
    /// How many ports can be open at once; their numbers are below this.
    #[command]
    fn capacity() -> Port;
    /// The port for `neighbour`, opened if need be; none if the table is full. Messages pass once
    /// both ends have connected.
    #[command]
    fn connect(neighbour: Address) -> Option<Port>;
    /// Closes a port, and discards what waits there.
    #[command]
    fn disconnect(port: Port);
    /// Discards, on every port, the messages that have not set out yet.
    #[command]
    fn flush();
    /// Says how many motes share the channel here, so that the link spreads its tries to suit them.
    #[command]
    fn set_contenders(motes: u16) {}
    /// A neighbour has answered none of as many tries as a message should ever need. The link goes on
    /// trying, and signals this again only after an answer.
    #[event]
    fn silent(port: Port) {}
}
