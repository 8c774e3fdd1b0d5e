//! What is checked: an app on a network, what it must keep to, and what may happen to it.

use std::sync::Arc;

use motenet_components::model::{Id, Micros, NEVER};
use motenet_topologies::Topology;

use super::options::{Faults, Options, Reboot, Timing};
use crate::engine::Code;
use crate::error::refuse;
use crate::observe::Winner;
use crate::scenario::{Group, Ids, Initiators, MediumKind, SECOND, Time, TimeRange, Who};
use crate::{Error, Executable, Layout, Scenario, Simulation};

/// The settings that the checker follows. With any other, `run` could do something that the checker
/// has not tried.
const SETTINGS: [&str; 20] = [
    "app",
    "topology",
    "seed",
    "param",
    "sensor",
    "ids",
    "range",
    "undirected",
    "columns",
    "diameter",
    "bound",
    "delay",
    "reorder",
    "round",
    "reelect",
    "cold",
    "candidates",
    "voters",
    "drift",
    "duration",
];

/// Whether the check of an app follows the setting `key`.
pub fn takes(key: &str) -> bool {
    SETTINGS.contains(&key)
}

/// What an app must keep to, besides its invariants.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Goal {
    /// One election, which the checker starts. Each result is final, and every execution must end.
    Election,
    /// Never two leaders, and one in the end.
    OneLeader,
    /// One leader in the end.
    Healing,
    None,
}

#[derive(Clone)]
pub(super) struct Subject {
    pub(crate) app: Executable,
    pub(crate) scenario: Scenario,
    pub(crate) layout: Arc<Layout>,
    pub(crate) code: Code,
    pub(crate) goal: Goal,
    pub(crate) winner: Winner,
    /// The ids that may not lead.
    pub(crate) followers: Vec<Id>,
    /// Whether no two motes may ever lead, even in different components.
    pub(crate) is_exclusive: bool,
    /// The motes whose majority a leader needs, if it needs one.
    pub(crate) voters: Vec<u32>,
    /// In parts per million: each clock is this much fast or slow.
    pub(crate) drift: f64,
    /// Whether each mote runs the link stack over packets. Otherwise links are ideal.
    pub(crate) has_stack: bool,
    pub(crate) timing: Timing,
    /// Whether the motes of an election all start at once, and are told so.
    pub(crate) together: bool,
    pub(crate) faults: Faults,
    pub(crate) rounds: u32,
    /// No fault and no reboot comes later than this.
    pub(crate) faults_until: Micros,
    /// When executions end.
    pub(crate) horizon: Micros,
    /// An execution in which the motes have not yet agreed goes on until this time, as a run does.
    pub(crate) last_horizon: Micros,
    /// The most election messages, when motes start apart and when they start together.
    pub(crate) message_bounds: [Option<u64>; 2],
    /// The shortest and longest delay of any link.
    pub(crate) delays: TimeRange,
    pub(crate) reorders: bool,
    pub(crate) broken_assumptions: Vec<String>,
}

