//! The checker, beside SPIN.

use crate::harness::Bench;

pub fn time(bench: &mut Bench) {
    let seven = bench.motenet("check k-state ring:7 --json");
    if let Some(peer) = bench.peer("spin_kstate7 -a -N conv -w22") {
        bench.at_least("times SPIN, k-state on 7", seven.times(&peer), 20.0);
    }
    let eight = bench.motenet("check k-state ring:8 --json");
    bench.at_most("MiB for k-state on 8", eight.mebibytes, 128.0);
    let orders = bench.motenet("check lcr ring:8 --ids all --json");
    if let Some(peer) = bench.peer("spin_lcr8 -w20") {
        bench.at_least("times SPIN, lcr on 8 in every order", orders.times(&peer), 2.0);
    }

    for workload in
        ["three-state ring:12", "k-state ring:6 --daemon distributed", "arora-gouda ring:3"]
    {
        let timing = bench.motenet(&format!("check {workload} --json"));
        bench
            .figure("ns per configuration", timing.seconds * 1e9 / timing.count("/configurations"));
    }
    let elections = [
        "peterson ring:9 --ids all",
        "lcr ring:6 --ids all --reorder",
        "hs ring:6",
        "itai-rodeh ring:5",
        "timeslice ring:6",
        "echo ring:6",
        "ghs grid:2x3",
    ];
    for workload in elections {
        let timing = bench.motenet(&format!("check {workload} --json"));
        bench.figure("ns per state", timing.seconds * 1e9 / timing.count("/states"));
    }
}
