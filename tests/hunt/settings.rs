//! Every setting is drawn, or is listed with the reason why it is not.

use std::collections::BTreeSet;

use motenet::{Catalogue, Scenario};
use motenet_emulator::hunt::{Hunt, NEVER_DRAWN, Options};

use super::scenario;

/// The first scenarios of a hunt.
fn drawn(name: &str, is_rule_set: bool, given: &str, count: u64) -> Vec<Scenario> {
    let catalogue = Catalogue::builtin();
    let entry = catalogue.entry(name, is_rule_set).unwrap();
    let options = Options { motes: "2..6".parse().ok(), ..Options::default() };
    let hunt = Hunt::new(entry, &scenario(given), options).unwrap();
    (0..count).map(|number| hunt.trial(number).scenario().clone()).collect()
}

fn keys(scenario: &Scenario) -> BTreeSet<String> {
    scenario.entries().into_iter().map(|(key, _)| key).collect()
}

#[test]
fn every_setting_is_drawn_or_listed_with_a_reason() {
    let hunts = [("optfloodmax", false), ("collect", false), ("quorum", false), ("mutex", true)];
    let scenarios = hunts.into_iter().flat_map(|(name, is_rules)| drawn(name, is_rules, "", 500));
    let seen: BTreeSet<_> = scenarios.flat_map(|scenario| keys(&scenario)).collect();
    for key in Scenario::keys().into_iter().map(|key| key.name) {
        let is_listed = NEVER_DRAWN.iter().any(|(keys, _)| keys.contains(&&key[..]));
        assert!(
            seen.contains(&key) != is_listed,
            "draw `{key}`, or list it in NEVER_DRAWN; not both"
        );
    }
}

#[test]
fn settings_are_drawn_together() {
    let all = drawn("lease", false, "", 4000);
    let dear = [
        "mobility",
        "fading",
        "battery",
        "mac",
        "neighbours",
        "param",
        "power",
        "reelect",
        "candidates",
    ];
    let mut all: Vec<_> = all.iter().map(|scenario| (keys(scenario), scenario)).collect();
    for (keys, scenario) in &mut all {
        keys.extend(
            scenario.link_down.iter().any(|it| it.what.is_one_way).then(|| "one-way".into()),
        );
    }
    for one in dear.into_iter().chain(["one-way"]) {
        for other in dear {
            let meet = all.iter().any(|(keys, _)| keys.contains(one) && keys.contains(other));
            assert!(meet, "{one} and {other} never meet");
        }
    }
    let texts: Vec<_> = all.iter().map(|(_, scenario)| scenario.to_toml()).collect();
    for part in [
        "queue=",
        "neighbours = 8",
        "by-energy=true",
        "sticky=true",
        "2xAA",
        "-to-1@0s",
        "-to-1=1@",
    ] {
        assert!(texts.iter().any(|text| text.contains(part)), "{part} is never drawn");
    }
}

#[test]
fn a_cold_start_gets_late_boots() {
    // The leader app begins its election after a second.
    let is_late = |scenario: &Scenario| scenario.boot.is_some_and(|boot| boot.max > 1_000_000);
    assert!(drawn("lcr", false, "cold=true", 40).iter().any(is_late));
}

#[test]
fn re_election_is_drawn_only_where_it_fits_what_is_given() {
    let reelects = |given| drawn("lcr", false, given, 400).iter().any(|it| it.reelect.is_some());
    assert!(reelects("") && !reelects("initiators=one") && !reelects("cold=true"));
}
