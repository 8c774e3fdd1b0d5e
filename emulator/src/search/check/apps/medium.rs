//! The medium under a checked mote. It notes what the mote sends, and delivers nothing by itself.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use motenet_components::model::Error as Refusal;
use motenet_components::net::{LINK_KIND, LinkStack};
use motenet_components::prelude::*;
use motenet_radio_models::{Currents, Usage};

use crate::engine::{Command, Medium, Upcall, World};
use crate::{Error, Outcome};

/// What a mote hands to the network.
#[derive(Clone, Copy)]
pub(super) enum Sent {
    Link(Port, Packet),
    Packet(Address, Packet),
}

/// An event for a mote's stack.
#[derive(Clone, Copy)]
pub(super) enum StackInput {
    /// It opens a port to each neighbour of the layout.
    Connect,
    Alarm,
    Receive(Address, Packet),
    SendDone(u8),
}

/// The network side of the one mote that is running.
#[derive(Default)]
pub(super) struct Bench {
    /// None on ideal links.
    pub(crate) stack: Option<Mote<LinkStack>>,
    pub(crate) below: Below,
}

/// What a stack reaches through its ports.
#[derive(Default)]
pub(super) struct Below {
    pub(crate) mote: u32,
    /// The stack's own, in true time.
    pub(crate) alarm: Deadline,
    pub(crate) inputs: VecDeque<StackInput>,
    pub(crate) sent: Vec<Sent>,
    pub(crate) upcalls: VecDeque<(Upcall, Packet)>,
}

/// The simulation holds one of these as its medium, and the checker another.
#[derive(Clone, Default)]
pub(super) struct SharedBench(Arc<Mutex<Bench>>);

impl SharedBench {
    pub(crate) fn lock(&self) -> MutexGuard<'_, Bench> {
        // Every step fills it anew, so a mote's panic leaves nothing behind.
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn with_stack<T>(
        &self,
        world: &mut World,
        action: impl FnOnce(&mut Mote<LinkStack>, &mut StackHost<'_>) -> T,
    ) -> Option<T> {
        let Bench { stack, below } = &mut *self.lock();
        Some(action(stack.as_mut()?, &mut StackHost { below, world }))
    }
}

impl Medium for SharedBench {
    fn next_upcall(&mut self, world: &mut World, packet: &mut Packet) -> Option<(u32, Upcall)> {
        self.with_stack(world, |stack, host| {
            loop {
                if let Some((upcall, its_packet)) = host.below.upcalls.pop_front() {
                    *packet = its_packet;
                    return Some((host.below.mote, upcall));
                } else if !stack.run_task(host) {
                    let input = host.below.inputs.pop_front()?;
                    host.feed(stack, input);
                }
            }
        })?
    }

    fn command(&mut self, world: &mut World, mote: u32, command: Command) {
        let is_done = self.with_stack(world, |stack, host| match command {
            Command::Send { port, packet } => stack.enter(host).link().send(port, packet),
            Command::Reserve { backlog, burst } => stack.enter(host).link().reserve(backlog, burst),
            Command::Route { from, to } => stack.enter(host).link().route(from, to),
            Command::Disconnect { port } => stack.enter(host).connections().disconnect(port),
            Command::Flush => stack.enter(host).connections().flush(),
            // These are all about a radio. The checker has none, and refuses an app that controls
            // one.
            Command::SetContenders(_)
            | Command::SetChannel(_)
            | Command::SetPower(_)
            | Command::SetOn(_)
            | Command::KeepOnUntil(_) => {}
        });
        if let (None, Command::Send { port, packet }) = (is_done, command) {
            let ports = world.layout.peers(mote).len();
            assert!(usize::from(port) < ports, "it sent on port {port}, which it does not have");
            assert!(port == 0 || !world.layout.is_one_way(), "it sent backward on a one-way ring");
            self.lock().below.sent.push(Sent::Link(port, packet));
        }
    }

    fn send_packet(
        &mut self,
        world: &mut World,
        _: u32,
        to: Address,
        packet: Packet,
    ) -> Result<(), Refusal> {
        self.with_stack(world, |stack, host| stack.enter(host).packets().send(to, packet))
            .unwrap_or(Err(Refusal::Fail))
    }

