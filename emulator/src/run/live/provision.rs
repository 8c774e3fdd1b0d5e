//! The settings with which boards form a scenario's network by themselves.

use motenet_components::model::LARGEST_TABLE;
use motenet_components::prelude::{Address, Micros, Port, Profile};
use motenet_firmware::settings::{Neighbour, Settings, Surroundings};
use rustc_hash::FxHashSet;

use crate::error::refuse;
use crate::network::room::{check_room, is_told_its_neighbours};
use crate::{Error, Scenario, Simulation};

pub(super) fn check_boards(
    simulation: &Simulation,
    scenario: &Scenario,
    motes: impl IntoIterator<Item = u32> + Clone,
) -> Result<(), Error> {
    let mut apps = simulation.world().descriptions.iter();
    apps.try_for_each(|app| check_room(scenario, simulation.layout(), app, motes.clone()))
}

/// Why boards could not do this run, if its motes have the network stack that a board has.
pub fn too_much_for_boards(simulation: &Simulation, scenario: &Scenario) -> Option<Error> {
    let motes = simulation.layout().motes();
    simulation.has_stack().then(|| check_boards(simulation, scenario, motes).err())?
}

/// Each mote's settings, by its number. They are what the emulated mote is told, except that
/// boards never start together, and their tables are as large as their image allows.
pub fn provision(simulation: &Simulation, scenario: &Scenario) -> Result<Vec<Settings>, Error> {
    let (layout, told) = (simulation.layout(), &simulation.world().profiles);
    if layout.motes().len() > motenet_components::net::frame::ADDRESSES {
        refuse!(Unsuitable, "a radio network has at most 65,534 motes");
    }
    if layout.ids().iter().collect::<FxHashSet<_>>().len() < layout.ids().len() {
        refuse!(Unsuitable, "each board needs an id of its own");
    }
    check_boards(simulation, scenario, layout.motes())?;
    let is_told = simulation.world().descriptions.iter().any(|app| is_told_its_neighbours(app));
    let ports = scenario.neighbours.unwrap_or(LARGEST_TABLE as Port);
    let settings = |mote| {
        let neighbour = |(port, peer): (Port, &crate::network::Peer)| Neighbour {
            address: peer.mote as Address,
            weight: layout.weight(mote, port),
            turn: layout.turn(mote, port),
        };
        let profile = Profile { ports, ..simulation.profile(mote) };
        if !is_told {
            return Settings { profile, ..Settings::unprovisioned(profile.id) };
        }
        let network = Surroundings {
            size: layout.size(mote),
            diameter: told.diameter.unwrap_or_else(|| layout.diameter()),
            longest_hop: layout.longest_hop(),
            ring: layout.ring(mote),
            neighbours: (0..).zip(layout.peers(mote)).map(neighbour).collect(),
            starts_together: false,
        };
        Settings { profile, network }
    };
    Ok(layout.motes().map(settings).collect())
}

/// When a mote's power comes on.
pub fn boot_time(simulation: &Simulation, mote: u32) -> Micros {
    simulation.world().profiles.boot_time(mote)
}
