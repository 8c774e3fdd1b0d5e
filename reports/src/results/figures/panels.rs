//! One metric as small multiples: lines or bars for the algorithms, and a panel for all else that differs.

use super::Plot;
use crate::Result;
use crate::canvas::{Look, Picture};
use crate::chart::{Axis, Bar, BarChart, LineChart, PANEL, Sample, Scale, Series, Sheet, Trace};
use crate::groups::{extremes, filtered, group_by, sorted_by};
use crate::results::analysis::{Analysis, has_spread, mean_of};
use crate::results::answer::has_jump_at_no_loss;
use crate::results::cell::Cell;
use crate::results::dimensions::Dimension;
use crate::results::flaw::Flaw;
use crate::results::wording::{ACKS, lifetimes};
use crate::sweep::{Metric, Unit};
use crate::text::{counted, joined, number, span};

/// Past this many panels a chart holds a setting at one value, and says so.
const MANY_PANELS: usize = 9;
const MOST_PANELS: usize = 15;
const MOST_BARS: usize = 30;
/// The most values of a setting that are lines of one algorithm's panel.
const MOST_VARIANTS: usize = 6;
const MOST_TICKS: usize = 12;

struct Panels<'a> {
    analysis: &'a Analysis<'a>,
    plot: &'a Plot<'a>,
    /// What tells the lines or bars of a panel apart.
    series: Dimension,
}

/// There is no chart where no cell has the metric.
pub(super) fn draw<'a>(analysis: &'a Analysis<'a>, plot: &'a Plot<'a>) -> Result<Option<Sheet>> {
    let dimensions = &analysis.dimensions;
    let mut this = Panels { analysis, plot, series: Dimension::Algorithm };
    let mut cells = this.select();
    let measured =
        |cells: &[&'a Cell]| cells.iter().any(|cell| cell.statistics(&plot.metric.name).is_some());
    if !measured(&cells) {
        return Ok(None);
    }
    let as_lines = dimensions.is_amount(plot.against);
    let mut splitting = dimensions.besides_size();
    let variants = |dimension| group_by(&cells, &|cell| this.label(dimension, cell)).len();
    let can_be_series = |&it: &Dimension| match variants(it) {
        1 => false,
        _ if as_lines && it == plot.against => false,
        count => !as_lines || it == Dimension::Algorithm || count <= MOST_VARIANTS,
    };
    let series = Some(plot.against).filter(|it| !as_lines && can_be_series(it));
    let series = series.or_else(|| splitting.iter().copied().find(can_be_series));
    this.series = series.unwrap_or(Dimension::Algorithm);
    splitting.retain(|&it| it != this.series && !(as_lines && it == plot.against));

    let title = |among: &[Dimension], cell: &Cell| {
        joined(among.iter().map(|&it| this.label(it, cell)), ", ")
    };
    for &setting in splitting.iter().rev().filter(|it| matches!(it, Dimension::Setting(_))) {
        let held = filtered(&cells, &|cell| dimensions.is_at_baseline(setting, cell));
        if group_by(&cells, &|cell| title(&splitting, cell)).len() > MANY_PANELS && measured(&held)
        {
            cells = held;
        }
    }
    let varies = |it| group_by(&cells, &|cell| this.label(it, cell)).len() > 1;
    let (differing, common) =
        (filtered(&splitting, &varies), filtered(&splitting, &|it| !varies(it)));
    let mut groups = group_by(&cells, &|cell| title(&differing, cell));
    let left_out = groups.len().saturating_sub(MOST_PANELS);
    groups.truncate(MOST_PANELS);

    let (shown, mut panels) = (groups.concat(), Vec::new());
    let has_lines =
        |cells: &[&Cell]| as_lines && cells.iter().any(|cell| this.x(cell) != this.x(cells[0]));
    for cells in &groups {
        let title = title(&differing, cells[0]);
        panels.push(if has_lines(cells) {
            this.lines(title, cells, &shown)?
        } else {
            this.bars(title, cells, &shown)?
        });
    }
    let spread = if groups.iter().any(|cells| has_lines(cells)) { "bands" } else { "whiskers" };
    let mut note = this.note(&shown, spread);
    if left_out > 0 {
        note += &format!(" Not shown: {}.", counted(left_out as u64, "more panel"));
    }
    Ok(sheet(analysis, &plot.metric.title, &title(&common, cells[0]), note, panels))
}

/// The panels, if there are any, under a title that has what their cells have in `common`.
pub(super) fn sheet(
    analysis: &Analysis,
    subject: &str,
    common: &str,
    note: String,
    panels: Vec<Picture>,
) -> Option<Sheet> {
    let title = if common.is_empty() { subject.to_owned() } else { format!("{subject}: {common}") };
    let fixed = analysis.dimensions.fixed();
    let settings = if fixed.is_empty() { fixed } else { format!("With {fixed}.") };
    (!panels.is_empty()).then_some(Sheet { title, settings, note, panels })
}

