//! A configuration's number has one digit for each mote, which is the number of that mote's state.

use crate::search::check::meter::{Meter, OutOfMemory};

/// The number of a configuration.
pub(super) type Config = u32;

/// How a table is indexed: by `start`, plus the digits of some motes, each times its weight.
#[derive(Clone)]
pub(super) struct Reads {
    pub(crate) start: u32,
    /// Each mote that is read, and its weight.
    pub(crate) weights: Vec<(u32, u32)>,
}

impl Reads {
    pub(crate) fn index(&self, digits: &[u32]) -> u32 {
        let terms = self.weights.iter().map(|&(mote, weight)| digits[mote as usize] * weight);
        self.start + terms.sum::<u32>()
    }
}

/// The values of a configuration's low digits, and of its high ones.
pub(super) type Halves = [u32; 2];

pub(super) struct Numbering {
    /// By mote: how many states it has.
    radices: Vec<u32>,
    /// How many values each half has.
    values: Halves,
    /// 2^64 over the low half's values, rounded up. Multiplying by it is faster than dividing.
    reciprocal: u128,
}

impl Numbering {
    /// The product of the radices must fit a [`Config`].
    pub(crate) fn new(radices: Vec<u32>) -> Self {
        let split =
            |middle| [&radices[..middle], &radices[middle..]].map(|half| half.iter().product());
        let splits = (0..=radices.len()).map(split);
        let values: Halves =
            splits.min_by_key(|&[low, high]: &Halves| low.max(high)).unwrap_or([1; 2]);
        Self { radices, values, reciprocal: (1u128 << 64).div_ceil(values[0].into()) }
    }

    pub(crate) fn radices(&self) -> &[u32] {
        &self.radices
    }

    pub(crate) fn digits(&self, mut rest: Config) -> Vec<u32> {
        let digit = |radix: &u32| {
            let digit = rest % radix;
            rest /= radix;
            digit
        };
        self.radices.iter().map(digit).collect()
    }

    #[inline]
    pub(crate) fn halves(&self, config: Config) -> Halves {
        let high = ((self.reciprocal * u128::from(config)) >> 64) as u32;
        [config - high * self.values[0], high]
    }
}

/// Finds a configuration's index in each of several tables, without working out its digits.
pub(super) struct Indexer {
    /// For each value of each half, a row with that half's part of every index.
    rows: [Vec<u32>; 2],
    tables: usize,
}

impl Indexer {
    pub(crate) fn new(
        numbering: &Numbering,
        tables: &[Reads],
        meter: &mut Meter,
    ) -> Result<Self, OutOfMemory> {
        let mut rows = [Vec::new(), Vec::new()];
        for (half, unit) in [(0, 1), (1, numbering.values[0])] {
            meter.reserve(&mut rows[half], numbering.values[half] as usize * tables.len())?;
            for value in 0..numbering.values[half] {
                let digits = numbering.digits(value * unit);
                // A table's start belongs to the low half alone.
                let part = |reads: &Reads| reads.index(&digits) - half as u32 * reads.start;
                rows[half].extend(tables.iter().map(part));
            }
        }
        Ok(Self { rows, tables: tables.len() })
    }

    #[inline]
    pub(crate) fn all(&self, halves: Halves) -> impl Iterator<Item = u32> {
        let [low, high] = self.rows_of(halves);
        low.iter().zip(high).map(|(low, high)| low + high)
    }

    #[inline]
    pub(crate) fn one(&self, halves: Halves, table: usize) -> u32 {
        let [low, high] = self.rows_of(halves);
        low[table] + high[table]
    }

    #[inline]
    fn rows_of(&self, halves: Halves) -> [&[u32]; 2] {
        let row =
            |half: usize| &self.rows[half][halves[half] as usize * self.tables..][..self.tables];
        [row(0), row(1)]
    }
}
