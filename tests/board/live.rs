//! Live runs whose boards are threads: the firmware's own side of the protocol, built for the host.

use std::fs;
use std::io::{Read as _, Write};
use std::net::{Shutdown, SocketAddr, TcpStream};
use std::path::Path;
use std::thread;

use motenet::components::apps::{BeaconC, BlinkC, LeaderAppC};
use motenet::components::elections::{EchoC, GhsC, ItaiRodehC, LcrC, TimeSliceC};
use motenet::components::prelude::*;
use motenet::components::reelection::Reelecting;
use motenet_firmware::hil::{self, Cable, Call, Command, Hello};
use rand::{Rng, RngCore, SeedableRng};
use serde_json::json;

use super::support::*;

pub struct Socket(TcpStream);

impl Socket {
    pub fn connect(address: SocketAddr) -> Self {
        let stream = TcpStream::connect(address).unwrap();
        stream.set_nodelay(true).unwrap();
        Self(stream)
    }

    pub fn skip_frame(&mut self) {
        hil::read_frame(&mut [0; _], || Some(self.read()));
    }
}

impl Cable for Socket {
    /// The board's thread ends quietly with its connection.
    fn read(&mut self) -> u8 {
        let mut byte = [0];
        self.0.read_exact(&mut byte).unwrap_or_else(|end| std::panic::resume_unwind(Box::new(end)));
        byte[0]
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0.write_all(bytes).ok();
    }
}

/// Starts a board, and returns its plug.
pub fn board<A: Is<Board>>(address: SocketAddr) -> TcpStream {
    let socket = Socket::connect(address);
    let plug = socket.0.try_clone().unwrap();
    thread::spawn(move || hil::run::<A>(socket));
    plug
}

pub fn frame(value: &impl serde::Serialize) -> Vec<u8> {
    hil::encode(value, &mut [0; _]).into()
}

fn live(run: &str, flags: &str, folder: &Path) -> Process {
    let mut command = motenet(&format!("{run} --live --json --record live.jsonl {flags}"));
    Process::watching_errors(command.current_dir(folder))
}

fn replayed(run: &str, folder: &Path) -> std::process::Command {
    let mut command = motenet(&format!("{run} --recorded live.jsonl"));
    command.current_dir(folder);
    command
}

fn behaves_as_if_emulated<A: Is<Board>>(run: &str) {
    let folder = tempfile::tempdir().unwrap();
    let mut process = live(run, "--speed 1000 --board 1,4,6", folder.path());
    (0..3).for_each(|_| drop(board::<A>(process.address())));
    let emulated = json(&mut motenet(run));
    assert_eq!(emulated["verdict"], "ok");
    assert_eq!(process.outcome(), emulated, "{run}");
    assert!(!process.seen.concat().contains("another program"));
    assert_eq!(json(&mut replayed(run, folder.path())), emulated, "{run}");
}

#[test]
fn boards_change_nothing_in_a_run() {
    behaves_as_if_emulated::<LeaderAppC<LcrC>>("run lcr ring:8");
    behaves_as_if_emulated::<LeaderAppC<GhsC>>("run ghs grid:3x3 --boot 0..500ms");
    behaves_as_if_emulated::<LeaderAppC<ItaiRodehC>>("run itai-rodeh tree:7");
    behaves_as_if_emulated::<LeaderAppC<TimeSliceC>>("run timeslice ring:6");
    behaves_as_if_emulated::<LeaderAppC<LcrC>>("run lcr ring:6 --loss 0.2");
    behaves_as_if_emulated::<LeaderAppC<Reelecting<EchoC>>>(
        "run echo complete:7 --medium disk --cold --param queue=7",
    );
    behaves_as_if_emulated::<BeaconC>("run beacon grid:3x3 --medium sinr --duration 5s");
    behaves_as_if_emulated::<LeaderAppC<Reelecting<LcrC>>>(
        "run lcr line:6 --reelect 20s --crash leader@9s+2s",
    );
    behaves_as_if_emulated::<BlinkC>(
        "run blink line:6 --duration 5s --crash 4@1s+700ms --drift 90",
    );
}

