//! Runs paced to the wall clock, which outside processes can join.
//!
//! A board takes a mote's place over TCP, in lockstep with the engine (see
//! [`motenet_firmware::hil`]), and a gateway reads and writes a mote's serial port. All that
//! they do can be recorded, and the run then repeated exactly without them.

mod board;
mod calls;
mod gateway;
mod provision;
mod recording;
mod replay;
mod session;
mod socket;

pub use provision::{Trial, boot_time, provision, too_much_for_boards};
pub use replay::replay;
pub use session::{Live, Session};
