//! What some settings achieve: runs on all cores, summed up by their worst.

use std::sync::Arc;

use motenet_components::model::Micros;
use motenet_emulator::scenario::seconds;
use motenet_emulator::{Outcome, Scenario};

use super::run::{Case, Kind, Run, under};
use super::space::{Settings, Space};
use crate::pool::{self, Budget};
use crate::sweep::{Resources, bytes_of_run};
use crate::text::counted;
use crate::{Error, Result};

/// The runs that some settings get.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    /// What is added to the plan's own seed for its first run.
    pub(super) first_seed: u64,
    pub(super) crashes: usize,
    pub(super) lives: usize,
    /// How many events for each mote a lifetime is projected from.
    pub(super) events: u64,
    pub(super) is_weaker: bool,
}

impl Sample {
    pub(super) fn cases(self) -> Vec<Case> {
        let Self { first_seed, crashes: count, lives, events, is_weaker } = self;
        let lives = (0..lives).map(|_| Kind::Life { events });
        let kinds = lives.chain((0..count).map(|number| Kind::Crash { number, count }));
        kinds.zip(first_seed..).map(|(kind, seed)| Case { kind, seed, is_weaker }).collect()
    }
}

/// The slowest of some recoveries.
#[derive(Clone)]
pub(super) struct Recovery {
    /// `None` if the run was stopped first, at several times the time allowed.
    pub(super) took: Option<Micros>,
    /// The part of that after the crash was noticed.
    pub(super) electing: Micros,
    /// The leader that crashed.
    pub(super) mote: u32,
    /// What broke meanwhile, as when readings pile up for want of a sink.
    pub(super) strain: Option<String>,
    /// The scenario that repeats this run.
    pub(super) scenario: Scenario,
}

/// The shortest of some lifetimes.
#[derive(Clone)]
pub(super) struct Life {
    pub(super) seconds: f64,
    pub(super) first_to_die: u32,
    pub(super) outcome: Arc<Outcome>,
}

#[derive(Clone)]
pub(super) struct Trial {
    pub(super) settings: Settings,
    pub(super) slowest: Option<Recovery>,
    /// Each that ended, ascending.
    pub(super) recoveries: Vec<Micros>,
    pub(super) life: Option<Life>,
    /// The first thing that went wrong, besides taking too long, and in how many runs anything did.
    pub(super) flaw: Option<(String, usize)>,
    /// The runs that went wrong, or came near to that.
    pub(super) hard: Vec<Case>,
    pub(super) runs: usize,
    pub(super) events: u64,
}

impl Trial {
    pub(super) fn of(settings: Settings) -> Self {
        Self {
            settings,
            slowest: None,
            recoveries: Vec::new(),
            life: None,
            flaw: None,
            hard: Vec::new(),
            runs: 0,
            events: 0,
        }
    }

    /// The slowest recovery. It is 0 if there was no leader to crash, and endless if one never ended.
    pub(super) fn recovery(&self) -> Micros {
        self.slowest.as_ref().map_or(0, |slowest| slowest.took.unwrap_or(Micros::MAX))
    }

    pub(super) fn lifetime(&self) -> f64 {
        self.life.as_ref().map_or(0.0, |life| life.seconds)
    }

    /// If the cells fail of age before they are used up: the watts of the mote that uses most.
    pub(super) fn watts_on_the_shelf(&self) -> Option<f64> {
        let outcome = &self.life.as_ref()?.outcome;
        let most = outcome.joules_by_mote.iter().copied().fold(0.0, f64::max);
        outcome.energy.as_ref()?.lifetime_is_shelf_life.then(|| most / seconds(outcome.end))
    }

    /// Adds other runs of the same settings.
    pub(super) fn absorb(&mut self, other: Self) {
        if self.slowest.is_none() || other.recovery() > self.recovery() {
            self.slowest.clone_from(&other.slowest);
        }
        if self.life.is_none() || other.life.is_some() && other.lifetime() < self.lifetime() {
            self.life = other.life;
        }
        self.recoveries.extend(other.recoveries);
        self.recoveries.sort_unstable();
        self.flaw = match (self.flaw.take(), other.flaw) {
            (Some((first, some)), Some((_, more))) => Some((first, some + more)),
            (one, other) => one.or(other),
        };
        self.hard.extend(other.hard);
        self.runs += other.runs;
        self.events += other.events;
    }
}

