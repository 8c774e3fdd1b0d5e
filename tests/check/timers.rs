//! Elections with timers, and small mutants: what the checker proves, no run may refute.

use std::cmp::Ordering;

use motenet::{App, Claims, Shape};
use motenet_components::elections::Way::Forward;
use motenet_components::elections::*;
use motenet_components::prelude::*;
use motenet_emulator::check::apps::{Options, Timing};
use motenet_emulator::hunt::{self, FaultKind, Hunt};
use motenet_emulator::{Simulation, Verdict, stream};
use rand::Rng;

use crate::common::checker::{checked, checked_both_ways, steps};
use crate::common::scenario;

#[message(kind = 20)]
pub enum Note {
    Election(Id),
    Alive,
    Coordinator(Id),
}

impl Protocol for Note {
    fn backlog(_motes: u32) -> u32 {
        3
    }
}

/// Garcia-Molina's bully: a mote leads if no larger one answers in time.
#[state]
pub struct Bully {
    due: Deadline,
    began: Micros,
}

#[component(
    is GraphAlgorithm<Note>,
    uses(me: Candidate, neighbours: Neighbours<Note>, alarm: Alarm, provision: Provision),
    parameters(
        /// In microseconds
        timeout: u32 = 5000,
        /// Which slip it makes
        flaw: u32 = 0,
    ),
)]
impl Bully {
    #[event(me)]
    fn start(&mut self) {
        self.neighbours().send_to_all(Note::Election(self.me().id()));
        self.began = self.alarm().now();
        self.wait();
    }

    #[event(neighbours)]
    fn receive(&mut self, port: Port, note: Note) {
        let (flaw, age) = (self.flaw(), self.alarm().now() - self.began);
        match note {
            Note::Election(_) if flaw == 1 && self.me().has_decided() => {}
            Note::Election(_) if flaw == 2 && age >= Micros::from(self.timeout()) / 2 => {}
            Note::Election(id) if id < self.me().id() => self.neighbours().send(port, Note::Alive),
            Note::Election(_) if flaw == 3 && self.due != Deadline::default() => self.wait(),
            Note::Election(_) if flaw == 4 => self.due = Deadline::default(),
            Note::Alive if flaw != 5 => self.due = Deadline::default(),
            Note::Coordinator(id) => self.me().learn(id),
            _ => {}
        }
    }

    #[event(alarm)]
    fn woke(&mut self) {
        let is_hasty = self.flaw() == 6 && self.due != Deadline::default();
        if self.alarm().now() < self.due.0 && !is_hasty {
            return self.alarm().wake_by(self.due.0);
        }
        self.due = Deadline::default();
        let id = self.me().id();
        self.me().learn(id);
        self.neighbours().send_to_all(Note::Coordinator(id));
    }

    fn wait(&mut self) {
        self.due = Deadline(self.alarm().now() + Micros::from(self.timeout()));
        self.alarm().wake_by(self.due.0);
    }
}

#[message(kind = 21)]
pub struct Token(Id);

impl Protocol for Token {
    const ONE_WAY: bool = true;

    fn backlog(_motes: u32) -> u32 {
        2
    }
}

/// LCR with a slip in one of its rules.
#[state]
pub struct Slipping {
    seen: Id,
}

#[component(
    is RingAlgorithm<Token>,
    uses(me: Candidate, ring: Ring<Token>, network: Network, provision: Provision),
    parameters(
        /// Which slip it makes
        flaw: u32 = 0,
    ),
)]
impl Slipping {
    #[event(me)]
    fn start(&mut self) {
        self.seen = 0;
        if self.flaw() != 1 || !self.network().starts_together() || self.me().id() != 3 {
            self.ring().send(Forward, Token(self.me().id()));
        }
    }

    #[event(ring)]
    fn receive(&mut self, _: Way, Token(id): Token) {
        let seen = std::mem::replace(&mut self.seen, id);
        match (id.cmp(&self.me().id()), self.flaw()) {
            (Ordering::Greater, 2) if id < seen => {}
            (Ordering::Greater, 3) if seen != 0 => {}
            (Ordering::Greater, 4) if id < seen => self.ring().win(),
            (Ordering::Less, 5) if id < seen => self.ring().send(Forward, Token(id)),
            (Ordering::Equal, 6) if seen == 0 => {}
            (Ordering::Greater, _) => self.ring().send(Forward, Token(id)),
            (Ordering::Equal, _) => self.ring().win(),
            (Ordering::Less, _) => {}
        }
    }
}

