//! A ring on any network.
//!
//! Where the network is no ring, the ring is a tour round a spanning tree. The tour passes a mote
//! once for each of its tree links; the mote competes at one of those visits and relays at the others.

use core::marker::PhantomData;

use super::{Candidate, Election, ElectionState, Protocol};
use crate::prelude::*;

/// A direction of travel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Way {
    /// The way of a one-way ring.
    Forward,
    /// Against it.
    Backward,
}

impl Way {
    /// Forward, and then backward.
    pub const BOTH: [Self; 2] = [Self::Forward, Self::Backward];

    /// The other direction.
    #[inline]
    pub fn reverse(self) -> Self {
        if self == Self::Forward { Self::Backward } else { Self::Forward }
    }

    #[inline]
    fn among(self, ports: RingPorts) -> Port {
        if self == Self::Forward { ports.forward } else { ports.backward }
    }
}

/// Typed messages to and from the next mote each way round a ring.
#[interface]
pub trait Ring<M: Message> {
    /// Sends to the next mote in a direction.
    #[command]
    fn send(way: Way, message: M);
    /// Makes this mote the leader, and tells all others. Does nothing if it has decided before.
    #[command]
    fn win();
    /// Tells every mote, this one included, that the mote with this id leads.
    #[command]
    fn announce(leader: Id);
    /// A message that was travelling `way` has arrived.
    #[event]
    fn receive(way: Way, message: M);
}

/// The ports of an algorithm for rings. It lists those that it needs.
#[signature(uses(
    me: Candidate,
    ring: Ring<M>,
    network: Network,
    provision: Provision,
    random: Random,
    log: Log,
    alarm: Alarm,
))]
pub struct RingAlgorithm<M: Protocol>;

/// The result of an election, on its way round the ring.
#[message(kind = 128)]
pub enum Announcement {
    /// From the leader itself, whose id is only a label here.
    Winner(Id),
    /// From another mote, so the leader must recognize its id.
    Leader(Id),
}

/// Makes a message type known to the check of kind numbers and to traces.
#[interface]
pub trait Carries<M: Message> {}

/// The last byte of a packet on the ring: its direction, and its traffic for the count of hops.
#[derive(Clone, Copy)]
struct Trailer(u8);

impl Trailer {
    #[inline]
    fn new(way: Way, traffic: Traffic) -> Self {
        Self((traffic as u8) << 1 | way as u8)
    }

    #[inline(always)]
    fn after(self, message: impl Message) -> Packet {
        let mut packet = message.to_packet();
        packet.push(&self.0);
        packet
    }

    #[inline]
    fn way(self) -> Way {
        if self.0 & 1 == 0 { Way::Forward } else { Way::Backward }
    }

    #[inline]
    fn traffic(self) -> Traffic {
        Traffic::ALL[usize::from(self.0 >> 1 & 3)]
    }
}

/// Carries an algorithm's messages round the ring, counts them, and passes on the announcement.
#[state]
pub struct RingLinks<M> {
    ports: Option<RingPorts>,
    announced: bool,
    /// A mote that is alone is its own neighbour.
    to_itself: Bounded<Packet, 4>,
    message: PhantomData<M>,
}

#[component(
    provides(ring: Ring<M>),
    uses(me: Candidate, link: Link, network: Network, probe: Probe, announcements: Carries<Announcement>),
)]
impl<M: Protocol> RingLinks<M> {
    #[event(me)]
    fn reset(&mut self) {
        *self = Self { ports: self.network().ring(), ..Self::default() };
        // On a virtual ring, both directions share each direction of a link.
        let directions = if M::ONE_WAY || self.is_real_ring() { 1 } else { 2 };
        self.link().reserve(M::backlog(self.network().queue_bound()) * directions, M::BURST);
        if M::ONE_WAY {
            for port in 0..self.network().ports() {
                if let Some(turn) = self.network().turn(port) {
                    self.link().route(port, turn.forward);
                }
            }
        }
    }

