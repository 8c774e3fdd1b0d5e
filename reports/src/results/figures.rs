//! Which charts a sweep gets, and what goes in each.

use super::dimensions::{Dimension, Dimensions, group_by};
use super::folder::{Files, picture_files, plain_name};
use super::summary::{Cell, Summary};
use crate::canvas::{Look, Picture};
use crate::chart::{Axis, Bar, BarChart, Guide, LineChart, Sample, Scale, Series, Trace};
use crate::statistics::{Growth, Statistics};
use crate::sweep::{ChartRequest, METRICS, Metric, UNSET, canonical};
use crate::text::number;
use crate::{Error, Result};

/// Past these numbers a chart holds a setting at one value, and says so.
const MOST_LINES: usize = 12;
const MOST_BARS: usize = 60;

#[derive(Clone, Debug)]
pub(super) struct Figure {
    /// The file's name without its extension.
    pub name: String,
    metric: &'static Metric,
    against: Dimension,
    only: Vec<(Dimension, String)>,
}

/// The cells that a figure shows, by series.
struct Selection<'a> {
    series: Vec<(String, Vec<&'a Cell>)>,
    /// What all the series have in common.
    shared: Vec<String>,
}

impl Figure {
    /// Every chart that the sweep may get. Those whose metric no run measures are left out when drawn.
    pub fn plan(dimensions: &Dimensions) -> Result<Vec<Self>> {
        let sweep = dimensions.sweep;
        let first_amount =
            dimensions.swept().find(|&setting| positions(dimensions, setting).is_some());
        let main = if dimensions.has_sizes() {
            Dimension::Size
        } else {
            first_amount.unwrap_or(Dimension::Algorithm)
        };
        let charted = METRICS.iter().filter(|metric| metric.heading.is_some());
        let mut figures: Vec<_> = charted
            .map(|metric| Self {
                name: metric.name.to_owned(),
                metric,
                against: main,
                only: vec![],
            })
            .collect();

        for setting in dimensions.swept() {
            let metrics: &[&str] = match dimensions.name(setting) {
                "ids" | "initiators" => &["messages"],
                "churn" => &["recovery_time", "recovery_messages"],
                _ => &["frames", "time", "energy", "recovery_time"],
            };
            for metric in metrics.iter().filter(|_| setting != main) {
                figures.push(Self::new(dimensions, Metric::named(metric)?, setting, vec![]));
            }
            // The best, average and worst orders of one algorithm, side by side.
            for algorithm in sweep
                .algorithms
                .iter()
                .filter(|_| dimensions.name(setting) == "ids" && main == Dimension::Size)
            {
                let only = vec![(Dimension::Algorithm, algorithm.clone())];
                figures.push(Self::new(dimensions, Metric::named("messages")?, main, only));
            }
        }
        for request in &sweep.charts {
            let figure = Self::requested(dimensions, request)?;
            if figures.iter().all(|other| other.name != figure.name) {
                figures.push(figure);
            }
        }
        Ok(figures)
    }

    fn requested(dimensions: &Dimensions, request: &ChartRequest) -> Result<Self> {
        let mut only = Vec::new();
        for (name, value) in &request.only {
            let dimension = dimensions.named(name)?;
            let value = match dimension {
                Dimension::Setting(_) => canonical(dimensions.name(dimension), value)?,
                _ => value.clone(),
            };
            let known = match dimension {
                Dimension::Algorithm => &dimensions.sweep.algorithms,
                other => dimensions.values(other),
            };
            if !known.is_empty() && !known.contains(&value) {
                return Err(Error::unknown(
                    &format!("value of {name}"),
                    &value,
                    known.iter().map(String::as_str),
                ));
            }
            only.push((dimension, value));
        }
        Ok(Self::new(
            dimensions,
            Metric::named(&request.metric)?,
            dimensions.named(&request.against)?,
            only,
        ))
    }

    fn new(
        dimensions: &Dimensions,
        metric: &'static Metric,
        against: Dimension,
        only: Vec<(Dimension, String)>,
    ) -> Self {
        let mut name = format!("{}-by-{}", metric.name, dimensions.name(against));
        only.iter().for_each(|(dimension, value)| {
            name += &format!("-{}", dimensions.label(*dimension, value))
        });
        Self { name: plain_name(&name), metric, against, only }
    }

    /// The chart's files, unless there is nothing to show.
    pub fn draw(&self, summary: &Summary, dimensions: &Dimensions) -> Result<Files> {
        let picture = self.picture(summary, dimensions)?;
        picture.map_or(Ok(Files::new()), |picture| picture_files(&self.name, &picture))
    }

