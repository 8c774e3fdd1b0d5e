//! What goes with a lifetime: what it is for, and which mote ends it.

use crate::groups::{extremes, filtered, sorted_by};
use crate::results::answer::Standings;
use crate::results::cell::Cell;
use crate::text::{counted, joined, listed, number, span, time};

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

/// The motes that most often die first, and then all others together, each with its runs.
pub(in crate::results) fn first_deaths(cell: &Cell) -> Vec<(&str, u64)> {
    let mut deaths = Vec::from_iter(cell.first_to_die.iter().map(|(name, runs)| (&**name, *runs)));
    let rest = cell.runs_with_a_first_death - deaths.iter().map(|death| death.1).sum::<u64>();
    deaths.extend((rest > 0).then_some(("other motes", rest)));
    deaths
}

/// What the lifetimes of a point are for, and which motes end that of the election to use, or else the longest.
pub(super) fn at_point(standings: &Standings) -> Vec<String> {
    let cells = &standings.cells;
    let conditions = joined(conditions(cells).into_iter().chain(run_length(cells)), " ");
    let life = |cell: &Cell| cell.statistics("lifetime").map_or(0.0, |found| -found.mean);
    let field = standings.pick().map_or(cells.clone(), |pick| pick.decisive.leading_cells());
    let named = filtered(&field, &|cell| !cell.first_to_die.is_empty());
    let deaths = sorted_by(&named, &life).first().map(|cell| first_to_die(cell));
    Some(conditions).filter(|it| !it.is_empty()).into_iter().chain(deaths).collect()
}

/// There is none if some runs end with their election, and no lifetime rests on them.
fn run_length(cells: &[&Cell]) -> Option<String> {
    let measured = filtered(cells, &|cell| cell.has("run_length"));
    let lengths = measured.iter().filter_map(|cell| cell.statistics("run_length"));
    let (least, most) = extremes(lengths.flat_map(|found| [found.min, found.max]))?;
    let is_stopped = |cell: &&Cell| cell.has("frames_per_hour") || cell.has("lifetime");
    let length = span(time(least), time(most));
    measured.iter().all(is_stopped).then(|| format!("Each run lasts {length}."))
}

/// Such as `First to die with lcr: roof in 3 of 4 runs and gate in 1.`
fn first_to_die(cell: &Cell) -> String {
    let mut all = Some(format!(" of {}", counted(cell.runs_with_a_first_death, "run")));
    let death = |(name, runs): (&str, u64)| {
        format!("{name} in {}{}", number(runs as f64), all.take().unwrap_or_default())
    };
    let deaths = listed(first_deaths(cell).into_iter().map(death));
    format!("First to die with {}: {deaths}.", cell.algorithm)
}
