//! Background noise: constant, or replayed from a recording.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::phy::{from_decibels, to_decibels};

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
    pub const DEFAULT_DBM: f64 = -98.0;
}

/// Readings of noise, one for each millisecond. Clones share them.
#[derive(Clone, Debug, PartialEq)]
pub struct NoiseTrace {
    milliwatts: Arc<[f32]>,
}

#[derive(Debug, thiserror::Error)]
pub enum NoiseError {
    #[error("cannot read the noise file {}: {cause}", file.display())]
    Unreadable { file: PathBuf, cause: std::io::Error },
    #[error("{}:{line}: `{text}` is not a number; a noise file has one reading in dBm on each line", file.display())]
    NotANumber { file: PathBuf, line: usize, text: String },
    #[error("{}:{line}: {dbm} is not a noise level; readings are in dBm, from -200 to 0", file.display())]
    OutOfRange { file: PathBuf, line: usize, dbm: f64 },
    #[error("{}: the noise file has no readings", file.display())]
    Empty { file: PathBuf },
}

impl NoiseTrace {
    /// Reads a file with one reading in dBm on each line, as TOSSIM's traces have.
    pub fn read(file: &Path) -> Result<Self, NoiseError> {
        let bytes = std::fs::read(file)
            .map_err(|cause| NoiseError::Unreadable { file: file.into(), cause })?;
        Self::parse(&encoding_rs::UTF_8.decode(&bytes).0, file)
    }

    /// Parses the text of `file`, skipping blank lines and `#` comments.
    pub fn parse(text: &str, file: &Path) -> Result<Self, NoiseError> {
        let mut milliwatts = Vec::new();
        for (line, row) in (1..).zip(rows(text)) {
            let dbm = match row.parse().ok().map_or_else(|| parse_untidy(row), |dbm| Ok(Some(dbm)))
            {
                Ok(Some(dbm)) => dbm,
                Ok(None) => continue,
                Err(()) => {
                    let text =
                        row.trim().chars().take(40).collect::<String>().escape_debug().to_string();
                    return Err(NoiseError::NotANumber { file: file.into(), line, text });
                }
            };
            if !Noise::LEVELS.contains(&dbm) {
                return Err(NoiseError::OutOfRange { file: file.into(), line, dbm });
            }
            milliwatts.push(from_decibels(dbm) as f32);
        }
        if milliwatts.is_empty() {
            return Err(NoiseError::Empty { file: file.into() });
        }
        Ok(NoiseTrace { milliwatts: milliwatts.into() })
    }

    /// The readings in dBm.
    pub fn readings(&self) -> impl ExactSizeIterator<Item = f64> {
        self.milliwatts.iter().map(|&milliwatts| to_decibels(milliwatts.into()))
    }

    /// The length of one loop, in microseconds.
    pub(crate) fn duration(&self) -> u64 {
        self.milliwatts.len() as u64 * READING_TIME
    }

    #[inline]
    fn index(&self, time: u64) -> usize {
        (time / READING_TIME % self.milliwatts.len() as u64) as usize
    }

    #[inline]
    pub(crate) fn at(&self, time: u64) -> f32 {
        self.milliwatts[self.index(time)]
    }

    /// The integral of `rate(noise)` over `length` microseconds from `start`.
    #[inline]
    pub(crate) fn integrate(&self, start: u64, length: u32, rate: impl Fn(f32) -> f32) -> f32 {
        let (mut index, mut left, mut sum) = (self.index(start), length, 0.0);
        let mut lasts = (READING_TIME - start % READING_TIME) as u32;
        while left > lasts {
            sum += rate(self.milliwatts[index]) * lasts as f32;
            index = if index + 1 == self.milliwatts.len() { 0 } else { index + 1 };
            (left, lasts) = (left - lasts, READING_TIME as u32);
        }
        sum + rate(self.milliwatts[index]) * left as f32
    }
}

/// The lines of a text, which old Macs end with a carriage return alone.
fn rows(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('\r'))
}

/// Reads a row as editors and spreadsheets leave it: `None` if it holds nothing.
fn parse_untidy(row: &str) -> Result<Option<f64>, ()> {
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
        let trace = NoiseTrace { milliwatts: [1.0, 10.0, 100.0].into() };
        assert_eq!(
            trace.integrate(1900, 1184, |noise| noise),
            100.0 * 10.0 + 1000.0 * 100.0 + 84.0
        );
    }
}
