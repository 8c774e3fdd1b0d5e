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
    const LEAST_LIMIT: u16 = Pace::SILENCE_LIMIT as u16;
    /// Enough for a link that loses 95%. It also bounds the harm of a corrupt limit.
    const MOST_LIMIT: u16 = 640;
    const GONE: Self = Self { pauses: Self::LEAST_LIMIT, limit: Self::LEAST_LIMIT };

    /// Whether the neighbour counts as gone.
    pub fn is_too_long(self) -> bool {
        self.pauses >= self.limit
    }

    /// The limit follows 32 times the mean gap between messages, over the last 16 or so. Whatever
    /// the loss, chance then makes about one gap in a billion that long.
    fn end(&mut self) {
        let limit = self.limit.min(Self::MOST_LIMIT);
        let limit = limit - limit.div_ceil(16) + 2 * self.pauses.min(limit);
        *self = Self { pauses: 0, limit: limit.clamp(Self::LEAST_LIMIT, Self::MOST_LIMIT) };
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
    silence: Silence,
    heard: T,
}

impl<T: Default + Copy> Peers<T> {
    /// None is present until it is heard.
    pub(crate) fn new(addresses: &[Address]) -> Self {
        let mut peers = PerPort::new(addresses.len() as Port);
        for (port, &address) in (0..).zip(addresses) {
            peers[port] = Peer { address, silence: Silence::GONE, heard: T::default() };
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
        !self.peers[port].silence.is_too_long()
    }

    pub(crate) fn silences(&self) -> impl Iterator<Item = (Address, Silence)> {
        self.peers.iter().map(|peer| (peer.address, peer.silence))
    }

    /// Records news from `address`, and says whether that is a neighbour.
    pub(crate) fn hear(&mut self, address: Address, news: Option<T>) -> bool {
        let mut known = false;
        for port in self.directory.ports(address) {
            known = true;
            if let Some(heard) = news {
                self.peers[port].heard = heard;
                self.peers[port].silence.end();
            }
        }
        known
    }

    /// Counts one pause.
    pub(crate) fn age(&mut self) {
        for peer in self.peers.iter_mut() {
            peer.silence.pauses = peer.silence.pauses.saturating_add(1);
        }
    }

    /// A fault: overwrites all that was heard.
    pub(crate) fn corrupt(&mut self, choose: &mut dyn Choose, junk: impl Fn(&mut dyn Choose) -> T) {
        for peer in self.peers.iter_mut() {
            let limit = choose.below(u32::from(Silence::MOST_LIMIT) + 1);
            peer.silence = Silence { pauses: choose.below(limit + 1) as u16, limit: limit as u16 };
            peer.heard = junk(choose);
        }
    }
}
