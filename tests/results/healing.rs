//! A network that fell apart or died is no success.

use std::path::Path;

use motenet::Verdict;

use crate::common::{motenet, run};

#[test]
fn a_network_in_pieces_says_so_first() {
    let outcome = run("echo edges:5:0-1,1-2");
    assert_eq!((outcome.components, outcome.links, outcome.elections), (3, 2, 1));
    let split = run("beacon line:5 ids=ascending crash=3@5s");
    assert_eq!((split.components, split.links), (2, 2));
    let printed = motenet(Path::new("."), "run collect edges:4:0-1,2-3").stdout;
    assert!(printed.lines().nth(1).unwrap().contains("IN PIECES: 2 components"), "{printed}");
    assert!(printed.contains("2 different sinks"), "{printed}");
}

#[test]
fn the_death_of_all_motes_is_no_recovery() {
    let outcome = run("lcr grid:4x4 medium=disk reelect=30s battery=10 duration=4min");
    let healing = outcome.healing.unwrap();
    assert_eq!((outcome.deaths, outcome.components, healing.recoveries.len()), (16, 0, 0));
    // Ten joules keep a CC2420 listening for about three minutes.
    assert!(healing.leaderless > 50_000_000, "{healing:?}");
}

#[test]
fn time_with_several_leaders_counts_from_the_start() {
    // Told that the diameter is 1, each end of the line takes itself for the leader.
    let outcome = run("floodmax line:5 ids=4,1,2,3,5 diameter=1 crash=1@9s duration=10s");
    let healing = outcome.healing.unwrap();
    assert!(outcome.time_to_elect.is_none_or(|time| time > 7_000_000));
    assert!(healing.contested > 7_900_000 && healing.share_with_one_leader < 0.2, "{healing:?}");
}

#[test]
fn a_recovery_is_split_into_noticing_and_electing() {
    let outcome = run("lcr ring:8 reelect=30s crash=leader@10s duration=100s");
    let [recovery] = outcome.healing.unwrap().recoveries[..] else { panic!("one crash") };
    // Seven motes elect within a second, and nobody gives up on a neighbour that quickly.
    assert!((1..1_000_000).contains(&(recovery.took - recovery.noticed)), "{recovery:?}");
    assert!(recovery.noticed > 1_000_000, "{recovery:?}");
}

#[test]
fn a_split_counts_as_time_with_several_leaders() {
    let outcome = run("lease line:4 ids=ascending partition=1,2@10min+1h duration=2h");
    let healing = outcome.healing.unwrap();
    // Each half has one leader, from a period or two after the split until some after the repair.
    assert!((3500..3750).contains(&(healing.several_leaders / 1_000_000)), "{healing:?}");
    assert!(healing.contested < 150_000_000, "{healing:?}");
}

#[test]
fn a_network_that_dies_before_it_agrees_is_no_success() {
    assert_eq!(run("lease ring:8 battery=0.05").verdict, Verdict::Undecided);
}

#[test]
fn leach_counts_readings_outside_any_cluster_as_not_delivered() {
    let outcome = run("leach grid:10x10 medium=sinr duration=5min");
    let [offered, unclustered] =
        ["offered for collection", "unclustered"].map(|name| outcome.tallies[name] as f64);
    assert!(unclustered > offered / 2.0, "{outcome:?}");
    assert!(outcome.delivery_ratio.unwrap() <= 1.0 - unclustered / offered, "{outcome:?}");
}

#[test]
fn elections_are_counted() {
    let outcome = run("lelann ring:6 reelect=10s duration=55s");
    // Le Lann's algorithm always takes the square of the number of motes.
    assert!(outcome.elections >= 5 && outcome.elections * 36 <= outcome.messages.election);
    assert!((outcome.elections + 2) * 36 > outcome.messages.election, "{outcome:?}");
}
