//! What passes between the emulator and a board: postcard values in COBS frames, each ended by 0.
//!
//! The emulator sends an [`Order`]. The board answers a greeting with its [`Hello`], and an event
//! with each [`Call`] that its handlers and tasks make, ending with [`Call::Done`]. A call with a
//! result gets it, bare, in the next frame.

use motenet_components::model::Description;
use motenet_components::prelude::*;
use postcard::ser_flavors::{Cobs, Flavor, Slice};
use serde::{Deserialize, Serialize};

/// The longest text or serial data in one frame.
pub const MAX_DATA: usize = 200;
/// The longest frame, with its end.
pub const MAX_FRAME: usize = MAX_DATA + 24;

const MAGIC: [u8; 7] = *b"motenet";
const VERSION: u8 = 1;

/// A board's answer to a greeting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hello {
    magic: [u8; 7],
    version: u8,
    /// The [`fingerprint`] of the board's app.
    pub program: u32,
}

impl Hello {
    /// That of a board with the app `A`.
    pub const fn of<A: Component>() -> Self {
        Self { magic: MAGIC, version: VERSION, program: fingerprint(A::DESCRIPTION) }
    }

    /// Whether it comes from motenet's firmware.
    pub fn is_motenet(self) -> bool {
        self.magic == MAGIC
    }

    /// Whether that speaks this version of the protocol.
    pub fn is_compatible(self) -> bool {
        self.version == VERSION
    }
}

/// A hash (FNV-1a) of the names of a component and all its parts, to tell apps apart.
pub const fn fingerprint(component: &Description) -> u32 {
    const PRIME: u32 = 0x0100_0193;
    let (mut hash, mut name, mut parts) = (0x811c_9dc5, component.name.as_bytes(), component.parts);
    while let [byte, rest @ ..] = name {
        (hash, name) = ((hash ^ *byte as u32).wrapping_mul(PRIME), rest);
    }
    while let [(_, part), rest @ ..] = parts {
        (hash, parts) = ((hash ^ fingerprint(part)).wrapping_mul(PRIME), rest);
    }
    hash
}

/// What the emulator says. Variants here and below are only ever added at the end, so older boards still work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Order<'a> {
    /// Asks for a [`Hello`].
    Greet,
    /// The time on the mote's clock, and what happens then.
    Handle(Micros, #[serde(borrow)] Event<'a>),
}

