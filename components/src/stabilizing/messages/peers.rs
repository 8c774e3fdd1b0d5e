//! A mote's neighbours, and how often it speaks to them.

use crate::net::{Direction, Directory, LinkEstimate, listed_addresses};
use crate::prelude::*;
use crate::stabilizing::{Choose, Place};

/// How many unheard neighbours fit after the longest state.
const MOST_UNHEARD: usize = 8;

/// Where a mote was installed.
#[derive(Clone, Copy, Debug)]
pub struct Installation<'a> {
    /// What the rules may know of this mote.
    pub place: Place,
    /// Its radio address.
    pub address: Address,
    /// The neighbour on each port. On a ring or chain, the left one is first and the right one last.
    pub neighbours: &'a [Address],
    /// How often it sends its state.
    pub cadence: Cadence,
}

/// How often a mote sends. Pauses are random, or two hidden senders could collide every time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Cadence {
    /// The mean pause, in milliseconds.
    pub period: u32,
}

impl Cadence {
    /// After this many pauses without a word, a neighbour counts as gone. One that is seldom heard
    /// is given longer.
    pub const SILENCE_LIMIT: u8 = 40;

    /// The default on links with this longest delay, which includes many retries. No neighbour is
    /// given up in less than twice that delay, so a burst of loss does not pass for a crash.
    pub fn suited_to(link_delay: Micros) -> Self {
        Self { period: 100 }.at_least(link_delay / Micros::from(Self::SILENCE_LIMIT / 2))
    }

    /// Slow enough for a radio channel, if this mote and those around it each broadcast so many
    /// messages in a period. Radios that sleep need it free more than half of the time, since their
    /// long broadcasts destroy each other wherever senders are hidden.
    pub fn with_room_for(self, messages: u32, profile: &Profile) -> Self {
        let airtime = profile.hop_time().saturating_mul(messages.into());
        let busy = airtime.saturating_mul(profile.retries.contenders().into());
        self.at_least(if profile.wake > 0 { busy.saturating_mul(5) / 2 } else { busy })
    }

    fn at_least(self, period: Micros) -> Self {
        Self { period: u32::try_from(period / 1000).unwrap_or(u32::MAX).max(self.period) }
    }

    /// The most periodic messages that are on their way over a link at once.
    pub fn in_flight(self, link_delay: Micros) -> u32 {
        let pauses = link_delay / (Micros::from(self.pause(0)) * 1000);
        u32::try_from(pauses).unwrap_or(u32::MAX).saturating_add(1)
    }

    /// The pause for a draw below the period.
    pub(crate) fn pause(self, draw: u32) -> u32 {
        self.period.div_ceil(2).saturating_add(draw).max(1)
    }
}

/// How long a neighbour has been silent, and may be, in pauses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Silence {
    /// Since it was last heard.
    pub pauses: u16,
    /// After so many it counts as gone.
    pub limit: u16,
}

impl Silence {
    /// Whether the neighbour counts as gone.
    pub fn is_too_long(self) -> bool {
        self.pauses >= self.limit
    }

    /// One that has not been heard yet, or that says it does not hear this mote, is as good as gone.
    fn of(LinkEstimate { inbound, outbound }: LinkEstimate) -> Self {
        let limit = inbound.limit(Cadence::SILENCE_LIMIT.into());
        let is_absent = inbound.mean().is_none() || outbound.missed() > 0;
        Self { pauses: inbound.missed().max(if is_absent { limit } else { 0 }), limit }
    }
}

/// What a mote last heard from each of its neighbours.
#[state]
pub(crate) struct Peers<T> {
    peers: PerPort<Peer<T>>,
    directory: Directory,
    /// The address at which its next list of unheard neighbours begins.
    listed_up_to: Address,
}

#[state]
struct Peer<T> {
    address: Address,
    /// A try on the way in is a pause. One on the way out is a message that says whether this mote is heard.
    link: LinkEstimate,
    heard: T,
}