    fn connect(&mut self, world: &mut World, _: u32, neighbour: Address) -> Option<Port> {
        self.with_stack(world, |stack, host| stack.enter(host).connections().connect(neighbour))?
    }

    // The checker itself boots motes, crashes them and delivers their messages, so the rest does
    // nothing.

    fn boot(&mut self, _: &mut World, _: u32) {}

    fn crash(&mut self, _: &mut World, _: u32) {}

    fn links_changed(&mut self, _: &mut World) {}

    fn event(&mut self, _: &mut World, _: u32, _: u64) {}

    fn is_stalled(&self, _: &World) -> bool {
        false
    }

    fn usage(&self, _: Micros, _: u32) -> Usage {
        Usage::default()
    }

    fn currents(&self) -> &Currents {
        unreachable!("only a battery asks, and a check has none")
    }

    fn capture(&mut self, _: &Path) -> Result<(), Error> {
        Ok(())
    }

    fn finish(&mut self, _: &mut Outcome) -> Result<(), Error> {
        Ok(())
    }
}

struct StackHost<'a> {
    below: &'a mut Below,
    world: &'a mut World,
}

impl StackHost<'_> {
    fn feed(&mut self, stack: &mut Mote<LinkStack>, input: StackInput) {
        match input {
            StackInput::Connect => {
                for peer in self.world.layout.clone().peers(self.below.mote) {
                    stack.enter(self).connections().connect(peer.mote as Address);
                }
            }
            StackInput::Alarm => stack.enter(self).alarm().woke(),
            StackInput::Receive(address, packet) => {
                stack.enter(self).lower().receive(Origin { address, margin: i8::MAX }, &packet);
            }
            StackInput::SendDone(kind) => stack.enter(self).lower().send_done(kind, Ok(())),
        }
    }

    fn tell_app(&mut self, upcall: Upcall, bytes: &[u8]) {
        self.below.upcalls.extend(Packet::new(bytes).map(|packet| (upcall, packet)));
    }
}

impl PacketsProvider for StackHost<'_> {
    fn send(&mut self, to: Address, packet: Packet) -> Result<(), Refusal> {
        self.below.sent.push(Sent::Packet(to, packet));
        // As on the medium `links`, only an app's packets take time to leave.
        if packet[0] == LINK_KIND {
            self.below.inputs.push_back(StackInput::SendDone(LINK_KIND));
        }
        Ok(())
    }
}

impl Provisioned for StackHost<'_> {
    fn profile(&self) -> Profile {
        self.world.profile(self.below.mote)
    }
}

impl AlarmProvider for StackHost<'_> {
    fn now(&mut self) -> Micros {
        self.world.local_time(self.below.mote)
    }

    fn wake_by(&mut self, deadline: Micros) {
        let time = self.world.true_time(self.below.mote, deadline);
        self.below.alarm.0 = self.below.alarm.0.min(time);
    }
}

impl RandomProvider for StackHost<'_> {
    fn below(&mut self, bound: u32) -> u32 {
        if bound == 0 { 0 } else { self.world.draw(self.below.mote, bound) }
    }
}

impl ProbeProvider for StackHost<'_> {
    fn assumption_broken(&mut self, what: &'static str) {
        self.world.assumption_broken(what);
    }
}

impl PacketsUser for StackHost<'_> {
    fn send_done(&mut self, kind: u8, result: Result<(), Refusal>) {
        if kind != LINK_KIND {
            self.tell_app(Upcall::SendDone { kind, result }, &[]);
        }
    }

    fn receive(&mut self, from: Origin, bytes: &[u8]) {
        if bytes.first() != Some(&LINK_KIND) {
            self.tell_app(Upcall::Packet { from }, bytes);
        }
    }
}

impl LinkUser for StackHost<'_> {
    fn receive(&mut self, port: Port, bytes: &[u8]) {
        self.tell_app(Upcall::Link { port }, bytes);
    }
}

impl ConnectionsUser for StackHost<'_> {
    fn silent(&mut self, port: Port) {
        self.tell_app(Upcall::Silent { port }, &[]);
    }
}
