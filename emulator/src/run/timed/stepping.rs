//! What the checker needs to put a simulation into any state, and to take one step from there.

use motenet_components::prelude::Belief;

use super::Simulation;
use crate::engine::{Medium, Program};

impl Simulation {
    /// From now on no mote boots by itself, and all that motes send goes to `medium`.
    pub(crate) fn take_over(&mut self, medium: Box<dyn Medium>) {
        (self.platform.medium, self.has_started) = (Some(medium), true);
    }

    pub(crate) fn program(&self, mote: u32) -> &dyn Program {
        self.motes.get(mote).1
    }

    pub(crate) fn set_leds(&mut self, mote: u32, [red, green, yellow]: [bool; 3]) {
        self.motes.get_mut(mote).0.leds =
            u8::from(red) | u8::from(green) << 1 | u8::from(yellow) << 2;
    }

    /// The most election messages that the app's claims allow here.
    pub(crate) fn message_bound(&self) -> Option<u64> {
        self.monitor.message_bound
    }

    /// Has the observers forget all but these beliefs, by mote.
    pub(crate) fn restore_beliefs(&mut self, beliefs: impl Iterator<Item = Option<Belief>>) {
        let world = &mut self.platform.world;
        self.monitor.attach(world);
        world.reshape();
        for (mote, belief) in (0..).zip(beliefs).filter(|(_, belief)| belief.is_some()) {
            world.believe(mote, belief);
        }
        world.violation = None;
    }

    /// Tests fresh copies of the invariants, as if `last` had just run.
    pub(crate) fn test_invariants(&mut self, last: u32, is_end: bool) {
        self.platform.world.running = last;
        let invariants = self.invariants.clone();
        self.guarded(|simulation| invariants.check(simulation, is_end));
    }
}
