//! A summary as tables: in full for programs, and in brief for people.

use super::analysis::{Analysis, has_spread, mean_of};
use super::cell::Cell;
use super::dimensions::amount;
use super::flaw::Flaw;
use super::wording::{capitalized, lifetimes};
use crate::groups::filtered;
use crate::statistics::Statistics;
use crate::sweep::{Metric, Topic, Unit};
use crate::table::{self, Table, csv_line};
use crate::text::{counted, listed, number, strings};

/// Topics share a table while it has at most this many metrics, which fit a screen and a printed page.
const MOST_METRICS: usize = 7;
const STATISTICS: [&str; 12] =
    ["mean", "sd", "ci_low", "ci_high", "min", "p5", "p25", "median", "p75", "p95", "max", "count"];

fn values(metric: &Metric, statistics: &Statistics) -> [Option<f64>; STATISTICS.len()] {
    let Statistics { count, mean, deviation, min, p5, p25, median, p75, p95, max, .. } =
        *statistics;
    let [low, high] = metric.interval(statistics).map_or([None; 2], |ends| ends.map(Some));
    let [min, p5, p25, median, p75, p95, max] = [min, p5, p25, median, p75, p95, max].map(Some);
    [Some(mean), deviation, low, high, min, p5, p25, median, p75, p95, max, Some(count as f64)]
}

/// A row for each cell, with every statistic of every metric that the runs have.
pub(super) fn summary_csv(analysis: &Analysis) -> Vec<u8> {
    let summary = analysis.summary;
    let (sweep, has_ids) = (summary.sweep, summary.sweep.has("ids"));
    let mut header = strings(["algorithm", "topology", "motes"]);
    header.extend(strings(sweep.settings.keys().map(|key| sweep.column(key))));
    header.extend((!has_ids).then(|| "ids".to_owned()));
    header.extend(strings(["runs", "failed", "outside_assumptions"]));
    for metric in &summary.metrics {
        header.extend(strings(STATISTICS.iter().map(|it| format!("{}_{it}", metric.name))));
    }
    header.extend(strings(["flaw", "lifetime_conditions"]));
    let mut text = csv_line(&header);
    for cell in summary.cells.iter().filter(|cell| cell.runs > 0) {
        let mut row = vec![cell.algorithm.clone(), cell.topology.clone(), cell.motes.to_string()];
        row.extend_from_slice(&cell.settings);
        row.extend((!has_ids).then(|| cell.ids.clone()));
        for count in [cell.runs, cell.failed, cell.outside_assumptions] {
            row.push(count.to_string());
        }
        for metric in &summary.metrics {
            for value in
                &cell.statistics(&metric.name).map(|it| values(metric, it)).unwrap_or_default()
            {
                row.push(value.map(|it| rounded(it).to_string()).unwrap_or_default());
            }
        }
        row.extend(strings([
            analysis.flaw(cell).map_or("", Flaw::name),
            &cell.lifetime_conditions,
        ]));
        text.extend(csv_line(&row));
    }
    text
}

/// Twelve significant digits, which hide the rounding of sums.
fn rounded(value: f64) -> f64 {
    if value.fract() == 0.0 { value } else { format!("{value:.11e}").parse().unwrap_or(value) }
}

/// The mean and its 95% interval, with the runs behind it if those are not all.
fn mean(cell: &Cell, metric: &Metric) -> table::Cell {
    let Some(found) = cell.statistics(&metric.name) else { return table::Cell::Empty };
    let mut text = metric.figure(found);
    let scaled = |value: f64| rounded(value / metric.scale().0);
    let mut parts = vec![("runs", found.count as f64)];
    if let Some([low, high]) = metric.interval(found) {
        parts.extend([("low", scaled(low)), ("high", scaled(high))]);
    }
    if let Some(worst) = cell.worst_to_show(metric) {
        text += &format!(", worst {}", number(worst));
        parts.push(("worst", scaled(worst)));
    }
    if found.count < cell.runs {
        text += &format!(" ({})", counted(found.count, "run"));
    }
    table::Cell::Estimate { value: scaled(found.mean), text, parts }
}

