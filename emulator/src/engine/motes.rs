//! The motes of a run, side by side in memory, and the loop that delivers to them.

use motenet_components::model::{Micros, Port};
use prefetch_index::prefetch_index;

use super::event::Event;
use super::program::{Input, Program, Resident};
use super::site::{Platform, Site};
use crate::Layout;
use crate::layout::Peer;

/// How many events ahead a mote is fetched into the cache.
const LOOKAHEAD: usize = 12;
const CACHE_LINE: usize = 64;
/// Motes that take less memory than this together stay in the cache unasked.
const CACHE_BYTES: usize = 512 << 10;

/// What the platform keeps about a mote and needs at nearly every event.
pub(crate) struct Station {
    /// Of the last message sent on port 0.
    pub(super) last_arrival: Micros,
    pub(super) first_peer: Peer,
    /// The frames sent over ideal links.
    pub(super) load: u32,
    pub(super) degree: Port,
    /// A bit for each.
    pub(super) leds: u8,
}

impl Station {
    pub(super) fn lit(&self) -> [bool; 3] {
        [1, 2, 4].map(|led| self.leds & led != 0)
    }
}

/// Hides the type of the motes' program, so that only this much is compiled for each app.
pub(crate) trait Motes: Send {
    /// Makes the deliveries that need nothing else, and returns the first other event that is due.
    fn deliver(&mut self, platform: &mut Platform) -> Option<Event>;
    fn get(&self, mote: u32) -> (&Station, &dyn Program);
    fn get_mut(&mut self, mote: u32) -> (&mut Station, &mut dyn Program);
    /// The same motes, but for one that runs another program.
    fn replace(&mut self, mote: u32, program: Box<dyn Program>) -> Option<Box<dyn Motes>>;
}

impl dyn Motes {
    /// Lets a mote handle an event.
    #[inline]
    pub(super) fn call(&mut self, platform: &mut Platform, mote: u32, input: Input<'_>) {
        let (station, program) = self.get_mut(mote);
        platform.world.last_activity = platform.world.now();
        Site::visit(platform, station, mote, |site| program.handle(site, input));
    }
}

pub(super) struct Slots<R>(Vec<(Station, R)>);

impl<R> Slots<R> {
    pub fn new(layout: &Layout, program: impl Fn() -> R) -> Self {
        let station = |peers: &[Peer]| Station {
            last_arrival: 0,
            first_peer: peers.first().copied().unwrap_or_default(),
            load: 0,
            degree: peers.len() as Port,
            leds: 0,
        };
        Self(layout.motes().map(|mote| (station(layout.peers(mote)), program())).collect())
    }

    /// Fetches a slot's first few cache lines, and its last, in which the next slot begins.
    #[inline(always)]
    fn prefetch(&self, mote: u32) {
        let Some((station, _)) = self.0.get(mote as usize) else { return };
        for offset in (0..size_of::<(Station, R)>()).step_by(CACHE_LINE).take(3) {
            prefetch_index(
                std::slice::from_ref(&station.last_arrival),
                offset / size_of::<Micros>(),
            );
        }
        prefetch_index(&self.0, mote as usize + 1);
    }
}

impl<R: Resident> Motes for Slots<R> {
    fn deliver(&mut self, platform: &mut Platform) -> Option<Event> {
        let is_large = size_of_val(&self.0[..]) > CACHE_BYTES;
        loop {
            let event = platform.world.queue.pop()?;
            if is_large && let Some(mote) = platform.world.queue.upcoming(LOOKAHEAD) {
                self.prefetch(mote);
            }
            let Some(packet) = event.packet().filter(|_| R::IS_WIRED && platform.world.fuel > 0)
            else {
                return Some(event);
            };
            platform.world.fuel -= 1;
            platform.world.frames.received += 1;
            platform.world.last_activity = platform.world.now();
            let (station, program) = &mut self.0[event.mote() as usize];
            let next = Site::visit(
                platform,
                station,
                event.mote(),
                #[inline(always)]
                |site| {
                    packet.read(
                        #[inline(always)]
                        |bytes| program.receive(site, event.port(), bytes),
                    )
                },
            );
            if is_large {
                self.prefetch(next);
            }
        }
    }

    fn get(&self, mote: u32) -> (&Station, &dyn Program) {
        let (station, resident) = &self.0[mote as usize];
        (station, resident.program())
    }

    fn get_mut(&mut self, mote: u32) -> (&mut Station, &mut dyn Program) {
        let (station, resident) = &mut self.0[mote as usize];
        (station, resident.program_mut())
    }

    fn replace(&mut self, mote: u32, program: Box<dyn Program>) -> Option<Box<dyn Motes>> {
        let any: &mut dyn std::any::Any = self;
        if let Some(mixed) = any.downcast_mut::<Slots<Box<dyn Program>>>() {
            mixed.0[mote as usize].1 = program;
            return None;
        }
        let mut mixed = Slots(
            self.0.drain(..).map(|(station, resident)| (station, resident.boxed())).collect(),
        );
        mixed.0[mote as usize].1 = program;
        Some(Box::new(mixed))
    }
}
