//! The scenario's settings for media: their values, their defaults, and which medium takes which.

use std::fmt;
use std::str::FromStr;

use motenet_components::model::Description;
use motenet_components::net::MacKind;
use motenet_components::net::frame::BROADCAST_PAN;
use motenet_components::prelude::{Micros, Profile, RadioSettings};
use motenet_radio_models::{Chip, Noise, NoiseFile, PathLoss, phy};
use motenet_topologies::Topology;

use crate::error::refuse;
use crate::scenario::settings::{choices, settings};
use crate::scenario::{Number, Probability, Scenario, Time};
use crate::{Error, suggestion};

settings! {
    /// The settings that choose and tune a medium.
    pub struct MediumSettings {
        "Medium":
        /// links, disk (a radio with a range) or sinr (a radio with gains and noise) [default: links; sinr with --survey]
        pub medium: Option<MediumKind> as "MEDIUM",
        /// The share of frames lost on links that have no loss of their own [default: 0]
        pub loss: Option<Probability> as "SHARE",
        /// links: bursts of loss, by their mean length and gap, as in 200ms/2s or 80%@200ms/2s
        pub bursts: Option<Bursts> as "[LOSS@]LENGTH/GAP",
        /// links: the share of frames that arrive twice [default: 0]
        pub duplicate: Option<Probability> as "SHARE",
        /// disk, sinr: cc2420, ideal or nrf52840 [default: cc2420]
        pub radio: Option<Chip> as "CHIP",
        /// disk, sinr: a file with the currents that your own mote draws [default: those of --radio]
        pub currents: Option<String> as "FILE",
        /// disk, sinr: csma (radios always listen) or lpl (low-power listening) [default: csma]
        pub mac: Option<MacName> as "MAC",
        /// lpl: the time between a radio's samples of the channel [default: 125ms]
        pub wake: Option<Time> as "TIME",
        /// disk, sinr or a trace: the channel that radios boot on, 11 to 26 [default: 26, or a trace's lowest]
        pub channel: Option<u8> as "N",
        /// disk, sinr: the network's PAN id, as in 0x1a2b [default: 0x0022; `provision` draws one]
        pub pan: Option<Pan> as "ID",
        /// disk, sinr: encrypt and authenticate frames, with a key from the seed [default: false; true in `provision`]
        pub secure: Option<bool> as "BOOL",
        /// disk: how far a frame disturbs others [default: the file's own, else the range]
        pub interference_range: Option<Number> as "METRES",
        /// sinr: a level, or a file with a reading for each millisecond [default: the topology's own, else -98]
        pub noise: Option<NoiseSource> as "DBM|FILE",
        /// sinr: the power that radios send at [default: 0]
        pub power: Option<i8> as "DBM",
        /// sinr: make every link weaker by so many whole decibels [default: 0]
        pub attenuation: Option<u8> as "DB",
        /// sinr: the standard deviation of each link's gain over time [default: 0]
        pub fading: Option<Number> as "DB",
        /// sinr, from positions: links measured among some of them, to which the terms below are fitted unless given
        pub survey: Option<String> as "FILE",
        /// sinr, from positions: the loss over the first metre [default: 55]
        pub path_loss: Option<Number> as "DB",
        /// sinr, from positions: the power of distance by which signals fade [default: 3]
        pub path_exponent: Option<Number> as "N",
        /// sinr, from positions: the standard deviation of each pair's gain [default: 3]
        pub shadowing: Option<Number> as "DB",
        /// sinr, from positions: the standard deviation of each mote's output power [default: 2.45]
        pub variation: Option<Number> as "DB",
    }
}

choices! {
    /// What carries messages between motes.
    pub enum MediumKind as "medium" {
        /// Each link is a wire of its own.
        Links = "links",
        /// A radio with a fixed range.
        Disk = "disk",
        /// A radio with gains, noise and interference.
        Sinr = "sinr",
    }
}

impl MediumKind {
    /// Whether a scenario on this medium may have the setting `key`.
    pub fn takes(self, key: &str) -> bool {
        match key {
            "delay" | "reorder" | "bursts" | "duplicate" => self == Self::Links,
            "radio" | "currents" | "mac" | "wake" | "pan" | "secure" => self != Self::Links,
            "interference-range" => self == Self::Disk,
            "noise" | "fading" | "power" | "attenuation" | "set-gain" | "survey" => {
                self == Self::Sinr
            }
            "path-loss" | "path-exponent" | "shadowing" | "variation" => self == Self::Sinr,
            _ => true,
        }
    }
}

/// A MAC, as `--mac` takes it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MacName(pub MacKind);

