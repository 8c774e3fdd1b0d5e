//! Watches the motes that have a port: how far the handshake has got, and whether they still answer.

use core::ops::Range;

use crate::net::{Direction, LinkEstimate, ONE_MISS};
use crate::prelude::*;
use crate::reelection::hello::{Hello, INVITATIONS, TICK};

/// How many hellos name a mote that does not answer.
const NAMINGS: u8 = 4;
/// The wait before a ping doubles for each hello in 16 that gets lost, at most this many times.
const MOST_DOUBLINGS: u32 = 3;

/// How far the two have got in making a link.
#[state]
#[derive(Copy)]
pub(super) enum Handshake {
    /// This mote has named the other in so many hellos.
    Invited(u8),
    /// The other has named this mote, which has pinged it.
    Accepted,
    /// Something has come over the link.
    #[default]
    Done,
}

#[state]
#[derive(Copy)]
pub(super) struct Contact {
    id: Id,
    incarnation: u32,
    pub address: Address,
    pub handshake: Handshake,
    /// It was invited because it belongs to another epoch.
    pub is_bridge: bool,
    /// Its first search was over when the link was made, on a cold start.
    pub is_late: bool,
    pub is_pinged: bool,
    /// Nothing at all has come from it since the ping.
    is_mute: bool,
    /// When it was invited, last heard of, or pinged.
    since: Micros,
    /// The longest time between its hellos, in ticks.
    pause: u16,
    /// Inbound, a try is a hello that is due. Outbound, it is a message of the reliable link with all its retries.
    link: LinkEstimate,
}

/// What to do about a contact.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Action {
    Keep,
    Ping,
    Forget,
}

impl Contact {
    pub(super) fn new(
        address: Address,
        hello: &Hello,
        handshake: Handshake,
        is_bridge: bool,
    ) -> Self {
        let Hello { id, life: incarnation, pause, .. } = *hello;
        let link = LinkEstimate { inbound: Direction::PERFECT, ..LinkEstimate::default() };
        Self { id, incarnation, address, handshake, is_bridge, pause, link, ..Self::default() }
    }

    /// The same mote, to be invited anew.
    pub(super) fn invited_again(self) -> Self {
        let Self { id, incarnation, address, pause, .. } = self;
        Self {
            id,
            incarnation,
            address,
            pause,
            link: LinkEstimate { outbound: Direction::default(), ..self.link },
            handshake: Handshake::Invited(0),
            ..Self::default()
        }
    }

    pub(super) fn is_linked(&self) -> bool {
        self.handshake == Handshake::Done
    }

    pub(super) fn is_silent(&self) -> bool {
        self.link.outbound.missed() > 0
    }

    /// Whether the link has tried it in vain, and not even a hello has come since it was pinged.
    pub(super) fn has_vanished(&self) -> bool {
        self.is_silent() && self.is_mute
    }

    /// How often to double the wait for a hello. Pings would only load a poor channel more.
    fn tolerance(&self) -> u32 {
        let hellos = self.link.inbound;
        let in_sixteen = hellos.mean().unwrap_or(0).div_ceil(ONE_MISS / 16);
        (in_sixteen + u32::from(hellos.missed())).min(MOST_DOUBLINGS)
    }

    pub(super) fn is_invited(&self) -> bool {
        matches!(self.handshake, Handshake::Invited(_))
    }

    /// Whether it was invited, and has not answered.
    pub(super) fn has_declined(&self) -> bool {
        self.handshake == Handshake::Invited(NAMINGS)
    }

    /// Whether its hello shows that it has rebooted, or dropped the mote with the address `own`.
    pub(super) fn has_left(&self, hello: &Hello, own: Address) -> bool {
        self.incarnation != hello.life || hello.dropped == own && !self.is_invited()
    }

    /// A hello is no answer to a ping, since the link may work in one direction only.
    pub(super) fn heard(&mut self, hello: &Hello, now: Micros) {
        (self.pause, self.is_mute) = (hello.pause, false);
        self.link.inbound.hit();
        if !self.is_pinged && !self.is_invited() {
            self.since = now;
        }
    }

    /// Says whether to send a ping, which is so unless one is under way.
    pub(super) fn begin_ping(&mut self, now: Micros) -> bool {
        if self.is_pinged {
            return false;
        }
        (self.is_pinged, self.is_mute, self.since) = (true, true, now);
        if self.is_invited() {
            self.handshake = Handshake::Accepted;
        }
        true
    }

    pub(super) fn answered(&mut self, now: Micros) {
        (self.handshake, self.since) = (Handshake::Done, now);
        (self.is_pinged, self.is_mute) = (false, false);
        self.link.outbound.hit();
    }

