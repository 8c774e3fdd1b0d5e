//! Settles a question for every state and schedule, on the code that runs.

pub mod apps;
mod meter;
mod odometer;
pub mod rules;

use std::num::NonZeroUsize;

use meter::DEFAULT_MEMORY;
pub use meter::Progress;

use crate::observe::outcome::Violation;

const MOST_THREADS: usize = 1024;

/// How many threads to use: by default, one for each core.
fn threads(wanted: Option<NonZeroUsize>) -> usize {
    wanted.or(std::thread::available_parallelism().ok()).map_or(1, usize::from).min(MOST_THREADS)
}

/// Runs `work` on all items at once, each on a thread, and returns the results in order.
fn on_threads<Item: Send, Done: Send>(
    mut items: impl Iterator<Item = Item>,
    work: impl Fn(Item) -> Done + Sync,
) -> Vec<Done> {
    std::thread::scope(|scope| {
        let (own, work) = (items.next(), &work);
        let others: Vec<_> = items.map(|item| scope.spawn(move || work(item))).collect();
        let others = others
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        own.map(work).into_iter().chain(others).collect()
    })
}

fn violation(property: &'static str, text: String) -> Violation {
    Violation { property, time: 0, mote: None, text: format!("{property}: {text}") }
}
