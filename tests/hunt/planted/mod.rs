//! Programs with a bug planted in them. The hunter must find each, and make it small.

mod average;
mod checked;
mod courier;
mod elections;
mod heartbeat;
pub mod quorum;

use std::path::Path;

use motenet::{App, Scenario};
use motenet_emulator::hunt::Failure;

use crate::hunt::{assert_clean, hunt, run};

/// What a wrong leader is called where motes move.
const KEEPS_UP: &str = "keeps up with the links";

/// Hunts with several seeds, and returns what each found.
#[track_caller]
fn catch(app: &App, settings: &str, properties: &[&str]) -> Vec<Failure> {
    let catch = |seed| {
        let report = hunt(app, &format!("{settings} seed={seed}"), 500);
        let failure = report.failure.expect("the bug is found");
        let file = failure.scenario.to_toml();
        println!("found in {} runs:\n{file}", report.figures.runs);
        assert!(properties.contains(&failure.violation.property), "{:?}", failure.violation);
        assert!(failure.motes <= 5 && failure.scenario.fault_count() <= 3);
        let saved = Scenario::from_toml(&file, Path::new("failure.toml")).unwrap();
        assert_eq!(run(app, &saved).unwrap().violation.as_ref(), Some(&failure.violation));
        failure
    };
    (1..=3).map(catch).collect()
}

fn sizes(failures: &[Failure]) -> Vec<(usize, usize)> {
    failures.iter().map(|failure| (failure.motes, failure.scenario.fault_count())).collect()
}

#[test]
fn without_their_bugs_the_programs_pass() {
    assert_clean(&hunt(&heartbeat::app::<{ heartbeat::SOUND }>(), "", 60));
    assert_clean(&hunt(&heartbeat::app::<{ heartbeat::SOUND }>(), "mac=lpl", 30));
    assert_clean(&hunt(&courier::app::<{ courier::SOUND }>(), "", 60));
}

#[test]
fn a_stale_epoch_is_accepted() {
    let app = heartbeat::app::<{ heartbeat::ACCEPTS_STALE }>();
    // It takes two motes to keep telling each other of a third that is gone.
    assert_eq!(sizes(&catch(&app, "", &["a leader", KEEPS_UP])), [(3, 1); 3]);
}

#[test]
fn a_leader_once_given_up_is_never_taken_back() {
    let app = heartbeat::app::<{ heartbeat::NEVER_FORGIVES }>();
    for failure in catch(&app, "", &["at most one leader", "agreement", KEEPS_UP]) {
        assert!(failure.motes <= 3 && failure.scenario.fault_count() == 1);
    }
}

#[test]
fn there_is_no_duplicate_filter() {
    let app = courier::app::<{ courier::NO_FILTER }>();
    for failure in catch(&app, "", &["each reading counts once"]) {
        assert!(failure.motes <= 3 && failure.scenario.fault_count() == 0);
    }
}

#[test]
fn sequence_numbers_are_trusted_after_a_reboot() {
    let app = courier::app::<{ courier::TRUSTS_NUMBERS }>();
    for failure in catch(&app, "", &["what is acknowledged was taken"]) {
        assert_eq!((failure.motes, failure.scenario.fault_count()), (2, 1));
        assert!(failure.scenario.crash[0].lasting.is_some());
    }
}

#[test]
fn ids_are_compared_as_signed_numbers() {
    let failures = catch(&elections::signed_ids(), "", &["the promised leader"]);
    assert_eq!(sizes(&failures), [(2, 0); 3]);
}

#[test]
fn a_running_election_is_not_reset() {
    // With all motes booting together, only a fault in the midst of an election shows it.
    let properties = ["a leader", "agreement", "at most one leader", "the promised leader"];
    catch(&elections::stubborn(), "reelect=10s boot=0 medium=links loss=0", &properties);
}

/// These need several faults at the right moments, so the hunts are long.
#[test]
fn a_voter_forgets_its_grant_or_a_lease_allows_for_no_drift() {
    assert_clean(&hunt(&quorum::app::<{ quorum::SOUND }>(), "", 200));
    let forgets = quorum::app::<{ quorum::FORGETS_ITS_GRANT }>();
    let drifts = quorum::app::<{ quorum::ALLOWS_FOR_NO_DRIFT }>();
    for seed in 1..=3 {
        let [forgets, drifts] = [&forgets, &drifts].map(|app| {
            let failure = hunt(app, &format!("seed={seed}"), 40_000).failure.expect("it is found");
            assert_eq!(failure.violation.property, "never two leaders");
            failure.scenario
        });
        assert!(forgets.crash.iter().any(|crash| crash.lasting.is_some()));
        assert!(drifts.drift.is_some());
    }
}

#[test]
fn a_mote_that_hears_nobody_divides_by_zero() {
    for failure in catch(&average::app(), "topology=grid:6x6", &["panic"]) {
        assert!(failure.violation.text.contains("divide by zero"));
        assert!(failure.motes < 36);
    }
}
