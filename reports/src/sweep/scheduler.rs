//! Makes a sweep's runs on all cores, and hands over their rows in order.

use std::sync::{Arc, OnceLock};

use motenet_emulator::scenario::{self, Assignment, Ids, MediumKind};
use motenet_emulator::{Catalogue, Entry, Error as RunError, Outcome, Scenario};
use motenet_topologies::{Generator, Topology};

use super::row::{Batch, Row, point_fields};
use super::setup::Setup;
use super::{PARAM, Shard, Sweep, UNSET, shell_word};
use crate::error::bail;
use crate::groups::order;
use crate::pool::{self, Budget};
use crate::text::strings;
use crate::{Error, Result};

/// Without these settings an algorithm would solve another problem, so one that cannot obey them is skipped.
const REQUIREMENTS: [&str; 2] = ["mobility", "candidates"];

/// Small runs go to a thread together, with about this many motes between them.
const MOTES_PER_JOB: usize = 2048;
/// Above what any built-in program takes, with its topology and its events.
const BYTES_PER_MOTE: u64 = 4096;
const BYTES_PER_LINK: u64 = 2048;

/// What a sweep may use of the machine.
#[derive(Clone, Copy, Debug)]
pub struct Resources {
    /// How many runs go at once.
    pub threads: usize,
    /// In bytes. Runs are not started together beyond it.
    pub memory: u64,
}

impl Default for Resources {
    fn default() -> Self {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        Self { threads, memory: pool::available_memory() }
    }
}

pub(crate) struct Scheduler<'a> {
    pub(crate) sweep: &'a Sweep,
    /// What readers of the topologies had to say.
    pub(crate) notes: Vec<String>,
    catalogue: &'a Catalogue,
    entries: Vec<Entry<'a>>,
    pub(crate) resources: Resources,

    topologies: Vec<TopologyInfo>,
    shuffles_ids: bool,
}

/// What is known of a topology before its runs.
#[derive(Clone, Copy, Default)]
struct TopologyInfo {
    motes: usize,
    links: usize,
    has_own_ids: bool,
}

/// What the runs of one point share. It is freed with the last of them.
struct Point {
    index: usize,
    fields: Vec<String>,
    /// By algorithm.
    setups: Vec<Setup>,
    /// Read by the first run that needs it, unless each seed makes its own.
    topology: Option<OnceLock<Result<Arc<Topology>, RunError>>>,
}

impl<'a> Scheduler<'a> {
    /// Reads every topology, and refuses a sweep of which no run can start.
    pub(crate) fn new(
        sweep: &'a Sweep,
        catalogue: &'a Catalogue,
        resources: Resources,
    ) -> Result<Self> {
        let mut scheduler = Self {
            sweep,
            notes: Vec::new(),
            catalogue,
            entries: sweep.entries(catalogue)?,
            resources,
            topologies: vec![TopologyInfo::default(); sweep.topologies.len()],
            shuffles_ids: !sweep.names_a_mote(),
        };
        scheduler.check_parameters()?;
        scheduler.check_settings()?;
        scheduler.note_cramped_faults()?;
        let (mut loaded, mut can_start, mut refusal) = (Vec::new(), false, None);
        for point in 0..sweep.grid().points as usize {
            let scenario = sweep.scenario(point)?;
            let source = (scheduler.topology_of(point), scenario.load_options());
            loaded.retain(|(other, _)| *other == source.0);
            if loaded.contains(&source) && can_start {
                continue;
            }
            let topology = scenario.load_topology()?;
            scheduler.inspect(source.0, &topology);
            loaded.push(source);
            for (algorithm, entry) in scheduler.entries.iter().enumerate() {
                if !can_start {
                    let tried =
                        entry.check(&scheduler.setup(point, algorithm)?.scenario, topology.clone());
                    (can_start, refusal) = (tried.is_ok(), refusal.or(tried.err()));
                }
            }
        }
        match refusal {
            Some(error) if !can_start => Err(error.into()),
            _ => Ok(scheduler),
        }
    }

