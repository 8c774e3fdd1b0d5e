//! Every election heals under `--reelect`.

use std::collections::{BTreeMap, BTreeSet};

use motenet::components::apps::LeaderAppC;
use motenet::components::elections::*;
use motenet::components::prelude::*;
use motenet::components::reelection::ReelectingFrom;
use motenet::{App, Catalogue, Claims, Outcome, Shape, Winner};
use motenet_emulator::trace::{Record, What};

use crate::common::{for_any_network, may_have_a_leader, run_ok, simulation, suited, traced};

#[test]
fn every_election_heals_after_every_kind_of_fault() {
    // Each with the ids that belong together in the end. The grid's rows are 1-3, 4-6 and 7-9.
    let all = || vec![(1..=9).collect::<Vec<u32>>()];
    let cases = [
        ("crash=1@20s;9@20s", vec![(2..=8).collect()]),
        ("crash=9@20s+1ms;1@1.02s+1ms", all()),
        ("crash=4@20s;5@21s;6@22s", vec![vec![1, 2, 3], vec![7, 8, 9]]),
        ("join=9@40s;1@45s", all()),
        ("partition=1,2,4@10s", vec![vec![1, 2, 4], vec![3, 5, 6, 7, 8, 9]]),
        ("partition=1,2,4@10s+50s link-down=5-6@15s", all()),
        ("churn=40s/5s churn-until=100s", all()),
    ];
    for app in for_any_network(&Catalogue::builtin()) {
        for ((faults, groups), medium) in cases.iter().zip(["", "loss=0.2"].iter().cycle()) {
            let line = format!("{} grid:3x3 ids=ascending reelect=10s {faults} {medium}", app.name);
            let Outcome { leaders, voters, .. } = run_ok(&line);
            let has_votes = |group: &&Vec<u32>| may_have_a_leader(group.iter().copied(), &voters);
            let groups: Vec<_> = groups.iter().filter(has_votes).collect();
            assert_eq!(leaders.len(), groups.len(), "{line}");
            for group in groups {
                let allowed = match app.claims.unwrap().winner {
                    Winner::Largest => &group[group.len() - 1..],
                    Winner::Smallest => &group[..1],
                    Winner::Any => &group[..],
                };
                assert!(allowed.iter().any(|id| leaders.contains(id)), "{line}: {leaders:?}");
            }
        }
    }
}

#[test]
fn a_stable_network_keeps_its_lights_while_it_elects_again() {
    let (outcome, records) = traced(&Catalogue::builtin(), "lcr ring:6 reelect=10s duration=55s");
    assert!(
        records
            .iter()
            .all(|record| record.time < 10_000_000 || !matches!(record.what, What::Leds(_)))
    );
    let results = records.iter().filter(|record| {
        record.time > 10_000_000 && matches!(record.what, What::Believes(Some(_)))
    });
    assert_eq!(results.count(), 5 * 6);
    assert_eq!((outcome.leaders, outcome.healing.unwrap().recoveries), (vec![6], vec![]));
}

#[test]
fn a_period_does_not_cut_a_slow_election_short() {
    // The first slot comes after 500 x 4 rounds of at least 20 ms: forty periods.
    let outcome = run_ok("timeslice line:4 ids=501,502,503,504 reelect=1s");
    assert_eq!(outcome.leaders, [501]);
    assert!(outcome.time_to_elect.unwrap() > 40_000_000);
}

#[test]
fn epochs_wrap_around() {
    let mut catalogue = Catalogue::builtin();
    let app: App = catalogue.get("lcr").unwrap().clone();
    catalogue.add(app.reelecting::<LeaderAppC<ReelectingFrom<LcrC, { u32::MAX - 2 }>>>());
    let (outcome, records) =
        traced(&catalogue, "lcr line:5 ids=ascending reelect=5s crash=5@12s+10s;4@40s+1ms;1@50s");
    let is_sent = |words| {
        records.iter().any(
            |record| matches!(&record.what, What::Sent { message, .. } if message.contains(words)),
        )
    };
    assert!(is_sent("number: 4294967295,") && is_sent("number: 0,") && is_sent("number: 5,"));
    assert_eq!((outcome.violation, outcome.leaders), (None, vec![5]));
}

