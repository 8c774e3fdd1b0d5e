//! Runs the code that the engine runs, one step of one mote at a time, from any saved state.

use std::hash::{Hash, Hasher};

use hashbrown::HashTable;
use indexmap::IndexSet;
use motenet_components::net::LinkStack;
use motenet_components::prelude::*;
use rustc_hash::{FxBuildHasher, FxHasher};

use super::medium::{Below, Bench, Sent, SharedBench, StackInput};
use super::subject::Subject;
use crate::engine::devices::{self, DeviceState};
use crate::engine::{Code, Draws, Input, Program, Snapshots};
use crate::network::LinkChange;
use crate::observe::outcome::Violation;
use crate::observe::trace::What;
use crate::scenario::Time;
use crate::search::check::violation;
use crate::{Error, Simulation};

/// All that one mote holds, and all that the platform and the observers remember of it.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Local {
    pub(crate) mote: u32,
    pub(crate) id: Id,
    /// Its boots and crashes together, so odd while it is up.
    pub(crate) lives: u32,
    /// Numbers in the [`Host`]'s tables, in each of which 0 is the state before any boot.
    program: u32,
    stack: u32,
    devices: u32,
    pub(crate) leds: [bool; 3],
    /// This and the alarms are in true time.
    booted: Micros,
    /// Whether its clock is fast or else slow, where clocks drift. Its first boot decides that.
    pub(crate) is_fast: bool,
    /// Whether a partition has taken all its links.
    pub(crate) is_cut_off: bool,
    pub(crate) alarm: Deadline,
    pub(crate) link_alarm: Deadline,
    /// How many numbers it has drawn from its stream, and how many of those the checker varied.
    draws: u32,
    pub(crate) varied: u32,
    /// Whether it has started its election.
    pub(crate) started: bool,
    /// It needed more draws than are varied, and does nothing from then on.
    pub(crate) halted: bool,
    pub(crate) belief: Option<Belief>,
}

impl Local {
    pub(crate) fn new(mote: u32, id: Id) -> Self {
        Self { mote, id, ..Self::default() }
    }

    /// The same mote, doing nothing from now on.
    pub(crate) fn halted(self) -> Self {
        Self { halted: true, started: true, alarm: Deadline::default(), ..self }
    }

    pub(crate) fn cut_off(self) -> Self {
        Self { is_cut_off: true, ..self }
    }

    #[inline]
    pub(crate) fn is_up(&self) -> bool {
        self.lives % 2 == 1
    }

    /// When the first of its alarms rings.
    #[inline]
    pub(crate) fn due(&self) -> Micros {
        self.alarm.0.min(self.link_alarm.0)
    }
}

/// What a step begins with.
#[derive(Clone, Copy)]
pub(super) enum Cause {
    Boot,
    /// The leader app's timer fires, so that it calls `elect`.
    Start,
    Alarm,
    Link(Port, Packet),
    Stack(StackInput),
    Reading,
}

/// What one step did.
#[derive(Default)]
pub(super) struct Effects {
    pub(crate) sent: Vec<Sent>,
    /// It began to read its sensor.
    pub(crate) reads: bool,
    /// What it told the observers, in order.
    pub(crate) beliefs: Vec<Option<Belief>>,
    pub(crate) election_messages: u32,
    /// Each with its bound.
    pub(crate) draws: Vec<(u32, u32)>,
    pub(crate) violation: Option<Violation>,
}

pub(super) struct Host {
    pub(crate) simulation: Simulation,
    bench: SharedBench,
    snapshots: Snapshots,
    code: Code,
    drift: f64,
    programs: Vec<Box<dyn Program>>,
    /// Each program's hash and number.
    numbers: HashTable<(u64, u32)>,
    stacks: IndexSet<Mote<LinkStack>, FxBuildHasher>,
    devices: IndexSet<DeviceState, FxBuildHasher>,
    /// By mote: the number of the program that the simulation holds, if that is known.
    placed: Vec<Option<u32>>,
    /// About how much its tables take.
    pub(crate) bytes: usize,
}

