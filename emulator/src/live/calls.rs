//! A board's calls, served by the platform of the mote whose place it takes.

use motenet_components::model::Error as Refusal;
use motenet_components::net::RadioControlProvider;
use motenet_components::prelude::*;
use motenet_firmware::Plain;
use motenet_firmware::settings::BOARD_PORTS;
use motenet_firmware::tether::{self, Call, Event};
use serde::Serialize;

use crate::engine::{Input, Site};

/// How many names of tallies and assumptions a board may use.
const MOST_NAMES: usize = 64;

pub(super) fn event(input: Input<'_>) -> Event<'_> {
    match input {
        Input::Boot => Event::Booted,
        Input::Alarm => Event::Woke,
        Input::Link { port, bytes } => Event::LinkReceived(port, bytes),
        Input::Packet { from, bytes } => Event::PacketReceived(Plain(from), bytes),
        Input::SendDone { kind, result } => Event::PacketSent(kind, result.map_err(Plain)),
        Input::Silent { port } => Event::Silent(port),
        Input::ReadDone(value) => Event::ReadDone(value.map_err(Plain)),
        Input::Serial(bytes) => Event::SerialReceived(bytes),
    }
}

pub(super) fn frame(value: &impl Serialize) -> Vec<u8> {
    tether::encode(value, &mut [0; _]).into()
}

pub(super) enum Served {
    /// With the frame that answers it, which is empty if the call has no result.
    Call(Vec<u8>),
    Done,
}

#[derive(Default)]
pub(super) struct Server {
    /// The probe takes only names that live for ever.
    names: Vec<&'static str>,
}

impl Server {
    /// Carries out the call in a frame, or says what is wrong with it and does nothing.
    pub fn serve(&mut self, site: &mut Site<'_>, call: &[u8]) -> Result<Served, String> {
        let mut call = call.to_vec();
        let answer = match tether::decode(&mut call).ok_or("it sent junk")? {
            Call::Done => return Ok(Served::Done),
            Call::Panicked(text) => return Err(format!("it {}", printable(text))),
            Call::Random(bound) => frame(&site.below(bound)),
            Call::Id => frame(&site.id()),
            Call::Address => frame(&ProvisionProvider::address(site)),
            Call::Initiates => frame(&site.initiates()),
            Call::ReelectionPeriod => frame(&site.reelection_period()),
            Call::SizeBound => frame(&site.size_bound()),
            Call::LinkDelay => frame(&site.link_delay()),
            Call::FirstId => frame(&site.first_id()),
            Call::SendPacket(to, bytes) => outcome(PacketsProvider::send(site, to, packet(bytes)?)),
            Call::Capacity => frame(&site.capacity().min(BOARD_PORTS as Port)),
            Call::Connect(neighbour) => frame(&site.connect(neighbour)),
            Call::Ports => frame(&site.ports()),
            Call::Size => frame(&site.size()),
            Call::Diameter => frame(&site.diameter()),
            Call::AddressOf(port) => {
                let port = within(site.ports(), port)?;
                frame(&NetworkProvider::address(site, port))
            }
            Call::Weight(port) => {
                let port = within(site.ports(), port)?;
                frame(&Plain(site.weight(port)))
            }
            Call::Turn(port) => {
                let port = within(site.ports(), port)?;
                frame(&site.turn(port).map(Plain))
            }
            Call::Ring => frame(&site.ring().map(Plain)),
            Call::LongestHop => frame(&site.longest_hop()),
            Call::StartsTogether => frame(&site.starts_together()),
            Call::Read => outcome(site.read()),
            Call::WriteSerial(bytes) => outcome(site.write(bytes)),
            Call::Load(slot) => frame(&site.load(slot)),
            Call::Save(slot, value) => outcome(site.save(slot, value)),
            Call::Tell(command) => self.obey(site, command).map(|()| Vec::new())?,
        };
        Ok(Served::Call(answer))
    }

    fn obey(&mut self, site: &mut Site<'_>, command: tether::Command<'_>) -> Result<(), String> {
        use tether::Command::*;
        let ports = site.ports().max(site.capacity());
        match command {
            WakeBy(deadline) => site.wake_by(deadline),
            SetLed(led, lit) => site.set(led.0, lit),
            ToggleLed(led) => site.toggle(led.0),
            Log(text) => site.line(format_args!("{}", printable(text))),
            Sent(traffic) => site.sent(traffic.0),
            Hopped(traffic) => site.hopped(traffic.0),
            Believes(belief) => site.believes(belief.map(|belief| belief.0)),
            Tally(name) => site.tally(self.name(name)?),
            Offered(label) => site.offered(label),
            Collected(label) => site.collected(label),
            AssumptionBroken(what) => site.assumption_broken(self.name(what)?),
            SendOnLink(port, bytes) => {
                LinkProvider::send(site, within(ports, port)?, packet(bytes)?)
            }
            Reserve(backlog, burst) => site.reserve(backlog, burst),
            Route(from, to) => site.route(within(ports, from)?, within(ports, to)?),
            Disconnect(port) => site.disconnect(within(ports, port)?),
            Flush => site.flush(),
            SetChannel(channel) => site.set_channel(channel),
            SetPower(dbm) => site.set_power(dbm),
            SetOn(on) => site.set_on(on),
        }
        Ok(())
    }

    fn name(&mut self, name: &str) -> Result<&'static str, String> {
        let name = printable(name);
        if let Some(known) = self.names.iter().find(|&&known| known == name) {
            return Ok(known);
        } else if self.names.len() == MOST_NAMES {
            return Err(format!("it used more than {MOST_NAMES} names in its reports"));
        }
        let name = name.leak();
        self.names.push(name);
        Ok(name)
    }
}

fn outcome(result: Result<(), Refusal>) -> Vec<u8> {
    frame(&result.map_err(Plain))
}

fn packet(bytes: &[u8]) -> Result<Packet, &'static str> {
    Packet::new(bytes).ok_or("it sent a packet that is too long")
}

fn within(ports: Port, port: Port) -> Result<Port, String> {
    if port < ports { Ok(port) } else { Err(format!("it used port {port}, and has only {ports}")) }
}

/// Keeps a board's text from steering a terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
