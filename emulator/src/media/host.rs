//! What one mote's stack reaches through its ports.

use std::collections::VecDeque;

use motenet_components::net::frame::{Frame, FrameBytes};
use motenet_components::net::security::{Rejection, Vault, VaultProvider};
use motenet_components::net::{LINK_KIND, Mac, Radio, RadioProvider, Stack};
use motenet_components::prelude::*;

use super::channel::{Access, Channel, Reports, Tag, Waker};
use super::frame_counters::FrameBuffer;
use super::security::Vaults;
use crate::engine::{Upcall, World};

/// An [`Alarm`] under another name, since a host serves each interface only once.
#[interface]
pub(super) trait MacAlarm {
    #[command]
    fn time() -> Micros;
    #[command]
    fn ring_by(deadline: Micros);
    #[event]
    fn rang();
}

#[state]
pub(super) struct SecondAlarm;

#[component(provides(alarm: Alarm), uses(host: MacAlarm))]
impl SecondAlarm {
    #[command(alarm)]
    fn now(&mut self) -> Micros {
        self.host().time()
    }

    #[command(alarm)]
    fn wake_by(&mut self, deadline: Micros) {
        self.host().ring_by(deadline);
    }

    #[event(host)]
    fn rang(&mut self) {
        self.alarm().woke();
    }
}

configuration! {
    /// The stack of a board, with an alarm of its own for the MAC: a backoff then does not wake the link.
    pub(super) struct Hosted<M: Is<Mac>>
    provides(packets: Packets, link: Link, connections: Connections)
    uses(
        boot: Boot,
        radio: Radio,
        vault: Vault,
        provision: Provision,
        alarm: Alarm,
        mac_alarm: MacAlarm,
        random: Random,
        probe: Probe,
    ) {
        stack: Stack<M>,
        second: SecondAlarm,
    }
    self.packets -> stack.packets;
    self.link -> stack.link;
    self.connections -> stack.connections;
    stack.boot -> self.boot;
    stack.radio -> self.radio;
    stack.vault -> self.vault;
    stack.provision -> self.provision;
    stack.alarm -> self.alarm;
    stack.mac_alarm -> second.alarm;
    second.host -> self.mac_alarm;
    stack.random -> self.random;
    stack.probe -> self.probe;
}

/// One mote's alarms.
#[derive(Default)]
pub(super) struct Wakers {
    pub(crate) link: Waker,
    pub(crate) mac: Waker,
}

/// No message has this kind.
pub(super) const STAND_IN: u8 = 255;

/// What all stacks share.
pub(super) struct Shared<C> {
    pub(crate) channel: C,
    pub(crate) reports: Reports,
    pub(crate) upcalls: VecDeque<(u32, Upcall, Packet)>,
    /// None unless the network is secured.
    pub(crate) vaults: Option<Vaults>,
    /// A mote whose MAC sends a test's frame in place of a packet of [`STAND_IN`], and that frame.
    pub(crate) verbatim: Option<(u32, FrameBuffer)>,
}

pub(super) struct Host<'a, C> {
    pub(crate) shared: &'a mut Shared<C>,
    pub(crate) wakers: &'a mut Wakers,
    pub(crate) world: &'a mut World,
    pub(crate) mote: u32,
    /// Whether the stack has open ports.
    pub(crate) runs_link: bool,
}

impl<C> Host<'_, C> {
    /// The link's own packets are for the app only if it stands in for a board that runs the link.
    #[inline(always)]
    fn is_for_app(&self, kind: u8) -> bool {
        kind != LINK_KIND || !self.runs_link
    }

    #[inline(always)]
    fn tell_app(&mut self, upcall: Upcall) {
        self.shared.upcalls.push_back((self.mote, upcall, Packet::default()));
    }
}

impl<C: Channel> Host<'_, C> {
    #[inline(always)]
    fn send(&mut self, frame: &[u8], access: Access) {
        let Shared { channel, reports, verbatim, .. } = &mut *self.shared;
        let is_stand_in = || matches!(Frame::parse(frame), Some(Frame::Data(_, [STAND_IN])));
        let verbatim = verbatim.as_ref().filter(|(mote, _)| *mote == self.mote && is_stand_in());
        reports.is_verbatim = verbatim.is_some();
        let frame = verbatim.map_or(frame, |(_, frame)| frame);
        channel.send(self.world, self.mote, frame, access, reports);
    }
}

