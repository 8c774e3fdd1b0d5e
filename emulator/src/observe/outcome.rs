//! What a run came to. Times are in microseconds.

use std::collections::BTreeMap;

use motenet_components::model::{Id, Micros};
use motenet_radio_models::Losses;
use serde::Serialize;

pub use super::energy::Energy;
pub use super::leadership::PoorLink;
pub use super::split::{Gap, Split};
pub use super::stabilization::{Convergence, Stabilization};
pub use super::timekeeping::TimeError;
pub use crate::network::{LinkSource, SurveyFit};

/// The result of a run: its verdict, costs and metrics.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Outcome {
    /// The name of the app or rule set.
    pub app: String,
    /// The number of motes.
    pub motes: usize,
    /// The seed of the run.
    pub seed: u64,
    /// How the motes got their ids, as `--ids` takes it.
    pub ids: String,
    /// The connected components that the live motes form in the end.
    pub components: usize,
    /// The two-way links that work between live motes in the end.
    pub links: usize,
    /// What keeps the components apart, if there are several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub split_by: Option<Split>,
    /// What made the links, if positions did: a guess or a survey.
    #[serde(flatten)]
    pub link_source: Option<LinkSource>,
    /// The motes whose battery ran out.
    pub deaths: usize,
    /// Whether every property held.
    pub verdict: Verdict,
    /// What went wrong, if the verdict is `Violated`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub violation: Option<Violation>,
    /// Why the verdict is `Undecided`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explanation: Option<String>,
    /// When the verdict was reached, if the run had to go on past its duration for that.
    #[serde(rename = "judged_us", skip_serializing_if = "Option::is_none")]
    pub judged: Option<Micros>,
    /// What the app counts on and did not get. It leaves the verdict as it is.
    pub broken_assumptions: Vec<String>,
    /// On a radio: the sizes that an image must be built with, by their variables, where the default is too small.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub build_with: BTreeMap<&'static str, u32>,
    /// What a textbook algorithm was told about its network. Other motes know only their settings.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub given: Option<Given>,
    /// `n` or `D`, if the election read it without claiming to need it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unclaimed: Vec<&'static str>,
    /// How many elections were finished: the right results that a mote got, on average.
    pub elections: u64,
    /// The length of a round, for an election that works in rounds.
    #[serde(rename = "round_us")]
    pub round: Option<Micros>,
    /// The time between heartbeats or elections, for an election that repeats them.
    #[serde(rename = "period_us", skip_serializing_if = "Option::is_none")]
    pub period: Option<Micros>,
    /// The live motes that take themselves for leaders in the end, ascending.
    pub leaders: Vec<Id>,
    /// The live motes that rightly have no leader in the end, as no candidate is up in their component.
    pub without_candidate: usize,
    /// Those that rightly have none, as their component has no majority of the voters.
    pub without_majority: usize,
    /// The ids of the motes whose majority a leader needs, ascending, for an election that has voters.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub voters: Vec<Id>,
    /// What the motes' stores have been through, if anything was saved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub flash: Option<Flash>,
    /// What the algorithms sent.
    pub messages: Messages,
    /// The most election messages that the algorithm may need here.
    pub message_bound: Option<u64>,
    /// What the medium carried.
    pub frames: Frames,
    /// The frames of an hour long after the start and the last fault, where that was measured.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steady_frames_per_hour: Option<f64>,
    /// The share of that time for which radios were on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steady_duty_cycle: Option<f64>,
    /// From the first start until every mote knew its leader.
    #[serde(rename = "time_to_elect_us")]
    pub time_to_elect: Option<Micros>,
    /// Whether that counts from the boot, since the election never signalled its start.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub timed_from_boot: bool,
    /// When the last thing happened, or the duration.
    #[serde(rename = "end_us")]
    pub end: Micros,
    /// The most frames that one mote sent.
    pub busiest_load: u32,
    /// Of all motes together. Ideal links use none.
    pub energy_joules: Option<f64>,
    /// Where it went, and how long batteries last.
    #[serde(flatten)]
    pub energy: Option<Energy>,
    /// For an election with faults, or one that heals.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub healing: Option<Healing>,
    /// What components counted with `Probe::tally`.
    pub tallies: BTreeMap<&'static str, u64>,
    /// Those counts, and the means of the gauges and samples that components reported.
    pub metrics: BTreeMap<&'static str, f64>,
    /// The same, by mote number. There is none where a mote reported no gauge or sample.
    #[serde(skip)]
    pub metrics_by_mote: BTreeMap<&'static str, Vec<Option<f64>>>,
    /// Of the readings offered for collection, the share that reached a root.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delivery_ratio: Option<f64>,
    /// For an app that keeps the network's time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub network_time: Option<TimeError>,
    /// For a rule set.
    #[serde(flatten)]
    pub stabilization: Option<Box<Stabilization>>,
    /// How many events the engine handled.
    pub events: u64,
    /// Equal for equal runs.
    pub trace_hash: String,
    /// By mote number: the frames that it sent.
    #[serde(skip)]
    pub load: Vec<u32>,
    /// By mote number, where there is energy.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub joules_by_mote: Vec<f64>,
    /// By mote number: red, green and yellow in the end.
    #[serde(skip)]
    pub leds: Vec<[bool; 3]>,
}

