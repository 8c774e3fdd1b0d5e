//! The media `disk` and `sinr`, for radios that sleep between samples of the channel.
//!
//! A frame counts once, however many copies of it go out.

use motenet_components::net::frame::{self, Frame};
use motenet_components::net::{REPEAT_GAP, SAMPLE_TIME, WAKE_MARGIN, WAKE_TIME};
use motenet_components::prelude::*;
use motenet_radio_models::sampled::{Happening, Request, SampledAir, Timing};
use motenet_radio_models::{Air, Alteration, Currents, Usage};

use super::channel::{Access, Channel, Reports, Tag};
use super::dynamics;
use super::frame_counters::{FrameCounters, Outgoing};
use crate::engine::World;

const TIMING: Timing =
    Timing { gap: REPEAT_GAP, sample: SAMPLE_TIME, wake: WAKE_TIME, margin: WAKE_MARGIN as f64 };

pub(super) struct SleepingRadios {
    /// By mote.
    outgoing: Vec<Outgoing>,
    air: SampledAir,
    counters: FrameCounters,
}

impl SleepingRadios {
    pub(crate) fn new(air: Air, motes: usize) -> Self {
        Self {
            outgoing: vec![Outgoing::default(); motes],
            air: SampledAir::new(air, TIMING),
            counters: FrameCounters::new(motes),
        }
    }

    /// Lets `action` work on the air, and queues the alarms that it sets.
    #[inline]
    fn act<T>(
        &mut self,
        world: &mut World,
        action: impl FnOnce(&mut SampledAir, Micros) -> T,
    ) -> T {
        let result = action(&mut self.air, world.now());
        for alarm in self.air.take_alarms() {
            world.schedule(alarm.time, alarm.mote, Tag::Step(alarm.ticket).into());
        }
        result
    }

    fn count_losses(&self, world: &mut World, sender: u32) {
        let passage = self.outgoing[sender as usize].passage(sender);
        self.air.missed(sender).for_each(|(mote, reason)| passage.lost(world, mote, reason));
    }
}

impl Channel for SleepingRadios {
    fn crash(&mut self, world: &mut World, mote: u32) {
        if self.act(world, |air, now| air.crash(now, mote)) {
            self.count_losses(world, mote);
        }
    }

    fn is_on(&self, mote: u32) -> bool {
        self.air.is_on(mote)
    }

    fn set_on(&mut self, world: &mut World, mote: u32, is_on: bool) {
        self.act(world, |air, now| air.set_on(now, mote, is_on));
    }

    fn set_channel(&mut self, world: &mut World, mote: u32, channel: u8) {
        self.act(world, |air, now| air.set_channel(now, mote, channel));
    }

    fn set_power(&mut self, mote: u32, dbm: i8) {
        self.air.air_mut().set_power(mote, dbm);
    }

    fn send(
        &mut self,
        world: &mut World,
        mote: u32,
        frame: &[u8],
        access: Access,
        reports: &mut Reports,
    ) {
        dynamics::refresh(self.air.air_mut(), world, mote);
        let outgoing = &mut self.outgoing[mote as usize];
        outgoing.load(frame, reports);
        let request = Request {
            airtime: outgoing.airtime(),
            lasting: 0,
            to: (outgoing.addressee != BROADCAST).then_some(outgoing.addressee.into()),
            wants_ack: matches!(Frame::parse(frame), Some(Frame::Data(header, _)) if header.wants_ack),
        };
        if let Access::IfClear { lasting } = access {
            let lasting = world.true_time(mote, world.local_time(mote) + lasting) - world.now();
            self.act(world, |air, now| {
                air.repeat_if_clear(now, mote, Request { lasting, ..request })
            });
        } else {
            self.act(world, |air, now| air.transmit(now, mote, request));
        }
    }

    fn sample_every(&mut self, world: &mut World, mote: u32, interval: Micros, first: Micros) {
        // Many intervals together show the drift of the mote's clock to a fraction of a microsecond.
        const MANY: Micros = 1 << 24;
        let [first, later] =
            [first, first + MANY * interval].map(|time| world.true_time(mote, time));
        let interval = (later - first) as f64 / MANY as f64;
        self.act(world, |air, now| air.sample_every(now, mote, first, interval));
    }

    fn listen_until(&mut self, world: &mut World, mote: u32, time: Micros) {
        let time = world.true_time(mote, time);
        self.act(world, |air, now| air.listen_until(now, mote, time));
    }

    #[inline]
    fn step(&mut self, world: &mut World, mote: u32, ticket: u32, reports: &mut Reports) {
        match self.act(world, |air, now| air.ring(now, mote, ticket)) {
            None => {}
            Some(Happening::Busy) => reports.done.push_back((mote, false)),
            Some(Happening::Began) => {
                self.outgoing[mote as usize].begin(world, mote, &mut self.counters)
            }
            Some(Happening::Ended { copies }) => {
                world.metrics.count(mote, "copies of frames sent", copies);
                self.count_losses(world, mote);
                reports.done.push_back((mote, true));
            }
            Some(Happening::Heard { from, signal, is_delivery }) => {
                let outgoing = &self.outgoing[from as usize];
                if is_delivery {
                    outgoing.passage(from).arrived(world, mote, Some(signal.dbm));
                }
                outgoing.report(from, reports);
                if !outgoing.is_verbatim {
                    frame::stamp(&mut reports.frame, world.local_time(from));
                }
                world.hearers.push(mote, signal.margin);
            }
        }
    }

    fn earshot(&self, mote: u32) -> impl Iterator<Item = u32> {
        self.air.air().earshot(mote).map(|(mote, _)| mote)
    }

    fn alter(&mut self, world: &mut World, from: u32, to: u32, alteration: Alteration) {
        self.act(world, |air, now| air.alter(now, from, to, alteration));
    }

    fn usage(&self, now: Micros, mote: u32) -> Usage {
        self.air.usage(now, mote)
    }

    fn currents(&self) -> &Currents {
        self.air.air().currents()
    }

    fn counters(&mut self) -> &mut FrameCounters {
        &mut self.counters
    }
}
