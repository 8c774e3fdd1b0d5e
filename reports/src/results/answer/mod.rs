//! The sentences that a reader wants first. The terminal and the report have the same ones.

mod choice;
pub(super) mod effects;
mod growth;
mod leaders;
pub(super) mod warnings;

use super::analysis::{Analysis, are_level};
use super::summary::Cell;
use super::theory::{GIVEN, Need};
use crate::groups::{filtered, group_by};
use crate::text::{counted, joined, listed, number};

const MOST_NETWORKS: usize = 4;
const MOST_APP_METRICS: usize = 6;
const SLOWED: &str = "timeslice is quicker from a cold start because its motes then wake each other and pass \
    the token on at once, while motes that start together each hold it for a round.";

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

/// What each swept setting changes, and who leads on each network.
pub(super) fn findings(analysis: &Analysis) -> Vec<Finding> {
    let points = analysis.reference_points();
    let shown = &points[..points.len().min(MOST_NETWORKS)];
    let mut findings: Vec<_> = effects::of_settings(analysis, shown);
    let is_detail = findings.len() + shown.len() > 2;
    for cells in shown {
        findings.push(Finding { is_detail, ..at_point(analysis, cells) });
    }
    if points.len() > shown.len() {
        let more = counted((points.len() - shown.len()) as u64, "more network");
        findings.push(Finding { subject: format!("The tables have {more}"), ..Finding::default() });
    }
    findings
}

fn at_point(analysis: &Analysis, cells: &[&Cell]) -> Finding {
    let mut subject = format!("On {}", analysis.dimensions.describe_point(cells[0]));
    let is_in_pieces = analysis.is_in_pieces(cells);
    if is_in_pieces {
        subject += ", which is in pieces";
    }
    let contenders = analysis.contenders(cells);
    let mut sentences = leaders::at_point(analysis, &contenders);
    for cell in filtered(cells, &|cell| !analysis.is_ranked(cell)) {
        sentences.extend(figures(analysis, cell));
    }
    sentences.extend(growth::of_family(analysis, cells));
    sentences.extend(left_out(cells));
    let can_choose = !is_in_pieces && !analysis.is_textbook(cells);
    let choice = can_choose.then(|| choice::among(analysis, &contenders)).flatten();
    Finding { subject, choice, sentences, is_detail: false }
}

/// The main figures of an algorithm that is not ranked against others.
fn figures(analysis: &Analysis, cell: &Cell) -> Option<String> {
    let figure = |metric: &&crate::sweep::Metric| {
        let found = cell.statistics(&metric.name).filter(|_| cell.is_nonzero(&metric.name))?;
        Some(format!("{} {}", metric.heading(), metric.figure(found.mean, found.margin)))
    };
    let metrics = analysis.main_metrics();
    let figures = joined(metrics.iter().filter_map(figure).take(MOST_APP_METRICS), "; ");
    (!figures.is_empty()).then(|| format!("{}: {figures}.", cell.algorithm))
}

fn left_out(cells: &[&Cell]) -> Vec<String> {
    let share = |cell: &Cell| {
        let (failed, runs) = (number(cell.failed as f64), number(cell.runs as f64));
        format!("{} ({failed} of {runs})", cell.algorithm)
    };
    let failed = listed(filtered(cells, &|cell| cell.failed > 0).into_iter().map(share));
    let mut sentences = Vec::new();
    if !failed.is_empty() {
        sentences.push(format!("Not ranked, because of failed runs: {failed}."));
    }
    for cell in cells {
        sentences.extend(cell.skipped.as_ref().map(|why| format!("Not ranked: {why}.")));
    }
    sentences
}

/// The algorithms of some cells, as in `lcr, hs and echo`.
fn names(cells: &[&Cell]) -> String {
    listed(cells.iter().map(|cell| &cell.algorithm))
}

/// What the results take for granted: the ids, the settings, and what motes are told.
pub(super) fn assumed(analysis: &Analysis) -> Vec<String> {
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
    if !analysis.is_of_rules() && !sweep.has("medium") {
        parts.push("links with no radio");
    }
    let fixed = analysis.dimensions.fixed();
    parts.extend((!fixed.is_empty()).then_some(&*fixed));
    let mut sentences =
        Vec::from_iter((!parts.is_empty()).then(|| format!("Assumed: {}.", parts.join("; "))));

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
        sentences.extend(cells.iter().any(|cell| is_slowed_by_rounds(cell)).then(|| SLOWED.into()));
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

/// Whether this is TimeSlice with motes that start together, and so take longer than from a cold start.
fn is_slowed_by_rounds(cell: &Cell) -> bool {
    let times = cell.statistics("cold_time").zip(cell.statistics("time"));
    cell.algorithm == "timeslice"
        && !cell.is_nonzero("wakeups")
        && times.is_some_and(|(cold, warm)| cold.mean < warm.mean && !are_level(cold, warm))
}

#[cfg(test)]
mod tests {
    use motenet_emulator::Catalogue;

    use super::SLOWED;
    use crate::results::SweepRunner;
    use crate::sweep::{Resources, Shard, SweepBuilder};

    fn report(algorithm: &str) -> String {
        let (catalogue, folder) = (&Catalogue::builtin(), tempfile::tempdir().unwrap());
        let mut builder = SweepBuilder::default();
        let flags =
            [("topologies", "grid:3x3"), ("medium", "disk"), ("runs", "1"), ("app", algorithm)];
        flags.iter().for_each(|(key, text)| builder.set(key, &[text]).unwrap());
        let (out, resources) = (folder.path(), Resources::default());
        let runner = SweepRunner { catalogue, out, resources, listener: &|_| {} };
        let conclusion =
            runner.compare(&builder.resolve(catalogue).unwrap(), Shard::WHOLE).unwrap();
        std::fs::read_to_string(conclusion.file).unwrap()
    }

    #[test]
    fn a_cold_start_that_is_quicker_is_explained() {
        assert!(report("timeslice").contains(SLOWED));
        assert!(!report("lcr").contains(SLOWED));
    }
}
