//! Self-stabilizing runs.

use motenet_emulator::stabilize::{Options, Parameters, RuleCatalogue};
use motenet_topologies::{LoadOptions, Topology};

use crate::harness::Bench;

const STEPS: u64 = 2_000_000;

pub fn time(bench: &mut Bench) {
    let rules = RuleCatalogue::builtin();
    for (name, topologies) in
        [("k-state", ["ring:1000", "ring:100000"]), ("mutex", ["grid:32x32", "grid:316x316"])]
    {
        let [small, large] = topologies.map(|spec| {
            let topology = Topology::load(spec, &LoadOptions::default()).expect("a generator");
            let ids = (1..=topology.len() as u32).collect();
            let model =
                rules.get(name).and_then(|rules| rules.on(&topology, ids, Parameters::default()));
            let (model, options) =
                (model.expect("a model"), Options { steps: Some(STEPS), ..Options::default() });
            let timing = bench.library(&format!("{STEPS} steps of {name} on {spec}"), || {
                assert_eq!(model.run(&options, &mut |_| {}).expect("a run").total_steps, STEPS);
            });
            bench.figure("ns per step", timing.seconds * 1e9 / STEPS as f64);
            timing.seconds
        });
        // Only cache misses may make a step dearer.
        bench.at_most("cost of a step at 100 times the motes", large / small, 5.0);
    }
    bench.motenet("stabilize arora-gouda random:1000");
    for workload in [
        "mutex grid:10x10 --loss 0.2",
        "arora-gouda random:200 --medium disk",
        "dominating-set grid:50x50",
    ] {
        bench.motenet(&format!("stabilize {workload}"));
    }
}
