//! A leader and a breadth-first tree with no bound on the number of motes, by power supply (Afek
//! and Bremler, "Self-stabilizing unidirectional network algorithms by power supply", 1997).
//!
//! A tree grows by a hop only for each pulse that its root sends down. A root that no mote owns
//! sends none, so its tree stops growing, and the resets that start at its top catch up with it.
//! It needs distinct ids and a weakly fair daemon.

use core::cmp::Reverse;

use super::arora_gouda::Tree;
use super::{
    Choose, Fields, Goal, Move, Needs, Place, Pointer, Rules, Setting, Shape, State, View,
};
use crate::prelude::state;

/// Each connected component elects its largest id, and falls silent with a shortest-path tree.
#[state]
pub struct AfekBremler {
    /// How many values a distance can take, where the checker needs them to be few.
    distances: Option<u32>,
}

/// A state of [`AfekBremler`], written `parent/distance/root/` and the three flags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Powered {
    /// Where the mote stands, or will stand once it has stopped waiting.
    tree: Tree,
    /// The mote has chosen its parent, and needs a pulse from it to join.
    waiting: bool,
    /// A mote below this one is waiting.
    asking: bool,
    /// Each change of this bit is a pulse.
    pulse: bool,
}

impl State for Powered {
    fn visit(&mut self, fields: &mut impl Fields) {
        self.tree.visit(fields);
        fields.separator('/');
        fields.flag(&mut self.waiting);
        fields.flag(&mut self.asking);
        fields.flag(&mut self.pulse);
    }
}

/// What a mote gathers from all of its neighbours.
#[derive(Default)]
struct Neighbourhood {
    /// The best place on offer, with the pulse of the parent there.
    best: Option<(Tree, bool)>,
    has_children: bool,
    children_ask: bool,
    /// A child has yet to take the mote's last pulse.
    children_lag: bool,
}

fn rank(tree: Tree) -> (u32, Reverse<u32>) {
    (tree.root, Reverse(tree.distance))
}

impl AfekBremler {
    /// The place below the neighbour at `port`, if it can take children.
    fn below(&self, port: u32, other: Powered) -> Option<Tree> {
        let distance = other.tree.distance.checked_add(1)?;
        let fits = self.distances.is_none_or(|count| distance < count);
        (fits && !other.waiting).then_some(Tree {
            parent: Pointer::Port(port),
            distance,
            root: other.tree.root,
        })
    }

    fn look_around(&self, view: &impl View<Powered>) -> Neighbourhood {
        let mut around = Neighbourhood::default();
        for port in 0..view.place().degree {
            let neighbor = view.neighbor(port);
            let other = neighbor.state;
            if let Some(place) = self.below(port, other)
                && around.best.is_none_or(|(best, _)| rank(place) > rank(best))
            {
                around.best = Some((place, other.pulse));
            }
            if other.tree.parent == Pointer::Port(neighbor.port) {
                around.has_children = true;
                around.children_ask |= other.waiting || other.asking;
                around.children_lag |= other.pulse != view.state().pulse;
            }
        }
        around
    }
}

impl Rules for AfekBremler {
    type State = Powered;
    type Link = ();
    const NEEDS: Needs = Needs::new(Shape::Graph, Goal::Silence).fairness().ids().no_size();

    fn new(setting: &Setting) -> Result<Self, &'static str> {
        match setting.states.or(setting.exhaustive.then_some(setting.motes)) {
            Some(0) => Err("K must be at least 1"),
            distances => Ok(Self { distances }),
        }
    }

    fn any_state(&self, place: Place, choose: &mut dyn Choose) -> Powered {
        let parent = Pointer::any(place, choose);
        // Small distances often fit a neighbour's, which makes the junk that lives longest.
        let count =
            self.distances.unwrap_or_else(|| [4, 4, 64, u32::MAX][choose.below(4) as usize]);
        let tree = Tree { parent, distance: choose.below(count), root: choose.id() };
        let flag = choose.below(3);
        Powered { tree, waiting: flag == 1, asking: flag == 2, pulse: choose.below(2) == 1 }
    }

    fn admits(&self, _: Place, state: Powered) -> bool {
        let fits = self.distances.is_none_or(|count| state.tree.distance < count);
        fits && !(state.waiting && state.asking)
    }

    fn moves(&self, view: &impl View<Powered>, offer: &mut impl FnMut(Move<Powered>)) {
        let (Place { id, degree, .. }, own) = (view.place(), view.state());
        let alone = Tree::rooted_at(id);
        // The pulse that the mote is to take next: its parent's, or as a root a new one on demand.
        let supply = match own.tree.parent {
            Pointer::Own if own.tree == alone && !own.waiting => Some(own.pulse ^ own.asking),
            Pointer::Port(port) if port < degree && own.tree.root > id => {
                let parent = view.neighbor(port).state;
                (self.below(port, parent) == Some(own.tree)).then_some(parent.pulse)
            }
            _ => None,
        };
        let Some(pulse) = supply else {
            return offer(Move::repair("reset", Powered { tree: alone, ..Powered::default() }));
        };
        let around = self.look_around(view);
        if let Some((tree, pulse)) = around.best.filter(|&(best, _)| rank(best) > rank(own.tree)) {
            offer(Move::repair("choose", Powered { tree, waiting: true, asking: false, pulse }));
        } else if own.waiting {
            // Children from before would join for free, without a pulse.
            if pulse != own.pulse && !around.has_children {
                offer(Move::repair("join", Powered { waiting: false, pulse, ..own }));
            }
        } else if own.asking != around.children_ask {
            offer(Move::repair("ask", Powered { asking: around.children_ask, ..own }));
        } else if pulse != own.pulse && !around.children_lag {
            offer(Move::repair("supply", Powered { pulse, ..own }));
        }
    }

    fn flawed(&self, view: &impl View<Powered>) -> bool {
        view.state().waiting
    }

    fn leader(&self, state: Powered) -> Option<u32> {
        (!state.waiting).then_some(state.tree.root)
    }

    fn leads(&self, state: Powered) -> Option<bool> {
        Some(state.tree.parent == Pointer::Own)
    }

    fn selects(&self, view: &impl View<Powered>, port: u32) -> bool {
        Pointer::is_tree_link(view, port, |state| state.tree.parent)
    }

    fn parameters(&self, name: &mut dyn FnMut(&'static str, u32)) {
        self.distances.into_iter().for_each(|count| name("K", count));
    }

    fn broken_assumptions(&self, setting: &Setting, name: &mut dyn FnMut(&'static str)) {
        if self.distances.is_some_and(|count| count < setting.motes) {
            name("K is at least the number of motes");
        }
    }
}
