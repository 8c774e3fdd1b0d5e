//! Splits a text table into rows of cells, whatever separates them.

use std::borrow::Cow;

use crate::error::{Error, Result};
use crate::read::{values, words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Separator {
    /// Any run of spaces and tabs.
    Space,
    Character(u8),
}

pub(crate) fn is_comment(line: &str) -> bool {
    matches!(line.as_bytes(), [b'#' | b'%', ..] | [b'/', b'/', ..] | [b'`', b'`', b'`', ..])
}

impl Separator {
    /// The separator that most of `lines` use. Later lines count for more, since titles come first.
    pub(crate) fn of(lines: &[&str]) -> Self {
        let is_common = |&byte: &u8| {
            let votes = |index: usize| if separates(byte, lines[index]) { index + 1 } else { 0 };
            (0..lines.len()).map(votes).sum::<usize>() * 4 > lines.len() * (lines.len() + 1)
        };
        let found = b"\t;,|".iter().copied().find(is_common);
        found.map_or(Self::Space, Self::Character)
    }

    /// The cells of one line.
    pub(crate) fn split(self, line: &str) -> Vec<String> {
        let mut row = Vec::new();
        // A line that cannot be split has no cells here, and is refused if it turns out to be data.
        let _ = Rows { text: line, start: 0, separator: self, skipped_columns: 0 }.each(|cells| {
            row = cells.iter().map(|&cell| cell.to_owned()).collect();
            Ok(())
        });
        row
    }
}

fn separates(separator: u8, line: &str) -> bool {
    let line = without_groups(line);
    let line = line.trim_end();
    let Some((_, after)) = line.split_once(separator as char) else { return false };
    let has_spaces = line.contains(char::is_whitespace);
    match separator {
        // Tabs that only follow another separator are space.
        b'\t' => !line.contains(",\t") && !line.contains(";\t"),
        // `1 2;` ends in a mark, and `1 2,5` has a decimal comma.
        _ if after.is_empty() => !has_spaces,
        b',' if has_commas_in_names(line) => false,
        b',' if has_spaces => {
            line.split_whitespace().any(|word| word.contains(',') && values::number(word).is_none())
        }
        _ => true,
    }
}

/// Whether spaces separate two names and a number, as in Rocketfuel's `Perth,+Australia1 Tokyo2 7`.
fn has_commas_in_names(line: &str) -> bool {
    let [from, to, value] = words(line, |_| false)[..] else { return false };
    let has_comma = |name: &str| name.trim_matches(',').contains(',');
    let is_place = |name: &str| {
        name.split(",+").nth(1).is_some_and(|rest| rest.starts_with(char::is_alphabetic))
    };
    value.parse::<f64>().is_ok()
        && (is_place(from)
            || is_place(to)
            || (has_comma(from) && has_comma(to) && !to.starts_with(|c: char| c.is_ascii_digit())))
}

/// The line with `_` for whatever is quoted or bracketed, and without a comment at its end.
fn without_groups(line: &str) -> String {
    let line = line.split(" # ").next().unwrap_or_default();
    let (mut outside, mut rest) = (String::new(), line);
    while let Some(start) = rest.find(['"', '(', '{']) {
        let end = start + group_length(&rest.as_bytes()[start..]);
        let Some(after) = rest.get(end + 1..) else { return line.to_owned() };
        outside = outside + &rest[..start] + "_";
        rest = after;
    }
    outside + rest
}

fn closer_of(opener: u8) -> u8 {
    match opener {
        b'(' => b')',
        b'{' => b'}',
        _ => opener,
    }
}

/// The rows of `text` from a byte offset on.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a> {
    pub(crate) text: &'a str,
    pub(crate) start: usize,
    pub(crate) separator: Separator,
    /// How many columns at the left are not data.
    pub(crate) skipped_columns: usize,
}

impl Rows<'_> {
    /// Visits the trimmed cells of each row that is not empty or a comment. An error gets the row's line.
    pub(crate) fn each(self, mut visit: impl FnMut(&[&str]) -> Result<()>) -> Result<()> {
        self.each_while(&mut |cells| visit(cells).map(|()| true))
    }

    /// As [`Self::each`], without the empty cells, which in a table with no header are only padding.
    pub(crate) fn each_filled(self, mut visit: impl FnMut(&[&str]) -> Result<()>) -> Result<()> {
        self.each_while(&mut |cells| visit(&filled(cells)).map(|()| true))
    }

    pub(crate) fn count(self) -> Result<usize> {
        let mut count = 0;
        self.each(|_| {
            count += 1;
            Ok(())
        })
        .map(|()| count)
    }

    /// As [`Self::each`], for as long as `visit` returns true. It is not generic, so the splitting is compiled once.
    pub(crate) fn each_while(self, visit: &mut dyn FnMut(&[&str]) -> Result<bool>) -> Result<()> {
        let mut visit_row = |cells: &[&str]| {
            let data = cells.get(self.skipped_columns..).unwrap_or_default();
            let is_data = data.iter().any(|cell| !cell.is_empty()) && !is_comment(cells[0]);
            if is_data { visit(data) } else { Ok(true) }
        };
        match self.separator {
            Separator::Space => self.spaced(&mut visit_row),
            Separator::Character(delimiter) => self.delimited(delimiter, &mut visit_row),
        }
    }

    fn spaced(self, visit: &mut impl FnMut(&[&str]) -> Result<bool>) -> Result<()> {
        let (mut rest, mut cells) = (&self.text[self.start..], Vec::new());
        while !rest.is_empty() {
            let line = rest;
            rest = split_spaced(line, &mut cells);
            if !visit(&cells).map_err(|error| error.at_part(self.text, line))? {
                break;
            }
        }
        Ok(())
    }

    fn delimited(
        self,
        delimiter: u8,
        visit: &mut impl FnMut(&[&str]) -> Result<bool>,
    ) -> Result<()> {
        let body = &self.text[self.start..];
        let mut settings = csv::ReaderBuilder::new();
        settings.has_headers(false).flexible(true).delimiter(delimiter).comment(Some(b'#'));
        let mut reader = settings.from_reader(body.as_bytes());
        let (mut record, mut spare) = (csv::StringRecord::new(), Vec::new());
        let mut start = 0;
        while reader.read_record(&mut record).map_err(|error| Error::new(error.to_string()))? {
            let end = reader.position().byte() as usize;
            let written = body.get(start..end).unwrap_or_default();
            let blame =
                |error: Error| error.at_part(self.text, crate::read::dot::skip_comments(written));
            if end == body.len()
                && record.as_slice().contains('\n')
                && written.matches('"').count() % 2 == 1
            {
                return Err(blame(Error::new("expected a closing quote")));
            }
            let mut cells = reuse(spare);
            cells.extend(record.iter().map(trim_cell));
            if delimiter == b'\t' && record.as_slice().contains(' ') && has_spaces_for_tabs(&cells)
            {
                cells = cells
                    .into_iter()
                    .flat_map(str::split_whitespace)
                    .take_while(|cell| !cell.starts_with('#'))
                    .collect();
            } else if record.as_slice().contains('#') {
                strip_comment(&mut cells, written);
            }
            if !visit(&cells).map_err(blame)? {
                break;
            }
            (spare, start) = (reuse(cells), end);
        }
        Ok(())
    }
}

