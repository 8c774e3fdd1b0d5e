//! Keeps a small table of good two-way links, and notices when a neighbour is gone.
//!
//! `selection` decides which links to make, and `contact` when to ping or forget a neighbour.
//! Neither has ports. The component here feeds them events, and carries out what they decide.

mod contact;
mod selection;

use contact::{Action, Contact, Contacts, Handshake};
use selection::{Prospect, Prospects, Search, TABLE};

use super::hello::{Demand, Hello, HelloTimer};
use super::interfaces::{Membership, Neighbourhood};
use super::{decode, encode};
use crate::elections::Carries;
use crate::net::LinkEstimate;
use crate::prelude::*;

/// How often a cold start renews an invitation. That finds a link which passes one frame in twenty.
const MOST_RENEWALS: u8 = 64;
/// How often a cold start sends a further series of late hellos in one epoch. Each lost link doubles this.
const MOST_WAITS: u8 = 3;
/// Each link that a cold start loses doubles its waits, at most this many times.
const MOST_PATIENCE: u8 = 4;
/// No period will end a cold start's epoch that hangs, so it repeats its wave after so many hellos.
const HELLOS_PER_WAVE: u8 = 8;
/// A neighbour is tried for at least this long, about as long as on a radio. On a fast wire all
/// tries of a message could fall into one burst of loss.
const SHORTEST_SILENCE: Micros = 2_000_000;

#[message(kind = 211, attributes = Attributes::UPKEEP)]
pub enum Check {
    Ping,
    Pong,
    /// The same two, once a cold start's first search is over.
    LatePing,
    LatePong,
}

#[state]
pub struct Discovery {
    id: Id,
    incarnation: u32,
    search: Search,
    is_cold: bool,
    needs_all: bool,
    /// On a cold start, it has seen that tables here are too small for all links.
    is_crowded: bool,
    /// How often it has renewed its invitations since its last new link.
    insisted: u8,
    /// How often it has prolonged its late hellos in this epoch, for want of a result or an answer.
    waits: u8,
    /// Its hellos since its wave last set out.
    hellos_since_wave: u8,
    /// How many links a cold start has given up after its first search. Each doubles its waits, so that poor links
    /// cannot restart the election for ever.
    lost: u8,
    /// The most ports that the link can open.
    capacity: Port,
    /// Its settings say how large its table is.
    has_table_size: bool,
    /// When the neighbours that the link calls silent have been so for long enough.
    silence_ends: Deadline,
    contacts: Contacts,
    prospects: Prospects,
    /// The last neighbour that it dropped to make room.
    dropped: Option<Address>,
    /// Its last hello found no clear channel.
    is_congested: bool,
}

#[component(
    provides(neighbourhood: Neighbourhood, upper: Link),
    uses(
        timer: HelloTimer,
        membership: Membership,
        packets: Packets,
        link: Link,
        connections: Connections,
        alarm: Alarm,
        random: Random,
        provision: Provision,
        probe: Probe,
        hellos: Carries<Hello>,
        checks: Carries<Check>,
    ),
)]
impl Discovery {
    #[command(neighbourhood)]
    fn init(&mut self, id: Id) {
        self.capacity = self.connections().capacity();
        self.incarnation = self.random().below(u32::MAX);
        (self.id, self.search) = (id, Search::First { hellos: 0, quiet: 0 });
        let profile = self.provision().profile();
        (self.is_cold, self.is_crowded) = (profile.cold.is_some(), false);
        self.has_table_size = profile.ports != Port::MAX;
        self.needs_all |= profile.keeps_all_neighbours;
        self.timer().start();
    }

    #[command(neighbourhood)]
    fn keep_all(&mut self) {
        self.needs_all = true;
    }

    #[command(neighbourhood)]
    fn needs_all(&mut self) -> bool {
        self.needs_all
    }

    #[command(neighbourhood)]
    fn is_late(&mut self, port: Port) -> bool {
        self.contacts.get_mut(port).is_some_and(|contact| contact.is_late)
    }

    #[command(neighbourhood)]
    fn show_epoch(&mut self) {
        if self.is_crowded {
            self.wind_down();
        }
    }

    #[command(neighbourhood)]
    fn capacity(&mut self) -> Port {
        self.contacts.ports().end
    }

    #[command(neighbourhood)]
    fn neighbour(&mut self, port: Port) -> Option<(Id, Address)> {
        self.contacts.neighbour(port)
    }

    #[command(neighbourhood)]
    fn has_searched(&mut self) -> bool {
        self.search == Search::Ongoing
    }

