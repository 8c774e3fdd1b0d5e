//! Directed links and what a file says about each.

use crate::graph::counts_to_starts;
use crate::listing::Listing;

/// The noise floor, in dBm, of a mote whose file gives none.
pub const DEFAULT_NOISE_FLOOR: f64 = -98.0;
/// How far, in dB, a link's gain must be above its receiver's noise floor for it to count.
pub const LINK_MARGIN: f64 = 6.0;

/// The bounds of a link's delay, in microseconds. Both are included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Delay {
    /// The shortest delay.
    pub min: u64,
    /// The longest delay.
    pub max: u64,
}

impl std::fmt::Display for Delay {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let time = |micros: u64| match micros % 1000 {
            0 => format!("{}ms", micros / 1000),
            _ => format!("{micros}us"),
        };
        f.write_str(&time(self.min))?;
        if self.max == self.min { Ok(()) } else { write!(f, "..{}", time(self.max)) }
    }
}

/// What a file says about one direction of a link.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LinkProperties {
    /// In dB. 0 is a perfect link.
    pub gain: Option<f64>,
    /// The share of frames lost, from 0 to 1.
    pub loss: Option<f64>,
    /// How long a message takes.
    pub delay: Option<Delay>,
    /// The cost that algorithms on weighted graphs use.
    pub weight: Option<f64>,
}

impl LinkProperties {
    pub(crate) fn with_gain(gain: f64) -> Self {
        Self { gain: Some(gain), ..Self::default() }
    }

    pub(crate) fn with_weight(weight: Option<f64>) -> Self {
        Self { weight, ..Self::default() }
    }

    /// Whether the link carries messages to a receiver with this noise floor. A loss outranks a gain.
    #[inline]
    pub fn is_usable(&self, noise_floor: Option<f64>) -> bool {
        // Decimals exactly 6.00 apart may be slightly closer in binary.
        let weakest = noise_floor.unwrap_or(DEFAULT_NOISE_FLOOR) + LINK_MARGIN - 1e-9;
        self.loss.map_or_else(|| self.gain.is_none_or(|gain| gain >= weakest), |loss| loss < 1.0)
    }

    /// The share of frames lost. With no loss given, that is all or none.
    fn expected_loss(&self) -> f64 {
        self.loss.unwrap_or_else(|| f64::from(!self.is_usable(None)))
    }

    /// These values, and those of `other` where there are none.
    pub(crate) fn or(self, other: Self) -> Self {
        Self {
            gain: self.gain.or(other.gain),
            loss: self.loss.or(other.loss),
            delay: self.delay.or(other.delay),
            weight: self.weight.or(other.weight),
        }
    }
}

/// Rounded, so that a delivery of 0.9 is a loss of 0.1 and not 0.09999999999999998.
pub(crate) fn loss_of_delivery(delivery: f64) -> f64 {
    ((1.0 - delivery) * 1e12).round() / 1e12
}

/// What it means when a file lists one direction of a link more than once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Repeats {
    /// They are parallel links, and the best is used.
    #[default]
    Best,
    /// They are measurements of one link.
    Mean,
    /// They are settings, and a later one replaces an earlier.
    Last,
}

impl Repeats {
    pub(crate) fn note(self) -> &'static str {
        match self {
            Self::Best => {
                "some links run in parallel with different values, and the best of each stands"
            }
            Self::Mean => "some links are listed more than once, and their values were averaged",
            Self::Last => "some links are listed more than once, and their later values stand",
        }
    }

    pub(crate) fn combine(self, listed: &[LinkProperties]) -> LinkProperties {
        let last =
            listed.iter().fold(LinkProperties::default(), |earlier, later| later.or(earlier));
        match self {
            Self::Last => last,
            Self::Best => {
                let rank =
                    |link: &LinkProperties| (-link.expected_loss(), link.gain.unwrap_or(0.0));
                let best =
                    listed.iter().copied().reduce(|a, b| if rank(&a) > rank(&b) { a } else { b });
                best.unwrap_or_default().or(LinkProperties { gain: None, loss: None, ..last })
            }
            Self::Mean => {
                // A row that heard nothing has no real signal strength.
                let gain = mean(listed, |link| link.gain.filter(|_| link.loss != Some(1.0)));
                let loss = last.loss.and_then(|_| mean(listed, |link| Some(link.expected_loss())));
                let widest =
                    |a: Delay, b: Delay| Delay { min: a.min.min(b.min), max: a.max.max(b.max) };
                LinkProperties {
                    gain: gain.or(last.gain),
                    loss: loss.map(|loss| loss_of_delivery(1.0 - loss)),
                    delay: listed.iter().filter_map(|link| link.delay).reduce(widest),
                    weight: mean(listed, |link| link.weight),
                }
            }
        }
    }
}

