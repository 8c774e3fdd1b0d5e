//! What one connected component believes, kept up to date in constant time.

use motenet_components::interfaces::Belief;
use motenet_components::model::Id;

#[derive(Clone, Debug, Default)]
pub(super) struct Poll {
    pub(crate) size: u32,
    /// The id that the algorithm promises to elect here.
    pub(crate) promised: Option<Id>,
    /// How many take themselves for the leader.
    pub(crate) leaders: u32,
    /// The exclusive or of their ids, which is the id itself where there is one.
    leader: Id,
    believers: u32,
    /// Of the ids believed in, and of their squares: all are equal exactly if they have no variance.
    sum: u64,
    squares: u128,
}

impl Poll {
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

    /// Whether one mote leads, it is the promised one, and all know it.
    #[inline]
    pub(crate) fn is_settled(&self) -> bool {
        self.believers == self.size
            && self.leaders == 1
            && self.promised.is_none_or(|promised| promised == self.leader)
            && self.sum == u64::from(self.size) * u64::from(self.leader)
            && self.squares == u128::from(self.size) * u128::from(self.leader).pow(2)
    }
}
