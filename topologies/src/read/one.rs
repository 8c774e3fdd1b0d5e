//! The ONE simulator's movement files, which are refused by name: they would pass for BonnMotion's.
//!
//! The first line has the least and greatest time, x, y and perhaps z. Each later line is `time id x y`.

use super::{opening, unsupported, values};
use crate::error::Error;

pub(crate) fn is_movement(text: &str) -> bool {
    let mut lines = rows(text).map(|line| Vec::from_iter(line.split_whitespace().take(9)));
    let first = lines.next().unwrap_or_default();
    let bounds: Option<Vec<_>> = first.into_iter().map(values::number).collect();
    let Some(bounds) = bounds.filter(|bounds| matches!(bounds.len(), 6 | 8)) else { return false };
    let is_within = |cell: &str, pair: usize| {
        values::number(cell)
            .is_some_and(|it| (bounds[2 * pair]..=bounds[2 * pair + 1]).contains(&it))
    };
    let fits = |row: Vec<&str>| match row[..] {
        [time, _, x, y] => is_within(time, 0) && is_within(x, 1) && is_within(y, 2),
        _ => false,
    };
    lines.take(8).map(fits).reduce(|all, this| all && this) == Some(true)
}

pub(crate) fn refusal(text: &str) -> Error {
    let advice = "put the header `time id x y` in place of its first line";
    unsupported("a movement file of the ONE simulator", advice)
        .at_part(text, rows(text).next().unwrap_or(text))
}

fn rows(text: &str) -> impl Iterator<Item = &str> {
    opening(text).lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'))
}
