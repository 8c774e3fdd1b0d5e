//! What motes can hear on `sinr`, and whether their gains come from their positions.

use motenet_radio_models::{Path, Propagation};
use motenet_topologies::{LINK_MARGIN, Topology};
use rand::RngCore;

use crate::{Scenario, stream};

pub(crate) struct Hearing {
    /// By mote: its noise floor, raised by as much as senders are below 0 dBm.
    pub(crate) floors: Vec<f64>,
    /// Paths with less gain are left out.
    pub(crate) weakest_gain: f64,
}

impl Hearing {
    /// Whether a path is loud enough to count as a link.
    pub(crate) fn is_link(&self, path: &Path) -> bool {
        path.gain + 1e-9 >= self.floors[path.to as usize] + LINK_MARGIN
    }

    pub(crate) fn lowest_floor(&self) -> f64 {
        self.floors.iter().copied().fold(f64::INFINITY, f64::min)
    }

    /// The gains of motes that have positions, unless the topology's own links stand.
    pub(crate) fn propagation(
        &self,
        scenario: &Scenario,
        topology: &Topology,
    ) -> Option<Propagation> {
        let is_implied = scenario.range.is_some() || !limits_links(topology);
        let model = scenario.medium.path_loss_model().or(is_implied.then(Default::default))?;
        let seed = stream(scenario.seed(), "gains").next_u64();
        Some(Propagation::new(model, topology.len(), self.weakest_gain, seed))
    }
}

/// Whether a topology says who is linked. Otherwise the signal alone decides.
pub(crate) fn limits_links(topology: &Topology) -> bool {
    topology.disk().is_some() || topology.links().next().is_some()
}
