//! A run that ends in pieces names what did it.

use std::fs;

use serde_json::{Value, json};

use crate::common::{motenet, run};

fn split_by(line: &str) -> Value {
    serde_json::to_value(run(&format!("{line} ids=ascending"))).unwrap()["split_by"].take()
}

#[test]
fn only_the_motes_between_the_pieces_are_blamed() {
    assert_eq!(split_by("beacon line:5 crash=5@1s"), Value::Null);
    assert_eq!(split_by("beacon line:5 crash=3@1s+1s"), Value::Null);
    assert_eq!(split_by("beacon line:6 crash=3@1s;6@1s"), json!({"motes": [3]}));
    assert_eq!(split_by("beacon line:7 crash=3@1s;4@1s;5@1s"), json!({"motes": [3, 4, 5]}));
    assert_eq!(split_by("beacon ring:8 crash=2@1s;6@1s"), json!({"motes": [2, 6]}));
    // Mote 4 hangs on mote 2, and leads nowhere.
    assert_eq!(split_by("beacon edges:4:0-1,1-2,1-3 crash=2@1s;4@1s"), json!({"motes": [2]}));
    assert_eq!(split_by("beacon line:3 medium=disk battery=2=1J"), json!({"motes": [2]}));
}

#[test]
fn only_the_faults_between_the_pieces_are_blamed() {
    // The link 1-2 is one of a triangle.
    let tail = "beacon edges:4:0-1,1-2,0-2,2-3 link-down=1-2@1s";
    assert_eq!(split_by(tail), Value::Null);
    assert_eq!(split_by(&format!("{tail};3-4@1s")), json!({"faults": ["link 3-4 goes down"]}));
    for (fault, words) in [
        ("partition=1,2@1s", "a partition cuts off 1,2"),
        ("set-loss=2-to-3=1@1s;1-2=0.5@1s", "link 2-to-3 has a loss of 1"),
        ("medium=sinr set-gain=2-3=-99@1s;1-2=-70@1s", "link 2-3 has a gain of -99 dB"),
    ] {
        assert_eq!(split_by(&format!("beacon line:4 {fault}")), json!({"faults": [words]}));
    }
    assert_eq!(
        split_by("beacon ring:6 crash=2@1s link-down=4-5@1s"),
        json!({"motes": [2], "faults": ["link 4-5 goes down"]})
    );
    assert_eq!(
        split_by("beacon edges:4:0-1,1-2 crash=2@1s"),
        json!({"motes": [2], "out_of_reach": 4})
    );
}

#[test]
fn a_site_that_was_never_connected_shows_its_best_link() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name, text| fs::write(folder.path().join(name), text).unwrap();
    let motenet = |line: &str| motenet(folder.path(), &format!("run beacon {line}"));
    // A link needs -92 dB. 1-4 has the loudest direction, and 2-3 the best weaker one.
    write(
        "gains.csv",
        "from,to,gain\n1,2,-60\n2,1,-60\n3,4,-60\n4,3,-60\n2,3,-93\n3,2,-95\n1,4,-80\n4,1,-99\n",
    );
    for medium in ["links", "sinr", "sinr --fading 2"] {
        let found = motenet(&format!("gains.csv --medium {medium} --json")).json();
        assert_eq!(found["split_by"], json!({"weak_link": {"motes": [2, 3], "short_by": 3.0}}));
    }
    let printed = motenet("gains.csv --medium sinr --power -5").stdout;
    let row = "split by  link 2-3, the best between the pieces, which is 8.0 dB too weak";
    assert_eq!(printed.lines().nth(2).unwrap().trim(), row);

    write("trace.csv", "time,from,to,prr\n0s,1,2,1\n0s,2,1,1\n5s,1,2,0\n5s,2,1,0\n");
    assert_eq!(motenet("trace.csv --json").json()["split_by"], json!({"lost_link": [1, 2]}));
    let printed = motenet("line:3 --ids ascending --crash 2@1s").stdout;
    assert!(printed.contains("split by  mote 2, which is down\n"), "{printed}");
}
