//! Proves or refutes that a rule set stabilizes, from every configuration and under every schedule.
//!
//! ```
//! use motenet_emulator::check::rules::{Options, check};
//! use motenet_emulator::{Catalogue, Scenario};
//!
//! let ring = Scenario::new("k-state", "ring:4");
//! let model = Catalogue::builtin().rule_set("k-state")?.model(&ring, ring.load_topology()?)?;
//! assert_eq!(check(&model, &Options::default(), &mut |_| {})?.worst_steps, Some(13));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cycles;
mod domain;
mod marks;
mod moves;
mod numbering;
mod space;
mod stop;
mod symmetry;
mod worst;

use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use serde::Serialize;

use super::meter::{Meter, OutOfMemory, beyond};
use super::{DEFAULT_MEMORY, Progress, threads, violation};
use crate::observe::outcome::Violation;
use crate::run::stabilize::Model;
use crate::scenario::{Daemon, Fairness};
use crate::search::Failure;
use crate::{Error, Scenario, Verdict};
use cycles::Search;
use numbering::Config;
use space::{Path, Space, Step};
use stop::Stop;

/// How to check a rule set.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The daemon that the model was made for.
    pub daemon: Daemon,
    /// By default, what the algorithm assumes.
    pub fairness: Option<Fairness>,
    /// In bytes.
    pub memory: usize,
    /// By default, all cores. The report does not depend on it.
    pub threads: Option<NonZeroUsize>,
}

impl Default for Options {
    fn default() -> Self {
        Self { daemon: Daemon::Central, fairness: None, memory: DEFAULT_MEMORY, threads: None }
    }
}

/// What the check of a rule set came to.
pub type Report = crate::search::Report<Figures>;

/// What was found of a rule set's configurations. What the search did not get to is not set.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Figures {
    /// The size of the network.
    pub motes: usize,
    /// The rules' parameters, such as K.
    pub(crate) parameters: BTreeMap<&'static str, u32>,
    /// Who moved.
    pub(crate) daemon: Daemon,
    /// Which cycles counted.
    pub(crate) fairness: Fairness,
    /// Whether the verdict is ok, unless it is undecided.
    pub stabilizes: Option<bool>,
    /// How many there are.
    pub configurations: Option<u64>,
    /// How many of them are legitimate.
    pub legitimate: Option<u64>,
    /// How many are silent without being legitimate.
    pub deadlocks: Option<u64>,
    /// Not set where only fairness ends a delay, since then there is no bound.
    pub worst_steps: Option<u64>,
    /// An execution that takes `worst_steps`.
    #[serde(skip)]
    pub worst: Option<Scenario>,
}

/// Checks closure, deadlock, convergence and that every mote gets the token.
pub fn check(
    model: &Model,
    options: &Options,
    progress: &mut dyn FnMut(Progress),
) -> Result<Report, Error> {
    let (daemon, fairness) = (options.daemon, options.fairness.unwrap_or(model.fairness()));
    let figures = Figures {
        motes: model.network().len(),
        parameters: model.parameters().clone(),
        daemon,
        fairness,
        stabilizes: None,
        configurations: None,
        legitimate: None,
        deadlocks: None,
        worst_steps: None,
        worst: None,
    };
    let mut report = Report::new(model.algorithm(), figures);
    report.broken_assumptions = model.broken_assumptions(daemon, fairness);
    report.assumptions = vec![match fairness {
        Fairness::None => format!("a {daemon} daemon, which need not be fair"),
        _ => format!("a {daemon} daemon, weakly fair to each {fairness}"),
    }];
    let limit = beyond(options.memory);
    let meter = &mut Meter::new(options.memory, progress);
    match search(model, &mut report, threads(options.threads), meter) {
        Ok(()) => {}
        Err(Stop::OutOfMemory) => report.explanation = Some(format!("the search outgrew {limit}")),
        Err(Stop::TooMany { magnitude }) => {
            let count = format!("{:.1}e{:.0}", 10f64.powf(magnitude.fract()), magnitude.trunc());
            report.explanation = Some(if magnitude > f64::from(u32::MAX).log10() {
                format!("{count} configurations are more than the 4.2e9 that can be searched")
            } else {
                format!("{count} configurations of 4 bytes each exceed {limit}")
            });
        }
        Err(Stop::LeftDomain { mote, rule, state }) => {
            let reason = format!(
                "rule `{rule}` gives mote {mote} the state {state}, which `any_state` never does"
            );
            return Err(Error::Unsuitable(format!(
                "{} cannot run here: {reason}",
                model.algorithm()
            )));
        }
    }
    if let Some(period) = symmetry::period(model) {
        if report.verdict == Verdict::Undecided
            && let Some((start, script)) = symmetry::trap(model, daemon.scheduler(), period)
        {
            let replay = model.scripted((daemon, fairness), start, &script);
            if let Some(violation) = model.run(&replay, &mut |_| {})?.violation {
                report.refute(violation, replay);
            }
        }
        if report.verdict == Verdict::Violated {
            report.explanation = Some(symmetry::explain(model, period));
        }
    }
    report.stabilizes = (report.verdict != Verdict::Undecided).then_some(report.is_proof);
    Ok(report)
}

impl Report {
    fn refute(&mut self, violation: Violation, scenario: Scenario) {
        let (broken_assumptions, motes) = (self.broken_assumptions.clone(), self.motes);
        self.conclude(Some(Failure {
            scenario,
            schedule: None,
            violation,
            broken_assumptions,
            motes,
        }));
    }
}

