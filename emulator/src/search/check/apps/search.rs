//! Breadth first through every state, on any number of threads.
//!
//! The threads only work out successors from what the tables already hold. One of them then numbers
//! the new states, and runs the real code where needed, always in the same order.

use std::ops::Range;

use super::end::End;
use super::expander::{Expander, Expansion};
use super::graph::{Graph, Path};
use super::learner::Learner;
use super::model::Model;
use super::sample::{Budget, Sampler};
use super::state::GlobalState;
use super::steps::Step;
use super::stop::Stop;
use super::store::Store;
use crate::search::check::on_threads;

/// The least and most states that a thread expands at a time. Fewer would not repay starting it.
const SHARE: Range<u32> = 512..8192;
/// Progress is told after every so many states.
const PROGRESS: u64 = 1 << 14;

pub(super) enum Finding {
    /// With the least and most election messages, if any execution finished.
    Sound(Option<(u32, u32)>),
    Violation(Vec<Step>),
}

/// How one search is run.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    pub(crate) threads: usize,
    pub(crate) memory: usize,
    pub(crate) depth: Option<u32>,
    pub(crate) budget: Budget,
    /// Whether states with a single step go unstored.
    pub(crate) chains: bool,
}

/// One breadth-first search. It keeps its buffers from one order of ids to the next.
#[derive(Default)]
pub(super) struct Search {
    /// How many states the last run went through.
    pub(crate) states: u64,
    store: Store,
    graph: Graph,
    expander: Expander,
}

impl Search {
    /// Tells `progress` the number of states now and then.
    pub(crate) fn run(
        &mut self,
        learner: &mut Learner,
        effort: Effort,
        progress: &mut dyn FnMut(u64),
    ) -> Result<Finding, Stop> {
        learner.test_spreading()?;
        loop {
            learner.has_revised = false;
            if let Some(finding) = self.attempt(&mut Model::learning(learner), effort, progress)? {
                return Ok(finding);
            }
        }
    }

    /// Searches from the beginning. None if a guess had to be revised on the way.
    fn attempt(
        &mut self,
        model: &mut Model,
        effort: Effort,
        progress: &mut dyn FnMut(u64),
    ) -> Result<Option<Finding>, Stop> {
        self.begin(model);
        let (mut state, mut depth, mut end_of_level) = (0, 0, 1);
        let (mut sampler, mut has_ended) = (Sampler::default(), false);
        while state < self.store.len() {
            if state == end_of_level {
                (depth, end_of_level) = (depth + 1, self.store.len());
                sampler.begin_level(state..end_of_level);
            }
            let is_last_level = effort.depth == Some(depth);
            let batch =
                state..end_of_level.min(state.saturating_add(SHARE.end * effort.threads as u32));
            let shares = match sampler.is_on() {
                true => Vec::new(),
                false => self.expand_ahead(model, batch.clone(), effort),
            };
            let mut ahead = shares.iter().flat_map(|(expander, expansions)| {
                expansions.iter().map(move |expansion| Some((expander, expansion.clone()?)))
            });
            for state in batch.clone() {
                let (ahead, states) =
                    (ahead.next().flatten(), self.states.max(self.store.len().into()));
                if !sampler.is_on() && effort.budget.is_spent(states, model.limits) {
                    sampler.turn_on(state..end_of_level);
                }
                if !sampler.takes(state) {
                    self.leave_out(model.learner()?, state);
                    continue;
                }
                let (expander, mut expansion) = match ahead {
                    Some(done) => done,
                    None => {
                        self.expander.clear();
                        match self.expander.expand(model, self.store.get(state), effort.chains) {
                            Ok(expansion) => (&self.expander, expansion),
                            // The path was found under a guess that no longer holds.
                            Err(_) if model.learner()?.has_revised => return Ok(None),
                            // The violation lies one step beyond the depth, so it does not count.
                            Err(Stop::Violated(_))
                                if is_last_level && !self.expander.chain.is_empty() =>
                            {
                                (
                                    &self.expander,
                                    Expansion { successors: 0..1, end: End::No, states: 1 },
                                )
                            }
                            Err(Stop::Violated(_)) => {
                                let last = std::mem::take(&mut self.expander.chain);
                                let path = self.graph.path_to(state);
                                return self.violation(model, path, last, effort).map(Some);
                            }
                            Err(stop) => return Err(stop),
                        }
                    }
                };
                let learner = model.learner()?;
                if learner.has_revised {
                    return Ok(None);
                } else if is_last_level {
                    learner.tables.limits.depth |= !expansion.successors.is_empty();
                    expansion.successors = 0..0;
                }
                for next in &expander.successors[expansion.successors] {
                    let packed = &expander.bytes[next.bytes.clone()];
                    let known = next.known.or_else(|| self.store.find(packed, next.hash));
                    let number = known.unwrap_or_else(|| self.store.insert(packed, next.hash));
                    self.graph.add_edge(number, next.messages);
                }
                self.graph.close(expansion.end == End::Finished);
                learner.tables.limits.horizon |= expansion.end == End::CutOff;
                has_ended |= expansion.end != End::No || is_last_level;
                let before = self.states;
                self.states += expansion.states;
                let bytes =
                    self.graph.bytes().map(|bytes| bytes + self.store.bytes() + learner.bytes());
                if bytes.is_none_or(|bytes| bytes > effort.memory) {
                    return Err(Stop::OutOfMemory);
                } else if before / PROGRESS != self.states / PROGRESS {
                    progress(self.states);
                }
            }
            state = batch.end;
        }
        let limits = &mut model.learner()?.tables.limits;
        limits.unended |= sampler.is_on() && limits.sampled.is_some() && !has_ended;
        self.conclude(model, effort).map(Some)
    }

