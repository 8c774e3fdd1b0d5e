//! The services that every app builds on.

mod board;
mod messaging;
mod send_queue;
mod startup;
mod timer;

pub use board::Board;
pub use messaging::{Receiver, Sender};
pub use send_queue::SendQueue;
pub use startup::Startup;
pub use timer::{Deadline, MilliTimer};
