//! Every medium but the ideal links, behind one trait.

use std::sync::Arc;

use motenet_components::interfaces::{Address, Origin};
use motenet_components::model::{self, Micros, Packet, Port};
use motenet_topologies::Topology;

use crate::engine::World;
use crate::error::refuse;
use crate::scenario::settings::settings;
use crate::scenario::{MEDIUM, Probability};
use crate::{Error, Layout, Outcome, Scenario};

settings! {
    /// The settings that choose and tune a medium.
    pub struct MediumSettings {
        /// The share of frames that a link loses [default: 0]
        #[arg(long, value_name = "SHARE", help_heading = MEDIUM)]
        pub loss: Option<Probability>,
    }
}

/// Each medium's name and description.
pub const MEDIA: &[(&str, &str)] =
    &[("links", "the graph's links, first in first out, with random delays")];

/// What a run asks of its medium.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Needs {
    /// The ideal links will not do: the app uses packets, links may fail, or batteries run down.
    pub stack: bool,
    /// The app opens its own ports. Otherwise the medium opens those of the layout, at each boot.
    pub own_connections: bool,
}

/// Lays out the network that the medium makes of a topology. Ideal links need no medium.
pub(crate) fn prepare(
    scenario: &Scenario,
    topology: Arc<Topology>,
    needs: Needs,
) -> Result<(Arc<Layout>, Option<Box<dyn Medium>>), Error> {
    if needs.stack || needs.own_connections || scenario.medium.loss.is_some() {
        refuse!("only ideal links are built yet");
    }
    Ok((Arc::new(Layout::new(topology, scenario.ids.as_ref(), scenario.seed())?), None))
}

/// An event of the network stack, for a mote's app.
#[derive(Clone, Copy, Debug)]
pub enum Upcall {
    Link { port: Port, packet: Packet },
    Packet { from: Origin, packet: Packet },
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
    fn next_upcall(&mut self, world: &mut World) -> Option<(u32, Upcall)>;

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
    /// Fills in `load` and the energy, and closes its files.
    fn finish(&mut self, world: &World, outcome: &mut Outcome) -> Result<(), Error>;
}
