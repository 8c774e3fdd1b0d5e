//! Collects motes and links as a file lists them, and works out what they mean.

use crate::error::{Error, Result};
use crate::limits::{MAX_LINKS, MAX_MAGNITUDE, MAX_MOTES};
use crate::links::{Column, LinkTable, PropertyColumns};
use crate::names::Interner;
use crate::topology::Motes;
use crate::{Disk, Graph, LinkProperties, LoadOptions, Topology, space};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    OneWay,
    TwoWay,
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
    ends: Vec<(u32, u32)>,
    directions: Vec<Direction>,
    properties: PropertyColumns,
    disk: Option<Disk>,
    longitudes_latitudes: Column<[f64; 3]>,
    unnamed: bool,
    notes: Vec<String>,
}

impl Builder {
    /// The number of the mote with this key, which is added if it is new.
    #[inline]
    pub fn mote(&mut self, key: &str) -> Result<u32> {
        self.keys.find(key).map_or_else(|| self.add_mote(key), Ok)
    }

    fn add_mote(&mut self, key: &str) -> Result<u32> {
        if self.mote_count() == MAX_MOTES {
            return Err(Error::new(format!("more than {MAX_MOTES} motes, which is the limit")));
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

    /// The number of the mote with this key, if there is one.
    pub fn find(&self, key: &str) -> Option<u32> {
        self.keys.find(key)
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &str> {
        (0..).map_while(|mote| self.keys.names.get(mote))
    }

    pub fn mote_count(&self) -> usize {
        self.keys.names.len()
    }

    /// Gives a mote a name to show in place of its key. It is put on one line.
    pub fn label(&mut self, mote: u32, label: &str) {
        let words = label
            .split(|c: char| c.is_whitespace() || is_unprintable(c))
            .filter(|word| !word.is_empty());
        let label = words.collect::<Vec<_>>().join(" ");
        let replaces_label = self.motes.labels.get(mote as usize).is_some();
        if !label.is_empty() && (replaces_label || self.keys.names.get(mote) != Some(&label)) {
            self.motes.labels.set(mote as usize, Some(self.motes.label_texts.len() as u32));
            self.motes.label_texts.push(&label);
        }
    }

    /// Places a mote, in metres.
    pub fn position(&mut self, mote: u32, position: [f64; 3]) -> Result<()> {
        position.iter().try_for_each(|&value| check_number("coordinate", Some(value)))?;
        self.motes.coordinates.set(mote as usize, Some(position));
        Ok(())
    }

    /// Places a mote by longitude and latitude in degrees, and height in metres.
    pub fn geographic_position(&mut self, mote: u32, position: [f64; 3]) -> Result<()> {
        position.iter().try_for_each(|&value| check_number("coordinate", Some(value)))?;
        self.longitudes_latitudes.set(mote as usize, Some(position));
        Ok(())
    }

    pub(crate) fn y_points_down(&mut self) {
        self.motes.y_points_down = true;
    }

    /// Sets a mote's noise floor, in dBm.
    pub fn noise_floor(&mut self, mote: u32, floor: f64) -> Result<()> {
        check_number("noise floor", Some(floor))?;
        self.motes.noise_floors.set(mote as usize, Some(floor));
        Ok(())
    }

    /// Sets the radio's range. If no links are listed, the motes within it are linked.
    pub fn disk(&mut self, disk: Disk) -> Result<()> {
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

    /// Adds a link. A self-loop is dropped, and where a link is listed twice its later values stand.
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
        if self.ends.len() == MAX_LINKS {
            return Err(Error::new(format!("more than {MAX_LINKS} links, which is the limit")));
        }
        if from != to {
            self.properties.set(self.ends.len(), properties);
            self.ends.push((from, to));
            self.directions.push(direction);
        }
        Ok(())
    }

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
        let could_use_range = self.disk.is_none() && !motes.coordinates.is_empty() && n > 1;
        match (options.range, self.ends.is_empty()) {
            (Some(_), false) => self.note("--range replaces the file's own links"),
            (None, true) if could_use_range => self
                .note("the file has positions and no links; give --range METRES to link the motes"),
            _ => {}
        }
        let notes = std::mem::take(&mut self.notes);
        Ok(Topology { notes, ..self.connect(n, motes, options)? })
    }

    fn connect(self, n: usize, motes: Motes, options: &LoadOptions) -> Result<Topology> {
        let disk = disk_for(self.disk, options)?;
        if let Some(disk) = disk.filter(|_| options.range.is_some() || self.ends.is_empty()) {
            return within_range(n, motes, disk);
        }

        let all_two_way = options.undirected || !self.directions.contains(&Direction::OneWay);
        if all_two_way && self.properties.is_empty() {
            return Ok(Topology { motes, disk, ..Graph::from_edges(n, self.ends).into() });
        }
        let directed =
            self.ends.iter().zip(&self.directions).zip(0..).flat_map(
                |((&(a, b), &direction), index)| {
                    [(a, b, index), (b, a, index)]
                        .into_iter()
                        .take(if direction == Direction::TwoWay { 2 } else { 1 })
                },
            );
        let mut table = LinkTable::new(n, directed, &self.properties);
        if options.undirected {
            table = mirrored(&table, &motes, n);
        }
        let reaches = |from, to: u32| {
            table
                .find(from, to)
                .is_some_and(|link| link.is_usable(motes.noise_floors.get(to as usize)))
        };
        let mut two_way = Graph::from_edges(n, self.ends);
        let all_usable = table.properties.gains.is_empty() && table.properties.losses.is_empty();
        if !all_usable {
            two_way.retain(|a, b| reaches(a, b) || reaches(b, a));
        }
        let mut joined = None;
        if !(all_two_way && all_usable) {
            let either_way = two_way.clone();
            two_way.retain(|a, b| reaches(a, b) && reaches(b, a));
            joined = Some(either_way).filter(|graph| graph.edge_count() > two_way.edge_count());
        }
        Ok(Topology { motes, joined, table: Some(table), disk, ..two_way.into() })
    }
}

/// The disk that `--range` makes of a file's own. The interference range keeps its proportion.
pub(crate) fn disk_for(own: Option<Disk>, options: &LoadOptions) -> Result<Option<Disk>> {
    let Some(range) = options.range else { return Ok(own) };
    if !(range > 0.0 && range <= MAX_MAGNITUDE) {
        return Err(Error::new(format!("--range must be a distance above 0, not {range}")));
    }
    Ok(Some(match own.filter(|own| own.range > 0.0) {
        Some(own) => {
            Disk { range, interference_range: own.interference_range / own.range * range, ..own }
        }
        None => Disk::with_range(range),
    }))
}

/// Links the motes that are within the disk's range of each other.
pub(crate) fn within_range(n: usize, motes: Motes, disk: Disk) -> Result<Topology> {
    if motes.coordinates.is_empty() {
        return Err(Error::new(
            "a range links motes by their positions, and this network has none; leave --range out",
        ));
    }
    let position = |mote| {
        let missing = || {
            format!(
                "a range links motes by their positions, and mote {:?} has none",
                motes.key(mote)
            )
        };
        motes.position(mote).ok_or_else(|| Error::new(missing()))
    };
    let points = (0..n as u32).map(position).collect::<Result<Vec<_>>>()?;
    let graph = Graph::from_edges(n, space::pairs_within(&points, disk.range)?);
    Ok(Topology { motes, disk: Some(disk), ..graph.into() })
}

/// Gives each one-way link a way back that is as good as the way there.
fn mirrored(table: &LinkTable, motes: &Motes, n: usize) -> LinkTable {
    let floor = |mote: u32| motes.noise_floors.get(mote as usize);
    let one_way = |from, to| {
        let usable = |from, to| table.find(from, to).filter(|link| link.is_usable(floor(to)));
        usable(from, to).filter(|_| usable(to, from).is_none())
    };
    let (mut links, mut properties) = (Vec::new(), PropertyColumns::default());
    let mut add = |from, to, link| {
        properties.set(links.len(), link);
        links.push((from, to, links.len() as u32));
    };
    for from in 0..n as u32 {
        let (start, targets) = table.row(from);
        for (&to, index) in targets.iter().zip(start..) {
            if let Some(mut back) = one_way(from, to) {
                // A noisier receiver needs a higher gain for the same margin.
                if !back.is_usable(floor(from)) {
                    let level = |mote| floor(mote).unwrap_or(crate::DEFAULT_NOISE_FLOOR);
                    back.gain = back.gain.map(|gain| gain + level(from) - level(to));
                }
                add(to, from, back);
            }
            if one_way(to, from).is_none() {
                add(from, to, table.properties.get(index));
            }
        }
    }
    LinkTable::new(n, links.iter().copied(), &properties)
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

#[inline]
fn check_share(what: &str, value: Option<f64>) -> Result<()> {
    match value {
        Some(value) if !(0.0..=1.0).contains(&value) => {
            Err(Error::new(format!("expected a {what} from 0 to 1, found {value}"))
                .advise("5 in 100 is 0.05"))
        }
        _ => Ok(()),
    }
}

/// Whether a character has no place in XML or on a terminal.
fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}')
}
