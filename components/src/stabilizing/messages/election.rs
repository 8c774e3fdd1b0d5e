//! A rule set that elects a leader, behind the interface of every other election.

use super::{AdapterC, Cadence, Installation, RunRules};
use crate::elections::{Election, Stage};
use crate::prelude::*;
use crate::stabilizing::{AfekBremler, AroraGouda, Place, Rules, Setting};

/// Arora and Gouda's tree as an election. It never ends, and so outlives any crash unaided.
pub type AroraGoudaC = ElectedBy<AroraGouda>;

/// Afek and Bremler's tree as an election, which is told nothing of the network's size.
pub type AfekBremlerC = ElectedBy<AfekBremler>;

/// No mote can know that the rules have stabilized. So it reports a leader once its state has
/// stood for as long as news takes to cross the network, and starts over if the leader changes.
#[state]
pub struct Settling<R: Rules> {
    stage: Stage,
    state: R::State,
    /// The turns for which `state` has stood.
    steady: u32,
}

#[component(
    provides(election: LeaderElection),
    uses(rules: RunRules<R>, network: Network, provision: Provision, probe: Probe),
)]
impl<R: Rules> Settling<R> {
    /// The rules run from here on, whether or not the app asks for an election.
    #[command(election)]
    fn init(&mut self, id: Id) {
        *self = Self::default();
        let mut neighbours = PerPort::new(self.network().ports());
        for port in neighbours.ports() {
            neighbours[port] = self.network().address(port);
        }
        let link_delay = self.provision().link_delay();
        let bound = if R::NEEDS.size { self.provision().size_bound() } else { u32::MAX };
        let cadence = Cadence::suited_to(link_delay);
        let stale_copies = cadence.in_flight(link_delay) + 1;
        let setting =
            Setting { motes: bound, bound, concurrent: true, stale_copies, ..Setting::default() };
        let place = Place { id, degree: neighbours.len() as u32, ..Place::default() };
        let installation = Installation {
            place,
            address: self.provision().address(),
            neighbours: &neighbours,
            cadence,
        };
        let started = R::new(&setting).and_then(|rules| {
            self.rules().start(rules, installation).or(Err("a mote's variables fit in one message"))
        });
        if let Err(assumption) = started {
            self.probe().assumption_broken(assumption);
        }
    }

    #[command(election)]
    fn get(&mut self) -> Option<Id> {
        Some(self.stage.result()?.leader)
    }

    #[command(election)]
    fn get_status(&mut self) -> Status {
        Status::of(self.stage.result())
    }

    #[command(election)]
    fn elect(&mut self) -> Result<(), Error> {
        self.stage.elect()
    }

    #[event(rules)]
    fn took_turn(&mut self) {
        let (state, belief) = (self.rules().state(), self.rules().belief());
        self.steady = if state == self.state { self.steady.saturating_add(1) } else { 0 };
        self.state = state;
        if self.stage == Stage::Running {
            let diameter = if R::NEEDS.size { self.network().diameter() } else { 0 };
            let settled = self.steady >= diameter.saturating_add(8).saturating_mul(3);
            if let Some(Belief { leader, is_leader }) = belief.filter(|_| settled) {
                self.stage = Stage::Decided { leader, is_leader };
                self.election().elect_done(leader, is_leader);
            }
        } else if self.stage.result() != belief {
            self.stage = Stage::Running;
            self.election().started();
        }
    }
}

configuration! {
    /// The election that the rule set `R`, for any graph, makes over messages.
    pub struct ElectedBy<R: Rules> is Election { settling: Settling<R>, adapter: AdapterC<R> }
    self.election -> settling.election;
    settling.rules -> adapter.rules;
    settling.network -> self.network;
    settling.provision -> self.provision;
    settling.probe, adapter.probe -> self.probe;
    adapter.packets -> self.packets;
    adapter.alarm -> self.alarm;
    adapter.random -> self.random;
}
