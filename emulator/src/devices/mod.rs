//! A mote's sensor, serial port and store.

mod readings;

use std::path::Path;

use motenet_components::interfaces::{ReadProvider, STORE_SLOTS, SerialProvider, StoreProvider};
use motenet_components::model::{Error as Refusal, Id};
use readings::{Readings, value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::engine::{Input, Site, World};
use crate::scenario::Time;
use crate::scenario::settings::settings;
use crate::trace::What;
use crate::{Error, Layout, Scenario, Simulation};

settings! {
    /// The settings of the motes' devices.
    pub struct DeviceSettings {
        /// What sensors read: a whole number, or a CSV file with columns time, mote and value [default: 0]
        #[arg(long, value_name = "VALUE|FILE", allow_negative_numbers = true)]
        pub sensor: Option<String>,
    }
}

/// How long a sensor takes, in microseconds.
const CONVERSION: u64 = 1000;

/// What the sensor of the mote with an id reads at a time; none if the read fails.
pub(crate) type Feed = Box<dyn FnMut(Id, Time) -> Option<i32> + Send>;

pub struct Devices {
    feed: Feed,
    /// The motes whose sensor is busy.
    converting: FxHashSet<u32>,
    stores: FxHashMap<(u32, u8), u32>,
}

impl Devices {
    pub(crate) fn new(scenario: &Scenario, layout: &Layout) -> Result<Self, Error> {
        let source = scenario.devices.sensor.as_deref().unwrap_or("0");
        let feed: Feed = if Scenario::names_a_file("sensor", source) {
            let readings = Readings::load(Path::new(source), layout)?;
            Box::new(move |id, time| readings.at(id, time))
        } else {
            let value = value(source).map_err(|reason| Error(format!("--sensor: {reason}")))?;
            Box::new(move |_, _| Some(value))
        };
        Ok(Self { feed, converting: FxHashSet::default(), stores: FxHashMap::default() })
    }

    pub(crate) fn crash(&mut self, mote: u32) {
        self.converting.remove(&mote);
    }

    pub(crate) fn stored(&self, mote: u32, slot: u8) -> Option<u32> {
        self.stores.get(&(mote, slot)).copied()
    }
}

impl Simulation {
    /// Decides what the sensor of the mote with an id reads at a time. `None` is a failed read.
    pub fn feed_sensors(&mut self, feed: impl FnMut(Id, Time) -> Option<i32> + Send + 'static) {
        self.world_mut().devices.feed = Box::new(feed);
    }
}

/// The time of a [`World::schedule_device`] has come, in the same life of the mote.
pub(crate) fn complete(world: &mut World, mote: u32) -> Input<'static> {
    let (id, now) = (world.layout.id(mote), Time(world.now()));
    world.devices.converting.remove(&mote);
    Input::ReadDone((world.devices.feed)(id, now).ok_or(Refusal::Fail))
}

impl ReadProvider for Site<'_> {
    fn read(&mut self) -> Result<(), Refusal> {
        let (mote, world) = (self.mote(), self.world());
        if !world.devices.converting.insert(mote) {
            return Err(Refusal::Busy);
        }
        world.schedule_device(world.now() + CONVERSION, mote);
        Ok(())
    }
}

impl SerialProvider for Site<'_> {
    fn write(&mut self, bytes: &[u8]) -> Result<(), Refusal> {
        let mote = self.mote();
        self.world().record(mote, |_| What::Serial(bytes.into()));
        Ok(())
    }
}

impl StoreProvider for Site<'_> {
    fn load(&mut self, slot: u8) -> Option<u32> {
        let mote = self.mote();
        self.world().devices.stored(mote, slot)
    }

    fn save(&mut self, slot: u8, value: u32) -> Result<(), Refusal> {
        if slot >= STORE_SLOTS {
            return Err(Refusal::Size);
        }
        let mote = self.mote();
        self.world().devices.stores.insert((mote, slot), value);
        Ok(())
    }
}
