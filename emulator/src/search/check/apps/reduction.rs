//! Leaves out schedules that differ only in the order of steps at different motes.
//!
//! It trusts no algorithm. What it assumes of one is tested as the search goes, and the search
//! begins again without an assumption that fails.

use super::learner::Learner;
use super::model::Model;
use super::options::Timing;
use super::state::GlobalState;
use super::steps::Step;
use super::stop::Stop;
use super::subject::Goal;
use super::tables::{Event, Message, Tables};

impl Learner {
    /// Turns the reductions on, as far as they can apply.
    pub(crate) fn reduce(&mut self) {
        self.tables.guesses.reduces = self.tables.allows_reduction();
        self.tables.guesses.starts_first =
            self.tables.reduces_by_wires() && self.tables.subject.faults.crashes == 0;
    }

    /// Turns the reductions off, and keeps the step of time as it is from now on.
    pub(crate) fn stop_guessing(&mut self) {
        let guesses = &mut self.tables.guesses;
        (guesses.reduces, guesses.starts_first, guesses.are_final) = (false, false, true);
    }
}

impl Tables {
    /// Whether steps at different motes can be swapped with no test noticing. An `always` invariant
    /// would notice, and so would the test for two leaders where a leader may resign.
    fn allows_reduction(&self) -> bool {
        let subject = &self.subject;
        let commutes = match subject.timing {
            Timing::Asynchronous => subject.goal == Goal::Election && !subject.has_stack,
            // What is sent now arrives only after the clock has moved.
            Timing::LockStep | Timing::Timed => {
                subject.link_delays().all(|delay| delay.min > 0) && subject.goal != Goal::OneLeader
            }
        };
        commutes && !subject.app.invariants.watch_every_event()
    }

    /// The next mote to start, where all starts come first.
    #[inline(always)]
    fn next_to_start(&self, state: &GlobalState) -> Option<usize> {
        let has_started = |&local: &u32| self.local(local).started;
        // They start in order, so all have started if the last has.
        let is_left = self.guesses.starts_first && !state.locals.last().is_none_or(has_started);
        is_left.then(|| state.locals.partition_point(has_started))
    }

    /// The only step that [`Reduction::steps`] would find, where that is quick to see: a start, or
    /// a message for a mote that can hear nothing else before it, as on a one-way ring.
    #[inline(always)]
    pub(crate) fn forced_step(&self, state: &GlobalState) -> Option<Step> {
        let only_reaction = |mote: usize, event| {
            let reactions = self.known(state.locals[mote], event, 0)?;
            (reactions.len() == 1).then_some(reactions.start)
        };
        // Where starts come first, there is no clock and no fault to give another choice.
        if !self.guesses.starts_first {
            return None;
        } else if let Some(mote) = self.next_to_start(state) {
            let reaction = only_reaction(mote, Event::Start)?;
            return Some(Step::Act { event: Event::Start, reaction });
        }
        let message = *state.flight.first().filter(|_| !self.subject.reorders)?;
        let Message { to, content, .. } = *self.message(message);
        if self.guesses.inputs[to as usize] != 1 {
            return None;
        }
        let reaction = only_reaction(to as usize, Event::Arrival { content })?;
        Some(Step::Deliver { message, reaction, duplicated: false })
    }
}

/// Finds a group of motes of which one must move, and which nobody outside can give a new choice.
/// Their steps are a persistent set (Godefroid, 1996).
#[derive(Default)]
pub(super) struct Reduction {
    group: Vec<u32>,
    best: Vec<u32>,
    in_group: Vec<bool>,
}

impl Reduction {
    /// Appends enough steps to reach every end and every violation that any step leads to.
    pub(crate) fn steps(
        &mut self,
        model: &mut Model,
        state: &GlobalState,
        steps: &mut Vec<Step>,
    ) -> Result<(), Stop> {
        let tables: &Tables = model;
        // All motes draw on one allowance of faults, so a fault at one mote disables those at
        // others.
        let may_fail = !state.faults.are_spent()
            || tables.subject.faults.crashes > 0
                && tables.locals_of(state).any(|local| tables.may_reboot(state, local));
        if !tables.guesses.reduces || may_fail || tables.urgent(state).is_some() {
            return model.all_steps(state, steps);
        }
        if let Some(mote) = tables.next_to_start(state) {
            return model.steps_at(state, mote as u32, Event::Start, steps);
        }
        self.best.clear();
        if tables.subject.timing == Timing::Asynchronous {
            self.find_smallest(tables, state);
        } else {
            // Time cannot pass before a mote has handled what is due.
            let messages = state.flight.iter().map(|&message| tables.message(message));
            let arrivals = messages.map(|message| (message.to, message.latest));
            let alarms = tables.locals_of(state).map(|local| (local.mote, local.due()));
            let due = arrivals.chain(alarms).find(|&(_, time)| time <= state.now);
            self.best.extend(due.map(|(mote, _)| mote));
        }
        if self.best.is_empty() {
            return model.all_steps(state, steps);
        }
        self.best.iter().try_for_each(|&mote| model.steps_of(state, mote, steps))
    }

    #[inline]
    fn find_smallest(&mut self, tables: &Tables, state: &GlobalState) {
        self.in_group.resize(state.locals.len(), false);
        let (mut fewest, mut previous) = (usize::MAX, None);
        for to in state.flight.iter().map(|&message| tables.message(message).to) {
            if previous.replace(to) != Some(to) {
                let choices = self.close(tables, state, to, fewest);
                if choices < fewest {
                    fewest = choices;
                    std::mem::swap(&mut self.best, &mut self.group);
                }
                // Where messages overtake each other, another group is seldom smaller.
                if choices == 1 || tables.subject.reorders {
                    break;
                }
            }
        }
    }

    /// Fills `group` with `seed`, and with each mote that could give a member a new message to
    /// choose from. Returns how many links hold a message for the group, and gives up at `limit`.
    #[inline]
    fn close(&mut self, tables: &Tables, state: &GlobalState, seed: u32, limit: usize) -> usize {
        self.group.clear();
        self.group.push(seed);
        self.in_group[seed as usize] = true;
        let (layout, mut next, mut choices) = (&tables.subject.layout, 0, 0);
        while let Some(&mote) = self.group.get(next).filter(|_| choices < limit) {
            let inbox = tables.inbox(state, mote);
            let is_used = &tables.guesses.is_used[layout.wire(mote, 0)..];
            for ((peer, _), port) in
                layout.peers(mote).iter().zip(is_used).zip(0..).filter(|((_, used), _)| **used)
            {
                let holds = inbox.iter().any(|&message| tables.message(message).lane == port);
                choices += usize::from(holds);
                if (tables.subject.reorders || !holds)
                    && !std::mem::replace(&mut self.in_group[peer.mote as usize], true)
                {
                    self.group.push(peer.mote);
                }
            }
            next += 1;
        }
        self.group.iter().for_each(|&mote| self.in_group[mote as usize] = false);
        choices
    }
}
