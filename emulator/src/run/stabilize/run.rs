//! One run, and the observer that judges it.

use std::cell::Cell;
use std::hash::{BuildHasher, Hash, Hasher};

use rustc_hash::FxBuildHasher;

use super::daemon::{Junk, Scheduler};
use super::execution::{Execution, Pick};
use super::recurrence::Recurrence;
use super::{Model, Moment, faults, script};
use crate::error::refuse;
use crate::observe::outcome::{Convergence, Stabilization, Violation};
use crate::scenario::{Choice, Daemon, RuleSettings, Victims};
use crate::{Error, Outcome, Scenario};

/// How often every mote must get the token before a run is called good.
pub(super) const TURNS: u8 = 2;

impl Model {
    /// Runs until the verdict is known, showing `observe` every configuration.
    pub fn run(
        &self,
        scenario: &Scenario,
        observe: &mut dyn FnMut(&Moment),
    ) -> Result<Outcome, Error> {
        let mut run = Run::new(self, scenario)?;
        if scenario.rules.script.is_some() {
            run.cycle_start = Some(self.first_visit_of_end(scenario)?);
        }
        run.play(observe)?;
        Ok(run.outcome())
    }

    /// The step at which a script, since the last corruption, first meets its final configuration.
    fn first_visit_of_end(&self, scenario: &Scenario) -> Result<u64, Error> {
        let (mut visits, mut bytes) = (Vec::new(), Vec::new());
        let mut rehearsal = Run::new(self, scenario)?;
        rehearsal.cycle_start = Some(u64::MAX);
        rehearsal.play(&mut |moment| {
            let mut hasher = FxBuildHasher.build_hasher();
            for mote in self.network().motes() {
                moment.execution.system.save(mote, &mut bytes);
                bytes.hash(&mut hasher);
            }
            visits.push((moment.step, hasher.finish()));
            if !moment.corrupted.is_empty() {
                visits.clear();
            }
        })?;
        let end = visits.last().map(|&(_, hash)| hash);
        Ok(visits.iter().find(|&&(_, hash)| Some(hash) == end).map_or(0, |&(step, _)| step))
    }

    /// Steps enough for any run of the built-in algorithms that does stabilize.
    fn step_budget(&self) -> u64 {
        let (motes, ports) = (self.network().len() as u64, self.network().port_count() as u64);
        (50 * (motes + ports)).saturating_mul(self.reach()).max(10_000_000)
    }
}

struct Run<'a> {
    model: &'a Model,
    scenario: &'a Scenario,
    options: &'a RuleSettings,
    execution: Execution,
    scheduler: Scheduler,
    junk: Junk,
    recurrence: Recurrence,
    /// The one step to look for a return to. Otherwise the mark moves on at doubling distances.
    cycle_start: Option<u64>,
    /// The corruptions to come, the next one last.
    corruptions: Vec<(u64, &'a Victims)>,
    step: u64,
    moves: u64,
    recoveries: Vec<Convergence>,
    /// The step of the last corruption.
    since: u64,
    loop_from: Option<u64>,
    /// Set while the network is legitimate.
    service: Option<Service>,
    violation: Option<Violation>,
    stopped: Cell<bool>,
}

/// Who has had the token since the network became legitimate.
struct Service {
    since: u64,
    last_held: Vec<Option<u64>>,
    turns: Vec<u8>,
    /// The motes that have had fewer than [`TURNS`].
    waiting: usize,
}

impl<'a> Run<'a> {
    fn new(model: &'a Model, scenario: &'a Scenario) -> Result<Self, Error> {
        let (options, seed) = (&scenario.rules, scenario.seed());
        let choice = options.choice.unwrap_or_default();
        let (network, motes) = (model.network(), model.network().len());
        let mut junk = Junk::new(network, seed);
        let system = faults::arbitrary_start(model, scenario, &mut junk)?;
        let corruptions = faults::schedule(model, scenario)?;
        let fairness = options.fairness.unwrap_or(model.fairness());
        if let Some((&(step, _), last)) = corruptions.first().zip(fixed_length(options))
            && step > last
        {
            refuse!(Fault, "--corrupt: the run ends before step {step}, at step {last}");
        }
        Ok(Self {
            model,
            scenario,
            options,
            since: 0,
            loop_from: None,
            execution: Execution::new(network.clone(), system, choice == Choice::RoundRobin),
            scheduler: Scheduler::new(scenario.daemon(), choice, fairness, seed, motes),
            junk,
            recurrence: Recurrence::new(fairness, motes),
            cycle_start: None,
            corruptions,
            step: 0,
            moves: 0,
            recoveries: Vec::new(),
            service: None,
            violation: None,
            stopped: Cell::new(false),
        })
    }

