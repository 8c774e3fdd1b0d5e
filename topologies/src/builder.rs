//! Collects motes and links as a file lists them, and works out what they mean.

use crate::error::{Error, Result};
use crate::limits::{MAX_LINKS, MAX_MAGNITUDE, MAX_MOTES};
use crate::links::Column;
use crate::listing::Listing;
use crate::load::Findings;
use crate::names::Interner;
use crate::read::{shortened, words};
use crate::topology::Motes;
use crate::{Disk, LinkProperties, LoadOptions, Topology, space};

/// Which ways a link carries messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// From its first mote to its second.
    OneWay,
    /// Both ways alike.
    TwoWay,
}

impl Direction {
    pub(crate) fn one_way_if(directed: bool) -> Self {
        if directed { Self::OneWay } else { Self::TwoWay }
    }
}

/// Makes a [`Topology`] from named motes and their links.
///
/// ```
/// use motenet_topologies::{Builder, Direction, LinkProperties, LoadOptions};
///
/// let mut builder = Builder::default();
/// let (sink, leaf) = (builder.mote("sink")?, builder.mote("leaf")?);
/// builder.link(leaf, sink, Direction::OneWay, LinkProperties { gain: Some(-70.0), ..Default::default() })?;
/// assert_eq!(builder.finish(&LoadOptions::default())?.one_way_links(), 1);
/// # Ok::<(), motenet_topologies::Error>(())
/// ```
#[derive(Default)]
pub struct Builder {
    keys: Interner,
    motes: Motes,
    pub(crate) links: Listing,
    pub(crate) findings: Findings,
    disk: Option<Disk>,
    longitudes_latitudes: Column<[f64; 3]>,
    unnamed: bool,
    notes: Vec<String>,
    /// The names of columns and attributes that mean nothing here.
    unused: Interner,
}

impl Builder {
    /// The number of the mote with this key, which is added if it is new.
    #[inline]
    pub fn mote(&mut self, key: &str) -> Result<u32> {
        self.keys.find(key).map_or_else(|| self.add_mote(key), Ok)
    }

    fn add_mote(&mut self, key: &str) -> Result<u32> {
        if self.mote_count() == MAX_MOTES {
            return Err(Error::limit(format!("more than {MAX_MOTES} motes, which is the limit")));
        }
        // Two names that differ only in their unreadable bytes would become one mote.
        if key.contains(char::REPLACEMENT_CHARACTER) {
            return Err(
                Error::expected("a name in UTF-8 or UTF-16", key).advise("save the file as UTF-8")
            );
        }
        if key.contains(|c| is_unprintable(c) && !matches!(c, '\t' | '\n' | '\r')) {
            return Err(Error::expected("a name without control characters", key));
        }
        Ok(self.keys.add(key))
    }

    /// Adds a mote that the file must not have listed before.
    pub(crate) fn new_mote(&mut self, key: &str) -> Result<u32> {
        match self.find(key) {
            Some(_) => Err(Error::expected("an id that no earlier mote has", key)),
            None => self.add_mote(key),
        }
    }

    /// A mote that the file must have listed before. `what` describes its key, for the error.
    pub(crate) fn listed_mote(&self, key: &str, what: &str) -> Result<u32> {
        self.find(key).ok_or_else(|| Error::expected(what, key))
    }

    /// Adds `count` motes whose keys count up from `first`.
    pub(crate) fn numbered_motes(&mut self, first: usize, count: usize) -> Result<()> {
        (first..first + count).try_for_each(|id| self.mote(&id.to_string()).map(drop))
    }

    /// Adds a mote of a file that gives no ids.
    pub(crate) fn unnamed_mote(&mut self) -> Result<u32> {
        self.unnamed = true;
        self.new_mote(&(self.mote_count() + 1).to_string())
    }

    /// Records something for the user, once.
    pub(crate) fn note(&mut self, note: impl AsRef<str>) {
        if !self.notes.iter().any(|earlier| earlier == note.as_ref()) {
            self.notes.push(note.as_ref().to_owned());
        }
    }

    /// Records a column or attribute whose values are left out.
    pub(crate) fn unused(&mut self, name: &str) {
        self.unused_with(name, "");
    }

