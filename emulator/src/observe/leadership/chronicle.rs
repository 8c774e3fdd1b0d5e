//! Tells a replay how each connected part stands, whenever that changes.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use motenet_components::model::{Id, Micros};

use super::Leadership;
use crate::observe::poll::Poll;

/// How far one connected part has come with its election.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Accord {
    /// Its motes do not all believe what they should.
    Unsettled,
    /// All follow its rightful leader.
    Led(Id),
    /// All follow a leader in another part, over a faint link.
    Guest,
    /// It rightly has no leader, since none of its motes may lead.
    NoCandidate,
    /// It rightly has no leader, since it has too few voters.
    NoMajority,
}

impl Accord {
    fn of(poll: &Poll) -> Self {
        match poll.rightful() {
            _ if !poll.is_settled() => Self::Unsettled,
            _ if poll.is_guest => Self::Guest,
            Some(leader) => Self::Led(leader),
            None if poll.has_candidate() => Self::NoMajority,
            None => Self::NoCandidate,
        }
    }

    /// Whether the part has no leader, and should have none.
    pub fn is_excused(self) -> bool {
        matches!(self, Self::NoCandidate | Self::NoMajority)
    }
}

/// The connected parts of the live motes, from one time on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Parts {
    /// When they came to be so.
    pub time: Micros,
    /// Each part's number of motes, and how it stands.
    pub each: Vec<(u32, Accord)>,
    /// The motes of the parts that rightly have no leader, in ascending order.
    pub excused: Vec<(u32, Accord)>,
}

/// The [`Parts`] that have not been read yet. A run and its reader share it, since running consumes a simulation.
#[derive(Clone, Default)]
pub struct Chronicle {
    entries: Arc<Mutex<VecDeque<Parts>>>,
    /// The motes whose majority a leader needs, if it needs one.
    pub voters: Vec<u32>,
}

impl Chronicle {
    /// Takes the oldest entry, if it is from before `time`.
    pub fn take_before(&self, time: Micros) -> Option<Parts> {
        self.entries().pop_front_if(|parts| parts.time < time)
    }

    /// Of several entries for one instant, the last counts.
    fn add(&self, parts: Parts) {
        let mut entries = self.entries();
        entries.pop_back_if(|last| last.time == parts.time);
        entries.push_back(parts);
    }

    fn entries(&self) -> MutexGuard<'_, VecDeque<Parts>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Leadership {
    pub(crate) fn keep_chronicle(&mut self, now: Micros) -> Chronicle {
        let chronicle = Chronicle { voters: self.voters.clone(), ..Chronicle::default() };
        self.chronicle = Some(chronicle.clone());
        self.write_chronicle(now);
        chronicle
    }

    #[cold]
    pub(super) fn write_chronicle(&self, time: Micros) {
        let Some(chronicle) = &self.chronicle else { return };
        let polls = self.polls.iter().filter(|poll| poll.size > 0);
        let each: Vec<_> = polls.map(|poll| (poll.size, Accord::of(poll))).collect();
        let mut excused = Vec::new();
        if each.iter().any(|part| part.1.is_excused()) {
            let accord = |mote| Some((mote, Accord::of(self.polls.get(self.label(mote))?)));
            excused.extend(self.layout.motes().filter_map(accord).filter(|it| it.1.is_excused()));
        }
        chronicle.add(Parts { time, each, excused });
    }
}
