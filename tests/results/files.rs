//! No output costs the user a file.

use std::fs;
use std::io::{self, Write};

use motenet_emulator::output;

use crate::common::motenet;

#[test]
fn no_output_replaces_an_input() {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        ("net.toml", include_str!("../../topologies/campus.toml")),
        ("run.toml", "app = 'beacon'\ntopology = 'line:2'\nduration = '1s'\n"),
        ("sensor.csv", "time,value\n0,1\n"),
        ("net.dot", "graph { 1 -- 2 }"),
    ];
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    for command in [
        "run blink net.toml --live --duration 10ms --record net.toml",
        "run run.toml --live --record ./run.toml",
        "run run.toml --sensor sensor.csv --per-mote sensor.csv",
        "run blink net.dot --wiring net.dot",
        "topology net.toml --to net.toml",
        "hunt run.toml --out run.toml",
        "check lcr net.toml --save net.toml",
        "run run.toml --pcap same --per-mote same",
    ] {
        let output = motenet(folder.path(), command);
        assert!(
            output.status == 2 && output.stderr.contains("cannot write"),
            "{command}: {output:?}"
        );
    }
    files.iter().for_each(|(name, text)| {
        assert_eq!(fs::read_to_string(folder.path().join(name)).unwrap(), *text)
    });
}

#[test]
fn a_run_that_fails_leaves_an_earlier_capture_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let command = "run beacon line:2 --medium disk --pcap frames.pcap";
    assert_eq!(motenet(folder.path(), command).status, 0);
    let earlier = fs::read(folder.path().join("frames.pcap")).unwrap();
    assert_eq!(motenet(folder.path(), &format!("{command} --crash leader@5s")).status, 2);
    assert_eq!(fs::read(folder.path().join("frames.pcap")).unwrap(), earlier);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn a_write_that_fails_midway_leaves_the_earlier_file_whole() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("network.toml");
    output::save(&path, "earlier").unwrap();
    let full_disk = output::save_with(&path, |file| {
        file.write_all(&[0; 100_000])?;
        Err(io::ErrorKind::StorageFull.into())
    });
    assert!(matches!(full_disk, Err(motenet::Error::Write { .. })));
    assert_eq!(
        (fs::read(&path).unwrap(), fs::read_dir(&folder).unwrap().count()),
        (b"earlier".into(), 1)
    );
}

#[cfg(unix)]
#[test]
fn a_link_to_a_file_stays_a_link() {
    let folder = tempfile::tempdir().unwrap();
    let [file, link] = ["file", "link"].map(|name| folder.path().join(name));
    output::save(&file, "earlier").unwrap();
    std::os::unix::fs::symlink(&file, &link).unwrap();
    output::save(&link, "later").unwrap();
    assert!(link.is_symlink() && fs::read(&file).unwrap() == b"later");
    assert!(output::check([&file], [&link]).is_err());
}
