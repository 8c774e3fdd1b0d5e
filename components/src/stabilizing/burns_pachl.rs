//! Token rings of identical motes (Burns and Pachl, "Uniform self-stabilizing rings", 1989).
//!
//! Only the central daemon can break their symmetry, and only on a ring of prime length.

use super::{
    Choose, Fields, Goal, Move, Needs, Place, Role, Rules, Setting, Shape, State, View, Write,
};
use crate::prelude::state;

const NEEDS: Needs = Needs::new(Shape::OneWayRing, Goal::Token).central_daemon();

/// The algorithm for two motes, with three states each. It stabilizes within one step.
#[state]
pub struct BurnsPachlPair;

impl Rules for BurnsPachlPair {
    type State = u32;
    type Link = ();
    const NEEDS: Needs = NEEDS;

    fn new(setting: &Setting) -> Result<Self, &'static str> {
        if setting.motes == 2 { Ok(Self) } else { Err("it needs at least 2 motes") }
    }

    fn any_state(&self, _: Place, choose: &mut dyn Choose) -> u32 {
        choose.below(3)
    }

    fn moves(&self, view: &impl View<u32>, offer: &mut impl FnMut(Move<u32>)) {
        let (own, other) = (view.state() % 3, view.left() % 3);
        if (own + 1) % 3 == other {
            offer(Move::token("1", (own + 2) % 3));
        }
        if own == other {
            offer(Move::token("2", (own + 1) % 3));
        }
    }

    fn admits(&self, _: Place, state: u32) -> bool {
        state < 3
    }
}

/// The algorithm for a prime number of motes, from three. Labels count up along the ring, and
/// the one gap in that count is the token.
#[state]
pub struct BurnsPachl<const OWN_LABEL: bool = false> {
    labels: u32,
}

/// A mistake to learn from: rule A adds one to the mote's own label, not to its neighbour's.
/// It looks right in sample runs, but it does not stabilize.
pub type BurnsPachlOwnLabel = BurnsPachl<true>;

/// A state of [`BurnsPachl`], written `label.tag`. A tag is never 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Labelled {
    /// The label, whose one gap around the ring is the token.
    label: u32,
    /// The tag, which lets two gaps merge.
    tag: u32,
}

impl State for Labelled {
    fn visit(&mut self, fields: &mut impl Fields) {
        fields.number(&mut self.label);
        fields.separator('.');
        fields.number(&mut self.tag);
    }
}

impl<const OWN_LABEL: bool> BurnsPachl<OWN_LABEL> {
    /// How far the label is ahead of the left neighbour's. Anything but 1 is a gap.
    fn lead(&self, own: Labelled, left: Labelled) -> u32 {
        (own.label % self.labels + self.labels - left.label % self.labels) % self.labels
    }

    /// Whether a gap must wait at label 0 for its tag to come around.
    fn waits(own: Labelled, left: Labelled, gap: u32) -> bool {
        own.label == 0 && left.tag != 0 && left.tag == gap && left.tag >= own.tag
    }
}

impl<const OWN_LABEL: bool> Rules for BurnsPachl<OWN_LABEL> {
    type State = Labelled;
    type Link = ();
    const NEEDS: Needs = NEEDS;

    fn new(setting: &Setting) -> Result<Self, &'static str> {
        match setting.motes {
            0..3 => Err("it needs at least 3 motes"),
            motes => Ok(Self { labels: motes - 1 }),
        }
    }

    fn any_state(&self, _: Place, choose: &mut dyn Choose) -> Labelled {
        let (label, tag) = (choose.below(self.labels), choose.below(self.labels - 1));
        Labelled { label, tag: if tag == 0 { 0 } else { tag + 1 } }
    }

    fn moves(&self, view: &impl View<Labelled>, offer: &mut impl FnMut(Move<Labelled>)) {
        let (own, left) = (view.state(), view.left());
        let lead = self.lead(own, left);
        if lead != 1 && !Self::waits(own, left, lead) {
            let base = if OWN_LABEL { own.label } else { left.label };
            let label = base.wrapping_add(1) % self.labels;
            offer(Move::token("A", Labelled { label, tag: lead }));
        }
        if lead == 1 && own.label != 0 && own.tag != left.tag {
            offer(Move::new("B", Role::Neutral, Write::State(Labelled { tag: left.tag, ..own })));
        }
    }

    // A waiting gap is never the only one, so "one token and no flaw" means "one gap".
    fn flawed(&self, view: &impl View<Labelled>) -> bool {
        let (own, left) = (view.state(), view.left());
        let lead = self.lead(own, left);
        lead != 1 && Self::waits(own, left, lead)
    }

    fn admits(&self, _: Place, state: Labelled) -> bool {
        state.label < self.labels && state.tag < self.labels && state.tag != 1
    }

    fn broken_assumptions(&self, setting: &Setting, name: &mut dyn FnMut(&'static str)) {
        if (2..=setting.motes.isqrt()).any(|factor| setting.motes.is_multiple_of(factor)) {
            name("the number of motes is prime");
        }
    }
}
