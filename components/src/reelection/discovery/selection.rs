//! Chooses a mote's links: whom it invites, whom it accepts, and when its first search is over.
//!
//! A mote invites some of those whose hellos it hears well, by naming them in its own. One that has
//! room accepts with a ping. In a crowd the links so chosen may leave the network in pieces. Each
//! piece then has an epoch of its own, which its hellos show, and a *bridge* between two is always made.

use super::Discovery;
use super::contact::{Contact, Handshake};
use crate::prelude::*;
use crate::reelection::epoch::Epoch;
use crate::reelection::hello::{Demand, Hello, INVITATIONS, TICK};

/// The size of a mote's table, which is what a board has room for. The last port is kept for a bridge.
pub(super) const TABLE: Port = 8;
/// A mote that hears more than its table holds invites only until it has this many links.
const LINKS_IN_A_CROWD: Port = 4;
/// Links with a margin of this many decibels or more count as equally good.
const AMPLE_MARGIN: i8 = 20;
/// The first search ends after this many hellos without news.
const QUIET_HELLOS: u8 = 2;
/// With news it still ends after this many.
const MOST_FIRST_HELLOS: u8 = 12;
/// A cold start should need no second election, so it takes more quiet hellos, and has no limit.
const QUIET_COLD_HELLOS: u8 = 10;
/// The slow hellos that follow, for links that were faded or drowned out.
const LATE_HELLOS: u8 = 6;
/// The number of late hellos where one missed link would spoil the result.
const MOST_LATE_HELLOS: u8 = 18;
/// A mote with a full table ignores strangers, so only late hellos reveal a link to another part. This many miss a link
/// that delivers one frame in ten only about once in a thousand times.
const LATE_HELLOS_IN_A_CROWD: u8 = 32;

#[state]
#[derive(Copy)]
pub(super) enum Search {
    #[default]
    Off,
    /// With its hellos so far, and those since the last news.
    First {
        hellos: u8,
        quiet: u8,
    },
    Ongoing,
}

// In these, `crowd` is how many motes this one hears.
impl Discovery {
    /// Whether it may open another port.
    pub(super) fn has_room(&self, is_bridge: bool) -> bool {
        self.contacts.open_ports() < self.limit(is_bridge)
    }

    fn limit(&self, is_bridge: bool) -> Port {
        if self.needs_all {
            Port::MAX
        } else if self.is_cold {
            self.table_size()
        } else {
            TABLE - Port::from(!is_bridge)
        }
    }

    /// Unless its settings or its app ask for more, it keeps to the usual table, whatever room its platform has.
    fn table_size(&self) -> Port {
        if self.has_table_size || self.needs_all { self.capacity } else { self.capacity.min(TABLE) }
    }

    /// Whether it makes every link that it has room for.
    fn keeps_all(&self) -> bool {
        self.needs_all || self.is_cold
    }

    /// Whether a cold start's first search is over.
    pub(super) fn is_winding_down(&self) -> bool {
        self.is_cold && self.search == Search::Ongoing
    }

    pub(super) fn late_hellos(&self) -> u8 {
        if self.is_crowded {
            LATE_HELLOS_IN_A_CROWD
        } else if self.needs_all || self.is_alone() {
            MOST_LATE_HELLOS
        } else {
            LATE_HELLOS
        }
    }

    /// Whether a hello on a cold start shows that some mote here must do without a link.
    pub(super) fn shows_crowding(&self, from: Address, hello: &Hello, crowd: u16) -> bool {
        let is_hopeful = |it: &Contact| !(it.has_declined() && self.is_winding_down());
        let is_refused = hello.demand == Demand::Full
            && self.contacts.find(|it| it.address == from && is_hopeful(it)).is_none();
        self.is_cold && (is_refused || hello.dropped != BROADCAST || crowd > self.limit(false))
    }

    pub(super) fn wants_more(&self, crowd: u16) -> bool {
        let limit = self.limit(false);
        // The first to speak in a crowd have not heard it yet, and would fill their tables with each other.
        let is_early =
            matches!(self.search, Search::First { hellos: ..2, .. }) && !self.keeps_all();
        let wanted = if is_early || crowd > limit { LINKS_IN_A_CROWD } else { limit };
        self.contacts.count(|contact| !contact.has_declined()) < wanted
    }

    /// Motes that hear each other only one way could otherwise keep a cold search going for ever.
    pub(super) fn may_invite_again(&self) -> bool {
        !matches!(self.search, Search::First { hellos: MOST_FIRST_HELLOS.., .. })
    }

