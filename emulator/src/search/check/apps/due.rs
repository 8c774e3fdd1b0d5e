//! What may or must happen next in a global state, and how far time may pass.

use motenet_components::prelude::{Micros, NEVER};

use super::host::Local;
use super::options::Reboot;
use super::state::GlobalState;
use super::subject::Goal;
use super::tables::{Event, Tables};

impl Tables {
    /// Whether the checker may still start this mote's election.
    #[inline]
    pub(crate) fn may_start(&self, local: &Local) -> bool {
        !local.started && local.is_up() && self.subject.goal == Goal::Election
    }

    #[inline]
    pub(crate) fn may_reboot(&self, state: &GlobalState, local: &Local) -> bool {
        !local.is_up()
            && state.faults.reboot != Reboot::Never
            && state.now <= self.subject.faults_until
    }

    /// The boot or start that comes before anything else, if there is one.
    #[inline(always)]
    pub(crate) fn urgent(&self, state: &GlobalState) -> Option<(u32, Event)> {
        let subject = &self.subject;
        if subject.goal == Goal::Election && !subject.together && subject.faults.crashes == 0 {
            return None;
        }
        self.first_urgent(state)
    }

    fn first_urgent(&self, state: &GlobalState) -> Option<(u32, Event)> {
        self.locals_of(state).find_map(|local| {
            if local.lives == 0 || !local.is_up() && state.faults.reboot == Reboot::AtOnce {
                Some((local.mote, Event::Boot))
            } else {
                (self.subject.together && self.may_start(local))
                    .then_some((local.mote, Event::Start))
            }
        })
    }

    /// The time by which something must happen.
    #[inline]
    pub(crate) fn deadline(&self, state: &GlobalState) -> Micros {
        let arrivals = state.flight.iter().map(|&message| self.message(message).latest);
        arrivals.chain(self.locals_of(state).map(Local::due)).min().unwrap_or(NEVER)
    }

    /// The next moment worth trying, if time may pass.
    pub(crate) fn next_moment(&self, state: &GlobalState) -> Option<Micros> {
        let (deadline, now, horizon) = (self.deadline(state), state.now, self.horizon(state));
        if deadline <= now || deadline == NEVER || now >= horizon {
            return None;
        }
        let openings = state.flight.iter().map(|&message| self.message(message).earliest);
        let is_free = |local| {
            self.may_start(local)
                || self.subject.goal == Goal::Election && self.may_reboot(state, local)
        };
        let is_open =
            openings.clone().any(|time| time <= now) || self.locals_of(state).any(is_free);
        let tick = self.guesses.tick.filter(|_| is_open).map(|tick| (now / tick + 1) * tick);
        openings.filter(|&time| time > now).chain(tick).chain([deadline, horizon]).min()
    }

    /// Until when time may pass.
    #[inline]
    pub(super) fn horizon(&self, state: &GlobalState) -> Micros {
        let (usual, last) = (self.subject.horizon, self.subject.last_horizon);
        let is_overtime = (usual..last).contains(&state.now) && self.judge_results(state).is_err();
        if is_overtime { last } else { usual }
    }
}