#[test]
fn a_board_that_misbehaves_is_a_crashed_mote() {
    let tell = |command| frame(&Call::Tell(command));
    let mut noise = vec![0; 100_000];
    rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1).fill_bytes(&mut noise);
    let names = (0..100).flat_map(|name| frame(&Call::Tell(Command::Tally(&name.to_string()))));
    let cases = [
        (vec![], "did not answer within 500ms"),
        (noise, "junk"),
        (vec![b'x'; 1000], "junk"),
        ([frame(&Call::Done), frame(&Call::Done)].concat(), "junk"),
        (frame(&Call::Panicked("panicked at \x1b[2J")), "it panicked at  [2J"),
        (tell(Command::SendOnLink(2, &[1])), "port 2"),
        (frame(&Call::Weight(9)), "port 9"),
        (tell(Command::SendOnLink(0, &[1; 48])), "too long"),
        (tell(Command::Flush).repeat(10_001), "with no time passing"),
        (names.collect(), "64 names"),
    ];
    for (bytes, reason) in cases {
        let (run, folder) = ("run lcr ring:4 --ids ascending", tempfile::tempdir().unwrap());
        let mut process = live(run, "--speed 10 --patience 500ms --board 2", folder.path());
        let mut peer = Socket::connect(process.address());
        peer.skip_frame();
        peer.write(&frame(&Hello::of::<LeaderAppC<LcrC>>()));
        peer.skip_frame();
        peer.write(&bytes);
        let news = process.expect("mote 2 has lost its board");
        assert!(news.contains(reason), "{news}");
        let outcome = process.outcome();
        assert_eq!(outcome["verdict"], "violated");
        assert_eq!(json(&mut replayed(run, folder.path())), outcome);
    }
}

/// Answers each event with commands that are well formed, but make no sense.
fn babble(mut peer: Socket, seed: u64) {
    let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(seed);
    peer.skip_frame();
    peer.write(&frame(&Hello::of::<BlinkC>()));
    loop {
        let buffer = &mut [0; _];
        let order = hil::read_frame(buffer, || Some(peer.read())).and_then(hil::decode);
        let Some(hil::Order::Handle(now, _)) = order else { panic!("{order:?}") };
        let mut bytes = vec![0; random.random_range(0..=Packet::CAPACITY)];
        bytes.fill_with(|| [0, 1, 128, 130, 150, random.random()][random.random_range(0..6)]);
        let (port, any) =
            (random.random_range(0..2), random.random::<u32>() >> random.random_range(0..32));
        let calls = [
            Call::Tell(Command::SendOnLink(port, &bytes)),
            Call::Tell(Command::Reserve(any, any.reverse_bits())),
            Call::Tell(Command::Route(port, 1 - port)),
            Call::Tell(Command::Disconnect(port)),
            Call::Tell(Command::SendOnLinkWith(port, &bytes, random.random())),
            Call::Tell(Command::Route(port, NOWHERE)),
            Call::Tell(Command::KeepOnUntil(random.random::<u64>() >> (any % 64))),
            Call::Tell(Command::Flush),
            Call::Tell(Command::SetChannel(any as u8)),
            Call::Tell(Command::SetPower(any as i8)),
            Call::Tell(Command::SetOn(any % 4 > 0)),
            Call::SendPacket(any as Address, &bytes),
            Call::SendPacket(BROADCAST, &bytes),
            Call::Connect(any as Address),
            Call::Random(any),
            Call::Save(any as u8, any),
            Call::Read,
        ];
        let call = calls[random.random_range(0..calls.len())];
        peer.write(&frame(&call));
        if !matches!(call, Call::Tell(_)) {
            peer.skip_frame();
        }
        peer.write(
            &[frame(&Call::Tell(Command::WakeBy(now + 10_000))), frame(&Call::Done)].concat(),
        );
    }
}

#[test]
fn no_command_of_a_board_stops_a_run() {
    for (seed, flags) in
        (0..).zip(["", "--loss 0.1", "--medium sinr", "--medium disk --reelect 1s"])
    {
        let (run, folder) =
            (format!("run lcr grid:2x2 --duration 8s {flags}"), tempfile::tempdir().unwrap());
        let mut process = live(&run, "--speed 1000 --board 2", folder.path());
        let peer = Socket::connect(process.address());
        thread::spawn(move || babble(peer, seed));
        let outcome = process.outcome();
        assert!(!outcome.to_string().contains("panic"), "{flags}: {outcome}");
        assert!(!process.seen.concat().contains("has lost"), "{flags}: {:#?}", process.seen);
        assert_eq!(json(&mut replayed(&run, folder.path())), outcome);
    }
}

