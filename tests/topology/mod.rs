//! `motenet topology`, through the command line.

use std::fs;
use std::path::Path;

use motenet_reports::network::{Drawing, layout};
use motenet_topologies::{LoadOptions, Topology};
use serde_json::{Value, json};

use crate::common::{Output, in_checkout, motenet};

const COUNTS: [&str; 5] = ["nodes", "links", "one_way_links", "components", "diameter"];

fn topology(folder: &Path, args: &[&str]) -> Output {
    motenet(folder, &format!("topology {}", shlex::try_join(args.iter().copied()).unwrap()))
}

#[track_caller]
fn summary(folder: &Path, args: &[&str]) -> Value {
    let output = topology(folder, &[args, &["--json"]].concat());
    assert!(output.status == 0, "{args:?}: {}", output.stderr);
    output.json()
}

fn counts(summary: &Value) -> [u64; 5] {
    COUNTS.map(|key| summary[key].as_u64().unwrap())
}

/// Converts a topology to every format, and checks that each gives its counts back.
fn assert_converts(folder: &Path, args: &[&str]) {
    let scratch = tempfile::tempdir().unwrap();
    for name in ["a.toml", "a.graphml", "a.dot", "a.txt"] {
        let target = scratch.path().join(name);
        let before = summary(folder, &[args, &["--to", target.to_str().unwrap()]].concat());
        assert_eq!(
            counts(&summary(scratch.path(), &[name])),
            counts(&before),
            "{args:?} as {name}"
        );
    }
}

#[test]
fn the_samples_are_read_and_converted() {
    let samples: [(&[&str], _); 7] = [
        (&["campus.toml"], [12, 17, 0, 1, 5]),
        (&["backbone.gml"], [8, 10, 0, 1, 3]),
        (&["token-ring.dot"], [8, 8, 8, 1, 4]),
        (&["token-ring.dot", "--undirected"], [8, 8, 0, 1, 4]),
        (&["corridor-gains.txt"], [5, 5, 1, 1, 3]),
        (&["two-islands.edgelist"], [9, 9, 0, 2, 3]),
        (&["office.csv", "--range", "7"], [10, 13, 0, 1, 4]),
    ];
    for (args, expected) in samples {
        assert_eq!(counts(&summary(&in_checkout("topologies"), args)), expected, "{args:?}");
        assert_converts(&in_checkout("topologies"), args);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn public_files_give_the_expected_counts() {
    let folder = in_checkout("../shared/real-files");
    let mut checked = 0;
    for row in csv::Reader::from_path(folder.join("expected.csv")).unwrap().records() {
        let row = row.unwrap();
        let args: Vec<_> = [&row[0]].into_iter().chain(row[1].split_whitespace()).collect();
        if row[2].is_empty() {
            assert_eq!(topology(&folder, &args).status, 2, "{args:?} is a noise trace");
            continue;
        }
        let found = summary(&folder, &args);
        for (key, expected) in
            ["nodes", "links", "components", "diameter"].into_iter().zip(row.iter().skip(2))
        {
            assert!(
                expected.is_empty() || found[key].as_u64() == expected.parse().ok(),
                "{args:?}: {key} is {}",
                found[key]
            );
        }
        assert_converts(&folder, &args);
        let run = motenet(&folder, &format!("run echo {} --json", args.join(" ")));
        let leaders = run.json()["leaders"].as_array().map(|leaders| leaders.len() as u64);
        assert_eq!((run.status, leaders), (0, found["two_way_components"].as_u64()), "{args:?}");
        checked += 1;
    }
    assert!(checked >= 28);
}

#[test]
#[ignore = "needs ../shared"]
fn files_from_the_field_are_read_right_or_refused() {
    let folder = in_checkout("../shared/field-files");
    let mut read = 0;
    for row in csv::Reader::from_path(folder.join("expected.csv")).unwrap().records() {
        let row = row.unwrap();
        let args: Vec<_> = [&row[0]].into_iter().chain(row[1].split_whitespace()).collect();
        let output = topology(&folder, &[&args[..], &["--json"]].concat());
        if output.status == 2 && &row[5] == "read or refuse" {
            assert!(
                output.stderr.starts_with(&format!("error: {}:", &row[0])),
                "{}",
                output.stderr
            );
            continue;
        }
        assert_eq!(output.status, 0, "{args:?}: {}", output.stderr);
        let found = ["nodes", "links", "components"].map(|key| output.json()[key].to_string());
        assert_eq!(found, [&row[2], &row[3], &row[4]], "{args:?}");
        assert_converts(&folder, &args);
        read += 1;
    }
    assert!(read >= 46);
}

#[test]
fn a_trace_is_summarized_drawn_and_not_converted_in_silence() {
    let folder = tempfile::tempdir().unwrap();
    let trace = "time,from,to,channel,prr\n0,a,b,15,1\n0,b,c,15,0.9\n0,a,c,15,0.04\n60,a,b,15,0\n";
    fs::write(folder.path().join("a.csv"), trace).unwrap();
    let first = summary(folder.path(), &["a.csv", "--at", "59s"]);
    assert_eq!((&first["links"], &first["poor_links"]), (&3.into(), &1.into()));
    assert_eq!(first["trace"], json!({"measurements": 8, "end_us": 60_000_000, "channels": [15]}));
    assert_eq!(summary(folder.path(), &["a.csv", "--at", "1min"])["links"], 2);

    let output = topology(folder.path(), &["a.csv", "--to", "a.toml", "--draw", "a.svg"]);
    assert!(
        output.stderr.contains("no place for changes over time, channels"),
        "{}",
        output.stderr
    );
    assert!(output.stdout.contains("4% to 90%, median 50%"), "{}", output.stdout);
    assert!(fs::read_to_string(folder.path().join("a.svg")).unwrap().contains("under 10%"));
}

#[test]
fn a_moment_of_movement_is_saved_whole() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("walk.txt"), "0 0 0\n0 10 0 10 30 0\n").unwrap();
    let args = ["grid:2x1", "--mobility", "walk.txt", "--to"];
    let output = topology(folder.path(), &[&args[..], &["a.toml", "--at", "5s"]].concat());
    assert!(output.status == 0 && !output.stderr.contains("warning"), "{}", output.stderr);
    let saved = fs::read_to_string(folder.path().join("a.toml")).unwrap();
    assert!(saved.contains("{ id = 2, x = 20.0, y = 0.0 }"), "{saved}");
    let output = topology(folder.path(), &[&args[..], &["a.toml"]].concat());
    assert!(output.stderr.contains("no place for movement"), "{}", output.stderr);
    assert_eq!(topology(folder.path(), &[&args[..], &["walk.txt"]].concat()).status, 2);
}

