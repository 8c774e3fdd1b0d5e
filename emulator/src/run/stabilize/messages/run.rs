//! One run over messages, and the observer that judges it by the motes' true states.

use std::cell::Cell;

use motenet_components::prelude::{Address, Micros, Origin, Packet};
use motenet_components::stabilizing::Pace;
use rand::Rng;

use super::watch::{Look, Watch};
use super::{Deployment, Launch};
use crate::engine::Input;
use crate::error::refuse;
use crate::observe::outcome::{Convergence, Stabilization, Violation};
use crate::run::stabilize::execution::Execution;
use crate::run::stabilize::run::TURNS;
use crate::run::stabilize::{Junk, Model, Moment, RuleSet, faults};
use crate::scenario::{Daemon, Time, Victims, When};
use crate::{Error, Outcome, Scenario, Simulation};

/// More junk on one link would show nothing new.
const MOST_JUNK_ON_A_LINK: u32 = 16;

impl Deployment {
    /// Runs until the verdict is known, showing `observe` every change of a mote's state.
    pub(in crate::run::stabilize) fn run(
        self,
        scenario: &Scenario,
        observe: &mut dyn FnMut(&Moment),
        must_stop: &dyn Fn() -> bool,
    ) -> Result<Outcome, Error> {
        let period = self.period();
        let Self { rules, model, simulation, pace } = self;
        let (model, network, duration) = (&*model, model.network(), scenario.duration);
        let mut junk = Junk::new(network, scenario.seed());
        let system = faults::arbitrary_start(model, scenario, &mut junk)?;
        let faults = faults::schedule(model, scenario, When::time)?;
        let last_fault = faults.first().map_or(0, |&(time, _)| time);
        if let Some(end) = duration.filter(|end| end.0 < last_fault) {
            refuse!(
                Fault,
                "--corrupt: the run ends before that, at {end}; give a longer --duration"
            );
        }
        let last_fault =
            last_fault.max(simulation.duration().filter(|_| scenario.has_faults()).unwrap_or(0));
        let mut numbers = vec![0; network.len()];
        network.motes().for_each(|mote| numbers[network.origins()[mote as usize] as usize] = mote);
        let link_delay = simulation.world().profiles.common.link_delay;
        let mut run = Run {
            rules: &rules,
            model,
            survivors: None,
            is_broken: false,
            faults_seen: 0,
            simulation,
            pace,
            period,
            execution: Execution::new(network.clone(), system, false),
            junk,
            numbers,
            motes: vec![Watched::default(); network.len()],
            scratch: Vec::new(),
            stray: Vec::new(),
            streak: None,
            watch: Watch::new(period, link_delay),
            recoveries: Vec::new(),
            violation: None,
            changes: 0,
            stopped: Cell::new(false),
            observe,
            must_stop,
        };
        // Far more than the built-in algorithms need, even with half of all messages lost.
        let reach =
            (network.len() as u64).max(model.parameters().get("B").copied().unwrap_or(0).into());
        let budget = period.saturating_mul(5000 + 40 * reach).saturating_add(last_fault);
        run.boot()?;
        run.play(faults, duration.map_or(budget, |end| end.0), duration.is_none())?;
        run.outcome(scenario.reorders())
    }
}

struct Run<'a> {
    rules: &'a RuleSet,
    model: &'a Model,
    /// The rules on what is left of the network, while motes or links are missing.
    survivors: Option<Model>,
    /// Whether some are missing that the rules cannot do without.
    is_broken: bool,
    faults_seen: u64,
    simulation: Simulation,
    pace: Pace,
    period: Micros,
    execution: Execution,
    junk: Junk<'a>,
    /// The model's number for each mote of the layout.
    numbers: Vec<u32>,
    motes: Vec<Watched>,
    scratch: Vec<u8>,
    /// Junk on its way, the next last: when it arrives, from whom and at whom.
    stray: Vec<(Micros, Address, u32, Packet)>,
    /// Set while the network is legitimate.
    streak: Option<Streak>,
    watch: Watch,
    recoveries: Vec<Convergence>,
    violation: Option<Violation>,
    changes: u64,
    stopped: Cell<bool>,
    observe: &'a mut dyn FnMut(&Moment),
    must_stop: &'a dyn Fn() -> bool,
}