    /// The same, with some words after the name. Only the name is cut if it is long.
    pub(crate) fn unused_with(&mut self, name: &str, words: &str) {
        let entry = match words {
            "" => shortened(name),
            _ => format!("{} {words}", shortened(name)).into(),
        };
        if self.unused.find(&entry).is_none() {
            self.unused.add(&entry);
        }
    }

    pub(crate) fn take_notes(&mut self) -> Vec<String> {
        const NAMED: u32 = 50;
        let unused = std::mem::take(&mut self.unused).names;
        let printable = |c| if is_unprintable(c) { ' ' } else { c };
        let shown = |index| unused.get(index).unwrap_or_default().chars().map(printable).collect();
        let names: Vec<String> = (0..NAMED.min(unused.len() as u32)).map(shown).collect();
        match unused.len() - names.len() {
            _ if names.is_empty() => {}
            0 => self.note(format!("not used: {}", names.join(", "))),
            more => self.note(format!("not used: {}, and {more} more", names.join(", "))),
        }
        std::mem::take(&mut self.notes)
    }

    /// The number of the mote with this key, if there is one.
    pub(crate) fn find(&self, key: &str) -> Option<u32> {
        self.keys.find(key)
    }

    pub(crate) fn key(&self, mote: u32) -> &str {
        self.keys.names.get(mote).unwrap_or_default()
    }

    /// How many motes have been added.
    pub fn mote_count(&self) -> usize {
        self.keys.names.len()
    }

    /// Gives a mote a name to show in place of its key. It is put on one line.
    pub fn label(&mut self, mote: u32, label: &str) {
        let label = words(label, is_unprintable).join(" ");
        let replaces_label = self.motes.labels.get(mote as usize).is_some();
        if !label.is_empty() && (replaces_label || self.key(mote) != label) {
            self.motes.labels.set(mote as usize, Some(self.motes.label_texts.len() as u32));
            self.motes.label_texts.push(&label);
        }
    }

    /// Places a mote, in metres.
    pub fn position(&mut self, mote: u32, position: [f64; 3]) -> Result<()> {
        check_position(position.map(Some))?;
        self.motes.coordinates.set(mote as usize, Some(position));
        Ok(())
    }

    /// Places a mote by longitude and latitude in degrees, and height in metres.
    pub fn geographic_position(&mut self, mote: u32, position: [f64; 3]) -> Result<()> {
        check_position(position.map(Some))?;
        self.longitudes_latitudes.set(mote as usize, Some(position));
        Ok(())
    }

    /// Whether the positions fit longitude and latitude, and span far too little for a network with this range.
    pub(crate) fn positions_look_like_degrees(&self, range: Option<f64>) -> bool {
        let places = || self.motes.coordinates.values();
        let [low, high] = space::bounds(places());
        let span = (high[0] - low[0]).max(high[1] - low[1]);
        let [x, y] = [0, 1].map(|axis| low[axis].abs().max(high[axis].abs()));
        let is_fine = |value: &f64| ((value * 100.0).round() - value * 100.0).abs() > 1e-6;
        (1.0..=180.0).contains(&x.max(y))
            && x.min(y) <= 90.0
            && span > 0.0
            && span * 20.0 < range.unwrap_or(20.0)
            && places().any(|place| place[..2].iter().any(is_fine))
    }

    /// Takes x as latitude and y as longitude, if they look like those.
    pub(crate) fn take_positions_as_degrees(&mut self) {
        if self.longitudes_latitudes.is_empty() && self.positions_look_like_degrees(Some(f64::MAX))
        {
            self.longitudes_latitudes = std::mem::take(&mut self.motes.coordinates);
            self.longitudes_latitudes.values_mut().for_each(|place| place.swap(0, 1));
            self.note("x and y were read as latitude and longitude");
        }
    }

    pub(crate) fn y_points_down(&mut self) {
        self.motes.y_points_down = true;
    }

    /// Sets a mote's noise floor, in dBm.
    pub fn noise_floor(&mut self, mote: u32, floor: f64) -> Result<()> {
        check_number("noise floor", Some(floor))?;
        if floor > 0.0 {
            return Err(above_zero("a noise floor", floor, "dBm"));
        }
        self.motes.noise_floors.set(mote as usize, Some(floor));
        Ok(())
    }

