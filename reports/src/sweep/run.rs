//! One run as its metrics see it.

use motenet_emulator::outcome::{Healing, Recovery};
use motenet_emulator::scenario::seconds;
use motenet_emulator::{Entry, Outcome, Scenario};

use super::spread::timed_changes;

/// An election that heals has lost its way if it takes more periods than this to agree.
pub(crate) const MOST_PERIODS_TO_AGREE: u64 = 10;

/// What kind of run an algorithm makes of a scenario.
#[derive(Clone, Copy)]
pub(super) struct Nature {
    /// Whether it keeps its leader by itself, and so repeats no elections.
    pub(crate) heals_itself: bool,
    /// That of an election that heals in either way, in microseconds.
    pub(crate) period: Option<u64>,
    /// Whether it elects once, so that its totals are the cost of that.
    is_single_election: bool,
    timed_changes: usize,
}

impl Nature {
    pub(crate) fn of(entry: Entry, scenario: &Scenario) -> Self {
        let heals_itself = entry.claims().is_some_and(|claims| claims.heals);
        let period = entry.period(scenario).map(|period| period.0);
        Self {
            heals_itself,
            period,
            is_single_election: entry.claims().is_some() && !heals_itself && period.is_none(),
            timed_changes: timed_changes(scenario),
        }
    }
}

/// What one row is made from.
pub(super) struct Run<'a> {
    pub(crate) outcome: &'a Outcome,
    /// The same election from a cold start, if that was measured and succeeded.
    pub(crate) cold: Option<&'a Outcome>,
    /// Whether the sweep repeats its elections, so that totals are not their costs.
    pub(crate) repeats: bool,
    pub(crate) nature: Nature,
}

/// The metric of this name, for a run that is in no sweep's results.
pub(crate) fn share_held(entry: Entry, scenario: &Scenario, outcome: &Outcome) -> Option<f64> {
    Run { outcome, cold: None, repeats: true, nature: Nature::of(entry, scenario) }.share_held()
}

impl Run<'_> {
    pub(crate) fn healing(&self) -> Option<&Healing> {
        self.outcome.healing.as_ref()
    }

    pub(crate) fn per_election(&self, total: u64) -> Option<f64> {
        let elections = self.outcome.elections;
        (self.repeats && !self.nature.heals_itself && elections > 0)
            .then(|| total as f64 / elections as f64)
    }

    /// The mean over a run's recoveries, if it had any.
    pub(crate) fn per_recovery(&self, measure: fn(&Recovery) -> f64) -> Option<f64> {
        let recoveries = &self.healing()?.recoveries;
        let total = recoveries.iter().map(measure).reduce(|a, b| a + b)?;
        Some(total / recoveries.len() as f64)
    }

    /// `outcome` is this run's own, or that of its cold start.
    pub(crate) fn frames_to_elect(&self, outcome: &Outcome) -> Option<f64> {
        match self.nature.heals_itself {
            true => Some(outcome.healing.as_ref()?.start?.frames as f64),
            false => self.nature.is_single_election.then_some(outcome.frames.sent as f64),
        }
    }

    pub(crate) fn frames_per_hour(&self) -> Option<f64> {
        let steady = self.outcome.steady_frames_per_hour;
        (!self.nature.is_single_election).then(|| steady.or(self.mean_frames_per_hour()))?
    }

    fn mean_frames_per_hour(&self) -> Option<f64> {
        let (mut frames, mut time) = (self.outcome.frames.sent, self.outcome.end);
        // Where elections repeat, the first is one like any other.
        if self.nature.heals_itself {
            let once = self.one_off_elections();
            let rest = time.saturating_sub(once.iter().map(|it| it.took).sum());
            if Some(rest) >= self.nature.period {
                (frames, time) =
                    (frames.saturating_sub(once.iter().map(|it| it.frames).sum()), rest);
            }
        }
        (time > 0).then(|| frames as f64 * 3600.0 / seconds(time))
    }

    pub(crate) fn share_held(&self) -> Option<f64> {
        let (healing, end) = (self.healing()?, self.outcome.end);
        let most = MOST_PERIODS_TO_AGREE * self.nature.period?;
        let excused: u64 = self.one_off_elections().iter().map(|it| it.took.min(most)).sum();
        // Both are at least the time, over all motes, without one leader.
        let by_share = (1.0 - healing.share_with_one_leader) * end as f64;
        let lapses = by_share.min((healing.leaderless + healing.contested) as f64);
        let rest = end.saturating_sub(excused).max(1) as f64;
        Some(1.0 - ((lapses - excused as f64) / rest).clamp(0.0, 1.0))
    }

    /// The first election, and the longest recoveries, one for each time that a timed fault changes the network.
    fn one_off_elections(&self) -> Vec<Recovery> {
        let Some(healing) = self.healing() else { return Vec::new() };
        let mut once = healing.recoveries.clone();
        once.sort_by_key(|recovery| std::cmp::Reverse(recovery.took));
        once.truncate(self.nature.timed_changes);
        once.extend(healing.start);
        // A recovery is followed to its end, and the totals stop at the duration.
        for recovery in &mut once {
            let within = recovery.took.min(self.outcome.end.saturating_sub(recovery.began));
            let share = within as f64 / recovery.took.max(1) as f64;
            (recovery.took, recovery.frames) = (within, (recovery.frames as f64 * share) as u64);
        }
        once
    }
}
