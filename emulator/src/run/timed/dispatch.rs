//! Takes events from the queue to whoever they are for.

use std::panic::{AssertUnwindSafe, catch_unwind};

use motenet_components::interfaces::{Address, Origin};
use motenet_components::model::{Micros, NEVER, Packet};

use super::Simulation;
use crate::Error;
use crate::engine::{Event, Input, Kind, Platform, Upcall};

impl Simulation {
    /// Boots the motes that boot at time 0, and queues the others. A rule set starts from junk.
    pub(super) fn start(&mut self) {
        if std::mem::replace(&mut self.has_started, true) {
            return;
        }
        for mote in self.layout().motes() {
            match self.world().profiles.boot_time(mote) {
                0 => self.boot(mote),
                time => self.platform.world.expect(time, Kind::Boot, mote, 0),
            }
        }
        if self.deployment.is_some() {
            self.corrupt(self.layout().motes().collect());
        }
    }

    /// Lets up to `most` events happen, besides plain deliveries. Says whether it stopped for that.
    pub(super) fn advance(&mut self, limit: Micros, most: u64) -> Result<bool, Error> {
        let mut pause = limit.min(self.drain.next_look());
        self.platform.world.queue.set_limit(pause);
        let result = self.guarded(|simulation| {
            let is_start = !simulation.has_started;
            simulation.start();
            simulation.serve_upcalls();
            if is_start {
                simulation.check_invariants(false);
            }
            for _ in 0..most {
                if simulation.world().halted || simulation.has_stalled && limit == NEVER {
                    return Ok(false);
                }
                if let Some(event) = simulation.motes.deliver(&mut simulation.platform) {
                    simulation.follow_network();
                    simulation.dispatch(event, limit)?;
                } else if simulation.reach(pause, limit) {
                    pause = limit.min(simulation.drain.next_look());
                    simulation.platform.world.queue.set_limit(pause);
                } else {
                    return Ok(false);
                }
                if let Some(legitimacy) = &mut simulation.legitimacy {
                    legitimacy.follow(&mut simulation.platform.world, &*simulation.motes);
                    // A rule set's result shows the states in which it went wrong.
                    if simulation.world().violation.is_some() {
                        return Ok(false);
                    }
                }
                simulation.check_invariants(false);
            }
            Ok(true)
        });
        result.unwrap_or(Ok(false))
    }

    /// Moves the clock to `pause`, before which no event is left. Says whether the run goes on from there.
    fn reach(&mut self, pause: Micros, limit: Micros) -> bool {
        let world = &mut self.platform.world;
        if world.halted || limit == NEVER && world.queue.quiet_until().is_none() {
            return false;
        }
        world.queue.idle();
        let is_look_due = self.drain.next_look() <= pause;
        if is_look_due {
            self.follow_network();
            self.look_at_batteries();
        } else {
            self.settle_network();
        }
        is_look_due
    }

    #[inline(always)]
    pub(super) fn check_invariants(&mut self, is_end: bool) {
        if !self.invariants.is_empty() && self.world().violation.is_none() {
            let invariants = std::mem::take(&mut self.invariants);
            invariants.check(self, is_end);
            self.invariants = invariants;
        }
    }

    /// Turns a panic in a mote's program into a violation that ends the run.
    pub(super) fn guarded<T>(&mut self, action: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let panic = match catch_unwind(AssertUnwindSafe(|| action(self))) {
            Ok(result) => return Some(result),
            Err(panic) => panic,
        };
        let text = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        let world = &mut self.platform.world;
        let name = world.layout.name(world.running);
        let text = format!(
            "mote {name} panicked, with seed {}: {}",
            self.seed,
            text.unwrap_or("no message")
        );
        world.violate("panic", Some(world.running), &text);
        world.halt();
        None
    }

    #[inline]
    fn dispatch(&mut self, event: Event, limit: Micros) -> Result<(), Error> {
        let (Platform { world, medium }, mote) = (&mut self.platform, event.mote());
        let Some(fuel) = world.fuel.checked_sub(1) else {
            let text = format!(
                "a runaway, last at mote {}: the run has not ended after {} events (--budget)",
                world.layout.name(mote),
                self.budget
            );
            world.violate("runaway", Some(mote), &text);
            world.halt();
            return Ok(());
        };
        world.fuel = fuel;
        let kind = event.kind();
        world.awaited -=
            usize::from(matches!(kind, Some(Kind::Boot | Kind::Fault | Kind::Reading)));
        match kind {
            Some(Kind::Medium) => {
                medium.iter_mut().for_each(|medium| medium.event(world, mote, event.number()))
            }
            Some(Kind::InFlight) => self.deliver_tracked(mote, event.number() as usize),
            Some(Kind::Alarm) => self.ring_alarm(mote),
            Some(Kind::Boot) if !world.has_booted(mote) => self.boot(mote),
            Some(Kind::Fault) => self.strike(event.number() as usize)?,
            Some(Kind::Reading) if event.number() == u64::from(world.crashes(mote)) => {
                let input = crate::engine::devices::complete(world, mote);
                self.call(mote, input);
            }
            Some(Kind::Boot | Kind::Reading) => {}
            None => {
                world.frames.received += 1;
                let packet = event.packet().expect("an event without a kind is a delivery");
                packet.read(|bytes| self.call(mote, Input::Link { port: event.port(), bytes }));
            }
        }
        self.serve_upcalls();
        if let (Platform { world, medium: Some(medium) }, NEVER) = (&mut self.platform, limit)
            && world.awaited == 0
            && medium.is_stalled(world)
        {
            self.has_stalled = true;
        }
        Ok(())
    }

    /// An alarm that an earlier one has replaced stays in the queue, and does nothing.
    fn ring_alarm(&mut self, mote: u32) {
        let world = &mut self.platform.world;
        if world.alarms[mote as usize] == world.now() {
            world.alarms[mote as usize] = NEVER;
            world.awaited -= 1;
            self.call(mote, Input::Alarm);
        }
    }

    pub(super) fn deliver_tracked(&mut self, mote: u32, key: usize) {
        if let Some((port, packet)) = self.platform.world.unpack(key) {
            self.call(mote, Input::Link { port, bytes: &packet });
        }
    }

    #[inline]
    pub(super) fn serve_upcalls(&mut self) {
        let packet = &mut Packet::default();
        while let Platform { world, medium: Some(medium) } = &mut self.platform
            && let Some((mote, upcall)) = medium.next_upcall(world, packet)
        {
            let input = match upcall {
                Upcall::Link { port } => Input::Link { port, bytes: packet },
                Upcall::Packet { from } => Input::Packet { from, bytes: packet },
                Upcall::SendDone { kind, result } => Input::SendDone { kind, result },
                Upcall::Silent { port } => Input::Silent { port },
            };
            if world.is_up(mote) {
                self.call(mote, input);
            }
            if let Upcall::Packet { from } = upcall {
                self.serve_alike_hearers(from.address, packet);
            }
        }
    }

    #[inline(always)]
    fn serve_alike_hearers(&mut self, address: Address, bytes: &[u8]) {
        while self.platform.world.hearers.are_alike
            && let Some((mote, margin)) = self.platform.world.hearers.pop()
        {
            if self.world().is_up(mote) {
                self.call(mote, Input::Packet { from: Origin { address, margin }, bytes });
            }
        }
    }

    #[inline]
    pub(super) fn call(&mut self, mote: u32, input: Input<'_>) {
        self.motes.call(&mut self.platform, mote, input);
    }
}
