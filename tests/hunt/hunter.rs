//! What a hunt draws, what it counts as a failure.

use std::sync::{Arc, Mutex};

use motenet::components::prelude::*;
use motenet::{App, Claims, Shape, Simulation};
use motenet_emulator::hunt::{Failure, FaultKind, Hunt, Options};

use super::{assert_clean, builtin, hunt, run, scenario};

#[test]
fn an_assumption_that_the_user_breaks_gives_a_failure() {
    let failure = hunt(&builtin("peterson"), "topology=ring:9 reorder=true", 500).failure.unwrap();
    assert_eq!(failure.broken_assumptions, ["links are first in, first out (FIFO)"]);
    assert!(failure.motes <= 4 && failure.scenario.reorders());
    assert!(failure.scenario.topology.unwrap().starts_with("ring:"));

    let options = Options { faults: vec![FaultKind::Crash], ..Options::default() };
    let report = Hunt::new(&builtin("lcr"), &scenario(""), options).unwrap().run(100).unwrap();
    assert!(report.failure.unwrap().violation.text.contains("--reelect"));
}

#[test]
fn an_assumption_that_the_settings_break_excuses_nothing() {
    for (name, settings, runs) in [
        ("timeslice", "topology=ring round=1ms medium=links", 200),
        ("optfloodmax", "topology=grid round=3ms medium=disk", 200),
    ] {
        let failure = hunt(&builtin(name), settings, runs).failure.expect(name);
        assert_eq!(failure.broken_assumptions, ["every message arrives within its round"]);
    }
}

/// Reports a broken assumption once in `--bound` boots, and lights its red LED then.
#[state]
pub struct Doubter;

#[component(uses(boot: Boot, provision: Provision, random: Random, probe: Probe, leds: Leds))]
impl Doubter {
    #[event(boot)]
    fn booted(&mut self) {
        let odds = self.provision().size_bound();
        if self.random().below(odds) == 0 {
            self.probe().assumption_broken("all goes well");
            self.leds().set(Led::Red, true);
        }
    }
}

configuration! {
    pub struct DoubterC is Board { app: Doubter }
    app.boot -> self.boot;
    app.provision -> self.provision;
    app.random -> self.random;
    app.probe -> self.probe;
    app.leds -> self.leds;
}

#[test]
fn only_a_rare_broken_assumption_excuses_a_violation() {
    let app = App::new::<DoubterC>("doubter", "").in_the_end("luck", |network| {
        if network.leds(0)[0] { Err("it ran out".into()) } else { Ok(()) }
    });
    let hunt = |odds: u32, strict| {
        let options = Options { faults: vec![FaultKind::None], strict, ..Options::default() };
        let given = scenario(&format!("topology=line:1 bound={odds} medium=links"));
        Hunt::new(&app, &given, options).unwrap().run(20_000).unwrap()
    };
    let (always, often) = (hunt(1, false), hunt(1000, false));
    assert!(always.failure.is_some() && always.runs == 1);
    assert!(often.failure.is_some() && often.apart.violated == 2, "{often:?}");
    let strict = hunt(1000, true);
    assert!(strict.failure.is_some() && strict.runs < often.runs);
}

#[test]
fn some_networks_are_crowded_and_some_are_large() {
    let shapes = seen("medium=links", 1000, |network| {
        (network.layout().ids().len(), network.layout().graph().max_degree())
    });
    let rare: Vec<_> = shapes.into_iter().filter(|&(motes, _)| motes > 12).collect();
    assert!(
        matches!(rare[..], [(crowd @ 20..=60, degree), (50..=200, _)] if degree == crowd - 1),
        "{rare:?}"
    );
}

#[test]
fn an_election_for_complete_graphs_gets_no_others() {
    let app = builtin("echo").electing(Claims::on(Shape::Complete));
    assert_clean(&hunt(&app, "medium=links", 50));
}

/// What `look` sees at the end of each run of a hunt.
fn seen<T: Send + 'static>(settings: &str, runs: u64, look: fn(&Simulation) -> T) -> Vec<T> {
    let all = Arc::new(Mutex::new(Vec::new()));
    let shared = all.clone();
    let app = builtin("blink").in_the_end("looks", move |network| {
        shared.lock().unwrap().push(look(network));
        Ok(())
    });
    assert_clean(&hunt(&app, &format!("{settings} duration=2s"), runs));
    std::mem::take(&mut all.lock().unwrap())
}

#[test]
fn what_is_given_stays_and_the_rest_varies() {
    let shape = |network: &Simulation| {
        let layout = network.layout();
        (layout.ids().to_vec(), layout.graph().max_degree())
    };
    let any = seen("", 300, shape);
    assert!((2..=12).all(|motes| any.iter().any(|(ids, _)| ids.len() == motes)));
    assert!(any.iter().any(|&(_, degree)| degree > 6));

    let rings = seen("topology=ring", 300, shape);
    assert!(rings.iter().all(|&(_, degree)| degree <= 2));
    assert!(rings.iter().any(|(ids, _)| ids.len() != rings[0].0.len()));

    let stars = seen("topology=star:5", 300, shape);
    assert!(stars.iter().all(|&(_, degree)| degree == 4));
    assert!((1..=5).all(|id| stars.iter().any(|(ids, _)| ids[0] == id)));

    assert!(seen("topology=line ids=7,3,9", 300, shape).iter().all(|(ids, _)| *ids == [7, 3, 9]));
}

