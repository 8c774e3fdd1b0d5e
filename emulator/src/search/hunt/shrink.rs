//! Makes a failing scenario smaller, step by step, while the same property keeps failing.

use std::ops::Range;
use std::sync::Arc;

use motenet_components::model::Micros;
use motenet_topologies::{Generator, LoadOptions};
use rand::Rng;
use rand_xoshiro::SplitMix64;

use super::case::{Case, Fault};
use super::minor::{Links, is_alike};
use super::trial::{Run, guarded};
use super::{Failure, Hunt, SEEDS, Trial};
use crate::observe::outcome::Violation;
use crate::scenario::MediumKind;
use crate::scenario::{Group, SECOND, Time, Timed, Who};
use crate::{Entry, Scenario, Simulation, stream};

/// Any change to a scenario upsets the timing of a race. So a change that loses the failure is
/// tried with up to this many seeds.
const TRIES: u32 = 60;
/// Effort is counted in events, so that the result does not depend on the machine. After
/// `PATIENT_EVENTS` each change gets one try, and after `MOST_EVENTS` the shrinking stops.
const PATIENT_EVENTS: u64 = 30_000_000;
const MOST_EVENTS: u64 = 200_000_000;
/// What setting up one mote costs, in events.
const SET_UP: u64 = 50;

/// Drawn settings that are shrunk in a way of their own. All others are put back to their defaults.
const SHRUNK_APART: [&str; 6] = ["topology", "seed", "ids", "medium", "param", "churn-until"];

impl Hunt<'_> {
    /// Makes the failure smaller, and shows `progress` each smaller one.
    pub(super) fn shrink(&self, failure: Failure, mut progress: impl FnMut(&Failure)) -> Failure {
        let case = guarded(|| {
            let topology = failure.scenario.load_topology()?;
            let layout = self.entry.check(&failure.scenario, topology.clone())?;
            Ok(Case::new(&failure.scenario, topology, &layout))
        });
        let Ok(best) = case else { return failure };
        let random = stream(self.given.seed(), "shrink");
        let progress = &mut progress;
        let mut shrinker =
            Shrinker { hunt: self, best, failure, progress, random, tries: 1, events: 0, steps: 0 };
        shrinker.run();
        shrinker.failure
    }
}

struct Shrinker<'a> {
    hunt: &'a Hunt<'a>,
    best: Case,
    failure: Failure,
    progress: &'a mut dyn FnMut(&Failure),
    random: SplitMix64,
    tries: u32,
    events: u64,
    /// How many changes have kept the failure.
    steps: u64,
}

