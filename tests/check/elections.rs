//! Elections, against tabulated extremes, the engine, the unreduced search and planted faults.

use std::hash::{DefaultHasher, Hash, Hasher};

use motenet_components::elections::{
    Candidate, Election, GraphAlgorithm, Neighbours, OnGraph, Protocol,
};
use motenet_components::prelude::*;
use motenet_emulator::catalogue::{Claims, Shape, Winner};
use motenet_emulator::check::apps::{Faults, Options, Timing};
use motenet_emulator::{Catalogue, Scenario, Verdict};
use serde_json::Value;

use super::{motenet, table};
use crate::common::checker::{self, extremes, steps};
use crate::common::{scenario, suited};

fn checked(catalogue: &Catalogue, scenario: &Scenario, options: Options) -> checker::Report {
    checker::checked(catalogue.get(scenario.app.as_ref().unwrap()).unwrap(), scenario, options)
}

fn checked_both_ways(
    catalogue: &Catalogue,
    scenario: &Scenario,
    options: Options,
) -> checker::Report {
    checker::checked_both_ways(
        catalogue.get(scenario.app.as_ref().unwrap()).unwrap(),
        scenario,
        options,
    )
}

fn all_ids(name: &str, topology: &str) -> Scenario {
    scenario(&format!("{name} {topology} ids=all"))
}

#[test]
fn the_least_and_most_messages_are_the_tabulated_ones() {
    let (catalogue, mut rows) = (Catalogue::builtin(), 0);
    for row in table("election-extremes.csv") {
        let (name, motes) = (&*row["algorithm"], row["n"].parse::<u64>().unwrap());
        if motes > if matches!(name, "lcr" | "peterson") { 7 } else { 4 } {
            continue;
        }
        let scenario = all_ids(name, &format!("ring:{motes}"));
        let report = checked(&catalogue, &scenario, Options::default());
        let expected = (row["best"].parse().unwrap(), row["worst"].parse().unwrap());
        assert_eq!(
            (extremes(&report)[0], report.id_orders),
            (Some(expected), (1..motes).product()),
            "{row:?}"
        );
        let worst =
            motenet_emulator::scenario::Ids::List(report.figures.messages.unwrap().most_ids);
        let run = motenet_emulator::run(&catalogue, &scenario.with("ids", worst).unwrap()).unwrap();
        assert_eq!(run.messages.election, u64::from(expected.1));
        rows += 1;
    }
    assert_eq!(rows, 18);
}

#[test]
fn every_election_is_proved_with_and_without_reduction() {
    let catalogue = Catalogue::builtin();
    for app in catalogue.elections().filter(|app| !app.claims.unwrap().heals) {
        for network in
            ["ring:1 ids=all", "ring:2 ids=all", "ring:3 ids=all", &suited(app, "line:3")]
        {
            let options = Options { rounds: Some(1), ..Options::default() };
            let report = checker::checked_both_ways(
                app,
                &scenario(&format!("{} {network}", app.name)),
                options,
            );
            assert_eq!(
                report.verdict,
                Verdict::Ok,
                "{} {network}: {:?}",
                app.name,
                report.violation()
            );
            assert!(
                report.is_proof || !app.claims.unwrap().ids,
                "{}: {:?}",
                app.name,
                report.bounds
            );
            assert!(
                report.timing == Timing::Asynchronous || app.claims.unwrap().rounds,
                "{}",
                app.name
            );
        }
    }
}

#[test]
fn reordering_breaks_only_elections_that_assume_fifo() {
    let catalogue = Catalogue::builtin();
    let verdict = |name, topology| {
        let scenario = all_ids(name, topology).with("reorder", true).unwrap();
        let report = checked_both_ways(&catalogue, &scenario, Options::default());
        (report.verdict, report.broken_assumptions.len())
    };
    for name in ["lcr", "itai-rodeh", "floodmax", "echo", "timeslice", "optfloodmax"] {
        assert_eq!(verdict(name, "ring:3"), (Verdict::Ok, 0), "{name}");
    }
    assert_eq!(verdict("hs", "ring:2"), (Verdict::Ok, 0));
    for name in ["peterson", "lelann"] {
        assert_eq!(verdict(name, "ring:3"), (Verdict::Violated, 1), "{name}");
    }
}

