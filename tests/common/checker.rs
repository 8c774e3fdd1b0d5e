//! What the tests of the checker on apps share.

pub use motenet_emulator::check::apps::Report;
use motenet_emulator::check::apps::{Faults, Options, Reboot, check, replay};
use motenet_emulator::search::Counterexample;
use motenet_emulator::{Executable, Scenario, Verdict};

/// Any counterexample must show the same violation when it is read back.
pub fn checked(app: &Executable, scenario: &Scenario, options: Options) -> Report {
    let report = check(app, scenario, &options, &mut |_| {}).unwrap();
    assert_eq!(report.failure.is_some(), report.verdict == Verdict::Violated);
    if let Some(failure) = &report.failure {
        let file = Counterexample::from_toml(&failure.to_toml(), "saved.toml".as_ref()).unwrap();
        let replayed = replay(app, &file.scenario, &file.schedule.unwrap()).unwrap();
        assert_eq!(replayed.violation.as_ref(), Some(&failure.violation));
        assert_eq!(replayed.steps, failure.schedule.as_ref().unwrap().steps);
    }
    report
}

/// The reduced search must agree with the whole one.
pub fn checked_both_ways(app: &Executable, scenario: &Scenario, options: Options) -> Report {
    let [reduced, whole] =
        [true, false].map(|reduce| checked(app, scenario, Options { reduce, ..options }));
    let gist = |report: &Report| (report.verdict, report.is_proof, extremes(report));
    assert_eq!(gist(&reduced), gist(&whole), "{scenario:?} {options:?}");
    reduced
}

pub fn extremes(report: &Report) -> [Option<(u32, u32)>; 2] {
    [&report.messages, &report.staggered_messages]
        .map(|counts| counts.as_ref().map(|counts| (counts.least, counts.most)))
}

/// Those of the counterexample, but for the passing of time.
pub fn steps(report: &Report) -> Vec<&str> {
    let schedule = report.failure.as_ref().and_then(|failure| failure.schedule.as_ref());
    let steps = schedule.expect("a counterexample").steps.iter();
    steps.map(String::as_str).filter(|step| !step.starts_with("time passes")).collect()
}

/// With so many losses, duplicates and crashes.
pub fn allowing([losses, duplicates, crashes]: [u8; 3], reboot: Reboot) -> Options {
    Options {
        faults: Faults { losses, duplicates, crashes, reboot, partitions: 0 },
        ..Options::default()
    }
}
