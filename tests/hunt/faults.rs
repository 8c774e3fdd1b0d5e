//! Each fault does what its flag says, on every medium.

use std::ops::Range;

use motenet::Outcome;
use motenet_emulator::trace::{Record, What};

use super::{builtin, run, scenario};

const MEDIA: [&str; 3] = ["medium=links", "medium=disk", "medium=sinr"];
const MS: u64 = 1000;
const S: u64 = 1000 * MS;

/// A run with ascending ids, so that a mote's id is one more than its number.
struct Watched(Vec<Record>, Outcome);

fn watch(app: &str, settings: &str) -> Watched {
    let scenario = scenario(&format!("ids=ascending {settings}"));
    let topology = scenario.load_topology().unwrap();
    let simulation = motenet::Simulation::of(&builtin(app), &scenario, topology).unwrap();
    let mut records = Vec::new();
    let outcome = simulation.run_traced(|record| {
        records.push(record);
        Ok::<_, motenet::Error>(())
    });
    Watched(records, outcome.unwrap())
}

impl Watched {
    fn times(&self, id: u32, is_wanted: impl Fn(&What) -> bool) -> Vec<u64> {
        let records = self.0.iter().filter(|r| r.mote == Some(id - 1) && is_wanted(&r.what));
        records.map(|record| record.time).collect()
    }

    fn boots(&self, id: u32) -> Vec<u64> {
        self.times(id, |what| *what == What::Booted)
    }

    fn crashes(&self, id: u32) -> Vec<u64> {
        self.times(id, |what| *what == What::Crashed)
    }

    /// How many frames one mote got from another in these seconds.
    fn heard(&self, sender: u32, receiver: u32, seconds: Range<u64>) -> usize {
        let is_from =
            |what: &What| matches!(what, What::Received { from, .. } if from + 1 == sender);
        self.times(receiver, is_from).iter().filter(|&time| seconds.contains(&(time / S))).count()
    }

    /// Whether beacons cross a link, which must be the same both ways.
    fn works(&self, a: u32, b: u32, seconds: Range<u64>) -> bool {
        let [there, back] = [self.heard(a, b, seconds.clone()), self.heard(b, a, seconds)];
        assert_eq!(there > 0, back > 0);
        there > 0
    }
}

#[test]
fn a_reboot_loses_all_state_and_timers_however_short_it_is() {
    let lights = |run: &Watched, from: u64| -> Vec<_> {
        let of_leds = |r: &&Record| r.mote == Some(0) && matches!(r.what, What::Leds(_));
        let within =
            run.0.iter().filter(of_leds).filter(|r| (from..from + 3 * S).contains(&r.time));
        within.map(|record| (record.time - from, record.what.clone())).collect()
    };
    for medium in MEDIA {
        for (downtime, micros) in [("0", 0), ("1ms", MS), ("2s", 2 * S)] {
            let run = watch("blink", &format!("topology=line:2 {medium} crash=1@3.1s+{downtime}"));
            let back = 3100 * MS + micros;
            assert_eq!((run.crashes(1), run.boots(1)), (vec![3100 * MS], vec![0, back]));
            assert!(lights(&run, 0).len() > 5);
            assert_eq!(lights(&run, back), lights(&run, 0), "{medium} {downtime}");
        }
    }
}

#[test]
fn a_crashed_mote_is_silent_and_dark_and_a_late_one_waits() {
    for medium in MEDIA {
        let run = watch("beacon", &format!("topology=line:3 {medium} crash=1@10s join=3@20s"));
        assert_eq!([run.works(1, 2, 0..10), run.works(1, 2, 10..60)], [true, false]);
        assert_eq!([run.works(2, 3, 0..20), run.works(2, 3, 20..60)], [false, true]);
        assert_eq!(run.boots(3), [20 * S]);
    }
    let lit =
        |crash| watch("blink", &format!("topology=line:1 duration=1.9s crash={crash}")).1.leds;
    assert_ne!(lit(""), [[false; 3]]);
    assert_eq!(lit("1@1.8s"), [[false; 3]]);
}

