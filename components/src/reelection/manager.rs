//! Decides when an epoch begins, and holds an election in each.

use super::epoch::Epoch;
use super::hello::HelloTimer;
use super::interfaces::{Epochs, Neighbourhood, Stage};
use crate::net::Retries;
use crate::prelude::*;

/// How long a mote waits for further changes before it begins an epoch.
const HOLD_OFF: Micros = 250_000;
/// A further, random wait ranges over the time in which a wave crosses so many links, up to a limit.
const WAVE_HOPS: Micros = 16;
const WIDEST_SPREAD: Micros = 4_000_000;
/// How often failed epochs double a wait.
const MOST_DOUBLINGS: u8 = 6;
/// The root gives up an epoch in which nothing has happened for this many periods.
const IDLE_PERIODS: u32 = 3;

/// Holds an election in each epoch. The last result stands until the next is in.
#[state]
pub struct EpochManager {
    id: Id,
    result: Option<Belief>,
    has_started: bool,
    /// The app has called `elect`, or a cold start needs this mote to act as if it had.
    may_begin: bool,
    /// Tables here are too small for a cold start without a tree.
    needs_tree: bool,
    /// When to begin an epoch, because this one is out of date.
    next_epoch: Deadline,
    /// How many epoch numbers it has seen since its last result.
    failed_epochs: u8,
    /// The epochs that it has given up since one was finished.
    given_up: u8,
    /// The periods that have begun in this epoch, and since the last message came.
    periods: u32,
    quiet_periods: u32,
    /// When the first of those quiet periods began.
    quiet_since: Micros,
    has_reported: bool,
    /// What the election last asked its alarm for.
    election_alarm: Deadline,
}

impl EpochManager {
    /// Counts a period of the epoch, and says whether this mote has progress to report.
    fn begin_period(&mut self, now: Micros) -> bool {
        (self.periods, self.has_reported) = (self.periods.saturating_add(1), false);
        let is_active = self.quiet_periods == 0 || self.election_alarm.0 != NEVER;
        if is_active {
            (self.quiet_periods, self.quiet_since) = (0, now);
        }
        is_active && self.periods > 1
    }

    /// Counts a quiet period, and says whether there have been too many.
    fn times_out(&mut self, now: Micros, delivery: Micros) -> bool {
        let is_stuck = self.quiet_periods >= IDLE_PERIODS << self.given_up
            && now - self.quiet_since >= delivery.saturating_mul(1 << self.given_up);
        self.quiet_periods = self.quiet_periods.saturating_add(1);
        is_stuck
    }

    /// The range of the random wait before an epoch. It grows with the medium's delay, the crowd
    /// and each failed epoch, or rival waves would fill the channel.
    fn spread(&self, retries: Retries, hello_pause: Micros) -> u32 {
        let wave = WAVE_HOPS.saturating_mul(retries.timeout + Micros::from(retries.widest_spread));
        // After one fault only a few motes begin waves, and on wires those do not disturb each other.
        let has_few_rivals =
            self.result.is_some() && self.failed_epochs == 0 && !retries.shares_channel();
        let crowd = if has_few_rivals { 0 } else { hello_pause + (HOLD_OFF << self.failed_epochs) };
        let spread = wave.min(WIDEST_SPREAD) + crowd;
        spread.try_into().unwrap_or(u32::MAX)
    }
}

#[component(
    provides(election: LeaderElection, inner_alarm: Alarm),
    uses(
        inner: LeaderElection,
        epochs: Epochs,
        neighbourhood: Neighbourhood,
        hellos: HelloTimer,
        alarm: Alarm,
        random: Random,
        provision: Provision,
        probe: Probe,
    ),
    parameters(
        /// Whether to elect again in each period, and not only after a fault
        periodic: bool = true,
    ),
)]
impl EpochManager {
    #[command(election)]
    fn init(&mut self, id: Id) {
        *self = Self { id, ..Self::default() };
        self.neighbourhood().init(id);
        self.epochs().init(id);
        if self.cold().is_some() {
            self.post(Task::ReportStart);
        }
    }

    #[command(election)]
    fn get(&mut self) -> Option<Id> {
        Some(self.result?.leader)
    }

    #[command(election)]
    fn get_status(&mut self) -> Status {
        Status::of(self.result)
    }

    /// Begins an epoch if it is this mote's turn, and the last is over.
    #[command(election)]
    #[inline(never)]
    fn elect(&mut self) -> Result<(), Error> {
        let is_first = !core::mem::replace(&mut self.may_begin, true);
        let (stage, cold) = (self.epochs().stage(), self.cold());
        match stage {
            Stage::Void => self.plan_epoch(),
            Stage::Electing if is_first && self.is_treeless() => {
                return self.inner().elect();
            }
            _ if cold.is_some() => {
                return Err(if self.result.is_some() { Error::Already } else { Error::Busy });
            }
            Stage::Done if self.epochs().is_root() => {
                self.given_up = 0;
                if !self.periodic() {
                    return Err(Error::Already);
                }
                self.epochs().begin();
            }
            _ => {
                if is_first && self.next_epoch.0 != NEVER {
                    self.next_epoch = Deadline::default();
                    self.plan_epoch();
                }
                self.watch_progress();
                return Err(if stage == Stage::Done { Error::Already } else { Error::Busy });
            }
        }
        Ok(())
    }

