//! An answer in sentences. The terminal and the report have the same ones.

mod assumptions;
mod choice;
mod effects;
mod leaders;
pub(super) mod lifetimes;
mod splits;
mod terms;
mod told;
pub(super) mod warnings;

pub(super) use assumptions::assumed;
pub(super) use effects::ACKS;
pub(super) use leaders::capitalized;
pub(super) use terms::terms;

use super::analysis::Analysis;
use super::answer::{Answer, Growths, Standings};
use super::cell::Cell;
use super::flaw::Flaw;
use crate::groups::{filtered, group_by};
use crate::statistics::Fit;
use crate::sweep::Metric;
use crate::text::{counted, joined, listed, number};
use told::Told;

const MOST_APP_METRICS: usize = 6;

/// Some sentences about one thing.
#[derive(Default)]
pub(super) struct Finding {
    pub(crate) subject: String,
    /// Which algorithm to use.
    pub(crate) choice: Option<String>,
    pub(crate) sentences: Vec<String>,
    /// Whether a page folds the sentences away, to fit its first screen.
    pub(crate) is_detail: bool,
}

/// What each swept setting changes, and who leads on each network. Where there is a choice, the networks come first.
pub(super) fn findings(analysis: &Analysis, answer: &Answer) -> Vec<Finding> {
    let mut findings =
        Vec::from_iter(answer.effects.iter().filter_map(|it| effects::finding(analysis, it)));
    let is_detail = findings.len() + answer.standings.len() > 2;
    for standings in &answer.standings {
        findings.push(Finding { is_detail, ..at_point(analysis, standings) });
    }
    if findings.iter().any(|finding| finding.choice.is_some()) {
        findings.rotate_right(answer.standings.len());
    }
    if answer.more_networks > 0 {
        let more = counted(answer.more_networks as u64, "more network");
        findings.push(Finding { subject: format!("The tables have {more}"), ..Finding::default() });
    }
    findings
}

fn at_point(analysis: &Analysis, standings: &Standings) -> Finding {
    let cells = &standings.cells;
    let mut subject = format!("On {}", analysis.dimensions.describe_point(cells[0]));
    if standings.is_in_pieces {
        subject += ", which is in pieces";
    }
    let told = &Told::default();
    let choice = standings.choice.as_ref().map(|it| choice::sentences(analysis, it, cells, told));
    let mut sentences = lifetimes::at_point(standings);
    sentences.extend(leaders::at_point(analysis, standings, told));
    sentences.extend(splits::guarantees(analysis, standings));
    for cell in filtered(cells, &|cell| !analysis.is_ranked(cell)) {
        sentences.extend(figures(analysis, cell));
    }
    sentences.extend(standings.growths.iter().flat_map(growths));
    sentences.extend(left_out(analysis, standings));
    Finding { subject, choice, sentences, is_detail: false }
}

/// The main figures of an algorithm that is not ranked against others.
fn figures(analysis: &Analysis, cell: &Cell) -> Option<String> {
    let figure = |metric: &&Metric| {
        let found = cell.statistics(&metric.name).filter(|_| cell.is_nonzero(&metric.name))?;
        Some(format!("{} {}", metric.heading(), metric.figure(found)))
    };
    let metrics = analysis.main_metrics();
    let figures = joined(metrics.iter().filter_map(figure).take(MOST_APP_METRICS), "; ");
    (!figures.is_empty()).then(|| format!("{}: {figures}.", cell.algorithm))
}

fn growths(Growths { metric, usual, at_worst }: &Growths) -> Vec<String> {
    let clause = |alike: &Vec<&(&Cell, Fit)>| {
        let names = listed(alike.iter().map(|(cell, _)| &cell.algorithm));
        format!("as {} for {names}", alike[0].1.order())
    };
    let groups = group_by(&Vec::from_iter(usual), &|(_, fit)| fit.order());
    let clauses = joined(groups.iter().map(clause), "; ");
    let mut sentences =
        vec![format!("With the number of motes n, {} grow {clauses}.", metric.words())];
    for (order, fit) in at_worst {
        sentences.push(format!(
            "With {} ids, its worst known order, {} grows as {}: {} messages on {}.",
            order.ids,
            order.algorithm,
            fit.order(),
            number(order.messages),
            order.topology
        ));
    }
    sentences
}

fn left_out(analysis: &Analysis, standings: &Standings) -> Vec<String> {
    let name = |&(cell, flaw): &(&Cell, Flaw)| match flaw {
        Flaw::Failed => {
            let (failed, runs) = (number(cell.failed as f64), number(cell.runs as f64));
            format!("{} ({failed} of {runs})", cell.algorithm)
        }
        _ => cell.algorithm.clone(),
    };
    // A choice names the other flaws itself.
    let flawed = filtered(&standings.flawed, &|(cell, flaw)| {
        flaw == Flaw::Failed || analysis.is_ranked(cell) && standings.choice.is_none()
    });
    let mut sentences = Vec::new();
    for alike in group_by(&flawed, &|(_, flaw)| flaw.name().into()) {
        let (why, names) = (cause(alike[0].1), listed(alike.iter().map(name)));
        let how = if matches!(alike[0].1, Flaw::Failed | Flaw::InPieces) { "" } else { " by cost" };
        sentences.push(format!("Not ranked{how}, because of {why}: {names}."));
    }
    for cell in &standings.cells {
        sentences.extend(cell.skipped.as_ref().map(|why| format!("Not ranked: {why}.")));
    }
    sentences
}

/// What follows "because of".
fn cause(flaw: Flaw) -> &'static str {
    match flaw {
        Flaw::Failed => "failed runs",
        Flaw::Died => "batteries that ran out",
        Flaw::InPieces => "a network in pieces",
        Flaw::Unheld(_) => "not holding one leader",
    }
}

/// The algorithms of some cells, as in `lcr, hs and echo`.
fn names(cells: &[&Cell]) -> String {
    listed(cells.iter().map(|cell| &cell.algorithm))
}
