//! Finds an execution that stays in a region for ever, and is fair.
//!
//! A strongly connected component holds a weakly fair cycle exactly if everything that is enabled
//! all over it fires on some step inside it. The components come from Tarjan's algorithm.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use motenet_components::stabilizing::Rule;
use rustc_hash::FxHashMap;

use super::numbering::Config;
use super::space::{Path, Space, Step, Visit};
use crate::scenario::Fairness;
use crate::search::check::meter::{Meter, OutOfMemory};

/// A mark is one of these, or one more than the configuration's place among the open ones.
const UNSEEN: u32 = 0;
const CLOSED: u32 = u32::MAX;

/// About how many configurations may be searched in the hope of a shorter cycle.
const POLISH: usize = 50_000;

/// A rule, or a whole mote, that the daemon may not put off for ever.
type Duty = (u32, Rule);

pub(super) struct Search<'a, 'b, 'c> {
    pub(crate) space: &'a mut Space<'b>,
    /// By configuration. All that the search can reach must be [`UNSEEN`] at first.
    pub(crate) marks: &'a mut [u32],
    pub(crate) meter: &'a mut Meter<'c>,
    pub(crate) fairness: Fairness,
}

struct Frame {
    config: Config,
    successors: usize,
    /// The least mark that it reaches.
    low: u32,
    loops: bool,
}