fn search(
    model: &Model,
    report: &mut Report,
    threads: usize,
    meter: &mut Meter,
) -> Result<(), Stop> {
    let (daemon, fairness) = (report.daemon, report.fairness);
    let space = &mut Space::new(model, daemon.scheduler(), meter)?;
    if daemon == Daemon::ReadWrite {
        space.close_legitimate(meter)?;
    }
    let replay = |space: &mut Space, path: &Path| {
        let (start, script) = space.describe(path);
        model.scripted((daemon, fairness), start, &script)
    };
    report.configurations = Some(space.size.into());
    let (census, longest) = worst::survey(space, threads, meter)?;
    report.legitimate = Some(census.legitimate.len() as u64);
    report.deadlocks = Some(census.deadlocks);

    let mut marks = meter.zeros(space.size as usize)?;
    let mut failure = census.first_deadlock.map(deadlock);
    let mut search = Search { space, marks: &mut marks, meter, fairness };
    // A step that leaves the legitimate configurations is looked for first, since it is a shorter
    // counterexample than a cycle.
    if failure.is_none() {
        failure = misconduct(model, &mut search, &census.legitimate)?;
    }
    if let (None, Some(on_cycle)) = (&failure, census.on_cycle) {
        failure = livelock(&mut search, on_cycle)?;
    }
    if let Some((violation, path)) = failure {
        report.refute(violation, replay(space, &path));
    } else {
        report.worst_steps = longest.as_ref().map(|path| path.steps.len() as u64);
        report.worst = longest.map(|path| replay(space, &path));
        report.conclude(None);
    }
    Ok(())
}

/// What is wrong, and an execution that shows it.
type Found = (Violation, Path);

fn deadlock(start: Config) -> Found {
    (
        violation("deadlock", "no rule is enabled in this configuration".into()),
        Path { start, steps: Vec::new() },
    )
}

fn livelock(search: &mut Search, on_cycle: Config) -> Result<Option<Found>, OutOfMemory> {
    search.marks.fill(0);
    search.meter.begin("configurations, for a fair cycle", Some(search.space.size.into()));
    let roots = std::iter::once(on_cycle).chain(0..search.space.size);
    let cycle = search.find(roots, |_, visit| !visit.legitimate)?;
    Ok(cycle.map(|cycle| {
        (violation("livelock", format!("{} is never legitimate", cycle_of(&cycle))), cycle)
    }))
}

/// Looks for a fault among the legitimate configurations.
fn misconduct(
    model: &Model,
    search: &mut Search,
    legitimate: &[Config],
) -> Result<Option<Found>, OutOfMemory> {
    let (space, token) = (&mut *search.space, model.has_token());
    let mut successors = Vec::new();
    for &start in legitimate {
        if let Some(violation) = model.wrong_leaders(space.system_at(start)) {
            return Ok(Some((violation, Path { start, steps: Vec::new() })));
        }
        if space.visit(start).silent && token {
            return Ok(Some(deadlock(start)));
        }
        successors.clear();
        space.successors(&mut successors, search.meter)?;
        if let Some(index) = successors.iter().position(|c| legitimate.binary_search(c).is_err()) {
            let violation =
                violation("closure", "this step leaves the legitimate configurations".into());
            return Ok(Some((violation, Path { start, steps: vec![Step { from: start, index }] })));
        }
    }
    search.meter.begin("legitimate configurations, for each mote", None);
    for mote in model.network().motes().filter(|_| token) {
        legitimate.iter().for_each(|&config| search.marks[config as usize] = 0);
        let roots = legitimate.iter().copied();
        if let Some(cycle) = search.find(roots, |space, _| !space.holds_token(mote))? {
            let violation = violation(
                "starvation",
                format!("{} never gives mote {mote} the token", cycle_of(&cycle)),
            );
            return Ok(Some((violation, cycle)));
        }
    }
    Ok(None)
}

fn cycle_of(cycle: &Path) -> String {
    match cycle.steps.len() {
        1 => "a cycle of 1 step".into(),
        steps => format!("a cycle of {steps} steps"),
    }
}

#[cfg(test)]
mod tests {
    use motenet_components::prelude::state;
    use motenet_components::stabilizing::{
        Choose, Goal, Move, Needs, Place, Rules, Setting, Shape, View,
    };

    use super::*;
    use crate::Catalogue;

    const COUNT: u32 = 70_000;

    /// The first mote counts down to 0, and the others have nothing to do.
    #[state]
    struct Countdown;

    impl Rules for Countdown {
        type State = u32;
        type Link = ();
        const NEEDS: Needs = Needs::new(Shape::Graph, Goal::Silence).leader();

        fn new(_: &Setting) -> Result<Self, &'static str> {
            Ok(Self)
        }

        fn any_state(&self, place: Place, choose: &mut dyn Choose) -> u32 {
            if place.first { choose.below(COUNT + 1) } else { 0 }
        }

        fn moves(&self, view: &impl View<u32>, offer: &mut impl FnMut(Move<u32>)) {
            view.state()
                .checked_sub(1)
                .into_iter()
                .for_each(|less| offer(Move::repair("count", less)));
        }
    }

    #[test]
    fn a_worst_case_may_have_more_steps_than_two_bytes_hold() {
        let (mut catalogue, scenario) =
            (Catalogue::default(), Scenario::new("countdown", "line:2"));
        catalogue.rules.add::<Countdown>("countdown", "");
        let rules = catalogue.rule_set("countdown").unwrap();
        let model = rules.model(&scenario, scenario.load_topology().unwrap()).unwrap();
        for threads in [1, 3] {
            let options = Options { threads: NonZeroUsize::new(threads), ..Options::default() };
            let report = check(&model, &options, &mut |_| {}).unwrap();
            assert_eq!((report.worst_steps, report.legitimate), (Some(COUNT.into()), Some(1)));
        }
    }
}