/// The judgement of a run or a search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Every property held.
    #[default]
    Ok,
    /// A property did not hold.
    Violated,
    /// It ran out of steps, time or memory before that was known.
    Undecided,
}

/// The first property that did not hold. It serializes as its text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// A few words that are the same for all violations of its sort.
    pub property: &'static str,
    /// When it was seen.
    pub time: Micros,
    /// The number of the mote that it is most about.
    pub mote: Option<u32>,
    /// What, where and when.
    pub text: String,
}

impl Violation {
    /// One of a rule set, whose text begins with its property.
    pub(crate) fn of_rules(property: &'static str, what: impl std::fmt::Display) -> Self {
        Self { property, time: 0, mote: None, text: format!("{property}: {what}") }
    }
}

impl Serialize for Violation {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}

/// What motes were told for nothing besides their neighbours, each of its own connected component.
/// A pair is the least and the most that any mote was told.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Given {
    /// Their places on a ring, real or virtual.
    pub ring: bool,
    /// The weights of their links.
    pub weights: bool,
    /// That all start at one moment.
    pub common_start: bool,
    /// The number of motes, or the bound on it.
    pub n: Option<[u64; 2]>,
    /// The bound D.
    pub diameter: Option<[u64; 2]>,
    /// The id that has the first slot.
    pub first_id: Option<[u64; 2]>,
    /// The longest that a message takes over one link.
    #[serde(rename = "link_delay_us")]
    pub link_delay: Option<[Micros; 2]>,
    /// The tries that are enough for the worst link.
    pub retry_limit: Option<[u64; 2]>,
    /// How many motes share the channel.
    pub contenders: Option<[u64; 2]>,
}

/// What algorithms sent, however many frames that took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Messages {
    /// Those that choose the leader, which published bounds count.
    pub election: u64,
    /// Those that tell the others who has won.
    pub announcement: u64,
    /// Those that wake motes that have not started.
    pub wakeup: u64,
    /// Hellos, heartbeats and the like.
    pub upkeep: u64,
    /// The physical links that election messages and announcements crossed.
    pub hops: u64,
    /// Those that took longer over a link than a round allows.
    pub late: u64,
}

/// Everything on the medium, retries and acks included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Frames {
    /// Transmissions.
    pub sent: u64,
    /// A broadcast counts once for each mote that got it.
    pub received: u64,
    /// Of those sent.
    pub bytes: u64,
    /// Those that did not reach a mote, by reason.
    pub lost: Losses,
}

/// How leadership fared from the start of the first election.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Healing {
    /// How many faults happened.
    pub faults: u64,
    /// How long some component had no leader.
    #[serde(rename = "leaderless_us")]
    pub leaderless: Micros,
    /// How long some component had several.
    #[serde(rename = "contested_us")]
    pub contested: Micros,
    /// How long more than one live mote led, anywhere in the network.
    #[serde(rename = "several_leaders_us")]
    pub several_leaders: Micros,
    /// The share of the time in which a live mote's component had exactly one leader.
    pub share_with_one_leader: f64,
    /// The first election, with all that was sent until it was over.
    #[serde(skip)]
    pub start: Option<Recovery>,
    /// Each that was completed.
    pub recoveries: Vec<Recovery>,
    /// Those across which parts have a leader each in the end, or had for long.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub poor_links: Vec<PoorLink>,
}

/// The time from a fault until every component agrees on its rightful leader again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Recovery {
    /// The time of the fault.
    #[serde(rename = "began_us")]
    pub began: Micros,
    /// How long the recovery took.
    #[serde(rename = "took_us")]
    pub took: Micros,
    /// The part of that until a mote first acted on the fault. The rest was spent electing.
    #[serde(rename = "noticed_us")]
    pub noticed: Micros,
    /// Election messages and announcements.
    pub messages: u64,
    /// Upkeep messages in that time.
    pub upkeep: u64,
    /// Frames in that time.
    pub frames: u64,
}

/// The wear on a board's flash.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Flash {
    /// The most saves that changed one mote's store.
    pub most_saves: u64,
    /// The pages that those take to erase.
    pub most_erases: u64,
    /// The first store that would wear out before its battery, or within ten years if it has none.
    pub worn_out: Option<WornOut>,
}

/// A store that wears out too soon, at the rate of the latter part of the run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct WornOut {
    /// Its mote's id.
    pub mote: Id,
    /// The seconds that it lasts.
    pub after_s: f64,
    /// Those that its battery lasts, if it has one.
    pub battery_s: Option<f64>,
}

impl WornOut {
    /// In words.
    pub fn warning(&self) -> String {
        let days = |seconds: f64| match seconds / 86_400.0 {
            days @ ..10.0 => format!("{days:.2} days"),
            days => format!("{days:.0} days"),
        };
        let battery = self.battery_s.map(|it| format!(", and its battery lasts {}", days(it)));
        let (mote, life, battery) = (self.mote, days(self.after_s), battery.unwrap_or_default());
        format!("the store of mote {mote} would wear out in {life}{battery}; save less often")
    }
}