impl<C> Host<'_, C> {
    fn vaults(&mut self) -> &mut Vaults {
        self.shared.vaults.as_mut().expect("only a secured network has secured motes")
    }
}

impl<C> VaultProvider for Host<'_, C> {
    fn open(&mut self, frame: &[u8]) -> Option<FrameBytes> {
        self.vaults().open(frame)
    }

    fn salt(&mut self) -> u64 {
        let (mote, life) = (self.mote, self.world.lives[self.mote as usize]);
        self.vaults().salt(mote, life)
    }

    fn reserved(&mut self) -> u32 {
        let mote = self.mote as usize;
        self.vaults().reserved[mote]
    }

    fn reserve(&mut self, counters: u32) {
        let mote = self.mote as usize;
        self.vaults().reserved[mote] = counters;
    }

    fn dropped(&mut self, reason: Rejection) {
        self.world.metrics.count(self.mote, reason.tally(), 1);
    }
}

impl<C: Channel> RadioProvider for Host<'_, C> {
    #[inline]
    fn address(&mut self) -> Address {
        self.mote as Address
    }

    #[inline]
    fn is_on(&mut self) -> bool {
        self.shared.channel.is_on(self.mote)
    }

    #[inline]
    fn transmit_if_clear(&mut self, frame: &[u8]) {
        self.repeat_if_clear(frame, 0);
    }

    #[inline]
    fn transmit(&mut self, frame: &[u8]) {
        self.send(frame, Access::AtOnce);
    }

    #[inline]
    fn repeat_if_clear(&mut self, frame: &[u8], lasting: Micros) {
        self.send(frame, Access::IfClear { lasting });
    }

    fn sample_every(&mut self, interval: Micros, first: Micros) {
        self.shared.channel.sample_every(self.world, self.mote, interval, first);
    }

    fn listen_until(&mut self, time: Micros) {
        self.shared.channel.listen_until(self.world, self.mote, time);
    }
}

impl<C> MacAlarmProvider for Host<'_, C> {
    #[inline]
    fn time(&mut self) -> Micros {
        self.world.local_time(self.mote)
    }

    #[inline]
    fn ring_by(&mut self, deadline: Micros) {
        self.wakers.mac.set(self.world, self.mote, deadline, Tag::MacAlarm);
    }
}

impl<C> Provisioned for Host<'_, C> {
    /// Inlined, it puts together only the fields that are read.
    #[inline(always)]
    fn profile(&self) -> Profile {
        self.world.profile(self.mote)
    }
}

impl<C> AlarmProvider for Host<'_, C> {
    #[inline]
    fn now(&mut self) -> Micros {
        self.world.local_time(self.mote)
    }

    #[inline]
    fn wake_by(&mut self, deadline: Micros) {
        self.wakers.link.set(self.world, self.mote, deadline, Tag::LinkAlarm);
    }
}

impl<C> RandomProvider for Host<'_, C> {
    #[inline]
    fn below(&mut self, bound: u32) -> u32 {
        if bound == 0 { 0 } else { self.world.draw(self.mote, bound) }
    }
}

impl<C> ProbeProvider for Host<'_, C> {
    fn assumption_broken(&mut self, what: &'static str) {
        self.world.assumption_broken(what);
    }
}

impl<C> PacketsUser for Host<'_, C> {
    #[inline]
    fn send_done(&mut self, kind: u8, result: Result<(), Error>) {
        if result == Err(Error::Busy) {
            self.world.metrics.count(self.mote, "sends given up on a busy channel", 1);
        }
        if kind == STAND_IN && self.shared.verbatim.is_some() {
            self.shared.verbatim = None;
        } else if self.is_for_app(kind) {
            self.tell_app(Upcall::SendDone { kind, result });
        }
    }

    #[inline]
    fn receive(&mut self, from: Origin, bytes: &[u8]) {
        if bytes.first().is_none_or(|&kind| self.is_for_app(kind))
            && let Some(packet) = Packet::new(bytes)
        {
            self.shared.upcalls.push_back((self.mote, Upcall::Packet { from }, packet));
        }
    }
}

impl<C> LinkUser for Host<'_, C> {
    #[inline]
    fn receive(&mut self, port: Port, bytes: &[u8]) {
        if let Some(packet) = Packet::new(bytes) {
            self.shared.upcalls.push_back((self.mote, Upcall::Link { port }, packet));
        }
    }
}

impl<C> ConnectionsUser for Host<'_, C> {
    fn silent(&mut self, port: Port) {
        self.tell_app(Upcall::Silent { port });
    }
}
