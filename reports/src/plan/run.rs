//! One run of a plan: a leader's crash, or the life of a network in which nothing fails.

use std::sync::Arc;

use motenet_components::model::Micros;
use motenet_emulator::catalogue::Winner;
use motenet_emulator::scenario::{Group, Ids, Time, Who, seconds};
use motenet_emulator::{Layout, Outcome, Scenario, Simulation, Takeover};

use super::space::{Settings, Space};
use super::trials::{Life, Recovery, Trial};
use crate::sweep::share_held;
use crate::text::{number, time};
use crate::{Result, pieces};

/// By how many dB links are made weaker, to see whether a choice is on an edge.
pub(super) const WEAKER: u8 = 3;
/// The share of the time for which one leader must be held while nothing fails.
const LEAST_HELD: f64 = 0.99;
/// A recovery is followed for so many times what is allowed.
const PATIENCE: u64 = 3;

/// A run that any settings can be given.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Case {
    pub(super) kind: Kind,
    /// What is added to the plan's own seed.
    pub(super) seed: u64,
    pub(super) is_weaker: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// Crash `number` of `count`. Together they cover the leaders, and the moments of a period.
    Crash { number: usize, count: usize },
    /// A lifetime, projected from this many events for each mote.
    Life { events: u64 },
}

/// A scenario under a later seed, and maybe with weaker links.
pub(super) fn under(mut scenario: Scenario, seed: u64, is_weaker: bool) -> Scenario {
    scenario.seed = Some(scenario.seed().wrapping_add(seed));
    if is_weaker {
        *scenario.medium.attenuation.get_or_insert(0) += WEAKER;
    }
    scenario
}

pub(super) struct Run<'a> {
    pub(super) space: &'a Space<'a>,
    pub(super) settings: Settings,
    pub(super) scenario: Scenario,
    /// Under the plan's own seed, whose ids the boards get.
    pub(super) layout: &'a Layout,
    /// The time that a recovery may take.
    pub(super) allowed: Micros,
    pub(super) least_delivery: f64,
}

