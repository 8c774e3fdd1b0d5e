//! Losses, duplicates and crashes, under the code that is flashed.

use std::num::NonZeroUsize;

use motenet::{App, Catalogue, Claims, Shape, Simulation};
use motenet_components::prelude::*;
use motenet_emulator::Verdict;
use motenet_emulator::check::apps::{Options, Reboot};

use crate::common::checker::{allowing, checked, checked_both_ways};
use crate::common::scenario;

/// How many messages a mote sends in each life.
const MESSAGES: u32 = 2;

#[message(kind = 1)]
pub struct Numbered {
    life: u32,
    number: u32,
}

/// Sends numbered messages over its link at each boot, and keeps those that it gets.
#[state]
pub struct Counter {
    life: u32,
    received: Vec<Numbered>,
    /// The last life of its neighbour from which it has had the last message. A crash spares it.
    complete: u32,
}

#[component(uses(boot: Boot, link: Link, store: Store))]
impl Counter {
    #[event(boot)]
    fn booted(&mut self) {
        self.life = self.store().load(0).unwrap_or(0) + 1;
        self.store().save(0, self.life).unwrap();
        self.complete = self.store().load(1).unwrap_or(0);
        self.link().reserve(MESSAGES, 0);
        for number in 1..=MESSAGES {
            self.link().send(0, Numbered { life: self.life, number }.to_packet());
        }
    }

    #[event(link)]
    fn receive(&mut self, _: Port, bytes: &[u8]) {
        let message = Numbered::from_bytes(bytes).unwrap();
        self.received.push(message);
        if message.number == MESSAGES {
            self.complete = message.life;
            self.store().save(1, message.life).unwrap();
        }
    }
}

configuration! {
    pub struct CounterC is Board { app: Counter }
    app.boot -> self.boot;
    app.link -> self.link;
    app.store -> self.store;
}

fn counter() -> App {
    fn of(network: &Simulation, mote: u32) -> &Counter {
        &network.state::<CounterC>(mote).unwrap().app
    }
    App::new::<CounterC>("counter", "")
        .always("exactly once and in order", |network| {
            let Counter { life, received, .. } = of(network, network.last_to_run());
            let is_right = match received[..] {
                [] => true,
                // One that has rebooted comes in wherever its neighbour has got to.
                [first] => first.number == 1 || *life > 1,
                [.., last, next] if last.life == next.life => next.number == last.number + 1,
                [.., last, next] => next.life > last.life && next.number == 1,
            };
            if is_right { Ok(()) } else { Err(format!("it got {received:?}")) }
        })
        .in_the_end("all arrives", |network| {
            let is_whole = (0..2).all(|mote| network.is_up(mote));
            let lacks = (0..2)
                .find(|&mote| is_whole && of(network, mote).complete != of(network, 1 - mote).life);
            lacks.map_or(Ok(()), |mote| Err(format!("mote number {mote} lacks a message")))
        })
}

#[test]
fn the_reliable_link_delivers_exactly_once_and_in_order() {
    let app = counter();
    for (settings, faults) in [
        ("delay=1ms", [2, 1, 0]),
        ("delay=1ms", [1, 1, 1]),
        ("delay=1ms..2ms reorder=true", [1, 1, 0]),
    ] {
        let given = scenario(&format!("counter line:2 duration=6s {settings}"));
        let report = checked(&app, &given, allowing(faults, Reboot::AtOnce));
        assert_eq!(report.verdict, Verdict::Ok, "{settings} {faults:?}: {:?}", report.failure);
        assert!(report.states > 1000, "{}", report.states);
    }
}

#[test]
fn the_same_invariants_catch_links_that_reorder() {
    let report = checked(&counter(), &scenario("counter line:2 reorder=true"), Options::default());
    assert_eq!(report.failure.unwrap().violation.property, "exactly once and in order");
}

#[test]
fn elections_that_heal_return_to_one_leader_after_a_crash_at_any_point() {
    let catalogue = Catalogue::builtin();
    for (line, reboot) in [
        ("lease line:2 reelect=2s", Reboot::AtOnce),
        ("lease complete:3 reelect=2s", Reboot::Never),
        ("echo line:2 reelect=2s", Reboot::AtOnce),
        ("echo line:3 reelect=2s", Reboot::Never),
    ] {
        let given = scenario(&format!("{line} delay=1ms duration=12s"));
        let app = catalogue.get(given.app.as_ref().unwrap()).unwrap();
        let report =
            checked(app, &given, Options { rounds: Some(0), ..allowing([0, 0, 1], reboot) });
        assert_eq!(report.verdict, Verdict::Ok, "{line}: {:?}", report.failure);
        assert!(!report.is_proof && report.bounds[0].contains("end at 12s"), "{:?}", report.bounds);
    }
}

#[test]
fn a_run_that_ends_before_the_crash_is_noticed_has_no_leader() {
    let given = scenario("lease line:2 reelect=30s delay=1ms duration=9s");
    let options = Options { rounds: Some(0), ..allowing([0, 0, 1], Reboot::Never) };
    let report = checked_both_ways(Catalogue::builtin().get("lease").unwrap(), &given, options);
    assert!(report.violation().unwrap().contains("no such mote"), "{:?}", report.violation());
}

