//! What a reader must know before trusting the figures.

use crate::groups::{group_by, sorted_by, sorted_set};
use crate::results::analysis::Analysis;
use crate::results::cell::Cell;
use crate::results::failures::Failure;
use crate::results::flaw::{Flaw, Lapse};

use crate::text::{counted, listed, number, strings, time};

const MOST_PLACES: usize = 4;

/// Where the network was in pieces, motes died or no leader was held. Such runs look cheap, so this is said first.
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
    let lapse = |cell| match analysis.flaw(cell) {
        Some(Flaw::Unheld(lapse)) => Some((cell, lapse)),
        _ => None,
    };
    let lapses = Vec::from_iter(analysis.summary.cells.iter().filter_map(lapse));
    for alike in group_by(&lapses, &|(cell, _)| cell.algorithm.clone()) {
        sentences.push(unheld(analysis, &alike));
    }
    sentences
}

/// Describes the first of one algorithm's lapses.
fn unheld(analysis: &Analysis, lapses: &[(&Cell, Lapse)]) -> String {
    let (cell, lapse) = lapses[0];
    let percent = |share: f64| number((share * 1000.0).floor() / 10.0);
    let how = match lapse {
        Lapse::NeverAgreed { runs } => {
            format!("its motes never agreed in {}", share(runs, cell.runs))
        }
        Lapse::Slow { took, period } => {
            format!("its motes took up to {} to agree, at a period of {}", time(took), time(period))
        }
        Lapse::Unsteady { mean, least } => format!(
            "it had one for {}% of the time, and {}% in its worst run",
            percent(mean),
            percent(least)
        ),
    };
    let place = analysis.dimensions.describe_point(cell);
    let mut text = format!("{} did not hold one leader on {place}: {how}.", cell.algorithm);
    let longest = |(name, what)| {
        cell.worst(name)
            .filter(|&seconds| seconds > 0.0)
            .map(|it| format!("{what} for up to {}", time(it)))
    };
    let times = [("contested", "several leaders"), ("leaderless", "no leader")];
    let times = listed(times.into_iter().filter_map(longest));
    if !times.is_empty() {
        text += &format!(" Connected motes had {times} in a run.");
    }
    if lapses.len() > 1 {
        text += &format!(" Nor did it in {}.", counted(lapses.len() as u64 - 1, "more case"));
    }
    text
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

pub(in crate::results) fn verdicts(analysis: &Analysis) -> String {
    let summary = analysis.summary;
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
    let died = summary.total(|cell| cell.deaths.0);
    if died > 0 {
        sentence += &format!("; batteries ran out in {}", number(died as f64));
    }
    let unheld = analysis.cells_where(&|cell| matches!(analysis.flaw(cell), Some(Flaw::Unheld(_))));
    if !unheld.is_empty() {
        let names = listed(sorted_set(unheld.iter().map(|cell| &*cell.algorithm).collect()));
        sentence += &format!("; {names} did not always hold one leader");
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
