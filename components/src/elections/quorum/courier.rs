//! Takes votes one hop up the tree.
//!
//! Only those for the latest ballot are kept, and all of them go in one packet. A MAC's ack is
//! enough, since a lost vote can only shorten a lease. But links without a MAC need a receipt, and so
//! does a secured network, in which an ack is all that can be forged.

use super::ballot::Votes;
use crate::elections::Carries;
use crate::elections::lease::{Heard, Speech, Times, bound};
use crate::prelude::*;

const TRIES: u8 = 12;
/// After this many tries the parent may be gone, so every fourth try is a broadcast.
const TRIES_AT_PARENT: u8 = 4;
/// Where radios sleep, a try at a parent that has crashed takes the channel for several wake
/// intervals. So votes that a leader can do without get only one.
const TRIES_ASLEEP: u8 = 3;
/// Children spread their renewals over this many of their parent's samples, or over those in a quarter of a period if
/// they are fewer.
const TURNS: Micros = 8;

#[message(kind = 146)]
pub enum Letter {
    Votes(Votes),
    Receipt(Votes),
}

/// The way to the root.
#[interface]
pub trait Mail {
    /// Sends these with any others for their ballot, unless it has done so before.
    #[command]
    fn send(votes: Votes, may_wait: bool, may_be_lost: bool);
    /// Their nominee is no longer this mote's.
    #[command]
    fn cancel();
    /// A child has sent these.
    #[event]
    fn arrived(votes: Votes);
}

/// Carries votes.
#[state]
pub struct Courier {
    votes: Votes,
    /// Those that the parent has.
    delivered: Votes,
    /// Those that are with the radio.
    sending: Option<Votes>,
    sent_to: Option<Address>,
    tries_left: u8,
    due: Deadline,
    /// How many of the parent's samples a renewal skips, and by when a send that met its first sample has ended.
    turn: u32,
    turn_ends: Deadline,
}

#[component(
    provides(mail: Mail),
    uses(
        speech: Speech,
        packets: Packets,
        alarm: Alarm,
        random: Random,
        provision: Provision,
        probe: Probe,
        letters: Carries<Letter>,
    ),
)]
impl Courier {
    #[command(mail)]
    fn send(&mut self, votes: Votes, may_wait: bool, may_be_lost: bool) {
        let (own, theirs) = (self.votes.ballot, votes.ballot);
        let votes = if own == theirs { votes.and(self.votes) } else { votes };
        if votes == self.votes || theirs < own {
            return;
        }
        let times = self.times();
        self.votes = votes;
        self.tries_left = match (times.sleeps(), may_be_lost) {
            (false, _) => TRIES,
            (true, false) => TRIES_ASLEEP,
            (true, true) => 1,
        };
        // A renewal keeps out of the way of the heartbeat that asked for it.
        match may_wait {
            true if times.sleeps() => {
                self.plan(times.period / 8 + Micros::from(self.turn) * times.wake, times.slot);
            }
            true => self.plan(2 * times.slot, 2 * times.slot),
            false => self.plan(0, times.slot),
        }
    }

    #[command(mail)]
    fn cancel(&mut self) {
        *self = Self { sending: self.sending, turn: self.turn, ..Self::default() };
    }

    #[event(alarm)]
    fn woke(&mut self) {
        if self.alarm().now() < self.due.0 {
            return self.alarm().wake_by(self.due.0);
        }
        self.due = Deadline::default();
        if self.sending.is_some() || self.votes == self.delivered || self.tries_left == 0 {
            return;
        }
        let (parent, votes) = (self.speech().parent(), self.votes);
        // A parent is mostly awake when its child is, so one copy will do. The last try allows for a sleeping parent.
        let is_awake = self.tries_left > 1 && self.speech().is_awake();
        let attributes = if is_awake { Attributes::AWAKE } else { Attributes::PUNCTUAL };
        let packet = Letter::Votes(votes).to_packet().with(attributes);
        // The parent may have moved away. Where a broadcast is cheap, any neighbour is asked then.
        let is_far = self.tries_left <= TRIES - TRIES_AT_PARENT && !self.times().sleeps();
        let parent = parent
            .map(|it| if is_far && self.tries_left.is_multiple_of(4) { BROADCAST } else { it });
        if parent.is_some_and(|parent| self.transmit(parent, packet)) {
            (self.sending, self.tries_left) = (Some(votes), self.tries_left - 1);
            self.sent_to = parent;
            let Times { wake, slot, .. } = self.times();
            self.turn_ends.0 = if wake > 0 { self.alarm().now() + wake + slot } else { NEVER };
        } else if parent.is_some() {
            self.retry();
        }
    }

    #[event(packets)]
    fn send_done(&mut self, kind: u8, result: Result<(), Error>) {
        let Some(votes) = self.sending.take_if(|_| kind == Letter::KIND) else { return };
        // Children that cannot hear each other would meet at the same sample in every period. So one
        // that has missed its sample draws another turn, and keeps it while it works.
        if self.alarm().now() > self.turn_ends.0 {
            let Times { period, wake, .. } = self.times();
            self.turn = self.random().below(bound(TURNS.min(period / 4 / wake)));
        }
        if result == Err(Error::Busy) {
            self.tries_left = self.tries_left.max(1);
        } else if result.is_ok() && self.sent_to != Some(BROADCAST) && !self.needs_receipts() {
            self.delivered = votes;
        }
        if self.votes != self.delivered {
            self.retry();
        }
    }

    /// Votes that have used up their tries get one more when the parent is heard again.
    #[event(speech)]
    fn heard(&mut self, heard: Heard) {
        let is_stuck = self.votes != self.delivered && self.tries_left == 0;
        if is_stuck && self.speech().parent() == Some(heard.from.address) {
            let times = self.times();
            self.tries_left = 1;
            self.plan(if times.sleeps() { times.period / 8 } else { 0 }, times.slot);
        }
    }

    #[event(packets)]
    fn receive(&mut self, from: Origin, bytes: &[u8]) {
        match Letter::from_bytes(bytes) {
            Some(Letter::Votes(votes)) => {
                if self.needs_receipts() {
                    // The sender listens for a moment after the MAC's ack.
                    let at_once = Attributes::AWAKE | Attributes::NO_ACK;
                    self.transmit(from.address, Letter::Receipt(votes).to_packet().with(at_once));
                }
                self.mail().arrived(votes);
            }
            Some(Letter::Receipt(votes)) if votes == self.votes => {
                (self.delivered, self.due) = (votes, Deadline::default());
            }
            _ => {}
        }
    }

    fn transmit(&mut self, to: Address, packet: Packet) -> bool {
        let is_taken = self.packets().send(to, packet).is_ok();
        if is_taken {
            self.probe().sent(Traffic::Upkeep);
            self.probe().hopped(Traffic::Upkeep);
        }
        is_taken
    }

    fn needs_receipts(&mut self) -> bool {
        !self.times().shares_channel || self.provision().profile().is_secured
    }

    fn retry(&mut self) {
        let slot = self.times().slot;
        self.plan(slot, 2 * slot);
    }

    fn plan(&mut self, after: Micros, within: Micros) {
        let wait = after + Micros::from(self.random().below(bound(within)));
        self.due.0 = self.due.0.min(self.alarm().now().saturating_add(wait));
        self.alarm().wake_by(self.due.0);
    }

    fn times(&mut self) -> Times {
        Times::of(&self.provision().profile())
    }
}
