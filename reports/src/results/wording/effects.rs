//! What each swept setting changes.

use super::leaders::{capitalized, superlative, times};
use super::{Finding, cause, names};
use crate::groups::{extremes, filtered, group_by, sorted_set};
use crate::results::analysis::Analysis;
use crate::results::answer::{Change, Effect, Line, Ranking, Step, has_jump_at_no_loss};
use crate::results::cell::Cell;
use crate::results::flaw::Flaw;
use crate::statistics::Difference;
use crate::sweep::Topic;
use crate::text::{listed, listed_with, span, strings};

const MOST_METRICS: usize = 6;
const MOST_VALUES: usize = 4;

pub(in crate::results) const ACKS: &str =
    "At loss 0 links need no acks, so frames jump as soon as there is any loss.";

/// A cell's value of the setting, with the setting's name.
type Label<'a> = &'a dyn Fn(&Cell) -> String;

pub(super) fn finding(analysis: &Analysis, Effect { setting, lines }: &Effect) -> Option<Finding> {
    let (dimensions, mut sentences) = (&analysis.dimensions, Vec::new());
    let label = &|cell: &Cell| dimensions.label_of(*setting, cell);
    for line in lines {
        let mut own = Vec::from_iter(line.steps.iter().filter_map(|it| step(analysis, it, label)));
        own.extend(left_out(line, label));
        own.extend(line.best_inside.as_ref().map(|ranking| best_value(ranking, label)));
        own.extend(leaders(line, dimensions.is_amount(*setting), label));
        if lines.len() == 1 {
            sentences = own;
        } else if !own.is_empty() {
            sentences.push(format!("{}. {}", dimensions.topology(line.reference), own.join(" ")));
        }
    }
    if has_jump_at_no_loss(analysis, *setting) {
        sentences.push(ACKS.to_owned());
    }
    let mut subject = format!("What {} changes", dimensions.name(*setting));
    if let [only] = &lines[..] {
        subject += &format!(" on {}", dimensions.topology(only.reference));
    }
    (!sentences.is_empty()).then_some(Finding { subject, sentences, ..Finding::default() })
}

fn step(analysis: &Analysis, step: &Step, label: Label) -> Option<String> {
    let Step { from, to, algorithms, changes } = step;
    let (mut clauses, mut level, mut unclear) = (Vec::new(), Vec::new(), Vec::new());
    let is =
        |change: &Change, test: fn(Difference) -> bool| change.before.is_none_or(|it| test(it.1));
    let changes = Vec::from_iter(changes);
    let whose = |changes: &[&Change]| match changes.len() < algorithms.len() {
        true => format!(" for {}", listed(changes.iter().map(|it| &it.cell.algorithm))),
        false => String::new(),
    };
    for all in group_by(&changes, &|change| change.metric.name.to_string()) {
        let name = all[0].metric.words();
        let clear = filtered(&all, &|change| is(change, Difference::is_clear));
        let open = filtered(&all, &|change| !is(change, |it| it != Difference::Unclear));
        if !clear.is_empty() {
            clauses.extend(size(&clear).map(|size| format!("{name} {size}{}", whose(&clear))));
        }
        match (clear.len(), open.len(), algorithms.len()) {
            (0, 0, _) => level.push(name),
            (_, 0, _) => {}
            (_, _, 1) => unclear.extend(size(&open).map(|size| format!("{name} ({size})"))),
            (0, ..) => unclear.push(name),
            _ => unclear.push(name + &whose(&open)),
        }
    }
    clauses.truncate(MOST_METRICS);
    for (words, mut metrics) in
        [("little or no change in", level), ("too few runs to tell about", unclear)]
    {
        metrics.truncate(MOST_METRICS);
        clauses.extend(
            (!metrics.is_empty()).then(|| format!("{words} {}", listed_with(&metrics, "or"))),
        );
    }
    let is_of_all = algorithms.len() == analysis.theories.len();
    let whose = if is_of_all { String::new() } else { format!(", for {}", names(algorithms)) };
    let (from, to) = (label(from), label(to));
    (!clauses.is_empty()).then(|| format!("From {from} to {to}{whose}: {}.", clauses.join("; ")))
}

