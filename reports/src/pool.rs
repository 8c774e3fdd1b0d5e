//! Spreads jobs over threads and hands their results back in order, within a memory budget.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::convert::Infallible;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread;

use crossbeam_channel::{Sender, bounded, unbounded};

/// How far each thread may run ahead of the oldest unfinished job. This bounds the results that wait in memory.
const JOBS_AHEAD: usize = 64;

type Task<'a> = Box<dyn FnOnce() + Send + 'a>;

/// Runs `work` on each job, and gives the results to `finish` in the jobs' order until it fails.
pub fn in_order<Job: Send, Done: Send, Error>(
    threads: usize,
    mut jobs: impl Iterator<Item = Job>,
    work: impl Fn(Job) -> Done + Sync,
    mut finish: impl FnMut(Done) -> Result<(), Error>,
) -> Result<(), Error> {
    let (work, slots, mut status) = (&work, RefCell::new(VecDeque::new()), Ok(()));
    let mut next_task = || -> Option<Task> {
        let (job, slot) = (jobs.next()?, Arc::new(Mutex::new(None)));
        slots.borrow_mut().push_back(slot.clone());
        Some(Box::new(move || *slot.lock().expect("only this task locks it") = Some(work(job))))
    };
    run_tasks(threads, &mut next_task, &mut || {
        let done = slots.borrow_mut().pop_front().and_then(|slot| slot.lock().ok()?.take());
        status = finish(done.expect("the oldest task has ended"));
        status.is_ok()
    });
    status
}

/// The results of `work` on each index below `count`.
pub(crate) fn map<Done: Send>(
    threads: usize,
    count: usize,
    work: &(dyn Fn(usize) -> Done + Sync),
) -> Vec<Done> {
    let mut results = Vec::new();
    let Ok(()) = in_order(threads, 0..count, work, |done| {
        results.push(done);
        Ok::<_, Infallible>(())
    });
    results
}

/// Calls `finish` each time that the oldest task has ended, until it returns false.
/// It is not generic, so that its threads and channels are compiled once.
fn run_tasks<'a>(
    threads: usize,
    next_task: &mut dyn FnMut() -> Option<Task<'a>>,
    finish: &mut dyn FnMut() -> bool,
) {
    let (queue, waiting) = unbounded::<(Task, Sender<()>)>();
    let work = || {
        waiting.iter().try_for_each(|(task, reply)| {
            task();
            reply.send(()).ok()
        })
    };
    thread::scope(|scope| {
        // Owned here, so that returning early closes them and the workers stop.
        let (queue, mut replies) = (queue, VecDeque::new());
        let mut workers = 0;
        loop {
            while replies.len() < threads.saturating_mul(JOBS_AHEAD)
                && let Some(task) = next_task()
            {
                let (reply, ended) = bounded(1);
                queue.send((task, reply)).expect("the queue's receiver outlives the scope");
                replies.push_back(ended);
                if workers < threads {
                    workers += 1;
                    scope.spawn(work);
                }
            }
            // A reply is missing only if its worker panicked, which the scope passes on.
            if replies.pop_front().is_none_or(|ended| ended.recv().is_err()) || !finish() {
                return;
            }
        }
    });
}

/// Bytes that running jobs share.
pub(crate) struct Budget {
    total: u64,
    used: Mutex<u64>,
    freed: Condvar,
    /// Held while waiting, so that small jobs cannot keep overtaking a large one.
    turn: Mutex<()>,
}

/// A share of a [`Budget`], given back when dropped.
pub(crate) struct Reserved<'a>(&'a Budget, u64);

impl Budget {
    pub(crate) fn new(total: u64) -> Self {
        Self { total, used: Mutex::new(0), freed: Condvar::new(), turn: Mutex::new(()) }
    }

    /// Waits until `bytes` are free. A job larger than the whole budget runs alone.
    pub(crate) fn reserve(&self, bytes: u64) -> Reserved<'_> {
        let _turn = self.turn.lock();
        let used = self.used.lock().unwrap_or_else(PoisonError::into_inner);
        let crowded = |used: &mut u64| *used > 0 && *used + bytes > self.total;
        *self.freed.wait_while(used, crowded).unwrap_or_else(PoisonError::into_inner) += bytes;
        Reserved(self, bytes)
    }
}

impl Drop for Reserved<'_> {
    fn drop(&mut self) {
        *self.0.used.lock().unwrap_or_else(PoisonError::into_inner) -= self.1;
        self.0.freed.notify_all();
    }
}

/// The bytes that this process can take without swapping or being killed.
pub(crate) fn available_memory() -> u64 {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let container = system
        .cgroup_limits()
        .map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    system.available_memory().min(container)
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

    use super::*;

    #[test]
    fn results_come_in_order_and_a_failure_stops_the_jobs() {
        let mut seen = Vec::new();
        let finish = |square| {
            seen.push(square);
            if seen.len() < 1000 { Ok(()) } else { Err("full") }
        };
        assert_eq!(in_order(4, 0u64.., |job| job * job, finish), Err("full"));
        assert_eq!(seen, (0..1000).map(|job| job * job).collect::<Vec<_>>());
    }

    #[test]
    fn jobs_together_stay_within_the_budget_and_a_larger_one_runs_alone() {
        let (budget, running) = (Budget::new(100), AtomicU64::new(0));
        let work = |bytes| {
            let _reserved = budget.reserve(bytes);
            let together = running.fetch_add(bytes, SeqCst) + bytes;
            thread::sleep(std::time::Duration::from_micros(200));
            running.fetch_sub(bytes, SeqCst);
            (bytes, together)
        };
        let check = |(bytes, together): (u64, u64)| {
            if together <= bytes.max(100) { Ok(()) } else { Err(together) }
        };
        assert_eq!(
            in_order(8, [60, 30, 150, 60, 10].into_iter().cycle().take(100), work, check),
            Ok(())
        );
    }
}
