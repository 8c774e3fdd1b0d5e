//! The longest way to a legitimate configuration, by one depth-first pass over all of them, which threads share.

use std::cmp::Reverse;
use std::ops::Range;
use std::panic::resume_unwind;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU16, AtomicU32, AtomicUsize};

use super::marks::{Mark, UNSEEN};
use super::numbering::Config;
use super::space::{Path, Space, Step, Visit};
use crate::search::check::meter::{Meter, OutOfMemory};

/// How many starts a thread takes at a time.
const SHARE: u32 = 1 << 14;
const PAGE_BYTES: usize = 4096;

/// What was seen of all configurations.
#[derive(Default)]
pub(super) struct Census {
    pub(crate) legitimate: Vec<Config>,
    /// Configurations that are silent without being legitimate.
    pub(crate) deadlocks: u64,
    pub(crate) first_deadlock: Option<Config>,
    /// An illegitimate configuration to which some daemon, fair or not, can return.
    pub(crate) on_cycle: Option<Config>,
    /// The largest mark, and the first configuration that has it.
    worst: (u32, Reverse<Config>),
}

struct Frame {
    config: Config,
    /// Where its successors begin on the stack that all frames share.
    successors: usize,
    /// The largest mark among those seen so far.
    longest: u32,
}

/// Why a pass ended early.
enum Halt {
    OutOfMemory,
    /// An execution has more steps than a mark can hold.
    Overflow,
}

impl From<OutOfMemory> for Halt {
    fn from(_: OutOfMemory) -> Self {
        Self::OutOfMemory
    }
}

/// Goes through all configurations. Gives a longest execution too, unless there is a cycle or a
/// deadlock.
pub(super) fn survey(
    space: &mut Space,
    threads: usize,
    meter: &mut Meter,
) -> Result<(Census, Option<Path>), OutOfMemory> {
    // The pass mostly waits for marks, and twice as many narrow ones fit the cache.
    let used = meter.used;
    let surveyed = match survey_with::<AtomicU16>(space, threads, meter) {
        Err(Halt::Overflow) => {
            meter.used = used;
            survey_with::<AtomicU32>(space, threads, meter)
        }
        surveyed => surveyed,
    };
    surveyed.map_err(|_| OutOfMemory)
}

fn survey_with<M: Mark>(
    space: &mut Space,
    threads: usize,
    meter: &mut Meter,
) -> Result<(Census, Option<Path>), Halt> {
    let marks = M::unseen(space.size as usize, meter)?;
    meter.begin("configurations", Some(space.size.into()));
    let threads = threads.min((space.size / SHARE) as usize);
    let shared = (threads > 1).then(|| together(space, &marks, threads, meter)).flatten();
    let mut census = if let Some(census) = shared {
        meter.charge(size_of_val(&census.legitimate[..]))?;
        census
    } else {
        // One thread starts afresh, so that the first deadlock or cycle does not depend on the
        // threads.
        marks.iter().for_each(|mark| mark.set(UNSEEN));
        let mut walk = Walk::new(space, &marks, 0);
        shares(space.size).try_for_each(|starts| walk.go(starts, meter))?;
        walk.finish(meter)
    };
    census.legitimate.sort_unstable();
    census.legitimate.dedup();
    let path = census.is_bounded().then(|| longest(space, &census, &marks, meter)).transpose()?;
    meter.release(marks);
    Ok((census, path))
}

fn shares(size: u32) -> impl Iterator<Item = Range<Config>> {
    (0..size).step_by(SHARE as usize).map(move |first| first..size.min(first.saturating_add(SHARE)))
}

