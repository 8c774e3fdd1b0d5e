//! Messages and their encoding on air: a kind byte, then the fields, little-endian.

use core::fmt::{self, Debug};
use core::ops::Deref;

use super::checks::{fits, have_kinds};
use super::{Attributes, State};

/// The most bytes that a message's fields may take. With the feature `long-messages` they can fill
/// an IEEE 802.15.4 frame.
pub const MAX_PAYLOAD: usize = if IS_LONG { Packet::CAPACITY - 1 } else { SHORT_PAYLOAD };
/// What they may take in every build.
pub(crate) const SHORT_PAYLOAD: usize = 28;

const IS_LONG: bool = cfg!(feature = "long-messages");

/// A value with a fixed encoding. `#[message]` implements it.
#[diagnostic::on_unimplemented(
    message = "a message cannot hold a `{Self}`",
    label = "use whole numbers of a fixed size, `bool`s, `Option`s, arrays, or types marked `#[message]`"
)]
pub trait Encode: Sized {
    /// The length of its longest encoding.
    const SIZE: usize;
    /// Appends it to a packet.
    fn encode(&self, packet: &mut Packet);
    /// Reads a value off the front of `bytes`.
    fn decode(bytes: &mut &[u8]) -> Option<Self>;
}

/// A value that can be sent, told from others by its kind. `#[message(kind = N)]` implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a message",
    label = "mark its declaration `#[message(kind = N)]`"
)]
pub trait Message: Encode + State + Copy {
    /// Programs number their messages below 128; the rest belong to this library.
    const KIND: u8;
    /// The type's path.
    const NAME: &'static str;
    /// Those of its packets.
    const ATTRIBUTES: Attributes = Attributes::empty();
    #[doc(hidden)]
    const HAS_KIND: bool = true;

    /// Its kind, and then its fields.
    #[inline(always)]
    fn to_packet(&self) -> Packet {
        const { fits(Self::NAME, Self::SIZE) };
        const { have_kinds(Self::HAS_KIND) };
        let mut packet = Packet::default().with(Self::ATTRIBUTES);
        packet.push(&Self::KIND);
        packet.push(self);
        packet
    }

    /// The message that `bytes` begin with, if it is of this kind.
    #[inline(always)]
    fn from_bytes(bytes: &[u8]) -> Option<Self> {
        Some(Self::split_first(bytes)?.0)
    }

    /// The same, with the bytes that follow it.
    #[inline(always)]
    fn split_first(mut bytes: &[u8]) -> Option<(Self, &[u8])> {
        const { have_kinds(Self::HAS_KIND) };
        let is_of_kind = u8::decode(&mut bytes)? == Self::KIND;
        if is_of_kind { Some((Self::decode(&mut bytes)?, bytes)) } else { None }
    }
}

/// An encoded message. Each layer below adds its own fields at the end, so nothing is moved.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Packet {
    bytes: [u8; Self::CAPACITY],
    length: u8,
    attributes: Attributes,
}

impl Packet {
    /// A kind byte, a payload and what the layers add.
    pub const CAPACITY: usize = if IS_LONG { 115 } else { 47 };

    /// A copy of `bytes`, if they fit.
    #[inline]
    pub fn new(bytes: &[u8]) -> Option<Self> {
        (bytes.len() <= Self::CAPACITY).then(|| {
            let mut packet = Self::default();
            packet.extend(bytes);
            packet
        })
    }

    /// The same packet, with these attributes too.
    #[inline(always)]
    pub fn with(self, attributes: Attributes) -> Self {
        Self { attributes: self.attributes.union(attributes), ..self }
    }

    /// How it is to be sent.
    #[inline(always)]
    pub fn attributes(&self) -> Attributes {
        self.attributes
    }

    /// Appends a value.
    #[inline(always)]
    pub fn push(&mut self, value: &impl Encode) {
        value.encode(self);
    }

    /// Appends bytes. Panics past the capacity, which the stack's layers together never reach.
    #[inline(always)]
    pub fn extend(&mut self, bytes: &[u8]) {
        self.bytes[self.length.into()..][..bytes.len()].copy_from_slice(bytes);
        self.length += bytes.len() as u8;
    }

    /// Undoes a [`push`](Self::push) at the receiver: the bytes before the last value, and that value.
    #[inline(always)]
    pub fn split_last<T: Encode>(bytes: &[u8]) -> Option<(&[u8], T)> {
        let (front, mut back) = bytes.split_at(bytes.len().checked_sub(T::SIZE)?);
        Some((front, T::decode(&mut back)?))
    }

    /// Its bytes, followed by zeros.
    #[inline(always)]
    pub fn padded(&self) -> &[u8; Self::CAPACITY] {
        &self.bytes
    }
}

impl Default for Packet {
    #[inline(always)]
    fn default() -> Self {
        Self { bytes: [0; Self::CAPACITY], length: 0, attributes: Attributes::empty() }
    }
}

impl Deref for Packet {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        &self.bytes[..self.length.into()]
    }
}

impl Debug for Packet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:02x?}", &**self)
    }
}

macro_rules! encode_integers {
    ($($integer:ty)*) => {$(
        impl Encode for $integer {
            const SIZE: usize = size_of::<Self>();

            #[inline(always)]
            fn encode(&self, packet: &mut Packet) {
                packet.extend(&self.to_le_bytes());
            }

            #[inline(always)]
            fn decode(bytes: &mut &[u8]) -> Option<Self> {
                let (own, rest) = bytes.split_first_chunk()?;
                *bytes = rest;
                Some(Self::from_le_bytes(*own))
            }
        }
    )*};
}

encode_integers!(u8 u16 u32 u64 i8 i16 i32 i64);

impl Encode for bool {
    const SIZE: usize = 1;

    #[inline(always)]
    fn encode(&self, packet: &mut Packet) {
        packet.push(&u8::from(*self));
    }

    #[inline(always)]
    fn decode(bytes: &mut &[u8]) -> Option<Self> {
        u8::decode(bytes).map(|byte| byte != 0)
    }
}

impl<T: Encode> Encode for Option<T> {
    const SIZE: usize = 1 + T::SIZE;

    fn encode(&self, packet: &mut Packet) {
        packet.push(&self.is_some());
        if let Some(value) = self {
            packet.push(value);
        }
    }

    fn decode(bytes: &mut &[u8]) -> Option<Self> {
        if bool::decode(bytes)? { T::decode(bytes).map(Some) } else { Some(None) }
    }
}

impl<T: Encode + Copy + Default, const N: usize> Encode for [T; N] {
    const SIZE: usize = N * T::SIZE;

    #[inline]
    fn encode(&self, packet: &mut Packet) {
        self.iter().for_each(|item| packet.push(item));
    }

    #[inline]
    fn decode(bytes: &mut &[u8]) -> Option<Self> {
        let mut items = [T::default(); N];
        for item in &mut items {
            *item = T::decode(bytes)?;
        }
        Some(items)
    }
}

/// The largest of some sizes, or 0.
pub const fn largest(sizes: &[usize]) -> usize {
    let [first, rest @ ..] = sizes else { return 0 };
    let rest = largest(rest);
    if *first > rest { *first } else { rest }
}
