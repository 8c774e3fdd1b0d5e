//! How files and settings become a medium, and what is refused.

use std::fs;

use motenet::Catalogue;
use serde_json::{Value, json};

use crate::common::{Output, motenet, scenario};

const FILES: [(&str, &str); 11] = [
    ("faint.txt", "1 2 -104\n2 1 -104\n"),
    (
        "mote.toml",
        "volts = 2\nsleep = '1 µA'\nlistening = '5mA'\n[sending]\n-10 = '4mA'\n10dBm = '0.01A'\n",
    ),
    ("bare.toml", "sleep = '1uA'\nlistening = 5\n"),
    ("half.toml", "sleep = '1uA'\nlistening = '5mA'\n"),
    ("gains.txt", "1 2 -60\n2 1 -60\n2 3 -88\n3 2 -88\n"),
    ("places.csv", "id,x,y\n1,0,0\n2,10,0\n3,20,0\n4,200,0\n"),
    ("lossy.csv", "from,to,loss\n1,2,0.5\n2,1,0.5\n"),
    ("one-way.dot", "digraph { 1 -> 2 -> 3 -> 1 }"),
    ("loud.txt", "-90\n-90\n\n-90 \n-50\n"),
    ("junk.txt", "-98\nloud\n"),
    ("scenario.toml", "app = 'lcr'\ntopology = 'gains.txt'\nmedium = 'sinr'\nnoise = -90\n"),
];

fn run(arguments: &str) -> Output {
    let folder = tempfile::tempdir().unwrap();
    FILES.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    motenet(folder.path(), &format!("run {arguments} --json"))
}

fn outcome(arguments: &str) -> Value {
    let output = run(arguments);
    assert_eq!(output.status, 0, "{arguments}: {output:?}");
    output.json()
}

#[test]
fn neighbours_are_those_heard_six_decibels_over_the_noise() {
    for (arguments, leaders) in [
        ("lcr gains.txt --medium sinr", json!([3])),
        ("lcr gains.txt --medium sinr --noise=-94", json!([3])),
        ("lcr gains.txt --medium sinr --noise -93.9", json!([2, 3])),
        ("lcr gains.txt --medium sinr --power -5", json!([2, 3])),
        ("lcr gains.txt --medium sinr --noise loud.txt", json!([2, 3])),
        ("scenario.toml", json!([2, 3])),
    ] {
        assert_eq!(outcome(arguments)["leaders"], leaders, "{arguments}");
    }
}

#[test]
fn gains_come_from_positions() {
    // 10 m cost 55 + 30 dB, which leaves 13 dB over the noise. 20 m leave 4 dB.
    let exact = "floodmax places.csv --medium sinr --shadowing 0 --variation 0";
    for (more, leaders, messages) in [
        ("--range 500", json!([3, 4]), 2 * 2 * 2),
        ("--range 500 --path-loss 50", json!([3, 4]), 2 * 3),
        ("--range 15 --path-loss 50", json!([3, 4]), 2 * 2 * 2),
        ("--range 500 --path-exponent 4", json!([1, 2, 3, 4]), 0),
    ] {
        let outcome = outcome(&format!("{exact} {more}"));
        assert_eq!(
            (&outcome["leaders"], &outcome["messages"]["election"]),
            (&leaders, &json!(messages)),
            "{more}"
        );
    }
}

#[test]
fn a_files_own_loss_is_used() {
    for medium in ["links", "disk", "sinr"] {
        let frames = &outcome(&format!(
            "beacon lossy.csv --duration 500s --loss 0.01 --medium {medium}"
        ))["frames"];
        assert!((440..560).contains(&frames["received"].as_u64().unwrap()), "{medium}: {frames}");
    }
}

