//! Runs an app's or election's real code in every order of starts, deliveries, alarms and faults.
//!
//! ```
//! use motenet_emulator::check::apps::{Options, check};
//! use motenet_emulator::{Catalogue, Scenario};
//!
//! let (catalogue, scenario) = (Catalogue::builtin(), Scenario::new("lcr", "ring:4").with("ids", "all")?);
//! let report = check(catalogue.get("lcr")?, &scenario, &Options::default(), &mut |_| {})?;
//! assert!(report.is_proof);
//! assert_eq!(report.messages.as_ref().map(|counts| (counts.least, counts.most)), Some((7, 10)));
//! # Ok::<(), motenet_emulator::Error>(())
//! ```

mod due;
mod end;
mod expander;
mod graph;
mod host;
mod judge;
mod learner;
mod limits;
mod medium;
mod model;
mod options;
mod order;
mod recorder;
mod reduction;
mod replay;
mod sample;
mod search;
mod shorten;
mod starts;
mod state;
mod steps;
mod stop;
mod store;
mod subject;
mod sweep;
mod tables;
mod walk;
mod words;

use std::sync::Arc;

use motenet_topologies::Format;
use serde::Serialize;

use super::meter::beyond;
use super::{Progress, threads};
use crate::scenario::{Ids, Time};
use crate::search::{Failure, Schedule};
use crate::{Error, Executable, Scenario};
use learner::MOST_RESULTS;
use limits::Limits;
use model::Model;
pub use options::{Faults, Options, Reboot, Timing};
use order::Order;
pub use replay::{Replayed, replay};
use sample::{Budget, WIDTH};
use search::Effort;
use stop::Stop;
pub use subject::takes;
use subject::{Goal, Subject};
pub use sweep::Counts;
use sweep::{Refutation, Summary, Sweep};

/// What the check of an app came to.
pub type Report = crate::search::Report<Figures>;

/// How much of an app was searched, and what was measured.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Figures {
    /// The size of the network.
    pub motes: usize,
    /// How time passed.
    pub timing: Timing,
    /// What holds in every execution that was searched, in words.
    pub properties: Vec<String>,
    /// How many orders of ids were searched, the last perhaps in part.
    pub id_orders: u64,
    /// How many states the search went through.
    pub states: u64,
    /// Over the executions of an election that finish. If it has rounds, or asks whether all motes
    /// start together, over those in which they do.
    pub messages: Option<Counts>,
    /// For such an election, over the executions in which motes start at any time or wake each
    /// other.
    pub staggered_messages: Option<Counts>,
    /// Whether it is known that no violation takes fewer steps than the counterexample. Only a
    /// cycle, or too many messages, may.
    pub is_shortest: bool,
}

/// Holds an app to its invariants, and an election to its claims, in every execution of a scenario.
pub fn check(
    app: &Executable,
    scenario: &Scenario,
    options: &Options,
    progress: &mut dyn FnMut(Progress),
) -> Result<Report, Error> {
    let subject = Subject::new(app, scenario, scenario.load_topology()?, options)?;
    let first = Order::first(&subject.layout, scenario.ids == Some(Ids::All))?;
    let is_timeless = subject.timing == Timing::Asynchronous;
    let report = check_subject(subject.clone(), &first, options, progress)?;
    // What fails when messages take any time may hold for the delays that were asked for.
    if is_timeless && report.failure.is_some() && scenario.delay.is_some() {
        return check_subject(
            Subject { timing: Timing::Timed, ..subject },
            &first,
            options,
            progress,
        );
    }
    Ok(report)
}

fn check_subject(
    subject: Subject,
    first: &Order,
    options: &Options,
    progress: &mut dyn FnMut(Progress),
) -> Result<Report, Error> {
    let figures = Figures {
        motes: subject.layout.motes().len(),
        timing: subject.timing,
        properties: properties(&subject),
        id_orders: 0,
        states: 0,
        messages: None,
        staggered_messages: None,
        is_shortest: false,
    };
    let mut report = Report::new(subject.app.name, figures);
    report.broken_assumptions.clone_from(&subject.broken_assumptions);
    let mut passes = Vec::new();
    let result = search_passes(&subject, first, options, &mut passes, progress);
    let mut limits = Limits::default();
    for (_, summary) in &passes {
        limits |= summary.limits;
        report.states += summary.states;
        report.id_orders = summary.orders;
    }
    report.assumptions = subject.assumptions(passes.iter().filter_map(|pass| pass.1.tick).max());
    if limits.unique_draws {
        report.assumptions.push("no two random numbers of 32 bits are equal or close".into());
    }
    let failure = result.and_then(|found| found.map(refute).transpose());
    match failure {
        Ok(Some((failure, is_shortest))) => {
            report.is_shortest = is_shortest;
            report.conclude(Some(failure));
        }
        Ok(None) => conclude(&mut report, &subject, passes, limits, options),
        Err(Stop::Refused(error)) => return Err(*error),
        Err(_) => {
            let advice = match subject.timing {
                Timing::Timed if subject.delays.min < subject.delays.max => "a narrower --delay",
                Timing::Asynchronous => "--depth",
                _ => "a shorter --duration",
            };
            let limit = beyond(options.memory);
            report.explanation = Some(format!("the search outgrew {limit}; try {advice}"));
        }
    }
    Ok(report)
}

