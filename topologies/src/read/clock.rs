//! The times of a trace, as seconds or as dates.

use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime};

use super::values;
use crate::error::{Error, Result};
use crate::limits::MAX_SECONDS;

pub(crate) fn micros(seconds: f64) -> Result<u64> {
    if !(0.0..=MAX_SECONDS).contains(&seconds) {
        return Err(Error::new(format!(
            "expected a time from 0 to {MAX_SECONDS} seconds, found {seconds}"
        )));
    }
    Ok((seconds * 1e6).round() as u64)
}

/// Reads the cells of a time column, in microseconds.
#[derive(Default)]
pub(crate) struct Clock {
    /// The earliest date so far. Times are counted from it, if there is one.
    start: Option<u64>,
    /// Rows come in runs of one time, and dates are slow to parse.
    last: Option<(String, u64)>,
}

impl Clock {
    /// `unit` is the microseconds in a bare number, where the column's name gives it.
    pub(crate) fn read(&mut self, text: &str, unit: Option<u32>) -> Result<u64> {
        if let Some((_, time)) = self.last.as_ref().filter(|(last, _)| last == text) {
            return Ok(*time);
        }
        let counted = count(text, unit);
        let time = counted.or_else(|| date(text)).ok_or_else(|| {
            Error::expected("a time in seconds, or a date such as 2024-05-31 10:00:00", text)
        })?;
        if counted.is_none() || time as f64 >= MAX_SECONDS * 1e6 {
            self.start = Some(self.start.map_or(time, |start| start.min(time)));
        }
        self.last = Some((text.to_owned(), time));
        Ok(time)
    }

    /// Turns what was read into the time since the start.
    pub(crate) fn elapsed(&self, time: u64) -> u64 {
        time.saturating_sub(self.start.unwrap_or(0))
    }
}

fn count(text: &str, unit: Option<u32>) -> Option<u64> {
    let (value, own_unit) = values::split_unit(text);
    let value = values::number(value)?;
    let unit = if own_unit.is_empty() { unit } else { Some(values::time_unit(own_unit)?) };
    // Unix times in seconds, milliseconds, microseconds and nanoseconds are told apart by their size.
    let by_size = match value {
        ..1e11 => 1e6,
        ..1e14 => 1e3,
        ..1e17 => 1.0,
        _ => 1e-3,
    };
    let micros = value * unit.map_or(by_size, f64::from);
    (0.0..1e17).contains(&micros).then(|| micros.round() as u64)
}

/// Only dates with the year first are read, since 01/02/2024 has two meanings.
fn date(text: &str) -> Option<u64> {
    let plain = text.replace('/', "-").replace(['T', '_'], " ");
    let has_year_first = plain.find('-') == Some(4);
    let with = |format| NaiveDateTime::parse_from_str(&plain, format).ok();
    let date = match has_year_first {
        true => with("%F %T%.f")
            .or_else(|| text.parse::<DateTime<FixedOffset>>().ok().map(|date| date.naive_utc()))
            .or_else(|| with("%F %R"))
            .or_else(|| with("%F %H.%M.%S"))
            .or_else(|| plain.parse::<NaiveDate>().ok().map(NaiveDateTime::from))?,
        false => NaiveDate::default().and_time(NaiveTime::parse_from_str(text, "%T%.f").ok()?),
    };
    date.and_utc().timestamp_micros().try_into().ok()
}
