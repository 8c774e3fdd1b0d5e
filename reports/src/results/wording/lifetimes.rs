//! What goes with a lifetime: what it is for, and which mote ends it.

use crate::groups::{filtered, sorted_by};
use crate::results::cell::Cell;
use crate::text::{counted, listed};

/// The chip, wake interval and cell of these cells' lifetimes.
pub(in crate::results) fn conditions(cells: &[&Cell]) -> Option<String> {
    let mut all = cells.iter().map(|cell| &cell.lifetime_conditions).filter(|it| !it.is_empty());
    let first = all.next()?;
    let others = if all.all(|it| it == first) {
        ""
    } else {
        ", or what a swept setting puts in their place"
    };
    Some(format!("Lifetimes are for {first}{others}."))
}

/// Such as `roof (3 runs) and gate (1 run)`.
pub(in crate::results) fn first_to_die(cell: &Cell) -> String {
    listed(
        cell.first_to_die.iter().map(|(name, runs)| format!("{name} ({})", counted(*runs, "run"))),
    )
}

pub(super) fn at_point(cells: &[&Cell]) -> Option<String> {
    let mut sentence = conditions(cells)?;
    let life = |cell: &Cell| cell.statistics("lifetime").map_or(0.0, |found| -found.mean);
    let named = filtered(cells, &|cell| !cell.first_to_die.is_empty());
    if let Some(longest) = sorted_by(&named, &life).first() {
        sentence +=
            &format!(" First to die with {}: {}.", longest.algorithm, first_to_die(longest));
    }
    Some(sentence)
}