#[test]
fn every_run_of_the_engine_lies_between_the_extremes() {
    let catalogue = Catalogue::builtin();
    for (name, topology) in
        [("echo", "ring:4"), ("echo", "star:4"), ("ghs", "grid:2x2"), ("optfloodmax", "line:4")]
    {
        let scenario = Scenario::new(name, topology).with("ids", "2,4,1,3").unwrap();
        let (least, most) =
            extremes(&checked(&catalogue, &scenario, Options::default()))[0].unwrap();
        for seed in 0..50 {
            let run =
                motenet_emulator::run(&catalogue, &scenario.clone().with("seed", seed).unwrap());
            assert!(
                (least..=most).contains(&(run.unwrap().messages.election as u32)),
                "{name} {seed}"
            );
        }
    }
}

#[test]
fn itai_rodeh_is_checked_up_to_the_stated_round() {
    let (catalogue, scenario) = (Catalogue::builtin(), Scenario::new("itai-rodeh", "ring:2"));
    // A round costs 4 messages if the two motes tie, and otherwise 3.
    for rounds in 1..4 {
        let report = checked_both_ways(
            &catalogue,
            &scenario,
            Options { rounds: Some(rounds), ..Options::default() },
        );
        assert_eq!((report.is_proof, extremes(&report)[0]), (false, Some((3, 4 * rounds - 1))));
    }
    assert_eq!(
        checked(&catalogue, &scenario, Options { rounds: Some(0), ..Options::default() }).verdict,
        Verdict::Undecided
    );
}

#[test]
fn a_diameter_that_is_too_small_is_refuted() {
    let scenario = all_ids("floodmax", "line:4").with("diameter", 2).unwrap();
    let report = checked_both_ways(&Catalogue::builtin(), &scenario, Options::default());
    assert_eq!((report.verdict, report.broken_assumptions.len()), (Verdict::Violated, 1));
}

#[message(kind = 1)]
pub struct Note(u32);

impl Protocol for Note {
    fn backlog(_motes: u32) -> u32 {
        8
    }
}

/// A user's election in which all know that id 1 leads, and then do what `FAULT` says.
#[state]
struct Faulty<const FAULT: char> {
    mood: u32,
}

#[component(is GraphAlgorithm<Note>, uses(me: Candidate, neighbours: Neighbours<Note>, network: Network))]
impl<const FAULT: char> Faulty<FAULT> {
    #[event(me)]
    fn start(&mut self) {
        match FAULT {
            'l' => self.me().learn(self.me().id()),
            'w' => self.me().learn(9),
            't' if self.me().id() == 2 => {}
            _ => self.me().learn(1),
        }
        for port in 0..self.network().ports() {
            if FAULT != 's' && (FAULT != 'r' || !self.scrambled(port.into()).is_multiple_of(5)) {
                self.neighbours().send(port, Note(2));
            }
        }
    }

    #[event(neighbours)]
    fn receive(&mut self, port: Port, Note(left): Note) {
        match FAULT {
            'c' => self.neighbours().send(port, Note(left)),
            'p' => assert!(self.mood == 0 || port != 0, "out of order"),
            // Chatter that depends on the order of arrivals, and on the id as its seed.
            'r' => {
                self.mood = self.scrambled(left + 4 * u32::from(port)) % 3;
                let port = self.scrambled(left) % (u32::from(self.network().ports()) + 1);
                if left > 0 && port > 0 {
                    self.neighbours().send(port as Port - 1, Note(left - 1));
                }
                return;
            }
            _ => {}
        }
        self.mood = 1;
    }

    fn scrambled(&mut self, input: u32) -> u32 {
        let mut hasher = DefaultHasher::new();
        (self.me().id(), self.mood, input).hash(&mut hasher);
        hasher.finish() as u32
    }
}

/// LCR in which a sleeper only relays, so the largest id wins only if its mote starts.
#[state]
struct Relaying {
    id: Id,
    started: bool,
}

