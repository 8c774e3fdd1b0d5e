//! Rule sets and local algorithms on motes, over lossy links and the radio.

use std::collections::BTreeSet;

use motenet_components::prelude::state;
use motenet_components::stabilizing::{Ball, Local};
use motenet_emulator::outcome::Stabilization;
use motenet_emulator::{Catalogue, Layout, Scenario, Verdict};

use super::stabilize;
use crate::common::in_checkout;

/// `settings` are a scenario's, as in `loss=0.3 seed=2`.
fn scenario(name: &str, topology: &str, settings: &str) -> Scenario {
    crate::common::scenario(&format!("{name} {topology} {settings}"))
}

/// It must heal, with no assumption broken.
fn run(
    catalogue: &Catalogue,
    scenario: &Scenario,
    corruption: &str,
) -> (Stabilization, std::sync::Arc<Layout>) {
    let rules = catalogue.rule_set(scenario.app.as_ref().unwrap()).unwrap();
    let scenario = &scenario.clone().with("corrupt", corruption).unwrap();
    let prepared = rules.prepare(scenario, scenario.load_topology().unwrap()).unwrap();
    let layout = prepared.layout.clone();
    let outcome = prepared.run(scenario, &mut |_| {}).unwrap();
    assert_eq!(
        (outcome.verdict, &outcome.broken_assumptions[..]),
        (Verdict::Ok, &[][..]),
        "{scenario:?}: {outcome:?}"
    );
    (*outcome.stabilization.unwrap(), layout)
}

const MEDIA: [&str; 4] = ["loss=0", "loss=0.3", "delay=50ms..400ms", "medium=disk"];

#[test]
fn token_rings_heal_from_junk_caches_and_then_stay_legitimate() {
    let rules = Catalogue::builtin();
    for (name, topology) in [
        ("k-state", "ring:2"),
        ("k-state", "ring:7"),
        ("ring-mutex", "ring:5"),
        ("mutex", "grid:3x3"),
        ("mutex", "line:1"),
    ] {
        for (seed, medium) in (0..8).zip(MEDIA.iter().cycle()) {
            let scenario = scenario(name, topology, &format!("{medium} seed={seed} duration=120s"));
            let (outcome, layout) = run(&rules, &scenario, "all@30s");
            assert_eq!(
                (outcome.motes_served, outcome.recoveries.len()),
                (Some(layout.motes().len()), 2)
            );
        }
    }
}

#[test]
fn the_default_k_exceeds_all_counters_that_the_ring_can_hold() {
    let rules = Catalogue::builtin();
    // A mote, a cache and one message on each link; with pauses of 50 ms, 120 ms hold three.
    for (delay, states) in [("1ms..10ms", 7 * 3 + 1), ("120ms", 7 * 5 + 1)] {
        let (outcome, _) =
            run(&rules, &scenario("k-state", "ring:7", &format!("delay={delay}")), "");
        assert!(outcome.parameters["K"] >= states);
    }
}

#[test]
fn arora_gouda_finds_true_distances_over_every_medium() {
    let rules = Catalogue::builtin();
    for (seed, medium) in (0..8).zip(MEDIA.iter().cycle()) {
        let scenario =
            scenario("arora-gouda", "grid:4x5", &format!("{medium} seed={seed} ids=descending"));
        let (outcome, layout) = run(&rules, &scenario, "random:5@30s");
        let mut distances = vec![u32::MAX - 1; 20];
        distances[0] = 0;
        for (a, b) in
            (0..20).flat_map(|_| layout.graph().edges()).flat_map(|(a, b)| [(a, b), (b, a)])
        {
            distances[b as usize] = distances[b as usize].min(distances[a as usize] + 1);
        }
        for (state, distance) in outcome.states.iter().zip(distances) {
            assert!(state.ends_with(&format!("/{distance}/20")), "{state}");
        }
    }
}

#[test]
fn the_leader_app_on_arora_gouda_recovers_from_crashes_unaided() {
    let cases = [
        ("grid:4x4", "", vec![16]),
        ("grid:4x4", "crash=leader@20s", vec![15]),
        ("grid:4x4", "crash=leader@20s loss=0.3", vec![15]),
        ("grid:4x4", "crash=leader@20s medium=disk", vec![15]),
        ("grid:4x4", "crash=leader@20s+30s", vec![16]),
        ("line:7", "crash=4@20s", vec![3, 7]),
        ("line:1", "", vec![1]),
    ];
    for (topology, faults, leaders) in cases {
        let scenario = scenario("arora-gouda", topology, &format!("ids=ascending {faults}"));
        let outcome = motenet_emulator::run(&Catalogue::builtin(), &scenario).unwrap();
        assert_eq!((outcome.violation, outcome.leaders), (None, leaders), "{topology} {faults}");
    }
}

