//! A breadth-first tree from the leader (Chandy and Misra 1982). A mote takes any offer that brings
//! it nearer to the root. Every offer is answered, so the root learns when the tree is complete.
//! A better offer waits for the answer to the last, so that a link never holds more than one.
//!
//! Assumes a leader. Sends at least 4E - 2(n - 1) messages, and O(nE) if delays are unlucky.

use super::{AfterElection, Then};
use crate::elections::{Neighbours, Protocol};
use crate::prelude::*;

/// The election `E`, and then a breadth-first tree from the leader.
pub type TreeC<E> = Then<E, Tree, Growth>;

/// The messages that build the tree.
#[message(kind = 234)]
pub enum Growth {
    /// The sender would be the receiver's parent.
    Offer {
        /// The depth that the receiver would have.
        depth: u32,
    },
    /// An offer is refused, or all that it led to is over.
    Answer,
}

impl Protocol for Growth {
    const BURST: u32 = 1;

    /// An offer, and the answer to one.
    fn backlog(_motes: u32) -> u32 {
        2
    }
}

/// How a mote's last offer on a link stands.
#[state]
#[derive(Copy)]
enum Offer {
    #[default]
    Answered,
    Open,
    /// It is open, and the mote has come nearer to the root since.
    Outdated,
}

/// A mote's place in the tree.
#[state]
pub struct Tree {
    /// Its hops from the leader; none until it has had an offer.
    pub depth: Option<u32>,
    /// None at the root.
    pub parent: Option<Port>,
    /// Only the root learns this.
    pub is_complete: bool,
    offers: PerPort<Offer>,
    unanswered: u32,
}

#[component(
    is AfterElection<Growth>,
    uses(election: LeaderElection, neighbours: Neighbours<Growth>, network: Network, probe: Probe, log: Log),
)]
impl Tree {
    #[event(election)]
    fn started(&mut self) {
        if self.parent.is_some() {
            self.probe().parent(None);
        }
        *self = Self { offers: PerPort::new(self.network().ports()), ..Self::default() };
    }

    #[event(election)]
    fn elect_done(&mut self, _: Id, is_leader: bool) {
        if is_leader {
            self.attach(0, None);
        }
    }

    #[event(neighbours)]
    fn receive(&mut self, port: Port, growth: Growth) {
        match growth {
            Growth::Offer { depth } if self.depth.is_none_or(|own| depth < own) => {
                if let (Some(former), 1..) = (self.parent, self.unanswered) {
                    self.neighbours().send(former, Growth::Answer);
                }
                self.attach(depth, Some(port));
            }
            Growth::Offer { .. } => self.neighbours().send(port, Growth::Answer),
            Growth::Answer if self.offers[port] == Offer::Outdated && self.parent != Some(port) => {
                self.offer(port)
            }
            Growth::Answer => {
                self.offers[port] = Offer::Answered;
                self.unanswered = self.unanswered.saturating_sub(1);
                self.answer_if_done();
            }
        }
    }

    fn attach(&mut self, depth: u32, parent: Option<Port>) {
        (self.depth, self.parent) = (Some(depth), parent);
        let address = parent.map(|port| self.network().address(port));
        self.probe().parent(address);
        self.log().line(format_args!("depth {depth}"));
        for port in self.offers.ports().filter(|&port| Some(port) != parent) {
            if self.offers[port] == Offer::Answered {
                self.unanswered += 1;
                self.offer(port);
            } else {
                self.offers[port] = Offer::Outdated;
            }
        }
        self.answer_if_done();
    }

    fn offer(&mut self, port: Port) {
        self.offers[port] = Offer::Open;
        let depth = self.depth.unwrap_or_default() + 1;
        self.neighbours().send(port, Growth::Offer { depth });
    }

    fn answer_if_done(&mut self) {
        match (self.unanswered, self.parent) {
            (0, Some(parent)) => self.neighbours().send(parent, Growth::Answer),
            (0, None) => {
                self.is_complete = true;
                self.log().line(format_args!("the tree is complete"));
            }
            _ => {}
        }
    }
}
