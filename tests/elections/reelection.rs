//! Every election heals under `--reelect`.

use motenet::components::apps::LeaderAppC;
use motenet::components::elections::LcrC;
use motenet::components::reelection::ReelectingFrom;
use motenet::emulator::trace::{Record, What};
use motenet::{App, Catalogue, Outcome, Winner};

use crate::common::{run, run_ok, simulation};

fn traced(catalogue: &Catalogue, line: &str) -> (Outcome, Vec<Record>) {
    let mut records = Vec::new();
    let outcome = simulation(catalogue, line).run_traced(|record| {
        records.push(record);
        Ok::<_, motenet::Error>(())
    });
    (outcome.unwrap(), records)
}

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
    for app in Catalogue::builtin().elections() {
        for ((faults, groups), medium) in cases.iter().zip(["", "loss=0.2"].iter().cycle()) {
            let line = format!("{} grid:3x3 ids=ascending reelect=10s {faults} {medium}", app.name);
            let leaders = run_ok(&line).leaders;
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
    let healing = run_ok("lcr ring:8 reelect=30s crash=leader@20s").healing.unwrap();
    let [recovery] = healing.recoveries[..] else { panic!("{healing:?}") };
    assert_eq!((healing.faults, recovery.began, healing.contested), (1, 20_000_000, 0));
    // Seven motes are left: LCR needs 2n - 1 to n(n + 1)/2 messages, and n to announce.
    assert!((13 + 6..=28 + 7).contains(&recovery.messages), "{recovery:?}");
    assert!(
        healing.leaderless <= recovery.took && recovery.took < 15_000_000 && recovery.upkeep > 0
    );
    assert_eq!(
        run("lcr ring:8 reelect=30s crash=leader@20s duration=21s").violation.unwrap().property,
        "a leader"
    );
}

#[test]
fn a_change_of_leader_without_a_fault_is_no_recovery() {
    let outcome = run_ok("itai-rodeh ring:8 reelect=10s crash=leader@105s duration=200s");
    let began = |recovery: &motenet::emulator::outcome::Recovery| recovery.began;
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
