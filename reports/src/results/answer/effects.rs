//! What each swept setting changes.

use super::Ranking;
use crate::groups::{filtered, group_by, sorted_by};
use crate::results::analysis::Analysis;
use crate::results::cell::Cell;
use crate::results::dimensions::{Dimension, amount};
use crate::results::flaw::Flaw;
use crate::statistics::{Difference, Statistics};
use crate::sweep::Metric;

const MOST_STEPS: usize = 4;

pub(in crate::results) struct Effect<'a> {
    pub(crate) setting: Dimension,
    /// One for each network.
    pub(crate) lines: Vec<Line<'a>>,
}

/// What is found among the points of one network that differ in one setting alone.
pub(in crate::results) struct Line<'a> {
    /// A cell of that network.
    pub(crate) reference: &'a Cell,
    /// From each algorithm's least amount to its greatest, or else from the baseline to each other value.
    pub(crate) steps: Vec<Step<'a>>,
    /// A cell of each point where nothing is compared, since the network is in pieces or all algorithms failed.
    pub(crate) gaps: Vec<(&'a Cell, Flaw)>,
    /// The cells at other points whose costs are not compared.
    pub(crate) flawed: Vec<(&'a Cell, Flaw)>,
    /// The best algorithm's values, if the best of them is neither the least nor the greatest.
    pub(crate) best_inside: Option<Ranking<'a>>,
    /// At each point that is no gap: the algorithms by the metric that decides, if there are several.
    pub(crate) leaders: Vec<Option<Ranking<'a>>>,
}

pub(in crate::results) struct Step<'a> {
    /// A cell of each point.
    pub(crate) from: &'a Cell,
    pub(crate) to: &'a Cell,
    /// One cell of each algorithm that takes this step.
    pub(crate) algorithms: Vec<&'a Cell>,
    /// By metric, the most important first, and then by algorithm.
    pub(crate) changes: Vec<Change<'a>>,
}

/// What a step does to one algorithm's figure for one metric.
pub(in crate::results) struct Change<'a> {
    pub(crate) metric: &'a Metric,
    pub(crate) cell: &'a Cell,
    pub(crate) after: &'a Statistics,
    /// The figure before, if there is one, and how the new one stands to it.
    pub(crate) before: Option<(&'a Statistics, Difference)>,
}

impl<'a> Effect<'a> {
    pub(crate) fn of(
        analysis: &Analysis<'a>,
        setting: Dimension,
        points: &[Vec<&'a Cell>],
    ) -> Self {
        let lines = points.iter().map(|point| Line::through(analysis, point[0], setting));
        Self { setting, lines: lines.collect() }
    }
}

/// Whether a setting goes from ideal links, which need no acks, to lossy ones.
pub(in crate::results) fn has_jump_at_no_loss(analysis: &Analysis, setting: Dimension) -> bool {
    let dimensions = &analysis.dimensions;
    dimensions.name(setting) == "loss"
        && !analysis.is_of_rules()
        && dimensions.sweep.settings.get("medium").is_none_or(|media| media == &["links"])
        && dimensions.values(setting).iter().any(|value| amount(value).unwrap_or(0.0) == 0.0)
}

impl<'a> Line<'a> {
    fn through(analysis: &Analysis<'a>, reference: &'a Cell, setting: Dimension) -> Self {
        let (mut points, mut gaps) = (Vec::new(), Vec::new());
        for point in points_along(analysis, reference, setting) {
            if analysis.is_in_pieces(&point) && point.iter().all(|cell| cell.deaths.0 == 0) {
                gaps.push((point[0], Flaw::InPieces));
            } else if point.iter().any(|cell| cell.runs > 0 && cell.failed == 0) {
                points.push(point);
            } else if point.iter().any(|cell| cell.runs > 0) {
                gaps.push((point[0], Flaw::Failed));
            }
        }
        let is_amount = analysis.dimensions.is_amount(setting);
        let steps = steps(analysis, setting, &points);
        let cells = points.concat();
        let decisive = decisive(analysis, &cells);
        let leaders = |point: &Vec<&'a Cell>| {
            let ranked = filtered(point, &|cell| analysis.is_ranked(cell));
            rank(analysis, &ranked, decisive?).filter(Ranking::is_contest)
        };
        Self {
            reference,
            steps,
            gaps,
            flawed: cells.iter().filter_map(|&cell| Some((cell, analysis.flaw(cell)?))).collect(),
            best_inside: decisive
                .filter(|_| is_amount)
                .and_then(|it| best_inside(analysis, &cells, it)),
            leaders: points.iter().map(leaders).collect(),
        }
    }
}

