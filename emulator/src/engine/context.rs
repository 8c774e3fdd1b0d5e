//! The platform as one mote sees it: the host of `Board`'s ports.

use std::fmt;

use motenet_components::model::Error;
use motenet_components::net::RadioControlProvider;
use motenet_components::prelude::*;

use super::event::{Event, INLINE, Kind, Short};
use super::motes::MoteState;
use super::{Command, Medium, World};
use crate::observe::trace::What;

pub(crate) struct Platform {
    pub(crate) world: World,
    /// None on ideal links.
    pub(crate) medium: Option<Box<dyn Medium>>,
}

/// Where a mote runs, for the length of one event. It provides each interface that `Board` uses.
///
/// The loop for plain ideal links has the type with `PLAIN` to itself. So it is the only caller of
/// its copy of an app's handlers, and the compiler inlines them all, with no link-time optimization.
pub struct MoteContext<'a, const PLAIN: bool = false> {
    platform: &'a mut Platform,
    state: &'a mut MoteState,
    mote: u32,
    /// The earliest deadline asked for in this event. Only that one is queued.
    deadline: Micros,
    sent_to: u32,
}

impl<const PLAIN: bool> MoteContext<'_, PLAIN> {
    /// Runs `handler` at a mote, and returns the mote that it last sent to.
    #[inline(always)]
    pub(crate) fn visit(
        platform: &mut Platform,
        state: &mut MoteState,
        mote: u32,
        handler: impl FnOnce(&mut MoteContext<'_, PLAIN>),
    ) -> u32 {
        platform.world.running = mote;
        let mut context = MoteContext { platform, state, mote, deadline: NEVER, sent_to: mote };
        handler(&mut context);
        if context.deadline != NEVER {
            context.set_alarm();
        }
        context.sent_to
    }

    /// Goes on with the same event in the context that serves every medium.
    #[inline(always)]
    pub(super) fn in_general(&mut self, handler: impl FnOnce(&mut MoteContext<'_>)) {
        let Self { mote, deadline, sent_to, .. } = *self;
        let mut general =
            MoteContext { platform: self.platform, state: self.state, mote, deadline, sent_to };
        handler(&mut general);
        self.deadline = general.deadline;
    }

    /// The mote's number.
    #[inline]
    pub(crate) fn mote(&self) -> u32 {
        self.mote
    }

    /// Everything outside the mote.
    #[inline]
    pub(crate) fn world(&mut self) -> &mut World {
        &mut self.platform.world
    }

    #[inline(never)]
    fn set_alarm(&mut self) {
        let world = &mut self.platform.world;
        let time = world.true_time(self.mote, self.deadline);
        let alarm = &mut world.alarms[self.mote as usize];
        if time < *alarm {
            world.awaited += usize::from(*alarm == NEVER);
            *alarm = time;
            world.queue.push(time, Event::new(Kind::Alarm, self.mote, 0));
        }
    }

    pub(crate) fn run_away(&mut self, how: &str) {
        let (mote, world) = (self.mote, self.world());
        world.violate("runaway", Some(mote), &format!("mote {} {how}", world.layout.name(mote)));
        world.halt();
    }

    fn command(&mut self, command: Command) {
        if let Platform { world, medium: Some(medium) } = self.platform {
            medium.command(world, self.mote, command);
        }
    }

    #[inline(never)]
    fn send_on_any_medium(&mut self, port: Port, packet: Packet) {
        let Platform { world, medium } = self.platform;
        match medium {
            Some(medium) => medium.command(world, self.mote, Command::Send { port, packet }),
            None if world.ideal_links.plain && packet.len() <= INLINE => {
                world.send_plain(self.state, self.mote, port, Short::of(&packet));
            }
            None => world.send_tracked(self.state, self.mote, port, packet),
        }
    }

    #[inline]
    fn show(&mut self, leds: u8) {
        if std::mem::replace(&mut self.state.leds, leds) != leds {
            let world = &mut self.platform.world;
            world.digest(world.now() ^ u64::from(self.mote) << 32 ^ u64::from(leds) << 29);
            world.record(self.mote, |_| What::Leds(self.state.lit()));
        }
    }
}

impl<const PLAIN: bool> LinkProvider for MoteContext<'_, PLAIN> {
    #[inline(always)]
    fn send(&mut self, port: Port, packet: Packet) {
        if PLAIN && packet.len() <= INLINE {
            self.sent_to =
                self.platform.world.send_plain(self.state, self.mote, port, Short::of(&packet));
        } else {
            self.send_on_any_medium(port, packet);
        }
    }

    fn reserve(&mut self, backlog: u32, burst: u32) {
        self.command(Command::Reserve { backlog, burst });
    }

    fn route(&mut self, from: Port, to: Port) {
        self.command(Command::Route { from, to });
    }
}

