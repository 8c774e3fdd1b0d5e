//! Each mote's whole network stack, between its app and a [`Channel`].

use std::collections::VecDeque;
use std::path::Path;

use motenet_components::model::Error as Refusal;
use motenet_components::net::frame::{Frame, MAX_FRAME};
use motenet_components::net::{LINK_KIND, MacLayer, ReliableLink};
use motenet_components::prelude::*;
use motenet_radio_models::{Currents, Usage, phy};

use super::changes::Changes;
use super::channel::{Channel, Reports, Tag};
use super::frame_counters::{Capture, FrameBuffer};
use super::host::{Host, Hosted, STAND_IN, Shared, Wakers};
use super::retry_limits::{LinkTiming, MOST_TRIES};
use super::security::Vaults;
use super::{Demands, Installed};
use crate::engine::{Command, Medium, Tap, Upcall, World};
use crate::network::room::Sizes;
use crate::observe::trace::What;
use crate::{Error, Layout, Outcome};

pub(super) struct Stacks<M: MacLayer, C> {
    stacks: Vec<(Mote<Hosted<M>>, Wakers)>,
    shared: Shared<C>,
    /// The packet of the frame that has just ended, if its hearers' stacks would only pass it on.
    untouched: Option<Packet>,
    /// The app uses a link that is too poor to count on.
    is_hopeless: bool,
    opens_ports: bool,
    sizes: Sizes,
    /// The motes whose stacks may have tasks.
    busy: VecDeque<u32>,
    /// By mote: what it has given to its links and is not handed over yet, if lateness is counted.
    under_way: Vec<Vec<(Address, Packet, Micros)>>,
    changes: Changes,
    /// If nothing gets through for this long, nothing will.
    stall_time: Micros,
    last_progress: Micros,
}

impl<M: MacLayer, C: Channel> Stacks<M, C> {
    pub(crate) fn install(
        mut channel: C,
        timing: LinkTiming,
        layout: &Layout,
        demands: Demands,
        vaults: Option<Vaults>,
    ) -> Installed {
        channel.counters().cipher = vaults.as_ref().map(|vaults| vaults.cipher.clone());
        let motes = layout.motes().len();
        let LinkTiming { survey, stall_time, is_hopeless } = timing;
        let stacks = Self {
            stacks: layout.motes().map(|_| Default::default()).collect(),
            is_hopeless: demands.link && is_hopeless,
            opens_ports: demands.link && !demands.own_connections,
            sizes: Sizes::default(),
            busy: VecDeque::new(),
            under_way: vec![Vec::new(); motes],
            changes: Changes::default(),
            stall_time,
            last_progress: 0,
            untouched: None,
            shared: Shared {
                channel,
                reports: Reports::default(),
                upcalls: VecDeque::new(),
                vaults,
                verbatim: None,
            },
        };
        Installed { medium: Box::new(stacks), survey }
    }

