//! The state of a whole network, and the steps from it.

use motenet_components::prelude::{Micros, NEVER};

use super::host::Local;
use super::store::{pack, unpack};
use super::subject::Goal;
use super::tables::{Event, Model, Tables};
use super::{Faults, Reboot, Stop};

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct World {
    /// Always 0 where no mote has a clock.
    pub(crate) now: Micros,
    /// Those that may still happen.
    pub(crate) faults: Faults,
    pub(crate) locals: Vec<u32>,
    /// Messages by receiver and lane. In one lane the oldest is first, unless they may overtake
    /// each other: then the lowest number is.
    pub(crate) flight: Vec<u32>,
}

impl World {
    #[inline]
    pub(crate) fn pack(&self, bytes: &mut Vec<u8>) {
        let Faults { losses, duplicates, crashes, partitions, .. } = self.faults;
        pack(self.now, bytes);
        pack(u32::from_le_bytes([losses, duplicates, crashes, partitions]).into(), bytes);
        self.locals.iter().for_each(|&number| pack(number.into(), bytes));
        self.flight.iter().for_each(|&number| pack(number.into(), bytes));
    }

    pub(crate) fn time_of(packed: &[u8]) -> Micros {
        unpack(packed).next().unwrap_or_default()
    }

    /// Overwrites a world of the same search.
    #[inline]
    pub(crate) fn unpack(&mut self, bytes: &[u8]) {
        let mut numbers = unpack(bytes);
        self.now = numbers.next().unwrap_or_default();
        let [losses, duplicates, crashes, partitions, ..] =
            numbers.next().unwrap_or_default().to_le_bytes();
        self.faults = Faults { losses, duplicates, crashes, partitions, ..self.faults };
        self.locals.iter_mut().zip(&mut numbers).for_each(|(local, number)| *local = number as u32);
        self.flight.clear();
        self.flight.extend(numbers.map(|number| number as u32));
    }

    /// As `clone_from`, but it keeps its buffers.
    #[inline]
    pub(crate) fn copy(&mut self, other: &Self) {
        (self.now, self.faults) = (other.now, other.faults);
        self.locals.clone_from(&other.locals);
        self.flight.clone_from(&other.flight);
    }
}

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
    pub(crate) fn beginning(&self) -> World {
        World {
            now: 0,
            faults: self.subject.faults,
            locals: self.first.clone(),
            flight: Vec::new(),
        }
    }

    /// The messages on their way to `mote`.
    #[inline]
    pub(crate) fn inbox<'w>(&self, world: &'w World, mote: u32) -> &'w [u32] {
        let to = |&message: &u32| self.message(message).to;
        let rest = &world.flight[world.flight.partition_point(|message| to(message) < mote)..];
        &rest[..rest.iter().take_while(|message| to(message) == mote).count()]
    }

    /// Whether the checker may still start this mote's election.
    #[inline]
    pub(crate) fn may_start(&self, local: &Local) -> bool {
        !local.started && local.is_up() && self.subject.goal == Goal::Election
    }

    #[inline]
    pub(crate) fn may_reboot(&self, world: &World, local: &Local) -> bool {
        !local.is_up()
            && world.faults.reboot != Reboot::Never
            && world.now <= self.subject.faults_until
    }

    /// The boot or start that comes before anything else, if there is one.
    #[inline]
    pub(crate) fn urgent(&self, world: &World) -> Option<(u32, Event)> {
        let subject = &self.subject;
        if subject.goal == Goal::Election && !subject.together && subject.faults.crashes == 0 {
            return None;
        }
        self.locals_of(world).find_map(|local| {
            if local.lives == 0 || !local.is_up() && world.faults.reboot == Reboot::AtOnce {
                Some((local.mote, Event::Boot))
            } else {
                (subject.together && self.may_start(local)).then_some((local.mote, Event::Start))
            }
        })
    }

    /// The time by which something must happen.
    #[inline]
    pub(crate) fn deadline(&self, world: &World) -> Micros {
        let arrivals = world.flight.iter().map(|&message| self.message(message).latest);
        arrivals.chain(self.locals_of(world).map(Local::due)).min().unwrap_or(NEVER)
    }

    /// The next moment worth trying, if time may pass.
    fn next_moment(&self, world: &World) -> Option<Micros> {
        let (deadline, now, horizon) = (self.deadline(world), world.now, self.horizon(world));
        if deadline <= now || deadline == NEVER || now >= horizon {
            return None;
        }
        let openings = world.flight.iter().map(|&message| self.message(message).earliest);
        let is_free = |local| {
            self.may_start(local)
                || self.subject.goal == Goal::Election && self.may_reboot(world, local)
        };
        let is_open =
            openings.clone().any(|time| time <= now) || self.locals_of(world).any(is_free);
        let tick = self.guesses.tick.filter(|_| is_open).map(|tick| (now / tick + 1) * tick);
        openings.filter(|&time| time > now).chain(tick).chain([deadline, horizon]).min()
    }

    /// Whether a message would have to cross a partition.
    pub(crate) fn is_cut(&self, locals: &[u32], message: u32) -> bool {
        let ends = [self.message(message).from, self.message(message).to];
        ends[0] != ends[1] && ends.iter().any(|&mote| self.local(locals[mote as usize]).is_cut_off)
    }

    /// Puts a reaction's messages on their way.
    #[inline]
    fn post(&self, world: &mut World, sends: &[u32]) {
        let rank = |number| {
            let message = self.message(number);
            (message.to, message.lane, if self.subject.reorders { number } else { 0 })
        };
        for &message in sends {
            let own = rank(message);
            let place = world.flight.iter().position(|&other| rank(other) > own);
            let place = place.unwrap_or(world.flight.len());
            world.flight.insert(place, message);
        }
    }
}

