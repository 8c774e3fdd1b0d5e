//! A mote's serial port as a socket, through the library.

use std::io::{Read as _, Write};
use std::net::{Ipv4Addr, Shutdown, TcpStream};
use std::sync::mpsc::channel;
use std::thread;

use motenet::components::prelude::*;
use motenet::{App, Scenario, Simulation};
use motenet_emulator::live::{Live, Session, replay};
use motenet_emulator::trace::Record;

/// Greets, and then repeats all that it is told in capitals.
#[state]
struct Shout;

#[component(is Board, uses(boot: Boot, serial: Serial))]
impl Shout {
    #[event(boot)]
    fn booted(&mut self) {
        self.serial().write(b"ready\n").unwrap();
    }

    #[event(serial)]
    fn received(&mut self, bytes: &[u8]) {
        self.serial().write(&bytes.to_ascii_uppercase()).unwrap();
    }
}

/// Runs live beside `gateway`, and checks that the replay has the same trace.
fn run_with<T: Send + 'static>(gateway: fn(TcpStream) -> T) -> (T, Vec<Record>) {
    let scenario = Scenario::new("shout", "line:2")
        .with("duration", "10s")
        .unwrap()
        .with("boot", "2s")
        .unwrap();
    let app = App::new::<Shout>("shout", "");
    let simulation = || Simulation::of(&app, &scenario, scenario.load_topology().unwrap()).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    let live = Live {
        speed: 10.0,
        gateways: vec![("2".parse().unwrap(), (Ipv4Addr::LOCALHOST, 0).into())],
        record: Some(file.path().into()),
        ..Live::default()
    };
    let (tell, news) = channel();
    let notify = |text: &str| tell.send(text.to_string()).unwrap();
    let session = Session::open(live, simulation(), &scenario, notify).unwrap();
    let stream = TcpStream::connect(news.recv().unwrap().rsplit(' ').next().unwrap()).unwrap();
    let gateway = thread::spawn(move || gateway(stream));

    let (mut trace, mut again) = (Vec::new(), Vec::new());
    let keep = |trace: &mut Vec<Record>, record| {
        trace.push(record);
        Ok::<_, motenet::Error>(())
    };
    session.run(|record| keep(&mut trace, record)).unwrap();
    replay(file.path(), simulation(), &scenario, notify, |record| keep(&mut again, record))
        .unwrap();
    assert_eq!(trace, again);
    (gateway.join().unwrap(), trace)
}

#[test]
fn a_gateway_reads_from_the_boot_on_and_writes() {
    let (heard, _) = run_with(|mut stream| {
        stream.write_all("hello, mote\n".repeat(20).as_bytes()).unwrap();
        stream.shutdown(Shutdown::Write).unwrap();
        let mut heard = String::new();
        stream.read_to_string(&mut heard).unwrap();
        heard
    });
    assert_eq!(heard, format!("ready\n{}", "HELLO, MOTE\n".repeat(20)));
}

#[test]
fn a_flood_is_slowed_to_the_rate_of_a_serial_line() {
    let ((), trace) = run_with(|mut stream| while stream.write_all(&[b'x'; 4096]).is_ok() {});
    let echoed = trace.iter().map(|record| match &record.what {
        motenet_emulator::trace::What::Serial(bytes) => bytes.len(),
        _ => 0,
    });
    let echoed: usize = echoed.sum();
    assert!((1000..=115_200 + 64).contains(&echoed), "{echoed}");
}
