//! What is shown of a finished sweep: `report.html`, the tables in Markdown and LaTeX, and the terminal's summary.

use motenet_emulator::Catalogue;

use super::answer;
use super::dimensions::Dimensions;
use super::folder::Files;
use super::loads::MOST_MOTES;
use super::manifest::Manifest;
use super::summary::{Failure, Summary};
use super::tables::{self, Growths};
use super::theory::Theory;
use crate::page::page;
use crate::sweep::{ENERGY, FRAMES, MESSAGES, RECOVERY_TIME};
use crate::table::Table;
use crate::text::{escape_markup, number, printable};

/// Longer tables are cut, and point to `summary.csv`.
const PAGE_ROWS: usize = 2000;
const TERMINAL_ROWS: usize = 40;
const TERMINAL_FAILURES: usize = 3;

pub(super) struct Report<'a> {
    pub summary: &'a Summary,
    pub dimensions: &'a Dimensions<'a>,
    pub growths: Growths<'a>,
    pub catalogue: &'a Catalogue,
}

impl Report<'_> {
    pub fn terminal(&self) -> String {
        let Self { summary, dimensions, .. } = *self;
        let (points, mut text) = (summary.points().count(), String::new());
        if points == 1 {
            text += &format!(
                "{}\n\n{}",
                self.caption(),
                tables::means(summary, dimensions, &summary.cells).plain()
            );
        } else {
            // Loss and the medium leave messages as they are, and show in the frames.
            let only_ids = dimensions.swept().all(|setting| dimensions.name(setting) == "ids");
            let frames = (!only_ids || !summary.measures(MESSAGES)).then_some(FRAMES);
            let metrics = [MESSAGES].into_iter().chain(frames).chain([ENERGY, RECOVERY_TIME]);
            let metrics = metrics.filter(|metric| summary.measures(metric));
            let tables = metrics.map(|metric| {
                let table =
                    tables::side_by_side(summary, dimensions, metric, TERMINAL_ROWS).plain();
                format!(
                    "{}. {}\n\n{table}{}",
                    metric.caption(),
                    self.caption(),
                    rest(points, TERMINAL_ROWS, "summary.csv")
                )
            });
            text += &tables.collect::<Vec<_>>().join("\n");
        }
        if !self.growths.is_empty() {
            let mut table = self.growths.table(dimensions, self.catalogue);
            let rest = rest(table.rows.len(), TERMINAL_ROWS, "growth.csv");
            table.rows.truncate(TERMINAL_ROWS);
            text += &format!(
                "\nGrowth of messages with the number of motes, n\n\n{}{rest}",
                table.plain()
            );
        }
        let mut lines = answer::cheapest(summary, dimensions);
        lines.extend(answer::broken_assumptions(summary));
        text + "\n" + &plain_lines(lines) + &terminal_verdicts(summary, dimensions)
    }

    pub fn markdown(&self) -> String {
        let tables =
            self.tables().map(|(caption, table)| format!("{caption}\n\n{}", table.markdown()));
        tables.collect::<Vec<_>>().join("\n")
    }

    pub fn latex(&self) -> String {
        let tables =
            self.tables().map(|(caption, table)| format!("% {caption}\n{}", table.latex()));
        tables.collect::<Vec<_>>().join("\n")
    }

    pub fn html(&self, manifest: &Manifest, charts: &Files, networks: &Files) -> String {
        let Self { summary, dimensions, .. } = *self;
        let title = format!("Comparison of {}", summary.sweep.algorithms.join(", "));
        let mut body = format!("<main class=\"report\">\n<h1>{}</h1>\n", escape_markup(&title));
        body.extend(
            answer::cheapest(summary, dimensions)
                .iter()
                .map(|sentence| paragraph("verdict", sentence)),
        );
        body += &paragraph(
            if summary.failed() == 0 { "verdict ok" } else { "verdict failed" },
            &answer::verdicts(summary),
        );
        body.extend(
            answer::broken_assumptions(summary)
                .map(|sentence| paragraph("verdict warning", &sentence)),
        );
        if !summary.failures.is_empty() {
            body += "<h2>Failed runs</h2>\n";
            body += &paragraph(
                "note",
                "The first of each kind of run that failed. runs.csv has them all.",
            );
            for failure in &summary.failures {
                body += &(paragraph("", &describe(summary, dimensions, failure))
                    + &preformatted(&failure.command));
            }
        }

        body += "<h2>Charts</h2>\n";
        body.extend(charts.iter().filter_map(figure));
        body += "<h2>Results</h2>\n";
        body += &paragraph("note", &format!("{} Click a heading to sort.", self.caption()));
        body += &scrolling(&tables::means(
            summary,
            dimensions,
            &summary.cells[..summary.cells.len().min(PAGE_ROWS)],
        ));
        body += &paragraph("note", rest(summary.cells.len(), PAGE_ROWS, "summary.csv").trim_end());
        if !self.growths.is_empty() {
            let mut table = self.growths.table(dimensions, self.catalogue);
            let rest = rest(table.rows.len(), PAGE_ROWS, "growth.csv");
            table.rows.truncate(PAGE_ROWS);
            body += &format!("<h2>Growth</h2>\n{}{}", paragraph("note", GROWTH), scrolling(&table));
            body += &paragraph("note", rest.trim_end());
        }
        body += "<h2>Topology and load</h2>\n";
        let most = number(MOST_MOTES as f64);
        body += &paragraph(
            "note",
            &format!("The first run of each algorithm, on networks of up to {most} motes."),
        );
        let networks: String = networks.iter().filter_map(figure).collect();
        body += &format!("<div class=\"gallery\">\n{networks}</div>\n");
        body += &format!("<h2>Assumptions</h2>\n{}", scrolling(&self.assumptions()));
        body += &format!("<h2>Reproduce</h2>\n{}</main>", reproduction(manifest));
        page(&title, &body, include_str!("../../web/report.js"))
    }

    fn caption(&self) -> String {
        match self.summary.sweep.seeds.count() {
            1 => "One run each.".to_owned(),
            runs => format!("Mean of {} runs ± its 95% interval.", number(runs as f64)),
        }
    }

    fn tables(&self) -> impl Iterator<Item = (String, Table)> {
        let means =
            (self.caption(), tables::means(self.summary, self.dimensions, &self.summary.cells));
        let growths = || (GROWTH.to_owned(), self.growths.table(self.dimensions, self.catalogue));
        [means].into_iter().chain((!self.growths.is_empty()).then(growths))
    }

    fn assumptions(&self) -> Table {
        let mut table = Table::new(["algorithm", "what it is", "assumes", "messages in theory"]);
        for algorithm in &self.summary.sweep.algorithms {
            let Theory { description, assumptions, messages } =
                Theory::of(self.catalogue, algorithm);
            table.rows.push(vec![
                algorithm.as_str().into(),
                description.into(),
                assumptions.into(),
                messages.into(),
            ]);
        }
        table
    }
}

