//! A configuration's ports and those of its parts, as constants: which lack a wire, and where `.. -> self;` sends them.

use super::checks::{Demand, Need, Socket, contains};
use super::platform::BOARD_INTERFACES;
use super::{Description, WireDescription};

pub struct Layout {
    /// The parts, and last the configuration itself.
    pub owners: &'static [Owner],
    /// Whether it ends with `.. -> self;`.
    pub sends_rest: bool,
}

/// Whatever stands before the dot at one end of a wire.
pub struct Owner {
    pub name: &'static str,
    pub type_name: &'static str,
    /// None for `self`.
    pub component: Option<&'static Description>,
    /// It stands for the app's own port of its name, and so is written `self.NAME`.
    pub is_adapter: bool,
    pub ports: &'static [Socket],
    /// The keys of the ports that a written wire names.
    pub named: &'static [u64],
}

/// A port, as seen from inside the configuration.
#[derive(Clone, Copy)]
pub(super) struct End {
    pub(super) owner: &'static Owner,
    pub(super) port: &'static Socket,
    /// The positions of those two.
    at: (usize, usize),
}

/// What `.. -> self;` does with a port.
pub(super) enum Route {
    Nowhere,
    To(End),
    /// It could as well lead to either of these.
    Either(End, End),
    /// Its part has this other port of the same interface, which has no wire either.
    Twin(End),
}

/// Runs `$body` for each port of a layout.
macro_rules! each_end {
    ($end:ident in $layout:expr => $body:expr) => {
        let mut next = $layout.end_from(0, 0);
        while let Some($end) = next {
            next = $layout.after($end);
            $body;
        }
    };
}

impl End {
    pub(super) const fn is(self, other: Self) -> bool {
        self.at.0 == other.at.0 && self.at.1 == other.at.1
    }

    pub(super) const fn is_own(self) -> bool {
        self.owner.component.is_none()
    }

    /// Whether it stands before the arrow.
    pub(super) const fn is_user(self) -> bool {
        self.port.is_provided == self.is_own()
    }

    pub(super) const fn is_named(self) -> bool {
        contains(self.owner.named, self.port.key)
    }

    /// Whether a wire could join the two.
    pub(super) const fn fits(self, other: Self) -> bool {
        self.port.interface_key == other.port.interface_key
            && self.at.0 != other.at.0
            && self.is_user() != other.is_user()
    }

    /// None if no code is behind it.
    pub(super) const fn demand(self) -> Option<&'static Demand> {
        let Some(component) = self.owner.component else { return None };
        each!(demand in component.demands => if demand.key == self.port.key { return Some(demand) });
        None
    }

    const fn is_remaining(self) -> bool {
        self.port.is_platform && self.is_user() && !self.is_named() && self.demand().is_some()
    }
}

impl Layout {
    pub(super) const fn end_from(&self, mut owner: usize, mut port: usize) -> Option<End> {
        while owner < self.owners.len() {
            let found = &self.owners[owner];
            if port < found.ports.len() {
                return Some(End { owner: found, port: &found.ports[port], at: (owner, port) });
            }
            (owner, port) = (owner + 1, 0);
        }
        None
    }

    pub(super) const fn after(&self, end: End) -> Option<End> {
        self.end_from(end.at.0, end.at.1 + 1)
    }

    pub(super) const fn route(&self, end: End) -> Route {
        if !self.sends_rest || !end.is_remaining() {
            return Route::Nowhere;
        }
        let (mut own, mut rival, mut twin) = (None, None, None);
        each_end!(other in self => if other.port.interface_key == end.port.interface_key {
            if end.fits(other) {
                if other.is_own() && own.is_none() { own = Some(other) } else { rival = Some(other) }
            } else if other.at.0 == end.at.0 && !other.is(end) && other.is_remaining() {
                twin = Some(other);
            }
        });
        match (own, rival, twin) {
            (None, ..) => Route::Nowhere,
            (Some(own), Some(rival), _) => Route::Either(own, rival),
            (_, _, Some(twin)) => Route::Twin(twin),
            (Some(own), None, None) => Route::To(own),
        }
    }

