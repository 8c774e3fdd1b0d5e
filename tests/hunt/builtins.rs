//! Every built-in is hunted with every setting drawn.

use motenet::Catalogue;
use motenet_emulator::Entry;
use motenet_emulator::hunt::{Hunt, Options, Report};

use super::{assert_clean, scenario};

fn hunt_of(entry: Entry, settings: &str, runs: u64) -> Report {
    Hunt::new(entry, &scenario(settings), Options::default()).unwrap().run(runs).unwrap()
}

/// Each has scenarios of its own, so that together they try more.
#[track_caller]
fn passes(entry: Entry, settings: &str, runs: u64) -> Report {
    let seed: u32 = entry.name().bytes().map(u32::from).sum();
    let report = hunt_of(entry, &format!("{settings} seed={seed}"), runs);
    assert_clean(&report);
    // A run is rightly undecided if all its motes die before they agree.
    assert!(report.undecided <= 1 + runs / 100, "{}: {report:?}", entry.name());
    report
}

#[test]
fn every_election_passes_within_its_assumptions() {
    for app in Catalogue::builtin().apps().filter(|app| app.claims.is_some_and(|it| !it.heals)) {
        assert_eq!(passes(app.into(), "", 1000).runs_by_medium.len(), 3);
        passes(app.into(), "cold=true", 300);
    }
}

#[test]
fn every_election_heals() {
    let catalogue = Catalogue::builtin();
    for app in catalogue.apps().filter(|app| app.claims.is_some_and(|it| !it.heals)) {
        let report = passes(app.into(), "reelect=10s", 160);
        assert!(report.runs_with_faults > 80);
        assert!(report.apart.runs < 16, "{}: {:?}", app.name, report.by_assumption);
    }
}

#[test]
fn elections_that_heal_by_themselves_pass() {
    for app in Catalogue::builtin().apps().filter(|app| app.claims.is_some_and(|it| it.heals)) {
        let runs = if app.is_election { 4000 } else { 400 };
        assert!(passes(app.into(), "", runs).runs_with_faults > runs / 2);
    }
}

#[test]
fn no_other_app_panics() {
    for app in Catalogue::builtin().apps().filter(|app| app.claims.is_none()) {
        passes(app.into(), "", 400);
    }
}

#[test]
fn every_rule_set_stabilizes_but_the_one_with_a_mistake() {
    for rules in Catalogue::builtin().rules.iter() {
        if rules.name == "burns-pachl-own-label" {
            let failure = hunt_of(Entry::Rules(rules), "", 1000).failure.unwrap();
            assert_eq!(failure.violation.property, "livelock");
        } else {
            passes(Entry::Rules(rules), "", 250);
        }
    }
}
