//! Chooses the root, and passes its time on.

use super::NetworkTime;
use super::estimate::Estimate;
use crate::prelude::*;

/// After so many periods without a flood, a mote becomes a root.
const ROOT_TIMEOUT: u8 = 3;
/// One that does not know its drift waits longer, since it would change the time's rate.
const LONG_ROOT_TIMEOUT: u8 = ROOT_TIMEOUT + 2;
/// Motes that keep a time are silent for less than this many periods, whether or not they have a root.
const LONGEST_SILENCE: Micros = 3;
/// A mote that has heard nobody since its boot waits this many periods, since frames get lost.
const LONELY_WAIT: Micros = 10;
/// A mote listens through one period in this many, for motes that keep another time.
const SCOUTING: Micros = 64;
/// Stands for the root of a time that comes from no flood. It loses to every real one.
const NO_ROOT: Address = BROADCAST;
/// Once the drift is known, a time that is this far from the estimate is another time, and not an error.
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
    /// The sender's [`Reckoning`] when its clock showed `made`.
    time: u64,
    skew: i32,
    made: u32,
    /// The sender's clock at the end of the frame. The radio fills it in.
    stamp: u32,
}

impl TimeBeacon {
    /// The network's time at the end of the frame, which may have waited long for the channel.
    fn time_at_end(&self) -> Micros {
        let line = Reckoning { local: 0, time: self.time, skew: self.skew };
        line.to_network(self.stamp.wrapping_sub(self.made).into())
    }
}

