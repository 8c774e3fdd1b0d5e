//! The rule sets that build trees, against a breadth-first search.

use motenet_emulator::scenario::{Choice, Daemon, Ids};
use motenet_emulator::{Catalogue, Scenario, Verdict};
use motenet_topologies::Topology;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{every_daemon, figures, settings};
use crate::common;

/// Each mote's last state, split into its fields, after a run from junk that is corrupted again.
fn settle(algorithm: &str, topology: &Topology, ids: &[u32], line: &str) -> Vec<Vec<String>> {
    let scenario = Scenario { ids: Some(Ids::List(ids.to_vec())), ..settings(line) };
    let catalogue = Catalogue::builtin();
    let prepared =
        catalogue.rule_set(algorithm).unwrap().prepare(&scenario, topology.clone().into());
    let mut states = Vec::new();
    let outcome = prepared.unwrap().run(&scenario, &mut |moment| states = moment.row().states);
    let outcome = outcome.unwrap();
    assert_eq!((outcome.verdict, figures(&outcome).silent), (Verdict::Ok, true), "{line}");
    states.iter().map(|state| state.split(['/', '~']).map(String::from).collect()).collect()
}

/// Seeded graphs with shuffled ids, each with the settings of a run under another daemon.
fn cases() -> impl Iterator<Item = (Topology, Vec<u32>, String)> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let daemons: Vec<_> = every_daemon().chain([(Daemon::ReadWrite, Choice::Random)]).collect();
    let cases = (0..180).zip(daemons.into_iter().cycle()).map(move |(seed, (daemon, choice))| {
        let n = rng.random_range(4..16);
        let edges: Vec<_> =
            (0..n + 4).map(|_| (rng.random_range(0..n), rng.random_range(0..n))).collect();
        let mut ids: Vec<u32> = (0..n).map(|id| id * 3).collect();
        ids.shuffle(&mut rng);
        let line = format!("daemon={daemon} choice={choice} seed={seed} corrupt=random:2@20");
        (Topology::from_edges(n as usize, edges), ids, line)
    });
    // Rings and lines number their motes and name their parents in their own way.
    cases.filter(|(topology, ..)| {
        let graph = topology.two_way();
        graph.motes().any(|mote| graph.neighbours(mote).len() > 2)
    })
}

fn assert_breadth_first(states: &[Vec<String>], topology: &Topology, root: u32, members: &[u32]) {
    let distances = topology.two_way().distances(root);
    for &mote in members {
        let (state, distance) = (&states[mote as usize], distances[mote as usize]);
        assert_eq!(state[1], distance.to_string());
        if mote != root {
            assert_eq!(distances[state[0].parse::<usize>().unwrap()], distance - 1);
        }
    }
}

#[test]
fn each_component_gets_the_breadth_first_tree_of_its_largest_id() {
    for algorithm in ["arora-gouda", "afek-bremler"] {
        for (topology, ids, line) in cases() {
            let states = settle(algorithm, &topology, &ids, &line);
            for members in topology.two_way().components().members() {
                let leader = *members.iter().max_by_key(|&&mote| ids[mote as usize]).unwrap();
                assert_breadth_first(&states, &topology, leader, &members);
                let root = ids[leader as usize].to_string();
                assert!(members.iter().all(|&mote| states[mote as usize][2] == root), "{line}");
            }
        }
    }
}

#[test]
fn dolev_israeli_and_moran_build_the_tree_of_the_first_mote() {
    let mut tried = 0;
    for (topology, ids, line) in cases() {
        if let [members] = &topology.two_way().components().members()[..] {
            let states = settle("dolev-israeli-moran", &topology, &ids, &line);
            assert_breadth_first(&states, &topology, 0, members);
            tried += 1;
        }
    }
    assert!(tried > 20, "{tried}");
}

#[test]
fn a_dead_leaders_id_dies_without_a_bound_on_the_size() {
    let recovery = |settings| {
        let line = format!("{settings} crash=leader@20s duration=200s");
        let outcome = common::run_ok(&line);
        assert_eq!((outcome.leaders.len(), outcome.unclaimed.len()), (1, 0), "{line}");
        outcome.healing.unwrap().leaderless
    };
    let loose = recovery("arora-gouda grid:3x3 bound=900");
    assert!(loose > 3 * recovery("arora-gouda grid:3x3 bound=9"));
    // It refuses a bound, and the observers see that it reads none.
    assert!(loose > 3 * recovery("afek-bremler grid:3x3"));
}

#[test]
fn a_tree_leaves_out_a_link_that_works_one_way() {
    // The hub of the star stops hearing more motes than one packet can list.
    let deaf_hub: Vec<_> = (2..=20).map(|id| format!("{id}-to-1@20s")).collect();
    let (deaf_hub, all_but_the_hub) = (deaf_hub.join(";"), (2..=21).collect::<Vec<_>>());
    for name in ["arora-gouda", "afek-bremler"] {
        for medium in ["loss=0", "loss=0.3", "medium=disk"] {
            for (topology, links, leaders) in [
                ("line:4", "2-to-3@0s", &[2, 4][..]),
                ("line:4", "3-to-2@20s", &[2, 4]),
                ("line:4", "2-to-3@20s+60s", &[4]),
                ("ring:5", "4-to-5@20s", &[5]),
                ("star:21", &deaf_hub, &all_but_the_hub),
            ] {
                let line = format!("{name} {topology} ids=ascending {medium} link-down={links}");
                // With a period they run as rule sets, and without one as elections.
                for pace in ["", "period=500ms"] {
                    let scenario = common::scenario(&format!("{line} {pace}"));
                    let mut outcome = motenet::run(&Catalogue::builtin(), &scenario).unwrap();
                    outcome.leaders.sort();
                    assert_eq!(
                        (outcome.verdict, &outcome.leaders[..], &outcome.broken_assumptions[..]),
                        (Verdict::Ok, leaders, &[][..]),
                        "{line} {pace}"
                    );
                }
            }
        }
    }
}
