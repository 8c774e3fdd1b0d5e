//! Radios with a range, and the links that they make.

use crate::error::{Error, Result};
use crate::limits::MAX_MAGNITUDE;
use crate::links::loss_of_delivery;
use crate::listing::Listing;
use crate::{Direction, LinkProperties, Topology, space};

/// A radio that reaches a fixed distance, as in Cooja's media.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Disk {
    /// Motes this close are linked, in metres.
    pub range: f64,
    /// Motes this close disturb each other. As in Cooja's files, it may be less than `range`.
    pub interference_range: f64,
    /// The chance that a frame is sent at all.
    pub success_tx: f64,
    /// The chance that a frame is received at the edge of the range.
    pub success_rx: f64,
    /// How reception depends on distance.
    pub falloff: Falloff,
}

/// How the chance of reception falls within a [`Disk`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Falloff {
    /// With the square of distance, to `success_rx` at the edge: Cooja's `UDGM`.
    Square,
    /// It is `success_rx` everywhere: Cooja's `UDGMConstantLoss`.
    Constant,
    /// As a logistic function of a noisy signal strength: Cooja's `LogisticLoss`.
    Logistic {
        /// The signal strength at the edge, in dBm.
        sensitivity: f64,
        /// The strength at which half the frames arrive, in dBm.
        inflection: f64,
        /// The path loss exponent.
        exponent: f64,
        /// The standard deviation of each frame's strength, in dB.
        sigma: f64,
    },
}

impl Disk {
    /// A loss-free disk that interferes as far as it reaches.
    pub const fn with_range(range: f64) -> Self {
        let falloff = Falloff::Square;
        Self { range, interference_range: range, success_tx: 1.0, success_rx: 1.0, falloff }
    }

    /// The link between two motes this many metres apart, if they are in range. Its loss includes failed sends.
    #[inline]
    pub fn link(&self, distance: f64) -> Option<LinkProperties> {
        (distance <= space::reach(self.range)).then(|| self.quality(distance))
    }

    /// Whether some of its links may lose frames.
    #[inline]
    pub fn is_lossy(&self) -> bool {
        self.success_tx.min(self.success_rx) < 1.0
            || matches!(self.falloff, Falloff::Logistic { .. })
    }

    #[inline]
    pub(crate) fn quality(&self, distance: f64) -> LinkProperties {
        if !self.is_lossy() {
            return LinkProperties::default();
        }
        let reach = if distance == 0.0 { 0.0 } else { (distance / self.range).min(1.0) };
        let (received, gain) = match self.falloff {
            Falloff::Square => (1.0 - reach * reach * (1.0 - self.success_rx), None),
            Falloff::Constant => (self.success_rx, None),
            Falloff::Logistic { sensitivity, inflection, exponent, sigma } => {
                let gain = (sensitivity - 10.0 * exponent * reach.max(1e-9).log10()).min(0.0);
                (mean_logistic(gain - inflection, sigma), Some(gain))
            }
        };
        let loss = Some(loss_of_delivery(self.success_tx * received));
        LinkProperties { loss, gain, ..LinkProperties::default() }
    }

    /// The disk that `--range` makes of a file's own. The interference range keeps its proportion.
    pub(crate) fn resized(own: Option<Self>, range: f64) -> Result<Self> {
        if !(range > 0.0 && range <= MAX_MAGNITUDE) {
            return Err(Error::options(format!("--range must be a distance above 0, not {range}")));
        }
        Ok(match own.filter(|own| own.range > 0.0) {
            Some(own) => Self {
                range,
                interference_range: own.interference_range / own.range * range,
                ..own
            },
            None => Self::with_range(range),
        })
    }
}

/// The mean of the logistic function over a normal distribution, summed to four deviations each way.
fn mean_logistic(mean: f64, sigma: f64) -> f64 {
    let (mut sum, mut weights) = (0.0, 0.0);
    for deviations in (-16..=16).map(|step| f64::from(step) / 4.0) {
        let weight = (-deviations * deviations / 2.0).exp();
        sum += weight / (1.0 + (-mean - sigma * deviations).exp());
        weights += weight;
    }
    sum / weights
}

impl Topology {
    /// These motes with the links that their disk makes, and none if they have no disk.
    pub(crate) fn linked_by_distance(self) -> Result<Self> {
        let mut listing = Listing::default();
        if let Some(disk) = self.disk {
            let points = self.points("a range links motes by their positions")?;
            listing.ends = space::pairs_within(&points, disk.range)?;
            listing.directions = vec![Direction::TwoWay; listing.ends.len()];
            if disk.is_lossy() {
                listing.apply_falloff(&disk, &self.motes);
            }
        }
        let n = self.len();
        let Self { motes, disk, movement, format, notes, .. } = self;
        Ok(Self { disk, movement, format, notes, ..listing.connect(n, motes, false) })
    }

    /// Every mote's position. `need` says why, if one has none.
    pub(crate) fn points(&self, need: &str) -> Result<Vec<[f64; 3]>> {
        let mut points = Vec::with_capacity(self.len());
        for mote in self.two_way.motes() {
            let Some(point) = self.position(mote) else {
                let who = match self.motes.coordinates.is_empty() {
                    true => "this network".to_owned(),
                    false => format!("mote {:?}", self.key(mote)),
                };
                return Err(Error::options(format!("{need}, and {who} has none")));
            };
            points.push(point);
        }
        Ok(points)
    }
}