fn caption(cells: &[&Cell], metrics: &[&Metric]) -> String {
    let spread = if has_spread(cells, metrics) { ", with its 95% interval." } else { "." };
    let has_lifetimes = metrics.iter().any(|metric| metric.unit == Unit::Days);
    let conditions = lifetimes::conditions(cells).filter(|_| has_lifetimes);
    mean_of(cells, metrics) + spread + &conditions.map(|it| format!(" {it}")).unwrap_or_default()
}

fn count(count: u64) -> table::Cell {
    if count > 0 { (count as f64).into() } else { table::Cell::Empty }
}

/// A table with the columns that name a row: `first`, and the swept settings.
fn begin_table(analysis: &Analysis, first: &[&str]) -> Table {
    let (dimensions, mut table) = (&analysis.dimensions, Table::new(first));
    table.header.extend(strings(dimensions.swept().iter().map(|&it| dimensions.name(it))));
    Table { names: table.header.len(), ..table }
}

/// The start of a row of such a table. A setting that is an amount sorts by its size.
fn begin_row(analysis: &Analysis, first: &[&str], cell: &Cell) -> Vec<table::Cell> {
    let dimensions = &analysis.dimensions;
    let mut row = Vec::from_iter(first.iter().map(|&text| text.into()));
    for setting in dimensions.swept() {
        let text = dimensions.value(setting, cell);
        let value = dimensions.position(setting, cell).or_else(|| amount(text.split('/').next()?));
        row.push(match value {
            Some(value) => table::Cell::Number { value, text },
            None => text.into(),
        });
    }
    row
}

/// A row for each of the first `limit` cells, with the means of the metrics of some topics.
pub(super) fn means(analysis: &Analysis, topics: &[Topic], limit: usize) -> Vec<Table> {
    let mut groups: Vec<Vec<&Metric>> = Vec::new();
    for &topic in topics {
        let metrics = analysis.metrics_where(&|metric| metric.topic() == Some(topic));
        match groups.last_mut() {
            Some(last) if last.len() + metrics.len() <= MOST_METRICS => last.extend(metrics),
            _ => groups.extend(metrics.chunks(MOST_METRICS).map(<[_]>::to_vec)),
        }
    }
    groups.resize(groups.len().max(1), Vec::new());
    let (mut cells, mut tables) = (analysis.cells_where(&|cell| cell.runs > 0), Vec::new());
    cells.truncate(limit);
    for (metrics, title) in groups.iter().zip(titles(&groups)) {
        let mut table = Table { title, ..begin_table(analysis, &["algorithm", "topology"]) };
        table.header.extend(strings(metrics.iter().map(|metric| metric.heading())));
        table.header.push("failed runs".into());
        let has_figures = |cell: &Cell| metrics.iter().any(|metric| cell.mean(metric).is_some());
        for cell in filtered(&cells, &|cell| cell.failed > 0 || has_figures(cell)) {
            let mut row =
                begin_row(analysis, &[&cell.algorithm, analysis.dimensions.topology(cell)], cell);
            metrics.iter().for_each(|metric| row.push(mean(cell, metric)));
            row.push(count(cell.failed));
            table.rows.push(row);
        }
        tables.push(Table { caption: caption(&cells, metrics), ..table.without_empty_columns() });
    }
    tables
}

/// Each table is called after its topics, with a number where one topic goes on from the table before.
fn titles(groups: &[Vec<&Metric>]) -> Vec<String> {
    let subject = |metrics: &Vec<&Metric>| {
        let mut topics = Vec::from_iter(metrics.iter().filter_map(|it| Some(it.topic()?.words())));
        topics.dedup();
        if topics.is_empty() { "Runs".to_owned() } else { capitalized(&listed(topics)) }
    };
    let subjects = strings(groups.iter().map(subject));
    let title = |(index, subject): (usize, &String)| match subjects[..index]
        .iter()
        .filter(|earlier| *earlier == subject)
        .count()
    {
        0 => subject.clone(),
        earlier => format!("{subject}, part {}", earlier + 1),
    };
    strings(subjects.iter().enumerate().map(title))
}

