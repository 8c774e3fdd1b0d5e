//! The hunter, and the upkeep of re-election.

use motenet::emulator::hunt::{Hunt, Options};
use motenet::{Catalogue, Scenario};

use crate::harness::Bench;

pub fn time(bench: &mut Bench) {
    let catalogue = Catalogue::builtin();
    for (name, period) in [("lcr", ""), ("ghs", ""), ("lcr", "30s"), ("echo", "30s")] {
        let app = catalogue.get(name).expect("an election");
        let given = Scenario::default().with("reelect", period).expect("a setting");
        let settings =
            if period.is_empty() { name.into() } else { format!("{name} --reelect {period}") };
        let (mut runs, mut events) = (0, 0);
        // It goes on past any failure, so that the work is always the same.
        let hunt =
            bench.library(&format!("2,000 hunted scenarios of {settings}, on 10 motes"), || {
                let options = Options { motes: "10".parse().ok(), ..Options::default() };
                let report =
                    Hunt::new(app, &given, options).and_then(|hunt| hunt.run_past(2000, |_| true));
                (runs, events) = report.map(|report| (report.runs, report.events)).expect("a hunt");
            });
        let rate = runs as f64 / hunt.seconds;
        bench.at_least(&format!("scenarios a second on one core, {settings}"), rate, 2000.0);
        bench.figure("nanoseconds an event", hunt.seconds * 1e9 / events as f64);
    }
    bench.motenet("hunt echo random:1000 --reelect 30s --runs 8");

    let app = catalogue.get("peterson").expect("an election");
    let given = Scenario::new("peterson", "ring:1000").with("reorder", true).expect("a setting");
    bench.library("finding and shrinking a failure among 1,000 motes, through the library", || {
        let report = Hunt::new(app, &given, Options::default()).and_then(|hunt| hunt.run(100));
        report.expect("a hunt").failure.expect("a failure")
    });

    let [small, middling, large] = [100, 1000, 10_000].map(|motes| upkeep(bench, motes));
    // A large grid has fewer motes on its edge, and so a tenth more links for each.
    bench.at_most("upkeep at the larger sizes over that at 100", middling.max(large) / small, 1.1);
}

/// Messages for each mote and period, once the network has settled.
fn upkeep(bench: &mut Bench, motes: u32) -> f64 {
    let [early, late] = [3, 7].map(|periods| {
        let line =
            format!("run echo grid:{motes} --reelect 30s --duration {}s --json", 30 * periods);
        bench.motenet(&line).count("/messages/upkeep")
    });
    let each = (late - early) / 4.0 / f64::from(motes);
    bench.figure(&format!("upkeep messages for each mote and period, {motes} motes"), each);
    each
}
