//! What elections do when their network splits.

use super::{capitalized, names};
use crate::groups::{filtered, group_by};
use crate::results::analysis::Analysis;
use crate::results::answer::Standings;
use crate::results::cell::Cell;
use crate::text::{counted, joined, number};

/// The caveat on the elections to use, and whether the others of `all` share it.
pub(super) fn caveat(analysis: &Analysis, picked: &[&Cell], all: &[&Cell]) -> Option<String> {
    let groups = by_guarantee(analysis, all);
    let is_shared = matches!(&groups[..], [alike] if alike.len() > picked.len());
    Some(
        outcome(analysis, picked)? + if is_shared { " The same holds for the others." } else { "" },
    )
}

/// Unless it needs a majority, an election that heals does not keep a split network to one leader.
fn outcome(analysis: &Analysis, cells: &[&Cell]) -> Option<String> {
    let heals = |cell: &&&Cell| cell.has("share_with_one_leader") && cell.has("frames_per_hour");
    let cell = cells.iter().filter(heals).max_by_key(|cell| cell.split.0)?;
    let needs_majority =
        |cell: &&Cell| analysis.theory(cell).claims.is_some_and(|it| it.majority.is_some());
    let result = match cells.iter().filter(|cell| needs_majority(cell)).count() {
        0 => "each part gets its own leader",
        all if all == cells.len() => "only a part with a majority has a leader",
        _ => return None,
    };
    let here = match cell.split.0 {
        0 => String::new(),
        split => format!(", as in {} of its {}", number(split as f64), counted(cell.runs, "run")),
    };
    Some(format!(" If the network splits{here}, {result}."))
}

/// What each election promises of a split network, where one heals by itself and so may seem to prevent a split.
pub(super) fn guarantees(analysis: &Analysis, standings: &Standings) -> Option<String> {
    let claims = |cell: &Cell| analysis.theory(cell).claims;
    let groups = by_guarantee(analysis, &standings.cells);
    let in_choice = standings.pick().and_then(|it| outcome(analysis, &it.decisive.leading_cells()));
    if groups.len() == 1 && in_choice.is_some() {
        return None;
    }
    let elections = groups.concat();
    let stands_out = |cell: &&Cell| claims(cell).is_some_and(|it| it.heals || it.exclusive);
    let sentence = |alike: &Vec<&Cell>| {
        let is_the_rest = groups.len() == 2 && alike.len() > 3 && 2 * alike.len() > elections.len();
        if groups.len() == 1 {
            let first = alike.iter().copied().find(stands_out).map_or("", |cell| &cell.algorithm);
            let guarantee = capitalized(guarantee(analysis, alike[0]));
            return (false, format!("{guarantee}, under {first} as under the others."));
        }
        let who = if is_the_rest { "the others".to_owned() } else { names(alike) };
        (is_the_rest, format!("Under {who}, {}.", guarantee(analysis, alike[0])))
    };
    let mut sentences = Vec::from_iter(groups.iter().map(sentence));
    sentences.sort_by_key(|&(is_the_rest, _)| is_the_rest);
    let text = joined(sentences.iter().map(|(_, sentence)| sentence), " ");
    (elections.len() > 1 && elections.iter().any(stands_out)).then_some(text)
}

fn guarantee(analysis: &Analysis, cell: &Cell) -> &'static str {
    analysis.theory(cell).claims.map_or("", |claims| claims.guarantee())
}

/// The elections among `cells`.
fn by_guarantee<'a>(analysis: &Analysis, cells: &[&'a Cell]) -> Vec<Vec<&'a Cell>> {
    let elections = filtered(cells, &|it| it.runs > 0 && analysis.theory(it).claims.is_some());
    group_by(&elections, &|cell| guarantee(analysis, cell).to_owned())
}
