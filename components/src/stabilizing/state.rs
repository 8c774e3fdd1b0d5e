//! A state lists its fields once; its bytes on air and its text both follow from that list.

use core::hash::Hash;

use super::{Choose, Place, View};

/// The variables of a rule set at one mote, or at one of its ports.
pub trait State: Copy + Eq + Hash + Default + Send + Sync + core::fmt::Debug + 'static {
    /// Shows `fields` each variable, in a fixed order. It may overwrite them.
    fn visit(&mut self, fields: &mut impl Fields);
}

/// Reads or writes the variables of a [`State`].
pub trait Fields {
    /// One byte on air, and `0` or `1` in text.
    fn flag(&mut self, value: &mut bool);
    /// Four bytes on air.
    fn number(&mut self, value: &mut u32);
    /// Four bytes on air.
    fn pointer(&mut self, value: &mut Pointer);
    /// Stands between two fields in text. Not a digit, a letter, a comma or a space.
    fn separator(&mut self, _mark: char) {}
}

/// A variable that names a neighbour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Pointer {
    /// The mote itself.
    #[default]
    Own,
    /// The neighbour at this port. After a fault, there may be no such port.
    Port(u32),
    /// Neither the mote nor a neighbour.
    Nowhere,
}

impl Pointer {
    /// Any pointer that a fault can leave in the mote at `place`.
    pub fn any(place: Place, choose: &mut dyn Choose) -> Self {
        match choose.below(place.degree + 2) {
            0 => Self::Own,
            choice if choice <= place.degree => Self::Port(choice - 1),
            _ => Self::Nowhere,
        }
    }

    /// Whether the link at `port` is in the tree, which is so if either end is the other's `parent`.
    pub(super) fn is_tree_link<S>(
        view: &impl View<S>,
        port: u32,
        parent: impl Fn(S) -> Self,
    ) -> bool {
        let other = view.neighbor(port);
        parent(view.state()) == Self::Port(port) || parent(other.state) == Self::Port(other.port)
    }

    fn to_number(self) -> u32 {
        match self {
            Self::Own => 0,
            Self::Nowhere => 1,
            Self::Port(port) => port.saturating_add(2),
        }
    }

    fn from_number(number: u32) -> Self {
        match number {
            0 => Self::Own,
            1 => Self::Nowhere,
            _ => Self::Port(number - 2),
        }
    }
}

impl State for () {
    fn visit(&mut self, _: &mut impl Fields) {}
}

impl State for bool {
    fn visit(&mut self, fields: &mut impl Fields) {
        fields.flag(self);
    }
}

impl State for u32 {
    fn visit(&mut self, fields: &mut impl Fields) {
        fields.number(self);
    }
}

impl State for Pointer {
    fn visit(&mut self, fields: &mut impl Fields) {
        fields.pointer(self);
    }
}

impl<A: State, B: State> State for (A, B) {
    fn visit(&mut self, fields: &mut impl Fields) {
        self.0.visit(fields);
        if size_of::<A>() > 0 && size_of::<B>() > 0 {
            fields.separator('/');
        }
        self.1.visit(fields);
    }
}

/// `state` with its pointers in another numbering of the ports. One without a number points nowhere.
pub fn renumber<S: State>(mut state: S, number: impl FnMut(u32) -> Option<u32>) -> S {
    struct Renumberer<N>(N);

    impl<N: FnMut(u32) -> Option<u32>> Fields for Renumberer<N> {
        fn flag(&mut self, _: &mut bool) {}
        fn number(&mut self, _: &mut u32) {}
        fn pointer(&mut self, value: &mut Pointer) {
            if let Pointer::Port(port) = *value {
                *value = (self.0)(port).map_or(Pointer::Nowhere, Pointer::Port);
            }
        }
    }

    state.visit(&mut Renumberer(number));
    state
}

/// Hands `write` the bytes of `state`, a field at a time.
pub fn encode(mut state: impl State, write: impl FnMut(&[u8])) {
    struct Encoder<W>(W);

    impl<W: FnMut(&[u8])> Fields for Encoder<W> {
        fn flag(&mut self, value: &mut bool) {
            (self.0)(&[u8::from(*value)]);
        }
        fn number(&mut self, value: &mut u32) {
            (self.0)(&value.to_le_bytes());
        }
        fn pointer(&mut self, value: &mut Pointer) {
            self.number(&mut value.to_number());
        }
    }

    state.visit(&mut Encoder(write));
}

/// Takes a state from the front of `bytes`, unless they are too few.
pub fn decode<S: State>(bytes: &mut &[u8]) -> Option<S> {
    struct Decoder<'a>(Option<&'a [u8]>);

    impl Decoder<'_> {
        fn take<const N: usize>(&mut self) -> [u8; N] {
            let split = self.0.and_then(<[u8]>::split_first_chunk);
            self.0 = split.map(|(_, rest)| rest);
            split.map_or([0; N], |(first, _)| *first)
        }
    }

    impl Fields for Decoder<'_> {
        fn flag(&mut self, value: &mut bool) {
            *value = self.take() != [0];
        }
        fn number(&mut self, value: &mut u32) {
            *value = u32::from_le_bytes(self.take());
        }
        fn pointer(&mut self, value: &mut Pointer) {
            *value = Pointer::from_number(u32::from_le_bytes(self.take()));
        }
    }

    let (mut state, mut decoder) = (S::default(), Decoder(Some(bytes)));
    state.visit(&mut decoder);
    *bytes = decoder.0?;
    Some(state)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_state_survives_its_bytes_and_short_bytes_are_refused() {
        let state = ((Pointer::Port(258), true), 7u32);
        let (mut bytes, mut length) = ([0; 16], 0);
        encode(state, |field| {
            bytes[length..][..field.len()].copy_from_slice(field);
            length += field.len();
        });
        assert_eq!(bytes[..length], [4, 1, 0, 0, 1, 7, 0, 0, 0]);
        assert_eq!(decode(&mut &bytes[..length]), Some(state));
        assert_eq!(decode::<((Pointer, bool), u32)>(&mut &bytes[..length - 1]), None);
    }
}
