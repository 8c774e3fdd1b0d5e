//! What is measured of each run. An entry here is a column of the tables, and can be charted.

use motenet_emulator::Outcome;
use motenet_emulator::outcome::Recovery;

use crate::{Error, Result};

#[derive(Debug)]
pub(crate) struct Metric {
    /// Its column in `runs.csv`.
    pub name: &'static str,
    pub title: &'static str,
    pub unit: &'static str,
    /// Its column in the tables for people. Those that have one are charted without being asked for.
    pub heading: Option<&'static str>,
    pub measure: fn(&Outcome) -> Option<f64>,
}

pub(crate) const MESSAGES: &Metric = &METRICS[0];
pub(crate) const FRAMES: &Metric = &METRICS[5];
pub(crate) const TIME: &Metric = &METRICS[7];
pub(crate) const ENERGY: &Metric = &METRICS[8];
pub(crate) const RECOVERY_TIME: &Metric = &METRICS[10];

pub(crate) static METRICS: [Metric; 16] = [
    Metric {
        name: "messages",
        title: "Election messages",
        unit: "messages",
        heading: Some("messages"),
        measure: |run| Some(run.messages.election as f64),
    },
    Metric {
        name: "announcements",
        title: "Messages that announce the leader",
        unit: "messages",
        heading: None,
        measure: |run| Some(run.messages.announcement as f64),
    },
    Metric {
        name: "wakeups",
        title: "Messages that wake motes",
        unit: "messages",
        heading: None,
        measure: |run| Some(run.messages.wakeup as f64),
    },
    Metric {
        name: "upkeep",
        title: "Messages that keep the network together",
        unit: "messages",
        heading: None,
        measure: |run| Some(run.messages.upkeep as f64),
    },
    Metric {
        name: "hops",
        title: "Links crossed",
        unit: "hops",
        heading: Some("hops"),
        measure: |run| Some(run.messages.hops as f64),
    },
    Metric {
        name: "frames",
        title: "Frames sent",
        unit: "frames",
        heading: Some("frames"),
        measure: |run| Some(run.frames.sent as f64),
    },
    Metric {
        name: "bytes",
        title: "Bytes sent",
        unit: "bytes",
        heading: Some("bytes"),
        measure: |run| Some(run.frames.bytes as f64),
    },
    Metric {
        name: "time",
        title: "Time to elect",
        unit: "seconds",
        heading: Some("time (s)"),
        measure: |run| run.time_to_elect.map(seconds),
    },
    Metric {
        name: "energy",
        title: "Energy of all radios",
        unit: "joules",
        heading: Some("energy (J)"),
        measure: |run| run.energy_joules,
    },
    Metric {
        name: "busiest",
        title: "Frames sent by the busiest mote",
        unit: "frames",
        heading: Some("busiest mote"),
        measure: |run| Some(run.busiest_load.into()),
    },
    Metric {
        name: "recovery_time",
        title: "Time to recover",
        unit: "seconds per recovery",
        heading: Some("recovery (s)"),
        measure: |run| per_recovery(run, |recovery| seconds(recovery.took)),
    },
    Metric {
        name: "recovery_messages",
        title: "Election messages and announcements to recover",
        unit: "messages per recovery",
        heading: Some("recovery messages"),
        measure: |run| per_recovery(run, |recovery| recovery.messages as f64),
    },
    Metric {
        name: "recovery_frames",
        title: "Frames sent while recovering",
        unit: "frames per recovery",
        heading: None,
        measure: |run| per_recovery(run, |recovery| recovery.frames as f64),
    },
    Metric {
        name: "leaderless",
        title: "Time with no leader",
        unit: "seconds",
        heading: Some("no leader (s)"),
        measure: |run| run.healing.as_ref().map(|healing| seconds(healing.leaderless)),
    },
    Metric {
        name: "contested",
        title: "Time with several leaders",
        unit: "seconds",
        heading: None,
        measure: |run| run.healing.as_ref().map(|healing| seconds(healing.contested)),
    },
    Metric {
        name: "delivery_ratio",
        title: "Share of readings that reached the sink",
        unit: "share",
        heading: Some("delivered"),
        measure: |run| run.delivery_ratio,
    },
];

impl Metric {
    /// The title, with the unit where that does not go without saying.
    pub fn caption(&self) -> String {
        let is_count = ["messages", "hops", "frames", "bytes", "share"].contains(&self.unit);
        if is_count { self.title.to_owned() } else { format!("{}, in {}", self.title, self.unit) }
    }

    pub fn named(name: &str) -> Result<&'static Self> {
        let spelled = name.to_lowercase().replace('-', "_");
        let found = METRICS.iter().find(|metric| metric.name == spelled);
        found
            .ok_or_else(|| Error::unknown("metric", name, METRICS.iter().map(|metric| metric.name)))
    }
}

fn seconds(micros: u64) -> f64 {
    micros as f64 / 1e6
}

/// The mean over a run's recoveries, if it had any.
fn per_recovery(run: &Outcome, measure: fn(&Recovery) -> f64) -> Option<f64> {
    let recoveries = &run.healing.as_ref()?.recoveries;
    let total = recoveries.iter().map(measure).reduce(|a, b| a + b)?;
    Some(total / recoveries.len() as f64)
}
