//! What must hold of the motes' beliefs, after a step and at the end of an execution.

use std::borrow::Cow;

use motenet_components::prelude::Belief;
use motenet_topologies::Graph;

use super::host::Local;
use super::state::GlobalState;
use super::stop::Stop;
use super::subject::Goal;
use super::tables::Tables;
use crate::observe::Winner;
use crate::observe::outcome::Violation;
use crate::scenario::Time;
use crate::search::check::violation;

impl Tables {
    /// By mote: its component among the motes that are up.
    #[inline]
    fn labels(&self, state: &GlobalState) -> Cow<'_, [u32]> {
        match self.subject.faults.crashes | self.subject.faults.partitions {
            0 => Cow::Borrowed(&self.subject.layout.components().labels),
            _ => Cow::Owned(self.labels_after_faults(state)),
        }
    }

    fn labels_after_faults(&self, state: &GlobalState) -> Vec<u32> {
        let layout = &self.subject.layout;
        let is_up = |mote: u32| self.local(state.locals[mote as usize]).lives % 2 == 1;
        let has_links =
            |mote: u32| is_up(mote) && !self.local(state.locals[mote as usize]).is_cut_off;
        let edges = layout.graph().edges().filter(|&(a, b)| has_links(a) && has_links(b));
        Graph::from_edges(state.locals.len(), edges).components().labels
    }

    /// Judges the belief that `mote` has just come to.
    pub(crate) fn judge_belief(&self, state: &GlobalState, mote: u32) -> Result<(), Stop> {
        let own = self.local(state.locals[mote as usize]);
        if self.are_results_final() && self.follows_as_another_does(state, own) {
            return Ok(());
        }
        let found = match own.belief {
            Some(belief) if belief.is_leader && !self.subject.may_lead(own.id) => {
                let text = format!("mote {} leads, but is no candidate", own.id);
                Some(violation("only candidates lead", text))
            }
            _ if self.subject.is_exclusive => {
                let both = self.two_leaders(state, mote, &vec![0; state.locals.len()]);
                both.map(|text| violation("never two leaders", text))
            }
            _ => None,
        };
        let found = found.or_else(|| match self.subject.goal {
            Goal::Election => self.wrong_belief(state, mote, &self.labels(state)),
            Goal::OneLeader => self.second_leader(state, mote, &self.labels(state)),
            Goal::Healing | Goal::None => None,
        });
        found.map_or(Ok(()), |violation| Err(violation.into()))
    }

    /// Whether a result that was right when a mote came to it stays so.
    fn are_results_final(&self) -> bool {
        self.subject.goal == Goal::Election && self.subject.faults.crashes == 0
    }

    /// Whether a mote follows the leader that another of its component names. Final results agree
    /// and name the right leader, or the search would have stopped, so one of them stands for all.
    fn follows_as_another_does(&self, state: &GlobalState, own: &Local) -> bool {
        let Some(Belief { leader, is_leader: false }) = own.belief else { return false };
        let fellows = self.fellows(state, own.mote, &self.subject.layout.components().labels);
        let earlier = fellows.filter(|other| other.mote != own.mote).find_map(|other| other.belief);
        leader != own.id && earlier.is_some_and(|belief| belief.leader == leader)
    }

    /// The motes of `mote`'s component.
    fn fellows<'a>(
        &'a self,
        state: &'a GlobalState,
        mote: u32,
        labels: &'a [u32],
    ) -> impl Iterator<Item = &'a Local> + Clone {
        let own = labels[mote as usize];
        self.locals_of(state).filter(move |local| labels[local.mote as usize] == own)
    }

    fn second_leader(&self, state: &GlobalState, mote: u32, labels: &[u32]) -> Option<Violation> {
        self.two_leaders(state, mote, labels).map(|text| violation("one leader", text))
    }

    /// Says so, if `mote` and one of its fellows lead.
    fn two_leaders(&self, state: &GlobalState, mote: u32, labels: &[u32]) -> Option<String> {
        let leads = |local: &&Local| local.belief.is_some_and(|belief| belief.is_leader);
        let own = Some(self.local(state.locals[mote as usize])).filter(leads)?;
        let other =
            self.fellows(state, mote, labels).filter(leads).find(|other| other.mote != mote)?;
        Some(format!("motes {} and {} both lead", other.id, own.id))
    }

    fn wrong_belief(&self, state: &GlobalState, mote: u32, labels: &[u32]) -> Option<Violation> {
        let own = self.local(state.locals[mote as usize]);
        let (id, Belief { leader, is_leader }) = (own.id, own.belief?);
        if is_leader && let Some(violation) = self.second_leader(state, mote, labels) {
            return Some(violation);
        }
        // A mote that crashes during a single election may have won already, or never have
        // competed.
        let is_upset = self.subject.goal != Goal::Healing
            && state.faults.crashes != self.subject.faults.crashes;
        let winner = if is_upset { Winner::Any } else { self.subject.winner };
        let (mut is_there, mut best, mut rival) = (false, leader, None);
        for other in self.fellows(state, mote, labels) {
            is_there |= other.id == leader;
            if winner.among([best, other.id]).is_some_and(|it| it != best)
                && self.subject.may_lead(other.id)
            {
                best = other.id;
            }
            if let (None, Some(belief)) = (rival, other.belief)
                && belief.leader != leader
            {
                rival = Some((other.id, belief.leader));
            }
        }
        let takes = || format!("mote {id} takes {leader} for the leader");
        Some(match rival {
            Some((other, its)) => {
                violation("agreement", format!("{}, and mote {other} takes {its}", takes()))
            }
            None if is_leader && leader != id => {
                violation("one leader", format!("mote {id} leads, yet names {leader}"))
            }
            None if !is_leader && leader == id => {
                violation("one leader", format!("mote {id} names itself, yet does not lead"))
            }
            None if !is_there => {
                violation("agreement", format!("{}, but is connected to no such mote", takes()))
            }
            None if !self.subject.may_lead(leader) => {
                violation("only candidates lead", format!("{}, which is no candidate", takes()))
            }
            None if best != leader => {
                violation("winner", format!("{}, but {best} should win", takes()))
            }
            None => return None,
        })
    }

    fn is_in_minority(&self, mote: u32, labels: &[u32]) -> bool {
        let voters = &self.subject.voters;
        let near = voters.iter().filter(|&&voter| labels[voter as usize] == labels[mote as usize]);
        !voters.is_empty() && 2 * near.count() <= voters.len()
    }

    /// Whether every live mote has the right result. It need not have one if a mote of its
    /// component is halted, or none has started or may lead.
    pub(crate) fn judge_results(&self, state: &GlobalState) -> Result<bool, Violation> {
        let (goal, is_final) = (self.subject.goal, self.are_results_final());
        let has_result = |local: &Local| local.belief.is_some() && !local.halted;
        if is_final && self.subject.voters.is_empty() && self.locals_of(state).all(has_result) {
            return Ok(true);
        }
        let (labels, mut is_finished) = (self.labels(state), true);
        let has_begun = self.locals_of(state).any(|local| local.started);
        for local in self.locals_of(state).filter(|local| local.is_up()) {
            if self.is_in_minority(local.mote, &labels) {
                let Some(Belief { leader, .. }) = local.belief else { continue };
                let text = format!("mote {} takes {leader} for the leader", local.id);
                return Err(violation("no leader without a majority", text));
            } else if has_result(local) {
                let found = (!is_final).then(|| self.wrong_belief(state, local.mote, &labels));
                found.flatten().map_or(Ok(()), Err)?;
                continue;
            }
            let mut fellows = self.fellows(state, local.mote, &labels);
            let may_lead = |local: &Local| self.subject.may_lead(local.id);
            if !local.halted && !may_lead(local) && !fellows.clone().any(may_lead) {
                continue;
            }
            let is_owed = has_begun
                && fellows.clone().any(|other| other.started)
                && !fellows.any(|other| other.halted);
            let id = local.id;
            if goal != Goal::Election {
                let text = format!("mote {id} knows none at {}", Time(state.now));
                return Err(violation("a leader", text));
            } else if is_owed {
                let text = format!("nothing is left to happen, and mote {id} has no result");
                return Err(violation("termination", text));
            }
            is_finished = false;
        }
        Ok(is_finished)
    }
}
