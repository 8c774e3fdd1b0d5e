//! Elections stay right where frames get lost.

use motenet::Verdict;

use crate::common::{run, run_ok};

const INTEL_LAB: &str =
    "../shared/real-files/positions/intel-mote_locs.txt range=10 medium=sinr ids=random";

const MEDIA: [&str; 5] = [
    "loss=0.3",
    "loss=0.1 duplicate=0.3 reorder=true bursts=50ms/200ms",
    "medium=disk",
    "medium=sinr radio=ideal loss=0.2",
    "medium=sinr drift=40",
];

#[test]
fn only_frames_and_time_differ_from_ideal_links() {
    // These send the same messages under every schedule.
    for name in ["lcr", "peterson", "lelann", "franklin", "floodmax"] {
        for (topology, seed) in
            ["ring:9", "grid:3x3", "star:6", "complete:4", "line:2"].iter().zip(1..)
        {
            let line = format!("{name} {topology} seed={seed}");
            let ideal = run_ok(&line);
            for medium in MEDIA {
                let lossy = run(&format!("{line} {medium}"));
                assert_eq!(lossy.violation, None, "{line} {medium}");
                assert_eq!(
                    (&lossy.leaders, lossy.messages),
                    (&ideal.leaders, ideal.messages),
                    "{line} {medium}"
                );
                assert!(lossy.frames.sent > ideal.frames.sent, "{line} {medium}");
            }
        }
    }
}

#[test]
fn the_other_elections_choose_the_right_leader_too() {
    for name in ["hs", "itai-rodeh", "timeslice", "variable-speeds", "optfloodmax", "echo", "ghs"] {
        for topology in ["ring:7", "grid:3x3", "star:6", "line:1"] {
            for medium in &MEDIA[..4] {
                let line = format!("{name} {topology} {medium}");
                let outcome = run(&line);
                assert_eq!((outcome.violation, outcome.messages.late), (None, 0), "{line}");
                assert_eq!(outcome.leaders.len(), 1, "{line}");
            }
        }
    }
}

#[test]
#[ignore = "slow without optimization"]
fn lcr_succeeds_in_every_seed_on_a_large_ring_and_a_lossy_grid() {
    for seed in 1..=100 {
        assert_eq!(run_ok(&format!("lcr ring:256 medium=sinr seed={seed}")).leaders, [256]);
        assert_eq!(run_ok(&format!("lcr grid:8x8 loss=0.3 seed={seed}")).leaders, [64]);
    }
}

#[test]
fn a_message_that_misses_its_round_is_counted_and_named() {
    let outcome = run("timeslice ring:16 loss=0.5 round=10ms");
    assert!(outcome.messages.late > 0);
    assert!(outcome.broken_assumptions.iter().any(|text| text.contains("round")), "{outcome:?}");
}

#[test]
fn retries_outlast_a_cut_and_a_late_boot() {
    for medium in ["loss=0.1", "medium=disk", "medium=sinr"] {
        for fault in [
            "link-down=3-4@0s+10min",
            "partition=1,2@1.002s+30s",
            "set-loss=1@0.5s+1min",
            "boot=0..20s",
        ] {
            let line = format!("lcr ring:6 ids=descending {medium} {fault}");
            let outcome = run(&line);
            assert_eq!((outcome.leaders, outcome.messages.election), (vec![6], 21), "{line}");
        }
    }
}

#[test]
fn only_a_neighbour_that_was_heard_before_is_tallied_as_silent() {
    let silent = |line: &str| run(line).tallies.get("neighbours reported silent").copied();
    for seed in 1..=10 {
        assert_eq!(silent(&format!("echo grid:4x4 medium=disk boot=0..20s seed={seed}")), None);
    }
    assert_eq!(silent("lcr ring:30 ids=descending medium=disk crash=3@1.1s"), Some(1));
}

#[test]
fn an_election_that_cannot_finish_ends_all_the_same() {
    for setting in [
        "loss=0.1 set-loss=1@0s",
        "medium=sinr set-loss=1@0s",
        "loss=0.1 crash=3@0.5s",
        "medium=disk link-down=3-4@0s",
    ] {
        let outcome = run(&format!("lcr ring:6 ids=descending {setting}"));
        assert_eq!(outcome.verdict, Verdict::Violated, "{setting}");
        assert_ne!(outcome.violation.unwrap().property, "runaway", "{setting}");
    }
}

#[test]
fn a_crowd_of_hidden_senders_is_not_taken_for_silent() {
    let tallies = run_ok("floodmax star:200 medium=sinr").tallies;
    assert_eq!(tallies.get("neighbours reported silent"), None);
}

