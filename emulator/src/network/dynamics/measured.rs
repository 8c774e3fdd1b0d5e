//! Links that follow a trace.

use std::sync::Arc;

use motenet_components::model::{Micros, NEVER};
use motenet_radio_models::{Path, phy};
use motenet_topologies::{LinkProperties, Measurement, Topology};

use super::{Look, Touched};
use crate::Scenario;
use crate::network::PathRule;

const CHANNELS: usize = (*phy::CHANNELS.end() - *phy::CHANNELS.start() + 1) as usize;
const UNMEASURED: u32 = u32::MAX;

/// A receiver, and by channel the index of the measurement in force.
type Direction = (u32, [u32; CHANNELS]);

pub(super) struct Measured {
    topology: Arc<Topology>,
    rule: PathRule,
    /// By sender, in ascending order.
    directions: Vec<Vec<Direction>>,
    /// By sender: how many of its measurements have been applied.
    versions: Vec<u64>,
    /// How many have been applied in all.
    applied: usize,
    /// The channel that observers judge by, and the senders measured on it since they looked.
    channel: u8,
    touched: Touched,
}

fn rows(topology: &Topology) -> &[Measurement] {
    topology.trace().map_or(&[], |trace| trace.measurements())
}

fn slot(channel: u8) -> usize {
    usize::from(channel - phy::CHANNELS.start())
}

impl Measured {
    pub(crate) fn new(scenario: &Scenario, topology: Arc<Topology>, channel: u8) -> Self {
        let of_mote = |mote| {
            topology.links_from(mote).map(|link| (link.to, [UNMEASURED; CHANNELS])).collect()
        };
        Self {
            rule: PathRule::new(scenario, &topology),
            directions: topology.two_way().motes().map(of_mote).collect(),
            versions: vec![0; topology.len()],
            applied: 0,
            channel,
            touched: Touched::new(topology.len()),
            topology,
        }
    }

    fn advance(&mut self, now: Micros) {
        while let Some(row) = rows(&self.topology).get(self.applied).filter(|row| row.time <= now) {
            let directions = &mut self.directions[row.from as usize];
            if let Ok(index) = directions.binary_search_by_key(&row.to, |direction| direction.0) {
                match row.channel {
                    Some(channel) => directions[index].1[slot(channel)] = self.applied as u32,
                    None => directions[index].1.fill(self.applied as u32),
                }
            }
            if row.channel.is_none_or(|channel| channel == self.channel) {
                self.touched.add(row.from);
            }
            self.versions[row.from as usize] += 1;
            self.applied += 1;
        }
    }

    pub(crate) fn version(&mut self, now: Micros, from: u32) -> u64 {
        self.advance(now);
        self.versions[from as usize]
    }

    fn path(&self, (_, in_force): &Direction, channel: u8) -> Option<Path> {
        let &Measurement { from, to, loss, gain, .. } =
            rows(&self.topology).get(in_force[slot(channel)] as usize)?;
        let link = LinkProperties { loss, gain, ..LinkProperties::default() };
        self.rule.path(from, to, link, self.topology.noise_floor(to))
    }

    pub(crate) fn paths(&mut self, now: Micros, from: u32, channel: u8, paths: &mut Vec<Path>) {
        self.advance(now);
        paths.clear();
        paths.extend(
            self.directions[from as usize].iter().filter_map(|way| self.path(way, channel)),
        );
    }

    pub(crate) fn look(&mut self, now: Micros, is_link: impl Fn(&Path) -> bool) -> Look {
        self.advance(now);
        let touched = self.touched.take();
        let works = |direction: &Direction| {
            self.path(direction, self.channel).is_some_and(|path| is_link(&path))
        };
        let reaches = |from: u32, to: u32| {
            let directions = &self.directions[from as usize];
            directions
                .binary_search_by_key(&to, |way| way.0)
                .is_ok_and(|index| works(&directions[index]))
        };
        let of_mote = |mote: u32| {
            let both_ways = self.directions[mote as usize]
                .iter()
                .filter(|way| works(way) && reaches(way.0, mote));
            (mote, both_ways.map(|way| way.0).collect())
        };
        let next = rows(&self.topology).get(self.applied).map_or(NEVER, |row| row.time);
        Look { neighbours: touched.into_iter().map(of_mote).collect(), places: Vec::new(), next }
    }
}
