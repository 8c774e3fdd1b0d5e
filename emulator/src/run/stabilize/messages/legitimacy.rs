//! The observer of a rule set over messages, which judges it by the motes' true states.

use std::cell::Cell;
use std::sync::Arc;

use motenet_components::prelude::Micros;

use super::Timing;
use super::configuration::Configuration;
use super::streak::Streak;
use crate::Outcome;
use crate::engine::{Motes, World};
use crate::observe::Change;
use crate::observe::outcome::{Convergence, Stabilization, Violation};
use crate::run::stabilize::{Model, Moment};
use crate::scenario::{Time, seconds};

pub(crate) struct Legitimacy {
    /// The rules on the whole network.
    intact: Arc<Model>,
    timing: Timing,
    configuration: Configuration,
    /// A mote or a link has come or gone in the event that is under way.
    is_reshaped: bool,
    /// The motes that have booted or crashed since the last fault was read. None if links have changed too.
    switched: Option<Vec<u32>>,
    /// Set while the network is legitimate.
    streak: Option<Streak>,
    recoveries: Vec<Convergence>,
    /// When the last of them began.
    last_fault: Micros,
    changes: u64,
    /// Whether there has been a change since [`Self::show`].
    pub(crate) has_news: bool,
    /// Until it is shown: what a corruption struck, after how many changes, and its victims.
    struck: Option<(Configuration, u64, Vec<u32>)>,
}

impl Legitimacy {
    pub(super) fn new(
        intact: Arc<Model>,
        timing: Timing,
        world: &World,
        motes: &dyn Motes,
    ) -> Self {
        Self {
            configuration: Configuration::read(&intact, world, motes),
            intact,
            timing,
            is_reshaped: false,
            switched: None,
            streak: None,
            recoveries: Vec::new(),
            last_fault: 0,
            changes: 0,
            has_news: false,
            struck: None,
        }
    }

    /// A mote of the layout has booted or crashed, whether or not that is a fault.
    pub(crate) fn note_switch(&mut self, mote: u32) {
        self.switched.iter_mut().for_each(|switched| switched.push(mote));
    }

    /// A fault has struck, which [`Self::follow`] will read.
    pub(crate) fn note_fault(&mut self, change: Change) {
        self.is_reshaped = true;
        self.switched.take_if(|_| !matches!(change, Change::Mote(_)));
    }

    /// Reads the motes after the start or a fault, which has `corrupted` these.
    pub(crate) fn begin_recovery(&mut self, corrupted: Vec<u32>, world: &World, motes: &dyn Motes) {
        let (now, is_start) = (world.now(), self.recoveries.is_empty());
        self.recoveries.push(Convergence {
            from_second: Some(seconds(now)),
            corrupted: corrupted.len(),
            ..Convergence::default()
        });
        let switched = self.switched.replace(Vec::new());
        if let Some(mut changed) = switched.filter(|_| corrupted.is_empty()) {
            changed.push(world.running);
            self.configuration.read_around(&changed, world, motes);
            self.struck = None;
        } else {
            let after = Configuration::read(&self.intact, world, motes);
            let before = std::mem::replace(&mut self.configuration, after);
            self.struck =
                (!is_start && !corrupted.is_empty()).then_some((before, self.changes, corrupted));
        }
        self.changes += u64::from(!is_start);
        (self.last_fault, self.is_reshaped, self.has_news) = (now, false, true);
        self.restart_streak(now);
    }

    /// Sees what an event has changed. A lapse after the network has settled violates closure.
    pub(crate) fn follow(&mut self, world: &mut World, motes: &dyn Motes) {
        if self.is_reshaped {
            return self.begin_recovery(Vec::new(), world, motes);
        }
        let running = Some(world.running).filter(|&mote| world.is_up(mote));
        let Some(step) = running.and_then(|it| self.configuration.update(it, motes)) else {
            return;
        };
        (self.changes, self.has_news) = (self.changes + 1, true);
        match &mut self.streak {
            Some(streak) if step.is_rightful && self.configuration.is_legitimate() => {
                if step.used_token {
                    *streak.turns.entry(step.mote).or_default() += 1;
                }
                return;
            }
            Some(streak) if streak.has_settled => {
                let (mote, now) = (step.mote, Time(world.now()));
                let what = format!("mote {mote} leaves the legitimate configurations at {now}");
                world.violation.get_or_insert(Violation::of_rules("closure", what));
            }
            _ => {}
        }
        self.restart_streak(world.now());
    }

