//! What steers a hunt, besides the scenario that is given.

use std::str::FromStr;

use clap::ValueEnum;

use super::scope::ONE_WAY;
use crate::error::refuse;
use crate::scenario::settings::spelled;
use crate::scenario::{MediumKind, Time};
use crate::{Error, Scenario};

const HUNT: &str = "Hunt";
const MAX_FAULTS: u16 = 6;

/// What a hunt draws at random, and how long it goes on.
#[derive(Clone, Debug, clap::Args)]
#[group(skip)]
#[command(about = None, long_about = None)]
pub struct Options {
    /// How many motes the networks have, given a family or no topology [default: 2..12, and now and then up to 200]
    #[arg(long, value_name = "MIN..MAX", help_heading = HUNT)]
    pub motes: Option<Motes>,
    /// The kinds of fault to draw [default: all that the app claims to bear]
    #[arg(long, value_name = "KINDS", value_delimiter = ',', ignore_case = true, help_heading = HUNT)]
    pub faults: Vec<FaultKind>,
    /// The most faults to draw for one scenario
    #[arg(long, value_name = "N", default_value_t = MAX_FAULTS, help_heading = HUNT)]
    pub max_faults: u16,
    /// Settings not to draw, as in mobility,cold; `one-way` stands for links that fail in one direction
    #[arg(long, value_name = "SETTINGS", value_delimiter = ',', help_heading = HUNT)]
    pub leave_out: Vec<String>,
    /// Stop after this much real time, even within a scenario or while shrinking
    #[arg(long, value_name = "TIME", help_heading = HUNT)]
    pub time_limit: Option<Time>,
    /// Count a violation as a failure even where chance broke an assumption, as by a missed round
    #[arg(long, help_heading = HUNT)]
    pub strict: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            motes: None,
            faults: Vec::new(),
            max_faults: MAX_FAULTS,
            leave_out: Vec::new(),
            time_limit: None,
            strict: false,
        }
    }
}

impl Options {
    /// Checks the options, and spells the names of settings as a scenario does.
    pub(super) fn checked(mut self, given: &Scenario) -> Result<Self, Error> {
        for key in &mut self.leave_out {
            *key = spelled(key);
            let known: Vec<_> = Scenario::keys().into_iter().map(|key| key.name).collect();
            if key != ONE_WAY && !known.contains(key) {
                return Err(Error::unknown(
                    "setting",
                    key,
                    known.iter().map(String::as_str).chain([ONE_WAY]),
                ));
            } else if matches!(&key[..], "topology" | "seed" | "churn-until") {
                refuse!(Setting, "--leave-out {key}: a hunt cannot do without drawing that");
            } else if self.faults.iter().any(|kind| kind.key() == key) {
                refuse!(Setting, "--faults asks for what --leave-out {key} rules out");
            }
        }
        if self.faults.contains(&FaultKind::None) && self.faults.len() > 1 {
            refuse!(Setting, "--faults takes `none` or a list of kinds, not both");
        }
        let has_gains = given.medium.medium.is_none_or(|medium| medium == MediumKind::Sinr);
        if self.faults.contains(&FaultKind::SetGain) && !has_gains {
            refuse!(Setting, "--faults set-gain needs --medium sinr");
        }
        Ok(self)
    }
}

/// Named as the flags are. A `crash` is for good, and a `reboot` is a crash with a downtime.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum FaultKind {
    /// A mote stops for good.
    Crash,
    /// A mote stops and comes back.
    Reboot,
    /// A mote boots late.
    Join,
    /// A link goes down.
    LinkDown,
    /// The network splits.
    Partition,
    /// Links lose more frames, or fewer.
    SetLoss,
    /// Links get stronger or weaker.
    SetGain,
    /// All motes crash and reboot at random.
    Churn,
    /// A mote's battery runs out.
    Battery,
    /// No faults, only schedules.
    None,
}

impl FaultKind {
    /// The setting that holds such faults.
    pub(super) fn key(self) -> &'static str {
        match self {
            Self::Crash | Self::Reboot => "crash",
            Self::Join => "join",
            Self::LinkDown => "link-down",
            Self::Partition => "partition",
            Self::SetLoss => "set-loss",
            Self::SetGain => "set-gain",
            Self::Churn => "churn",
            Self::Battery => "battery",
            Self::None => "",
        }
    }

    pub(super) fn is_set_by(key: &str) -> bool {
        key == "churn-until" || Self::value_variants().iter().any(|kind| kind.key() == key)
    }
}

/// Numbers of motes, both ends included: `2..12`, or just `10`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Motes {
    pub(super) min: u32,
    pub(super) max: u32,
}

impl FromStr for Motes {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (min, max) = text.split_once("..").unwrap_or((text, text));
        match (min.trim().parse(), max.trim().parse()) {
            (Ok(min @ 1..), Ok(max)) if min <= max => Ok(Self { min, max }),
            _ => Err(format!("`{text}` is not a number of motes, or a range such as 2..12")),
        }
    }
}
