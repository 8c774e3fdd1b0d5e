//! The event queue: a timing wheel. Events leave by time and, at equal times, in the order they came.
//!
//! An event is appended to the bucket for its time, and each bucket is sorted once, when it is due.
//! The wheel spans two pages of buckets. Later events wait by page, so idle time costs nothing.
//! While events are few and far between, a sorted list takes the place of all that.

use std::cmp::Reverse;
use std::collections::binary_heap::PeekMut;
use std::collections::{BTreeMap, BinaryHeap};
use std::mem;

use motenet_components::model::Micros;

use super::event::Event;
use super::short_list::{MOST_LISTED, ShortList};
use super::sort::{TICKS, sort, tick};

const BUCKET_BITS: u32 = TICKS.ilog2();
const PAGE_BITS: u32 = BUCKET_BITS + 6;
const BUCKETS: usize = 2 << (PAGE_BITS - BUCKET_BITS);

/// A bucket with more events than this is busy.
const FEW: usize = 16;
/// From this many events on, a full bucket grows eightfold.
const MANY: usize = 512;
/// It grows by at most this many, or else doubles, since untouched room still takes address space.
const MOST_ROOM: usize = 1 << 18;
/// A run that opens fewer buckets than this does not repay a buffer for each.
const SHORT_RUN: u64 = 1024;

pub(crate) struct Queue {
    now: Micros,
    /// Events after this time stay in the queue.
    limit: Micros,
    /// While there is one it holds all events, and the wheel has no reach.
    list: Option<ShortList>,
    /// The current bucket's events are `due[next..count]`, in order.
    due: Vec<Event>,
    next: usize,
    count: usize,
    /// Those before this index are within the limit, and ahead of every latecomer.
    cleared: usize,
    /// The current bucket's first microsecond.
    start: Micros,
    /// The next bucket's first microsecond, from which on the wheel takes times for `reach`.
    end: Micros,
    reach: Micros,
    /// Events for the current bucket that came after it was sorted, by time and serial number.
    latecomers: BinaryHeap<Reverse<(Micros, u64, [u64; 3])>>,
    serial: u64,
    wheel: Box<[Vec<Event>; BUCKETS]>,
    /// For each of the two pages, a bit for each bucket that holds events.
    occupied: [u64; 2],
    pages: BTreeMap<u64, Vec<Event>>,
    /// How many events they hold.
    paged: usize,
    spare: Vec<Vec<Event>>,
    /// How many buckets have been due.
    opened: u64,
}

#[inline(always)]
fn bucket(time: Micros) -> usize {
    (time >> BUCKET_BITS) as usize % BUCKETS
}

impl Queue {
    pub(crate) fn new() -> Self {
        Self {
            now: 0,
            limit: 0,
            list: Some(ShortList::default()),
            due: Vec::new(),
            next: 0,
            count: 0,
            cleared: 0,
            start: 0,
            end: 0,
            reach: 0,
            latecomers: BinaryHeap::new(),
            serial: 0,
            wheel: Box::new([const { Vec::new() }; BUCKETS]),
            occupied: [0; 2],
            pages: BTreeMap::new(),
            paged: 0,
            spare: Vec::new(),
            opened: 0,
        }
    }

    #[inline(always)]
    pub(crate) fn now(&self) -> Micros {
        self.now
    }

    /// Lets only the events up to this time leave.
    pub(crate) fn set_limit(&mut self, limit: Micros) {
        (self.limit, self.cleared) = (limit, 0);
    }

    /// Moves the clock to the limit, once no event is left before it.
    pub(crate) fn idle(&mut self) {
        self.now = self.now.max(self.limit);
    }

    /// Drops every event.
    pub(crate) fn clear(&mut self) {
        *self = Self { now: self.now, ..Self::new() };
    }

    /// Adds an event, for now or later.
    #[inline(always)]
    pub(crate) fn push(&mut self, time: Micros, mut event: Event) {
        debug_assert!(time >= self.now);
        event.head |= u64::from(time as u16);
        let events = &mut self.wheel[bucket(time)];
        if time.wrapping_sub(self.end) < self.reach && events.len() < events.capacity() {
            events.push(event);
            self.occupy(bucket(time));
        } else {
            self.push_elsewhere(time, event.head, event.low, event.high);
        }
    }

    /// The event comes as three words, which are passed in registers. A whole `Event` would go through memory.
    #[inline(never)]
    fn push_elsewhere(&mut self, time: Micros, head: u64, low: u64, high: u64) {
        let event = Event { head, low, high };
        match self.list.as_mut().map(|list| list.insert(self.now, time, event)) {
            Some(true) => {}
            Some(false) => self.give_up_list(),
            None => self.file(time, event),
        }
    }

