//! Boots, crashes, corruptions and changes to links, as they happen.

use std::ops::Range;

use motenet_components::model::{Micros, NEVER};
use rand_distr::{Distribution, Exp1};
use rand_xoshiro::SplitMix64;
use rustc_hash::FxHashMap;
use slab::Slab;

use super::Simulation;
use super::plan::{Fault, Planned};
use crate::Error;
use crate::engine::{Input, Kind, Platform};
use crate::error::refuse;
use crate::network::LinkChange;
use crate::observe::Change;
use crate::observe::trace::What;
use crate::run::stabilize::Stray;
use crate::scenario::{Churn, Time};

pub(super) struct Faults {
    pub(crate) waiting: Slab<Planned>,
    pub(crate) churn: Option<(Churn, Micros)>,
    /// Whether the scenario gives it no end.
    pub(crate) churn_is_endless: bool,
    pub(crate) random: SplitMix64,
    /// By mote: how many crashes keep it down. They overlap where chance has a part in them.
    pub(crate) outages: FxHashMap<u32, u32>,
    pub(crate) may_overlap: bool,
    /// How many have happened.
    pub(crate) count: u64,
}

impl Simulation {
    pub(super) fn plan(&mut self, time: Micros, planned: Planned) {
        let key = self.faults.waiting.insert(planned);
        self.platform.world.expect(time, Kind::Fault, 0, key as u64);
    }

    pub(super) fn strike(&mut self, key: usize) -> Result<(), Error> {
        let Planned { fault, lasting, text } = self.faults.waiting.remove(key);
        let now = self.now();
        let undo = match fault {
            Fault::Crash(victim) => {
                let Some(mote) = victim.or_else(|| self.leader()) else {
                    let why = match (&self.world().leadership, self.monitor.holding) {
                        (Some(_), _) => "choose a time when an election is over, as --trace shows",
                        (None, Some(_)) => "this app holds several elections, so give an id",
                        (None, None) => "this app elects none, so give an id",
                    };
                    refuse!(Fault, "{text}: no mote leads at {}; {why}", Time(now))
                };
                let world = self.world();
                if !world.has_booted(mote) || !(world.is_up(mote) || self.faults.may_overlap) {
                    refuse!(
                        Fault,
                        "{text}: mote {} is not up at {}",
                        world.layout.name(mote),
                        Time(now)
                    );
                }
                self.hold_down(mote);
                Some(Fault::Reboot(mote))
            }
            Fault::Reboot(mote) => {
                self.release(mote);
                None
            }
            Fault::Change(change) => Some(Fault::Undo(self.apply(change))),
            Fault::Undo(number) => {
                self.undo_number(number);
                None
            }
            Fault::Churn { mote, to_up } => {
                if to_up {
                    self.release(mote)
                } else {
                    self.hold_down(mote)
                }
                self.plan_churn(mote, now, !to_up);
                None
            }
            Fault::Corrupt(victims) => {
                let deployment = self.deployment.as_mut().expect("apps refuse --corrupt");
                let victims = deployment.draw(&victims)?;
                self.corrupt(victims);
                None
            }
            Fault::Stray(Stray { from, to, packet }) => {
                self.inject(to, Input::Packet { from, bytes: &packet });
                None
            }
        };
        if let (Some(undo), Some(lasting)) = (undo, lasting) {
            self.plan(now + lasting, Planned::unnamed(undo));
        }
        Ok(())
    }

    /// When churn stops, the motes that it has taken down come back.
    pub(super) fn plan_churn(&mut self, mote: u32, since: Micros, to_up: bool) {
        let Some((churn, until)) = self.faults.churn else { return };
        let mean = if to_up { churn.down } else { churn.up };
        let draw: f64 = Exp1.sample(&mut self.faults.random);
        let time = since + 1 + (draw * mean.0 as f64) as Micros;
        if to_up || time < until {
            self.plan(time.min(until), Planned::unnamed(Fault::Churn { mote, to_up }));
        }
    }

    /// Begins churn again if it stopped only so that the run could be judged, and says whether it did.
    pub(super) fn resume_churn(&mut self) -> bool {
        let Some((_, until)) = self.faults.churn.as_mut().filter(|_| self.faults.churn_is_endless)
        else {
            return false;
        };
        *until = NEVER;
        self.layout().motes().for_each(|mote| self.plan_churn(mote, self.now(), false));
        true
    }

    pub(super) fn hold_down(&mut self, mote: u32) {
        *self.faults.outages.entry(mote).or_default() += 1;
        self.crash(mote);
    }

    fn release(&mut self, mote: u32) {
        let outages = self.faults.outages.entry(mote).or_default();
        *outages -= 1;
        if *outages == 0 {
            self.boot(mote);
        }
    }