/// The cells that are not empty.
#[inline]
pub(crate) fn filled<'c, 'a>(cells: &'c [&'a str]) -> Cow<'c, [&'a str]> {
    match cells.contains(&"") {
        true => cells.iter().copied().filter(|cell| !cell.is_empty()).collect(),
        false => cells.into(),
    }
}

/// Whether a row among tab-separated ones was typed with spaces, as `1 2` or `gain 1` in one cell shows.
fn has_spaces_for_tabs(cells: &[&str]) -> bool {
    let is_value = |word: &str| values::number(word).is_some() || matches!(word, "gain" | "noise");
    cells.len() == 1
        || cells.iter().any(|cell| cell.contains(' ') && cell.split_whitespace().all(is_value))
}

/// Empties a vector and keeps its allocation for cells that borrow from another record.
fn reuse<'a>(mut cells: Vec<&str>) -> Vec<&'a str> {
    cells.clear();
    cells.into_iter().map(|_| "").collect()
}

/// The CSV reader leaves the quotes on a cell that follows a space, as in `a, "b"`.
fn trim_cell(cell: &str) -> &str {
    let trimmed = cell.trim();
    let quoted = cell.starts_with(' ').then(|| trimmed.strip_prefix('"')?.strip_suffix('"'));
    quoted.flatten().unwrap_or(trimmed)
}

/// Cuts a row at `# ` after a space. `Mote #3` is a name, and so is anything in a row with quotes.
fn strip_comment(cells: &mut Vec<&str>, written: &str) {
    if let Some(index) =
        cells.iter().position(|cell| cell.contains(" # ") || cell.starts_with("# "))
        && !written.contains('"')
    {
        cells.truncate(index + 1);
        cells[index] = cells[index].split("# ").next().unwrap_or_default().trim_end();
    }
}

/// Splits the first line of `text` and returns the rest. `"New York"`, `(0, 1)` and `{'weight': 2}` are one cell each.
#[inline]
fn split_spaced<'a>(text: &'a str, cells: &mut Vec<&'a str>) -> &'a str {
    cells.clear();
    let bytes = text.as_bytes();
    let run = |from: usize, keep: &dyn Fn(u8) -> bool| {
        from + bytes[from..].iter().take_while(|&&byte| keep(byte)).count()
    };
    let (mut at, mut groups_close) = (0, true);
    while let Some(&first) = bytes.get(at) {
        let start = at;
        match first {
            b'\n' => return &text[at + 1..],
            b' ' | b'\t' | b'\r' | 0x0c => at += 1,
            b'#' => at = run(at, &|byte| byte != b'\n'),
            b'{' => {
                at = run(at, &|byte| byte != b'\n');
                cells.push(text[start..at].trim_end());
            }
            b'"' | b'(' if groups_close => {
                let end = at + group_length(&bytes[at..]);
                groups_close = bytes.get(end) == Some(&closer_of(first));
                if groups_close && first == b'"' {
                    at = end + 1;
                    cells.push(&text[start + 1..end]);
                } else if groups_close {
                    at = run(end, &|byte| !byte.is_ascii_whitespace());
                    cells.push(text[start..at].trim_end_matches([';', ',']));
                }
            }
            _ => {
                at = run(at + 1 - usize::from(!first.is_ascii()), &|byte| {
                    !byte.is_ascii_whitespace()
                });
                let word = &text[start..at];
                if word.is_ascii() && !word.ends_with([';', ',']) {
                    cells.push(word);
                } else {
                    // Text pasted from a page may have spaces beyond ASCII.
                    cells.extend(word.trim_end_matches([';', ',']).split_whitespace());
                }
            }
        }
    }
    ""
}

/// The bytes before the mark that closes the quote or bracket at the start, or else before the end of the line.
fn group_length(bytes: &[u8]) -> usize {
    let (opener, closer, mut open) = (bytes[0], closer_of(bytes[0]), 1);
    let is_inside = |&&byte: &&u8| {
        open += if byte == closer { -1 } else { i64::from(byte == opener) };
        open > 0 && byte != b'\n'
    };
    1 + bytes[1..].iter().take_while(is_inside).count()
}