    fn inspect(&mut self, index: usize, topology: &Topology) {
        let spec = &self.sweep.topologies[index];
        let mut notes = strings(topology.notes().iter().map(|note| format!("{spec}: {note}")));
        if topology.one_way_links() > 0 && !topology.is_one_way_ring() {
            notes.push(format!(
                "{spec} has one-way links, which elections use only with --undirected"
            ));
        }
        notes.retain(|note| !self.notes.iter().rev().take(20).any(|said| said == note));
        self.notes.extend(notes);
        self.topologies[index] = TopologyInfo {
            motes: topology.len(),
            links: self.topologies[index].links.max(topology.links().count() / 2),
            has_own_ids: topology.own_ids().is_some(),
        };
    }

    /// Refuses a parameter that no algorithm has at any point, or a value that it cannot take.
    fn check_parameters(&self) -> Result<()> {
        for (key, values) in &self.sweep.settings {
            let Some(name) = key.strip_prefix(PARAM) else { continue };
            let mut names = Vec::new();
            for point in 0..self.sweep.combinations() as usize {
                let scenario = self.sweep.scenario(point)?;
                let declared = self.entries.iter().flat_map(|entry| entry.parameters(&scenario));
                for parameter in declared.flatten() {
                    if parameter.name() == name {
                        let mut given = values.iter().filter(|value| *value != UNSET);
                        given.try_for_each(|value| parameter.number(value).map(drop))?;
                    }
                    names.extend(Some(parameter.name()).filter(|name| !names.contains(name)));
                }
                if names.iter().any(|known| known == name) {
                    break;
                }
            }
            if names.is_empty() {
                bail!(
                    "unknown parameter `{name}`: these algorithms have none; `motenet list` shows them all"
                );
            } else if names.iter().all(|known| known != name) {
                return Err(Error::unknown("parameter", name, &names));
            }
        }
        Ok(())
    }

    /// Refuses a setting that no algorithm takes at any point, in the words of the first.
    fn check_settings(&self) -> Result<()> {
        let mut left = Vec::from_iter(&self.sweep.settings);
        left.retain(|(key, _)| !key.starts_with(PARAM));
        for point in 0..self.sweep.combinations() as usize {
            let scenario = self.sweep.scenario(point)?;
            left.retain(|(key, _)| !self.entries.iter().any(|entry| entry.takes(&scenario, key)));
            if left.is_empty() {
                break;
            }
        }
        for (key, values) in left {
            for value in values.iter().filter(|value| *value != UNSET) {
                let scenario = self.setup(0, 0)?.scenario.with(key, value)?;
                let tried = self.entries[0].check(&scenario, scenario.load_topology()?);
                if let Err(error @ RunError::Setting(_)) = tried {
                    return Err(error.into());
                }
            }
        }
        Ok(())
    }

