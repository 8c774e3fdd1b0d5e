//! An app with ports of its own and TinyOS's serial framing, in the emulator and on boards.

#[path = "../../examples/station/app.rs"]
mod app;

use std::fs;
use std::net::Ipv4Addr;
use std::path::Path;
use std::process::Command;
use std::sync::mpsc::channel;
use std::thread;

use motenet::{App, Error, Scenario, Simulation};
use motenet_emulator::Input;
use motenet_emulator::live::{Live, Session};
use motenet_emulator::trace::{Record, What};

use super::images::image;
use super::support::*;

/// A request, with the sequence number 1, and its ack. `tinyos3` computed the checksums.
const REQUEST: [u8; 14] =
    [0x7e, 0x44, 0x1, 0x0, 0xff, 0xff, 0x0, 0x0, 0x0, 0x0, 0x2, 0x80, 0xe5, 0x7e];
const ACK: [u8; 6] = [0x7e, 0x43, 0x1, 0xbe, 0x48, 0x7e];
/// From address 0: mote 1 reads 21.5 °C and 320 lx.
const REPORT: [u8; 25] = [
    0x7e, 0x45, 0x0, 0xff, 0xff, 0x0, 0x0, 0xc, 0x22, 0x1, 0x1, 0x0, 0x0, 0x0, 0x66, 0x8, 0x0, 0x0,
    0x40, 0x1, 0x0, 0x0, 0xc4, 0x4c, 0x7e,
];

fn example(file: &str) -> String {
    format!("{CHECKOUT}/examples/station/{file}")
}

fn scenario(inputs: &str) -> Scenario {
    let settings = [("ids", "ascending"), ("duration", "40s"), ("sensor", inputs)];
    let with = |scenario: Scenario, (key, value)| scenario.with(key, value).unwrap();
    settings.into_iter().fold(Scenario::new("station", "line:2"), with)
}

fn stations(scenario: &Scenario) -> Result<Simulation, Error> {
    Simulation::of(&App::new::<app::StationC>("station", ""), scenario, scenario.load_topology()?)
}

fn trace(simulation: Simulation) -> Vec<Record> {
    let mut trace = Vec::new();
    let keep = |record| {
        trace.push(record);
        Ok::<_, Error>(())
    };
    simulation.run_traced(keep).unwrap();
    trace
}

/// What the first mote logs, and in which millisecond.
fn log(trace: &[Record]) -> Vec<(u64, &str)> {
    let lines = trace.iter().filter(|record| record.mote == Some(0));
    lines
        .filter_map(|record| match &record.what {
            What::Log(text) => Some((record.time / 1000, text.as_str())),
            _ => None,
        })
        .collect()
}

#[test]
fn a_file_serves_each_port_from_its_column() {
    let scenario = scenario(&example("inputs.csv")).with("param", "period=35s").unwrap();
    let trace = trace(stations(&scenario).unwrap());
    let [(1000..1020, pressed), (35_000, periodic), _] = log(&trace)[..] else {
        panic!("{:?}", log(&trace))
    };
    assert_eq!(pressed, "station 2: temperature 1800, light 40");
    assert_eq!(periodic, "station 1: temperature 2175, light 320");
}

#[test]
fn a_short_press_is_seen_on_a_drifting_clock_and_its_bounces_are_not() {
    let file = tempfile::NamedTempFile::with_suffix(".csv").unwrap();
    let rows = "0,1,2,0\n39,,,1\n39.001,,,0\n39.002,,,1\n39.003,,,0\n";
    fs::write(&file, format!("Time,Temperature,Light,Button\n{rows}")).unwrap();
    for seed in 1..=4 {
        let scenario = scenario(file.path().to_str().unwrap()).with("drift", 900).unwrap();
        let trace = trace(stations(&scenario.with("seed", seed).unwrap()).unwrap());
        let own: Vec<_> =
            log(&trace).into_iter().filter(|line| line.1.starts_with("station 1")).collect();
        assert_eq!(own, [(39_000, "station 1: temperature 1, light 2")]);
    }
}

