//! Verdicts and recoveries do not depend on when a run was told to end.

use motenet::components::elections::Election;
use motenet::components::prelude::*;
use motenet::{App, Catalogue, Claims, Outcome, Shape, Verdict};
use motenet_emulator::scenario::SECOND;
use rand::{Rng, SeedableRng};
use rand_xoshiro::SplitMix64;

use crate::common::{CHECKOUT, motenet, run, run_ok, simulation};

#[test]
fn a_longer_run_leaves_the_verdict_and_the_recovery_alone() {
    let random = &mut SplitMix64::seed_from_u64(1);
    for _ in 0..24 {
        let mut pick = |choices: &[&'static str]| choices[random.random_range(0..choices.len())];
        let app = pick(&["lease", "lcr", "echo", "hs"]);
        let medium = pick(&["links", "disk", "sinr", "disk mac=lpl wake=30ms"]);
        let (seed, at) = (random.random_range(0..1000), random.random_range(100..160));
        let line =
            format!("{app} grid:3x2 medium={medium} reelect=20s seed={seed} crash=leader@{at}s");
        let figures = |duration: String| {
            let outcome = run(&format!("{line} {duration}"));
            (outcome.verdict, outcome.time_to_elect, outcome.healing.unwrap().recoveries)
        };
        let expected = figures("duration=20min".into());
        assert_eq!((expected.0, expected.2.len()), (Verdict::Ok, 1), "{line}");
        assert_eq!(figures(String::new()), expected, "{line}");
        assert_eq!(
            figures(format!("duration={}s", at + random.random_range(0..30))),
            expected,
            "{line}"
        );
    }
}

#[test]
fn the_figures_are_those_of_the_duration_though_the_verdict_comes_later() {
    let line = "lease grid:3x3 medium=disk ids=ascending duration=61s";
    let [crashed, whole] = [" crash=9@61s", ""].map(|crash| run_ok(&format!("{line}{crash}")));
    assert!(crashed.judged > Some(61 * SECOND) && whole.judged.is_none());
    assert_eq!(
        (crashed.end, crashed.frames, &crashed.leaders),
        (61 * SECOND, whole.frames, &vec![])
    );
    assert_eq!(crashed.energy_joules, whole.energy_joules);
    let mut last = 0;
    let traced =
        simulation(&Catalogue::builtin(), &format!("{line} crash=9@61s")).run_traced(|record| {
            last = record.time;
            Ok::<(), motenet::Error>(())
        });
    assert_eq!((traced.unwrap(), last), (crashed, 61 * SECOND));
}

#[test]
fn a_duration_that_ends_before_the_first_election_decides_nothing() {
    for line in
        ["timeslice grid:4x4 medium=disk mac=lpl duration=60s", "lease line:9 duration=1.5s"]
    {
        let outcome = run(line);
        assert_eq!(outcome.verdict, Verdict::Undecided, "{line}");
        assert!(outcome.explanation.unwrap().contains("longer --duration"));
    }
}

#[test]
fn a_slow_election_among_moving_motes_is_waited_for() {
    let output = motenet(CHECKOUT.as_ref(), "run tests/results/data/ends-too-soon.toml --json");
    assert_eq!(output.json()["verdict"], "ok", "{output:?}");
    assert_eq!(output.json()["leaders"], serde_json::json!([5]));
}

#[test]
fn an_election_that_cannot_keep_up_with_moving_motes_is_violated() {
    let line = "grid:4x4 medium=sinr mobility=waypoint:1..2 reelect=10s seed=3";
    for duration in ["2min", "5min"] {
        let outcome = run(&format!("lcr {line} duration={duration}"));
        assert!(outcome.healing.unwrap().share_with_one_leader < 0.5);
        assert_eq!(outcome.violation.unwrap().property, "keeps up with the links");
        run_ok(&format!("lease {line} duration={duration}"));
    }
}

#[test]
fn a_leader_may_be_followed_over_a_link_that_only_fading_opens() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("links.csv");
    let line = |gain: i32| {
        let links = format!("from,to,gain\n1,2,-60\n2,1,-60\n2,3,{gain}\n3,2,{gain}\n");
        std::fs::write(&path, links).unwrap();
        format!("lease {} medium=sinr fading=2 duration=20min", path.display())
    };
    // The noise is at -98 dBm, and a link counts from 6 dB over that.
    let faint = run_ok(&line(-93));
    assert_eq!((faint.leaders, faint.components), (vec![3], 1));
    let absent = run_ok(&line(-120));
    assert_eq!((absent.leaders, absent.components), (vec![2, 3], 2));
}