    fn restart_streak(&mut self, now: Micros) {
        self.streak = self.configuration.is_legitimate().then(|| Streak::new(now, self.timing));
        self.recoveries.last_mut().expect("the start is one").seconds =
            self.streak.as_ref().map(|_| seconds(now - self.last_fault));
    }

    /// Takes every look at the neighbour tables that is due. Nothing has happened since the first was.
    pub(crate) fn catch_up(&mut self, world: &World, motes: &dyn Motes) {
        while let Some(streak) = self.streak.as_mut().filter(|it| it.next_look <= world.now()) {
            streak.look(&self.intact, self.timing, world, motes);
        }
    }

    /// How long to run before the next look, unless it has seen enough or patience is at its end.
    pub(crate) fn time_to_wait(&self, now: Micros) -> Option<Micros> {
        // Far more than the built-in algorithms need, even with half of all messages lost.
        let patience = self.timing.period().saturating_mul(5000 + 40 * self.intact.reach());
        let end = patience.saturating_add(self.timing.last_planned);
        let next_look = match &self.streak {
            Some(streak) if streak.has_lasted => return None,
            Some(streak) => streak.next_look,
            None => self.timing.look_after(now),
        };
        (now < end).then(|| next_look.min(end) - now)
    }

    /// The largest id that acts as a leader, by its number in the layout.
    pub(crate) fn foremost_leader(&self) -> Option<u32> {
        let (model, execution) = (self.configuration.model(), &self.configuration.execution);
        let leader =
            model.leaders(&*execution.system).max_by_key(|&it| model.network().place(it).id);
        leader.map(|mote| model.network().origins()[mote as usize])
    }

    /// Shows `watcher` the present configuration, after the one that a corruption has just struck.
    pub(crate) fn show(
        &mut self,
        world: &mut World,
        is_end: bool,
        stopped: &Cell<bool>,
        watcher: &mut dyn FnMut(&Moment),
    ) {
        self.has_news = false;
        let mut records = world.trace.as_mut().map(std::mem::take).unwrap_or_default();
        let struck = self.struck.take();
        let before = struck.as_ref().map(|(before, step, victims)| (before, *step, &victims[..]));
        for (configuration, step, corrupted) in
            before.into_iter().chain([(&self.configuration, self.changes, &[][..])])
        {
            watcher(&Moment {
                records: &std::mem::take(&mut records),
                execution: &configuration.execution,
                picks: &[],
                has_token: self.intact.has_token(),
                stopped,
                corrupted,
                step,
                time: Some(world.now()),
                is_landmark: is_end || !corrupted.is_empty(),
            });
        }
    }

    /// Completes the outcome of a run that ends now.
    pub(crate) fn judge(self, world: &mut World, mut outcome: Outcome) -> Outcome {
        let (model, execution) = (self.configuration.model(), &self.configuration.execution);
        let (now, system, whole) = (world.now(), &*execution.system, self.intact.network());
        let is_one_way = |(a, b): (u32, u32)| {
            let [a, b] = [a, b].map(|mote| whole.origins()[mote as usize]);
            let passes = |a, b| world.links.passes(world.layout.topology(), a, b);
            world.is_up(a) && world.is_up(b) && passes(a, b) != passes(b, a)
        };
        if !model.rules.bears_one_way_links() && whole.edges().into_iter().any(is_one_way) {
            world.assumption_broken("a link works both ways or not at all");
        }
        let settled = self.streak.as_ref().is_some_and(|streak| streak.has_settled);
        if !settled {
            let end = Time(now);
            outcome.explanation =
                Some(format!("it had not stayed legitimate for long when the run ended at {end}"));
        } else if world.violation.is_none() {
            world.violation = model.wrong_leaders(system);
        }
        let periods = (now as f64 / self.timing.period() as f64).max(1.0);
        let figures = Stabilization {
            period: Some(seconds(self.timing.period())),
            seconds: self.recoveries.last().and_then(|last| last.seconds).filter(|_| settled),
            recoveries: self.recoveries,
            total_seconds: Some(seconds(now)),
            messages_per_period: Some(
                outcome.messages.upkeep as f64 / periods / outcome.motes as f64,
            ),
            silent: execution.enabled().is_empty(),
            motes_served: self.streak.filter(|_| model.has_token()).map(|it| it.turns.len()),
            states: whole.motes().map(|mote| system.text(mote)).collect(),
            ..Stabilization::default()
        };
        model.outcome(system, settled, figures, outcome)
    }
}
