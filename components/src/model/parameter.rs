//! Named values with defaults, which a component declares and whoever installs it may set.

use super::Error;

/// A parameter that a component declares.
#[derive(Debug)]
pub struct ParameterDescription {
    /// As in the source.
    pub name: &'static str,
    /// A hash of the name, by which a mote finds the value.
    pub key: u32,
    /// Its doc comment.
    pub about: &'static str,
    /// How its values are written.
    pub kind: ParameterKind,
    /// Its value unless one is given, as [`ParameterType::to_raw`] has it.
    pub default: fn() -> u32,
    /// Its least and greatest values, in the same form.
    pub range: fn() -> [u32; 2],
}

/// How a parameter's values are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterKind {
    /// A whole number from 0.
    Unsigned,
    /// A whole number.
    Signed,
    /// `true` or `false`.
    Flag,
    /// A time with its unit.
    Time,
    /// Any number.
    Real,
    /// A share, as in `0.05` or `5%`.
    Share,
}

/// A type that a parameter can have.
#[diagnostic::on_unimplemented(
    message = "a parameter cannot have the type `{Self}`",
    label = "use u8, u16, u32, i32, bool, f32, Millis or Probability"
)]
pub trait ParameterType {
    /// What the component reads.
    type Value;
    /// How it is written.
    const KIND: ParameterKind;
    /// Its least and greatest values.
    const RANGE: [Self::Value; 2];
    /// The 32 bits in which a mote holds it.
    fn to_raw(value: Self::Value) -> u32;
    /// The reverse of [`Self::to_raw`].
    fn from_raw(raw: u32) -> Self::Value;
}

/// The type of a parameter that is a time. It reads as `u32` milliseconds, from 1.
pub enum Millis {}

/// The type of a parameter that is a share. It reads as `f32`, from 0 to 1.
pub enum Probability {}

macro_rules! parameter_types {
    ($($type:ty as $value:ty: $kind:ident, $range:expr, $to_raw:expr, $from_raw:expr;)*) => {$(
        impl ParameterType for $type {
            type Value = $value;
            const KIND: ParameterKind = ParameterKind::$kind;
            const RANGE: [$value; 2] = $range;

            #[inline]
            fn to_raw(value: $value) -> u32 {
                $to_raw(value)
            }

            #[inline]
            fn from_raw(raw: u32) -> $value {
                $from_raw(raw)
            }
        }
    )*};
}

parameter_types! {
    u8 as u8: Unsigned, [0, u8::MAX], u32::from, |raw| raw as u8;
    u16 as u16: Unsigned, [0, u16::MAX], u32::from, |raw| raw as u16;
    u32 as u32: Unsigned, [0, u32::MAX], u32::from, u32::from;
    i32 as i32: Signed, [i32::MIN, i32::MAX], i32::cast_unsigned, u32::cast_signed;
    bool as bool: Flag, [false, true], u32::from, |raw| raw != 0;
    f32 as f32: Real, [-1e9, 1e9], f32::to_bits, f32::from_bits;
    Millis as u32: Time, [1, u32::MAX], u32::from, u32::from;
    Probability as f32: Share, [0.0, 1.0], f32::to_bits, f32::from_bits;
}

/// The values that a mote was given, by key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Parameters {
    count: u8,
    #[cfg_attr(feature = "serde", serde(deserialize_with = "read_entries"))]
    entries: Entries,
}

type Entries = [(u32, u32); Parameters::CAPACITY];

/// As serde reads an array, but in a loop: its own unrolled code takes a kilobyte of a board's flash.
#[cfg(feature = "serde")]
fn read_entries<'de, D: serde::Deserializer<'de>>(source: D) -> Result<Entries, D::Error> {
    use serde::de::{Error, SeqAccess, Visitor};

    struct Reader;

    impl<'de> Visitor<'de> for Reader {
        type Value = Entries;

        fn expecting(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
            f.write_str("a key and a value for each parameter")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Entries, A::Error> {
            let mut entries = Entries::default();
            for entry in &mut entries {
                *entry = items.next_element()?.ok_or_else(|| Error::custom("too few entries"))?;
            }
            Ok(entries)
        }
    }

    source.deserialize_tuple(Parameters::CAPACITY, Reader)
}

impl Parameters {
    /// How many can be given at once.
    pub const CAPACITY: usize = 12;

    /// The value that was given for a key, if any.
    #[inline]
    pub fn get(&self, key: u32) -> Option<u32> {
        let mut given = self.entries.iter().take(self.count.into());
        given.find(|entry| entry.0 == key).map(|entry| entry.1)
    }

    /// Adds a value, or fails with [`Error::Size`] if there is no room.
    pub fn insert(&mut self, key: u32, raw: u32) -> Result<(), Error> {
        *self.entries.get_mut(usize::from(self.count)).ok_or(Error::Size)? = (key, raw);
        self.count += 1;
        Ok(())
    }
}
