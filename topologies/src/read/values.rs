//! Numbers, shares and times as people write them.

use std::borrow::Cow;

use crate::Delay;
use crate::error::{Error, Result};
use crate::limits::MAX_MAGNITUDE;

/// A number with a decimal point or comma. NaN and infinities are returned for the builder to refuse.
#[inline]
pub fn number(text: &str) -> Option<f64> {
    text.parse().ok().or_else(|| localized_number(text.trim()))
}

#[cold]
fn localized_number(text: &str) -> Option<f64> {
    if !text.ends_with(|c: char| c.is_ascii_digit()) {
        return text.parse().ok();
    }
    // Where both marks appear, the earlier one groups thousands.
    let text = match (text.find('.'), text.find(',')) {
        (Some(point), Some(comma)) if point.abs_diff(comma) % 4 != 0 => return None,
        (Some(point), Some(comma)) => text.replace(if point < comma { '.' } else { ',' }, ""),
        _ => text.replace(['\u{a0}', '\u{202f}'], ""),
    };
    text.replace(',', ".").replace(['\u{2212}', '\u{2013}'], "-").parse().ok()
}

/// A number within the limit, or else an error that quotes the text.
pub(crate) fn bounded(text: &str) -> Result<f64> {
    let value = number(text).filter(|value| value.abs() <= MAX_MAGNITUDE);
    value.ok_or_else(|| Error::expected("a number", text))
}

/// Whether the text is one of these words, in any letter case.
pub(crate) fn is_any(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// Whether a cell says that it has no value.
pub(crate) fn is_absent(text: &str) -> bool {
    is_any(text, &["", "-", "na", "n/a", "null", "none"])
}

/// An id as it is written, except that numpy and pandas write the whole number 3 as `3.0` or `3.000e+00`.
pub(crate) fn id(text: &str) -> Cow<'_, str> {
    let whole = decimal(text).filter(|value| value.fract() == 0.0 && value.abs() < 1e11);
    whole.map_or(text.into(), |value| value.to_string().into())
}

/// Whether the text is a number that is not whole, and so is more likely a coordinate than an id.
pub(crate) fn is_fraction(text: &str) -> bool {
    decimal(text).is_some_and(|value| value.fract() != 0.0)
}

fn decimal(text: &str) -> Option<f64> {
    text.contains(['.', ',', '+']).then(|| number(text))?
}

/// A number that may be followed by one of `units`, in any letter case.
pub(crate) fn measure(text: &str, units: &[&str]) -> Option<f64> {
    number(text).or_else(|| {
        let (value, unit) = split_unit(text);
        is_any(unit, units).then(|| number(value))?
    })
}

/// A fraction, or a percentage with its sign.
pub(crate) fn share(text: &str) -> Option<f64> {
    match text.strip_suffix('%') {
        Some(percentage) => Some(number(percentage)? / 100.0),
        None => number(text),
    }
}

/// The microseconds in a unit of time.
pub(crate) fn time_unit(unit: &str) -> Option<u32> {
    match unit.to_lowercase().as_str() {
        "us" | "µs" | "μs" => Some(1),
        "ms" => Some(1_000),
        "s" | "sec" | "secs" | "seconds" => Some(1_000_000),
        "min" | "minutes" => Some(60_000_000),
        "h" | "hours" => Some(3_600_000_000),
        _ => None,
    }
}

/// A time such as `5ms` or a range such as `1ms..10ms`. A bare number is in `default_unit`, if there is one.
pub(crate) fn delay(text: &str, default_unit: Option<u32>) -> Option<Delay> {
    let (min, max) = text.split_once("..").unwrap_or((text, text));
    let last_unit = time_unit(split_unit(max).1).or(default_unit);
    let time = |text| {
        let (value, unit) = split_unit(text);
        let (value, unit) =
            (number(value)?, if unit.is_empty() { last_unit } else { time_unit(unit) });
        let micros = value * f64::from(unit.or((value == 0.0).then_some(1))?);
        (0.0..=1e15).contains(&micros).then(|| micros.round() as u64)
    };
    Some(Delay { min: time(min)?, max: time(max)? })
}

pub(crate) fn split_unit(text: &str) -> (&str, &str) {
    let text = text.trim();
    let (value, unit) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
    (value.trim_end(), unit)
}

/// Two or three coordinates, as in `1,2!` or `[1.5, 2, 0]`.
pub(crate) fn point(text: &str) -> Option<[f64; 3]> {
    match super::words(text, |c| ",;!()[]\"".contains(c))[..] {
        [x, y] => Some([x.parse().ok()?, y.parse().ok()?, 0.0]),
        [x, y, z] => Some([x.parse().ok()?, y.parse().ok()?, z.parse().ok()?]),
        _ => None,
    }
}

pub(crate) fn is_true(text: &str) -> bool {
    is_any(text, &["1", "true", "yes", "directed"])
}
