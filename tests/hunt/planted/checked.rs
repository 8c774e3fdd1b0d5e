//! The checker finds the same bugs, each in as few steps as there can be.

use motenet::App;
use motenet_emulator::Verdict;
use motenet_emulator::check::apps::{Options, Reboot};

use super::{average, courier, elections, heartbeat};
use crate::common::checker::{allowing, checked, steps};
use crate::hunt::scenario;

/// The property that is violated, and the steps that it takes.
#[track_caller]
fn refute(app: &App, settings: &str, options: Options) -> (&'static str, usize) {
    let report = checked(app, &scenario(settings), options);
    let failure = report.failure.as_ref().expect("the bug is found");
    println!("{}", failure.to_toml());
    assert!(report.is_shortest);
    (failure.violation.property, steps(&report).len())
}

#[test]
fn the_couriers_bugs_take_one_fault_each() {
    let settings = "topology=line:2 delay=1ms duration=9s";
    let (lossy, rebooting) =
        (allowing([0, 1, 0], Reboot::Any), allowing([0, 0, 1], Reboot::AtOnce));
    // Both boot and hear their alarms, both finish sending, and a reading arrives twice.
    let no_filter = courier::app::<{ courier::NO_FILTER }>();
    assert_eq!(refute(&no_filter, settings, lossy), ("each reading counts once", 8));
    let trusting = courier::app::<{ courier::TRUSTS_NUMBERS }>();
    assert_eq!(refute(&trusting, settings, rebooting).0, "what is acknowledged was taken");
    let sound = courier::app::<{ courier::SOUND }>();
    let report = checked(
        &sound,
        &scenario("topology=line:2 delay=1ms duration=4s"),
        allowing([1, 1, 1], Reboot::AtOnce),
    );
    assert_eq!((report.verdict, report.is_proof), (Verdict::Ok, false));
}

#[test]
fn a_stale_epoch_keeps_a_crashed_leader_alive() {
    let settings = "topology=line:3 ids=ascending delay=1ms duration=9s";
    let options = Options { rounds: Some(0), ..allowing([0, 0, 1], Reboot::Never) };
    assert_eq!(
        refute(&heartbeat::app::<{ heartbeat::ACCEPTS_STALE }>(), settings, options).0,
        "agreement"
    );
    let sound = heartbeat::app::<{ heartbeat::SOUND }>();
    assert_eq!(checked(&sound, &scenario(settings), options).verdict, Verdict::Ok);
}

#[test]
#[ignore = "needs several seconds"]
fn a_leader_that_reboots_late_is_never_taken_back() {
    let app = heartbeat::app::<{ heartbeat::NEVER_FORGIVES }>();
    let options = Options { rounds: Some(0), ..allowing([0, 0, 1], Reboot::Any) };
    let report = checked(&app, &scenario("topology=line:2 delay=1ms duration=16s"), options);
    assert_eq!(report.failure.unwrap().violation.property, "one leader");
}

#[test]
fn signed_ids_elect_the_wrong_mote() {
    let found =
        refute(&elections::signed_ids(), "topology=ring:2 ids=1,2147483648", Options::default());
    assert_eq!(found.0, "winner");
}

#[test]
fn a_mote_whose_only_neighbour_crashes_divides_by_zero() {
    let options = Options { rounds: Some(0), ..allowing([0, 0, 1], Reboot::Never) };
    // Two boots, ten alarms, nine broadcasts that leave, and eight that arrive: the crash cuts one off.
    assert_eq!(
        refute(&average::app(), "topology=line:2 delay=1ms duration=12s", options),
        ("panic", 30)
    );
}

#[test]
fn a_running_election_is_not_reset_after_a_crash() {
    let settings = "topology=line:3 reelect=2s delay=1ms duration=12s";
    let options = Options { rounds: Some(0), ..allowing([0, 0, 1], Reboot::Never) };
    refute(&elections::stubborn(), settings, options);
}
