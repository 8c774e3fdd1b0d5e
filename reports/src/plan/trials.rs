//! What some settings achieve: runs on all cores, summed up by their worst.

use std::sync::Arc;

use motenet_components::model::Micros;
use motenet_emulator::catalogue::Winner;
use motenet_emulator::scenario::{Group, Ids, Time, Who};
use motenet_emulator::{Layout, Outcome, Scenario, Simulation, Verdict};

use super::space::{Settings, Space};
use crate::pool::{self, Budget};
use crate::sweep::{Resources, bytes_of_run, share_held};
use crate::text::{counted, number, time};
use crate::{Error, Result};

/// By how many dB links are made weaker, to see whether a choice is on an edge.
pub(super) const WEAKER: f64 = 3.0;
/// The share of the time for which one leader must be held while nothing fails.
const LEAST_HELD: f64 = 0.99;
/// The share of its readings that an app must still deliver, of those that it does with radios that always listen.
pub(super) const LEAST_DELIVERY: f64 = 0.95;
/// A recovery is followed for so many times what is allowed.
const PATIENCE: u64 = 3;

/// The runs that some settings get.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    /// How far past the plan's own seed its seeds begin.
    pub(super) first_seed: u64,
    pub(super) crashes: usize,
    pub(super) lives: usize,
    /// For each mote: the events that a lifetime rests on.
    pub(super) events: u64,
    pub(super) is_weaker: bool,
}

/// The slowest of some recoveries.
#[derive(Clone)]
pub(super) struct Recovery {
    /// None if it was not over when patience ended.
    pub(super) took: Option<Micros>,
    /// The part of that after the crash was noticed.
    pub(super) electing: Micros,
    /// It repeats the run.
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
    pub(super) runs: usize,
}

impl Trial {
    fn of(settings: Settings) -> Self {
        Self { settings, slowest: None, recoveries: Vec::new(), life: None, flaw: None, runs: 0 }
    }

    /// The slowest recovery. It is 0 if there was no leader to crash, and endless if one never ended.
    pub(super) fn recovery(&self) -> Micros {
        self.slowest.as_ref().map_or(0, |slowest| slowest.took.unwrap_or(Micros::MAX))
    }

    pub(super) fn lifetime(&self) -> f64 {
        self.life.as_ref().map_or(0.0, |life| life.seconds)
    }

    /// Adds other runs of the same settings.
    fn absorb(&mut self, other: Self) {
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
        self.runs += other.runs;
    }
}

#[derive(Clone, Copy)]
enum Kind {
    /// The crash of this number, of so many.
    Crash(usize, usize),
    Life {
        events: u64,
    },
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
        Self { space, allowed, least_delivery: 0.0, stage, runs: 0, resources, progress }
    }

    /// Gives each of the settings the runs of a sample.
    pub(super) fn run(&mut self, all: &[Settings], sample: Sample) -> Result<Vec<Trial>> {
        let (space, mut jobs, mut networks) = (self.space, Vec::new(), Vec::new());
        for (place, &settings) in all.iter().enumerate() {
            networks.push(space.scenario(settings)?);
            let crashes = if space.entry(settings).claims().is_some() { sample.crashes } else { 0 };
            let lives = (0..sample.lives).map(|_| Kind::Life { events: sample.events });
            let kinds = lives.chain((0..crashes).map(|crash| Kind::Crash(crash, crashes)));
            jobs.extend(kinds.zip(sample.first_seed..).map(|(kind, seed)| (place, kind, seed)));
        }
        let (budget, allowed) = (Budget::new(self.resources.memory), self.allowed);
        let least_delivery = self.least_delivery;
        let work = |(place, kind, seed): (usize, Kind, u64)| {
            let (scenario, layout) = &networks[place];
            let _reserved =
                budget.reserve(bytes_of_run(layout.motes().len(), layout.all_links().edge_count()));
            let mut scenario = scenario.clone();
            scenario.seed = Some(scenario.seed().wrapping_add(seed));
            scenario.ids = Some(Ids::List(layout.ids().to_vec()));
            if sample.is_weaker {
                weaken(&mut scenario);
            }
            let run = Run { space, settings: all[place], scenario, layout, least_delivery };
            let trial = match kind {
                Kind::Crash(number, count) => {
                    run.crash(number, count, PATIENCE.saturating_mul(allowed))
                }
                Kind::Life { events } => run.live(events),
            };
            Ok::<_, Error>((place, trial?))
        };
        let mut trials = Vec::from_iter(all.iter().copied().map(Trial::of));
        pool::in_order(self.resources.threads, jobs.into_iter(), work, |done| {
            let (place, trial) = done?;
            trials[place].absorb(trial);
            self.runs += 1;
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
        let more = self.run(&Vec::from_iter(chosen.iter().map(|it| it.settings)), sample)?;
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
            let mut scenario = space.plain(settings);
            scenario.seed = Some(scenario.seed().wrapping_add(seed as u64));
            if is_weaker {
                weaken(&mut scenario);
            }
            let layout = space.entry(settings).check(&scenario, space.topology.clone());
            layout.is_ok_and(|layout| layout.all_links().components().count > 1)
        };
        pool::map(self.resources.threads, draws, &is_in_pieces).into_iter().filter(|&it| it).count()
    }
}

