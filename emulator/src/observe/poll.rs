//! What one connected component believes, kept up to date in constant time.

use motenet_components::interfaces::Belief;
use motenet_components::model::Id;

use super::Winner;

/// What a mote brings to its component's poll.
#[derive(Clone, Copy)]
pub(super) struct Member {
    pub(crate) id: Id,
    pub(crate) belief: Option<Belief>,
    pub(crate) is_candidate: bool,
    pub(crate) is_voter: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Poll {
    pub(crate) size: u32,
    /// How many of its motes may lead, and how many have a vote.
    pub(crate) candidates: u32,
    pub(crate) voters: u32,
    /// Whether it has too few voters for a leader.
    pub(crate) is_minority: bool,
    /// Whether faint links lead to enough others.
    pub(crate) may_borrow_votes: bool,
    /// The id that the algorithm promises to elect here.
    pub(crate) promised: Option<Id>,
    /// How many take themselves for the leader.
    pub(crate) leaders: u32,
    /// The exclusive or of their ids, which is the id itself where there is one.
    leader: Id,
    believers: u32,
    /// Whether all follow a better leader in another component, over a faint link.
    pub(crate) is_guest: bool,
    /// Of the ids believed in, and of their squares: all are equal exactly if they have no variance.
    sum: u64,
    squares: u128,
}

impl Poll {
    /// Counts a mote in, of a network with so many voters.
    #[inline]
    pub(crate) fn admit(&mut self, member: Member, winner: Winner, voters: usize) {
        self.size += 1;
        self.voters += u32::from(member.is_voter);
        if member.is_candidate {
            self.candidates += 1;
            self.promised = winner.among(self.promised.into_iter().chain([member.id]));
        }
        self.add(member.id, member.belief);
        self.weigh_votes(voters);
    }

    /// Counts it out. If it was the promised leader, the caller finds the next.
    pub(crate) fn release(&mut self, member: Member, voters: usize) {
        self.size -= 1;
        self.voters -= u32::from(member.is_voter);
        self.candidates -= u32::from(member.is_candidate);
        self.remove(member.id, member.belief);
        self.weigh_votes(voters);
    }

    /// As if no faint link led anywhere.
    #[inline]
    fn weigh_votes(&mut self, voters: usize) {
        self.may_borrow_votes = 2 * self.voters as usize > voters;
        self.is_minority = voters > 0 && !self.may_borrow_votes;
    }

    #[inline]
    pub(crate) fn add(&mut self, own_id: Id, belief: Option<Belief>) {
        let Some(Belief { leader, is_leader }) = belief else { return };
        self.believers += 1;
        self.sum += u64::from(leader);
        self.squares += u128::from(leader).pow(2);
        if is_leader {
            self.leaders += 1;
            self.leader ^= own_id;
        }
    }

    #[inline]
    pub(crate) fn remove(&mut self, own_id: Id, belief: Option<Belief>) {
        let Some(Belief { leader, is_leader }) = belief else { return };
        self.believers -= 1;
        self.sum -= u64::from(leader);
        self.squares -= u128::from(leader).pow(2);
        if is_leader {
            self.leaders -= 1;
            self.leader ^= own_id;
        }
    }

    /// The leader that all believe in, if they do.
    pub(crate) fn unanimous(&self) -> Option<Id> {
        let id = (self.sum / u64::from(self.size.max(1))) as Id;
        self.all_believe_in(id).then_some(id)
    }

    #[inline]
    fn all_believe_in(&self, id: Id) -> bool {
        self.believers == self.size
            && self.sum == u64::from(self.size) * u64::from(id)
            && self.squares == u128::from(self.size) * u128::from(id).pow(2)
    }

    /// The mote that leads, if it is the only one and the promised one.
    #[inline]
    pub(crate) fn rightful(&self) -> Option<Id> {
        let is_promised = self.promised.is_none_or(|promised| promised == self.leader);
        (self.leaders == 1 && is_promised && (!self.is_minority || self.may_borrow_votes))
            .then_some(self.leader)
    }

    #[inline]
    pub(crate) fn has_candidate(&self) -> bool {
        self.candidates > 0
    }

    #[inline]
    pub(crate) fn is_owed_a_leader(&self) -> bool {
        self.has_candidate() && !self.is_minority
    }

    /// Whether all know a rightful leader, or none knows any where none is owed.
    #[inline]
    pub(crate) fn is_settled(&self) -> bool {
        self.is_guest
            || !self.is_owed_a_leader() && self.believers == 0
            || self.rightful().is_some_and(|leader| self.all_believe_in(leader))
    }

    /// The leaders that it has, here or over a faint link.
    #[inline]
    pub(crate) fn followed(&self) -> u32 {
        self.leaders + u32::from(self.is_guest)
    }
}
