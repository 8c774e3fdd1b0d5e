//! The attribute names that every format shares, and what they say about a mote or a link.

use super::values;
use crate::error::{Error, Result};
use crate::{Builder, Disk, LinkProperties};

/// In micrometres.
pub const METRE: u32 = 1_000_000;

/// An attribute or column that motenet understands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Label,
    Name,
    /// x, y or z as 0, 1 or 2, with the micrometres in its unit.
    Axis(usize, u32),
    Longitude,
    Latitude,
    Position,
    Noise,
    Gain,
    /// A gain with its sign turned.
    PathLoss,
    Loss {
        percent: bool,
    },
    /// The share of frames that arrive.
    Delivery {
        percent: bool,
    },
    /// With the microseconds in its unit, where the name gives one.
    Delay(Option<u32>),
    Weight,
    /// A weight by another name, which gives way to a real one.
    Value,
}

/// Calls `lookup` with a name in lower case and without punctuation, so that `Gain (dB)` is `gaindb`.
pub fn with_plain_name<T>(name: &str, lookup: impl FnOnce(&[u8]) -> Option<T>) -> Option<T> {
    let (mut plain, mut length) = ([0; 24], 0);
    for byte in name
        .bytes()
        .filter(|&byte| byte.is_ascii_alphanumeric() || byte == b'%' || !byte.is_ascii())
    {
        *plain.get_mut(length)? = byte.to_ascii_lowercase();
        length += 1;
    }
    lookup(&plain[..length])
}

impl Field {
    pub fn named(name: &str) -> Option<Self> {
        with_plain_name(name, |name| {
            Some(match name {
                b"label" => Self::Label,
                b"name" | b"hostname" | b"nodename" => Self::Name,
                b"longitude" | b"lon" | b"lng" | b"long" => Self::Longitude,
                b"latitude" | b"lat" => Self::Latitude,
                b"pos" | b"position" => Self::Position,
                b"noise" | b"noisefloor" | b"noisedbm" => Self::Noise,
                b"gain" | b"gaindb" | b"gaindbm" | b"rssi" | b"rssidbm" | b"meanrssi"
                | b"avgrssi" => Self::Gain,
                b"pathloss" | b"pathlossdb" | b"lossdb" => Self::PathLoss,
                b"loss" | b"packetloss" | b"lossrate" => Self::Loss { percent: false },
                b"loss%" | b"packetloss%" | b"lossrate%" | b"losspercent" => {
                    Self::Loss { percent: true }
                }
                b"prr" | b"pdr" => Self::Delivery { percent: false },
                b"prr%" | b"pdr%" => Self::Delivery { percent: true },
                b"weight" => Self::Weight,
                b"value" | b"cost" => Self::Value,
                _ => return Self::axis(name).or_else(|| Self::delay(name)),
            })
        })
    }

    /// `x`, `pos_x`, `X coordinate` or `x (cm)`.
    fn axis(name: &[u8]) -> Option<Self> {
        let prefixes = [&b"position"[..], b"pos", b"coord", b"loc", b""];
        let (letter, rest) =
            prefixes.iter().find_map(|prefix| name.strip_prefix(*prefix))?.split_first()?;
        let axis = b"xyz".iter().position(|axis| axis == letter)?;
        let words = [&b"position"[..], b"pos", b"coordinate", b"coord", b""];
        let unit = match words.iter().find_map(|word| rest.strip_prefix(*word))? {
            b"" | b"m" | b"meters" | b"metres" => METRE,
            b"mm" => METRE / 1000,
            b"cm" => METRE / 100,
            b"km" => METRE * 1000,
            b"ft" | b"feet" => 304_800,
            _ => return None,
        };
        Some(Self::Axis(axis, unit))
    }

    fn delay(name: &[u8]) -> Option<Self> {
        Some(match name.strip_prefix(b"delay").or(name.strip_prefix(b"latency"))? {
            b"" => Self::Delay(None),
            unit => Self::Delay(Some(values::time_unit(str::from_utf8(unit).ok()?)?)),
        })
    }

    /// What its value should look like.
    pub fn expectation(self) -> &'static str {
        match self {
            Self::Label | Self::Name => "a name",
            Self::Axis(..) | Self::Longitude | Self::Latitude => "a number as a coordinate",
            Self::Position => "two or three numbers as a position",
            Self::Noise => "a noise floor in dBm",
            Self::Gain => "a gain in dB",
            Self::PathLoss => "a path loss in dB",
            Self::Loss { .. } | Self::Delivery { .. } => "a share such as 0.05 or 5%",
            Self::Delay(_) => "a delay with its unit, such as 5ms or 1ms..10ms",
            Self::Weight | Self::Value => "a number as a weight",
        }
    }
}

/// What collects the attributes of one mote or link.
pub trait Attributes {
    /// Takes a value, or returns `None` if it makes no sense for the field.
    fn take(&mut self, field: Field, text: &str) -> Option<()>;

