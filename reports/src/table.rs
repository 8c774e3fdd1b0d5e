//! A table for people, written for a terminal, as Markdown, as LaTeX or as HTML. Users' text stays text in each.

use std::borrow::Cow;

use crate::text::{escape_markup, joined, number, printable, strings};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Cell {
    /// It sorts last.
    Empty,
    Text(String),
    /// It is aligned right, and sorted by `value`.
    Number {
        value: f64,
        text: String,
    },
    /// A number whose text also has its interval or the like. A page saves each of `parts` in a column of its own.
    Estimate {
        value: f64,
        text: String,
        parts: Vec<(&'static str, f64)>,
    },
}

impl Cell {
    fn text(&self) -> &str {
        match self {
            Self::Empty => "",
            Self::Text(text) | Self::Number { text, .. } | Self::Estimate { text, .. } => text,
        }
    }
}

impl From<f64> for Cell {
    fn from(value: f64) -> Self {
        Self::Number { value, text: number(value) }
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        if text.is_empty() { Self::Empty } else { Self::Text(text) }
    }
}

/// Rows under a header.
#[derive(Clone, Debug, Default)]
pub(crate) struct Table {
    /// What tells it from the other tables of a page. It may be empty.
    pub(crate) title: String,
    pub(crate) caption: String,
    /// How many columns at its left name a row.
    pub(crate) names: usize,
    pub(crate) header: Vec<String>,
    /// Each as long as the header.
    pub(crate) rows: Vec<Vec<Cell>>,
}

impl Table {
    pub(crate) fn new(header: &[&str]) -> Self {
        Self { header: strings(header), ..Self::default() }
    }

    pub(crate) fn without_empty_columns(mut self) -> Self {
        for column in (0..self.header.len()).rev() {
            if self.rows.iter().all(|row| row[column] == Cell::Empty) {
                self.header.remove(column);
                self.rows.iter_mut().for_each(|row| drop(row.remove(column)));
            }
        }
        self
    }

    /// Its title and its caption, in one line.
    pub(crate) fn description(&self) -> String {
        match self.title.as_str() {
            "" => self.caption.clone(),
            title => format!("{title}. {}", self.caption),
        }
    }

    /// Aligned for a terminal.
    pub(crate) fn plain(&self) -> String {
        joined(
            self.aligned(printable).iter().map(|line| format!("{}\n", line.join("  ").trim_end())),
            "",
        )
    }

    /// As GitHub's Markdown.
    pub(crate) fn markdown(&self) -> String {
        let mut lines = self.aligned(escape_markdown);
        let rule = |(name, numeric): (&String, bool)| {
            "-".repeat(name.chars().count().max(3) - 1) + if numeric { ":" } else { "-" }
        };
        lines.insert(1, strings(lines[0].iter().zip(self.numeric()).map(rule)));
        joined(lines.iter().map(|line| format!("| {} |\n", line.join(" | "))), "")
    }

    /// A `tabular` that needs no package.
    pub(crate) fn latex(&self) -> String {
        let columns = joined(self.numeric().map(|numeric| if numeric { "r" } else { "l" }), "");
        let mut lines =
            strings(self.aligned(escape_latex).iter().map(|line| line.join(" & ") + " \\\\\n"));
        lines.insert(1, "\\hline\n".to_owned());
        format!(
            "\\begin{{tabular}}{{{columns}}}\n\\hline\n{}\\hline\n\\end{{tabular}}\n",
            lines.concat()
        )
    }

    /// A `<table>` whose numbers carry their values, for sorting and saving.
    pub(crate) fn html(&self) -> String {
        let heading = |(name, numeric): (&String, bool)| {
            let class = if numeric { " class=\"number\"" } else { "" };
            format!("<th{class}>{}</th>", escape_markup(name))
        };
        let amount = |value: &f64, text: &str, parts: &[(&str, f64)]| {
            let parts = joined(parts.iter().map(|(name, it)| format!(" data-{name}=\"{it}\"")), "");
            format!(
                "<td class=\"number\" data-value=\"{value}\"{parts}>{}</td>",
                escape_markup(text)
            )
        };
        let cell = |cell: &Cell| match cell {
            Cell::Number { value, text } => amount(value, text, &[]),
            Cell::Estimate { value, text, parts } => amount(value, text, parts),
            other => format!("<td>{}</td>", escape_markup(other.text())),
        };
        let header = joined(self.header.iter().zip(self.numeric()).map(heading), "");
        let row = |row: &Vec<Cell>| format!("<tr>{}</tr>\n", joined(row.iter().map(cell), ""));
        let rows = joined(self.rows.iter().map(row), "");
        format!("<table>\n<thead><tr>{header}</tr></thead>\n<tbody>\n{rows}</tbody>\n</table>\n")
    }

    fn numeric(&self) -> impl Iterator<Item = bool> {
        (0..self.header.len()).map(|column| {
            self.rows
                .iter()
                .any(|row| matches!(row[column], Cell::Number { .. } | Cell::Estimate { .. }))
        })
    }

    /// The header and the rows, escaped and padded to their columns' widths.
    fn aligned(&self, escape: fn(&str) -> String) -> Vec<Vec<String>> {
        let mut lines = vec![strings(self.header.iter().map(|name| escape(name)))];
        for row in &self.rows {
            lines.push(strings(row.iter().map(|cell| escape(cell.text()))));
        }
        for (column, numeric) in self.numeric().enumerate() {
            let width =
                lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0).min(120);
            for text in lines.iter_mut().map(|line| &mut line[column]) {
                *text = if numeric { format!("{text:>width$}") } else { format!("{text:width$}") };
            }
        }
        lines
    }
}

