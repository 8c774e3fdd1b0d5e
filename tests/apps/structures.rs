//! The breadth-first tree and the maximal independent set, against sequential computations.

use std::collections::{BTreeMap, VecDeque};

use motenet::components::apps::LeaderAppC;
use motenet::components::elections::EchoC;
use motenet::components::prelude::*;
use motenet::components::reelection::Reelecting;
use motenet::components::services::samples::{IndependentSetC, TreeC};
use motenet::testing::{Plan, Testbed};
use motenet::{Catalogue, Scenario, Simulation};

type TreeApp = LeaderAppC<TreeC<EchoC>>;
type SetApp = LeaderAppC<IndependentSetC<EchoC>>;

fn plan(app: &str, topology: &str) -> Plan {
    Testbed::of_app(Catalogue::builtin().get(app).unwrap(), topology)
}

/// Finished runs on many shapes, ids and delays, each with its leader and its number of links.
fn runs(app: &str) -> impl Iterator<Item = (Testbed, Id, u64)> {
    let topologies = ["line:1", "ring:9", "grid:5x4", "star:6", "complete:6", "random:30"];
    topologies.into_iter().flat_map(move |topology| {
        (1..=4).map(move |seed| {
            let plan = plan(app, topology).with("ids", "random").with("delay", "1ms..80ms");
            let mut net = plan.with("seed", seed).with("loss", [0.0, 0.2][seed % 2]).start();
            net.run_for("2min");
            let ends: usize = net.ids().into_iter().map(|id| net.neighbours(id).len()).sum();
            let leader = net.ids().into_iter().max().unwrap();
            (net, leader, ends as u64 / 2)
        })
    })
}

fn distances(net: &Testbed, root: Id) -> BTreeMap<Id, u32> {
    let (mut found, mut queue) = (BTreeMap::from([(root, 0)]), VecDeque::from([root]));
    while let Some(id) = queue.pop_front() {
        for other in net.neighbours(id) {
            if net.is_up(other) && !found.contains_key(&other) {
                found.insert(other, found[&id] + 1);
                queue.push_back(other);
            }
        }
    }
    found
}

fn choose_greedily(net: &Testbed, id: Id, chosen: &mut BTreeMap<Id, bool>) {
    if !chosen.contains_key(&id) {
        chosen.insert(id, net.neighbours(id).iter().all(|other| chosen.get(other) != Some(&true)));
        net.neighbours(id).into_iter().for_each(|other| choose_greedily(net, other, chosen));
    }
}

#[test]
fn the_tree_is_breadth_first() {
    for (net, leader, links) in runs("bfs-tree") {
        let distances = distances(&net, leader);
        for id in net.ids() {
            let tree = &net.state::<TreeApp>(id).election.algorithm;
            let parent = tree.parent.map(|port| net.neighbours(id)[usize::from(port)]);
            assert_eq!((tree.depth, tree.is_complete), (Some(distances[&id]), id == leader));
            assert_eq!(parent.map(|parent| distances[&parent]), distances[&id].checked_sub(1));
        }
        assert!(net.finish().messages.upkeep >= 4 * links - 2 * (distances.len() as u64 - 1));
    }
}

#[test]
fn the_set_is_the_greedy_one_in_depth_first_order() {
    for (net, leader, links) in runs("mis") {
        let mut chosen = BTreeMap::new();
        choose_greedily(&net, leader, &mut chosen);
        for id in net.ids() {
            assert_eq!(net.state::<SetApp>(id).election.algorithm.is_member, Some(chosen[&id]));
        }
        assert_eq!(net.finish().messages.upkeep, 4 * links);
    }
}

#[test]
fn both_are_built_again_after_the_leaders_crash() {
    let survivors = |app| {
        let mut net =
            plan(app, "grid:4x4").with("reelect", "50s").with("crash", "16@20s;11@20s").start();
        net.run_for("2min");
        net
    };
    let net = survivors("bfs-tree");
    for (id, distance) in distances(&net, 15) {
        let app = net.state::<LeaderAppC<Reelecting<TreeC<EchoC>>>>(id);
        assert_eq!(app.election.inner.algorithm.depth, Some(distance));
    }
    net.finish();
    let net = survivors("mis");
    let is_member = |id| {
        let app = net.state::<LeaderAppC<Reelecting<IndependentSetC<EchoC>>>>(id);
        app.election.inner.algorithm.is_member == Some(true)
    };
    for id in distances(&net, 15).into_keys() {
        assert_ne!(is_member(id), net.neighbours(id).into_iter().any(is_member));
    }
    net.finish();
}

/// The verdict on `line:3`, where 3 leads, after mote 1's result has been changed.
fn verdict_after<C: Component>(app: &str, spoil: fn(&mut C)) -> String {
    let scenario = Scenario::new(app, "line:3").with("ids", "ascending").unwrap();
    let topology = scenario.load_topology().unwrap();
    let mut run = Simulation::new(&Catalogue::builtin(), &scenario, topology).unwrap();
    run.run_until(5_000_000).unwrap();
    spoil(run.state_mut(0).unwrap());
    run.finish().unwrap().violation.map(|violation| violation.text).unwrap_or_default()
}

#[test]
fn a_wrong_result_is_a_violation() {
    let verdicts = [
        (
            verdict_after::<TreeApp>("bfs-tree", |app| app.election.algorithm.depth = Some(1)),
            "mote 1 has depth 1, and is 2 hops",
        ),
        (
            verdict_after::<TreeApp>("bfs-tree", |app| app.election.algorithm.parent = None),
            "mote 1 has no parent",
        ),
        (
            verdict_after::<SetApp>("mis", |app| app.election.algorithm.is_member = Some(false)),
            "mote 1 is not in the set",
        ),
    ];
    for (verdict, reason) in verdicts {
        assert!(verdict.contains(reason), "{verdict:?}");
    }
}
