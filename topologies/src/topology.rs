//! A network: its motes, its links and what is known about them.

use std::borrow::Cow;

use serde::Serialize;

use crate::links::{Column, LinkTable};
use crate::names::{Names, count_distinct};
use crate::{Disk, Graph, Link, LinkProperties, Movement, Trace, space};

/// A network of motes, numbered from 0 in the order in which their file first names them.
#[derive(Clone, Debug)]
pub struct Topology {
    pub(crate) motes: Motes,
    pub(crate) two_way: Graph,
    /// The pairs joined in at least one direction, where those differ from `two_way`.
    pub(crate) joined: Option<Graph>,
    /// Every directed link, unless `two_way` says all there is to say.
    pub(crate) table: Option<LinkTable>,
    pub(crate) disk: Option<Disk>,
    pub(crate) trace: Option<Trace>,
    pub(crate) movement: Option<Movement>,
    /// Set by `ring:N`, since one or two motes make a ring but no cycle.
    pub(crate) generated_ring: bool,
    /// Set where a radio model has made links of a network that was no one-way ring, so that chance makes it none.
    pub(crate) is_never_one_way: bool,
    pub(crate) format: Option<&'static str>,
    pub(crate) notes: Vec<String>,
}

/// What is known about each mote. A generator leaves most of it empty.
#[derive(Clone, Debug, Default)]
pub(crate) struct Motes {
    /// The distinct words by which a file refers to its motes.
    pub(crate) keys: Names,
    /// An index into `label_texts`.
    pub(crate) labels: Column<u32>,
    pub(crate) label_texts: Names,
    pub(crate) coordinates: Column<[f64; 3]>,
    pub(crate) geographic: bool,
    pub(crate) y_points_down: bool,
    pub(crate) noise_floors: Column<f64>,
}

impl Motes {
    #[inline]
    pub(crate) fn position(&self, mote: u32) -> Option<[f64; 3]> {
        let coordinates = self.coordinates.get(mote as usize)?;
        Some(if self.geographic { space::from_geographic(coordinates) } else { coordinates })
    }

    /// Turns longitude and latitude into metres from the south-west corner.
    pub(crate) fn flatten(&mut self) {
        if std::mem::take(&mut self.geographic) {
            let [origin, _] = space::bounds(self.coordinates.values());
            self.coordinates
                .values_mut()
                .for_each(|place| *place = space::flattened(*place, origin));
        }
    }
}

/// The size and shape of a network, ignoring the direction of its links.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Summary {
    /// Motes, isolated ones included.
    pub nodes: usize,
    /// Pairs of distinct motes joined in at least one direction.
    pub links: usize,
    /// Pairs joined in exactly one direction.
    pub(crate) one_way_links: usize,
    /// Connected components.
    pub(crate) components: usize,
    /// Of the largest component, in hops.
    pub diameter: u32,
}

impl Topology {
    /// `n` unnamed motes with two-way links.
    ///
    /// # Panics
    /// If an edge names a mote that is not below `n`.
    pub fn from_edges(n: usize, edges: impl IntoIterator<Item = (u32, u32)>) -> Self {
        Graph::from_edges(n, edges).into()
    }