pub(crate) fn escape_markdown(text: &str) -> String {
    let mut escaped = String::new();
    for character in printable(text).chars() {
        if "\\`*_[]<>|&~$".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

fn escape_latex(text: &str) -> String {
    let escape = |character| match character {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{character}"),
        // After the end of a row these would be read as its options.
        '[' | '*' => format!("{{{character}}}"),
        '\\' => "\\textbackslash{}".to_owned(),
        '~' => "\\textasciitilde{}".to_owned(),
        '^' => "\\textasciicircum{}".to_owned(),
        '<' | '>' | '|' => format!("${character}$"),
        '±' => "$\\pm$".to_owned(),
        '–' => "--".to_owned(),
        '²' => "$^2$".to_owned(),
        '₂' => "$_2$".to_owned(),
        '·' => "$\\cdot$".to_owned(),
        char::REPLACEMENT_CHARACTER => "?".to_owned(),
        other => other.to_string(),
    };
    printable(text).chars().map(escape).collect()
}

/// `text` as a CSV field on one line that no spreadsheet takes for a formula. Numbers stay numbers.
pub fn spreadsheet_text(text: &str) -> Cow<'_, str> {
    let mut field = Cow::Borrowed(text);
    if text.contains(char::is_control) {
        field = printable(text).into();
    }
    if is_formula(&field) {
        field.to_mut().insert(0, '\'');
    }
    field
}

/// A row as a line of a CSV file.
pub(crate) fn csv_line(row: &[String]) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer
        .write_record(strings(row.iter().map(|field| spreadsheet_text(field))))
        .expect("memory takes any row");
    writer.into_inner().expect("memory takes any row")
}

/// The header and the rows of a CSV file.
pub(crate) fn read_csv(text: &[u8]) -> csv::Result<(Vec<String>, Vec<Vec<String>>)> {
    let (mut reader, mut rows) = (csv::Reader::from_reader(text), Vec::new());
    let header = strings(reader.headers()?);
    for row in reader.records() {
        rows.push(strings(&row?));
    }
    Ok((header, rows))
}

/// The text of a field that [`spreadsheet_text`] wrote.
pub(crate) fn text_of_field(field: &str) -> &str {
    field.strip_prefix('\'').filter(|text| is_formula(text)).unwrap_or(field)
}

fn is_formula(text: &str) -> bool {
    text.trim_start().starts_with(['=', '+', '-', '@']) && !text.parse().is_ok_and(f64::is_finite)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table() -> Table {
        let mut table = Table::new(&["name", "unused", "mean"]);
        table.rows.push(vec!["[a|b]_<i>".into(), Cell::Empty, 1234.0.into()]);
        table.rows.push(vec!["50%\n".into(), Cell::Empty, 0.5.into()]);
        table.without_empty_columns()
    }

    #[test]
    fn each_format_keeps_names_as_text() {
        assert_eq!(table().plain(), "name        mean\n[a|b]_<i>  1,234\n50%          0.5\n");
        assert_eq!(table().markdown().lines().nth(1), Some("| --------------- | ----: |"));
        assert_eq!(table().markdown().lines().nth(2), Some(r"| \[a\|b\]\_\<i\> | 1,234 |"));
        assert!(table().latex().starts_with("\\begin{tabular}{lr}"));
        assert!(
            table().latex().contains(r"{[}a$|$b]\_$<$i$>$ & 1,234 \\")
                && table().latex().contains(r"50\%")
        );
        assert!(
            table()
                .html()
                .contains("<td>[a|b]_&lt;i&gt;</td><td class=\"number\" data-value=\"1234\">1,234")
        );
    }

    #[test]
    fn a_name_never_becomes_a_formula() {
        let cases = [
            ("=1+1", "'=1+1"),
            ("\t@x", "' @x"),
            ("-2+3", "'-2+3"),
            ("-98", "-98"),
            ("a\nb", "a b"),
        ];
        for (text, field) in cases {
            assert_eq!(spreadsheet_text(text), field);
        }
    }
}
