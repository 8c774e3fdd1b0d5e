//! Transient faults of a rule set, as a scenario writes them.

use std::fmt;
use std::str::FromStr;

use super::{Time, joined};

/// A transient fault.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Corruption {
    /// Whom it strikes.
    pub(crate) victims: Victims,
    /// When.
    pub(crate) when: When,
}

/// When a fault strikes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum When {
    /// Under a daemon: after this step, or sooner if the network falls silent.
    Step(u64),
    /// Over messages.
    Time(Time),
}

impl When {
    pub(crate) fn step(self) -> Result<u64, String> {
        match self {
            Self::Step(step) => Ok(step),
            Self::Time(time) => Err(format!(
                "a daemon counts steps, so it knows no time {time}; --medium links has a clock"
            )),
        }
    }

    pub(crate) fn time(self) -> Result<u64, String> {
        match self {
            Self::Time(Time(time)) | Self::Step(time @ 0) => Ok(time),
            Self::Step(step) => {
                Err(format!("over messages it takes a time with a unit, such as {step}s"))
            }
        }
    }
}

/// The motes that a fault strikes. They get random states, unless one is given.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Victims {
    /// Every mote.
    All,
    /// This many, drawn at random.
    Random(u32),
    /// By number, each perhaps with the state that it gets.
    Motes(Vec<(u32, Option<String>)>),
}

impl FromStr for Corruption {
    type Err = String;

    /// Reads `3@40`, `1,3=0@40`, `random:2@40` or `all@5s`.
    fn from_str(text: &str) -> Result<Self, String> {
        let read = || {
            let (who, when) = text.rsplit_once('@')?;
            let who = who.trim().to_lowercase();
            let victims = match who.strip_prefix("random") {
                Some("") => Victims::Random(1),
                Some(count) => Victims::Random(count.strip_prefix(':')?.parse().ok()?),
                None if who == "all" => Victims::All,
                None => Victims::Motes(who.split(',').map(victim).collect::<Option<_>>()?),
            };
            let step = when.trim().parse().map(When::Step);
            Some(Self { victims, when: step.or_else(|_| when.parse().map(When::Time)).ok()? })
        };
        read().ok_or_else(|| {
            "write WHO@STEP or WHO@TIME, as in 3@40, 1,3=0@40, random:2@40 or all@5s".into()
        })
    }
}

impl fmt::Display for Victims {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let victim = |(mote, state): &(u32, Option<String>)| {
            state.as_ref().map_or(mote.to_string(), |state| format!("{mote}={state}"))
        };
        match self {
            Self::All => write!(f, "all"),
            Self::Random(count) => write!(f, "random:{count}"),
            Self::Motes(listed) => write!(f, "{}", joined(listed.iter().map(victim), ",")),
        }
    }
}

impl fmt::Display for Corruption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.when {
            When::Step(step) => write!(f, "{}@{step}", self.victims),
            When::Time(time) => write!(f, "{}@{time}", self.victims),
        }
    }
}

fn victim(text: &str) -> Option<(u32, Option<String>)> {
    let (mote, state) = text.split_once('=').map_or((text, None), |(m, state)| (m, Some(state)));
    Some((mote.trim().parse().ok()?, state.map(|state| state.trim().into())))
}
