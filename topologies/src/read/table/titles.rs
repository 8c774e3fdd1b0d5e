//! Tells the titles and counts above a table with no header from its first rows.

use super::rows::{Rows, filled};
use crate::error::{Error, Result};
use crate::read::values;

/// How many of `rows` stand above the data. `rows` is not empty, and `continues` says that the table has more.
pub(crate) fn count(rows: &[Vec<&str>], positions: bool, continues: bool) -> usize {
    let typical = &rows[rows.len() / 2..];
    let shape =
        Shape { typical, width: typical.iter().map(Vec::len).max().unwrap_or(0), positions };
    let is_above = |&index: &usize| {
        let (row, below) = (&rows[index][..], &rows[index + 1..]);
        (index == 0 && shape.is_counts(row, below.len(), continues)) || shape.is_title(row, below)
    };
    (0..rows.len() - 1).take_while(is_above).count()
}

/// Whether `row` is the numbers of motes and of links, above rows of two. Fails if it could as well be a link.
pub(crate) fn counts_links(row: &[&str], below: Rows) -> Result<bool> {
    /// In a list this short, a first link often looks like counts by chance.
    const SHORT: u64 = 3;
    let [motes, links] = *row else { return Ok(false) };
    let (Ok(motes), Ok(links)) = (motes.parse::<u64>(), links.parse::<u64>()) else {
        return Ok(false);
    };
    let (mut rows, mut least, mut most) = (0, u64::MAX, 0);
    below.each_while(&mut |cells| {
        for cell in filled(cells).iter().take(2) {
            let id = cell.parse().unwrap_or(u64::MAX);
            (least, most) = (least.min(id), most.max(id));
        }
        rows += 1;
        Ok(most <= motes && rows <= links)
    })?;
    // The ids run from 0 or from 1.
    let fits = rows == links && rows > SHORT && least <= 1 && most - least < motes;
    if fits && links <= most && links != motes {
        return Err(Error::ambiguous(
            &format!("`{motes} {links}` could be a link, or the numbers of motes and links"),
            "put # before counts, or the header `source target` above a link",
        ));
    }
    Ok(fits)
}

/// What the table's rows look like, going by the later half of those sniffed.
struct Shape<'a> {
    typical: &'a [Vec<&'a str>],
    width: usize,
    positions: bool,
}

impl Shape<'_> {
    fn is_numeric(&self, column: usize) -> bool {
        self.typical.iter().all(|row| row.get(column).is_some_and(|cell| is_number(cell)))
    }

    /// Whether a row is the numbers of motes and of links, above rows of three.
    fn is_counts(&self, row: &[&str], rows_below: usize, continues: bool) -> bool {
        let [motes, links] = *row else { return false };
        let (Ok(motes), Ok(links)) = (motes.parse(), links.parse()) else { return false };
        self.is_numeric(2) && (continues || [motes, links].contains(&rows_below))
    }

    fn is_title(&self, row: &[&str], below: &[Vec<&str>]) -> bool {
        let [first, second, ..] = *row else { return self.width > 1 };
        let recurs = |cell: &str| below.iter().any(|later| later.contains(&cell));
        // A row that is mostly like data is data, so that a mistake in it is refused and not skipped.
        let is_mostly_data = row.len() == self.width
            && (row.iter().filter(|cell| is_number(cell)).count() >= 2
                || (!is_number(second) && recurs(second)));
        if is_mostly_data
            || (is_number(first) && is_number(second))
            || row.iter().any(|cell| cell.starts_with('{'))
        {
            return false;
        }
        let mut value_columns = if self.positions { 1 } else { 2 }..row.len();
        let words_over_values = value_columns.any(|column| {
            !is_number(row[column]) && (column >= self.width || self.is_numeric(column))
        });
        let words_over_ids = self.is_numeric(0)
            && self.is_numeric(1)
            && ![first, second].iter().any(|cell| is_number(cell) || recurs(cell));
        words_over_values
            || words_over_ids
            || (row.len() != self.width && self.is_numeric(0) && !recurs(first))
    }
}

fn is_number(cell: &str) -> bool {
    values::measure(cell, &["dB", "dBm", "m"]).is_some()
}
