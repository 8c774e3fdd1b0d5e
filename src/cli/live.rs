//! `run --live`: paced to the wall clock, with motes and gateways outside.

use std::io::{self, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use motenet_emulator::live::{self, Live, Session};
use motenet_emulator::scenario::{Time, Who};
use motenet_emulator::trace::Record;
use motenet_emulator::{Outcome, Scenario, Simulation};

#[derive(clap::Args)]
#[group(id = "live_flags")]
#[command(next_help_heading = "Live")]
pub(super) struct Args {
    /// Keep pace with the wall clock, so that boards and gateways can take part
    #[arg(long)]
    live: bool,
    /// Emulated seconds to each second on the wall [default: 1]
    #[arg(long, value_name = "FACTOR", requires = "live")]
    speed: Option<f64>,
    /// Let a board, such as QEMU, take a mote's place over TCP [default: any free port, on loopback]
    #[arg(long, value_name = "WHO[=[IP:]PORT]", value_parser = socket, value_delimiter = ',', requires = "live")]
    board: Vec<(Who, SocketAddr)>,
    /// Make a mote's serial port a TCP socket [default: any free port, on loopback]
    #[arg(long, value_name = "WHO[=[IP:]PORT]", value_parser = socket, value_delimiter = ',', requires = "live")]
    serial: Vec<(Who, SocketAddr)>,
    /// A board that takes longer than this to answer has crashed [default: 5s]
    #[arg(long, value_name = "TIME", requires = "live")]
    patience: Option<Time>,
    /// Save all that boards and gateways do
    #[arg(long, value_name = "FILE", requires = "live")]
    pub record: Option<PathBuf>,
    /// Repeat a live run exactly from its --record, with no board or gateway
    #[arg(long, value_name = "FILE", conflicts_with = "live")]
    pub recorded: Option<PathBuf>,
}

fn socket(text: &str) -> Result<(Who, SocketAddr), String> {
    let (who, address) = text.split_once('=').unwrap_or((text, "0"));
    let address = address.trim();
    let address = match address.strip_prefix("localhost:").unwrap_or(address).parse::<u16>() {
        Ok(port) => (Ipv4Addr::LOCALHOST, port).into(),
        Err(_) => address.parse().or(Err("expected a port, or an address such as 0.0.0.0:7000"))?,
    };
    Ok((who.parse()?, address))
}

impl Args {
    pub(super) fn is_asked_for(&self) -> bool {
        self.live || self.recorded.is_some()
    }

    pub(super) fn run(
        &self,
        simulation: Simulation,
        scenario: &Scenario,
        watch: &mut dyn FnMut(Record) -> anyhow::Result<()>,
    ) -> anyhow::Result<Outcome> {
        let notify = |news: &str| drop(writeln!(io::stderr(), "{news}"));
        if let Some(path) = &self.recorded {
            return live::replay(path, simulation, scenario, notify, watch);
        }
        let defaults = Live::default();
        let live = Live {
            speed: self.speed.unwrap_or(defaults.speed),
            boards: self.board.clone(),
            gateways: self.serial.clone(),
            timeout: self.patience.map_or(defaults.timeout, |time| Duration::from_micros(time.0)),
            record: self.record.clone(),
        };
        Session::open(live, simulation, scenario, notify)?.run(watch)
    }
}
