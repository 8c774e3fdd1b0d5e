//! The broadcast by which motes find each other, and when to send it.

use super::epoch::Epoch;
use crate::net::Retries;
use crate::prelude::*;

/// How many motes one hello can invite.
pub(super) const INVITATIONS: usize = 3;
/// The least pause between hellos.
const SHORTEST_PAUSE: Micros = 200_000;
/// The hellos of all motes in range take at most one part in this many of the channel.
const CHANNEL_PARTS: Micros = 8;
/// The period of a mote that is provisioned with none, and the longest that counts, in milliseconds.
const DEFAULT_PERIOD: u32 = 30_000;
const LONGEST_PERIOD: u32 = 480_000;
/// How many of its own hellos a census lasts. A neighbour that is not heard in two censuses is no longer counted.
const HELLOS_PER_CENSUS: u8 = 16;
/// How often a timer that winds down can be hurried. Motes that hear each other but can make no link
/// would otherwise answer each other for ever.
const HURRIES: u8 = 16;
/// The unit of [`Hello::pause`].
pub(super) const TICK: Micros = 100_000;

#[message(kind = 210)]
pub struct Hello {
    pub(super) id: Id,
    /// Drawn at boot, so that a reboot shows however short it is.
    pub(super) life: u32,
    /// How many motes the sender hears.
    pub(super) crowd: u16,
    /// The longest time until its next hello.
    pub(super) pause: u16,
    /// Its epoch, once that has spanned all that the sender's links reach. Without a tree, its leader.
    pub(super) epoch: Option<Epoch>,
    pub(super) demand: Demand,
    /// The motes that it has opened a port for. [`BROADCAST`] fills the rest.
    pub(super) invited: [Address; INVITATIONS],
    /// The last neighbour that it dropped to make room, or [`BROADCAST`].
    pub(super) dropped: Address,
}

/// Whether a mote wants more links.
#[message]
pub(super) enum Demand {
    Full,
    HasRoom,
    /// It has none, and any will do.
    Alone,
    /// The motes that it invites belong to another epoch, so no other link may lead to them.
    Bridge,
}

/// Says when to send a hello: often at first, and less often in a crowd.
#[interface]
pub trait HelloTimer {
    #[command]
    fn start();
    /// Stops after so many more hellos, not counting hurried ones. It can still be hurried then.
    #[command]
    fn wind_down(hellos: u8);
    /// Whether it has wound down.
    #[command]
    fn has_stopped() -> bool;
    /// Brings the next hello forward.
    #[command]
    fn hurry();
    /// A hello has come, from a mote that hears `crowd` others.
    #[command]
    fn heard(from: Address, crowd: u16);
    /// How many motes this one hears.
    #[command]
    fn crowd() -> u16;
    /// When the link tries again, among the motes that have been heard.
    #[command]
    fn retries() -> Retries;
    /// The pause between hellos in a hurry.
    #[command]
    fn short_pause() -> Micros;
    /// The pause between hellos when there is no news.
    #[command]
    fn long_pause() -> Micros;
    #[event]
    fn fired() {}
}

/// Counts motes without keeping a list of them.
#[state]
#[derive(Copy)]
struct Census {
    /// A bit for each address that was heard. Addresses may share one.
    heard: [u32; 16],
    count: u16,
    /// The most that one of them hears.
    densest: u16,
}

impl Census {
    /// Says whether the address is new.
    fn note(&mut self, address: Address, crowd: u16) -> bool {
        let place = usize::from(address ^ address >> 9) % (32 * self.heard.len());
        let (word, bit) = (&mut self.heard[place / 32], 1 << (place % 32));
        let is_new = *word & bit == 0;
        self.count += u16::from(is_new);
        *word |= bit;
        self.densest = self.densest.max(crowd).max(self.count);
        is_new
    }
}

#[state]
pub struct HelloPacer {
    census: Census,
    /// `count` and `densest` of the previous census.
    earlier: (u16, u16),
    hellos_in_census: u8,
    /// It doubles from boot up to the long pause.
    pause: Micros,
    /// The short pause when the next hello was planned.
    planned_with: Micros,
    next: Deadline,
    /// None unless it winds down.
    hellos_left: Option<u8>,
    hurries_left: u8,
}

impl HelloPacer {
    /// Motes that cannot hear each other still collide at a neighbour, so its crowd counts too.
    fn densest(&self) -> u16 {
        self.census.densest.max(self.earlier.1).max(2)
    }