#[test]
fn names_stay_text_on_the_terminal_and_in_a_drawing() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.csv"), "from,to\n\"<b>&\"\"\",=1+1\n=1+1,\"two\nlines\"\n")
        .unwrap();
    let output = topology(folder.path(), &["a.csv", "--draw", "a.svg"]);
    assert!(output.stdout.contains("3 (<b>&\", =1+1, two\\nlines)"));
    let svg = fs::read_to_string(folder.path().join("a.svg")).unwrap();
    assert!(svg.contains("&lt;b&gt;&amp;&quot;") && !svg.contains("<b>"));
    assert!(topology(folder.path(), &["a.csv", "--draw", "a.png"]).status == 0);
    assert!(fs::read(folder.path().join("a.png")).unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn the_input_is_never_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let (input, text) = (folder.path().join("a.txt"), "# mine\n1 2\n");
    fs::write(&input, text).unwrap();
    fs::hard_link(&input, folder.path().join("same.svg")).unwrap();
    for args in [
        ["a.txt", "--to", "./a.txt"],
        ["a.txt", "--draw", "same.svg"],
        ["missing.txt", "--to", "a.txt"],
    ] {
        assert_eq!(topology(folder.path(), &args).status, 2, "{args:?}");
        assert_eq!(fs::read_to_string(&input).unwrap(), text);
    }
}

#[test]
fn bad_input_exits_with_status_2_and_says_why() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.txt"), "1 2\n3\n").unwrap();
    let cases: [(&[&str], _); 5] = [
        (&["a.txt"], "a.txt:2: expected two motes"),
        (&["complete:5000000"], "limit"),
        (&["ring:4", "--to", "a.pdf"], ".graphml"),
        (&["ring:4", "--draw", "a.gif"], ".svg"),
        (&["grid:4", "--range", "-1"], "above 0"),
    ];
    for (args, cause) in cases {
        let output = topology(folder.path(), args);
        let message = output.stderr;
        assert!(output.status == 2 && message.contains(cause), "{args:?}: {message}");
    }
}

#[test]
fn a_legend_names_the_leds_that_are_lit() {
    let ring = Topology::load("ring:3", &LoadOptions::default()).unwrap();
    let svg = Drawing::new(&ring).leds(|mote| [0, 2, 5][mote as usize]).draw().svg();
    let shown =
        ["LEDs off", "green LED", "red and blue", "all three"].map(|meaning| svg.contains(meaning));
    assert_eq!(shown, [true, true, true, false]);
}

