//! Each epoch finds out afresh what an election may assume, by building a spanning tree.
//!
//! A wave spans the tree and its echo counts the motes; of rival waves the newest wins. The root
//! sends its findings down, hears that all are ready, and starts the election. Then it hears when
//! all have a result. The election runs on the epoch's links, and its messages carry the epoch.

use super::epoch::Epoch;
use super::interfaces::{Epochs, Membership, Neighbourhood, Stage};
use super::members::Members;
use super::{decode, encode};
use crate::elections::Carries;
use crate::model::BOARD_PORTS;
use crate::prelude::*;

/// What can share a queue with an election's messages: a ping, a pong, `Progress` and `Done`.
const UPKEEP: u32 = 4;

#[message]
struct Extent {
    motes: u32,
    height: u32,
}

#[message]
enum Step {
    Wave,
    Echo(Extent),
    Go(Extent),
    Ready,
    Done,
    /// To a neighbour that the sender's epoch has left out.
    Meet,
    /// Some mote below the receiver is still at work.
    Progress,
    /// Without a tree, to a neighbour that the election has left out: the sender's leader.
    Follows(Id),
    /// To a neighbour whose wave has come again: the sender is in the tree, and is not its child.
    Passed,
}

#[message(kind = 212, attributes = Attributes::UPKEEP)]
pub struct Upkeep(Epoch, Step);

/// `FIRST` is the number of the first epoch.
#[state]
pub struct SpanningTree<const FIRST: u32> {
    id: Id,
    epoch: Option<Epoch>,
    stage: Stage,
    members: Members,
    extent: Extent,
    /// The most motes that an election has run among. Queues never shrink, since messages may wait there.
    most_motes: u32,
    /// The answers that the stage still needs.
    awaited: u32,
    /// The result of the epoch's election.
    leader: Option<Id>,
    /// Whether it has taken part in an election before.
    has_elected: bool,
    /// Without a tree, a neighbour may start the election first. Its first message waits here, and
    /// the others in its own queue.
    early: Queue<(Port, Packet), BOARD_PORTS>,
}

impl<const FIRST: u32> SpanningTree<FIRST> {
    fn is_electing(&self) -> bool {
        matches!(self.stage, Stage::Electing | Stage::Done)
    }

    fn is_treeless(&self) -> bool {
        self.epoch == Some(Epoch::TREELESS)
    }

    /// The epoch, once its election may run.
    fn electing_epoch(&self) -> Option<Epoch> {
        self.epoch.filter(|_| self.is_electing())
    }

    fn is_behind(&self, epoch: Epoch) -> bool {
        self.epoch.is_none_or(|own| epoch.is_newer_than(own))
    }

    /// The link's port for a message of the election, and the message with the epoch after it.
    fn encapsulate(&mut self, number: Port, mut packet: Packet) -> Option<(Port, Packet)> {
        packet.push(&self.electing_epoch()?);
        Some((self.members.member(number).port, packet))
    }

    /// The sender and the message, if it is for the election of this epoch.
    fn decapsulate<'a>(&self, port: Port, bytes: &'a [u8]) -> Option<(Port, &'a [u8])> {
        let (message, epoch) = Packet::split_last(bytes)?;
        (self.electing_epoch()? == epoch).then_some((self.members.number(port)?, message))
    }

    /// Enters the next stage, and gives the step that reports the last one to the parent.
    fn advance(&mut self) -> Step {
        let (stage, step) = match self.stage {
            Stage::Spanning => (Stage::Spanned, Step::Echo(self.extent)),
            Stage::Preparing => (Stage::Electing, Step::Ready),
            _ => (Stage::Done, Step::Done),
        };
        (self.stage, self.awaited) = (stage, 1 + self.members.children());
        step
    }
}

#[component(
    provides(epochs: Epochs, membership: Membership, network: Network, upper: Link),
    uses(
        neighbourhood: Neighbourhood,
        link: Link,
        provision: Provision,
        probe: Probe,
        upkeep: Carries<Upkeep>,
    ),
)]
impl<const FIRST: u32> SpanningTree<FIRST> {
    #[command(epochs)]
    fn init(&mut self, id: Id) {
        self.id = id;
        self.withdraw();
    }

    #[command(epochs)]
    fn begin(&mut self) {
        let number = if let Some(last) = self.epoch { last.number.wrapping_add(1) } else { FIRST };
        self.probe().tally("epochs begun");
        self.join(Epoch { number, root: self.provision().address() }, None);
    }

