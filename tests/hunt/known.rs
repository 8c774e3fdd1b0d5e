//! Faults of the built-ins that hunts have found and that are not yet fixed.
//!
//! Each has a shrunk scenario in `known/`. Once that passes, move it to `kept/`, and take the fault
//! out of this list and of docs/hunt.md.

use std::path::Path;

use motenet::{Catalogue, Scenario};
use motenet_emulator::Entry;
use motenet_emulator::hunt::{Failure, Hunt, Options, Report};

use crate::scenario;

struct Known {
    /// The stem of its scenario's file.
    name: &'static str,
    /// Whether a failure looks like it.
    has_signs: fn(&Failure) -> bool,
    /// Takes away what brings it about. A failure is this fault only if it then goes away.
    avoid: fn(&mut Scenario),
}

const KNOWN: [Known; 1] = [Known {
    name: "lease-follows-a-deaf-leader",
    has_signs: |it| is_of(it, &["lease", "collect"]) && is_about_leaders(it),
    avoid: fail_both_ways,
}];

fn is_of(failure: &Failure, apps: &[&str]) -> bool {
    apps.contains(&failure.scenario.app.as_deref().unwrap())
}

/// Motes that reach each other do not share a leader.
fn is_apart(failure: &Failure) -> bool {
    matches!(failure.violation.property, "agreement" | "at most one leader")
}

fn is_about_leaders(failure: &Failure) -> bool {
    is_apart(failure)
        || matches!(failure.violation.property, "a leader" | "keeps up with the links")
}

fn fail_both_ways(scenario: &mut Scenario) {
    for (key, texts) in scenario.entries() {
        if matches!(&key[..], "link-down" | "set-loss" | "set-gain") {
            scenario.set(&key, &texts.join(";").replace("-to-", "-")).unwrap();
        }
    }
}

fn failure_of(entry: Entry, scenario: Scenario) -> Option<Failure> {
    let mut simulation = match entry {
        Entry::App(app) => {
            motenet::Simulation::of(app, &scenario, scenario.load_topology().unwrap()).unwrap()
        }
        Entry::Rules(_) => panic!("no rule set has a known fault"),
    };
    simulation.skip_projection();
    let outcome = simulation.run().unwrap();
    Some(Failure {
        scenario,
        schedule: None,
        violation: outcome.violation?,
        broken_assumptions: outcome.broken_assumptions,
        motes: outcome.motes,
    })
}

impl Known {
    /// Without its cause the scenario must pass, or fail by another known fault.
    fn explains(&self, entry: Entry, failure: &Failure) -> bool {
        let mut without = failure.scenario.clone();
        (self.avoid)(&mut without);
        (self.has_signs)(failure)
            && without != failure.scenario
            && failure_of(entry, without).is_none_or(|other| is_known(entry, &other))
    }
}

fn is_known(entry: Entry, failure: &Failure) -> bool {
    matches!(entry, Entry::App(_)) && KNOWN.iter().any(|known| known.explains(entry, failure))
}

pub fn hunt_past_known(entry: Entry, settings: &str, runs: u64) -> Report {
    let hunt = Hunt::new(entry, &scenario(settings), Options::default()).unwrap();
    hunt.run_past(runs, |failure| is_known(entry, failure)).unwrap()
}

#[test]
fn each_known_fault_still_fails_and_passes_for_no_other() {
    let (catalogue, root) = (Catalogue::builtin(), Path::new(env!("CARGO_MANIFEST_DIR")));
    let folder = root.join("tests/hunt/known");
    assert_eq!(folder.read_dir().unwrap().count(), KNOWN.len());
    let manual = std::fs::read_to_string(root.join("docs/hunt.md")).unwrap();
    for Known { name, .. } in KNOWN {
        let saved = Scenario::load(&folder.join(name).with_extension("toml")).unwrap();
        let entry = catalogue.entry_of(&saved).unwrap();
        let failure = failure_of(entry, saved).unwrap_or_else(|| panic!("{name} is fixed"));
        let matches = KNOWN.iter().filter(|known| known.explains(entry, &failure));
        assert_eq!(matches.map(|known| known.name).collect::<Vec<_>>(), [name]);
        assert!(manual.contains(name), "docs/hunt.md does not list {name}");
    }
}

#[test]
fn another_failure_beside_a_known_cause_is_not_known() {
    // The wrong mote is promised, so it fails whether or not the link works one way.
    let lease = crate::builtin("lease");
    let claims = motenet::Claims { winner: motenet::Winner::Smallest, ..lease.claims.unwrap() };
    let app = lease.electing(claims);
    let given = scenario("app=lease topology=line:4 ids=ascending link-down=3-to-4@0s");
    let failure = failure_of((&app).into(), given).unwrap();
    assert!(!is_known((&app).into(), &failure));
}