    #[inline(always)]
    fn visit<T>(
        &mut self,
        world: &mut World,
        mote: u32,
        action: impl FnOnce(&mut Mote<Hosted<M>>, &mut Host<'_, C>) -> T,
    ) -> T {
        let runs_link = self.link(mote).open_ports() > 0;
        let (stack, wakers) = &mut self.stacks[mote as usize];
        let was_busy = stack.has_tasks();
        world.hearers.are_alike = false;
        let host = &mut Host { shared: &mut self.shared, wakers, world, mote, runs_link };
        let result = action(stack, host);
        if stack.has_tasks() && !was_busy {
            self.busy.push_back(mote);
        }
        result
    }

    #[inline(always)]
    fn link(&self, mote: u32) -> &ReliableLink {
        &self.stacks[mote as usize].0.component.stack.upper.reliable
    }

    #[inline(never)]
    fn work_until_upcall(
        &mut self,
        world: &mut World,
        packet: &mut Packet,
    ) -> Option<(u32, Upcall)> {
        loop {
            if let Some((mote, upcall, its_packet)) = self.shared.upcalls.pop_front() {
                match upcall {
                    Upcall::Link { port } if world.counts_late_messages() => {
                        self.time_delivery(world, mote, port, its_packet)
                    }
                    Upcall::Silent { port } => self.count_silence(world, mote, port),
                    _ => {}
                }
                (self.last_progress, *packet) = (world.now(), its_packet);
                return Some((mote, upcall));
            } else if let Some(&mote) = self.busy.front() {
                self.run_task(world, mote);
            } else if let Some((mote, margin)) = world.hearers.pop() {
                if let Some(upcall) = self.pass_on(world, mote, margin, packet) {
                    return Some(upcall);
                }
                let frame = self.shared.reports.frame;
                self.visit(world, mote, |stack, host| {
                    stack.enter(host).radio().receive(&frame, margin)
                });
            } else {
                let (mote, was_sent) = self.shared.reports.done.pop_front()?;
                self.end_send(world, mote, was_sent);
            }
        }
    }

    /// Lets the channel take a step.
    ///
    /// Stacks are spared the frames that their MAC declares it does nothing with, and all above the MAC
    /// only pass on a packet that is not the link's. All motes of a run are of one PAN and have one
    /// key, so such a frame would pass their security too. For that reason no mote's frame is sealed only
    /// to be opened again, though its counter is still checked. A traced run takes none of these shortcuts.
    #[inline(always)]
    fn step(&mut self, world: &mut World, mote: u32, step: u32) {
        let Shared { channel, reports, vaults, .. } = &mut self.shared;
        let takes_shortcuts = M::IS_TRANSPARENT && !world.is_tracing();
        reports.skips_bystanders = takes_shortcuts;
        channel.step(world, mote, step, reports);
        if !world.hearers.is_empty() {
            self.untouched = match Frame::parse(&reports.frame).filter(|_| takes_shortcuts) {
                Some(Frame::Data(header, payload))
                    if header.to == BROADCAST && payload.first() != Some(&LINK_KIND) =>
                {
                    Packet::new(payload)
                }
                _ => None,
            };
            if let Some(vaults) = vaults {
                vaults.skips_sealing = !reports.is_sealed && !world.is_tracing();
                if !reports.is_sealed && world.is_tracing() {
                    vaults.cipher.seal(&mut reports.frame);
                }
            }
        }
    }

    /// Gives the app the packet that its mote has heard, if the stack would do no more than that.
    #[inline(always)]
    fn pass_on(
        &mut self,
        world: &mut World,
        mote: u32,
        margin: i8,
        packet: &mut Packet,
    ) -> Option<(u32, Upcall)> {
        (*packet, self.last_progress) = (self.untouched?, world.now());
        world.hearers.are_alike = true;
        Some((
            mote,
            Upcall::Packet { from: Origin { address: self.shared.reports.sender, margin } },
        ))
    }

    /// Runs one task: the app must answer a message before the link hands over the next.
    #[inline(never)]
    fn run_task(&mut self, world: &mut World, mote: u32) {
        let has_more =
            self.visit(world, mote, |stack, host| stack.run_task(host) && stack.has_tasks());
        if !has_more {
            self.busy.pop_front();
        }
    }

    #[inline(never)]
    fn end_send(&mut self, world: &mut World, mote: u32, was_sent: bool) {
        self.visit(world, mote, |stack, host| match was_sent {
            true => stack.enter(host).radio().transmitted(),
            false => stack.enter(host).radio().channel_busy(),
        });
    }

    /// A mote that was never heard may not have booted or connected yet, which is no false alarm.
    #[cold]
    fn count_silence(&self, world: &mut World, mote: u32, port: Port) {
        if self.link(mote).has_heard(port) {
            world.metrics.count(mote, "neighbours reported silent", 1);
        }
    }

    #[inline(never)]
    fn time_delivery(&mut self, world: &mut World, mote: u32, port: Port, packet: Packet) {
        let Some(sender) = self.link(mote).neighbour(port) else { return };
        let sent = &mut self.under_way[usize::from(sender)];
        if let Some(index) =
            sent.iter().position(|(to, other, _)| u32::from(*to) == mote && **other == *packet)
        {
            world.handed_over(mote, sent.remove(index).2);
        }
    }
}

impl<M: MacLayer, C: Channel> Medium for Stacks<M, C> {
    fn boot(&mut self, world: &mut World, mote: u32) {
        self.last_progress = world.now();
        let (channel, radio) = (&mut self.shared.channel, world.profile(mote).radio);
        channel.set_power(mote, radio.power);
        channel.set_channel(world, mote, radio.channel);
        channel.set_on(world, mote, true);
        self.visit(world, mote, |stack, host| stack.enter(host).boot().booted());
        if self.is_hopeless {
            world.assumption_broken(&format!("a message gets through within {MOST_TRIES} tries"));
        }
        if self.opens_ports {
            for port in 0..world.layout.peers(mote).len() {
                self.connect(world, mote, world.layout.peers(mote)[port].mote as Address);
            }
        }
    }

