//! A ring along the Euler tour of a tree (Dolev, "Self-Stabilization", 2000).

use super::{Choose, Move, Needs, Neighbor, Place, Role, Rules, Setting, Shape, View, Write};
use crate::prelude::state;

/// Runs a one-way ring algorithm on the tree that the layer below selects. Each end of a tree
/// edge is one virtual mote, so the ring has 2(n - 1). A mote is privileged by its first one only.
#[state]
pub struct VirtualRing<R> {
    ring: R,
}

/// A virtual mote that is not the leader. All of them have the same domain.
const FOLLOWER: Place = Place { id: 0, degree: 1, first: false, last: false };

fn on_tour(setting: &Setting) -> Setting {
    Setting {
        motes: setting.motes.saturating_sub(1).saturating_mul(2),
        bound: setting.bound.saturating_mul(2),
        ..*setting
    }
}

impl<R: Rules<Link = ()>> VirtualRing<R> {
    /// Calls `visit` with the port and view of each virtual mote here, and whether it is the first.
    fn each(
        view: &impl View<(), R::State>,
        mut visit: impl FnMut(u32, &VirtualMote<R::State>, bool),
    ) {
        let place = view.place();
        let ports = (0..place.degree).filter(|&port| view.selected(port));
        let Some(mut previous) = ports.clone().next_back() else { return };
        for (index, port) in ports.enumerate() {
            let mote = VirtualMote {
                place: Place { id: place.id, first: place.first && index == 0, ..FOLLOWER },
                state: view.link(port),
                left: view.neighbor(previous).link,
            };
            visit(port, &mote, index == 0);
            previous = port;
        }
    }
}

impl<R: Rules<Link = ()>> Rules for VirtualRing<R> {
    type State = ();
    // Every port keeps a state, since the tree's edges change.
    type Link = R::State;

    const NEEDS: Needs = {
        assert!(
            matches!(R::NEEDS.shape, Shape::OneWayRing),
            "a virtual mote can read only its left neighbour"
        );
        Needs { shape: Shape::ConnectedGraph, ..R::NEEDS }
    };

    fn new(setting: &Setting) -> Result<Self, &'static str> {
        Ok(Self { ring: R::new(&on_tour(setting))? })
    }

    fn any_state(&self, _: Place, _: &mut dyn Choose) {}

    fn any_link(&self, choose: &mut dyn Choose) -> R::State {
        self.ring.any_state(FOLLOWER, choose)
    }

    fn moves(&self, view: &impl View<(), R::State>, offer: &mut impl FnMut(Move<(), R::State>)) {
        if view.place().degree == 0 {
            offer(Move::token("keep", ()));
        }
        Self::each(view, |port, mote, first| {
            self.ring.moves(mote, &mut |Move { rule, role, write }| {
                let Write::State(state) = write else { return };
                let role = if role == Role::Token && !first { Role::Transit } else { role };
                offer(Move { rule, role, write: Write::Link(port, state) }.at(port));
            });
        });
    }

    fn flawed(&self, view: &impl View<(), R::State>) -> bool {
        let mut flawed = false;
        Self::each(view, |_, mote, _| flawed |= self.ring.flawed(mote));
        flawed
    }

    fn admits_link(&self, link: R::State) -> bool {
        self.ring.admits(FOLLOWER, link)
    }

    fn parameters(&self, name: &mut dyn FnMut(&'static str, u32)) {
        self.ring.parameters(name);
    }

    fn broken_assumptions(&self, setting: &Setting, name: &mut dyn FnMut(&'static str)) {
        self.ring.broken_assumptions(&on_tour(setting), name);
    }
}

/// The view of one virtual mote.
struct VirtualMote<S> {
    place: Place,
    state: S,
    left: S,
}

impl<S: Copy> View<S> for VirtualMote<S> {
    fn place(&self) -> Place {
        self.place
    }

    fn state(&self) -> S {
        self.state
    }

    fn link(&self, _: u32) {}

    fn neighbor(&self, _: u32) -> Neighbor<S, ()> {
        Neighbor { state: self.left, link: (), port: 0 }
    }
}
