//! No setting is dropped on its way to a board: each reaches it, describes the world, or is refused.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use motenet::Scenario;
use motenet::components::apps::LeaderAppC;
use motenet::components::elections::{LcrC, LeaseC};
use motenet::components::prelude::Profile;
use motenet::components::services::samples::CollectC;
use motenet_firmware::hil::{self, Cable, Call, Hello};
use motenet_firmware::settings::Settings;
use tempfile::TempDir;

use self::Fate::*;
use super::live::{Socket, board, frame};
use super::support::*;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fate {
    /// It is in the board's record.
    Board,
    /// It says where boards stand, what befalls them, or how long they are watched.
    World,
    Refused,
}

const BASE: &str = "app=lcr topology=row.csv range=12 ids=1,2,3,4 medium=sinr radio=nrf52840 \
    pan=5 duration=3s";

/// Each setting with a value, and then what else must differ from [`BASE`] for it to mean anything.
const SETTINGS: &[(Fate, &str)] = &[
    (Board, "app=lease"),
    (Board, "param=mac-retries=5"),
    (Board, "ids=9,8,7,6"),
    (Board, "diameter=7 app=floodmax"),
    (Board, "bound=20 reelect=10s"),
    (Board, "neighbours=3"),
    (Board, "round=2s app=timeslice"),
    (Board, "initiators=4"),
    (Board, "candidates=4 app=lease"),
    (Board, "voters=1,2,3 app=quorum"),
    (Board, "reelect=10s"),
    (Board, "cold=true"),
    (Board, "mac=lpl"),
    (Board, "wake=50ms mac=lpl"),
    (Board, "power=8"),
    (Board, "channel=15"),
    (Board, "pan=0x1a2b"),
    (Board, "secure=true"),
    (World, "topology=ring:4 range="),
    (World, "seed=2"),
    (World, "sensor=7 app=collect"),
    (World, "range=25"),
    (World, "columns=id,x,y,-"),
    (World, "mobility=waypoint:1..2 app=collect"),
    (World, "undirected=true topology=one-way.dot range="),
    (World, "medium=disk"),
    (World, "loss=0.2"),
    (World, "delay=2ms medium= radio= pan="),
    (World, "reorder=true medium= radio= pan="),
    (World, "bursts=20ms/200ms medium= radio= pan="),
    (World, "duplicate=0.2 medium= radio= pan="),
    (World, "radio=cc2420"),
    (World, "currents=currents.toml"),
    (World, "interference-range=30 medium=disk"),
    (World, "noise=-95"),
    (World, "attenuation=3"),
    (World, "fading=2"),
    (World, "survey=survey.csv topology=line.csv ids= range="),
    (World, "path-loss=50"),
    (World, "path-exponent=2.5"),
    (World, "shadowing=1"),
    (World, "variation=1"),
    (World, "boot=0..200ms"),
    (World, "drift=40"),
    (World, "duration=2s"),
    (World, "budget=100000"),
    (World, "crash=2@2s"),
    (World, "join=2@100ms"),
    (World, "link-down=1-2@2s"),
    (World, "partition=1,2@2s"),
    (World, "set-loss=0.1@1s"),
    (World, "set-gain=-70@1s"),
    (World, "battery=2500mAh"),
    (World, "churn=1h/1s"),
    (World, "churn-until=1s churn=1h/1s"),
    (Refused, "states=5"),
    (Refused, "start=0,0,0,0"),
    (Refused, "corrupt=1@4"),
    (Refused, "daemon=central"),
    (Refused, "choice=random"),
    (Refused, "fairness=none"),
    (Refused, "script=1"),
    (Refused, "steps=10"),
    (Refused, "period=1s"),
];

fn pairs(settings: &str) -> impl Iterator<Item = (&str, &str)> {
    settings.split_whitespace().map(|setting| setting.split_once('=').unwrap())
}

