//! The Trickle algorithm of RFC 6206, whose rules the comments number.

use crate::prelude::*;

/// Says when to broadcast: soon while neighbours disagree, and less and less often while they agree.
#[interface]
pub trait Trickle {
    /// Starts afresh, with the shortest interval.
    #[command]
    fn start(pace: Pace);
    /// Nothing is transmitted until the next `start`.
    #[command]
    fn stop();
    /// A neighbour has said what this mote would.
    #[command]
    fn consistent();
    /// A neighbour disagrees, or there is news.
    #[command]
    fn inconsistent();
    /// It is time to broadcast.
    #[event]
    fn transmit();
}

/// The RFC's Imin, Imax and k.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pace {
    /// In milliseconds; less than 2 counts as 2.
    pub shortest: u32,
    /// How often the interval may double.
    pub doublings: u8,
    /// A mote that has heard this many agree keeps silent for the interval. With 0 it never does.
    pub redundancy: u8,
}

impl Pace {
    /// With a shortest interval in which many neighbours can broadcast, even if they sleep.
    pub(crate) fn slowed_for(self, profile: &Profile) -> Self {
        Self { shortest: self.shortest.max(profile.wake / 1000 * 16), ..self }
    }
}

#[state]
pub struct TrickleTimer {
    pace: Pace,
    /// How often the interval has doubled; none while stopped.
    doubled: Option<u8>,
    heard: u8,
    /// While it waits to transmit: how much of the interval will then be left.
    rest: Option<u32>,
}

#[component(provides(trickle: Trickle), uses(timer: Timer, random: Random))]
impl TrickleTimer {
    #[command(trickle)]
    fn start(&mut self, pace: Pace) {
        self.pace = pace;
        self.begin_interval(0); // Rule 1.
    }

    #[command(trickle)]
    fn stop(&mut self) {
        self.doubled = None;
        self.timer().stop();
    }

    #[command(trickle)]
    fn consistent(&mut self) {
        self.heard = self.heard.saturating_add(1); // Rule 3.
    }

    #[command(trickle)]
    fn inconsistent(&mut self) {
        if self.doubled > Some(0) {
            self.begin_interval(0); // Rule 6.
        }
    }

    #[event(timer)]
    fn fired(&mut self) {
        if let Some(rest) = self.rest.take() {
            self.timer().start_one_shot(rest);
            if self.pace.redundancy == 0 || self.heard < self.pace.redundancy {
                self.trickle().transmit(); // Rule 4.
            }
        } else if let Some(doubled) = self.doubled {
            self.begin_interval(doubled.saturating_add(1).min(self.pace.doublings)); // Rule 5.
        }
    }

    /// Rule 2.
    fn begin_interval(&mut self, doubled: u8) {
        let interval =
            self.pace.shortest.max(2).saturating_mul(2u32.saturating_pow(doubled.into()));
        let time = interval.div_ceil(2) + self.random().below(interval / 2);
        *self =
            Self { pace: self.pace, doubled: Some(doubled), heard: 0, rest: Some(interval - time) };
        self.timer().start_one_shot(time);
    }
}

configuration! {
    /// One Trickle timer.
    pub struct TrickleC provides(trickle: Trickle), uses(alarm: Alarm, random: Random) {
        rules: TrickleTimer,
        timer: MilliTimer,
    }
    self.trickle -> rules.trickle;
    rules.timer -> timer.timer;
    rules.random -> self.random;
    timer.alarm -> self.alarm;
}
