//! Franklin (1982). In each round an active mote compares its id with those of the nearest active
//! motes on both sides, and stays active only if it has the largest.
//!
//! Assumes a two-way ring and FIFO links. The largest id wins, after at most 2n(lg n + 1) messages.

use core::cmp::Ordering;

use super::*;
use crate::prelude::*;

/// The election by Franklin's algorithm.
pub type FranklinC = OnRing<Franklin, Token>;

#[message(kind = 133)]
pub struct Token(Id);

impl Protocol for Token {
    const BURST: u32 = 1;

    /// Between two active motes at most two tokens go each way. All have arrived before the announcement.
    fn backlog(_motes: u32) -> u32 {
        2
    }
}

/// The rules of Franklin's algorithm.
#[state]
pub struct Franklin {
    active: bool,
    /// By direction of travel. The second is for the next round and came early.
    held: [[Option<Id>; 2]; 2],
}

#[component(is RingAlgorithm<Token>, uses(me: Candidate, ring: Ring<Token>))]
impl Franklin {
    #[event(me)]
    fn start(&mut self) {
        *self = Self { active: true, ..Self::default() };
        self.begin_round();
    }

    #[event(ring)]
    fn receive(&mut self, way: Way, Token(id): Token) {
        if !self.active {
            return self.ring().send(way, Token(id));
        }
        let held = &mut self.held[way as usize];
        held[usize::from(held[0].is_some())] = Some(id);
        let [[Some(one), one_early], [Some(other), other_early]] = self.held else { return };
        self.held = [[one_early, None], [other_early, None]];
        match one.max(other).cmp(&self.me().id()) {
            Ordering::Less => self.begin_round(),
            Ordering::Equal => self.ring().win(),
            Ordering::Greater => self.retire(),
        }
    }

    fn begin_round(&mut self) {
        for way in Way::BOTH {
            self.ring().send(way, Token(self.me().id()));
        }
    }

    fn retire(&mut self) {
        self.active = false;
        for way in Way::BOTH {
            if let Some(early) = self.held[way as usize][0].take() {
                self.ring().send(way, Token(early));
            }
        }
    }
}
