//! The longest way to a legitimate configuration, by one depth-first pass over all of them, which threads share.

use std::ops::Range;
use std::panic::resume_unwind;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicUsize};

use super::space::{Config, Cursor, Path, Space, Step, Visit};
use crate::search::check::MOST_THREADS;
use crate::search::check::meter::{Meter, OutOfMemory};

/// A mark is one of these, or one more than the most steps that the configuration can take.
const UNSEEN: u32 = 0;
/// Each thread adds its number.
const ON_PATH: u32 = u32::MAX - MOST_THREADS as u32;

/// How many starts a thread takes at a time.
const SHARE: u32 = 1 << 14;

/// What was seen of all configurations.
#[derive(Default)]
pub(super) struct Census {
    pub(crate) legitimate: Vec<Config>,
    /// Configurations that are silent without being legitimate.
    pub(crate) deadlocks: u64,
    pub(crate) first_deadlock: Option<Config>,
    /// An illegitimate configuration to which some daemon, fair or not, can return.
    pub(crate) on_cycle: Option<Config>,
}

struct Frame {
    config: Config,
    /// Where its successors begin on the stack that all frames share.
    successors: usize,
    /// The largest mark among those seen so far.
    longest: u32,
}

/// Gives every configuration its mark. If it finds a cycle, the marks mean nothing.
pub(super) fn survey(
    space: &Space,
    threads: usize,
    meter: &mut Meter,
) -> Result<(Census, Vec<u32>), OutOfMemory> {
    let mut marks = Vec::new();
    meter.reserve(&mut marks, space.size as usize)?;
    marks.resize_with(space.size as usize, || AtomicU32::new(UNSEEN));
    meter.begin("configurations", Some(space.size.into()));
    let threads = threads.min((space.size / SHARE) as usize);
    let mut census = Census::default();
    if let Some(legitimate) =
        (threads > 1).then(|| together(space, &marks, threads, meter)).flatten()
    {
        legitimate.into_iter().try_for_each(|config| meter.push(&mut census.legitimate, config))?;
    } else {
        // Which deadlock or cycle is found first must not depend on the threads.
        marks.iter_mut().for_each(|mark| *mark.get_mut() = UNSEEN);
        let mut walk = Walk::new(space, &marks, 0);
        shares(space.size).try_for_each(|starts| walk.go(starts, meter))?;
        census = walk.finish(meter);
    }
    census.legitimate.sort_unstable();
    Ok((census, marks.into_iter().map(AtomicU32::into_inner).collect()))
}

fn shares(size: u32) -> impl Iterator<Item = Range<Config>> {
    (0..size).step_by(SHARE as usize).map(move |first| first..size.min(first.saturating_add(SHARE)))
}

/// Gives the legitimate configurations, unless some thread meets a deadlock or a cycle, or lacks memory.
///
/// No thread waits for another. Two may work out the same mark, but it can have only one value.
fn together(
    space: &Space,
    marks: &[AtomicU32],
    threads: usize,
    meter: &mut Meter,
) -> Option<Vec<Config>> {
    let (shares, next) = (Vec::from_iter(shares(space.size)), AtomicUsize::new(0));
    let work = &|thread: usize, meter: &mut Meter| {
        let mut walk = Walk::new(space, marks, thread);
        while let Some(starts) = shares.get(next.fetch_add(1, Relaxed)) {
            if walk.go(starts.clone(), meter).is_err() || !walk.census.is_bounded() {
                next.store(shares.len(), Relaxed);
                return None;
            }
        }
        Some(walk.census.legitimate)
    };
    let (used, memory) = (meter.used, meter.left() / threads);
    let found: Vec<_> = std::thread::scope(|scope| {
        let spawn =
            |thread| scope.spawn(move || work(thread, &mut Meter::new(memory, &mut |_| {})));
        let others: Vec<_> = (1..threads).map(spawn).collect();
        let own = work(0, meter);
        let others =
            others.into_iter().map(|it| it.join().unwrap_or_else(|panic| resume_unwind(panic)));
        others.chain([own]).collect()
    });
    meter.used = used;
    let mut legitimate = found.into_iter().collect::<Option<Vec<_>>>()?.concat();
    legitimate.sort_unstable();
    legitimate.dedup();
    Some(legitimate)
}

