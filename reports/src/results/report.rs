//! `report.html`: the answer first, and then all that it rests on.

use super::analysis::Analysis;
use super::answer::Answer;
use super::cell::Cell;
use super::figures::{Figure, Rank};
use super::folder::{Files, plain_name};
use super::manifest::Manifest;
use super::maps::{self, KINDS, NETWORK};
use super::tables::{self, rest};
use super::wording::{self, Finding, warnings};
use crate::page::{element, figure, preformatted, report, table};
use crate::table::Table;
use crate::text::{counted, escape_markup, joined, listed, number, strings};

/// Longer tables are cut, and point to their file.
const MOST_ROWS: usize = 2000;

pub(super) struct Report<'a> {
    pub(crate) analysis: &'a Analysis<'a>,
    pub(crate) answer: &'a Answer<'a>,
    pub(crate) manifest: &'a Manifest,
    pub(crate) figures: &'a [Figure],
    /// The SVGs of the figures and the maps.
    pub(crate) pictures: &'a Files,
    /// What to type for `motenet`.
    pub(crate) program: &'a str,
}

impl Report<'_> {
    pub(crate) fn html(&self) -> String {
        let algorithms = &self.manifest.sweep.algorithms;
        let title = match algorithms.len() {
            1 => format!("Results of {}", algorithms[0]),
            2..=5 => format!("Comparison of {}", listed(algorithms)),
            count => format!("Comparison of {count} algorithms"),
        };
        let mut sections = vec![
            ("failures", "Failed runs", self.failures()),
            ("charts", "Charts", self.charts()),
            ("tables", "Tables", self.tables()),
            ("maps", "Maps", self.maps()),
            ("definitions", "Definitions", self.definitions()),
            ("reproduce", "Reproduce", self.reproduction()),
        ];
        sections.retain(|section| !section.2.is_empty());

        let mut body = format!("<main>\n{}<nav>\n", element("h1", "", &title));
        for (id, heading, _) in &sections {
            body += &format!("<a href=\"#{id}\">{heading}</a>\n");
        }
        body += &format!("</nav>\n{}{}", self.answer(), self.filter());
        for (id, heading, content) in sections {
            body += &format!("<section id=\"{id}\">\n<h2>{heading}</h2>\n{content}</section>\n");
        }
        report(&title, &(body + "</main>"))
    }

    fn answer(&self) -> String {
        let analysis = self.analysis;
        let mut html = paragraphs("verdict failed", warnings::about_the_network(analysis));
        let lead = self.figures.iter().find(|figure| figure.rank == Rank::Lead);
        let is_beside = lead.is_some_and(|figure| figure.sheet.panels.len() == 1);
        let class = if is_beside { "beside" } else { "" };
        html += &format!("<div id=\"answer\" class=\"{class}\">\n<div class=\"findings\">\n");
        for Finding { subject, choice, sentences, is_detail } in
            wording::findings(analysis, self.answer)
        {
            let items = joined(sentences.iter().map(|it| element("li", "", it)), "");
            html += &if is_detail {
                let summary =
                    choice.map_or(subject.clone(), |choice| format!("{subject}: {choice}"));
                format!("{}<ul>\n{items}</ul>\n</details>\n", folded(&summary))
            } else {
                let heading = element("h2", "", &subject) + &paragraphs("verdict", choice);
                format!("{heading}<ul>\n{items}</ul>\n")
            };
        }
        html += &element("p", "note", &wording::assumed(analysis, self.answer).join(" "));
        let term = |(term, meaning)| format!("<dfn>{term}</dfn>: {}", escape_markup(meaning));
        let terms = joined(wording::terms(analysis).into_iter().map(term), "<br>\n");
        html.extend((!terms.is_empty()).then(|| format!("<p class=\"note\">{terms}</p>\n")));
        let is_ok = analysis.summary.failures.kinds.is_empty();
        let is_troubled = |cell: &Cell| cell.split.0 > 0 || analysis.flaw(cell).is_some();
        let class = match analysis.summary.cells.iter().any(is_troubled) {
            _ if !is_ok => "verdict failed",
            true => "verdict warning",
            false => "note ok",
        };
        html += &element("p", class, &warnings::verdicts(analysis));
        html += &paragraphs("verdict warning", warnings::about_algorithms(analysis));
        let lead = lead.map(|figure| self.figure(figure)).unwrap_or_default();
        format!("{html}</div>\n{lead}</div>\n")
    }

    /// A box to tick for each algorithm, in its colour.
    fn filter(&self) -> String {
        let Some(cells) = self.analysis.summary.points().next().filter(|cells| cells.len() > 1)
        else {
            return String::new();
        };
        let mut html =
            "<fieldset id=\"filter\"><legend>Show in charts and tables</legend>\n".to_owned();
        for cell in cells {
            let (name, (red, green, blue)) =
                (escape_markup(&cell.algorithm), self.analysis.look(cell).color.rgb);
            html += &format!(
                "<label><input type=\"checkbox\" value=\"{name}\" style=\"accent-color: rgb({red} {green} {blue})\" checked> {name}</label>\n"
            );
        }
        html + "</fieldset>\n"
    }

    fn failures(&self) -> String {
        let failures = &self.analysis.summary.failures;
        let mut html = String::new();
        for (index, failure) in failures.kinds.iter().enumerate() {
            if index == 5 {
                html += &folded(&counted((failures.kinds.len() - index) as u64, "more kind"));
            }
            html += &(element("p", "", &warnings::describe(self.analysis, failure))
                + &preformatted(&failure.command));
        }
        html + if failures.kinds.len() > 5 { "</details>\n" } else { "" }
            + &paragraphs("note", failures.rest(usize::MAX))
    }

    fn charts(&self) -> String {
        let ranked = |rank| {
            strings(self.figures.iter().filter(|it| it.rank == rank).map(|it| self.figure(it)))
        };
        let (mut html, details) = (gallery(&ranked(Rank::Main)), ranked(Rank::Detail));
        if !details.is_empty() {
            html += &folded(&counted(details.len() as u64, "more chart"));
            html += &(gallery(&details) + "</details>\n");
        }
        html
    }

    fn figure(&self, Figure { name, sheet, .. }: &Figure) -> String {
        let file = self.pictures.iter().find(|(file, _)| file.strip_suffix(".svg") == Some(name));
        figure(name, sheet, &file.map(|(_, svg)| String::from_utf8_lossy(svg)).unwrap_or_default())
    }

    fn tables(&self) -> String {
        let (analysis, mut html) = (self.analysis, String::new());
        for means in tables::means(analysis, &tables::topics(analysis), MOST_ROWS) {
            html += &titled(&means);
            html +=
                &paragraphs("note", rest(analysis.summary.cells.len(), MOST_ROWS, "summary.csv"));
        }
        html.extend(tables::first_to_die(analysis, MOST_ROWS).map(|it| titled(&it)));
        if let Some(mut growth) = tables::growth(analysis) {
            let rest = rest(growth.rows.len(), MOST_ROWS, "growth.csv");
            growth.rows.truncate(MOST_ROWS);
            html += &(titled(&growth) + &paragraphs("note", rest));
        }
        html
    }

    fn maps(&self) -> String {
        let figure = |file: &str, svg: &[u8], attributes: &str| {
            let (name, svg) =
                (escape_markup(file.strip_suffix(".svg")?), String::from_utf8_lossy(svg));
            Some(format!(
                "<figure data-name=\"{name}\" {attributes}>\n<div class=\"panels\">{svg}</div>\n</figure>\n"
            ))
        };
        let carried = || self.pictures.iter().filter(|(file, _)| super::is_carried(file));
        let drawings = carried().filter(|(file, _)| file.starts_with(NETWORK));
        let mut html =
            joined(drawings.filter_map(|(file, svg)| figure(file, svg, "class=\"drawing\"")), "");
        for kind in &KINDS {
            let map = |(file, svg): &(String, Vec<u8>)| {
                let mut algorithms = self.manifest.sweep.algorithms.iter();
                let name = file.strip_suffix(".svg").filter(|it| it.starts_with(kind.prefix))?;
                let series = algorithms.find(|it| kind.names(it).iter().any(|own| own == name));
                let series = escape_markup(series.map_or("", |it| it));
                figure(file, svg, &format!("class=\"panels-1 heat\" data-series=\"{series}\""))
            };
            let maps = strings(carried().filter_map(map));
            if !maps.is_empty() {
                let note = format!(
                    "The first run of each algorithm, on networks of up to {} motes. The maps of one network share a scale.{}",
                    number(maps::MOST_MOTES as f64),
                    kind.caveat
                );
                let open = if maps.len() > 12 { "" } else { " open" };
                let (heading, note) = (kind.heading, element("p", "note", &note));
                html += &format!(
                    "<details{open}>\n<summary>{heading}</summary>\n{note}{}</details>\n",
                    gallery(&maps)
                );
            }
        }
        html
    }

    fn definitions(&self) -> String {
        let mut algorithms =
            Table::new(&["algorithm", "what it is", "assumes", "guarantees", "messages in theory"]);
        for (name, theory) in self.manifest.sweep.algorithms.iter().zip(&self.analysis.theories) {
            let (assumes, messages) = (theory.assumptions().into(), theory.messages().into());
            algorithms.rows.push(vec![
                name.as_str().into(),
                theory.about.into(),
                assumes,
                theory.claims.map_or("", |claims| claims.guarantee()).into(),
                messages,
            ]);
        }
        let mut html = "<dl>\n".to_owned();
        for metric in self.analysis.metrics_where(&|metric| metric.topic().is_some()) {
            html += &(element("dt", "", &metric.heading()) + &element("dd", "", metric.definition));
        }
        let caption =
            "What each algorithm assumes. n counts motes and E links, and D is the diameter.";
        let (title, caption) = ("Algorithms".into(), caption.into());
        let algorithms = Table { title, caption, names: 1, ..algorithms.without_empty_columns() };
        html + "</dl>\n" + &titled(&algorithms)
    }

    fn reproduction(&self) -> String {
        let Manifest { sweep, release, inputs, .. } = self.manifest;
        let mut html = match sweep.command(self.program) {
            Some(command) => preformatted(&command),
            None => {
                element("p", "", "Save the sweep below as sweep.toml, and run:")
                    + &preformatted(&format!("{} compare sweep.toml", self.program))
            }
        };
        let source = format!("These results are from motenet {release}, and this sweep:");
        html += &element("p", "", &source);
        html += &preformatted(&sweep.to_toml());
        if !inputs.is_empty() {
            let lines = joined(inputs.iter().map(|(file, hash)| format!("{hash}  {file}\n")), "");
            html += &(element("p", "", "The SHA-256 of its input files:") + &preformatted(&lines));
        }
        html + &element("p", "note", "Each row of runs.csv has the command that repeats its run.")
    }
}

fn paragraphs(class: &str, texts: impl IntoIterator<Item = String>) -> String {
    joined(texts.into_iter().map(|text| element("p", class, &text)), "")
}

/// A table that is saved under its title.
fn titled(content: &Table) -> String {
    table(content, &plain_name(&content.title.to_lowercase().replace(',', "")))
}

/// The start of a part that opens on a click.
fn folded(summary: &str) -> String {
    format!("<details>\n{}", element("summary", "", summary))
}

fn gallery(figures: &[String]) -> String {
    if figures.is_empty() {
        String::new()
    } else {
        format!("<div class=\"gallery\">\n{}</div>\n", figures.concat())
    }
}
