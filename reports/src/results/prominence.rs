//! Which of a sweep's metrics are charted, which are only in tables, and which only in files.

use super::cell::{Cell, lengths_differ};
use crate::groups::filtered;
use crate::statistics::Statistics;
use crate::sweep::{Metric, Shown, Sweep, Topic};

/// Drops the metrics that no run has, and hides those that say nothing or would mislead.
pub(super) fn arrange(
    metrics: &mut Vec<Metric>,
    cells: &[Cell],
    sweep: &Sweep,
    are_elections: bool,
) {
    let cells = Vec::from_iter(cells);
    let any = |name: &str, test: fn(&Statistics) -> bool| {
        cells.iter().any(|cell| cell.statistics(name).is_some_and(test))
    };
    let has = |name: &str| any(name, |_| true);
    let repeats = has("messages_per_election");
    let endless = filtered(&cells, &|cell| cell.has("frames_per_hour"));
    // Elections that end by themselves stand beside others that go on.
    let is_mixed = endless.iter().any(|cell| cell.has("frames_to_elect"))
        && cells.iter().any(|cell| cell.has("frames_to_elect") && !cell.has("frames_per_hour"));
    let keeps_leaders = sweep.has("reelect") || are_elections && !is_mixed;
    let has_rivals =
        |cell: &&Cell| cell.period.is_some_and(|it| cell.worst("contested") > Some(it));
    let is_calm = !has("recovery_time")
        && ["reelect", "mobility"].iter().all(|key| !sweep.has(key))
        && !cells.iter().any(has_rivals);

    metrics.retain(|metric| has(&metric.name));
    for metric in metrics.iter_mut() {
        let is_zero = !cells.iter().any(|cell| cell.is_nonzero(&metric.name));
        metric.shown = match &*metric.name {
            // A lone mote elects itself with no message, and still gets its chart.
            "messages" if is_zero && has("time") => metric.shown,
            // The counters that elections and their stack report are details, not costs to rank by.
            _ if !is_zero && are_elections && metric.topic() == Some(Topic::Own) => {
                Shown::Chart(Topic::Detail)
            }
            _ if is_zero && metric.topic() == Some(Topic::Own) => Shown::Table(Topic::Own),
            _ if is_zero => Shown::File,
            "messages" | "frames" if repeats => {
                metric.title += ", over all elections";
                Shown::Chart(Topic::Detail)
            }
            "frames" if is_mixed => Shown::Chart(Topic::Detail),
            "frames_to_elect" if is_mixed && !repeats => Shown::Chart(Topic::Election),
            "frames_per_hour" if !keeps_leaders => Shown::File,
            "run_length" if is_mixed || lengths_differ(&endless) => Shown::Table(Topic::Battery),
            "leaderless" | "contested" | "several_leaders" | "share_with_one_leader" if is_calm => {
                Shown::Table(Topic::Detail)
            }
            "elections" if repeats => Shown::Chart(Topic::Election),
            "components" | "leaders" | "links" if cells.iter().any(|cell| cell.split.0 > 0) => {
                Shown::Table(Topic::Faults)
            }
            "duty_cycle" if !any("duty_cycle", |found| found.min < 0.999) => Shown::File,
            _ => metric.shown,
        };
    }
    put_rates_first(metrics, &cells);
}

/// Where runs differ in length, each total gives its place to its rate.
fn put_rates_first(metrics: &mut [Metric], cells: &[&Cell]) {
    for total in 0..metrics.len() {
        let (name, shown) = (metrics[total].rate_name(), metrics[total].shown);
        let rate = metrics.iter().position(|metric| metric.name == name);
        let Some(rate) = rate.filter(|_| metrics[total].is_total && shown != Shown::File) else {
            continue;
        };
        let measured = filtered(cells, &|cell| cell.has(&metrics[total].name));
        if measured.iter().all(|cell| cell.has(&name)) && lengths_differ(&measured) {
            if metrics[rate].shown == Shown::File {
                metrics[rate].shown = shown;
            }
            metrics[total].shown = Shown::Table(Topic::Detail);
        }
    }
}
