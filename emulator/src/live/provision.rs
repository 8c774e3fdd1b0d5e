//! The settings with which boards form a scenario's network by themselves.

use motenet_components::prelude::{Address, Port};
use motenet_firmware::Plain;
use motenet_firmware::settings::{BOARD_PORTS, Neighbour, Settings};

use crate::error::refuse;
use crate::{Error, Layout, Scenario, Simulation};

pub(super) fn check_degree(layout: &Layout, mote: u32) -> Result<(), Error> {
    let degree = layout.peers(mote).len();
    if degree > BOARD_PORTS {
        let name = layout.name(mote);
        refuse!("mote {name} has {degree} neighbours, and a board has room for {BOARD_PORTS}");
    }
    Ok(())
}

/// Each mote's settings, by its number. They are what the emulated mote is told, except that
/// boards never start together, and allow for the delays of a real radio.
pub fn provision(simulation: &Simulation, scenario: &Scenario) -> Result<Vec<Settings>, Error> {
    let (layout, told) = (simulation.layout(), &simulation.world().provisions);
    if layout.motes().len() > motenet_components::net::frame::ADDRESSES {
        refuse!("a radio network has at most 65,534 motes");
    }
    let finds_neighbours =
        simulation.world().descriptions.iter().any(|app| app.uses("Connections"));
    let settings = |mote| {
        check_degree(layout, mote)?;
        let neighbour = |(port, peer): (Port, &crate::layout::Peer)| Neighbour {
            address: peer.mote as Address,
            weight: Plain(layout.weight(mote, port)),
            turn: layout.turn(mote, port).map(Plain),
        };
        let alone = Settings::unprovisioned(layout.id(mote));
        let least_delay = if scenario.round.is_some() { 0 } else { alone.link_delay };
        let own = Settings {
            address: mote as Address,
            initiates: told.initiates(mote),
            reelection_period: told.reelection_period,
            size_bound: told.size_bound,
            link_delay: told.link_delay.max(least_delay),
            first_id: layout.first_id(),
            ..alone
        };
        if finds_neighbours {
            return Ok(own);
        }
        Ok(Settings {
            size: layout.size(mote),
            diameter: told.diameter.unwrap_or_else(|| layout.diameter()),
            longest_hop: layout.longest_hop(),
            ring: layout.ring(mote).map(Plain),
            neighbours: (0..).zip(layout.peers(mote)).map(neighbour).collect(),
            ..own
        })
    };
    layout.motes().map(settings).collect()
}
