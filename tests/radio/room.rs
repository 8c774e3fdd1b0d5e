//! Elections finish in a board's queues, or the result names the size that they need.

use motenet::Outcome;

use crate::common::{run, run_ok};

const INTEL_LAB: &str = "../shared/real-files/positions/intel-mote_locs.txt range=10 medium=sinr";

/// Each with its backlog and burst together on a virtual ring of 12. Re-election adds 4.
const NEEDS: [(&str, u32); 13] = [
    ("lcr", 3),
    ("lelann", 3),
    ("peterson", 3),
    ("itai-rodeh", 3),
    ("timeslice", 4),
    ("franklin", 5),
    ("hs", 10),
    ("floodmax", 4),
    ("optfloodmax", 6),
    ("echo", 3),
    ("ghs", 6),
    ("bfs-tree", 6),
    ("mis", 6),
];

fn queue_to_build_with(outcome: &Outcome) -> Option<u32> {
    outcome.build_with.get("MOTENET_QUEUE").copied()
}

#[test]
fn elections_finish_in_the_smallest_queues_that_they_ask_for() {
    for (name, need) in NEEDS {
        for (seed, network) in
            (1..).zip(["grid:3x4", "complete:9", "random:12", "line:12 ids=descending"])
        {
            let line = format!("{name} {network} medium=disk loss=0.2 seed={seed}");
            // Rounds that are out of step may be late, whatever the queues.
            let boot = if name == "timeslice" { "" } else { "boot=0..300ms" };
            let once = run_ok(&format!("{line} {boot} param=queue={need}"));
            assert_eq!((once.elections, queue_to_build_with(&once)), (1, None), "{line}");

            let line = format!("{line} reelect=20s duration=3min param=queue={}", need + 4);
            let repeated = run_ok(&line);
            assert!(repeated.elections >= 1, "{line}");
            assert!(!repeated.tallies.contains_key("epochs given up"), "{line}");
            assert_eq!(queue_to_build_with(&repeated), (name == "hs").then_some(14), "{line}");
        }
    }
}

#[test]
fn a_crowd_elects_in_a_boards_queues() {
    for more in ["ids=ascending", "cold=true", "reelect=30s neighbours=8 duration=2min"] {
        // The tree needs every link, which 8 ports cannot hold.
        let tree = Some("bfs-tree").filter(|_| !more.contains("neighbours"));
        for name in ["echo", "ghs"].into_iter().chain(tree) {
            let outcome = run_ok(&format!("{name} complete:30 medium=disk {more}"));
            assert!(outcome.elections >= 1, "{name} {more}");
            assert_eq!(queue_to_build_with(&outcome), None, "{name} {more}");
        }
    }
}

#[test]
fn an_election_that_needs_more_gets_it_and_says_so() {
    let line = "hs grid:6x9 ids=bit-reversal";
    let (ideal, on_air) = (run_ok(line), run_ok(&format!("{line} medium=disk")));
    assert_eq!((on_air.messages, queue_to_build_with(&on_air)), (ideal.messages, Some(14)));
    assert!(ideal.build_with.is_empty());
    assert!(run_ok("hs ring:54 medium=disk").build_with.is_empty());

    let cramped = run(&format!("{line} medium=disk param=queue=2"));
    assert_eq!(queue_to_build_with(&cramped), Some(14));
    assert!(cramped.broken_assumptions.concat().contains("as long as the app needs"));
}

#[test]
#[ignore = "needs ../shared"]
fn the_intel_lab_elects_in_a_boards_room() {
    for name in ["echo", "ghs", "hs", "franklin", "mis"] {
        for seed in 1..=5 {
            let line = format!("{name} {INTEL_LAB} seed={seed} param=queue=10");
            assert_eq!(run_ok(&line).elections, 1, "{line}");
            if name != "mis" {
                let repeated = run_ok(&format!("{line} reelect=30s neighbours=8 duration=5min"));
                assert!(repeated.elections >= 5, "{line}");
            }
        }
    }
}
