//! The worst known order of ids for each election on each ring, which random orders never find.

use std::path::Path;

use motenet_emulator::Verdict;
use motenet_emulator::scenario::Ids;

use super::dimensions::{Dimensions, is_generated_ring};

use super::theory::Theory;
use crate::groups::sorted_by;
use crate::sweep::Scheduler;
use crate::table::{csv_line, read_csv, text_of_field};
use crate::{Error, Result, pool};

pub(super) const FILE: &str = "worst.csv";
const HEADER: &[u8] = b"algorithm,topology,motes,ids,messages,command\n";
const ORDERS: [Ids; 3] = [Ids::Descending, Ids::BitReversal, Ids::Ascending];
/// A worst order can take n² messages.
const MOST_MOTES: u64 = 2048;

#[derive(Clone)]
pub(super) struct WorstOrder {
    pub(crate) algorithm: String,
    pub(crate) topology: String,
    pub(crate) motes: u64,
    pub(crate) ids: String,
    pub(crate) messages: f64,
}

/// `worst.csv`, for a sweep of rings of several sizes with no settings.
pub(super) fn measure(
    scheduler: &Scheduler,
    dimensions: &Dimensions,
    theories: &[Theory],
) -> Option<Vec<u8>> {
    let (sweep, sizes) = (scheduler.sweep, scheduler.sizes());
    if !sweep.settings.is_empty()
        || !dimensions.has_sizes()
        || !sweep.topologies.iter().all(|it| is_generated_ring(it))
    {
        return None;
    }
    let is_election =
        |theory: Theory| !theory.is_app && theory.claims.is_some_and(|it| it.ids && !it.heals);
    let work = |job| {
        let (ring, algorithm) = (job / theories.len(), job % theories.len());
        if sizes[ring] > MOST_MOTES || !is_election(theories[algorithm]) {
            return None;
        }
        let mut setup = scheduler.setup(ring, algorithm).ok()?;
        let messages = ORDERS.iter().rev().filter_map(|ids| {
            setup.scenario.ids = Some(ids.clone());
            let outcome = scheduler.run_once(algorithm, &setup.scenario).ok()?;
            (outcome.verdict == Verdict::Ok).then_some((outcome.messages.election, ids))
        });
        let (messages, ids) = messages.max_by_key(|found| found.0)?;
        let command = format!("{}{} --ids={ids}", setup.command, setup.scenario.seed());
        let (name, topology) =
            (sweep.algorithms[algorithm].clone(), sweep.topologies[ring].clone());
        let (motes, ids, messages) =
            (sizes[ring].to_string(), ids.to_string(), messages.to_string());
        Some(csv_line(&[name, topology, motes, ids, messages, command]))
    };
    let rows = pool::map(scheduler.resources.threads, sizes.len() * theories.len(), &|job| {
        work(job).unwrap_or_default()
    })
    .concat();
    (!rows.is_empty()).then(|| [HEADER.to_vec(), rows].concat())
}

/// `text` is that of the file at `path`.
pub(super) fn read(path: &Path, text: &[u8]) -> Result<Vec<WorstOrder>> {
    let mut orders = Vec::new();
    for row in read_csv(text).map_err(|error| Error::in_file(path, &error))?.1 {
        let text = |column| row.get(column).map_or("", |it: &String| text_of_field(it)).to_owned();
        let (Ok(motes), Ok(messages)) = (text(2).parse(), text(4).parse()) else {
            return Err(Error::in_file(path, &"expected a number"));
        };
        let (algorithm, topology, ids) = (text(0), text(1), text(3));
        orders.push(WorstOrder { algorithm, topology, motes, ids, messages });
    }
    Ok(orders)
}

/// One algorithm's, from the smallest ring up.
pub(super) fn of_algorithm<'a>(orders: &'a [WorstOrder], algorithm: &str) -> Vec<&'a WorstOrder> {
    let own: Vec<_> = orders.iter().filter(|order| order.algorithm == algorithm).collect();
    sorted_by(&own, &|order| order.motes as f64)
}
