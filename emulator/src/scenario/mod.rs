//! Everything that decides a run. Flags, scenario files and sweeps all fill a [`Scenario`].

mod battery;
mod corruption;
mod entries;
mod faults;
mod file;
mod medium;
mod parameters;
mod rules;
mod script;
pub(crate) mod settings;
mod time;
mod values;

use std::sync::Arc;

use motenet_components::interfaces::Profile;
use motenet_components::model::Description;
use motenet_components::net::Retries;
use motenet_components::net::frame::ADDRESSES;
use motenet_topologies::{LoadOptions, Mobility, Topology};

pub use battery::{Battery, Capacity};
pub use corruption::{Corruption, Victims, When};
pub use entries::{read_entries, read_text, text_of};
pub use faults::{Churn, For, Group, Pair, Timed};
pub use medium::{Bursts, MacName, MediumKind, MediumSettings, NoiseSource, Pan};
pub use parameters::{Assignment, Parameter};
pub use rules::{Choice, Daemon, Fairness, RuleSettings, Runner};
pub use script::{Script, ScriptedMove};
pub use settings::{Key, SEPARATOR};
use settings::{Settings, settings, spelled};
pub use time::{SECOND, Time, TimeRange, seconds};
pub(crate) use values::joined;
pub use values::{Ids, Initiators, Number, Probability, Who};

use crate::Error;
use crate::error::refuse;

settings! {
    /// What is not set has its default.
    pub struct Scenario {
        "":
        /// The app or algorithm, by its name in the catalogue.
        pub app: Option<String> as "",
        /// A file or a generator.
        pub topology: Option<String> as "",
        /// Decides all that is random [default: 1]
        pub seed: Option<u64> as "N",
        /// Set a parameter of the app or its stack; `motenet list` shows them
        pub param: Vec<Assignment> as "NAME=VALUE",
        /// What sensors read: a whole number, or a CSV file with columns time, mote and value [default: 0]
        pub sensor: Option<String> as "VALUE|FILE",

        "Network":
        /// file, shuffled, ascending, descending, bit-reversal, random, random:LOW..HIGH, or a list such as 7,3,9 [default: the file's own, else random]
        pub ids: Option<Ids> as "ORDER",
        /// Link the motes that are within this many metres of each other
        pub range: Option<Number> as "METRES",
        /// What a table's columns are, as in from,to,prr or id,lat,lon, with - for one to skip
        pub columns: Option<String> as "NAMES",
        /// Move the motes by a file (Cooja, BonnMotion, ns-2), or at random, in metres a second
        pub mobility: Option<Mobility> as "FILE|waypoint:MIN..MAX",
        /// Make one-way links two-way
        pub undirected: Option<bool> as "BOOL",
        /// The bound D that motes are told [default: the exact diameter]
        pub diameter: Option<u32> as "D",
        /// The bound B on the number of motes that they are told [default: the exact number if they are told their neighbours, else 65534]
        pub bound: Option<u32> as "B",
        /// Give each mote room for only this many neighbours, as a board has [default: 8 if motes choose them, and more only where needed]
        pub neighbours: Option<u16> as "N",

        "Medium":
        /// The delay of links that have none of their own [default: 1ms..10ms]
        pub delay: Option<TimeRange> as "MIN..MAX",
        /// Let messages on a link overtake each other
        pub reorder: Option<bool> as "BOOL",
        /// The time that a round allows for one link [default: enough for the medium]
        pub round: Option<Time> as "TIME",

        "Start and end":
        /// When motes boot, as in 0..500ms [default: 0]
        pub boot: Option<TimeRange> as "MIN..MAX",
        /// Who starts an election: all, one, random, or a list of ids [default: all]
        pub initiators: Option<Initiators> as "WHO",
        /// Only these motes may lead, by id or name; a part with none of them has no leader [default: all]
        pub candidates: Option<Group> as "A,B,..",
        /// The motes whose majority a leader of quorum needs, by id or name [default: five well-connected ones]
        pub voters: Option<Group> as "A,B,..",
        /// Each clock runs fast or slow by up to this many parts per million
        pub drift: Option<Number> as "PPM",
        /// Find neighbours, notice faults, and elect again after each and at this period
        pub reelect: Option<Time> as "PERIOD",
        /// Motes find their neighbours and build what their algorithm assumes, and that is counted
        pub cold: Option<bool> as "BOOL",
        /// When to stop [default: an election's end; else 60s, or longer to recover from faults]
        pub duration: Option<Time> as "TIME",
        /// Count it as a runaway after this many events [default: far more than the app should need]
        pub budget: Option<u64> as "EVENTS",

        "Faults":
        /// Crash a mote (an id, a name or `leader`), and reboot it after the downtime; the seed draws a TIME of MIN..MAX
        pub crash: Vec<Timed<Who>> as "WHO@TIME[+DOWNTIME]",
        /// Boot a mote late
        pub join: Vec<Timed<Who>> as "WHO@TIME",
        /// Take a link down, or one direction as in A-to-B, and up again after the downtime
        pub link_down: Vec<Timed<Pair>> as "A-B@TIME[+DOWNTIME]",
        /// Cut these motes off from all others, and repair that after a while
        pub partition: Vec<Timed<Group>> as "A,B,..@TIME[+LASTING]",
        /// Change the loss of one link, one direction (A-to-B) or all links, for good or for a while
        pub set_loss: Vec<Timed<For<Pair, Probability>>> as "[A-B=]LOSS@TIME[+LASTING]",
        /// Change the gain of one link, one direction (A-to-B) or all links, for good or for a while
        pub set_gain: Vec<Timed<For<Pair, Number>>> as "[A-B=]DB@TIME[+LASTING]",
        /// What one mote, or each, runs on: 2xAA, 2xAA-lithium, CR2032, or as in 2500mAh or 10J
        pub battery: Vec<Battery> as "[WHO=]CAPACITY",
        /// Crash and reboot all motes at random, with these mean times, as in 5min/20s
        pub churn: Option<Churn> as "UP/DOWN",
        /// When churn stops, so that the network can settle [default: two thirds of the duration, or 5min]
        pub churn_until: Option<Time> as "TIME",
        ;
        pub medium: MediumSettings,
        pub rules: RuleSettings,
    }
}