impl Host {
    /// `ids` are listed as `--ids` takes them.
    pub(crate) fn new(subject: &Subject, ids: Vec<Id>) -> Result<Self, Error> {
        let (mut simulation, bench) = (subject.simulation(ids)?, SharedBench::default());
        simulation.take_over(Box::new(bench.clone()));
        let mut host = Self {
            simulation,
            bench,
            snapshots: subject.code.snapshots.expect("every app of a catalogue has them"),
            code: subject.code,
            drift: subject.drift,
            programs: Vec::new(),
            numbers: HashTable::new(),
            stacks: [Mote::default()].into_iter().collect(),
            devices: [DeviceState::default()].into_iter().collect(),
            placed: vec![None; subject.layout.motes().len()],
            bytes: 0,
        };
        host.save_program(0);
        Ok(host)
    }

    /// Goes on with other ids, and keeps the saved states.
    pub(crate) fn relabel(&mut self, subject: &Subject, ids: Vec<Id>) -> Result<(), Error> {
        let has_read = self.simulation.world().has_read;
        self.simulation = subject.simulation(ids)?;
        self.simulation.take_over(Box::new(self.bench.clone()));
        self.simulation.world_mut().has_read = has_read;
        self.placed.fill(None);
        Ok(())
    }

    /// The mote after a crash, which only its store survives.
    pub(crate) fn crash(&mut self, local: &Local) -> Local {
        let kept = self.devices[local.devices as usize].after_crash();
        Local {
            lives: local.lives + 1,
            devices: self.devices.insert_full(kept).0 as u32,
            draws: local.draws,
            varied: local.varied,
            is_fast: local.is_fast,
            is_cut_off: local.is_cut_off,
            ..Local::new(local.mote, local.id)
        }
    }

    /// Lets a mote handle an event with all its tasks. Its first draws have the results of
    /// `script`.
    pub(crate) fn run(
        &mut self,
        subject: &Subject,
        local: &mut Local,
        (cause, now): (Cause, Micros),
        script: &[u32],
    ) -> Effects {
        match cause {
            Cause::Boot => (local.lives, local.booted) = (local.lives + 1, now),
            Cause::Alarm => local.alarm = Deadline::default(),
            Cause::Stack(StackInput::Alarm) => local.link_alarm = Deadline::default(),
            _ => {}
        }
        let (mote, index) = (local.mote, local.mote as usize);
        self.simulation.world_mut().rewind(now);
        self.place(local);
        let world = self.simulation.world_mut();
        let was_reading =
            world.devices.state_mut(mote).is_reading && !matches!(cause, Cause::Reading);
        (world.alarms[index], world.draws[index]) = (local.alarm.0, local.draws);
        world.chosen_draws = Some(Draws { script: script.into(), made: Vec::new() });
        (world.trace, world.leadership, world.sent) = (Some(Vec::new()), None, [0; 4]);
        *self.bench.lock() = Bench {
            stack: subject.has_stack.then(|| self.stacks[local.stack as usize].clone()),
            below: Below { mote, alarm: local.link_alarm, ..Below::default() },
        };

        self.dispatch(subject, mote, cause);

        let Bench { stack, below } = std::mem::take(&mut *self.bench.lock());
        local.program = self.save_program(mote);
        local.stack = stack.map_or(0, |stack| save(&mut self.stacks, stack, &mut self.bytes));
        (local.leds, local.link_alarm) = (self.simulation.leds(mote), below.alarm);
        let found = self.take_violation();
        let world = self.simulation.world_mut();
        (local.alarm.0, local.draws) = (world.alarms[index], world.draws[index]);
        let device_state = world.devices.state_mut(mote).clone();
        let reads = device_state.is_reading && !was_reading;
        local.devices = save(&mut self.devices, device_state, &mut self.bytes);
        let beliefs = world.trace.take().into_iter().flatten().filter_map(|record| {
            if let What::Believes(belief) = record.what { Some(belief) } else { None }
        });
        let broken = world.broken_assumptions.first().map(|what| {
            violation("assumption", format!("mote {} counts on this in vain: {what}", local.id))
        });
        Effects {
            sent: below.sent,
            reads,
            beliefs: beliefs.collect(),
            election_messages: world.messages().election as u32,
            draws: world.chosen_draws.take().map(|draws| draws.made).unwrap_or_default(),
            violation: found.or(broken),
        }
    }

