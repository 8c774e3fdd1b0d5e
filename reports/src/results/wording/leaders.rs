//! Who leads in each cost at one point, and what each leader pays in the others.

use super::names;
use crate::groups::{filtered, group_by};
use crate::results::analysis::{Analysis, Ranking};
use crate::results::summary::Cell;
use crate::sweep::{Metric, Unit};
use crate::text::{listed, number, rough};

/// Each metric that is ranked, what its leader is called, and the words after an amount of it.
const CRITERIA: [(&str, &str, &str); 14] = [
    ("lifetime", "longest life", " to the first death"),
    ("share_with_one_leader", "most time with one leader", " of the time with one leader"),
    ("messages", "fewest messages", ""),
    ("messages_per_election", "fewest messages per election", " per election"),
    ("frames", "fewest frames", ""),
    ("frames_per_election", "fewest frames per election", " per election"),
    ("frames_per_hour", "fewest frames per hour", " an hour"),
    ("time", "quickest", " to elect"),
    ("recovery_time", "quickest to recover", " to recover"),
    ("energy", "least energy", ""),
    ("steps", "fewest steps", ""),
    ("rounds", "fewest rounds", ""),
    ("seconds", "quickest", " to stabilize"),
    ("cold_frames", "fewest frames from a cold start", " from a cold start"),
];

fn criterion(metric: &Metric) -> (&'static str, &'static str) {
    let found = CRITERIA.iter().find(|criterion| criterion.0 == metric.name);
    found.map_or(("best", ""), |criterion| (criterion.1, criterion.2))
}

/// What the best in a metric is called, such as `fewest frames`.
pub(super) fn superlative(metric: &Metric) -> &'static str {
    criterion(metric).0
}

/// Such as `3.1 s to elect`.
pub(super) fn amount(metric: &Metric, value: f64, margin: Option<f64>) -> String {
    metric.amount(value, margin) + criterion(metric).1
}

pub(super) fn capitalized(text: &str) -> String {
    let (first, rest) = text.split_at(text.ceil_char_boundary(1));
    first.to_uppercase() + rest
}

pub(super) fn at_point(analysis: &Analysis, contenders: &[&Cell]) -> Vec<String> {
    let criteria = criteria(analysis, contenders);
    let mut all = Vec::from_iter(criteria.iter().filter_map(|it| Ranking::of(contenders, it)));
    all.retain(|it| contenders.len() == 1 || it.leaders.len() + it.others.len() > 1);
    let rankings = Vec::from_iter(&all);
    let mut sentences = Vec::new();
    if let [only] = contenders {
        let figure = |ranking: &&Ranking| {
            let found = ranking.best().statistics;
            amount(ranking.metric, found.mean, found.margin)
        };
        let figures = listed(rankings.iter().map(figure));
        sentences.extend((!figures.is_empty()).then(|| format!("{}: {figures}.", only.algorithm)));
    } else {
        // Each tie gets a sentence, and each sole leader one for all the metrics that it leads in.
        let key = |ranking: &Ranking| match &ranking.names()[..] {
            [name] => name.clone(),
            _ => format!("tie in {}", ranking.metric.name),
        };
        // With `--reelect` the cost that matters is per hour, not that of one election.
        let is_kept = analysis.summary.metric("frames_per_hour").is_some();
        let is_price = |it: &Ranking| {
            !is_kept || !(it.metric.name.ends_with("per_election") || it.metric.name == "time")
        };
        let prices = filtered(&rankings, &is_price);
        for led in group_by(&rankings, &key) {
            sentences.push(match led[0].leaders[..] {
                [leader] => sole_leader(leader.cell, &led, &prices),
                _ => tie(led[0], &prices),
            });
        }
        if contenders.iter().any(|cell| cell.runs == 1) {
            sentences
                .push("One run gives no interval, so chance may decide all of this.".to_owned());
        }
    }
    sentences.extend(rounds(analysis, contenders));
    sentences.extend(endless(analysis, contenders));
    sentences
}

