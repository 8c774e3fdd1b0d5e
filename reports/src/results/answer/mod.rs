//! What a sweep shows, decided as data. `wording` puts it into sentences.

mod choice;
mod effects;
mod growth;
mod ranking;
mod standings;

pub(super) use choice::{Choice, Objection, Pick};
pub(super) use effects::{Change, Effect, Line, Step, has_jump_at_no_loss};
pub(super) use growth::Growths;
pub(super) use ranking::{Ranking, Score};
pub(super) use standings::Standings;

use super::analysis::Analysis;
use super::cell::Cell;
use crate::groups::group_by;
use crate::statistics::Difference;

const MOST_NETWORKS: usize = 4;

pub(super) struct Answer<'a> {
    /// What each swept setting changes.
    pub(crate) effects: Vec<Effect<'a>>,
    /// Who leads on each of the first few networks.
    pub(crate) standings: Vec<Standings<'a>>,
    pub(crate) more_networks: usize,
    /// A cell of each algorithm whose rounds make it slower than it is from a cold start.
    pub(crate) slowed_by_rounds: Vec<&'a Cell>,
}

impl<'a> Answer<'a> {
    pub(crate) fn of(analysis: &Analysis<'a>) -> Self {
        let points = analysis.reference_points();
        let shown = &points[..points.len().min(MOST_NETWORKS)];
        let swept = analysis.dimensions.swept().into_iter();
        let slowed = analysis.cells_where(&|cell| is_slowed_by_rounds(analysis, cell));
        let slowed = group_by(&slowed, &|cell| cell.algorithm.clone());
        Self {
            effects: swept.map(|setting| Effect::of(analysis, setting, shown)).collect(),
            standings: shown.iter().map(|cells| Standings::at(analysis, cells)).collect(),
            more_networks: points.len() - shown.len(),
            slowed_by_rounds: slowed.iter().map(|cells| cells[0]).collect(),
        }
    }
}

/// Such an algorithm waits out its rounds only where motes start together, and so need not wake each other.
fn is_slowed_by_rounds(analysis: &Analysis, cell: &Cell) -> bool {
    let times = cell.statistics("cold_time").zip(cell.statistics("time"));
    analysis.theory(cell).claims.is_some_and(|claims| claims.rounds && claims.any_start)
        && !cell.is_nonzero("wakeups")
        && times.is_some_and(|(cold, warm)| Difference::of(cold, warm) == Difference::Lower)
}