    #[command(neighbourhood)]
    fn flush(&mut self) {
        self.connections().flush();
        (self.waits, self.hellos_since_wave) = (0, 0);
        self.wind_down();
        for port in self.contacts.ports() {
            if let Some(Contact { is_pinged: true, .. }) = self.contacts.get_mut(port) {
                self.tell(port, Check::Ping);
            }
        }
    }

    #[event(timer)]
    #[inline(never)]
    fn fired(&mut self) {
        if !self.is_cold || self.is_winding_down() {
            self.review();
        }
        if self.is_winding_down() {
            self.hellos_since_wave = (self.hellos_since_wave + 1) % HELLOS_PER_WAVE;
            if self.hellos_since_wave == 0 {
                self.membership().repeat_wave();
            }
        }
        while let Some(prospect) = self.prospects.take_best() {
            self.invite(prospect);
        }
        let (crowd, pause) = (self.timer().crowd(), self.timer().long_pause());
        let (hello, has_invited) = self.next_hello(crowd, pause, self.membership().spanned());
        if self.packets().send(BROADCAST, hello).is_ok() {
            self.probe().sent(Traffic::Upkeep);
        }
        if has_invited {
            self.timer().hurry();
        }
        self.insist();
        let Some(search) = self.count_hello(has_invited, crowd) else { return };
        self.search = search;
        if search != Search::Ongoing {
            return self.timer().hurry();
        }
        self.wind_down();
        self.neighbourhood().searched();
    }

    #[event(packets)]
    fn send_done(&mut self, kind: u8, result: Result<(), Error>) {
        if kind == Hello::KIND {
            self.is_congested = result.is_err();
        }
    }

    #[event(packets)]
    #[inline(never)]
    fn receive(&mut self, from: Origin, bytes: &[u8]) {
        let Some(hello) = decode::<Hello>(bytes) else { return };
        if self.has_no_need_of(from.address, &hello)
            || !LinkEstimate::is_promising(from)
            || self.search == Search::Off
        {
            return;
        }
        self.timer().heard(from.address, hello.crowd);
        let crowd = self.timer().crowd();
        if !self.is_crowded && self.shows_crowding(from.address, &hello, crowd) {
            self.is_crowded = true;
            self.neighbourhood().crowded();
        }
        if hello.demand == Demand::Bridge {
            // One bridge at a time is enough.
            self.prospects.remove_bridges();
        }
        let (now, own) = (self.alarm().now(), self.provision().address());
        let is_invited = hello.invited.contains(&own);
        let may_invite_again = self.may_invite_again();
        if let Some(port) = self.contacts.port_of(from.address)
            && let Some(contact) = self.contacts.get_mut(port)
        {
            if contact.has_left(&hello, own) {
                self.forget(port);
            } else if is_invited || !contact.has_declined() || !may_invite_again {
                contact.heard(&hello, now);
                // One that still invites this mote has not got the ping, or has forgotten it.
                if is_invited && contact.is_pinged {
                    return self.tell(port, Check::Ping);
                }
                // A neighbour whose tree lacks this mote may have dropped the link, because it no longer hears this
                // mote.
                let is_doubtful =
                    contact.is_linked() && self.membership().is_left_out_of(hello.epoch);
                if is_invited || is_doubtful {
                    self.ping(port);
                }
                return;
            }
        }
        if is_invited { self.accept(from.address, &hello) } else { self.consider(from, &hello) }
    }

    #[event(link)]
    #[inline(never)]
    fn receive(&mut self, port: Port, bytes: &[u8]) {
        let now = self.alarm().now();
        let Some(contact) = self.contacts.get_mut(port) else { return };
        let (handshake, check) = (contact.handshake, decode(bytes));
        if handshake != Handshake::Done {
            contact.is_late = matches!(check, Some(Check::LatePing | Check::LatePong));
        }
        contact.answered(now);
        // If both have accepted at once, each takes the other's ping as the answer, and no pong is needed.
        if matches!(check, Some(Check::Ping | Check::LatePing)) && handshake != Handshake::Accepted
        {
            self.tell(port, Check::Pong);
        }
        if handshake != Handshake::Done {
            self.insisted = 0;
            self.wind_down();
            self.neighbourhood().changed(port);
        }
        if check.is_none() {
            self.upper().receive(port, bytes);
        }
    }

