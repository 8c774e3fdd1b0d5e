//! The rules of a voter.
//!
//! - It refuses a term before the latest that it has granted, and that term to any other mote.
//! - It grants nothing to another mote until its last grant has run out. Meanwhile it pledges its vote.
//! - It stores the term and the grantee before it votes.
//! - After a reboot it takes its last grant to have just begun, since it cannot tell how long it was off.

use super::ballot::{Ballot, GRANTED_TERM, GRANTEE, Votes, grant_time};
use crate::elections::lease::period;
use crate::prelude::*;

/// A mote that is no voter never votes.
#[interface]
pub trait Voting {
    /// Takes up the grant from before the last reboot.
    #[command]
    fn start();
    /// Has it vote on this ballot as soon as it may, in place of any other.
    #[command]
    fn consider(ballot: Option<Ballot>);
    /// This nominee, which is the mote itself, no longer counts on any vote.
    #[command]
    fn release(nominee: Id);
    /// It has granted, pledged or refused. A renewal is a grant like the last, and so is not urgent.
    #[event]
    fn voted(votes: Votes, is_renewal: bool);
}

/// Keeps a voter's promise.
#[state]
pub struct Voter {
    /// Until when it is bound to the grantee in its store.
    bound_until: Micros,
    /// The ballot that it has yet to answer, and when it heard that.
    waiting: Option<(Ballot, Micros)>,
    /// The latest term that it has granted, and to whom, as in the store.
    granted: Option<(u32, Id)>,
}

#[component(
    provides(voting: Voting),
    uses(store: Store, alarm: Alarm, provision: Provision, probe: Probe),
    owns(Resource::Slots { first: GRANTED_TERM, count: 2 }),
)]
impl Voter {
    #[command(voting)]
    fn start(&mut self) {
        self.waiting = None;
        self.granted = self.load();
        if self.granted.is_some() {
            let now = self.alarm().now();
            self.bind(now);
        }
    }

    #[command(voting)]
    fn consider(&mut self, ballot: Option<Ballot>) {
        let now = self.alarm().now();
        self.waiting = ballot.map(|ballot| (ballot, now));
        if self.waiting.is_some() && self.provision().profile().voters.place.is_some() {
            self.post(Task::Vote);
        }
    }

    #[command(voting)]
    fn release(&mut self, nominee: Id) {
        if self.granted.is_some_and(|(_, grantee)| grantee == nominee) {
            self.bound_until = 0;
        }
    }

    #[event(alarm)]
    fn woke(&mut self) {
        let until = self.bound_until;
        match (self.waiting, self.alarm().now() < until) {
            (Some(_), true) => self.alarm().wake_by(until),
            (Some(_), false) => _ = self.post(Task::Vote),
            (None, _) => {}
        }
    }

    #[task]
    fn vote(&mut self) {
        let place = self.provision().profile().voters.place;
        let own = place.and_then(|place| 1u32.checked_shl(place.into()));
        let (Some((ballot, heard_at)), Some(own)) = (self.waiting.take(), own) else { return };
        let (asked, blank) = ((ballot.term, ballot.nominee), Votes { ballot, ..Votes::default() });
        let (term, grantee) = self.granted.unwrap_or((0, ballot.nominee));
        let is_renewal = self.granted == Some(asked);
        if is_renewal && self.load() != self.granted {
            self.probe()
                .assumption_broken("nothing else writes to the election's slots of the store");
        }
        if ballot.term <= term && !is_renewal {
            self.voting().voted(Votes { taken: term, ..blank }, false);
        } else if grantee != ballot.nominee && self.alarm().now() < self.bound_until {
            self.waiting = Some((ballot, heard_at));
            self.alarm().wake_by(self.bound_until);
            self.voting().voted(Votes { pledged: own, ..blank }, false);
        } else if is_renewal || self.save(ballot).is_ok() {
            self.granted = Some(asked);
            self.bind(heard_at);
            self.voting().voted(Votes { granted: own, ..blank }, is_renewal);
        }
    }

    fn load(&mut self) -> Option<(u32, Id)> {
        self.store().load(GRANTED_TERM).zip(self.store().load(GRANTEE))
    }

    /// The term is saved first. If the power fails in between, the old grantee stands beside a term in which no vote
    /// was sent, which is safe.
    fn save(&mut self, ballot: Ballot) -> Result<(), Error> {
        self.store().save(GRANTED_TERM, ballot.term)?;
        self.store().save(GRANTEE, ballot.nominee)
    }

    fn bind(&mut self, from: Micros) {
        let time = grant_time(period(&self.provision().profile()));
        self.bound_until = self.bound_until.max(from.saturating_add(time));
    }
}
