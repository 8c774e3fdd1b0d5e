//! `motenet run` and `list`, as a user types them.

use serde_json::json;

use crate::common::{CHECKOUT, Output, motenet};

fn here(arguments: &str) -> Output {
    motenet(CHECKOUT.as_ref(), arguments)
}

#[test]
fn json_has_the_documented_keys() {
    let output = here("run lcr ring:8 --ids descending --json --trace");
    let json = output.json();
    assert_eq!(
        (output.status, &json["verdict"], &json["leaders"], &json["broken_assumptions"]),
        (0, &json!("ok"), &json!([8]), &json!([]))
    );
    let count = |pointer| json.pointer(pointer).unwrap().as_u64().unwrap();
    let counts = [
        "/messages/election",
        "/messages/announcement",
        "/messages/hops",
        "/frames/sent",
        "/frames/received",
    ];
    assert_eq!(counts.map(count), [36, 8, 44, 44, 44]);
    assert_eq!(json["trace_hash"].as_str().unwrap().len(), 16);

    let output = here("run lcr ring:8 --crash leader@5s --json");
    assert_eq!((output.status, &output.json()["verdict"]), (1, &json!("violated")));
    assert!(output.json()["violation"].as_str().unwrap().starts_with("at 5s: no leader"));
}

#[test]
fn a_trace_shows_messages_lights_and_logs() {
    let trace = here("run lcr ring:2 --ids 7,3 --delay 5ms --trace").stdout;
    let lines: Vec<_> =
        trace.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    for line in [
        "1.000000 7 leds: red",
        "1.000000 7 sends Token(7) to 3",
        "1.005000 3 receives Token(7) from 7",
        "1.010000 7 leds: green",
        "1.015000 3 leds: yellow",
        "1.015000 3 log: the leader is 7",
    ] {
        assert!(lines.iter().any(|other| other == line), "{line} is not in\n{trace}");
    }
}

#[test]
fn a_crash_cancels_timers_and_a_reboot_starts_afresh() {
    let trace = here("run blink ring:1 --crash 1@600ms+1s --duration 1.9s --trace").stdout;
    let lights = trace
        .lines()
        .filter(|line| line.contains("leds"))
        .map(|line| line.split_whitespace().next().unwrap());
    assert_eq!(lights.collect::<Vec<_>>(), ["0.250000", "0.500000", "0.500000", "1.850000"]);
    assert!(trace.contains("1.850000      1  leds: red\n"));
}

#[test]
fn bad_input_says_what_to_do() {
    let cases = [
        ("run lcrr ring:8", "did you mean `lcr`?"),
        ("run lcr ring:3 --ids 1,2,1", "duplicate id 1"),
        ("run lcr ring:3 --ids 1,2", "2 ids for 3 motes"),
        ("run lcr ring:3 --ids 1,2,4294967296", "from 0 to 4294967295"),
        ("run lcr ring:0", "ring:0"),
        ("run lcr missing.gml", "missing.gml: no such file"),
        ("run missing.toml", "missing.toml"),
        ("run lcr", "no topology"),
        ("run ring:8 lcr", "the app comes before"),
        ("run lcr ring:8 --delay 5", "with a unit"),
        ("run lcr ring:8 --initiators 9", "no mote `9`"),
        ("run variable-speeds ring:2 --ids 70,80", "give smaller ones"),
        ("run blink ring:2 --reelect 30s", "leave out --reelect"),
    ];
    for (command, words) in cases {
        let output = here(command);
        assert_eq!((output.status, output.stdout.as_str()), (2, ""), "{command}");
        assert!(output.stderr.contains(words), "{command}: {}", output.stderr);
    }
}

#[test]
fn every_command_has_an_example_and_list_shows_assumptions() {
    let help = here("--help").stdout;
    let commands = help.split("Commands:").nth(1).unwrap().split("\n\n").next().unwrap();
    let names: Vec<_> = commands
        .lines()
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !["", "help"].contains(name))
        .collect();
    assert!(names.len() >= 9);
    for name in names {
        assert!(here(&format!("{name} --help")).stdout.contains("Example"), "{name}");
    }
    let list = here("list").stdout;
    assert!(list.lines().any(|line| line.starts_with("peterson") && line.contains("FIFO")));
    assert!(here("completions bash").stdout.contains("--reelect"));
}

#[test]
fn a_setting_takes_a_value_with_a_minus_but_not_the_next_flag() {
    let run = |flags| here(&format!("run lcr ring:4 --medium sinr --json {flags}"));
    assert_eq!(run("--noise -90dBm").json(), run("--noise=-90").json());
    for flags in ["--noise --trace", "--loss="] {
        let refused = run(flags);
        assert_eq!(refused.status, 2);
        assert!(refused.stderr.contains("its value is missing"), "{}", refused.stderr);
    }
}
