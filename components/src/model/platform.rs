//! Where a port leads that nobody has wired.
//!
//! An interface whose commands all have bodies compiles without a wire. If the platform serves it,
//! those bodies would give a wrong answer in silence, so the calls go to the platform instead.
//!
//! `.. -> self;` joins ports whose names the macro cannot know. So both sides put their tables under the names that
//! `Board` has for their interfaces, and meet there.

use core::marker::PhantomData;

use super::layout::PortSet;
use super::plumbing::{
    Blank, Constant, Direction, Incoming, Outgoing, PortTable, Root, Signature, Tables, Uses,
};
use crate::interfaces::{Battery, Peripherals, Probe};
use crate::net::RadioControl;
use crate::system::Board;

/// The platform's end of each interface that is marked `#[interface(platform = NAME)]`.
pub struct Platform<R: Root> {
    pub battery: PortTable<Uses<Battery>, Outgoing, R>,
    pub peripherals: PortTable<Uses<Peripherals>, Outgoing, R>,
    pub probe: PortTable<Uses<Probe>, Outgoing, R>,
    pub radio: PortTable<Uses<RadioControl>, Outgoing, R>,
}

impl<R: Root> Platform<R> {
    /// That of a component which is no whole app.
    pub const NONE: Self = Self {
        battery: Blank::BLANK,
        peripherals: Blank::BLANK,
        probe: Blank::BLANK,
        radio: Blank::BLANK,
    };
}

pub const BOARD_INTERFACES: usize = Board::PORTS.len();

pub type BoardTables<D, R> = Tables<Board, D, R>;

/// Joins the tables `B` to the tables `K`, which are both of `Board`.
pub type BothOnBoard<R, K, B> = <Board as Signature>::Joined<R, K, B>;

/// Stands for a [`PortSet`] that holds every port.
pub struct AllPorts;

impl Constant for AllPorts {
    type Type = Option<PortSet>;
    const VALUE: Self::Type = None;
}

pub const fn holds(set: &Option<PortSet>, key: u64) -> bool {
    if let Some(set) = set { set.has(key) } else { true }
}

/// `Find::<I>::ON_BOARD` is an [`OnBoard`] if `Board` uses the interface `I`, and otherwise an [`OffBoard`].
///
/// `Board`'s signature defines the former as inherent constants, which go before that of [`Elsewhere`].
pub struct Find<I>(PhantomData<I>);

pub trait Elsewhere {
    const ON_BOARD: OffBoard = OffBoard;
}

impl<I> Elsewhere for Find<I> {}

/// `Board`'s port with this key. Its signature gives it the methods of [`OffBoard`], which there have an effect.
pub struct OnBoard<const PORT: u64>;

pub struct OffBoard;

impl OffBoard {
    pub const fn key(self) -> Option<u64> {
        None
    }

    /// Makes a table that of the port.
    pub const fn put<D: Direction, R: Root>(self, _: &mut BoardTables<D, R>, _: impl Copy) {}

    /// Replaces a table with that of the port.
    pub const fn get<R: Root>(self, _: &BoardTables<Outgoing, R>, _: &mut impl Copy) {}

    /// Makes a table, which is `K`, also call that of the port among `B`.
    pub const fn join<R: Root, K, B: Constant<Type = BoardTables<Incoming, R>>>(
        self,
        _: &mut impl Copy,
    ) {
    }
}
