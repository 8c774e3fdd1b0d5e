//! The lease election on radios that sleep.

use motenet::Outcome;
use motenet_emulator::scenario::SECOND;

use super::lease::{LAB, never_wavered};
use crate::common::{duty_cycle, run_ok};

const ASLEEP: &str = "radio=nrf52840 mac=lpl wake=1s reelect=30s drift=40";

fn run(site: &str, rest: &str) -> Outcome {
    run_ok(&format!("lease {site} {ASLEEP} {rest}"))
}

fn recoveries(outcome: Outcome) -> Vec<u64> {
    outcome.healing.unwrap().recoveries.iter().map(|recovery| recovery.took).collect()
}

/// The longest, of crashes at every `step` seconds of a period.
fn worst_recovery(site: &str, step: usize) -> u64 {
    let after = |time| recoveries(run(site, &format!("seed={time} crash=leader@{time}s")))[0];
    (600..630).step_by(step).map(after).max().unwrap()
}

/// From the end of six hours in which motes 1 to `half` were cut off.
fn time_to_merge(site: &str, half: u32, seed: u32) -> u64 {
    let part = (1..=half).map(|id| id.to_string()).collect::<Vec<_>>().join(",");
    let outcome = run(site, &format!("seed={seed} partition={part}@10min+6h duration=7h"));
    assert_eq!(outcome.leaders.len(), 1);
    *recoveries(outcome).last().unwrap()
}

#[test]
fn radios_are_on_for_little_more_than_samples_and_beacons() {
    // Samples take 0.07% of the time and beacons 0.12%.
    for site in ["grid:5x5 medium=sinr", "line:12 medium=disk", "complete:40 medium=sinr"] {
        let outcome = run(site, "duration=12h");
        assert!(
            (0.0019..0.0035).contains(&duty_cycle(&outcome)),
            "{site}: {}",
            duty_cycle(&outcome)
        );
        assert!(never_wavered(&outcome), "{site}: {outcome:?}");
    }
}

#[test]
fn clocks_that_drift_far_cost_no_more() {
    let duty = |drift| {
        let line = "lease line:8 medium=disk radio=nrf52840 mac=lpl wake=1s duration=12h";
        duty_cycle(&run_ok(&format!("{line} drift={drift}")))
    };
    assert!(duty(500) < 1.1 * duty(0));
}

#[test]
fn a_crashed_leader_is_replaced_within_two_and_a_half_periods() {
    assert!(worst_recovery("grid:5x5 medium=sinr", 1) <= 75 * SECOND);
}

#[test]
fn parts_that_meet_over_one_link_merge_within_ten_minutes() {
    for seed in 1..=8 {
        let took = time_to_merge("line:8 ids=ascending medium=sinr", 4, seed);
        assert!(took <= 600 * SECOND, "seed {seed}: {took}");
    }
}

#[test]
fn a_newcomer_wakes_the_network_and_takes_its_place() {
    for (newcomer, elections) in [(3, 1), (16, 2)] {
        let outcome = run("grid:4x4 ids=ascending medium=sinr", &format!("join={newcomer}@1h"));
        assert_eq!((outcome.elections, &outcome.leaders[..]), (elections, &[16][..]));
        assert!(recoveries(outcome)[0] <= 30 * SECOND);
    }
}

#[test]
fn a_relay_that_crashes_unseats_nobody() {
    for relay in [6, 11, 12, 15] {
        let outcome =
            run("grid:4x4 ids=ascending medium=sinr", &format!("crash={relay}@1h duration=2h"));
        assert!(never_wavered(&outcome), "{relay}: {outcome:?}");
    }
}

#[test]
#[ignore = "reads ../shared"]
fn it_meets_its_figures_in_the_lab_and_the_office() {
    for (site, half) in [(LAB, 27), ("../shared/sites/office.csv medium=sinr", 24)] {
        assert!(duty_cycle(&run(site, "duration=24h")) <= 0.0035, "{site}");
        assert!(worst_recovery(site, 1) <= 75 * SECOND, "{site}");
        assert!(time_to_merge(site, half, 1) <= 600 * SECOND, "{site}");
        let noise = "noise=../shared/real-files/tossim-noise/meyer-heavy.txt duration=24h";
        assert!(never_wavered(&run(site, noise)), "{site}");
    }
}

#[test]
#[ignore = "reads ../shared"]
fn it_joins_all_of_grenoble_and_stays_joined() {
    let listening = (1..=16).map(|seed| format!("seed={seed}"));
    for rest in listening.chain([ASLEEP.to_owned()]) {
        let site = "../shared/field-files/real/grenoble.k7.gz medium=sinr";
        let outcome = run_ok(&format!("lease {site} {rest} duration=6h"));
        let joined = outcome.time_to_elect.unwrap();
        assert!(
            outcome.leaders.len() == 1 && outcome.healing.unwrap().contested <= joined,
            "{rest}"
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn a_crowd_does_not_mute_its_next_leader() {
    let settings =
        "medium=sinr mac=lpl wake=1800ms reelect=36s power=-4 drift=40 secure=true ids=shuffled";
    for seed in 1..=50 {
        let line =
            format!("lease ../shared/sites/room.csv {settings} crash=leader@187s seed={seed}");
        let recovery = run_ok(&line).healing.unwrap().recoveries[0];
        assert!(recovery.took - recovery.noticed < 30_000_000, "seed {seed}: {recovery:?}");
    }
}
