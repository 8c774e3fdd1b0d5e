//! The checks that the macros run at compile time. Each fails at the user's line, in the user's words.
//!
//! They are functions of constants, not trait bounds, because a constant stops at its first failure: one mistake
//! gives one error. Names are compared by their keys, which are hashes.

use super::plumbing::{Half, Interface, Side};
use super::{Description, MAX_PAYLOAD, MessageType, Resource, SHORT_PAYLOAD};

/// Programs number their messages below this.
const FIRST_LIBRARY_KIND: u64 = 128;
/// The longest array for which Rust has a default value.
const LONGEST_ARRAY: usize = 32;

/// Stops the compilation with the concatenation of some texts.
macro_rules! fail {
    ($($text:expr),+ $(,)?) => { Text::new()$(.add($text))+.fail() };
}

/// Runs `$body` for each item of a slice. Constants cannot use iterators.
macro_rules! each {
    ($item:pat in $items:expr => $body:expr) => {
        let mut rest = $items;
        while let [$item, others @ ..] = rest {
            $body;
            rest = others;
        }
    };
}

/// What the calls that go one way through a port need at their far end.
#[derive(Clone, Copy, Debug)]
pub enum Need {
    /// There are no calls, or each has a default body.
    Nothing,
    Listener,
    Answer,
}

/// A command or an event of an interface.
pub struct Function {
    pub name: &'static str,
    pub key: u64,
    pub arguments: usize,
    pub is_required: bool,
}

/// A port of a signature.
pub struct Socket {
    pub(super) name: &'static str,
    pub(super) key: u64,
    pub(super) is_provided: bool,
    pub(super) interface: &'static str,
    pub(super) messages: &'static [MessageType],
    /// The same for ports of one interface with the same messages.
    pub(super) interface_key: u64,
    /// Whether `Board` has a port of its interface.
    pub(super) is_platform: bool,
    /// Whether calls come in that cannot go unheard. Nobody has to listen to a service that they may use.
    pub(super) must_be_served: bool,
    outgoing: Need,
}

impl Socket {
    /// `on_board` is the key of `Board`'s port of the same interface.
    pub const fn of<S: Side>(name: &'static str, key: u64, on_board: Option<u64>) -> Self {
        let must_be_served = match S::Incoming::NEED {
            Need::Nothing => false,
            Need::Listener => S::IS_PROVIDED,
            Need::Answer => true,
        };
        let messages = S::Interface::MESSAGES;
        let mut interface_key = if let Some(key) = on_board { key } else { S::Interface::KEY };
        each!(message in messages => interface_key = interface_key.rotate_left(8) ^ message.kind as u64);
        Self {
            name,
            key,
            is_provided: S::IS_PROVIDED,
            interface: S::Interface::NAME,
            messages,
            interface_key,
            is_platform: on_board.is_some(),
            must_be_served,
            outgoing: S::Outgoing::NEED,
        }
    }
}

/// What the code behind one of a component's ports asks of its wiring.
#[derive(Clone, Copy, Debug)]
pub struct Demand {
    pub name: &'static str,
    pub key: u64,
    pub calls: Need,
    pub has_handlers: bool,
}

impl Demand {
    /// That of a configuration's port. `inner` has the parts and ports that it is wired to, and whether it is
    /// their only wire. `passed` has the configuration's own ports, if a wire joins two of them.
    pub const fn through(
        name: &'static str,
        key: u64,
        inner: &[(&Description, u64, bool)],
        passed: &[Socket],
    ) -> Self {
        let mut all = Self { name, key, calls: Need::Nothing, has_handlers: false };
        each!((part, port, is_only_wire) in inner => {
            each!(demand in part.demands => if demand.key == *port { all.include(demand, *is_only_wire) });
        });
        each!(socket in passed => if socket.key == key {
            all.calls = stronger(all.calls, socket.outgoing);
        });
        all
    }

    pub(super) const fn include(&mut self, inner: &Self, is_only_wire: bool) {
        self.calls = stronger(self.calls, inner.calls);
        self.has_handlers |= inner.has_handlers && is_only_wire;
    }
}

const fn stronger(one: Need, other: Need) -> Need {
    if one as u8 > other as u8 { one } else { other }
}

pub(super) const fn contains(keys: &[u64], key: u64) -> bool {
    each!(other in keys => if *other == key { return true });
    false
}

