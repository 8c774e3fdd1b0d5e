//! Finds the neighbours that a mote can talk with both ways, and notices when one is gone.
//!
//! A mote connects to whoever's hello it hears well. The other end has done the same once anything
//! comes over the link. Missing hellos only raise a doubt, which a ping over the reliable link settles,
//! so loss alone does not part neighbours.

use crate::elections::Carries;
use crate::prelude::*;

/// The first pause between hellos, after boot or news. It doubles up to an eighth of the period.
const SHORTEST_PAUSE: u32 = 200_000;
const LONGEST_PAUSE: u32 = 60_000_000;
/// How often false alarms double the hellos that a neighbour may miss, from two.
const MOST_DOUBLINGS: u8 = 3;
/// On a crowded radio an answer may take an hour at worst. A neighbour of which nothing at all is
/// heard is given up sooner, but not before this.
const MUTE_AT_LEAST: Micros = 15_000_000;
/// For a mote that is provisioned with no period, in milliseconds.
const DEFAULT_PERIOD: u32 = 30_000;

/// A mote's two-way neighbours, by the ports of its link.
#[interface]
pub trait Neighbourhood {
    /// Begins to look for them, and to tell them this id.
    #[command]
    fn start(id: Id);
    /// All ports are below this.
    #[command]
    fn capacity() -> Port;
    #[command]
    fn neighbour(port: Port) -> Option<(Id, Address)>;
    /// Discards the messages that have not set out. The caller then writes to every neighbour.
    #[command]
    fn flush();
    /// Makes sure that each still hears this mote.
    #[command]
    fn check();
    /// A neighbour has come or gone.
    #[event]
    fn changed(port: Port);
}

#[message(kind = 210)]
pub struct Hello {
    id: Id,
    /// Drawn at boot, so that a reboot shows however short it is.
    life: u32,
}

#[message(kind = 211)]
pub enum Check {
    Ping,
    Pong,
}

#[state]
#[derive(Copy)]
struct Contact {
    hello: Hello,
    address: Address,
    is_two_way: bool,
    is_pinged: bool,
    /// Nothing at all has come from it since the ping.
    is_mute: bool,
    /// How often its hellos were missed although it was there, up to `MOST_DOUBLINGS`.
    false_alarms: u8,
    /// When it was last heard of, or pinged.
    since: Micros,
}

#[state]
pub struct Discovery {
    own: Option<Hello>,
    contacts: PerPort<Option<Contact>>,
    pause: u32,
    next_hello: Deadline,
}

