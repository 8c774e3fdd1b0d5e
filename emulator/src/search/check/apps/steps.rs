//! The steps from a global state, and what taking one does to it.

use motenet_components::prelude::Micros;

use super::model::Model;
use super::options::Faults;
use super::state::GlobalState;
use super::stop::Stop;
use super::tables::{Event, Tables};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Step {
    /// Any event but an arrival.
    Act {
        event: Event,
        reaction: u32,
    },
    /// A copy of the message stays on its way if it is `duplicated`.
    Deliver {
        message: u32,
        reaction: u32,
        duplicated: bool,
    },
    Lose {
        message: u32,
    },
    Wait {
        until: Micros,
    },
}

impl Step {
    #[inline]
    pub(crate) fn reaction(self) -> Option<u32> {
        match self {
            Self::Act { reaction, .. } | Self::Deliver { reaction, .. } => Some(reaction),
            Self::Lose { .. } | Self::Wait { .. } => None,
        }
    }
}

impl Tables {
    /// Puts a reaction's messages on their way, and drops the one at the place `handled`.
    #[inline(always)]
    fn post(&self, flight: &mut Vec<u32>, mut handled: Option<usize>, sends: &[u32]) {
        for &message in sends {
            // An answer mostly belongs near the message that caused it, so it moves few others from
            // there.
            let place = handled.take().unwrap_or_else(|| {
                flight.push(message);
                flight.len() - 1
            });
            match self.subject.reorders {
                true => {
                    settle(flight, place, message, |other| (self.message(other).queue(), other))
                }
                false => settle(flight, place, message, |other| self.message(other).queue()),
            }
        }
        if let Some(place) = handled {
            flight.remove(place);
        }
    }
}

/// Overwrites `sorted[place]` with `new`, and moves that behind all items of no higher rank.
#[inline(always)]
fn settle<Rank: Ord>(sorted: &mut [u32], mut place: usize, new: u32, rank: impl Fn(u32) -> Rank) {
    let own = rank(new);
    while let Some(&next) = sorted.get(place + 1).filter(|&&next| rank(next) <= own) {
        sorted[place] = next;
        place += 1;
    }
    while place > 0 && rank(sorted[place - 1]) > own {
        sorted[place] = sorted[place - 1];
        place -= 1;
    }
    sorted[place] = new;
}

impl Model<'_> {
    /// Appends every step that can come next.
    pub(crate) fn all_steps(
        &mut self,
        state: &GlobalState,
        steps: &mut Vec<Step>,
    ) -> Result<(), Stop> {
        if let Some((mote, event)) = self.urgent(state) {
            return self.steps_at(state, mote, event, steps);
        }
        for mote in 0..state.locals.len() as u32 {
            self.steps_of(state, mote, steps)?;
        }
        steps.extend(self.next_moment(state).map(|until| Step::Wait { until }));
        Ok(())
    }

    /// Appends the steps that can happen at `mote`.
    #[inline]
    pub(crate) fn steps_of(
        &mut self,
        state: &GlobalState,
        mote: u32,
        steps: &mut Vec<Step>,
    ) -> Result<(), Stop> {
        let (number, mut previous) = (state.locals[mote as usize], None);
        for &message in self.inbox(state, mote) {
            let arriving = *self.message(message);
            let queue = if self.subject.reorders { message } else { arriving.lane };
            if previous.replace(queue) == Some(queue) || arriving.earliest > state.now {
                continue;
            }
            let event = Event::Arrival { content: arriving.content };
            let is_fallible = arriving.from != mote;
            for reaction in self.react(number, event, state.now)? {
                steps.push(Step::Deliver { message, reaction, duplicated: false });
                if is_fallible && state.faults.duplicates > 0 {
                    steps.push(Step::Deliver { message, reaction, duplicated: true });
                }
            }
            if is_fallible && state.faults.losses > 0 {
                steps.push(Step::Lose { message });
            }
        }
        let local = self.local(number);
        let events = [
            (Event::Alarm, local.alarm.0 <= state.now),
            (Event::LinkAlarm, local.link_alarm.0 <= state.now),
            (Event::Start, self.may_start(local)),
            (Event::Crash, state.faults.crashes > 0 && local.is_up()),
            (Event::CutOff, state.faults.partitions > 0 && !local.is_cut_off),
            (Event::Boot, self.may_reboot(state, local)),
        ];
        if events.iter().all(|&(_, is_possible)| !is_possible) {
            return Ok(());
        }
        for (event, is_possible) in events {
            if is_possible {
                self.steps_at(state, mote, event, steps)?;
            }
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn steps_at(
        &mut self,
        state: &GlobalState,
        mote: u32,
        event: Event,
        steps: &mut Vec<Step>,
    ) -> Result<(), Stop> {
        let reactions = self.react(state.locals[mote as usize], event, state.now)?;
        for reaction in reactions {
            steps.push(Step::Act { event, reaction });
        }
        Ok(())
    }

    /// Takes a step, and returns its election messages. It stops if the step violates something.
    #[inline(always)]
    pub(crate) fn take(&mut self, state: &mut GlobalState, step: Step) -> Result<u32, Stop> {
        let tables: &Tables = self;
        let spend = |left: &mut u8| *left -= u8::from(*left != Faults::ANY);
        let place_of = |flight: &[u32], message| {
            flight.iter().position(|&other| other == message).expect("the message is in flight")
        };
        let mut handled = None;
        match step {
            Step::Wait { until } => {
                state.now = until;
                if until > tables.subject.faults_until {
                    state.faults = Faults { reboot: state.faults.reboot, ..Faults::default() };
                }
            }
            Step::Lose { message } => {
                spend(&mut state.faults.losses);
                state.flight.remove(place_of(&state.flight, message));
            }
            Step::Deliver { duplicated: true, .. } => spend(&mut state.faults.duplicates),
            Step::Deliver { message, .. } => handled = Some(place_of(&state.flight, message)),
            Step::Act { event: Event::Crash, reaction } => {
                spend(&mut state.faults.crashes);
                let mote = tables.reaction(reaction).mote;
                let ends = |message| [tables.message(message).from, tables.message(message).to];
                state.flight.retain(|&message| !ends(message).contains(&mote));
            }
            Step::Act { event: Event::CutOff, .. } => spend(&mut state.faults.partitions),
            Step::Act { .. } => {}
        }
        let Some(reaction) = step.reaction().map(|reaction| tables.reaction(reaction)) else {
            return Ok(0);
        };
        let (mote, messages) = (reaction.mote, reaction.election_messages);
        state.locals[mote as usize] = reaction.local;
        tables.post(&mut state.flight, handled, &reaction.sends);
        if tables.subject.faults.partitions > 0 {
            let locals = &state.locals;
            state.flight.retain(|&message| !tables.is_cut(locals, message));
        }
        if let Some(violation) = &reaction.violation {
            return Err(Stop::Violated(violation.clone()));
        } else if reaction.changes_belief {
            tables.judge_belief(state, mote)?;
        }
        if tables.subject.app.invariants.watch_every_event() {
            self.test_invariants(state, Some(mote))?;
        }
        Ok(messages)
    }
}
