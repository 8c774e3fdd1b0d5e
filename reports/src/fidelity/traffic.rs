//! The experiments' network: senders of 20-byte payloads, and one mote that counts them.

use std::sync::Arc;

use motenet_components::prelude::*;
use motenet_emulator::scenario::Time;
use motenet_emulator::{App, Outcome, Scenario, Simulation};
use motenet_topologies::{Builder, Direction, LinkProperties, LoadOptions};

use super::Failure;

/// The mote that all senders reach.
const SINK: Address = 0;
/// With the byte that marks our frames and the time of sending, it makes a payload of 20 bytes.
const PADDING: [u8; 11] = [1; 11];

/// When a sender has something to send.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Load {
    #[default]
    None,
    Every(Micros),
    /// A Poisson process with this mean gap. Packets wait for their turn.
    AtRandom(Micros),
    Saturated,
}

#[state]
struct TrafficMote {
    load: Load,
    to: Address,
    next: Deadline,
    waiting: u32,
    /// By sender.
    received: Vec<u32>,
}

#[component(is Board, uses(boot: Boot, alarm: Alarm, random: Random, packets: Packets, probe: Probe))]
impl TrafficMote {
    #[event(boot)]
    fn booted(&mut self) {
        if self.load != Load::None {
            self.next = Deadline(self.random().below(5000).into());
            self.alarm().wake_by(self.next.0);
        }
    }

    #[event(alarm)]
    fn woke(&mut self) {
        let gap = match self.load {
            Load::Every(period) => period,
            Load::AtRandom(mean) => {
                let uniform =
                    (f64::from(self.random().below(u32::MAX)) + 0.5) / f64::from(u32::MAX);
                (-uniform.ln() * mean as f64) as Micros
            }
            Load::None | Load::Saturated => NEVER,
        };
        self.next.0 = self.next.0.saturating_add(gap);
        self.alarm().wake_by(self.next.0);
        self.waiting = if self.load == Load::Saturated { u32::MAX } else { self.waiting + 1 };
        self.send_next();
    }

    #[event(packets)]
    fn send_done(&mut self, _: u8, _: Result<(), Error>) {
        self.send_next();
    }

    #[event(packets)]
    fn receive(&mut self, from: Origin, bytes: &[u8]) {
        if let Some((_, sent_at)) = Packet::split_last::<Micros>(bytes) {
            let latency = self.alarm().now() - sent_at;
            self.probe().sample("latency", latency.cast_signed());
        }
        if let Some(count) = self.received.get_mut(usize::from(from.address)) {
            *count += 1;
        }
    }

    fn send_next(&mut self) {
        let mut packet = Packet::new(&PADDING).unwrap_or_default();
        packet.push(&self.alarm().now());
        if self.waiting > 0 && self.packets().send(self.to, packet).is_ok() {
            self.waiting -= 1;
        }
    }
}

/// One run on the medium `sinr`.
pub(super) struct Trial<'a> {
    pub(crate) radio: &'a str,
    pub(crate) noise: &'a str,
    /// Between each sender and the sink, both ways.
    pub(crate) gains: &'a [f64],
    /// Whether senders hear each other, at -60 dBm.
    pub(crate) audible: bool,
    pub(crate) acked: bool,
    pub(crate) load: Load,
    pub(crate) seconds: u64,
}

/// What one sender achieved.
#[derive(Clone, Copy)]
pub(super) struct Tally {
    /// Frames on the air, retries included.
    pub(crate) sent: f64,
    /// Packets that the sink's program got.
    pub(crate) received: f64,
}

impl Tally {
    pub(crate) fn delivery(self) -> f64 {
        self.received / self.sent
    }

    pub(crate) fn sum(tallies: &[Self]) -> Self {
        let total = |of: fn(&Self) -> f64| tallies.iter().map(of).sum();
        Self { sent: total(|tally| tally.sent), received: total(|tally| tally.received) }
    }
}

impl Trial<'_> {
    pub(crate) fn run(&self) -> Result<Vec<Tally>, Failure> {
        let (outcome, received) = self.run_with(Scenario::default())?;
        let tally =
            |(sent, received): (u32, u32)| Tally { sent: sent.into(), received: received.into() };
        Ok(outcome.load.into_iter().zip(received).skip(1).map(tally).collect())
    }

    /// Runs it with further settings. It also gives the packets that the sink got, by sender.
    pub(crate) fn run_with(&self, scenario: Scenario) -> Result<(Outcome, Vec<u32>), Failure> {
        let (mut builder, motes) = (Builder::default(), self.gains.len() + 1);
        let with = |gain| LinkProperties { gain: Some(gain), ..LinkProperties::default() };
        let sink = builder.mote("0")?;
        for &gain in self.gains {
            let sender = builder.mote(&builder.mote_count().to_string())?;
            builder.link(sender, sink, Direction::TwoWay, with(gain))?;
            for other in (1..sender).filter(|_| self.audible) {
                builder.link(sender, other, Direction::TwoWay, with(-60.0))?;
            }
        }
        let scenario = scenario.with("medium", "sinr")?.with("radio", self.radio)?;
        let scenario =
            scenario.with("noise", self.noise)?.with("duration", Time::seconds(self.seconds))?;
        let topology = Arc::new(builder.finish(&LoadOptions::default())?);
        let mut simulation =
            Simulation::of(&App::new::<TrafficMote>("traffic", ""), &scenario, topology)?;
        for mote in 0..motes as u32 {
            let mut program = Mote::<TrafficMote>::default();
            let to = if self.acked { SINK } else { BROADCAST };
            program.component = match mote == sink {
                true => TrafficMote { received: vec![0; motes], ..TrafficMote::default() },
                false => TrafficMote { load: self.load, to, ..TrafficMote::default() },
            };
            simulation.install(mote, Box::new(program));
        }
        simulation.run_until(Time::seconds(self.seconds).0)?;
        let received =
            simulation.state::<TrafficMote>(sink).ok_or("the sink is gone")?.received.clone();
        let outcome = simulation.finish()?;
        if let Some(violation) = outcome.violation {
            return Err(violation.text.into());
        }
        Ok((outcome, received))
    }
}
