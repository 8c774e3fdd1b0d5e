//! Runs on networks that change by themselves: traces, movement and fading.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use motenet::{Catalogue, Outcome};
use motenet_emulator::scenario::SECOND;
use motenet_emulator::stream;
use motenet_emulator::trace::{Record, What};
use rand::Rng;
use tempfile::TempDir;

use crate::common::{self, CHECKOUT, motenet, run, run_ok, scenario};

const MEDIA: [&str; 4] = ["medium=links", "medium=disk", "medium=sinr", "medium=sinr mac=lpl"];

/// A file that lasts as long as its folder.
fn file(name: &str, text: &str) -> (TempDir, String) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    fs::write(&path, text).unwrap();
    (folder, path.display().to_string())
}

fn traced(line: &str) -> (Outcome, Vec<Record>) {
    common::traced(&Catalogue::builtin(), line)
}

/// Each frame that arrived: when it was sent, its sender, its receiver and its strength.
fn receptions(records: &[Record]) -> impl Iterator<Item = (u64, u32, u32, f64)> {
    records.iter().filter_map(|record| match record.what {
        What::Received { from, sent_at, dbm, .. } => {
            Some((sent_at, from, record.mote?, dbm.unwrap_or(0).into()))
        }
        _ => None,
    })
}

#[track_caller]
fn assert_share(count: usize, of: usize, expected: f64, context: &str) {
    let (found, error) =
        (count as f64 / of as f64, (expected * (1.0 - expected) / of as f64).sqrt());
    assert!((found - expected).abs() <= 4.0 * error + 0.005, "{context}: {found}, not {expected}");
}

#[test]
fn delivery_follows_a_trace_through_time_on_every_medium() {
    // At -97 dBm the noise alone would let nothing through. Channel 20 is not the one in use.
    let rows = "time,from,to,channel,rssi,prr\n0,a,b,15,-97,0.9\n0,a,b,20,-60,0.1\n\
                1000,a,b,15,-70,0.3\n1000,b,a,,-80,0.6\n2000,a,b,15,,0\n";
    let (_folder, path) = file("a.csv", rows);
    for medium in MEDIA {
        let (outcome, records) = traced(&format!("beacon {path} {medium} duration=3000s"));
        let mut counts = [[0; 3]; 2];
        receptions(&records).for_each(|(time, from, ..)| {
            counts[from as usize][(time / (1000 * SECOND)) as usize] += 1
        });
        for (&count, expected) in counts.as_flattened().iter().zip([0.9, 0.3, 0.0, 0.0, 0.6, 0.6]) {
            // A sleeping radio may get a second chance at a frame, which is sent many times over.
            match medium.contains("lpl") {
                true => assert!(
                    count as f64 >= 850.0 * expected && (count == 0) == (expected == 0.0),
                    "{counts:?}"
                ),
                false => assert_share(count, 1000, expected, medium),
            }
        }
        assert_eq!((outcome.components, outcome.links), (2, 0), "{medium}");
    }
}

#[test]
fn coojas_losses_count_once_on_every_medium() {
    let mote = |id, x| format!("<mote><pos x='{x}' y='0'/><id>{id}</id></mote>");
    let text = format!(
        "<simconf><radiomedium>UDGM<success_ratio_tx>0.8</success_ratio_tx><success_ratio_rx>0</success_ratio_rx></radiomedium>{}{}</simconf>",
        mote(1, 0),
        mote(2, 25)
    );
    let (_folder, path) = file("a.csc", &text);
    for medium in &MEDIA[..3] {
        for mobility in ["", "mobility=waypoint:0"] {
            let frames =
                run_ok(&format!("beacon {path} {medium} {mobility} duration=1000s")).frames;
            // Half way to the edge of the range, three quarters of what is sent arrives.
            assert_share(frames.received as usize, frames.sent as usize, 0.8 * 0.75, medium);
        }
    }
}