    #[event(connections)]
    fn silent(&mut self, port: Port) {
        let (now, tried_for) = (self.alarm().now(), self.timer().retries().time_to_silence());
        let is_winding_down = self.is_winding_down();
        let Some(contact) = self.contacts.get_mut(port) else { return };
        let (is_linked, rest) = (contact.is_linked(), SHORTEST_SILENCE.saturating_sub(tried_for));
        // A cold start assumes that no mote crashes, so it takes the silence for a fade and waits.
        let waits = is_linked && (is_winding_down || rest > 0);
        if contact.fell_silent(now, tried_for) == Action::Forget && !waits {
            return self.give_up(port);
        }
        if rest > 0 {
            self.silence_ends = Deadline(now + rest);
            self.alarm().wake_by(now + rest);
        }
        self.ping(port);
        self.wind_down();
    }

    #[event(alarm)]
    #[inline(never)]
    fn woke(&mut self) {
        if self.alarm().now() < self.silence_ends.0 {
            return self.alarm().wake_by(self.silence_ends.0);
        }
        self.silence_ends = Deadline::default();
        while let Some(port) = self.contacts.find(Contact::has_vanished)
            && !self.is_winding_down()
        {
            self.give_up(port);
        }
    }

    #[command(upper)]
    fn send(&mut self, port: Port, packet: Packet) {
        self.link().send(port, packet);
    }

    #[command(upper)]
    fn reserve(&mut self, backlog: u32, burst: u32) {
        self.link().reserve(backlog, burst);
    }

    #[command(upper)]
    fn route(&mut self, from: Port, to: Port) {
        self.link().route(from, to);
    }

    fn wind_down(&mut self) {
        if self.is_winding_down() {
            self.timer().wind_down(self.late_hellos());
        }
    }

    /// Keeps a cold start from falling silent too early, for a limited number of hellos.
    fn insist(&mut self) {
        if !self.timer().has_stopped() {
            return;
        }
        let is_waiting =
            self.membership().awaits_result() || self.contacts.find(Contact::is_silent).is_some();
        // A mote that was heard and has not answered may be the only way to another part, over a poor link.
        let is_unanswered = self.contacts.find(Contact::is_invited).is_some();
        if is_waiting && self.waits < MOST_WAITS << self.lost {
            // More hellos keep the links under watch, in case the election hangs on one that has faded for good.
            self.waits += 1;
            self.wind_down();
        } else if is_unanswered && self.insisted < MOST_RENEWALS {
            self.insisted += 1;
            self.contacts.renew_invitations();
            self.timer().wind_down(0);
            self.timer().hurry();
        }
    }

    /// Whether a cold start can do without a link to a stranger, since other links lead to it.
    /// Its invitation then ends.
    fn has_no_need_of(&mut self, from: Address, hello: &Hello) -> bool {
        let is_reached = self.is_cold
            && !self.needs_all
            && hello.epoch.is_some()
            && hello.epoch == self.membership().spanned();
        if !is_reached || hello.invited.contains(&self.provision().address()) {
            return false;
        }
        let Some(port) = self.contacts.port_of(from) else { return true };
        let has_declined = self.contacts.get_mut(port).is_some_and(|it| it.has_declined());
        if has_declined {
            self.forget(port);
        }
        has_declined
    }

    fn consider(&mut self, from: Origin, hello: &Hello) {
        let epochs = (self.membership().spanned(), hello.epoch);
        let is_bridge = matches!(epochs, (Some(own), Some(other)) if own != other);
        let crowd = self.timer().crowd();
        let is_only_hope = crowd == 1;
        if is_bridge || (hello.demand != Demand::Full || is_only_hope) && self.wants_more(crowd) {
            let contact = Contact::new(from.address, hello, Handshake::Invited(0), is_bridge);
            let (crowd, margin) = (hello.crowd, from.margin);
            let tiebreak = self.random().below(1 << 16) as u16;
            self.prospects.offer(Prospect { contact, crowd, margin, tiebreak });
            self.timer().hurry();
        } else if hello.demand == Demand::Alone && self.has_room(false) {
            self.timer().hurry();
        }
    }

    fn invite(&mut self, Prospect { contact, crowd, .. }: Prospect) {
        let port = self.contacts.port_of(contact.address);
        // A late answer to the last invitation may have come since it was chosen.
        if let Some(port) = port
            && let Some(known) = self.contacts.get_mut(port)
            && !known.has_declined()
        {
            return;
        }
        let is_wanted = if contact.is_bridge {
            self.membership().spanned().is_some() && (port.is_some() || self.make_room(crowd))
        } else {
            self.wants_more(self.timer().crowd()) && (port.is_some() || self.has_room(false))
        };
        if is_wanted {
            self.open(contact);
        }
    }