    /// While an epoch lasts longer than a period, motes that are at work tell the root. So a slow
    /// election is never cut short, and one that is stuck is given up.
    fn watch_progress(&mut self) {
        let (now, delivery) = (self.alarm().now(), self.hellos().retries().time_to_silence());
        if self.begin_period(now) {
            self.report_progress();
        }
        if self.times_out(now, delivery) && self.epochs().is_root() {
            self.given_up = (self.given_up + 1).min(MOST_DOUBLINGS);
            self.probe().tally("epochs given up");
            self.epochs().begin();
        }
    }

    fn report_progress(&mut self) {
        if !core::mem::replace(&mut self.has_reported, true) {
            self.epochs().report_progress();
        }
    }

    #[event(epochs)]
    fn progressed(&mut self, is_report: bool) {
        if is_report {
            self.report_progress();
        }
        if !is_report || self.epochs().is_root() {
            self.quiet_periods = 0;
        }
    }

    #[event(neighbourhood)]
    fn crowded(&mut self) {
        (self.needs_tree, self.may_begin) = (true, true);
        if self.epochs().stage() == Stage::Void || self.is_treeless() {
            self.plan_epoch();
        }
    }

    #[event(neighbourhood)]
    fn searched(&mut self) {
        let is_first = self.epochs().current().is_none();
        if self.cold() == Some(Groundwork::Neighbours) && is_first && !self.needs_tree {
            let initiates = self.may_begin;
            self.epochs().begin_without_tree();
            if initiates {
                self.start_election();
            }
        } else if self.epochs().stage() == Stage::Void {
            self.plan_epoch();
        }
    }

    #[event(epochs)]
    fn outdated(&mut self) {
        // On a cold start, a mote that is no initiator may be the only one to notice.
        self.may_begin |= self.cold().is_some() && self.epochs().current().is_some();
        self.probe().noticed();
        self.plan_epoch();
    }

    #[event(epochs)]
    fn prompted(&mut self) {
        if !core::mem::replace(&mut self.may_begin, true)
            && self.epochs().stage() == Stage::Electing
        {
            self.start_election();
        }
    }

    /// Plans the next epoch, after a random wait.
    #[inline(never)]
    fn plan_epoch(&mut self) {
        let is_ready = self.may_begin && self.neighbourhood().has_searched();
        if self.next_epoch.0 == NEVER && (is_ready || self.epochs().stage() != Stage::Void) {
            let spread = self.spread(self.hellos().retries(), self.hellos().short_pause());
            let extra = self.random().below(spread);
            self.next_epoch.0 = self.alarm().now() + HOLD_OFF + Micros::from(extra);
            self.alarm().wake_by(self.next_epoch.0);
        }
    }

    #[event(alarm)]
    fn woke(&mut self) {
        let now = self.alarm().now();
        if now < self.next_epoch.0 {
            self.alarm().wake_by(self.next_epoch.0);
        } else if self.may_begin {
            self.epochs().begin();
        }
        if now < self.election_alarm.0 {
            return self.alarm().wake_by(self.election_alarm.0);
        }
        self.election_alarm = Deadline::default();
        self.inner_alarm().woke();
    }

    #[command(inner_alarm)]
    fn now(&mut self) -> Micros {
        self.alarm().now()
    }

    #[command(inner_alarm)]
    fn wake_by(&mut self, deadline: Micros) {
        self.election_alarm.0 = self.election_alarm.0.min(deadline);
        self.alarm().wake_by(deadline);
    }

    #[event(epochs)]
    fn joined(&mut self, has_new_number: bool) {
        self.failed_epochs = (self.failed_epochs + u8::from(has_new_number)).min(MOST_DOUBLINGS);
        (self.next_epoch, self.periods, self.quiet_periods) = (Deadline::default(), 0, 0);
    }

    #[event(epochs)]
    #[inline(never)]
    fn reset(&mut self) {
        self.election_alarm = Deadline::default();
        self.inner().init(self.id);
    }

    #[event(epochs)]
    fn ready(&mut self) {
        self.start_election();
    }

    fn start_election(&mut self) {
        // This fails only if another mote's message has already started the election, which is as good.
        let _ = self.inner().elect();
    }

    #[event(inner)]
    fn started(&mut self) {
        self.signal_start();
    }

    #[task]
    fn report_start(&mut self) {
        self.signal_start();
    }

    fn signal_start(&mut self) {
        if !core::mem::replace(&mut self.has_started, true) {
            self.election().started();
        }
    }

    #[event(inner)]
    fn elect_done(&mut self, leader: Id, is_leader: bool) {
        (self.result, self.failed_epochs) = (Some(Belief { leader, is_leader }), 0);
        self.epochs().conclude(leader);
        self.election().elect_done(leader, is_leader);
    }

    fn is_treeless(&mut self) -> bool {
        self.epochs().current() == Some(Epoch::TREELESS)
    }

    fn cold(&mut self) -> Option<Groundwork> {
        self.provision().profile().cold
    }
}
