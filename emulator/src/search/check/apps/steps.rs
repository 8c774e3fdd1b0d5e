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
    /// Puts a reaction's messages on their way.
    #[inline]
    fn post(&self, state: &mut GlobalState, sends: &[u32]) {
        let rank = |number| {
            let message = self.message(number);
            (message.to, message.lane, if self.subject.reorders { number } else { 0 })
        };
        for &message in sends {
            let own = rank(message);
            let place = state.flight.iter().position(|&other| rank(other) > own);
            let place = place.unwrap_or(state.flight.len());
            state.flight.insert(place, message);
        }
    }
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
        steps.extend(reactions.map(|reaction| Step::Act { event, reaction }));
        Ok(())
    }

    /// Takes a step, and returns its election messages. It stops if the step violates something.
    #[inline]
    pub(crate) fn take(&mut self, state: &mut GlobalState, step: Step) -> Result<u32, Stop> {
        let tables: &Tables = self;
        let spend = |left: &mut u8| *left -= u8::from(*left != Faults::ANY);
        let remove = |flight: &mut Vec<u32>, message| {
            let place = flight.iter().position(|&other| other == message);
            flight.remove(place.expect("the message is in flight"));
        };
        match step {
            Step::Wait { until } => {
                state.now = until;
                if until > tables.subject.faults_until {
                    state.faults = Faults { reboot: state.faults.reboot, ..Faults::default() };
                }
            }
            Step::Lose { message } => {
                spend(&mut state.faults.losses);
                remove(&mut state.flight, message);
            }
            Step::Deliver { duplicated: true, .. } => spend(&mut state.faults.duplicates),
            Step::Deliver { message, .. } => remove(&mut state.flight, message),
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
        tables.post(state, &reaction.sends);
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