#[test]
fn frames_reach_exactly_the_motes_that_are_in_range_when_they_are_sent() {
    for (seed, medium) in MEDIA.iter().enumerate() {
        let line =
            format!("beacon random:40 mobility=waypoint:1..9 {medium} seed={seed} duration=20s");
        let topology = scenario(&line).load_topology().unwrap();
        let mut tracker = topology.movement().unwrap().tracker(seed as u64);
        let (outcome, records) = traced(&line);
        let mut reached = BTreeMap::<_, BTreeSet<_>>::new();
        for record in &records {
            if let What::Received { from, sent_at, .. } | What::Lost { from, sent_at, .. } =
                record.what
            {
                reached.entry((sent_at, from)).or_default().extend(record.mote);
            }
        }
        assert!(reached.len() > 300, "{medium}");
        for ((time, from), found) in reached.into_iter().filter(|frame| frame.0.0 < 19 * SECOND) {
            let here = tracker.position(from, time);
            for mote in (0..40).filter(|&mote| mote != from) {
                let there = tracker.position(mote, time);
                let beyond = (here[0] - there[0]).hypot(here[1] - there[1]) - 10.0;
                // A sleeping radio's paths are those of a few milliseconds before its first copy.
                let slack = if medium.contains("lpl") { 0.1 } else { 1e-6 };
                assert!(
                    found.contains(&mote) == (beyond < 0.0) || beyond.abs() < slack,
                    "{medium} at {time}"
                );
            }
        }
        let end = topology.at(20 * SECOND, seed as u64).unwrap();
        let end = (end.two_way().components().count, end.two_way().edge_count());
        let untraced = run(&line);
        assert_eq!(
            [(outcome.components, outcome.links), (untraced.components, untraced.links)],
            [end; 2]
        );
        assert_eq!(untraced.trace_hash, outcome.trace_hash, "{medium}");
    }
}

#[test]
fn gains_follow_distance() {
    let (_folder, path) = file("a.movements", "0 0 0\n0 1 0 100 101 0\n");
    let (_, records) =
        traced(&format!("beacon {path} medium=sinr shadowing=0 variation=0 duration=60s"));
    let mut farthest = 0.0;
    for (time, .., dbm) in receptions(&records) {
        farthest = 1.0 + time as f64 / 1e6;
        assert!((dbm + 55.0 + 30.0 * farthest.log10()).abs() < 0.6, "{dbm} dBm at {farthest} m");
    }
    // The signal is 6 dB over the noise at 17 m, and 2 dB at 23 m.
    assert!((17.0..23.0).contains(&farthest), "{farthest}");
}

/// Places in a box, some of them exactly 10 m apart, each with a noise floor of its own.
fn site(random: &mut impl Rng) -> String {
    let mut rows = String::from("id,x,y,z,noise\n");
    for id in 1..=random.random_range(8..40) {
        let [x, y, z] = match random.random() {
            true => [60.0, 30.0, 8.0].map(|side| random.random_range(0.0..side)),
            false => [6, 3, 1].map(|count| f64::from(10 * random.random_range(0..count))),
        };
        rows += &format!("{id},{x},{y},{z},{}\n", random.random_range(-104..-90));
    }
    rows
}

