//! What the reliable link keeps for one neighbour.

use core::ops::Deref;

use crate::model::BOARD_QUEUE;
use crate::prelude::*;

/// How many messages a stray copy can have been overtaken by.
const FURTHEST_BEHIND: u32 = 256;

/// What the link puts before a message, or sends alone. A MAC's ack would only double its frames.
#[message(kind = 150, attributes = Attributes::NO_ACK)]
pub enum Segment {
    /// The number of the message that follows.
    Data(u32),
    /// The numbers of the message that follows, and of the one acknowledged.
    DataAndAck(u32, u32),
    /// That message has been handed over.
    Ack(u32),
    /// That message has arrived, but must wait for room.
    Held(u32),
}

/// A queued message. Queues are most of a board's RAM, so it is smaller than a packet by the link's own fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Waiting {
    bytes: [u8; Self::CAPACITY],
    length: u8,
    pub attributes: Attributes,
}

impl Waiting {
    const CAPACITY: usize = Packet::CAPACITY - 1 - Segment::SIZE;

    /// None if the packet is too long for a link.
    #[inline]
    pub(super) fn new(packet: &Packet) -> Option<Self> {
        let (&bytes, attributes) = (packet.padded().first_chunk()?, packet.attributes());
        (packet.len() <= Self::CAPACITY).then(|| Self {
            bytes,
            length: packet.len() as u8,
            attributes,
        })
    }

    pub(super) fn is_upkeep(&self) -> bool {
        self.attributes.contains(Attributes::UPKEEP)
    }
}

impl Deref for Waiting {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.bytes[..self.length.into()]
    }
}

/// The numbers of the messages handed over.
///
/// A sender counts on from a random 32-bit number each time it connects, so a number that is not
/// just behind the latest is new: either the next, or the first after a reboot. The count before
/// that reboot is kept too, as copies may still be on their way.
#[state]
pub(super) struct Seen([Option<u32>; 2]);

impl Seen {
    pub(super) fn contains(&self, number: u32) -> bool {
        self.0.iter().flatten().any(|latest| latest.wrapping_sub(number) < FURTHEST_BEHIND)
    }

    pub(super) fn latest(&self) -> Option<u32> {
        self.0[0]
    }

    pub(super) fn insert(&mut self, number: u32) {
        let follows = |latest: &Option<u32>| *latest == Some(number.wrapping_sub(1));
        if !follows(&self.0[0]) {
            self.0[1] = self.0[0];
        }
        self.0[0] = Some(number);
    }
}

/// What a packet for a neighbour holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Outgoing {
    Reply,
    Try,
    TryAndAck,
}

#[state]
pub(super) struct Peer {
    /// None while the port is closed.
    pub address: Option<Address>,
    /// The first message stays until it is acknowledged.
    pub queue: Queue<Waiting, BOARD_QUEUE>,
    /// The number of the first message.
    pub number: u32,
    /// How often the first message has been sent.
    pub tries: u32,
    /// Those of its tries since the last answer that got on the air.
    pub unanswered: u32,
    /// Whether it has been reported as silent since the last answer or message.
    pub is_silent: bool,
    /// Whether anything has come from it since the port was opened.
    pub was_heard: bool,
    pub seen: Seen,
    /// An `Ack` or `Held` that the neighbour is owed.
    pub reply: Option<Segment>,
    /// A message that waits for room, with its number.
    pub held: Option<(u32, Waiting)>,
    /// The only port on which this neighbour's messages lead to sends.
    pub route: Option<Port>,
}

impl Peer {
    /// Whether the message with this number has set out, and is not acknowledged yet.
    pub(super) fn awaits(&self, number: u32) -> bool {
        self.number == number && self.tries > 0
    }

    /// Whether its queue lacks room for `burst` more messages. Upkeep that is already queued counts toward the burst.
    pub(super) fn is_crowded(&self, burst: u32) -> bool {
        let lacking = (burst as usize).saturating_sub(self.queue.room());
        let upkeep = || self.queue.iter().filter(|message| message.is_upkeep()).count();
        lacking > 0 && upkeep() < lacking.min(self.queue.len())
    }

    /// Removes the oldest message that has not set out, and that the newest supersedes.
    pub(super) fn remove_superseded(&mut self) {
        let Some((newest, earlier)) = self.queue.split_last() else { return };
        let is_superseded = |&index: &usize| {
            (newest.attributes & earlier[index].attributes).contains(Attributes::SUPERSEDES)
                && earlier[index].first() == newest.first()
        };
        if let Some(index) = (usize::from(self.tries > 0)..earlier.len()).find(is_superseded) {
            self.queue.remove(index);
        }
    }

    /// The reply that is owed, the first message if it `is_due`, or both in one.
    pub(super) fn next_packet(&mut self, is_due: bool) -> Option<(Packet, Outgoing)> {
        let outgoing = match (self.reply.take(), is_due) {
            (None, _) => Outgoing::Try,
            (Some(Segment::Ack(acked)), true) if Some(acked) == self.seen.latest() => {
                Outgoing::TryAndAck
            }
            (Some(reply), _) => return Some((reply.to_packet(), Outgoing::Reply)),
        };
        // Every try repeats the latest ack, which may have been lost.
        let segment = match self.seen.latest() {
            Some(latest) => Segment::DataAndAck(self.number, latest),
            None => Segment::Data(self.number),
        };
        let mut packet = segment.to_packet();
        packet.extend(self.queue.first()?);
        self.tries = self.tries.saturating_add(1);
        Some((packet, outgoing))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_are_known_across_a_wrap_and_a_reboot() {
        let mut seen = Seen::default();
        for number in [u32::MAX, 0, 70_000, 70_001] {
            assert!(!seen.contains(number));
            seen.insert(number);
        }
        assert!([u32::MAX, 0, 70_000, 70_001].into_iter().all(|number| seen.contains(number)));
        assert!(!seen.contains(70_002));
    }
}
