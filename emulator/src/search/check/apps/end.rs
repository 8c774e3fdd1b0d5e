//! Whether an execution may end in a global state.

use motenet_components::prelude::NEVER;

use super::model::Model;
use super::options::Timing;
use super::state::GlobalState;
use super::stop::Stop;
use super::subject::Goal;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    /// Something must still happen.
    No,
    /// Nothing must, though a mote is halted or a component has not started its election.
    Unfinished,
    Finished,
    /// Something would happen after the horizon.
    CutOff,
}

impl Model<'_> {
    /// Says whether an execution may end here, and stops if it may but must not.
    #[inline(always)]
    pub(crate) fn judge_end(&mut self, state: &GlobalState) -> Result<End, Stop> {
        if self.subject.timing == Timing::Asynchronous && !state.flight.is_empty() {
            return Ok(End::No);
        }
        self.judge_possible_end(state)
    }

    fn judge_possible_end(&mut self, state: &GlobalState) -> Result<End, Stop> {
        let (deadline, goal) = (self.deadline(state), self.subject.goal);
        let is_cut_off = deadline != NEVER;
        if is_cut_off && (state.now < self.horizon(state) || deadline <= state.now)
            || self.urgent(state).is_some()
        {
            return Ok(End::No);
        } else if is_cut_off && goal == Goal::Election {
            return Ok(End::CutOff);
        } else if goal != Goal::None && !self.judge_results(state)? {
            return Ok(End::Unfinished);
        }
        if !self.subject.app.invariants.is_empty() {
            self.test_invariants(state, None)?;
        }
        Ok(if is_cut_off { End::CutOff } else { End::Finished })
    }
}
