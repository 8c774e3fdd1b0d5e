//! Who leads in each cost at one point, and what each leader pays in the others.

use super::names;
use super::told::Told;
use crate::groups::{filtered, group_by, sorted_by};
use crate::results::analysis::Analysis;
use crate::results::answer::{Ranking, Score, Standings};
use crate::results::cell::Cell;
use crate::sweep::{Metric, Unit};
use crate::text::{listed, number, rough, span};

/// Each metric that is ranked, what its leader is called, and the words after an amount of it.
const CRITERIA: [(&str, &str, &str); 18] = [
    ("lifetime", "longest life", " to the first death"),
    ("share_with_one_leader", "most time with one leader", " of the time with one leader"),
    ("messages", "fewest messages", ""),
    ("messages_per_election", "fewest messages per election", " per election"),
    ("messages_per_hour", "fewest messages per hour", " an hour"),
    ("frames", "fewest frames", ""),
    ("frames_to_elect", "fewest frames", ""),
    ("frames_per_election", "fewest frames per election", " per election"),
    ("frames_per_hour", "fewest frames per hour", " an hour"),
    ("time", "quickest", " to elect"),
    ("recovery_time", "quickest to recover", " to recover"),
    ("energy", "least energy", ""),
    ("energy_per_hour", "least energy per hour", " an hour"),
    ("steps", "fewest steps", ""),
    ("rounds", "fewest rounds", ""),
    ("seconds", "quickest", " to stabilize"),
    ("cold_frames", "fewest frames from a cold start", " from a cold start"),
    ("cold_time", "quickest from a cold start", " to elect from a cold start"),
];

fn criterion(metric: &Metric) -> (&'static str, &'static str) {
    let found = CRITERIA.iter().find(|criterion| criterion.0 == metric.name);
    found.map_or(("best", ""), |criterion| (criterion.1, criterion.2))
}

/// What the best in a metric is called, such as `fewest frames`.
pub(super) fn superlative(metric: &Metric) -> &'static str {
    criterion(metric).0
}

/// The words after an amount of a metric. They say which start a time is from, if a cell has both.
pub(super) fn purpose(metric: &Metric, cell: &Cell) -> &'static str {
    match metric.name == "time" && cell.has("cold_time") {
        true => " to elect from a warm start",
        false => criterion(metric).1,
    }
}

/// Such as `3.1 s to elect`.
fn mean(metric: &Metric, score: &Score) -> String {
    metric.amount(score.statistics.mean) + purpose(metric, score.cell) + &worst(score.cell, metric)
}

/// Such as `3.1 ± 0.2 s to elect`.
pub(super) fn estimate(metric: &Metric, score: &Score) -> String {
    metric.estimate(score.statistics) + purpose(metric, score.cell) + &worst(score.cell, metric)
}

/// What follows a mean time to recover. It is empty for other metrics.
fn worst(cell: &Cell, metric: &Metric) -> String {
    cell.worst_to_show(metric)
        .map(|it| format!(" and {} at worst", metric.amount(it)))
        .unwrap_or_default()
}

pub(in crate::results) fn capitalized(text: &str) -> String {
    let (first, rest) = text.split_at(text.ceil_char_boundary(1));
    first.to_uppercase() + rest
}

pub(super) fn at_point(analysis: &Analysis, standings: &Standings, told: &Told) -> Vec<String> {
    let (all, mut sentences) = (Vec::from_iter(&standings.rankings), Vec::new());
    let contests = filtered(&all, &Ranking::is_contest);
    // Each tie gets a sentence, and each sole leader one for all the metrics that it leads in.
    let key = |ranking: &Ranking| match ranking.leaders[..] {
        [leader] => leader.cell.algorithm.clone(),
        _ => format!("tie in {}", ranking.metric.name),
    };
    let is_of_one_election =
        |it: &Ranking| it.metric.name.ends_with("per_election") || it.metric.name == "time";
    let prices = filtered(&contests, &|it| !standings.keeps_leaders || !is_of_one_election(it));
    let is_the_choice = |ranking: &Ranking| {
        standings.pick().map(|pick| &pick.decisive).is_some_and(|decisive| {
            decisive.metric.name == ranking.metric.name
                && names(&decisive.leading_cells()) == names(&ranking.leading_cells())
        })
    };
    for led in group_by(&contests, &key) {
        let led = filtered(&led, &|it| !is_the_choice(it));
        let Some(&first) = led.first() else { continue };
        sentences.push(match first.leaders[..] {
            [leader] => sole_leader(leader.cell, &led, &prices, told),
            _ => tie(first, &prices, told),
        });
    }
    if standings.contenders.len() < 2 {
        for own in group_by(&filtered(&all, &|ranking| !ranking.is_contest()), &key) {
            let new = own.iter().filter(|it| told.add(it.metric, &it.best()));
            let figures = listed(new.map(|it| estimate(it.metric, &it.best())));
            let name = &own[0].best().cell.algorithm;
            sentences.extend((!figures.is_empty()).then(|| format!("{name}: {figures}.")));
        }
    }
    sentences.extend(rounds(analysis, &standings.contenders));
    sentences.extend(endless(&standings.contenders));
    sentences
}

