//! A mote's neighbours, and the pace at which it speaks to them.

use crate::net::Directory;
use crate::prelude::*;
use crate::stabilizing::{Choose, Place};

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
    pub pace: Pace,
}

/// How often a mote sends. Pauses are random, or two hidden senders could collide every time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pace {
    /// The mean pause, in milliseconds.
    pub period: u32,
}

impl Pace {
    /// After this many pauses without a word, a neighbour counts as gone.
    pub const SILENCE_LIMIT: u8 = 40;

    /// The default on links with this longest delay. The period is a small part of that delay, which
    /// includes many retries: a periodic message is never retried.
    pub fn suited_to(link_delay: Micros) -> Self {
        Self { period: u32::try_from(link_delay / 64_000).unwrap_or(u32::MAX).max(100) }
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

/// What a mote last heard from each of its neighbours.
#[state]
pub(crate) struct Peers<T> {
    peers: PerPort<Peer<T>>,
    directory: Directory,
}

#[state]
struct Peer<T> {
    address: Address,
    /// The pauses since it was heard.
    silence: u8,
    heard: T,
}

impl<T: Default + Copy> Peers<T> {
    /// None is present until it is heard.
    pub(crate) fn new(addresses: &[Address]) -> Self {
        let mut peers = PerPort::new(addresses.len() as Port);
        for (port, &address) in (0..).zip(addresses) {
            peers[port] = Peer { address, silence: Pace::SILENCE_LIMIT, heard: T::default() };
        }
        Self { peers, directory: Directory::of(addresses) }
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
        self.peers[port].silence < Pace::SILENCE_LIMIT
    }

    /// Records news from `address`, and says whether that is a neighbour.
    pub(crate) fn hear(&mut self, address: Address, news: Option<T>) -> bool {
        let mut known = false;
        for port in self.directory.ports(address) {
            known = true;
            if let Some(heard) = news {
                self.peers[port] = Peer { address, silence: 0, heard };
            }
        }
        known
    }

    /// Counts one pause.
    pub(crate) fn age(&mut self) {
        for peer in self.peers.iter_mut() {
            peer.silence = peer.silence.saturating_add(1);
        }
    }

    /// A fault: overwrites all that was heard.
    pub(crate) fn corrupt(&mut self, choose: &mut dyn Choose, junk: impl Fn(&mut dyn Choose) -> T) {
        for peer in self.peers.iter_mut() {
            peer.silence = choose.below(u32::from(Pace::SILENCE_LIMIT) + 1) as u8;
            peer.heard = junk(choose);
        }
    }
}