    #[command(epochs)]
    #[inline(never)]
    fn begin_without_tree(&mut self) {
        for port in 0..self.neighbourhood().capacity() {
            // Both ends must agree on whether a link is part of it.
            if !self.neighbourhood().is_late(port) {
                self.add(port);
            }
        }
        let bound = self.provision().size_bound();
        (self.epoch, self.stage) = (Some(Epoch::TREELESS), Stage::Electing);
        self.has_elected = true;
        (self.extent, self.most_motes) = (Extent { motes: bound, height: bound }, bound);
        // Reserving releases the messages that `keep_early` held up, even if the election reserves nothing.
        self.link().reserve(0, UPKEEP);
        self.epochs().reset();
        while let Some((port, packet)) = self.early.pop() {
            self.deliver(port, &packet);
        }
        self.meet_all();
    }

    #[command(epochs)]
    fn current(&mut self) -> Option<Epoch> {
        self.epoch
    }

    #[command(epochs)]
    fn stage(&mut self) -> Stage {
        self.stage
    }

    #[command(epochs)]
    fn is_root(&mut self) -> bool {
        self.members.parent.is_none()
    }

    #[command(epochs)]
    fn report_progress(&mut self) {
        if let Some(parent) = self.members.parent_port() {
            self.tell(parent, Step::Progress);
        }
    }

    #[command(epochs)]
    fn conclude(&mut self, leader: Id) {
        let is_first = self.leader.replace(leader).is_none();
        if self.is_treeless() {
            self.meet_all();
        } else if is_first && self.stage == Stage::Electing && !self.is_cold() {
            // On a cold start no period follows, so the root need not know.
            self.count_answer();
        }
    }

    #[command(membership)]
    fn spanned(&mut self) -> Option<Epoch> {
        if self.is_treeless() {
            return self.leader.map(|number| Epoch { number, ..Epoch::TREELESS });
        }
        self.electing_epoch()
    }

    #[command(membership)]
    fn is_left_out_of(&mut self, epoch: Option<Epoch>) -> bool {
        let (Some(own), Some(epoch)) = (self.epoch, epoch) else { return false };
        !self.is_treeless() && (epoch.is_newer_than(own) || own != epoch && self.is_electing())
    }

    #[command(membership)]
    fn awaits_result(&mut self) -> bool {
        self.epoch.is_some() && self.leader.is_none()
    }

    #[command(membership)]
    fn repeat_wave(&mut self) {
        for number in 0..self.members.count() {
            let member = *self.members.member(number);
            let is_awaited = !member.has_answered && self.members.parent != Some(number);
            if self.stage == Stage::Spanning && is_awaited {
                self.tell(member.port, Step::Wave);
            }
        }
    }

    #[command(membership)]
    fn is_in_tree(&mut self, port: Port) -> Option<bool> {
        Some(self.members.is_in_tree(self.members.number(port)?))
    }

    #[event(neighbourhood)]
    fn searched(&mut self) {
        if self.stage == Stage::Spanning {
            self.count_answer();
        }
    }

    #[event(neighbourhood)]
    #[inline(never)]
    fn changed(&mut self, port: Port) {
        match self.members.number(port) {
            // A tree that is still growing can do without a link that it does not use.
            Some(number) if self.stage == Stage::Spanning && !self.members.is_in_tree(number) => {
                if !self.members.remove(number).has_answered {
                    self.count_answer();
                }
                return;
            }
            Some(_) => self.withdraw(),
            None => {}
        }
        match self.stage {
            Stage::Void => self.epochs().outdated(),
            Stage::Spanning => self.extend_wave(port),
            Stage::Electing | Stage::Done => self.meet(port),
            Stage::Spanned | Stage::Preparing => {
                if self.needs_complete_graph() {
                    self.meet(port);
                }
            }
        }
    }

    #[event(link)]
    #[inline(never)]
    fn receive(&mut self, port: Port, bytes: &[u8]) {
        let upkeep = decode(bytes);
        self.epochs().progressed(matches!(upkeep, Some(Upkeep(_, Step::Progress))));
        let Some(Upkeep(epoch, step)) = upkeep else { return self.deliver(port, bytes) };
        let is_newer = self.is_behind(epoch);
        match (step, self.members.number(port)) {
            (Step::Follows(leader), _) => self.compare(leader),
            // The sender has lost this link and made it again, and its election runs without it.
            (Step::Meet, Some(_)) if self.epoch == Some(epoch) && self.is_cold() => {
                self.epochs().outdated()
            }
            // A late wave has led this mote into a tree that was finished without it.
            (Step::Meet, Some(number))
                if self.epoch == Some(epoch) && self.members.parent == Some(number) =>
            {
                self.epochs().outdated()
            }
            (_, Some(number)) if self.epoch == Some(epoch) => self.take_step(number, step),
            (Step::Wave, _) if is_newer => self.join(epoch, Some(port)),
            (Step::Wave, None) if self.epoch == Some(epoch) => self.admit(port),
            (Step::Meet, _) if is_newer => {
                self.epoch = Some(epoch);
                self.withdraw();
                self.epochs().outdated();
            }
            (Step::Meet, None) if self.epoch != Some(epoch) && self.is_electing() => {
                self.epochs().outdated()
            }
            // A sender in an older epoch needs no answer: this epoch's wave, or a `Meet` once the tree stands, will
            // reach it.
            _ => {}
        }
    }

