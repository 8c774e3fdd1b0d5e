//! Which components have the votes for a leader, where an election needs a majority.

use motenet_components::model::Id;

use super::Leadership;
use crate::observe::Finding;
use crate::scenario::joined;

impl Leadership {
    pub(crate) fn voters(&self) -> &[u32] {
        &self.voters
    }

    /// Tells every poll whether faint links lead to enough voters.
    pub(super) fn share_votes(&mut self) {
        if self.voters.is_empty() {
            return;
        }
        let mut within_reach = vec![0; self.polls.len()];
        for (label, poll) in self.polls.iter().enumerate() {
            within_reach[self.components.group(label)] += poll.voters as usize;
        }
        for label in 0..self.polls.len() {
            let may_borrow = 2 * within_reach[self.components.group(label)] > self.voters.len();
            self.polls.update(label, |poll| poll.may_borrow_votes = may_borrow);
        }
    }

    /// How many live motes have a candidate, but too few voters for a leader.
    pub(crate) fn without_majority(&self) -> usize {
        let polls = self.polls.iter().filter(|poll| poll.has_candidate() && poll.is_minority);
        polls.filter(|poll| poll.followed() == 0).map(|poll| poll.size as usize).sum()
    }

    /// Holds an election to its promise of one leader anywhere, when `mote` has begun to lead.
    pub(super) fn rival_of(&self, mote: u32) -> Option<Finding> {
        (self.is_exclusive && self.leading.len() > 1).then(|| {
            let names = joined(self.leading.values().map(|&mote| self.layout.name(mote)), " and ");
            let text = format!("motes {names} lead at the same time");
            Finding { property: "never two leaders", mote: Some(mote), text }
        })
    }

    /// For a mote whose component has no majority.
    pub(super) fn belief_in_vain(&self, mote: u32, leader: Id) -> Finding {
        let name = self.layout.name(mote);
        let text = format!("mote {name} believes in {leader}, but its component has no majority");
        Finding { property: "no leader without a majority", mote: Some(mote), text }
    }
}