#[test]
fn a_model_serves_a_port() {
    let mut simulation = stations(&scenario("7")).unwrap();
    simulation.feed_port("light", |id, time| Some(id as i32 * (time.0 / 1_000_000) as i32));
    simulation.feed_port("button", |id, time| Some((id == 2 && time.0 >= 5_000_000).into()));
    let trace = trace(simulation);
    assert!(matches!(log(&trace)[..], [(5000..5030, "station 2: temperature 7, light 10")]));
}

#[test]
fn a_file_that_does_not_fit_the_ports_is_refused() {
    let file = tempfile::NamedTempFile::with_suffix(".csv").unwrap();
    for (text, message) in [
        ("time,temperature\n0,1\n", "no column for the app's sensor `light`"),
        ("time,temperature,light,buton\n0,1,2,0\n", "no input `buton`"),
        ("time,temperature,light\n0,1,dim\n", ":2"),
    ] {
        fs::write(&file, text).unwrap();
        let error = stations(&scenario(file.path().to_str().unwrap())).err().unwrap().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn only_an_intact_tinyos_frame_is_acknowledged_and_answered() {
    let mut damaged = REQUEST;
    damaged[3] ^= 4;
    let input = [&[b'x'; 300][..], &damaged, &[0x7e, 0x7d, 0x7e], &REQUEST].concat();
    let mut simulation = stations(&scenario(&example("inputs.csv"))).unwrap();
    simulation.keep_trace();
    while simulation.step(1000).unwrap() {}
    input.chunks(5).for_each(|bytes| simulation.inject(0, Input::Serial(bytes)));
    while simulation.step(500_000).unwrap() {}
    let written = simulation.take_trace().flat_map(|record| match record.what {
        What::Serial(bytes) if record.mote == Some(0) => bytes.to_vec(),
        _ => Vec::new(),
    });
    assert_eq!(written.collect::<Vec<_>>(), [&ACK[..], &REPORT].concat());
}

#[test]
#[ignore = "needs the Python package tinyos3"]
fn tinyoss_own_client_talks_to_a_live_mote() {
    let scenario = scenario(&example("inputs.csv")).with("duration", "25s").unwrap();
    let gateways = vec![("1".parse().unwrap(), (Ipv4Addr::LOCALHOST, 0).into())];
    let (tell, news) = channel();
    // The run outlives the test, so that a slow client is no failure.
    thread::spawn(move || {
        let mut simulation = stations(&scenario).unwrap();
        simulation.feed_port("button", |_, _| Some(0));
        let notify = |text: &str| drop(tell.send(text.to_string()));
        let live = Live { gateways, speed: 0.1, ..Live::default() };
        Session::open(live, simulation, &scenario, notify)?.run(|_| Ok::<_, Error>(()))
    });
    let source = format!("network@{}", news.recv().unwrap().rsplit(' ').next().unwrap());
    let said = succeed(
        Command::new(tools().join("python/bin/python")).args([example("listen.py"), source]),
    );
    assert!(said.ends_with("station 1: 21.5 degrees, 320 lx\n"), "{said}");
}

#[test]
#[ignore = "needs Renode and a Cortex-M toolchain"]
fn on_boards_drivers_serve_the_ports() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("request"), REQUEST).unwrap();
    fs::copy(Path::new(&example("sensors.resc")), folder.path().join("sensors")).unwrap();
    // Any app without neighbour tables has the same settings.
    let arguments = "beacon line:2 --ids ascending --duration 2s --setup sensors --serial 1=request \
        --press 2@1s --press 2@1.5s";
    let run = on_renode(&image("nrf52840", "station"), arguments, folder.path()).remove(0);
    assert!(
        bytes_of(&run["boards"][0]["serial"]).starts_with(&[&ACK[..], &REPORT].concat()),
        "{run}"
    );
    let heard = |line: &(f64, u64, &str)| {
        line.1 == 1 && line.2.ends_with("station 2: temperature 2150, light 320")
    };
    let heard: Vec<_> = log_of(&run).into_iter().filter(heard).map(|line| line.0).collect();
    assert!(matches!(heard[..], [1.0..1.02, 1.5..1.52]), "{heard:?}");
}
