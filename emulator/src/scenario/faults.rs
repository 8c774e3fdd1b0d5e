//! Faults as a scenario writes them.

use std::fmt;
use std::str::FromStr;

use super::values::joined;
use super::{Initiators, Number, Scenario, Time, Who};

impl Scenario {
    /// Whether a setting names a mote, so that it matters where each id is.
    #[doc(hidden)]
    pub fn names_a_mote(&self) -> bool {
        self.crash.iter().any(|crash| crash.what != Who::Leader)
            || self.join.len() + self.link_down.len() + self.partition.len() > 0
            || self.set_loss.iter().any(|change| change.what.target.is_some())
            || self.set_gain.iter().any(|change| change.what.target.is_some())
            || self.battery.iter().any(|battery| battery.target.is_some())
            || matches!(self.initiators, Some(Initiators::List(_)))
            || self.sensor.as_ref().is_some_and(|sensor| Self::names_a_file("sensor", sensor))
    }

    /// Whether any fault is planned.
    pub fn has_faults(&self) -> bool {
        self.fault_count() > 0
    }

    /// How many faults it lists. Churn counts as one.
    pub fn fault_count(&self) -> usize {
        let of_motes = self.crash.len() + self.join.len() + self.battery.len();
        let of_links = self.link_down.len() + self.partition.len();
        let changes = self.set_loss.len() + self.set_gain.len();
        of_motes + of_links + changes + usize::from(self.churn.is_some())
    }
}

/// `WHAT@TIME`, or `WHAT@TIME+LASTING` for a fault that is undone after a while.
#[derive(Clone, Debug, PartialEq)]
pub struct Timed<T> {
    /// The fault itself.
    pub what: T,
    /// When it happens.
    pub at: Time,
    /// How long it lasts, unless it is for good.
    pub lasting: Option<Time>,
}

impl<T: FromStr<Err = String>> FromStr for Timed<T> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (what, when) = text
            .rsplit_once('@')
            .ok_or_else(|| format!("`{text}` has no time; write it as in `{text}@5s`"))?;
        let (at, lasting) =
            when.split_once('+').map_or((when, None), |(at, rest)| (at, Some(rest)));
        Ok(Self {
            what: what.parse()?,
            at: at.parse()?,
            lasting: lasting.map(str::parse).transpose()?,
        })
    }
}

impl<T: fmt::Display> fmt::Display for Timed<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}@{}", self.what, self.at)?;
        self.lasting.iter().try_for_each(|lasting| write!(f, "+{lasting}"))
    }
}

/// The link between two motes, in both directions: `3-4`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pair(pub Who, pub Who);

impl Pair {
    /// Each way to split its text, as names may have hyphens of their own.
    pub(crate) fn readings(&self) -> impl Iterator<Item = Self> {
        let text = self.to_string();
        let hyphens: Vec<_> = text.match_indices('-').map(|(at, _)| at).collect();
        let split = move |at| Some(Self(text[..at].parse().ok()?, text[at + 1..].parse().ok()?));
        hyphens.into_iter().filter_map(split)
    }
}

impl FromStr for Pair {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (one, other) =
            text.split_once('-').ok_or_else(|| format!("`{text}` is not a link such as 3-4"))?;
        Ok(Self(one.parse()?, other.parse()?))
    }
}

impl fmt::Display for Pair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.0, self.1)
    }
}

/// The motes on one side of a partition: `1,2,3`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group(pub Vec<Who>);

impl FromStr for Group {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Who::list(text).map(Self)
    }
}

impl fmt::Display for Group {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&joined(&self.0, ","))
    }
}

/// A value for one mote or link, `TARGET=VALUE`, or for all of them, `VALUE`.
#[derive(Clone, Debug, PartialEq)]
pub struct For<Target, Value> {
    /// The one that it is for, unless it is for all.
    pub(crate) target: Option<Target>,
    /// The value.
    pub(crate) value: Value,
}

/// The battery of one mote, or of each.
pub type Battery = For<Who, Capacity>;

/// What a battery holds: `2500mAh`, or joules as in `10` or `10J`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Capacity {
    /// An energy.
    Joules(f64),
    /// A charge, at the mote's own voltage.
    MilliampHours(f64),
}

impl Capacity {
    pub(crate) fn joules(self, volts: f64) -> f64 {
        match self {
            Self::Joules(joules) => joules,
            Self::MilliampHours(charge) => charge * 3.6 * volts,
        }
    }
}

impl FromStr for Capacity {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (amount, unit) = super::time::split_unit(text);
        match (amount.parse(), &*unit.to_lowercase()) {
            (Ok(Number(joules)), "" | "j") => Ok(Self::Joules(joules)),
            (Ok(Number(joules)), "kj") => Ok(Self::Joules(1000.0 * joules)),
            (Ok(Number(charge)), "mah") => Ok(Self::MilliampHours(charge)),
            (Ok(Number(charge)), "ah") => Ok(Self::MilliampHours(1000.0 * charge)),
            _ => Err(format!("`{text}` is not a capacity such as 2500mAh, or a number of joules")),
        }
    }
}

impl fmt::Display for Capacity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Joules(joules) => joules.fmt(f),
            Self::MilliampHours(charge) => write!(f, "{charge}mAh"),
        }
    }
}

impl<Target: FromStr<Err = String>, Value: FromStr<Err = String>> FromStr for For<Target, Value> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Ok(match text.rsplit_once('=') {
            Some((target, value)) => Self { target: Some(target.parse()?), value: value.parse()? },
            None => Self { target: None, value: text.parse()? },
        })
    }
}

impl<Target: fmt::Display, Value: fmt::Display> fmt::Display for For<Target, Value> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.target.iter().try_for_each(|target| write!(f, "{target}="))?;
        self.value.fmt(f)
    }
}

/// Every mote crashes and reboots at random, with these mean times: `5min/20s`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Churn {
    /// The mean time that a mote stays up.
    pub(crate) up: Time,
    /// The mean time that it stays down.
    pub(crate) down: Time,
}

impl FromStr for Churn {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let wrong = || format!("`{text}` is not a mean time up and down, such as 5min/20s");
        let (up, down) = text.split_once('/').ok_or_else(wrong)?;
        let churn = Self { up: up.parse()?, down: down.parse()? };
        if churn.up.0 > 0 && churn.down.0 > 0 { Ok(churn) } else { Err(wrong()) }
    }
}

impl fmt::Display for Churn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.up, self.down)
    }
}