#[test]
fn rule_sets_heal_on_what_faults_leave_of_the_network() {
    let catalogue = Catalogue::builtin();
    let healed = |name, topology, faults: &str| {
        run(&catalogue, &scenario(name, topology, &format!("ids=ascending {faults}")), "").0
    };
    // Mote 2 has the id 3, and leads what is left of the line.
    assert_eq!(
        healed("arora-gouda", "line:4", "crash=leader@10s").states[..3],
        ["1/2/3", "2/1/3", "S/0/3"]
    );
    assert_eq!(
        healed("arora-gouda", "line:4", "link-down=2-3@10s").states,
        ["1/1/2", "S/0/2", "3/1/4", "S/0/4"]
    );
    assert_eq!(healed("two-hop-count", "line:4", "crash=1@10s").states[1..], ["2"; 3]);
    let ring = healed("k-state", "ring:5", "crash=2@10s+3s");
    let causes: Vec<_> = ring
        .recoveries
        .iter()
        .map(|recovery| (recovery.from_second, recovery.seconds.is_some()))
        .collect();
    assert_eq!(causes, [(Some(0.0), true), (Some(10.0), false), (Some(13.0), true)]);
}

/// A user's local algorithm: the sum of the inputs, which are the motes' numbers, within three hops.
#[state]
struct Sum;

impl Local for Sum {
    const RADIUS: u8 = 3;
    type Output = u32;

    fn output(ball: &Ball) -> u32 {
        ball.members().iter().map(|member| member.input).sum()
    }
}

#[test]
fn local_outputs_come_to_equal_their_definitions() {
    let mut rules = Catalogue::builtin();
    rules.rules.add_local::<Sum>("sum", "");
    let networks = [
        ("random:10", "loss=0"),
        ("grid:3x4", "loss=0.3 reorder=true"),
        ("grid:3x4", "medium=disk"),
        ("star:7", ""),
        ("line:1", ""),
    ];
    for (seed, (topology, medium)) in networks.into_iter().enumerate() {
        for name in ["dominating-set", "two-hop-count", "sum"] {
            let (outcome, layout) =
                run(&rules, &scenario(name, topology, &format!("{medium} seed={seed}")), "all@3s");
            let within = |hops: u32, mote: u32| {
                let grow = |near: BTreeSet<u32>, _| {
                    near.iter()
                        .flat_map(|mote| layout.graph().neighbours(*mote).iter().chain([mote]))
                        .copied()
                        .collect()
                };
                (0..hops).fold(BTreeSet::from([mote]), grow)
            };
            let pick = |mote| within(1, mote).into_iter().max_by_key(|&mote| layout.id(mote));
            let expected = |mote| match name {
                "dominating-set" => layout.motes().any(|picker| pick(picker) == Some(mote)).into(),
                "two-hop-count" => within(2, mote).len() as u32 - 1,
                _ => within(3, mote).iter().sum(),
            };
            let expected: Vec<_> = layout.motes().map(|mote| expected(mote).to_string()).collect();
            assert_eq!(outcome.states, expected, "{name} {topology}");
        }
    }
}

#[test]
fn a_local_algorithms_time_does_not_grow_with_n_while_a_trees_does() {
    let catalogue = Catalogue::builtin();
    let mean = |name, ring| -> f64 {
        let one = |seed| scenario(name, ring, &format!("medium=links ids=ascending seed={seed}"));
        (1..=3).map(|seed| run(&catalogue, &one(seed), "").0.seconds.unwrap() / 3.0).sum()
    };
    let seconds = ["two-hop-count", "arora-gouda"]
        .map(|name| ["ring:16", "ring:128"].map(|ring| mean(name, ring)));
    let seconds = seconds.as_flattened();
    assert!(seconds[1] < 1.5 * seconds[0] && seconds[3] > 4.0 * seconds[2], "{seconds:?}");
}

#[test]
fn closure_lasts_where_radios_sleep_or_most_frames_are_lost() {
    let catalogue = Catalogue::builtin();
    let media = [
        "medium=disk mac=lpl duration=2h",
        "medium=sinr mac=lpl wake=500ms loss=0.3 duration=6h",
        "loss=0.88 period=100ms duration=20min",
        "bursts=2s/10s duration=1h",
    ];
    for name in ["two-hop-count", "dominating-set", "arora-gouda", "afek-bremler", "mutex"] {
        for (seed, medium) in (1..).zip(media) {
            run(&catalogue, &scenario(name, "grid:3x3", &format!("{medium} seed={seed}")), "");
        }
    }
}

#[test]
fn a_run_without_a_duration_goes_on_until_a_lapse_can_show() {
    // No mote waits for more than 640 pauses, and one gap in 600 is longer than that here.
    let catalogue = Catalogue::builtin();
    let rules = catalogue.rule_set("arora-gouda").unwrap();
    for seed in 1..=5 {
        let settings = format!("loss=0.995 period=1min seed={seed}");
        let scenario = scenario("arora-gouda", "line:3", &settings);
        let prepared = rules.prepare(&scenario, scenario.load_topology().unwrap()).unwrap();
        let outcome = prepared.run(&scenario, &mut |_| {}).unwrap();
        assert_eq!(outcome.violation.map(|found| found.property), Some("closure"), "seed {seed}");
    }
}