    fn dispatch(&mut self, subject: &Subject, mote: u32, cause: Cause) {
        let uses = |interface| self.code.description.uses(interface);
        let stack_input = match cause {
            Cause::Boot if subject.has_stack && uses("Link") && !uses("Connections") => {
                Some(StackInput::Connect)
            }
            Cause::Stack(input) => Some(input),
            _ => None,
        };
        if let Some(input) = stack_input {
            self.bench.lock().below.inputs.push_back(input);
            self.simulation.visit(mote, |_, _| {});
        }
        self.simulation.visit(mote, |program, context| {
            let input = match &cause {
                Cause::Boot => Input::Boot,
                Cause::Start => {
                    subject.app.election.iter().for_each(|election| (election.expire)(program));
                    Input::Alarm
                }
                Cause::Alarm => Input::Alarm,
                Cause::Link(port, packet) => Input::Link { port: *port, bytes: packet },
                Cause::Reading => devices::complete(context.world(), mote),
                Cause::Stack(_) => return,
            };
            program.handle(context, input);
        });
    }

    /// Shows the app's invariants a network of these motes, of which `last` has just run.
    pub(crate) fn test_invariants(
        &mut self,
        locals: &[Local],
        (last, now): (u32, Micros),
        is_end: bool,
    ) -> Option<Violation> {
        self.simulation.world_mut().rewind(now);
        locals.iter().for_each(|local| self.place(local));
        let links = &mut self.simulation.world_mut().links;
        let apart = |mote| LinkChange::Partition(locals.iter().map(|it| it.mote == mote).collect());
        let cut_off = locals.iter().filter(|local| local.is_cut_off);
        let partitions: Vec<_> = cut_off.map(|local| links.apply(apart(local.mote))).collect();
        self.simulation.restore_beliefs(locals.iter().map(|local| local.belief));
        self.simulation.test_invariants(last, is_end);
        for number in partitions {
            self.simulation.world_mut().links.undo(number);
        }
        self.take_violation()
    }

    /// The violation without its time, since the checker names a step in its place.
    fn take_violation(&mut self) -> Option<Violation> {
        let Violation { property, time, text, .. } =
            self.simulation.world_mut().violation.take()?;
        let text = text.strip_prefix(&format!("at {}: ", Time(time))).unwrap_or(&text).into();
        Some(Violation { property, time, mote: None, text })
    }

    fn place(&mut self, local: &Local) {
        let Local { mote, program, .. } = *local;
        if self.placed[mote as usize].replace(program) != Some(program) {
            self.simulation.place(mote, (self.snapshots.copy)(&*self.programs[program as usize]));
        }
        self.simulation.set_leds(mote, local.leds);
        let world = self.simulation.world_mut();
        world.lives[mote as usize] = local.lives;
        world.devices.state_mut(mote).clone_from(&self.devices[local.devices as usize]);
        world.clocks.restart(mote, local.booted);
        if self.drift > 0.0 {
            world.clocks.set_drift(mote, if local.is_fast { self.drift } else { -self.drift });
        }
    }

    fn save_program(&mut self, mote: u32) -> u32 {
        let (program, mut hasher) = (self.simulation.program(mote), Weigher::default());
        (self.snapshots.hash)(program, &mut hasher);
        let hash = hasher.finish();
        let is_same = |&(other, number): &(u64, u32)| {
            other == hash && (self.snapshots.equal)(&*self.programs[number as usize], program)
        };
        let number = self.numbers.find(hash, is_same).map(|&(_, number)| number);
        let number = number.unwrap_or_else(|| {
            let number = self.programs.len() as u32;
            self.programs.push((self.snapshots.copy)(program));
            self.numbers.insert_unique(hash, (hash, number), |&(hash, _)| hash);
            self.bytes += self.code.bytes + hasher.heap_bytes();
            number
        });
        self.placed[mote as usize] = Some(number);
        number
    }
}

/// The number of `value` in `table`, which may grow by it.
fn save<T: Hash + Eq>(table: &mut IndexSet<T, FxBuildHasher>, value: T, bytes: &mut usize) -> u32 {
    let (number, is_new) = table.insert_full(value);
    if is_new {
        let mut weigher = Weigher::default();
        table[number].hash(&mut weigher);
        *bytes += size_of::<T>() + weigher.heap_bytes();
    }
    number as u32
}

/// Hashes a value, and estimates what it holds on the heap by how much of it is hashed.
#[derive(Default)]
struct Weigher(FxHasher, usize);

impl Weigher {
    fn heap_bytes(&self) -> usize {
        2 * self.1 + 64
    }
}

impl Hasher for Weigher {
    fn write(&mut self, bytes: &[u8]) {
        self.0.write(bytes);
        self.1 += bytes.len();
    }

    fn finish(&self) -> u64 {
        self.0.finish()
    }
}