#[test]
fn faint_links_raise_no_false_alarms() {
    for line in [
        // A gain for every link leaves the faint ones as they are.
        "lease random:3 seed=737814190 ids=1,3,2 range=15 set-gain=-150@600ms fading=3",
        // Motes that start cold send over them, which the message bound must allow for.
        "floodmax grid:4 seed=954859451 initiators=one cold=true power=-10 fading=2 shadowing=0",
        // They may make a tree less deep than the other links would.
        "bfs-tree random:3 seed=17 ids=1,3,2 range=15 cold=true fading=2",
    ] {
        assert_eq!(run(&format!("{line} medium=sinr")).violation, None, "{line}");
    }
    // A triangle with a link that chance has made one-way is no one-way ring.
    assert!(run("lease random:3 range=15 medium=sinr power=-15 variation=10 seed=4").links < 3);
}

#[test]
#[ignore = "needs ../shared"]
fn faint_links_hold_the_intel_lab_together() {
    let lab =
        concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/real-files/positions/intel-mote_locs.txt");
    for end in ["", "duration=1h"] {
        run_ok(&format!("lease {lab} range=10 medium=sinr power=-15 fading=2 {end}"));
    }
}

/// Elects itself after 90 seconds, and never signals that it has started.
#[state]
struct Tacit {
    id: Id,
}

#[component(is Election, provides(election: LeaderElection), uses(alarm: Alarm))]
impl Tacit {
    #[command(election)]
    fn init(&mut self, id: Id) {
        self.id = id;
    }

    #[command(election)]
    fn get(&mut self) -> Option<Id> {
        None
    }

    #[command(election)]
    fn get_status(&mut self) -> Status {
        Status::NotLeader
    }

    #[command(election)]
    fn elect(&mut self) -> Result<(), Error> {
        self.alarm().wake_by(90 * SECOND);
        Ok(())
    }

    #[event(alarm)]
    fn woke(&mut self) {
        if self.alarm().now() >= 90 * SECOND {
            self.election().elect_done(self.id, true);
        }
    }
}

fn run_own(app: App, line: &str) -> Outcome {
    simulation(Catalogue::default().add(app), line).run().unwrap()
}

#[test]
fn an_election_that_never_signals_its_start_is_timed_from_the_boot() {
    let app = App::election::<Tacit>("tacit", "", Claims::on(Shape::Graph));
    let outcome = run_own(app, "tacit line:1");
    assert_eq!((outcome.time_to_elect, outcome.timed_from_boot), (Some(90 * SECOND), true));
    assert!(!run("lcr ring:3").timed_from_boot);
}

#[test]
fn an_app_is_given_time_to_reach_its_end_unless_a_duration_is_set() {
    let verdict = |seconds: u64, settings: &str| {
        let blink = Catalogue::builtin().get("blink").unwrap().clone();
        let app = blink.in_the_end("it is late", move |network| {
            if network.now() >= seconds * SECOND { Ok(()) } else { Err("not yet".into()) }
        });
        run_own(app, &format!("blink line:2 {settings}")).verdict
    };
    assert_eq!(verdict(200, ""), Verdict::Ok);
    assert_eq!(verdict(200, "duration=100s"), Verdict::Violated);
    assert_eq!(verdict(86_400, ""), Verdict::Violated);
}