/// An election that can tell whether all motes start together is searched once for each answer.
/// Each pass is listed with that answer.
fn search_passes(
    subject: &Subject,
    first: &Order,
    options: &Options,
    passes: &mut Vec<(bool, Summary)>,
    progress: &mut dyn FnMut(Progress),
) -> Result<Option<Refutation>, Stop> {
    // A search to a depth must count every step of every schedule.
    let reduces = options.reduce && options.depth.is_none();
    let effort = Effort {
        threads: threads(options.threads),
        memory: options.memory,
        depth: options.depth,
        budget: Budget::of(subject, options),
        chains: reduces,
    };
    for together in [subject.together, !subject.together] {
        let subject = Arc::new(Subject { together, ..subject.clone() });
        let sweep = Sweep { subject, first: first.clone(), effort, reduces };
        let mut summary = Summary::default();
        let found = sweep.run(&mut summary, &mut |done| {
            progress(Progress { stage: "states", done, total: None })
        });
        let goes_on = together || summary.has_read_start && sweep.subject.goal == Goal::Election;
        passes.push((together, summary));
        if !matches!(found, Ok(None)) || !goes_on {
            return found;
        }
    }
    Ok(None)
}

fn conclude(
    report: &mut Report,
    subject: &Subject,
    mut passes: Vec<(bool, Summary)>,
    limits: Limits,
    options: &Options,
) {
    report.bounds = bounds(subject, limits, options);
    if limits.unended {
        let advice = "give a larger --max-states";
        report.explanation = Some(format!("no execution of the sample came to an end; {advice}"));
        return;
    }
    if subject.goal == Goal::Election {
        if !subject.together {
            passes.reverse();
        }
        let mut counts = passes.into_iter().map(|(_, summary)| summary.counts);
        (report.messages, report.staggered_messages) =
            (counts.next().flatten(), counts.next().flatten());
        if report.messages.is_none() && !limits.depth && !limits.horizon {
            report.explanation =
                Some(format!("no execution finishes: {}", report.bounds.join("; ")));
            return;
        }
    }
    report.conclude(None);
}

fn properties(subject: &Subject) -> Vec<String> {
    let leader = match subject.goal {
        Goal::Election => Some("the election ends with one leader, whom all motes know"),
        Goal::OneLeader | Goal::Healing if !subject.voters.is_empty() => Some(
            "in the end a component with a majority has one leader, whom all its motes know, and any other has none",
        ),
        Goal::OneLeader | Goal::Healing => {
            Some("in the end each component has one leader, whom all its motes know")
        }
        Goal::None => None,
    };
    let invariants = subject.app.invariants.names().map(|name| format!("`{name}` holds"));
    (subject.is_exclusive.then_some("no two motes ever lead").into_iter().chain(leader))
        .map(String::from)
        .chain(invariants)
        .chain(["no mote panics".into()])
        .collect()
}

fn bounds(subject: &Subject, limits: Limits, options: &Options) -> Vec<String> {
    let after_draws = match subject.goal {
        Goal::Election if !subject.has_stack => "a mote that needs more stops there",
        _ => "the seed decides the rest",
    };
    let reboots_freely = subject.faults.crashes > 0 && subject.faults.reboot != Reboot::Never;
    let complete = match limits.sampled {
        Some(time) if time > 0 => format!("; none was left out before {}", Time(time)),
        _ => String::new(),
    };
    let all = [
        (
            limits.sampled.is_some(),
            format!(
                "after {} states (--max-states), only {WIDTH} executions at a time were followed further{complete}",
                Budget::of(subject, options).states
            ),
        ),
        (limits.horizon, format!("executions end at {} (--duration)", Time(subject.horizon))),
        (limits.depth, format!("executions end after {} steps (--depth)", options.depth.unwrap_or(0))),
        (
            limits.draws,
            format!("only {} of each mote's random draws varied (--rounds), and {after_draws}", subject.rounds),
        ),
        (
            limits.wide_draws,
            format!("of a draw with over {MOST_RESULTS} results, only the least, the greatest and one more were tried"),
        ),
        (limits.between_ticks, "some deadlines fell between the steps of time, so a few orders may be missing".into()),
        (
            reboots_freely && subject.timing != Timing::Asynchronous,
            "motes rebooted only at moments when something else could happen".into(),
        ),
        (
            subject.app.invariants.may_remember(),
            "an invariant that captures values saw each state alone, with no memory of earlier ones".into(),
        ),
    ];
    all.into_iter().filter(|(applies, _)| *applies).map(|(_, bound)| bound).collect()
}

/// Shortens what was found and writes it out. Says too whether nothing shorter fails.
fn refute(Refutation { mut learner, order, steps }: Refutation) -> Result<(Failure, bool), Stop> {
    learner.stop_guessing();
    let model = &mut Model::learning(&mut learner);
    let (path, is_shortest) = shorten::shorten(model, steps);
    // A violation that has been found is reported, whatever memory that takes.
    model.learner()?.memory = usize::MAX;
    let steps = words::write_out(model, &path)?;
    let Replayed { violation, steps, broken_assumptions, layout, .. } =
        replay::follow(model, &steps)?;
    let Subject { timing, together, rounds, faults, .. } = *model.subject;
    let mut scenario =
        Scenario { ids: Some(Ids::List(order.listed())), ..model.subject.scenario.clone() };
    // The file holds a network that came from another file, so that it stands alone.
    let topology =
        scenario.topology.take_if(|spec| Scenario::names_a_file("topology", spec)).map(|_| {
            ["range", "undirected", "columns"]
                .into_iter()
                .for_each(|key| _ = scenario.set(key, ""));
            let mut text = Vec::new();
            layout.topology().write(Format::Toml, &mut text).expect("a vector grows");
            String::from_utf8(text).expect("the format is text")
        });
    let failure = Failure {
        scenario,
        schedule: Some(Schedule { timing, together, rounds, steps, topology, faults }),
        violation: violation.expect("the steps end in a violation"),
        broken_assumptions,
        motes: layout.motes().len(),
    };
    Ok((failure, is_shortest))
}