impl Shrinker<'_> {
    fn run(&mut self) {
        // Few tries come first, so that many are spent only once the scenario is small and quick to
        // run.
        for tries in [1, TRIES / 10, TRIES] {
            self.tries = tries;
            loop {
                let steps = self.steps;
                self.spell_out_crashes();
                self.drop_faults();
                self.drop_motes();
                self.drop_places();
                self.drop_settings();
                self.drop_links();
                self.simplify_faults();
                if self.steps == steps {
                    break;
                }
            }
        }
        self.tries = TRIES / 10;
        self.hasten_faults();
        self.round_times();
        self.tries = 1;
        self.name_network();
        (1..=20).any(|seed| self.change(|case| case.settings.seed = Some(seed)));
    }

    fn change(&mut self, change: impl FnOnce(&mut Case)) -> bool {
        let mut case = self.best.clone();
        change(&mut case);
        let (old, new) = (self.best.settings.load_options(), case.settings.load_options());
        let is_drawn = case.settings.topology.as_deref().is_some_and(is_seeded);
        let seed = if is_drawn { new.seed } else { old.seed };
        if old == (LoadOptions { seed, ..new }) {
            return self.offer(case);
        }
        !self.is_spent() && case.reloaded().is_ok_and(|case| self.offer(case))
    }

    fn is_spent(&self) -> bool {
        self.events > MOST_EVENTS || self.hunt.deadline.has_passed()
    }

    /// Takes the case if it fails, perhaps with another seed.
    fn offer(&mut self, mut case: Case) -> bool {
        for attempt in 0..self.tries {
            if self.is_spent() || attempt > 0 && self.events > PATIENT_EVENTS {
                break;
            }
            let trial = Trial::new(self.hunt, case.scenario(), Ok(case.topology.clone()));
            self.events += SET_UP * case.ids.len() as u64;
            match trial.result {
                Ok(run) => {
                    self.events += run.events;
                    if self.accept(trial.scenario, run) {
                        self.keep(case);
                        return true;
                    }
                }
                // Another seed may give it the link that a fault names.
                Err(_) if case.is_placed() => {}
                Err(_) => break,
            }
            case.settings.seed = Some(self.random.random_range(0..SEEDS));
            if case.settings.topology.as_deref().is_some_and(is_seeded) {
                let graph = case.graph.clone();
                let next = if case.is_placed() { case.reloaded() } else { case.on(&graph) };
                let Ok(next) = next else { break };
                case = next;
            }
        }
        false
    }

    /// Makes `case` the best so far. Its links are worked out again, since settings and seeds
    /// decide which work.
    fn keep(&mut self, mut case: Case) {
        let layout =
            guarded(|| Ok(self.hunt.entry.check(&case.scenario(), case.topology.clone())?));
        if let Ok(layout) = layout {
            case.graph = Arc::new(layout.graph().clone());
        }
        self.best = case;
    }

    /// Takes the run if it violates the same property, and breaks no assumption that the failure
    /// kept.
    fn accept(&mut self, scenario: Scenario, run: Run) -> bool {
        let failure = &mut self.failure;
        let is_fair = run.broken.iter().all(|broken| failure.broken_assumptions.contains(broken));
        let is_same = |found: &Violation| found.property == failure.violation.property;
        let Some(violation) = run.violation.filter(is_same).filter(|_| is_fair) else {
            return false;
        };
        (failure.scenario, failure.violation) = (scenario, violation);
        (failure.broken_assumptions, failure.motes) = (run.broken, run.motes);
        self.steps += 1;
        (self.progress)(failure);
        true
    }

    /// Tries to drop half of the items at once, then a quarter and so on, down to single items.
    fn drop_runs(
        &mut self,
        count: fn(&Case) -> usize,
        mut drop: impl FnMut(&mut Self, Range<usize>) -> bool,
    ) {
        let mut length = count(&self.best).div_ceil(2);
        while length > 0 {
            let mut end = count(&self.best);
            while end > 0 && !self.is_spent() {
                let start = end.saturating_sub(length);
                drop(self, start..end);
                end = start;
            }
            length /= 2;
        }
    }

    fn spell_out_crashes(&mut self) {
        let Case { settings, faults, topology, .. } = &self.best;
        let Entry::App(app) = self.hunt.entry else { return };
        let of_leader = faults.iter().any(|fault| matches!(fault.what, Fault::Crash(Who::Leader)));
        let has_others = settings.churn.is_some() || !settings.battery.is_empty();
        if (of_leader || has_others) && !self.is_spent() {
            let spelled_out = guarded(|| {
                let scenario = self.best.scenario();
                let simulation = Simulation::of(app, &scenario, topology.clone())?;
                self.best.clone().spelled_out(simulation, self.hunt.deadline)
            });
            spelled_out.ok().map(|case| self.offer(case));
        }
    }

    fn drop_faults(&mut self) {
        self.drop_runs(
            |case| case.faults.len(),
            |shrinker, gone| shrinker.change(|case| drop(case.faults.drain(gone))),
        );
    }

    fn drop_motes(&mut self) {
        self.drop_runs(
            |case| case.ids.len(),
            |shrinker, gone| {
                let is_all = gone.len() == shrinker.best.ids.len();
                let gone = gone.start as u32..gone.end as u32;
                let mut tried = None;
                !is_all
                    && [Links::Dropped, Links::Inherited].into_iter().any(|links| {
                        let Some(case) = shrinker.best.without_motes(gone.clone(), links) else {
                            return false;
                        };
                        let is_new =
                            tried.replace(case.graph.clone()).as_ref() != Some(&case.graph);
                        is_new && shrinker.offer_network(case)
                    })
            },
        );
        if !self.best.has_plain_ids() {
            self.offer(self.best.clone().renumbered());
        }
    }

    /// A failure that needs positions or movement may need fewer motes that have them.
    fn drop_places(&mut self) {
        let motes = self.best.ids.len();
        let sizes = (2..motes.min(8)).chain([motes / 2, motes - 1].into_iter().filter(|&n| n >= 8));
        for motes in sizes {
            if !self.best.is_placed()
                || self.is_spent()
                || self.best.with_fewer_places(motes).is_some_and(|case| self.offer(case))
            {
                break;
            }
        }
    }

    fn drop_links(&mut self) {
        // The links of a large network that would not shrink are too many to try, or to read.
        for index in (0..self.best.graph.edge_count()).rev().filter(|&index| index < 100) {
            if self.is_spent() {
                break;
            }
            self.best.without_link(index).map(|case| self.offer_network(case));
        }
    }

    fn offer_network(&mut self, case: Case) -> bool {
        self.events += case.ids.len() as u64;
        let is_users = self.hunt.given.topology.is_some();
        is_alike(&self.best.graph, &case.graph, is_users) && self.offer(case)
    }

    /// Two motes read better as `line:2` than as the `random:2` or `grid:2` that was drawn.
    fn name_network(&mut self) {
        if self.hunt.given.topology.is_none() && !self.best.is_placed() {
            let mut case = self.best.clone();
            case.settings.topology = None;
            case.on(&self.best.graph).ok().map(|case| self.offer(case));
        }
    }

    fn drop_settings(&mut self) {
        let (hunt, medium) = (self.hunt, self.best.settings.medium.clone());
        if medium.kind() != MediumKind::Links && hunt.media().any(|kind| kind == MediumKind::Links)
        {
            // Loss stands in for what collisions did.
            [medium.loss, hunt.given.medium.loss.or("0.2".parse().ok())].into_iter().any(|loss| {
                self.change(|Case { settings, .. }| {
                    settings.move_to(MediumKind::Links);
                    (settings.medium.medium, settings.medium.loss) = (None, loss);
                    // Drawn parameters may belong to the radio's stack, which links lack.
                    settings.param.retain(|set| hunt.given.param.contains(set));
                })
            });
        }
        // Later settings depend on earlier ones, as `wake` does on `mac`.
        for (key, _) in self.best.settings.entries().into_iter().rev() {
            if !hunt.is_given(&key) && !SHRUNK_APART.contains(&&key[..]) {
                self.change(|Case { settings, .. }| {
                    settings.set(&key, "").expect("it is a setting");
                    settings.churn_until = settings.churn.and(settings.churn_until);
                });
            }
        }
        for drawn in self.best.settings.param.clone() {
            if !hunt.given.param.contains(&drawn) {
                self.change(|case| case.settings.param.retain(|set| *set != drawn));
            }
        }
    }

    fn simplify_faults(&mut self) {
        for place in 0..self.best.faults.len() {
            let mut both_ways = self.best.clone();
            if let Some(link) =
                both_ways.faults[place].what.link_mut().filter(|link| link.is_one_way)
            {
                link.is_one_way = false;
                self.offer(both_ways);
            }
            if self.best.faults[place].lasting.is_some() {
                self.change(|case| case.faults[place].lasting = None);
            }
            let Fault::Partition(Group(side)) = self.best.faults[place].what.clone() else {
                continue;
            };
            let (first, second) = side.split_at(side.len() / 2);
            // The partition may matter only because it takes the leader away, so cutting off the
            // largest id alone is tried too.
            let largest = Vec::from_iter(self.best.ids.iter().max().copied().map(Who::Id));
            let halves = [first, second].into_iter().filter(|_| side.len() > 1);
            halves.chain([&largest[..]]).filter(|&other| other != side).any(|other| {
                self.change(|case| case.faults[place].what = Fault::Partition(Group(other.into())))
            });
        }
    }

    /// Moves each fault earlier together with those after it, which keeps the gaps between them.
    fn hasten_faults(&mut self) {
        let period = self.best.settings.reelect.map_or(60 * SECOND, |period| period.0);
        for place in 0..self.best.faults.len() {
            for step in [period, 10 * SECOND, 3 * SECOND, SECOND] {
                let has_room = |faults: &[Timed<Fault>]| {
                    let earliest = place.checked_sub(1).map_or(0, |last| faults[last].at.0);
                    faults[place].at.0 >= earliest + step
                };
                let hasten = |case: &mut Case| {
                    case.faults[place..].iter_mut().for_each(|fault| fault.at.0 -= step);
                };
                while has_room(&self.best.faults) && self.change(hasten) {}
            }
        }
    }

    fn round_times(&mut self) {
        for place in 0..self.best.faults.len() {
            let at = self.best.faults[place].at;
            plainer(at.0).any(|time| self.change(|case| case.faults[place].at = Time(time)));
            let Some(Time(lasting)) = self.best.faults[place].lasting else { continue };
            let short = [1000, 10_000, 100_000, SECOND].into_iter().filter(|&time| time < lasting);
            short
                .chain(plainer(lasting))
                .any(|time| self.change(|case| case.faults[place].lasting = Some(Time(time))));
        }
    }
}

fn is_seeded(spec: &str) -> bool {
    Generator::of_spec(spec).is_some_and(|generator| generator.seeded)
}

/// The times around this one that have fewer digits, those with the fewest first.
fn plainer(time: Micros) -> impl Iterator<Item = Micros> {
    let units = (1..=time.max(1).ilog10()).rev().map(|power| 10u64.pow(power));
    let coarser = units.take_while(move |&unit| !time.is_multiple_of(unit));
    coarser.flat_map(move |unit| [time / unit * unit, time.next_multiple_of(unit)])
}