impl<const PLAIN: bool> PacketsProvider for MoteContext<'_, PLAIN> {
    fn send(&mut self, to: Address, packet: Packet) -> Result<(), Error> {
        let Platform { world, medium } = self.platform;
        medium.as_mut().ok_or(Error::Fail)?.send_packet(world, self.mote, to, packet)
    }

    fn keep_on_until(&mut self, time: Micros) {
        self.command(Command::KeepOnUntil(time));
    }
}

impl<const PLAIN: bool> ConnectionsProvider for MoteContext<'_, PLAIN> {
    fn capacity(&mut self) -> Port {
        let Platform { world, medium } = &self.platform;
        // Ideal links are all open from the start.
        if medium.is_some() { world.profile(self.mote).ports } else { 0 }
    }

    fn connect(&mut self, neighbour: Address) -> Option<Port> {
        let Platform { world, medium } = self.platform;
        medium.as_mut()?.connect(world, self.mote, neighbour)
    }

    fn disconnect(&mut self, port: Port) {
        self.command(Command::Disconnect { port });
    }

    fn flush(&mut self) {
        self.command(Command::Flush);
    }

    fn set_contenders(&mut self, motes: u16) {
        self.command(Command::SetContenders(motes));
    }
}

impl<const PLAIN: bool> RadioControlProvider for MoteContext<'_, PLAIN> {
    fn set_channel(&mut self, channel: u8) {
        self.command(Command::SetChannel(channel));
    }

    fn set_power(&mut self, dbm: i8) {
        self.command(Command::SetPower(dbm));
    }

    fn set_on(&mut self, on: bool) {
        self.command(Command::SetOn(on));
    }
}

impl<const PLAIN: bool> BatteryProvider for MoteContext<'_, PLAIN> {
    fn left(&mut self) -> Option<u16> {
        self.platform.charge(self.mote).map(|share| (10_000.0 * share) as u16)
    }
}

impl<const PLAIN: bool> AlarmProvider for MoteContext<'_, PLAIN> {
    #[inline]
    fn now(&mut self) -> Micros {
        self.platform.world.local_time(self.mote)
    }

    #[inline]
    fn wake_by(&mut self, deadline: Micros) {
        self.deadline = self.deadline.min(deadline);
    }
}

impl<const PLAIN: bool> LedsProvider for MoteContext<'_, PLAIN> {
    #[inline]
    fn set(&mut self, led: Led, lit: bool) {
        self.show(self.state.leds & !(1 << led as u8) | u8::from(lit) << led as u8);
    }

    #[inline]
    fn toggle(&mut self, led: Led) {
        self.show(self.state.leds ^ 1 << led as u8);
    }
}

impl<const PLAIN: bool> RandomProvider for MoteContext<'_, PLAIN> {
    fn below(&mut self, bound: u32) -> u32 {
        let world = &mut self.platform.world;
        let scripted = world.scripted_draws.get_mut(&self.mote).and_then(Vec::pop);
        scripted.unwrap_or_else(|| world.draw(self.mote, bound))
    }
}

impl<const PLAIN: bool> LogProvider for MoteContext<'_, PLAIN> {
    #[inline]
    fn line(&mut self, text: fmt::Arguments<'_>) {
        self.platform.world.record(self.mote, |_| What::Log(text.to_string()));
    }
}

