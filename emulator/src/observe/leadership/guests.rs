//! Components that follow a better leader in another one, over a faint link.

use std::collections::BTreeSet;

use motenet_components::model::{Id, Micros};

use super::Leadership;
use crate::observe::Spent;

/// The components that agree on a leader that is not their own. Only those can be guests.
#[derive(Default)]
pub(super) struct Followers {
    /// By label.
    leaders: Vec<Option<Id>>,
    /// The same as leader and label.
    by_leader: BTreeSet<(Id, usize)>,
}

impl Followers {
    fn set(&mut self, label: usize, leader: Option<Id>) {
        self.leaders.resize(self.leaders.len().max(label + 1), None);
        let former = std::mem::replace(&mut self.leaders[label], leader);
        if former != leader {
            former.into_iter().for_each(|id| _ = self.by_leader.remove(&(id, label)));
            self.by_leader.extend(leader.map(|id| (id, label)));
        }
    }

    fn of(&self, leader: Id) -> impl Iterator<Item = usize> {
        self.by_leader.range((leader, 0)..=(leader, usize::MAX)).map(|&(_, label)| label)
    }
}

impl Leadership {
    /// How many components have joined another over a faint link.
    pub(crate) fn guests(&self) -> usize {
        self.polls.totals().guests as usize
    }

    /// Each mote of those components, and the mote that it follows.
    pub(crate) fn guests_and_their_leaders(&self) -> impl Iterator<Item = (u32, u32)> {
        self.layout.motes().filter_map(|mote| {
            self.polls.get(self.label(mote)).filter(|poll| poll.is_guest)?;
            Some((mote, *self.leading.get(&self.belief(mote)?.leader)?))
        })
    }

    /// Whether a mote that leads elsewhere is better than a component's own best, and faint links lead to it.
    pub(super) fn may_follow(&self, label: usize, leader: Id) -> bool {
        let is_better = |own| self.winner.among([own, leader]) == Some(leader);
        let host = self.leading.get(&leader).map(|&mote| self.label(mote));
        host.is_some_and(|host| self.components.are_bridged(label, host))
            && self.polls[label].promised.is_none_or(is_better)
    }

    /// The labels of a mote's component and of those that follow the mote.
    pub(super) fn depending_on(&self, mote: u32) -> impl Iterator<Item = usize> {
        let followers = self.followers.iter().flat_map(move |it| it.of(self.layout.id(mote)));
        followers.chain([self.label(mote)])
    }

    /// Follows a change in what a mote believes.
    pub(super) fn review_belief(&mut self, mote: u32, has_changed_office: bool, now: Micros) {
        let has_changed = match has_changed_office {
            true => self.review_guests(Some(self.depending_on(mote).collect())),
            false => self.review_guest(self.label(mote)),
        };
        if has_changed {
            self.note_faint_change(now);
        }
    }

    /// Finds out which of these components are guests. With no list, it reviews all. Says whether that has changed.
    pub(super) fn review_guests(&mut self, labels: Option<Vec<usize>>) -> bool {
        let count = self.polls.len();
        let labels = labels.filter(|_| self.followers.is_some());
        // Without faint links no belief is reviewed, so the followers would go stale.
        self.followers =
            self.components.has_bridges().then(|| self.followers.take().unwrap_or_default());
        let review = |has_changed, label| self.review_guest(label) | has_changed;
        match labels {
            Some(labels) => labels.into_iter().filter(|&label| label < count).fold(false, review),
            None => (0..count).fold(false, review),
        }
    }

    fn review_guest(&mut self, label: usize) -> bool {
        let poll = &self.polls[label];
        let leader = (poll.size > 0 && poll.leaders == 0).then(|| poll.unanimous()).flatten();
        self.followers.iter_mut().for_each(|followers| followers.set(label, leader));
        let is_guest = leader.is_some_and(|leader| self.may_follow(label, leader));
        let has_changed = is_guest != poll.is_guest;
        if has_changed {
            self.polls.update(label, |poll| poll.is_guest = is_guest);
        }
        has_changed
    }

    /// A faint link that a component begins or ceases to use counts as one that has come or gone.
    pub(super) fn note_faint_change(&mut self, now: Micros) {
        (self.last_fault, self.last_link_change) = (now, Some(now));
    }

    /// Takes the faint links between the same components as before.
    pub(crate) fn bridge(&mut self, bridges: &[(u32, u32)], spent: Spent) {
        self.pass_time(spent.time);
        if self.components.bridge(bridges) {
            let (guests, troubles) = (self.guests(), self.polls.totals().troubles);
            self.share_votes();
            if (self.polls.totals().troubles != troubles) | self.review_guests(None) {
                self.note_faint_change(spent.time);
            }
            if self.guests() != guests || self.polls.totals().troubles != troubles {
                self.after_fault(spent);
            }
        }
    }
}