#[inline]
fn mean(links: &[LinkProperties], value: fn(&LinkProperties) -> Option<f64>) -> Option<f64> {
    let (sum, count) = links
        .iter()
        .filter_map(value)
        .fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / f64::from(count))
}

/// One direction of a link.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    /// The sender.
    pub from: u32,
    /// The receiver.
    pub to: u32,
    /// What the file says about it.
    pub properties: LinkProperties,
    /// False for a link too weak to carry messages, which still interferes on the radio.
    pub usable: bool,
}

/// Optional values by index. It takes no memory beyond its last value, so none when there are none.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Column<T>(Vec<Option<T>>);

impl<T> Default for Column<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Copy> Column<T> {
    #[inline]
    pub(crate) fn get(&self, index: usize) -> Option<T> {
        self.0.get(index).copied().flatten()
    }

    /// Stores a value. `None` leaves the earlier one.
    #[inline]
    pub(crate) fn set(&mut self, index: usize, value: Option<T>) {
        if value.is_some() {
            if index >= self.0.len() {
                self.0.resize(index + 1, None);
            }
            self.0[index] = value;
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = &T> {
        self.0.iter().flatten()
    }

    pub(crate) fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut().flatten()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct PropertyColumns {
    pub(crate) gains: Column<f64>,
    pub(crate) losses: Column<f64>,
    pub(crate) delays: Column<Delay>,
    pub(crate) weights: Column<f64>,
}

impl PropertyColumns {
    #[inline]
    pub(crate) fn get(&self, index: usize) -> LinkProperties {
        LinkProperties {
            gain: self.gains.get(index),
            loss: self.losses.get(index),
            delay: self.delays.get(index),
            weight: self.weights.get(index),
        }
    }

    #[inline]
    pub(crate) fn set(&mut self, index: usize, properties: LinkProperties) {
        self.gains.set(index, properties.gain);
        self.losses.set(index, properties.loss);
        self.delays.set(index, properties.delay);
        self.weights.set(index, properties.weight);
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.gains.is_empty()
            && self.losses.is_empty()
            && self.delays.is_empty()
            && self.weights.is_empty()
    }
}

/// Directed links in compressed sparse rows, each row ascending.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LinkTable {
    starts: Vec<u32>,
    targets: Vec<u32>,
    pub(crate) properties: PropertyColumns,
}

impl LinkTable {
    /// Also says whether some link was listed twice with different values.
    pub(crate) fn new(n: usize, listing: &Listing) -> (Self, bool) {
        let (links, listed) = (listing.directed(), &listing.properties);
        let mut ends = vec![0u32; n];
        links.clone().for_each(|(from, ..)| ends[from as usize] += 1);
        let mut entries = vec![(0, 0); counts_to_starts(&mut ends)];
        links.for_each(|(from, to, index)| {
            entries[ends[from as usize] as usize] = (to, index);
            ends[from as usize] += 1;
        });

        let targets = Vec::with_capacity(entries.len());
        let mut table = Self { starts: vec![0], targets, properties: PropertyColumns::default() };
        let (mut start, mut repeats_differ, mut values) = (0, false, Vec::new());
        for end in ends {
            let row = &mut entries[start..end as usize];
            row.sort_unstable();
            for parallel in row.chunk_by(|a, b| a.0 == b.0) {
                let value = |&(_, index): &(u32, u32)| listed.get(index as usize);
                let mut properties = value(&parallel[0]);
                if parallel[1..].iter().any(|other| value(other) != properties) {
                    values.clear();
                    values.extend(parallel.iter().map(value));
                    (properties, repeats_differ) = (listing.repeats.combine(&values), true);
                }
                table.properties.set(table.targets.len(), properties);
                table.targets.push(parallel[0].0);
            }
            table.starts.push(table.targets.len() as u32);
            start = end as usize;
        }
        (table, repeats_differ)
    }

    /// The index of a mote's first link in `properties`, and the motes that its links reach.
    #[inline]
    pub(crate) fn row(&self, from: u32) -> (usize, &[u32]) {
        let start = self.starts[from as usize] as usize;
        (start, &self.targets[start..self.starts[from as usize + 1] as usize])
    }

    #[inline]
    pub(crate) fn find(&self, from: u32, to: u32) -> Option<LinkProperties> {
        let (start, targets) = self.row(from);
        Some(self.properties.get(start + targets.binary_search(&to).ok()?))
    }
}
