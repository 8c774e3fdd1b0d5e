//! A configuration, and what is enabled in it, kept up to date at the cost of a neighbourhood a move.

use std::collections::BTreeSet;
use std::sync::Arc;

use motenet_components::stabilizing::{Role, Tally};

use super::Network;
use super::system::{Enabled, System, rule_names};

/// The `index`th enabled rule of a mote.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pick {
    pub(crate) mote: u32,
    pub(crate) index: usize,
}

pub(super) struct Execution {
    pub(crate) network: Arc<Network>,
    pub(crate) system: Box<dyn System>,
    motes: Vec<Status>,
    total: Tally,
    /// The motes with an enabled rule, in no order.
    enabled: Vec<u32>,
    /// The same in order, for a daemon that takes turns.
    pub(crate) ordered: Option<BTreeSet<u32>>,
    /// The motes that were surveyed after the last step.
    surveyed: Vec<u32>,
    scratch: Vec<Enabled>,
    is_by_port: bool,
    /// For each neighbour of a lone mover: its tally and its number of rules, without that port's.
    remainders: Vec<(Tally, u32)>,
    rounds: u64,
    /// How many motes the round still waits for.
    awaited: usize,
}

#[derive(Clone, Copy, Default)]
struct Status {
    tally: Tally,
    rules: u32,
    /// Where the mote stands in `enabled`, if it has rules.
    position: u32,
    holds_token: bool,
    /// It has been enabled since the round began, and has not moved.
    awaited: bool,
    surveyed: bool,
}

impl Execution {
    pub(crate) fn new(network: Arc<Network>, system: Box<dyn System>, ordered: bool) -> Self {
        // On a ring of two, one neighbour is behind both ports.
        let is_by_port = system.is_by_port() && network.len() > 2;
        let mut execution = Self {
            motes: vec![Status::default(); network.len()],
            network,
            is_by_port,
            remainders: Vec::new(),
            system,
            total: Tally::default(),
            enabled: Vec::new(),
            ordered: ordered.then(BTreeSet::new),
            surveyed: Vec::new(),
            scratch: Vec::new(),
            rounds: 0,
            awaited: 0,
        };
        execution.restart();
        execution
    }

    /// Looks at every mote anew, and counts rounds from here.
    pub(crate) fn restart(&mut self) {
        for mote in self.network.motes() {
            self.survey(mote);
            self.stop_awaiting(mote);
        }
        self.rounds = 0;
    }

    /// Fires `picks` at once.
    pub(crate) fn step(&mut self, picks: &[Pick]) {
        if self.awaited == 0 {
            self.rounds += 1;
            self.awaited = self.enabled.len();
            self.enabled.iter().for_each(|&mote| self.motes[mote as usize].awaited = true);
        }
        picks.iter().for_each(|pick| self.system.stage(pick.mote, pick.index));
        if let Some(mote) = self.lone_mover(picks) {
            return self.fire_alone(mote);
        }
        self.system.swap_staged();
        self.system.clear_staged();
        self.follow(picks.iter().map(|pick| pick.mote));
    }

    /// The one mote that moves, if that changes only one port's rules at each of its neighbours.
    pub(crate) fn lone_mover(&self, picks: &[Pick]) -> Option<u32> {
        if let ([only], true) = (picks, self.is_by_port) { Some(only.mote) } else { None }
    }

    fn fire_alone(&mut self, mote: u32) {
        self.remainders.clear();
        for end in self.network.ends(mote) {
            let Status { mut tally, rules, .. } = self.motes[end.mote as usize];
            tally -= self.system.survey_port(end.mote, end.port.into(), &mut self.scratch);
            self.remainders.push((tally, rules - self.scratch.len() as u32));
        }
        self.system.swap_staged();
        self.system.clear_staged();
        self.stop_awaiting(mote);
        self.survey(mote);
        self.surveyed.clear();
        self.surveyed.push(mote);
        for index in 0..self.remainders.len() {
            let (end, (mut tally, rules)) =
                (self.network.ends(mote)[index], self.remainders[index]);
            tally += self.system.survey_port(end.mote, end.port.into(), &mut self.scratch);
            self.update(end.mote, tally, rules + self.scratch.len() as u32);
        }
    }

