//! Sweeps of a user's own app, over its parameters and with its metrics.

use motenet::Catalogue;
use motenet::components::prelude::*;
use motenet_reports::results::{Conclusion, SweepRunner};
use motenet_reports::sweep::{Resources, SweepBuilder};

use super::{Desk, assert_says, number};

#[state]
struct Teller;

#[component(
    is Board,
    uses(boot: Boot, provision: Provision, probe: Probe),
    parameters(wait: Millis = 250, least: u32 = 1),
)]
impl Teller {
    #[event(boot)]
    fn booted(&mut self) {
        self.probe().gauge("waited_ms", self.wait().into());
        self.probe().sample("frames", -7);
        if self.provision().id() >= self.least() {
            self.probe().tally("big, \"so\" big");
        }
    }
}

fn with_runner<T>(desk: &Desk, out: &str, work: impl FnOnce(SweepRunner) -> T) -> T {
    let mut catalogue = Catalogue::builtin();
    catalogue.add_app::<Teller>("teller", "tells what it was given");
    let resources = Resources { threads: 2, memory: 1 << 30 };
    work(SweepRunner { catalogue: &catalogue, out: &desk.path(out), resources, listener: &|_| {} })
}

/// Only the last runs have a mote whose id is large enough for the tally, and only some of those.
fn compare(desk: &Desk, shard: &str, out: &str) -> Conclusion {
    let mut builder = SweepBuilder::default();
    let flags = [
        ("topologies", "line:1"),
        ("algorithms", "teller,blink"),
        ("ids", "random:1..10"),
        ("runs", "12"),
        ("duration", "1s"),
    ];
    flags.iter().for_each(|(key, text)| builder.set(key, &[text]).unwrap());
    builder.set("param", &["wait=2s,100ms,500ms", "least=99,6"]).unwrap();
    builder.set("chart", &["waited_ms:wait"]).unwrap();
    with_runner(desk, out, |runner| {
        runner.compare(&builder.resolve(runner.catalogue).unwrap(), shard.parse().unwrap()).unwrap()
    })
}

#[test]
fn parameters_are_axes_and_metrics_reach_every_output() {
    let desk = Desk::new();
    let text = compare(&desk, "1/1", "results").text;
    let rows = desk.rows("results/runs.csv");
    assert_eq!(rows.len(), 144);
    assert_eq!(
        ["wait", "waited_ms", "app.frames", "frames"].map(|it| rows[0][it].as_str()),
        ["2s", "2000", "-7", "0"]
    );
    assert_eq!(
        rows[0]["command"],
        "cargo run -- run teller line:1 --duration=1s --ids=random:1..10 --param=least=99 --param=wait=2s --seed=1"
    );
    assert!(!rows[1]["command"].contains("param") && rows[1]["verdict"] == "ok");

    // A run that never adds to a count has none of it, and not an unknown amount.
    let big = "big, \"so\" big";
    let counted = rows[120..].iter().filter(|row| row[big] == "1").count();
    assert!((1..12).contains(&counted));
    let summary = desk.rows("results/summary.csv");
    assert!((number(&summary[10], &format!("{big}_mean")) - counted as f64 / 12.0).abs() < 1e-9);
    assert_eq!(summary[11][&format!("{big}_mean")], "");

    assert_says(&desk.words("results/waited_ms-by-wait.svg"), "100ms 500ms 2s");
    assert!(!desk.words("results/waited_ms-by-wait.svg").contains("waited_ms"));
    assert_says(&text, "waited ms from 100 to 2,000");
    assert!(!text.contains("Fewest") && !text.contains("Use "), "{text}");
    assert!(!desk.path("results/messages.svg").exists());
    assert_says(&desk.read("results/report.html"), "<pre>cargo run -- compare line:1 ");
}

#[test]
fn metrics_that_appear_late_survive_shards_and_resumption() {
    let desk = Desk::new();
    compare(&desk, "1/1", "whole");
    let whole = desk.files("whole");
    let parts = ["1", "2", "3"].map(|shard| {
        compare(&desk, &format!("{shard}/3"), shard);
        desk.path(shard)
    });
    with_runner(&desk, "merged", |runner| runner.merge(&parts).unwrap());
    assert!(desk.files("merged") == whole);
    desk.write("whole/runs.csv", &whole["runs.csv"][..3000]);
    compare(&desk, "1/1", "whole");
    assert!(desk.files("whole") == whole);
}