    /// Whether a written wire or `.. -> self;` reaches it.
    pub(super) const fn is_wired(&self, end: End) -> bool {
        if end.is_named() {
            return true;
        }
        if end.is_own() && end.port.is_platform {
            each_end!(user in self => if user.fits(end) && matches!(self.route(user), Route::To(_)) {
                return true;
            });
        }
        matches!(self.route(end), Route::To(_))
    }

    /// Whether it needs a wire and has none.
    pub(super) const fn is_missing(&self, end: End) -> bool {
        let is_needed = match end.demand() {
            Some(demand) => demand.has_handlers || !matches!(demand.calls, Need::Nothing),
            None => end.is_own() && end.port.must_be_served,
        };
        (is_needed && !self.is_wired(end))
            || matches!(self.route(end), Route::Either(..) | Route::Twin(_))
    }

    pub(super) const fn lacks_wires(&self, owner: usize) -> bool {
        let mut next = self.end_from(owner, 0);
        while let Some(end) = next
            && end.at.0 == owner
        {
            if self.is_missing(end) {
                return true;
            }
            next = self.after(end);
        }
        false
    }

    /// The ports of a part that `.. -> self;` wires.
    pub const fn sent(&self, part: usize) -> PortSet {
        let (mut sent, mut next) = (PortSet::NONE, self.end_from(part, 0));
        while let Some(end) = next
            && end.at.0 == part
        {
            if let Route::To(_) = self.route(end) {
                sent.0.push(end.port.key);
            }
            next = self.after(end);
        }
        sent
    }

    /// The `written` wires, and then those that `.. -> self;` stands for.
    pub const fn wires<const N: usize>(
        &self,
        written: &[WireDescription],
    ) -> List<WireDescription, N> {
        let mut wires = List::new(WireDescription { user: ("", ""), provider: ("", "") });
        each!(wire in written => wires.push(*wire));
        each_end!(end in self => if let Route::To(own) = self.route(end) {
            let (user, provider) = ((end.owner.name, end.port.name), ("self", own.port.name));
            wires.push(WireDescription { user, provider });
        });
        wires
    }

    /// The demands that come through `written` wires, with those that come through `.. -> self;`.
    pub const fn demands<const N: usize>(&self, written: &[Demand]) -> List<Demand, N> {
        let mut demands = List::new(Demand::through("", 0, &[], &[]));
        each!(demand in written => demands.push(*demand));
        each_end!(end in self => if let (Route::To(own), Some(inner)) = (self.route(end), end.demand()) {
            let mut index = 0;
            while index < demands.length && demands.items[index].key != own.port.key {
                index += 1;
            }
            if index == demands.length {
                demands.push(Demand::through(own.port.name, own.port.key, &[], &[]));
            }
            demands.items[index].include(inner, true);
        });
        demands
    }
}

/// The keys of some of a part's platform ports, at most one for each interface.
#[derive(Clone, Copy)]
pub struct PortSet(List<u64, BOARD_INTERFACES>);

impl PortSet {
    const NONE: Self = Self(List::new(0));

    pub const fn has(&self, key: u64) -> bool {
        contains(self.0.as_slice(), key)
    }
}

/// A constant cannot size an array by a generic parameter's constants, so this has room to spare.
#[derive(Clone, Copy)]
pub struct List<T, const N: usize> {
    items: [T; N],
    length: usize,
}

impl<T: Copy, const N: usize> List<T, N> {
    pub(super) const fn new(filler: T) -> Self {
        Self { items: [filler; N], length: 0 }
    }

    /// What does not fit is left out.
    pub(super) const fn push(&mut self, item: T) {
        if self.length < N {
            self.items[self.length] = item;
            self.length += 1;
        }
    }

    pub const fn as_slice(&self) -> &[T] {
        self.items.split_at(self.length).0
    }
}
