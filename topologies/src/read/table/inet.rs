//! The Inet generator's files: the numbers of motes and links, a row `id x y` for each mote, then `from to weight`.

use super::{Table, key};
use crate::error::{Error, Result};
use crate::read::values;
use crate::{Builder, Direction, LinkProperties};

/// The numbers of motes and links, if they stand above the rows of motes 0, 1, 2 and so on.
pub(crate) fn counts(table: &Table) -> Option<(usize, usize)> {
    let (top, rows) = table.lines.split_first()?;
    let [motes, links] = top.filled()[..] else { return None };
    let (motes, links): (usize, usize) = (motes.parse().ok()?, links.parse().ok()?);
    let is_mote = |(index, line): (usize, &super::Line)| matches!(line.filled()[..], [id, _, _] if id.parse() == Ok(index));
    if motes < 2 || rows.is_empty() || !rows.iter().take(motes).enumerate().all(is_mote) {
        return None;
    }
    // A ring's weighted links start alike, and have no more rows than links.
    (table.rows_from(1).count().ok()? != links).then_some((motes, links))
}

pub(crate) fn read(
    table: &Table,
    (motes, links): (usize, usize),
    builder: &mut Builder,
) -> Result<&'static str> {
    let mut rows = 0;
    table.rows_from(1).each_filled(|cells| {
        rows += 1;
        match *cells {
            [id, x, y] if rows <= motes => {
                let mote = builder.new_mote(&key(id))?;
                builder.position(mote, [values::bounded(x)?, values::bounded(y)?, 0.0])
            }
            [from, to, ref weight @ ..] if rows > motes && weight.len() < 2 => {
                let find = |id| {
                    builder.find(&key(id)).ok_or_else(|| Error::expected("a mote listed above", id))
                };
                let weight = weight.first().map(|cell| values::bounded(cell)).transpose()?;
                let link = LinkProperties::with_weight(weight);
                builder.link(find(from)?, find(to)?, Direction::TwoWay, link)
            }
            _ => Err(Error::expected("Inet's `id x y` or `from to weight`", &cells.join(" "))),
        }
    })?;
    if rows.checked_sub(motes) != Some(links) {
        let cause = format!("expected Inet's {motes} motes and {links} links, found {rows} rows");
        return Err(Error::new(cause).at(table.text, usize::MAX));
    }
    Ok("Inet")
}