    /// The mote that takes itself for the leader; of several, the one that its observer puts first.
    pub(crate) fn leader(&self) -> Option<u32> {
        match &self.legitimacy {
            Some(legitimacy) => legitimacy.foremost_leader(),
            None => self.world().leadership.as_ref()?.foremost_leader(),
        }
    }

    /// Starts a mote afresh, unless it is up.
    pub(crate) fn boot(&mut self, mote: u32) {
        let Platform { world, medium } = &mut self.platform;
        if world.is_up(mote) {
            return;
        }
        let is_fault = world.has_booted(mote) || world.profiles.joins_late(mote);
        world.lives[mote as usize] += 1;
        world.clocks.restart(mote, world.queue.now());
        world.batteries.switch(world.queue.now(), mote, true);
        world.record(mote, |_| What::Booted);
        if let Some(medium) = medium {
            medium.boot(world, mote);
        }
        self.legitimacy.iter_mut().for_each(|legitimacy| legitimacy.note_switch(mote));
        if is_fault {
            self.after_fault(Change::Mote(mote));
        }
        if let Some(deployment) = &self.deployment {
            deployment.install(mote, self.motes.get_mut(mote).1);
        }
        self.call(mote, Input::Boot);
        self.deliver_held(mote..mote + 1);
    }

    /// Stops a mote, which loses its state, its timers and its frames under way.
    pub(crate) fn crash(&mut self, mote: u32) {
        self.start();
        let Platform { world, medium } = &mut self.platform;
        if !world.is_up(mote) {
            return;
        }
        world.lives[mote as usize] += 1;
        world.batteries.switch(world.queue.now(), mote, false);
        world.record(mote, |_| What::Crashed);
        world.devices.crash(mote);
        if let Some(medium) = medium {
            medium.crash(world, mote);
        }
        let (state, program) = self.motes.get_mut(mote);
        program.reset();
        state.leds = 0;
        let alarm = std::mem::replace(&mut world.alarms[mote as usize], NEVER);
        world.awaited -= usize::from(alarm != NEVER);
        self.legitimacy.iter_mut().for_each(|legitimacy| legitimacy.note_switch(mote));
        self.after_fault(Change::Mote(mote));
    }

    /// Cuts or alters links, until [`Self::undo`].
    pub(crate) fn change_links(&mut self, change: LinkChange) {
        self.apply(change);
    }

    /// Undoes the latest such change, if one is in force.
    pub(crate) fn undo(&mut self, change: &LinkChange) {
        if let Some(number) = self.world().links.find(change) {
            self.undo_number(number);
        }
    }

    fn apply(&mut self, change: LinkChange) -> u64 {
        self.start();
        let world = &mut self.platform.world;
        world.record(None, |world| What::Fault(change.describe(&world.layout, false)));
        let before = world.traced_links();
        world.review_lasting_rivals(world.now());
        let number = world.links.apply(change);
        self.links_changed(&before);
        number
    }

    fn undo_number(&mut self, number: u64) {
        let world = &mut self.platform.world;
        let before = world.traced_links();
        world.review_lasting_rivals(world.now());
        let Some(change) = world.links.undo(number) else { return };
        world.record(None, |world| What::Fault(change.describe(&world.layout, true)));
        self.links_changed(&before);
    }

    fn links_changed(&mut self, before: &[(u32, u32, bool)]) {
        let Platform { world, medium } = &mut self.platform;
        for ((mote, other, is_up), was) in world.traced_links().into_iter().zip(before) {
            if is_up != was.2 {
                world.record(mote, |_| What::Link { other, is_up });
            }
        }
        if let Some(medium) = medium {
            medium.links_changed(world);
        }
        // The reliable link hides more loss or less gain, so a single election must still succeed.
        let is_spared = |(a, b)| world.links.spares(world.layout.topology(), a, b);
        if self.monitor.heals
            || self.faults.count > 0
            || !world.layout.graph().edges().all(is_spared)
        {
            self.after_fault(Change::Any);
        } else if let Some(leadership) = &mut world.leadership {
            leadership.overlook_links();
        }
        self.deliver_held(self.layout().motes());
    }

    fn deliver_held(&mut self, motes: Range<u32>) {
        for (mote, key) in self.platform.world.take_held(motes) {
            self.deliver_tracked(mote, key);
        }
    }

    fn after_fault(&mut self, change: Change) {
        self.faults.count += 1;
        let world = &mut self.platform.world;
        world.last_activity = world.now();
        world.digest(world.now());
        world.reshape_at(change, world.spent());
        self.legitimacy.iter_mut().for_each(|legitimacy| legitimacy.note_fault(change));
    }
}
