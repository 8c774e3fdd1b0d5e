//! Who leads in each cost at one point.

use super::{Choice, Growths, Pick, Ranking};
use crate::groups::filtered;
use crate::results::analysis::Analysis;
use crate::results::cell::Cell;
use crate::results::flaw::Flaw;
use crate::sweep::Metric;

pub(in crate::results) struct Standings<'a> {
    /// One for each algorithm.
    pub(crate) cells: Vec<&'a Cell>,
    pub(crate) is_in_pieces: bool,
    /// The elections or rule sets that are ranked in every cost, and those that are not.
    pub(crate) contenders: Vec<&'a Cell>,
    pub(crate) flawed: Vec<(&'a Cell, Flaw)>,
    /// The most important first.
    pub(crate) rankings: Vec<Ranking<'a>>,
    /// Whether the costs that count are those of keeping a leader, and not those of one election.
    pub(crate) keeps_leaders: bool,
    pub(crate) growths: Option<Growths<'a>>,
    pub(crate) choice: Option<Choice<'a>>,
}

impl<'a> Standings<'a> {
    pub(crate) fn at(analysis: &Analysis<'a>, cells: &[&'a Cell]) -> Self {
        let is_in_pieces = analysis.is_in_pieces(cells);
        let ranked = filtered(cells, &|cell| cell.runs > 0 && analysis.is_ranked(cell));
        // If every algorithm's network is in pieces, none gains by it, so that is no flaw here.
        let flaw = |cell| analysis.flaw(cell).filter(|&it| !is_in_pieces || it != Flaw::InPieces);
        let contenders = filtered(&ranked, &|cell| flaw(cell).is_none());
        let mut rankings = Vec::<Ranking>::new();
        for metric in criteria(analysis, &ranked) {
            let field = filtered(&ranked, &|it| flaw(it).is_none() || analysis.admits(it, metric));
            let metric = analysis.comparable(metric, &field);
            let is_new = |new: &&Metric| rankings.iter().all(|old| old.metric.name != new.name);
            rankings.extend(metric.filter(is_new).and_then(|metric| Ranking::of(&field, metric)));
        }
        let can_choose = !is_in_pieces && !analysis.is_textbook(cells) && !analysis.is_of_rules();
        Self {
            cells: cells.to_vec(),
            is_in_pieces,
            flawed: cells.iter().filter_map(|&cell| Some((cell, flaw(cell)?))).collect(),
            contenders,
            rankings,
            keeps_leaders: analysis.cost_of_keeping(&ranked).is_some(),
            growths: Growths::up_to(analysis, cells),
            choice: can_choose.then(|| Choice::among(analysis, &ranked)).flatten(),
        }
    }

    pub(crate) fn pick(&self) -> Option<&Pick<'a>> {
        self.choice.as_ref()?.pick.as_ref()
    }
}

fn criteria<'a>(analysis: &Analysis<'a>, cells: &[&Cell]) -> Vec<&'a Metric> {
    let summary = analysis.summary;
    let named = |name| summary.metric(name);
    if analysis.is_of_rules() {
        return ["steps", "rounds", "seconds"].into_iter().filter_map(named).collect();
    }
    let energy = named("energy").filter(|_| named("lifetime").is_none());
    let costs =
        [summary.cost("messages"), analysis.cost_of_keeping(cells).or(summary.cost("frames"))];
    let times = [named("time"), named("recovery_time")];
    let all = [&[named("lifetime"), analysis.leadership()][..], &costs, &times, &[energy]];
    all.concat().into_iter().flatten().collect()
}
