//! Self-stabilizing runs, against published traces and exact means.

mod messages;
mod trees;

use std::collections::{BTreeSet, HashMap};

use motenet_emulator::outcome::Stabilization;
use motenet_emulator::scenario::{Choice, Daemon, Ids};
use motenet_emulator::stabilize::{Model, Recording, Row};
use motenet_emulator::{Catalogue, Outcome, Scenario, Verdict};
use motenet_topologies::Topology;
use serde_json::Value;

use crate::common::{self, in_checkout, table, topology};

/// The exit status, standard output and standard error of `motenet stabilize`.
fn stabilize(args: &[&str]) -> (i32, String, String) {
    let command = format!("stabilize {}", shlex::try_join(args.iter().copied()).unwrap());
    let common::Output { status, stdout, stderr } =
        common::motenet(&in_checkout("tests"), &command);
    (status, stdout, stderr)
}

fn model(algorithm: &str, topology: &Topology, ids: Option<Vec<u32>>) -> Model {
    let scenario =
        Scenario { ids: Some(ids.map_or(Ids::Ascending, Ids::List)), ..Scenario::default() };
    Catalogue::builtin()
        .rule_set(algorithm)
        .unwrap()
        .model(&scenario, topology.clone().into())
        .unwrap()
}

/// From a line such as `daemon=central seed=3`.
fn settings(line: &str) -> Scenario {
    common::scenario(&format!("any any {line}"))
}

fn run(model: &Model, line: &str) -> (Outcome, Vec<Row>) {
    let mut rows = Vec::new();
    (model.run(&settings(line), &mut |moment| rows.push(moment.row())).unwrap(), rows)
}

fn figures(outcome: &Outcome) -> &Stabilization {
    outcome.stabilization.as_ref().unwrap()
}

#[test]
fn every_published_trace_replays_exactly() {
    let traces = [
        ("fig2-kstate", "k-state ring:7 --states 7"),
        ("fig3-fourstate", "four-state ring:7"),
        ("fig4-threestate", "three-state ring:10"),
        ("fig5-burns-pachl-two", "burns-pachl ring:2"),
        ("fig6-burns-pachl-corrected", "burns-pachl ring:5"),
        ("fig6-burns-pachl-own-label", "burns-pachl-own-label ring:5"),
        ("fig6-own-label-livelock", "burns-pachl-own-label ring:5"),
        ("fig7-arora-gouda", "arora-gouda ring:5 --ids 0,10,20,30,40 --bound 50"),
        ("fig8-composition", "ring-mutex ring:4 --ids 0,10,20,30 --bound 40 --states 4"),
    ];
    for (file, command) in traces {
        let rows = table(&format!("stabilize/data/{file}.csv"));
        let states = |row: &HashMap<String, String>| -> Vec<String> {
            (0..).map_while(|mote| row.get(&format!("n{mote}")).cloned()).collect()
        };
        // Where `a|b` is listed, either rule gives the next row.
        for (stretch, alternative) in
            rows.split(|row| row["step"] == "...").flat_map(|s| [(s, 0), (s, 1)])
        {
            let moves = stretch[..stretch.len() - 1].iter().map(|row| {
                let rule = row["next_rule"].split('|').cycle().nth(alternative).unwrap();
                format!("{}:{rule} ", row["next_node"])
            });
            let (start, script) = (states(&stretch[0]).join(" "), moves.collect::<String>());
            let mut args: Vec<_> = command.split(' ').collect();
            args.extend(["--start", &start, "--script", &script, "--trace", "--json"]);
            let (_, out, errors) = stabilize(&args);
            let result: Value = serde_json::from_str(&out).expect(&errors);
            let trace = result["trace"].as_array().unwrap();
            assert_eq!(trace.len(), stretch.len(), "{file}");
            for (got, expected) in trace.iter().zip(stretch) {
                let at = format!("{file}, step {}", expected["step"]);
                assert_eq!(got["states"], Value::from(states(expected)), "{at}");
                let name = |a: &Value| format!("{}:{}", a["mote"], a["rule"].as_str().unwrap());
                let enabled: BTreeSet<_> =
                    got["enabled"].as_array().unwrap().iter().map(name).collect();
                assert_eq!(
                    enabled,
                    expected["enabled"].split_whitespace().map(String::from).collect(),
                    "{at}"
                );
            }
            assert_eq!(result["verdict"] == "violated", file.ends_with("livelock"), "{file}");
        }
    }
}