    fn note_cramped_faults(&mut self) -> Result<()> {
        if !self.sweep.has_faults_to_move() {
            return Ok(());
        }
        for point in 0..self.sweep.combinations() as usize {
            for algorithm in 0..self.entries.len() {
                if self.setup(point, algorithm)?.spread.is_some_and(|spread| !spread.is_whole) {
                    let note = "the faults have room to move through only part of a period, so the worst recovery may be missed: leave a period between them and the end, or any fault with a range";
                    self.notes.push(note.to_owned());
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// The number of motes of each topology.
    pub(crate) fn sizes(&self) -> Vec<u64> {
        self.topologies.iter().map(|survey| survey.motes as u64).collect()
    }

    /// An algorithm at a point. It gets only the settings and parameters that it takes.
    pub(crate) fn setup(&self, point: usize, algorithm: usize) -> Result<Setup> {
        let (entry, whole) = (self.entries[algorithm], self.sweep.scenario(point)?);
        let (name, mut scenario) = (&self.sweep.algorithms[algorithm], whole.clone());
        let (mut given, mut flags) = (self.sweep.flags(point), Vec::new());
        let is_ignored = |key: &str| {
            !REQUIREMENTS.contains(&key)
                && entry.runner(&whole).takes(key)
                && !entry.takes(&whole, key)
        };
        for (key, _) in given.extract_if(.., |(key, _)| is_ignored(key)) {
            scenario.set(key, "")?;
        }
        for (key, value) in given {
            if let Some(name) = key.strip_prefix(PARAM) {
                let declared = entry.parameters(&scenario).unwrap_or_default();
                if declared.iter().all(|parameter| parameter.name() != name) {
                    continue;
                }
                scenario.param.push(Assignment { name: name.into(), value: value.into() });
            }
            flags.push((key.to_owned(), value.to_owned()));
        }
        // With fixed ids, all seeds would sample the same assignment of ids to motes.
        if self.shuffles_ids
            && scenario.ids.is_none()
            && self.topologies[self.topology_of(point)].has_own_ids
        {
            scenario.ids = Some(Ids::Shuffled);
            flags.push(("ids".to_owned(), Ids::Shuffled.to_string()));
        }
        // Rule sets are compared under a daemon, or all over messages.
        let runs_as = |entry: &Entry, runner| entry.runner(&scenario) == runner;
        if runs_as(&entry, scenario::Runner::Daemon)
            && self.entries.iter().any(|entry| runs_as(entry, scenario::Runner::Messages))
        {
            scenario.medium.medium = Some(MediumKind::Links);
            flags.push(("medium".to_owned(), MediumKind::Links.name().to_owned()));
        }
        scenario.app = Some(name.clone());
        let verb = if self.is_of_rules() { "stabilize" } else { "run" };
        let (name, topology) = (shell_word(name), shell_word(self.sweep.point(point).0));
        let opening = format!("{} {verb} {name} {topology}", self.catalogue.command());
        Ok(Setup::new(entry, scenario, opening, flags))
    }

    /// Makes one run that gets no row in the results.
    pub(crate) fn run_once(
        &self,
        algorithm: usize,
        scenario: &Scenario,
    ) -> Result<Outcome, RunError> {
        self.entries[algorithm].run(scenario, scenario.load_topology()?)
    }

    /// Makes the runs of `shard` after the first `done`, and gives their rows to `write`.
    pub(crate) fn run(
        &self,
        shard: Shard,
        done: u64,
        write: &mut dyn FnMut(Batch) -> Result<()>,
    ) -> Result<()> {
        let grid = self.sweep.grid();
        let mut runs = grid.runs_of(shard).skip(done as usize).peekable();
        let mut current = None::<Arc<Point>>;
        let jobs = std::iter::from_fn(|| {
            let index = grid.place(*runs.peek()?).point;
            let point = current.take().filter(|point| point.index == index);
            let point =
                current.insert(point.unwrap_or_else(|| Arc::new(self.point(index)))).clone();
            let of_point =
                std::iter::from_fn(|| runs.next_if(|&run| grid.place(run).point == index));
            Some((point, of_point.take(self.runs_per_job(index, shard)).collect::<Vec<_>>()))
        });
        let budget = Budget::new(self.resources.memory);
        let work = |(point, runs): (Arc<Point>, Vec<u64>)| {
            let TopologyInfo { motes, links, .. } = self.topologies[self.topology_of(point.index)];
            let _reserved = budget.reserve(bytes_of_run(motes, links));
            Batch::of(self.sweep, &point.fields, motes, &self.rows(&point, &runs))
        };
        pool::in_order(self.resources.threads, jobs, work, write)
    }

    fn is_of_rules(&self) -> bool {
        matches!(self.entries[0], Entry::Rules(_))
    }

    fn topology_of(&self, point: usize) -> usize {
        point / self.sweep.combinations() as usize
    }

    /// Enough to make handing them over cheap, and few enough to keep every thread busy to the end.
    fn runs_per_job(&self, point: usize, shard: Shard) -> usize {
        let fair = self.sweep.grid().count_of(shard) as usize / self.resources.threads / 64;
        (MOTES_PER_JOB / self.topologies[self.topology_of(point)].motes.max(1)).min(fair).max(1)
    }

    fn point(&self, index: usize) -> Point {
        let seeded =
            Generator::of_spec(self.sweep.point(index).0).is_some_and(|generator| generator.seeded);
        let setup = |algorithm| self.setup(index, algorithm).expect("every point was tried");
        Point {
            index,
            fields: point_fields(self.sweep, index),
            setups: (0..self.entries.len()).map(setup).collect(),
            topology: (!seeded).then(OnceLock::new),
        }
    }

    fn rows<'b>(&'b self, point: &'b Point, runs: &[u64]) -> Vec<Row<'b>> {
        let grid = self.sweep.grid();
        let mut rows = Vec::with_capacity(runs.len());
        for same_seed in runs.chunk_by(|a, b| a / grid.algorithms == b / grid.algorithms) {
            let (seed, own) =
                (self.sweep.seeds.nth(grid.place(same_seed[0]).seed), OnceLock::new());
            for &run in same_seed {
                let index = grid.place(run).algorithm;
                let (entry, setup) = (&self.entries[index], &point.setups[index]);
                let scenario = &setup.under(seed);
                let topology = point.topology.as_ref().unwrap_or(&own);
                let topology = topology.get_or_init(|| scenario.load_topology());
                let outcome =
                    topology.clone().and_then(|topology| entry.run_with_rates(scenario, topology));
                let made = topology.as_ref().ok().zip(outcome.as_ref().ok());
                rows.push(Row {
                    run,
                    algorithm: &self.sweep.algorithms[index],
                    nature: setup.nature,
                    command: setup.command_of(scenario),
                    seed,
                    // A name means nothing where each seed has another network.
                    first_to_die: made.filter(|_| point.topology.is_some()).and_then(first_to_die),
                    is_skipped: matches!(outcome, Err(RunError::Unsuitable(_)))
                        || outcome.is_err() && lacks_a_requirement(entry, scenario),
                    cold: made.and_then(|(topology, _)| self.cold_start(entry, scenario, topology)),
                    outcome,
                });
            }
        }
        rows
    }

    /// The same election with `--cold`. It is left out on a ring, which needs little set-up, and with
    /// `--reelect`, which counts the set-up anyway.
    fn cold_start(
        &self,
        entry: &Entry,
        scenario: &Scenario,
        topology: &Arc<Topology>,
    ) -> Option<Box<Result<Outcome, RunError>>> {
        let is_decided = ["cold", "reelect"].iter().any(|key| self.sweep.has(key));
        let is_election = self.catalogue.elections().any(|app| app.name == entry.name());
        if is_decided
            || !is_election
            || self.is_of_rules()
            || scenario.has_faults()
            || topology.ring().is_some()
        {
            return None;
        }
        let scenario = Scenario { cold: Some(true), ..scenario.clone() };
        // A setting that rules out a cold start is no failure of the algorithm.
        let outcome = entry.run(&scenario, topology.clone());
        (!matches!(outcome, Err(RunError::Setting(_)))).then(|| Box::new(outcome))
    }
}

/// The memory to set aside for a run.
pub(crate) fn bytes_of_run(motes: usize, links: usize) -> u64 {
    motes as u64 * BYTES_PER_MOTE + links as u64 * BYTES_PER_LINK
}

fn first_to_die((topology, outcome): (&Arc<Topology>, &Outcome)) -> Option<String> {
    let lives = &outcome.energy.as_ref().filter(|it| it.first_to_die.is_some())?.lifetime_by_mote;
    Some(topology.name(*order(lives.len(), &|mote| lives[mote]).first()? as u32).into_owned())
}

fn lacks_a_requirement(entry: &Entry, scenario: &Scenario) -> bool {
    let is_lacking = |key: &str| REQUIREMENTS.contains(&key) && !entry.takes(scenario, key);
    scenario.entries().iter().any(|(key, _)| is_lacking(key))
}
