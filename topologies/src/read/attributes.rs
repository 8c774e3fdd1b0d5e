//! The attribute names that every format shares, and what they say about a mote or a link.

use hashbrown::HashMap;

use super::values;
use crate::builder::check_share;
use crate::error::{Error, Result};
use crate::links::loss_of_delivery;
use crate::{Builder, Direction, Disk, LinkProperties};

/// In micrometres.
pub(crate) const METRE: u32 = 1_000_000;

/// An attribute or column that motenet understands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Field {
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
    /// The share that arrive on the way back.
    ReturnDelivery,
    /// With the microseconds in its unit, where the name gives one.
    Delay(Option<u32>),
    Weight,
    /// A weight by another name, which gives way to a real one.
    Value,
}

/// Calls `lookup` with a name in lower case and without punctuation, so that `Gain (dB)` is `gaindb`.
pub(crate) fn with_plain_name<T>(name: &str, lookup: fn(&str) -> Option<T>) -> Option<T> {
    let (mut plain, mut length) = ([0; 32], 0);
    for byte in name.bytes() {
        if byte.is_ascii_alphanumeric() || byte == b'%' || !byte.is_ascii() {
            *plain.get_mut(length)? = byte.to_ascii_lowercase();
            length += 1;
        }
    }
    lookup(str::from_utf8(&plain[..length]).ok()?)
}

/// The name without the first of these prefixes that it has.
#[inline]
pub(crate) fn without_prefix<'a>(name: &'a str, prefixes: &[&str]) -> Option<&'a str> {
    prefixes.iter().find_map(|prefix| name.strip_prefix(prefix))
}

#[inline]
pub(crate) fn without_suffix<'a>(name: &'a str, suffixes: &[&str]) -> Option<&'a str> {
    suffixes.iter().find_map(|suffix| name.strip_suffix(suffix))
}

impl Field {
    pub(crate) fn named(name: &str) -> Option<Self> {
        with_plain_name(name, |name| {
            Some(match name {
                "label" => Self::Label,
                "name" | "hostname" | "nodename" => Self::Name,
                "longitude" | "lon" | "lng" | "long" => Self::Longitude,
                "latitude" | "lat" => Self::Latitude,
                "pos" | "position" => Self::Position,
                "noise" | "noisefloor" | "noisedbm" => Self::Noise,
                "sourcetq" => Self::Delivery { percent: false },
                "targettq" => Self::ReturnDelivery,
                "weight" => Self::Weight,
                "value" | "cost" => Self::Value,
                _ => Self::axis(name)
                    .or_else(|| Self::quality(name))
                    .or_else(|| Self::delay(name))?,
            })
        })
    }

    /// `rssi`, `mean_rssi (dBm)`, `PDR_avg` or `loss %`.
    fn quality(name: &str) -> Option<Self> {
        const AVERAGES: [&str; 4] = ["mean", "avg", "average", "median"];
        let (percent, decibels) =
            (without_suffix(name, &["%", "percent", "pct"]), without_suffix(name, &["dbm", "db"]));
        let name = percent.or(decibels).unwrap_or(name);
        let name = AVERAGES
            .iter()
            .find_map(|word| name.strip_prefix(word).or(name.strip_suffix(word)))
            .unwrap_or(name);
        let percent = percent.is_some();
        Some(match without_prefix(name, &["packet", "link"]).unwrap_or(name) {
            "gain" | "rssi" | "rss" | "signalstrength" if !percent => Self::Gain,
            "pathloss" => Self::PathLoss,
            "loss" if decibels.is_some() => Self::PathLoss,
            "loss" | "lossrate" | "lossratio" | "lossprobability" | "errorrate" => {
                Self::Loss { percent }
            }
            "prr"
            | "pdr"
            | "probability"
            | "prob"
            | "delivery"
            | "deliveryratio"
            | "deliveryrate"
            | "deliveryprobability"
            | "receptionratio"
            | "receptionrate"
            | "successratio"
            | "successrate" => Self::Delivery { percent },
            _ => return None,
        })
    }

    pub(crate) fn is_of_motes(self) -> bool {
        use Field::*;
        matches!(self, Label | Name | Axis(..) | Longitude | Latitude | Position | Noise)
    }