#[component(
    provides(neighbourhood: Neighbourhood, upper: Link),
    uses(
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
    fn start(&mut self, id: Id) {
        if self.own.is_none() {
            let capacity = self.connections().capacity();
            self.contacts.reset(capacity);
        }
        self.own = Some(Hello { id, life: self.random().below(u32::MAX) });
        self.hurry();
    }

    #[command(neighbourhood)]
    fn capacity(&mut self) -> Port {
        self.contacts.ports().end
    }

    #[command(neighbourhood)]
    fn neighbour(&mut self, port: Port) -> Option<(Id, Address)> {
        let contact = self.contacts[port].filter(|contact| contact.is_two_way)?;
        Some((contact.hello.id, contact.address))
    }

    #[command(neighbourhood)]
    fn flush(&mut self) {
        self.connections().flush();
        for port in self.contacts.ports() {
            if self.contacts[port].is_some_and(|contact| !contact.is_two_way) {
                self.tell(port, Check::Ping);
            }
        }
    }

    #[command(neighbourhood)]
    fn check(&mut self) {
        for port in self.contacts.ports() {
            self.ping(port);
        }
    }

    #[event(alarm)]
    fn woke(&mut self) {
        let now = self.alarm().now();
        if let (Some(hello), true) = (self.own, now >= self.next_hello.0) {
            if self.packets().send(BROADCAST, hello.to_packet()).is_ok() {
                self.probe().sent(Traffic::Upkeep);
            }
            self.pause = self.pause.saturating_mul(2).min(self.longest_pause());
            self.next_hello.0 = self.after_pause();
            self.review(now);
        }
        self.alarm().wake_by(self.next_hello.0);
    }

    #[event(packets)]
    fn receive(&mut self, from: Origin, bytes: &[u8]) {
        let Some(hello) =
            Hello::from_bytes(bytes).filter(|_| from.is_strong() && self.own.is_some())
        else {
            return;
        };
        let Some(port) = self.connections().connect(from.address) else {
            return self.probe().assumption_broken("a mote's table holds all its neighbours");
        };
        let since = self.alarm().now();
        match &mut self.contacts[port] {
            // That it is heard does not show that it hears.
            Some(contact) if contact.hello == hello && contact.is_pinged && contact.is_two_way => {
                contact.is_mute = false
            }
            Some(contact) if contact.hello == hello => contact.since = since,
            Some(_) => {
                self.forget(port);
                if let Some(port) = self.connections().connect(from.address) {
                    self.meet(port, from.address, hello);
                }
            }
            None => self.meet(port, from.address, hello),
        }
    }

    #[event(link)]
    fn receive(&mut self, port: Port, bytes: &[u8]) {
        let since = self.alarm().now();
        let Some(Some(contact)) = self.contacts.get_mut(usize::from(port)) else { return };
        let is_new = !contact.is_two_way;
        *contact =
            Contact { is_two_way: true, is_pinged: false, is_mute: false, since, ..*contact };
        if is_new {
            self.neighbourhood().changed(port);
        }
        match Check::from_bytes(bytes) {
            // A new neighbour has this mote's own ping for an answer.
            Some(Check::Ping) if !is_new => self.tell(port, Check::Pong),
            Some(_) => {}
            None => self.upper().receive(port, bytes),
        }
    }

    #[event(connections)]
    fn silent(&mut self, port: Port) {
        // One that has not connected yet may simply have missed the hellos so far.
        let Some(contact) = self.contacts[port].filter(|contact| contact.is_two_way) else {
            return;
        };
        // One that was heard meanwhile may only be in a crowd, which another epoch would make worse.
        if !contact.is_mute && self.alarm().now() - contact.since < self.provision().link_delay() {
            self.ping(port);
        } else {
            self.forget(port);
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

    fn meet(&mut self, port: Port, address: Address, hello: Hello) {
        self.contacts[port] = Some(Contact { hello, address, ..Contact::default() });
        self.ping(port);
        self.hurry();
    }

    fn forget(&mut self, port: Port) {
        self.connections().disconnect(port);
        if self.contacts[port].take().is_some_and(|contact| contact.is_two_way) {
            self.neighbourhood().changed(port);
        }
    }

    /// Pings who has missed its hellos, and gives up on who has not answered a ping.
    ///
    /// Patience grows on a poor link, or pings would crowd a noisy radio and lose more hellos.
    fn review(&mut self, now: Micros) {
        let two_hellos = 2 * Micros::from(self.longest_pause());
        let for_answer = self.provision().link_delay().saturating_mul(2).saturating_add(two_hellos);
        for port in self.contacts.ports() {
            let Some(contact) = &mut self.contacts[port] else { continue };
            let silence = now - contact.since;
            let for_hello = two_hellos << contact.false_alarms;
            let is_gone =
                silence > for_answer || contact.is_mute && silence > for_hello.max(MUTE_AT_LEAST);
            if contact.is_pinged && is_gone {
                self.forget(port);
            } else if !contact.is_pinged && silence >= for_hello {
                contact.false_alarms = MOST_DOUBLINGS.min(contact.false_alarms + 1);
                self.ping(port);
            }
        }
    }

    fn ping(&mut self, port: Port) {
        let since = self.alarm().now();
        if let Some(contact) = self.contacts[port].as_mut().filter(|contact| !contact.is_pinged) {
            *contact = Contact { is_pinged: true, is_mute: true, since, ..*contact };
            self.tell(port, Check::Ping);
        }
    }

    fn tell(&mut self, port: Port, check: Check) {
        self.probe().sent(Traffic::Upkeep);
        self.link().send(port, check.to_packet());
    }

    /// Says hello soon, for a neighbour that may not know this mote.
    fn hurry(&mut self) {
        self.pause = SHORTEST_PAUSE;
        self.next_hello.0 = self.after_pause().min(self.next_hello.0);
        self.alarm().wake_by(self.next_hello.0);
    }

    fn after_pause(&mut self) -> Micros {
        let early = self.random().below(self.pause / 2);
        self.alarm().now() + Micros::from(self.pause - early)
    }

    fn longest_pause(&mut self) -> u32 {
        let period = self.provision().reelection_period().unwrap_or(DEFAULT_PERIOD);
        period.saturating_mul(1000 / 8).clamp(SHORTEST_PAUSE, LONGEST_PAUSE)
    }
}
