//! Leaders and counts, against tables computed without this code.

use std::collections::HashMap;

use motenet::components::elections::ItaiRodehC;
use motenet::{Catalogue, Outcome, Verdict};

use crate::common::{run_ok, simulation, table};

type Row = HashMap<String, String>;

fn number(row: &Row, column: &str) -> Option<u64> {
    row[column].parse().ok()
}

fn network(row: &Row) -> String {
    let (motes, ids) = (&row["n"], row["ids"].replace(' ', ","));
    match row["topology"].as_str() {
        "ring" => format!("ring:{motes} ids={ids}"),
        _ => format!("edges:{motes}:{} ids={ids}", row["edges"].replace(' ', ",")),
    }
}

/// Runs each row that has a count in `column`, under each schedule.
fn each_run(algorithm: &str, column: &str, schedules: &[&str], check: impl Fn(&Row, &Outcome)) {
    let rows: Vec<_> = table("elections/data/election-vectors.csv")
        .into_iter()
        .filter(|row| !row[column].is_empty())
        .collect();
    assert!(rows.len() >= 20, "{column} has only {} rows", rows.len());
    for row in &rows {
        for (schedule, seed) in schedules.iter().cycle().zip(1..=8) {
            let line = format!("{algorithm} {} {schedule} seed={seed}", network(row));
            let outcome = run_ok(&line);
            assert_eq!(Some(outcome.messages.election), number(row, column), "{line}");
            check(row, &outcome);
        }
    }
}

fn assert_leader(row: &Row, column: &str, outcome: &Outcome) {
    assert_eq!(outcome.leaders, [number(row, column).unwrap() as u32], "{}", row["case"]);
}

const FIFO: [&str; 4] =
    ["", "delay=0..300us initiators=one", "delay=1ms..2s initiators=random", "boot=0..3s"];
const ROUNDS: [&str; 3] = ["", "delay=1ms", "delay=0..50ms reorder=true"];

#[test]
fn asynchronous_ring_elections_match_under_any_start() {
    let any_order = [&FIFO[..], &["reorder=true", "reorder=true initiators=random"]].concat();
    for (algorithm, schedules) in [
        ("lcr", &any_order[..]),
        ("hs", &any_order),
        ("peterson", &FIFO),
        ("franklin", &FIFO),
        ("lelann", &FIFO),
    ] {
        each_run(algorithm, algorithm, schedules, |row, outcome| {
            assert_leader(row, "max_id", outcome);
            let announcement =
                if algorithm == "lelann" { Some(0) } else { number(row, "ring_announce") };
            assert_eq!(Some(outcome.messages.announcement), announcement);
        });
    }
}

#[test]
fn flooding_matches() {
    let any_order = [&FIFO[..], &["reorder=true"]].concat();
    each_run("floodmax", "floodmax", &any_order, |row, outcome| {
        assert_leader(row, "max_id", outcome)
    });
    let any_start = [&ROUNDS[..], &["initiators=one", "initiators=random reorder=true"]].concat();
    each_run("optfloodmax", "optfloodmax", &any_start, |row, outcome| {
        assert_leader(row, "max_id", outcome)
    });
}

#[test]
fn elections_in_rounds_match() {
    each_run("variable-speeds", "varspeeds", &ROUNDS, |row, outcome| {
        assert_leader(row, "min_id", outcome)
    });
    each_run("timeslice", "timeslice", &ROUNDS, |row, outcome| {
        assert_leader(row, "min_id", outcome)
    });
    each_run("timeslice", "timeslice", &["delay=1ms"], |row, outcome| {
        let last_round = (outcome.end - 1_000_000) / 1001 + 1;
        assert_eq!(Some(last_round), number(row, "timeslice_rounds"), "{}", row["case"]);
    });
    each_run("timeslice", "timeslice", &["initiators=one", "boot=0..500ms"], |row, outcome| {
        assert_leader(row, "min_id", outcome);
        let motes = number(row, "n").unwrap();
        assert_eq!(outcome.messages.wakeup, if motes == 1 { 0 } else { motes });
    });
}

fn itai_rodeh(values: u64) -> Catalogue {
    let mut catalogue = Catalogue::builtin();
    let claims = catalogue.get("itai-rodeh").unwrap().claims.unwrap();
    macro_rules! with_values {
        ($($k:literal)*) => {
            match values {
                $($k => catalogue.add(motenet::App::new::<motenet::components::apps::LeaderAppC<ItaiRodehC<$k>>>("itai-rodeh", "").electing(claims)),)*
                _ => &mut catalogue,
            }
        };
    }
    with_values!(2 3 4 256);
    catalogue
}

#[test]
fn itai_rodeh_follows_its_scripted_draws_whatever_the_ids() {
    for row in table("elections/data/itai-rodeh-scripted.csv") {
        for (seed, schedule) in FIFO.iter().enumerate() {
            let mut simulation = simulation(
                &Catalogue::builtin(),
                &format!("itai-rodeh ring:{} {schedule} seed={seed}", row["n"]),
            );
            for (draws, mote) in row["draws"].split('|').zip(0..) {
                let draws: Vec<_> =
                    draws.split(' ').map(|value| value.parse::<u32>().unwrap() - 1).collect();
                simulation.script_draws(mote, &draws);
            }
            let winner = simulation.layout().id(number(&row, "winner").unwrap() as u32);
            let outcome = simulation.run().unwrap();
            assert_eq!((outcome.verdict, outcome.leaders), (Verdict::Ok, vec![winner]), "{row:?}");
            assert_eq!(Some(outcome.messages.election), number(&row, "messages"), "{row:?}");
        }
    }
}

#[test]
fn itai_rodeh_costs_what_is_expected() {
    const RUNS: u32 = 500;
    for row in table("elections/data/itai-rodeh.csv") {
        let catalogue = itai_rodeh(number(&row, "k").unwrap());
        let messages = |seed| {
            simulation(&catalogue, &format!("itai-rodeh ring:{} seed={seed}", row["n"]))
                .run()
                .unwrap()
                .messages
                .election
        };
        let mean = (0..RUNS).map(messages).sum::<u64>() as f64 / f64::from(RUNS);
        let [exact, deviation] =
            ["exact_messages", "sd_messages"].map(|column| row[column].parse::<f64>().unwrap());
        assert!(
            (mean - exact).abs() < 4.0 * deviation / f64::from(RUNS).sqrt(),
            "{mean} for {row:?}"
        );
    }
}
