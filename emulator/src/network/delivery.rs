//! The share of frames that each link delivers while no others are on the air.

use std::collections::BTreeMap;

use motenet_components::model::Micros;
use motenet_radio_models::Chip;
use motenet_topologies::{DEFAULT_NOISE_FLOOR, Link, LinkDelivery};

use super::{Dynamics, Layout, Links};
use crate::Scenario;
use crate::scenario::MediumKind;

/// A direction that delivers less is as good as absent.
const LEAST: f64 = 0.005;

/// What decides a link's delivery, besides the link itself.
#[derive(Clone, Copy)]
pub(crate) struct DeliveryRule {
    /// Of links that have none of their own.
    loss: f64,
    /// Where a weak signal loses frames too.
    chip: Option<Chip>,
}

impl DeliveryRule {
    pub(crate) fn of(scenario: &Scenario) -> Self {
        let medium = &scenario.medium;
        let chip = (medium.kind() == MediumKind::Sinr).then(|| medium.chip());
        Self { loss: medium.loss(), chip }
    }

    /// The links between live motes that deliver anything at `now`, if only one way.
    pub(crate) fn links(
        self,
        is_live: impl Fn(u32) -> bool,
        (layout, links, mut dynamics): (&Layout, &Links, Option<&mut Dynamics>),
        now: Micros,
    ) -> Vec<LinkDelivery> {
        let (topology, mut found) = (layout.topology(), BTreeMap::<_, [f64; 2]>::new());
        let mut add = |from: u32, to: u32, loss: f64, gain: Option<f64>| {
            let gain = links.gain(from, to).filter(|_| topology.reaches(from, to)).or(gain);
            let floor = topology.noise_floor(to).unwrap_or(DEFAULT_NOISE_FLOOR);
            let heard = self.chip.zip(gain).map_or(1.0, |(chip, gain)| chip.delivery(gain - floor));
            let share = heard * (1.0 - links.loss(from, to).unwrap_or(loss));
            if share >= LEAST && is_live(to) && !links.is_cut(from, to) {
                found.entry([from.min(to), from.max(to)]).or_default()[usize::from(from > to)] =
                    share;
            }
        };
        for from in layout.motes().filter(|&mote| is_live(mote)) {
            if let Some(dynamics) = &mut dynamics {
                let paths = dynamics.mean_paths(now, from).iter().filter(|path| path.carries);
                paths.for_each(|path| add(from, path.to, path.loss, Some(path.gain)));
                continue;
            }
            let is_there = |link: &Link| link.usable || self.chip.is_some();
            for Link { to, properties, .. } in topology.links_from(from).filter(is_there) {
                // A measured loss includes what noise did.
                let gain = properties.gain.filter(|_| properties.loss.is_none());
                add(from, to, properties.loss.unwrap_or(self.loss), gain);
            }
        }
        found.into_iter().map(|(ends, delivery)| LinkDelivery { ends, delivery }).collect()
    }
}
