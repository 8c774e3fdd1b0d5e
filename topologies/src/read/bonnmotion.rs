//! BonnMotion's movement files: a line for each mote, of waypoints `t x y` or `t x y z`.

use super::{clock, each_line, opening, values};
use crate::error::{Error, Result};
use crate::movement::{Script, Step};
use crate::{Builder, LoadOptions};

/// Whether the first lines hold several waypoints, as no table of positions does.
pub(crate) fn is_likely(text: &str) -> bool {
    let lines = text.lines().filter(|line| !line.starts_with('#')).take(64);
    let Ok(rows) = lines.map(numbers).collect::<Result<Vec<_>>>() else { return false };
    rows.iter().any(|row| row.len() > 4)
        && [3, 4].into_iter().any(|width| rows.iter().all(|row| fits(row, width)))
}

pub(crate) fn read(
    text: &str,
    options: &LoadOptions,
    builder: &mut Builder,
) -> Result<&'static str> {
    let mut rows = Vec::new();
    each_line(text, text, &mut |line| numbers(line).map(|row| rows.push((line, row))))?;
    let all_fit = |width| rows.iter().all(|(_, row)| fits(row, width));
    let width = match &options.columns {
        Some(names) if matches!(names.split(',').count(), 3 | 4) => names.split(',').count(),
        Some(names) => return Err(Error::expected("--columns time,x,y or time,x,y,z", names)),
        None if opening(text).lines().any(|line| line.trim() == "#3D") => 4,
        None if all_fit(3) && all_fit(4) && !rows.is_empty() => {
            let cause = "the waypoints could have two coordinates or three";
            return Err(Error::ambiguous(cause, "give --columns time,x,y or --columns time,x,y,z")
                .at_part(text, rows[0].0));
        }
        None => 3 + usize::from(all_fit(4)),
    };
    let mut script = Script { first_key: Some(0), ..Script::default() };
    for (index, (line, row)) in rows.iter().enumerate() {
        let blame = |error: Error| error.at_part(text, line);
        if !fits(row, width) {
            let cause =
                format!("expected BonnMotion's waypoints of {width} numbers, in order of time");
            return Err(blame(Error::new(cause)));
        }
        let mut steps = Vec::with_capacity(row.len() / width);
        for point in row.chunks(width) {
            let place = [1, 2, 3].map(|axis| point.get(axis).copied());
            steps.push((clock::micros(point[0]).map_err(blame)?, Step::Arrive(place)));
        }
        script.motes.push((index.to_string(), steps));
    }
    (builder.findings.script, builder.findings.took_columns) = (Some(script), true);
    Ok("BonnMotion movement")
}

fn numbers(line: &str) -> Result<Vec<f64>> {
    line.split_whitespace().map(values::bounded).collect()
}

/// Whether a row is waypoints of `width` numbers, in order of time.
fn fits(row: &[f64], width: usize) -> bool {
    row.len().is_multiple_of(width) && row.iter().step_by(width).is_sorted()
}
