//! Sniffs a table's first lines, to find its separator, its titles and its header.

use super::header::{Column, Header};
use super::rows::{Rows, Separator, is_comment};
use super::{mistakes, titles};
use crate::Builder;
use crate::error::{Error, Result, offset_in};
use crate::read::attributes::{Field, METRE};
use crate::read::{opening, values};

/// How many lines are sniffed.
pub(crate) const SNIFFED_LINES: usize = 64;
/// How far down a header may stand, not counting comments and empty rows.
const HEADER_LINES: usize = 24;

/// One of a table's first lines.
pub(crate) struct Line<'a> {
    pub(crate) text: &'a str,
    /// The comment above it, which may be a header.
    comment: Option<&'a str>,
    pub(crate) cells: Vec<String>,
}

impl Line<'_> {
    pub(crate) fn filled(&self) -> Vec<&str> {
        self.cells.iter().map(String::as_str).filter(|cell| !cell.is_empty()).collect()
    }
}

pub(crate) struct Table<'a> {
    pub(crate) text: &'a str,
    pub(crate) separator: Separator,
    pub(crate) lines: Vec<Line<'a>>,
}

impl<'a> Table<'a> {
    /// Sniffs a table that must have some rows.
    pub(crate) fn checked(text: &'a str) -> Result<Self> {
        mistakes::refuse_spreadsheet_errors(text)?;
        let table = Self::sniff(text, 0);
        if table.lines.is_empty() {
            let cause = "the file has only comments and empty rows; expected motes and links";
            return Err(Error::new(cause).on_line(1));
        }
        Ok(table)
    }

    /// Looks at the lines from the byte `start` on.
    pub(crate) fn sniff(text: &'a str, start: usize) -> Self {
        let (mut lines, mut comment) = (Vec::new(), None);
        for line in text[start..].lines() {
            if is_comment(line.trim_start().trim_start_matches('"')) {
                comment = Some(line.trim_start().trim_start_matches(['#', '%', '/']));
            } else if !line.chars().all(|c| c.is_whitespace() || ",;|\"-=".contains(c)) {
                lines.push(Line { text: line, comment: comment.take(), cells: Vec::new() });
                if lines.len() == SNIFFED_LINES {
                    break;
                }
            }
        }
        let separator =
            Separator::of(&lines.iter().map(|line| opening(line.text)).collect::<Vec<_>>());
        lines.iter_mut().for_each(|line| line.cells = separator.split(line.text));
        Self { text, separator, lines }
    }

