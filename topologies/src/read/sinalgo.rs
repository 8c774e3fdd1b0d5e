//! Sinalgo's position files: any text, a marker line, then `x, y, z` for each mote.

use super::{each_line, values};
use crate::error::{Error, Result};
use crate::load::require_range;
use crate::{Builder, LoadOptions};

/// The marker goes on with "posiitons", which some forks have corrected.
const MARKER: &str = "#####----- start of node pos";
/// The settings above the marker take a few kilobytes.
const SEARCHED_BYTES: usize = 1 << 16;

/// The text from the marker on, if there is one.
pub(crate) fn rows(text: &str) -> Option<&str> {
    text[..text.floor_char_boundary(SEARCHED_BYTES)].find(MARKER).map(|start| &text[start..])
}

pub(crate) fn read(
    text: &str,
    rows: &str,
    options: &LoadOptions,
    builder: &mut Builder,
) -> Result<&'static str> {
    require_range(options).map_err(|error| error.at_part(text, rows))?;
    builder.y_points_down();
    each_line(text, rows, &mut |line| {
        let position = values::point(line).ok_or_else(|| Error::expected("x, y, z", line))?;
        let mote = builder.unnamed_mote()?;
        builder.position(mote, position)
    })?;
    Ok("Sinalgo positions")
}
