//! A mote's sensors, serial port and store.

mod ports;
mod readings;

use std::path::Path;

use motenet_components::interfaces::{ReadProvider, STORE_SLOTS, SerialProvider, StoreProvider};
use motenet_components::model::{Description, Error as Refusal, Id};
use ports::own_ports;
use readings::{Readings, value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::engine::{Input, MoteContext, World};
use crate::error::refuse;
use crate::observe::trace::What;
use crate::scenario::Time;
use crate::{Error, Layout, Scenario};

/// The name of the sensor that every board has.
const SENSOR: &str = "sensor";
/// How long that sensor takes, in microseconds.
pub(crate) const CONVERSION: u64 = 1000;

/// What the sensor of the mote with an id reads at a time; none if the read fails.
pub(crate) type Feed = Box<dyn FnMut(Id, Time) -> Option<i32> + Send>;

/// Where an input gets its values.
enum Source {
    Constant(i32),
    Table(Readings),
    Model(Feed),
}

impl Source {
    fn at(&mut self, id: Id, time: Time) -> Option<i32> {
        match self {
            Self::Constant(value) => Some(*value),
            Self::Table(readings) => readings.at(id, time),
            Self::Model(feed) => feed(id, time),
        }
    }
}

pub(crate) struct Devices {
    /// The inputs, by the names of their ports.
    ports: FxHashMap<String, Source>,
    /// The motes whose sensor is busy.
    converting: FxHashSet<u32>,
    stores: FxHashMap<(u32, u8), u32>,
}

/// What one mote's devices hold.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct DeviceState {
    pub(crate) is_reading: bool,
    pub(crate) store: [Option<u32>; STORE_SLOTS as usize],
}

impl Devices {
    pub(crate) fn new(
        scenario: &Scenario,
        layout: &Layout,
        app: &Description,
    ) -> Result<Self, Error> {
        let source = scenario.sensor.as_deref().unwrap_or("0");
        let (sensors, buttons) = (own_ports(app, "Read"), own_ports(app, "Button"));
        let mut ports = FxHashMap::default();
        if Scenario::names_a_file("sensor", source) {
            let own = [&sensors[..], &buttons].concat();
            for (port, readings) in Readings::load(Path::new(source), layout, &own)? {
                ports.insert(port.unwrap_or(SENSOR).into(), Source::Table(readings));
            }
            if let Some(port) = sensors.iter().find(|&&port| !ports.contains_key(port)) {
                refuse!(Setting, "{source} has no column for the app's sensor `{port}`");
            }
        } else {
            let value =
                value(source).map_err(|reason| Error::Setting(format!("--sensor: {reason}")))?;
            let sensors = sensors.into_iter().chain([SENSOR]);
            ports.extend(sensors.map(|port| (port.into(), Source::Constant(value))));
        }
        Ok(Self { ports, converting: FxHashSet::default(), stores: FxHashMap::default() })
    }

    /// Lets a model serve the input of that name.
    pub(crate) fn feed(&mut self, port: &str, feed: Feed) {
        self.ports.insert(port.into(), Source::Model(feed));
    }

    pub(crate) fn crash(&mut self, mote: u32) {
        self.converting.remove(&mote);
    }

    pub(crate) fn state(&self, mote: u32) -> DeviceState {
        let store = std::array::from_fn(|slot| self.stored(mote, slot as u8));
        DeviceState { is_reading: self.converting.contains(&mote), store }
    }

    /// Forgets what the devices of all other motes hold.
    pub(crate) fn set_state(&mut self, mote: u32, state: DeviceState) {
        self.converting.clear();
        self.converting.extend(state.is_reading.then_some(mote));
        let slots = (0..).zip(state.store);
        self.stores = slots.filter_map(|(slot, value)| Some(((mote, slot), value?))).collect();
    }

    pub(crate) fn stored(&self, mote: u32, slot: u8) -> Option<u32> {
        self.stores.get(&(mote, slot)).copied()
    }
}

/// The time of a [`World::schedule_device`] has come, in the same life of the mote.
pub(crate) fn complete(world: &mut World, mote: u32) -> Input<'static> {
    let (id, now) = (world.layout.id(mote), Time(world.now()));
    world.devices.converting.remove(&mote);
    let value = world.devices.ports.get_mut(SENSOR).and_then(|source| source.at(id, now));
    Input::ReadDone(value.ok_or(Refusal::Fail))
}

impl<const PLAIN: bool> ReadProvider for MoteContext<'_, PLAIN> {
    fn read(&mut self) -> Result<(), Refusal> {
        let (mote, world) = (self.mote(), self.world());
        if !world.devices.converting.insert(mote) {
            return Err(Refusal::Busy);
        }
        world.schedule_device(world.now() + CONVERSION, mote);
        Ok(())
    }
}

impl<const PLAIN: bool> SerialProvider for MoteContext<'_, PLAIN> {
    fn write(&mut self, bytes: &[u8]) -> Result<(), Refusal> {
        let mote = self.mote();
        self.world().record(mote, |_| What::Serial(bytes.into()));
        Ok(())
    }
}

impl<const PLAIN: bool> StoreProvider for MoteContext<'_, PLAIN> {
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