#[test]
fn invariants_see_the_true_components() {
    let settings = "topology=line:6 crash=2@1s link-down=4-5@1s;5-6@1s+1s ids=ascending";
    let app =
        builtin("blink").in_the_end("whole", |network| Err(format!("{:?}", network.components())));
    // Without a duration the app is waited for after its 60 s: for ten periods of 30 s and 300 hops
    // of 10 ms. The first look after that comes at 60 s + 270 s + 270 s / 8.
    for (duration, end) in [("duration=60s", "60s"), ("", "363.75s")] {
        let outcome = run(&app, &scenario(&format!("{settings} {duration}"))).unwrap();
        let expected = format!("at {end}: `whole` fails: [[0], [2, 3], [4, 5]]");
        assert_eq!(outcome.violation.unwrap().text, expected);
    }
}

#[test]
fn each_run_has_its_own_memory_of_an_invariant() {
    let mut last = 0;
    let app = builtin("blink").always("time goes on", move |network| {
        let before = std::mem::replace(&mut last, network.now());
        if before <= last { Ok(()) } else { Err("it went back".into()) }
    });
    assert_clean(&hunt(&app, "duration=2s", 5));
}

#[test]
fn churn_and_leader_are_spelled_out_in_a_shrunk_scenario() {
    for faults in ["churn=20s/10min duration=60s churn-until=61s", "crash=leader@7.654s"] {
        let app = builtin("echo").in_the_end("all are up", |network| {
            let is_whole = network.components().concat().len() == network.layout().ids().len();
            if is_whole { Ok(()) } else { Err("one is down".into()) }
        });
        let report = hunt(&app, &format!("topology=random:30 reelect=10s {faults}"), 1);
        let failure = report.failure.unwrap();
        assert_eq!((failure.motes, failure.scenario.churn), (1, None));
        assert!(failure.scenario.crash[0].to_string().starts_with("1@"));
    }
}

#[test]
fn settings_that_no_scenario_can_run_with_are_an_error() {
    for (settings, reason) in [
        ("crash=99@1s", "there is no mote `99`"),
        ("medium=links noise=-90", "--medium sinr"),
        ("topology=ring:3 ids=1,2", "2 ids for 3 motes"),
        ("topology=rnig", "ring:64"),
    ] {
        let app = builtin("lcr");
        let hunt = Hunt::new(&app, &scenario(settings), Options::default());
        let error = hunt.and_then(|hunt| hunt.run(u64::MAX)).unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
    }
}

#[test]
fn moving_motes_and_sleeping_radios_can_be_hunted() {
    for settings in ["mobility=waypoint:1..2", "mac=lpl"] {
        let report = hunt(&builtin("lease"), &format!("reelect=10s {settings}"), 12);
        assert_clean(&report);
        assert_eq!(report.runs, 12, "{settings}");
    }
}

#[test]
fn a_failure_that_needs_movement_keeps_it_and_loses_the_rest() {
    let app = builtin("lease").in_the_end("no link is new", |network| {
        let before = network.layout().graph().components().count;
        if network.components().len() >= before { Ok(()) } else { Err("two parts met".into()) }
    });
    let options = Options { faults: vec![FaultKind::None], ..Options::default() };
    let given = scenario("topology=random range=6 medium=disk");
    let failure = Hunt::new(&app, &given, options).unwrap().run(2000).unwrap().failure.unwrap();
    let keys: Vec<_> = failure.scenario.entries().into_iter().map(|(key, _)| key).collect();
    assert_eq!(keys, ["app", "topology", "seed", "ids", "range", "mobility", "medium"]);
    assert!(failure.motes <= 3, "{}", failure.to_toml());
    assert_eq!(run(&app, &failure.scenario).unwrap().violation, Some(failure.violation));
}

#[test]
fn whatever_is_drawn_shrinks_away_if_the_failure_does_not_need_it() {
    // It fails in any scenario that the hunt may not go past.
    let app = builtin("collect").always("nothing runs", |_| Err("something does".into()));
    for wanted in ["mobility", "fading", "wake", "battery", "param", "neighbours", "path-loss"] {
        let lacks_it =
            |failure: &Failure| failure.scenario.entries().iter().all(|(key, _)| key != wanted);
        let hunt = Hunt::new(&app, &scenario("duration=2s"), Options::default()).unwrap();
        let failure = hunt.run_past(3000, lacks_it).unwrap().failure.expect(wanted);
        let keys: Vec<_> = failure.scenario.entries().into_iter().map(|(key, _)| key).collect();
        assert_eq!(keys, ["app", "topology", "seed", "ids", "duration"], "{wanted}");
        assert_eq!(failure.motes, 1, "{wanted}");
    }
}

#[test]
fn a_failure_that_is_found_in_time_is_kept_as_far_as_it_was_shrunk() {
    let app = builtin("blink").in_the_end("there are no motes", |network| {
        // The first step of shrinking outlasts the limit.
        if network.layout().ids().len() < 16 {
            std::thread::sleep(std::time::Duration::from_secs(2));
        }
        Err("there are some".into())
    });
    let options = Options { time_limit: "2s".parse().ok(), ..Options::default() };
    let given = scenario("topology=line:16 duration=1s");
    let report = Hunt::new(&app, &given, options).unwrap().run(1).unwrap();
    assert!(report.timed_out);
    assert_eq!(report.failure.unwrap().motes, 8);
}
