//! A mote's sensor, serial port and store.

use motenet_components::interfaces::{ReadProvider, STORE_SLOTS, SerialProvider, StoreProvider};
use motenet_components::model::Error as Refusal;
use rustc_hash::FxHashMap;

use crate::engine::{Input, Site, World};
use crate::scenario::settings::settings;
use crate::trace::What;
use crate::{Error, Layout, Scenario};

settings! {
    /// The settings of the motes' devices.
    pub struct DeviceSettings {
        /// What every sensor reads
        #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
        pub sensor: Option<i32>,
    }
}

/// How long a sensor takes, in microseconds.
const CONVERSION: u64 = 1000;

pub struct Devices {
    reading: Option<i32>,
    /// The motes whose sensor is busy.
    converting: Vec<u32>,
    stores: FxHashMap<(u32, u8), u32>,
}

impl Devices {
    pub(crate) fn new(scenario: &Scenario, _layout: &Layout) -> Result<Self, Error> {
        Ok(Self {
            reading: scenario.devices.sensor,
            converting: Vec::new(),
            stores: FxHashMap::default(),
        })
    }

    pub(crate) fn crash(&mut self, mote: u32) {
        self.converting.retain(|&other| other != mote);
    }
}

/// The time of a [`World::schedule_device`] has come, in the same life of the mote.
pub(crate) fn complete(world: &mut World, mote: u32) -> Input<'static> {
    world.devices.converting.retain(|&other| other != mote);
    Input::ReadDone(world.devices.reading.ok_or(Refusal::Fail))
}

impl ReadProvider for Site<'_> {
    fn read(&mut self) -> Result<(), Refusal> {
        let (mote, world) = (self.mote(), self.world());
        if world.devices.converting.contains(&mote) {
            return Err(Refusal::Busy);
        }
        world.devices.converting.push(mote);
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
        self.world().devices.stores.get(&(mote, slot)).copied()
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