    fn picture(&self, summary: &Summary, dimensions: &Dimensions) -> Result<Option<Picture>> {
        let positions = positions(dimensions, self.against);
        let as_lines = self.against == Dimension::Size || positions.is_some();
        let Selection { series, shared } = self.select(summary, dimensions, as_lines);
        let cells = || series.iter().flat_map(|(_, cells)| cells.iter().copied());
        // The messages chart is always there, even for a lone mote that sends none.
        if self.name != "messages" && cells().all(|cell| self.statistics(cell).max == 0.0) {
            return Ok(None);
        }

        let title = format!("{}: {}", self.metric.title, shared.join(", "))
            .trim_end_matches([':', ' '])
            .to_owned();
        let runs = summary.sweep.seeds.count();
        let spread = if as_lines { "bands" } else { "whiskers" };
        let mut note = match runs {
            1 => "One run each.".to_owned(),
            _ => format!(
                "Mean of {} runs; {spread} span the 5th to 95th percentile.",
                number(runs as f64)
            ),
        };
        if summary.failed() > 0 {
            note += " Failed runs are left out.";
        }
        let means = || cells().map(|cell| self.statistics(cell).mean);
        let (least, most) = (means().fold(f64::INFINITY, f64::min), means().fold(0.0, f64::max));
        let logarithmic =
            least > 0.0 && most / least > if self.against == Dimension::Size { 4.0 } else { 40.0 };
        let amounts =
            Axis::new(self.metric.unit, if logarithmic { Scale::Log } else { Scale::Linear });

        if !as_lines {
            let bars =
                series.iter().flat_map(|(name, cells)| cells.iter().map(move |cell| (name, cell)));
            let bars = bars.map(|(name, cell)| {
                let Statistics { mean, p5, p95, .. } = *self.statistics(cell);
                Bar::new(name, mean).spread(p5, p95).color(look(summary, cell).color)
            });
            return Ok(Some(BarChart { title, note, axis: amounts, bars: bars.collect() }.draw()?));
        }

        let values = dimensions.values(self.against);
        let x = |cell: &Cell| match (&positions, self.against) {
            (Some(positions), Dimension::Setting(index)) => {
                positions
                    [values.iter().position(|value| *value == cell.settings[index]).unwrap_or(0)]
            }
            _ => cell.motes as f64,
        };
        let mut chart = LineChart::new(
            title,
            self.x_axis(dimensions, cells().map(|cell| (x(cell), cell))),
            amounts,
        );
        chart.note = note;
        let one_each = group_by(&series, |(_, cells)| &cells[0].algorithm).len() == series.len();
        for (index, (name, cells)) in series.iter().enumerate() {
            let sample = |cell: &&Cell| {
                let Statistics { mean, p5, p95, .. } = *self.statistics(cell);
                Sample::new(x(cell), mean).spread(p5, p95)
            };
            let mut samples: Vec<_> = cells.iter().map(sample).collect();
            samples.sort_by(|a, b| a.x.total_cmp(&b.x));
            let scattered = self.against == Dimension::Size && dimensions.is_scattered(cells[0]);
            let series = Series::new(name, samples).trace(if scattered {
                Trace::Markers
            } else {
                Trace::LineAndMarkers
            });
            chart.series.push(series.look(if one_each {
                look(summary, cells[0])
            } else {
                Look::nth(index)
            }));
        }
        if self.against == Dimension::Size && self.metric.name == "messages" {
            let sizes = cells().map(x).fold(f64::INFINITY, f64::min).max(2.0)
                ..cells().map(x).fold(2.0, f64::max);
            let guide =
                |growth: Growth| Guide::curve(growth.to_string(), sizes.clone(), |n| growth.at(n));
            chart.guides = vec![guide(Growth::Linearithmic), guide(Growth::Quadratic)];
            chart.y.scale = Scale::Log;
        }
        Ok(Some(chart.draw()?))
    }