impl<T: Default + Copy> Peers<T> {
    /// None is present until it is heard.
    pub(crate) fn new(addresses: &[Address]) -> Self {
        let mut peers = PerPort::new(addresses.len() as Port);
        for (port, &address) in (0..).zip(addresses) {
            peers[port] = Peer { address, ..Peer::default() };
        }
        Self { peers, directory: Directory::of(addresses), listed_up_to: 0 }
    }

    pub(crate) fn ports(&self) -> core::ops::Range<Port> {
        self.peers.ports()
    }

    pub(crate) fn address(&self, port: Port) -> Address {
        self.peers[port].address
    }

    pub(crate) fn heard(&self, port: Port) -> T {
        self.peers[port].heard
    }

    pub(crate) fn is_present(&self, port: Port) -> bool {
        !Silence::of(self.peers[port].link).is_too_long()
    }

    pub(crate) fn silences(&self) -> impl Iterator<Item = (Address, Silence)> {
        self.peers.iter().map(|peer| (peer.address, Silence::of(peer.link)))
    }

    /// Records news from `address`, and says whether that is a neighbour.
    pub(crate) fn hear(&mut self, address: Address, news: Option<T>) -> bool {
        let mut known = false;
        for port in self.directory.ports(address) {
            known = true;
            if let Some(heard) = news {
                self.peers[port].heard = heard;
                self.peers[port].link.inbound.hit();
            }
        }
        known
    }

    /// Appends the neighbours that it does not hear, so that none of them counts on this mote.
    ///
    /// The list is an address, and then the unheard from there on, in order. If they do not all
    /// fit, the next list goes on where this one ends. Usually all are heard, and nothing is added.
    pub(crate) fn list_unheard(&mut self, packet: &mut Packet) {
        let is_unheard = |peer: &&Peer<T>| {
            Silence::of(LinkEstimate { outbound: Direction::default(), ..peer.link }).is_too_long()
        };
        let unheard = self.peers.iter().filter(is_unheard).map(|peer| peer.address);
        let mut from = core::mem::take(&mut self.listed_up_to);
        if unheard.clone().next().is_none() {
            return;
        }
        packet.push(&from);
        for _ in 0..MOST_UNHEARD {
            let Some(next) = unheard.clone().filter(|&it| it >= from).min() else { return };
            packet.push(&next);
            from = next.saturating_add(1);
        }
        self.listed_up_to = from;
    }

    /// Takes from a neighbour's list whether it hears the mote with the address `own`.
    pub(crate) fn read_unheard(&mut self, from: Address, list: &[u8], own: Address) {
        let mut unheard = listed_addresses(list);
        let first = unheard.next().unwrap_or(0);
        let last = unheard.clone().nth(MOST_UNHEARD - 1).unwrap_or(BROADCAST);
        let is_heard = !unheard.any(|address| address == own);
        for port in self.directory.ports(from).filter(|_| (first..=last).contains(&own)) {
            let outbound = &mut self.peers[port].link.outbound;
            if is_heard { outbound.hit() } else { outbound.miss() }
        }
    }

    /// Counts one pause.
    pub(crate) fn age(&mut self) {
        for peer in self.peers.iter_mut() {
            peer.link.inbound.miss();
        }
    }

    /// A fault: overwrites all that was heard.
    pub(crate) fn corrupt(&mut self, choose: &mut dyn Choose, junk: impl Fn(&mut dyn Choose) -> T) {
        for peer in self.peers.iter_mut() {
            peer.link.inbound = Direction::arbitrary(|bound| choose.below(bound));
            peer.heard = junk(choose);
        }
    }

    /// A fault: overwrites what the lists of unheard neighbours have left.
    pub(crate) fn corrupt_lists(&mut self, choose: &mut dyn Choose) {
        self.listed_up_to = choose.below(BROADCAST.into()) as Address;
        for peer in self.peers.iter_mut() {
            peer.link.outbound = Direction::arbitrary(|bound| choose.below(bound));
        }
    }
}
