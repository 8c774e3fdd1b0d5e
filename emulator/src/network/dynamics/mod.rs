//! Networks that change by themselves: traces, movement and fading.
//!
//! Nothing is done as time passes. A sender's paths are worked out when it begins a frame, and the
//! true links when an observer asks.

mod grid;
mod measured;
mod moving;
mod sorter;

use std::sync::Arc;

use measured::Measured;
use motenet_components::model::{Micros, NEVER};
use motenet_radio_models::{Path, normal_of_pair, phy};
use motenet_topologies::Topology;
use moving::Moving;
use rand::RngCore;

use super::Hearing;
use crate::scenario::{SECOND, Scenario};
use crate::{Error, stream};

/// A link's fading is drawn afresh this often, and passes smoothly from one draw to the next.
const COHERENCE_TIME: Micros = SECOND;

/// The paths of a network that changes.
pub(crate) struct Dynamics {
    source: Source,
    /// None on the media that have no gains.
    hearing: Option<Hearing>,
    /// Its standard deviation in dB, and the seed of its draws.
    fading: Option<(f64, u64)>,
    /// By mote: the source's version and the channel when its paths were last given out.
    given: Vec<Option<(u64, u8)>>,
    paths: Vec<Path>,
    /// The channel that motes boot on, and that observers judge the links by.
    pub(crate) channel: u8,
    /// When a trace or recorded movement comes to rest, if it does.
    pub(crate) last_change: Option<Micros>,
    /// How far those are ahead of the clock.
    skipped: Micros,
}

enum Source {
    /// By sender.
    Fixed(Vec<Vec<Path>>),
    Measured(Measured),
    Moving(Box<Moving>),
}

/// What has happened since observers last looked.
#[derive(Default)]
pub(crate) struct Look {
    /// Motes whose links may have changed, each with its two-way neighbours in ascending order.
    pub(crate) neighbours: Vec<(u32, Vec<u32>)>,
    /// Motes that have moved, with their places.
    pub(crate) places: Vec<(u32, [f64; 3])>,
    /// When to look again.
    pub(crate) next: Micros,
}

impl Dynamics {
    /// Follows a topology's trace or movement. It comes with the network as it is at the start.
    pub(crate) fn of(
        scenario: &Scenario,
        topology: &Arc<Topology>,
        hearing: Option<Hearing>,
    ) -> Result<(Self, Arc<Topology>), Error> {
        let (motes, seed) = (topology.len(), scenario.seed());
        if let Some(trace) = topology.trace() {
            let channel = scenario.medium.channel.unwrap_or_else(|| trace.default_channel());
            let source = Source::Measured(Measured::new(scenario, topology.clone(), channel));
            let last_change = Some(trace.end());
            let dynamics =
                Self { channel, last_change, ..Self::new(scenario, motes, source, hearing) };
            return Ok((dynamics, Arc::new(topology.on_channel(channel).at(0, seed)?)));
        }
        let source = Source::Moving(Box::new(Moving::new(scenario, topology, hearing.as_ref())));
        let last_change = topology.movement().filter(|it| !it.repeats()).and_then(|it| it.end());
        Ok((Self { last_change, ..Self::new(scenario, motes, source, hearing) }, topology.clone()))
    }

    /// For paths that only fade, by sender.
    pub(crate) fn fading(scenario: &Scenario, paths: Vec<Vec<Path>>) -> Self {
        Self::new(scenario, paths.len(), Source::Fixed(paths), None)
    }

    fn new(scenario: &Scenario, motes: usize, source: Source, hearing: Option<Hearing>) -> Self {
        let fading = scenario
            .medium
            .fading()
            .map(|sigma| (sigma, stream(scenario.seed(), "fading").next_u64()));
        Self {
            source,
            hearing,
            fading,
            given: vec![None; motes],
            paths: Vec::new(),
            channel: scenario.medium.channel.unwrap_or(phy::DEFAULT_CHANNEL),
            last_change: None,
            skipped: 0,
        }
    }

    /// Has a trace or recorded movement come to rest at once.
    pub(crate) fn skip_to_end(&mut self, now: Micros) {
        self.skipped = self.last_change.unwrap_or(0).saturating_sub(now);
    }