/// A line in the look of a cell's algorithm, which a page hides with that algorithm.
pub(super) fn series(
    analysis: &Analysis,
    cell: &Cell,
    name: String,
    samples: Vec<Sample>,
) -> Series {
    Series { key: cell.algorithm.clone(), ..Series::new(name, samples, analysis.look(cell)) }
}

pub(super) fn line_chart(title: String, x: Axis, y: Axis, series: Vec<Series>) -> Result<Picture> {
    let flag = "some runs failed, split, died or held no leader";
    Ok(LineChart { title, x, y, series, flag, size: PANEL }.draw()?)
}

/// An axis that all panels can share, around `[low, mean, high]` values and each mean times `padding`.
/// It is logarithmic if the greatest mean is more than `ratio` times the least.
pub(super) fn shared_axis(label: &str, values: &[[f64; 3]], padding: [f64; 2], ratio: f64) -> Axis {
    let mut reaches = values.concat();
    for [_, mean, _] in values {
        reaches.extend_from_slice(&[mean * padding[0], mean * padding[1]]);
    }
    let means = extremes(values.iter().map(|values| values[1]));
    let is_wide = means.is_some_and(|(least, most)| least > 0.0 && most / least > ratio);
    Axis::new(label, if is_wide { Scale::Log } else { Scale::Linear }).around(&reaches)
}

/// A tick at each place that the cells have, if those are few or their labels are no plain numbers.
pub(super) fn x_axis(analysis: &Analysis, against: Dimension, cells: &[&Cell]) -> Axis {
    let dimensions = &analysis.dimensions;
    let x = |cell: &Cell| dimensions.position(against, cell).unwrap_or(0.0);
    let label = |cell: &Cell| {
        if against == Dimension::Size { number(x(cell)) } else { dimensions.value(against, cell) }
    };
    let mut ticks: Vec<_> =
        sorted_by(cells, &x).into_iter().map(|cell| (x(cell), label(cell))).collect();
    ticks.dedup();
    let is_wide =
        matches!(ticks[..], [(first, _), .., (last, _)] if first > 0.0 && last / first >= 8.0);
    if ticks.len() > MOST_TICKS
        && ticks.iter().all(|(_, label)| label.replace(',', "").parse::<f64>().is_ok())
    {
        ticks.clear();
    }
    let is_even = ticks.is_empty()
        || ticks
            .windows(3)
            .all(|it| (it[0].0 + it[2].0 - 2.0 * it[1].0).abs() < it[1].0.abs() * 1e-6);
    let is_log = against == Dimension::Size || is_wide && !is_even;
    let name = match dimensions.name(against) {
        "churn" => "churn: a mote's mean time up / down",
        name => name,
    };
    Axis { ticks, ..Axis::new(name, if is_log { Scale::Log } else { Scale::Linear }) }
}

/// Why a cell's figure may mislead, if it may.
pub(super) fn remark(analysis: &Analysis, cell: &Cell, metric: &Metric) -> String {
    let failed = cell.failed + if metric.name.starts_with("cold_") { cell.failed_cold } else { 0 };
    let failed = (failed > 0)
        .then(|| format!("{} of {} failed", number(failed as f64), counted(cell.runs, "run")));
    let split = (cell.split.0 > 0).then(|| format!("{} in pieces", counted(cell.split.0, "run")));
    let other = match analysis.flaw(cell).filter(|_| !analysis.admits(cell, metric)) {
        Some(Flaw::Died) => Some("batteries ran out".to_owned()),
        Some(Flaw::Unheld(_)) => Some("did not hold one leader".to_owned()),
        _ => None,
    };
    joined(failed.into_iter().chain(other).chain(split), ", ")
}