#[track_caller]
pub const fn has_port(ports: &[Socket], owner: &str, name: &str, key: u64) {
    each!(port in ports => if port.key == key { return });
    let mut text = Text::new().add("`").add(owner).add("` has no port `").add(name).add("`");
    let mut joint = "; it has `";
    each!(port in ports => (text, joint) = (text.add(joint).add(port.name).add("`"), ", `"));
    text.fail()
}

#[track_caller]
pub const fn may_stay_open(component: &Description, key: u64) {
    each!(demand in component.demands => if demand.key == key && matches!(demand.calls, Need::Answer) {
        fail!("the port `", demand.name, "` cannot be wired to `_`, because its calls need a result");
    });
}

/// Every port of a signature that must be served is among the `served`.
#[track_caller]
pub const fn is_served(ports: &[Socket], owner: &str, served: &[u64]) {
    each!(port in ports => if port.must_be_served && !contains(served, port.key) {
        fail!("nothing in `", owner, "` serves its port `", port.name, "`");
    });
}

/// A half has a function of this name, which takes this many arguments.
#[track_caller]
pub const fn has_function<H: Half>(name: &str, key: u64, arguments: usize) {
    each!(function in H::FUNCTIONS => if function.key == key {
        if function.arguments == arguments {
            return;
        }
        let text = Text::new().add("the ").add(H::WORD).add(" `").add(name).add("` of `").add(H::INTERFACE);
        let noun = if function.arguments == 1 { " argument" } else { " arguments" };
        let text = text.add("` has ").number(function.arguments as u64).add(noun);
        text.add(" after `self`, but this has ").number(arguments as u64).fail()
    });
    let mut text = Text::new().add("`").add(H::INTERFACE).add("` has no ").add(H::WORD);
    text = text.add(" `").add(name).add("`");
    let mut joint = "; it has `";
    each!(function in H::FUNCTIONS => (text, joint) = (text.add(joint).add(function.name).add("`"), ", `"));
    text.fail()
}

#[track_caller]
pub const fn is_handled<H: Half>(handled: &[u64]) {
    each!(function in H::FUNCTIONS => if function.is_required && !contains(handled, function.key) {
        fail!("no handler for the ", H::WORD, " `", function.name, "` of `", H::INTERFACE, "`");
    });
}

/// No two message types in a component have one kind number, and nothing in it has two owners.
#[track_caller]
pub const fn kinds_differ(component: &Description) {
    if let Some([first, second]) = clash(component, &mut [None; 256]) {
        fail!("the messages `", first, "` and `", second, "` have the same kind number");
    }
    owners_differ(component, &mut [false; 256], &mut [None; 256]);
}

