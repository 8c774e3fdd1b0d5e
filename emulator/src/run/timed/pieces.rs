//! The pieces that a network is in, and what keeps them apart.

use motenet_topologies::Graph;

use super::Simulation;
use crate::observe::outcome::Split;

impl Simulation {
    /// The motes that are up, grouped by which can reach each other over links that work both ways.
    /// Those that follow a leader over a faint link count to its group.
    pub fn components(&self) -> Vec<Vec<u32>> {
        let guests = self.world().leadership.iter().flat_map(|it| it.guests_and_their_leaders());
        let links = self.world().working_links();
        self.live_groups(&Graph::from_edges(links.len(), links.edges().chain(guests)))
    }

    pub(super) fn live_groups(&self, links: &Graph) -> Vec<Vec<u32>> {
        let mut components = links.components().members();
        components.retain(|members| self.world().is_up(members[0]));
        components
    }

    /// None if the live motes are in one piece.
    pub(super) fn split(&mut self) -> Option<Split> {
        let (pieces, now, world) = (self.components(), self.now(), self.world_mut());
        let network = (&*world.layout, &world.links, world.dynamics.as_deref_mut());
        (pieces.len() > 1).then(|| Split::of(&pieces, network, now))
    }
}