#[test]
fn a_crash_at_either_end_cuts_a_frame_in_flight() {
    let cases = MEDIA.map(|medium| ("beacon", medium));
    for (app, medium) in cases.into_iter().chain([("lcr", "medium=links")]) {
        let settings = format!("topology=line:2 {medium}");
        let from_first = |what: &What| matches!(what, What::Received { from: 0, .. });
        let arrival = watch(app, &settings).times(2, from_first)[0];
        for victim in [1, 2] {
            let run = watch(app, &format!("{settings} crash={victim}@{}us+10us", arrival - 100));
            assert!(!run.times(2, from_first).contains(&arrival), "{app} {medium} {victim}");
            assert!(run.1.frames.lost.total() > 0, "{app} {medium} {victim}");
        }
    }
}

#[test]
fn links_go_down_and_come_back() {
    for medium in MEDIA {
        for fault in ["link-down=3-2", "partition=1,2", "partition=4,3", "set-loss=2-3=100%"] {
            let run = watch("beacon", &format!("topology=line:4 {medium} {fault}@10s+10s"));
            let middle = [0..10, 10..20, 20..30].map(|seconds| run.works(2, 3, seconds));
            assert_eq!(middle, [true, false, true], "{medium} {fault}");
            assert!(run.works(1, 2, 10..20) && run.works(3, 4, 10..20));
        }
    }
    let run = watch("beacon", "topology=line:3 medium=sinr set-gain=1-2=-130@10s+10s;-130@30s");
    assert_eq!([0..10, 10..20, 20..30].map(|span| run.works(1, 2, span)), [true, false, true]);
    assert_eq!([10..20, 31..60].map(|span| run.works(2, 3, span)), [true, false]);
}

#[test]
fn a_change_of_loss_loses_that_share() {
    for medium in MEDIA {
        let run =
            watch("beacon", &format!("topology=line:2 {medium} duration=1100s set-loss=0.3@100s"));
        assert!(run.heard(1, 2, 0..100) >= 99);
        // 1,000 tosses have a standard deviation of 14.5.
        assert!((650..750).contains(&run.heard(1, 2, 100..1100)), "{medium}");
    }
}

#[test]
fn overlapping_changes_each_end_at_their_own_time() {
    let run = watch("beacon", "topology=line:2 link-down=1-2@10s+20s;1-2@15s+5s");
    assert_eq!([20..30, 30..40].map(|span| run.works(1, 2, span)), [false, true]);
    // When the third is over the second stands again, although the first is equal to the third.
    let run = watch("beacon", "topology=line:2 set-loss=1@10s;0@20s;1@30s+10s");
    let spans = [10..20, 20..30, 30..40, 40..60];
    assert_eq!(spans.map(|span| run.works(1, 2, span)), [false, true, false, true]);
}

#[test]
fn a_battery_lasts_as_long_as_its_joules() {
    for medium in &MEDIA[1..] {
        let run = watch("beacon", &format!("topology=line:3 {medium} battery=2=2;1;3=100"));
        let ([first], [second]) = (&run.crashes(1)[..], &run.crashes(2)[..]) else { panic!() };
        // A CC2420 that listens draws 18.8 mA, so 1 J lasts 17.7 s at 3 V.
        assert!((16 * S..19 * S).contains(first), "{first}");
        assert!(second.abs_diff(2 * first) < 100 * MS);
        assert!(run.crashes(3).is_empty());
        assert!((run.1.joules_by_mote[0] - 1.0).abs() < 1e-3);
    }
    let run = watch("beacon", "topology=line:2 battery=1=0.001 crash=1@50s+1s");
    assert_eq!((run.crashes(1).len(), run.boots(1).len()), (1, 1), "a reboot does not refill it");
}

#[test]
fn churn_has_its_mean_times_and_ends_with_every_mote_up() {
    let run = watch("blink", "topology=line:20 churn=2s/500ms churn-until=200s duration=201s");
    let (mut up, mut down, mut spells) = (0, 0, 0);
    for id in 1..=20 {
        let (boots, crashes) = (run.boots(id), run.crashes(id));
        assert_eq!(boots.len(), crashes.len() + 1);
        assert!(boots[crashes.len()] <= 200 * S);
        for (place, crash) in crashes.iter().enumerate() {
            (up, down) = (up + crash - boots[place], down + boots[place + 1] - crash);
            spells += 1;
        }
    }
    // About 1,600 spells, so each mean is good to 2.5%.
    assert!((1800 * MS..2200 * MS).contains(&(up / spells)));
    assert!((450 * MS..550 * MS).contains(&(down / spells)));
}