#[test]
fn a_hop_costs_little_more_than_a_message_and_its_ack() {
    for line in [
        "lcr random:30 medium=sinr",
        "hs complete:20 medium=disk",
        "ghs complete:20 medium=sinr",
        "echo grid:5x5 medium=disk",
        "floodmax complete:30 medium=disk",
    ] {
        let outcome = run_ok(line);
        assert!(outcome.frames.sent < 3 * outcome.messages.hops, "{line}: {:?}", outcome.frames);
        assert_eq!(outcome.tallies.get("neighbours reported silent"), None, "{line}");
    }
}

#[test]
#[ignore = "reads ../shared"]
fn the_intel_lab_takes_half_the_frames_of_a_link_without_pacing() {
    let unpaced =
        [("lcr", 4621), ("hs", 14324), ("ghs", 8424), ("echo", 35360), ("floodmax", 38694)];
    for (name, frames) in unpaced {
        let sent = |seed| run_ok(&format!("{name} {INTEL_LAB} seed={seed}")).frames.sent;
        assert!((1..=10).map(sent).sum::<u64>() / 10 <= frames / 2, "{name}");
    }
}

#[test]
fn an_election_outlasts_a_loss_that_no_mote_was_told_of() {
    for medium in ["loss=0.01", "medium=disk", "medium=sinr"] {
        for name in ["lcr", "echo"] {
            let line = format!("{name} grid:2x3 {medium} set-loss=0.9@0.5s");
            let outcome = run(&line);
            assert_eq!((outcome.violation, outcome.leaders), (None, vec![6]), "{line}");
        }
    }
}

#[test]
fn a_fault_to_come_does_not_lengthen_rounds() {
    let cases = [("loss=0.1", "set-loss=0.9@3000s"), ("medium=sinr", "set-gain=-90@3000s")];
    for (medium, fault) in cases {
        let line = format!("optfloodmax grid:3x3 {medium}");
        let [calm, faulty] = [run(&line), run(&format!("{line} {fault}"))];
        assert_eq!((faulty.time_to_elect, faulty.frames), (calm.time_to_elect, calm.frames));
    }
}

#[test]
fn elections_in_rounds_have_the_same_winner_for_any_boot() {
    let starts = ["boot=0..5s", "boot=0..90s initiators=random", "drift=90000 round=1ms"];
    for (name, winner) in [("timeslice", 1), ("variable-speeds", 1), ("optfloodmax", 9)] {
        for topology in ["ring:9", "grid:3x3"] {
            for medium in ["", "reorder=true", "loss=0.2", "medium=sinr"] {
                for (start, seed) in starts.iter().cycle().zip(1..=6) {
                    // Its motes wake each other with no timed rounds, so it is refused their length.
                    let start = start.trim_end_matches(if name == "optfloodmax" {
                        "round=1ms"
                    } else {
                        " "
                    });
                    let line = format!("{name} {topology} {medium} {start} seed={seed}");
                    assert_eq!(run_ok(&line).leaders, [winner], "{line}");
                }
            }
        }
    }
}

#[test]
#[ignore = "reads ../shared"]
fn rounds_in_the_intel_lab_are_short_and_yet_long_enough() {
    for (name, winner, seconds) in [("timeslice", 1, 300), ("optfloodmax", 54, 200)] {
        for seed in 1..=20 {
            let outcome = run_ok(&format!("{name} {INTEL_LAB} seed={seed}"));
            assert_eq!(outcome.leaders, [winner]);
            assert!(outcome.time_to_elect.unwrap() <= seconds * 1_000_000, "{name}, seed {seed}");
        }
    }
}

#[test]
fn a_hopeless_channel_is_named() {
    for healing in ["", "reelect=10s"] {
        let outcome = run(&format!("lcr line:2 medium=sinr noise=-70 duration=5s {healing}"));
        assert!(outcome.tallies["sends given up on a busy channel"] > 0);
        assert_eq!(outcome.broken_assumptions, ["a message gets through within 20000 tries"]);
    }
}

#[test]
fn bursts_mean_nothing_without_links() {
    assert_eq!(run_ok("echo edges:2: bursts=20ms/500ms").leaders.len(), 2);
}

#[test]
fn a_seed_decides_the_whole_run() {
    for medium in MEDIA {
        let [first, again, other] =
            [1, 1, 2].map(|seed| run(&format!("echo grid:3x3 ids=ascending {medium} seed={seed}")));
        assert_eq!(first, again);
        assert_ne!(first.trace_hash, other.trace_hash);
    }
}