pub(super) struct Trials<'a> {
    pub(super) space: &'a Space<'a>,
    /// The time that a recovery is allowed.
    pub(super) allowed: Micros,
    /// The share of readings that must be delivered.
    pub(super) least_delivery: f64,
    /// What the runs are for, as progress tells it.
    pub(super) stage: String,
    pub(super) runs: usize,
    pub(super) events: u64,
    resources: Resources,
    progress: &'a dyn Fn(String),
}

impl<'a> Trials<'a> {
    pub(super) fn new(
        space: &'a Space<'a>,
        resources: Resources,
        progress: &'a dyn Fn(String),
    ) -> Self {
        let allowed = space.requirements.recover_within.map_or(Micros::MAX, |time| time.0);
        let stage = String::new();
        Self { space, allowed, least_delivery: 0.0, stage, runs: 0, events: 0, resources, progress }
    }

    /// Gives each of the settings these runs.
    pub(super) fn run(&mut self, all: &[Settings], cases: &[Case]) -> Result<Vec<Trial>> {
        let (space, mut jobs, mut networks) = (self.space, Vec::new(), Vec::new());
        for (place, &settings) in all.iter().enumerate() {
            networks.push(space.scenario(settings)?);
            let elects = space.entry(settings).claims().is_some();
            let cases =
                cases.iter().filter(|case| elects || matches!(case.kind, Kind::Life { .. }));
            jobs.extend(cases.map(|&case| (place, case)));
        }
        let budget = Budget::new(self.resources.memory);
        let (allowed, least_delivery) = (self.allowed, self.least_delivery);
        let work = |(place, case): (usize, Case)| {
            let ((scenario, layout), settings) = (&networks[place], all[place]);
            let _reserved =
                budget.reserve(bytes_of_run(layout.motes().len(), layout.all_links().edge_count()));
            let scenario = scenario.clone();
            let run = Run { space, settings, scenario, layout, allowed, least_delivery };
            Ok::<_, Error>((place, run.make(case)?))
        };
        let mut trials = Vec::from_iter(all.iter().copied().map(Trial::of));
        pool::in_order(self.resources.threads, jobs.into_iter(), work, |done| {
            let (place, trial) = done?;
            (self.runs, self.events) = (self.runs + 1, self.events + trial.events);
            trials[place].absorb(trial);
            (self.progress)(format!("{}; {}", counted(self.runs as u64, "run"), self.stage));
            Ok::<_, Error>(())
        })?;
        Ok(trials)
    }

    /// Gives some of the trials the runs of another sample.
    pub(super) fn extend(
        &mut self,
        trials: &mut [Trial],
        is_chosen: &dyn Fn(&Trial) -> bool,
        sample: Sample,
    ) -> Result<()> {
        let chosen = Vec::from_iter(trials.iter_mut().filter(|trial| is_chosen(trial)));
        let more =
            self.run(&Vec::from_iter(chosen.iter().map(|it| it.settings)), &sample.cases())?;
        chosen.into_iter().zip(more).for_each(|(trial, more)| trial.absorb(more));
        Ok(())
    }

    /// In how many of so many draws of its links the site is in pieces.
    pub(super) fn draws_in_pieces(
        &self,
        settings: Settings,
        draws: usize,
        is_weaker: bool,
    ) -> usize {
        let space = self.space;
        let is_in_pieces = |seed: usize| {
            let scenario = under(space.plain(settings), seed as u64, is_weaker);
            let layout = space.entry(settings).check(&scenario, space.topology.clone());
            layout.is_ok_and(|layout| layout.all_links().components().count > 1)
        };
        pool::map(self.resources.threads, draws, &is_in_pieces).into_iter().filter(|&it| it).count()
    }
}
