//! The runs that failed, gathered by their cell and the property that they violated.

use crate::text::{counted, number};

const MOST_KINDS: usize = 100;
const MOST_SEEDS: usize = 10;

/// The runs of one cell that failed in one way.
pub(super) struct Failure {
    pub(crate) cell: usize,
    pub(crate) runs: u64,
    /// The reason and the command of the first.
    pub(crate) reason: String,
    pub(crate) command: String,
    pub(crate) kind: String,
    /// The first few.
    pub(crate) seeds: Vec<String>,
}

impl Failure {
    /// Such as `seeds 3, 7 and 12 more`.
    pub(crate) fn seeds(&self) -> String {
        let (listed, rest) = (self.seeds.join(", "), self.runs - self.seeds.len() as u64);
        match (self.runs, rest) {
            (1, _) => format!("seed {listed}"),
            (_, 0) => format!("seeds {listed}"),
            _ => format!("seeds {listed} and {} more", number(rest as f64)),
        }
    }
}

#[derive(Default)]
pub(super) struct Failures {
    pub(crate) kinds: Vec<Failure>,
    /// All failed runs, including those of kinds beyond the limit.
    runs: u64,
}

impl Failures {
    pub(crate) fn add(&mut self, new: Failure) {
        self.runs += 1;
        let has_room = self.kinds.len() < MOST_KINDS;
        match self.kinds.iter_mut().rfind(|old| old.cell == new.cell && old.kind == new.kind) {
            Some(old) => {
                old.runs += 1;
                old.seeds.extend(new.seeds);
                old.seeds.truncate(MOST_SEEDS);
            }
            None if has_room => self.kinds.push(new),
            None => {}
        }
    }

    /// What to say after the first `shown` kinds, if they are not all.
    pub(crate) fn rest(&self, shown: usize) -> Option<String> {
        let rest = self.runs - self.kinds.iter().take(shown).map(|kind| kind.runs).sum::<u64>();
        (rest > 0).then(|| format!("... and {} in runs.csv", counted(rest, "more failed run")))
    }
}