    /// The reliable link has had no answer from it, in tries that took up to `tried_for`.
    pub(super) fn fell_silent(&mut self, now: Micros, tried_for: Micros) -> Action {
        self.link.outbound.miss();
        // A neighbour that was heard meanwhile may only be congested. Dropping it would begin an epoch, and add load.
        let is_mute = if self.is_pinged { self.is_mute } else { now - self.since > tried_for / 2 };
        if is_mute || !self.is_linked() { Action::Forget } else { Action::Ping }
    }

    /// A timeout alone never ends a link, since in a crowd an answer may take very long. The reliable link must also
    /// have found the neighbour silent. One whose hellos still come gets `grace` on top. The waits are doubled
    /// `patience` times.
    pub(super) fn review(&mut self, now: Micros, grace: Micros, patience: u8) -> Action {
        let (waited, pause) = (now - self.since, (Micros::from(self.pause) * TICK) << patience);
        let is_overdue = waited > 2 * pause + grace;
        if !self.is_linked() || self.is_silent() {
            let is_gone = is_overdue || self.has_vanished() && waited > pause;
            if is_gone { Action::Forget } else { Action::Keep }
        } else if self.is_pinged {
            // The other end may have discarded its answer when it entered an epoch.
            self.is_pinged = !is_overdue;
            if is_overdue { Action::Ping } else { Action::Keep }
        } else if waited > pause << self.tolerance() {
            Action::Ping
        } else {
            Action::Keep
        }
    }
}

/// The contacts, by the ports of the link.
#[state]
pub(super) struct Contacts {
    table: PerPort<Option<Contact>>,
}

impl Contacts {
    /// All ports that may be open.
    pub(super) fn ports(&self) -> Range<Port> {
        self.table.ports()
    }

    pub(super) fn insert(&mut self, port: Port, contact: Contact, now: Micros) {
        self.table.grow(port + 1);
        self.table[port] = Some(Contact { since: now, ..contact });
    }

    /// The id and address of the mote on a port, once the link is made.
    pub(super) fn neighbour(&self, port: Port) -> Option<(Id, Address)> {
        self.table[port].filter(Contact::is_linked).map(|contact| (contact.id, contact.address))
    }

    pub(super) fn port_of(&self, address: Address) -> Option<Port> {
        self.find(|contact| contact.address == address)
    }

    pub(super) fn remove(&mut self, port: Port) -> Option<Contact> {
        self.table[port].take()
    }

    pub(super) fn get_mut(&mut self, port: Port) -> Option<&mut Contact> {
        self.table.get_mut(usize::from(port))?.as_mut()
    }

    pub(super) fn find(&self, is_it: impl Fn(&Contact) -> bool) -> Option<Port> {
        self.ports().find(|&port| self.table[port].as_ref().is_some_and(&is_it))
    }

    pub(super) fn count(&self, counts: impl Fn(&Contact) -> bool) -> Port {
        self.table.iter().flatten().filter(|it| counts(it)).count() as Port
    }

    pub(super) fn open_ports(&self) -> Port {
        self.count(|_| true)
    }

    /// A missed hello counts against all links, since it is more often the channel's fault than a death.
    pub(super) fn miss_hello(&mut self) {
        for contact in self.table.iter_mut().flatten() {
            if contact.tolerance() < MOST_DOUBLINGS {
                contact.link.inbound.miss();
            }
        }
    }

    /// Makes the next hellos invite again the motes that have not answered.
    pub(super) fn renew_invitations(&mut self) {
        for contact in self.table.iter_mut().flatten().filter(|it| it.has_declined()) {
            contact.handshake = Handshake::Invited(0);
        }
    }

    /// The invited motes for the next hello, and whether they are bridges. Bridges come first, in a
    /// hello of their own, and then those named least often.
    pub(super) fn name_invited(&mut self) -> ([Address; INVITATIONS], bool) {
        let namings = |contact: &Contact| match contact.handshake {
            Handshake::Invited(namings) if namings < NAMINGS => Some(namings),
            _ => None,
        };
        let is_bridge = self.find(|it| it.is_bridge && namings(it).is_some()).is_some();
        let mut invited = [BROADCAST; INVITATIONS];
        for place in 0..INVITATIONS {
            let next = (self.table.iter_mut().flatten())
                .filter(|it| it.is_bridge == is_bridge && !invited.contains(&it.address))
                .filter_map(|contact| Some((namings(contact)?, contact)))
                .min_by_key(|(namings, _)| *namings);
            let Some((namings, contact)) = next else { break };
            (contact.handshake, invited[place]) =
                (Handshake::Invited(namings + 1), contact.address);
        }
        (invited, is_bridge)
    }
}
