//! Reliable first-in first-out links over packets that may be lost, copied or reordered.
//!
//! Each port has one message under way, and repeats it until the *link* at the far end has handed
//! it over and says so. A MAC ack proves too little: it names no mote, and it comes before anyone
//! knows whether there is room. So the link asks for none, and a message costs two frames.

mod pacer;

use self::pacer::Pacer;
use super::directory::Directory;
use super::peer::{Outgoing, Peer, Segment, Waiting};
use super::timer_queue::TimerQueue;
use crate::model::{BOARD_PORTS, BOARD_QUEUE, MAX_PORTS};
use crate::prelude::*;

/// The kind of the link's own packets.
pub const LINK_KIND: u8 = Segment::KIND;
/// The key of the parameter `queue` in a profile.
const QUEUE_KEY: u32 = ReliableLink::DESCRIPTION.parameters[0].key;

/// The learned retry limit is this many times the tries that a message has needed.
const SAFETY_FACTOR: u32 = 8;
/// That limit decays by one part in this many with each message that needs fewer. Bursts of
/// loss may be many messages apart.
const DECAY: u32 = 256;

/// The reliable link. Its ports start closed, and open in the order of `connect`, from 0.
///
/// It hands over one message per event or task, so that the handler's sends count before the next.
#[state]
pub struct ReliableLink {
    peers: PerPort<Peer>,
    directory: Directory,
    open: Port,
    /// When each port's first message is next sent.
    tries: TimerQueue,
    /// Since when each port has owed a reply. Replies go before tries.
    replies: TimerQueue,
    pacer: Pacer,
    /// The port whose packet is with the layer below, and what that packet is.
    sending: Option<(Port, Outgoing)>,
    /// The retry limit that recent messages suggest. It counts where it exceeds that of the profile.
    learned_limit: u32,
    /// How many motes share the channel, once the app has counted them.
    contenders: Option<u16>,
    /// How many messages each queue is to hold, and how many the app has reserved.
    capacity: u32,
    reserved: u32,
    burst: u32,
    /// How many queues lack room for a burst.
    crowded: Port,
    /// How many ports hold a message.
    holding: Port,
    /// Where the search for a held message goes on, so that ports take turns.
    next_held: Port,
}

impl ReliableLink {
    /// Where a port leads, if it is open.
    #[inline]
    pub fn neighbour(&self, port: Port) -> Option<Address> {
        self.peers.get(usize::from(port))?.address
    }

    /// Whether anything has come over a port. Until then, its far end may not have booted or connected.
    pub fn has_heard(&self, port: Port) -> bool {
        self.peers.get(usize::from(port)).is_some_and(|peer| peer.was_heard)
    }

    /// How many ports are open.
    #[inline]
    pub fn open_ports(&self) -> Port {
        self.open
    }

    /// How long its queues are, or must be if the app needs more.
    pub fn queue_size(&self) -> u32 {
        self.capacity.max(self.reserved)
    }
}

#[component(
    provides(link: Link, connections: Connections),
    uses(packets: Packets, provision: Provision, alarm: Alarm, random: Random, probe: Probe),
    parameters(
        /// The most messages that may wait for one neighbour. Unless it is given, an app that needs more gets more
        queue: u32 = BOARD_QUEUE as u32,
    ),
)]
impl ReliableLink {
    #[command(connections)]
    fn capacity(&mut self) -> Port {
        self.provision().profile().ports.min(MAX_PORTS as Port)
    }