/// Each row's fate and key, with the arguments of a command without that setting and with it.
fn rows() -> impl Iterator<Item = (Fate, &'static str, [String; 2])> {
    let arguments = |row: &str, skipped| {
        let mut settings: BTreeMap<_, _> = pairs(BASE).chain(pairs(row).skip(skipped)).collect();
        settings.retain(|_, value| !value.is_empty());
        let target = ["app", "topology"].map(|key| settings.remove(key).unwrap()).join(" ");
        settings.iter().fold(target, |line, (key, value)| format!("{line} --{key}={value}"))
    };
    SETTINGS.iter().map(move |&(fate, row)| {
        (fate, pairs(row).next().unwrap().0, [arguments(row, 1), arguments(row, 0)])
    })
}

/// A folder with the files that the rows name.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        desk.write("row.csv", b"id,x,y,z\n1,0,0,0\n2,8,1,2\n3,16,0,0\n4,24,1,2\n");
        let line: String = (1..=9).map(|id| format!("{id},{},0\n", 8 * id)).collect();
        desk.write("line.csv", format!("id,x,y\n{line}").as_bytes());
        let row = |a: u8, b, gain| format!("{a},{b},{gain}\n{b},{a},{gain}\n");
        let rows: String = (1..=6).map(|a| row(a, a + 1, -75) + &row(a, a + 2, -88)).collect();
        desk.write("survey.csv", format!("from,to,gain\n{rows}").as_bytes());
        desk.write("one-way.dot", b"digraph { 1 -> 2 -> 3 -> 4; 2 -> 1; 3 -> 2 }");
        desk.write("currents.toml", b"sleep = '1uA'\nlistening = '5mA'\nsending = '7mA'\n");
        desk
    }

    fn write(&self, name: &str, bytes: &[u8]) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn motenet(&self, arguments: &str) -> Command {
        let mut command = motenet(arguments);
        command.current_dir(&self.0);
        command
    }

    /// Takes the files out of a folder, by name.
    fn take(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let folder = self.0.path().join(folder);
        let files = fs::read_dir(&folder).unwrap().map(Result::unwrap);
        let read = |file: fs::DirEntry| {
            (file.file_name().into_string().unwrap(), fs::read(file.path()).unwrap())
        };
        let files = files.map(read).collect();
        fs::remove_dir_all(folder).unwrap();
        files
    }

    /// What `provision` writes, with the other commands' defaults.
    fn records(&self, arguments: &str) -> Vec<Settings> {
        let pan = if arguments.contains("--pan") { "" } else { "--pan 5" };
        let secure = if arguments.contains("--secure") { "" } else { "--secure=false" };
        succeed(&mut self.motenet(&format!("provision {arguments} {pan} {secure}")));
        by_address(&self.take("settings"))
    }
}

/// Without their keys, which only `provision` draws at random. A profile says whether there was one.
fn by_address(files: &BTreeMap<String, Vec<u8>>) -> Vec<Settings> {
    let files = files.iter().filter(|(name, _)| name.ends_with(".bin"));
    let records = files.map(|(_, bytes)| Settings::decode(bytes).unwrap().unwrap());
    let mut records: Vec<_> = records.map(|record| Settings { key: None, ..record }).collect();
    records.sort_by_key(|record| record.profile.address);
    records
}

fn assert_refused(command: &mut Command, key: &str) {
    let message = refusal(command);
    assert!(message.contains(&format!("--{key} ")), "{key}: {message}");
}

#[test]
fn every_setting_has_a_row() {
    let mut keys: Vec<_> = Scenario::keys().into_iter().map(|key| key.name).collect();
    let mut listed: Vec<_> = rows().map(|(_, key, _)| key).collect();
    keys.sort();
    listed.sort_unstable();
    assert_eq!(keys, listed);
}

#[test]
fn provision_drops_no_setting() {
    let desk = Desk::new();
    for (fate, key, [without, with]) in rows() {
        if fate == Refused {
            assert_refused(&mut desk.motenet(&format!("provision {with}")), key);
            continue;
        }
        let [before, after] = [without, with].map(|arguments| desk.records(&arguments));
        // The world decides a board's neighbours, its component's size and its link's timing, and nothing else.
        let chosen = |records: &[Settings]| {
            let Profile { retries, link_delay, ports, size_bound, .. } = before[0].profile;
            match key {
                "app" | "diameter" | "round" | "neighbours" | "bound" => records[0].clone(),
                _ => Settings {
                    profile: Profile {
                        retries,
                        link_delay,
                        ports,
                        size_bound,
                        ..records[0].profile
                    },
                    network: Default::default(),
                    key: None,
                },
            }
        };
        assert_eq!(chosen(&before) != chosen(&after), fate == Board, "{key}");
    }
}