    #[inline(always)]
    fn file(&mut self, time: Micros, event: Event) {
        match time.checked_sub(self.end) {
            Some(ahead) if ahead < self.reach => self.append(bucket(time), event),
            Some(_) => {
                self.paged += 1;
                let page = self.pages.entry(time >> PAGE_BITS);
                page.or_insert_with(|| Vec::with_capacity(1)).push(event);
            }
            None => {
                let Event { head, low, high } = event;
                self.serial += 1;
                self.latecomers.push(Reverse((time, self.serial, [head, low, high])));
                self.cleared = 0;
            }
        }
    }

    #[cold]
    fn give_up_list(&mut self) {
        let mut list = self.list.take().unwrap_or_default();
        self.begin_bucket(self.now >> BUCKET_BITS << BUCKET_BITS);
        while let Some((time, event)) = list.pop(Micros::MAX) {
            self.file(time, event);
        }
    }

    /// Moves all events to a list. They must all be waiting by page.
    #[cold]
    fn begin_list(&mut self) {
        let timed = mem::take(&mut self.pages).into_iter().flat_map(|(page, events)| {
            let time = move |event: Event| page << PAGE_BITS | Micros::from(event.tick());
            events.into_iter().map(move |event| (time(event), event))
        });
        (self.list, self.paged, self.reach) = (Some(ShortList::of(timed.collect())), 0, 0);
    }

    #[inline(always)]
    fn occupy(&mut self, bucket: usize) {
        self.occupied[bucket / 64] |= 1 << (bucket % 64);
    }

    #[inline(always)]
    fn append(&mut self, bucket: usize, event: Event) {
        self.occupy(bucket);
        let events = &mut self.wheel[bucket];
        if events.capacity() == 0 {
            *events = self.spare.pop().unwrap_or_default();
        } else if events.len() == events.capacity() && events.len() >= MANY {
            // Growing copies the events, whereas spare room costs nothing until it is written.
            events.reserve((7 * events.len()).min(MOST_ROOM));
        }
        events.push(event);
    }

    /// Takes the next event up to the limit, and moves the clock to it.
    #[inline(always)]
    pub(crate) fn pop(&mut self) -> Option<Event> {
        if self.next >= self.cleared
            && (self.list.is_some() || !self.clear_some() && !self.admit_latecomer())
        {
            let (time, event) = self.list.as_mut()?.pop(self.limit)?;
            self.now = time;
            return Some(event);
        }
        let event = self.due[self.next];
        self.next += 1;
        self.now = self.start + tick(&event) as Micros;
        Some(event)
    }

    /// The mote of an event that will soon leave.
    #[inline(always)]
    pub(crate) fn upcoming(&self, ahead: usize) -> Option<u32> {
        self.due.get(self.next + ahead).map(|event| event.mote())
    }

    /// A time before which nothing happens; none if the queue is empty.
    pub(crate) fn quiet_until(&self) -> Option<Micros> {
        if let Some(list) = &self.list {
            return list.first_time();
        }
        let sorted =
            self.due[self.next..self.count].first().map(|event| self.start + tick(event) as Micros);
        let current = sorted.into_iter().chain(self.first_latecomer()).min();
        current.or_else(|| self.next_start()).map(|time| time.max(self.now))
    }

    /// Moves `cleared` on, and says whether a sorted event may leave. If none may, a latecomer still might, or an event
    /// of the list that this has begun.
    #[inline(never)]
    fn clear_some(&mut self) -> bool {
        while self.next == self.count && self.latecomers.is_empty() {
            // With room to spare, so that it is not given up again at once.
            if self.occupied == [0; 2] && self.paged <= MOST_LISTED * 2 / 3 {
                self.begin_list();
                return false;
            }
            match self.next_start() {
                Some(start) if start <= self.limit => self.open(start),
                _ => return false,
            }
        }
        let until = self.first_latecomer().map_or(self.limit, |time| time.min(self.limit));
        self.cleared = match until.checked_sub(self.start) {
            Some(last) if last >= TICKS as Micros => self.count,
            Some(last) => {
                self.next
                    + self.due[self.next..self.count]
                        .partition_point(|event| tick(event) <= last as usize)
            }
            None => 0,
        };
        self.next < self.cleared
    }

    /// Puts the first latecomer in front of the sorted events, if it may leave.
    #[inline(never)]
    fn admit_latecomer(&mut self) -> bool {
        let first = self.latecomers.peek_mut().filter(|first| first.0.0 <= self.limit);
        let Some(Reverse((_, _, [head, low, high]))) = first.map(PeekMut::pop) else {
            return false;
        };
        if self.next == 0 {
            self.due.insert(0, Event::default());
            (self.next, self.count) = (1, self.count + 1);
        }
        self.next -= 1;
        self.due[self.next] = Event { head, low, high };
        self.cleared = self.next + 1;
        true
    }