    /// `x`, `pos_x`, `X coordinate` or `x (cm)`.
    fn axis(name: &str) -> Option<Self> {
        let name = without_prefix(name, &["position", "pos", "coord", "loc"]).unwrap_or(name);
        let axis = b"xyz".iter().position(|letter| name.as_bytes().first() == Some(letter))?;
        let unit =
            match without_prefix(&name[1..], &["position", "pos", "coordinate", "coord", ""])? {
                "" | "m" | "meters" | "metres" => METRE,
                "mm" => METRE / 1000,
                "cm" => METRE / 100,
                "km" => METRE * 1000,
                "ft" | "feet" => 304_800,
                _ => return None,
            };
        Some(Self::Axis(axis, unit))
    }

    fn delay(name: &str) -> Option<Self> {
        Some(match without_prefix(name, &["delay", "latency"])? {
            "" => Self::Delay(None),
            unit => Self::Delay(Some(values::time_unit(unit)?)),
        })
    }

    /// What its value should look like.
    fn expectation(self) -> &'static str {
        match self {
            Self::Label | Self::Name => "a name",
            Self::Axis(..) | Self::Longitude | Self::Latitude => "a number as a coordinate",
            Self::Position => "two or three numbers as a position",
            Self::Noise => "a noise floor in dBm",
            Self::Gain => "a gain in dB",
            Self::PathLoss => "a path loss in dB",
            Self::Loss { .. } | Self::Delivery { .. } | Self::ReturnDelivery => {
                "a share such as 0.05 or 5%"
            }
            Self::Delay(_) => "a delay with its unit, such as 5ms or 1ms..10ms",
            Self::Weight | Self::Value => "a number as a weight",
        }
    }
}

/// What collects the attributes of one mote or link.
pub(crate) trait Attributes {
    /// Whether these are a mote's attributes, and not a link's.
    fn are_of_mote(&self) -> bool;

    /// Takes a value, or returns `None` if it makes no sense for the field.
    fn take(&mut self, field: Field, text: &str) -> Option<()>;

    /// For a table, whose columns mean what their header says.
    fn set(&mut self, field: Field, text: &str) -> Result<()> {
        match self.take(field, text) {
            None if !values::is_absent(text) => Err(Error::expected(field.expectation(), text)),
            _ => Ok(()),
        }
    }

    /// For the graph formats, whose users may mean anything by a name such as `position`.
    fn offer(&mut self, name: &str, text: &str, builder: &mut Builder) {
        self.offer_as(name, Field::named(name), text, builder);
    }

    /// As [`Self::offer`], where the name's meaning is known already.
    fn offer_as(&mut self, name: &str, field: Option<Field>, text: &str, builder: &mut Builder) {
        let text = text.trim();
        match field {
            _ if text.is_empty() => {}
            Some(field) if field.is_of_motes() != self.are_of_mote() => {
                builder.unused_with(name, if self.are_of_mote() { "of motes" } else { "of links" })
            }
            Some(field) if self.set(field, text).is_err() => {
                builder.unused_with(name, &format!("where it is not {}", field.expectation()))
            }
            // A link's own id says nothing about the network.
            None if !matches!(name, "id" | "key" | "index") => builder.unused(name),
            _ => {}
        }
    }
}

/// The attributes that an XML file declares: by id, the name and what it means if anything.
#[derive(Default)]
pub(crate) struct Declarations(HashMap<String, (String, Option<Field>)>);

impl Declarations {
    pub(crate) fn add(&mut self, id: &str, name: &str) {
        self.0.insert(id.into(), (name.into(), Field::named(name)));
    }