impl Run<'_> {
    pub(super) fn make(mut self, case: Case) -> Result<Trial> {
        self.scenario = under(self.scenario, case.seed, case.is_weaker);
        self.scenario.ids = Some(Ids::List(self.layout.ids().to_vec()));
        if let Kind::Crash { number, count } = case.kind {
            self.move_leader(number, count)?;
        }
        let app = self.space.apps[self.settings.app];
        let simulation = Simulation::of(app, &self.scenario, self.space.topology.clone());
        let trial = match (simulation, case.kind) {
            // Another draw of the links may not suit the app.
            (Err(error), _) => self.trial(Some(error.to_string())),
            (Ok(simulation), Kind::Crash { number, .. }) => self.crash(simulation, number)?,
            (Ok(simulation), Kind::Life { events }) => self.live(simulation, events)?,
        };
        let is_short =
            trial.life.is_some() && trial.lifetime() < seconds(self.space.requirements.last.0);
        let is_hard = trial.flaw.is_some() || trial.recovery() > self.allowed / 20 * 19 || is_short;
        Ok(Trial { hard: Vec::from_iter(is_hard.then_some(case)), ..trial })
    }

    fn trial(&self, flaw: Option<String>) -> Trial {
        Trial { flaw: flaw.map(|flaw| (flaw, 1)), runs: 1, ..Trial::of(self.settings) }
    }

    fn crash(&self, simulation: Simulation, number: usize) -> Result<Trial> {
        // The golden ratio spreads the phases evenly. The fourth power then puts half of them in the first sixteenth of
        // a period, just after the leader has spoken, when a crash takes longest to notice.
        let phase = (0.3 + 0.618_034 * number as f64).fract().powi(4);
        let Takeover { crash, outcome, events } =
            simulation.crash_leader(phase, PATIENCE.saturating_mul(self.allowed))?;
        let flaw = outcome.as_ref().and_then(|outcome| {
            let is_leaderless = outcome.leaders.is_empty();
            flaw_of(outcome).or(is_leaderless.then(|| "no mote leads after the crash".to_owned()))
        });
        let Some((mote, crash)) = crash else {
            let flaw = flaw.or(Some("the motes never agreed on a leader".to_owned()));
            return Ok(Trial { events, ..self.trial(flaw) });
        };
        let recoveries = outcome.iter().flat_map(|it| &it.healing).flat_map(|it| &it.recoveries);
        let over = recoveries.into_iter().find(|it| it.began + it.took >= crash);
        let took = over.map(|it| it.began + it.took - crash);
        let electing = over.map_or(0, |it| it.took - it.noticed);
        let (trial, strain) = (self.trial(flaw), outcome.as_ref().and_then(broken_assumption));
        let scenario = self.scenario.clone().with("crash", format!("leader@{}", Time(crash)))?;
        let slowest = Some(Recovery { took, electing, mote, strain, scenario });
        Ok(Trial { events, slowest, recoveries: Vec::from_iter(took), ..trial })
    }

    /// Moves the two best ids to other motes, so that each crash has another leader and successor. As `number` goes up
    /// to `count`, the lead passes through all candidates, first those with the fewest neighbours, which recover
    /// slowest.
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

    fn live(&self, simulation: Simulation, events: u64) -> Result<Trial> {
        let outcome =
            simulation.run_steadily(events * self.layout.motes().len().clamp(10, 1000) as u64)?;
        let held = share_held(self.space.entry(self.settings), &self.scenario, &outcome);
        let delivery = outcome.delivery_ratio.filter(|&share| share < self.least_delivery);
        let percent = |share: f64| number(100.0 * share);
        let flaws = [
            self.pieces(&outcome),
            flaw_of(&outcome),
            broken_assumption(&outcome),
            held.filter(|&held| held < LEAST_HELD && outcome.deaths == 0)
                .map(|held| format!("one leader is held only {}% of the time", percent(held))),
            delivery.map(|share| format!("only {}% of readings are delivered", percent(share))),
            outcome.flash.and_then(|flash| flash.worn_out).and_then(|worn| {
                let is_early = worn.after_s < seconds(self.space.requirements.last.0);
                is_early.then(|| {
                    format!("the flash of mote {} wears out in {}", worn.mote, time(worn.after_s))
                })
            }),
        ];
        let trial =
            Trial { events: outcome.events, ..self.trial(flaws.into_iter().flatten().next()) };
        let energy = outcome.energy.as_ref();
        let first_to_die = energy.and_then(|it| self.layout.with_id(it.first_to_die?));
        let life = energy.and_then(|it| it.lifetime_s).zip(first_to_die);
        let outcome = Arc::new(outcome);
        let life = life.map(|(seconds, first_to_die)| Life { seconds, first_to_die, outcome });
        Ok(Trial { life, ..trial })
    }

    /// Says so if the site is in pieces. Where links change, their state at the run's end is chance, so a trace is
    /// judged by its means and movement not at all.
    fn pieces(&self, outcome: &Outcome) -> Option<String> {
        let (pieces, causes) = match self.space.traced_links(self.settings) {
            Some(means) => (means.two_way().components().count, Vec::new()),
            None if outcome.deaths > 0 || self.space.topology.movement().is_some() => return None,
            None => (outcome.components, pieces::causes(outcome, self.layout)),
        };
        let cause = causes.first().map(|cause| format!(", split by {cause}")).unwrap_or_default();
        (pieces > 1).then(|| format!("the site is in {pieces} pieces{cause}"))
    }
}

/// It cannot if the scenario gives batteries or readings to certain motes, since those would move with the ids.
pub(super) fn leader_can_move(scenario: &Scenario) -> bool {
    !Scenario { candidates: None, voters: None, ..scenario.clone() }.names_a_mote()
}

fn flaw_of(outcome: &Outcome) -> Option<String> {
    outcome
        .violation
        .as_ref()
        .map(|violation| violation.text.clone())
        .or(outcome.explanation.clone())
}

fn broken_assumption(outcome: &Outcome) -> Option<String> {
    outcome.broken_assumptions.first().map(|it| format!("it does not hold that {it}"))
}
