//! The quorum election on three motes, and the two bugs that are planted in it.

use motenet::{App, Catalogue};
use motenet_emulator::Verdict;
use motenet_emulator::check::apps::{Faults, Options, Reboot};

use crate::common::checker::{Report, checked, steps};
use crate::common::scenario;
use crate::hunt::planted::quorum as planted;

fn check(app: &App, settings: &str, faults: Faults) -> Report {
    let scenario = scenario(&format!("quorum {settings} ids=ascending delay=1ms"));
    checked(app, &scenario, Options { faults, rounds: Some(0), ..Options::default() })
}

fn property(report: &Report) -> Option<&str> {
    Some(report.failure.as_ref()?.violation.property)
}

#[test]
fn three_motes_with_a_crash_and_a_loss_never_have_two_leaders() {
    let faults = Faults { crashes: 1, losses: 1, reboot: Reboot::Never, ..Faults::default() };
    let quorum = Catalogue::builtin().get("quorum").unwrap().clone();
    let report = check(&quorum, "line:3 reelect=1s duration=9s", faults);
    assert_eq!((report.verdict, report.is_proof), (Verdict::Ok, false));
    assert!(report.bounds.iter().any(|bound| bound.contains("end at 9s")), "{:?}", report.bounds);
}

#[test]
fn a_voter_that_forgets_its_grant_is_found() {
    let settings = "line:3 voters=2 candidates=1,3 reelect=10s duration=66s";
    let app = planted::app::<{ planted::FORGETS_ITS_GRANT }>();
    let report = check(&app, settings, Faults { crashes: 1, ..Faults::default() });
    assert_eq!(property(&report), Some("never two leaders"));
    assert!(steps(&report).contains(&"2 crashes"));
}

#[test]
fn a_lease_that_allows_for_no_drift_is_found_only_where_clocks_drift() {
    let faults = Faults { partitions: 1, ..Faults::default() };
    let app = planted::app::<{ planted::ALLOWS_FOR_NO_DRIFT }>();
    assert_eq!(check(&app, "complete:3 reelect=10s", faults).verdict, Verdict::Ok);
    let report = check(&app, "complete:3 reelect=10s drift=500", faults);
    assert_eq!(property(&report), Some("never two leaders"));
    for step in ["3 boots with a slow clock", "3 is cut off"] {
        assert!(steps(&report).contains(&step), "{step}");
    }
    let sound = planted::app::<{ planted::SOUND }>();
    assert_eq!(check(&sound, "complete:3 reelect=10s drift=500", faults).verdict, Verdict::Ok);
}
