//! Every component's poll, with sums that follow each change to one of them.

use std::ops::Deref;

use crate::observe::poll::Poll;

/// By label. One that is not in use has an empty poll, which counts for nothing.
#[derive(Default)]
pub(super) struct Polls {
    polls: Vec<Poll>,
    totals: Totals,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Totals {
    /// The live motes, and those of them whose component has exactly one leader.
    pub(super) live: u32,
    pub(super) led: u32,
    /// The components that are guests.
    pub(super) guests: u32,
    pub(super) troubles: Troubles,
}

/// How many components are unsettled, have no leader, and have several.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Troubles {
    pub(super) unsettled: u32,
    pub(super) leaderless: u32,
    pub(super) contested: u32,
}

impl Totals {
    #[inline]
    fn of(poll: &Poll) -> Self {
        let troubles = Troubles {
            unsettled: u32::from(!poll.is_settled()),
            leaderless: u32::from(poll.size > 0 && poll.followed() == 0),
            contested: u32::from(poll.leaders > 1),
        };
        let led = if poll.followed() == 1 { poll.size } else { 0 };
        Self { live: poll.size, led, guests: poll.is_guest.into(), troubles }
    }

    #[inline]
    fn replace(&mut self, old: Self, new: Self) {
        self.live = self.live + new.live - old.live;
        self.led = self.led + new.led - old.led;
        self.guests = self.guests + new.guests - old.guests;
        let (all, old, new) = (&mut self.troubles, old.troubles, new.troubles);
        all.unsettled = all.unsettled + new.unsettled - old.unsettled;
        all.leaderless = all.leaderless + new.leaderless - old.leaderless;
        all.contested = all.contested + new.contested - old.contested;
    }
}

impl Polls {
    pub(super) fn new(polls: Vec<Poll>) -> Self {
        let mut totals = Totals::default();
        polls.iter().for_each(|poll| totals.replace(Totals::default(), Totals::of(poll)));
        Self { polls, totals }
    }

    #[inline]
    pub(super) fn totals(&self) -> Totals {
        self.totals
    }

    /// Adds empty polls up to so many.
    pub(super) fn grow(&mut self, labels: usize) {
        self.polls.resize(labels, Poll::default());
    }

    /// Changes a poll, and gives its troubles before and after.
    #[inline]
    pub(super) fn update(&mut self, label: usize, change: impl FnOnce(&mut Poll)) -> [Troubles; 2] {
        let poll = &mut self.polls[label];
        let before = Totals::of(poll);
        change(poll);
        let after = Totals::of(poll);
        self.totals.replace(before, after);
        [before.troubles, after.troubles]
    }
}

impl Deref for Polls {
    type Target = [Poll];

    #[inline]
    fn deref(&self) -> &[Poll] {
        &self.polls
    }
}
