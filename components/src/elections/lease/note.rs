//! The one packet of the election: a [`Note`] or a motion, the addresses of some motes that its sender
//! has heard, and, where radios sleep, a [`Timing`].

use super::{Claim, Mandate, Stage};
use crate::prelude::*;

/// From this question on, any neighbour may answer a mote that misses heartbeats. Before, only its parent does.
pub(super) const OPEN_QUESTION: u8 = 3;
/// A child whose rouse has at least this question number has used up all its quick questions.
const DESPERATE: u8 = 8;

/// What a mote broadcasts.
#[message(kind = 142)]
pub struct Note {
    /// The best claim that it knows.
    pub claim: Claim,
    /// Whether heartbeats reach it.
    pub health: Health,
    /// About how many children it has.
    pub children: u8,
    /// Its parent, or another mote that it asks to be that. [`BROADCAST`] stands for none.
    pub to: Address,
    /// The number of its question in a row of them, or 0 if it wants no answer.
    pub question: u8,
}

impl Note {
    /// What it is counted as.
    pub(super) fn traffic(&self) -> Traffic {
        match self.claim.stage {
            Stage::Standing(_) => Traffic::Election,
            Stage::Leading(0) if self.question == 0 => Traffic::Announcement,
            Stage::Leading(_) => Traffic::Upkeep,
        }
    }
}

/// Whether heartbeats reach a mote.
#[message]
pub enum Health {
    /// The latest has.
    Sure,
    /// It has missed one, and sleeps until the next.
    MissedOne,
    /// They have stopped, and a child of the leader gets no answer.
    LeaderSilent,
    /// They have stopped further down the tree, so the leader may well be alive.
    RelaySilent,
}

impl Health {
    pub(super) fn doubts(self) -> bool {
        matches!(self, Self::LeaderSilent | Self::RelaySilent)
    }
}

/// How a packet goes out where radios sleep.
#[message]
pub enum Manner {
    /// Once, from a mote that listens only for a moment afterwards.
    Brief,
    /// Once, from a mote that stays awake.
    Awake,
    /// For a whole wake interval, to wake its neighbours. The sender stays awake.
    Rouse,
    /// For up to a wake interval, to be found by other networks. The sender goes back to sleep.
    Beacon,
}

/// The unit of a [`Timing`] is 2 to the power of this many microseconds.
const TICK: u32 = 10;

/// When the sender's next heartbeat is due. The radio's stamp takes out the wait for the channel.
#[message]
pub struct Timing {
    pub manner: Manner,
    /// When the packet was made, on the sender's clock.
    made: u16,
    /// How long after that the heartbeat is due.
    next: u32,
    /// When the frame ended, in microseconds on the sender's clock.
    pub stamp: u32,
}

impl Timing {
    pub(super) fn new(manner: Manner, now: Micros, heartbeat: Micros) -> Self {
        let next = (heartbeat >> TICK).saturating_sub(now >> TICK);
        Self { manner, made: (now >> TICK) as u16, next: next.try_into().unwrap_or(0), stamp: 0 }
    }

    /// From the making of the packet to the end of the frame.
    pub(super) fn age(&self) -> Micros {
        let since_made = self.stamp.wrapping_sub(u32::from(self.made) << TICK);
        (since_made % (1 << (16 + TICK))).into()
    }

    /// From the end of the frame to the next heartbeat. It is up to [`Self::ERROR`] too short.
    pub(super) fn wait(&self, period: Micros) -> Micros {
        let (next, age) = (Micros::from(self.next) << TICK, self.age());
        next + age.saturating_sub(next).next_multiple_of(period) - age
    }

    pub(super) const ERROR: Micros = 1 << TICK;
}

/// A neighbour's packet, as it bears on this mote.
#[derive(Clone, Copy, Debug)]
pub struct Heard {
    pub from: Origin,
    pub note: Note,
    /// None where leaders need no votes.
    pub mandate: Option<Mandate>,
    /// None where radios always listen.
    pub timing: Option<Timing>,
    /// Whether it has this mote's address, which proves that the link works both ways.
    pub names_us: bool,
    /// Whether it has no room for all addresses, in a crowd where this mote has none either.
    pub is_from_crowd: bool,
    /// Whether its sender takes this mote for its parent, or asks it to be that.
    pub is_to_us: bool,
    /// Whether its sender is this mote's parent.
    pub is_from_parent: bool,
    /// Whether its sender and this mote follow the same leader.
    pub is_routine: bool,
    /// Whether this mote's own candidate has won.
    pub have_we_won: bool,
    /// How many questions this mote has put to the sender since that last named it.
    pub questions: u16,
}

impl Heard {
    pub(super) fn doubts(&self) -> bool {
        self.note.health.doubts()
    }

    /// Whether its sender wants an answer from this mote, if that has a better claim.
    pub(super) fn asks_us(&self) -> bool {
        self.note.question > 0 && self.is_to_us
            || self.note.question >= OPEN_QUESTION && self.note.health != Health::Sure
    }

    /// Whether it is a child's rouse, after many questions in vain.
    pub(super) fn is_desperate(&self) -> bool {
        self.is_to_us && self.manner() == Manner::Rouse && self.note.question >= DESPERATE
    }

    /// Whether this packet shows that the parent no longer follows this mote's leader.
    pub(super) fn has_parent_left(&self) -> bool {
        self.is_from_parent && self.have_we_won && !self.is_routine
    }

    pub(super) fn manner(&self) -> Manner {
        self.timing.map_or(Manner::Awake, |timing| timing.manner)
    }

    /// Whether its sender hears an answer that is sent once, at any time soon.
    pub(crate) fn is_awake(&self) -> bool {
        matches!(self.manner(), Manner::Awake | Manner::Rouse)
    }
}
