//! What motes can hear on `sinr`, and whether their gains come from their positions.

use motenet_radio_models::{Path, PathLoss, Position, Propagation};
use motenet_topologies::{LINK_MARGIN, Topology};
use rand::RngCore;

use crate::scenario::MediumKind;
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

    /// The gains that a model and the scenario's seed give these motes.
    pub(crate) fn propagation(&self, model: PathLoss, scenario: &Scenario) -> Propagation {
        let seed = stream(scenario.seed(), "gains").next_u64();
        Propagation::new(model, self.floors.len(), self.weakest_gain, seed)
    }
}

/// The model for motes that have positions and no survey, unless the topology's own links stand.
pub(crate) fn guessed_model(scenario: &Scenario, topology: &Topology) -> Option<PathLoss> {
    let is_implied = scenario.range.is_some() || !limits_links(topology);
    scenario.medium.path_loss_model().or(is_implied.then(Default::default))
}

impl Scenario {
    /// Whether its gains come from this topology's positions alone.
    #[doc(hidden)]
    pub fn guesses_links(&self, topology: &Topology) -> bool {
        self.medium.kind() == MediumKind::Sinr
            && self.medium.survey.is_none()
            && guessed_model(self, topology).is_some()
            && positions(topology).is_some()
    }
}

/// Every mote's position, if each has one.
pub(crate) fn positions(topology: &Topology) -> Option<Vec<Position>> {
    topology.two_way().motes().map(|mote| topology.position(mote)).collect()
}

/// Whether a topology says who is linked. Otherwise the signal alone decides.
pub(crate) fn limits_links(topology: &Topology) -> bool {
    topology.disk().is_some() || topology.links().next().is_some()
}