impl<'a> Panels<'a> {
    /// The cells that have the metric, or whose runs all failed.
    fn select(&self) -> Vec<&'a Cell> {
        let dimensions = &self.analysis.dimensions;
        let has = |cell: &Cell, (dimension, value): &(Dimension, String)| {
            dimensions.value(*dimension, cell) == *value
                || *dimension == Dimension::Network && dimensions.topology(cell) == value
        };
        let mut cells =
            self.analysis.cells_where(&|cell| self.plot.only.iter().all(|only| has(cell, only)));
        if self.plot.against != Dimension::Size {
            cells = dimensions.largest(&cells);
        }
        filtered(&cells, &|cell| self.values(cell).is_some() || cell.failed + cell.failed_cold > 0)
    }

    fn label(&self, dimension: Dimension, cell: &Cell) -> String {
        let dimensions = &self.analysis.dimensions;
        match dimension {
            Dimension::Network if self.plot.against != Dimension::Size => {
                dimensions.topology(cell).to_owned()
            }
            _ => dimensions.label_of(dimension, cell),
        }
    }

    fn x(&self, cell: &Cell) -> f64 {
        self.analysis.dimensions.position(self.plot.against, cell).unwrap_or(0.0)
    }

    /// The 5th percentile, the mean and the 95th or the worst, in the unit that people are shown.
    fn values(&self, cell: &Cell) -> Option<[f64; 3]> {
        let found = cell.statistics(&self.plot.metric.name)?;
        let high = cell.worst_to_show(self.plot.metric).unwrap_or(found.p95);
        Some([found.p5, found.mean, high].map(|value| value / self.plot.metric.scale().0))
    }

    /// The axis reaches 0 and `floor` times each mean, so that the shortest bar shows on a logarithmic axis too.
    fn amounts(&self, shown: &[&Cell], floor: f64) -> Axis {
        let values: Vec<_> = shown.iter().filter_map(|cell| self.values(cell)).collect();
        let ratio = if self.plot.against == Dimension::Size { 4.0 } else { 40.0 };
        shared_axis(self.plot.metric.scale().1, &values, [0.0, floor], ratio)
    }

    fn lines(&self, title: String, cells: &[&Cell], shown: &[&Cell]) -> Result<Picture> {
        let (analysis, Plot { metric, against, .. }) = (self.analysis, self.plot);
        let mut lines = Vec::new();
        for cells in &group_by(cells, &|cell| self.label(self.series, cell)) {
            let sample = |cell: &Cell| {
                let [low, y, high] = self.values(cell)?;
                let is_flagged = !remark(analysis, cell, metric).is_empty();
                Some(Sample { x: self.x(cell), y, spread: Some((low, high)), is_flagged })
            };
            let samples: Vec<_> =
                sorted_by(cells, &|cell| self.x(cell)).into_iter().filter_map(sample).collect();

            let name = self.label(self.series, cells[0])
                + if samples.is_empty() { " (all failed)" } else { "" };
            let mut line = series(analysis, cells[0], name, samples);
            if self.series != Dimension::Algorithm {
                line.look = Look { color: line.look.color, ..Look::nth(lines.len()) };
            }
            if *against == Dimension::Size && analysis.dimensions.is_scattered(cells[0]) {
                line.trace = Trace::Markers;
            }
            lines.push(line);
        }
        line_chart(title, x_axis(analysis, *against, cells), self.amounts(shown, 1.0), lines)
    }

    fn bars(&self, mut title: String, cells: &[&Cell], shown: &[&Cell]) -> Result<Picture> {
        if cells.len() > MOST_BARS {
            title += &format!(" (the first {MOST_BARS} of {})", number(cells.len() as f64));
        }
        let bar = |cell: &&Cell| Bar {
            name: self.label(self.series, cell),
            series: cell.algorithm.clone(),
            values: self.values(cell),
            color: self.analysis.look(cell).color,
            remark: remark(self.analysis, cell, self.plot.metric),
        };
        let bars = cells.iter().take(MOST_BARS).map(bar).collect();
        Ok(BarChart { title, axis: self.amounts(shown, 0.5), bars }.draw()?)
    }

    fn note(&self, shown: &[&Cell], spread: &str) -> String {
        let (analysis, metric) = (self.analysis, self.plot.metric);
        let mut note = mean_of(shown, &[metric]);
        if shown.iter().any(|cell| cell.worst_to_show(metric).is_some()) {
            note += &format!("; {spread} go from the 5th percentile to the worst recovery");
        } else if has_spread(shown, &[metric]) {
            note += &format!("; {spread} span the 5th to 95th percentile");
        }
        note += ".";
        if shown.iter().any(|cell| cell.failed > 0) {
            note += " Failed runs are left out.";
        }
        if metric.name == "lifetime" && self.analysis.is_projected(shown) {
            note += " Projected from the steady state.";
        }
        if let Some(conditions) = lifetimes::conditions(shown).filter(|_| metric.unit == Unit::Days)
        {
            note += &format!(" {conditions}");
        }
        if analysis.comparable(metric, shown).is_none_or(|fair| fair.name != metric.name) {
            note += " These totals are of runs of different lengths.";
        }
        let sends =
            metric.name.starts_with("frames") || ["bytes", "busiest"].contains(&&*metric.name);
        if sends && analysis.dimensions.swept().iter().any(|&it| has_jump_at_no_loss(analysis, it))
        {
            note += &format!(" {ACKS}");
        }
        if let Some(round) = analysis.summary.metric("round_length")
            && metric.name.ends_with("time")
        {
            for cells in group_by(shown, &|cell| cell.algorithm.clone()) {
                if let Some((least, most)) = extremes(cells.iter().filter_map(|it| it.mean(round)))
                {
                    let length = span(round.amount(least), round.amount(most));
                    note += &format!(" {} has rounds of {length}.", cells[0].algorithm);
                }
            }
        }
        note
    }
}
