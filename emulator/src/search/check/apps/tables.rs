//! What a mote does in each state at each event. The real code runs once for each. After that a
//! step is a look-up, in this order of ids and in the next, and on any thread.

use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexSet;
use motenet_components::prelude::{Micros, Packet, Port};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::host::Local;
use super::limits::Limits;
use super::options::Timing;
use super::state::GlobalState;
use super::store::Store;
use super::subject::Subject;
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

impl Message {
    /// Its receiver and lane in one number, by which the messages in flight are sorted.
    #[inline]
    pub(crate) fn queue(&self) -> u64 {
        u64::from(self.to) << 32 | u64::from(self.lane)
    }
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

/// A local state, an event and its time. It has two words, so that it is quick to hash and to
/// compare.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Occasion(u64, Micros);

impl Occasion {
    #[inline]
    pub(crate) fn new(local: u32, event: Event, now: Micros) -> Self {
        // No table holds nearly as many contents as a `u32` can number.
        let event = match event {
            Event::Arrival { content } => content,
            Event::Boot => u32::MAX,
            Event::Crash => u32::MAX - 1,
            Event::CutOff => u32::MAX - 2,
            Event::Start => u32::MAX - 3,
            Event::Alarm => u32::MAX - 4,
            Event::LinkAlarm => u32::MAX - 5,
        };
        Self(u64::from(local) << 32 | u64::from(event), now)
    }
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

/// What the search takes for granted until a reaction shows otherwise. It then begins again.
#[derive(Clone)]
pub(super) struct Guesses {
    /// Whether schedules are left out at all.
    pub(crate) reduces: bool,
    /// Whether all motes can start before anything else happens.
    pub(crate) starts_first: bool,
    /// By the layout's wire, at its receiving end: whether anything is ever sent on it.
    pub(crate) is_used: Vec<bool>,
    /// By mote: how many of the wires that lead to it are used.
    pub(crate) inputs: Vec<u32>,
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
    pub(crate) known: FxHashMap<Occasion, Range<u32>>,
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
        state: &'a GlobalState,
    ) -> impl Iterator<Item = &'a Local> + Clone {
        state.locals.iter().map(|&local| self.local(local))
    }

    #[inline]
    pub(crate) fn message(&self, message: u32) -> &Message {
        &self.messages[message as usize]
    }

    #[inline]
    pub(crate) fn reaction(&self, reaction: u32) -> &Reaction {
        &self.reactions[reaction as usize]
    }

    /// The numbers of the reactions of a mote in `local`, if they have been learned.
    #[inline(always)]
    pub(crate) fn known(&self, local: u32, event: Event, now: Micros) -> Option<Range<u32>> {
        self.known.get(&Occasion::new(local, event, now)).cloned()
    }

    pub(crate) fn beginning(&self) -> GlobalState {
        let mut state = GlobalState::default();
        self.begin(&mut state);
        state
    }

    /// Makes `state` the beginning, and keeps its buffers.
    pub(crate) fn begin(&self, state: &mut GlobalState) {
        (state.now, state.faults) = (0, self.subject.faults);
        state.locals.clone_from(&self.first);
        state.flight.clear();
    }

    /// The messages on their way to `mote`.
    #[inline]
    pub(crate) fn inbox<'w>(&self, state: &'w GlobalState, mote: u32) -> &'w [u32] {
        let to = |&message: &u32| self.message(message).to;
        let rest = &state.flight[state.flight.partition_point(|message| to(message) < mote)..];
        &rest[..rest.iter().take_while(|message| to(message) == mote).count()]
    }

    /// Whether a message would have to cross a partition.
    pub(crate) fn is_cut(&self, locals: &[u32], message: u32) -> bool {
        let ends = [self.message(message).from, self.message(message).to];
        ends[0] != ends[1] && ends.iter().any(|&mote| self.local(locals[mote as usize]).is_cut_off)
    }

    pub(crate) fn reduces_by_wires(&self) -> bool {
        self.guesses.reduces && self.subject.timing == Timing::Asynchronous
    }
}
