//! Dijkstra's three token rings ("Self-stabilizing systems in spite of distributed control", 1974).
//!
//! Each needs one distinguished mote, and stabilizes in O(n^2) steps under any daemon.

use super::{Choose, Fields, Goal, Move, Needs, Place, Rules, Setting, Shape, State, View};
use crate::prelude::state;

/// The K-state ring: the leader counts modulo K, and the others copy.
#[state]
pub struct KState {
    states: u32,
}

impl KState {
    /// The least K known to work on a ring of `motes`.
    fn least_states(motes: u32, setting: &Setting) -> u32 {
        match setting.stale_copies {
            // With the copies it is a ring of twice the length, under a central daemon.
            0 if setting.read_write => motes.saturating_mul(2).saturating_sub(1),
            0 if setting.concurrent => motes,
            0 => motes.saturating_sub(1),
            // The leader must reach a value that no mote, cache or message holds.
            copies => motes.saturating_mul(copies.saturating_add(1)).saturating_add(1),
        }
        .max(2)
    }
}

impl Rules for KState {
    type State = u32;
    type Link = ();
    const NEEDS: Needs = Needs::new(Shape::OneWayRing, Goal::Token).leader();

    fn new(setting: &Setting) -> Result<Self, &'static str> {
        let motes = setting.bound.max(setting.motes);
        match setting.states.unwrap_or(Self::least_states(motes, setting).max(motes)) {
            0 | 1 => Err("K must be at least 2"),
            states => Ok(Self { states }),
        }
    }

    fn any_state(&self, _: Place, choose: &mut dyn Choose) -> u32 {
        choose.below(self.states)
    }

    fn moves(&self, view: &impl View<u32>, offer: &mut impl FnMut(Move<u32>)) {
        let (own, left) = (view.state(), view.left());
        if view.place().first {
            if own == left {
                offer(Move::token("lead", own.wrapping_add(1) % self.states));
            }
        } else if own != left {
            offer(Move::token("copy", left));
        }
    }

    fn admits(&self, _: Place, state: u32) -> bool {
        state < self.states
    }

    fn parameters(&self, name: &mut dyn FnMut(&'static str, u32)) {
        name("K", self.states);
    }

    fn broken_assumptions(&self, setting: &Setting, name: &mut dyn FnMut(&'static str)) {
        if self.states < Self::least_states(setting.motes, setting) {
            name(match setting.stale_copies {
                0 if setting.read_write => "K is at least twice the length of the ring less one",
                0 if setting.concurrent => "K is at least the length of the ring",
                0 => "K is at least the length of the ring less one",
                _ => "K exceeds the number of counters in motes, caches and messages",
            });
        }
    }
}

/// The four-state chain, on which the token bounces between the bottom and the top.
#[state]
pub struct FourState;

/// A state of [`FourState`]. `up` is fixed: set at the bottom and clear at the top.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TwoBits {
    /// The value that moves along the chain.
    x: bool,
    /// Whether the token was last sent upward from here.
    up: bool,
}

impl State for TwoBits {
    fn visit(&mut self, fields: &mut impl Fields) {
        fields.flag(&mut self.x);
        fields.flag(&mut self.up);
    }
}

impl Rules for FourState {
    type State = TwoBits;
    type Link = ();
    const NEEDS: Needs = Needs::new(Shape::Chain, Goal::Token).leader();

    fn new(setting: &Setting) -> Result<Self, &'static str> {
        if setting.motes < 2 { Err("it needs at least 2 motes") } else { Ok(Self) }
    }

    fn any_state(&self, place: Place, choose: &mut dyn Choose) -> TwoBits {
        let x = choose.below(2) == 1;
        TwoBits { x, up: place.first || (!place.last && choose.below(2) == 1) }
    }

    fn moves(&self, view: &impl View<TwoBits>, offer: &mut impl FnMut(Move<TwoBits>)) {
        let Place { first: bottom, last: top, .. } = view.place();
        let TwoBits { x, up } = view.state();
        if !bottom && x != view.left().x {
            offer(Move::token("1", TwoBits { x: !x, up: !top }));
        }
        if !top && (up || bottom) && view.right() == (TwoBits { x, up: false }) {
            offer(Move::token("2", TwoBits { x: x != bottom, up: bottom }));
        }
    }

    fn admits(&self, place: Place, state: TwoBits) -> bool {
        if state.up { !place.last } else { !place.first }
    }

    fn broken_assumptions(&self, setting: &Setting, name: &mut dyn FnMut(&'static str)) {
        needs_true_states(setting, name);
    }
}

/// The three-state ring, on which the token also bounces. The top reads the bottom.
#[state]
pub struct ThreeState;

impl Rules for ThreeState {
    type State = u32;
    type Link = ();
    const NEEDS: Needs = Needs::new(Shape::Ring, Goal::Token).leader();

    fn new(setting: &Setting) -> Result<Self, &'static str> {
        if setting.motes < 3 { Err("it needs at least 3 motes") } else { Ok(Self) }
    }

    fn any_state(&self, _: Place, choose: &mut dyn Choose) -> u32 {
        choose.below(3)
    }

    fn moves(&self, view: &impl View<u32>, offer: &mut impl FnMut(Move<u32>)) {
        let Place { first: bottom, last: top, .. } = view.place();
        let [own, left, right] = [view.state(), view.left(), view.right()].map(|state| state % 3);
        let next = (own + 1) % 3;
        if bottom {
            if next == right {
                offer(Move::token("bottom", (own + 2) % 3));
            }
        } else if top {
            if left == right && own != (left + 1) % 3 {
                offer(Move::token("top", (left + 1) % 3));
            }
        } else {
            if next == left {
                offer(Move::token("L", left));
            }
            if next == right {
                offer(Move::token("R", right));
            }
        }
    }

    fn admits(&self, _: Place, state: u32) -> bool {
        state < 3
    }

    fn broken_assumptions(&self, setting: &Setting, name: &mut dyn FnMut(&'static str)) {
        needs_true_states(setting, name);
    }
}

fn needs_true_states(setting: &Setting, name: &mut dyn FnMut(&'static str)) {
    if setting.stale_copies > 0 || setting.read_write {
        name("a mote reads its neighbours' true states, not stale copies");
    }
}