    /// The motes that a mote reaches at `now` if its signal gains `slack` dB. None where only fading changes.
    pub(crate) fn within_reach(&mut self, now: Micros, from: u32, slack: f64) -> Option<Vec<u32>> {
        self.find_mean_paths(now, from, self.channel);
        let floors = &self.hearing.as_ref()?.floors;
        let is_heard = |path: &&Path| {
            path.carries && path.loss < 1.0 && path.gain + slack >= floors[path.to as usize]
        };
        Some(self.paths.iter().filter(is_heard).map(|path| path.to).collect())
    }

    /// The paths from a mote at `now` without their fading, on the channel that observers judge by.
    pub(crate) fn mean_paths(&mut self, now: Micros, from: u32) -> &[Path] {
        self.find_mean_paths(now, from, self.channel);
        &self.paths
    }

    #[inline]
    fn find_mean_paths(&mut self, now: Micros, from: u32, channel: u8) {
        let now = now + self.skipped;
        match &mut self.source {
            Source::Fixed(paths) => self.paths.clone_from(&paths[from as usize]),
            Source::Measured(measured) => measured.paths(now, from, channel, &mut self.paths),
            Source::Moving(moving) => moving.paths(now, from, &mut self.paths),
        }
    }

    /// The paths from a mote at `now`, in ascending order. Times must never decrease.
    pub(crate) fn paths(&mut self, now: Micros, from: u32, channel: u8) -> &[Path] {
        self.find_mean_paths(now, from, channel);
        if let Some((sigma, seed)) = self.fading {
            // These weights keep the variance the same between draws.
            let (draw, share) =
                (now / COHERENCE_TIME, (now % COHERENCE_TIME) as f64 / COHERENCE_TIME as f64);
            let scale = sigma / (share * share + (1.0 - share) * (1.0 - share)).sqrt();
            let [last, next] = [draw, draw + 1].map(|draw| crate::streams::mix(seed, draw));
            for path in &mut self.paths {
                let [last, next] = [last, next].map(|seed| normal_of_pair(seed, from, path.to));
                path.gain += scale * (last + (next - last) * share);
            }
        }
        &self.paths
    }

    /// As [`Self::paths`], unless they are surely those that this last gave for the mote.
    pub(crate) fn new_paths(&mut self, now: Micros, from: u32, channel: u8) -> Option<&[Path]> {
        let version = match &mut self.source {
            Source::Measured(measured) if self.fading.is_none() => {
                Some(measured.version(now + self.skipped, from))
            }
            Source::Moving(moving) if self.fading.is_none() => moving.version(now + self.skipped),
            _ => None,
        };
        let stamp = version.map(|version| (version, channel));
        let is_known =
            std::mem::replace(&mut self.given[from as usize], stamp) == stamp && stamp.is_some();
        (!is_known).then(|| self.paths(now, from, channel))
    }

    /// Finds the true links of the motes around which something has changed.
    pub(crate) fn look(&mut self, now: Micros) -> Look {
        let is_link = |path: &Path| {
            path.carries
                && path.loss < 1.0
                && self.hearing.as_ref().is_none_or(|hearing| hearing.is_link(path))
        };
        match &mut self.source {
            Source::Fixed(_) => Look { next: NEVER, ..Look::default() },
            Source::Measured(measured) => measured.look(now, is_link),
            Source::Moving(moving) => moving.look(now, is_link),
        }
    }
}

/// The motes that something has happened to, each once.
struct Touched {
    motes: Vec<u32>,
    is_listed: Vec<bool>,
}

impl Touched {
    fn new(motes: usize) -> Self {
        Self { motes: Vec::new(), is_listed: vec![false; motes] }
    }

    fn add(&mut self, mote: u32) {
        if !std::mem::replace(&mut self.is_listed[mote as usize], true) {
            self.motes.push(mote);
        }
    }

    /// In ascending order.
    fn take(&mut self) -> Vec<u32> {
        self.motes.iter().for_each(|&mote| self.is_listed[mote as usize] = false);
        self.motes.sort_unstable();
        std::mem::take(&mut self.motes)
    }
}
