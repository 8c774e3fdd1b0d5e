//! Faults, and the hunter that searches them.

mod builtins;
mod command;
mod faults;
mod hunter;
mod kept;
pub mod planted;
mod settings;

use motenet::{App, Error, Outcome, Scenario, Simulation};
use motenet_emulator::hunt::{Hunt, Options, Report};

/// From settings such as `topology=ring:4 crash=2@5s`.
fn scenario(settings: &str) -> Scenario {
    let mut scenario = Scenario::default();
    for setting in settings.split_whitespace() {
        let (key, value) = setting.split_once('=').unwrap();
        scenario.set(key, value).unwrap();
    }
    scenario
}

fn builtin(name: &str) -> App {
    motenet::Catalogue::builtin().get(name).unwrap().clone()
}

fn run(app: &App, scenario: &Scenario) -> Result<Outcome, Error> {
    Simulation::of(app, scenario, scenario.load_topology()?)?.run()
}

fn hunt(app: &App, settings: &str, runs: u64) -> Report {
    Hunt::new(app, &scenario(settings), Options::default()).unwrap().run(runs).unwrap()
}

#[track_caller]
fn assert_clean(report: &Report) {
    if let Some(failure) = &report.failure {
        panic!("{}\n{}", failure.violation.text, failure.scenario.to_toml());
    }
    assert_eq!(report.first_refusal, None);
}