impl Subject {
    /// Refuses whatever a run would refuse, and whatever the checker cannot follow.
    pub(crate) fn new(
        app: &Executable,
        scenario: &Scenario,
        topology: Arc<Topology>,
        options: &Options,
    ) -> Result<Self, Error> {
        refuse_other_settings(scenario)?;
        let (code, faults) = (app.code_in(scenario)?, options.faults);
        let uses = |interface| code.description.uses(interface);
        if uses("RadioControl") {
            refuse!(Unsuitable, "{} controls its radio, and the checker has none", app.name);
        }
        if topology.trace().is_some() || topology.movement().is_some() {
            refuse!(
                Unsuitable,
                "`check` needs links that stay as they are; `motenet hunt` does not"
            );
        }
        let goal = match app.claims {
            None => Goal::None,
            // The search does not follow how an app uses an election that it holds.
            Some(_) if app.holding.is_some() => Goal::None,
            Some(claims) if claims.heals || scenario.reelect.is_some() => Goal::Healing,
            Some(_) if app.election.is_some() && scenario.cold != Some(true) => Goal::Election,
            Some(_) => Goal::OneLeader,
        };
        let has_stack =
            uses("Packets") || uses("Connections") || faults.losses > 0 || faults.duplicates > 0;
        let program = app.election.filter(|_| goal == Goal::Election);
        let program = program.map_or(code.description, |election| election.description);
        let has_clock = program.uses("Alarm") || uses("Read") || has_stack && uses("Link");
        let claims_rounds = goal == Goal::Election && app.claims.is_some_and(|all| all.rounds);
        let timing = match scenario.delay {
            _ if !has_clock => Timing::Asynchronous,
            None if claims_rounds => Timing::LockStep,
            _ => Timing::Timed,
        };

        let has_names =
            |Group(listed): &Group| listed.iter().any(|who| matches!(who, Who::Name(_)));
        if scenario.ids == Some(Ids::All) && scenario.candidates.as_ref().is_some_and(has_names) {
            refuse!(Setting, "under --ids all, candidates move with their ids; give them by id");
        }
        let tries_all_ids = scenario.ids == Some(Ids::All);
        let drift = scenario.drift.map_or(0.0, |drift| drift.0);
        if drift > 0.0 && goal == Goal::Election {
            refuse!(Setting, "`check` takes no --drift for a single election; `motenet hunt` does");
        }
        if faults.partitions > 0 && matches!(goal, Goal::Election | Goal::OneLeader) {
            refuse!(
                Setting,
                "a single election does not claim to bear --partitions; add --reelect"
            );
        }
        let mut scenario = Scenario { app: Some(app.name.into()), ..scenario.clone() };
        scenario.ids = scenario.ids.map(|ids| if ids == Ids::All { Ids::Ascending } else { ids });
        let plain = set_up(app, &scenario, topology.clone(), has_stack)?;
        let (layout, usual_end) = (plain.layout().clone(), plain.duration());
        let patience = plain.patience();
        let followers = layout.motes().filter(|&mote| !plain.profile(mote).may_lead);
        let followers = followers.map(|mote| layout.id(mote)).collect();
        let voters = plain.world().leadership.as_ref().map_or(Vec::new(), |it| it.voters().into());
        if tries_all_ids && (1..layout.motes().len()).contains(&voters.len()) {
            refuse!(Setting, "--ids all needs every mote to be a voter; give one order of ids");
        }
        let mut broken_assumptions = plain.world().broken_assumptions.clone();
        if faults.crashes > 0 && matches!(goal, Goal::Election | Goal::OneLeader) {
            broken_assumptions.push("no mote or link fails".into());
        }
        let initiators =
            app.why_ignored(&scenario, "initiators").is_none().then_some(Initiators::One);
        let apart = Scenario { initiators, ..scenario.clone() };
        let apart = set_up(app, &apart, topology, has_stack)?;
        let message_bounds = [apart, plain].map(|simulation| simulation.message_bound());

        let window = scenario.reelect.map_or(5 * SECOND, |Time(period)| period + 2 * SECOND);
        let (faults_until, horizon) = match (scenario.duration, usual_end) {
            (Some(Time(end)), _) if matches!(goal, Goal::Healing | Goal::None) => (end / 3, end),
            (Some(Time(end)), _) => (NEVER, end),
            (None, Some(end)) if faults.are_spent() => (0, end),
            (None, Some(time_to_settle)) => (window, window + time_to_settle),
            (None, None) => (NEVER, NEVER),
        };
        let is_waited_for = goal == Goal::Healing && scenario.duration.is_none();
        let last_horizon = if is_waited_for {
            horizon.max(faults_until.saturating_add(patience))
        } else {
            horizon
        };
        let mut subject = Self {
            app: app.clone(),
            winner: app.claims_in(&scenario).map_or(Winner::Any, |claims| claims.winner),
            followers,
            is_exclusive: app.claims.is_some_and(|claims| claims.exclusive),
            voters,
            drift,
            together: claims_rounds,
            rounds: options.rounds.unwrap_or(if goal == Goal::Election { 2 } else { 1 }),
            delays: scenario.delay(),
            reorders: scenario.reorders(),
            scenario,
            layout,
            code,
            goal,
            has_stack,
            timing,
            faults,
            faults_until,
            horizon,
            last_horizon,
            message_bounds,
            broken_assumptions,
        };
        let span =
            |a: TimeRange, b: TimeRange| TimeRange { min: a.min.min(b.min), max: a.max.max(b.max) };
        subject.delays = subject.link_delays().reduce(span).unwrap_or(subject.delays);
        Ok(subject)
    }

    /// A simulation with these ids, listed as `--ids` takes them, in which no mote starts by
    /// itself.
    pub(crate) fn simulation(&self, ids: Vec<Id>) -> Result<Simulation, Error> {
        let scenario = Scenario {
            ids: Some(Ids::List(ids)),
            initiators: (self.goal == Goal::Election).then_some(Initiators::List(Vec::new())),
            ..self.scenario.clone()
        };
        let topology = self.layout.topology().clone();
        let mut simulation = set_up(&self.app, &scenario, topology, self.has_stack)?;
        if self.goal == Goal::Election {
            simulation.world_mut().profiles.starts_together = self.together;
        }
        Ok(simulation)
    }

    pub(crate) fn may_lead(&self, id: Id) -> bool {
        !self.followers.contains(&id)
    }

    /// The delays of a link in `run`.
    pub(crate) fn delay(&self, from: u32, to: u32) -> TimeRange {
        let own = self.layout.topology().link(from, to).delay;
        own.map_or(self.scenario.delay(), |own| TimeRange { min: own.min, max: own.max })
    }

