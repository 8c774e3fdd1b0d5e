//! `run --wiring`.

use std::collections::{BTreeMap, BTreeSet};

use crate::common::{Output, motenet};

fn draw(arguments: &str, file: &str) -> (Output, Vec<u8>) {
    let folder = tempfile::tempdir().unwrap();
    let output = motenet(folder.path(), &format!("run {arguments} --wiring {file}"));
    (output, std::fs::read(folder.path().join(file)).unwrap_or_default())
}

/// Each edge of a DOT file, by its ends' labels.
fn edges(arguments: &str) -> BTreeSet<String> {
    let text = String::from_utf8(draw(arguments, "app.dot").1).unwrap();
    let labels = text.lines().filter_map(|line| line.trim().split_once(" [label=\""));
    let labels: BTreeMap<_, _> =
        labels.map(|(node, rest)| (node, rest.split('"').next().unwrap())).collect();
    let lines = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    let edges = lines.filter(|words| words.get(1) == Some(&"->"));
    edges.map(|words| format!("{} -> {}", labels[words[0]], labels[words[2]])).collect()
}

#[test]
fn the_diagram_has_the_wires_of_the_source() {
    let expected = [
        "app: Beacon -> boot: Boot",
        "app: Beacon -> provision: Provision",
        "app: Beacon -> random: Random",
        "app: Beacon -> timer: Timer",
        "timer: Timer -> timer: MilliTimer",
        "app: Beacon -> send: SendMessage<Hello>",
        "send: SendMessage<Hello> -> sender: Sender",
        "timer: MilliTimer -> alarm: Alarm",
        "sender: Sender -> packets: Packets",
    ];
    assert_eq!(edges("beacon"), expected.map(String::from).into());
}

#[test]
fn inner_configurations_are_drawn_without_their_idle_wires() {
    let once = edges("echo");
    assert!(once.contains("algorithm: Echo -> me: Candidate"));
    assert!(!once.iter().any(|edge| edge.contains("Packets")));
    assert!(edges("echo --reelect 30s").contains("discovery: Discovery -> packets: Packets"));
}

#[test]
fn the_extension_chooses_the_format() {
    assert!(draw("blink", "app.png").1.starts_with(b"\x89PNG"));
    let svg = String::from_utf8(draw("blink line:2", "app.SVG").1).unwrap();
    assert_eq!(svg.matches(">MilliTimer<").count(), 3);
    for (file, reason) in [("app.pdf", ".svg, .png or .dot"), ("missing/app.dot", "cannot write")] {
        let (Output { status, stderr, .. }, _) = draw("blink", file);
        assert!(status == 2 && stderr.contains(reason), "{stderr}");
    }
}