impl Search<'_, '_, '_> {
    /// A short fair cycle that `roots` reach without leaving the region.
    pub(crate) fn find(
        &mut self,
        roots: impl Iterator<Item = Config>,
        in_region: impl Fn(&Space, Visit) -> bool,
    ) -> Result<Option<Path>, OutOfMemory> {
        let (mut frames, mut successors, mut open) = (Vec::<Frame>::new(), Vec::new(), Vec::new());
        for root in roots {
            let mut unseen = (self.marks[root as usize] == UNSEEN).then_some(root);
            while let Some(config) = unseen.take() {
                self.meter.tick();
                let visit = self.space.visit(config);
                self.marks[config as usize] = CLOSED;
                if in_region(self.space, visit) {
                    self.meter.push(&mut open, config)?;
                    let low = open.len() as u32;
                    self.marks[config as usize] = low;
                    let frame = Frame { config, successors: successors.len(), low, loops: false };
                    self.meter.push(&mut frames, frame)?;
                    self.space.successors(&mut successors, self.meter)?;
                }
                while let (None, Some(frame)) = (unseen, frames.last_mut()) {
                    if let Some(&next) = successors[frame.successors..].last() {
                        match self.marks[next as usize] {
                            UNSEEN => unseen = Some(next),
                            mark => {
                                frame.low = frame.low.min(mark);
                                frame.loops |= next == frame.config;
                                successors.pop();
                            }
                        }
                        continue;
                    }
                    let Frame { config, low, loops, .. } = frames.pop().expect("it is the last");
                    if let Some(parent) = frames.last_mut() {
                        parent.low = parent.low.min(low);
                    }
                    if low == self.marks[config as usize] {
                        let component = &open[low as usize - 1..];
                        if (loops || component.len() > 1) && self.is_fair(component, low)? {
                            return self.short_cycle(component, low).map(Some);
                        }
                        open.drain(low as usize - 1..)
                            .for_each(|c| self.marks[c as usize] = CLOSED);
                    }
                }
            }
        }
        self.meter.release(frames);
        self.meter.release(successors);
        self.meter.release(open);
        Ok(None)
    }

    /// The steps from `from` that stay in the component whose least mark is `low`.
    fn steps_within(&mut self, from: Config, low: u32) -> Result<Vec<(Step, Config)>, OutOfMemory> {
        let mut successors = Vec::new();
        self.space.visit(from);
        self.space.successors(&mut successors, self.meter)?;
        let steps = successors.iter().enumerate().map(|(index, &to)| (Step { from, index }, to));
        let steps = steps.filter(|&(_, to)| (low..CLOSED).contains(&self.marks[to as usize]));
        let steps = steps.collect();
        self.meter.release(successors);
        Ok(steps)
    }

    fn duties(&mut self, config: Config) -> Vec<Duty> {
        self.space.visit(config);
        let (space, fairness) = (&*self.space, self.fairness);
        let at = |mote| {
            space.rules(mote).iter().filter_map(move |e| Some((mote, fairness.duty(e.rule)?)))
        };
        space.network.motes().flat_map(at).collect()
    }

    /// Drops from `owed` what `step` fires, and what is not enabled after it.
    fn settle(&mut self, owed: &mut Vec<Duty>, step: Step, to: Config) {
        self.space.visit(step.from);
        for (mote, position) in self.space.picks(step.index) {
            let paid = self.fairness.duty(self.space.rules(mote)[position].rule);
            owed.retain(|&duty| Some(duty) != paid.map(|rule| (mote, rule)));
        }
        let still = self.duties(to);
        owed.retain(|duty| still.contains(duty));
    }

    fn is_fair(&mut self, component: &[Config], low: u32) -> Result<bool, OutOfMemory> {
        let mut owed = self.duties(component[0]);
        for &config in component {
            if owed.is_empty() {
                break;
            }
            for (step, to) in self.steps_within(config, low)? {
                self.settle(&mut owed, step, to);
            }
        }
        Ok(owed.is_empty())
    }

    fn short_cycle(&mut self, component: &[Config], low: u32) -> Result<Path, OutOfMemory> {
        let mut best: Option<Path> = None;
        for &start in component.iter().take((POLISH / component.len()).max(1)) {
            let cycle = self.cycle_from(start, low)?;
            if best
                .as_ref()
                .is_none_or(|best| (cycle.steps.len(), start) < (best.steps.len(), best.start))
            {
                best = Some(cycle);
            }
        }
        Ok(best.expect("a component has a configuration"))
    }

    /// Goes to the nearest step that settles a duty until none is left, then back to `start`.
    fn cycle_from(&mut self, start: Config, low: u32) -> Result<Path, OutOfMemory> {
        let (mut path, mut at) = (Path { start, steps: Vec::new() }, start);
        let mut owed = self.duties(start);
        while !owed.is_empty() || at != start || path.steps.is_empty() {
            let leg = self.nearest(at, low, |search, step, to| {
                if owed.is_empty() {
                    return to == start;
                }
                let mut left = owed.clone();
                search.settle(&mut left, step, to);
                left.len() < owed.len()
            })?;
            for (step, to) in leg {
                self.settle(&mut owed, step, to);
                path.steps.push(step);
                at = to;
            }
        }
        Ok(path)
    }

    /// A shortest way through the component that ends in a `wanted` step.
    fn nearest(
        &mut self,
        start: Config,
        low: u32,
        wanted: impl Fn(&mut Self, Step, Config) -> bool,
    ) -> Result<Vec<(Step, Config)>, OutOfMemory> {
        let used = self.meter.used;
        let (mut reached, mut queue) = (FxHashMap::<_, Step>::default(), VecDeque::from([start]));
        loop {
            let from = queue.pop_front().expect("a fair component has such a step");
            for (step, to) in self.steps_within(from, low)? {
                if wanted(self, step, to) {
                    let back = |(step, _): &(Step, _)| {
                        (step.from != start).then(|| (reached[&step.from], step.from))
                    };
                    let mut leg: Vec<_> = std::iter::successors(Some((step, to)), back).collect();
                    leg.reverse();
                    self.meter.used = used;
                    return Ok(leg);
                }
                if let Entry::Vacant(entry) = reached.entry(to) {
                    self.meter.charge(4 * size_of::<(Config, Step)>())?;
                    entry.insert(step);
                    queue.push_back(to);
                }
            }
        }
    }
}
