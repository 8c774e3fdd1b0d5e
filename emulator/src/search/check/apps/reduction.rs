//! Leaves out schedules that differ only in the order of steps at different motes.
//!
//! It trusts no algorithm. What it assumes of one is tested as the search goes, and the search
//! begins again without an assumption that fails.

use super::learner::Learner;
use super::subject::Goal;
use super::tables::{Event, Message, Model, Tables};
use super::world::{Step, World};
use super::{Stop, Timing};

impl Tables {
    /// Whether steps at different motes can be swapped unseen. An invariant could tell their order,
    /// and so could a test for two leaders where leaders may resign.
    pub(crate) fn allows_reduction(&self) -> bool {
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

    /// The first message in flight, if its mote can do nothing else before it: the usual case on a
    /// one-way ring, and a persistent set by itself.
    #[inline]
    fn only_choice(&self, world: &World) -> Option<u32> {
        let first = *world
            .flight
            .first()
            .filter(|_| self.guesses.starts_first && !self.subject.reorders)?;
        let (layout, to) = (&self.subject.layout, self.message(first).to);
        let wires = &self.guesses.is_used[layout.wire(to, 0)..layout.wire(to + 1, 0)];
        (wires.iter().filter(|&&is_used| is_used).count() == 1).then_some(first)
    }

    pub(crate) fn reduces_by_wires(&self) -> bool {
        self.guesses.reduces && self.subject.timing == Timing::Asynchronous
    }
}

impl Learner {
    /// Turns the reductions on, as far as they can apply.
    pub(crate) fn reduce(&mut self) {
        self.tables.guesses.reduces = self.tables.allows_reduction();
        self.tables.guesses.starts_first =
            self.tables.reduces_by_wires() && self.tables.subject.faults.crashes == 0;
    }

    /// Turns them off for good.
    pub(crate) fn stop_guessing(&mut self) {
        let guesses = &mut self.tables.guesses;
        (guesses.reduces, guesses.starts_first, guesses.are_final) = (false, false, true);
    }

    /// Starts can come first only if they spread from any mote to all that are connected to it.
    pub(crate) fn test_spreading(&mut self) -> Result<(), Stop> {
        if !self.tables.guesses.starts_first {
            return Ok(());
        }
        let (model, mut wakes) = (&mut Model::learning(self), Vec::new());
        wakes.reserve(model.subject.layout.wires().len());
        for mote in model.subject.layout.motes() {
            let starts = model.react(model.first[mote as usize], Event::Start, 0)?;
            let receivers =
                |start| model.reaction(start).sends.iter().map(|&sent| model.message(sent).to);
            let surely = |&to: &u32| {
                starts.clone().skip(1).all(|start| receivers(start).any(|other| other == to))
            };
            wakes.extend(receivers(starts.start).filter(surely).map(|to| (mote, to)));
        }
        if self.spreading.as_ref() == Some(&wakes) {
            return Ok(());
        }
        // The least mote that each can be woken by, and the least that it can wake.
        let layout = &self.tables.subject.layout;
        let mut least: Vec<_> = layout.motes().map(|mote| (mote, mote)).collect();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &(from, to) in wakes.iter().chain(wakes.iter().rev()) {
                let (sender, receiver) = (least[from as usize], least[to as usize]);
                least[to as usize].0 = receiver.0.min(sender.0);
                least[from as usize].1 = sender.1.min(receiver.1);
                changed |= sender.0 < receiver.0 || receiver.1 < sender.1;
            }
        }
        let agrees = |mote: u32| {
            let own = least[mote as usize];
            own.0 == own.1 && layout.peers(mote).iter().all(|peer| least[peer.mote as usize] == own)
        };
        self.tables.guesses.starts_first = layout.motes().all(agrees);
        self.spreading = Some(wakes);
        Ok(())
    }