#[test]
fn a_recovery_is_timed_and_its_traffic_counted() {
    let outcome = run_ok("lcr ring:8 reelect=30s crash=leader@20s");
    let (healing, first) = (outcome.healing.unwrap(), outcome.time_to_elect.unwrap());
    let [recovery] = healing.recoveries[..] else { panic!("{healing:?}") };
    assert_eq!((healing.faults, recovery.began, healing.contested), (1, 20_000_000, 0));
    // Seven motes are left: LCR needs 2n - 1 to n(n + 1)/2 messages, and n to announce.
    assert!((13 + 6..=28 + 7).contains(&recovery.messages), "{recovery:?}");
    assert!(
        healing.leaderless <= first + recovery.took
            && recovery.took < 15_000_000
            && recovery.upkeep > 0
    );
    let cut_short = run_ok("lcr ring:8 reelect=30s crash=leader@20s duration=21s");
    assert_eq!(
        (cut_short.leaders, cut_short.healing.unwrap().recoveries),
        (vec![], vec![recovery])
    );
}

/// The most links that one mote has used for its waves since a time.
fn widest_table(records: &[Record], since: u64) -> usize {
    let mut used = BTreeMap::<_, BTreeSet<_>>::new();
    for record in records.iter().filter(|record| record.time > since) {
        if let What::Sent { to, message, .. } = &record.what
            && message.starts_with("Upkeep")
        {
            used.entry(record.mote).or_default().insert(format!("{to:?}"));
        }
    }
    used.values().map(BTreeSet::len).max().unwrap()
}

#[test]
fn a_roomful_of_motes_agrees_and_stays_so() {
    let outcome = run_ok("lcr complete:50 medium=disk reelect=30s duration=2min");
    assert!(outcome.time_to_elect < Some(60_000_000), "{:?}", outcome.time_to_elect);
    assert_eq!(outcome.tallies.get("neighbours reported silent"), None);
}

#[test]
fn small_tables_keep_crowds_together_that_one_link_joins() {
    let clique = |first: u32| {
        (first..first + 12).flat_map(move |a| (first..a).map(move |b| format!("{a}-{b}")))
    };
    let links: Vec<_> = clique(0).chain(clique(12)).chain(["5-17".into()]).collect();
    for seed in 1..=8 {
        let line =
            format!("echo edges:24:{} reelect=10s duration=70s seed={seed}", links.join(","));
        let (outcome, records) = traced(&Catalogue::builtin(), &line);
        assert_eq!((outcome.violation, outcome.leaders), (None, vec![24]), "seed {seed}");
        assert!(widest_table(&records, 50_000_000) <= 8, "seed {seed}");
    }
    assert_eq!(run_ok("lcr star:30 reelect=10s").leaders, [30]);
}

#[test]
fn the_rate_of_hellos_is_a_parameter() {
    let upkeep = |hellos, seconds| {
        run_ok(&format!("lcr line:1 reelect=20s param=hellos={hellos} duration={seconds}s"))
            .messages
            .upkeep
    };
    for hellos in [2, 8] {
        // A pause is between three quarters of its length and all of it.
        let in_50_periods = upkeep(hellos, 1100) - upkeep(hellos, 100);
        assert!((50 * hellos..=67 * hellos).contains(&in_50_periods), "{in_50_periods}");
    }
}

#[message(kind = 1)]
pub struct Roll;

impl Protocol for Roll {
    fn backlog(_: u32) -> u32 {
        1
    }
}

/// It waits for a word from every other mote of three, so it is stuck among two.
#[state]
pub struct RollCall {
    heard: u8,
}

#[component(is GraphAlgorithm<Roll>, uses(me: Candidate, neighbours: Neighbours<Roll>))]
impl RollCall {
    #[event(me)]
    fn start(&mut self) {
        self.heard = 0;
        self.neighbours().send_to_all(Roll);
    }

    #[event(neighbours)]
    fn receive(&mut self, _: Port, _: Roll) {
        self.heard += 1;
        if self.heard == 2 {
            self.me().learn(3);
        }
    }
}

#[test]
fn an_epoch_that_cannot_finish_is_given_up() {
    // The link that comes back joins motes of one epoch, which is no reason for another.
    let mut catalogue = Catalogue::default();
    catalogue.add_election::<OnGraph<RollCall, Roll>>("roll", "", Claims::on(Shape::Graph));
    let line = "roll complete:3 ids=ascending reelect=10s link-down=1-2@0s+15s duration=2min";
    let outcome = simulation(&catalogue, line).run().unwrap();
    assert_eq!((outcome.violation, outcome.tallies["epochs given up"]), (None, 1));
}

#[test]
fn a_cold_start_builds_what_is_needed_once_and_ends() {
    for app in Catalogue::builtin().elections().filter(|app| !app.claims.unwrap().heals) {
        for setting in ["", "loss=0.2", "medium=disk initiators=one"] {
            let line = format!("{} {} cold=true {setting}", app.name, suited(app, "grid:3x4"));
            let outcome = run_ok(&line);
            assert_eq!((outcome.leaders.len(), outcome.elections), (1, 1), "{line}");
            let builds_tree = outcome.tallies.contains_key("epochs begun");
            assert_eq!(builds_tree, !["echo", "ghs"].contains(&app.name), "{line}");
            assert!(outcome.messages.upkeep >= 12 + 2 * 17, "{line}");
        }
    }
    // Each mote announces to all its neighbours, so none of the 45 links was left out.
    assert_eq!(run_ok("echo complete:10 cold=true neighbours=10").messages.announcement, 2 * 45);
}

