//! A maximal independent set, chosen greedily along the leader's depth-first search (Awerbuch 1985).
//! A mote that gets the token joins unless a neighbour has, and tells them all before it goes on.
//!
//! Assumes a leader, but no ids and no randomness. Sends 4E messages, in time O(n).

use super::{AfterElection, Then};
use crate::elections::{Neighbours, Protocol};
use crate::prelude::*;

/// The election `E`, and then a maximal independent set.
pub type IndependentSetC<E> = Then<E, IndependentSet, Search>;

/// The messages of the depth-first search.
#[message(kind = 235)]
pub enum Search {
    /// The search moves on to the receiver.
    Token {
        /// Whether the sender is in the set.
        from_member: bool,
    },
    /// The search has reached the sender.
    Visited {
        /// Whether the sender is in the set.
        is_member: bool,
    },
    /// Answers `Visited` at once, and `Token` when the search comes back.
    Done,
}

impl Protocol for Search {
    const BURST: u32 = 1;

    fn backlog(_: u32) -> u32 {
        2
    }
}

/// A mote joins the set when the search reaches it, unless a neighbour has.
#[state]
pub struct IndependentSet {
    /// None until the search has reached it.
    pub is_member: Option<bool>,
    /// Only the leader learns this.
    pub is_complete: bool,
    is_covered: bool,
    parent: Option<Port>,
    visited: PerPort<bool>,
    awaited: Port,
}

#[component(
    is AfterElection<Search>,
    uses(election: LeaderElection, neighbours: Neighbours<Search>, network: Network, probe: Probe, log: Log),
)]
impl IndependentSet {
    #[event(election)]
    fn started(&mut self) {
        if self.is_member == Some(true) {
            self.probe().role(None);
        }
        *self = Self { visited: PerPort::new(self.network().ports()), ..Self::default() };
    }

    #[event(election)]
    fn elect_done(&mut self, _: Id, is_leader: bool) {
        if is_leader {
            self.decide(None);
        }
    }

    #[event(neighbours)]
    fn receive(&mut self, port: Port, search: Search) {
        self.visited[port] |= search != Search::Done;
        match search {
            Search::Token { from_member } => {
                self.is_covered |= from_member;
                self.decide(Some(port));
            }
            Search::Visited { is_member } => {
                self.is_covered |= is_member;
                self.neighbours().send(port, Search::Done);
            }
            Search::Done => {
                self.awaited = self.awaited.saturating_sub(1);
                self.pass_token();
            }
        }
    }

    fn decide(&mut self, parent: Option<Port>) {
        let is_member = !self.is_covered;
        (self.is_member, self.parent) = (Some(is_member), parent);
        if is_member {
            self.probe().tally("joined the set");
            self.probe().role(Some("in the set"));
            self.log().line(format_args!("I am in the set"));
        }
        for port in self.visited.ports().filter(|&port| Some(port) != parent) {
            self.awaited += 1;
            self.neighbours().send(port, Search::Visited { is_member });
        }
        self.pass_token();
    }

    fn pass_token(&mut self) {
        if self.awaited > 0 {
            return;
        }
        match (self.visited.ports().find(|&port| !self.visited[port]), self.parent) {
            (Some(child), _) => {
                (self.visited[child], self.awaited) = (true, 1);
                self.neighbours().send(child, Search::Token { from_member: !self.is_covered });
            }
            (None, Some(parent)) => self.neighbours().send(parent, Search::Done),
            (None, None) => self.is_complete = true,
        }
    }
}