/// Every mote starts as a root. Of two roots the one with the lower address stays, unless its time is
/// about a period behind: so a rebooted mote cannot set the network's clock back.
#[state]
pub struct TimeSync {
    estimate: Estimate,
    root: Address,
    sequence: u16,
    silent_periods: u8,
    has_heard_others: bool,
    /// Whether it has fitted a slope since it took on this time.
    knows_drift: bool,
    /// Whether it has already sent its time, in this period, to a mote whose time differs.
    has_answered: bool,
    /// On its own clock: until when it listens, since there may be motes with another time nearby.
    listens_until: Micros,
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
        probe: Probe,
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
        self.network_time()
    }

    #[command(time)]
    fn to_local(&mut self, time: Micros) -> Micros {
        self.estimate.line.to_local(time)
    }

    #[command(time)]
    fn is_synchronized(&mut self) -> bool {
        self.trusts_time()
    }

    #[command(time)]
    fn needs_radio(&mut self) -> bool {
        let turn = self.network_time() / self.period_length() + 1;
        let is_scout = turn % SCOUTING == Micros::from(self.provision().address()) % SCOUTING;
        is_scout || !self.trusts_time() || self.alarm().now() < self.listens_until
    }

    #[command(time)]
    fn period(&mut self) -> Micros {
        self.period_length()
    }

    fn period_length(&mut self) -> Micros {
        Micros::from(self.sync_period()) * 1000
    }

    fn network_time(&mut self) -> Micros {
        self.estimate.line.to_network(self.alarm().now())
    }

    fn is_root(&mut self) -> bool {
        self.root == self.provision().address()
    }

    /// A time near 0 is not trusted, since it may be that of a rebooted mote which has yet to hear the others.
    fn trusts_time(&mut self) -> bool {
        let period = self.period_length();
        let wait = if self.has_heard_others { LONGEST_SILENCE } else { LONELY_WAIT };
        let is_young = self.network_time() < wait * period - period / 2;
        !is_young && (self.knows_drift || self.is_root())
    }

    #[event(boot)]
    fn booted(&mut self) {
        self.root = self.provision().address();
        self.set_alarm();
    }

    fn set_alarm(&mut self) {
        self.alarm().wake_by(self.estimate.line.to_local(self.next_period).min(self.send_at.0));
    }

    #[event(alarm)]
    fn woke(&mut self) {
        let local = self.alarm().now();
        let time = self.estimate.line.to_network(local);
        if local >= self.estimate.line.to_local(self.next_period) {
            self.next_period =
                (time.max(self.next_period) + 1).next_multiple_of(self.period_length());
            self.begin_period();
        }
        if local >= self.send_at.0 {
            self.send_at = Deadline::default();
            // Naming a root that has fallen silent would keep it alive for others.
            let root = if self.silent_periods == 0 { self.root } else { NO_ROOT };
            let (sequence, skew, made) = (self.sequence, self.estimate.line.skew, local as u32);
            let beacon = TimeBeacon { root, sequence, time, skew, made, stamp: made };
            // If the last one is still waiting for the channel, the next flood makes up for this.
            self.beacons().send(BROADCAST, beacon).ok();
        }
        self.set_alarm();
    }

    fn begin_period(&mut self) {
        self.silent_periods += 1;
        self.has_answered = false;
        let timeout = if self.knows_drift { ROOT_TIMEOUT } else { LONG_ROOT_TIMEOUT };
        if self.is_root() || self.silent_periods > timeout {
            (self.root, self.silent_periods) = (self.provision().address(), 0);
            self.sequence = self.sequence.wrapping_add(1);
        } else if self.silent_periods > ROOT_TIMEOUT {
            self.root = NO_ROOT;
        }
        // A root floods. A mote that has missed a flood speaks too, for any that has just booted.
        if self.silent_periods != 1 {
            self.speak(GUARD);
        }
        self.report();
    }

    /// Broadcasts its time, `delay` from now at the earliest.
    fn speak(&mut self, delay: Micros) {
        let spread = (SPREAD * self.provision().profile().hop_time()).min(self.period_length() / 8);
        let at = self.alarm().now() + delay + Micros::from(self.random().below(spread as u32));
        self.send_at.0 = self.send_at.0.min(at);
    }

    #[event(beacons)]
    fn receive(&mut self, _: Origin, beacon: TimeBeacon) {
        let now = self.alarm().now();
        let local = self.radio().received_at().unwrap_or(now);
        let time = beacon.time_at_end();
        if time > NEVER / 2 {
            return;
        }
        self.has_heard_others = true;
        // A flood with this mote's own address as root may be from before its reboot. The mote cannot be that root
        // again until it knows its drift.
        let root = if beacon.root == self.provision().address() { NO_ROOT } else { beacon.root };
        let (own, period) = (self.estimate.line.to_network(local), self.period_length());
        // A time that is about a period ahead wins, whatever its root. The two limits differ, so that an error in a
        // stamp cannot make both motes keep their own times.
        let is_news = match root == self.root {
            _ if time > own + period - period / 8 => true,
            _ if own > time + period => false,
            true => {
                root != NO_ROOT && beacon.sequence.wrapping_sub(self.sequence).cast_signed() > 0
            }
            false => root < self.root,
        };
        let gap = time.abs_diff(own);
        if is_news {
            self.drop_misfits(root, gap);
            (self.root, self.sequence, self.silent_periods) = (root, beacon.sequence, 0);
            self.adopt(local, time);
        } else if gap > JUMP && !core::mem::replace(&mut self.has_answered, true) {
            // The sender may sleep through this mote's floods, but is awake now.
            self.speak(0);
            self.set_alarm();
        }
    }

    /// Drops the points and the drift if they do not fit the time of `root`, which is `gap` away from this mote's.
    fn drop_misfits(&mut self, root: Address, gap: Micros) {
        let period = self.period_length();
        let is_same_time = root == self.root && gap < period - period / 8;
        if !is_same_time || gap > JUMP && self.estimate.is_fitted(period) {
            self.estimate.forget();
        }
        if !is_same_time && gap > JUMP {
            // Neighbours that still keep the old time can be told of the new one only when they next speak.
            self.listens_until = self.alarm().now() + LONGEST_SILENCE * period;
            self.knows_drift = false;
        }
    }

    fn adopt(&mut self, local: Micros, time: Micros) {
        let period = self.period_length();
        self.estimate.add(local, time, period);
        self.knows_drift |= self.estimate.is_fitted(period);
        let next_period = (time + 1).next_multiple_of(period);
        self.has_answered &= next_period == self.next_period;
        self.next_period = next_period;
        self.speak(0);
        self.set_alarm();
        self.report();
        self.time().adjusted();
    }

    fn report(&mut self) {
        let reckoning = self.trusts_time().then_some(self.estimate.line);
        self.probe().reckons_time(reckoning, self.period_length());
    }
}
