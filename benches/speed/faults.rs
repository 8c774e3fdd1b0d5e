//! Deaths, churn and movement under an election, as the network grows.

use crate::harness::Bench;
use crate::job::{Job, Timing};

pub fn time(bench: &mut Bench) {
    for change in ["--battery 5J", "--churn 10min/30s", "--mobility waypoint:1..2"] {
        let run = |motes| {
            let run = format!("run lease random:{motes} --medium disk --duration 2min");
            Job::motenet(&format!("{run} {change} --json"))
        };
        let pairs = bench.pairs([3000, 30_000].map(run));
        bench.at_most("ten times the motes, in times as long", pairs.times(), 12.0);
        let events = |timing: &Timing| timing.count("/events");
        bench.figure("times the events", pairs.figure(|few, many| events(many) / events(few)));
    }
}