    /// Takes note that the states of these motes have changed.
    pub(crate) fn follow(&mut self, moved: impl IntoIterator<Item = u32>) {
        self.surveyed.clear();
        for moved in moved {
            self.stop_awaiting(moved);
            for mote in self.network.around(moved) {
                if !std::mem::replace(&mut self.motes[mote as usize].surveyed, true) {
                    self.surveyed.push(mote);
                }
            }
        }
        for index in 0..self.surveyed.len() {
            self.survey(self.surveyed[index]);
        }
    }

    /// As [`Self::follow`], for changes that are no step, such as a fault's.
    pub(crate) fn review(&mut self, motes: impl IntoIterator<Item = u32>) {
        self.follow(motes);
        self.surveyed.clear();
    }

    /// Moves to the same network with other absences. The motes whose ports differ must be restored and reviewed.
    pub(crate) fn set_network(&mut self, network: &Arc<Network>) {
        self.network = network.clone();
        self.system.set_network(network.clone());
    }

    fn survey(&mut self, mote: u32) {
        self.scratch.clear();
        let is_up = self.network.is_up(mote);
        let tally =
            if is_up { self.system.survey(mote, &mut self.scratch) } else { Tally::default() };
        let status = &mut self.motes[mote as usize];
        status.holds_token = self.scratch.iter().any(|enabled| enabled.role == Role::Token);
        status.surveyed = false;
        self.update(mote, tally, self.scratch.len() as u32);
    }

    #[inline]
    fn update(&mut self, mote: u32, tally: Tally, rules: u32) {
        let status = &mut self.motes[mote as usize];
        let was_enabled = status.rules > 0;
        self.total += tally;
        self.total -= status.tally;
        status.tally = tally;
        status.rules = rules;
        if status.rules > 0 && !was_enabled {
            status.position = self.enabled.len() as u32;
            self.enabled.push(mote);
            self.ordered.iter_mut().for_each(|set| _ = set.insert(mote));
        } else if status.rules == 0 && was_enabled {
            let position = status.position;
            self.enabled.swap_remove(position as usize);
            if let Some(&moved) = self.enabled.get(position as usize) {
                self.motes[moved as usize].position = position;
            }
            self.ordered.iter_mut().for_each(|set| _ = set.remove(&mote));
            self.stop_awaiting(mote);
        }
    }

    fn stop_awaiting(&mut self, mote: u32) {
        self.awaited -= usize::from(std::mem::take(&mut self.motes[mote as usize].awaited));
    }

    /// By how much `pick` would raise the number of tokens and flaws.
    pub(crate) fn harm(&mut self, pick: Pick) -> i64 {
        let weight = |tally: Tally| (tally.tokens + tally.flaws) as i64;
        self.system.stage(pick.mote, pick.index);
        self.system.swap_staged();
        let change = |mote: u32| {
            weight(self.system.survey(mote, &mut self.scratch))
                - weight(self.motes[mote as usize].tally)
        };
        let harm = self.network.around(pick.mote).map(change).sum();
        self.system.swap_staged();
        self.system.clear_staged();
        harm
    }

    pub(crate) fn is_legitimate(&self) -> bool {
        self.system.legitimate(self.total)
    }

    pub(crate) fn total(&self) -> Tally {
        self.total
    }

    pub(crate) fn enabled(&self) -> &[u32] {
        &self.enabled
    }

    /// The motes whose rules the last step may have changed, but for the neighbours of a lone mover.
    pub(crate) fn surveyed(&self) -> &[u32] {
        &self.surveyed
    }

    pub(crate) fn rule_count(&self, mote: u32) -> usize {
        self.motes[mote as usize].rules as usize
    }

    pub(crate) fn rules(&self, mote: u32) -> Vec<Enabled> {
        let mut enabled = Vec::new();
        if self.network.is_up(mote) {
            self.system.survey(mote, &mut enabled);
        }
        enabled
    }

    pub(crate) fn rule_names(&self, mote: u32) -> Vec<String> {
        rule_names(&self.network, mote, &self.rules(mote))
    }

    pub(crate) fn holds_token(&self, mote: u32) -> bool {
        self.motes[mote as usize].holds_token
    }

    /// The rounds begun. One ends when each mote enabled at its start has moved or been disabled.
    pub(crate) fn rounds(&self) -> u64 {
        self.rounds
    }
}
