//! Moving beacons beside still ones, and beside ns-3.

use crate::harness::Bench;
use crate::job::Job;

const MOVING: &str = "--mobility waypoint:1..2";

pub fn time(bench: &mut Bench) {
    for medium in ["links", "disk", "sinr", "sinr --range 10"] {
        let run =
            |motes| format!("run beacon random:{motes} --medium {medium} --duration 60s --json");
        let moving = |motes| Job::motenet(&format!("{} {MOVING}", run(motes)));
        let slower = bench.pairs([Job::motenet(&run(1000)), moving(1000)]).times();
        bench.at_most("1,000 moving over still", slower, 3.0);
        let slower = bench.pairs([1000, 10_000].map(moving)).times();
        bench.at_most("10,000 moving over 1,000", slower, 12.0);
    }
    let ours = format!("run beacon random:1000 --medium sinr {MOVING} --duration 30s --json");
    // `random:1000` fills a square of this side.
    if let Some(pairs) = bench.beside(Job::motenet(&ours), "mobility_ns3 1000 186.8 30") {
        let received = "/frames/received";
        let share = pairs.figure(|ours, peer| ours.count(received) / peer.count(received));
        bench.figure("frames received, over ns-3's", share);
        bench.at_least("times ns-3, 1,000 moving beacons", pairs.times(), 100.0);
    }
}
