//! A finished sweep as text: the terminal's summary, and the tables in Markdown and LaTeX.

use super::analysis::Analysis;
use super::answer::Answer;
use super::tables::{self, rest};
use super::wording::{self, warnings};
use crate::sweep::Topic;
use crate::table::{Table, escape_markdown};
use crate::text::{joined, printable, strings};

const MOST_ROWS: usize = 40;
const MOST_FAILURES: usize = 3;
/// Of a sweep with several points, the terminal has a table for each of this many metrics.
const MOST_TABLES: usize = 3;

/// It begins with what would make the figures misleading, and ends with the answer.
pub(super) fn terminal(analysis: &Analysis, answer: &Answer) -> String {
    let table = |mut table: Table, rows, file| {
        table.rows.truncate(MOST_ROWS);
        printable(&table.description())
            + "\n\n"
            + &table.plain()
            + &lines(rest(rows, MOST_ROWS, file))
    };
    let mut blocks = vec![lines(warnings::about_the_network(analysis))];
    let points = analysis.summary.points().len();
    if points == 1 || analysis.theories.len() == 1 {
        let mut topics = tables::topics(analysis);
        topics.retain(|&topic| topic != Topic::Detail);
        let rows = analysis.summary.cells.len();
        for means in tables::means(analysis, &topics, MOST_ROWS) {
            blocks.push(table(means, rows, "summary.csv"));
        }
    } else {
        for metric in terminal_metrics(analysis).iter().take(MOST_TABLES) {
            let means = tables::side_by_side(analysis, metric, MOST_ROWS);
            blocks.push(table(means, points, "summary.csv"));
        }
    }
    if let Some(growth) = tables::growth(analysis) {
        let rows = growth.rows.len();
        blocks.push(table(growth, rows, "growth.csv"));
    }
    let terms = wording::terms(analysis).into_iter().map(|(term, it)| format!("{term}: {it}"));
    let notes =
        [wording::assumed(analysis, answer), terms.collect(), warnings::about_algorithms(analysis)]
            .concat();
    blocks.push(lines(notes) + &verdicts(analysis));
    for finding in wording::findings(analysis, answer) {
        let sentences = finding.choice.iter().chain(&finding.sentences);
        let sentences = lines(sentences.map(|sentence| format!("  {sentence}")));
        let end = if sentences.is_empty() { ".\n" } else { ":\n" };
        blocks.push(printable(&finding.subject) + end + &sentences);
    }
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n")
}

fn terminal_metrics<'a>(analysis: &Analysis<'a>) -> Vec<&'a crate::sweep::Metric> {
    let (summary, dimensions) = (analysis.summary, &analysis.dimensions);
    if !analysis.has_elections() {
        return analysis.main_metrics();
    }
    // Loss and the medium leave messages as they are, and show in the frames.
    let only_ids = dimensions.swept().into_iter().all(|setting| dimensions.name(setting) == "ids");
    let cells = analysis.cells();
    let keeping = analysis.cost_of_keeping(&cells);
    let metrics = [
        analysis.leadership(),
        summary.metric("lifetime"),
        summary.metric("recovery_time"),
        keeping,
        summary.cost("messages"),
        summary.cost("frames").filter(|_| !only_ids && keeping.is_none()),
        summary.metric("energy"),
    ];
    metrics.into_iter().flatten().filter_map(|it| analysis.comparable(it, &cells)).collect()
}

/// Whether all runs were ok, and how to repeat the first that were not.
pub(super) fn verdicts(analysis: &Analysis) -> String {
    let failures = &analysis.summary.failures;
    let mut text = vec![warnings::verdicts(analysis)];
    for failure in failures.kinds.iter().take(MOST_FAILURES) {
        text.push(format!("  {}", warnings::describe(analysis, failure)));
        text.push(format!("    {}", failure.command));
    }
    text.extend(failures.rest(MOST_FAILURES).map(|rest| format!("  {rest}")));
    lines(text)
}

/// `summary.md` and `summary.tex`.
pub(super) fn documents(analysis: &Analysis, answer: &Answer) -> [String; 2] {
    let mut notes = warnings::about_the_network(analysis);
    notes.extend(wording::assumed(analysis, answer));
    let comments = lines(notes.iter().map(|note| format!("% {note}")));
    let notes = notes.iter().map(|note| escape_markdown(note) + "\n");
    let (mut markdown, mut latex) = (strings(notes), vec![comments]);
    let means = tables::means(analysis, &tables::topics(analysis), usize::MAX);
    let others = [tables::first_to_die(analysis, usize::MAX), tables::growth(analysis)];
    for table in means.iter().chain(others.iter().flatten()) {
        markdown.push(format!("{}\n\n{}", escape_markdown(&table.description()), table.markdown()));
        latex.push(format!("% {}\n{}", printable(&table.description()), table.latex()));
    }
    [markdown.join("\n"), latex.join("\n")]
}

pub(super) fn lines(lines: impl IntoIterator<Item = String>) -> String {
    joined(lines.into_iter().map(|line| printable(&line) + "\n"), "")
}