impl Model<'_> {
    /// Appends every step that can come next.
    pub(crate) fn all_steps(&mut self, world: &World, steps: &mut Vec<Step>) -> Result<(), Stop> {
        if let Some((mote, event)) = self.urgent(world) {
            return self.steps_at(world, mote, event, steps);
        }
        for mote in 0..world.locals.len() as u32 {
            self.steps_of(world, mote, steps)?;
        }
        steps.extend(self.next_moment(world).map(|until| Step::Wait { until }));
        Ok(())
    }

    /// Appends the steps that can happen at `mote`.
    #[inline]
    pub(crate) fn steps_of(
        &mut self,
        world: &World,
        mote: u32,
        steps: &mut Vec<Step>,
    ) -> Result<(), Stop> {
        let (number, mut previous) = (world.locals[mote as usize], None);
        for &message in self.inbox(world, mote) {
            let arriving = *self.message(message);
            let queue = if self.subject.reorders { message } else { arriving.lane };
            if previous.replace(queue) == Some(queue) || arriving.earliest > world.now {
                continue;
            }
            let event = Event::Arrival { content: arriving.content };
            let is_fallible = arriving.from != mote;
            for reaction in self.react(number, event, world.now)? {
                steps.push(Step::Deliver { message, reaction, duplicated: false });
                if is_fallible && world.faults.duplicates > 0 {
                    steps.push(Step::Deliver { message, reaction, duplicated: true });
                }
            }
            if is_fallible && world.faults.losses > 0 {
                steps.push(Step::Lose { message });
            }
        }
        let local = self.local(number);
        let events = [
            (Event::Alarm, local.alarm.0 <= world.now),
            (Event::LinkAlarm, local.link_alarm.0 <= world.now),
            (Event::Start, self.may_start(local)),
            (Event::Crash, world.faults.crashes > 0 && local.is_up()),
            (Event::CutOff, world.faults.partitions > 0 && !local.is_cut_off),
            (Event::Boot, self.may_reboot(world, local)),
        ];
        for (event, is_possible) in events {
            if is_possible {
                self.steps_at(world, mote, event, steps)?;
            }
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn steps_at(
        &mut self,
        world: &World,
        mote: u32,
        event: Event,
        steps: &mut Vec<Step>,
    ) -> Result<(), Stop> {
        let reactions = self.react(world.locals[mote as usize], event, world.now)?;
        steps.extend(reactions.map(|reaction| Step::Act { event, reaction }));
        Ok(())
    }

    /// Takes a step, and returns its election messages. It stops if the step violates something.
    #[inline]
    pub(crate) fn take(&mut self, world: &mut World, step: Step) -> Result<u32, Stop> {
        let tables: &Tables = self;
        let spend = |left: &mut u8| *left -= u8::from(*left != Faults::ANY);
        let remove = |flight: &mut Vec<u32>, message| {
            let place = flight.iter().position(|&other| other == message);
            flight.remove(place.expect("the message is in flight"));
        };
        match step {
            Step::Wait { until } => {
                world.now = until;
                if until > tables.subject.faults_until {
                    world.faults = Faults { reboot: world.faults.reboot, ..Faults::default() };
                }
            }
            Step::Lose { message } => {
                spend(&mut world.faults.losses);
                remove(&mut world.flight, message);
            }
            Step::Deliver { duplicated: true, .. } => spend(&mut world.faults.duplicates),
            Step::Deliver { message, .. } => remove(&mut world.flight, message),
            Step::Act { event: Event::Crash, reaction } => {
                spend(&mut world.faults.crashes);
                let mote = tables.reaction(reaction).mote;
                let ends = |message| [tables.message(message).from, tables.message(message).to];
                world.flight.retain(|&message| !ends(message).contains(&mote));
            }
            Step::Act { event: Event::CutOff, .. } => spend(&mut world.faults.partitions),
            Step::Act { .. } => {}
        }
        let Some(reaction) = step.reaction().map(|reaction| tables.reaction(reaction)) else {
            return Ok(0);
        };
        let (mote, messages) = (reaction.mote, reaction.election_messages);
        world.locals[mote as usize] = reaction.local;
        tables.post(world, &reaction.sends);
        if tables.subject.faults.partitions > 0 {
            let locals = &world.locals;
            world.flight.retain(|&message| !tables.is_cut(locals, message));
        }
        if let Some(violation) = &reaction.violation {
            return Err(Stop::Violated(violation.clone()));
        } else if reaction.changes_belief {
            tables.judge_belief(world, mote)?;
        }
        if tables.subject.app.invariants.watch_every_event() {
            self.test_invariants(world, Some(mote))?;
        }
        Ok(messages)
    }
}
