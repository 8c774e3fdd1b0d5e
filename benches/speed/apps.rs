//! The services, the sample apps, the test library and wiring diagrams.

use std::fmt::Write;

use motenet::components::apps::RadioCountToLedsC;
use motenet::testing::Testbed;
use motenet::{Catalogue, Scenario};

use crate::harness::Bench;

pub fn time(bench: &mut Bench) {
    let workloads = [
        ("collect", ["grid:7x7", "grid:22x22"], "--duration 10min"),
        ("collect", ["grid:7x7", "grid:22x22"], "--duration 5min --loss 0.2"),
        ("bfs-tree", ["random:1000", "random:10000"], "--seed 2"),
        ("mis", ["random:1000", "random:10000"], "--seed 2"),
    ];
    for (app, topologies, flags) in workloads {
        let [small, large] = topologies.map(|topology| {
            let timing = bench.motenet(&format!("run {app} {topology} {flags} --json"));
            timing.nanos_per_frame()
        });
        bench.figure("ns per frame", large);
        bench.at_most("cost of a frame among ten times the motes", large / small, 3.0);
    }

    let mut table = String::from("time,mote,value\n");
    for row in 0..1_000_000 {
        writeln!(table, "{},{},{}", row / 100, row % 100 + 1, row % 977).expect("text");
    }
    std::fs::write(bench.folder().join("light.csv"), table).expect("an input file");
    bench.motenet("run collect grid:10x10 --sensor light.csv --duration 10s");
    bench.motenet("run collect --wiring collect.png");

    let catalogue = Catalogue::builtin();
    let scenario = Scenario::new("radio-count-to-leds", "grid:10x10")
        .with("duration", "5min")
        .expect("a time");
    let plain = bench.library("100 counting motes for 5 minutes", || {
        motenet::run(&catalogue, &scenario).expect("a run")
    });
    let tested = bench.library("the same on a testbed", || {
        Testbed::of::<RadioCountToLedsC>("grid:10x10").start().run_for("5min")
    });
    bench.figure("times as long on a testbed, which keeps a trace", tested.seconds / plain.seconds);
}