    fn x_axis<'a>(
        &self,
        dimensions: &Dimensions,
        cells: impl Iterator<Item = (f64, &'a Cell)>,
    ) -> Axis {
        let tick = |(x, cell)| {
            (
                x,
                if self.against == Dimension::Size {
                    number(x)
                } else {
                    dimensions.value(self.against, cell)
                },
            )
        };
        let mut ticks: Vec<_> = cells.map(tick).collect();
        ticks.sort_by(|a, b| a.0.total_cmp(&b.0));
        ticks.dedup();
        let wide =
            matches!(ticks[..], [(first, _), .., (last, _)] if first > 0.0 && last / first >= 50.0);
        let scale =
            if self.against == Dimension::Size || wide { Scale::Log } else { Scale::Linear };
        if ticks.len() > 12
            && ticks.iter().all(|(_, label)| label.replace(',', "").parse::<f64>().is_ok())
        {
            ticks.clear();
        }
        let label = match dimensions.name(self.against) {
            "churn" => "churn: a mote's mean time up / down",
            name => name,
        };
        Axis { ticks, ..Axis::new(label, scale) }
    }

    fn select<'a>(
        &self,
        summary: &'a Summary,
        dimensions: &Dimensions,
        as_lines: bool,
    ) -> Selection<'a> {
        let has = |cell: &Cell, dimension, value: &str| {
            dimensions.value(dimension, cell) == value
                || dimension == Dimension::Network && dimensions.topology(cell) == value
        };
        let wanted =
            |cell: &&Cell| self.only.iter().all(|(dimension, value)| has(cell, *dimension, value));
        let mut cells: Vec<_> = summary.cells.iter().filter(wanted).collect();
        if self.against != Dimension::Size {
            dimensions.keep_largest(&mut cells);
        }
        cells.retain(|cell| cell.statistics(self.metric).is_some());
        cells.sort_by_key(|cell| {
            summary.sweep.algorithms.iter().position(|name| *name == cell.algorithm)
        });

        if !as_lines {
            // The bars to compare are those of one network.
            cells = group_by(cells, |&cell| &cell.topology)
                .into_iter()
                .flat_map(|group| group.1)
                .collect();
        }

        let mut splitting = vec![Dimension::Algorithm, Dimension::Network];
        splitting.extend(dimensions.swept());
        splitting.retain(|&dimension| !as_lines || dimension != self.against);
        let label = |dimension, cell: &Cell| match dimension {
            Dimension::Network if self.against != Dimension::Size => {
                dimensions.topology(cell).to_owned()
            }
            _ => dimensions.label(dimension, &dimensions.value(dimension, cell)),
        };
        let labels = |among: &[Dimension], cell: &Cell| {
            among.iter().map(|&each| label(each, cell)).collect::<Vec<_>>()
        };
        for setting in dimensions.swept().rev().filter(|&setting| setting != self.against) {
            let crowded = group_by(&cells, |cell| labels(&splitting, cell)).len()
                > if as_lines { MOST_LINES } else { MOST_BARS };
            let baseline = dimensions.baseline(setting);
            if crowded && cells.iter().any(|cell| has(cell, setting, &baseline)) {
                cells.retain(|cell| has(cell, setting, &baseline));
            }
        }

        let varies = |&dimension: &Dimension| {
            cells.iter().any(|cell| label(dimension, cell) != label(dimension, cells[0]))
        };
        let (mut differing, mut common): (Vec<_>, Vec<_>) = splitting.into_iter().partition(varies);
        if differing.is_empty() {
            differing.push(common.remove(0));
        }
        let mut shared = cells.first().map(|cell| labels(&common, cell)).unwrap_or_default();
        shared.extend(dimensions.fixed());
        Selection { series: group_by(cells, |cell| labels(&differing, cell).join(", ")), shared }
    }

    fn statistics<'a>(&self, cell: &'a Cell) -> &'a Statistics {
        cell.statistics(self.metric).expect("only measured cells are selected")
    }
}

/// An algorithm has the same look in all of a sweep's charts.
fn look(summary: &Summary, cell: &Cell) -> Look {
    Look::nth(summary.sweep.algorithms.iter().position(|name| *name == cell.algorithm).unwrap_or(0))
}

/// Where a setting's values go on an axis: numbers at their values, and other amounts, such as `30s`, evenly in the
/// sweep's order. Names, such as those of media, have no place on one.
fn positions(dimensions: &Dimensions, setting: Dimension) -> Option<Vec<f64>> {
    let values = dimensions.values(setting);
    if values.is_empty()
        || matches!(dimensions.name(setting), "ids" | "initiators")
        || values.iter().any(|value| value.contains('@'))
    {
        return None;
    }
    let numbers: Option<Vec<f64>> = values.iter().map(|value| value.parse().ok()).collect();
    let amounts = values
        .iter()
        .all(|value| value == UNSET || value.starts_with(|first: char| first.is_ascii_digit()));
    numbers.or_else(|| amounts.then(|| (0..values.len()).map(|index| index as f64).collect()))
}
