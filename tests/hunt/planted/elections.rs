//! LCR with a slip in its rule, and with one in its life cycle.

use std::cmp::Ordering;

use motenet::components::apps::LeaderAppC;
use motenet::components::elections::Way::Forward;
use motenet::components::elections::*;
use motenet::components::prelude::*;
use motenet::components::reelection::Reelecting;
use motenet::{App, Claims, Shape};

const CLAIMS: Claims = Claims::on(Shape::OneWayRing);

pub fn signed_ids() -> App {
    App::new::<LeaderAppC<OnRing<SignedLcr, Token>>>("signed-lcr", "").electing(CLAIMS)
}

pub fn stubborn() -> App {
    let app = App::new::<LeaderAppC<StubbornC>>("stubborn-lcr", "").electing(CLAIMS);
    app.reelecting::<LeaderAppC<Reelecting<StubbornC>>>()
}

#[message(kind = 1)]
pub struct Token(Id);

impl Protocol for Token {
    const ONE_WAY: bool = true;

    fn backlog(_motes: u32) -> u32 {
        1
    }
}

#[state]
pub struct SignedLcr;

#[component(is RingAlgorithm<Token>, uses(me: Candidate, ring: Ring<Token>))]
impl SignedLcr {
    #[event(me)]
    fn start(&mut self) {
        self.ring().send(Forward, Token(self.me().id()));
    }

    #[event(ring)]
    fn receive(&mut self, _: Way, Token(id): Token) {
        match (id as i32).cmp(&(self.me().id() as i32)) {
            Ordering::Greater => self.ring().send(Forward, Token(id)),
            Ordering::Equal => self.ring().win(),
            Ordering::Less => {}
        }
    }
}

/// Passes everything on but an `init` that comes while an election runs.
#[state]
pub struct Stubborn {
    is_running: bool,
}

#[component(provides(election: LeaderElection), uses(inner: LeaderElection))]
impl Stubborn {
    #[command(election)]
    fn init(&mut self, id: Id) {
        if !self.is_running {
            self.inner().init(id);
        }
    }

    #[command(election)]
    fn get(&mut self) -> Option<Id> {
        self.inner().get()
    }

    #[command(election)]
    fn get_status(&mut self) -> Status {
        self.inner().get_status()
    }

    #[command(election)]
    fn elect(&mut self) -> Result<(), Error> {
        self.inner().elect()
    }

    #[event(inner)]
    fn started(&mut self) {
        self.is_running = true;
        self.election().started();
    }

    #[event(inner)]
    fn elect_done(&mut self, leader: Id, is_leader: bool) {
        self.is_running = false;
        self.election().elect_done(leader, is_leader);
    }
}

configuration! {
    pub struct StubbornC is Election { stubborn: Stubborn, inner: LcrC }
    self.election -> stubborn.election;
    stubborn.inner -> inner.election;
    inner.network -> self.network;
    inner.link -> self.link;
    inner.probe -> self.probe;
    inner.provision -> self.provision;
    inner.alarm -> self.alarm;
    inner.random -> self.random;
    inner.log -> self.log;
    inner.packets -> self.packets;
    inner.connections -> self.connections;
}
