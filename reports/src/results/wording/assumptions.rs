//! What the results take for granted.

use motenet_emulator::outcome::LinkSource;

use super::names;
use crate::groups::{filtered, group_by};
use crate::results::analysis::Analysis;
use crate::results::answer::Answer;
use crate::results::cell::Cell;
use crate::results::guess::Guessed;
use crate::results::theory::{GIVEN, Need};
use crate::text::{joined, listed};

/// The ids, the settings, and what motes are told.
pub(in crate::results) fn assumed(analysis: &Analysis, answer: &Answer) -> Vec<String> {
    let (sweep, mut parts) = (analysis.summary.sweep, Vec::new());
    let cells = analysis.cells_where(&|cell| !cell.ids.is_empty());
    if !sweep.has("ids") {
        for alike in group_by(&cells, &|cell| cell.ids.clone()) {
            parts.push(match alike[0].ids.as_str() {
                "shuffled" => "a file's own ids, shuffled afresh for each seed",
                "file" => "a file's own ids, kept in place because a setting names a mote",
                "random" => "ids 1 to n, in a new random order for each seed",
                other => other,
            });
        }
    }
    if !analysis.is_of_rules() && !sweep.has("medium") && !sweep.has("survey") {
        parts.push("links with no radio");
    }
    let fixed = analysis.dimensions.fixed();
    parts.extend((!fixed.is_empty()).then_some(&*fixed));
    let mut sentences =
        Vec::from_iter((!parts.is_empty()).then(|| format!("Assumed: {}.", parts.join("; "))));

    sentences.extend(analysis.guessed.map(|guessed| {
        let mut sentence = match guessed {
            Guessed::All => format!("{}.", LinkSource::Guess),
            Guessed::Some => format!("in some runs, {}.", LinkSource::Guess),
        };
        sentence[..1].make_ascii_uppercase();
        sentence
    }));
    if sweep.has_faults_to_move() && cells.iter().any(|cell| cell.has("election_period")) {
        sentences.push("Each seed moves the timed faults by its own share of a period.".to_owned());
    }
    if analysis.is_projected(&cells) {
        sentences.push(
            "Lifetimes beyond the end of a run are projected from its steady state.".to_owned(),
        );
    }
    if analysis.summary.metric("cold_frames").is_some() {
        let given =
            listed(GIVEN.iter().filter_map(|&(what, needs)| given_to(analysis, what, needs)));
        if !given.is_empty() {
            sentences.push(format!("Except in a cold start, motes are given {given}."));
        }
    }
    if !answer.slowed_by_rounds.is_empty() {
        sentences.push(format!(
            "A cold start is quicker for {}: motes then wake each other and go on at once, while motes that start together wait out each round.",
            names(&answer.slowed_by_rounds)
        ));
    }
    sentences
}

/// `what`, with the algorithms that need it unless all do. There is none if no algorithm does.
fn given_to(analysis: &Analysis, what: &str, needs: Need) -> Option<String> {
    let cells = Vec::from_iter(analysis.summary.points().next()?);
    let takes = |cell: &Cell| analysis.theory(cell).claims.is_some_and(needs);
    let takers = filtered(&cells, &takes);
    match (takers.len(), &filtered(&cells, &|cell| !takes(cell))[..]) {
        (0, _) => None,
        (_, []) => Some(what.to_owned()),
        (3.., [other]) => Some(format!("{what} (all but {})", other.algorithm)),
        _ => Some(format!("{what} ({})", joined(takers.iter().map(|it| &it.algorithm), ", "))),
    }
}
