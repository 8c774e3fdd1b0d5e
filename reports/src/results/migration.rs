//! Results of format 1. Another program made them, so their rows are kept only if this one repeats them.

use std::path::Path;

use super::manifest::Manifest;
use super::rows::{Rows, raw_fields};
use crate::Result;
use crate::sweep::Scheduler;

/// Whether the first saved run of every cell has the same trace when it is made again.
pub(super) fn runs_repeat(folder: &Path, old: &Manifest, scheduler: &Scheduler) -> Result<bool> {
    let (mut rows, grid) = (Rows::open(folder)?, old.sweep.grid());
    let Some(column) = rows.columns.iter().position(|name| name == "trace_hash") else {
        return Ok(false);
    };
    let mut checked_points = vec![None; old.sweep.algorithms.len()];
    for run in grid.runs_of(old.shard) {
        let (place, Some(row)) = (grid.place(run), rows.next(Some(run))?) else { break };
        if checked_points[place.algorithm].replace(place.point) != Some(place.point) {
            let setup = scheduler.setup(place.point, place.algorithm)?;
            let scenario = setup.under(old.sweep.seeds.nth(place.seed));
            let hash =
                scheduler.run_once(place.algorithm, &scenario).map(|outcome| outcome.trace_hash);
            if raw_fields(row).nth(column) != Some(hash.unwrap_or_default().as_bytes()) {
                return Ok(false);
            }
        }
    }
    Ok(true)
}