    #[command(connections)]
    fn connect(&mut self, neighbour: Address) -> Option<Port> {
        if let Some(port) = self.directory.port(neighbour) {
            return Some(port).filter(|_| neighbour != BROADCAST);
        }
        if self.open == self.peers.ports().end {
            // The emulator's tables take only the memory that is used.
            let wanted = self.open.saturating_mul(2).max(BOARD_PORTS as Port);
            let ports = wanted.min(self.provision().profile().ports).min(MAX_PORTS as Port);
            self.peers.grow(ports);
            self.directory.grow(ports);
            self.tries.grow(ports);
            self.replies.grow(ports);
        }
        let port = self.directory.port(BROADCAST)?;
        self.directory.assign(port, BROADCAST, neighbour);
        self.open += 1;
        let number = self.random().below(u32::MAX);
        self.peers[port] = Peer { address: Some(neighbour), number, ..Peer::default() };
        self.size_queue(port);
        Some(port)
    }

    #[command(connections)]
    fn disconnect(&mut self, port: Port) {
        let Some(address) = self.neighbour(port) else { return };
        self.directory.assign(port, address, BROADCAST);
        self.open -= 1;
        self.shorten(port, 0);
        self.holding -= Port::from(self.peers[port].held.is_some());
        self.peers[port] = Peer::default();
        self.tries.set(port, NEVER);
        self.replies.set(port, NEVER);
    }

    #[command(connections)]
    fn flush(&mut self) {
        for port in self.peers.ports() {
            self.shorten(port, usize::from(self.peers[port].tries > 0));
        }
    }

    #[command(connections)]
    fn set_contenders(&mut self, motes: u16) {
        self.contenders = Some(motes);
    }

    #[command(link)]
    fn reserve(&mut self, backlog: u32, burst: u32) {
        // A message that has arrived keeps its place until its ack comes.
        self.reserved = backlog.saturating_add(burst.max(1));
        self.burst = burst;
        self.crowded = 0;
        for port in self.peers.ports() {
            self.peers[port].route = None;
            self.size_queue(port);
            self.crowded += Port::from(self.is_crowded(port));
        }
        self.look_for_room();
    }

    #[command(link)]
    fn route(&mut self, from: Port, to: Port) {
        if self.neighbour(from).is_some() && (to == NOWHERE || self.neighbour(to).is_some()) {
            self.peers[from].route = Some(to);
        }
    }

    #[command(link)]
    fn send(&mut self, port: Port, packet: Packet) {
        if self.neighbour(port).is_none() {
            return;
        }
        let Some(message) = Waiting::new(&packet) else {
            return self.probe().assumption_broken("a message fits in a link's packet");
        };
        let (was_crowded, queue) = (self.is_crowded(port), &mut self.peers[port].queue);
        let was_empty = queue.is_empty();
        if message.is_upkeep() && queue.contains(&message) {
            return;
        } else if queue.push(message).is_err() {
            return self.probe().assumption_broken("a link's queue has room");
        }
        if self.is_crowded(port) {
            self.peers[port].remove_superseded();
        }
        self.crowded += Port::from(self.is_crowded(port) && !was_crowded);
        if was_empty {
            self.try_at(port, self.alarm().now());
        }
    }

    fn size_queue(&mut self, port: Port) {
        let is_given = self.provision().profile().parameters.get(QUEUE_KEY).is_some();
        self.capacity = if is_given { self.queue() } else { self.queue().max(self.reserved) };
        // A board's queue may be shorter than this. That is reported only if it does harm.
        let capacity = self.capacity;
        self.peers[port].queue.set_capacity(capacity).ok();
    }

    fn is_crowded(&self, port: Port) -> bool {
        self.peers[port].is_crowded(self.burst)
    }

    fn has_room_for(&self, port: Port) -> bool {
        match self.peers[port].route {
            Some(NOWHERE) => false,
            Some(onward) => !self.is_crowded(onward),
            None => self.crowded == 0,
        }
    }

    fn shorten(&mut self, port: Port, length: usize) {
        self.take_from(port, |peer| peer.queue.truncate(length));
    }

    /// Lets `take` remove messages from a port's queue.
    fn take_from(&mut self, port: Port, take: impl FnOnce(&mut Peer)) {
        let was_crowded = self.is_crowded(port);
        take(&mut self.peers[port]);
        if was_crowded && !self.is_crowded(port) {
            self.crowded -= 1;
            self.look_for_room();
        }
        if self.peers[port].queue.is_empty() {
            self.tries.set(port, NEVER);
        }
    }