    /// Sets the radio's range. If no links are listed, the motes within it are linked.
    pub(crate) fn disk(&mut self, disk: Disk) -> Result<()> {
        for range in [disk.range, disk.interference_range] {
            if !(0.0..=MAX_MAGNITUDE).contains(&range) {
                return Err(Error::new(format!(
                    "expected a range of 0 metres or more, found {range}"
                )));
            }
        }
        check_share("success ratio", Some(disk.success_tx))?;
        check_share("success ratio", Some(disk.success_rx))?;
        self.disk = Some(disk);
        Ok(())
    }

    /// Adds a link. A self-loop is dropped, and of parallel links the best stands.
    #[inline]
    pub fn link(
        &mut self,
        from: u32,
        to: u32,
        direction: Direction,
        properties: LinkProperties,
    ) -> Result<()> {
        check_number("gain", properties.gain)?;
        check_number("weight", properties.weight)?;
        check_share("loss", properties.loss)?;
        if properties.delay.is_some_and(|delay| delay.min > delay.max) {
            return Err(Error::new("expected the shorter delay first"));
        }
        if self.links.ends.len() == MAX_LINKS {
            return Err(Error::limit(format!("more than {MAX_LINKS} links, which is the limit")));
        }
        match properties.gain {
            _ if from == to => {}
            Some(gain) if gain > 0.0 => return Err(above_zero("a gain or RSSI", gain, "dB")),
            _ => self.links.push(from, to, direction, properties),
        }
        Ok(())
    }

    /// Works out which links are usable, and applies the options.
    pub fn finish(mut self, options: &LoadOptions) -> Result<Topology> {
        let n = self.mote_count();
        if n == 0 {
            return Err(Error::new("found no motes; expected at least one"));
        }
        let mut motes = std::mem::take(&mut self.motes);
        let keys = std::mem::take(&mut self.keys).names;
        if !self.unnamed {
            motes.keys = keys;
        }
        // Beside longitude and latitude, x and y are usually a drawing program's layout.
        let on_earth = std::mem::take(&mut self.longitudes_latitudes);
        if !on_earth.is_empty() && on_earth.values().count() >= motes.coordinates.values().count() {
            motes.geographic = on_earth
                .values()
                .all(|[longitude, latitude, _]| longitude.abs() <= 360.0 && latitude.abs() <= 90.0);
            motes.y_points_down = false;
            motes.coordinates = on_earth;
        }
        if options.range.is_some() && !std::mem::take(&mut self.links).ends.is_empty() {
            self.note("--range replaces the file's own links");
        }
        if let Some(disk) = self.disk.filter(Disk::is_lossy) {
            self.links.apply_falloff(&disk, &motes);
        }
        self.findings.lists_links = !self.links.ends.is_empty();
        let notes = self.take_notes();
        let mut topology = self.links.connect(n, motes, options.undirected);
        topology.notes.splice(..0, notes);
        Topology { disk: self.disk, ..topology }.with_options(self.findings, options)
    }
}

pub(crate) fn check_position(position: [Option<f64>; 3]) -> Result<()> {
    position.iter().try_for_each(|&value| check_number("coordinate", value))
}

#[inline]
fn check_number(what: &str, value: Option<f64>) -> Result<()> {
    match value {
        Some(value) if !(-MAX_MAGNITUDE..=MAX_MAGNITUDE).contains(&value) => {
            Err(Error::new(format!("expected a {what} within ±{MAX_MAGNITUDE:e}, found {value:e}")))
        }
        _ => Ok(()),
    }
}

/// No link amplifies, and no noise is as loud as a transmitter.
#[cold]
fn above_zero(what: &str, value: f64, unit: &str) -> Error {
    Error::new(format!("expected {what} of at most 0 {unit}, found {value}"))
        .advise("it may lack its minus sign, or be a radio's raw register, which its data sheet says how to turn into dBm")
}

#[inline]
pub(crate) fn check_share(what: &str, value: Option<f64>) -> Result<()> {
    match value {
        Some(value) if !(0.0..=1.0).contains(&value) => {
            Err(Error::new(format!("expected a {what} from 0 to 1, found {value}"))
                .advise("write 5 in 100 as 0.05 or 5%, or put % in the column's name, as in --columns from,to,prr%"))
        }
        _ => Ok(()),
    }
}

/// Whether a character has no place in XML or on a terminal.
fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}')
}
