//! The services that every app builds on.

mod board;
mod messaging;
mod peripherals;
mod send_queue;
mod startup;
mod timer;
mod tinyos_serial;

pub use board::Board;
pub use messaging::{Messenger, Receiver, Sender};
pub use peripherals::Peripheral;
pub use send_queue::SendQueue;
pub use startup::Startup;
pub use timer::{Deadline, MilliTimer};
pub use tinyos_serial::TinyOsSerial;
