use std::collections::HashMap;
use std::num::NonZeroUsize;

use std::ops::RangeBounds;

use motenet_components::prelude::state;
use motenet_components::stabilizing::{
    Choose, Goal, Move, Needs, Place, Role, Rules, Setting, Shape, View, Write,
};
use motenet_emulator::check::rules::{Options, Report, check};
use motenet_emulator::scenario::{Daemon, Fairness, Ids, RuleSettings};
use motenet_emulator::stabilize::Model;
use motenet_emulator::{Catalogue, Scenario, Verdict};
use motenet_topologies::Topology;
use serde_json::Value;

use super::{motenet, table};
use crate::common::topology;

/// Rows with more configurations than this are left to the ignored tests.
const QUICK: u64 = 300_000;

#[derive(Default)]
struct Parameters {
    states: Option<u32>,
    bound: Option<u32>,
}

fn model(catalogue: &Catalogue, name: &str, topology: &Topology, parameters: Parameters) -> Model {
    let rules = RuleSettings { states: parameters.states, ..RuleSettings::default() };
    let scenario = Scenario {
        ids: Some(Ids::Ascending),
        bound: parameters.bound,
        rules,
        ..Scenario::default()
    };
    catalogue.rule_set(name).unwrap().model(&scenario, topology.clone().into()).unwrap()
}

/// Checks the model, and replays the report's execution from its saved form, on the plain rules.
fn check_and_replay(rules: &Catalogue, model: &Model, options: Options) -> Report {
    let report = check(model, &options, &mut |_| {}).unwrap();
    if let Some(replay) = report.failure.as_ref().map(|it| &it.scenario).or(report.worst.as_ref()) {
        let replay = Scenario::from_toml(&replay.to_toml(), "replay.toml".as_ref()).unwrap();
        let run = motenet_emulator::run(rules, &replay).unwrap();
        let property = report.failure.as_ref().map(|failure| failure.violation.property);
        assert_eq!(run.violation.map(|violation| violation.property), property, "{replay:?}");
        assert!(report.worst.is_none() || run.stabilization.unwrap().steps == report.worst_steps);
    }
    report
}

fn daemon(name: &str) -> Daemon {
    serde_json::from_value(name.into()).unwrap()
}

fn rows(file: &str, sizes: impl RangeBounds<u64>) -> Vec<HashMap<String, String>> {
    let mut rows = table(file);
    rows.retain(|row| sizes.contains(&row["configurations"].parse().unwrap()));
    assert!(!rows.is_empty());
    rows
}

fn stabilisation_table(sizes: impl RangeBounds<u64>) {
    let rules = Catalogue::builtin();
    for row in rows("stabilisation.csv", sizes) {
        let name = match &*row["algorithm"] {
            "burns-pachl-two" | "burns-pachl-prime" => "burns-pachl".into(),
            name => name.replace("state", "-state").replace("-mutant", ""),
        };
        let parameters = Parameters { states: row["K"].parse().ok(), bound: None };
        let model = model(&rules, &name, &topology(&format!("ring:{}", row["n"])), parameters);
        let options = Options { daemon: daemon(&row["daemon"]), ..Options::default() };
        let report = check_and_replay(&rules, &model, options);
        assert_eq!(
            [report.configurations, report.legitimate, report.deadlocks, report.worst_steps],
            ["configurations", "legitimate", "deadlocks", "worst_steps"]
                .map(|c| row[c].parse().ok()),
            "{row:?}"
        );
        assert_eq!(report.stabilizes, Some(row["stabilises"] == "yes"), "{row:?}");
        assert!(
            report.stabilizes == Some(true)
                || name.ends_with("label")
                || !report.broken_assumptions.is_empty()
        );
    }
}

#[test]
fn the_small_rows_of_the_stabilisation_table() {
    stabilisation_table(..=QUICK);
}

