//! What a search does once it has too many states: it follows a sample of the executions to their end.
//!
//! To stop there would leave all that must hold in the end untested.

use std::ops::Range;

use super::limits::Limits;
use super::options::Options;
use super::subject::{Goal, Subject};

/// About half of what the default memory holds, which leaves room for the sample.
const USUAL_STATES: u64 = 10_000_000;
/// The most states that a sample takes from each level of the search.
pub(super) const WIDTH: u32 = 500;

/// How many states are searched in full.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    pub(super) states: u64,
    /// Whether the search goes on in full for as long as it may end in a proof.
    spares_proofs: bool,
}

impl Budget {
    pub(super) fn of(subject: &Subject, options: &Options) -> Self {
        // There is no sample by default where a single election's message counts must be exact, or
        // where a depth already bounds the search.
        let is_exact = subject.goal == Goal::Election || options.depth.is_some();
        let usual = if is_exact { u64::MAX } else { USUAL_STATES };
        Self {
            states: options.max_states.unwrap_or(usual),
            spares_proofs: options.max_states.is_none(),
        }
    }

    #[inline]
    pub(super) fn is_spent(self, states: u64, limits: Limits) -> bool {
        states >= self.states && (!self.spares_proofs || limits.rule_out_proof())
    }
}

/// Takes states at even steps through each level. Their numbers do not depend on the threads, so
/// neither does the sample.
#[derive(Default)]
pub(super) struct Sampler {
    /// None while every state is taken.
    level: Option<Range<u32>>,
}

impl Sampler {
    #[inline]
    pub(super) fn is_on(&self) -> bool {
        self.level.is_some()
    }

    pub(super) fn turn_on(&mut self, rest_of_level: Range<u32>) {
        self.level = Some(rest_of_level);
    }

    pub(super) fn begin_level(&mut self, level: Range<u32>) {
        self.level = self.level.take().and(Some(level));
    }

    #[inline]
    pub(super) fn takes(&self, state: u32) -> bool {
        self.level.as_ref().is_none_or(|level| {
            let (place, width) = (u64::from(state - level.start), u64::from(WIDTH));
            place * width % (level.len() as u64) < width
        })
    }
}
