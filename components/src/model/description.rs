//! What a component is made of, known at compile time: for checks, traces and diagrams.

use core::any::TypeId;
use core::fmt;

use super::Message;
use super::checks::{Demand, equal};
use super::plumbing::Interface;

/// A component: a module with its ports, or a configuration with its parts and wires.
#[derive(Debug)]
pub struct Description {
    /// That of its type.
    pub name: &'static str,
    /// Tells it from other components of that name.
    #[doc(hidden)]
    pub type_id: TypeId,
    /// Those of a module. A configuration lists none.
    pub ports: &'static [PortDescription],
    /// What a module has to itself.
    pub owns: &'static [super::Resource],
    /// A configuration's components, by their names in it.
    pub parts: &'static [(&'static str, &'static Description)],
    /// The wires between those.
    pub wires: &'static [WireDescription],
    /// Its own, without those of its parts.
    pub parameters: &'static [super::ParameterDescription],
    #[doc(hidden)]
    pub demands: &'static [Demand],
}

/// A port of a module.
#[derive(Debug)]
pub struct PortDescription {
    /// As in the source.
    pub name: &'static str,
    /// The name of its interface.
    pub interface: &'static str,
    /// Whether the module provides the interface, or else uses it.
    pub provided: bool,
    /// The messages that the interface is generic over.
    pub messages: &'static [MessageType],
}

/// A wire. Each end is a part's name, or `self`, and a port's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WireDescription {
    /// The end that calls commands.
    pub user: (&'static str, &'static str),
    /// The end that signals events.
    pub provider: (&'static str, &'static str),
}

/// A type of message.
#[derive(Debug)]
pub struct MessageType {
    /// Its first byte on air.
    pub kind: u8,
    /// The type's path.
    pub name: &'static str,
    /// Writes an encoded message in words.
    pub describe: fn(&[u8], &mut dyn fmt::Write) -> fmt::Result,
}

impl MessageType {
    /// That of `M`.
    #[doc(hidden)]
    pub const fn of<M: Message>() -> Self {
        let describe = |bytes: &[u8], out: &mut dyn fmt::Write| match M::from_bytes(bytes) {
            Some(message) => write!(out, "{message:?}"),
            None => write!(out, "{bytes:02x?}"),
        };
        Self { kind: M::KIND, name: M::NAME, describe }
    }
}

impl PortDescription {
    /// A port of the interface `I`.
    #[doc(hidden)]
    pub const fn of<I: Interface>(name: &'static str, provided: bool) -> Self {
        Self { name, interface: I::NAME, provided, messages: I::MESSAGES }
    }
}

impl Description {
    /// Whether any module in it uses the interface of that name.
    pub const fn uses(&self, interface: &str) -> bool {
        let (mut ports, mut parts) = (self.ports, self.parts);
        while let [port, other_ports @ ..] = ports {
            if !port.provided && equal(port.interface, interface) {
                return true;
            }
            ports = other_ports;
        }
        while let [(_, part), other_parts @ ..] = parts {
            if part.uses(interface) {
                return true;
            }
            parts = other_parts;
        }
        false
    }

    /// The message type that it sends or receives under a kind number.
    pub fn message(&self, kind: u8) -> Option<&'static MessageType> {
        let own =
            self.ports.iter().flat_map(|port| port.messages).find(|message| message.kind == kind);
        own.or_else(|| self.parts.iter().find_map(|(_, part)| part.message(kind)))
    }
}