const GROWTH: &str = "The multiple of n, n log₂ n or n² that is closest to the mean messages, and their log-log slope.";

/// Whether all runs were ok, and how to repeat the first that were not.
pub(super) fn terminal_verdicts(summary: &Summary, dimensions: &Dimensions) -> String {
    let failures = summary.failures.iter().take(TERMINAL_FAILURES);
    let failures = failures.flat_map(|failure| {
        [
            format!("  {}", describe(summary, dimensions, failure)),
            format!("    {}", failure.command),
        ]
    });
    plain_lines([answer::verdicts(summary)].into_iter().chain(failures))
}

fn plain_lines(lines: impl IntoIterator<Item = String>) -> String {
    lines
        .into_iter()
        .map(|line| line.chars().map(printable).chain(['\n']).collect::<String>())
        .collect()
}

fn describe(summary: &Summary, dimensions: &Dimensions, failure: &Failure) -> String {
    let cell = &summary.cells[failure.cell];
    let (algorithm, point) = (&cell.algorithm, dimensions.describe_point(cell));
    format!("{algorithm} on {point} ({} of {} runs): {}", cell.failed, cell.runs, failure.reason)
}

fn rest(rows: usize, shown: usize, file: &str) -> String {
    if rows > shown {
        format!("... and {} more in {file}\n", number((rows - shown) as f64))
    } else {
        String::new()
    }
}

fn reproduction(manifest: &Manifest) -> String {
    let mut html = match manifest.sweep.command() {
        Some(command) => preformatted(&command),
        None => {
            paragraph("", "Save the sweep below as sweep.toml, and run:")
                + &preformatted("motenet compare sweep.toml")
        }
    };
    html += &paragraph(
        "",
        &format!("These results are from motenet {}, and this sweep:", manifest.release),
    );
    html += &preformatted(&manifest.sweep.to_toml());
    if !manifest.inputs.is_empty() {
        let lines: String =
            manifest.inputs.iter().map(|(file, hash)| format!("{hash}  {file}\n")).collect();
        html += &(paragraph("", "The SHA-256 of its input files:") + &preformatted(&lines));
    }
    html + &paragraph("note", "Each row of runs.csv has the command that repeats its run.")
}

fn paragraph(class: &str, text: &str) -> String {
    if text.is_empty() {
        String::new()
    } else {
        format!("<p class=\"{class}\">{}</p>\n", escape_markup(text))
    }
}

fn preformatted(text: &str) -> String {
    format!("<pre>{}</pre>\n", text.lines().map(escape_markup).collect::<Vec<_>>().join("\n"))
}

fn scrolling(table: &Table) -> String {
    format!("<div class=\"scroll\">\n{}</div>\n", table.html())
}

fn figure((name, bytes): &(String, Vec<u8>)) -> Option<String> {
    let (name, svg) = (escape_markup(name.strip_suffix(".svg")?), String::from_utf8_lossy(bytes));
    Some(format!(
        "<figure>\n{svg}<figcaption class=\"note\">{name}.svg, {name}.png</figcaption>\n</figure>\n"
    ))
}
