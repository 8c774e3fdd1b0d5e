//! A breadth-first tree from a given root (Dolev, Israeli and Moran, "Self-stabilization of
//! dynamic systems assuming only read/write atomicity", 1993).
//!
//! It needs a weakly fair daemon, and no ids. Distances are held in 0 to B.

use super::{Choose, Goal, Move, Needs, Place, Pointer, Rules, Setting, Shape, View};
use crate::prelude::state;

/// Each mote takes its first neighbour of least distance for its parent. The first mote is the
/// root. A state is written `parent/distance`.
#[state]
pub struct DolevIsraeliMoran {
    bound: u32,
}

impl Rules for DolevIsraeliMoran {
    type State = (Pointer, u32);
    type Link = ();
    const NEEDS: Needs = Needs::new(Shape::ConnectedGraph, Goal::Silence).fairness().leader();

    fn new(setting: &Setting) -> Result<Self, &'static str> {
        Ok(Self { bound: setting.distance_bound()? })
    }

    fn any_state(&self, place: Place, choose: &mut dyn Choose) -> Self::State {
        (Pointer::any(place, choose), choose.below(self.bound + 1))
    }

    fn admits(&self, _: Place, (_, distance): Self::State) -> bool {
        distance <= self.bound
    }

    fn moves(&self, view: &impl View<Self::State>, offer: &mut impl FnMut(Move<Self::State>)) {
        let Place { first, degree, .. } = view.place();
        let nearest = (0..degree).map(|port| (view.neighbor(port).state.1, port)).min();
        let (rule, state) = match nearest.filter(|_| !first) {
            Some((distance, port)) => {
                ("follow", (Pointer::Port(port), distance.saturating_add(1).min(self.bound)))
            }
            None => ("root", (Pointer::Own, 0)),
        };
        if state != view.state() {
            offer(Move::repair(rule, state));
        }
    }

    fn leads(&self, (parent, _): Self::State) -> Option<bool> {
        Some(parent == Pointer::Own)
    }

    fn selects(&self, view: &impl View<Self::State>, port: u32) -> bool {
        Pointer::is_tree_link(view, port, |(parent, _)| parent)
    }

    fn parameters(&self, name: &mut dyn FnMut(&'static str, u32)) {
        name("B", self.bound);
    }

    fn broken_assumptions(&self, setting: &Setting, name: &mut dyn FnMut(&'static str)) {
        setting.check_bound(self.bound, name);
    }
}
