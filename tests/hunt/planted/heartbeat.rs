//! An election by gossip. Every mote passes on the latest epoch of the largest mote that is still
//! making new ones.

use std::collections::BTreeMap;

use motenet::components::prelude::*;
use motenet::{App, Claims, Shape};

pub const SOUND: u8 = 0;
/// Takes any word of a mote for a sign of life, however old its epoch.
pub const ACCEPTS_STALE: u8 = 1;
/// Ignores for good a mote that has once fallen silent.
pub const NEVER_FORGIVES: u8 = 2;

/// For how many beats a mote counts as alive.
const PATIENCE: Micros = 20;

pub fn app<const BUG: u8>() -> App {
    let claims = Claims { heals: true, ..Claims::on(Shape::Graph) };
    App::new::<HeartbeatC<BUG>>("heartbeat", "").electing(claims)
}

#[message(kind = 1)]
pub struct Beat {
    leader: Id,
    epoch: u32,
    /// The motes that the sender hears. Only those heed it, since a link may work one way.
    hears: u64,
}

fn bit(address: Address) -> u64 {
    1 << (address % 64)
}

#[state]
pub struct Heartbeat<const BUG: u8> {
    /// By id: its latest epoch, and when that was heard.
    heard: BTreeMap<Id, (u32, Micros)>,
    /// When each neighbour was last heard.
    neighbours: BTreeMap<Address, Micros>,
}

#[component(uses(
    boot: Boot,
    provision: Provision,
    packets: Packets,
    alarm: Alarm,
    random: Random,
    store: Store,
    probe: Probe,
))]
impl<const BUG: u8> Heartbeat<BUG> {
    #[event(boot)]
    fn booted(&mut self) {
        self.beat();
    }

    #[event(alarm)]
    fn woke(&mut self) {
        self.beat();
    }

    #[event(packets)]
    fn receive(&mut self, from: Origin, bytes: &[u8]) {
        let Some(Beat { leader, epoch, hears }) = Beat::from_bytes(bytes) else { return };
        let (now, patience) = (self.alarm().now(), PATIENCE * self.period());
        self.neighbours.insert(from.address, now);
        if hears & bit(self.provision().address()) == 0 {
            return;
        }
        let is_news = self.heard.get(&leader).is_none_or(|&(known, when)| match BUG {
            ACCEPTS_STALE => true,
            NEVER_FORGIVES => epoch > known && now < when + patience,
            _ => epoch > known,
        });
        if is_news {
            self.heard.insert(leader, (epoch, now));
        }
    }

    /// A radio that sleeps repeats a broadcast for a whole wake interval, and others share its channel.
    fn period(&mut self) -> Micros {
        let profile = self.provision().profile();
        (3 * Micros::from(profile.wake) * Micros::from(profile.retries.contenders())).max(250_000)
    }

    fn beat(&mut self) {
        let period = self.period();
        let (id, now) = (self.provision().id(), self.alarm().now());
        let epoch = self.store().load(0).unwrap_or(0) + 1;
        self.store().save(0, epoch).unwrap();
        self.heard.insert(id, (epoch, now));
        let alive = self.heard.iter().rfind(|(_, (_, when))| now < when + PATIENCE * period);
        let (&leader, &(epoch, _)) = alive.unwrap();
        self.probe().believes(Some(Belief { leader, is_leader: leader == id }));
        self.neighbours.retain(|_, when| now < *when + PATIENCE * period);
        let hears = self.neighbours.keys().fold(0, |all, &address| all | bit(address));
        self.packets().send(BROADCAST, Beat { leader, epoch, hears }.to_packet()).ok();
        let pause = period * Micros::from(600 + self.random().below(800)) / 1000;
        self.alarm().wake_by(now + pause);
    }
}

configuration! {
    pub struct HeartbeatC<const BUG: u8> is Board { app: Heartbeat<BUG> }
    app.boot -> self.boot;
    app.provision -> self.provision;
    app.packets -> self.packets;
    app.alarm -> self.alarm;
    app.random -> self.random;
    app.store -> self.store;
    app.probe -> self.probe;
}
