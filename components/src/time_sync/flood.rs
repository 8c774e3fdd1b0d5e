//! Chooses the root, and passes its time on.

use super::NetworkTime;
use super::estimate::Estimate;
use crate::prelude::*;

/// After so many periods without a flood, a mote becomes a root.
const ROOT_TIMEOUT: u8 = 3;
/// A time that is this far from a mote's estimate is another time, and not an error.
const JUMP: Micros = 50_000;
/// A root waits this long into a period, for motes that wake a little late.
const GUARD: Micros = 10_000;
/// A mote passes a flood on within this many broadcasts' time, so that few collide.
const SPREAD: Micros = 16;

/// One mote's part of a flood.
#[message(kind = 160, attributes = Attributes::STAMPED)]
pub struct TimeBeacon {
    root: Address,
    sequence: u16,
    /// The network's time when the sender's clock showed `made`.
    time: u64,
    made: u32,
    /// The sender's clock at the end of the frame. The radio fills it in.
    stamp: u32,
}

/// Every mote starts as a root. Of two roots the one with the lower address stays, unless its time is
/// more than a period behind: so a rebooted mote cannot set the network's clock back.
#[state]
pub struct TimeSync {
    estimate: Estimate,
    root: Address,
    sequence: u16,
    silent_periods: u8,
    /// The periods in which it has had a flood since its time last jumped, up to 2.
    floods: u8,
    /// In network time.
    next_period: Micros,
    send_at: Deadline,
}

#[component(
    provides(time: NetworkTime),
    uses(
        boot: Boot,
        provision: Provision,
        alarm: Alarm,
        random: Random,
        radio: RadioControl,
        beacons: Messaging<TimeBeacon>,
    ),
    parameters(
        /// The time between floods of the network's time
        sync_period: Millis = 10_000 in 1_000..=3_600_000,
    ),
)]
impl TimeSync {
    #[command(time)]
    fn now(&mut self) -> Micros {
        self.estimate.to_network(self.alarm().now())
    }

    #[command(time)]
    fn to_local(&mut self, time: Micros) -> Micros {
        self.estimate.to_local(time)
    }

    #[command(time)]
    fn is_synchronized(&mut self) -> bool {
        self.floods == 2
    }

    #[command(time)]
    fn period(&mut self) -> Micros {
        self.period_length()
    }

    fn period_length(&mut self) -> Micros {
        Micros::from(self.sync_period()) * 1000
    }

    #[event(boot)]
    fn booted(&mut self) {
        self.root = self.provision().address();
        self.set_alarm();
    }

    fn set_alarm(&mut self) {
        self.alarm().wake_by(self.estimate.to_local(self.next_period).min(self.send_at.0));
    }

    #[event(alarm)]
    fn woke(&mut self) {
        let local = self.alarm().now();
        let time = self.estimate.to_network(local);
        if local >= self.estimate.to_local(self.next_period) {
            self.next_period =
                (time.max(self.next_period) + 1).next_multiple_of(self.period_length());
            self.begin_period();
        }
        if local >= self.send_at.0 {
            self.send_at = Deadline::default();
            let (root, sequence, made) = (self.root, self.sequence, local as u32);
            let beacon = TimeBeacon { root, sequence, time, made, stamp: made };
            // If the last one is still waiting for the channel, the next flood makes up for this.
            self.beacons().send(BROADCAST, beacon).ok();
        }
        self.set_alarm();
    }

    fn begin_period(&mut self) {
        let address = self.provision().address();
        self.silent_periods += 1;
        if self.root == address || self.silent_periods > ROOT_TIMEOUT {
            (self.root, self.sequence) = (address, self.sequence.wrapping_add(1));
            self.pass_on(GUARD);
        }
    }

    /// Takes part in a flood, `delay` from now at the earliest.
    fn pass_on(&mut self, delay: Micros) {
        if core::mem::take(&mut self.silent_periods) > 0 {
            self.floods = (self.floods + 1).min(2);
        }
        let spread = (SPREAD * self.provision().profile().hop_time()).min(self.period_length() / 8);
        let at = self.alarm().now() + delay + Micros::from(self.random().below(spread as u32));
        self.send_at.0 = self.send_at.0.min(at);
    }

    #[event(beacons)]
    fn receive(&mut self, _: Origin, beacon: TimeBeacon) {
        let now = self.alarm().now();
        let local = self.radio().received_at().unwrap_or(now);
        let time = beacon.time.saturating_add(beacon.stamp.wrapping_sub(beacon.made).into());
        let (own, period) = (self.estimate.to_network(local), self.period_length());
        let is_news = match beacon.root == self.root {
            _ if time.abs_diff(own) > period => time > own,
            true => beacon.sequence.wrapping_sub(self.sequence).cast_signed() > 0,
            false => beacon.root < self.root,
        };
        if !is_news {
            return;
        }
        let has_jumped = time.abs_diff(own) > JUMP;
        if has_jumped || beacon.root != self.root {
            self.estimate.forget();
        }
        if has_jumped && (beacon.root != self.root || time.abs_diff(own) > period) {
            (self.floods, self.silent_periods) = (0, 1);
        }
        self.estimate.add(local, time);
        (self.root, self.sequence) = (beacon.root, beacon.sequence);
        self.next_period = (time + 1).next_multiple_of(period);
        self.pass_on(0);
        self.set_alarm();
        self.time().adjusted();
    }
}