    pub(crate) fn rows_from(&self, line: usize) -> Rows<'a> {
        let offset = |line: &Line| offset_in(self.text, line.text);
        Rows {
            text: self.text,
            start: self.lines.get(line).map_or(self.text.len(), offset),
            separator: self.separator,
            skipped_columns: 0,
        }
    }

    /// The header, and the first line below it.
    pub(crate) fn header(&self) -> Option<(usize, Header)> {
        let parse = |text: &str| {
            // A header may be separated otherwise than its rows, as `X Y` is above `21.5,23`.
            let text = opening(text);
            Header::of(&self.separator.split(text))
                .or_else(|| Header::of(&Separator::of(&[text]).split(text)))
        };
        for (index, line) in self.lines.iter().enumerate().take(HEADER_LINES) {
            let commented = line.comment.and_then(parse).filter(|header| {
                header.words.len() == line.cells.len()
                    && (header.is_all_known() || self.separator != Separator::Space)
            });
            let own = parse(line.text).filter(|header| self.heads(header, index + 1));
            if let Some(header) = own {
                return Some((index + 1, header));
            }
            if let Some(header) = commented
                .filter(|header| self.heads(header, index) && self.has_only_titles_above(index))
            {
                return Some((index, header));
            }
        }
        None
    }

    /// Cooja's files often name their columns in a comment, and still follow Cooja's rules.
    pub(crate) fn is_cooja_movement(&self, first: usize, header: &Header) -> bool {
        use {Column::*, Field::Axis};
        let is_numbered =
            |line: &Line| line.cells.first().is_some_and(|cell| cell.parse::<u32>().is_ok());
        matches!(
            header.columns[..],
            [
                Id,
                Time(None | Some(1_000_000)),
                Attribute(Axis(0, METRE)),
                Attribute(Axis(1, METRE))
            ]
        ) && self.separator == Separator::Space
            && first == 0
            && self.lines.iter().all(is_numbered)
    }

    /// Tells a header from a title such as `Links from A to B`, and from a link between motes named `x` and `y`.
    fn heads(&self, header: &Header, first: usize) -> bool {
        let below = &self.lines[first..];
        let fits = |line: &Line| line.cells.len() == header.words.len();
        if self.separator == Separator::Space
            && !header.is_all_known()
            && !below.first().is_some_and(fits)
        {
            return false;
        }
        let Some((source, target)) = header.ends() else {
            let has_numbers = |column: usize| {
                let is_number = |cell: &String| values::measure(cell, &["m"]).is_some();
                below.iter().take(3).any(|line| line.cells.get(column).is_some_and(is_number))
            };
            let fits =
                |(column, field)| !matches!(field, Field::Axis(0 | 1, _)) || has_numbers(column);
            return (below.is_empty() && first == 1) || header.fields().all(fits);
        };
        let is_end = |cell: &String| *cell == header.words[source] || *cell == header.words[target];
        let names_a_mote = |line: &Line| {
            line.cells.get(source).is_some_and(is_end) != line.cells.get(target).is_some_and(is_end)
        };
        // `node1 node2` above `node3 node4` is a link.
        let stem = |word: &str| word.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned();
        let is_like_header = |line: &Line| {
            line.cells.get(source).is_some_and(|cell| {
                *cell != header.words[source] && stem(cell) == stem(&header.words[source])
            })
        };
        values::is_any(&header.words[source], &["source", "src", "from"])
            || (!self.lines.iter().any(names_a_mote)
                && !below.iter().any(is_like_header)
                && self.has_only_titles_above(first.saturating_sub(1)))
    }

    /// The data of a table with no header.
    pub(crate) fn bare_rows(&self, positions: bool, builder: &mut Builder) -> Result<Rows<'a>> {
        if self.is_numbered_by_pandas() {
            return Ok(Rows { skipped_columns: 1, ..self.rows_from(1) });
        }
        let first = self.first_data_line(positions);
        self.note_titles(first, builder);
        if positions {
            return Ok(self.rows_from(first));
        }
        self.note_doubtful_title(first, builder);
        let has_counts =
            titles::counts_links(&self.lines[first].filled(), self.rows_from(first + 1))
                .map_err(|error| error.at_part(self.text, self.lines[first].text))?;
        if has_counts {
            builder.note("the first row was read as the numbers of motes and links");
        }
        Ok(self.rows_from(first + usize::from(has_counts)))
    }

    /// pandas numbers the rows, and the columns that have no names, from 0.
    fn is_numbered_by_pandas(&self) -> bool {
        let [top, next, ..] = &self.lines[..] else { return false };
        let [corner, names @ ..] = &top.cells[..] else { return false };
        corner.is_empty()
            && names.len() > 1
            && names.iter().zip(0..).all(|(name, index)| name.parse() == Ok(index))
            && next.filled().len() == top.cells.len()
    }

    fn has_only_titles_above(&self, line: usize) -> bool {
        self.first_data_line(false) >= line
    }

    /// The first line that is like those below it, in a table with no known header.
    fn first_data_line(&self, positions: bool) -> usize {
        let rows: Vec<_> = self.lines.iter().map(Line::filled).collect();
        titles::count(&rows, positions, rows.len() == SNIFFED_LINES)
    }

    /// `Floor 2` above rows of numbers may be a title or a link.
    fn note_doubtful_title(&self, first: usize, builder: &mut Builder) {
        let (row, below) = (self.lines[first].filled(), &self.lines[first + 1..]);
        let is_new_word = |cell: &&str| {
            values::number(cell).is_none() && !below.iter().any(|line| line.filled().contains(cell))
        };
        let numbers_below = below
            .iter()
            .all(|line| line.filled().iter().all(|cell| values::number(cell).is_some()));
        let new_words = row.iter().copied().filter(is_new_word).count();
        if row.len() == 2 && below.len() > 1 && new_words + usize::from(numbers_below) >= 2 {
            let start = shortened(&row);
            builder.note(format!(
                "{start:?} was read as a link; if it is a title or a header, put # before it"
            ));
        }
    }

    pub(crate) fn note_titles(&self, first: usize, builder: &mut Builder) {
        let is_count = |line: &&Line| line.filled().iter().all(|cell| cell.parse::<u32>().is_ok());
        for line in self.lines[..first].iter().filter(|line| !is_count(line)) {
            builder.note(format!("skipped as a title: {:?}", shortened(&line.filled())));
        }
    }
}

fn shortened(cells: &[&str]) -> String {
    crate::read::shortened(&cells.join(" ")).into_owned()
}