    fn contenders(&self) -> u16 {
        self.densest().saturating_add(1)
    }

    /// Begins a new census after [`HELLOS_PER_CENSUS`] hellos. The last one's counts are kept while the new one fills.
    fn count_hello(&mut self) {
        if let Some(left) = &mut self.hellos_left {
            return *left -= 1;
        }
        self.hellos_in_census += 1;
        if self.hellos_in_census == HELLOS_PER_CENSUS {
            let Census { count, densest, .. } = core::mem::take(&mut self.census);
            (self.earlier, self.hellos_in_census) = ((count, densest), 0);
        }
    }
}

#[component(
    provides(timer: HelloTimer),
    uses(alarm: Alarm, random: Random, provision: Provision, connections: Connections),
    parameters(
        /// How often a mote says hello in each period of re-election, unless it is in a crowd
        hellos: u8 = 4 in 1..=100,
    ),
)]
impl HelloPacer {
    #[command(timer)]
    fn start(&mut self) {
        (self.pause, self.hellos_left) = (self.shortest(), None);
        self.plan(0, self.pause);
    }

    #[command(timer)]
    fn wind_down(&mut self, hellos: u8) {
        (self.hellos_left, self.hurries_left) = (Some(hellos), HURRIES);
        if self.next.0 == NEVER {
            self.plan_next();
        }
    }

    #[command(timer)]
    fn has_stopped(&mut self) -> bool {
        self.hellos_left == Some(0)
    }

    #[command(timer)]
    fn hurry(&mut self) {
        let short = self.shortest();
        if self.next.0 <= self.alarm().now() + short {
            return;
        }
        if let Some(left) = self.hellos_left {
            let Some(hurries) = self.hurries_left.checked_sub(1) else { return };
            (self.hellos_left, self.hurries_left) = (Some(left.saturating_add(1)), hurries);
        }
        self.plan(short / 2, short);
    }

    #[command(timer)]
    fn heard(&mut self, from: Address, crowd: u16) {
        if self.census.note(from, crowd) {
            self.hurries_left = HURRIES;
        }
    }

    #[command(timer)]
    fn crowd(&mut self) -> u16 {
        self.census.count.max(self.earlier.0)
    }

    #[command(timer)]
    fn retries(&mut self) -> Retries {
        self.provision().profile().retries.among(self.contenders().into())
    }

    #[command(timer)]
    fn short_pause(&mut self) -> Micros {
        self.shortest()
    }

    #[command(timer)]
    fn long_pause(&mut self) -> Micros {
        self.longest()
    }

    #[event(alarm)]
    #[inline(never)]
    fn woke(&mut self) {
        let now = self.alarm().now();
        if now < self.next.0 {
            return self.alarm().wake_by(self.next.0);
        }
        self.connections().set_contenders(self.contenders());
        // The crowd has grown since this hello was planned, as when a room is switched on at once, so it is put off.
        let short = self.shortest();
        if short > self.planned_with + self.planned_with / 2 {
            return self.plan(0, short);
        }
        self.count_hello();
        self.pause = (2 * self.pause).max(short).min(self.longest());
        self.plan_next();
        self.timer().fired();
    }

    fn plan_next(&mut self) {
        if self.hellos_left == Some(0) {
            self.next = Deadline::default();
        } else {
            self.plan(self.pause - self.pause / 4, self.pause);
        }
    }

    fn plan(&mut self, earliest: Micros, latest: Micros) {
        let extra = self.random().below((latest - earliest).try_into().unwrap_or(u32::MAX));
        self.planned_with = self.shortest();
        self.next.0 = self.alarm().now() + earliest + Micros::from(extra);
        self.alarm().wake_by(self.next.0);
    }

    fn shortest(&mut self) -> Micros {
        let profile = self.provision().profile();
        let crowd = Micros::from(self.densest());
        let hops = if profile.retries.shares_channel() { CHANNEL_PARTS * crowd } else { 4 };
        SHORTEST_PAUSE.max(hops * profile.hop_time())
    }

    fn longest(&mut self) -> Micros {
        let period = self.provision().reelection_period().unwrap_or(DEFAULT_PERIOD);
        let pause = Micros::from(period.min(LONGEST_PERIOD)) * 1000 / Micros::from(self.hellos());
        pause.max(self.shortest())
    }
}