#[test]
fn a_cold_start_takes_in_motes_that_boot_long_after_it_has_fallen_silent() {
    for name in ["lcr", "echo", "floodmax", "bfs-tree"] {
        for setting in ["", "initiators=one", "medium=disk loss=0.1"] {
            for seed in 1..=5 {
                let line = format!("{name} grid:3x3 cold=true boot=0s..1h seed={seed} {setting}");
                let outcome = run_ok(&format!("{line} ids=ascending"));
                assert_eq!(outcome.leaders, [9], "{line}");
            }
        }
    }
}

#[test]
#[ignore = "reads ../shared"]
fn a_cold_start_finds_the_one_poor_link_that_holds_a_testbed_together() {
    let file = "../shared/field-files/real/grenoble.k7.gz";
    for name in ["echo", "ghs", "lcr"] {
        for seed in 1..=5 {
            let line = format!("{name} {file} medium=sinr cold=true seed={seed}");
            assert_eq!(run_ok(&line).leaders.len(), 1, "{line}");
        }
    }
}

#[test]
fn a_cold_start_joins_a_crowd_that_overfills_a_boards_table() {
    for name in ["lcr", "echo"] {
        for (motes, initiators) in [(10, "one"), (18, "all"), (40, "one")] {
            for seed in 1..=4 {
                let line = format!(
                    "{name} complete:{motes} medium=disk cold=true neighbours=8 ids=ascending \
                     initiators={initiators} seed={seed}"
                );
                assert_eq!(run_ok(&line).leaders, [motes], "{line}");
            }
        }
    }
}

#[test]
fn both_ends_of_a_link_agree_on_it_after_a_cold_start_with_heavy_loss() {
    // Answers to invitations come late here. GHS hangs on a link that only one end counts.
    for seed in 1..=20 {
        run_ok(&format!("ghs complete:12 medium=disk loss=0.3 cold=true seed={seed}"));
    }
}

#[test]
#[ignore = "reads ../shared"]
fn an_hour_in_the_intel_lab_takes_few_frames() {
    let file = "../shared/real-files/positions/intel-mote_locs.txt";
    let outcome =
        run_ok(&format!("lcr {file} range=10 medium=sinr ids=random reelect=60s duration=1h"));
    assert!(outcome.frames.sent <= 307_000, "{}", outcome.frames.sent);
}

#[test]
fn a_change_of_leader_without_a_fault_is_no_recovery() {
    let outcome = run_ok("itai-rodeh ring:8 reelect=10s crash=leader@105s duration=200s");
    let began = |recovery: &motenet_emulator::outcome::Recovery| recovery.began;
    let recoveries = outcome.healing.unwrap().recoveries;
    assert_eq!(recoveries.iter().map(began).collect::<Vec<_>>(), [105_000_000]);
}

#[test]
fn upkeep_per_mote_does_not_grow_with_the_network() {
    let per_mote_and_period = |motes: u64| {
        let upkeep = |seconds| {
            run_ok(&format!("echo ring:{motes} reelect=30s duration={seconds}s")).messages.upkeep
        };
        (upkeep(145) - upkeep(55)) as f64 / (3 * motes) as f64
    };
    let (small, large) = (per_mote_and_period(20), per_mote_and_period(200));
    assert!(large < 1.1 * small, "{small} and {large}");
}

#[test]
fn an_election_that_is_not_periodic_is_held_only_after_a_fault() {
    for app in ["lcr", "echo", "ghs"] {
        let line = format!("{app} grid:3x3 medium=disk reelect=20s param=periodic=false");
        let messages = |duration| run_ok(&format!("{line} duration={duration}")).messages.election;
        assert_eq!(messages("2min"), messages("20min"), "{app}");
        let outcome = run_ok(&format!("{line} crash=leader@5min"));
        assert!(outcome.healing.unwrap().recoveries[0].took < 20_000_000, "{app}");
    }
    // The second mote gets a wave that was meant for its earlier life, and no period makes up for that.
    let reboots = "crash=1@3.05s+1ms;2@8.8s+10ms ids=2,1 seed=19";
    run_ok(&format!("lcr ring:2 medium=sinr mac=lpl reelect=20s param=periodic=false {reboots}"));
}
