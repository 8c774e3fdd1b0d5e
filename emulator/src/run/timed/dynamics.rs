//! Keeps the observers and the trace up with a network that changes by itself.
//!
//! Looking is no event, so it keeps no run alive. It is caught up with before whatever happens next.

use motenet_components::model::{Micros, NEVER};

use super::Simulation;
use crate::engine::World;
use crate::observe::trace::{Record, What};
use crate::observe::{Change, Spent};
use crate::scenario::SECOND;

impl Simulation {
    /// Takes every look that is due, if anybody is watching.
    #[inline(always)]
    pub(super) fn follow_network(&mut self) {
        if self.world().links.next_look <= self.now() {
            self.catch_up();
        }
        if let Some(legitimacy) = &mut self.legitimacy {
            legitimacy.catch_up(&self.platform.world, &*self.motes);
        }
    }

    #[cold]
    fn catch_up(&mut self) {
        // With no duration, a single election is over once it is won, whatever alarms are left.
        let ends_by_itself = self.duration.is_none();
        let world = &mut self.platform.world;
        if world.dynamics.is_none()
            || ends_by_itself
                && world.leadership.as_ref().is_some_and(|leadership| leadership.is_settled())
        {
            world.links.next_look = NEVER;
        }
        if world.leadership.is_none() && !world.is_tracing() {
            // A trace may yet be asked for.
            world.links.next_look = world.links.next_look.max(world.now() + SECOND);
        }
        while world.links.next_look <= world.now() {
            look(world, world.links.next_look, self.monitor.heals);
        }
    }

    /// Makes the true links those of this moment, at which the run stands still.
    pub(super) fn settle_network(&mut self) {
        self.follow_network();
        let world = &mut self.platform.world;
        if world.links.next_look != NEVER {
            look(world, world.now(), self.monitor.heals);
        }
    }
}

fn look(world: &mut World, time: Micros, heals: bool) {
    let Some(look) = world.dynamics.as_mut().map(|dynamics| dynamics.look(time)) else { return };
    world.links.next_look = look.next;
    let mut changes = Vec::new();
    for (mote, neighbours) in look.neighbours {
        world.links.set_neighbours(&world.layout, mote, neighbours, &mut changes);
    }
    if let Some(trace) = &mut world.trace {
        let moves = look.places.into_iter().map(|(mote, place)| (mote, What::Moved(place)));
        let uncut =
            changes.iter().filter(|&&(a, b, _)| world.links.spares(world.layout.topology(), a, b));
        let links = uncut.map(|&(mote, other, is_up)| (mote, What::Link { other, is_up }));
        trace.extend(moves.chain(links).map(|(mote, what)| Record {
            time,
            mote: Some(mote),
            what,
        }));
    }
    let Some(leadership) = &mut world.leadership else { return };
    leadership.expects_changes = look.next != NEVER;
    if !changes.is_empty() {
        leadership.last_link_change = Some(time);
        if !heals {
            world.assumption_broken("no link appears or vanishes, as only --reelect allows");
        }
        world.reshape_at(Change::Links(&changes), Spent { time, ..world.spent() });
    } else {
        world.review_faint_links(time);
    }
}