    fn is_real_ring(&mut self) -> bool {
        let has_two_links = self.ports.is_some_and(|ports| ports.forward != ports.backward);
        has_two_links && self.network().longest_hop() == 1
    }

    #[command(ring)]
    #[inline(always)]
    fn send(&mut self, way: Way, message: M) {
        self.originate(way, message.traffic(), message);
    }

    #[command(ring)]
    fn win(&mut self) {
        if !self.me().has_decided() {
            let id = self.me().id();
            self.me().decide(id, true);
            self.announced = true;
            self.pass_on(Announcement::Winner(id));
        }
    }

    #[command(ring)]
    fn announce(&mut self, leader: Id) {
        self.me().learn(leader);
        self.announced = true;
        self.pass_on(Announcement::Leader(leader));
    }

    #[event(link)]
    #[inline(always)]
    fn receive(&mut self, port: Port, bytes: &[u8]) {
        let Some((message, trailer)) = Packet::split_last(bytes) else { return };
        let way = Trailer(trailer).way();
        if self.ports.is_some_and(|ports| way.reverse().among(ports) == port) {
            self.deliver(way, message);
        } else {
            self.relay(port, Trailer(trailer), bytes);
        }
    }

    #[task]
    fn receive_from_itself(&mut self) {
        let Some(packet) = self.to_itself.pop() else { return };
        self.post(Task::ReceiveFromItself);
        if let Some((message, trailer)) = Packet::split_last(&packet) {
            self.deliver(Trailer(trailer).way(), message);
        }
    }

    #[inline(always)]
    fn deliver(&mut self, way: Way, bytes: &[u8]) {
        if let Some(message) = M::from_bytes(bytes) {
            self.me().wake();
            self.ring().receive(way, message);
        } else if let Some(announcement) = Announcement::from_bytes(bytes) {
            self.hear(announcement);
        }
    }

    #[inline(never)]
    fn hear(&mut self, announcement: Announcement) {
        self.me().wake();
        match announcement {
            Announcement::Winner(leader) => self.me().decide(leader, false),
            Announcement::Leader(leader) => self.me().learn(leader),
        }
        if !self.announced {
            self.pass_on(announcement);
        }
    }

    #[inline(never)]
    fn pass_on(&mut self, announcement: Announcement) {
        self.originate(Way::Forward, Traffic::Announcement, announcement);
    }

    #[inline(always)]
    fn originate(&mut self, way: Way, traffic: Traffic, message: impl Message) {
        self.probe().sent(traffic);
        // Each branch has a packet of its own, so that the usual one can stay in registers.
        let trailer = Trailer::new(way, traffic);
        let Some(ports) = self.ports else { return self.send_to_itself(trailer.after(message)) };
        self.probe().hopped(traffic);
        self.link().send(way.among(ports), trailer.after(message));
    }

    #[inline(never)]
    fn relay(&mut self, from: Port, trailer: Trailer, bytes: &[u8]) {
        if let (Some(turn), Some(packet)) = (self.network().turn(from), Packet::new(bytes)) {
            self.probe().hopped(trailer.traffic());
            self.link().send(trailer.way().among(turn), packet);
        }
    }

    #[cold]
    fn send_to_itself(&mut self, packet: Packet) {
        if self.to_itself.push(packet).is_err() {
            self.probe()
                .assumption_broken("a lone mote has at most 4 messages on their way to itself");
        }
        self.post(Task::ReceiveFromItself);
    }
}

configuration! {
    /// The election that the algorithm `A`, with its messages `M`, makes on a real or virtual ring.
    pub struct OnRing<A: Is<RingAlgorithm<M>>, M: Protocol> is Election {
        algorithm: A,
        state: ElectionState,
        links: RingLinks<M>,
    }
    self.election -> state.election;
    links.me, algorithm.me -> state.me;
    algorithm.ring -> links.ring;
    links.network, algorithm.network -> self.network;
    links.link -> self.link;
    links.probe -> self.probe;
    algorithm.provision -> self.provision;
    algorithm.random -> self.random;
    algorithm.log -> self.log;
    algorithm.alarm -> self.alarm;
}
