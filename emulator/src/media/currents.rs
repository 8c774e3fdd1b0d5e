//! The file in which users give the currents of their own mote.

use std::path::Path;

use motenet_radio_models::Currents;
use toml::Value;

use crate::scenario::settings::spelled;
use crate::scenario::{Time, read_entries, read_text, text_of};
use crate::{Error, suggestion};

const FORMAT: u32 = 1;
const MOST_START_UP: u64 = 5_000;
const KEYS: [&str; 7] =
    ["volts", "sleep", "listening", "receiving", "sending", "start-up", "wake-up"];

pub(super) fn read_currents(path: &Path) -> Result<Currents, Error> {
    let (mut sleep, mut listening, mut receiving, mut sending) = (None, None, None, None);
    let (mut volts, mut start_up, mut wake_up) = (3.0, 0, 0.0);
    read_entries(&read_text(path)?, path, FORMAT, spelled, |key, value| {
        let text = text_of(value, ',').unwrap_or_default();
        match key {
            "sleep" => sleep = Some(milliamperes(value)?),
            "listening" => listening = Some(milliamperes(value)?),
            "receiving" => receiving = Some(milliamperes(value)?),
            "sending" => sending = Some(by_power(value)?),
            "start-up" => start_up = text.parse::<Time>()?.0,
            "wake-up" => wake_up = microcoulombs(value)?,
            "volts" => {
                let number = text.trim_end_matches(['V', 'v', ' ']).parse().ok();
                volts = number
                    .filter(|volts| (0.1..=100.0).contains(volts))
                    .ok_or_else(|| format!("`{text}` is not a voltage from 0.1 to 100"))?;
            }
            _ => {
                return Err(format!(
                    "`{key}` is no key of a file of currents; {}",
                    suggestion(key, KEYS)
                ));
            }
        }
        if start_up > MOST_START_UP {
            Err("a receiver starts up within 5ms".into())
        } else {
            Ok(())
        }
    })?;
    let missing = |key| {
        Error::reading(path, None, format!("it needs a current for `{key}`, as in {key} = \"5mA\""))
    };
    let listening = listening.ok_or_else(|| missing("listening"))?;
    Ok(Currents {
        volts,
        sleep: sleep.ok_or_else(|| missing("sleep"))?,
        listening,
        receiving: receiving.unwrap_or(listening),
        sending: sending.ok_or_else(|| missing("sending"))?,
        start_up,
        wake_up,
    })
}

/// In thousandths of `unit`. A bare number is refused, since data sheets mix prefixes.
fn thousandths(value: &Value, unit: char) -> Option<f64> {
    let text = value.as_str()?.trim().to_lowercase();
    let prefixes =
        [("m", 1.0), ("u", 1e-3), ("\u{b5}", 1e-3), ("\u{3bc}", 1e-3), ("n", 1e-6), ("", 1e3)];
    prefixes.into_iter().find_map(|(prefix, factor)| {
        Some(text.strip_suffix(unit)?.strip_suffix(prefix)?.trim().parse::<f64>().ok()? * factor)
    })
}

fn milliamperes(value: &Value) -> Result<f64, String> {
    let current = thousandths(value, 'a').filter(|&current| current > 0.0 && current <= 1e4);
    current.ok_or_else(|| format!("{value} is not a current above 0 and up to 10 A with its unit, such as \"6.2mA\" or \"3uA\""))
}

fn microcoulombs(value: &Value) -> Result<f64, String> {
    let charge = thousandths(value, 'c').filter(|charge| (0.0..=1.0).contains(charge));
    let wrong =
        || format!("{value} is not a charge of up to 1 mC with its unit, such as \"0.6uC\"");
    Ok(1e3 * charge.ok_or_else(wrong)?)
}

/// One current for all powers, or a table of them by dBm.
fn by_power(value: &Value) -> Result<Vec<(i8, f64)>, String> {
    let Some(table) = value.as_table().filter(|table| !table.is_empty()) else {
        return Ok(vec![(0, milliamperes(value)?)]);
    };
    let level = |(power, current): (&String, &Value)| {
        let dbm = power.to_lowercase().trim_end_matches("dbm").trim().parse();
        Ok((
            dbm.map_err(|_| format!("`{power}` is not a power in whole dBm"))?,
            milliamperes(current)?,
        ))
    };
    let mut levels = table.iter().map(level).collect::<Result<Vec<(i8, f64)>, String>>()?;
    levels.sort_by_key(|level| level.0);
    match levels.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        Some(pair) => Err(format!("{} dBm is given twice", pair[0].0)),
        None => Ok(levels),
    }
}
