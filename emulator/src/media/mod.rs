//! Every medium but the ideal links, behind one trait.
//!
//! Each mote runs the same network stack as on a board. Under the stacks lies a carrier: wires
//! that lose frames, or radios on shared air.

mod carrier;
mod changes;
mod coverage;
mod ledger;
mod patience;
mod radio;
mod settings;
mod stacks;
mod wires;

use std::path::Path;
use std::sync::Arc;

use motenet_components::interfaces::{Address, Origin};
use motenet_components::model::{self, Micros, Packet, Port};
use motenet_topologies::Topology;

use coverage::Coverage;
use radio::Radios;
pub use settings::{Bursts, MediumKind, MediumSettings, NoiseSource};
use stacks::Stacks;
use wires::Wires;

use crate::engine::World;
use crate::error::refuse;
use crate::{Error, Layout, Outcome, Scenario, Simulation};

/// Each medium's name and description.
pub const MEDIA: &[(&str, &str)] =
    &[MediumKind::Links.listing(), MediumKind::Disk.listing(), MediumKind::Sinr.listing()];

/// What a run asks of its medium.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Needs {
    /// The ideal links will not do: the app uses packets, links may fail, or batteries run down.
    pub stack: bool,
    /// The app uses `Link`, or a program that is installed later may.
    pub link: bool,
    /// The app opens its own ports. Otherwise the medium opens those of the layout, at each boot.
    pub own_connections: bool,
}

/// Ideal links need no medium.
type Prepared = (Arc<Layout>, Option<Box<dyn Medium>>);

/// Lays out the network that the medium makes of a topology.
pub(crate) fn prepare(
    scenario: &Scenario,
    topology: Arc<Topology>,
    needs: Needs,
) -> Result<Prepared, Error> {
    let settings = &scenario.medium;
    settings.check(scenario)?;
    let is_ideal = !needs.stack && !needs.own_connections && settings.loses_nothing(&topology);
    if !is_ideal {
        coverage::check_addresses(&topology)?;
    }
    let Coverage { topology, air } = Coverage::new(scenario, topology)?;
    let layout = Arc::new(Layout::new(topology, scenario.ids.as_ref(), scenario.seed())?);
    if is_ideal {
        return Ok((layout, None));
    } else if layout.is_one_way() && needs.link && !needs.own_connections {
        refuse!(
            "this ring's links are one-way, so no ack can come back; give --undirected, or use ideal links"
        );
    }
    let medium: Box<dyn Medium> = match air {
        Some(air) => {
            let retries = patience::on_radio(scenario, &layout, &air);
            let radios = Radios::new(air, layout.motes().len(), settings.power.unwrap_or(0));
            Box::new(Stacks::new(radios, retries, &layout, needs))
        }
        None => {
            let wires = Wires::new(scenario, layout.topology());
            let retries = wires.retries(scenario);
            Box::new(Stacks::new(wires, retries, &layout, needs))
        }
    };
    Ok((layout, Some(medium)))
}

impl Simulation {
    /// Writes every frame from now on to a pcap file, which is complete when the run finishes.
    pub fn capture(&mut self, path: &Path) -> Result<(), Error> {
        let Some(medium) = self.medium() else {
            refuse!("ideal links carry no frames to capture; give --loss, or --medium disk or sinr")
        };
        medium.capture(path)
    }
}

/// An event of the network stack, for a mote's app. Its packet goes apart, so that it fits a register.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Upcall {
    Link { port: Port },
    Packet { from: Origin },
    SendDone { kind: u8, result: Result<(), model::Error> },
    Silent { port: Port },
}

/// A command of a mote's app that has no result.
#[derive(Clone, Copy, Debug)]
pub enum Command {
    Send { port: Port, packet: Packet },
    Reserve { backlog: u32, burst: u32 },
    Route { from: Port, to: Port },
    Disconnect { port: Port },
    Flush,
    SetChannel(u8),
    SetPower(i8),
    SetOn(bool),
}

/// The motes' network stacks and what lies between them.
pub(crate) trait Medium: Send {
    /// The longest that a message takes over one link, but for one in a million.
    fn delay_bound(&self) -> Micros;
    /// Comes before the app's own boot.
    fn boot(&mut self, world: &mut World, mote: u32);
    fn crash(&mut self, world: &mut World, mote: u32);
    /// [`World::links`] has changed.
    fn links_changed(&mut self, world: &mut World);
    /// The time of a [`World::schedule`] has come, whether or not the mote is up.
    fn event(&mut self, world: &mut World, mote: u32, tag: u64);
    /// After every event the engine takes these until there are none, and lets the app handle each
    /// before it asks for the next. So this is the place to run the stacks' tasks.
    fn next_upcall(&mut self, world: &mut World, packet: &mut Packet) -> Option<(u32, Upcall)>;

    fn command(&mut self, world: &mut World, mote: u32, command: Command);
    fn send_packet(
        &mut self,
        world: &mut World,
        mote: u32,
        to: Address,
        packet: Packet,
    ) -> Result<(), model::Error>;
    fn capacity(&mut self, world: &mut World, mote: u32) -> Port;
    fn connect(&mut self, world: &mut World, mote: u32, neighbour: Address) -> Option<Port>;

    /// Whether all that it still does is futile. Asked after its events, while nothing else waits.
    fn is_stalled(&self, world: &World) -> bool;
    /// What a mote's radio has used so far.
    fn joules(&mut self, world: &World, mote: u32) -> f64;
    /// Writes every frame from now on to a pcap file.
    fn capture(&mut self, path: &Path) -> Result<(), Error>;
    /// Fills in `load` and the energy, and closes its files.
    fn finish(&mut self, world: &World, outcome: &mut Outcome) -> Result<(), Error>;
}