    fn try_at(&mut self, port: Port, time: Micros) {
        if !self.peers[port].queue.is_empty() {
            self.tries.set(port, time);
            self.post(Task::SendNext);
        }
    }

    #[event(alarm)]
    fn woke(&mut self) {
        if self.sending.is_none() && self.tries.first().is_some() {
            self.post(Task::SendNext);
        }
    }

    /// A task, so that an answer to a message can carry its ack.
    #[task]
    fn send_next(&mut self) {
        if self.sending.is_some() {
            return;
        }
        let now = self.alarm().now();
        let first_try = self.tries.first().map(|(port, due)| (port, due.max(self.pacer.next_turn)));
        let Some((port, due)) = self.replies.first().or(first_try) else { return };
        if due > now {
            return self.alarm().wake_by(due);
        }
        let is_due = self.tries.due(port) <= now;
        let Some(address) = self.neighbour(port) else { return };
        let Some((packet, outgoing)) = self.peers[port].next_packet(is_due) else { return };
        self.replies.set(port, NEVER);
        if outgoing != Outgoing::Reply {
            self.tries.set(port, NEVER);
        }
        self.sending = Some((port, outgoing));
        if let Err(error) = self.packets().send(address, packet) {
            self.finish(Err(error));
        }
        let limit = self.retry_limit();
        let peer = &mut self.peers[port];
        if peer.unanswered >= limit && outgoing != Outgoing::Reply && !peer.is_silent {
            peer.is_silent = true;
            self.connections().silent(port);
        }
    }

    #[event(packets)]
    fn send_done(&mut self, kind: u8, result: Result<(), Error>) {
        if kind == LINK_KIND {
            self.finish(result);
        }
    }

    /// Plans the next try of a message that has just been sent, in case no answer comes.
    fn finish(&mut self, result: Result<(), Error>) {
        let Some((port, outgoing)) = self.sending.take() else { return };
        self.post(Task::SendNext);
        let tries = self.peers[port].tries;
        if outgoing == Outgoing::Reply || tries == 0 {
            return;
        }
        // A try that never got on the air says nothing about the neighbour.
        let was_on_air = matches!(result, Ok(()) | Err(Error::NoAck));
        let unanswered = &mut self.peers[port].unanswered;
        *unanswered = unanswered.saturating_add(was_on_air.into());
        let (now, told) = (self.alarm().now(), self.provision().profile().retries);
        let retries = self.contenders.map_or(told, |motes| told.among(motes.into()));
        let mac_gave_up = matches!(result, Err(Error::Busy | Error::NoAck));
        let timed_out = now.saturating_add(if mac_gave_up { 1 } else { retries.timeout });
        if retries.shares_channel() && outgoing == Outgoing::Try {
            let window = self.pacer.tried(port, tries, now, &retries);
            self.pacer.next_turn = self.at_random(timed_out, window);
        }
        let pause = retries.pause(tries.saturating_sub(self.retry_limit()));
        let again = self.at_random(timed_out.saturating_add(pause), retries.spread(tries));
        self.try_at(port, again);
    }

    fn at_random(&mut self, earliest: Micros, spread: u32) -> Micros {
        earliest.saturating_add(self.random().below(spread).into())
    }

    fn retry_limit(&mut self) -> u32 {
        self.provision().profile().retries.limit.max(self.learned_limit)
    }

    #[event(packets)]
    #[inline]
    fn receive(&mut self, from: Origin, bytes: &[u8]) {
        if let Some((segment, message)) = Segment::split_first(bytes) {
            self.receive_segment(from.address, segment, message);
        }
    }