    /// The format that the file was read as, in words.
    pub fn format(&self) -> Option<&'static str> {
        self.format
    }

    /// What a user should know about how the file was read, such as lines that were skipped.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The number of motes.
    #[inline]
    pub fn len(&self) -> usize {
        self.two_way.len()
    }

    /// Whether there are no motes.
    pub fn is_empty(&self) -> bool {
        self.two_way.is_empty()
    }

    /// The distinct word by which the file refers to a mote. Generated motes count from 1.
    pub fn key(&self, mote: u32) -> Cow<'_, str> {
        self.motes.keys.get(mote).map_or_else(|| (mote + 1).to_string().into(), Cow::from)
    }

    /// The name that the file gives a mote besides its key. Two motes may share one.
    pub(crate) fn label(&self, mote: u32) -> Option<&str> {
        self.motes.label_texts.get(self.motes.labels.get(mote as usize)?)
    }

    /// What to call a mote: its label, or else its key.
    pub fn name(&self, mote: u32) -> Cow<'_, str> {
        self.label(mote).map_or_else(|| self.key(mote), Cow::from)
    }

    /// Whether names say more than ids: there are labels, or keys that cannot serve as ids. It takes a pass over the keys.
    pub fn has_names(&self) -> bool {
        !self.motes.labels.is_empty() || (self.motes.keys.len() > 0 && self.own_ids().is_none())
    }

    /// The file's own ids, where they are distinct whole numbers that fit 32 bits.
    pub fn own_ids(&self) -> Option<Vec<u32>> {
        let mut ids: Vec<u32> = Vec::new();
        for mote in self.two_way.motes() {
            ids.push(self.motes.keys.get(mote)?.parse().ok()?);
        }
        (count_distinct(ids.iter().map(|&id| id.into()).collect()) == ids.len()).then_some(ids)
    }

    /// Where a mote is, in metres. Longitude and latitude are turned into metres from the centre of the earth.
    #[inline]
    pub fn position(&self, mote: u32) -> Option<[f64; 3]> {
        self.motes.position(mote)
    }

    /// A mote's place as its file gives it: x, y and z, or longitude, latitude and height.
    pub fn coordinates(&self, mote: u32) -> Option<[f64; 3]> {
        self.motes.coordinates.get(mote as usize)
    }

    /// Whether [`Self::coordinates`] are longitude and latitude.
    pub fn is_geographic(&self) -> bool {
        self.motes.geographic
    }

    /// Whether the program that wrote the file draws y downward, as Cooja and yEd do.
    pub fn y_points_down(&self) -> bool {
        self.motes.y_points_down
    }

    /// The noise floor that the file gives a mote, in dBm.
    #[inline]
    pub fn noise_floor(&self, mote: u32) -> Option<f64> {
        self.motes.noise_floors.get(mote as usize)
    }

    /// The radio range from which the links were made: Cooja's, `--range`, or a generator's.
    /// The links' own losses already include the disk's.
    pub fn disk(&self) -> Option<Disk> {
        self.disk
    }

    /// How the links change over time or differ by channel. The network's own links are then their means.
    pub fn trace(&self) -> Option<&Trace> {
        self.trace.as_ref()
    }

    /// How the motes move. The network's own positions and links are then those at the start.
    pub fn movement(&self) -> Option<&Movement> {
        self.movement.as_ref()
    }

    /// The links that are usable in both directions.
    #[inline]
    pub fn two_way(&self) -> &Graph {
        &self.two_way
    }

    /// The links that are usable in at least one direction.
    #[inline]
    pub fn joined(&self) -> &Graph {
        self.joined.as_ref().unwrap_or(&self.two_way)
    }

    /// The number of pairs joined in exactly one direction.
    pub fn one_way_links(&self) -> usize {
        self.joined().edge_count() - self.two_way.edge_count()
    }

    /// The motes in the direction of travel, starting at mote 0, if the network is a ring.
    pub fn ring(&self) -> Option<Vec<u32>> {
        if self.generated_ring {
            return Some(self.two_way.motes().collect());
        }
        self.two_way.cycle().or_else(|| self.one_way_ring())
    }

    /// Whether the network is a cycle that can be travelled in one direction only.
    pub fn is_one_way_ring(&self) -> bool {
        self.one_way_ring().is_some()
    }

    fn one_way_ring(&self) -> Option<Vec<u32>> {
        let mut order = self.joined.as_ref().filter(|_| !self.is_never_one_way)?.cycle()?;
        let can_travel = |order: &[u32]| {
            (0..order.len()).all(|at| self.reaches(order[at], order[(at + 1) % order.len()]))
        };
        if !can_travel(&order) {
            order[1..].reverse();
        }
        can_travel(&order).then_some(order)
    }

    /// Whether there is a usable link in this direction.
    #[inline]
    pub fn reaches(&self, from: u32, to: u32) -> bool {
        match &self.table {
            Some(table) => {
                table.find(from, to).is_some_and(|link| link.is_usable(self.noise_floor(to)))
            }
            None => self.two_way.neighbours(from).contains(&to),
        }
    }

    /// What the file says about the link in this direction: nothing, if there is no such link.
    #[inline]
    pub fn link(&self, from: u32, to: u32) -> LinkProperties {
        self.table.as_ref().and_then(|table| table.find(from, to)).unwrap_or_default()
    }

    /// Every directed link, grouped by sender, with those too weak to count. A two-way link appears twice.
    pub fn links(&self) -> impl Iterator<Item = Link> {
        self.two_way.motes().flat_map(|from| self.links_from(from))
    }

    /// The links out of one mote, with those too weak to count.
    #[inline]
    pub fn links_from(&self, from: u32) -> impl Iterator<Item = Link> {
        let table = self.table.as_ref();
        let (start, targets) =
            table.map_or((0, self.two_way.neighbours(from)), |table| table.row(from));
        targets.iter().zip(start..).map(move |(&to, index)| {
            let properties = table.map(|table| table.properties.get(index)).unwrap_or_default();
            Link { from, to, properties, usable: properties.is_usable(self.noise_floor(to)) }
        })
    }

    /// Whether any link has a gain of its own.
    pub fn has_gains(&self) -> bool {
        self.table.as_ref().is_some_and(|table| !table.properties.gains.is_empty())
    }

    /// Whether any link has a loss of its own.
    pub fn has_losses(&self) -> bool {
        self.table.as_ref().is_some_and(|table| !table.properties.losses.is_empty())
    }

    /// Whether any link has a delay of its own.
    pub fn has_delays(&self) -> bool {
        self.table.as_ref().is_some_and(|table| !table.properties.delays.is_empty())
    }

    /// Whether any link has a weight of its own.
    pub fn has_weights(&self) -> bool {
        self.table.as_ref().is_some_and(|table| !table.properties.weights.is_empty())
    }

    /// Counts the network, and computes its diameter.
    pub fn summary(&self) -> Summary {
        let joined = self.joined();
        Summary {
            nodes: self.len(),
            links: joined.edge_count(),
            one_way_links: self.one_way_links(),
            components: joined.components().count,
            diameter: joined.diameter(),
        }
    }
}

impl From<Graph> for Topology {
    fn from(two_way: Graph) -> Self {
        Self {
            motes: Motes::default(),
            two_way,
            joined: None,
            table: None,
            disk: None,
            trace: None,
            movement: None,
            generated_ring: false,
            is_never_one_way: false,
            format: None,
            notes: Vec::new(),
        }
    }
}
