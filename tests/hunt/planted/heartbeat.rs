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

const PATIENCE: Micros = 5_000_000;

pub fn app<const BUG: u8>() -> App {
    let claims = Claims { heals: true, ..Claims::on(Shape::Graph) };
    App::new::<HeartbeatC<BUG>>("heartbeat", "").electing(claims)
}

#[message(kind = 1)]
pub struct Beat {
    leader: Id,
    epoch: u32,
}

#[state]
pub struct Heartbeat<const BUG: u8> {
    /// By id: its latest epoch, and when that was heard.
    heard: BTreeMap<Id, (u32, Micros)>,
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
    fn receive(&mut self, _: Origin, bytes: &[u8]) {
        let Some(Beat { leader, epoch }) = Beat::from_bytes(bytes) else { return };
        let now = self.alarm().now();
        let is_news = self.heard.get(&leader).is_none_or(|&(known, when)| match BUG {
            ACCEPTS_STALE => true,
            NEVER_FORGIVES => epoch > known && now < when + PATIENCE,
            _ => epoch > known,
        });
        if is_news {
            self.heard.insert(leader, (epoch, now));
        }
    }

    fn beat(&mut self) {
        let (id, now) = (self.provision().id(), self.alarm().now());
        let epoch = self.store().load(0).unwrap_or(0) + 1;
        self.store().save(0, epoch).unwrap();
        self.heard.insert(id, (epoch, now));
        let alive = self.heard.iter().rfind(|(_, (_, when))| now < when + PATIENCE);
        let (&leader, &(epoch, _)) = alive.unwrap();
        self.probe().believes(Some(Belief { leader, is_leader: leader == id }));
        self.packets().send(BROADCAST, Beat { leader, epoch }.to_packet()).ok();
        let pause = 150_000 + self.random().below(200_000);
        self.alarm().wake_by(now + Micros::from(pause));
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
