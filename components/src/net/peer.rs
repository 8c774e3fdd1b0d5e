//! What the reliable link keeps for one neighbour.

use crate::prelude::*;

/// How many messages a board can queue for each neighbour.
const QUEUE_ON_BOARD: usize = 10;
/// How many messages a stray copy can have been overtaken by.
const FURTHEST_BEHIND: u32 = 256;

/// What the link puts before a message, or sends alone.
#[message(kind = 150)]
pub enum Segment {
    Data(u32),
    /// The numbers of the message that follows, and of the one acknowledged.
    DataAndAck(u32, u32),
    Ack(u32),
    /// That message has arrived, but must wait for room.
    Held(u32),
}

impl Segment {
    /// The segment that a packet begins with, and the message after it.
    #[inline]
    pub fn split(packet: &[u8]) -> Option<(Self, &[u8])> {
        let mut rest = packet.strip_prefix(&[Self::KIND])?;
        Some((Self::decode(&mut rest)?, rest))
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
    pub fn contains(&self, number: u32) -> bool {
        self.0.iter().flatten().any(|latest| latest.wrapping_sub(number) < FURTHEST_BEHIND)
    }

    pub fn insert(&mut self, number: u32) {
        let follows = |latest: &Option<u32>| *latest == Some(number.wrapping_sub(1));
        if !follows(&self.0[0]) {
            self.0[1] = self.0[0];
        }
        self.0[0] = Some(number);
    }
}

#[state]
pub(super) struct Peer {
    /// None while the port is closed.
    pub address: Option<Address>,
    /// The first message stays until it is acknowledged.
    pub queue: Queue<Packet, QUEUE_ON_BOARD>,
    /// The number of the first message.
    pub number: u32,
    /// How often the first message has been sent.
    pub tries: u32,
    /// When it is sent next: never, while a try is with the layer below.
    pub next_try: Deadline,
    pub seen: Seen,
    /// An `Ack` or `Held` that the neighbour is owed.
    pub reply: Option<Segment>,
    /// A message that waits for room, with its number.
    pub held: Option<(u32, Packet)>,
    /// The only port on which this neighbour's messages lead to sends.
    pub route: Option<Port>,
}

impl Peer {
    /// The packet to send at `now`, and whether it is a try of the first message.
    pub fn next_packet(&mut self, now: Micros) -> Option<(Packet, bool)> {
        let Some(message) = self.queue.first().filter(|_| self.next_try.0 <= now) else {
            return Some((self.reply.take()?.to_packet(), false));
        };
        let mut packet = match self.reply.take_if(|reply| matches!(reply, Segment::Ack(_))) {
            Some(Segment::Ack(acked)) => Segment::DataAndAck(self.number, acked).to_packet(),
            _ => Segment::Data(self.number).to_packet(),
        };
        packet.extend(message);
        self.tries = self.tries.saturating_add(1);
        self.next_try = Deadline::default();
        Some((packet, true))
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
