//! Searches under one order of ids after another, and sums up the results.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use motenet_components::model::{Id, Micros};
use serde::Serialize;

use super::learner::Learner;
use super::limits::Limits;
use super::order::Order;
use super::search::{Effort, Finding, Search};
use super::steps::Step;
use super::stop::Stop;
use super::subject::Subject;
use crate::search::check::on_threads;

/// Orders are searched in groups of about this many states. Each group fills tables of its own, so
/// its result does not depend on which thread takes it.
const GROUP_STATES: u64 = 500_000;

/// The extremes of the number of election messages, and ids that reach them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Counts {
    /// The fewest messages.
    pub least: u32,
    /// The most messages.
    pub most: u32,
    /// As `--ids` takes them.
    pub least_ids: Vec<Id>,
    /// As `--ids` takes them.
    pub most_ids: Vec<Id>,
}

/// What some orders have come to.
#[derive(Default)]
pub(super) struct Summary {
    pub(crate) orders: u64,
    pub(crate) states: u64,
    pub(crate) counts: Option<Counts>,
    pub(crate) limits: Limits,
    /// The coarsest that was used.
    pub(crate) tick: Option<Micros>,
    pub(crate) has_read_start: bool,
}

impl Summary {
    fn add(&mut self, later: Self) {
        self.orders += later.orders;
        self.states += later.states;
        self.limits |= later.limits;
        self.tick = self.tick.max(later.tick);
        self.has_read_start |= later.has_read_start;
        let Some(later) = later.counts else { return };
        let counts = self.counts.get_or_insert_with(|| later.clone());
        if later.least < counts.least {
            (counts.least, counts.least_ids) = (later.least, later.least_ids);
        }
        if later.most > counts.most {
            (counts.most, counts.most_ids) = (later.most, later.most_ids);
        }
    }
}

/// Steps that end in a violation, with the tables that they refer to.
pub(super) struct Refutation {
    pub(crate) learner: Learner,
    pub(crate) order: Order,
    pub(crate) steps: Vec<Step>,
}

/// A subject under every order of ids.
pub(super) struct Sweep {
    pub(crate) subject: Arc<Subject>,
    pub(crate) first: Order,
    pub(crate) effort: Effort,
    pub(crate) reduces: bool,
}

impl Sweep {
    /// Stops at the first order with a violation.
    pub(crate) fn run(
        &self,
        summary: &mut Summary,
        progress: &mut dyn FnMut(u64),
    ) -> Result<Option<Refutation>, Stop> {
        if let Some(refutation) = self.search(0..1, self.effort, summary, progress)? {
            return Ok(Some(refutation));
        }
        let (count, size) = (self.first.count(), GROUP_STATES.div_ceil(summary.states));
        let groups = (count - 1).div_ceil(size);
        let group = |number: u64| 1 + number * size..count.min(1 + (number + 1) * size);
        let mut done = 0;
        while done < groups {
            let wave = done..groups.min(done + 16 * self.effort.threads as u64);
            let sound = self.search_apart(wave.clone(), group);
            done += sound.len() as u64;
            sound.into_iter().for_each(|later| summary.add(later));
            progress(summary.states);
            if done < wave.end {
                // It has a violation, or needs more than one thread's share of the memory.
                if let Some(found) = self.search(group(done), self.effort, summary, progress)? {
                    return Ok(Some(found));
                }
                done += 1;
            }
        }
        Ok(None)
    }

    /// Gives each thread one group after another. Returns those before the first that is not sound.
    fn search_apart(
        &self,
        groups: Range<u64>,
        orders: impl Fn(u64) -> Range<u64> + Sync,
    ) -> Vec<Summary> {
        let threads = self.effort.threads.min((groups.end - groups.start) as usize);
        if threads < 2 {
            return Vec::new();
        }
        let effort = Effort { threads: 1, memory: self.effort.memory / threads, ..self.effort };
        let (next, end) = (AtomicU64::new(groups.start), AtomicU64::new(groups.end));
        let work = |_| {
            let mut sound = Vec::new();
            while let Some(group) =
                Some(next.fetch_add(1, Relaxed)).filter(|&next| next < end.load(Relaxed))
            {
                let mut summary = Summary::default();
                match self.search(orders(group), effort, &mut summary, &mut |_| {}) {
                    Ok(None) => sound.push((group, summary)),
                    _ => _ = end.fetch_min(group, Relaxed),
                }
            }
            sound
        };
        let mut sound: Vec<_> = on_threads(0..threads, work).into_iter().flatten().collect();
        sound.retain(|&(group, _)| group < end.load(Relaxed));
        sound.sort_unstable_by_key(|&(group, _)| group);
        sound.into_iter().map(|(_, summary)| summary).collect()
    }

    fn search(
        &self,
        orders: Range<u64>,
        effort: Effort,
        summary: &mut Summary,
        progress: &mut dyn FnMut(u64),
    ) -> Result<Option<Refutation>, Stop> {
        let (mut order, mut search) = (self.first.clone(), Search::default());
        order.seek(orders.start);
        let mut learner = Learner::new(&self.subject, &order, effort.memory)?;
        if self.reduces {
            learner.reduce();
        }
        for _ in orders {
            learner.relabel(&order)?;
            let before = summary.states;
            let finding = search.run(&mut learner, effort, &mut |states| progress(before + states));
            let is_extreme = |&(least, most): &(u32, u32)| {
                summary.counts.as_ref().is_none_or(|all| least < all.least || most > all.most)
            };
            let extremes = if let Ok(Finding::Sound(extremes)) = finding { extremes } else { None };
            let counts = extremes.filter(is_extreme).map(|(least, most)| Counts {
                least,
                most,
                least_ids: order.listed(),
                most_ids: order.listed(),
            });
            summary.add(Summary {
                orders: 1,
                states: search.states,
                counts,
                limits: learner.tables.limits,
                tick: learner.tables.guesses.tick,
                has_read_start: learner.has_read_start(),
            });
            if let Finding::Violation(steps) = finding? {
                return Ok(Some(Refutation { learner, order, steps }));
            }
            order.advance();
        }
        Ok(None)
    }
}
