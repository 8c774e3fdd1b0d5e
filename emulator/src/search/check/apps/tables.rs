//! What a mote does in each state at each event. The real code runs once for each. After that a
//! step is a look-up, in this order of ids and in the next, and on any thread.

use std::ops::{Deref, Range};
use std::sync::Arc;

use indexmap::IndexSet;
use motenet_components::prelude::{Micros, Packet, Port};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Stop;
use super::host::Local;
use super::learner::Learner;
use super::store::{Store, pack};
use super::subject::Subject;
use super::world::World;
use crate::observe::outcome::Violation;

/// What arrives at a mote.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Content {
    /// Over an ideal link.
    Link(Port, Packet),
    /// From the mote of this number.
    Packet(u32, Packet),
    /// Its own packet of this kind has left.
    SendDone(u8),
    /// Its sensor has a reading.
    Reading,
}

/// Something on its way to a mote.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Message {
    pub(crate) from: u32,
    pub(crate) to: u32,
    /// Messages for one mote keep their order within a lane. On ideal links it is the port.
    pub(crate) lane: u32,
    /// Its number in [`Tables::contents`].
    pub(crate) content: u32,
    pub(crate) earliest: Micros,
    pub(crate) latest: Micros,
}

/// What can happen to a mote.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Event {
    Boot,
    Crash,
    CutOff,
    Start,
    Alarm,
    LinkAlarm,
    Arrival { content: u32 },
}

/// One way in which a mote reacts to an event. It has several if it draws at random.
pub(super) struct Reaction {
    pub(crate) mote: u32,
    pub(crate) local: u32,
    /// Messages, by receiver and lane, and then in the order of sending.
    pub(crate) sends: Vec<u32>,
    /// The results of the draws that are varied.
    pub(crate) draws: Vec<u32>,
    pub(crate) election_messages: u32,
    pub(crate) changes_belief: bool,
    pub(crate) violation: Option<Box<Violation>>,
}

/// What a search has met that limits its result.
#[derive(Clone, Copy, Default)]
pub(super) struct Limits {
    /// A mote drew more often than draws are varied.
    pub(crate) draws: bool,
    /// A draw had too many results to try them all.
    pub(crate) wide_draws: bool,
    /// A draw was taken for a number that never comes twice.
    pub(crate) unique_draws: bool,
    /// Something fell due between two ticks.
    pub(crate) between_ticks: bool,
    /// An execution was cut off at the horizon, or at the depth.
    pub(crate) horizon: bool,
    pub(crate) depth: bool,
    /// The earliest time at which an execution was left out of a sample.
    pub(crate) sampled: Option<Micros>,
    /// No execution of a sample came to an end.
    pub(crate) unended: bool,
}

impl Limits {
    pub(crate) fn rule_out_proof(self) -> bool {
        self.draws || self.wide_draws || self.between_ticks || self.horizon || self.depth
    }
}

impl std::ops::BitOrAssign for Limits {
    fn bitor_assign(&mut self, other: Self) {
        self.draws |= other.draws;
        self.wide_draws |= other.wide_draws;
        self.unique_draws |= other.unique_draws;
        self.between_ticks |= other.between_ticks;
        self.horizon |= other.horizon;
        self.depth |= other.depth;
        self.sampled = self.sampled.into_iter().chain(other.sampled).min();
        self.unended |= other.unended;
    }
}

/// What the search takes for granted until a reaction shows otherwise. It then begins again.
#[derive(Clone)]
pub(super) struct Guesses {
    /// Whether schedules are left out at all.
    pub(crate) reduces: bool,
    /// Whether all motes can start before anything else happens.
    pub(crate) starts_first: bool,
    /// By the layout's wire: whether anything is ever sent on it.
    pub(crate) is_used: Vec<bool>,
    /// The step of time, on which all that falls due should lie.
    pub(crate) tick: Option<Micros>,
    /// Whether they are no longer revised, as when a counterexample is shortened.
    pub(crate) are_final: bool,
}

pub(super) struct Tables {
    pub(crate) subject: Arc<Subject>,
    pub(crate) guesses: Guesses,
    pub(crate) limits: Limits,
    /// Each mote before its first step.
    pub(crate) first: Vec<u32>,
    pub(crate) locals: IndexSet<Local, FxBuildHasher>,
    pub(crate) contents: IndexSet<Content, FxBuildHasher>,
    pub(crate) messages: IndexSet<Message, FxBuildHasher>,
    pub(crate) reactions: Vec<Reaction>,
    pub(crate) known: FxHashMap<(u32, Event, Micros), Range<u32>>,
    /// The views of the network in which the app's invariants have held.
    pub(crate) sound_views: Store,
}

impl Tables {
    #[inline]
    pub(crate) fn local(&self, local: u32) -> &Local {
        &self.locals[local as usize]
    }

    #[inline]
    pub(crate) fn locals_of<'a>(
        &'a self,
        world: &'a World,
    ) -> impl Iterator<Item = &'a Local> + Clone {
        world.locals.iter().map(|&local| self.local(local))
    }

    #[inline]
    pub(crate) fn message(&self, message: u32) -> &Message {
        &self.messages[message as usize]
    }

    #[inline]
    pub(crate) fn reaction(&self, reaction: u32) -> &Reaction {
        &self.reactions[reaction as usize]
    }
}

/// The tables, as one thread uses them.
pub(super) struct Model<'a> {
    source: Source<'a>,
    view: Vec<u8>,
}

enum Source<'a> {
    /// Many threads read them, and give up on what is not there yet.
    Shared(&'a Tables),
    /// One thread adds what it needs.
    Learning(&'a mut Learner),
}

impl<'a> Model<'a> {
    pub(crate) fn shared(tables: &'a Tables) -> Self {
        Self { source: Source::Shared(tables), view: Vec::new() }
    }

    pub(crate) fn learning(learner: &'a mut Learner) -> Self {
        Self { source: Source::Learning(learner), view: Vec::new() }
    }

    pub(crate) fn learner(&mut self) -> Result<&mut Learner, Stop> {
        match &mut self.source {
            Source::Shared(_) => Err(Stop::NotLearned),
            Source::Learning(learner) => Ok(learner),
        }
    }

    /// The numbers of the reactions of a mote in `local`.
    #[inline]
    pub(crate) fn react(
        &mut self,
        local: u32,
        event: Event,
        now: Micros,
    ) -> Result<Range<u32>, Stop> {
        match self.known.get(&(local, event, now)) {
            Some(known) => Ok(known.clone()),
            None => self.learner()?.learn(local, event, now),
        }
    }

    /// Tests the app's invariants after a step of the mote `last`, or at the end if there is none.
    pub(crate) fn test_invariants(&mut self, world: &World, last: Option<u32>) -> Result<(), Stop> {
        let mut view = std::mem::take(&mut self.view);
        view.clear();
        pack(world.now, &mut view);
        pack(last.map_or(0, |mote| u64::from(mote) + 1), &mut view);
        world.locals.iter().for_each(|&local| pack(local.into(), &mut view));
        let hash = Store::hash(&view);
        if self.sound_views.find(&view, hash).is_none() {
            let learner = self.learner()?;
            learner.test_invariants(world, last)?;
            learner.tables.sound_views.insert(&view, hash);
        }
        self.view = view;
        Ok(())
    }
}

impl Deref for Model<'_> {
    type Target = Tables;

    #[inline]
    fn deref(&self) -> &Tables {
        match &self.source {
            Source::Shared(tables) => tables,
            Source::Learning(learner) => &learner.tables,
        }
    }
}
