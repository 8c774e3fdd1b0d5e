use super::survey::Epochs;
use crate::prelude::*;

/// Holds an election in each epoch. The last result stands until the next is in.
#[state]
pub struct Office {
    id: Id,
    result: Option<Belief>,
    has_started: bool,
}

#[component(provides(election: LeaderElection), uses(inner: LeaderElection, epochs: Epochs))]
impl Office {
    #[command(election)]
    fn init(&mut self, id: Id) {
        *self = Self { id, ..Self::default() };
        self.epochs().init(id);
    }

    #[command(election)]
    fn get(&mut self) -> Option<Id> {
        self.result.map(|belief| belief.leader)
    }

    #[command(election)]
    fn get_status(&mut self) -> Status {
        Status::of(self.result)
    }

    #[command(election)]
    fn elect(&mut self) -> Result<(), Error> {
        self.epochs().renew()
    }

    #[event(epochs)]
    fn reset(&mut self) {
        self.inner().init(self.id);
    }

    #[event(epochs)]
    fn ready(&mut self) {
        // It was reset a moment ago, so it cannot refuse.
        let _ = self.inner().elect();
    }

    #[event(inner)]
    fn started(&mut self) {
        if !core::mem::replace(&mut self.has_started, true) {
            self.election().started();
        }
    }

    #[event(inner)]
    fn elect_done(&mut self, leader: Id, is_leader: bool) {
        self.result = Some(Belief { leader, is_leader });
        self.epochs().conclude();
        self.election().elect_done(leader, is_leader);
    }
}
