//! The task queue: first in, first out, with each task in it at most once.

use core::fmt::Debug;
use core::hash::Hash;

/// A byte for each task of a component, as a tree of types: there is no `[u8; A::N + B::N]`.
#[doc(hidden)]
pub trait TaskSlots: Copy + Eq + Hash + Debug + Send + Sync {
    /// How many tasks there are.
    const COUNT: usize;
    /// The slots when no task is posted.
    const IDLE: Self;
    /// The slot of one task.
    fn slot(&mut self, task: usize) -> &mut u8;
}

impl<const N: usize> TaskSlots for [u8; N] {
    const COUNT: usize = N;
    const IDLE: Self = [NONE; N];

    #[inline(always)]
    fn slot(&mut self, task: usize) -> &mut u8 {
        &mut self[task]
    }
}

impl<A: TaskSlots, B: TaskSlots> TaskSlots for (A, B) {
    const COUNT: usize = A::COUNT + B::COUNT;
    const IDLE: Self = (A::IDLE, B::IDLE);

    #[inline(always)]
    fn slot(&mut self, task: usize) -> &mut u8 {
        if B::COUNT == 0 || task < A::COUNT {
            self.0.slot(task)
        } else {
            self.1.slot(task - A::COUNT)
        }
    }
}

const NONE: u8 = u8::MAX;
const LAST: u8 = u8::MAX - 1;

/// A list linked through the slots: each holds the next task, `LAST`, or `NONE` if not queued.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(super) struct TaskQueue<S> {
    first: u8,
    last: u8,
    slots: S,
}

impl<S: TaskSlots> TaskQueue<S> {
    pub(super) const EMPTY: Self = {
        assert!(S::COUNT <= LAST as usize, "a mote has at most 254 tasks");
        Self { first: LAST, last: LAST, slots: S::IDLE }
    };

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        S::COUNT == 0 || self.first == LAST
    }

    #[inline(always)]
    pub(super) fn push(&mut self, task: usize) -> bool {
        if *self.slots.slot(task) != NONE {
            return false;
        }
        *self.slots.slot(task) = LAST;
        if self.is_empty() {
            self.first = task as u8;
        } else {
            self.replace(self.last, task as u8);
        }
        self.last = task as u8;
        true
    }

    #[inline(always)]
    pub(super) fn pop(&mut self) -> Option<usize> {
        if self.is_empty() {
            return None;
        }
        let task = self.first;
        self.first = self.replace(task, NONE);
        if self.is_empty() {
            // Equal motes must compare equal, whatever ran last.
            self.last = LAST;
        }
        Some(task.into())
    }

    /// Out of line: a search of the tree inlined into every post would compile slowly.
    #[inline(never)]
    fn replace(&mut self, task: u8, next: u8) -> u8 {
        core::mem::replace(self.slots.slot(task.into()), next)
    }
}
