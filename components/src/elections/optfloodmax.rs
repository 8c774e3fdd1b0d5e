//! OptFloodMax (Lynch 1996). As FloodMax, but a mote speaks only when it has news.
//!
//! Assumes a bound D on the diameter, and rounds, since silence carries meaning. The largest id
//! wins, after at most 2ED messages. Motes that wake each other run for 2D rounds.

use super::*;
use crate::prelude::*;

pub type OptFloodMaxC = OnGraph<OptFloodMaxInRounds, Best>;

#[message(kind = 138)]
pub struct Best(Id);

impl Protocol for Best {
    /// Each arrives within its round; the rest is room for some that are late.
    fn backlog(_motes: u32) -> u32 {
        4
    }
}

#[state]
pub struct OptFloodMax {
    best: Id,
    last_round: u64,
}

#[component(uses(me: Candidate, neighbours: Neighbours<Best>, rounds: Rounds, network: Network))]
impl OptFloodMax {
    #[event(me)]
    fn start(&mut self) {
        let diameters = if self.network().starts_together() { 1 } else { 2 };
        self.last_round = diameters * u64::from(self.network().diameter());
        self.best = self.me().id();
        self.rounds().start(1);
        self.speak();
    }

    #[event(neighbours)]
    fn receive(&mut self, _: Port, Best(id): Best) {
        if id > self.best {
            self.best = id;
            self.rounds().wait_for(self.rounds().current() + 1);
        }
    }

    #[event(rounds)]
    fn began(&mut self, round: u64) {
        if round > self.last_round { self.me().learn(self.best) } else { self.speak() }
    }

    fn speak(&mut self) {
        self.neighbours().send_to_all(Best(self.best));
        self.rounds().wait_for(self.last_round + 1);
    }
}

configuration! {
    pub struct OptFloodMaxInRounds is GraphAlgorithm<Best> { algorithm: OptFloodMax, timer: RoundTimer }
    algorithm.rounds -> timer.rounds;
    algorithm.neighbours -> self.neighbours;
    algorithm.me, timer.me -> self.me;
    algorithm.network, timer.network -> self.network;
    timer.provision -> self.provision;
    timer.alarm -> self.alarm;
}