impl Scenario {
    /// An app on a topology, with every default.
    pub fn new(app: &str, topology: &str) -> Self {
        Self { app: Some(app.into()), topology: Some(topology.into()), ..Self::default() }
    }

    /// This scenario with one more setting, written as for its flag.
    pub fn with(mut self, key: &str, value: impl ToString) -> Result<Self, Error> {
        self.set(key, &value.to_string())?;
        Ok(self)
    }

    /// Every setting.
    #[doc(hidden)]
    pub fn keys() -> Vec<Key> {
        let mut keys = Vec::new();
        Self::list_keys(&mut keys);
        keys
    }

    /// Whether a setting may be given several times, as crashes may.
    #[doc(hidden)]
    pub fn repeats(key: &str) -> bool {
        Self::keys().iter().any(|other| other.repeats && other.name == key)
    }

    /// Sets a key to the text that its flag would take. An empty text unsets it.
    pub fn set(&mut self, key: &str, text: &str) -> Result<(), Error> {
        let key = spelled(key);
        let mut earlier = if text.is_empty() { Vec::new() } else { self.param.clone() };
        let Some(result) = self.set_field(&key.replace('-', "_"), text) else {
            let keys = Self::keys();
            return Err(Error::unknown("setting", &key, keys.iter().map(|key| key.name.as_str())));
        };
        // Parameters are set one by one, so those that were not named again stay.
        earlier.retain(|old| self.param.iter().all(|new| new.name != old.name));
        self.param.splice(..0, earlier);
        result.map_err(|reason| Error::Setting(format!("{key}: {reason}")))
    }

    /// Each key that is set, with its texts: several if it is repeated.
    pub fn entries(&self) -> Vec<(String, Vec<String>)> {
        let mut entries = Vec::new();
        self.list_entries(&mut entries);
        entries
    }

    /// The seed, or its default.
    pub fn seed(&self) -> u64 {
        self.seed.unwrap_or(1)
    }

    /// The daemon of a rule set.
    pub fn daemon(&self) -> Daemon {
        self.rules.daemon.unwrap_or_default()
    }

    /// The delay of links, or its default.
    pub(crate) fn delay(&self) -> TimeRange {
        self.delay.unwrap_or(TimeRange { min: 1000, max: 10_000 })
    }

    /// Whether motes find each other, and are not told who is there.
    pub(crate) fn discovers(&self) -> bool {
        self.reelect.is_some() || self.cold == Some(true)
    }

    /// Whether it has all motes start at one moment, with clocks that agree.
    pub(crate) fn starts_together(&self) -> bool {
        self.initiators.as_ref().is_none_or(|who| *who == Initiators::All)
            && self.boot.is_none_or(|boot| boot.min == boot.max)
            && self.drift.is_none_or(|drift| drift.0 == 0.0)
            && self.join.is_empty()
            && !self.discovers()
    }

    /// Whether messages on a link may overtake each other.
    pub fn reorders(&self) -> bool {
        self.reorder == Some(true)
    }

    /// What it tells every mote alike. `programs` declare the parameters that it may set.
    pub(crate) fn profile(&self, programs: &[&Description]) -> Result<Profile, Error> {
        let reelection_period = match self.reelect.map(|Time(period)| u32::try_from(period / 1000))
        {
            Some(Ok(0) | Err(_)) => {
                refuse!(Setting, "--reelect takes a period from 1ms to 49 days, such as 30s")
            }
            period => period.and_then(Result::ok),
        };
        let parameters = parameters::resolve(&self.param, programs)?;
        let retries = match self.medium.kind() {
            MediumKind::Links => Retries::on_wires(self.delay().max, Retries::LEAST_LIMIT),
            _ => Retries::on_any_site(self.medium.wake() as u32),
        };
        let size_bound = self.bound.unwrap_or(ADDRESSES as u32);
        Ok(Profile { reelection_period, parameters, retries, size_bound, ..self.medium.profile() })
    }

    /// How the topology is to be read.
    #[doc(hidden)]
    pub fn load_options(&self) -> LoadOptions {
        LoadOptions {
            range: self.range.map(|range| range.0),
            undirected: self.undirected == Some(true),
            seed: self.seed(),
            columns: self.columns.clone(),
            mobility: self.mobility.clone(),
            // On another medium it is the survey that is refused, and no range would help.
            radio_makes_links: self.medium.kind() == MediumKind::Sinr
                || self.medium.survey.is_some(),
        }
    }

    /// Reads or generates the topology.
    pub fn load_topology(&self) -> Result<Arc<Topology>, Error> {
        let Some(spec) = &self.topology else {
            refuse!(Setting, "no topology is given; name a file, or a generator such as ring:64")
        };
        Ok(Arc::new(Topology::load(spec, &self.load_options())?))
    }
}
