//! Which election to use: the cheapest of those that are not far slower than the quickest.

use super::leaders::{amount, superlative};
use super::names;
use crate::groups::filtered;
use crate::results::analysis::{Analysis, Ranking, Score};
use crate::results::dimensions;
use crate::results::summary::Cell;
use crate::sweep::Metric;
use crate::text::{listed, listed_with};

/// No saving makes up for taking more than this many times as long as the quickest.
const MOST_SLOWDOWN: f64 = 5.0;
/// But whoever sets `--reelect` accepts a wait of this many of its periods.
const MOST_PERIODS: f64 = 3.0;

pub(super) fn among(analysis: &Analysis, contenders: &[&Cell]) -> Option<String> {
    if analysis.is_of_rules() || contenders.len() < 2 || contenders.iter().any(|cell| cell.runs < 2)
    {
        return None;
    }
    let fails_cold = filtered(contenders, &|cell| cell.failed_cold > 0);
    let sound = filtered(contenders, &|cell| cell.failed_cold == 0);
    // Such an algorithm is quick only if some mote has a small id, and serial numbers are large.
    let waits_by_ids = filtered(&sound, &|cell| analysis.theory(cell).waits_by_ids());
    let sound = filtered(&sound, &|cell| !analysis.theory(cell).waits_by_ids());
    let time = analysis.deciding_time(&sound)?;
    let mut settings = analysis.summary.sweep.settings.keys().zip(&contenders[0].settings);
    let period = settings
        .find(|(key, _)| *key == "reelect")
        .and_then(|(_, value)| dimensions::amount(value));
    let quickest = Ranking::of(&sound, time)?.best().statistics.mean;
    let limit = (MOST_SLOWDOWN * quickest).max(MOST_PERIODS * period.unwrap_or(0.0));
    let is_quick = |cell: &Cell| cell.mean(time).is_some_and(|mean| mean <= limit);

    // Where the first cost leaves a tie, the next decides among those tied.
    let (mut field, mut rankings) = (filtered(&sound, &is_quick), Vec::new());
    for cost in analysis.deciding_costs(&sound) {
        let Some(ranking) =
            Ranking::of(&field, cost).filter(|_| rankings.is_empty() || field.len() > 1)
        else {
            continue;
        };
        field = ranking.leaders.iter().map(|score| score.cell).collect();
        rankings.push(ranking);
    }
    let (decisive, tied) = rankings.split_last()?;
    let mut sentence = format!("Use {}.", listed_with(&decisive.names(), "or"));
    for tie in tied {
        sentence +=
            &format!(" The {} longest lives are level, so frames decide.", tie.leaders.len());
    }
    sentence += &reason(decisive, time);

    let is_cheaper = |cell: &Cell| {
        Ranking::of(&[decisive.best().cell, cell], rankings[0].metric)
            .is_some_and(|it| it.best().cell.algorithm == cell.algorithm)
    };
    let slow = filtered(&sound, &|cell| !is_quick(cell) && is_cheaper(cell));
    let too_slow =
        format!("Cheaper, but passed over for taking more than {}", time.amount(limit, None));
    for (why, cells) in [
        (too_slow.as_str(), slow),
        ("Passed over for a time that grows with the ids", waits_by_ids),
        ("Left out for failed cold starts", fails_cold),
    ] {
        if !cells.is_empty() {
            sentence += &format!(" {why}: {}.", names(&cells));
        }
    }
    Some(sentence)
}

fn reason(ranking: &Ranking, time: &Metric) -> String {
    let cost =
        |score: &Score| ranking.metric.amount(score.statistics.mean, score.statistics.margin);
    let wait = |score: &Score| {
        let found = score.cell.statistics(&time.name);
        found.map(|found| time.amount(found.mean, found.margin)).unwrap_or_default()
    };
    let task = if time.name == "recovery_time" { "recover" } else { "elect" };
    let runner_up = ranking
        .others
        .first()
        .map(|next| format!(", against {} for {}", cost(next), next.cell.algorithm))
        .unwrap_or_default();
    let title = superlative(ranking.metric);
    match &ranking.leaders[..] {
        [only] if runner_up.is_empty() => format!(
            " No other is a match for it: it takes {} to {task}, and {}.",
            wait(only),
            amount(ranking.metric, only.statistics.mean, only.statistics.margin)
        ),
        [only] => {
            let (cost, wait) = (cost(only), wait(only));
            format!(" It has the {title}: {cost}{runner_up}. It takes {wait} to {task}.")
        }
        several => {
            let each = |score: &Score| format!("{} ({} to {task})", cost(score), wait(score));

            format!(
                " They are level for the {title}: {}{runner_up}.",
                listed(several.iter().map(each))
            )
        }
    }
}
