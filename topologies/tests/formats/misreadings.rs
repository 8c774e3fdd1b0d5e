//! Files that look like a format that is read, and mean something else.

use crate::{assert_sketches, parse, read, sketch};

#[track_caller]
fn assert_refused(name: &str, text: &str, range: Option<f64>, line: usize, cause: &str) {
    let error = parse(name, text, range).map(|topology| sketch(&topology)).expect_err(text);
    assert!(error.reason().contains(cause), "{error}");
    assert_eq!(error.line(), Some(line), "{error}");
}

#[test]
fn signal_strengths_above_zero_are_refused_in_every_format() {
    let cases = [
        ("a.csv", "from,to,rssi\n1,2,-6\n2,3,243\n", 3),
        ("a.csv", "time,src,dst,rssi,pdr\n0,1,2,6,1\n", 2),
        ("a.txt", "gain 1 2 -60\ngain 2 1 60\n", 2),
        ("a.txt", "gain 1 2 -60\nnoise 1 98 4\n", 2),
        ("a.dot", "graph {\n a -- b [rssi=203]\n}", 2),
        ("a.toml", "topology_format = 1\n[[links]]\nfrom = 1\nto = 2\ngain = 70\n", 2),
    ];
    for (name, text, line) in cases {
        assert_refused(name, text, None, line, "minus sign, or be a radio's raw register");
    }
    assert_sketches("a.csv", None, &[("from,to,rssi\n1,2,0\n2,1,-3\n1,1,5\n", "1-2")]);
}

#[test]
fn scraps_of_structured_text_are_no_names() {
    let texts = [
        "Anchors:{\"north\": [[0.0, 9.0, 2.0], 1], \"south\": [[0.0, 0.0, 2.0], 2]}\nTags:{\"cart\": [[], 4] }\n",
        "a: [b, c]\nb: [c]\n",
        "a: [b]\nb: [c]\n",
        "- a\n- b\n- c\n",
        "[1, 2],\n[2, 3],\n",
    ];
    for text in texts {
        assert_refused("a.txt", text, None, 1, "JSON, YAML or code");
    }
    let cases = [
        ("a: b c\nb: c\n", "a-b a-c b-c"),
        ("a: b, c\nb: c, d\n", "a-b a-c b-c b-d"),
        ("Site survey\na: b, c\nb: c, d\n", "a-b a-c b-c b-d"),
        ("１: 2 3\n2: 1\n", "1-2 1-3"),
        ("n[1] n[2]\nn[2] n[3]\n", "n[1]-n[2] n[2]-n[3]"),
        ("A: 1,A: 2\nA: 2,A: 3\n", "A: 1-A: 2 A: 2-A: 3"),
    ];
    assert_sketches("a.txt", None, &cases);
}

#[test]
fn the_one_simulators_movement_is_named_and_its_advice_works() {
    let rows = "0.0 0 10.0 10.0\n0.0 1 15.0 10.0\n0.0 2 90.0 90.0\n10.0 0 12.0 10.0\n";
    for bounds in ["0.0 20.0 0.0 100.0 0.0 100.0", "0 20 0 100 0 100 0 0"] {
        for range in [None, Some(10.0)] {
            let text = format!("{bounds}\n{rows}");
            assert_refused("a.movement", &text, range, 1, "ONE simulator");
        }
    }
    assert_sketches("a.movement", Some(10.0), &[(&format!("time id x y\n{rows}"), "0-1 2")]);
    assert_refused("a.txt", "0 1 2 3 4 5\n0 1 2 3\n", Some(10.0), 1, "2 to 4 columns");
}

#[test]
fn a_note_is_whole_and_marks_a_name_that_it_cuts() {
    let topology = read("a.csv", "src,dst,start,end,delay\na,b,0,100,0.1\nb,c,0,30,0.01\n");
    let note = "not used: start, end, delay where it is not a delay with its unit, such as 5ms or 1ms..10ms";
    assert_eq!(topology.notes(), [note]);
    let topology = read("a.csv", &format!("src,dst,{}\na,b,0\n", "x".repeat(70)));
    assert_eq!(topology.notes(), [format!("not used: {}...", "x".repeat(60))]);
    let cases = [("start,end,src,dst\n0,100,a,b\n", "a-b"), ("start,end\na,b\n", "a-b")];
    assert_sketches("a.csv", None, &cases);
}

#[test]
fn a_log_of_positions_may_have_rows_with_no_fix() {
    let degrees =
        "time,id,lat,long\n10,1,,\n20,1,48.2000,16.37\n20,2,48.2005,16.37\n20,3,48.2010,16.37\n";
    let cases = [
        (degrees, "1-2 2-3"),
        (&format!("{degrees}30,2,NaN,NaN\n30,1,48.2000,16.37\n"), "1-2 2-3"),
        ("time,id,x,y\n0,1,NA,NA\n5,1,0,0\n5,2,50,0\n9,2,,\n", "1-2"),
    ];
    assert_sketches("a.csv", Some(60.0), &cases);
    for (row, line, cause) in [
        ("30,4,,", 1, "mote \"4\" has no position in any row"),
        ("30,1,48.3,", 6, "two coordinates"),
        ("30,1,48.3,16.37", 6, "movement in degrees"),
    ] {
        assert_refused("a.csv", &format!("{degrees}{row}\n"), Some(60.0), line, cause);
    }
}
