//! Why the search of a rule set's configurations ends early.

use crate::search::check::meter::OutOfMemory;

pub(super) enum Stop {
    OutOfMemory,
    /// There are about ten to this power of configurations.
    TooMany {
        magnitude: f64,
    },
    /// A rule gave a mote a state that is not among those it can start in.
    LeftDomain {
        mote: u32,
        rule: &'static str,
        state: String,
    },
}

impl From<OutOfMemory> for Stop {
    fn from(_: OutOfMemory) -> Self {
        Self::OutOfMemory
    }
}
