//! What takes frames from one mote's stack to another's, and may lose them.

use std::collections::VecDeque;

use motenet_components::prelude::*;
use motenet_radio_models::{Alteration, Currents, Usage};

use super::frame_counters::{FrameBuffer, FrameCounters};
use crate::engine::World;

/// Every mote's `Radio`, and what lies between them.
pub(super) trait Channel: Send + 'static {
    /// Whether its motes could be boards.
    const IS_RADIO: bool = true;

    fn crash(&mut self, world: &mut World, mote: u32);
    fn is_on(&self, mote: u32) -> bool;
    fn set_on(&mut self, world: &mut World, mote: u32, is_on: bool);
    fn set_channel(&mut self, _: &mut World, _mote: u32, _channel: u8) {}
    fn set_power(&mut self, _mote: u32, _dbm: i8) {}
    /// A hint that a mote is about to send, so that its state can be fetched into the cache.
    fn expect_send(&self, _mote: u32) {}
    /// It promises an entry in [`Reports::done`], unless a later send cancels it.
    fn send(
        &mut self,
        world: &mut World,
        mote: u32,
        frame: &[u8],
        access: Access,
        reports: &mut Reports,
    );
    /// Times are on the mote's clock.
    fn sample_every(&mut self, _: &mut World, _mote: u32, _interval: Micros, _first: Micros) {}
    fn listen_until(&mut self, _: &mut World, _mote: u32, _time: Micros) {}
    /// The time of a [`Tag::Step`] has come.
    fn step(&mut self, world: &mut World, mote: u32, step: u32, reports: &mut Reports);

    /// The motes that a mote's frames reach, however weakly.
    fn earshot(&self, mote: u32) -> impl Iterator<Item = u32>;
    fn alter(&mut self, world: &mut World, from: u32, to: u32, alteration: Alteration);
    fn usage(&self, now: Micros, mote: u32) -> Usage;
    fn currents(&self) -> &Currents;
    fn counters(&mut self) -> &mut FrameCounters;
}

/// How a frame goes out.
#[derive(Clone, Copy, Debug)]
pub(super) enum Access {
    AtOnce,
    /// If the channel is clear, with copies that begin for so long.
    IfClear {
        lasting: Micros,
    },
}

/// What a channel has to tell the motes' stacks. It is all taken before the next event.
#[derive(Default)]
pub(super) struct Reports {
    /// The one frame that an event brings, to the motes in [`World::hearers`].
    pub(crate) frame: FrameBuffer,
    pub(crate) sender: Address,
    /// Whether it is as on the air. A channel otherwise holds frames in the clear, to describe them.
    pub(crate) is_sealed: bool,
    /// Whether the frame that is being given to the channel is a test's.
    pub(crate) is_verbatim: bool,
    /// Whether a unicast need go only to its addressee.
    pub(crate) skips_bystanders: bool,
    /// Sends that have ended: the mote, and whether the frame went out or the channel was busy.
    pub(crate) done: VecDeque<(u32, bool)>,
}

/// What a medium's event is for.
#[derive(Clone, Copy, Debug)]
pub(super) enum Tag {
    LinkAlarm,
    MacAlarm,
    /// The channel's own, with a number of its choice.
    Step(u32),
}

impl From<u64> for Tag {
    #[inline]
    fn from(number: u64) -> Self {
        match number {
            0 => Self::LinkAlarm,
            1 => Self::MacAlarm,
            _ => Self::Step((number - 2) as u32),
        }
    }
}

impl From<Tag> for u64 {
    #[inline]
    fn from(tag: Tag) -> Self {
        match tag {
            Tag::LinkAlarm => 0,
            Tag::MacAlarm => 1,
            Tag::Step(step) => u64::from(step) + 2,
        }
    }
}

/// One layer's alarm on one mote. An event for a replaced deadline stays queued, and does not ring.
#[derive(Clone, Copy, Default)]
pub(super) struct Waker(Deadline);

impl Waker {
    #[inline]
    pub(crate) fn set(&mut self, world: &mut World, mote: u32, deadline: Micros, tag: Tag) {
        let time = world.true_time(mote, deadline);
        if time < self.0.0 {
            self.0 = Deadline(time);
            world.schedule(time, mote, tag.into());
        }
    }

    #[inline]
    pub(crate) fn rings(&mut self, world: &World) -> bool {
        let is_due = self.0.0 == world.now();
        if is_due {
            *self = Self::default();
        }
        is_due
    }
}