#[test]
#[ignore = "needs a minute and 256 MiB"]
fn the_large_rows_of_the_stabilisation_table() {
    stabilisation_table(QUICK + 1..);
}

#[test]
fn the_least_k_is_the_tabulated_one() {
    let rules = Catalogue::builtin();
    // The large rows of the stabilisation table settle the other sizes.
    for row in table("kstate-min-k.csv").iter().filter(|row| row["n"].as_str() <= "6") {
        let ring = topology(&format!("ring:{}", row["n"]));
        for name in ["central", "distributed", "synchronous"] {
            let options = Options { daemon: daemon(name), ..Options::default() };
            let least = (2..).find(|&states| {
                let model = model(
                    &rules,
                    "k-state",
                    &ring,
                    Parameters { states: Some(states), bound: None },
                );
                let report = check_and_replay(&rules, &model, options);
                assert_eq!(report.broken_assumptions.is_empty(), report.verdict == Verdict::Ok);
                report.verdict == Verdict::Ok
            });
            assert_eq!(least.unwrap().to_string(), row[&format!("min_K_{name}")]);
        }
    }
}

#[test]
fn under_read_write_atomicity_dijkstras_ring_is_one_of_twice_the_length() {
    let catalogue = Catalogue::builtin();
    let table = table("stabilisation.csv");
    for (motes, states) in
        [2, 3].into_iter().flat_map(|motes| (2..=2 * motes).map(move |states| (motes, states)))
    {
        let ring = crate::common::scenario(&format!(
            "k-state ring:{motes} states={states} daemon=read-write"
        ));
        let model = catalogue
            .rule_set("k-state")
            .unwrap()
            .model(&ring, ring.load_topology().unwrap())
            .unwrap();
        let report = check_and_replay(
            &catalogue,
            &model,
            Options { daemon: Daemon::ReadWrite, ..Options::default() },
        );
        assert_eq!(report.stabilizes, Some(states >= 2 * motes - 1), "{ring:?}");
        assert_eq!(report.broken_assumptions.is_empty(), report.stabilizes == Some(true));
        let key =
            ["kstate".to_owned(), (2 * motes).to_string(), states.to_string(), "central".into()];
        let doubled = table
            .iter()
            .find(|row| ["algorithm", "n", "K", "daemon"].map(|column| row[column].clone()) == key);
        if states == 2 * motes {
            let expected = ["configurations", "legitimate", "worst_steps"]
                .map(|column| doubled.unwrap()[column].parse().ok());
            assert_eq!([report.configurations, report.legitimate, report.worst_steps], expected);
        }
    }
}

#[test]
fn arora_gouda_needs_the_tabulated_fairness() {
    let rules = Catalogue::builtin();
    for row in rows("arora-gouda.csv", ..=150_000).iter().filter(|row| row["adopt_guard"] == "d<B")
    {
        let edges = row["edges"].split(' ').map(|edge| edge.split_once('-').unwrap());
        let edges = edges.map(|(a, b)| (a.parse().unwrap(), b.parse().unwrap()));
        let graph = Topology::from_edges(row["n"].parse().unwrap(), edges);
        let model = model(
            &rules,
            "arora-gouda",
            &graph,
            Parameters { states: None, bound: row["B"].parse().ok() },
        );
        for (fairness, column) in [
            (Fairness::None, "stabilises_unfair"),
            (Fairness::Mote, "stabilises_weakly_fair_per_node"),
            (Fairness::Rule, "stabilises_weakly_fair_per_rule"),
        ] {
            let options = Options { fairness: Some(fairness), ..Options::default() };
            let report = check_and_replay(&rules, &model, options);
            assert_eq!(report.stabilizes, Some(row[column] == "yes"), "{fairness} {row:?}");
            assert_eq!(report.configurations, row["configurations"].parse().ok());
            assert_eq!(report.legitimate, row["silent_correct"].parse().ok());
        }
    }
}