    #[inline(never)]
    fn receive_segment(&mut self, from: Address, segment: Segment, message: &[u8]) {
        let Some(port) = self.directory.port(from).filter(|_| from != BROADCAST) else { return };
        self.peers[port].was_heard = true;
        match segment {
            Segment::Data(number) => self.receive_data(port, number, message),
            Segment::DataAndAck(number, acked) => {
                self.acknowledged(port, acked);
                self.receive_data(port, number, message);
            }
            Segment::Ack(number) => self.acknowledged(port, number),
            Segment::Held(number) if self.peers[port].awaits(number) => self.held_up(port),
            Segment::Held(_) => {}
        }
    }

    /// The neighbour holds a message for want of room. Short queues cause that now and then, but a wait that lasts for
    /// the whole retry limit is a deadlock.
    fn held_up(&mut self, port: Port) {
        let is_short = self.peers[port].queue.capacity() < self.reserved;
        if is_short && self.peers[port].tries >= self.retry_limit() {
            self.probe().assumption_broken("a link's queue is as long as the app needs");
        }
        self.answered(port);
    }

    /// The neighbour has the first message, whether or not it has had room for it.
    fn answered(&mut self, port: Port) {
        // Tries past the limit may have met an outage, which is no measure of the link.
        let needed = self.retry_limit().min(self.peers[port].unanswered);
        let remembered = self.learned_limit - self.learned_limit.div_ceil(DECAY);
        self.learned_limit = remembered.max(needed.saturating_mul(SAFETY_FACTOR));
        (self.peers[port].unanswered, self.peers[port].is_silent) = (0, false);
        if let Some(window) = self.pacer.answered(port) {
            self.pacer.next_turn = self.at_random(self.alarm().now(), window);
            self.post(Task::SendNext);
        }
    }

    fn acknowledged(&mut self, port: Port, number: u32) {
        if self.peers[port].awaits(number) {
            self.answered(port);
            self.take_from(port, |peer| {
                peer.queue.pop();
                (peer.number, peer.tries) = (number.wrapping_add(1), 0);
            });
            self.try_at(port, self.alarm().now());
        }
    }

    fn receive_data(&mut self, port: Port, number: u32, message: &[u8]) {
        if self.peers[port].seen.contains(number) {
            return self.reply(port, Segment::Ack(number));
        }
        let waiting = self.peers[port].held.map(|(number, _)| number);
        match waiting {
            Some(held) if held == number => self.reply(port, Segment::Held(number)),
            None if self.has_room_for(port) => self.hand_over(port, number, message),
            earlier => {
                let message = Packet::new(message).as_ref().and_then(Waiting::new);
                self.peers[port].held = message.map(|message| (number, message));
                self.holding += Port::from(self.peers[port].held.is_some());
                self.holding -= Port::from(earlier.is_some());
            }
        }
    }

    fn reply(&mut self, port: Port, reply: Segment) {
        if self.peers[port].reply.replace(reply).is_none() {
            self.replies.set(port, self.alarm().now());
        }
        self.post(Task::SendNext);
    }

    fn hand_over(&mut self, port: Port, number: u32, message: &[u8]) {
        let peer = &mut self.peers[port];
        peer.seen.insert(number);
        // A message is a sign of life. If the sender still does not answer, that is reported anew.
        if core::mem::take(&mut peer.is_silent) {
            (peer.tries, peer.unanswered) = (peer.tries.min(1), 0);
        }
        self.reply(port, Segment::Ack(number));
        self.link().receive(port, message);
    }

    fn look_for_room(&mut self) {
        if self.holding > 0 {
            self.post(Task::Release);
        }
    }

    #[task]
    fn release(&mut self) {
        for port in (self.next_held..self.peers.ports().end).chain(0..self.next_held) {
            if let (Some((number, message)), true) =
                (self.peers[port].held, self.has_room_for(port))
            {
                self.peers[port].held = None;
                self.holding -= 1;
                self.next_held = port + 1;
                self.look_for_room();
                return self.hand_over(port, number, &message);
            }
        }
    }
}
