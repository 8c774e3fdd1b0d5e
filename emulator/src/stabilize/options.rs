//! How a run starts, who moves, and what goes wrong on the way.

use std::fmt;
use std::str::FromStr;

use clap::ValueEnum;
use motenet_components::stabilizing::Rule;
use serde::{Deserialize, Serialize};

use super::Script;

/// The settings of one run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    pub daemon: Daemon,
    pub choice: Choice,
    /// Takes the place of `choice`. The run ends with it.
    pub script: Option<Script>,
    /// Which repeating executions count as failures. By default, what the algorithm assumes.
    pub fairness: Option<Fairness>,
    pub seed: u64,
    /// A state for each mote. By default they are random.
    pub start: Option<Vec<String>>,
    pub corruptions: Vec<Corruption>,
    /// Run this many steps. By default, a run ends once its verdict is known.
    pub steps: Option<u64>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            daemon: Daemon::Central,
            choice: Choice::Random,
            script: None,
            fairness: None,
            seed: 1,
            start: None,
            corruptions: Vec::new(),
            steps: None,
        }
    }
}

/// Which enabled motes move in a step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Daemon {
    /// One mote
    #[default]
    Central,
    /// Any of them, at once
    Distributed,
    /// All of them, at once
    Synchronous,
}

/// How a daemon uses its freedom.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Choice {
    /// Uniformly among motes, then among a mote's rules
    #[default]
    Random,
    /// Motes in turn, and each mote's rules in turn
    RoundRobin,
    /// An adversary that keeps as many tokens and faults alive as one step can
    Greedy,
}

/// What a daemon may not put off for ever.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Fairness {
    /// Nothing
    None,
    /// A mote that stays enabled
    Mote,
    /// A rule that stays enabled
    Rule,
}

impl Fairness {
    /// What the daemon owes a mote while `rule` is enabled there, and pays by firing it.
    pub(crate) fn duty(self, rule: Rule) -> Option<Rule> {
        match self {
            Self::None => None,
            Self::Mote => Some(Rule::default()),
            Self::Rule => Some(rule),
        }
    }
}

macro_rules! display_as_on_the_command_line {
    ($($name:ty),*) => {$(
        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str(self.to_possible_value().ok_or(fmt::Error)?.get_name())
            }
        }
    )*};
}
display_as_on_the_command_line!(Daemon, Choice, Fairness);

/// A transient fault after some step, or sooner if the network falls silent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Corruption {
    pub victims: Victims,
    pub step: u64,
}

/// The motes that a fault strikes. They get random states, unless one is given.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Victims {
    All,
    /// This many, drawn at random.
    Random(u32),
    Motes(Vec<(u32, Option<String>)>),
}

impl FromStr for Corruption {
    type Err = String;

    /// Reads `3@40`, `1,3=0@40`, `random:2@40` or `all@40`.
    fn from_str(text: &str) -> Result<Self, String> {
        let read = || {
            let (who, step) = text.rsplit_once('@')?;
            let who = who.trim().to_lowercase();
            let victims = match who.strip_prefix("random") {
                Some("") => Victims::Random(1),
                Some(count) => Victims::Random(count.strip_prefix(':')?.parse().ok()?),
                None if who == "all" => Victims::All,
                None => Victims::Motes(who.split(',').map(victim).collect::<Option<_>>()?),
            };
            Some(Self { victims, step: step.trim().parse().ok()? })
        };
        read().ok_or_else(|| "write WHO@STEP, as in 3@40, 1,3=0@40, random:2@40 or all@40".into())
    }
}

fn victim(text: &str) -> Option<(u32, Option<String>)> {
    let (mote, state) = text.split_once('=').map_or((text, None), |(m, state)| (m, Some(state)));
    Some((mote.trim().parse().ok()?, state.map(|state| state.trim().into())))
}
