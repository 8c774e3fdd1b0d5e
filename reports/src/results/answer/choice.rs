//! Which election to use: the cheapest of those that hold one leader and are not far slower than the quickest.

use super::Ranking;
use crate::groups::{extremes, filtered};
use crate::results::analysis::Analysis;
use crate::results::cell::Cell;
use crate::results::flaw::Flaw;
use crate::sweep::Metric;

/// No saving makes up for taking more than this many times as long as the quickest.
const MOST_SLOWDOWN: f64 = 5.0;
/// An election may always take this many periods, since a user who sets a period expects such a wait.
const MOST_PERIODS: f64 = 3.0;

pub(in crate::results) struct Choice<'a> {
    /// There is none if all were passed over.
    pub(crate) pick: Option<Pick<'a>>,
    pub(crate) passed_over: Vec<(&'a Cell, Objection)>,
    /// The elections without a flaw that never have two leaders, unless one of the pick promises that.
    pub(crate) exclusive: Vec<&'a Cell>,
}

pub(in crate::results) struct Pick<'a> {
    /// Its leaders are the elections to use.
    pub(crate) decisive: Ranking<'a>,
    /// A more important cost, in which they were level with others.
    pub(crate) level_in: Option<Ranking<'a>>,
    /// The time to recover or to elect, and the longest that it may ever be.
    pub(crate) time: &'a Metric,
    pub(crate) deadline: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::results) enum Objection {
    Flaw(Flaw),
    /// Moving motes were apart for most of the time, under several leaders.
    Scattered,
    FailedCold,
    /// It is quick only if some mote has a small id, and serial numbers are large.
    WaitsByIds,
    /// Its worst time misses the deadline.
    TooSlow {
        is_cheaper: bool,
    },
}

impl<'a> Choice<'a> {
    /// There is none without two elections, or with one run of each.
    pub(crate) fn among(analysis: &Analysis<'a>, cells: &[&'a Cell]) -> Option<Self> {
        if cells.len() < 2 || cells.iter().any(|cell| cell.runs < 2) {
            return None;
        }
        let (mut sound, mut passed_over) = (Vec::new(), Vec::new());
        for &cell in cells {
            match objection(analysis, cell) {
                Some(objection) => passed_over.push((cell, objection)),
                None => sound.push(cell),
            }
        }
        if sound.is_empty() {
            return Some(Self { pick: None, passed_over, exclusive: Vec::new() });
        }

        let time = analysis.deciding_time(&sound)?;
        let (quickest, _) = extremes(sound.iter().filter_map(|cell| cell.worst(&time.name)))?;
        let (period, _) = extremes(sound.iter().map(|cell| cell.period.unwrap_or(0.0)))?;
        let deadline = (MOST_SLOWDOWN * quickest).max(MOST_PERIODS * period);
        // An election that no fault unsettled has no recovery to wait for.
        let is_late = |cell: &Cell| cell.worst(&time.name) > Some(deadline);

        let costs = analysis.deciding_costs(&sound);
        let first = Ranking::of(&filtered(&sound, &|cell| !is_late(cell)), costs.first()?)?;
        for cell in filtered(&sound, &is_late) {
            let duel = Ranking::of(&[first.best().cell, cell], first.metric);
            let is_cheaper = duel.is_some_and(|duel| duel.behind(first.best().cell).is_some());
            passed_over.push((cell, Objection::TooSlow { is_cheaper }));
        }
        // The next cost decides among those that are level, but not where the runs are too few to tell.
        let next = costs.get(1).filter(|_| first.leaders.len() > 1 && !first.is_open);
        let (decisive, level_in) = match next.and_then(|it| Ranking::of(&first.leading_cells(), it))
        {
            Some(second) => (second, Some(first)),
            None => (first, None),
        };
        let is_exclusive =
            |cell: &Cell| analysis.theory(cell).claims.is_some_and(|it| it.exclusive);
        let is_picked = decisive.leaders.iter().any(|it| is_exclusive(it.cell));
        let exclusive = filtered(&sound, &|cell| !is_picked && is_exclusive(cell));
        Some(Self {
            pick: Some(Pick { decisive, level_in, time, deadline }),
            passed_over,
            exclusive,
        })
    }
}

fn objection(analysis: &Analysis, cell: &Cell) -> Option<Objection> {
    match analysis.flaw(cell) {
        Some(flaw) => Some(Objection::Flaw(flaw)),
        None if analysis.is_scattered(cell) => Some(Objection::Scattered),
        None if cell.failed_cold > 0 => Some(Objection::FailedCold),
        None => analysis.theory(cell).waits_by_ids().then_some(Objection::WaitsByIds),
    }
}