/// From the least amount up, or else from the baseline on.
fn points_along<'a>(
    analysis: &Analysis<'a>,
    reference: &Cell,
    setting: Dimension,
) -> Vec<Vec<&'a Cell>> {
    let dimensions = &analysis.dimensions;
    let is_on_line = |cells: &&[Cell]| {
        let mut settings = cells[0].settings.iter().zip(&reference.settings).enumerate();
        cells[0].topology == reference.topology
            && settings.all(|(index, (a, b))| a == b || setting == Dimension::Setting(index))
    };
    let points: Vec<_> = analysis.summary.points().filter(is_on_line).collect();
    let place = |cells: &[Cell]| {
        let is_baseline = dimensions.is_at_baseline(setting, &cells[0]);
        dimensions.position(setting, &cells[0]).unwrap_or(if is_baseline { 0.0 } else { 1.0 })
    };
    sorted_by(&points, &place).into_iter().map(|cells| cells.iter().collect()).collect()
}

/// The metric that decides between algorithms and settings.
fn decisive<'a>(analysis: &Analysis<'a>, cells: &[&Cell]) -> Option<&'a Metric> {
    let cost = analysis.deciding_costs(cells).first().copied().filter(|_| !analysis.is_of_rules());
    analysis.leadership().or(cost).or(analysis.complexity())
}

fn rank<'a>(
    analysis: &Analysis<'a>,
    cells: &[&'a Cell],
    metric: &'a Metric,
) -> Option<Ranking<'a>> {
    let field = filtered(cells, &|cell| analysis.admits(cell, metric));
    Ranking::of(&field, analysis.comparable(metric, &field)?)
}

fn best_inside<'a>(
    analysis: &Analysis<'a>,
    cells: &[&'a Cell],
    metric: &'a Metric,
) -> Option<Ranking<'a>> {
    let best = rank(analysis, cells, metric)?.best().cell;
    let own =
        filtered(cells, &|cell| cell.algorithm == best.algorithm && analysis.admits(cell, metric));
    let ranking = rank(analysis, &own, metric)?;
    [own.first()?, own.last()?].iter().all(|end| ranking.behind(end).is_some()).then_some(ranking)
}

fn steps<'a>(
    analysis: &Analysis<'a>,
    setting: Dimension,
    points: &[Vec<&'a Cell>],
) -> Vec<Step<'a>> {
    let is_usable = |cell: &Cell| {
        cell.runs > 0 && !matches!(analysis.flaw(cell), Some(Flaw::Failed | Flaw::InPieces))
    };
    let mut pairs = Vec::new();
    for algorithm in 0..analysis.theories.len() {
        let own =
            filtered(&Vec::from_iter(points.iter().map(|point| point[algorithm])), &is_usable);
        match own[..] {
            [first, .., last] if analysis.dimensions.is_amount(setting) => {
                pairs.push((first, last));
                // If the first or last value is flawed, the first and last values without a flaw are compared too.
                if let [start, .., end] = filtered(&own, &|cell| analysis.flaw(cell).is_none())[..]
                    && analysis.flaw(first).or(analysis.flaw(last)).is_some()
                {
                    pairs.push((start, end));
                }
            }
            [first, ref others @ ..] => {
                pairs.extend(others.iter().take(MOST_STEPS).map(|&it| (first, it)))
            }
            [] => {}
        }
    }
    let alike = group_by(&pairs, &|(from, to)| format!("{:?}", (&from.settings, &to.settings)));
    let is_duration = analysis.dimensions.name(setting) == "duration";
    alike.iter().take(MOST_STEPS).map(|pairs| Step::of(analysis, pairs, is_duration)).collect()
}

impl<'a> Step<'a> {
    fn of(analysis: &Analysis<'a>, pairs: &[(&'a Cell, &'a Cell)], is_duration: bool) -> Self {
        let (metrics, mut changes) = (analysis.main_metrics(), Vec::new());
        for &main in &metrics {
            for &(old, cell) in pairs {
                let Some(metric) = analysis.comparable(main, &[old, cell]) else { continue };
                // A rate that is shown in place of its total may also be in the list itself, and must not come twice.
                if metric.name != main.name && metrics.iter().any(|own| own.name == metric.name) {
                    continue;
                }
                // A total that a longer run leaves as it is was spent once, and has no rate.
                let total =
                    metric.rate_of.as_deref().and_then(|it| analysis.summary.any_metric(it));
                let once = total
                    .filter(|_| is_duration)
                    .and_then(|it| Change::of(analysis, it, old, cell));
                let once = once.filter(|it| matches!(it.before, Some((_, Difference::Level))));
                changes.extend(once.or_else(|| Change::of(analysis, metric, old, cell)));
            }
        }
        let (from, to) = pairs[0];
        Self { from, to, algorithms: pairs.iter().map(|pair| pair.1).collect(), changes }
    }
}

impl<'a> Change<'a> {
    fn of(analysis: &Analysis, metric: &'a Metric, old: &'a Cell, cell: &'a Cell) -> Option<Self> {
        let is_admitted = analysis.admits(old, metric) && analysis.admits(cell, metric);
        let after = cell.statistics(&metric.name).filter(|_| is_admitted)?;
        let before =
            old.statistics(&metric.name).map(|before| (before, Difference::of(after, before)));
        Some(Self { metric, cell, after, before })
    }
}
