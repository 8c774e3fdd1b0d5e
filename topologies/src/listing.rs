//! Links as a file lists them, and the network that they make.

use crate::links::{Column, LinkTable, PropertyColumns, Repeats};
use crate::topology::Motes;
use crate::{
    DEFAULT_NOISE_FLOOR, Direction, Disk, Graph, LinkProperties, Measurement, Topology, Trace,
    space,
};

/// One entry for each listed link, in the file's order.
#[derive(Default)]
pub(crate) struct Listing {
    pub(crate) ends: Vec<(u32, u32)>,
    pub(crate) directions: Vec<Direction>,
    pub(crate) properties: PropertyColumns,
    /// In microseconds. An entry with none applies from the start.
    pub(crate) times: Column<u64>,
    pub(crate) channels: Column<u8>,
    pub(crate) repeats: Repeats,
}

impl Listing {
    #[inline]
    pub(crate) fn push(
        &mut self,
        from: u32,
        to: u32,
        direction: Direction,
        properties: LinkProperties,
    ) {
        self.properties.set(self.ends.len(), properties);
        self.ends.push((from, to));
        self.directions.push(direction);
    }

    /// Says when and on which channel an entry was measured.
    #[inline]
    pub(crate) fn stamp(&mut self, index: usize, time: Option<u64>, channel: Option<u8>) {
        self.times.set(index, time);
        self.channels.set(index, channel);
    }

    /// Gives each link the loss and gain that the disk has at its length, unless it has its own.
    pub(crate) fn apply_falloff(&mut self, disk: &Disk, motes: &Motes) {
        for (index, &(a, b)) in self.ends.iter().enumerate() {
            let Some((a, b)) = motes.position(a).zip(motes.position(b)) else { continue };
            let own = self.properties.get(index);
            self.properties.set(index, own.or(disk.quality(space::distance(a, b))));
        }
    }

    /// How many pairs of motes are listed in both directions, and how many in one.
    pub(crate) fn count_pairs(&self) -> (usize, usize) {
        let key = |&(from, to): &(u32, u32)| {
            u64::from(from.min(to)) << 32 | u64::from(from.max(to)) << 1 | u64::from(from < to)
        };
        let mut keys: Vec<_> = self.ends.iter().map(key).collect();
        keys.sort_unstable();
        keys.dedup();
        let both_ways = keys.windows(2).filter(|pair| pair[0] >> 1 == pair[1] >> 1).count();
        (both_ways, keys.len() - 2 * both_ways)
    }

    /// Each direction, with the index of its entry.
    pub(crate) fn directed(&self) -> impl Iterator<Item = (u32, u32, u32)> + Clone {
        self.ends.iter().zip(&self.directions).zip(0..).flat_map(|((&(a, b), &way), index)| {
            [(a, b, index), (b, a, index)]
                .into_iter()
                .take(1 + usize::from(way == Direction::TwoWay))
        })
    }

    /// The entries as measurements, if they differ by time or by channel.
    fn measurements(&self) -> Option<Vec<Measurement>> {
        if self.times.values().all(|&time| time == 0) && self.channels.is_empty() {
            return None;
        }
        let mut rows = Vec::with_capacity(self.ends.len());
        self.directed().for_each(|(from, to, index)| {
            let index = index as usize;
            let LinkProperties { loss, gain, .. } = self.properties.get(index);
            let (time, channel) = (self.times.get(index).unwrap_or(0), self.channels.get(index));
            rows.push(Measurement { time, from, to, channel, loss, gain });
        });
        Some(rows)
    }

    /// Joins `n` motes by these links. `undirected` gives each one-way link a way back.
    pub(crate) fn connect(self, n: usize, motes: Motes, undirected: bool) -> Topology {
        let mut measurements = self.measurements();
        let all_two_way = undirected || !self.directions.contains(&Direction::OneWay);
        if all_two_way && self.properties.is_empty() && measurements.is_none() {
            return Topology { motes, ..Graph::from_edges(n, self.ends).into() };
        }
        let (mut table, repeats_differ) = LinkTable::new(n, &self);
        let notes = (repeats_differ && measurements.is_none()).then(|| self.repeats.note().into());
        if undirected {
            let mirror = Mirror { table: &table, motes: &motes };
            measurements = measurements.map(|rows| mirror.measurements(rows));
            table = mirror.table(n);
        }
        let mut two_way = Graph::from_edges(n, self.ends);
        let reaches = |from, to| usable(&table, &motes, from, to).is_some();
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
        let (trace, notes) = (measurements.map(Trace::new), Vec::from_iter(notes));
        Topology { motes, joined, table: Some(table), trace, notes, ..two_way.into() }
    }
}

#[inline]
fn usable(table: &LinkTable, motes: &Motes, from: u32, to: u32) -> Option<LinkProperties> {
    table.find(from, to).filter(|link| link.is_usable(motes.noise_floors.get(to as usize)))
}

/// Gives each one-way link a way back that is as good as the way there.
struct Mirror<'a> {
    table: &'a LinkTable,
    motes: &'a Motes,
}

impl Mirror<'_> {
    fn one_way(&self, from: u32, to: u32) -> Option<LinkProperties> {
        let usable = |from, to| usable(self.table, self.motes, from, to);
        usable(from, to).filter(|_| usable(to, from).is_none())
    }

    fn table(&self, n: usize) -> LinkTable {
        let floor = |mote: u32| self.motes.noise_floors.get(mote as usize);
        let mut listing = Listing::default();
        for from in 0..n as u32 {
            let (start, targets) = self.table.row(from);
            for (&to, index) in targets.iter().zip(start..) {
                if let Some(mut back) = self.one_way(from, to) {
                    // A noisier receiver needs a higher gain for the same margin.
                    if !back.is_usable(floor(from)) {
                        let level = |mote| floor(mote).unwrap_or(DEFAULT_NOISE_FLOOR);
                        back.gain = back.gain.map(|gain| (gain + level(from) - level(to)).min(0.0));
                    }
                    listing.push(to, from, Direction::OneWay, back);
                }
                if self.one_way(to, from).is_none() {
                    listing.push(from, to, Direction::OneWay, self.table.properties.get(index));
                }
            }
        }
        LinkTable::new(n, &listing).0
    }

    fn measurements(&self, rows: Vec<Measurement>) -> Vec<Measurement> {
        let mut mirrored = Vec::with_capacity(rows.len());
        for row in rows {
            if self.one_way(row.to, row.from).is_none() {
                mirrored.push(row);
            }
            if self.one_way(row.from, row.to).is_some() {
                mirrored.push(Measurement { from: row.to, to: row.from, ..row });
            }
        }
        mirrored
    }
}
