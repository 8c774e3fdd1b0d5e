//! Components that follow a better leader in another one, over a faint link.

use std::ops::Range;

use motenet_components::model::{Id, Micros};

use super::Leadership;
use crate::observe::Spent;

impl Leadership {
    /// How many components have joined another over a faint link.
    pub(crate) fn guests(&self) -> usize {
        self.polls.iter().filter(|poll| poll.is_guest).count()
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

    /// A faint link that a component begins or ceases to use counts as one that has come or gone.
    pub(super) fn review_guests(&mut self, labels: Range<usize>, now: Micros) {
        for label in labels {
            let poll = &self.polls[label];
            let is_guest = poll.leaders == 0
                && poll.unanimous().is_some_and(|leader| self.may_follow(label, leader));
            if is_guest != poll.is_guest {
                self.polls.update(label, |poll| poll.is_guest = is_guest);
                (self.last_fault, self.last_link_change) = (now, Some(now));
            }
        }
    }

    /// Takes the faint links between the same components as before.
    pub(crate) fn bridge(&mut self, bridges: &[(u32, u32)], spent: Spent) {
        self.pass_time(spent.time);
        if self.components.bridge(bridges) {
            let (guests, troubles) = (self.guests(), self.polls.totals().troubles);
            self.share_votes();
            if self.polls.totals().troubles != troubles {
                (self.last_fault, self.last_link_change) = (spent.time, Some(spent.time));
            }
            self.review_guests(0..self.polls.len(), spent.time);
            if self.guests() != guests || self.polls.totals().troubles != troubles {
                self.after_fault(spent);
            }
        }
    }
}
