//! What several commands print.

use std::io::{self, Write};
use std::panic;
use std::sync::Arc;

use indicatif::{ProgressBar, ProgressStyle};
use motenet_emulator::{Scenario, Verdict};
use motenet_topologies::Topology;

/// Loads the topology, and warns of what its reader noted.
pub(super) fn load(scenario: &Scenario) -> anyhow::Result<Arc<Topology>> {
    let topology = scenario.load_topology()?;
    topology.notes().iter().for_each(|note| warn(note));
    Ok(topology)
}

/// A closed standard error is no reason to stop.
pub(super) fn warn(text: &str) {
    writeln!(io::stderr(), "warning: {text}").ok();
}

pub(super) fn print_verdict(
    verdict: Verdict,
    detail: Option<&String>,
    broken_assumptions: &[String],
    out: &mut dyn Write,
) -> anyhow::Result<()> {
    for assumption in broken_assumptions {
        writeln!(out, "assumed, but not so here: {assumption}")?;
    }
    Ok(writeln!(out, "{}", verdict_line(verdict, detail))?)
}

pub(super) fn verdict_line(verdict: Verdict, detail: Option<&String>) -> String {
    let detail = detail.map_or(String::new(), |detail| format!(" ({detail})"));
    format!("verdict: {}{detail}", format!("{verdict:?}").to_lowercase())
}

/// A line on standard error that each message replaces. It is hidden unless that is a terminal.
pub(super) fn progress_line() -> ProgressBar {
    let style = ProgressStyle::with_template("{elapsed} {wide_msg}").expect("a valid template");
    ProgressBar::no_length().with_style(style)
}

/// A panic that a search finds is in its report, and shrinking would print it hundreds of times.
pub(super) fn quietly<T>(action: impl FnOnce() -> T) -> T {
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let result = action();
    panic::set_hook(hook);
    result
}