    pub(crate) fn link_delays(&self) -> impl Iterator<Item = TimeRange> {
        let links = self.layout.topology().links().filter(|link| link.usable);
        links.map(|link| self.delay(link.from, link.to))
    }

    /// The most election messages that the claims allow. A crash voids that.
    pub(crate) fn message_bound(&self) -> Option<u64> {
        let applies = self.goal == Goal::Election && self.faults.crashes == 0;
        self.message_bounds[usize::from(self.together)].filter(|_| applies)
    }

    /// Whether steps that repeat are a violation: the election does not end, or time stands still.
    pub(crate) fn forbids_cycles(&self) -> bool {
        matches!(self.goal, Goal::Election | Goal::OneLeader) || self.timing != Timing::Asynchronous
    }

    /// Whether something can happen at any moment of a span of time, so that moments must be
    /// picked.
    pub(crate) fn needs_ticks(&self) -> bool {
        self.timing == Timing::Timed
            && (self.delays.min < self.delays.max || self.goal == Goal::Election)
    }

    /// What every result rests on, if time moves by `tick`.
    pub(crate) fn assumptions(&self, tick: Option<Micros>) -> Vec<String> {
        let delays = match self.timing {
            Timing::Asynchronous => "a message takes any time".into(),
            Timing::LockStep if self.layout.topology().has_delays() => {
                "every message takes the longest delay of its link (lock-step)".into()
            }
            Timing::LockStep => {
                format!("every message takes {} (lock-step)", Time(self.delays.max))
            }
            Timing::Timed => format!("a message takes {}", self.delays),
        };
        let order = if self.reorders { "may overtake others" } else { "overtakes none" };
        let mut all = vec![format!("{delays}, and {order} on its link")];
        if self.timing != Timing::Asynchronous {
            let steps = tick.map(|tick| format!(", and time passes in steps of {}", Time(tick)));
            let steps = steps.unwrap_or_default();
            let clocks = match self.drift {
                0.0 => "no clock drifts".into(),
                ppm => format!("each clock is {ppm} ppm fast or as much slow"),
            };
            all.push(format!("all motes boot together, {clocks}{steps}"));
        }
        if !self.has_stack && self.code.description.uses("Link") {
            all.push("no link's queue fills up".into());
        }
        all.push(self.describe_faults());
        all
    }

    fn describe_faults(&self) -> String {
        let Faults { losses, duplicates, crashes, reboot, partitions } = self.faults;
        let [losses, duplicates, crashes, cut_off] = [
            (losses, "loss", "losses"),
            (duplicates, "duplicate", "duplicates"),
            (crashes, "crash", "crashes"),
            (partitions, "mote cut off", "motes cut off"),
        ]
        .map(|(count, one, several)| match count {
            0 => format!("no {one}"),
            1 => format!("at most 1 {one}"),
            Faults::ANY => format!("any number of {several}"),
            _ => format!("at most {count} {several}"),
        });
        let reboot = match reboot {
            _ if self.faults.crashes == 0 => "",
            Reboot::Any => ", with or without a reboot",
            Reboot::AtOnce => ", with a reboot at once",
            Reboot::Never => ", without a reboot",
        };
        let has_window = self.timing != Timing::Asynchronous && self.faults_until != NEVER;
        let window = (has_window && !self.faults.are_spent())
            .then(|| format!(", all in the first {}", Time(self.faults_until)));
        let cut_off = if partitions > 0 { format!("{cut_off}, ") } else { String::new() };
        format!(
            "{cut_off}{losses}, {duplicates} and {crashes}{reboot}{}",
            window.unwrap_or_default()
        )
    }
}

fn set_up(
    app: &Executable,
    scenario: &Scenario,
    topology: Arc<Topology>,
    has_stack: bool,
) -> Result<Simulation, Error> {
    // An app that uses packets gets its stack anyway.
    if has_stack && app.code_in(scenario)?.description.uses("Link") {
        Simulation::with_stack(app, scenario, topology)
    } else {
        Simulation::of(app, scenario, topology)
    }
}

fn refuse_other_settings(scenario: &Scenario) -> Result<(), Error> {
    let is_plain = |key: &str| key == "medium" && scenario.medium.kind() == MediumKind::Links;
    let entries = scenario.entries();
    let Some((key, _)) = entries.iter().find(|(key, _)| !takes(key) && !is_plain(key)) else {
        return Ok(());
    };
    let advice = match &**key {
        "loss" | "bursts" | "set-loss" => "--losses 1 lets it lose any one packet",
        "duplicate" => "--duplicates 1 lets it repeat any one packet",
        "crash" | "churn" => "--crashes 1 lets it crash any one mote at any point",
        "partition" | "link-down" => "--partitions 1 lets it cut any one mote off at any point",
        "initiators" => "it lets any motes start an election",
        "daemon" | "fairness" | "states" => "that is for rule sets",
        _ => "`motenet hunt` does",
    };
    refuse!(Setting, "`check` takes no --{key} for an app or election; {advice}")
}
