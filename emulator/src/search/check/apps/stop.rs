//! Why a step or a search ends early.

use crate::Error;
use crate::observe::outcome::Violation;

pub(super) enum Stop {
    Violated(Box<Violation>),
    /// The tables lack the step, and this thread may not run the real code to learn it.
    NotLearned,
    OutOfMemory,
    Refused(Box<Error>),
}

impl From<Violation> for Stop {
    fn from(violation: Violation) -> Self {
        Self::Violated(violation.into())
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Refused(error.into())
    }
}
