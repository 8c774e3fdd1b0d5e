//! The component model: what a mote is made of, and how it runs.

mod attributes;
#[doc(hidden)]
#[macro_use]
mod checks;
mod description;
#[doc(hidden)]
#[macro_use]
mod layout;
mod message;
#[doc(hidden)]
mod missing;
mod mote;
mod parameter;
#[doc(hidden)]
mod platform;
#[doc(hidden)]
pub mod plumbing;
mod resource;
mod storage;
mod tasks;
#[doc(hidden)]
mod watch;

use core::fmt::{self, Debug};
use core::hash::Hash;

pub use attributes::Attributes;
pub use description::{Description, MessageType, PortDescription, WireDescription};
pub(crate) use message::SHORT_PAYLOAD;
pub use message::{Encode, MAX_PAYLOAD, Message, Packet};
pub use mote::{Entry, Mote, Runs};
pub use parameter::{
    Millis, ParameterDescription, ParameterKind, ParameterType, Parameters, Probability,
};
pub use plumbing::Component;
pub use resource::Resource;
pub use storage::{
    BOARD_PORTS, BOARD_QUEUE, BOARD_SENDERS, Bounded, LARGEST_TABLE, MAX_PORTS, PerPort, Queue,
};

/// A mote's identity in elections. Every value is valid, 0 included.
pub type Id = u32;

/// The number of one of a mote's links, from 0.
pub type Port = u16;

/// A time or a duration in microseconds.
pub type Micros = u64;

/// The time that never comes. Deadlines saturate to it.
pub const NEVER: Micros = Micros::MAX;

/// A value that a mote can hold: it can be made afresh, copied and compared.
pub trait State: Clone + Default + Eq + Hash + Debug + Send + Sync + 'static {}

impl<T: Clone + Default + Eq + Hash + Debug + Send + Sync + 'static> State for T {}

/// A component with the signature `S`, as in `E: Is<Election>`.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a component declared `is {S}`")]
pub trait Is<S>: Component<Signature = S> {}

impl<C: Component> Is<C::Signature> for C {}

/// Why a command was refused or an operation failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Error {
    /// It failed for no more particular reason.
    Fail,
    /// An earlier operation has not finished.
    Busy,
    /// What was asked for is the case already.
    Already,
    /// The data does not fit.
    Size,
    /// The receiver did not acknowledge.
    NoAck,
    /// The radio is switched off.
    Off,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Debug::fmt(self, f)
    }
}

impl core::error::Error for Error {}

/// Merges the results of a call that fans out to several components.
#[diagnostic::on_unimplemented(
    message = "this call fans out, but results of type `{Self}` cannot be combined",
    label = "wire it to one component, or implement `Combine` for the result"
)]
pub trait Combine {
    /// The result of two calls, made in this order.
    fn combine(self, other: Self) -> Self;
}

impl Combine for () {
    #[inline(always)]
    fn combine(self, (): ()) {}
}

/// True if all agree.
impl Combine for bool {
    fn combine(self, other: bool) -> bool {
        self && other
    }
}

/// As in nesC: equal results stand, and any difference is a failure.
impl Combine for Result<(), Error> {
    fn combine(self, other: Self) -> Self {
        if self == other { self } else { Err(Error::Fail) }
    }
}