    /// Without a tree there is no epoch to compare, so different leaders are the only sign that two parts have met.
    fn compare(&mut self, leader: Id) {
        match self.leader {
            _ if self.epoch.is_some() && !self.is_treeless() => {}
            None => self.epochs().prompted(),
            Some(own) if own != leader => self.epochs().outdated(),
            Some(_) => {}
        }
    }

    fn deliver(&mut self, port: Port, bytes: &[u8]) {
        if let Some((number, message)) = self.decapsulate(port, bytes) {
            self.upper().receive(number, message);
        } else if self.is_treeless() {
            // The sender counts on a link that this mote gave up while it searched.
            self.epochs().outdated();
        } else if self.epoch.is_none()
            && self.provision().profile().cold == Some(Groundwork::Neighbours)
            && !self.keep_early(port, bytes)
        {
            self.probe().assumption_broken("messages that come before the start have room");
        }
    }

    /// Keeps a message that has come before the start, and says whether there was room.
    #[inline(never)]
    fn keep_early(&mut self, port: Port, bytes: &[u8]) -> bool {
        let ports = self.neighbourhood().capacity();
        self.early.set_capacity(ports.into()).ok();
        self.link().route(port, NOWHERE);
        Packet::new(bytes).is_some_and(|packet| self.early.push((port, packet)).is_ok())
    }

    fn take_step(&mut self, from: Port, step: Step) {
        let member = *self.members.member(from);
        match (self.stage, step) {
            // A repeated wave: the sender has remade the link, or is tired of waiting. A parent will get the echo.
            (_, Step::Wave) if self.members.parent == Some(from) => {}
            (stage, Step::Wave) if member.has_answered || stage != Stage::Spanning => {
                self.tell(member.port, Step::Passed)
            }
            (Stage::Spanning, Step::Wave | Step::Passed | Step::Echo(_))
                if !member.has_answered =>
            {
                self.members.member(from).has_answered = true;
                if let Step::Echo(Extent { motes, height }) = step {
                    self.members.member(from).is_child = true;
                    self.extent.motes = self.extent.motes.saturating_add(motes);
                    self.extent.height = self.extent.height.max(height.saturating_add(1));
                }
                self.count_answer();
            }
            (Stage::Spanned, Step::Go(extent)) if self.members.parent == Some(from) => {
                self.prepare(extent)
            }
            (Stage::Preparing, Step::Ready) | (Stage::Electing, Step::Done) if member.is_child => {
                self.count_answer()
            }
            _ => {}
        }
    }

    fn add(&mut self, port: Port) -> Option<Port> {
        let (id, address) = self.neighbourhood().neighbour(port)?;
        Some(self.members.add(port, id, address))
    }

    fn extend_wave(&mut self, port: Port) {
        if self.add(port).is_some() {
            self.awaited += 1;
            self.tell(port, Step::Wave);
        }
    }

    /// Takes in a neighbour that was found after the echo had left, and that has the same wave.
    fn admit(&mut self, port: Port) {
        if self.stage == Stage::Spanned && self.add(port).is_some() {
            self.tell(port, Step::Wave);
        }
    }

    /// Tells a new neighbour the epoch. If it has another, a new epoch must join the two at once.
    fn meet(&mut self, port: Port) {
        if self.members.number(port).is_some() || self.neighbourhood().neighbour(port).is_none() {
            return;
        }
        if self.neighbourhood().needs_all() && self.is_cold() || self.needs_complete_graph() {
            // The link cannot wait: a cold start has no later period, and a complete graph's election may hang without
            // it.
            self.epochs().outdated();
        } else if !self.is_treeless() {
            self.tell(port, Step::Meet);
        } else if let Some(leader) = self.leader {
            self.tell(port, Step::Follows(leader));
        }
    }

    #[inline(never)]
    fn meet_all(&mut self) {
        for port in 0..self.neighbourhood().capacity() {
            self.meet(port);
        }
    }

    #[inline(never)]
    fn needs_complete_graph(&mut self) -> bool {
        self.provision().profile().keeps_all_neighbours
    }

    #[inline(never)]
    fn is_cold(&mut self) -> bool {
        self.provision().profile().cold.is_some()
    }

