//! Where the energy went, and how long the batteries last.

use motenet_components::model::Id;
use motenet_radio_models::{JoulesByState, Usage};
use motenet_topologies::Graph;
use serde::Serialize;

/// The energy of a run, wherever that is metered.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Energy {
    /// Of all motes together.
    pub joules_by_state: JoulesByState,
    /// The mean share of its time up for which a mote had its radio on.
    pub duty_cycle: f64,
    /// The seconds until the first battery runs out.
    pub lifetime_s: Option<f64>,
    /// Whether that lies beyond the run, and is projected from its steady state.
    pub lifetime_projected: bool,
    /// The share by which chance may have put a projection off.
    pub lifetime_error: Option<f64>,
    /// Whether that battery fails of age, before it is used up.
    pub lifetime_is_shelf_life: bool,
    /// The chip, wake interval and cells that the lifetime holds for, in words.
    pub lifetime_conditions: Option<String>,
    /// The mote whose battery that is.
    pub first_to_die: Option<Id>,
    /// The seconds until a death first cuts live motes off from each other, if one ever does.
    pub first_split_s: Option<f64>,
    /// Whether that is projected.
    pub first_split_projected: bool,
    /// By mote: the seconds until its battery runs out, real or projected. It is infinite for one
    /// that has no battery or has crashed for good, and empty if none has a battery.
    #[serde(skip)]
    pub lifetime_by_mote: Vec<f64>,
    /// By mote: its own duty cycle.
    #[serde(skip)]
    pub duty_cycle_by_mote: Vec<f64>,
}

impl Energy {
    pub(crate) fn of(usages: &[Usage]) -> Self {
        let duty_cycle = |usage: &Usage| usage.radio_on as f64 / usage.up.max(1) as f64;
        let were_up = usages.iter().filter(|usage| usage.up > 0).count().max(1);
        Self {
            joules_by_state: usages.iter().map(|usage| usage.joules).sum(),
            duty_cycle: usages.iter().map(duty_cycle).sum::<f64>() / were_up as f64,
            duty_cycle_by_mote: usages.iter().map(duty_cycle).collect(),
            ..Self::default()
        }
    }

    /// Adds the lifetimes, for motes that die at these seconds in a run that lasted `end`.
    pub(crate) fn with_deaths(self, deaths: Vec<f64>, links: &Graph, end: f64) -> Self {
        let lifetime_s = deaths.iter().copied().filter(|death| death.is_finite()).reduce(f64::min);
        let first_split_s = first_split(&deaths, links);
        Self {
            lifetime_s,
            lifetime_projected: lifetime_s > Some(end),
            first_split_s,
            first_split_projected: first_split_s > Some(end),
            lifetime_by_mote: deaths,
            ..self
        }
    }
}

/// Brings the motes back, last death first. A death has split the network if its undoing joins two parts.
fn first_split(deaths: &[f64], links: &Graph) -> Option<f64> {
    let mut motes: Vec<_> = links.motes().collect();
    motes.sort_by(|&a, &b| deaths[b as usize].total_cmp(&deaths[a as usize]));
    let (mut parents, mut split) = (vec![None; deaths.len()], None);
    // By the root of each part: when its last mote dies.
    let mut last = deaths.to_vec();
    for mote in motes {
        let mut parts = 0;
        parents[mote as usize] = Some(mote);
        for &other in links.neighbours(mote) {
            let mut part = other;
            // Every mote on the way to the part's root now belongs to this one.
            while let Some(parent) = parents[part as usize].filter(|&parent| parent != mote) {
                parents[part as usize] = Some(mote);
                parts += u32::from(parent == part && last[part as usize] > deaths[mote as usize]);
                last[mote as usize] = last[mote as usize].max(last[part as usize]);
                part = parent;
            }
        }
        split = if parts > 1 { Some(deaths[mote as usize]) } else { split };
    }
    split
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;

    #[test]
    fn the_first_split_is_the_one_that_removing_motes_in_order_finds() {
        let random = &mut crate::stream(1, "splits");
        for _ in 0..500 {
            let edges: Vec<_> =
                (0..14).map(|_| (random.random_range(0..8), random.random_range(0..8))).collect();
            let deaths: Vec<_> = (0..8).map(|_| f64::from(random.random_range(0..8))).collect();
            let labels = |time: f64| {
                let lives =
                    |&(a, b): &(u32, u32)| deaths[a as usize].min(deaths[b as usize]) > time;
                Graph::from_edges(8, edges.iter().copied().filter(lives)).components().labels
            };
            let splits = |&time: &f64| {
                let (before, after) = (labels(time - 1.0), labels(time));
                let live = || (0..8).filter(|&mote| deaths[mote] > time);
                live().any(|a| live().any(|b| before[a] == before[b] && after[a] != after[b]))
            };
            let expected = (0..8).map(f64::from).find(splits);
            assert_eq!(
                first_split(&deaths, &Graph::from_edges(8, edges.iter().copied())),
                expected
            );
        }
    }
}
