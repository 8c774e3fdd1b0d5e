//! Where events wait while they are few and far between, as in a small network of radios.

use motenet_components::model::Micros;

use super::event::Event;

/// The most events that it holds.
pub(super) const MOST_LISTED: usize = 192;
/// More events than this within that time are a rush, which a timing wheel sorts faster.
const RUSH: (usize, Micros) = (24, 16_000);

/// Events with their times, the first to leave last.
#[derive(Default)]
pub(super) struct ShortList(Vec<(Micros, Event)>);

impl ShortList {
    /// Of events that are in the order in which they came, at least where their times are equal.
    pub(super) fn of(mut events: Vec<(Micros, Event)>) -> Self {
        events.sort_by_key(|&(time, _)| time);
        events.reverse();
        Self(events)
    }

    /// Adds an event. Says whether the list is still short and quiet enough to be worth keeping.
    #[inline(always)]
    pub(super) fn insert(&mut self, now: Micros, time: Micros, event: Event) -> bool {
        // Most events are among the next to leave.
        let ahead = self.0.iter().rev().take_while(|other| other.0 <= time).count();
        self.0.insert(self.0.len() - ahead, (time, event));
        self.0.len() <= MOST_LISTED && (ahead <= RUSH.0 || time - now > RUSH.1)
    }

    #[inline(always)]
    pub(super) fn pop(&mut self, limit: Micros) -> Option<(Micros, Event)> {
        self.0.pop_if(|first| first.0 <= limit)
    }

    pub(super) fn first_time(&self) -> Option<Micros> {
        self.0.last().map(|first| first.0)
    }
}
