//! Radios that sleep.

use std::fs;

use motenet::Catalogue;

use crate::common::{duty_cycle, run, run_ok, suited};

const LPL: &str = "medium=sinr mac=lpl";

#[test]
fn an_idle_mote_is_on_as_little_as_contikimac_and_costs_no_events() {
    let idle = |more| run_ok(&format!("blink grid:3x3 duration=100s drift=40 {more}"));
    for radio in ["cc2420", "nrf52840"] {
        let share = duty_cycle(&idle(format!("{LPL} radio={radio}")));
        assert!((0.004..0.008).contains(&share), "{radio}: {share}");
    }
    for wake in ["16ms", "1s"] {
        assert_eq!(idle(format!("{LPL} wake={wake}")).events, idle("medium=sinr".into()).events);
    }
}

#[test]
fn noise_wakes_motes_for_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("noise.txt");
    fs::write(&file, "-98\n".repeat(9) + "-80\n").unwrap();
    // A sample of 672 µs meets the loud millisecond 16.7% of the time, and then lasts 7,872 µs.
    let expected = (192.0 + 672.0 + 0.167 * 7200.0) / 125_000.0;
    let share = duty_cycle(&run_ok(&format!("blink line:2 {LPL} noise={}", file.display())));
    assert!((share / expected - 1.0).abs() < 0.01, "{share}");
}

#[test]
fn a_broadcast_reaches_each_neighbour_once() {
    let outcome =
        run_ok(&format!("beacon complete:4 {LPL} param=period=7s duration=700s drift=40"));
    assert_eq!((outcome.frames.sent, outcome.frames.received), (400, 1200));
    // Copies are 1,728 µs apart, and go on for an interval and one copy more.
    assert_eq!(outcome.tallies["copies of frames sent"], 400 * (125_000 / 1728 + 2));
}

#[test]
fn repeats_collide_and_fill_the_channel() {
    // All three send at once. The ends of the line cannot hear each other.
    let [hidden, audible] = ["line:3", "complete:3"].map(|network| {
        let frames =
            run_ok(&format!("radio-count-to-leds {network} medium=disk mac=lpl wake=50ms")).frames;
        frames.lost.total() as f64 / frames.received as f64
    });
    assert!(hidden > 3.0 * audible, "{hidden} {audible}");
    // Twenty motes want 20 broadcasts a second, and the channel has room for 8.
    let crowded = run_ok(&format!("beacon complete:20 {LPL}"));
    assert!((400..540).contains(&crowded.frames.sent), "{:?}", crowded.frames);
    assert!(crowded.tallies["sends given up on a busy channel"] > 0);
}

#[test]
fn learned_phases_shorten_unicasts_in_spite_of_drift() {
    // Blindly, a data frame would take 35 copies on average, and its ack one.
    for drift in [0, 50] {
        let outcome = run_ok(&format!("lcr ring:30 ids=descending {LPL} drift={drift}"));
        let copies = outcome.tallies["copies of frames sent"] / outcome.frames.sent;
        assert!(copies < 8, "{copies} at {drift} ppm");
    }
}

#[test]
fn every_election_works_over_it() {
    for (seed, app) in (1..).zip(Catalogue::builtin().elections()) {
        let (wake, network) = ([16, 125, 500][seed % 3], suited(app, "grid:3x3"));
        let line =
            format!("{} {network} ids=shuffled seed={seed} {LPL} wake={wake}ms loss=0.1", app.name);
        assert_eq!(run_ok(&line).leaders.len(), 1, "{line}");
    }
}

#[test]
fn a_crashed_leader_is_replaced_over_it() {
    for app in ["lease", "lcr"] {
        let outcome = run_ok(&format!(
            "{app} grid:3x3 ids=ascending {LPL} drift=40 reelect=60s crash=leader@10min duration=20min"
        ));
        assert_eq!(outcome.leaders, [8], "{app}");
    }
}

#[test]
fn a_projected_lifetime_is_that_of_a_run_to_the_death() {
    let [projected, real] = ["2h", "24h"].map(|duration| {
        let line = format!("lease grid:3x3 {LPL} reelect=60s battery=4mAh duration={duration}");
        run(&line).energy.unwrap()
    });
    assert!(projected.lifetime_projected && !real.lifetime_projected);
    let ratio = projected.lifetime_s.unwrap() / real.lifetime_s.unwrap();
    assert!((ratio - 1.0).abs() < 0.05, "{ratio}");
}
