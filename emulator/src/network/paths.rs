//! What a topology's link is on each medium.

use motenet_radio_models::Path;
use motenet_topologies::{DEFAULT_NOISE_FLOOR, LinkProperties, Topology};

use crate::Scenario;
use crate::scenario::MediumKind;

/// This many dB over the noise, a radio loses next to nothing.
const CLEAR_MARGIN: f64 = 8.0;

/// Turns links into paths, so that each loses on the medium what its file says.
#[derive(Clone, Copy)]
pub(crate) struct PathRule {
    medium: MediumKind,
    /// Of links that have none of their own.
    loss: f64,
    /// The share of frames that are sent at all, where the medium fails a send for all receivers at once.
    send_success: f64,
    own_noise: f64,
    /// The dB by which signals are weaker than a file's, which are those at 0 dBm.
    weakening: f64,
}

impl PathRule {
    pub(crate) fn new(scenario: &Scenario, topology: &Topology) -> Self {
        let medium = scenario.medium.kind();
        let disk =
            topology.disk().filter(|disk| medium == MediumKind::Disk && disk.success_tx > 0.0);
        Self {
            medium,
            loss: scenario.medium.loss(),
            send_success: disk.map_or(1.0, |disk| disk.success_tx),
            own_noise: scenario.medium.chip().own_noise_dbm(),
            weakening: (-f64::from(scenario.medium.strength())).max(0.0),
        }
    }

    /// The least gain that loses nothing to a receiver whose file gives it this noise floor.
    #[inline]
    fn clear_gain(&self, noise_floor: Option<f64>) -> f64 {
        noise_floor.unwrap_or(DEFAULT_NOISE_FLOOR).max(self.own_noise) + CLEAR_MARGIN
    }

    /// The path of one direction, unless the medium has none. `noise_floor` is the file's for the receiver.
    #[inline]
    pub(crate) fn path(
        &self,
        from: u32,
        to: u32,
        link: LinkProperties,
        noise_floor: Option<f64>,
    ) -> Option<Path> {
        let carries = link.loss != Some(1.0);
        let gain = match (self.medium, link.gain) {
            // A measured loss includes what noise did, which must not be counted again. That gives
            // a faint link no margin to spend, so a weaker signal takes the gift back.
            (MediumKind::Sinr, Some(gain)) if carries && link.loss.is_some() => {
                gain.max(self.clear_gain(noise_floor) - self.weakening)
            }
            (MediumKind::Sinr, Some(gain)) => gain,
            _ if link.is_usable(noise_floor) => Path::STRONG_GAIN,
            _ => return None,
        };
        let loss = match link.loss {
            Some(loss) if self.send_success < 1.0 => {
                (1.0 - (1.0 - loss) / self.send_success).max(0.0)
            }
            loss => loss.unwrap_or(self.loss),
        };
        Some(Path { from, to, gain, loss, carries })
    }
}
