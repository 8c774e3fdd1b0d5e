//! The `positions.dat` of Cooja's Mobility plugin: rows of `index seconds x y`.

use std::collections::BTreeMap;

use super::rows::{Rows, filled};
use crate::Builder;
use crate::error::{Error, Result};
use crate::movement::{Script, Step, Steps};
use crate::names::count_distinct;
use crate::read::{clock, values};

/// Whether rows of four numbers are movement, and not `id x y z`. Fails if they could be either.
pub(crate) fn is_movement(rows: Rows, extension: &str) -> Result<bool> {
    let (mut pairs, mut fit) = (Vec::new(), true);
    rows.each_while(&mut |cells| {
        let pair = match filled(cells)[..] {
            [index, time, _, _] => index_of(index).zip(values::number(time)),
            _ => None,
        };
        // A damaged row further down is left for the reader to refuse.
        fit &= pair.is_some() || pairs.len() > 1;
        pairs.extend(pair);
        Ok(pair.is_some())
    })?;
    let Some(&(first_index, first_time)) = pairs.first().filter(|_| fit) else { return Ok(false) };
    let repeats = count_distinct(pairs.iter().map(|pair| pair.0.into()).collect()) < pairs.len();
    let in_order = pairs.iter().map(|pair| pair.1).is_sorted();
    let all_at_start = pairs.iter().all(|pair| pair.1 == 0.0);
    let ambiguous = |cause, advice| Err(Error::ambiguous(cause, advice).at(rows.text, rows.start));
    match (repeats, extension == "dat") {
        (true, true) if !pairs.iter().map(|pair| pair.0).is_sorted() => Ok(true),
        (true, _) if !in_order => ambiguous(
            "motes have several rows, and the second column is not in order of time as Cooja needs it",
            "for movement, give --columns id,time,x,y or --columns time,id,x,y; else remove the repeated row",
        ),
        (true, is_dat) => Ok(is_dat || first_time == 0.0),
        (false, true) => Ok(all_at_start),
        (false, false) if all_at_start && first_index == 0 && pairs.len() > 1 => ambiguous(
            "the second column is all 0, so it could be x or Cooja's time",
            "give --columns id,x,y,z or --columns id,time,x,y",
        ),
        (false, false) => Ok(false),
    }
}

fn index_of(cell: &str) -> Option<u32> {
    values::id(cell).parse().ok().filter(|&index| index < u32::MAX)
}

/// Cooja takes the rows in the file's order, so an overdue one runs at once. After the last it starts again.
pub(crate) fn read(rows: Rows, builder: &mut Builder) -> Result<&'static str> {
    let (mut motes, mut now) = (BTreeMap::<u32, Steps>::new(), 0);
    rows.each_filled(|cells| {
        let wrong = || Error::expected("Cooja's `index seconds x y`", &cells.join(" "));
        let [index, time, x, y] = *cells else { return Err(wrong()) };
        let time = clock::micros(values::bounded(time)?)?;
        if time < now {
            builder.note("some rows are not in order of time, and were run at once as in Cooja");
        }
        now = now.max(time);
        let jump = Step::Jump([Some(values::bounded(x)?), Some(values::bounded(y)?), None]);
        motes.entry(index_of(index).ok_or_else(wrong)?).or_default().push((now, jump));
        Ok(())
    })?;
    builder.findings.script = Some(Script::numbered(motes, 1, Some(now)));
    builder.y_points_down();
    Ok("Cooja movement")
}