/// One thread's part of the pass.
struct Walk<'a> {
    space: &'a Space<'a>,
    marks: &'a [AtomicU32],
    /// The mark of the configurations on its own path.
    on_path: u32,
    cursor: Cursor,
    frames: Vec<Frame>,
    successors: Vec<Config>,
    census: Census,
}

impl<'a> Walk<'a> {
    fn new(space: &'a Space<'a>, marks: &'a [AtomicU32], thread: usize) -> Self {
        Self {
            space,
            marks,
            on_path: ON_PATH + thread as u32,
            cursor: Cursor::new(space.network.len()),
            frames: Vec::new(),
            successors: Vec::new(),
            census: Census::default(),
        }
    }

    /// Marks these configurations, and all that they lead to.
    fn go(&mut self, starts: Range<Config>, meter: &mut Meter) -> Result<(), OutOfMemory> {
        let (space, marks, on_path) = (self.space, self.marks, self.on_path);
        let Self { cursor, frames, successors, census, .. } = self;
        meter.reach(starts.start.into());
        for start in starts {
            let mut unseen = (marks[start as usize].load(Relaxed) == UNSEEN).then_some(start);
            while let Some(config) = unseen.take() {
                let visit = space.visit_with(cursor, config);
                census.count(config, visit, meter)?;
                if visit.legitimate || census.on_cycle.is_some() {
                    marks[config as usize].store(1, Relaxed);
                } else {
                    marks[config as usize].store(on_path, Relaxed);
                    meter
                        .push(frames, Frame { config, successors: successors.len(), longest: 0 })?;
                    space.successors_at(cursor, successors, meter)?;
                }
                'unwind: while let Some(frame) = frames.last_mut() {
                    for position in (frame.successors..successors.len()).rev() {
                        let next = successors[position];
                        match marks[next as usize].load(Relaxed) {
                            mark @ 1..ON_PATH => frame.longest = frame.longest.max(mark),
                            mark if mark == on_path => {
                                census.on_cycle = Some(next);
                                frames.clear();
                                break 'unwind;
                            }
                            _ => {
                                successors.truncate(position + 1);
                                unseen = Some(next);
                                break 'unwind;
                            }
                        }
                    }
                    marks[frame.config as usize].store(frame.longest + 1, Relaxed);
                    successors.truncate(frame.successors);
                    frames.pop();
                }
            }
        }
        Ok(())
    }

    fn finish(self, meter: &mut Meter) -> Census {
        meter.release(self.frames);
        meter.release(self.successors);
        self.census
    }
}

impl Census {
    /// Whether every execution becomes legitimate, however unfair.
    pub(super) fn is_bounded(&self) -> bool {
        self.on_cycle.is_none() && self.deadlocks == 0
    }

    #[inline]
    fn count(
        &mut self,
        config: Config,
        visit: Visit,
        meter: &mut Meter,
    ) -> Result<(), OutOfMemory> {
        if visit.legitimate {
            meter.push(&mut self.legitimate, config)?;
        } else if visit.silent {
            self.deadlocks += 1;
            self.first_deadlock.get_or_insert(config);
        }
        Ok(())
    }
}

/// A longest execution, from the marks of a survey that found no cycle and no deadlock.
pub(super) fn longest(
    space: &mut Space,
    marks: &[u32],
    meter: &mut Meter,
) -> Result<Path, OutOfMemory> {
    let most = marks.iter().max().expect("a domain has a state");
    let start = marks.iter().position(|mark| mark == most).expect("it is one of them") as Config;
    let (mut path, mut successors) = (Path { start, steps: Vec::new() }, Vec::new());
    let mut from = start;
    for mark in (1..*most).rev() {
        space.visit(from);
        successors.clear();
        space.successors(&mut successors, meter)?;
        let index = successors.iter().position(|&next| marks[next as usize] == mark);
        let index = index.expect("a mark is one more than some successor's");
        meter.push(&mut path.steps, Step { from, index })?;
        from = successors[index];
    }
    meter.release(successors);
    Ok(path)
}