impl FromStr for MacName {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let all = MacKind::ALL.iter().copied();
        let known = all.clone().find(|mac| mac.name().eq_ignore_ascii_case(text.trim()));
        known.map(Self).ok_or_else(|| {
            format!("`{text}` is no MAC; {}", suggestion(text, all.map(MacKind::name)))
        })
    }
}

impl fmt::Display for MacName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.0.name())
    }
}

/// The id of a personal area network, in hexadecimal after `0x` or else in decimal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pan(pub u16);

impl FromStr for Pan {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let digits = text.trim().to_lowercase();
        let id = match digits.strip_prefix("0x") {
            Some(hexadecimal) => u16::from_str_radix(hexadecimal, 16),
            None => digits.parse(),
        };
        let id = id.ok().filter(|&id| id != BROADCAST_PAN).map(Self);
        id.ok_or_else(|| format!("`{text}` is no PAN id; they run from 0x0000 to 0xfffe"))
    }
}

impl fmt::Display for Pan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#06x}", self.0)
    }
}

/// Bursts of loss, by their mean length and the mean gap between them: `200ms/2s`, or
/// `0.8@200ms/2s` if they lose less than everything.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bursts(pub motenet_radio_models::Bursts);

impl FromStr for Bursts {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let wrong = || format!("`{text}` is not a mean length and gap above 0, such as 200ms/2s");
        let (loss, times) = text.split_once('@').unwrap_or(("1", text));
        let (length, gap) = times.split_once('/').ok_or_else(wrong)?;
        let (Probability(loss), Time(length), Time(gap)) =
            (loss.parse()?, length.parse()?, gap.parse()?);
        let bursts = motenet_radio_models::Bursts { length, gap, loss };
        if length > 0 && gap > 0 { Ok(Self(bursts)) } else { Err(wrong()) }
    }
}

impl fmt::Display for Bursts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.loss < 1.0 {
            write!(f, "{}@", self.0.loss)?;
        }
        write!(f, "{}/{}", Time(self.0.length), Time(self.0.gap))
    }
}

/// A constant level in dBm, or a file of readings.
#[derive(Clone, Debug, PartialEq)]
pub enum NoiseSource {
    /// In dBm.
    Level(f64),
    /// A trace.
    File(NoiseFile),
}

impl FromStr for NoiseSource {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = text.trim().to_lowercase().replace('\u{2212}', "-");
        match number.trim_end_matches("dbm").trim().parse() {
            Ok(level) if Noise::LEVELS.contains(&level) => Ok(Self::Level(level)),
            Ok(_) => Err(format!("`{text}` is not a noise level in dBm, from -200 to 0")),
            Err(_) => Ok(Self::File(NoiseFile::new(text))),
        }
    }
}

impl fmt::Display for NoiseSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Level(level) => level.fmt(f),
            Self::File(file) => file.fmt(f),
        }
    }
}

impl MediumSettings {
    /// The medium that they choose.
    pub fn kind(&self) -> MediumKind {
        self.medium.or(self.survey.as_ref().map(|_| MediumKind::Sinr)).unwrap_or_default()
    }

    /// The loss of links that have none of their own.
    pub fn loss(&self) -> f64 {
        self.loss.unwrap_or_default().0
    }

    pub(crate) fn bursts(&self) -> Option<motenet_radio_models::Bursts> {
        self.bursts.map(|bursts| bursts.0)
    }

    /// The standard deviation of fading in dB, if there is any.
    pub(crate) fn fading(&self) -> Option<f64> {
        self.fading.map(|fading| fading.0).filter(|&sigma| sigma > 0.0)
    }

    pub(crate) fn chip(&self) -> Chip {
        self.radio.unwrap_or_default()
    }

    /// What radios send at when they boot, in dBm.
    pub(crate) fn power(&self) -> i8 {
        self.chip().nearest_power(self.power.unwrap_or(0))
    }

    /// The dB by which every link is weakened.
    pub(crate) fn attenuation(&self) -> i8 {
        self.attenuation.map_or(0, |it| it.try_into().unwrap_or(i8::MAX))
    }

    /// The dB by which signals are stronger than their links' gains.
    pub(crate) fn strength(&self) -> i8 {
        self.power().saturating_sub(self.attenuation())
    }

    /// The time between a sleeping radio's samples of the channel; 0 where radios always listen.
    pub(crate) fn wake(&self) -> Micros {
        if self.mac().sleeps() { self.wake.unwrap_or(Time::millis(125)).0 } else { 0 }
    }

    /// The MAC that runs on a radio.
    pub fn mac(&self) -> MacKind {
        self.mac.unwrap_or_default().0
    }

    /// Whether frames are secured.
    pub fn is_secured(&self) -> bool {
        self.secure == Some(true)
    }

