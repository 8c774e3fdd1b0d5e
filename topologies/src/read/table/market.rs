//! Matrix Market's coordinate form: a banner, the size, and then a row for each entry of a sparse matrix.

use super::rows::Rows;
use crate::error::{Error, Result};
use crate::limits::MAX_MOTES;
use crate::read::values;
use crate::{Builder, Direction, LinkProperties};

/// The direction of the links, if the text opens with the banner.
pub(crate) fn direction(text: &str) -> Option<Direction> {
    let banner =
        text.trim_start_matches('%').strip_prefix("MatrixMarket")?.lines().next()?.to_lowercase();
    banner.contains("coordinate").then(|| Direction::one_way_if(banner.contains("general")))
}

pub(crate) fn read(
    rows: Rows,
    direction: Direction,
    builder: &mut Builder,
) -> Result<&'static str> {
    rows.each_filled(|cells| match *cells {
        _ if builder.mote_count() == 0 => {
            let side = cells[0].parse().ok().filter(|side| (1..=MAX_MOTES).contains(side));
            let Some(side) = side.filter(|_| cells.len() == 3 && cells[0] == cells[1]) else {
                let what = format!("the size of a square matrix of up to {MAX_MOTES} rows");
                return Err(Error::expected(&what, &cells.join(" ")));
            };
            builder.numbered_motes(1, side)
        }
        [from, to, ref value @ ..] => {
            let find = |id| builder.listed_mote(id, "an index within the matrix");
            let (from, to) = (find(from)?, find(to)?);
            match value.first().map(|cell| values::bounded(cell)).transpose()? {
                Some(0.0) => Ok(()),
                weight => builder.link(from, to, direction, LinkProperties::with_weight(weight)),
            }
        }
        _ => Err(Error::expected("a row and a column", cells[0])),
    })?;
    Ok("Matrix Market")
}