#[test]
fn the_compositions_stabilize_only_if_both_layers_get_turns() {
    let rules = Catalogue::builtin();
    for (name, spec) in [("ring-mutex", "ring:2"), ("mutex", "line:2"), ("mutex", "line:1")] {
        let model = model(&rules, name, &topology(spec), Parameters::default());
        for daemon in [Daemon::Central, Daemon::Distributed, Daemon::Synchronous] {
            let report = check_and_replay(&rules, &model, Options { daemon, ..Options::default() });
            assert_eq!(report.stabilizes, Some(true), "{name} {daemon}");
        }
        let unfair = Options { fairness: Some(Fairness::None), ..Options::default() };
        assert_eq!(check_and_replay(&rules, &model, unfair).stabilizes, Some(false));
    }
}

#[test]
fn composite_rings_too_large_to_search_are_refuted_by_symmetry() {
    let rules = Catalogue::builtin();
    for motes in [8, 9, 15, 25] {
        let model = model(
            &rules,
            "burns-pachl",
            &topology(&format!("ring:{motes}")),
            Parameters::default(),
        );
        for daemon in [Daemon::Central, Daemon::Distributed, Daemon::Synchronous] {
            let report = check_and_replay(&rules, &model, Options { daemon, ..Options::default() });
            assert_eq!(report.stabilizes, Some(false), "{motes} {daemon}");
            assert!(report.explanation.unwrap().contains("identical motes"));
        }
    }
}

/// A user's rule set with one fault: every mote counts to 2, then does what `FAULT` says.
#[state]
struct Faulty<const FAULT: char>;

impl<const FAULT: char> Rules for Faulty<FAULT> {
    type State = u32;
    type Link = ();
    const NEEDS: Needs =
        Needs::new(Shape::Graph, if FAULT == 's' { Goal::Token } else { Goal::Silence }).fairness();

    fn new(_: &Setting) -> Result<Self, &'static str> {
        Ok(Self)
    }

    fn any_state(&self, _: Place, choose: &mut dyn Choose) -> u32 {
        choose.below(3)
    }

    fn moves(&self, view: &impl View<u32>, offer: &mut impl FnMut(Move<u32>)) {
        match (view.state(), FAULT) {
            (count @ 0..2, _) => offer(Move::repair("count", count + 1)),
            (_, 'c') => offer(Move::new("relapse", Role::Neutral, Write::State(0))),
            (_, 's') if view.place().first => offer(Move::token("hoard", 2)),
            (_, 'd') => offer(Move::repair("overflow", 3)),
            _ => {}
        }
    }

    fn leader(&self, _: u32) -> Option<u32> {
        (FAULT == 'l').then_some(1)
    }

    fn leads(&self, _: u32) -> Option<bool> {
        Some(true)
    }
}

#[test]
fn each_kind_of_fault_in_a_users_rules_is_found() {
    let mut rules = Catalogue::default();
    rules.rules.add::<Faulty<'c'>>("closure", "").add::<Faulty<'s'>>("starvation", "");
    rules
        .rules
        .add::<Faulty<'l'>>("leader", "")
        .add::<Faulty<'d'>>("domain", "")
        .add::<Faulty<'-'>>("sound", "");
    let model = |name| model(&rules, name, &topology("line:3"), Parameters::default());
    for name in ["closure", "starvation", "leader"] {
        let report = check_and_replay(&rules, &model(name), Options::default());
        assert!(report.violation().unwrap().starts_with(name));
    }
    let run = model("starvation").run(&Scenario::default(), &mut |_| {}).unwrap();
    assert!(run.violation.unwrap().property == "starvation");
    assert_eq!(check_and_replay(&rules, &model("sound"), Options::default()).worst_steps, Some(6));
    let error = check(&model("domain"), &Options::default(), &mut |_| {}).unwrap_err();
    assert!(error.to_string().contains("rule `overflow` gives mote 0 the state 3"));
}