/// One metric's mean, with a row for each of the first `limit` points and a column for each algorithm.
pub(super) fn side_by_side(analysis: &Analysis, metric: &Metric, limit: usize) -> Table {
    let (mut table, mut shown) = (begin_table(analysis, &["topology"]), Vec::new());
    table.header.extend_from_slice(&analysis.summary.sweep.algorithms);
    table.header.push("failed runs".into());
    for cells in analysis.summary.points().take(limit) {
        let mut row = begin_row(analysis, &[analysis.dimensions.topology(&cells[0])], &cells[0]);
        cells.iter().for_each(|cell| row.push(mean(cell, metric)));
        row.push(count(cells.iter().map(|cell| cell.failed).sum()));
        table.rows.push(row);
        shown.extend(cells);
    }
    let (title, caption) = (metric.caption(), caption(&shown, &[metric]));
    Table { title, caption, ..table.without_empty_columns() }
}

/// Which motes die first and how often, for the first `limit` cells that name any.
pub(super) fn first_to_die(analysis: &Analysis, limit: usize) -> Option<Table> {
    let mut table = begin_table(analysis, &["algorithm", "topology"]);
    table.header.extend(strings(["first to die", "in runs", "out of"]));
    table.names += 1;
    for cell in analysis.cells_where(&|cell| !cell.first_to_die.is_empty()).into_iter().take(limit)
    {
        for (name, runs) in lifetimes::first_deaths(cell) {
            let mut row =
                begin_row(analysis, &[&cell.algorithm, analysis.dimensions.topology(cell)], cell);
            row.extend([name.into(), count(runs), count(cell.runs_with_a_first_death)]);
            table.rows.push(row);
        }
    }
    let caption =
        "The motes whose battery most often runs out first, by their names in the topology.";
    let (title, caption) = ("First to die".into(), caption.into());
    (!table.rows.is_empty()).then_some(Table { title, caption, ..table })
}

/// How each algorithm's complexity grows over each family's sizes, if there are three or more.
pub(super) fn growth(analysis: &Analysis) -> Option<Table> {
    let mut table = begin_table(analysis, &["algorithm", "topology"]);
    table.header.extend(strings(["fit", "off by at most", "exponent", "theory"]));
    for (cell, fit) in analysis.growths() {
        let network = analysis.dimensions.network_of(&cell.topology);
        let mut row = begin_row(analysis, &[&cell.algorithm, network], cell);
        row.extend([
            fit.to_string().into(),
            table::Cell::Number { value: fit.error, text: format!("{:.0}%", fit.error * 100.0) },
            table::Cell::Number { value: fit.exponent, text: format!("{:.2}", fit.exponent) },
            analysis.theory(cell).messages().into(),
        ]);
        table.rows.push(row);
    }
    let caption = format!(
        "How {} grow with the number of motes, n: the closest multiple of n, n log₂ n or n², and the log-log slope.",
        analysis.complexity()?.words()
    );
    (!table.rows.is_empty()).then(|| Table {
        title: "Growth".into(),
        caption,
        ..table.without_empty_columns()
    })
}

pub(super) fn growth_csv(analysis: &Analysis) -> Option<Vec<u8>> {
    let (dimensions, growths) = (&analysis.dimensions, analysis.growths());
    let named = dimensions.besides_size();
    let mut header = strings(named.iter().map(|&dimension| dimensions.name(dimension)));
    header.extend(strings(["growth", "constant", "error", "exponent", "theory"]));
    let mut text = csv_line(&header);
    for (cell, fit) in &growths {
        let mut row = strings(named.iter().map(|&dimension| dimensions.value(dimension, cell)));
        row.push(fit.growth.to_string());
        for value in [fit.constant, fit.error, fit.exponent] {
            row.push(format!("{value:.4}"));
        }
        row.push(analysis.theory(cell).messages());
        text.extend(csv_line(&row));
    }
    (!growths.is_empty()).then_some(text)
}

/// All topics, with what programs report first unless they are elections.
pub(super) fn topics(analysis: &Analysis) -> Vec<Topic> {
    let mut topics = vec![Topic::Election, Topic::Battery, Topic::Faults, Topic::Detail];
    topics.insert(if analysis.has_elections() { 3 } else { 0 }, Topic::Own);
    topics
}

/// What to say under a table that is cut.
pub(super) fn rest(rows: usize, shown: usize, file: &str) -> Option<String> {
    (rows > shown).then(|| format!("... and {} more in {file}", number((rows - shown) as f64)))
}