fn sole_leader(cell: &Cell, led: &[&Ranking], all: &[&Ranking], told: &Told) -> String {
    let titles = capitalized(&listed(led.iter().map(|it| superlative(it.metric))));
    let margin_of_victory = |ranking: &&Ranking| {
        let own = mean(ranking.metric, &ranking.best());
        let Some(next) = ranking.others.first() else { return own };
        let (name, mean) = (&next.cell.algorithm, next.statistics.mean);
        if !told.add(ranking.metric, next) {
            return format!("{own} (next: {name})");
        }
        let figure = match ranking.metric.unit {
            Unit::Count(_) => number(mean),
            _ => ranking.metric.amount(mean),
        };
        format!("{own} (next: {name}, {figure})")
    };
    let (new, known): (Vec<&Ranking>, Vec<_>) =
        led.iter().partition(|it| told.add(it.metric, &it.best()));
    let wins = clause(", with ", listed(new.iter().map(margin_of_victory)));
    let mut sentence = format!("{titles}: {}{wins}.", cell.algorithm);
    for &Ranking { metric, ref others, .. } in known {
        if let Some(next) = others.first().filter(|next| told.add(metric, next)) {
            sentence += &format!(" Next is {}, with {}.", next.cell.algorithm, mean(metric, next));
        }
    }
    let price = |ranking: &Ranking, own: &Score| {
        let ratio = own.statistics.mean / ranking.best().statistics.mean;
        let ratio = ratio.is_finite().then(|| format!(" ({} times the best)", times(ratio)));
        let amount = ranking.metric.amount(own.statistics.mean) + purpose(ranking.metric, cell);
        amount + &ratio.unwrap_or_default() + &worst(cell, ranking.metric)
    };
    let prices = listed(all.iter().filter_map(|it| Some(price(it, new_price(it, cell, told)?))));
    if !prices.is_empty() {
        sentence += &format!(" It pays with {prices}.");
    }
    sentence
}

/// The score of a cell that is behind, unless the answer has already given it.
fn new_price<'a>(ranking: &'a Ranking, cell: &Cell, told: &Told) -> Option<&'a Score<'a>> {
    ranking.behind(cell).filter(|score| told.add(ranking.metric, score))
}

/// Nothing, if there is no text.
fn clause(opening: &str, text: String) -> String {
    if text.is_empty() { text } else { format!("{opening}{text}") }
}

/// A ratio, with enough digits to tell it from 1.
pub(super) fn times(ratio: f64) -> String {
    if (0.9..1.1).contains(&ratio) { format!("{ratio:.2}") } else { rough(ratio) }
}

fn tie(tied: &Ranking, all: &[&Ranking], told: &Told) -> String {
    let title = capitalized(superlative(tied.metric));
    let verdict = |who: String| match tied.is_open {
        true => format!("{title}: too few runs to tell between {who}"),
        false => format!("{title}: {who} are level"),
    };
    if tied.leaders.len() > 3 || tied.others.is_empty() && tied.leaders.len() > 2 {
        return format!("{}{}.", verdict(names(&tied.leading_cells())), range(tied, told));
    }
    let describe = |score: &Score| {
        let price = |it: &&Ranking| Some(mean(it.metric, new_price(it, score.cell, told)?));
        let (name, prices) = (&score.cell.algorithm, listed(all.iter().filter_map(price)));
        match told.add(tied.metric, score) {
            true => {
                format!("{name} ({}{})", estimate(tied.metric, score), clause(", for ", prices))
            }
            false if prices.is_empty() => name.clone(),
            false => format!("{name} (for {prices})"),
        }
    };
    verdict(listed(tied.leaders.iter().map(describe))) + "."
}

/// From the best to the last of the leaders whose figures have not been told.
fn range(Ranking { metric, leaders, .. }: &Ranking, told: &Told) -> String {
    let new = filtered(leaders, &|score| !told.has(metric, &score));
    let Some((best, last)) = new.first().zip(new.last()) else { return String::new() };
    let cells = Vec::from_iter(new.iter().map(|score| score.cell));
    let slowest = sorted_by(&cells, &|cell| -cell.worst_to_show(metric).unwrap_or(0.0))[0];
    let [least, most] = [best, last].map(|score| metric.amount(score.statistics.mean));
    let figures = span(least, most) + purpose(metric, best.cell) + &worst(slowest, metric);
    match new.len() == leaders.len() {
        true => format!(", with {figures}"),
        false => format!(", with {figures} for {}", names(&cells)),
    }
}

/// Gives the round length of each algorithm whose time is a multiple of it.
fn rounds(analysis: &Analysis, contenders: &[&Cell]) -> Option<String> {
    let metric = analysis.summary.metric("round_length")?;
    let length = |cell: &&Cell| {
        Some(format!("{} ({} each)", cell.algorithm, metric.amount(cell.mean(metric)?)))
    };
    let lengths = listed(contenders.iter().filter_map(length));
    let mut sentence = format!("Rounds decide the time of {lengths}.");
    let waiting = names(&filtered(contenders, &|cell| {
        analysis.theory(cell).waits_by_ids() && !cell.ids.starts_with("random:")
    }));
    if !waiting.is_empty() {
        sentence += &format!(
            " The time of {waiting} also grows with the smallest id: try --ids random:1..65535."
        );
    }
    (!lengths.is_empty()).then_some(sentence)
}

/// Names the algorithms that keep sending after their election, if the others stop.
fn endless(contenders: &[&Cell]) -> Option<String> {
    let endless = filtered(contenders, &|cell| cell.has("frames_per_hour"));
    (1..contenders.len()).contains(&endless.len()).then(|| {
        format!(
            "Frames count until the motes agree, and go on after that with {}.",
            names(&endless)
        )
    })
}
