//! Hands messages to the parent one at a time, and keeps each until it has been accepted.

use super::Collection;
use super::arrivals::{Arrivals, Label};
use super::neighbour::Path;
use super::router::Routes;
use crate::prelude::*;

const QUEUE: usize = 24;
/// The places in the queue that only the mote's own messages may take.
const RESERVED: usize = 12;
/// The least time that a receipt is waited for, in milliseconds. It doubles at every third try.
const FIRST_WAIT: u32 = 24;
const MOST_DOUBLINGS: u8 = 6;
/// A parent that has answered none of so many tries counts as lost, and not as busy.
const TRIES_TO_A_LOST_PARENT: u8 = 12;
/// A queue that is half full, and has not been empty for this long, gets more than it can pass on.
const OVERLOAD_AFTER: Micros = 30_000_000;

/// One hop of one message. `hops` tells a copy from a message that a change of routes has sent back.
#[message]
struct Leg {
    label: Label,
    hops: u8,
}

/// What follows the message in a packet.
#[message]
struct Trailer {
    leg: Leg,
    sink: Id,
    /// The cost of the sender's path.
    cost: u16,
}

#[message(kind = 231)]
pub struct Receipt {
    leg: Leg,
    is_accepted: bool,
    path: Option<Path>,
}

#[state]
pub struct Forwarder<M> {
    queue: Bounded<(Leg, M), QUEUE>,
    /// Where the first in the queue has been sent, until a receipt comes or the wait is over.
    awaited: Option<Address>,
    tries: u8,
    /// The tries since any receipt came.
    unanswered: u8,
    /// When its queue was last empty, or it last lacked a parent that answered. Overload is counted from then.
    backlog_since: Micros,
    /// The label of its own last message.
    label: Option<Label>,
    accepted: Bounded<Leg, 16>,
    unsent_receipts: Bounded<(Address, Receipt), 8>,
    arrivals: Arrivals,
}

#[component(
    provides(collection: Collection<M>),
    uses(
        routes: Routes,
        packets: Packets,
        receipts: Messaging<Receipt>,
        timer: Timer,
        alarm: Alarm,
        provision: Provision,
        random: Random,
        probe: Probe,
    ),
)]
impl<M: Message> Forwarder<M> {
    #[command(collection)]
    fn set_sink(&mut self, sink: Id) {
        self.routes().set_sink(sink);
        self.post(Task::Forward);
    }

    #[command(collection)]
    fn send(&mut self, message: M) -> Result<(), Error> {
        self.post(Task::Forward);
        let label = match self.label {
            Some(last) => Label { number: last.number.wrapping_add(1), ..last },
            None => {
                let life = self.random().below(1 << 16) as u16;
                Label { source: self.provision().address(), life, number: 0 }
            }
        };
        self.probe().offered(label.into());
        self.watch_load();
        if let Err(error) = self.queue.push((Leg { label, hops: 0 }, message)) {
            let cause = if self.has_route() { "dropped: overload" } else { "dropped: no route" };
            self.probe().tally(cause);
            return Err(error);
        }
        self.label = Some(label);
        Ok(())
    }

    fn has_route(&mut self) -> bool {
        self.routes().path().is_some() && self.unanswered < TRIES_TO_A_LOST_PARENT
    }

    /// Called before a message is queued.
    fn watch_load(&mut self) {
        let now = self.alarm().now();
        if self.queue.is_empty() || !self.has_route() {
            self.backlog_since = now;
        } else if self.queue.len() >= QUEUE - RESERVED && now - self.backlog_since > OVERLOAD_AFTER
        {
            self.probe().assumption_broken("the channel can carry all that is sent to the sink");
        }
    }

    #[event(alarm)]
    fn woke(&mut self) {}

    #[event(routes)]
    fn found(&mut self) {
        self.backlog_since = self.alarm().now();
        self.post(Task::Forward);
    }

