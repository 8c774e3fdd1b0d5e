//! A correct app, into which `mistakes.rs` puts one mistake at a time.
#![no_std]
#![deny(warnings, missing_docs)]

use motenet_components::prelude::*;
use motenet_components::services::{DisseminationC, StoredDisseminationC};

const HISTORY: usize = 8;

#[message(kind = 1)]
struct Reading {
    value: i32,
}

#[message(kind = 2)]
struct Query;

#[interface]
trait Reset {
    #[command]
    fn reset();
}

#[state]
struct App {
    heard: u32,
    history: [u8; HISTORY],
}

#[component(
    provides(control: Reset),
    uses(
        boot: Boot,
        timer: Timer,
        random: Random,
        readings: Messaging<Reading>,
        queries: Receive<Query>,
    ),
)]
impl App {
    #[event(boot)]
    fn booted(&mut self) {
        self.timer().start_periodic(
            self.heard + 1,
        );
    }

    #[event(timer)]
    fn fired(&mut self) {
        self.post(Task::Report);
    }

    #[task]
    fn report(&mut self) {
        let value = self.random().below(9) as i32;
        self.readings().send(BROADCAST, Reading { value }).ok();
    }

    #[event(queries)]
    fn receive(
        &mut self,
        _from: Origin,
        _query: Query,
    ) {
        self.heard += 1;
    }

    #[command(control)]
    fn reset(&mut self) {
        *self = Self::default();
    }
}

configuration! {
    struct InnerC provides(control: Reset) uses(boot: Boot, alarm: Alarm, random: Random, packets: Packets) {
        app: App,
        timer: MilliTimer,
        queries: Receiver<Query>,
    }
    self.control -> app.control;
    app.boot -> self.boot;
    app.timer -> timer.timer;
    app.random -> self.random;
    app.readings -> self.packets as Reading;
    app.queries -> queries.receive;
    queries.packets -> self.packets;
    timer.alarm -> self.alarm;
}

configuration! {
    struct AppC is Board { inner: InnerC }
    _ -> inner.control;
    inner.boot -> self.boot;
    inner.alarm -> self.alarm;
    inner.random -> self.random;
    inner.packets -> self.packets;
}

/// A message that others see.
#[message(kind = 3)]
pub struct Ping;

/// Another.
#[message(kind = 4)]
pub struct Pong;

configuration! {
    /// Its fields need no documentation.
    pub struct PublicC is Board { pings: Receiver<Ping>, pongs: Sender<Pong> }
    _ -> pings.receive, pongs.send;
    pings.packets, pongs.packets -> self.packets;
}

#[message(kind = 5)]
struct Limit(u32);

#[message(kind = 6)]
struct Mode(u8);

#[message(kind = 7)]
struct Notice(u8);

#[state]
struct Diary;

#[component(owns(Resource::Slots { first: 0, count: 2 }))]
impl Diary {}

configuration! {
    struct SettingsC is Board {
        diary: Diary,
        limit: StoredDisseminationC<Limit, 2>,
        mode: StoredDisseminationC<Mode, 9>,
        notice: DisseminationC<Notice>,
    }
    _ -> limit.value, mode.value, notice.value;
    limit.boot, mode.boot, notice.boot -> self.boot;
    limit.alarm, mode.alarm, notice.alarm -> self.alarm;
    limit.random, mode.random, notice.random -> self.random;
    limit.packets, mode.packets, notice.packets -> self.packets;
    limit.store, mode.store -> self.store;
}

/// Saves.
#[state]
pub struct Saver;

#[component(uses(store: Store))]
impl Saver {}

configuration! {
    /// Saves.
    pub struct SaverC uses(store: Store) { saver: Saver }
    saver.store -> self.store;
}

configuration! {
    /// It holds a part that needs the store.
    pub struct SavingC is Board { saving: SaverC }
    saving.store -> self.store;
}

/// Uses the app, as a catalogue or a board does.
pub fn boot() -> bool {
    Mote::<AppC>::default().has_tasks() || Mote::<SettingsC>::default().has_tasks()
}