#[test]
fn a_disk_disturbs_further_than_it_carries() {
    // The motes send together. The ends of the line collide at its middle unless they sense each other.
    let received = |more| {
        let arguments = format!("radio-count-to-leds places.csv --medium disk --range 10 {more}");
        outcome(&arguments)["frames"]["received"].as_u64().unwrap()
    };
    let (hidden, sensed) = (received(""), received("--interference-range 20"));
    assert!(hidden < sensed && sensed <= 4 * 240, "{hidden} {sensed}");
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    for (arguments, cause) in [
        ("ring:3 --medium sinr --noise junk.txt", "junk.txt:2: `loud` is not a number"),
        ("ring:3 --medium sinr --noise missing.txt", "cannot read the noise file"),
        ("ring:3 --medium sinr --noise 98", "not a noise level"),
        ("ring:3 --loss 1.5", "from 0 to 1"),
        ("ring:3 --loss -0.1", "from 0 to 1"),
        ("ring:3 --bursts 1s", "length and gap"),
        ("ring:3 --medium snir", "did you mean `sinr`"),
        ("ring:3 --noise -90", "needs --medium sinr"),
        ("ring:3 --medium disk --delay 1ms", "needs --medium links"),
        ("ring:3 --medium sinr --power 3", "-25 to 0 dBm"),
        ("ring:3 --medium sinr --shadowing 2", "not every mote has one"),
        ("grid:2x2 --medium sinr --path-exponent 0", "from 1 to 10"),
        ("ring:3 --medium disk --channel 10", "from 11 to 26"),
        ("ring:3 --channel 15", "or a trace with channels"),
        ("ring:3 --medium disk --pan 0xffff", "no PAN id"),
        ("ring:3 --medium disk --pan 1a2b", "no PAN id"),
        ("ring:3 --pan 7", "needs --medium disk or sinr"),
        ("ring:3 --mac lpl", "needs --medium disk or sinr"),
        ("ring:3 --medium disk --mac lpm", "did you mean `lpl`"),
        ("ring:3 --medium disk --wake 1s", "needs --mac lpl"),
        ("ring:3 --medium disk --mac lpl --wake 1ms", "from 10ms to 10s"),
        ("ring:3 --medium disk --currents bare.toml", "bare.toml:2: 5 is not a current"),
        ("ring:3 --medium disk --currents half.toml", "a current for `sending`"),
        ("ring:65535 --medium sinr", "only 65534"),
        ("ring:65535 --loss 0.1", "only 65534"),
        ("one-way.dot --loss 0.1", "no ack can come back"),
    ] {
        let output = run(&format!("lcr {arguments}"));
        assert!(output.status == 2 && output.stderr.contains(cause), "{arguments}: {output:?}");
    }
}

#[test]
fn links_that_lose_everything_are_absent() {
    for medium in ["links", "disk", "sinr"] {
        let leaders = |file| {
            outcome(&format!("lcr {file} --loss 1 --medium {medium}"))["leaders"]
                .as_array()
                .unwrap()
                .len()
        };
        assert_eq!(
            ["ring:4", "grid:2x2", "places.csv --range 15", "lossy.csv"].map(leaders),
            [4, 4, 4, 1],
            "{medium}"
        );
    }
}

#[test]
fn no_chip_hears_far_under_its_sensitivity() {
    for (radio, received) in [("cc2420", 0), ("nrf52840", 0), ("ideal", 120)] {
        let outcome =
            outcome(&format!("beacon faint.txt --medium sinr --noise=-115 --radio {radio}"));
        assert_eq!(outcome["frames"]["received"], received, "{radio}");
    }
}

#[test]
fn a_users_own_currents_are_used() {
    // 60 frames of 1,376 µs at 7 mA, and the rest of a minute at 5 mA, from 2 V.
    let joules = outcome("beacon line:1 --medium sinr --currents mote.toml")["energy_joules"]
        .as_f64()
        .unwrap();
    assert!((joules - 2.0 * (0.08256 * 0.007 + 59.91744 * 0.005)).abs() < 1e-9, "{joules}");
}

#[test]
fn attenuation_weakens_links_as_less_power_does() {
    let folder = tempfile::tempdir().unwrap();
    let heard = |table: &str, setting: &str| {
        let file = folder.path().join("links.csv");
        std::fs::write(&file, table).unwrap();
        let line = format!("beacon {} medium=sinr undirected=true {setting}", file.display());
        let outcome = crate::common::run(&line);
        (outcome.frames.received, outcome.links)
    };
    let gains = "from,to,gain\n1,2,-80\n2,3,-90\n";
    assert_eq!(heard(gains, "attenuation=5"), heard(gains, "power=-5"));
    assert_eq!([heard(gains, "attenuation=0").1, heard(gains, "attenuation=5").1], [2, 1]);
    // A link that was measured to work just over the noise has no margin to spend.
    let faint = "from,to,prr,gain\n1,2,1.0,-97\n";
    let [whole, weaker] = [0, 3].map(|db| heard(faint, &format!("attenuation={db}")).0);
    assert!(whole >= 110 && weaker < whole / 2, "{whole} and {weaker} frames");
}

#[test]
fn a_scenario_that_runs_again_reads_its_noise_file_as_it_is_then() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let scenario = scenario("beacon line:2 medium=sinr duration=10s");
    let scenario = scenario.with("noise", file.path().display()).unwrap();
    // The link has -60 dBm.
    for (noise, is_heard) in [("-95\n", true), ("-40\n", false), ("-95\n", true)] {
        fs::write(&file, noise).unwrap();
        let outcome = motenet::run(&Catalogue::builtin(), &scenario).unwrap();
        assert_eq!(outcome.frames.received > 0, is_heard, "{noise}");
    }
}