#[derive(Clone, Default)]
struct Watched {
    state: Vec<u8>,
    entries: u64,
    /// Those that it has left, while some links are missing.
    ports: Option<Vec<u32>>,
    /// How often it has used the token in the streak that began at that change.
    turns: (u64, u8),
}

#[derive(Clone, Copy)]
struct Streak {
    since: Micros,
    /// The number of changes before it, which tells it from other streaks.
    change: u64,
    /// The motes that have used the token, and those that have done so [`TURNS`] times.
    served: usize,
    satisfied: usize,
}

impl Run<'_> {
    fn link_delay(&self) -> Micros {
        self.simulation.world().profiles.common.link_delay
    }

    fn origin(&self, mote: u32) -> u32 {
        self.model.network().origins()[mote as usize]
    }

    fn neighbours(&self, mote: u32) -> Vec<Address> {
        self.model.network().ends(mote).iter().map(|end| self.origin(end.mote) as Address).collect()
    }

    fn boot(&mut self) -> Result<(), Error> {
        let network = self.model.network();
        network.motes().for_each(|mote| self.install(mote));
        self.simulation.run_until(0)?;
        self.corrupt(&network.motes().collect::<Vec<_>>());
        if network.origins().iter().any(|&origin| !self.simulation.is_up(origin)) {
            self.reshape()?;
        }
        Ok(())
    }

    /// Tells a mote that is down what it must know when it boots.
    fn install(&mut self, mote: u32) {
        let (place, origin, neighbours) =
            (self.model.network().place(mote), self.origin(mote), self.neighbours(mote));
        let launch = Launch { place, address: origin as Address, neighbours, pace: self.pace };
        self.model.on_motes().install(&mut self.simulation, origin, launch);
        self.motes[mote as usize].entries = 0;
    }

    fn follow_faults(&mut self) -> Result<(), Error> {
        let (count, _) = self.simulation.fault_progress();
        if std::mem::replace(&mut self.faults_seen, count) == count {
            Ok(())
        } else {
            self.reshape()
        }
    }

    /// After a crash, a boot or a change of links, watches the network that there is now.
    fn reshape(&mut self) -> Result<(), Error> {
        let (whole, world) = (self.model.network(), self.simulation.world());
        let works = |a, b| world.links().spares(world.layout().topology(), a, b);
        let left = whole.surviving(|mote| world.is_up(mote), works);
        let down: Vec<_> = whole.motes().filter(|&mote| !left.is_up(mote)).collect();
        let lacks_some = !down.is_empty() || left.port_count() < whole.port_count();
        let goes_without = lacks_some && self.rules.bears_absences();
        for mote in whole.motes() {
            let is_left = |&port: &u32| {
                left.ends(mote).iter().any(|end| end.mote == whole.ends(mote)[port as usize].mote)
            };
            let ports = (0..whole.place(mote).degree).filter(is_left);
            self.motes[mote as usize].ports = goes_without.then(|| ports.collect());
        }
        self.is_broken = lacks_some && !goes_without;
        self.survivors =
            goes_without.then(|| self.rules.bind(left, self.model.setting)).transpose()?;
        down.into_iter().for_each(|mote| self.install(mote));
        let model = self.survivors.as_ref().unwrap_or(self.model);
        let (network, mut system) = (model.network().clone(), model.system());
        for mote in whole.motes() {
            if self.read(mote).is_some() {
                system.restore(mote, &self.scratch);
                self.motes[mote as usize].state.clone_from(&self.scratch);
            }
        }
        self.execution = Execution::new(network, system, false);
        self.begin_recovery(0);
        Ok(())
    }

    /// `--crash leader` strikes the largest id that acts as a leader.
    fn note_leader(&mut self, mote: u32) {
        let network = &self.execution.network;
        let leads = |&mote: &u32| {
            network.is_up(mote)
                && self.execution.system.belief(mote).is_some_and(|(_, leads)| leads)
        };
        let earlier = self.simulation.leader().map(|origin| self.numbers[origin as usize]);
        let leader = earlier
            .into_iter()
            .chain([mote])
            .filter(leads)
            .max_by_key(|&mote| network.place(mote).id);
        self.simulation.set_leader(leader.map(|mote| self.origin(mote)));
    }

    fn play(
        &mut self,
        mut faults: Vec<(Micros, &Victims)>,
        end: Micros,
        may_end_early: bool,
    ) -> Result<(), Error> {
        while self.violation.is_none()
            && self.simulation.world().violation.is_none()
            && !self.stopped.get()
            && !(self.must_stop)()
        {
            if may_end_early
                && faults.is_empty()
                && !self.simulation.fault_progress().1
                && self.watch.has_seen_enough()
            {
                break;
            }
            let planned = faults
                .last()
                .map(|fault| fault.0)
                .into_iter()
                .chain(self.stray.last().map(|junk| junk.0));
            let limit = planned.fold(end.min(self.watch.next_look), Micros::min);
            if self.simulation.step(limit)? {
                self.follow_faults()?;
                self.look_at(self.numbers[self.simulation.last_to_run() as usize]);
            } else if let Some((_, address, mote, packet)) =
                self.stray.pop_if(|junk| junk.0 == limit)
            {
                let from = Origin { address, margin: i8::MAX };
                self.simulation.inject(mote, Input::Packet { from, bytes: &packet });
            } else if let Some((_, victims)) = faults.pop_if(|fault| fault.0 == limit) {
                let victims = victims.draw(self.model.network(), &mut self.junk);
                self.show(&victims.motes(), true);
                victims.strike(&mut *self.execution.system, &mut self.junk)?;
                self.corrupt(&victims.motes());
            } else if limit == self.watch.next_look {
                self.look_at_tables();
            } else if limit == end {
                break;
            }
        }
        self.show(&[], true);
        Ok(())
    }

    /// Gives the motes the states that the observer holds for them, with junk caches and messages.
    fn corrupt(&mut self, victims: &[u32]) {
        let (on_motes, now) = (self.model.on_motes(), self.simulation.now());
        let capacity = self.pace.in_flight(self.link_delay()).min(MOST_JUNK_ON_A_LINK);
        for &mote in victims {
            if !self.simulation.is_up(self.origin(mote)) {
                continue;
            }
            let (origin, mut state) = (self.origin(mote), Vec::new());
            self.execution.system.save(mote, &mut state);
            self.execution.system.restore(mote, &state);
            on_motes.corrupt(&mut self.simulation, origin, &state, &mut self.junk);
            self.motes[mote as usize].state = state;
            for from in self.neighbours(mote) {
                for _ in 0..capacity {
                    let latest = self.link_delay().min(self.period * Micros::from(capacity) / 2);
                    let time = now + self.junk.rng.random_range(0..=latest);
                    let packet = on_motes.junk_message(&self.simulation, origin, &mut self.junk);
                    self.stray.push((time, from, origin, packet));
                }
            }
        }
        self.stray.sort_by_key(|junk| std::cmp::Reverse(junk.0));
        self.execution.restart();
        self.begin_recovery(victims.len());
    }

    fn begin_recovery(&mut self, corrupted: usize) {
        let now = self.simulation.now();
        self.model.network().motes().for_each(|mote| self.note_leader(mote));
        self.recoveries.push(Convergence {
            from_second: Some(seconds(now)),
            corrupted,
            ..Convergence::default()
        });
        self.changes += u64::from(now > 0);
        self.streak = None;
        self.judge(true);
        self.show(&[], false);
    }

    /// Puts a mote's state in `scratch`, and returns how often it has used the token. None if it is down.
    fn read(&mut self, mote: u32) -> Option<u64> {
        self.scratch.clear();
        let (origin, ports) = (self.origin(mote), self.motes[mote as usize].ports.as_deref());
        let is_up = self.simulation.is_up(origin);
        is_up
            .then(|| self.model.on_motes().read(&self.simulation, origin, ports, &mut self.scratch))
    }

    fn look_at(&mut self, mote: u32) {
        let Some(entries) = self.read(mote) else { return };
        let watched = &mut self.motes[mote as usize];
        let entered = std::mem::replace(&mut watched.entries, entries) != entries;
        if !entered && watched.state == self.scratch {
            return;
        }
        watched.state.clone_from(&self.scratch);
        // A stale cache can make a mote use a token that it does not have.
        let rightly = !entered || self.execution.holds_token(mote);
        self.execution.system.restore(mote, &self.scratch);
        self.execution.follow([mote]);
        self.changes += 1;
        self.note_leader(mote);
        if self.watch.has_settled() && !(rightly && self.execution.is_legitimate()) {
            let now = Time(self.simulation.now());
            let what = format!("mote {mote} leaves the legitimate configurations at {now}");
            self.violation = Some(Violation::of_rules("closure", what));
        }
        if let Some(streak) = self.streak.as_mut().filter(|_| entered) {
            let (change, turns) = &mut self.motes[mote as usize].turns;
            let earlier =
                if std::mem::replace(change, streak.change) == streak.change { *turns } else { 0 };
            *turns = earlier.saturating_add(1);
            streak.served += usize::from(*turns == 1);
            streak.satisfied += usize::from(*turns == TURNS);
        }
        self.judge(rightly);
        self.show(&[], false);
    }

    fn judge(&mut self, rightly: bool) {
        let fresh =
            Streak { since: self.simulation.now(), change: self.changes, served: 0, satisfied: 0 };
        let streak = self.streak.filter(|_| rightly).unwrap_or(fresh);
        let goes_on = rightly && self.streak.is_some();
        self.streak = (self.execution.is_legitimate() && !self.is_broken).then_some(streak);
        if !goes_on || self.streak.is_none() {
            self.watch.restart(self.streak.map(|streak| streak.since));
        }
        let recovery = self.recoveries.last_mut().expect("the start is one");
        let from = (recovery.from_second.unwrap_or_default() * 1e6).round() as Micros;
        recovery.seconds = self.streak.map(|streak| seconds(streak.since - from));
    }

    /// Sees how near the motes are to giving up each of their neighbours.
    fn look_at_tables(&mut self) {
        let (mut look, world) = (Look::default(), self.simulation.world());
        for mote in world.layout().motes().filter(|&mote| world.is_up(mote)) {
            self.model.on_motes().silences(&self.simulation, mote, &mut |peer, silence| {
                let is_linked = world.links().spares(world.layout().topology(), mote, peer.into());
                look.add(silence, is_linked && world.is_up(peer.into()));
            });
        }
        let is_served = !self.model.has_token()
            || self.streak.is_some_and(|streak| streak.satisfied == self.motes.len());
        self.watch.take(&look, self.simulation.now(), is_served);
    }

    fn show(&mut self, corrupted: &[u32], is_landmark: bool) {
        let records: Vec<_> = self.simulation.take_trace().collect();
        (self.observe)(&Moment {
            records: &records,
            execution: &self.execution,
            picks: &[],
            has_token: self.model.has_token(),
            stopped: &self.stopped,
            corrupted,
            step: self.changes,
            time: Some(self.simulation.now()),
            is_landmark,
        });
    }

    fn outcome(self, reorders: bool) -> Result<Outcome, Error> {
        let (settled, now, period) = (self.watch.has_settled(), self.simulation.now(), self.period);
        let (model, system) =
            (self.survivors.as_ref().unwrap_or(self.model), &*self.execution.system);
        let (world, links) = (self.simulation.world(), self.model.network().edges());
        let passes = |a: u32, b: u32| {
            let [a, b] = [a, b].map(|mote| model.network().origins()[mote as usize]);
            world.is_up(a)
                && world.is_up(b)
                && world.links().passes(world.layout().topology(), a, b)
        };
        let has_one_way_link = links.into_iter().any(|(a, b)| passes(a, b) != passes(b, a));
        let mut outcome = self.simulation.finish()?;
        if has_one_way_link {
            outcome.broken_assumptions.push("a link works both ways or not at all".into());
        }
        let violation = outcome.violation.take().or(self.violation);
        outcome.violation = violation.or_else(|| settled.then(|| model.wrong_leaders(system))?);
        outcome
            .broken_assumptions
            .splice(..0, model.broken_assumptions(Daemon::Distributed, model.fairness()));
        if reorders && model.has_token() {
            outcome.broken_assumptions.push("links are first in, first out (FIFO)".into());
        }
        let periods = (now as f64 / period as f64).max(1.0);
        let figures = Stabilization {
            period: Some(seconds(period)),
            seconds: self.recoveries.last().and_then(|last| last.seconds).filter(|_| settled),
            recoveries: self.recoveries,
            total_seconds: Some(seconds(now)),
            messages_per_period: Some(
                outcome.messages.upkeep as f64 / periods / outcome.motes as f64,
            ),
            silent: self.execution.enabled().is_empty(),
            motes_served: self.streak.filter(|_| model.has_token()).map(|streak| streak.served),
            states: model.network().motes().map(|mote| system.text(mote)).collect(),
            ..Stabilization::default()
        };
        Ok(model.outcome(system, settled, figures, outcome))
    }
}

fn seconds(time: Micros) -> f64 {
    time as f64 / 1e6
}
