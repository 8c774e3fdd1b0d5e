//! Motes know nothing of faults to come.

use motenet::Catalogue;
use motenet_emulator::stream;
use motenet_emulator::trace::Record;
use rand::Rng;
use rand::seq::IndexedRandom;

use crate::common::{run_ok, simulation};

const MEDIA: [&str; 5] = ["", "loss=0.1", "medium=disk", "medium=sinr", "medium=sinr noise=-90"];
const APPS: [&str; 7] = ["lcr", "optfloodmax", "timeslice", "itai-rodeh", "ghs", "echo", "beacon"];

/// All that happens before `time`, with what a mote was told.
fn past(catalogue: &Catalogue, line: &str, time: u64) -> (Vec<Record>, String) {
    let mut run = simulation(catalogue, line);
    run.keep_trace();
    run.run_until(time - 1).unwrap();
    let profile = format!("{:?}", run.profile(0));
    (run.take_trace().collect(), profile)
}

#[test]
fn a_fault_changes_nothing_before_its_time() {
    let (catalogue, random) = (Catalogue::builtin(), &mut stream(1, "foresight"));
    let faults = [
        "crash=2",
        "crash=leader",
        "link-down=1-2",
        "partition=1,4",
        "set-loss=0.9",
        "set-loss=1-2=1",
        "set-gain=-91",
        "set-gain=1-2=-130",
    ];
    for (medium, fault) in MEDIA.iter().flat_map(|medium| faults.map(|fault| (medium, fault))) {
        if fault.contains("gain") && !medium.contains("sinr") {
            continue;
        }
        for _ in 0..3 {
            let (app, seed) = (APPS.choose(random).unwrap(), random.random::<u16>());
            let reelect =
                if *app != "beacon" && random.random_ratio(1, 3) { "reelect=5s" } else { "" };
            let line = format!(
                "{app} grid:2x3 ids=ascending duration=100s seed={seed} {medium} {reelect}"
            );
            let time = random.random_range(1_010_000..2_500_000);
            let (calm, warned) = (
                past(&catalogue, &line, time),
                past(&catalogue, &format!("{line} {fault}@{time}us"), time),
            );
            assert!(calm.0.len() > 6 && calm == warned, "{line} {fault}@{time}us");
        }
    }
}

#[test]
fn nor_does_a_battery_before_it_runs_out() {
    let catalogue = Catalogue::builtin();
    for medium in MEDIA {
        let line = format!("hs ring:5 duration=100s {medium}");
        let (mut drained, _) = past(&catalogue, &format!("{line} battery=1"), 3_000_000);
        drained.retain(|record| !matches!(record.what, motenet_emulator::trace::What::Battery(_)));
        assert!(past(&catalogue, &line, 3_000_000).0 == drained, "{line}");
    }
}

#[test]
fn an_election_bears_loss_and_cuts_that_it_was_not_told_of() {
    let calm = run_ok("lcr ring:8 ids=descending");
    let lossy = run_ok("lcr ring:8 ids=descending set-loss=0.75@0");
    // Each of the 44 messages takes four tries on average, with a standard deviation of 3.5.
    assert_eq!((lossy.messages, &lossy.leaders), (calm.messages, &calm.leaders));
    assert!((110..250).contains(&lossy.frames.sent), "{:?}", lossy.frames);
    let cut = crate::common::run("lcr ring:8 ids=descending link-down=3-4@0+9s");
    assert!(cut.leaders == [8] && cut.time_to_elect > Some(8_000_000), "{cut:?}");
}
