//! Which election to use, and why.

use super::leaders::{estimate, purpose, superlative};
use super::told::Told;
use super::{cause, names, splits};
use crate::groups::group_by;
use crate::results::analysis::Analysis;
use crate::results::answer::{Choice, Objection, Pick, Score};
use crate::results::cell::Cell;
use crate::text::{listed, listed_with, strings};

pub(super) fn sentences(
    analysis: &Analysis,
    choice: &Choice,
    all: &[&Cell],
    told: &Told,
) -> String {
    let Choice { pick, passed_over, exclusive } = choice;
    let mut text = pick
        .as_ref()
        .map_or("None is recommended.".to_owned(), |it| recommendation(analysis, it, all, told));
    if !exclusive.is_empty() {
        let algorithms = strings(exclusive.iter().map(|cell| &cell.algorithm));
        text += &format!(" If two must never lead, use {}.", listed_with(&algorithms, "or"));
    }
    let deadline = |Pick { time, deadline, .. }: &Pick| {
        time.amount(*deadline) + if time.name == "cold_time" { " from a cold start" } else { "" }
    };
    let deadline = pick.as_ref().map(deadline).unwrap_or_default();
    let why = |objection| match objection {
        Objection::Flaw(flaw) => format!("Passed over because of {}", cause(flaw)),
        Objection::Scattered => {
            "Passed over because the motes were mostly apart, under several leaders".to_owned()
        }
        Objection::FailedCold => "Left out for failed cold starts".to_owned(),
        Objection::WaitsByIds => "Passed over for a time that grows with the ids".to_owned(),
        Objection::TooSlow { is_cheaper: true } => {
            format!("Cheaper, but passed over for taking more than {deadline} at worst")
        }
        Objection::TooSlow { .. } => {
            format!("Passed over for taking more than {deadline} at worst")
        }
    };
    for alike in group_by(passed_over, &|(_, objection)| why(objection)) {
        let cells = Vec::from_iter(alike.iter().map(|(cell, _)| *cell));
        text += &format!(" {}: {}.", why(alike[0].1), names(&cells));
    }
    text
}

fn recommendation(analysis: &Analysis, pick: &Pick, all: &[&Cell], told: &Told) -> String {
    let cells = pick.decisive.leading_cells();
    let algorithms = strings(cells.iter().map(|cell| &cell.algorithm));
    let mut text = format!("Use {}.", listed_with(&algorithms, "or"));
    if let Some(tie) = &pick.level_in {
        text += &format!(" The {} longest lives are level, so frames decide.", tie.leaders.len());
    }
    text + &reason(pick, told) + &splits::caveat(analysis, &cells, all).unwrap_or_default()
}

fn reason(Pick { decisive: ranking, time, .. }: &Pick, told: &Told) -> String {
    for score in ranking.leaders.iter().chain(ranking.others.first()) {
        told.add(ranking.metric, score);
    }
    let cost = |score: &Score| ranking.metric.estimate(score.statistics);
    let wait = |&Score { cell, .. }: &Score| match cell.statistics(&time.name) {
        Some(statistics) => {
            told.add(time, &Score { cell, statistics });
            estimate(time, &Score { cell, statistics })
        }
        None => format!("no time{}", purpose(time, cell)),
    };
    let runner_up = ranking
        .others
        .first()
        .map(|next| format!(", against {} for {}", cost(next), next.cell.algorithm))
        .unwrap_or_default();
    let title = superlative(ranking.metric);
    match &ranking.leaders[..] {
        [only] if runner_up.is_empty() => format!(
            " It is the only one left, with {}. It takes {}.",
            estimate(ranking.metric, only),
            wait(only)
        ),
        [only] => {
            format!(" It has the {title}: {}{runner_up}. It takes {}.", cost(only), wait(only))
        }
        several => {
            let each = listed(several.iter().map(|it| format!("{} ({})", cost(it), wait(it))));
            match ranking.is_open {
                true => format!(
                    " There are too few runs to tell which has the {title}: {each}{runner_up}."
                ),
                false => format!(" They are level for the {title}: {each}{runner_up}."),
            }
        }
    }
}