    fn crash(&mut self, world: &mut World, mote: u32) {
        self.stacks[mote as usize] = Default::default();
        self.under_way[mote as usize].clear();
        self.shared.reports.done.retain(|done| done.0 != mote);
        self.shared.verbatim.take_if(|(sender, _)| *sender == mote);
        self.shared.channel.crash(world, mote);
    }

    fn links_changed(&mut self, world: &mut World) {
        self.last_progress = world.now();
        let channel = &mut self.shared.channel;
        let every_link = || {
            world
                .layout
                .motes()
                .flat_map(|from| channel.earshot(from).map(move |to| (from, to)))
                .collect()
        };
        for (from, to) in self.changes.update(&world.links).unwrap_or_else(every_link) {
            let alteration = Changes::of(world, from, to);
            channel.alter(world, from, to, alteration);
        }
    }

    #[inline]
    fn event(&mut self, world: &mut World, mote: u32, tag: u64) {
        match Tag::from(tag) {
            Tag::Step(step) => self.step(world, mote, step),
            Tag::MacAlarm if self.stacks[mote as usize].1.mac.rings(world) => {
                self.visit(world, mote, |stack, host| stack.enter(host).mac_alarm().rang());
            }
            Tag::LinkAlarm if self.stacks[mote as usize].1.link.rings(world) => {
                self.visit(world, mote, |stack, host| stack.enter(host).alarm().woke());
            }
            Tag::MacAlarm | Tag::LinkAlarm => {}
        }
    }

    fn next_upcall(&mut self, world: &mut World, packet: &mut Packet) -> Option<(u32, Upcall)> {
        let Shared { upcalls, reports, .. } = &self.shared;
        let is_idle = upcalls.is_empty() & self.busy.is_empty() & reports.done.is_empty();
        if is_idle & world.hearers.is_empty() {
            return None;
        }
        self.work_until_upcall(world, packet)
    }

