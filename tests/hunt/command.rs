//! `motenet hunt`, as it is typed.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::common::{Output, motenet};

fn json(folder: &Path, line: &str, status: i32) -> Value {
    let output = motenet(folder, &format!("{line} --json"));
    assert_eq!(output.status, status, "{output:?}");
    output.json()
}

#[test]
fn run_reproduces_the_file_that_a_hunt_saves_and_no_find_is_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let [one, several] = [1, 4].map(|threads| {
        json(folder, &format!("hunt peterson ring --reorder --threads {threads}"), 1)
    });
    assert_eq!(one["failure"]["file"], "peterson-failure.toml");
    assert_eq!(several["failure"]["file"], "peterson-failure.toml", "it is the same find");
    let other = json(folder, "hunt peterson ring --reorder --delay 0..9ms", 1);
    assert_eq!(other["failure"]["file"], "peterson-failure-2.toml");
    assert_eq!(one["failure"]["scenario"], several["failure"]["scenario"]);
    assert_eq!((&one["runs"], &one["events"]), (&several["runs"], &several["events"]));
    assert_eq!(json(folder, "run peterson-failure.toml", 1)["violation"], one["violation"]);
    assert_eq!(json(folder, "hunt peterson-failure.toml", 1)["runs"], 1);
}

#[test]
fn a_hunt_that_finds_nothing_writes_nothing_and_says_what_it_left_out() {
    let folder = tempfile::tempdir().unwrap();
    for (app, note) in [("lcr", "--reelect"), ("blink", "no invariants")] {
        let Output { status, stdout, stderr } =
            motenet(folder.path(), &format!("hunt {app} --runs 20"));
        assert_eq!(status, 0);
        assert!(stdout.contains("no failure found") && stderr.contains(note), "{stdout}{stderr}");
        assert!(stdout.contains("left out  budget, duration: a run lasts until"), "{stdout}");
    }
    let report = json(folder.path(), "hunt lease ring --runs 300 --leave-out one-way,Fading", 0);
    for (key, why) in
        [("one-way", "--leave-out"), ("fading", "--leave-out"), ("mobility", "positions")]
    {
        assert!(report["left_out"][key].as_str().unwrap().contains(why), "{report}");
        assert!(report["drawn"][key].is_null());
    }
    assert!(report["drawn"]["crash"].as_u64() > Some(0) && report["left_out"]["crash"].is_null());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn a_failure_names_the_drawn_settings_that_it_needs() {
    let folder = tempfile::tempdir().unwrap();
    let found = json(folder.path(), "hunt lcr ring:3 --medium links --faults crash", 1);
    assert_eq!(found["drawn_in_failure"], serde_json::json!(["crash"]));
}

/// Each of these would take hours, or for ever.
#[test]
fn the_time_limit_ends_a_hunt_even_within_a_scenario() {
    let folder = tempfile::tempdir().unwrap();
    let limited = |line, status| {
        let report =
            json(folder.path(), &format!("hunt {line} --time-limit 1s --threads 1"), status);
        assert_eq!(report["timed_out"], true, "{report}");
        report
    };
    let many = limited("lcr --runs 1000000000", 0);
    assert!(many["runs"].as_u64() > Some(0));
    for line in [
        "beacon grid:10x10 --medium sinr --duration 300d",
        "lcr ring:300000 --ids descending",
        "k-state ring:5 --steps 1000000000000",
        "arora-gouda grid:5x5 --period 100ms --duration 300d",
    ] {
        assert_eq!(limited(line, 3)["explanation"], "no run ended within the time limit");
    }
}

#[test]
fn a_time_limit_that_is_not_reached_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    for (line, status) in
        [("hs --runs 200", 0), ("peterson ring --reorder", 1), ("mutex --runs 30", 0)]
    {
        let [free, limited] = ["", "--time-limit 1h"]
            .map(|limit| json(folder.path(), &format!("hunt {line} {limit}"), status));
        assert_eq!(free, limited);
    }
}

#[test]
fn bad_input_is_refused_before_the_hunt() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("mine.toml"), "app = 'lcr'\ntopology = 'ring:3'\n").unwrap();
    for (line, reason) in [
        ("lrc", "did you mean `lcr`"),
        ("blink --reelect 10s", "no election to repeat"),
        ("lcr ring:8 --motes 3..5", "goes with a family"),
        ("lcr --motes 5..3", "2..12"),
        ("lcr --faults none,crash", "not both"),
        ("lcr --faults set-gain --medium disk", "sinr"),
        ("lcr --leave-out mobilty", "did you mean `mobility`"),
        ("lcr --faults reboot --leave-out crash", "rules out"),
        ("lcr --runs 0", "--runs"),
        ("lcr --out found.txt", ".toml"),
        ("lcr --out nowhere/found.toml", "cannot write nowhere/found.toml"),
        ("mine.toml --out ./mine.toml", "being read"),
    ] {
        let Output { status, stderr, .. } = motenet(folder.path(), &format!("hunt {line}"));
        assert!(status == 2 && stderr.contains(reason), "{line}: {stderr}");
    }
}

#[test]
fn rule_sets_are_hunted_under_daemons_and_over_messages() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["k-state", "four-state", "burns-pachl", "mutex", "dominating-set"] {
        let report = json(folder.path(), &format!("hunt {name} --runs 60 --motes 2..6"), 0);
        assert_eq!(
            (&report["refused"], &report["apart"]["runs"]),
            (&0.into(), &0.into()),
            "{report}"
        );
        assert!(report["runs_by_medium"].as_object().unwrap().len() > 1 || name == "burns-pachl");
    }
    let asleep = json(folder.path(), "hunt two-hop-count --mac lpl --runs 20 --motes 2..6", 0);
    assert_eq!(asleep["runs"], 20);
    // Dijkstra's ring of n motes needs n states under a distributed daemon.
    let found = json(folder.path(), "hunt k-state --states 3", 1);
    assert_eq!(found["failure"]["motes"], 4, "{found}");
    assert_eq!(json(folder.path(), "run k-state-failure.toml", 1)["violation"], found["violation"]);
}
