//! What a reader must know before trusting the figures.

use crate::groups::{group_by, sorted_by};
use crate::results::analysis::Analysis;
use crate::results::failures::Failure;
use crate::results::summary::{Cell, Summary};
use crate::text::{counted, listed, number, strings};

const MOST_PLACES: usize = 4;

/// Where the network was in pieces or motes died. Such runs look cheap, so this is said first.
pub(in crate::results) fn about_the_network(analysis: &Analysis) -> Vec<String> {
    let mut sentences = at_points(analysis, |cell| cell.split.0, &|place, share, cells| {
        let [components, links, leaders] =
            cells.iter().map(|cell| cell.split.1).max().unwrap_or_default();
        let mut counts = vec![counted(components, "component"), counted(links, "link")];
        counts.extend((leaders > 0).then(|| counted(leaders, "leader")));
        let counts = listed(counts);
        format!("The network is in pieces in {share} on {place}: at worst {counts}.")
    });
    sentences.extend(at_points(analysis, |cell| cell.deaths.0, &|place, share, cells| {
        let most = number(cells.iter().map(|cell| cell.deaths.1).max().unwrap_or(0) as f64);
        let motes = counted(cells[0].motes, "mote");
        format!("Batteries ran out in {share} on {place}: at worst those of {most} of its {motes}.")
    }));
    sentences
}

/// A sentence for each of the points where the most runs are `affected`.
fn at_points(
    analysis: &Analysis,
    affected: fn(&Cell) -> u64,
    sentence: &dyn Fn(String, String, &[Cell]) -> String,
) -> Vec<String> {
    let sum = |cells: &[Cell], of: fn(&Cell) -> u64| cells.iter().map(of).sum::<u64>();
    let points: Vec<_> =
        analysis.summary.points().filter(|cells| sum(cells, affected) > 0).collect();
    let describe = |cells: &[Cell]| {
        let share = share(sum(cells, affected), sum(cells, |cell| cell.runs));
        sentence(analysis.dimensions.describe_point(&cells[0]), share, cells)
    };
    let worst = sorted_by(&points, &|cells| -(sum(cells, affected) as f64));
    let mut sentences = strings(worst.into_iter().take(MOST_PLACES).map(describe));
    if points.len() > MOST_PLACES {
        sentences[MOST_PLACES - 1] +=
            &format!(" So it is in {}.", counted((points.len() - MOST_PLACES) as u64, "more case"));
    }
    sentences
}

fn share(part: u64, runs: u64) -> String {
    match runs {
        1 => "the one run".to_owned(),
        _ if part == runs => format!("all {}", counted(runs, "run")),
        _ => format!("{} of {}", number(part as f64), counted(runs, "run")),
    }
}

pub(in crate::results) fn verdicts(summary: &Summary) -> String {
    let (runs, split) = (summary.total(|cell| cell.runs), summary.total(|cell| cell.split.0));
    let mut sentence = match summary.total(|cell| cell.failed) {
        0 if runs == 1 => "The one run has the verdict ok".to_owned(),
        0 => format!("All {} have the verdict ok", counted(runs, "run")),
        failed => format!(
            "{} of {} failed, and are left out of the statistics",
            number(failed as f64),
            counted(runs, "run")
        ),
    };
    if split > 0 {
        sentence += &format!("; the network is in pieces in {}", number(split as f64));
    }
    match summary.total(|cell| cell.failed_cold) {
        0 => sentence + ".",
        failed => format!("{sentence}; {} failed from a cold start.", number(failed as f64)),
    }
}

/// How often each assumption was broken, and where algorithms were not run at all.
pub(in crate::results) fn about_algorithms(analysis: &Analysis) -> Vec<String> {
    let broken: Vec<_> = analysis.summary.broken.iter().collect();
    let mut sentences = Vec::new();
    for alike in group_by(&broken, &|broken| broken.assumption.clone()) {
        let each =
            alike.iter().map(|it| format!("{} of {}", counted(it.runs, "run"), it.algorithm));
        let (each, assumption) = (listed(each), &alike[0].assumption);
        sentences.push(format!("An assumption was broken in {each}: {assumption}."));
    }
    let skipped = analysis.cells_where(&|cell| cell.skipped.is_some());
    for cells in group_by(&skipped, &|cell| cell.algorithm.clone()) {
        let mut place = analysis.dimensions.describe_point(cells[0]);
        if cells.len() > 1 {
            place += &format!(" and in {}", counted(cells.len() as u64 - 1, "more case"));
        }
        let why = cells[0].skipped.as_deref().unwrap_or_default();
        sentences.push(format!("Skipped on {place}: {why}."));
    }
    sentences
}

pub(in crate::results) fn describe(analysis: &Analysis, failure: &Failure) -> String {
    let cell = &analysis.summary.cells[failure.cell];
    let (place, seeds) = (analysis.dimensions.describe_point(cell), failure.seeds());
    format!(
        "{} on {place} ({seeds}; {} of {} runs): {}",
        cell.algorithm, failure.runs, cell.runs, failure.reason
    )
}