    /// For a table, whose columns mean what their header says.
    fn set(&mut self, field: Field, text: &str) -> Result<()> {
        let absent = ["", "-", "na", "n/a", "null", "none"]
            .iter()
            .any(|word| word.eq_ignore_ascii_case(text));
        match self.take(field, text) {
            None if !absent => Err(Error::expected(field.expectation(), text)),
            _ => Ok(()),
        }
    }

    /// For the graph formats, whose users may mean anything by a name such as `position`.
    fn offer(&mut self, field: Option<Field>, text: &str, builder: &mut Builder) {
        if let Some(field) = field
            && self.set(field, text.trim()).is_err()
        {
            builder.note(format!(
                "some attributes were ignored where motenet expects {}",
                field.expectation()
            ));
        }
    }
}

#[derive(Clone, Default)]
pub struct MoteAttributes {
    pub label: Option<String>,
    name: Option<String>,
    pub position: [Option<f64>; 3],
    longitude: Option<f64>,
    latitude: Option<f64>,
    noise: Option<f64>,
}

impl Attributes for MoteAttributes {
    fn take(&mut self, field: Field, text: &str) -> Option<()> {
        // igraph writes NaN for the places that a map leaves out.
        let degrees = || {
            values::number(text).map(|degrees| Some(degrees).filter(|degrees| !degrees.is_nan()))
        };
        match field {
            Field::Label | Field::Name if text.is_empty() => {}
            Field::Label => self.label = Some(text.to_owned()),
            Field::Name => self.name = Some(text.to_owned()),
            Field::Axis(axis, METRE) => self.position[axis] = Some(values::measure(text, &["m"])?),
            Field::Axis(axis, unit) => {
                self.position[axis] =
                    Some(values::number(text)? * f64::from(unit) / f64::from(METRE))
            }
            Field::Position => self.position = values::point(text)?.map(Some),
            Field::Longitude => self.longitude = degrees()?,
            Field::Latitude => self.latitude = degrees()?,
            Field::Noise => self.noise = Some(values::measure(text, &["dBm"])?),
            _ => {}
        }
        Some(())
    }
}

impl MoteAttributes {
    pub fn shown_name(&self) -> Option<&str> {
        self.label.as_deref().or(self.name.as_deref())
    }

    pub fn is_placed(&self) -> bool {
        matches!(self.position, [Some(_), Some(_), _])
            || (self.longitude.is_some() && self.latitude.is_some())
    }

    pub fn apply(&self, mote: u32, builder: &mut Builder) -> Result<()> {
        if let Some(name) = self.shown_name() {
            builder.label(mote, name);
        }
        let z = self.position[2].unwrap_or(0.0);
        if let [Some(x), Some(y), _] = self.position {
            builder.position(mote, [x, y, z])?;
        }
        if let (Some(longitude), Some(latitude)) = (self.longitude, self.latitude) {
            builder.geographic_position(mote, [longitude, latitude, z])?;
        }
        self.noise.map_or(Ok(()), |floor| builder.noise_floor(mote, floor))
    }
}

impl Attributes for LinkProperties {
    fn take(&mut self, field: Field, text: &str) -> Option<()> {
        let share = |percent: bool| {
            Some(values::share(text)? / if percent && !text.ends_with('%') { 100.0 } else { 1.0 })
        };
        match field {
            Field::Gain => self.gain = Some(values::measure(text, &["dB", "dBm"])?),
            Field::PathLoss => self.gain = Some(-values::measure(text, &["dB"])?.abs()),
            Field::Loss { percent } => self.loss = Some(share(percent)?),
            Field::Delivery { percent } => self.loss = Some(loss_of_delivery(share(percent)?)),
            Field::Delay(unit) => self.delay = Some(values::delay(text, unit)?),
            Field::Weight => self.weight = Some(values::number(text)?),
            Field::Value => {
                self.weight = self.weight.or(values::number(text).filter(|value| value.is_finite()))
            }
            _ => {}
        }
        Some(())
    }
}

/// Rounded, so that a delivery of 0.9 is a loss of 0.1 and not 0.09999999999999998.
pub fn loss_of_delivery(delivery: f64) -> f64 {
    ((1.0 - delivery) * 1e12).round() / 1e12
}

/// Takes an attribute of a whole graph. The only one with a meaning is the disk that `--to` writes.
pub fn graph_attribute(name: &str, text: &str, builder: &mut Builder) -> Result<()> {
    if name != "motenet_disk" {
        return Ok(());
    }
    match text.split_whitespace().map(values::number).collect::<Option<Vec<_>>>().as_deref() {
        Some(&[range, interference_range, success_tx, success_rx]) => {
            builder.disk(Disk { range, interference_range, success_tx, success_rx })
        }
        _ => Err(Error::expected("two ranges and two success ratios", text)),
    }
}
