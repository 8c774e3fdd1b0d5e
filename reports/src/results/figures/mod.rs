//! Which charts a sweep gets.

mod complexity;
mod panels;
mod trade_off;

use super::analysis::Analysis;
use super::dimensions::{Dimension, Dimensions};
use super::folder::plain_name;
use crate::chart::Sheet;
use crate::sweep::{ChartRequest, Metric, Shown, Topic, canonical};
use crate::{Error, Result};

/// Of what programs report, this many metrics are charted without being asked for.
const MOST_OWN: usize = 12;

pub(super) struct Figure {
    /// The files' name without its extension.
    pub(crate) name: String,
    pub(crate) rank: Rank,
    pub(crate) sheet: Sheet,
}

/// Where the report shows a figure.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rank {
    /// With the answer.
    Lead,
    Main,
    /// Folded away.
    Detail,
}

/// A metric against a dimension, among the cells that have some values.
struct Plot<'a> {
    metric: &'a Metric,
    against: Dimension,
    only: Vec<(Dimension, String)>,
}

/// All of a sweep's charts, with the one that leads first.
pub(super) fn draw(analysis: &Analysis, note: &dyn Fn(String)) -> Result<Vec<Figure>> {
    let (summary, dimensions) = (analysis.summary, &analysis.dimensions);
    let main = match dimensions.swept().into_iter().find(|&setting| dimensions.is_amount(setting)) {
        _ if dimensions.has_sizes() => Dimension::Size,
        setting => setting.unwrap_or(Dimension::Algorithm),
    };
    let mut figures = Vec::new();
    let mut add = |name: String, rank, sheet: Option<Sheet>| {
        // Some file systems take names that differ in case for one.
        let is_new = figures.iter().all(|other: &Figure| !other.name.eq_ignore_ascii_case(&name));
        figures.extend(sheet.filter(|_| is_new).map(|sheet| Figure { name, rank, sheet }));
    };

    add("trade-off".to_owned(), Rank::Main, trade_off::draw(analysis)?);
    let mut metrics = analysis.main_metrics();
    let mut own = 0;
    metrics.retain(|metric| {
        own += usize::from(metric.topic() == Some(Topic::Own));
        own <= MOST_OWN || metric.topic() != Some(Topic::Own)
    });
    let mains = metrics.len();
    metrics.extend(analysis.metrics_where(&|it| it.shown == Shown::Chart(Topic::Detail)));
    for (index, &metric) in metrics.iter().enumerate() {
        let sheet = match complexity::draw(analysis, metric)? {
            None => panels::draw(analysis, &Plot { metric, against: main, only: Vec::new() })?,
            sheet => sheet,
        };
        add(file_name(&metric.name), if index < mains { Rank::Main } else { Rank::Detail }, sheet);
    }
    let mut plots = by_settings(analysis, main, &metrics[..mains]);
    for request in &summary.sweep.charts {
        let (against, only) = resolve(dimensions, request)?;
        match summary.metrics.iter().find(|metric| metric.is_called(&request.metric)) {
            Some(metric) => plots.insert(0, (Plot { metric, against, only }, Rank::Main)),
            None => note(format!("no run has `{}`, so there is no chart of it", request.metric)),
        }
    }
    for (plot, rank) in plots {
        add(plot.name(dimensions), rank, panels::draw(analysis, &plot)?);
    }

    let costs = analysis.deciding_costs(&analysis.cells());
    let cost = costs.first().copied().filter(|_| analysis.has_elections());
    let lead = match main {
        Dimension::Size => analysis.complexity(),
        Dimension::Setting(_) => analysis.leadership().or(cost),
        _ => None,
    };
    let lead = lead.and_then(|metric| {
        figures.iter().position(|figure| figure.name == file_name(&metric.name))
    });
    if let Some(lead) = lead.or((!figures.is_empty()).then_some(0)) {
        figures[lead].rank = Rank::Lead;
    }
    Ok(figures)
}

/// The charts against each swept setting that is not the main one.
fn by_settings<'a>(
    analysis: &Analysis<'a>,
    main: Dimension,
    metrics: &[&'a Metric],
) -> Vec<(Plot<'a>, Rank)> {
    let (dimensions, mut plots) = (&analysis.dimensions, Vec::new());
    for setting in dimensions.swept().into_iter().filter(|&setting| setting != main) {
        let name = dimensions.name(setting);
        let complexity = analysis.complexity().filter(|_| ["ids", "initiators"].contains(&name));
        for metric in complexity.map_or(metrics.to_vec(), |metric| vec![metric]) {
            plots.push((Plot { metric, against: setting, only: Vec::new() }, Rank::Detail));
        }
        // The best, average and worst orders of one algorithm, side by side.
        if let Some(metric) = complexity.filter(|_| name == "ids" && main == Dimension::Size) {
            for algorithm in &dimensions.sweep.algorithms {
                let only = vec![(Dimension::Algorithm, algorithm.clone())];
                plots.push((Plot { metric, against: main, only }, Rank::Detail));
            }
        }
    }
    plots
}

/// The dimension and the values that a request names.
pub(super) fn resolve(
    dimensions: &Dimensions,
    request: &ChartRequest,
) -> Result<(Dimension, Vec<(Dimension, String)>)> {
    let mut only = Vec::new();
    for (name, value) in &request.only {
        let dimension = dimensions.named(name)?;
        let value = match dimension {
            Dimension::Setting(index) => canonical(
                dimensions.sweep.settings.keys().nth(index).map_or("", String::as_str),
                value,
            )?,
            _ => value.clone(),
        };
        let known = dimensions.values(dimension);
        if !known.is_empty() && !known.contains(&value) {
            return Err(Error::unknown(&format!("value of {name}"), &value, known));
        }
        only.push((dimension, value));
    }
    Ok((dimensions.named(&request.against)?, only))
}

/// A program's metric must not take the name of a map.
fn file_name(metric: &str) -> String {
    let name = plain_name(metric);
    if super::is_carried(&format!("{name}.svg")) { format!("app.{name}") } else { name }
}

impl Plot<'_> {
    fn name(&self, dimensions: &Dimensions) -> String {
        let mut name = format!("{}-by-{}", self.metric.name, dimensions.name(self.against));
        for (dimension, value) in &self.only {
            name += &format!("-{}", dimensions.label(*dimension, value));
        }
        file_name(&name)
    }
}
