//! Keeps each mote counted in its own component's poll, as motes and links come and go.

use std::collections::BTreeSet;

use motenet_components::model::{Id, Micros};

use super::Leadership;
use super::polls::Polls;
use crate::network::Links;
use crate::observe::components::{Change, Move};
use crate::observe::poll::{Member, Poll};
use crate::observe::{Spent, Winner};

/// The live candidates as label, id and mote. It is kept once a component has lost its promised leader.
pub(super) type Ranking = BTreeSet<(usize, Id, u32)>;

/// What a change has done to the components.
pub(crate) struct Relabelled {
    /// Those that have other labels now, in ascending order.
    pub(crate) motes: Vec<u32>,
    /// The labels that have lost motes.
    left: Vec<usize>,
}

impl Leadership {
    /// Brings the components up to date. [`Self::reshape`] or [`Self::reshape_around`] must follow.
    /// Gives none if all motes may have other labels now.
    pub(crate) fn relabel(
        &mut self,
        change: Change,
        links: &Links,
        is_there: impl Fn(u32) -> bool,
        is_joined: impl Fn(u32, u32) -> bool,
        now: Micros,
    ) -> Option<Relabelled> {
        self.pass_time(now);
        (self.last_fault, self.last_change) = (now, now);
        if !self.heals && self.winner != Winner::Any {
            // A mote that crashes may have won already, or never have competed.
            self.promise_no_winner();
        }
        let Some(moves) = self.components.follow(change, links, &is_there, is_joined) else {
            self.layout.motes().filter(|&mote| !is_there(mote)).for_each(|mote| self.forget(mote));
            self.count();
            return None;
        };
        self.follow_moves(&moves);
        let mut motes: Vec<_> = moves.iter().map(|it| it.mote).collect();
        motes.sort_unstable();
        motes.dedup();
        let mut left: Vec<_> = moves.iter().map(|it| it.from).collect();
        left.dedup();
        Some(Relabelled { motes, left })
    }

    /// Takes all faint links between the new components.
    pub(crate) fn reshape(&mut self, bridges: &[(u32, u32)], spent: Spent) {
        let had_bridges = self.components.has_bridges();
        self.components.bridge(bridges);
        self.finish_reshaping(had_bridges, None, spent);
    }

    /// Takes the faint links of the motes that were relabelled as `mote` came or went. All others are as they were.
    pub(crate) fn reshape_around(
        &mut self,
        mote: u32,
        (Relabelled { motes, mut left }, bridges): (Relabelled, &[(u32, u32)]),
        links: &Links,
        is_joined: impl Fn(u32, u32) -> bool,
        spent: Spent,
    ) {
        let had_bridges = self.components.has_bridges();
        let regrouped = self.components.bridge_around(mote, (&motes, bridges), links, is_joined);
        let touched = regrouped.map(|regrouped| {
            left.extend(motes.into_iter().chain(regrouped).flat_map(|it| self.depending_on(it)));
            left
        });
        self.finish_reshaping(had_bridges, touched, spent);
    }

    /// Only the components that are `touched` may have become guests or ceased to be, if those are known.
    fn finish_reshaping(&mut self, had_bridges: bool, touched: Option<Vec<usize>>, spent: Spent) {
        if had_bridges || self.components.has_bridges() {
            self.share_votes();
            self.review_guests(touched);
            if self.guests() > 0 {
                self.note_faint_change(spent.time);
            }
        }
        self.after_fault(spent);
    }

    /// Links have changed in a way that is no fault. The next fault takes that in.
    pub(crate) fn overlook_links(&mut self) {
        self.components.is_stale = true;
    }

    /// Motes compete with other ids than their own.
    pub(crate) fn promise_no_winner(&mut self) {
        self.winner = Winner::Any;
        self.count();
        self.share_votes();
    }

    /// Polls every component anew.
    pub(super) fn count(&mut self) {
        let mut polls = vec![Poll::default(); self.components.labels()];
        for mote in self.layout.motes() {
            if let Some(poll) = polls.get_mut(self.label(mote)) {
                poll.admit(self.member(mote), self.winner, self.voters.len());
            }
        }
        (self.polls, self.ranking) = (Polls::new(polls), None);
        self.followers = None;
    }

    fn follow_moves(&mut self, moves: &[Move]) {
        self.polls.grow(self.components.labels());
        let mut bereft = Vec::new();
        for &Move { mote, from, to } in moves {
            let (member, winner, voters) = (self.member(mote), self.winner, self.voters.len());
            if from < self.polls.len() {
                bereft.extend((self.polls[from].promised == Some(member.id)).then_some(from));
                self.polls.update(from, |poll| poll.release(member, voters));
            }
            if to < self.polls.len() {
                self.polls.update(to, |poll| poll.admit(member, winner, voters));
            } else {
                self.forget(mote);
            }
            if let Some(ranking) = self.ranking.as_mut().filter(|_| member.is_candidate) {
                ranking.remove(&(from, member.id, mote));
                ranking.extend((to < self.polls.len()).then_some((to, member.id, mote)));
            }
        }
        for label in bereft {
            let promised = self.polls[label].has_candidate().then(|| self.best_in(label));
            self.polls.update(label, |poll| poll.promised = promised.flatten());
        }
    }

    fn best_in(&mut self, label: usize) -> Option<Id> {
        let ranking = self.ranking.take().unwrap_or_else(|| {
            let runs = |&mote: &u32| self.is_live(mote) && self.candidates.include(mote);
            let entry = |mote| (self.label(mote), self.layout.id(mote), mote);
            self.layout.motes().filter(runs).map(entry).collect()
        });
        let mut own = self.ranking.insert(ranking).range((label, 0, 0)..(label + 1, 0, 0));
        self.winner.among([own.next(), own.next_back()].into_iter().flatten().map(|it| it.1))
    }

    fn member(&self, mote: u32) -> Member {
        Member {
            id: self.layout.id(mote),
            belief: self.belief(mote),
            is_candidate: self.candidates.include(mote),
            is_voter: self.voters.binary_search(&mote).is_ok(),
        }
    }

    /// A mote that is down believes nothing.
    fn forget(&mut self, mote: u32) {
        let id = self.layout.id(mote);
        if self.beliefs[mote as usize].take().is_some() && self.leading.get(&id) == Some(&mote) {
            self.leading.remove(&id);
        }
    }
}
