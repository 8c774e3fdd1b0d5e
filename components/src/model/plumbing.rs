//! What the macros expand to. Programs never name anything here; `docs/architecture.md` explains it.
//!
//! Each port has two tables of function pointers, one for calls in and one for calls out. A
//! configuration sets each part's outgoing tables to other parts' incoming ones. All tables are
//! constants, so the compiler sees direct calls and a mote stores none of them.

use core::marker::PhantomData;

use super::State;
pub use super::checks::*;
pub use super::layout::{Layout, List, Owner, PortSet};
pub use super::message::largest;
pub use super::missing::is_wired;
pub use super::platform::*;
pub use super::tasks::TaskSlots;
pub use super::watch::{Watch, WatchedCommands, WatchedEvents};
pub use super::{
    Attributes, Combine, Description, Encode, Message, MessageType, Packet, ParameterDescription,
    ParameterType, PortDescription, WireDescription,
};
pub use crate::system::Messenger;

/// A value carried by a type.
pub trait Constant {
    type Type;
    const VALUE: Self::Type;
}

/// The whole mote and whatever runs it: the two references that every call carries.
pub trait Root {
    type Mote;
    type Host;
    fn post(mote: &mut Self::Mote, task: usize) -> bool;
}

/// A component's position in a mote, and what it is wired to there.
pub trait Place: Sized {
    type Root: Root;
    type Component: Component;
    const EXITS: Exits<Self>;
    const FIRST_TASK: usize;
    const PLATFORM: Platform<Self::Root>;
    const WATCH: Watch;
    fn get(mote: &MoteAt<Self>) -> &Self::Component;
    fn get_mut(mote: &mut MoteAt<Self>) -> &mut Self::Component;
}

pub type MoteAt<P> = <<P as Place>::Root as Root>::Mote;
pub type HostAt<P> = <<P as Place>::Root as Root>::Host;
pub type Exits<P> =
    Tables<<<P as Place>::Component as Component>::Signature, Outgoing, <P as Place>::Root>;

/// State behind ports, made by `#[component]` or `configuration!`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component",
    label = "it needs an `impl` block that is marked `#[component(..)]`"
)]
pub trait Component: State {
    /// Its ports.
    type Signature: Signature;
    #[doc(hidden)]
    type Tasks: TaskSlots;
    #[doc(hidden)]
    type Handlers<P: Place<Component = Self>>: Constant<
        Type = Tables<Self::Signature, Incoming, P::Root>,
    >;
    /// Its parts, wires and messages.
    const DESCRIPTION: &'static Description;
    #[doc(hidden)]
    fn run_task<P: Place<Component = Self>>(
        mote: &mut MoteAt<P>,
        host: &mut HostAt<P>,
        task: usize,
    );
}

pub trait Interface {
    type Commands: Half;
    type Events: Half;
    const NAME: &'static str;
    const KEY: u64;
    const HAVE_KINDS: bool;
    const MESSAGES: &'static [MessageType];
}

/// An interface's commands, or its events.
pub trait Half {
    type Table<R: Root>: Table<R>;
    /// Where these calls go if the component at `P` has no wire for them.
    type Unwired<P: Place>: Constant<Type = Self::Table<P::Root>>;
    /// The table `K` of the component at `P`, as it is while observers watch it.
    type Watched<P: Place, K: Constant<Type = Self::Table<P::Root>>>: Constant<
        Type = Self::Table<P::Root>,
    >;
    const INTERFACE: &'static str;
    /// `command` or `event`.
    const WORD: &'static str;
    const FUNCTIONS: &'static [Function];
    const NEED: Need;
}

pub trait Table<R: Root>: Blank {
    /// Has a method for each function, which calls the table `K`.
    type Caller<'a, K: Constant<Type = Self>>
    where
        R::Mote: 'a,
        R::Host: 'a;
    fn caller<'a, K: Constant<Type = Self>>(
        mote: &'a mut R::Mote,
        host: &'a mut R::Host,
    ) -> Self::Caller<'a, K>;
}

/// Tables that lead nowhere, but for the interface's own default bodies.
pub trait Blank: Copy {
    const BLANK: Self;
}

pub struct BlankOf<T>(T);

impl<T: Blank> Constant for BlankOf<T> {
    type Type = T;
    const VALUE: T = T::BLANK;
}

pub trait FanOut: Sized {
    type Both<A: Constant<Type = Self>, B: Constant<Type = Self>>: Constant<Type = Self>;
}

pub trait ServedBy<R: Root>: Half {
    const TABLE: Self::Table<R>;
}

