//! Links that are too faint to count on, but that frames can cross.

use motenet_components::model::Micros;
use motenet_radio_models::MOST_DEVIATIONS;
use motenet_topologies::{DEFAULT_NOISE_FLOOR, Link};
use rustc_hash::FxHashMap;

use super::{Dynamics, Layout, Links};
use crate::Scenario;
use crate::scenario::MediumKind;

/// A link is faint if both its directions can rise above the noise.
#[derive(Clone, Copy)]
pub(crate) struct FaintLinks {
    /// The most that fading adds, in dB.
    slack: f64,
}

impl FaintLinks {
    /// None on the media where a link either is there or is not.
    pub(crate) fn of(scenario: &Scenario) -> Option<Self> {
        let slack = MOST_DEVIATIONS * scenario.medium.fading().unwrap_or(0.0);
        (scenario.medium.kind() == MediumKind::Sinr).then_some(Self { slack })
    }

    /// The links of these motes at `now` that are faint or better, and whose ends are `apart`.
    pub(crate) fn find(
        self,
        motes: &[u32],
        apart: impl Fn(u32, u32) -> bool,
        (layout, links, mut dynamics): (&Layout, &Links, Option<&mut Dynamics>),
        now: Micros,
    ) -> Vec<(u32, u32)> {
        let topology = layout.topology();
        let mut reach = |from: u32| {
            let is_heard = |link: &Link| {
                let floor = topology.noise_floor(link.to).unwrap_or(DEFAULT_NOISE_FLOOR);
                let gain =
                    links.gain(from, link.to).filter(|_| link.usable).or(link.properties.gain);
                link.properties.loss != Some(1.0) && gain.is_some_and(|it| it + self.slack >= floor)
            };
            let listed =
                || topology.links_from(from).filter(is_heard).map(|link| link.to).collect();
            let changing = dynamics.as_mut().and_then(|it| it.within_reach(now, from, self.slack));
            let mut others: Vec<u32> = changing.unwrap_or_else(listed);
            others.retain(|&to| {
                apart(from, to) && !links.is_cut(from, to) && links.loss(from, to) != Some(1.0)
            });
            others
        };
        let (mut known, mut found) = (FxHashMap::default(), Vec::new());
        for &mote in motes {
            for other in reach(mote) {
                if known.entry(other).or_insert_with(|| reach(other)).contains(&mote) {
                    found.push((mote, other));
                }
            }
        }
        found
    }
}