/// The pass on several threads. None if some thread meets a deadlock or a cycle, or halts.
///
/// No thread waits for another. Two may work out the same mark, but it can have only one value.
fn together<M: Mark>(
    space: &Space,
    marks: &[M],
    threads: usize,
    meter: &mut Meter,
) -> Option<Census> {
    let (shares, next) = (Vec::from_iter(shares(space.size)), AtomicUsize::new(0));
    let work = &|thread: usize, meter: &mut Meter| {
        // Each thread has the system map a part of the marks. A page that is read first would fault
        // twice.
        let own = marks.chunks(marks.len().div_ceil(threads)).nth(thread).unwrap_or_default();
        own.iter().step_by(PAGE_BYTES / size_of::<M>()).for_each(M::touch);
        let mut walk = Walk::new(space, marks, thread);
        while let Some(starts) = shares.get(next.fetch_add(1, Relaxed)) {
            if walk.go(starts.clone(), meter).is_err() || !walk.census.is_bounded() {
                next.store(shares.len(), Relaxed);
                return None;
            }
        }
        Some(walk.census)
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
    let mut all = Census::default();
    for census in found {
        let Census { legitimate, worst, .. } = census?;
        all.legitimate.extend(legitimate);
        all.worst = all.worst.max(worst);
    }
    Some(all)
}

/// One thread's part of the pass.
struct Walk<'a, M> {
    space: &'a Space<'a>,
    marks: &'a [M],
    /// The mark of the configurations on its own path.
    on_path: u32,
    frames: Vec<Frame>,
    successors: Vec<Config>,
    census: Census,
}

impl<'a, M: Mark> Walk<'a, M> {
    fn new(space: &'a Space<'a>, marks: &'a [M], thread: usize) -> Self {
        Self {
            space,
            marks,
            on_path: M::ON_PATH + thread as u32,
            frames: Vec::new(),
            successors: Vec::new(),
            census: Census::default(),
        }
    }

    /// Marks these configurations, and all that they lead to.
    fn go(&mut self, starts: Range<Config>, meter: &mut Meter) -> Result<(), Halt> {
        meter.reach(starts.start.into());
        for start in starts {
            if self.marks[start as usize].get() == UNSEEN {
                self.descend(start, meter)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn descend(&mut self, mut config: Config, meter: &mut Meter) -> Result<(), Halt> {
        let (space, marks, on_path) = (self.space, self.marks, self.on_path);
        let Self { frames, successors, census, .. } = self;
        loop {
            let mut frame = Frame { config, successors: successors.len(), longest: 0 };
            // Once there is a cycle the marks mean nothing, and the rest is only counted.
            let visit = match census.on_cycle {
                None => space.expand(config, successors, meter)?,
                Some(_) => space.judge(config),
            };
            census.count(config, visit, meter)?;
            if visit.legitimate {
                successors.truncate(frame.successors);
            }
            config = loop {
                let unmarked = successors[frame.successors..].iter().rposition(|&next| {
                    let mark = marks[next as usize].get();
                    let is_final = (1..M::ON_PATH).contains(&mark);
                    if is_final {
                        frame.longest = frame.longest.max(mark);
                    }
                    !is_final
                });
                if let Some(place) = unmarked {
                    let next = successors[frame.successors + place];
                    successors.truncate(frame.successors + place);
                    break next;
                }
                let mark = frame.longest + 1;
                if mark >= census.worst.0 {
                    if mark == M::ON_PATH {
                        return Err(Halt::Overflow);
                    }
                    census.worst = census.worst.max((mark, Reverse(frame.config)));
                }
                marks[frame.config as usize].set(mark);
                successors.truncate(frame.successors);
                let Some(parent) = frames.pop() else { return Ok(()) };
                frame = Frame { longest: parent.longest.max(mark), ..parent };
            };
            // Only a configuration that has to wait for a successor goes on the path.
            marks[frame.config as usize].set(on_path);
            if marks[config as usize].get() == on_path {
                census.on_cycle = Some(config);
                frames.clear();
                return Ok(());
            }
            meter.push(frames, frame)?;
        }
    }

    fn finish(self, meter: &mut Meter) -> Census {
        meter.release(self.frames);
        meter.release(self.successors);
        self.census
    }
}

impl Census {
    /// Whether every execution becomes legitimate, however unfair.
    fn is_bounded(&self) -> bool {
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
fn longest(
    space: &mut Space,
    census: &Census,
    marks: &[impl Mark],
    meter: &mut Meter,
) -> Result<Path, OutOfMemory> {
    let (most, Reverse(start)) = census.worst;
    let (mut path, mut successors) = (Path { start, steps: Vec::new() }, Vec::new());
    let mut from = start;
    for mark in (1..most).rev() {
        space.visit(from);
        successors.clear();
        space.successors(&mut successors, meter)?;
        let index = successors.iter().position(|&next| marks[next as usize].get() == mark);
        let index = index.expect("a mark is one more than some successor's");
        meter.push(&mut path.steps, Step { from, index })?;
        from = successors[index];
    }
    meter.release(successors);
    Ok(path)
}
