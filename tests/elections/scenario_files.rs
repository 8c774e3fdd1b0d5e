//! Scenario files say all that flags can.

use std::fs;
use std::path::Path;

use motenet::Scenario;

use crate::common::{in_checkout, motenet, scenario};

fn read(text: &str) -> Result<Scenario, String> {
    Scenario::from_toml(text, Path::new("s.toml")).map_err(|error| error.to_string())
}

#[test]
fn format_1_opens_and_runs_as_its_flags_do() {
    let tests = in_checkout("tests/elections");
    let flags = "hs grid:3x3 --seed 7 --ids 9,8,7,6,5,4,3,2,1 --delay 2ms..5ms --loss 0.1 --boot 0..500ms \
                 --reelect 10s --crash leader@20s+5s --crash 3@30s --partition 1,2@40s+15s --json";
    let from_file = motenet(&tests, "run data/scenario-format-1.toml --json");
    assert_eq!(
        (from_file.status, &from_file.stdout),
        (0, &motenet(&tests, &format!("run {flags}")).stdout)
    );
    assert_eq!(
        motenet(&tests, "run data/scenario-format-1.toml --json --seed 8").json()["seed"],
        8
    );
}

#[test]
fn every_key_is_a_flag() {
    let help = motenet(Path::new("."), "run --help").stdout;
    let keys = Scenario::keys().into_iter().map(|key| key.name);
    for key in keys.filter(|key| key != "app" && key != "topology") {
        assert!(help.contains(&format!("--{key}")), "{key}");
    }
}

#[test]
fn what_is_written_reads_back() {
    let original = scenario(
        "lcr ring:1 seed=18446744073709551615 ids=7 range=12.5 reorder=true loss=30% initiators=007 \
         crash=leader@1.5s+1ms;Zürich\"@2s set-gain=1-2=-95@3s battery=2;4=0.5 churn=5min/20s",
    );
    assert_eq!(read(&original.to_toml()), Ok(original));
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("lab")).unwrap();
    fs::write(folder.path().join("lab/net.txt"), "1 2\n2 3\n").unwrap();
    let typed = "\u{feff}# My run\r\n\r\nApp = 'LCR'\r\nTopology = \"net.txt\"\r\nIDS = [3, 1, 2]\r\nlink_down = []\r\n";
    let utf16: Vec<_> = typed.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [typed.as_bytes(), &utf16] {
        fs::write(folder.path().join("lab/run.toml"), bytes).unwrap();
        let [file, flags] = ["lab/run.toml", "lcr lab/net.txt --ids 3,1,2"]
            .map(|run| motenet(folder.path(), &format!("run {run} --json")).json());
        assert_eq!(file, flags);
    }
}

#[test]
fn a_mistake_gets_its_line_and_a_remedy() {
    let cases = [
        (
            "app = 'lcr'\n\ndealy = '1ms'",
            "s.toml:3: there is no setting `dealy`; did you mean `delay`?",
        ),
        ("future = 1\nformat = 2", "s.toml:2: this release reads format 1, not 2"),
        ("seed = 1\nduration = 60", "s.toml:2: duration: `60` is not a time with a unit"),
        ("seed = 1\nSEED = 2", "s.toml:2: `seed` is given twice"),
        ("seed = -1", "s.toml:1: seed: `-1`"),
        ("\napp = lcr", "s.toml:2: "),
        ("[medium]\nloss = 1", "s.toml:1: `medium` takes a value"),
    ];
    for (text, message) in cases {
        let error = read(text).unwrap_err();
        assert!(error.starts_with(message), "{error}");
    }
    assert!(read(&format!("ids = {}", "[".repeat(200_000))).is_err());
}