fn distance(a: [f64; 2], b: [f64; 2]) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

#[test]
fn a_grid_without_positions_is_laid_out_as_a_grid() {
    for side in [6, 40] {
        let grid = Topology::load(&format!("grid:{side}x{side}"), &LoadOptions::default()).unwrap();
        let places = layout(&Topology::from(grid.two_way().clone()));
        let lengths: Vec<_> = grid
            .two_way()
            .edges()
            .map(|(a, b)| distance(places[a as usize], places[b as usize]))
            .collect();
        let mean = lengths.iter().sum::<f64>() / lengths.len() as f64;
        assert!(lengths.iter().all(|length| (0.6..1.5).contains(&(length / mean))), "{side}");
        let diagonal = distance(places[0], places[side * side - 1]) / mean / (side - 1) as f64;
        assert!((1.3..1.6).contains(&diagonal), "{side}: {diagonal}");
    }
}

#[test]
fn no_two_motes_share_a_place() {
    let specs =
        ["ring:1", "ring:2", "line:5", "star:9", "tree:31", "complete:6"].map(str::to_owned);
    let files = ["two-islands.edgelist", "backbone.gml"]
        .map(|name| in_checkout("topologies").join(name).display().to_string());
    let partly_placed =
        b"graph { a [pos=\"0,0\"] b [pos=\"9,0\"] c [pos=\"0,9\"] a -- d; a -- e; f }";
    let loaded =
        specs.iter().chain(&files).map(|spec| Topology::load(spec, &LoadOptions::default()));
    for topology in loaded.chain([Topology::parse(partly_placed, "a.dot", &LoadOptions::default())])
    {
        let places = layout(&topology.unwrap());
        for (index, &place) in places.iter().enumerate() {
            assert!(
                places[..index].iter().all(|&other| distance(place, other) > 0.2),
                "{places:?}"
            );
        }
    }
}

#[test]
fn what_is_fragile_is_named_by_the_files_ids() {
    let folder = tempfile::tempdir().unwrap();
    // Two triangles. Only 30-40 joins them well, and only on channel 15.
    let mut trace = String::from("from,to,channel,prr\n30,40,26,0.4\n30,40,15,1\n10,60,26,0.01\n");
    for link in ["10,20", "20,30", "10,30", "40,50", "50,60", "40,60", "10,70", "20,70"] {
        trace += &format!("{link},15,0.9\n{link},26,1\n");
    }
    fs::write(folder.path().join("a.csv"), trace).unwrap();
    let found = summary(folder.path(), &["a.csv"]);
    assert_eq!((&found["cut_motes"], &found["best_channel"]), (&json!([30, 40]), &json!(15)));
    let bridge = json!({
        "ends": [30, 40], "delivery": 0.4, "gain": null, "channel": 26, "hanging": 3, "motes": [40, 60, 50],
    });
    assert_eq!(found["weakest_bridge"], bridge);
    let words = "3 motes (40, 60, 50) hang on the link between 30 and 40, \
        which delivers 40% on channel 26 and 100% on channel 15\n";
    let said = topology(folder.path(), &["a.csv"]).stdout;
    assert!(said.contains(words) && said.contains("on channel 26 (30, 40)"), "{said}");

    fs::write(folder.path().join("b.csv"), "from,to\ngate,roof\nroof,shed\n").unwrap();
    assert_eq!(summary(folder.path(), &["b.csv"])["cut_motes"], json!(["roof"]));
    assert_eq!(summary(folder.path(), &["line:4"])["cut_motes"], json!([2, 3]));
    let ring = summary(folder.path(), &["ring:4"]);
    let keys = ["cut_motes", "weakest_bridge", "best_channel"];
    assert_eq!(keys.map(|key| ring[key].clone()), [json!([]), Value::Null, Value::Null]);
}

#[test]
#[ignore = "reads ../shared"]
fn seven_of_grenobles_motes_hang_on_a_link_that_another_channel_mends() {
    let (folder, file) = (in_checkout("../shared/field-files/real"), ["grenoble.k7.gz"]);
    let said = topology(&folder, &file).stdout;
    let row = said.lines().find(|row| row.contains("7 motes")).expect(&said);
    assert!(row.contains("delivers 10% on channel 26 and 100% on channel 15"), "{row}");
    let found = summary(&folder, &file);
    assert_eq!(found["weakest_bridge"]["hanging"], 7);
    assert_eq!(found["best_channel"], 15);
}
