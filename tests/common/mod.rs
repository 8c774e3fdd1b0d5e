//! What the end-to-end tests share.

pub mod browser;
pub mod checker;
pub mod desk;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use motenet::{Catalogue, Error, Outcome, Scenario, Simulation};
use motenet_emulator::trace::Record;
use motenet_topologies::{LoadOptions, Topology};

pub const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");
pub const PROGRAM: &str = env!("CARGO_BIN_EXE_motenet");

pub fn in_checkout(path: &str) -> PathBuf {
    Path::new(CHECKOUT).join(path)
}

/// What a command printed, and its exit status.
#[derive(Debug)]
pub struct Output {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

/// Runs `motenet` in a folder. The arguments are split as a shell would.
pub fn motenet(folder: &Path, arguments: &str) -> Output {
    let mut command = Command::new(PROGRAM);
    let output =
        command.current_dir(folder).args(shlex::split(arguments).unwrap()).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Output {
        status: output.status.code().unwrap(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

#[track_caller]
pub fn assert_says(text: &str, part: &str) {
    assert!(text.contains(part), "expected `{part}` in:\n{text:.3000}");
}

/// The rows of a CSV file under `tests/`.
pub fn table(path: &str) -> Vec<HashMap<String, String>> {
    let path = in_checkout("tests").join(path);
    csv::Reader::from_path(path).unwrap().deserialize().map(Result::unwrap).collect()
}

pub fn topology(spec: &str) -> Topology {
    Topology::load(spec, &LoadOptions::default()).unwrap()
}

/// A scenario from a line such as `lcr ring:8 ids=descending reorder=true`.
pub fn scenario(line: &str) -> Scenario {
    let mut words = line.split_whitespace();
    let scenario = Scenario::new(words.next().unwrap(), words.next().unwrap());
    words
        .map(|word| word.split_once('=').unwrap())
        .fold(scenario, |scenario, (key, value)| scenario.with(key, value).unwrap())
}

pub fn simulation(catalogue: &Catalogue, line: &str) -> Simulation {
    let scenario = scenario(line);
    Simulation::new(catalogue, &scenario, scenario.load_topology().unwrap()).unwrap()
}

/// Runs such a line on the built-in apps.
pub fn run(line: &str) -> Outcome {
    simulation(&Catalogue::builtin(), line).run().unwrap_or_else(|error| panic!("{line}: {error}"))
}

/// As [`run`], but all must be well.
pub fn run_ok(line: &str) -> Outcome {
    let outcome = run(line);
    assert_eq!((&outcome.violation, &outcome.broken_assumptions[..]), (&None, &[][..]), "{line}");
    outcome
}

pub fn traced(catalogue: &Catalogue, line: &str) -> (Outcome, Vec<Record>) {
    let mut records = Vec::new();
    let outcome = simulation(catalogue, line).run_traced(|record| {
        records.push(record);
        Ok::<_, Error>(())
    });
    (outcome.unwrap(), records)
}

pub fn duty_cycle(outcome: &Outcome) -> f64 {
    outcome.energy.as_ref().unwrap().duty_cycle
}

/// The elections that take any network. Those for complete graphs have tests of their own.
pub fn for_any_network(catalogue: &Catalogue) -> impl Iterator<Item = &motenet::App> {
    catalogue.elections().filter(|app| !needs_complete_graph(app))
}

pub fn needs_complete_graph(app: &motenet::App) -> bool {
    app.claims.is_some_and(|claims| claims.shape == motenet::Shape::Complete)
}

/// The topology, or for an app that needs one, the complete graph on as many motes.
pub fn suited(app: &motenet::App, topology: &str) -> String {
    let motes = || Scenario::new(app.name, topology).load_topology().unwrap().len();
    if needs_complete_graph(app) { format!("complete:{}", motes()) } else { topology.into() }
}

/// Whether these ids are a majority of the voters, if the election has any.
pub fn may_have_a_leader(ids: impl Iterator<Item = u32>, voters: &[u32]) -> bool {
    voters.is_empty() || 2 * ids.filter(|id| voters.contains(id)).count() > voters.len()
}