#[test]
fn mean_steps_match_the_exact_means() {
    const RUNS: u64 = 3000;
    let catalogue = Catalogue::builtin();
    let mut compared = 0;
    for row in table("check/data/stabilisation.csv") {
        let Ok(exact) = row["mean_steps_random_daemon"].parse::<f64>() else { continue };
        let algorithm = match &*row["algorithm"] {
            "burns-pachl-two" | "burns-pachl-prime" => "burns-pachl".into(),
            name => name.replace("state", "-state").replace("-mutant", ""),
        };
        let ring = Scenario::new(&algorithm, &format!("ring:{}", row["n"]));
        let ring = ring
            .with("states", row["K"].parse::<u32>().map_or(String::new(), |k| k.to_string()))
            .unwrap();
        let model = catalogue
            .rule_set(&algorithm)
            .unwrap()
            .model(&ring, ring.load_topology().unwrap())
            .unwrap();
        let steps = (1..=RUNS).map(|seed| {
            let outcome = model
                .run(&Scenario { seed: Some(seed), ..Scenario::default() }, &mut |_| {})
                .unwrap();
            assert_eq!(outcome.verdict, Verdict::Ok, "{row:?}");
            outcome.metrics["steps"]
        });
        let steps: Vec<_> = steps.collect();
        let mean = steps.iter().sum::<f64>() / RUNS as f64;
        let error =
            steps.iter().map(|steps| (steps - mean).powi(2)).sum::<f64>().sqrt() / RUNS as f64;
        assert!((mean - exact).abs() <= 3.92 * error, "{row:?}: {mean} +- {error}");
        assert!(steps.iter().all(|&steps| steps <= row["worst_steps"].parse().unwrap()), "{row:?}");
        compared += 1;
    }
    assert_eq!(compared, 39);
}

fn every_daemon() -> impl Iterator<Item = (Daemon, Choice)> {
    let choices = [Choice::Random, Choice::RoundRobin, Choice::Greedy];
    let daemons = [Daemon::Central, Daemon::Distributed, Daemon::Synchronous];
    daemons.into_iter().flat_map(move |daemon| choices.map(|choice| (daemon, choice)))
}

#[test]
fn every_token_algorithm_heals_under_every_daemon_that_it_allows() {
    let cases = [
        ("k-state", "ring:9"),
        ("four-state", "line:9"),
        ("three-state", "ring:9"),
        ("burns-pachl", "ring:7"),
        ("ring-mutex", "ring:6"),
        ("mutex", "grid:3x3"),
        ("mutex", "ring:5"),
        ("mutex", "line:1"),
    ];
    for (algorithm, spec) in cases {
        let model = model(algorithm, &topology(spec), None);
        let allowed = |(daemon, _): &_| *daemon == Daemon::Central || !model.needs().central_daemon;
        for ((daemon, choice), seed) in
            every_daemon().filter(allowed).flat_map(|d| (0..5).map(move |seed| (d, seed)))
        {
            let (outcome, rows) =
                run(&model, &format!("daemon={daemon} choice={choice} seed={seed} corrupt=all@30"));
            assert_eq!(outcome.verdict, Verdict::Ok, "{algorithm} {daemon} {choice} {seed}");
            let healed = &rows[(31 + figures(&outcome).steps.unwrap()) as usize..];
            assert!(healed.iter().all(|row| row.legitimate && row.tokens.len() <= 1));
            let served: BTreeSet<_> = healed.iter().flat_map(|row| &row.tokens).collect();
            assert_eq!(served.len(), model.network().motes().len());
        }
    }
}

#[test]
fn rounds_follow_their_definition() {
    let model = model("three-state", &topology("ring:12"), None);
    for (seed, (daemon, choice)) in (0..).zip(every_daemon()) {
        let (outcome, rows) = run(&model, &format!("daemon={daemon} choice={choice} seed={seed}"));
        let enabled =
            |row: &Row| row.enabled.iter().map(|action| action.mote).collect::<BTreeSet<_>>();
        let (mut rounds, mut awaited) = (0, BTreeSet::new());
        for pair in rows[..=figures(&outcome).steps.unwrap() as usize].windows(2) {
            if awaited.is_empty() {
                (rounds, awaited) = (rounds + 1, enabled(&pair[0]));
            }
            awaited = &awaited & &enabled(&pair[1]);
            pair[0].fired.iter().for_each(|action| _ = awaited.remove(&action.mote));
        }
        assert_eq!(figures(&outcome).rounds, Some(rounds));
    }
}

#[test]
fn the_greedy_daemon_is_slower_than_the_random_one() {
    let model = model("k-state", &topology("ring:8"), None);
    let total = |choice| -> u64 {
        let options = |seed| format!("choice={choice} seed={seed}");
        (0..50).map(|seed| figures(&run(&model, &options(seed)).0).steps.unwrap()).sum()
    };
    assert!(2 * total(Choice::Greedy) > 3 * total(Choice::Random));
}