/// The events of [`Board`]'s interfaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "each is named for the function that it carries")]
pub enum Event<'a> {
    /// The mote starts afresh.
    Booted,
    /// The alarm is due.
    Woke,
    /// The stack has finished with the packet of this kind.
    PacketSent(u8, Result<(), Error>),
    /// A packet has come.
    PacketReceived(Origin, &'a [u8]),
    /// A message has come over a link.
    LinkReceived(Port, &'a [u8]),
    /// The neighbour at this port has stopped answering.
    Silent(Port),
    /// The sensor has a reading.
    ReadDone(Result<i32, Error>),
    /// Bytes have come over the serial line.
    SerialReceived(&'a [u8]),
}

/// What a board says. Most are the commands of [`Board`]'s interfaces that have a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "each is named for the function that it carries")]
pub enum Call<'a> {
    /// The event is handled, and no task is left.
    Done,
    /// The app has panicked, with this message.
    Panicked(&'a str),
    /// A command that needs no answer.
    Tell(#[serde(borrow)] Command<'a>),

    /// Asks for the mote's id.
    Id,
    /// Asks for its radio address.
    Address,
    /// Asks whether it starts an election.
    Initiates,
    /// Asks for the period of re-election.
    ReelectionPeriod,
    /// Asks for the bound on the number of motes.
    SizeBound,
    /// Asks for the longest delay of a link.
    LinkDelay,
    /// Asks for the least id that a mote may have.
    FirstId,

    /// Asks for the number of ports.
    Ports,
    /// Asks for the address of the neighbour at a port.
    AddressOf(Port),
    /// Asks for the number of motes.
    Size,
    /// Asks for the bound on the diameter.
    Diameter,
    /// Asks for the weight of a link.
    Weight(Port),
    /// Asks for the mote's ports on the ring.
    Ring,
    /// Asks how the ring passes through the mote from this port.
    Turn(Port),
    /// Asks for the most links between two neighbours on the ring.
    LongestHop,
    /// Asks whether all motes start together.
    StartsTogether,

    /// Asks for a random number below this one.
    Random(u32),
    /// Sends a packet.
    SendPacket(Address, &'a [u8]),
    /// Asks how many connections there is room for.
    Capacity,
    /// Opens a connection, and asks for its port.
    Connect(Address),
    /// Starts to read the sensor.
    Read,
    /// Writes to the serial line.
    WriteSerial(&'a [u8]),
    /// Reads a slot of the store.
    Load(u8),
    /// Writes a slot of the store.
    Save(u8, u32),

    /// Asks for the mote's profile, followed by its radio's settings and whether it may lead.
    Profile,
    /// Asks for the bound on a queue's length.
    QueueBound,
    /// Asks what is left in the battery.
    BatteryLeft,
    /// Reads the peripheral with this name.
    Sense(&'a str),
    /// Sets the peripheral with this name.
    Actuate(&'a str, i32),
    ReceivedAt,
    /// Sends a packet with the bits of its attributes.
    SendPacketWith(Address, &'a [u8], u8),
}

/// The commands that have no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "each is named for the function that it carries")]
pub enum Command<'a> {
    /// Sets the alarm.
    WakeBy(Micros),
    /// Turns a light on or off.
    SetLed(Led, bool),
    /// Toggles a light.
    ToggleLed(Led),
    /// Logs a line.
    Log(&'a str),

    /// Counts a message.
    Sent(Traffic),
    /// Counts a hop.
    Hopped(Traffic),
    /// Reports the mote's result of an election.
    Believes(Option<Belief>),
    /// Adds one to a count.
    Tally(&'a str),
    /// Reports a broken assumption.
    AssumptionBroken(&'a str),

    /// Sends a message over a link.
    SendOnLink(Port, &'a [u8]),
    /// Sizes the link's queues.
    Reserve(u32, u32),
    /// Promises that messages from one port lead only to sends on the other.
    Route(Port, Port),
    /// Closes a connection.
    Disconnect(Port),
    /// Discards the messages that have not set out yet.
    Flush,

    /// Tunes the radio.
    SetChannel(u8),
    /// Sets its power, in dBm.
    SetPower(i8),
    /// Turns it on or off.
    SetOn(bool),

    /// Reports that a message has set out for a sink.
    Offered(u64),
    /// Reports that a sink has it.
    Collected(u64),

    /// Adds to a count.
    Count(&'a str, u32),
    /// Sets a gauge.
    Gauge(&'a str, i64),
    /// Adds a measurement.
    Sample(&'a str, i64),
    /// Asks to be woken when this peripheral changes.
    WakeOnChange(&'a str),
    Noticed,
    Parent(Option<Address>),
    Role(Option<&'a str>),
    /// Sends a message over a link, with the bits of its attributes.
    SendOnLinkWith(Port, &'a [u8], u8),
    KeepOnUntil(Micros),
    SetContenders(u16),
}

/// The frame for `value`, which holds at most [`MAX_DATA`] bytes of text or data.
pub fn encode<'a>(value: &impl Serialize, buffer: &'a mut [u8; MAX_FRAME]) -> &'a [u8] {
    let framed = Cobs::try_new(Slice::new(buffer))
        .and_then(|cobs| postcard::serialize_with_flavor(value, Outlined(cobs)));
    let Ok(frame) = framed else { panic!("a frame is too long") };
    frame
}

/// Keeps the framing of a byte in one place, where the compiler would copy it into every variant.
struct Outlined<F>(F);

impl<F: Flavor> Flavor for Outlined<F> {
    type Output = F::Output;

    #[inline(never)]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0.try_push(byte)
    }

    fn finalize(self) -> postcard::Result<F::Output> {
        self.0.finalize()
    }
}

/// The value in a frame.
pub fn decode<'a, T: Deserialize<'a>>(frame: &'a mut [u8]) -> Option<T> {
    postcard::from_bytes_cobs(frame).ok()
}

/// The next frame that is not empty. There is none if it is too long, or if the bytes run out.
pub fn read_frame(
    buffer: &mut [u8; MAX_FRAME],
    mut next_byte: impl FnMut() -> Option<u8>,
) -> Option<&mut [u8]> {
    let mut length = 0;
    loop {
        match next_byte()? {
            0 if length == 0 => {}
            0 => return Some(&mut buffer[..length]),
            byte => {
                *buffer.get_mut(length)? = byte;
                length += 1;
            }
        }
    }
}
