//! Elections on ideal links.

use motenet::{Catalogue, Scenario};

use crate::harness::Bench;
use crate::job::{Job, Timing};

pub fn time(bench: &mut Bench) {
    let worst = Job::motenet("run lcr ring:4096 --ids descending --json");
    if let Some(pairs) = bench.beside(worst, "lcr_simulacra worst 4096") {
        bench.at_least("times simulacra, worst ids", pairs.times(), 4.0);
    }
    let million = Job::motenet("run lcr ring:1000000 --ids random --json");
    if let Some(pairs) = bench.beside(million, "lcr_simulacra random 1000000") {
        bench.at_most("MiB for a million motes", pairs.figure(|ours, _| ours.mebibytes), 256.0);
        let times = pairs.figure(|ours, peer| {
            ours.times(peer) * ours.count("/frames/sent") / peer_messages(peer)
        });
        bench.at_least("times simulacra per message, a million motes", times, 5.0);
    }

    let catalogue = Catalogue::builtin();
    let scenario =
        Scenario::new("lcr", "ring:4096").with("ids", "descending").expect("an order of ids");
    bench.library("the same worst case through the library", || {
        motenet::run(&catalogue, &scenario).expect("a run")
    });
    bench.motenet("run timeslice ring:3 --ids 4000000000,4000000001,4000000002");

    let near_linear =
        ["lcr", "peterson", "hs", "itai-rodeh", "timeslice", "franklin", "variable-speeds"];
    let workloads = near_linear
        .map(|name| (name, ["ring:100", "ring:30000", "ring:300000"]))
        .into_iter()
        .chain([
            ("lelann", ["ring:100", "ring:1000", "ring:3162"]),
            ("floodmax", ["grid:10x10", "grid:50x50", "grid:158x158"]),
            ("optfloodmax", ["grid:10x10", "grid:100x100", "grid:316x316"]),
            ("echo", ["random:100", "random:10000", "random:100000"]),
            ("ghs", ["random:100", "random:10000", "random:100000"]),
            ("peterson", ["star:100", "tree:30000", "random:300000"]),
        ]);
    for (name, topologies) in workloads {
        let [.., large, larger] =
            topologies.map(|topology| bench.motenet(&format!("run {name} {topology} --json")));
        bench.figure("ns per message, large", large.nanos_per_frame());
        bench.figure("ns per message, ten times that", larger.nanos_per_frame());
    }
}

fn peer_messages(timing: &Timing) -> f64 {
    let count =
        timing.stdout.split_whitespace().find_map(|word| word.strip_prefix("msgs=")?.parse().ok());
    count.expect("the peer prints its messages")
}