#[test]
fn a_lapse_long_after_stabilizing_is_a_violation() {
    let line = "arora-gouda line:2 --loss 0.99 --period 100ms --duration 5h";
    let (status, out, _) = stabilize(&line.split(' ').collect::<Vec<_>>());
    assert!(status == 1 && out.contains("closure"), "{out}");
}

#[test]
fn a_run_is_watched_after_a_fault_that_cuts_no_link() {
    // Each mote gives the other up after 40 silent periods, and hears one message in a thousand.
    let (status, out, _) = stabilize(&["arora-gouda", "line:2", "--set-loss", "0.999@100s"]);
    assert!(status == 1 && out.contains("closure"), "{out}");
}

#[test]
fn watching_changes_no_run_and_shows_each_corruption_before_and_after() {
    let catalogue = Catalogue::builtin();
    let faults = ["", "crash=2@3s+9s", "link-down=1-2@2s+1s", "churn=9s/1s churn-until=20s"];
    for seed in 0..24 {
        let name = ["mutex", "afek-bremler", "two-hop-count"][seed % 3];
        let (medium, fault) = (MEDIA[seed % 4], faults[seed / 6]);
        let line = format!("{medium} {fault} corrupt=random:2@7s ids=ascending seed={seed}");
        let scenario = scenario(name, "grid:2x3", &line);
        let rules = catalogue.rule_set(name).unwrap();
        let prepared = rules.prepare(&scenario, scenario.load_topology().unwrap()).unwrap();
        let mut rows = Vec::new();
        let watched = prepared.run(&scenario, &mut |moment| rows.push(moment.row())).unwrap();
        let unwatched = motenet_emulator::run(&catalogue, &scenario).unwrap();
        assert_eq!(format!("{watched:?}"), format!("{unwatched:?}"));
        assert_eq!((watched.verdict, rows[0].time), (Verdict::Ok, Some(0)), "{name} {line}");

        let struck: Vec<_> = rows.windows(2).filter(|it| !it[0].corrupted.is_empty()).collect();
        let [[before, after]] = struck[..] else { panic!("{name} {line}: {struck:?}") };
        assert_eq!([before.time, after.time], [Some(7_000_000); 2]);
        assert_eq!(before.corrupted.len(), 2);
        for mote in (0..6).filter(|&mote| !before.corrupted.contains(&(mote as u32))) {
            assert_eq!(before.states[mote], after.states[mote], "{name} {line}");
        }
    }
}

#[test]
fn a_tree_is_listed_once_and_runs_both_as_rules_and_as_an_app() {
    let catalogue = Catalogue::builtin();
    let list = crate::common::motenet(&in_checkout("tests"), "list").stdout;
    for name in ["arora-gouda", "afek-bremler"] {
        assert_eq!(list.lines().filter(|line| line.starts_with(name)).count(), 1, "{list}");
        assert_eq!(catalogue.get(name).unwrap().about, catalogue.rule_set(name).unwrap().about);
    }
}

#[test]
fn trees_as_elections_refuse_motes_that_move() {
    for name in ["arora-gouda", "afek-bremler"] {
        let scenario = scenario(name, "grid:3x3", "mobility=waypoint:1..2");
        let error = motenet_emulator::run(&Catalogue::builtin(), &scenario).unwrap_err();
        assert!(error.to_string().contains("neighbours that it starts with"), "{error}");
    }
}

#[test]
fn the_command_names_what_messages_cannot_give() {
    let cases = [
        ("burns-pachl ring:5 --medium links --duration 5s", "central daemon"),
        ("three-state ring:5 --medium links --duration 5s", "stale copies"),
        ("k-state ring:5 --medium links --states 5", "K exceeds"),
        ("k-state ring:5 --reorder", "FIFO"),
        ("k-state ring:5 --loss 1", "it needs a ring"),
        ("k-state ring:5 --loss 0.1 --daemon central", "there is no daemon"),
        ("k-state ring:5 --loss 0.1 --corrupt 1@40", "such as 40s"),
        ("k-state ring:5 --corrupt 1@4s", "counts steps"),
        ("k-state ring:5 --crash 2@5s", "give the fault a downtime"),
        ("k-state ring:5 --set-loss 1-2=1@5s --ids ascending", "give the fault a downtime"),
        ("k-state ring:5 --steps 10 --corrupt 1@40", "ends before step 40"),
        ("two-hop-count line:2 --link-down 1-to-2@5s", "both ways or not at all"),
        ("k-state ring:5 --round 1s", "--round"),
        ("three-state ring:5 --bound 9", "--bound"),
        ("two-hop-count ring:5 --bound 9", "--bound"),
        ("k-state ring:5 --medium disk --param queue=4", "queue"),
        ("k-state ring:5 --reelect 5s", "is for apps"),
        ("k-state ring:5 --period 0", "--period"),
        ("k-state ring:5 --duration 1s --corrupt 1@4s", "longer --duration"),
        ("two-hop-count star:40", "at most 32 neighbours"),
    ];
    for (command, text) in cases {
        let (_, out, errors) = stabilize(&command.split(' ').collect::<Vec<_>>());
        assert!(out.contains(text) || errors.contains(text), "{command}: {out}{errors}");
    }
}