    fn play(&mut self, observe: &mut dyn FnMut(&Moment)) -> Result<(), Error> {
        let script = self.options.script.as_ref().map(|script| &script.0);
        let fixed_length = fixed_length(self.options);
        let last_corruption = self.corruptions.first().map_or(0, |&(step, _)| step);
        let limit =
            fixed_length.unwrap_or(self.model.step_budget().saturating_add(last_corruption));
        let mut picks = Vec::new();
        self.begin_recovery(self.model.network().len());
        while self.violation.is_none() && !self.stopped.get() {
            let stuck = self.execution.enabled().is_empty();
            if let Some((_, victims)) =
                self.corruptions.pop_if(|(step, _)| stuck || *step <= self.step)
            {
                self.corrupt(victims, observe)?;
                continue;
            }
            let served = self.service.as_ref().is_some_and(|service| service.waiting == 0);
            let settled = served && fixed_length.is_none() && self.corruptions.is_empty();
            picks.clear();
            match script.and_then(|script| script.get(self.step as usize)) {
                _ if self.step >= limit || settled => break,
                Some(step) => {
                    picks =
                        script::resolve(step, self.scenario.daemon().scheduler(), &self.execution)
                            .map_err(|reason| {
                                Error::Setting(format!(
                                    "step {} of the script: {reason}",
                                    self.step + 1
                                ))
                            })?;
                }
                None if stuck => break,
                None => self.scheduler.pick(&mut self.execution, &mut picks),
            }
            observe(&self.moment(&picks, &[]));
            self.advance(&picks);
        }
        observe(&self.moment(&[], &[]));
        Ok(())
    }