    /// Hand-written files often use a name as an id without declaring it.
    pub(crate) fn offer(
        &self,
        id: &str,
        text: &str,
        to: &mut dyn Attributes,
        builder: &mut Builder,
    ) {
        match self.0.get(id) {
            Some((name, field)) => to.offer_as(name, *field, text, builder),
            None => to.offer(id, text, builder),
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct MoteAttributes {
    pub(crate) label: Option<String>,
    name: Option<String>,
    pub(crate) position: [Option<f64>; 3],
    longitude: Option<f64>,
    latitude: Option<f64>,
    noise: Option<f64>,
}

impl Attributes for MoteAttributes {
    fn are_of_mote(&self) -> bool {
        true
    }

    fn take(&mut self, field: Field, text: &str) -> Option<()> {
        // igraph writes NaN for the places that a map leaves out.
        let degrees = || values::number(text).map(|value| (!value.is_nan()).then_some(value));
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
    pub(crate) fn shown_name(&self) -> Option<&str> {
        self.label.as_deref().or(self.name.as_deref())
    }

    pub(crate) fn is_placed(&self) -> bool {
        matches!(self.position, [Some(_), Some(_), _])
            || (self.longitude.is_some() && self.latitude.is_some())
    }

    /// Whether it has neither coordinate, as a receiver's log has before its first fix.
    pub(crate) fn is_nowhere(&self) -> bool {
        self.position[0].or(self.position[1]).or(self.longitude).or(self.latitude).is_none()
    }

    pub(crate) fn degrees(&self) -> [Option<f64>; 2] {
        [self.longitude, self.latitude]
    }

    pub(crate) fn apply(&self, mote: u32, builder: &mut Builder) -> Result<()> {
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

#[derive(Clone, Copy, Default)]
pub(crate) struct LinkAttributes {
    pub(crate) properties: LinkProperties,
    /// As written, so that a refusal can quote it.
    delivery: Option<f64>,
    return_delivery: Option<f64>,
}

impl Attributes for LinkAttributes {
    fn are_of_mote(&self) -> bool {
        false
    }

    fn take(&mut self, field: Field, text: &str) -> Option<()> {
        let share = |percent: bool| {
            Some(values::share(text)? / if percent && !text.ends_with('%') { 100.0 } else { 1.0 })
        };
        let link = &mut self.properties;
        match field {
            Field::Gain => link.gain = Some(values::measure(text, &["dB", "dBm"])?),
            Field::PathLoss => link.gain = Some(-values::measure(text, &["dB"])?.abs()),
            Field::Loss { percent } => (link.loss, self.delivery) = (Some(share(percent)?), None),
            Field::Delivery { percent } => self.delivery = Some(share(percent)?),
            Field::ReturnDelivery => self.return_delivery = Some(share(false)?),
            Field::Delay(unit) => link.delay = Some(values::delay(text, unit)?),
            Field::Weight => link.weight = Some(values::number(text)?),
            Field::Value => {
                link.weight = link.weight.or(values::number(text).filter(|value| value.is_finite()))
            }
            _ => {}
        }
        Some(())
    }
}

impl LinkAttributes {
    /// Whether it has a gain, a loss or a delivery.
    pub(crate) fn has_quality(&self) -> bool {
        self.properties.gain.or(self.properties.loss).or(self.delivery).is_some()
    }

    /// Adds the link, as two directions if each has a delivery of its own.
    #[inline]
    pub(crate) fn add(
        self,
        from: u32,
        to: u32,
        direction: Direction,
        builder: &mut Builder,
    ) -> Result<()> {
        let with = |delivery: Option<f64>| {
            check_share("delivery", delivery)?;
            Ok(LinkProperties {
                loss: delivery.map(loss_of_delivery).or(self.properties.loss),
                ..self.properties
            })
        };
        if self.return_delivery.is_none() {
            return builder.link(from, to, direction, with(self.delivery)?);
        }
        builder.link(from, to, Direction::OneWay, with(self.delivery)?)?;
        builder.link(to, from, Direction::OneWay, with(self.return_delivery)?)
    }
}

/// Takes an attribute of a whole graph. The only one with a meaning is the disk that `--to` writes.
pub(crate) fn graph_attribute(name: &str, text: &str, builder: &mut Builder) -> Result<()> {
    if name != "motenet_disk" {
        return Ok(());
    }
    match text.split_whitespace().map(values::number).collect::<Option<Vec<_>>>().as_deref() {
        Some(&[range, interference_range, success_tx, success_rx]) => builder.disk(Disk {
            interference_range,
            success_tx,
            success_rx,
            ..Disk::with_range(range)
        }),
        _ => Err(Error::expected("two ranges and two success ratios", text)),
    }
}
