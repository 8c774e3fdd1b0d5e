//! Times as people write them.

use std::fmt;
use std::str::FromStr;

use motenet_components::model::Micros;

/// A second, in microseconds.
pub const SECOND: Micros = 1_000_000;

/// A time in seconds.
pub fn seconds(time: Micros) -> f64 {
    time as f64 / SECOND as f64
}

const YEAR: f64 = 365.0 * 86_400e6;
/// The longest shelf life of a cell, and far from where sums of times overflow.
const LONGEST: f64 = 20.0 * YEAR;

const UNITS: [(&str, f64); 14] = [
    ("us", 1.0),
    ("µs", 1.0),
    ("ms", 1e3),
    ("s", 1e6),
    ("sec", 1e6),
    ("m", 60e6),
    ("min", 60e6),
    ("h", 3600e6),
    ("d", 86_400e6),
    ("day", 86_400e6),
    ("days", 86_400e6),
    ("y", YEAR),
    ("year", YEAR),
    ("years", YEAR),
];

/// A time or a duration, written with its unit: `250us`, `10ms`, `1.5s`, `2min`, `1h`, `2y`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(pub Micros);

impl Time {
    /// So many milliseconds.
    pub const fn millis(millis: u64) -> Self {
        Self(millis * 1000)
    }

    /// So many seconds.
    pub const fn seconds(seconds: u64) -> Self {
        Self(seconds * SECOND)
    }
}

pub(super) fn split_unit(text: &str) -> (&str, &str) {
    let text = text.trim();
    text.split_at(text.trim_end_matches(char::is_alphabetic).len())
}

impl FromStr for Time {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (number, unit) = split_unit(text);
        let scale = UNITS.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit));
        let micros = match (number.trim().parse::<f64>(), scale) {
            (Ok(0.0), _) if unit.is_empty() => 0.0,
            (Ok(number), Some((_, scale))) if number >= 0.0 => number * scale,
            _ => return Err(format!("`{text}` is not a time with a unit, such as 10ms or 1.5s")),
        };
        if micros > LONGEST {
            return Err(format!("`{text}` is beyond the limit of twenty years"));
        } else if micros > 0.0 && micros < 1.0 {
            return Err(format!("`{text}` is finer than the clock, which counts microseconds"));
        }
        Ok(Self(micros.round() as Micros))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (scale, digits, unit) = match self.0 {
            1..1000 => return f.pad(&format!("{}us", self.0)),
            1000..SECOND => (1000, 3, "ms"),
            _ => (SECOND, 6, "s"),
        };
        let exact = format!("{}.{:0digits$}", self.0 / scale, self.0 % scale);
        f.pad(&format!("{}{unit}", exact.trim_end_matches('0').trim_end_matches('.')))
    }
}

/// Times to draw from, both ends included: `1ms..10ms`, `1..10ms` or just `5ms`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TimeRange {
    /// The shortest time.
    pub min: Micros,
    /// The longest time.
    pub max: Micros,
}

impl TimeRange {
    /// The time that 64 random bits stand for.
    #[inline(always)]
    pub(crate) fn pick(self, bits: u64) -> Micros {
        self.min + crate::streams::below(bits, self.max - self.min + 1)
    }
}

impl FromStr for TimeRange {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (first, last) = text.split_once("..").unwrap_or((text, text));
        let Time(max) = last.parse()?;
        let Time(min) = match split_unit(first) {
            (number, "") => format!("{number}{}", split_unit(last).1).parse()?,
            _ => first.parse()?,
        };
        if min <= max {
            Ok(Self { min, max })
        } else {
            Err(format!("`{text}` ends before it begins"))
        }
    }
}

impl fmt::Display for TimeRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", Time(self.min))?;
        if self.min == self.max { Ok(()) } else { write!(f, "..{}", Time(self.max)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_read_as_typed_and_print_exactly() {
        let typed = [
            ("0", 0),
            ("1.5s", 1_500_000),
            ("10 MS", 10_000),
            ("2min", 120_000_000),
            ("2 years", 63_072_000_000_000),
        ];
        for (text, micros) in typed {
            assert_eq!(text.parse(), Ok(Time(micros)));
        }
        for micros in [0, 7, 1000, 1010, 999_999, 10_000_000, 86_400_000_001] {
            assert_eq!(Time(micros).to_string().parse(), Ok(Time(micros)));
        }
        for text in ["5", "-1s", "NaNs", "infs", "1e30s", "3 weeks", "", "0.1us"] {
            assert!(text.parse::<Time>().is_err(), "{text}");
        }
        assert_eq!("1..10ms".parse(), Ok(TimeRange { min: 1000, max: 10_000 }));
        assert!("2s..1s".parse::<TimeRange>().is_err());
    }
}