/// How large some algorithms' changes in one metric are, as in `from 3 s to 5 s` or `up 2.9 to 3.4 times`.
fn size(changes: &[&Change]) -> Option<String> {
    let metric = changes[0].metric;
    let amount = |value| metric.amount_after_name(value);
    if let [Change { before: Some((before, _)), after, .. }] = changes {
        return Some(format!("from {} to {}", amount(before.mean), amount(after.mean)));
    }
    let ratio = |it: &&Change| Some(it.after.mean / it.before?.0.mean).filter(|it| it.is_normal());
    match changes.iter().map(ratio).collect::<Option<Vec<_>>>().and_then(extremes) {
        Some((least @ 1.0.., most)) => {
            Some(format!("up {} times", span(times(least), times(most))))
        }
        Some((least, most @ ..=1.0)) => {
            Some(format!("down {} times", span(times(1.0 / most), times(1.0 / least))))
        }
        Some((least, most)) => Some(format!("{} times as much", span(times(least), times(most)))),
        None if metric.topic() == Some(Topic::Battery) => None,
        None => {
            let (least, most) = extremes(changes.iter().map(|change| change.after.mean))?;
            Some(format!("comes to {}", span(amount(least), amount(most))))
        }
    }
}

fn left_out(line: &Line, label: Label) -> Vec<String> {
    let places = |alike: &[(&Cell, Flaw)]| {
        let points = group_by(alike, &|(cell, _)| label(cell));
        let mut labels = strings(points.iter().take(MOST_VALUES).map(|point| label(point[0].0)));
        if points.len() > MOST_VALUES {
            labels.push(format!("{} more", points.len() - MOST_VALUES));
        }
        listed(labels)
    };
    let mut sentences = Vec::new();
    for alike in group_by(&line.gaps, &|(_, flaw)| flaw.name().into()) {
        let why = match alike[0].1 {
            Flaw::InPieces => "the network is in pieces",
            _ => "no algorithm is free of failed runs",
        };
        sentences.push(format!("At {} {why}, so nothing is compared there.", places(&alike)));
    }
    for alike in group_by(&line.flawed, &|(_, flaw)| flaw.name().into()) {
        let algorithms = listed(sorted_set(alike.iter().map(|it| &*it.0.algorithm).collect()));
        let (places, why) = (places(&alike), cause(alike[0].1));
        sentences.push(format!(
            "At {places} some costs are not compared, because of {why}: {algorithms}."
        ));
    }
    sentences
}

fn best_value(ranking: &Ranking, label: Label) -> String {
    let (best, title) = (ranking.best(), superlative(ranking.metric));
    let places = strings(ranking.leaders.iter().take(MOST_VALUES).map(|score| label(score.cell)));
    let (places, figure) = (listed_with(&places, "or"), ranking.metric.estimate(best.statistics));
    format!("{} has its {title} at {places}: {figure}.", best.cell.algorithm)
}

/// Who leads at each value.
fn leaders(line: &Line, is_amount: bool, label: Label) -> Option<String> {
    let leader = |ranking: &Ranking| {
        let leader =
            match &sorted_set(ranking.leaders.iter().map(|it| &*it.cell.algorithm).collect())[..] {
                [only] => only.to_string(),
                [one, other] if ranking.is_open => {
                    format!("{one} or {other} (too few runs to tell)")
                }
                [one, other] => format!("{one} and {other} (level)"),
                _ if ranking.is_open => "too few runs to tell".to_owned(),
                _ => "several are level".to_owned(),
            };
        (leader, label(ranking.best().cell))
    };
    let metric = line.leaders.iter().flatten().next()?.metric;
    let each = Vec::from_iter(line.leaders.iter().flatten().map(leader));
    let stretch = |same: &[(String, String)]| match same {
        _ if same.len() == line.leaders.len() => format!("{} throughout", same[0].0),
        [first, _, .., last] if is_amount => format!("{} from {} to {}", first.0, first.1, last.1),
        _ => format!("{} at {}", same[0].0, listed(same.iter().map(|it| &it.1))),
    };
    let stretches = strings(each.chunk_by(|a, b| a.0 == b.0).map(stretch));
    (each.len() > 1 && stretches.len() <= MOST_VALUES)
        .then(|| format!("{}: {}.", capitalized(superlative(metric)), stretches.join("; ")))
}