#[test]
fn a_slow_recovery_is_waited_for_as_in_a_run() {
    // A mote that loses both neighbours at once fears that it is deaf, and asks for over a minute.
    let line = "lease line:3 ids=ascending delay=1ms";
    let run = crate::common::run_ok(&format!("{line} crash=1@1100ms;3@1100ms"));
    assert!(run.time_to_elect > Some(65_000_000), "{run:?}");
    let options = Options { rounds: Some(0), ..allowing([0, 0, 2], Reboot::Never) };
    let report = checked(Catalogue::builtin().get("lease").unwrap(), &scenario(line), options);
    assert_eq!(report.verdict, Verdict::Ok, "{:?}", report.violation());
}

/// Follows mote 2 for good, and keeps its alarm going.
#[state]
pub struct Loyal {}

#[component(uses(boot: Boot, provision: Provision, alarm: Alarm, probe: Probe))]
impl Loyal {
    #[event(boot)]
    fn booted(&mut self) {
        let is_leader = self.provision().id() == 2;
        self.probe().believes(Some(Belief { leader: 2, is_leader }));
        self.alarm().wake_by(1_000_000);
    }

    #[event(alarm)]
    fn woke(&mut self) {
        let now = self.alarm().now();
        self.alarm().wake_by(now + 1_000_000);
    }
}

configuration! {
    pub struct LoyalC is Board { app: Loyal }
    app.boot -> self.boot;
    app.provision -> self.provision;
    app.alarm -> self.alarm;
    app.probe -> self.probe;
}

#[test]
fn a_recovery_that_never_comes_is_a_violation() {
    let app = App::new::<LoyalC>("loyal", "")
        .electing(Claims { heals: true, ..Claims::on(Shape::Graph) });
    let given = scenario("loyal line:2 ids=ascending delay=1ms");
    let report = checked_both_ways(&app, &given, allowing([0, 0, 1], Reboot::Never));
    assert!(report.violation().unwrap().contains("no such mote"), "{:?}", report.violation());
}

#[test]
fn reductions_change_no_result_under_faults() {
    let catalogue = Catalogue::builtin();
    for (line, faults, reboot, verdict) in [
        ("lcr ring:2 delay=1ms", [1, 0, 0], Reboot::Any, Verdict::Ok),
        ("echo line:2 delay=1ms", [1, 1, 0], Reboot::Any, Verdict::Ok),
        ("lcr ring:1", [0, 0, 2], Reboot::Any, Verdict::Ok),
        ("floodmax line:3", [0, 0, 1], Reboot::Never, Verdict::Violated),
        ("hs ring:3", [0, 0, 1], Reboot::AtOnce, Verdict::Violated),
        ("timeslice ring:3", [0, 0, 1], Reboot::Any, Verdict::Violated),
        ("lease line:2 reelect=1s delay=1ms duration=6s", [1, 0, 0], Reboot::Any, Verdict::Ok),
    ] {
        let given = scenario(line);
        let app = catalogue.get(given.app.as_ref().unwrap()).unwrap();
        assert_eq!(
            checked_both_ways(app, &given, allowing(faults, reboot)).verdict,
            verdict,
            "{line}"
        );
    }
}

#[test]
fn the_report_is_the_same_on_any_number_of_threads() {
    let catalogue = Catalogue::builtin();
    for line in [
        "hs ring:5",
        "peterson ring:5 reorder=true ids=all",
        "echo complete:4 ids=2,4,1,3 delay=1ms",
    ] {
        let given = scenario(line);
        let app = catalogue.get(given.app.as_ref().unwrap()).unwrap();
        let [one, several] = [1, 3].map(|threads| {
            let options = Options {
                threads: NonZeroUsize::new(threads),
                memory: 16 << 20,
                ..Options::default()
            };
            checked(app, &given, options)
        });
        assert_eq!(one, several, "{line}");
    }
}

#[test]
fn a_search_to_a_depth_is_no_proof_and_finds_all_within_it() {
    let (catalogue, given) =
        (Catalogue::builtin(), scenario("lelann ring:3 reorder=true ids=ascending"));
    let to = |depth| {
        let report = checked(
            catalogue.get("lelann").unwrap(),
            &given,
            Options { depth: Some(depth), ..Options::default() },
        );
        (report.verdict, report.is_proof)
    };
    assert_eq!([to(3), to(4)], [(Verdict::Ok, false), (Verdict::Violated, false)]);
}

#[test]
fn a_sample_is_followed_to_the_end_and_says_so() {
    let catalogue = Catalogue::builtin();
    let sampled = |line: &str, threads| {
        let options = Options {
            max_states: Some(30_000),
            threads: NonZeroUsize::new(threads),
            ..Options::default()
        };
        let given = scenario(line);
        checked(catalogue.get(given.app.as_ref().unwrap()).unwrap(), &given, options)
    };
    let report = sampled("lease line:3 duration=10s", 1);
    assert_eq!((report.verdict, report.is_proof), (Verdict::Ok, false));
    for bound in ["after 30000 states (--max-states)", "executions end at 10s"] {
        assert!(report.bounds.iter().any(|it| it.starts_with(bound)), "{:?}", report.bounds);
    }
    assert_eq!(report, sampled("lease line:3 duration=10s", 3));

    // With too small a diameter the far end never hears the largest id, which shows only in the last round.
    let given = scenario("floodmax line:6 ids=ascending diameter=4 delay=1ms..3ms");
    let options = Options { max_states: Some(1), ..Options::default() };
    assert_eq!(
        checked(catalogue.get("floodmax").unwrap(), &given, options).verdict,
        Verdict::Violated
    );

    // A limit that leaves nothing out leaves the proof.
    let options = Options { max_states: Some(1), ..Options::default() };
    assert!(checked(catalogue.get("lcr").unwrap(), &scenario("lcr ring:3"), options).is_proof);
}