impl<const PLAIN: bool> ProbeProvider for MoteContext<'_, PLAIN> {
    #[inline(always)]
    fn sent(&mut self, traffic: Traffic) {
        self.platform.world.sent[traffic as usize] += 1;
    }

    #[inline(always)]
    fn hopped(&mut self, traffic: Traffic) {
        self.platform.world.hopped[traffic as usize] += 1;
    }

    fn believes(&mut self, belief: Option<Belief>) {
        self.platform.world.hear_from_app(self.mote, belief);
    }

    fn overheard(&mut self, news: ElectionNews) {
        self.platform.world.overhear(self.mote, news);
    }

    fn noticed(&mut self) {
        let world = &mut self.platform.world;
        let now = world.now();
        world.leadership.iter_mut().for_each(|leadership| leadership.notice(now));
    }

    fn parent(&mut self, parent: Option<Address>) {
        let (mote, world) = (self.mote, self.world());
        let parent = parent.map(u32::from).filter(|parent| world.layout.motes().contains(parent));
        world.choose_parent(mote, parent);
    }

    fn role(&mut self, role: Option<&'static str>) {
        self.platform.world.record(self.mote, |_| What::Role(role));
    }

    fn tally(&mut self, name: &'static str) {
        self.count(name, 1);
    }

    fn count(&mut self, name: &'static str, amount: u32) {
        self.platform.world.metrics.count(self.mote, name, amount);
    }

    fn gauge(&mut self, name: &'static str, value: i64) {
        self.platform.world.metrics.gauge(self.mote, name, value);
    }

    fn sample(&mut self, name: &'static str, value: i64) {
        self.platform.world.metrics.sample(self.mote, name, value);
    }

    fn offered(&mut self, label: u64) {
        self.platform.world.deliveries.offer(label);
    }

    fn collected(&mut self, label: u64) {
        self.platform.world.deliveries.collect(label);
    }

    fn reckons_time(&mut self, reckoning: Option<Reckoning>, period: Micros) {
        self.platform.world.reckon_time(self.mote, reckoning, period);
    }

    fn assumption_broken(&mut self, what: &'static str) {
        self.platform.world.assumption_broken(what);
    }
}

impl<const PLAIN: bool> Provisioned for MoteContext<'_, PLAIN> {
    #[inline(always)]
    fn profile(&self) -> Profile {
        self.platform.world.profile(self.mote)
    }

    fn asked_for_size(&mut self) {
        self.platform.world.has_read.size = true;
    }
}

impl<const PLAIN: bool> NetworkProvider for MoteContext<'_, PLAIN> {
    #[inline]
    fn ports(&mut self) -> Port {
        self.state.degree
    }

    fn address(&mut self, port: Port) -> Address {
        self.platform.world.layout.peers(self.mote)[usize::from(port)].mote as Address
    }

    #[inline]
    fn size(&mut self) -> u32 {
        self.platform.world.has_read.size = true;
        self.queue_bound()
    }

    #[inline]
    fn queue_bound(&mut self) -> u32 {
        self.platform.world.layout.size(self.mote)
    }

    #[inline]
    fn diameter(&mut self) -> u32 {
        let world = &mut self.platform.world;
        world.has_read.diameter = true;
        world.profiles.diameter(&world.layout, self.mote)
    }

    fn weight(&mut self, port: Port) -> Weight {
        self.platform.world.has_read.weights = true;
        self.platform.world.layout.weight(self.mote, port)
    }

    #[inline]
    fn ring(&mut self) -> Option<RingPorts> {
        self.platform.world.layout.ring(self.mote)
    }

    #[inline]
    fn turn(&mut self, port: Port) -> Option<RingPorts> {
        self.platform.world.layout.turn(self.mote, port)
    }

    fn longest_hop(&mut self) -> u32 {
        self.platform.world.layout.longest_hop(self.mote)
    }

    #[inline]
    fn starts_together(&mut self) -> bool {
        self.platform.world.has_read.start = true;
        self.platform.world.profiles.starts_together
    }
}