    /// Starts can come first only if a mote that has just started does at `event` what it would
    /// have done asleep.
    pub(crate) fn test_waking(&mut self, local: u32, event: Event) -> Result<(), Stop> {
        // The reactions that this test learns need no test of their own.
        self.tables.guesses.starts_first = false;
        let model = &mut Model::learning(self);
        let asleep = model.first[model.local(local).mote as usize];
        let starts = model.react(asleep, Event::Start, 0)?;
        let mut holds = true;
        if starts.clone().any(|start| model.reaction(start).local == local) {
            let mut after_starting = Vec::new();
            for start in starts {
                let then = model.react(model.reaction(start).local, event, 0)?;
                after_starting.extend(then.map(|then| model.together(&[start, then])));
            }
            let mut woken = model.react(asleep, event, 0)?;
            holds = woken.all(|woken| after_starting.contains(&model.together(&[woken])));
        }
        self.tables.guesses.starts_first = holds;
        self.has_revised |= !holds;
        Ok(())
    }
}

impl Tables {
    /// All that can be seen of one mote's reactions in a row.
    fn together(&self, reactions: &[u32]) -> (Option<u32>, Vec<u32>, u32, bool) {
        let reactions = reactions.iter().map(|&reaction| self.reaction(reaction));
        let mut sends: Vec<_> = reactions.clone().flat_map(|each| each.sends.clone()).collect();
        sends.sort_by_key(|&sent| (self.message(sent).to, self.message(sent).lane));
        let messages = reactions.clone().map(|each| each.election_messages).sum();
        let fails = reactions.clone().any(|each| each.violation.is_some());
        (reactions.clone().next_back().map(|last| last.local), sends, messages, fails)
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
    #[inline]
    pub(crate) fn steps(
        &mut self,
        model: &mut Model,
        world: &World,
        steps: &mut Vec<Step>,
    ) -> Result<(), Stop> {
        let tables: &Tables = model;
        // Faults share their allowance, so one at any mote takes a choice from all others.
        let may_fail = !world.faults.are_spent()
            || tables.subject.faults.crashes > 0
                && tables.locals_of(world).any(|local| tables.may_reboot(world, local));
        if !tables.guesses.reduces || may_fail || tables.urgent(world).is_some() {
            return model.all_steps(world, steps);
        }
        // They start in order, so all have started if the last has.
        let last = world.locals.last().filter(|_| tables.guesses.starts_first);
        if last.is_some_and(|&last| !tables.local(last).started) {
            let mote = world.locals.partition_point(|&local| tables.local(local).started);
            return model.steps_at(world, mote as u32, Event::Start, steps);
        }
        if let Some(message) = tables.only_choice(world) {
            let Message { to, content, .. } = *tables.message(message);
            let reactions =
                model.react(world.locals[to as usize], Event::Arrival { content }, 0)?;
            steps.extend(reactions.map(|reaction| Step::Deliver {
                message,
                reaction,
                duplicated: false,
            }));
            return Ok(());
        }
        self.best.clear();
        if tables.subject.timing == Timing::Asynchronous {
            self.find_smallest(tables, world);
        } else {
            // Time cannot pass before a mote has handled what is due.
            let messages = world.flight.iter().map(|&message| tables.message(message));
            let arrivals = messages.map(|message| (message.to, message.latest));
            let alarms = tables.locals_of(world).map(|local| (local.mote, local.due()));
            let due = arrivals.chain(alarms).find(|&(_, time)| time <= world.now);
            self.best.extend(due.map(|(mote, _)| mote));
        }
        if self.best.is_empty() {
            return model.all_steps(world, steps);
        }
        self.best.iter().try_for_each(|&mote| model.steps_of(world, mote, steps))
    }

    #[inline]
    fn find_smallest(&mut self, tables: &Tables, world: &World) {
        self.in_group.resize(world.locals.len(), false);
        let (mut fewest, mut previous) = (usize::MAX, None);
        for to in world.flight.iter().map(|&message| tables.message(message).to) {
            if previous.replace(to) != Some(to) {
                let choices = self.close(tables, world, to, fewest);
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

    /// Fills `group` with `seed` and whoever could send a member something to handle at once.
    /// Returns how many links offer them a message, and gives up at `limit`.
    #[inline]
    fn close(&mut self, tables: &Tables, world: &World, seed: u32, limit: usize) -> usize {
        self.group.clear();
        self.group.push(seed);
        self.in_group[seed as usize] = true;
        let (layout, mut next, mut choices) = (&tables.subject.layout, 0, 0);
        while let Some(&mote) = self.group.get(next).filter(|_| choices < limit) {
            let inbox = tables.inbox(world, mote);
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