    /// An invitation that may never be answered, and so gives way to a link that is known to work.
    pub(super) fn invitation_to_withdraw(&self, is_bridge: bool) -> Option<Port> {
        let is_full = self.contacts.open_ports() >= self.table_size();
        let needs_port = is_full || is_bridge && !self.has_room(true);
        self.contacts.find(Contact::is_invited).filter(|_| needs_port)
    }

    fn is_alone(&self) -> bool {
        self.contacts.count(|contact| !contact.is_invited()) == 0
    }

    /// The next hello, and whether it invites anyone.
    pub(super) fn next_hello(
        &mut self,
        crowd: u16,
        pause: Micros,
        epoch: Option<Epoch>,
    ) -> (Packet, bool) {
        let (invited, is_bridge) = self.contacts.name_invited();
        let demand = if is_bridge {
            Demand::Bridge
        } else if self.is_alone() {
            Demand::Alone
        } else if self.has_room(false)
            || self.is_cold && self.invitation_to_withdraw(false).is_some()
        {
            Demand::HasRoom
        } else {
            Demand::Full
        };
        let pause = (pause / TICK + 1).try_into().unwrap_or(u16::MAX);
        let (id, life, dropped) = (self.id, self.incarnation, self.dropped.unwrap_or(BROADCAST));
        let hello = Hello { id, life, crowd, pause, epoch, demand, invited, dropped };
        (hello.to_packet(), invited[0] != BROADCAST)
    }

    /// Counts a hello of the first search, and gives what follows. None if that search was over.
    pub(super) fn count_hello(&self, has_invited: bool, crowd: u16) -> Option<Search> {
        let Search::First { hellos, quiet } = self.search else { return None };
        let is_passed_over = self.is_alone() && crowd > 0 && !self.is_cold;
        let links = self.contacts.count(Contact::is_linked);
        let has_enough =
            links >= LINKS_IN_A_CROWD - 1 && !self.keeps_all() && !self.wants_more(crowd);
        let has_news = (has_invited || self.is_congested) && !has_enough || is_passed_over;
        let quiet = if has_news { 0 } else { quiet.saturating_add(1) };
        // The wait for an answer is bounded, since none comes if the other mote has given the link up meanwhile.
        let is_waiting = quiet < u8::MAX
            && self.contacts.find(|it| it.handshake == Handshake::Accepted).is_some();
        let is_over = if self.is_cold {
            quiet >= QUIET_COLD_HELLOS && !is_waiting
        } else {
            quiet >= QUIET_HELLOS || hellos >= MOST_FIRST_HELLOS
        };
        Some(if is_over {
            Search::Ongoing
        } else {
            Search::First { hellos: hellos.saturating_add(1), quiet }
        })
    }
}

/// The best few of the motes heard since the last hello, which the next will invite.
#[state]
pub(super) struct Prospects([Option<Prospect>; INVITATIONS]);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Prospect {
    pub contact: Contact,
    /// How many motes it hears.
    pub crowd: u16,
    pub margin: i8,
    /// Decides among equals. If all motes chose alike, they would form cliques.
    pub tiebreak: u16,
}

impl Prospects {
    /// Keeps it if it is better than the worst.
    pub(super) fn offer(&mut self, prospect: Prospect) {
        self.remove(prospect.contact.address);
        if let Some(worst) = self.0.iter_mut().min_by_key(|other| merit(other))
            && merit(worst) < merit(&Some(prospect))
        {
            *worst = Some(prospect);
        }
    }

    pub(super) fn remove(&mut self, address: Address) {
        self.remove_if(|contact| contact.address == address);
    }

    pub(super) fn remove_bridges(&mut self) {
        self.remove_if(|contact| contact.is_bridge);
    }

    fn remove_if(&mut self, is_unwanted: impl Fn(&Contact) -> bool) {
        for place in &mut self.0 {
            place.take_if(|prospect| is_unwanted(&prospect.contact));
        }
    }

    pub(super) fn take_best(&mut self) -> Option<Prospect> {
        self.0.iter_mut().max_by_key(|prospect| merit(prospect))?.take()
    }
}

fn merit(prospect: &Option<Prospect>) -> Option<(bool, i8, u16)> {
    prospect.map(|it| (it.contact.is_bridge, it.margin.min(AMPLE_MARGIN), it.tiebreak))
}