    #[task]
    fn forward(&mut self) {
        self.probe().gauge("queued", self.queue.len() as i64);
        let Some(&(leg, message)) = self.queue.first() else { return };
        match (self.routes().sink().zip(self.routes().path()), self.routes().parent()) {
            (None, _) => self.routes().advertise_soon(),
            (Some(_), None) => {
                self.dequeue();
                self.deliver(leg.label, message);
            }
            (Some((sink, path)), Some(parent)) if !self.timer().is_running() => {
                let mut packet = message.to_packet();
                packet.push(&Trailer { leg, sink, cost: path.cost });
                self.awaited = self.packets().send(parent, packet).ok().map(|()| parent);
                let exchange =
                    (3 * self.provision().profile().hop_time() / 1000).min(1 << 20) as u32;
                let wait = FIRST_WAIT.max(exchange) << (self.tries / 3).min(MOST_DOUBLINGS);
                self.tries = self.tries.saturating_add(1);
                self.timer().start_one_shot(wait + self.random().below(wait / 2));
            }
            _ => {}
        }
    }

    #[event(timer)]
    fn fired(&mut self) {
        if let Some(parent) = self.awaited.take() {
            self.unanswered = self.unanswered.saturating_add(1);
            self.routes().unanswered(parent);
        }
        self.post(Task::Forward);
    }

    #[event(receipts)]
    fn receive(&mut self, from: Origin, receipt: Receipt) {
        if self.queue.first().is_some_and(|(leg, _)| *leg == receipt.leg) {
            self.awaited.take_if(|parent| *parent == from.address);
            if core::mem::take(&mut self.unanswered) >= TRIES_TO_A_LOST_PARENT {
                self.backlog_since = self.alarm().now();
            }
            self.routes().answered(from.address, receipt.path);
            if receipt.is_accepted {
                self.dequeue();
            }
        }
    }

    fn dequeue(&mut self) {
        self.queue.pop();
        (self.awaited, self.tries) = (None, 0);
        self.timer().stop();
        self.post(Task::Forward);
    }

    #[event(packets)]
    fn receive(&mut self, from: Origin, bytes: &[u8]) {
        let Some(message) = M::from_bytes(bytes) else { return };
        let Some((_, Trailer { leg, sink, cost })) = Packet::split_last(bytes) else { return };
        let has_same_sink = self.routes().sink() == Some(sink);
        let path = self.routes().path().filter(|_| has_same_sink);
        // Only a mote with a cheaper path accepts, so a message waits out a routing loop and never circles.
        let is_accepted = self.accepted.contains(&leg)
            || path.is_some_and(|path| path.cost < cost && self.accept(leg, message, path));
        // A receipt that finds no room is made again when the sender tries again.
        self.unsent_receipts.push((from.address, Receipt { leg, is_accepted, path })).ok();
        self.send_receipt();
    }

    fn accept(&mut self, leg: Leg, message: M, path: Path) -> bool {
        let onward = (Leg { hops: leg.hops.wrapping_add(1), ..leg }, message);
        self.watch_load();
        if path.hops == 0 {
            self.deliver(leg.label, message);
        } else if self.queue.len() < QUEUE - RESERVED && self.queue.push(onward).is_ok() {
            self.post(Task::Forward);
        } else {
            return false;
        }
        self.accepted.push_evicting(leg);
        true
    }

    fn deliver(&mut self, label: Label, message: M) {
        if self.arrivals.note(label) {
            self.probe().collected(label.into());
            self.collection().receive(message);
        }
    }

    #[event(receipts)]
    fn send_done(&mut self, _: Result<(), Error>) {
        self.send_receipt();
    }

    fn send_receipt(&mut self) {
        if let Some(&(to, receipt)) = self.unsent_receipts.first()
            && self.receipts().send(to, receipt).is_ok()
        {
            self.unsent_receipts.pop();
        }
    }
}
