//! The media `disk` and `sinr`, for radios that always listen.

use motenet_components::prelude::*;
use motenet_radio_models::{Air, Alteration, Currents, Loss, RadioState, Usage, phy};
use prefetch_index::prefetch_index;

use super::channel::{Access, Channel, Reports, Tag};
use super::dynamics;
use super::frame_counters::{FrameCounters, Outgoing};
use crate::engine::World;

/// What a transceiver is doing until its next step.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Activity {
    #[default]
    Idle,
    Assessing,
    TurningAround,
    Sending,
}

#[derive(Clone, Default)]
struct Transceiver {
    activity: Activity,
    /// Names its latest step, so that one which was cancelled does nothing.
    step: u32,
    /// The app's switch. The radio follows it once it is idle.
    is_on: bool,
    outgoing: Outgoing,
}

impl Transceiver {
    #[inline]
    fn begin(&mut self, world: &mut World, mote: u32, activity: Activity, lasting: Micros) {
        (self.activity, self.step) = (activity, self.step.wrapping_add(1));
        world.schedule(world.now() + lasting, mote, Tag::Step(self.step).into());
    }
}

pub(super) struct Radios {
    motes: Vec<Transceiver>,
    air: Air,
    counters: FrameCounters,
}

impl Radios {
    pub(crate) fn new(air: Air, motes: usize) -> Self {
        Self { motes: vec![Default::default(); motes], air, counters: FrameCounters::new(motes) }
    }

    /// Ends a mote's frame, and reports who has got it.
    fn deliver(&mut self, world: &mut World, from: u32, reports: &mut Reports) {
        let outgoing = &self.motes[from as usize].outgoing;
        let (passage, addressee) = (outgoing.passage(from), outgoing.addressee);
        // Any mote may take an ack for its own.
        let goes_to_all = passage.packet.is_none() || !reports.skips_bystanders;
        let mut is_in_earshot = addressee == BROADCAST;
        self.air.end(world.now(), from, |mote, fate| {
            let is_for_it = is_meant(addressee, mote, fate.err());
            is_in_earshot |= is_for_it;
            match fate {
                Ok(signal) if is_for_it => {
                    passage.arrived(world, mote, Some(signal.dbm));
                    world.hearers.push(mote, signal.margin);
                }
                Ok(signal) if goes_to_all => world.hearers.push(mote, signal.margin),
                Err(reason) if is_for_it => passage.lost(world, mote, reason),
                _ => {}
            }
        });
        if !is_in_earshot {
            passage.lost(world, addressee.into(), Loss::OutOfRange);
        }
        outgoing.report(from, reports);
    }

    #[inline]
    fn end_send(&mut self, world: &mut World, mote: u32, was_sent: bool, reports: &mut Reports) {
        reports.done.push_back((mote, was_sent));
        if !self.is_on(mote) {
            self.switch(world, mote, RadioState::Asleep);
        }
    }

    fn switch(&mut self, world: &mut World, from: u32, state: RadioState) {
        let outgoing = &self.motes[from as usize].outgoing;
        self.air.set_state(world.now(), from, state, |mote, reason| {
            if is_meant(outgoing.addressee, mote, Some(reason)) {
                outgoing.passage(from).lost(world, mote, reason);
            }
        });
    }
}

/// Whether a frame's fate at `mote` counts. A broadcast is not meant for those that it only disturbs.
#[inline(always)]
fn is_meant(addressee: Address, mote: u32, loss: Option<Loss>) -> bool {
    if addressee == BROADCAST {
        loss != Some(Loss::OutOfRange)
    } else {
        u32::from(addressee) == mote
    }
}

impl Channel for Radios {
    fn crash(&mut self, world: &mut World, mote: u32) {
        self.switch(world, mote, RadioState::Down);
        self.motes[mote as usize].activity = Activity::Idle;
    }

    #[inline]
    fn is_on(&self, mote: u32) -> bool {
        self.motes[mote as usize].is_on
    }

    fn set_on(&mut self, world: &mut World, mote: u32, is_on: bool) {
        self.motes[mote as usize].is_on = is_on;
        if self.motes[mote as usize].activity == Activity::Idle {
            self.switch(
                world,
                mote,
                if is_on { RadioState::Listening } else { RadioState::Asleep },
            );
        }
    }

    fn set_channel(&mut self, world: &mut World, mote: u32, channel: u8) {
        self.air.set_channel(world.now(), mote, channel);
    }

    fn set_power(&mut self, mote: u32, dbm: i8) {
        self.air.set_power(mote, dbm);
    }

    #[inline]
    fn expect_send(&self, mote: u32) {
        prefetch_index(&self.motes, mote as usize);
        self.air.fetch_radio(mote);
    }

    #[inline]
    fn send(
        &mut self,
        world: &mut World,
        mote: u32,
        frame: &[u8],
        access: Access,
        reports: &mut Reports,
    ) {
        let transceiver = &mut self.motes[mote as usize];
        transceiver.outgoing.load(frame, reports);
        if let Access::AtOnce = access {
            self.air.turn_around(world.now(), mote);
            transceiver.begin(world, mote, Activity::TurningAround, phy::TURNAROUND);
        } else {
            self.air.fetch_paths(mote);
            transceiver.begin(world, mote, Activity::Assessing, phy::ASSESSMENT);
        }
    }

    #[inline]
    fn step(&mut self, world: &mut World, mote: u32, step: u32, reports: &mut Reports) {
        let (transceiver, now) = (&mut self.motes[mote as usize], world.now());
        if step != transceiver.step {
            return;
        }
        match std::mem::take(&mut transceiver.activity) {
            Activity::Idle => {}
            Activity::Assessing if self.air.is_clear(now, mote) => {
                self.air.turn_around(now, mote);
                transceiver.begin(world, mote, Activity::TurningAround, phy::TURNAROUND);
            }
            Activity::Assessing => self.end_send(world, mote, false, reports),
            Activity::TurningAround => {
                dynamics::refresh(&mut self.air, world, mote);
                self.air.begin(now, mote);
                transceiver.outgoing.begin(world, mote, &mut self.counters);
                transceiver.begin(world, mote, Activity::Sending, transceiver.outgoing.airtime());
            }
            Activity::Sending => {
                self.deliver(world, mote, reports);
                self.end_send(world, mote, true, reports);
            }
        }
    }

    fn earshot(&self, mote: u32) -> impl Iterator<Item = u32> {
        self.air.earshot(mote).map(|(mote, _)| mote)
    }

    fn alter(&mut self, world: &mut World, from: u32, to: u32, alteration: Alteration) {
        self.air.alter(world.now(), from, to, alteration);
    }

    fn usage(&self, now: Micros, mote: u32) -> Usage {
        self.air.usage(now, mote)
    }

    fn currents(&self) -> &Currents {
        self.air.currents()
    }

    fn counters(&mut self) -> &mut FrameCounters {
        &mut self.counters
    }
}
