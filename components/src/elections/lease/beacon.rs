//! Where radios sleep: rare long packets, by which two networks that meet notice each other.

use super::note::{Heard, Manner};
use super::schedule::Schedule;
use super::speech::Speech;
use super::timing::{Times, bound};
use crate::prelude::*;

/// A mote skips its beacon if its neighbours' beacons may already take the channel for 1/`SHARE` of the time.
const SHARE: Micros = 10;
/// After an election, the time between beacons grows by this factor with each.
const GROWTH: Micros = 4;

/// Where radios always listen, it does nothing.
#[interface]
pub trait Beacons {
    /// The mote has a new leader. Its first beacons come soon, for neighbours that the news has missed.
    #[command]
    fn start();
    /// It has none.
    #[command]
    fn stop();
}

#[state]
pub struct Beacon {
    due: Deadline,
    /// The most periods from the last beacon to the next.
    periods: Micros,
    /// How many beacons of others it has heard since its own last one.
    heard: u16,
}

#[component(
    provides(beacons: Beacons),
    uses(speech: Speech, schedule: Schedule, alarm: Alarm, random: Random, provision: Provision),
)]
impl Beacon {
    #[command(beacons)]
    fn start(&mut self) {
        if self.times().sleeps() {
            self.periods = 0;
            self.plan();
        }
    }

    #[command(beacons)]
    fn stop(&mut self) {
        self.due = Deadline::default();
    }

    #[event(speech)]
    fn heard(&mut self, heard: Heard) {
        self.heard = self.heard.saturating_add((heard.manner() == Manner::Beacon).into());
    }

    #[event(alarm)]
    fn woke(&mut self) {
        let now = self.alarm().now();
        if now < self.due.0 {
            return self.alarm().wake_by(self.due.0);
        }
        let (times, clear_at) = (self.times(), self.speech().clear_at());
        if Micros::from(self.heard) * times.wake * SHARE >= self.periods * times.period {
            return self.plan();
        } else if now < clear_at {
            return self.wait(clear_at, times.wake);
        }
        // A mutual beacon is half as long, but relies on the neighbour's beacon for the other half. So it is used only
        // once both send at the regular rate.
        let is_regular = self.periods == self.most_periods();
        let attributes = if is_regular { Attributes::MUTUAL } else { Attributes::empty() };
        self.speech().say_long(Manner::Beacon, attributes);
        self.plan();
    }

    fn plan(&mut self) {
        let (period, most, last) = (self.times().period, self.most_periods(), self.periods);
        (self.periods, self.heard) = ((GROWTH * last).clamp(1, most), 0);
        let next = self.schedule().heartbeat();
        let heartbeat = match last {
            0 => next.saturating_sub(period),
            // Motes that began together spread out before their beacons become regular.
            _ if last < most => next + self.below(self.periods) * period,
            _ => next + (most - 1) * period,
        };
        // A beacon takes the channel, so it keeps well away from the heartbeats.
        self.wait(heartbeat + period / 4, period / 2);
    }

    fn most_periods(&mut self) -> Micros {
        let times = self.times();
        (times.beacon_interval() / times.period).max(1)
    }

    fn wait(&mut self, from: Micros, within: Micros) {
        self.due.0 = from + self.below(within);
        self.alarm().wake_by(self.due.0);
    }

    fn below(&mut self, time: Micros) -> Micros {
        self.random().below(bound(time)).into()
    }

    fn times(&mut self) -> Times {
        Times::of(&self.provision().profile())
    }
}