fn bully() -> App {
    App::election::<OnGraph<Bully, Note>>("bully", "", Claims::on(Shape::Complete))
}

#[test]
fn a_timeout_below_a_round_trip_is_refuted_with_the_default_delays() {
    let report = checked(&bully(), &scenario("bully complete:3 ids=all"), Options::default());
    assert_eq!((report.verdict, report.timing), (Verdict::Violated, Timing::Timed));
    assert!(report.is_shortest && steps(&report).len() == 2, "{:?}", steps(&report));
}

#[test]
fn the_bully_is_proved_exactly_if_its_timeout_exceeds_a_round_trip() {
    for (delay, timeout, holds) in [
        ("1ms..2ms", 4000, false),
        ("1ms..2ms", 5000, true),
        ("1ms..2ms", 4500, true),
        ("2ms", 4000, false),
        ("2ms", 5000, true),
        ("0..2ms", 5000, true),
    ] {
        let line = format!("bully complete:2 ids=all delay={delay} param=timeout={timeout}");
        let report = checked_both_ways(&bully(), &scenario(&line), Options::default());
        assert_eq!((report.verdict == Verdict::Ok, report.is_proof), (holds, holds), "{line}");
        assert!(report.assumptions[0].contains(delay.split("..").last().unwrap()));
    }
}

#[test]
fn a_deadline_between_the_steps_of_time_makes_it_no_proof() {
    let line = "bully complete:2 delay=1ms..2ms param=timeout=4001";
    let report = checked(&bully(), &scenario(line), Options::default());
    assert_eq!((report.verdict, report.is_proof), (Verdict::Ok, false));
    assert!(report.bounds[0].contains("between the steps of time"));
}

#[test]
fn where_the_checker_says_ok_no_run_or_hunt_finds_a_violation() {
    let slipping =
        App::election::<OnRing<Slipping, Token>>("lcr", "", Claims::on(Shape::OneWayRing));
    let (bully, random) = (bully(), &mut stream(1, "mutants"));
    let (mut passed, mut confirmed) = (0, 0);
    for number in 0..84 {
        let (flaw, motes) = (number / 2 % 7, random.random_range(2..=3));
        let (least, reorder) = (random.random_range(0..=2), random.random_ratio(1, 3));
        let delay = format!("{least}ms..{}ms", (least + random.random_range(0..=1)).max(1));
        let (app, network) = match number % 2 {
            0 => {
                let timeout = 1000 * random.random_range(2..=8);
                (&bully, format!("complete:{motes} param=flaw={flaw};timeout={timeout}"))
            }
            _ => (&slipping, format!("ring:{} param=flaw={flaw}", motes + 1)),
        };
        let line = format!("{} {network} delay={delay} reorder={reorder} seed={number}", app.name);
        let given = scenario(&line);
        let topology = given.load_topology().unwrap();
        let ids = Simulation::of(app, &given, topology).unwrap().layout().ids().to_vec();
        let given =
            motenet::Scenario { ids: Some(motenet_emulator::scenario::Ids::List(ids)), ..given };
        let is_ok = checked(app, &given, Options::default()).verdict == Verdict::Ok;

        // Its first scenario is the plain run. The others vary the delays and who starts.
        let within = [("loss", 0), ("drift", 0), ("boot", 0)];
        let given =
            within.iter().fold(given, |given, (key, value)| given.with(key, value).unwrap());
        // Motes that find their own neighbours run another program than was checked.
        let leave_out = vec!["cold".into(), "reelect".into()];
        let options =
            hunt::Options { faults: vec![FaultKind::None], leave_out, ..Default::default() };
        let hunted = Hunt::new(app, &given, options).unwrap().run(60).unwrap();
        assert!(!is_ok || hunted.failure.is_none(), "{line}: {:?}", hunted.violation());
        passed += u32::from(is_ok);
        confirmed += u32::from(hunted.failure.is_some());
    }
    assert!(passed >= 20 && confirmed >= 20, "{passed} passed, and {confirmed} were refuted twice");
}
