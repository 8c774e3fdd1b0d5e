//! Moving beacons beside still ones, and beside ns-3.

use crate::harness::Bench;

const MOVING: &str = "--mobility waypoint:1..2";

pub fn time(bench: &mut Bench) {
    for medium in ["links", "disk", "sinr", "sinr --range 10"] {
        let run =
            |motes| format!("run beacon random:{motes} --medium {medium} --duration 60s --json");
        let still = bench.motenet(&run(1000));
        let [moving, many] =
            [1000, 10_000].map(|motes| bench.motenet(&format!("{} {MOVING}", run(motes))));
        bench.at_most("1,000 moving over still", still.times(&moving), 3.0);
        bench.at_most("10,000 moving over 1,000", moving.times(&many), 12.0);
    }
    let ours = bench
        .motenet(&format!("run beacon random:1000 --medium sinr {MOVING} --duration 30s --json"));
    // `random:1000` fills a square of this side.
    if let Some(peer) = bench.peer("mobility_ns3 1000 186.8 30") {
        bench.figure(
            "frames received, over ns-3's",
            ours.count("/frames/received") / peer.count("/frames/received"),
        );
        bench.at_least("times ns-3, 1,000 moving beacons", ours.times(&peer), 100.0);
    }
}
