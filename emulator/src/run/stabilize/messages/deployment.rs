//! What is put into the motes from outside: their places at boot, and junk.

use std::sync::Arc;

use motenet_components::prelude::{Address, Micros, Origin, Packet};
use rand::Rng;

use super::{Launch, Timing};
use crate::engine::{Motes, Program, World};
use crate::run::stabilize::system::System;
use crate::run::stabilize::{Junk, Model, faults};
use crate::scenario::Victims;
use crate::{Error, Scenario};

/// More junk on one link would show nothing new.
const MOST_JUNK_ON_A_LINK: u32 = 16;

pub(crate) struct Deployment {
    model: Arc<Model>,
    timing: Timing,
    junk: Junk,
    /// The states that the start, and then each corruption, gives its victims.
    states: Box<dyn System>,
}

/// A message that a corruption has left on its way to a mote of the layout.
#[derive(Clone, Debug)]
pub(crate) struct Stray {
    pub(crate) from: Origin,
    pub(crate) to: u32,
    pub(crate) packet: Packet,
}

impl Deployment {
    pub(super) fn new(
        model: Arc<Model>,
        timing: Timing,
        scenario: &Scenario,
    ) -> Result<Self, Error> {
        let mut junk = Junk::new(model.network(), scenario.seed());
        let states = faults::arbitrary_start(&model, scenario, &mut junk)?;
        scenario.rules.corrupt.iter().try_for_each(|fault| fault.victims.validate(&model))?;
        Ok(Self { model, timing, junk, states })
    }

    /// Tells a mote of the layout what it must know when it boots.
    pub(crate) fn install(&self, origin: u32, program: &mut dyn Program) {
        let mote = self.model.network().number(origin);
        let (place, neighbours) = (self.model.network().place(mote), self.neighbours(mote));
        let launch =
            Launch { place, address: origin as Address, neighbours, cadence: self.timing.cadence };
        self.model.on_motes().install(program, launch);
    }

    fn neighbours(&self, mote: u32) -> Vec<Address> {
        let network = self.model.network();
        network.ends(mote).iter().map(|end| network.origins()[end.mote as usize] as _).collect()
    }

    /// Draws the victims of a corruption, and their states.
    pub(crate) fn draw(&mut self, victims: &Victims) -> Result<Vec<u32>, Error> {
        let victims = victims.draw(self.model.network(), &mut self.junk);
        victims.strike(&mut *self.states, &mut self.junk)?;
        Ok(victims.motes())
    }

    /// Gives motes the states drawn for them, and junk caches. Returns the junk on their links, with its times.
    pub(crate) fn corrupt(
        &mut self,
        victims: &[u32],
        world: &World,
        motes: &mut dyn Motes,
    ) -> Vec<(Micros, Stray)> {
        let Timing { cadence, link_delay, .. } = self.timing;
        let capacity = cadence.in_flight(link_delay).min(MOST_JUNK_ON_A_LINK);
        let latest = link_delay.min(self.timing.period() * Micros::from(capacity) / 2);
        let (on_motes, mut state, mut strays) = (self.model.on_motes(), Vec::new(), Vec::new());
        for &mote in victims {
            let to = self.model.network().origins()[mote as usize];
            if !world.is_up(to) {
                continue;
            }
            let program = motes.get_mut(to).1;
            self.states.save(mote, &mut state);
            on_motes.corrupt(program, &state, &mut self.junk);
            for address in self.neighbours(mote) {
                let from = Origin { address, margin: i8::MAX };
                for _ in 0..capacity {
                    let time = world.now() + self.junk.rng.random_range(0..=latest);
                    let packet = on_motes.junk_message(program, &mut self.junk);
                    strays.push((time, Stray { from, to, packet }));
                }
            }
        }
        strays
    }
}