    #[inline(never)]
    fn join(&mut self, epoch: Epoch, from: Option<Port>) {
        let has_new_number = !matches!(self.epoch, Some(own) if own.number == epoch.number);
        self.neighbourhood().flush();
        self.withdraw();
        self.epochs().joined(has_new_number);
        (self.epoch, self.stage) = (Some(epoch), Stage::Spanning);
        // The echo waits for the first search, or the tree could leave motes out.
        self.awaited = 1 + u32::from(!self.neighbourhood().has_searched());
        for port in 0..self.neighbourhood().capacity() {
            if Some(port) == from {
                self.members.parent = self.add(port);
            } else {
                self.extend_wave(port);
            }
        }
        self.count_answer();
    }

    #[inline(never)]
    fn prepare(&mut self, extent: Extent) {
        if extent.motes > self.provision().size_bound() {
            self.probe().assumption_broken("B is at least the number of motes");
        }
        if core::mem::replace(&mut self.has_elected, true) && self.is_cold() {
            self.probe().tally(super::REPEATS);
        }
        self.members.close_ring();
        (self.stage, self.extent) = (Stage::Preparing, extent);
        self.most_motes = self.most_motes.max(extent.motes);
        self.epochs().reset();
        self.awaited = 1;
        for number in 0..self.members.count() {
            let member = *self.members.member(number);
            if member.is_child {
                self.awaited += 1;
                self.tell(member.port, Step::Go(extent));
            }
        }
        self.count_answer();
    }

    /// Each stage waits for this mote itself and for some neighbours, and then tells the parent.
    #[inline(never)]
    fn count_answer(&mut self) {
        self.awaited -= 1;
        if self.awaited > 0 {
            return;
        }
        let (step, stage) = (self.advance(), self.stage);
        match self.members.parent_port() {
            Some(parent) => self.tell(parent, step),
            None if stage == Stage::Spanned => self.prepare(self.extent),
            None if stage == Stage::Electing => self.epochs().ready(),
            None => {}
        }
        if stage == Stage::Electing {
            self.neighbourhood().show_epoch();
            self.meet_all();
        }
    }

    #[inline(never)]
    fn withdraw(&mut self) {
        self.members.clear();
        (self.stage, self.extent) = (Stage::Void, Extent { motes: 1, height: 0 });
        self.leader = None;
        if !self.early.is_empty() {
            self.early.truncate(0);
            // Reserving releases the messages that `keep_early` held up.
            self.link().reserve(0, UPKEEP);
        }
        self.epochs().reset();
    }

    #[inline(never)]
    fn tell(&mut self, port: Port, step: Step) {
        if let Some(epoch) = self.epoch {
            self.probe().sent(Traffic::Upkeep);
            self.link().send(port, encode(Upkeep(epoch, step)));
        }
    }

    #[command(upper)]
    fn send(&mut self, port: Port, packet: Packet) {
        if let Some((port, packet)) = self.encapsulate(port, packet) {
            self.link().send(port, packet);
        }
    }

    #[command(upper)]
    fn reserve(&mut self, backlog: u32, burst: u32) {
        self.link().reserve(backlog, burst.max(1).saturating_add(UPKEEP));
    }

    #[command(upper)]
    fn route(&mut self, from: Port, to: Port) {
        let (from, to) = (self.members.member(from).port, self.members.member(to).port);
        self.link().route(from, to);
    }

    #[command(network)]
    fn keep_all_neighbours(&mut self) {
        self.neighbourhood().keep_all();
    }

    #[command(network)]
    fn ports(&mut self) -> Port {
        self.members.count()
    }

    #[command(network)]
    fn address(&mut self, port: Port) -> Address {
        self.members.member(port).address
    }

    #[command(network)]
    fn size(&mut self) -> u32 {
        self.extent.motes
    }

    #[command(network)]
    fn queue_bound(&mut self) -> u32 {
        self.most_motes.max(1)
    }

    #[command(network)]
    fn diameter(&mut self) -> u32 {
        self.extent.height.saturating_mul(2).min(self.extent.motes.saturating_sub(1))
    }

    #[command(network)]
    fn weight(&mut self, port: Port) -> Weight {
        Weight::new(0, self.id, self.members.member(port).id)
    }

    #[command(network)]
    fn ring(&mut self) -> Option<RingPorts> {
        self.members.ring()
    }

    #[command(network)]
    fn turn(&mut self, port: Port) -> Option<RingPorts> {
        self.members.member(port).turn
    }

    #[command(network)]
    fn longest_hop(&mut self) -> u32 {
        self.extent.height.saturating_add(1)
    }

    #[command(network)]
    fn starts_together(&mut self) -> bool {
        false
    }
}