    fn first_latecomer(&self) -> Option<Micros> {
        self.latecomers.peek().map(|first| first.0.0)
    }

    /// The start of the next bucket or page that holds events.
    #[inline(always)]
    fn next_start(&self) -> Option<Micros> {
        let page = self.start >> PAGE_BITS;
        let first = |page: u64| {
            let occupied = self.occupied[page as usize % 2];
            let bucket = Micros::from(occupied.trailing_zeros());
            (occupied != 0).then_some(page << PAGE_BITS | bucket << BUCKET_BITS)
        };
        let later = || self.pages.keys().next().map(|page| page << PAGE_BITS);
        first(page).or_else(|| first(page + 1)).or_else(later)
    }

    /// Makes the bucket that begins at `start` the current one.
    #[inline(always)]
    fn open(&mut self, start: Micros) {
        let page = start >> PAGE_BITS;
        if page != self.start >> PAGE_BITS {
            self.turn_to(page);
        }
        self.begin_bucket(start);
        self.occupied[bucket(start) / 64] &= !(1 << (bucket(start) % 64));
        let events = &mut self.wheel[bucket(start)];
        (self.next, self.count) = (0, events.len());
        if self.count > FEW && events.is_sorted_by_key(tick) {
            mem::swap(&mut self.due, events);
        } else {
            if self.due.len() < self.count {
                self.due.resize(self.count, Event::default());
            }
            sort(events, &mut self.due);
        }
        events.clear();
        self.opened += 1;
        // Busy buckets share buffers, so that few are in the cache. A quiet one keeps its own for `push`.
        let passes_it_on = self.count > FEW || self.opened < SHORT_RUN;
        if passes_it_on && events.capacity() > 0 && self.spare.len() < BUCKETS {
            self.spare.push(mem::take(events));
        }
    }

    #[inline(always)]
    fn begin_bucket(&mut self, start: Micros) {
        (self.start, self.end) = (start, start + TICKS as Micros);
        self.reach = (2 << PAGE_BITS) - start % (1 << PAGE_BITS) - TICKS as Micros;
    }

    /// Moves the events of this page and the next onto the wheel.
    #[inline(never)]
    fn turn_to(&mut self, page: u64) {
        while let Some(first) = self.pages.first_entry().filter(|first| *first.key() <= page + 1) {
            let events = first.remove();
            self.paged -= events.len();
            let bucket_of = |event: &Event| bucket(event.tick().into());
            let only = bucket_of(&events[0]);
            if events.len() > TICKS && events.iter().all(|event| bucket_of(event) == only) {
                // A million timers for one moment are not copied.
                self.wheel[only] = events;
                self.occupy(only);
            } else {
                events.iter().for_each(|event| self.append(bucket_of(event), *event));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rand::Rng;

    use super::super::event::Kind;
    use super::*;

    #[test]
    fn events_leave_as_from_a_sorted_set() {
        let mut returns_to_the_list = 0;
        for seed in 0..200 {
            let random = &mut crate::stream(seed, "queue");
            let (mut queue, mut expected, mut serial) = (Queue::new(), BTreeSet::new(), 0);
            queue.opened = seed % 2 * SHORT_RUN;
            for _ in 0..60 {
                let (near, span) = (
                    random.random_range(0..2) << random.random_range(0..20),
                    1 << random.random_range(0..26),
                );
                for _ in 0..random.random_range(0..1 << (seed % 11)) {
                    let time = queue.now() + near + random.random_range(0..span);
                    queue.push(time, Event::new(Kind::Alarm, 0, serial));
                    expected.insert((time, serial));
                    serial += 1;
                }
                let limit = queue.now() + random.random_range(0..2 * span);
                queue.set_limit(limit);
                for _ in 0..random.random_range(0..1000) {
                    assert!(queue.quiet_until() <= expected.first().map(|&(time, _)| time));
                    let (had_list, event) = (queue.list.is_some(), queue.pop());
                    returns_to_the_list += u32::from(!had_list && queue.list.is_some());
                    let Some(event) = event else {
                        assert!(expected.first().is_none_or(|&(time, _)| time > limit));
                        queue.idle();
                        break;
                    };
                    assert_eq!(Some((queue.now(), event.number())), expected.pop_first());
                    assert!(queue.now() <= limit);
                }
            }
        }
        assert!(returns_to_the_list > 100, "only {returns_to_the_list}");
    }
}