#[test]
fn a_long_recording_stays_small_and_keeps_its_faults() {
    let model = model("k-state", &topology("ring:5"), None);
    let options = settings("steps=100001 corrupt=2=4@1001");
    let mut recording = Recording::new(5, 50);
    model.run(&options, &mut |moment| recording.observe(moment)).unwrap();
    assert!((25..=54).contains(&recording.rows.len()));
    let fault = recording.rows.iter().position(|row| row.corrupted == [2]).unwrap();
    assert_eq!(
        (recording.rows[fault + 1].step, &*recording.rows[fault + 1].states[2]),
        (1001, "4")
    );
    assert_eq!(recording.rows.last().unwrap().step, 100_001);
}

#[test]
fn the_trace_marks_legitimate_and_silent_rows() {
    let folder = tempfile::tempdir().unwrap();
    let picture = folder.path().join("run.svg");
    let args =
        ["Arora-Gouda", "line:2", "--ids", "1,2", "--start", "s/0/1, s/0/2", "--trace", "--draw"];
    let (status, out, _) = stabilize(&[&args[..], &[picture.to_str().unwrap()]].concat());
    let expected = "\
step  m0     m1         fires      enabled
0     S/0/1  S/0/2      0:adopt@1  0:adopt@1
1     1/1/2  S/0/2  LS
";
    assert!(status == 0 && out.starts_with(expected), "{out}");
    assert!(std::fs::read_to_string(picture).unwrap().contains("1/1/2"));
}

#[test]
fn the_page_holds_the_states_the_rules_and_the_faults() {
    let folder = tempfile::tempdir().unwrap();
    let command = "stabilize arora-gouda line:2 --ids 1,2 --start s/0/1,s/0/2 --corrupt 0=?/1/7@5 --html run.html";
    assert_eq!(common::motenet(folder.path(), command).status, 0);
    let page = std::fs::read_to_string(folder.path().join("run.html")).unwrap();
    for text in ["1/1/2", "?/1/7", "fires adopt@1", "a fault corrupts m0", "verdict: ok"] {
        assert!(page.contains(text), "{text}");
    }
}

#[test]
fn a_files_own_ids_stay_with_their_motes_on_a_ring() {
    let folder = tempfile::tempdir().unwrap();
    // The motes are met as 1, 2, 9, 4, and the ring runs 1, 2, 4, 9.
    std::fs::write(folder.path().join("ring.txt"), "1 2\n9 4\n2 4\n9 1\n").unwrap();
    let outcome = common::motenet(
        folder.path(),
        "stabilize arora-gouda ring.txt --undirected --trace --json",
    )
    .json();
    assert_eq!(outcome["trace"].as_array().unwrap().last().unwrap()["states"][3], "S/0/9");
}

#[test]
fn failures_and_unfinished_runs_have_their_own_exit_statuses() {
    let (status, out, _) =
        stabilize(&["burns-pachl", "ring:2", "--daemon", "synchronous", "--start", "1 1"]);
    assert!(status == 1 && out.contains("livelock") && out.contains("central daemon"), "{out}");
    let (status, out, _) = stabilize(&["burns-pachl", "ring:4", "--start", "0.2 1.2 0.2 1.2"]);
    assert!(status == 1 && out.contains("deadlock") && out.contains("prime"), "{out}");
    assert_eq!(stabilize(&["k-state", "ring:50", "--steps", "3"]).0, 3);
    let (status, out, _) =
        stabilize(&[in_checkout("tests/stabilize/data/replay-format-1.toml").to_str().unwrap()]);
    assert!(status == 1 && out.contains("step 2 returns to the configuration of step 0"), "{out}");
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let cases = [
        ("kstate ring:5", "did you mean `k-state`?"),
        ("k-state", "no topology is given"),
        ("missing.toml", "missing.toml"),
        ("k-state star:5", "needs a ring"),
        ("four-state star:5", "needs a line"),
        ("three-state ring:2", "at least 3 motes"),
        ("three-state ring:5 --states 4", "no parameter K"),
        ("k-state ring:3 --states 1", "at least 2"),
        ("k-state ring:3 --start 0,1", "2 states were given for 3 motes"),
        ("k-state ring:3 --start 0,1,3", "`3` is not a state that mote 2 can have"),
        ("four-state line:3 --start 00,00,00", "`00` is not a state that mote 0 can have"),
        ("k-state ring:3 --start 0,0,0 --script 0,2", "step 2 of the script: no rule is enabled"),
        ("k-state ring:3 --start 0,1,2 --script 1+2", "central daemon moves one"),
        ("k-state ring:3 --corrupt 3@5", "no mote 3"),
        ("k-state ring:3 --corrupt 3", "WHO@STEP"),
        ("k-state ring:3 --draw run.gif", "run.gif"),
        ("k-state ring:3 --html ring.toml", "end its name in .html"),
    ];
    for (command, cause) in cases {
        let (status, _, errors) = stabilize(&command.split(' ').collect::<Vec<_>>());
        assert!(status == 2 && errors.contains(cause), "{command}: {errors}");
    }
}