    fn command(&mut self, world: &mut World, mote: u32, command: Command) {
        self.last_progress = world.now();
        match command {
            Command::Send { port, packet } => {
                if world.counts_late_messages() {
                    let entry = self.link(mote).neighbour(port).map(|to| (to, packet, world.now()));
                    self.under_way[mote as usize].extend(entry);
                }
                self.visit(world, mote, |stack, host| stack.enter(host).link().send(port, packet));
            }
            Command::Reserve { backlog, burst } => {
                self.visit(world, mote, |stack, host| {
                    stack.enter(host).link().reserve(backlog, burst)
                });
                self.sizes = self.sizes.grown_for(self.link(mote));
            }
            Command::Route { from, to } => {
                self.visit(world, mote, |stack, host| stack.enter(host).link().route(from, to));
            }
            Command::Disconnect { port } => {
                let neighbour = self.link(mote).neighbour(port);
                self.under_way[mote as usize].retain(|(to, ..)| Some(*to) != neighbour);
                self.visit(world, mote, |stack, host| {
                    stack.enter(host).connections().disconnect(port)
                });
            }
            Command::Flush => {
                self.under_way[mote as usize].clear();
                self.visit(world, mote, |stack, host| stack.enter(host).connections().flush());
            }
            Command::SetContenders(motes) => {
                self.visit(world, mote, |stack, host| {
                    stack.enter(host).connections().set_contenders(motes)
                });
            }
            Command::SetChannel(channel) if phy::CHANNELS.contains(&channel) => {
                self.shared.channel.set_channel(world, mote, channel)
            }
            Command::SetChannel(_) => {
                world.assumption_broken("a radio's channel lies from 11 to 26")
            }
            Command::SetPower(dbm) => self.shared.channel.set_power(mote, dbm),
            Command::KeepOnUntil(time) => {
                self.visit(world, mote, |stack, host| {
                    stack.enter(host).packets().keep_on_until(time)
                });
            }
            Command::SetOn(is_on) if is_on == self.shared.channel.is_on(mote) => {}
            Command::SetOn(is_on) => {
                world.record(mote, |_| What::Radio(is_on));
                self.shared.channel.set_on(world, mote, is_on);
            }
        }
    }

    fn send_packet(
        &mut self,
        world: &mut World,
        mote: u32,
        to: Address,
        packet: Packet,
    ) -> Result<(), Refusal> {
        self.last_progress = world.now();
        self.shared.channel.expect_send(mote);
        self.visit(world, mote, |stack, host| stack.enter(host).packets().send(to, packet))
    }

    fn connect(&mut self, world: &mut World, mote: u32, neighbour: Address) -> Option<Port> {
        let port = self
            .visit(world, mote, |stack, host| stack.enter(host).connections().connect(neighbour));
        self.sizes = self.sizes.grown_for(self.link(mote));
        port
    }

    fn is_stalled(&self, world: &World) -> bool {
        world.now() - self.last_progress > self.stall_time
    }

    fn usage(&self, now: Micros, mote: u32) -> Usage {
        self.shared.channel.usage(now, mote)
    }

    fn currents(&self) -> &Currents {
        self.shared.channel.currents()
    }

    fn capture(&mut self, path: &Path) -> Result<(), Error> {
        self.shared.channel.counters().capture = Some(Capture::create(path)?);
        Ok(())
    }

    fn tap(&mut self) -> Option<&mut dyn Tap> {
        C::IS_RADIO.then_some(self)
    }

    fn finish(&mut self, outcome: &mut Outcome) -> Result<(), Error> {
        if C::IS_RADIO {
            outcome.build_with = self.sizes.beyond_default();
        }
        self.shared.channel.counters().finish(outcome)
    }
}

impl<M: MacLayer, C: Channel> Tap for Stacks<M, C> {
    fn take_frames(&mut self) -> Vec<Vec<u8>> {
        self.shared.channel.counters().recording.replace(Vec::new()).unwrap_or_default()
    }

    fn transmit(&mut self, world: &mut World, mote: u32, frame: &[u8]) -> Result<(), Refusal> {
        let packet = Packet::new(&[STAND_IN]).filter(|_| frame.len() <= MAX_FRAME);
        let packet = packet.ok_or(Refusal::Size)?;
        self.shared.verbatim = Some((mote, FrameBuffer::of(frame)));
        self.send_packet(world, mote, BROADCAST, packet)
    }

    fn is_transmitting(&self) -> bool {
        self.shared.verbatim.is_some()
    }

    fn erase(&mut self, mote: u32) {
        self.shared.vaults.iter_mut().for_each(|vaults| vaults.reserved[mote as usize] = 0);
    }
}