    /// What they tell every mote.
    pub(crate) fn profile(&self) -> Profile {
        let radio = RadioSettings {
            pan: self.pan.map_or(RadioSettings::DEFAULT.pan, |pan| pan.0),
            channel: self.channel.unwrap_or(RadioSettings::DEFAULT.channel),
            power: self.power(),
        };
        let is_secured = self.is_secured();
        Profile {
            mac: self.mac(),
            wake: self.wake() as u32,
            radio,
            is_secured,
            ..Profile::default()
        }
    }

    /// The stack that runs on a radio.
    pub(crate) fn stack(&self) -> Option<&'static Description> {
        (self.kind() != MediumKind::Links).then_some(self.mac().stack())
    }

    /// Whether it is the medium `links`, and each frame arrives exactly once.
    pub(crate) fn loses_nothing(&self, topology: &Topology) -> bool {
        let own_losses =
            || topology.links().filter(|link| link.usable).filter_map(|link| link.properties.loss);
        self.kind() == MediumKind::Links
            && self.loss() == 0.0
            && self.bursts.is_none()
            && self.duplicate.unwrap_or_default().0 == 0.0
            && !(topology.has_losses() && own_losses().any(|loss| loss > 0.0))
    }

    /// The terms of the path-loss model by their keys, each with its value if it is set.
    pub(crate) fn path_loss_terms(&self) -> [(&'static str, Option<f64>); 4] {
        let terms = [
            ("path-loss", self.path_loss),
            ("path-exponent", self.path_exponent),
            ("shadowing", self.shadowing),
            ("variation", self.variation),
        ];
        terms.map(|(key, term)| (key, term.map(|term| term.0)))
    }

    /// The path-loss model, if any of its terms is set.
    pub(crate) fn path_loss_model(&self) -> Option<PathLoss> {
        let terms = self.path_loss_terms().map(|(_, term)| term);
        let ([path_loss, exponent, shadowing, variation], usual) = (terms, PathLoss::default());
        terms.iter().any(Option::is_some).then(|| PathLoss {
            at_one_metre: path_loss.unwrap_or(usual.at_one_metre),
            exponent: exponent.unwrap_or(usual.exponent),
            shadowing: shadowing.unwrap_or(usual.shadowing),
            variation: variation.unwrap_or(usual.variation),
        })
    }

    /// Refuses settings that the medium would ignore, and values outside what it can model.
    pub(crate) fn check(&self, scenario: &Scenario) -> Result<(), Error> {
        let medium = self.kind();
        if let Some((key, _)) = scenario.entries().iter().find(|(key, _)| !medium.takes(key)) {
            let takers = MediumKind::ALL.iter().filter(|kind| kind.takes(key));
            let takers = crate::scenario::joined(takers, " or ");
            refuse!(
                Setting,
                "--{key} means nothing on the medium `{medium}`; it needs --medium {takers}"
            );
        }
        if self.wake.is_some() && !self.mac().sleeps() {
            refuse!(Setting, "--wake means nothing where radios always listen; it needs --mac lpl");
        } else if let Some(wake) = self.wake.filter(|wake| !(10_000..=10_000_000).contains(&wake.0))
        {
            refuse!(Setting, "--wake {wake}: it must lie from 10ms to 10s");
        }
        if let Some(channel) = self.channel.filter(|channel| !phy::CHANNELS.contains(channel)) {
            refuse!(Setting, "--channel {channel}: it must lie from 11 to 26");
        }
        let powers = self.chip().power_range();
        if let Some(power) = self.power.filter(|power| !powers.contains(power)) {
            let (chip, least, most) = (self.chip(), powers.start(), powers.end());
            refuse!(Setting, "--power {power}: the {chip} radio sends at {least} to {most} dBm");
        }
        for (key, value, least, most) in [
            ("path-loss", self.path_loss, 0.0, 200.0),
            ("path-exponent", self.path_exponent, 1.0, 10.0),
            ("shadowing", self.shadowing, 0.0, 30.0),
            ("attenuation", self.attenuation.map(|it| Number(it.into())), 0.0, 60.0),
            ("fading", self.fading, 0.0, 30.0),
            ("variation", self.variation, 0.0, 30.0),
            ("interference-range", self.interference_range, 0.0, 1e9),
        ] {
            if let Some(Number(value)) = value.filter(|value| !(least..=most).contains(&value.0)) {
                refuse!(Setting, "--{key} {value}: it must lie from {least} to {most}");
            }
        }
        Ok(())
    }
}

impl Scenario {
    /// Puts it on another medium, without the settings that mean nothing there.
    #[doc(hidden)]
    pub fn move_to(&mut self, medium: MediumKind) {
        self.medium.medium = Some(medium);
        for (key, _) in self.entries().into_iter().filter(|(key, _)| !medium.takes(key)) {
            self.set(&key, "").expect("every setting can be unset");
        }
    }
}
