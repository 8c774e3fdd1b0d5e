//! The sentences that a reader wants first: which algorithm is cheapest, and whether any run failed.

use super::dimensions::{Dimensions, group_by};
use super::summary::{Cell, Summary};
use crate::statistics::Statistics;
use crate::sweep::{ENERGY, FRAMES, MESSAGES, Metric, RECOVERY_TIME, TIME};
use crate::text::number;

const MOST_NETWORKS: usize = 6;

/// The algorithms at one point that never failed there, cheapest first.
fn ranking<'a>(
    cells: impl IntoIterator<Item = &'a Cell>,
    metric: &Metric,
) -> Vec<(&'a str, &'a Statistics)> {
    let sound = cells.into_iter().filter(|cell| cell.failed == 0);
    let mut ranked: Vec<_> = sound
        .filter_map(|cell| Some((cell.algorithm.as_str(), cell.statistics(metric)?)))
        .collect();
    ranked.sort_by(|a, b| a.1.mean.total_cmp(&b.1.mean));
    ranked
}

/// A sentence for each network, at its largest, and one for the sweep as a whole. Only elections are ranked.
pub(super) fn cheapest(summary: &Summary, dimensions: &Dimensions) -> Vec<String> {
    if !summary.measures(MESSAGES) {
        return Vec::new();
    }
    let mut cells: Vec<_> =
        summary.cells.iter().filter(|cell| dimensions.is_baseline(cell)).collect();
    dimensions.keep_largest(&mut cells);
    let points = group_by(cells, |cell| &cell.topology);
    let mut sentences: Vec<_> = points
        .iter()
        .take(MOST_NETWORKS)
        .filter_map(|(_, cells)| at_point(dimensions, cells))
        .collect();

    let points = summary.points().count();
    if points > 1 && summary.sweep.algorithms.len() > 1 {
        let winners = summary.points().flat_map(|cells| {
            let ranked = ranking(cells, MESSAGES);
            let least = ranked.first().map(|first| first.1.mean);
            ranked
                .into_iter()
                .take_while(move |entry| Some(entry.1.mean) == least)
                .map(|entry| entry.0)
        });
        let mut wins = group_by(winners, |winner| *winner);
        wins.sort_by_key(|(_, points)| std::cmp::Reverse(points.len()));
        let wins: Vec<_> = wins
            .iter()
            .map(|(name, won)| format!("{name} in {}", number(won.len() as f64)))
            .collect();
        if !wins.is_empty() {
            sentences.push(format!(
                "Fewest messages in the {} cases compared: {}.",
                number(points as f64),
                wins.join(", ")
            ));
        }
    }
    sentences
}

fn at_point(dimensions: &Dimensions, cells: &[&Cell]) -> Option<String> {
    let ranked = |metric| ranking(cells.iter().copied(), metric);
    let by_messages = ranked(MESSAGES);
    let &(winner, best) = by_messages.first()?;
    let (place, messages) = (dimensions.describe_point(cells[0]), number(best.mean));
    let Some(&(second, next)) = by_messages.get(1) else {
        return Some(format!("On {place}, {winner} sends {messages} messages."));
    };
    let mut sentence = if best.mean == next.mean {
        format!("On {place}, {winner} and {second} are cheapest, with {messages} messages each.")
    } else {
        let caveat = if overlap(best, next) { ", though their 95% intervals overlap" } else { "" };
        let rival = number(next.mean);
        format!(
            "On {place}, {winner} is cheapest: {messages} messages against {rival} for {second}{caveat}."
        )
    };
    let others = [
        (FRAMES, "The fewest frames are sent by", ""),
        (ENERGY, "The least energy is used by", " J"),
        (TIME, "The quickest is", " s"),
        (RECOVERY_TIME, "The quickest to recover is", " s"),
    ];
    for (metric, opening, unit) in others {
        let ranked = ranked(metric);
        let [(name, least), (rival, next), ..] = ranked[..] else { continue };
        if least.mean > 0.0 && (name != winner || metric.name != FRAMES.name) {
            let caveat = if overlap(least, next) {
                format!(", level with {rival} within their intervals")
            } else {
                String::new()
            };
            sentence += &format!(" {opening} {name}: {}{unit}{caveat}.", number(least.mean));
        }
    }
    Some(sentence)
}

/// Whether the 95% intervals of two means meet.
fn overlap(lower: &Statistics, higher: &Statistics) -> bool {
    lower.mean + lower.margin.unwrap_or(0.0) >= higher.mean - higher.margin.unwrap_or(0.0)
}

pub(super) fn verdicts(summary: &Summary) -> String {
    let runs = number(summary.runs() as f64);
    match summary.failed() {
        0 if summary.runs() == 1 => "The one run has the verdict ok.".to_owned(),
        0 => format!("All {runs} runs have the verdict ok."),
        failed => format!(
            "{} of {runs} runs failed, and are left out of the statistics.",
            number(failed as f64)
        ),
    }
}

/// A sentence for each algorithm that ran where its assumptions do not hold.
pub(super) fn broken_assumptions(summary: &Summary) -> impl Iterator<Item = String> {
    summary.broken_assumptions.iter().map(|(algorithm, example)| {
        let cells = summary.cells.iter().filter(|cell| cell.algorithm == *algorithm);
        let runs = number(cells.map(|cell| cell.outside_assumptions).sum::<u64>() as f64);
        format!("{runs} of the runs of {algorithm} broke its assumptions: {example}")
    })
}