/// By slot: a configuration, and its part that owns the slot.
type SlotOwners = [Option<[&'static str; 2]>; 256];

#[track_caller]
const fn owners_differ(component: &Description, kinds: &mut [bool; 256], slots: &mut SlotOwners) {
    each!((part, inner) in component.parts => {
        each!(resource in inner.owns => match *resource {
            Resource::Message { kind, name } if kinds[kind as usize] => fail!(
                "two components would share the message `", name, "`, and so its value; give each `",
                component.name, "` a message type of its own",
            ),
            Resource::Message { kind, .. } => kinds[kind as usize] = true,
            Resource::Slots { first, count } => take_slots(slots, first, count, [component.name, part]),
        });
        owners_differ(inner, kinds, slots);
    });
}

#[track_caller]
const fn take_slots(slots: &mut SlotOwners, first: u8, count: u8, owner: [&'static str; 2]) {
    let mut slot = first;
    while slot < first + count {
        if let Some(earlier) = slots[slot as usize].replace(owner) {
            let text =
                Text::new().add("slot ").number(slot as u64).add(" of the store belongs to both `");
            let text = text.add(earlier[0]).add(".").add(earlier[1]).add("` and `");
            let text = text.add(owner[0]).add(".").add(owner[1]).add("`, which takes ");
            text.number(count as u64).add(" from slot ").number(first as u64).add(" on").fail()
        }
        slot += 1;
    }
}

const fn clash(
    component: &Description,
    names: &mut [Option<&'static str>; 256],
) -> Option<[&'static str; 2]> {
    each!(port in component.ports => {
        each!(message in port.messages => match names[message.kind as usize].replace(message.name) {
            Some(earlier) if !equal(earlier, message.name) => return Some([earlier, message.name]),
            _ => {}
        });
    });
    each!((_, part) in component.parts => if let Some(clash) = clash(part, names) { return Some(clash) });
    None
}

/// The package of this name may use a kind number.
#[track_caller]
pub const fn is_free(number: u64, package: Option<&str>) {
    let is_library = matches!(package, Some(name) if equal(name, env!("CARGO_PKG_NAME")));
    if number >= FIRST_LIBRARY_KIND && !is_library {
        let text = Text::new().add("a message's kind must be below ").number(FIRST_LIBRARY_KIND);
        text.add(", because the rest belong to motenet's own messages").fail()
    }
}

#[track_caller]
pub const fn no_kind(message: &str) -> bool {
    fail!("`", message, "` is sent as a message, so it needs a kind: write `#[message(kind = N)]`")
}

/// Its argument is a constant that fails, at a message's declaration, if that has no kind.
pub const fn have_kinds(_: bool) {}

#[track_caller]
pub const fn fits(message: &str, size: usize) {
    if size > MAX_PAYLOAD {
        let text =
            Text::new().add("the message `").add(message).add("` takes ").number(size as u64);
        let text = text.add(" bytes, but at most ").number(MAX_PAYLOAD as u64).add(" fit");
        let hint = if MAX_PAYLOAD == SHORT_PAYLOAD {
            "; the feature `long-messages` allows more"
        } else {
            ""
        };
        text.add(hint).fail()
    }
}

/// An array of this length can be in a `#[state]`.
#[track_caller]
pub const fn has_default(length: usize) {
    if length > LONGEST_ARRAY {
        let text = Text::new().add("an array in a state has at most ").number(LONGEST_ARRAY as u64);
        let text = text.add(" items, as Rust has no default for a longer one; use `Bounded<T, ");
        text.number(length as u64).add(">`, or an array of arrays").fail()
    }
}

/// Runs the checks in its constant. If they fail, it is an error and not a type, and so is all that is built from it.
/// The compiler says nothing more about such types.
pub struct Passed<const CHECKS: bool>;

/// `T`, once `P` has [`Passed`].
pub type Checked<T, P> = <P as Then<T>>::Same;

pub trait Then<T> {
    type Same;
}

impl<T, const CHECKS: bool> Then<T> for Passed<CHECKS> {
    type Same = T;
}

/// Passes an interface's argument to a handler that has declared it as `Found`.
#[diagnostic::on_unimplemented(
    message = "this argument's type is not the interface's: expected `{Self}`, found `{Found}`",
    label = "expected `{Self}`"
)]
pub trait Argument<Found> {
    fn pass(self) -> Found;
}

#[diagnostic::do_not_recommend]
impl<T> Argument<T> for T {
    #[inline(always)]
    fn pass(self) -> T {
        self
    }
}

pub(super) const fn equal(left: &str, right: &str) -> bool {
    let (mut left, mut right) = (left.as_bytes(), right.as_bytes());
    while let ([a, left_rest @ ..], [b, right_rest @ ..]) = (left, right) {
        if *a != *b {
            return false;
        }
        (left, right) = (left_rest, right_rest);
    }
    left.len() == right.len()
}

/// A constant's panic takes one string, and formats nothing.
pub(super) struct Text {
    bytes: [u8; 16 * 1024],
    length: usize,
}

impl Text {
    pub(super) const fn new() -> Self {
        Self { bytes: [0; _], length: 0 }
    }

    /// What does not fit is left out.
    pub(super) const fn add(mut self, text: &str) -> Self {
        if let Some((room, _)) =
            self.bytes.split_at_mut(self.length).1.split_at_mut_checked(text.len())
        {
            room.copy_from_slice(text.as_bytes());
            self.length += text.len();
        }
        self
    }

    const fn number(self, number: u64) -> Self {
        let digit = "0123456789".split_at((number % 10) as usize).1.split_at(1).0;
        if number < 10 { self.add(digit) } else { self.number(number / 10).add(digit) }
    }

    #[track_caller]
    pub(super) const fn fail(&self) -> ! {
        let Ok(text) = str::from_utf8(self.bytes.split_at(self.length).0) else { unreachable!() };
        panic!("{}", text)
    }
}
