//! What runs on a mote, whatever its type.

use std::any::Any;
use std::hash::{Hash, Hasher};

use motenet_components::model::{Component, Description, Error};
use motenet_components::prelude::*;

use super::MoteContext;
use super::motes::{Motes, Slots};
use crate::Layout;

/// More tasks than this in a row, with no time passing, are a runaway.
const MOST_TASKS: u32 = 10_000_000;

/// An event for a mote's program.
#[derive(Clone, Copy, Debug)]
pub enum Input<'a> {
    /// The mote starts.
    Boot,
    /// Its alarm is due.
    Alarm,
    /// A message has come over a link.
    Link {
        /// The port that it came in at.
        port: Port,
        /// The encoded message.
        bytes: &'a [u8],
    },
    /// A packet has come from the radio.
    Packet {
        /// Its sender and signal.
        from: Origin,
        /// The encoded message.
        bytes: &'a [u8],
    },
    /// The stack has finished with a packet.
    SendDone {
        /// The packet's kind.
        kind: u8,
        /// Whether it was sent.
        result: Result<(), Error>,
    },
    /// A neighbour has stopped answering.
    Silent {
        /// The port toward it.
        port: Port,
    },
    /// The sensor has a reading.
    ReadDone(Result<i32, Error>),
    /// Bytes have come over the serial line.
    Serial(&'a [u8]),
}

/// A mote's program: an app, or a stand-in for one that runs elsewhere.
pub trait Program: Any + Send {
    /// Handles an event, with all the tasks that follow from it.
    fn handle(&mut self, context: &mut MoteContext<'_>, input: Input<'_>);

    /// Loses all state, as in a crash.
    fn reset(&mut self);

    /// Its parts and messages, if they are known.
    fn description(&self) -> Option<&'static Description> {
        None
    }
}

impl dyn Program {
    /// Its state, if it is the app `C`.
    pub(crate) fn state<C: Component>(&self) -> Option<&C> {
        (self as &dyn Any).downcast_ref::<Mote<C>>().map(|mote| &mote.component)
    }

    pub(crate) fn state_mut<C: Component>(&mut self) -> Option<&mut C> {
        (self as &mut dyn Any).downcast_mut::<Mote<C>>().map(|mote| &mut mote.component)
    }
}

/// A program in a slot of [`Slots`].
pub(crate) trait Resident: Send + 'static {
    /// Whether it may run on ideal links, and so is worth a loop of its own.
    const IS_WIRED: bool = false;
    /// Called only if it is.
    fn receive(&mut self, _: &mut MoteContext<'_, true>, _port: Port, _bytes: &[u8]) {}
    fn program(&self) -> &dyn Program;
    fn program_mut(&mut self) -> &mut dyn Program;
    fn boxed(self) -> Box<dyn Program>;
}

impl<C: Is<Board>> Program for Mote<C> {
    fn handle(&mut self, context: &mut MoteContext<'_>, input: Input<'_>) {
        match input {
            Input::Boot => self.enter(context).boot().booted(),
            Input::Alarm => self.enter(context).alarm().woke(),
            Input::Link { port, bytes } => self.enter(context).link().receive(port, bytes),
            Input::Packet { from, bytes } => self.enter(context).packets().receive(from, bytes),
            Input::SendDone { kind, result } => {
                self.enter(context).packets().send_done(kind, result)
            }
            Input::Silent { port } => self.enter(context).connections().silent(port),
            Input::ReadDone(value) => self.enter(context).sensor().read_done(value),
            Input::Serial(bytes) => self.enter(context).serial().received(bytes),
        }
        if self.has_tasks() {
            run_tasks(self, context);
        }
    }

    fn reset(&mut self) {
        *self = Self::default();
    }

    fn description(&self) -> Option<&'static Description> {
        Some(C::DESCRIPTION)
    }
}

#[inline(never)]
fn run_tasks<C: Is<Board>>(mote: &mut Mote<C>, context: &mut MoteContext<'_>) {
    if (0..MOST_TASKS).all(|_| mote.run_task(context)) {
        context.run_away("posts tasks without end");
    }
}

impl<C: Is<Board>> Resident for Mote<C> {
    const IS_WIRED: bool = C::DESCRIPTION.uses("Link") && !C::DESCRIPTION.uses("Packets");

    #[inline(always)]
    fn receive(&mut self, context: &mut MoteContext<'_, true>, port: Port, bytes: &[u8]) {
        self.enter(context).link().receive(port, bytes);
        if self.has_tasks() {
            context.in_general(|context| run_tasks(self, context));
        }
    }

    fn program(&self) -> &dyn Program {
        self
    }

    fn program_mut(&mut self) -> &mut dyn Program {
        self
    }

    fn boxed(self) -> Box<dyn Program> {
        Box::new(self)
    }
}

impl Resident for Box<dyn Program> {
    fn program(&self) -> &dyn Program {
        &**self
    }

    fn program_mut(&mut self) -> &mut dyn Program {
        &mut **self
    }

    fn boxed(self) -> Box<dyn Program> {
        self
    }
}

/// An app, compiled for the emulator.
#[derive(Clone, Copy, Debug)]
pub struct Code {
    /// Its ports, parts and wires.
    pub(crate) description: &'static Description,
    /// The size of one mote's state, without its tables.
    pub(crate) bytes: usize,
    /// Whether it uses `Link`, `Connections` and the radio. Each run of a sweep asks.
    pub(crate) uses: [bool; 3],
    pub(crate) install: fn(&Layout) -> Box<dyn Motes>,
    /// None where the checker cannot meet it, since these take long to compile.
    pub(crate) snapshots: Option<Snapshots>,
}

/// With these the checker saves the states of a program.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Snapshots {
    pub(crate) copy: fn(&dyn Program) -> Box<dyn Program>,
    pub(crate) hash: fn(&dyn Program, &mut dyn Hasher),
    pub(crate) equal: fn(&dyn Program, &dyn Program) -> bool,
}

impl Code {
    pub(crate) fn of<C: Is<Board>>() -> Self {
        if !cfg!(feature = "search") {
            return Self::unchecked::<C>();
        }
        let snapshots = Snapshots {
            copy: |program| Box::new(state::<C>(program).clone()),
            hash: |program, mut hasher| state::<C>(program).hash(&mut hasher),
            equal: |one, other| state::<C>(one) == state::<C>(other),
        };
        Self { snapshots: Some(snapshots), ..Self::unchecked::<C>() }
    }

    pub(crate) fn unchecked<C: Is<Board>>() -> Self {
        Self {
            description: C::DESCRIPTION,
            bytes: size_of::<Mote<C>>(),
            uses: const {
                let app = C::DESCRIPTION;
                let radio = app.uses("Packets") || app.uses("RadioControl");
                [app.uses("Link"), app.uses("Connections"), radio]
            },
            install: Slots::<Mote<C>>::install,
            snapshots: None,
        }
    }
}

fn state<C: Is<Board>>(program: &dyn Program) -> &Mote<C> {
    (program as &dyn Any).downcast_ref().expect("the program runs this code")
}
