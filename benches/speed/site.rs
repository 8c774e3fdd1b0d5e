//! What a site is planned with: `quorum`, secured frames, a survey and `plan` itself.

use std::fmt::Write;
use std::fs;

use motenet::{Catalogue, Scenario};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::harness::Bench;
use crate::job::Job;

pub fn time(bench: &mut Bench) {
    let catalogue = Catalogue::builtin();
    for motes in [20, 200] {
        let [site, survey] = write_site(bench, motes);
        let common = [("medium", "sinr"), ("mac", "lpl"), ("duration", "2h")];
        let variants = [
            ("lease", None),
            ("quorum", None),
            ("lease", Some(("secure", "true"))),
            ("lease", Some(("survey", &*survey))),
        ];
        let settings = |own| common.into_iter().chain(own);
        let command = |(app, own)| {
            let flags = settings(own).map(|(key, value)| format!(" --{key}={value}"));
            Job::motenet(&format!("run {app} {site} --json{}", String::from_iter(flags)))
        };
        for variant @ (app, own) in variants {
            if variant != variants[0] {
                let slower = bench.pairs([variants[0], variant].map(command)).times();
                bench.figure("times as long as a plain `lease`", slower);
            }
            let set = |scenario: Scenario, (key, value)| scenario.with(key, value);
            let scenario = settings(own).try_fold(Scenario::new(app, &site), set);
            let scenario = scenario.expect("the settings exist");
            bench.library("the same through the library", || {
                motenet::run(&catalogue, &scenario).expect("a run")
            });
        }
        let requirements = "--recover-within 5min --last 1y";
        bench.motenet(&format!("plan {site} --survey {survey} {requirements} --out results"));
    }
}

/// Motes at random in a hall with 50 m² for each, and a survey of them all. Gives the two paths.
fn write_site(bench: &Bench, motes: usize) -> [String; 2] {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let width = (motes as f64 * 25.0).sqrt();
    let mut place = || [2.0 * width, width].map(|side| random.random_range(0.0..side));
    let places = Vec::from_iter((0..motes).map(|_| place()));
    let (mut site, mut survey) = (String::from("id,x,y\n"), String::from("from,to,rssi\n"));
    for (a, [x, y]) in (1..).zip(&places) {
        writeln!(site, "{a},{x:.1},{y:.1}").expect("text");
        for (b, there) in (1..a).zip(&places) {
            let metres = (there[0] - x).hypot(there[1] - y).max(1.0);
            let gain = -50.0 - 30.0 * metres.log10() + random.random_range(-6.0..6.0);
            if gain > -94.0 {
                writeln!(survey, "{a},{b},{gain:.0}\n{b},{a},{gain:.0}").expect("text");
            }
        }
    }
    [("site", site), ("survey", survey)].map(|(name, text)| {
        let path = bench.folder().join(format!("{name}{motes}.csv"));
        fs::write(&path, text).expect("an input file");
        path.display().to_string()
    })
}
