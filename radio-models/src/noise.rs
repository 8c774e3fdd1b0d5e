//! Background noise: constant, or replayed from a recording.

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use crate::Chip;
use crate::phy::from_decibels;

/// How long one reading of a trace lasts, in microseconds.
const READING_TIME: u64 = 1000;

/// The noise that each receiver hears.
#[derive(Clone, Debug, PartialEq)]
pub enum Noise {
    /// The same level everywhere, in dBm.
    Constant(f64),
    /// A constant level for each mote, in dBm.
    PerMote(Vec<f64>),
    /// A recording that every mote replays in a loop, from a random point of its own.
    Trace(NoiseTrace),
}

impl Noise {
    /// The levels that make sense, in dBm.
    pub const LEVELS: RangeInclusive<f64> = -200.0..=0.0;

    /// The level in dBm against which each mote measures a signal's margin. For a trace it is the
    /// lower quartile: the quiet between bursts, where frames get through.
    pub fn floors(&self, motes: usize, chip: Chip) -> Vec<f64> {
        let levels = match self {
            Noise::Constant(level) => vec![*level; motes],
            Noise::PerMote(levels) => levels.clone(),
            Noise::Trace(trace) => vec![trace.lower_quartile; motes],
        };
        levels.into_iter().map(|level| level.max(chip.own_noise_dbm())).collect()
    }
}

/// Readings of noise, one for each millisecond. Clones share them.
///
/// Every mote reads at a place of its own, so a reading is one byte, to stay in the cache. That is
/// exact for whole dBm, which is what radios report, and otherwise within 0.25 dB for real ranges.
#[derive(Clone, Debug, PartialEq)]
pub struct NoiseTrace {
    levels: Arc<[u8]>,
    milliwatts: Arc<[f32; 256]>,
    lower_quartile: f64,
}

/// Why a noise file is refused, with the file's name and the line.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct NoiseError(pub(crate) String);

impl NoiseTrace {
    /// Parses the text of `file`, skipping blank lines and `#` comments.
    pub(crate) fn parse(text: &str, file: &Path) -> Result<Self, NoiseError> {
        let (file, mut readings) = (file.display(), Vec::new());
        for (line, row) in (1..).zip(rows(text)) {
            let whole = row.parse::<i16>().map(|dbm| Some(dbm.into()));
            let Ok(reading) = whole.or_else(|_| parse_untidy(row)) else {
                let start: String = row.trim().chars().take(40).collect();
                let text = start.escape_debug();
                return Err(NoiseError(format!(
                    "{file}:{line}: `{text}` is not a number; a noise file has one reading in dBm on each line"
                )));
            };
            if let Some(dbm) = reading.filter(|dbm| !Noise::LEVELS.contains(dbm)) {
                return Err(NoiseError(format!(
                    "{file}:{line}: {dbm} is not a noise level; readings are in dBm, from -200 to 0"
                )));
            }
            readings.extend(reading.map(|dbm| dbm as f32));
        }
        Self::of(&mut readings)
            .ok_or_else(|| NoiseError(format!("{file}: the noise file has no readings")))
    }

    fn of(readings: &mut [f32]) -> Option<Self> {
        let lowest = readings.iter().copied().reduce(f32::min)?;
        let range = readings.iter().copied().reduce(f32::max)? - lowest;
        let per_decibel = [100.0, 10.0, 4.0, 2.0, 1.0].into_iter().find(|n| range * n <= 255.0)?;
        let level = |dbm: &f32| ((dbm - lowest) * per_decibel + 0.5) as u8;
        let power = |level| from_decibels((lowest + level as f32 / per_decibel).into()) as f32;
        let milliwatts = Arc::new(std::array::from_fn(power));
        let levels = readings.iter().map(level).collect();
        let (_, &mut quartile, _) =
            readings.select_nth_unstable_by(readings.len() / 4, f32::total_cmp);
        Some(NoiseTrace { levels, milliwatts, lower_quartile: quartile.into() })
    }

    /// The readings in dBm.
    #[cfg(test)]
    fn readings(&self) -> impl ExactSizeIterator<Item = f64> {
        (0..self.levels.len()).map(|index| crate::phy::to_decibels(self.reading(index).into()))
    }

    /// The length of one loop, in microseconds.
    pub(crate) fn duration(&self) -> u64 {
        self.levels.len() as u64 * READING_TIME
    }

    #[inline]
    fn reading(&self, index: usize) -> f32 {
        self.milliwatts[usize::from(self.levels[index])]
    }

    #[inline]
    fn index(&self, time: u64) -> usize {
        let (index, count) = (time / READING_TIME, self.levels.len() as u64);
        // Most runs are shorter than the trace, and need no division.
        (if index < 2 * count { index.min(index.wrapping_sub(count)) } else { index % count })
            as usize
    }

