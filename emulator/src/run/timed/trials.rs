//! The two kinds of run that a plan is made from. Each lasts as long as its network needs.

use motenet_components::model::Micros;

use super::plan::{Fault, Planned};
use crate::scenario::SECOND;
use crate::{Error, Outcome, Simulation};

/// How long the first election may take, unless a recovery may take longer.
const TIME_TO_START: Micros = 900 * SECOND;
/// In this time trees and link estimates settle after the first election.
const WARM_UP_HEARTBEATS: Micros = 6;
/// A period has several hellos.
const WARM_UP_PERIODS: Micros = 2;
/// From a message until its frame has left a radio that need not wait.
const TIME_TO_SEND: Micros = 30_000;
/// A network that idles shows all that it does within this time.
const LONGEST_STEADY_RUN: Micros = 4 * 86_400 * SECOND;

/// What came of a leader's crash.
#[doc(hidden)]
pub struct Takeover {
    /// The mote and the time, unless no mote ever led.
    pub crash: Option<(u32, Micros)>,
    /// None if the run was given up with nothing violated.
    pub outcome: Option<Outcome>,
    /// Those that it took, up to the recovery.
    pub events: u64,
}

impl Simulation {
    /// Crashes the leader of the settled network, a share `phase` of a period after its next message.
    /// A small share is the worst case, since the others then wait longest before they miss it.
    /// The run is given up if the recovery takes over `limit`.
    #[doc(hidden)]
    pub fn crash_leader(mut self, phase: f64, limit: Micros) -> Result<Takeover, Error> {
        let period = self.monitor.time_to_settle() / 2;
        let has_agreed = |it: &Self| {
            let leadership = it.world().leadership.as_ref();
            leadership.is_some_and(|leadership| leadership.first_settled.is_some())
        };
        self.skip_projection();
        self.wait_for(has_agreed, limit.max(TIME_TO_START))?;
        if has_agreed(&self) {
            let has_heartbeats = self.monitor.claims.is_some_and(|claims| claims.heals);
            self.run_for(
                period * if has_heartbeats { WARM_UP_HEARTBEATS } else { WARM_UP_PERIODS },
            )?;
            self.wait_for(|it| it.leader().is_some(), limit)?;
        }
        let Some(leader) = self.leader().filter(|_| has_agreed(&self)) else {
            return self.without_recovery(None);
        };
        self.wait_for_message(leader, period)?;
        // Whole milliseconds keep a scenario that repeats this short.
        let time = self.now() + TIME_TO_SEND + (phase * period as f64) as Micros;
        let time = time.next_multiple_of(1000);
        self.plan(time, Planned::unnamed(Fault::Crash(Some(leader))));
        self.run_for(time - self.now())?;
        let has_recovered = |it: &Self| {
            it.world().leadership.as_ref().is_some_and(|leadership| !leadership.is_recovering())
        };
        self.wait_for(has_recovered, limit)?;
        if !has_recovered(&self) {
            return self.without_recovery(Some((leader, time)));
        }
        self.duration = Some(self.now());
        let events = self.events();
        Ok(Takeover { crash: Some((leader, time)), outcome: Some(self.run()?), events })
    }

    fn without_recovery(self, crash: Option<(u32, Micros)>) -> Result<Takeover, Error> {
        let (has_failed, events) = (self.world().violation.is_some(), self.events());
        Ok(Takeover { crash, outcome: has_failed.then(|| self.finish()).transpose()?, events })
    }

    /// Runs until the steady state rests on about so many events, and projects lifetimes from just those.
    #[doc(hidden)]
    pub fn run_steadily(mut self, events: u64) -> Result<Outcome, Error> {
        let is_known = |it: &Self| {
            let has_enough = it.estimate().is_some_and(|estimate| estimate.events >= events);
            has_enough || !it.drain.deaths.is_empty()
        };
        self.wait_for(is_known, LONGEST_STEADY_RUN.max(16 * self.monitor.time_to_settle()))?;
        self.duration = Some(self.now());
        while self.proceed(u64::MAX)? {}
        self.end_on_time();
        self.finish()
    }

    /// Runs until `is_done`, or for `limit`. It looks less often as time goes on.
    fn wait_for(&mut self, is_done: impl Fn(&Self) -> bool, limit: Micros) -> Result<(), Error> {
        let mut waited = 0;
        while waited < limit && !is_done(self) && self.world().violation.is_none() {
            let step = (waited / 8).max(SECOND / 10).min(limit - waited);
            self.run_for(step)?;
            waited += step;
        }
        Ok(())
    }

    /// Runs until a mote's election sends, or for a period if it does not report that.
    fn wait_for_message(&mut self, mote: u32, period: Micros) -> Result<(), Error> {
        let end = self.now() + period + period / 4;
        self.allow_events_until(end);
        let mut sent = self.world().sent;
        while self.step(end)? && (self.world().sent == sent || self.last_to_run() != mote) {
            sent = self.world().sent;
        }
        Ok(())
    }

    fn run_for(&mut self, time: Micros) -> Result<(), Error> {
        let end = self.now() + time;
        self.allow_events_until(end);
        self.run_until(end)
    }

    /// Raises the budget to that of a run which lasts until then.
    fn allow_events_until(&mut self, end: Micros) {
        let budget = self.monitor.budget(self.layout(), Some(end), true).max(self.budget);
        self.platform.world.fuel += budget - self.budget;
        self.budget = budget;
    }
}