#[component(is Election, provides(election: LeaderElection), uses(link: Link, probe: Probe))]
impl Relaying {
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
        if std::mem::replace(&mut self.started, true) {
            return Err(Error::Busy);
        }
        self.pass_on(false, self.id);
        Ok(())
    }

    #[event(link)]
    fn receive(&mut self, _: Port, bytes: &[u8]) {
        let (has_won, id) = (bytes[0] == 1, Id::from(bytes[1]));
        if !std::mem::replace(&mut self.started, true) {
            self.election().started();
            self.id = 0;
        }
        if has_won != (id == self.id) {
            self.election().elect_done(id, id == self.id);
            self.pass_on(true, id);
        } else if id > self.id {
            self.pass_on(false, id);
        }
    }

    fn pass_on(&mut self, has_won: bool, id: Id) {
        self.probe().sent(if has_won { Traffic::Announcement } else { Traffic::Election });
        self.link().send(0, Packet::new(&[has_won.into(), id as u8]).unwrap());
    }
}

const ANY_WINNER: Claims = Claims { winner: Winner::Any, ..Claims::on(Shape::Graph) };

fn with_faulty<const FAULT: char>() -> Catalogue {
    let mut catalogue = Catalogue::default();
    catalogue.add_election::<OnGraph<Faulty<FAULT>, Note>>("mine", "", ANY_WINNER);
    catalogue
}

#[test]
fn each_kind_of_fault_in_a_users_election_is_found_in_few_steps() {
    let cases = [
        (with_faulty::<'l'>(), "one leader: motes", 2),
        (with_faulty::<'w'>(), "is connected to no such mote", 1),
        (with_faulty::<'t'>(), "mote 2 has no result", 7),
        (with_faulty::<'s'>(), "has no result", 1),
        (with_faulty::<'c'>(), "can repeat for ever", 5),
        (with_faulty::<'p'>(), "out of order", 4),
    ];
    for (catalogue, violation, most) in cases {
        let report =
            checked_both_ways(&catalogue, &Scenario::new("mine", "ring:3"), Options::default());
        let found = report.violation().expect(violation);
        assert!(
            found.contains(violation) && steps(&report).len() <= most,
            "{found}: {:?}",
            steps(&report)
        );
    }
}

#[test]
fn more_messages_than_claimed_are_a_violation() {
    let lcr = Catalogue::builtin().get("lcr").unwrap().clone();
    let stingy = lcr.clone().electing(Claims { bound: Some(|_| 9), ..lcr.claims.unwrap() });
    let report = checker::checked_both_ways(&stingy, &all_ids("lcr", "ring:4"), Options::default());
    assert!(report.violation().unwrap().contains("10 election messages are more than 9"));
}

#[test]
fn one_crash_breaks_a_single_election_in_two_steps() {
    let options =
        Options { faults: Faults { crashes: 1, ..Faults::default() }, ..Options::default() };
    let report =
        checked_both_ways(&Catalogue::builtin(), &scenario("lcr ring:3 ids=ascending"), options);
    assert_eq!(steps(&report), ["1 starts", "2 crashes"]);
    assert!(report.is_shortest && report.broken_assumptions == ["no mote or link fails"]);
}

#[test]
fn starts_do_not_come_first_where_it_matters_who_starts() {
    let mut catalogue = Catalogue::default();
    catalogue.add_election::<Relaying>("any", "", ANY_WINNER);
    catalogue.add_election::<Relaying>("largest", "", Claims::on(Shape::OneWayRing));
    let report = checked_both_ways(&catalogue, &all_ids("any", "ring:4"), Options::default());
    // One initiator's id goes round alone; all of them, descending, cost 1 + 2 + 3 + 4.
    assert_eq!(extremes(&report)[0], Some((4, 10)));
    let report = checked_both_ways(&catalogue, &all_ids("largest", "ring:4"), Options::default());
    assert!(report.violation().unwrap().starts_with("winner"));
}

