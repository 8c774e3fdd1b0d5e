//! The motes of a run, side by side in memory, and the loop that delivers to them.

use std::any::Any;

use motenet_components::model::{Micros, Port};
use prefetch_index::prefetch_index;

use super::context::{MoteContext, Platform};
use super::event::Event;
use super::program::{Input, Program, Resident};
use crate::Layout;
use crate::network::Peer;

/// How many events ahead a mote is fetched into the cache.
const LOOKAHEAD: usize = 12;
const CACHE_LINE: usize = 64;
/// The most bytes of a mote that are fetched ahead of its event, and as it begins to run.
const FETCHED_AHEAD: usize = 3 * CACHE_LINE;
const FETCHED_AT_ONCE: usize = 16 * CACHE_LINE;
/// Motes that take less memory than this together stay in the cache unasked.
const CACHE_BYTES: usize = 512 << 10;

/// What the platform keeps about a mote and needs at nearly every event.
pub(crate) struct MoteState {
    /// Of the last message sent on port 0.
    pub(crate) last_arrival: Micros,
    pub(crate) first_peer: Peer,
    /// The frames sent over ideal links.
    pub(crate) load: u32,
    pub(crate) degree: Port,
    /// A bit for each.
    pub(crate) leds: u8,
}

impl MoteState {
    #[inline]
    fn new(peers: &[Peer]) -> Self {
        let (first_peer, degree) =
            (peers.first().copied().unwrap_or_default(), peers.len() as Port);
        Self { last_arrival: 0, first_peer, load: 0, degree, leds: 0 }
    }

    pub(crate) fn lit(&self) -> [bool; 3] {
        [1, 2, 4].map(|led| self.leds & led != 0)
    }
}

/// Hides the type of the motes' program, so that only this much is compiled for each app.
pub(crate) trait Motes: Any + Send {
    /// Makes the deliveries that need nothing else, and returns the first other event that is due.
    fn deliver(&mut self, platform: &mut Platform) -> Option<Event>;
    fn get(&self, mote: u32) -> (&MoteState, &dyn Program);
    fn get_mut(&mut self, mote: u32) -> (&mut MoteState, &mut dyn Program);
    /// Takes the last mote out.
    fn pop(&mut self) -> Option<(MoteState, Box<dyn Program>)>;
}

impl dyn Motes {
    /// Has one mote run another program.
    pub(crate) fn replace(motes: &mut Box<Self>, mote: u32, program: Box<dyn Program>) {
        let any: &mut dyn Any = &mut **motes;
        if let Some(Slots(mixed)) = any.downcast_mut::<Slots<Box<dyn Program>>>() {
            mixed[mote as usize].1 = program;
        } else {
            let mut mixed: Vec<_> = std::iter::from_fn(|| motes.pop()).collect();
            mixed.reverse();
            mixed[mote as usize].1 = program;
            *motes = Box::new(Slots(mixed));
        }
    }

    /// Lets a mote handle an event.
    #[inline]
    pub(crate) fn call(&mut self, platform: &mut Platform, mote: u32, input: Input<'_>) {
        let (state, program) = self.get_mut(mote);
        platform.world.last_activity = platform.world.now();
        MoteContext::visit(platform, state, mote, |context| program.handle(context, input));
    }
}

pub(crate) struct Slots<R>(Vec<(MoteState, R)>);

impl<R: Resident> Slots<R> {
    pub(crate) fn install(layout: &Layout) -> Box<dyn Motes>
    where
        R: Default,
    {
        let mut slots = Vec::with_capacity(layout.motes().len());
        for mote in layout.motes() {
            slots.push((MoteState::new(layout.peers(mote)), R::default()));
        }
        Box::new(Self(slots))
    }

    fn is_large(&self) -> bool {
        size_of_val(&self.0[..]) > CACHE_BYTES
    }

    /// Fetches a slot into the cache, up to `most` bytes of it.
    #[inline(always)]
    fn prefetch(&self, mote: u32, most: usize) {
        let Some((state, _)) = self.0.get(mote as usize) else { return };
        let last = size_of::<(MoteState, R)>().min(most) - size_of::<Micros>();
        let start = std::slice::from_ref(&state.last_arrival);
        for line in 0..last.div_ceil(CACHE_LINE) {
            prefetch_index(start, line * CACHE_LINE / size_of::<Micros>());
        }
        prefetch_index(start, last / size_of::<Micros>());
    }
}

impl<R: Resident> Motes for Slots<R> {
    fn deliver(&mut self, platform: &mut Platform) -> Option<Event> {
        let is_large = self.is_large();
        loop {
            let event = platform.world.queue.pop()?;
            if is_large && let Some(mote) = platform.world.queue.upcoming(LOOKAHEAD) {
                self.prefetch(mote, FETCHED_AHEAD);
            }
            if const { !R::IS_WIRED } {
                return Some(event);
            }
            let Some(packet) = event.packet().filter(|_| platform.world.fuel > 0) else {
                return Some(event);
            };
            platform.world.fuel -= 1;
            platform.world.frames.received += 1;
            platform.world.last_activity = platform.world.now();
            let (state, program) = &mut self.0[event.mote() as usize];
            let next = MoteContext::visit(
                platform,
                state,
                event.mote(),
                #[inline(always)]
                |context| {
                    packet.read(
                        #[inline(always)]
                        |bytes| program.receive(context, event.port(), bytes),
                    )
                },
            );
            if is_large {
                self.prefetch(next, FETCHED_AHEAD);
            }
        }
    }

    fn get(&self, mote: u32) -> (&MoteState, &dyn Program) {
        let (state, resident) = &self.0[mote as usize];
        (state, resident.program())
    }

    fn get_mut(&mut self, mote: u32) -> (&mut MoteState, &mut dyn Program) {
        if size_of::<R>() > FETCHED_AHEAD && self.is_large() {
            // A handler would miss these lines one after another.
            self.prefetch(mote, FETCHED_AT_ONCE);
        }
        let (state, resident) = &mut self.0[mote as usize];
        (state, resident.program_mut())
    }

    fn pop(&mut self) -> Option<(MoteState, Box<dyn Program>)> {
        let (state, resident) = self.0.pop()?;
        Some((state, resident.boxed()))
    }
}