fn weaken(scenario: &mut Scenario) {
    scenario.set("noise", &(WEAKER - 98.0).to_string()).unwrap();
}

struct Run<'a> {
    space: &'a Space<'a>,
    settings: Settings,
    scenario: Scenario,
    /// Under the plan's own seed.
    layout: &'a Layout,
    least_delivery: f64,
}

impl Run<'_> {
    fn simulation(&self) -> Result<Simulation, motenet_emulator::Error> {
        let app = self.space.apps[self.settings.app];
        Simulation::of(app, &self.scenario, self.space.topology.clone())
    }

    fn trial(&self, flaw: Option<String>) -> Trial {
        Trial { flaw: flaw.map(|flaw| (flaw, 1)), runs: 1, ..Trial::of(self.settings) }
    }

    fn crash(mut self, number: usize, count: usize, patience: Micros) -> Result<Trial> {
        self.move_leader(number, count)?;
        // Evenly spread shares, of which the power puts half in the first sixteenth of a period.
        let phase = (0.3 + 0.618_034 * number as f64).fract().powi(4);
        let simulation = match self.simulation() {
            Ok(simulation) => simulation,
            Err(error) => return Ok(self.trial(Some(error.to_string()))),
        };
        let (crash, outcome) = simulation.crash_leader(phase, patience)?;
        let flaw = outcome.as_ref().and_then(|outcome| {
            let is_leaderless = outcome.leaders.is_empty();
            flaw_of(outcome).or(is_leaderless.then(|| "no mote leads after the crash".to_owned()))
        });
        let Some(crash) = crash else {
            return Ok(self.trial(flaw.or(Some("the motes never agreed on a leader".to_owned()))));
        };
        let recoveries = outcome.iter().flat_map(|it| &it.healing).flat_map(|it| &it.recoveries);
        let over = recoveries.into_iter().find(|it| it.began + it.took >= crash);
        let took = over.map(|it| it.began + it.took - crash);
        let electing = over.map_or(0, |it| it.took - it.noticed);
        let trial = self.trial(flaw);
        let scenario = self.scenario.with("crash", format!("leader@{}", Time(crash)))?;
        let slowest = Some(Recovery { took, electing, scenario });
        Ok(Trial { slowest, recoveries: Vec::from_iter(took), ..trial })
    }

    /// Gives the best ids to other motes, as if those before them had died. The numbers of a count go
    /// through all motes that may lead, from those with the fewest neighbours, which recover slowest.
    fn move_leader(&mut self, number: usize, count: usize) -> Result<()> {
        let layout = self.layout;
        let motes_of =
            |group: &Option<Group>| -> Result<Option<Vec<u32>>, motenet_emulator::Error> {
                group
                    .as_ref()
                    .map(|group| group.0.iter().map(|who| layout.find(who)).collect())
                    .transpose()
            };
        let (candidates, voters) =
            (motes_of(&self.scenario.candidates)?, motes_of(&self.scenario.voters)?);
        if !leader_can_move(&self.scenario) {
            return Ok(());
        }
        let mut motes = candidates.clone().unwrap_or_else(|| layout.motes().collect());
        let (mut ids, mut by_id) = (layout.ids().to_vec(), motes.clone());
        motes.sort_by_key(|&mote| (layout.all_links().neighbours(mote).len(), mote));
        by_id.sort_by_key(|&mote| ids[mote as usize]);
        if self.space.entry(self.settings).claims().is_some_and(|it| it.winner != Winner::Smallest)
        {
            by_id.reverse();
        }
        let first = number * motes.len().max(count) / count % motes.len();
        let second = (first + 1 + number * 7 % (motes.len() - 1).max(1)) % motes.len();
        for (best, place) in by_id.into_iter().zip([first, second]) {
            let holder = ids.iter().position(|&id| id == layout.id(best)).unwrap_or_default();
            ids.swap(holder, motes[place] as usize);
        }
        let named =
            |motes: Vec<u32>| Group(motes.iter().map(|&it| Who::Id(ids[it as usize])).collect());
        (self.scenario.candidates, self.scenario.voters) =
            (candidates.map(named), voters.map(named));
        self.scenario.ids = Some(Ids::List(ids));
        Ok(())
    }

    fn live(self, events: u64) -> Result<Trial> {
        let simulation = match self.simulation() {
            Ok(simulation) => simulation,
            Err(error) => return Ok(self.trial(Some(error.to_string()))),
        };
        let outcome =
            simulation.run_steadily(events * self.layout.motes().len().clamp(10, 1000) as u64)?;
        let held = share_held(self.space.entry(self.settings), &self.scenario, &outcome);
        let delivery = outcome.delivery_ratio.filter(|&share| share < self.least_delivery);
        let percent = |share: f64| number(100.0 * share);
        let flaws = [
            (outcome.components > 1 && self.scenario.mobility.is_none())
                .then(|| format!("the site is in {} pieces", outcome.components)),
            flaw_of(&outcome),
            held.filter(|&held| held < LEAST_HELD && outcome.deaths == 0)
                .map(|held| format!("one leader is held only {}% of the time", percent(held))),
            delivery.map(|share| format!("only {}% of readings are delivered", percent(share))),
            outcome.flash.and_then(|flash| flash.worn_out).and_then(|worn| {
                let is_early = worn.after_s
                    < motenet_emulator::scenario::seconds(self.space.requirements.last.0);
                is_early.then(|| {
                    format!("the flash of mote {} wears out in {}", worn.mote, time(worn.after_s))
                })
            }),
        ];
        let trial = self.trial(flaws.into_iter().flatten().next());
        let energy = outcome.energy.as_ref();
        let first_to_die = energy.and_then(|it| self.layout.with_id(it.first_to_die?));
        let life = energy.and_then(|it| it.lifetime_s).zip(first_to_die);
        let outcome = Arc::new(outcome);
        let life = life.map(|(seconds, first_to_die)| Life { seconds, first_to_die, outcome });
        Ok(Trial { life, ..trial })
    }
}

/// Other ids would move the batteries and readings that a scenario gives to some motes.
pub(super) fn leader_can_move(scenario: &Scenario) -> bool {
    !Scenario { candidates: None, voters: None, ..scenario.clone() }.names_a_mote()
}

fn flaw_of(outcome: &Outcome) -> Option<String> {
    let broken = outcome.broken_assumptions.first().map(|it| format!("it does not hold that {it}"));
    let undecided = outcome.explanation.clone().filter(|_| outcome.verdict == Verdict::Undecided);
    outcome.violation.as_ref().map(|violation| violation.text.clone()).or(broken).or(undecided)
}