/// The profile and the diameter that the first mote's board is told in a live run.
fn told_in_the_loop(desk: &Desk, arguments: &str, id: u32) -> (Profile, u32) {
    let mut run = desk.motenet(&format!("run {arguments} --live --board {id}"));
    let mut run = Process::watching_errors(&mut run);
    let mut socket = Socket::connect(run.address());
    socket.skip_frame();
    socket.write(&frame(&Hello::of::<LeaderAppC<LcrC>>()));
    socket.skip_frame();
    let [mut profile, mut diameter] = [Call::Profile, Call::Diameter].map(|call| {
        socket.write(&frame(&call));
        hil::read_frame(&mut [0; _], || Some(socket.read())).unwrap().to_vec()
    });
    // The released firmware reads only the profile, and must find it first.
    let released: Profile = hil::decode(&mut profile.clone()).unwrap();
    let (_, radio, may_lead, voters, is_secured): (Profile, _, _, _, _) =
        hil::decode(&mut profile).unwrap();
    (
        Profile { radio, may_lead, voters, is_secured, ..released },
        hil::decode(&mut diameter).unwrap(),
    )
}

#[test]
fn a_live_run_drops_no_setting() {
    let desk = Desk::new();
    for (fate, key, [_, with]) in rows() {
        let mut live = desk.motenet(&format!("run {with} --live --speed 1000 --board 1 --json"));
        match fate {
            Board => {
                let Settings { profile, network, .. } = desk.records(&with).remove(0);
                let (told, diameter) = told_in_the_loop(&desk, &with, profile.id);
                assert_eq!(told, profile, "{key}");
                assert!(network.neighbours.is_empty() || diameter == network.diameter, "{key}");
            }
            World => {
                let mut live = Process::watching_errors(&mut live);
                let _plug = match with.starts_with("collect") {
                    true => board::<CollectC<LeaseC>>(live.address()),
                    false => board::<LeaderAppC<LcrC>>(live.address()),
                };
                let emulated = json(&mut desk.motenet(&format!("run {with}")));
                // Verdicts may differ, as only an emulated run can go on past its duration.
                let live = live.outcome();
                for figure in ["trace_hash", "frames", "energy_joules"] {
                    assert_eq!(live[figure], emulated[figure], "{key}");
                }
            }
            Refused => assert_refused(&mut live, key),
        }
    }
}

#[test]
fn renode_drops_no_setting() {
    let desk = Desk::new();
    desk.write("image", b"\x7fELF\x01\0\0\0\0\0\0\0\0\0\0\0\0\0\x28");
    // In Renode's place, this keeps the files that it is started with.
    let folder = desk.0.path();
    desk.write("renode", b"#!/bin/sh\n/bin/cp -R . \"${0%/*}/given\"\n");
    fs::set_permissions(folder.join("renode"), fs::Permissions::from_mode(0o755)).unwrap();
    let given = |arguments: &str| {
        let mut command = desk.motenet(&format!("renode {arguments} --image image"));
        let message = refusal(command.env("PATH", folder));
        if message.contains("did not start") { Ok(desk.take("given")) } else { Err(message) }
    };
    for (fate, key, [without, with]) in rows() {
        match (fate, given(&with)) {
            (Board, files) => assert_eq!(by_address(&files.unwrap()), desk.records(&with), "{key}"),
            (World, Ok(files)) => assert!(Ok(files) != given(&without), "{key}"),
            (_, Err(message)) => {
                assert!(message.contains(key.trim_end_matches("-until")), "{key}: {message}")
            }
            (Refused, Ok(_)) => panic!("--{key} is accepted"),
        }
    }
}