#[test]
fn strangers_are_turned_away_and_a_board_may_come_back() {
    let (run, folder) = ("run blink line:2 --duration 1000s", tempfile::tempdir().unwrap());
    let mut process = live(run, "--speed 20 --board 2 --trace", folder.path());
    let address = process.address();
    assert!(address.ip().is_loopback());
    let mut stranger = Socket::connect(address);
    stranger.write(b"GET / HTTP/1.1\0");
    process.expect("no motenet board");

    let first = board::<BlinkC>(address);
    process.expect("2  leds: red");
    board::<BlinkC>(address);
    process.expect("has a board already");
    first.shutdown(Shutdown::Both).unwrap();
    process.expect("2  crashes");
    board::<LeaderAppC<LcrC>>(address);
    process.expect("another program");
    process.expect("2  log: election started");

    // An interrupted run replays as far as it was written.
    let seconds = |line: &str| line.split_whitespace().next().unwrap().parse::<f64>().unwrap();
    let started = seconds(process.seen.last().unwrap());
    while seconds(&process.expect("leds")) < started + 20.0 {}
    let is_event = |line: &&String| line.starts_with(' ');
    let trace: Vec<_> = process.seen.iter().filter(is_event).cloned().collect();
    drop(process);
    let again = succeed(replayed(run, folder.path()).arg("--trace"));
    let length = trace.iter().position(|line| line.contains("election started")).unwrap() + 1;
    assert_eq!(again.lines().take(length).collect::<Vec<_>>(), trace[..length]);
}

#[test]
fn a_run_keeps_pace_with_the_wall_clock() {
    let start = std::time::Instant::now();
    succeed(&mut motenet("run blink line:2 --live --duration 3s --speed 10"));
    assert!(start.elapsed().as_millis() >= 300);
}

#[test]
fn a_recording_of_format_1_replays_and_damage_is_named() {
    let (run, folder) =
        ("run blink line:2 --ids ascending --duration 1s", tempfile::tempdir().unwrap());
    let sample = include_str!("data/recording-format-1.jsonl");
    let with = |text: &str, run: &str| {
        fs::write(folder.path().join("live.jsonl"), text).unwrap();
        replayed(run, folder.path())
    };
    let trace = succeed(with(sample, run).arg("--trace"));
    assert!(trace.contains("0.750000      2  leds: red green"), "{trace}");
    assert_eq!(json(&mut with(&format!("{sample}{{\"turn\":{{\"ti"), run))["verdict"], "ok");

    let wrong_end = format!("{sample}{}\n", json!({"end": {"trace_hash": "0"}}));
    for (text, run, message) in [
        (sample.into(), &format!("{run} --seed 2")[..], "other settings: app=blink"),
        (sample.replace("\"format\":1", "\"format\":2"), run, "reads format 1, not 2"),
        (sample.replacen("turn", "tern", 1), run, "live.jsonl:2:"),
        (sample.replace("250000", "250001"), run, "another way"),
        (sample.replace("\"boards\":[1]", "\"boards\":[7]"), run, "another network"),
        (wrong_end, run, "another way"),
        (String::new(), run, "no recording"),
    ] {
        let refusal = refusal(&mut with(&text, run));
        assert!(refusal.contains(message), "{refusal}");
    }
}

#[test]
fn bad_flags_are_refused() {
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let taken = format!("--live --serial 1={}", taken.local_addr().unwrap().port());
    for (flags, message) in [
        ("--board 2", "--live"),
        ("--live --board 1", "has 11 neighbours, and a board has room for 8"),
        ("--live --board 99", "--board 99"),
        ("--live --board 2,2", "twice"),
        ("--live --board 2=nowhere", "expected a port"),
        ("--live --speed 0", "--speed"),
        ("--live --speed NaN", "--speed"),
        ("--live --patience 0s", "--patience"),
        ("--live --record no/such/folder", "no/such/folder"),
        (&taken, "cannot listen"),
    ] {
        let refusal = refusal(&mut motenet(&format!("run echo star:12 --ids ascending {flags}")));
        assert!(refusal.contains(message), "{flags}: {refusal}");
    }
}
