//! A leader and a breadth-first tree on any graph (Arora and Gouda, "Distributed reset", 1994).
//!
//! It needs distinct ids, a bound B on the number of motes, and a weakly fair daemon. A root that
//! no mote owns dies by counting its distance up to B, so recovery takes O(B) rounds.

use super::{
    Choose, Fields, Goal, Move, Needs, Place, Pointer, Rules, Setting, Shape, State, View,
};
use crate::prelude::state;

/// Each connected component elects its largest id, and falls silent with a shortest-path tree.
#[state]
pub struct AroraGouda {
    bound: u32,
}

/// A state of [`AroraGouda`], written `parent/distance/root`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tree {
    /// The next mote toward the root.
    pub(super) parent: Pointer,
    /// The hops to the root.
    pub(super) distance: u32,
    /// The root's id.
    pub(super) root: u32,
}

impl Tree {
    pub(super) fn rooted_at(id: u32) -> Self {
        Self { parent: Pointer::Own, distance: 0, root: id }
    }
}

impl State for Tree {
    fn visit(&mut self, fields: &mut impl Fields) {
        fields.pointer(&mut self.parent);
        fields.separator('/');
        fields.number(&mut self.distance);
        fields.separator('/');
        fields.number(&mut self.root);
    }
}

impl Rules for AroraGouda {
    type State = Tree;
    type Link = ();
    const NEEDS: Needs = Needs::new(Shape::Graph, Goal::Silence).fairness().ids();

    fn new(setting: &Setting) -> Result<Self, &'static str> {
        Ok(Self { bound: setting.distance_bound()? })
    }

    fn any_state(&self, place: Place, choose: &mut dyn Choose) -> Tree {
        let parent = Pointer::any(place, choose);
        Tree { parent, distance: choose.below(self.bound + 1), root: choose.id() }
    }

    fn moves(&self, view: &impl View<Tree>, offer: &mut impl FnMut(Move<Tree>)) {
        let (Place { id, degree, .. }, own) = (view.place(), view.state());
        let alone = Tree::rooted_at(id);
        let bad_parent = match own.parent {
            Pointer::Own => own != alone,
            Pointer::Port(port) => port >= degree,
            Pointer::Nowhere => true,
        };
        if own.root < id || bad_parent || own.distance >= self.bound {
            offer(Move::repair("reset", alone));
        }
        (0..degree).for_each(|port| self.moves_at(view, port, offer));
    }

    const BY_PORT: bool = true;

    #[inline]
    fn moves_at(&self, view: &impl View<Tree>, port: u32, offer: &mut impl FnMut(Move<Tree>)) {
        let own = view.state();
        let other = view.neighbor(port).state;
        let distance = other.distance.saturating_add(1);
        let child = Tree { parent: Pointer::Port(port), distance, root: other.root };
        if own.parent == child.parent && own.distance < self.bound && own != child {
            offer(Move::repair("follow", child).at(port));
        }
        if (other.root > own.root && other.distance < self.bound)
            || (other.root == own.root && distance < own.distance)
        {
            offer(Move::repair("adopt", child).at(port));
        }
    }

    // Distances from B up all enable `reset`, and differ only in moves that keep them that large.
    fn representative(&self, state: Tree) -> Tree {
        Tree { distance: state.distance.min(self.bound), ..state }
    }

    fn leader(&self, state: Tree) -> Option<u32> {
        Some(state.root)
    }

    fn leads(&self, state: Tree) -> Option<bool> {
        Some(state.parent == Pointer::Own)
    }

    fn selects(&self, view: &impl View<Tree>, port: u32) -> bool {
        Pointer::is_tree_link(view, port, |tree| tree.parent)
    }

    fn parameters(&self, name: &mut dyn FnMut(&'static str, u32)) {
        name("B", self.bound);
    }

    fn broken_assumptions(&self, setting: &Setting, name: &mut dyn FnMut(&'static str)) {
        setting.check_bound(self.bound, name);
    }
}