    fn moment<'m>(&'m self, picks: &'m [Pick], corrupted: &'m [u32]) -> Moment<'m> {
        Moment {
            execution: &self.execution,
            picks,
            corrupted,
            stopped: &self.stopped,
            has_token: self.model.has_token(),
            step: self.step,
            time: None,
            records: &[],
            is_landmark: picks.is_empty(),
        }
    }

    fn advance(&mut self, picks: &[Pick]) {
        self.recurrence.before_step(&self.execution, picks);
        self.execution.step(picks);
        self.step += 1;
        self.moves += picks.len() as u64;
        let recurs = self.recurrence.after_step(&self.execution, picks);
        self.judge();
        if recurs && self.recurrence.marked < self.step && self.violation.is_none() {
            self.judge_cycle();
        }
        let age = self.step - self.service.as_ref().map_or(self.since, |service| service.since);
        if self.cycle_start.map_or(age.is_power_of_two(), |start| start == self.step) {
            self.recurrence.mark(&mut self.execution, self.step);
        }
    }

    fn corrupt(
        &mut self,
        victims: &Victims,
        observe: &mut dyn FnMut(&Moment),
    ) -> Result<(), Error> {
        let victims = victims.draw(self.model.network(), &mut self.junk);
        observe(&self.moment(&[], &victims.motes()));
        victims.strike(&mut *self.execution.system, &mut self.junk)?;
        self.execution.restart();
        self.begin_recovery(victims.motes().len());
        Ok(())
    }

    fn begin_recovery(&mut self, corrupted: usize) {
        self.since = self.step;
        self.recoveries.push(Convergence {
            from_step: Some(self.step),
            corrupted,
            ..Convergence::default()
        });
        self.service = None;
        self.recurrence.mark(&mut self.execution, self.step);
        self.judge();
    }

    /// Looks at the configuration just reached.
    fn judge(&mut self) {
        let (step, execution) = (self.step, &mut self.execution);
        let token = self.model.has_token();
        let legitimate = execution.is_legitimate();
        // Junk in a copy may do its harm late, so legitimacy under read/write is only provisional.
        let is_provisional = self.scenario.daemon() == Daemon::ReadWrite;
        match &mut self.service {
            Some(_) if !legitimate && is_provisional => {
                let recovery = self.recoveries.last_mut().expect("the start is one");
                (self.service, recovery.steps, recovery.rounds) = (None, None, None);
            }
            Some(_) if !legitimate => {
                self.violation = Some(Violation::of_rules(
                    "closure",
                    format!("step {step} left the legitimate configurations"),
                ));
            }
            Some(service) => service.note(execution, execution.surveyed(), step),
            None if legitimate => {
                let recovery = self.recoveries.last_mut().expect("the start is one");
                recovery.steps = Some(step - self.since);
                recovery.rounds = Some(execution.rounds());
                let motes = execution.network.len();
                let mut service = Service {
                    since: step,
                    last_held: vec![None; motes],
                    turns: vec![0; motes],
                    waiting: if token { motes } else { 0 },
                };
                service.note(execution, execution.enabled(), step);
                self.service = Some(service);
                if !is_provisional {
                    self.recurrence.mark(execution, step);
                }
                self.violation = self.model.wrong_leaders(&*execution.system);
            }
            None => {}
        }
        if execution.enabled().is_empty() && (token || !legitimate) && self.violation.is_none() {
            self.violation = Some(Violation::of_rules(
                "deadlock",
                format!("no rule is enabled after step {step}"),
            ));
        }
    }

    /// Looks at the steps since the mark, which the daemon can repeat for ever.
    fn judge_cycle(&mut self) {
        let (from, to) = (self.recurrence.marked, self.step);
        // A script's cycle is judged whole, so that a replay shows all of it.
        if self.cycle_start.is_some() && self.options.script.iter().any(|s| to < s.0.len() as u64) {
            return;
        }
        let cycle = format!("step {to} returns to the configuration of step {from}");
        self.violation = match self.service.as_ref().filter(|service| service.since <= from) {
            None => Some(Violation::of_rules(
                "livelock",
                format!("{cycle}, and the network never stays legitimate between them"),
            )),
            Some(_) if !self.model.has_token() => None,
            Some(service) => self.model.network().motes().find_map(|mote| {
                let starves = service.last_held[mote as usize].is_none_or(|step| step < from)
                    && !self.execution.holds_token(mote);
                starves.then(|| {
                    Violation::of_rules(
                        "starvation",
                        format!("{cycle}, and mote {mote} never has the token"),
                    )
                })
            }),
        };
        self.loop_from = self.violation.as_ref().map(|_| from);
    }

    fn outcome(self) -> Outcome {
        let (model, options, daemon) = (self.model, self.options, self.scenario.daemon());
        let served = self.service.as_ref().filter(|_| model.has_token());
        let cut_short = options.steps.is_some() || options.script.is_some();
        let is_settled =
            self.service.as_ref().is_some_and(|service| service.waiting == 0 || cut_short);
        let last = self.recoveries.last().expect("the start is one");
        let figures = Stabilization {
            daemon: Some(daemon),
            steps: last.steps,
            rounds: last.rounds,
            total_steps: Some(self.step),
            total_moves: Some(self.moves),
            silent: self.execution.enabled().is_empty(),
            motes_served: served.map(|service| service.last_held.iter().flatten().count()),
            loop_from: self.loop_from,
            recoveries: self.recoveries,
            ..Stabilization::default()
        };
        let outcome = Outcome {
            seed: self.scenario.seed(),
            violation: self.violation,
            broken_assumptions: model
                .broken_assumptions(daemon, options.fairness.unwrap_or(model.fairness())),
            events: self.moves,
            ..Outcome::default()
        };
        model.outcome(&*self.execution.system, is_settled, figures, outcome)
    }
}

/// The steps after which the settings end a run, if they do.
fn fixed_length(options: &RuleSettings) -> Option<u64> {
    let scripted = options.script.as_ref().map(|script| script.0.len() as u64);
    options.steps.into_iter().chain(scripted).min()
}

impl Service {
    fn note(&mut self, execution: &Execution, motes: &[u32], step: u64) {
        for &mote in motes.iter().filter(|&&mote| execution.holds_token(mote)) {
            self.last_held[mote as usize] = Some(step);
            let turns = &mut self.turns[mote as usize];
            *turns = turns.saturating_add(1);
            self.waiting = self.waiting.saturating_sub(usize::from(*turns == TURNS));
        }
    }
}
