//! Sweeps: the default comparison, two cores against one, the time outside the engine, and a million rows.

use std::fs;

use motenet::{Catalogue, Scenario, Simulation};

use crate::harness::Bench;
use crate::job::Job;

const ALGORITHMS: [&str; 5] = ["lcr", "peterson", "hs", "itai-rodeh", "timeslice"];
const SMALL_RUNS: usize = 100_000;

pub fn time(bench: &mut Bench) {
    let default = bench.motenet("compare");
    bench.at_most("seconds for the default comparison", default.seconds, 2.0);

    let sweep = |threads| Job::motenet(&format!("compare --runs 200 --threads {threads}"));
    let times = bench.pairs([1, 2].map(sweep)).figure(|one, two| one.seconds / two.seconds);
    bench.at_least("times one core, on two", times, 1.8);

    let outside = percent_outside_the_engine(bench, &["ring:8", "ring:16", "ring:32", "ring:64"]);
    bench.at_most("% outside the engine, 100,000 runs of 8 to 64 motes", outside, 10.0);
    let outside = percent_outside_the_engine(bench, &["ring:8"]);
    bench.figure("% outside the engine, 100,000 runs of 8 motes", outside);

    for rows in [100_000, 1_000_000] {
        let sweep = format!("compare ring --sizes 3,4,5,6 --runs {}", rows / 20);
        for shard in [1, 2] {
            bench.motenet(&format!("{sweep} --shard {shard}/2"));
            let [from, to] =
                ["results", &format!("{rows}-{shard}")].map(|name| bench.folder().join(name));
            fs::rename(from, to).expect("the shard was written");
        }
        let merged = bench.motenet(&format!("merge {rows}-1 {rows}-2"));
        bench.figure("µs per row, to merge and report", merged.seconds * 1e6 / f64::from(rows));
    }
}

/// The whole command on one thread, against a bare loop over the same runs.
fn percent_outside_the_engine(bench: &mut Bench, topologies: &[&str]) -> f64 {
    let seeds = SMALL_RUNS / ALGORITHMS.len() / topologies.len();
    let whole =
        bench.motenet(&format!("compare {} --runs {seeds} --threads 1", topologies.join(" ")));
    let catalogue = Catalogue::builtin();
    let engine = bench.library("the same runs in a bare loop", || {
        for spec in topologies {
            let mut scenarios = ALGORITHMS.map(|name| Scenario::new(name, spec));
            let topology = scenarios[0].load_topology().expect("a ring");
            for seed in 1..=seeds as u64 {
                for scenario in &mut scenarios {
                    scenario.seed = Some(seed);
                    let simulation = Simulation::new(&catalogue, scenario, topology.clone());
                    std::hint::black_box(simulation.and_then(Simulation::run).expect("a run"));
                }
            }
        }
    });
    100.0 * (1.0 - engine.seconds / whole.seconds)
}