#[test]
fn leader_means_whoever_leads_at_that_moment() {
    for medium in MEDIA {
        let settings = format!("topology=ring:5 {medium} reelect=10s crash=leader@20s;leader@60s");
        let run = watch("lcr", &settings);
        assert_eq!((run.crashes(5), run.crashes(4)), (vec![20 * S], vec![60 * S]));
        assert_eq!((run.1.violation, run.1.leaders), (None, vec![3]));
    }
}

#[test]
fn more_loss_is_no_failure_of_a_link() {
    let outcome = watch("lcr", "topology=ring:5 set-loss=0.3@1s").1;
    assert_eq!((outcome.violation, outcome.broken_assumptions), (None, vec![]));
    let outcome = watch("lcr", "topology=ring:5 set-loss=1-2=1@1s").1;
    assert!(outcome.violation.unwrap().text.contains("--reelect"));
}

#[test]
fn observers_and_radios_agree_on_which_gains_make_a_link() {
    for (radio, gain, leaders) in [
        ("", -85, vec![2]),
        ("", -95, vec![1, 2]),
        ("noise=-80", -85, vec![1, 2]),
        ("power=-15", -85, vec![1, 2]),
    ] {
        let settings =
            format!("topology=line:2 medium=sinr {radio} reelect=10s set-gain={gain}@20s");
        let outcome = watch("lcr", &settings).1;
        assert_eq!((outcome.violation, outcome.leaders), (None, leaders), "{settings}");
    }
}

#[test]
fn a_link_is_named_by_motes_whose_names_have_hyphens() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("cities.csv");
    std::fs::write(&path, "from,to\nnew-york,aix-en-provence\naix-en-provence,oslo\n").unwrap();
    let mut scenario = scenario("reelect=10s ids=ascending link-down=new-york-aix-en-provence@5s");
    scenario.topology = Some(path.to_string_lossy().into());
    assert_eq!(run(&builtin("echo"), &scenario).unwrap().leaders, [1, 3]);
}

#[test]
fn a_fault_that_cannot_happen_is_an_error() {
    for (settings, reason) in [
        ("crash=9@1s", "--crash 9@1s: there is no mote `9`"),
        ("crash=oslo@1s", "there is no mote `oslo`"),
        ("crash=1@1s;1@2s", "--crash 1@2s: mote 1 is not up at 2s"),
        ("crash=1@1s join=1@2s", "mote 1 is not up at 1s"),
        ("crash=leader@500ms", "no mote leads at 500ms"),
        ("crash=1@20s duration=10s", "the run ends before that"),
        ("join=1@1s;1@2s", "a mote joins once"),
        ("link-down=1-3@1s", "there is no link between 1 and 3"),
        ("link-down=1-1@1s", "there is no link between 1 and 1"),
        ("link-down=1-leader@1s", "only in --crash"),
        ("partition=1,2,3,4@1s", "that is every mote"),
        ("set-gain=-80@1s", "--medium sinr"),
        ("set-gain=3@1s medium=sinr", "at most 0 dB"),
        ("battery=0", "more than 0 joules"),
        ("battery=2=1;2=3", "given twice"),
        ("churn-until=5s", "needs churn"),
    ] {
        let scenario = scenario(&format!("topology=line:4 ids=ascending {settings}"));
        let error = run(&builtin("lcr"), &scenario).unwrap_err().to_string();
        assert!(error.contains(reason), "{settings}: {error}");
    }
}

#[test]
fn a_fault_that_is_miswritten_is_refused_with_an_example() {
    for (key, text, hint) in [
        ("crash", "3", "3@5s"),
        ("crash", "3@5", "10ms"),
        ("link-down", "3@5s", "3-4"),
        ("set-loss", "2@5s", "30%"),
        ("churn", "5min", "5min/20s"),
        ("churn", "0/1s", "5min/20s"),
    ] {
        let error = scenario("").with(key, text).unwrap_err().to_string();
        assert!(error.contains(hint), "{error}");
    }
}