/// Settings that decide who hears whom.
fn radio(random: &mut impl Rng) -> String {
    let mut pick = |choices: &[&'static str]| choices[random.random_range(0..choices.len())];
    match pick(&["disk", "sinr", "sinr", "sinr"]) {
        "disk" => format!("medium=disk range=10 {}", pick(&["", "interference-range=20"])),
        _ => [
            "medium=sinr",
            pick(&["", "range=10", "range=25"]),
            pick(&["", "shadowing=0", "shadowing=7"]),
            pick(&["", "variation=0", "variation=5"]),
            pick(&["", "path-exponent=2.2", "path-loss=62"]),
            pick(&["", "power=-10", "radio=nrf52840 power=8"]),
            pick(&["", "", "noise=-90", "loss=0.2", "mac=lpl"]),
        ]
        .join(" "),
    }
}

#[test]
fn motes_that_creep_have_the_links_and_gains_of_still_ones() {
    let (mut links, mut frames) = (0, 0);
    for seed in 0..120 {
        let random = &mut stream(seed, "site");
        let (_folder, path) = file("site.csv", &site(random));
        let (topology, radio) = match seed % 10 {
            0 => ("grid:5x4", "medium=sinr".into()),
            1 => ("random:30", "medium=sinr shadowing=4".into()),
            _ => (&*path, radio(random)),
        };
        let both = |app| {
            ["", "mobility=waypoint:0.000001"].map(|mobility| {
                let line = format!("{app} {topology} {radio} {mobility} seed={seed} duration=5s");
                let (outcome, mut records) = traced(&line);
                records.retain(|it| matches!(it.what, What::Received { .. } | What::Lost { .. }));
                ((outcome.links, outcome.components), records)
            })
        };
        // Every frame meets the same fate, at the same strength.
        let [still, creeping] = both("beacon");
        assert!(still == creeping, "{topology} {radio}, seed {seed}");
        (links, frames) = (links + still.0.0, frames + still.1.len());
        // Observers find the links of an election by themselves.
        let [still, creeping] = both("echo").map(|(network, _)| network);
        assert_eq!(still, creeping, "{topology} {radio}, seed {seed}");
    }
    assert!(links > 2000 && frames > 50_000, "{links} links, {frames} frames");
}

#[test]
fn motes_that_have_moved_have_the_links_and_gains_of_still_ones_in_their_places() {
    for seed in 0..20 {
        let random = &mut stream(seed, "places");
        let (mut moves, mut places) = (String::new(), String::from("id,x,y\n"));
        for id in 0..25 {
            let [x0, y0, x, y] = [(); 4].map(|()| random.random_range(0.0..40.0));
            moves += &format!("0 {x0} {y0} 1 {x} {y}\n");
            places += &format!("{id},{x},{y}\n");
        }
        let radio = radio(random).replace("mac=lpl", "");
        let [moved, still] = [("a.movements", moves), ("a.csv", places)].map(|(name, text)| {
            let (_folder, path) = file(name, &text);
            let (outcome, records) =
                traced(&format!("beacon {path} {radio} seed={seed} duration=20s"));
            let late = receptions(&records).filter(|frame| frame.0 > SECOND);
            let gains = late.map(|(_, from, to, dbm)| ((from, to), dbm));
            (outcome.links, gains.collect::<BTreeMap<_, _>>())
        });
        assert_eq!(moved.0, still.0, "{radio}");
        // Chance decides whether a weak path carries any frame at all.
        let both: Vec<_> =
            moved.1.iter().filter_map(|(way, dbm)| Some((dbm, still.1.get(way)?))).collect();
        assert!(both.len() >= still.0 && both.iter().all(|(a, b)| a == b), "{radio}");
    }
}

#[test]
fn fading_varies_a_link_smoothly_and_alike_both_ways() {
    let (_, records) =
        traced("beacon line:2 medium=sinr fading=4 param=period=100ms duration=600s");
    let heard: Vec<_> = receptions(&records).collect();
    let mean = |values: Vec<f64>| values.iter().sum::<f64>() / values.len() as f64;
    assert!((mean(heard.iter().map(|frame| frame.3).collect()) + 60.0).abs() < 0.6);
    let deviation = mean(heard.iter().map(|frame| (frame.3 + 60.0).powi(2)).collect()).sqrt();
    assert!((deviation - 4.0).abs() < 0.4, "{deviation}");
    // The two motes take turns, less than a tenth of a second apart.
    assert!(mean(heard.windows(2).map(|pair| (pair[0].3 - pair[1].3).abs()).collect()) < 1.0);
}

/// Three motes in a row, of which the last is away from 100 s to 300 s.
const ERRAND: &str = "0 0 0\n0 8 0\n0 16 0 99 16 0 101 20 0 299 20 0 301 16 0\n";

#[test]
fn observers_follow_the_true_components() {
    let (_folder, path) = file("a.movements", ERRAND);
    for app in ["echo {} reelect=10s", "lease {}"] {
        for medium in &MEDIA[..2] {
            let line = app.replace("{}", &format!("{path} range=10 {medium}"));
            let apart = run_ok(&format!("{line} duration=290s"));
            assert_eq!((apart.components, apart.leaders), (2, vec![1, 2]), "{line}");
            let (together, records) = traced(&format!("{line} duration=500s"));
            assert_eq!(
                (together.violation, together.components, together.leaders),
                (None, 1, vec![2]),
                "{line}"
            );
            let healing = together.healing.unwrap();
            let began: Vec<_> = healing
                .recoveries
                .iter()
                .map(|recovery| (recovery.began + SECOND / 2) / SECOND)
                .collect();
            assert_eq!(began, [100, 300], "{line}");
            assert!((0.8..0.9999).contains(&healing.share_with_one_leader), "{line}: {healing:?}");
            let links =
                records.iter().filter(|record| matches!(record.what, What::Link { other: 2, .. }));
            assert_eq!(links.count(), 2);
            assert!(records.is_sorted_by_key(|record| record.time));
        }
    }
}

#[test]
fn a_mote_has_room_for_neighbours_that_come_later() {
    let (_folder, path) =
        file("a.csv", "time,from,to,prr\n0,1,2,0\n0,3,4,0\n5,1,2,1\n5,2,3,1\n5,3,4,1\n");
    for medium in &MEDIA[..3] {
        assert_eq!(run_ok(&format!("echo {path} {medium} reelect=10s duration=100s")).leaders, [4]);
    }
}

#[test]
fn endless_movement_ends_a_run_and_is_named_where_it_breaks_an_election() {
    assert_eq!(run_ok("lease grid:3x3 mobility=waypoint:1..2").end, 60 * SECOND);
    let single = run("echo grid:3x3 mobility=waypoint:5..9");
    assert!(
        single.broken_assumptions.iter().any(|what| what.contains("no link appears")),
        "{single:?}"
    );
    // Nothing changes while this one runs.
    let (_folder, path) = file("a.movements", ERRAND);
    assert!(run_ok(&format!("echo {path} range=10")).end < 10 * SECOND);
}

#[test]
fn faults_strike_links_that_come_later() {
    let (_folder, path) = file("a.movements", "0 0 0\n0 50 0 10 5 0\n");
    for medium in MEDIA {
        let (_, records) =
            traced(&format!("beacon {path} range=10 {medium} partition=0@1s+19s duration=30s"));
        let times: Vec<_> = receptions(&records).map(|frame| frame.0 / SECOND).collect();
        assert!(times.len() > 10 && times[0] >= 19, "{medium}: {times:?}");
    }
}

#[test]
fn elections_leave_out_a_poor_link_unless_it_is_needed() {
    let (_folder, path) = file("a.csv", "from,to,prr\n1,2,0.99\n2,3,0.98\n1,3,0.01\n3,4,0.6\n");
    for app in ["echo", "lcr", "hs"] {
        let (outcome, records) = traced(&format!("{app} {path} medium=sinr"));
        assert_eq!(
            (outcome.violation, outcome.leaders, outcome.links),
            (None, vec![4], 4),
            "{app}"
        );
        assert!(!records.iter().any(|record| record.mote == Some(0)
            && matches!(record.what, What::Sent { to: Some(2), .. })));
    }
}

#[test]
fn a_scenario_file_finds_its_movement_beside_it() {
    let (folder, _) = file("walk.dat", "1 0 99 0\n");
    for (mobility, links) in [("walk.dat", 0), ("waypoint:0", 1)] {
        let text = format!("app = 'beacon'\ntopology = 'grid:2x1'\nmobility = '{mobility}'\n");
        fs::write(folder.path().join("a.toml"), text).unwrap();
        let output =
            motenet("/".as_ref(), &format!("run {}/a.toml --json", folder.path().display()));
        assert_eq!(output.json()["links"], links, "{output:?}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn a_testbed_elects_one_leader_within_half_a_minute() {
    let path = format!("{CHECKOUT}/../shared/field-files/real/grenoble.k7.gz");
    for seed in 1..=3 {
        let outcome = run_ok(&format!("echo {path} medium=sinr seed={seed}"));
        assert!(
            outcome.leaders == [49] && outcome.time_to_elect < Some(30 * SECOND),
            "{outcome:?}"
        );
    }
}

#[test]
fn a_rule_set_under_a_daemon_says_that_it_ignores_changing_links() {
    let broken = |table: &str| {
        let (_folder, path) = file("links.csv", table);
        let scenario = scenario(&format!("arora-gouda {path} daemon=central"));
        motenet::run(&Catalogue::builtin(), &scenario).unwrap().broken_assumptions
    };
    let changing = broken("time,from,to,prr\n0,1,2,1\n0,2,1,1\n60,1,2,0.9\n60,2,1,0.9\n");
    assert!(matches!(&changing[..], [only] if only.starts_with("links stay")), "{changing:?}");
    assert_eq!(broken("from,to,prr\n1,2,1\n2,1,1\n"), [""; 0]);
}