/// One end of an interface.
pub trait Side {
    type Interface: Interface;
    type Incoming: Half;
    type Outgoing: Half;
    type Opposite: Side;
    const IS_PROVIDED: bool;
}

pub struct Provides<I>(PhantomData<I>);
pub struct Uses<I>(PhantomData<I>);

impl<I: Interface> Side for Provides<I> {
    type Interface = I;
    type Incoming = I::Commands;
    type Outgoing = I::Events;
    type Opposite = Uses<I>;
    const IS_PROVIDED: bool = true;
}

impl<I: Interface> Side for Uses<I> {
    type Interface = I;
    type Incoming = I::Events;
    type Outgoing = I::Commands;
    type Opposite = Provides<I>;
    const IS_PROVIDED: bool = false;
}

pub trait Direction {
    type Half<S: Side>: Half;
}

pub struct Incoming;
pub struct Outgoing;

impl Direction for Incoming {
    type Half<S: Side> = S::Incoming;
}

impl Direction for Outgoing {
    type Half<S: Side> = S::Outgoing;
}

pub type PortTable<S, D, R> = <<D as Direction>::Half<S> as Half>::Table<R>;
pub type Caller<'a, S, D, R, K> = <PortTable<S, D, R> as Table<R>>::Caller<'a, K>;

/// A set of ports.
pub trait Signature {
    const PORTS: &'static [Socket];
    /// A struct with a table for each port.
    type Tables<D: Direction, R: Root>: Blank;
    /// The outgoing tables of a component at `P` that has no wires.
    type Unwired<P: Place>: Constant<Type = Self::Tables<Outgoing, P::Root>>;
    /// The tables `K` of the used platform ports that `S` holds, or of all, each under `Board`'s name for it.
    type Gathered<D: Direction, R: Root, K: Constant<Type = Self::Tables<D, R>>, S: Constant<Type = Option<PortSet>>>: Constant<
        Type = BoardTables<D, R>,
    >;
    /// As `Unwired`, but the ports that `S` holds lead to their like among the tables `B`.
    type Sent<P: Place, B: Constant<Type = BoardTables<Outgoing, P::Root>>, S: Constant<Type = Option<PortSet>>>: Constant<
        Type = Self::Tables<Outgoing, P::Root>,
    >;
    /// The tables `K`, where each used platform port then also calls its like among the tables `B`.
    type Joined<R: Root, K: Constant<Type = Self::Tables<Incoming, R>>, B: Constant<Type = BoardTables<Incoming, R>>>: Constant<
        Type = Self::Tables<Incoming, R>,
    >;
    /// Has a method for each port, by which a host calls into the tables `K`.
    type Entry<'a, R: Root, K>
    where
        R::Mote: 'a,
        R::Host: 'a;
    fn entry<'a, R: Root, K>(mote: &'a mut R::Mote, host: &'a mut R::Host)
    -> Self::Entry<'a, R, K>;
}

pub type Tables<S, D, R> = <S as Signature>::Tables<D, R>;

/// A signature all of whose outgoing calls the host handles.
pub trait Hosted<R: Root>: Signature {
    const TABLES: Self::Tables<Outgoing, R>;
    const PLATFORM: Platform<R> = Platform::NONE;
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` has no port of this name",
    label = "no such port"
)]
pub trait HasPort<const NAME: u64>: Signature {
    type Side: Side;
    /// This port's table among the tables `K`.
    type Select<D: Direction, R: Root, K: Constant<Type = Self::Tables<D, R>>>: Constant<
        Type = PortTable<Self::Side, D, R>,
    >;
}

pub struct ExitsOf<P>(P);

impl<P: Place> Constant for ExitsOf<P> {
    type Type = Exits<P>;
    const VALUE: Exits<P> = P::EXITS;
}

/// The table that leads out of a port of the component at `P`.
pub type Exit<S, const NAME: u64, P> =
    <S as HasPort<NAME>>::Select<Outgoing, <P as Place>::Root, ExitsOf<P>>;

/// The table that leads into a port of the component at `P`.
pub type Entrance<S, const NAME: u64, P> = <S as HasPort<NAME>>::Select<
    Incoming,
    <P as Place>::Root,
    <<P as Place>::Component as Component>::Handlers<P>,
>;

#[diagnostic::on_unimplemented(
    message = "cannot wire `{Self}` to `{Provider}`",
    label = "a wire runs from a user to a provider of the same interface"
)]
pub trait WiresTo<Provider> {
    type Checked<T>;
}

#[diagnostic::do_not_recommend]
impl<I> WiresTo<Provides<I>> for Uses<I> {
    type Checked<T> = T;
}
