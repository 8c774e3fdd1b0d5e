//! What steers the check of an app, besides its scenario.

use std::num::NonZeroUsize;

use serde::{Deserialize, Serialize};

use crate::search::check::DEFAULT_MEMORY;

/// How far to search, and with what.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// What may go wrong.
    pub faults: Faults,
    /// How many random draws of each mote are varied. By default 2 in a single election, else 1.
    pub rounds: Option<u32>,
    /// The most steps of an execution.
    pub depth: Option<u32>,
    /// After so many states in one order of ids, only a sample of the executions is followed. By default
    /// that happens after ten million, where the result can be no proof, unless it is a single election or has a depth.
    pub max_states: Option<u64>,
    /// Leave out schedules that are proved to make no difference.
    pub reduce: bool,
    /// In bytes.
    pub memory: usize,
    /// By default, all cores. The report does not depend on it.
    pub threads: Option<NonZeroUsize>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            faults: Faults::default(),
            rounds: None,
            depth: None,
            max_states: None,
            reduce: true,
            memory: DEFAULT_MEMORY,
            threads: None,
        }
    }
}

/// How many faults one execution may have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, clap::Args)]
#[group(skip)]
#[command(about = None, long_about = None)]
#[serde(default, deny_unknown_fields)]
pub struct Faults {
    /// How many packets may be lost, or `any`
    #[arg(long, value_name = "N", default_value_t, value_parser = allowance)]
    pub losses: u8,
    /// How many packets may arrive twice, or `any`
    #[arg(long, value_name = "N", default_value_t, value_parser = allowance)]
    pub duplicates: u8,
    /// How often a mote may crash, in all
    #[arg(long, value_name = "N", default_value_t, value_parser = allowance)]
    pub crashes: u8,
    /// How many motes may be cut off from all others for good
    #[arg(long, value_name = "N", default_value_t, value_parser = allowance)]
    #[serde(skip_serializing_if = "is_none")]
    pub partitions: u8,
    /// When a mote that has crashed boots again
    #[arg(long, value_name = "WHEN", value_enum, default_value_t, ignore_case = true)]
    pub reboot: Reboot,
}

/// When a mote that has crashed boots again.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
pub enum Reboot {
    /// At any later point, or never
    #[default]
    Any,
    /// Before anything else happens
    AtOnce,
    /// It stays down
    Never,
}

impl Faults {
    /// As a number of faults: no limit.
    pub const ANY: u8 = u8::MAX;

    pub(super) fn are_spent(self) -> bool {
        self.losses | self.duplicates | self.crashes | self.partitions == 0
    }
}

fn is_none(count: &u8) -> bool {
    *count == 0
}

fn allowance(text: &str) -> Result<u8, String> {
    match text.trim().parse() {
        _ if text.trim().eq_ignore_ascii_case("any") => Ok(Faults::ANY),
        Ok(count) if count < Faults::ANY => Ok(count),
        _ => Err(format!("write a number from 0 to {}, or `any`", Faults::ANY - 1)),
    }
}

/// How time passes in a check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Timing {
    /// It does not: no mote has a clock, so a message may take any time.
    Asynchronous,
    /// Every message takes the longest delay of its link.
    LockStep,
    /// A message takes any of its link's delays.
    Timed,
}