    #[inline]
    pub(crate) fn at(&self, time: u64) -> f32 {
        self.reading(self.index(time))
    }

    /// How much longer the reading at `time` lasts.
    #[inline]
    pub(crate) fn rest_of_reading(time: u64) -> u64 {
        READING_TIME - time % READING_TIME
    }

    /// The highest reading, in milliwatts.
    pub(crate) fn loudest(&self) -> f32 {
        self.milliwatts[usize::from(self.levels.iter().copied().max().unwrap_or(0))]
    }

    /// The share of all stretches of `length` microseconds in which some reading is `milliwatts` or more.
    pub(crate) fn share_reaching(&self, milliwatts: f32, length: u64) -> f64 {
        let loud = || (0..self.levels.len()).filter(|&index| self.reading(index) >= milliwatts);
        let following = loud().skip(1).chain(loud().next().map(|first| first + self.levels.len()));
        let between = loud().zip(following).map(|(one, next)| (next - one) as u64 * READING_TIME);
        between.map(|time| time.min(READING_TIME + length - 1)).sum::<u64>() as f64
            / self.duration() as f64
    }

    /// The integral of `rate(noise)` over `length` microseconds from `start`.
    #[inline]
    pub(crate) fn integrate(&self, start: u64, length: u32, rate: impl Fn(f32) -> f32) -> f32 {
        let (mut index, mut left, mut sum) = (self.index(start), length, 0.0);
        let mut lasts = Self::rest_of_reading(start) as u32;
        while left > lasts {
            sum += rate(self.reading(index)) * lasts as f32;
            index = if index + 1 == self.levels.len() { 0 } else { index + 1 };
            (left, lasts) = (left - lasts, READING_TIME as u32);
        }
        sum + rate(self.reading(index)) * left as f32
    }
}

/// The lines of a text, which old Macs end with a carriage return alone.
fn rows(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let length = rest.bytes().position(|byte| matches!(byte, b'\n' | b'\r'));
        let (row, end) = rest.split_at(length.unwrap_or(rest.len()));
        let is_past_the_end = rest.is_empty();
        rest = end.strip_prefix("\r\n").or(end.get(1..)).unwrap_or_default();
        (!is_past_the_end).then_some(row)
    })
}

/// Reads a row as editors and spreadsheets leave it: `None` if it holds nothing.
fn parse_untidy(row: &str) -> Result<Option<f64>, ()> {
    if let Ok(dbm) = row.trim().parse() {
        return Ok(Some(dbm));
    }
    let value = row.split('#').next().unwrap_or_default();
    let value = value.trim_matches(|c: char| c.is_whitespace() || matches!(c, '"' | ',' | ';'));
    let value = value.to_lowercase().replace('\u{2212}', "-");
    if value.is_empty() {
        return Ok(None);
    }
    value.trim_end_matches("dbm").trim_end().parse().map(Some).map_err(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Vec<f64>, String> {
        let trace =
            NoiseTrace::parse(text, Path::new("lab.txt")).map_err(|error| error.to_string())?;
        Ok(trace.readings().map(|dbm| (dbm * 10.0).round() / 10.0).collect())
    }

    #[test]
    fn untidy_files_read_like_clean_ones() {
        for text in [
            "-98\n-96.5\n",
            "-98 \r\n\r\n  -96.50\r\n\r\n",
            "-98\r-96.5",
            "# lab\n\"-98\",\n,\n\u{2212}96.5 dBm # door open\n",
        ] {
            assert_eq!(parse(text), Ok(vec![-98.0, -96.5]), "{text:?}");
        }
    }

    #[test]
    fn bad_files_are_refused_with_their_line() {
        for (text, start) in [
            ("-98\n\nloud\n", "lab.txt:3: `loud` is not a number"),
            ("-98 -97\n", "lab.txt:1: `-98 -97` is not a number"),
            ("-98\n98\n", "lab.txt:2: 98 is not a noise level"),
            ("NaN\n", "lab.txt:1: NaN is not a noise level"),
            ("\n\n", "lab.txt: the noise file has no readings"),
        ] {
            assert!(parse(text).unwrap_err().starts_with(start), "{:?}", parse(text));
        }
    }

    #[test]
    fn an_integral_weighs_each_reading_by_its_time_and_wraps_around() {
        let trace = NoiseTrace::of(&mut [-20.0, -10.0, 0.0]).unwrap();
        let expected = 100.0 * 0.1 + 1000.0 * 1.0 + 84.0 * 0.01;
        for start in [1900, 4900, 3_001_900] {
            assert!((trace.integrate(start, 1184, |noise| noise) - expected).abs() < 1e-3);
        }
    }
}