#[test]
fn too_little_memory_never_gives_a_wrong_verdict() {
    let rules = Catalogue::builtin();
    for (states, stabilizes) in [(5, true), (3, false)] {
        let model = model(
            &rules,
            "k-state",
            &topology("ring:5"),
            Parameters { states: Some(states), bound: None },
        );
        let results: Vec<_> = (0..100)
            .map(|step| Options {
                daemon: Daemon::Distributed,
                memory: step * step * 20,
                ..Options::default()
            })
            .map(|options| check_and_replay(&rules, &model, options).stabilizes)
            .collect();
        assert_eq!((results[0], results[99]), (None, Some(stabilizes)));
        assert!(!results.contains(&Some(!stabilizes)));
    }
}

#[test]
fn the_report_does_not_depend_on_the_threads() {
    let rules = Catalogue::builtin();
    // A ring of n motes needs n - 1 values under a central daemon, so the last has a cycle.
    for (spec, states, stabilizes) in
        [("ring:6", 7, true), ("ring:7", 6, true), ("ring:7", 5, false)]
    {
        let parameters = Parameters { states: Some(states), bound: None };
        let model = model(&rules, "k-state", &topology(spec), parameters);
        let [one, two, five] = [1, 2, 5].map(|threads| {
            let options = Options { threads: NonZeroUsize::new(threads), ..Options::default() };
            check_and_replay(&rules, &model, options)
        });
        assert_eq!(one.stabilizes, Some(stabilizes));
        assert_eq!((&one, &one), (&two, &five), "{spec} with {states} values");
    }
}

#[test]
fn the_command_proves_refutes_and_gives_up() {
    let folder = tempfile::tempdir().unwrap();
    let json = |command: &str| {
        let (status, out, _) = motenet(folder.path(), command);
        (status, serde_json::from_str::<Value>(&out).unwrap())
    };
    let (status, proof) = json("check four-state ring:5 --json --save worst.toml");
    assert_eq!(
        (status, &proof["stabilizes"], &proof["worst_steps"]),
        (0, &true.into(), &13.into())
    );
    assert_eq!(json("stabilize worst.toml --json").1["steps"], 13);

    std::fs::write(folder.path().join("counterexample.toml"), "mine").unwrap();
    let (status, out, errors) = motenet(folder.path(), "check burns-pachl-own-label ring:5");
    assert!(status == 1 && out.starts_with("step  m0") && out.contains("livelock"), "{out}");
    assert!(errors.contains("motenet run counterexample-2.toml"));
    assert_eq!(std::fs::read(folder.path().join("counterexample.toml")).unwrap(), b"mine");
    assert_eq!(json("stabilize counterexample-2.toml --json").1["verdict"], "violated");

    for command in
        ["check k-state ring:8 --memory 16MiB --json", "check k-state ring:100000 --json"]
    {
        let (status, report) = json(command);
        assert_eq!(
            (status, &report["verdict"], &report["stabilizes"]),
            (3, &"undecided".into(), &Value::Null)
        );
    }
}

#[test]
fn the_trees_stabilize_from_every_state_even_under_read_write_atomicity() {
    let catalogue = Catalogue::builtin();
    for line in [
        "afek-bremler line:2 daemon=distributed",
        "dolev-israeli-moran ring:4 daemon=distributed",
        "dolev-israeli-moran line:2 daemon=read-write",
        "arora-gouda line:2 daemon=read-write",
    ] {
        let scenario = crate::common::scenario(line);
        let rules = catalogue.rule_set(line.split(' ').next().unwrap()).unwrap();
        let model = rules.model(&scenario, scenario.load_topology().unwrap()).unwrap();
        let options = Options { daemon: scenario.daemon(), ..Options::default() };
        assert_eq!(check_and_replay(&catalogue, &model, options).stabilizes, Some(true), "{line}");
    }
}