    fn accept(&mut self, address: Address, hello: &Hello) {
        let is_bridge = hello.demand == Demand::Bridge;
        if let Some(port) = self.invitation_to_withdraw(is_bridge) {
            self.drop_contact(port);
        }
        let has_no_other = hello.crowd == 1 && hello.demand == Demand::Alone;
        if self.has_room(false) || has_no_other || is_bridge && self.make_room(hello.crowd) {
            match self.open(Contact::new(address, hello, Handshake::Accepted, false)) {
                Some(port) => self.ping(port),
                None if is_bridge || self.needs_all => {
                    self.probe().assumption_broken("a mote's table holds the links that it needs")
                }
                None => {}
            }
        }
    }

    /// Says whether it may open a port for a bridge to a mote that hears `crowd` others.
    ///
    /// A full table drops a link that the tree does not use. If it has none, as at the hub of a
    /// star, it grows as far as the platform allows.
    fn make_room(&mut self, crowd: u16) -> bool {
        if self.has_room(true) {
            return true;
        } else if self.membership().spanned().is_none() {
            return false;
        }
        let mut has_new_links = false;
        for port in self.contacts.ports() {
            match self.membership().is_in_tree(port) {
                Some(true) => {}
                Some(false) => {
                    self.drop_contact(port);
                    return true;
                }
                None => has_new_links |= self.contacts.get_mut(port).is_some(),
            }
        }
        // Links that are newer than the tree may prove spare in the next one. So while it has any, the table grows only
        // for a mote that hears few others. One that hears many can make its bridge to another neighbour.
        !has_new_links || crowd < TABLE
    }

    fn open(&mut self, contact: Contact) -> Option<Port> {
        let port = self.connections().connect(contact.address)?;
        self.prospects.remove(contact.address);
        if self.dropped == Some(contact.address) {
            self.dropped = None;
        }
        self.contacts.insert(port, contact, self.alarm().now());
        Some(port)
    }

    /// Forgets a mote that is still there, and tells it so.
    fn drop_contact(&mut self, port: Port) {
        self.dropped = self.contacts.get_mut(port).map(|contact| contact.address);
        self.forget(port);
        self.timer().hurry();
    }

    /// Forgets a mote that does not answer. A cold start invites it again, as no period will.
    fn give_up(&mut self, port: Port) {
        let Some(&mut contact) = self.contacts.get_mut(port) else { return };
        if self.is_winding_down() && contact.is_linked() {
            self.lost = (self.lost + 1).min(MOST_PATIENCE);
        }
        self.forget(port);
        if self.is_cold {
            self.open(contact.invited_again());
        }
    }

    #[inline(never)]
    fn forget(&mut self, port: Port) {
        self.connections().disconnect(port);
        if let Some(Contact { handshake: Handshake::Done, .. }) = self.contacts.remove(port) {
            self.wind_down();
            self.neighbourhood().changed(port);
        }
    }

    /// It sends at most one ping, and none into a congested channel.
    fn review(&mut self) {
        let is_watchful = !self.is_cold || self.membership().awaits_result();
        let mut may_ping = is_watchful && !self.is_congested;
        let (now, grace) = (self.alarm().now(), self.timer().retries().time_to_silence());
        let keeps_invitations = self.is_cold;
        let patience = u8::from(self.is_cold) + self.lost;
        for port in self.contacts.ports() {
            let Some(contact) = self.contacts.get_mut(port) else { continue };
            if keeps_invitations && !contact.is_linked() {
                continue;
            }
            match contact.review(now, grace, patience) {
                Action::Ping if core::mem::take(&mut may_ping) => {
                    self.contacts.miss_hello();
                    self.ping(port);
                }
                Action::Forget => self.give_up(port),
                _ => {}
            }
        }
    }

    fn ping(&mut self, port: Port) {
        let now = self.alarm().now();
        if let Some(contact) = self.contacts.get_mut(port)
            && contact.begin_ping(now)
        {
            self.tell(port, Check::Ping);
        }
    }

    #[inline(never)]
    fn tell(&mut self, port: Port, check: Check) {
        let check = match check {
            Check::Ping if self.is_winding_down() => Check::LatePing,
            Check::Pong if self.is_winding_down() => Check::LatePong,
            _ => check,
        };
        self.probe().sent(Traffic::Upkeep);
        self.link().send(port, encode(check));
    }
}
