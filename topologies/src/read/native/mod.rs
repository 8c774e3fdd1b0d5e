//! motenet's own format, in TOML.

mod batches;

use batches::Batches;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue, Deserializer, ValueDeserializer};

use super::attributes::{Attributes, Field, LinkAttributes};
use crate::error::{Error, Result, offset_in};
use crate::links::Repeats;
use crate::{Builder, Direction, Disk, LinkProperties};

pub(crate) const FORMAT_KEY: &str = "topology_format";
pub(crate) const FORMAT_VERSION: u32 = 1;

/// Whether a TOML file is a topology, and not a scenario or a sweep.
pub fn is_topology_toml(text: &str) -> bool {
    version(text).is_some()
}

/// Found without parsing, so that a later format is refused for its version and not for its new keys.
fn version(text: &str) -> Option<&str> {
    text.lines().find_map(|line| {
        let (key, value) = line.split_once('=')?;
        (key.trim_matches([' ', '\t', '"', '\'', '\u{feff}']) == FORMAT_KEY)
            .then(|| value.split('#').next())?
    })
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    topology_format: u32,
    disk: Option<DiskTable>,
    #[serde(default)]
    motes: Vec<Mote>,
    #[serde(default)]
    links: Vec<Link>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct DiskTable {
    range: f64,
    interference_range: Option<f64>,
    success_tx: Option<f64>,
    success_rx: Option<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Mote {
    id: Id,
    name: Option<String>,
    x: Option<f64>,
    y: Option<f64>,
    z: Option<f64>,
    longitude: Option<f64>,
    latitude: Option<f64>,
    noise: Option<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Link {
    from: Id,
    to: Id,
    #[serde(default)]
    one_way: bool,
    gain: Option<f64>,
    loss: Option<f64>,
    delay: Option<String>,
    weight: Option<f64>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected an id: a whole number or a string")]
enum Id {
    Number(u64),
    Text(String),
}

impl Id {
    fn key(self) -> String {
        match self {
            Self::Number(number) => number.to_string(),
            Self::Text(text) => text,
        }
    }
}

pub(crate) fn read(text: &str, builder: &mut Builder) -> Result<()> {
    let unknown_version = |found: &str| {
        Error::new(format!(
            "this release reads {FORMAT_KEY} {FORMAT_VERSION}, and the file has {found}"
        ))
        .advise("a later format needs a later motenet")
    };
    match version(text) {
        None => {
            let cause =
                format!("expected `{FORMAT_KEY} = {FORMAT_VERSION}` at the top of a topology");
            return Err(Error::new(cause).on_line(1));
        }
        Some(found) if found.trim().parse().is_ok_and(|found: u32| found != FORMAT_VERSION) => {
            return Err(unknown_version(found.trim()).at_part(text, found));
        }
        Some(_) => {}
    }
    builder.links.repeats = Repeats::Last;
    let Batches { rest, motes, links } = Batches::of(text);
    let tree = DeTable::parse(&rest).map_err(|error| located(&error, &rest, 0))?;
    // Positions in the file come from the parsed tree, since `Spanned` fields take far longer to compile.
    let value = |key| tree.get_ref().get(key);
    let [format_start, disk_start] =
        [FORMAT_KEY, "disk"].map(|key| value(key).map_or(0, |value| value.span().start));
    let [mote_starts, link_starts] = ["motes", "links"]
        .map(|key| value(key).map_or(Vec::new(), |list| starts(list.get_ref(), 0)));
    let file =
        File::deserialize(Deserializer::from(tree)).map_err(|error| located(&error, &rest, 0))?;
    if file.topology_format != FORMAT_VERSION {
        return Err(unknown_version(&file.topology_format.to_string()).at(&rest, format_start));
    }
    if let Some(disk) = file.disk {
        let disk = Disk {
            interference_range: disk.interference_range.unwrap_or(disk.range),
            success_tx: disk.success_tx.unwrap_or(1.0),
            success_rx: disk.success_rx.unwrap_or(1.0),
            ..Disk::with_range(disk.range)
        };
        builder.disk(disk).map_err(|error| error.at(&rest, disk_start))?;
    }
    add_each(&rest, file.motes, &mote_starts, &mut |mote| add_mote(mote, builder))?;
    add_batches(text, &motes, &mut |mote| add_mote(mote, builder))?;
    let lists_motes = builder.mote_count() > 0;
    add_each(&rest, file.links, &link_starts, &mut |link| add_link(link, lists_motes, builder))?;
    add_batches(text, &links, &mut |link| add_link(link, lists_motes, builder))
}

/// Blames the line of an error whose span counts from `origin` in `text`.
fn located(error: &toml::de::Error, text: &str, origin: usize) -> Error {
    Error::new(error.message()).at(text, origin + error.span().unwrap_or_default().start)
}

/// Where the items of a list start, if their spans count from `origin`.
fn starts(list: &DeValue, origin: usize) -> Vec<usize> {
    let items = list.as_array().map_or(&[][..], |items| items);
    items.iter().map(|item| origin + item.span().start).collect()
}

type Add<'a, T> = &'a mut dyn FnMut(T) -> Result<()>;

fn add_each<T>(text: &str, items: Vec<T>, starts: &[usize], add: Add<T>) -> Result<()> {
    for (item, &start) in items.into_iter().zip(starts) {
        add(item).map_err(|error| error.at(text, start))?;
    }
    Ok(())
}

fn add_batches<T: DeserializeOwned>(text: &str, batches: &[&str], add: Add<T>) -> Result<()> {
    for batch in batches {
        // The bracket stands where the byte before the batch does.
        let (list, origin) = (format!("[{batch}]"), offset_in(text, batch) - 1);
        let blame = |error| located(&error, text, origin);
        let list = DeValue::parse(&list).map_err(blame)?;
        let starts = starts(list.get_ref(), origin);
        let items = Vec::deserialize(ValueDeserializer::from(list)).map_err(blame)?;
        add_each(text, items, &starts, add)?;
    }
    Ok(())
}

fn add_mote(entry: Mote, builder: &mut Builder) -> Result<()> {
    let mote = builder.new_mote(&entry.id.key())?;
    builder.label(mote, &entry.name.unwrap_or_default());
    let z = entry.z.unwrap_or(0.0);
    match [entry.x, entry.y, entry.longitude, entry.latitude] {
        [Some(x), Some(y), None, None] => builder.position(mote, [x, y, z])?,
        [None, None, Some(longitude), Some(latitude)] => {
            builder.geographic_position(mote, [longitude, latitude, z])?
        }
        [None, None, None, None] if entry.z.is_none() => {}
        _ => return Err(Error::new("expected either x and y, or longitude and latitude")),
    }
    entry.noise.map_or(Ok(()), |floor| builder.noise_floor(mote, floor))
}

fn add_link(link: Link, lists_motes: bool, builder: &mut Builder) -> Result<()> {
    let [from, to] = [link.from.key(), link.to.key()].map(|key| match builder.find(&key) {
        None if lists_motes => Err(Error::expected("the id of one of the `motes`", &key)),
        _ => builder.mote(&key),
    });
    let mut timed = LinkAttributes::default();
    timed.set(Field::Delay(None), &link.delay.unwrap_or_default())?;
    let Link { gain, loss, weight, one_way, .. } = link;
    let properties = LinkProperties { gain, loss, weight, ..timed.properties };
    builder.link(from?, to?, Direction::one_way_if(one_way), properties)
}