    fn leave_out(&mut self, learner: &mut Learner, state: u32) {
        self.graph.close(false);
        let now = GlobalState::time_of(self.store.get(state));
        let earliest = learner.tables.limits.sampled.get_or_insert(now);
        *earliest = now.min(*earliest);
    }

    fn begin(&mut self, model: &Model) {
        let Self { store, graph, expander, states } = self;
        *states = 0;
        store.clear();
        graph.clear();
        expander.clear();
        model.begin(&mut expander.state);
        expander.state.pack(&mut expander.bytes);
        store.insert(&expander.bytes, Store::hash(&expander.bytes));
    }

    /// Expands the states of a large batch on all threads. A state that needs more than the tables
    /// hold, or that leads to a violation, gets no expansion.
    fn expand_ahead(
        &self,
        model: &Model,
        batch: Range<u32>,
        effort: Effort,
    ) -> Vec<(Expander, Vec<Option<Expansion>>)> {
        let threads = effort.threads.min(batch.len() / SHARE.start as usize);
        if threads < 2 {
            return Vec::new();
        }
        let (tables, share) = (&**model, batch.len().div_ceil(threads));
        let work = |first: u32| {
            let model = &mut Model::shared(tables);
            let mut expander = Expander::new(tables.beginning());
            let states = (first..batch.end).take(share);
            let expand = |state| expander.expand(model, self.store.get(state), effort.chains).ok();
            let expansions = states.map(expand).collect();
            for next in &mut expander.successors {
                next.known = self.store.find(&expander.bytes[next.bytes.clone()], next.hash);
            }
            (expander, expansions)
        };
        on_threads(batch.clone().step_by(share), work)
    }

    fn conclude(&mut self, model: &mut Model, effort: Effort) -> Result<Finding, Stop> {
        if !model.subject.forbids_cycles() {
            return Ok(Finding::Sound(None));
        }
        let is_above =
            |most: u32| model.subject.message_bound().is_some_and(|bound| u64::from(most) > bound);
        let path = match self.graph.survey() {
            Ok(Some((_, most))) if is_above(most) => self.graph.costliest(),
            Ok(extremes) => return Ok(Finding::Sound(extremes)),
            Err(cycle) => cycle,
        };
        self.violation(model, path, Vec::new(), effort)
    }

    /// The steps along `path`, followed by `last`.
    fn violation(
        &mut self,
        model: &mut Model,
        path: Path,
        last: Vec<Step>,
        effort: Effort,
    ) -> Result<Finding, Stop> {
        let (expander, mut steps) = (&mut self.expander, Vec::new());
        for (state, place) in path {
            expander.clear();
            expander.expand(model, self.store.get(state), effort.chains)?;
            let is_chain = !expander.chain.is_empty();
            steps.extend(if is_chain {
                &expander.chain[..]
            } else {
                &expander.steps[place..=place]
            });
        }
        steps.extend(last);
        Ok(Finding::Violation(steps))
    }
}