#[test]
fn the_reduction_keeps_the_verdict_and_the_extremes_of_random_protocols() {
    let (catalogue, mut verdicts, mut spreads) = (with_faulty::<'r'>(), Vec::new(), 0);
    for seed in 1..=60 {
        let scenario = Scenario::new("mine", ["line:3", "ring:3"][usize::from(seed % 6 == 0)]);
        let scenario = scenario.with("ids", format!("{},1,{}", 2 * seed, 2 * seed + 1)).unwrap();
        let report = checked_both_ways(
            &catalogue,
            &scenario.with("reorder", seed % 6 == 1).unwrap(),
            Options::default(),
        );
        spreads += extremes(&report)[0].iter().filter(|(least, most)| least < most).count();
        verdicts.push(report.verdict);
    }
    assert!(spreads > 5 && verdicts.contains(&Verdict::Violated), "{spreads}");
}

#[test]
fn too_little_memory_never_gives_a_wrong_verdict() {
    let catalogue = Catalogue::builtin();
    for (name, right) in [("lcr", Verdict::Ok), ("peterson", Verdict::Violated)] {
        let scenario = all_ids(name, "ring:3").with("reorder", true).unwrap();
        let limits =
            (0..40).map(|step| Options { memory: step * step * 400, ..Options::default() });
        let mut verdicts: Vec<_> =
            limits.map(|options| checked(&catalogue, &scenario, options).verdict).collect();
        verdicts.dedup();
        assert_eq!(verdicts, [Verdict::Undecided, right]);
    }
}

#[test]
fn the_command_proves_refutes_replays_and_gives_up() {
    let folder = tempfile::tempdir().unwrap();
    let run = |command: &str| motenet(folder.path(), command);
    let (status, out, _) = run("check lcr ring:5 --ids all");
    assert!(
        status == 0 && out.contains("least 9 (ids 1,2,3,4,5), most 15 (ids 1,5,4,3,2)"),
        "{out}"
    );

    let (status, out, errors) = run("check peterson ring:3 --ids all --reorder");
    assert!(status == 1 && out.contains("starts") && out.contains("FIFO"), "{out}");
    assert!(errors.contains("motenet run counterexample.toml"));
    let (status, replayed, _) = run("run counterexample.toml --html page.html");
    assert_eq!((status, replayed.lines().last()), (1, out.lines().last()));
    assert!(std::fs::read_to_string(folder.path().join("page.html")).unwrap().contains("Value("));

    let (status, out, _) = run("check hs ring:12 --memory 1MiB --json");
    assert_eq!(
        (status, &serde_json::from_str::<Value>(&out).unwrap()["verdict"]),
        (3, &"undecided".into())
    );

    let sample = include_str!("data/counterexample-format-1.toml");
    let edits = [
        ("", "", 1, "3 should win"),
        ("reorder = true", "reorder = false", 2, "cannot happen"),
        ("counterexample_format = 1", "counterexample_format = 2", 2, "format 2"),
        ("steps", "stops", 2, "sample.toml:12: unknown field `stops`"),
        ("\"lelann\"", "\"blink\"", 2, "cannot happen"),
    ];
    for (old, new, expected, text) in edits {
        std::fs::write(folder.path().join("sample.toml"), sample.replace(old, new)).unwrap();
        let (status, out, errors) = run("run sample.toml");
        assert!(
            status == expected && (out.clone() + &errors).contains(text),
            "{new}: {out}{errors}"
        );
    }
    let refusals = [
        ("check lrc ring:3", "did you mean `lcr`?"),
        ("check lcr ring:3 --loss 0.1", "--losses 1"),
        ("check lcr ring:3 --medium sinr", "`motenet hunt`"),
        ("check lcr ring:3 --crashes 999", "0 to 254"),
        ("run lcr ring:3 --ids all", "for `check`"),
        ("check lcr ring:3 --daemon central", "for rule sets"),
        ("check k-state ring:3 --reorder", "takes no --reorder"),
        ("check k-state ring:3 --crashes 1", "for apps"),
        ("check lcr ring:20 --ids all", "at most 13 motes"),
        ("check lcr ring:3 --ids 1,1,2", "duplicate"),
        ("check two-hop-count ring:3", "over messages only"),
        ("stabilize counterexample.toml", "motenet run"),
    ];
    for (command, cause) in refusals {
        let (status, _, errors) = run(command);
        assert!(status == 2 && errors.contains(cause), "{command}: {errors}");
    }
}