fn criteria<'a>(analysis: &Analysis<'a>, contenders: &[&Cell]) -> Vec<&'a Metric> {
    let summary = analysis.summary;
    let named = |name| summary.metric(name);
    if analysis.is_of_rules() {
        return ["steps", "rounds", "seconds"].into_iter().filter_map(named).collect();
    }
    // Energy grows with the length of a run, so runs must end with their election or all at one time.
    let ends_vary = !summary.sweep.has("duration")
        && (named("frames_per_hour").is_some()
            || contenders.iter().any(|cell| analysis.theory(cell).heals()));
    let energy = named("energy").filter(|_| named("lifetime").is_none() && !ends_vary);
    let costs = [summary.cost("messages"), summary.cost("frames"), named("frames_per_hour")];
    let times = [named("time"), named("recovery_time")];
    let all = [&[named("lifetime"), analysis.leadership()][..], &costs, &times, &[energy]];
    all.concat().into_iter().flatten().collect()
}

fn sole_leader(cell: &Cell, led: &[&Ranking], all: &[&Ranking]) -> String {
    let titles = capitalized(&listed(led.iter().map(|it| superlative(it.metric))));
    let margin_of_victory = |ranking: &&Ranking| {
        let own = amount(ranking.metric, ranking.best().statistics.mean, None);
        let Some(next) = ranking.others.first() else { return own };
        let (name, mean) = (&next.cell.algorithm, next.statistics.mean);
        let figure = match ranking.metric.unit {
            Unit::Count(_) => number(mean),
            _ => ranking.metric.amount(mean, None),
        };
        format!("{own} (next: {name}, {figure})")
    };
    let wins = listed(led.iter().map(margin_of_victory));
    let mut sentence = format!("{titles}: {}, with {wins}.", cell.algorithm);
    let price = |ranking: &&Ranking| {
        let own = ranking.behind(cell)?.statistics.mean;
        let ratio = own / ranking.best().statistics.mean;
        let ratio = ratio.is_finite().then(|| format!(" ({} times the best)", times(ratio)));
        Some(amount(ranking.metric, own, None) + &ratio.unwrap_or_default())
    };
    let prices = listed(all.iter().filter_map(price));
    if !prices.is_empty() {
        sentence += &format!(" It pays with {prices}.");
    }
    sentence
}

/// A ratio, with enough digits to tell it from 1.
pub(super) fn times(ratio: f64) -> String {
    if (0.9..1.1).contains(&ratio) { format!("{ratio:.2}") } else { rough(ratio) }
}

fn tie(tied: &Ranking, all: &[&Ranking]) -> String {
    let title = capitalized(superlative(tied.metric));
    if tied.leaders.len() > 3 || tied.others.is_empty() && tied.leaders.len() > 2 {
        let who = if tied.others.is_empty() { "all".to_owned() } else { listed(tied.names()) };
        let about = amount(tied.metric, tied.best().statistics.mean, None);
        return format!("{title}: no clear winner; {who} are level, from {about}.");
    }
    let describe = |cell: &Cell| {
        let figure = |ranking: &Ranking| {
            let found = cell.statistics(&ranking.metric.name)?;
            let margin = found.margin.filter(|_| ranking.metric.name == tied.metric.name);
            Some(amount(ranking.metric, found.mean, margin))
        };
        let behind = filtered(all, &|ranking| ranking.behind(cell).is_some());
        let prices = listed(behind.into_iter().filter_map(figure));
        let prices = if prices.is_empty() { prices } else { format!(", for {prices}") };
        format!("{} ({}{prices})", cell.algorithm, figure(tied).unwrap_or_default())
    };
    let each = listed(tied.leaders.iter().map(|score| describe(score.cell)));
    format!("{title}: no clear winner between {each}.")
}

/// Gives the round length of each algorithm whose time is a multiple of it.
fn rounds(analysis: &Analysis, contenders: &[&Cell]) -> Option<String> {
    let metric = analysis.summary.metric("round_length")?;
    let length = |cell: &&Cell| {
        Some(format!("{} ({} each)", cell.algorithm, metric.amount(cell.mean(metric)?, None)))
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
fn endless(analysis: &Analysis, contenders: &[&Cell]) -> Option<String> {
    let endless = filtered(contenders, &|cell| analysis.theory(cell).heals());
    let is_mixed = (1..contenders.len()).contains(&endless.len());
    (is_mixed && analysis.summary.metric("frames_per_hour").is_none()).then(|| {
        format!("The costs of {} include keeping its leader until the run ends.", names(&endless))
    })
}
