//! What is measured of each run. An entry here is a column of the tables, a chart and a definition in the report.

use std::borrow::Cow;

use motenet_emulator::scenario::seconds;

use super::Metric;
use super::Shown::{self, Chart, File, Table};
use super::Topic::{Battery, Detail, Election, Faults, Own};
use super::Unit::{self, Count, Days, Joules, Seconds, Share};
use super::run::Run;

const fn metric(
    (name, unit, shown): (&'static str, Unit, Shown),
    title: &'static str,
    definition: &'static str,
    measure: fn(&Run) -> Option<f64>,
) -> Metric {
    Metric {
        name: Cow::Borrowed(name),
        title: Cow::Borrowed(title),
        definition,
        unit,
        shown,
        is_total: false,
        rate_of: None,
        measure,
    }
}

const fn total(mut metric: Metric) -> Metric {
    metric.is_total = true;
    metric
}

const MESSAGES: Unit = Count("messages");
const FRAMES: Unit = Count("frames");

pub(crate) static METRICS: &[Metric] = &[
    total(metric(
        ("messages", MESSAGES, Chart(Election)),
        "Election messages",
        "What the election sent to its neighbours, as textbooks count it, whatever the medium.",
        |run| Some(run.outcome.messages.election as f64),
    )),
    metric(
        ("messages_per_election", MESSAGES, Chart(Election)),
        "Messages per election",
        "Election messages, divided by the elections that finished.",
        |run| run.per_election(run.outcome.messages.election),
    ),
    total(metric(
        ("announcements", MESSAGES, File),
        "Messages that announce the leader",
        "The messages that tell all motes the result.",
        |run| Some(run.outcome.messages.announcement as f64),
    )),
    total(metric(
        ("wakeups", MESSAGES, File),
        "Messages that wake motes",
        "The messages by which motes that work in rounds start each other.",
        |run| Some(run.outcome.messages.wakeup as f64),
    )),
    total(metric(
        ("upkeep", MESSAGES, File),
        "Messages that keep the network together",
        "Hellos, heartbeats and the messages that build a tree.",
        |run| Some(run.outcome.messages.upkeep as f64),
    )),
    total(metric(
        ("hops", Count("hops"), Chart(Detail)),
        "Links crossed",
        "The physical links that election messages and announcements crossed.",
        |run| Some(run.outcome.messages.hops as f64),
    )),
    total(metric(
        ("frames", FRAMES, Chart(Election)),
        "Frames sent",
        "Everything on the medium, with retries and acks. Ideal links need no acks, so frames jump as soon as there is any loss.",
        |run| Some(run.outcome.frames.sent as f64),
    )),
    metric(
        ("frames_per_election", FRAMES, Chart(Election)),
        "Frames per election",
        "All frames, upkeep included, divided by the elections that finished.",
        |run| run.per_election(run.outcome.frames.sent),
    ),
    metric(
        ("frames_per_hour", FRAMES, Chart(Election)),
        "Frames per hour",
        "For a run that goes on until it is stopped. With --reelect or batteries, it is measured over whole periods after the last fault, for longer than the run if need be.",
        |run| run.frames_per_hour(),
    ),
    metric(
        ("frames_to_elect", FRAMES, File),
        "Frames to elect",
        "All frames of a single election. For one that heals by itself, those until the motes first agreed.",
        |run| run.frames_to_elect(run.outcome),
    ),
    total(metric(
        ("bytes", Count("bytes"), Chart(Detail)),
        "Bytes sent",
        "The size of all frames together.",
        |run| Some(run.outcome.frames.bytes as f64),
    )),
    metric(
        ("time", Seconds, Chart(Election)),
        "Time to elect",
        "From the first start until every mote knew its leader.",
        |run| run.outcome.time_to_elect.map(seconds),
    ),
    metric(
        ("round_length", Seconds, Table(Election)),
        "Length of a round",
        "For an election that works in rounds. Its time is a multiple of this, which --round changes.",
        |run| run.outcome.round.map(seconds),
    ),
    metric(
        ("cold_frames", FRAMES, Chart(Election)),
        "Frames from a cold start",
        "The frames to elect in the same run with --cold, where motes find their neighbours and build all that their algorithm assumes.",
        |run| run.frames_to_elect(run.cold?),
    ),
    metric(
        ("cold_time", Seconds, Chart(Election)),
        "Time to elect from a cold start",
        "The time of the same run with --cold.",
        |run| run.cold?.time_to_elect.map(seconds),
    ),
    metric(
        ("lifetime", Days, Chart(Battery)),
        "Lifetime",
        "Until the first battery runs out. Where a run ends sooner, this is projected from its steady state.",
        |run| run.outcome.energy.as_ref()?.lifetime_s,
    ),
    metric(
        ("lifetime_projected", Share, File),
        "Lifetimes that are projected",
        "1 if the run ended before the first death, and 0 if it saw it.",
        |run| {
            let energy = run.outcome.energy.as_ref()?;
            energy.lifetime_s.map(|_| u8::from(energy.lifetime_projected).into())
        },
    ),
    metric(
        ("first_split", Days, Table(Battery)),
        "Time to the first split",
        "Until a death first cuts live motes off from each other, if one ever does. It may be projected too.",
        |run| run.outcome.energy.as_ref()?.first_split_s,
    ),
    metric(
        ("duty_cycle", Share, Chart(Battery)),
        "Duty cycle",
        "The mean share of the time for which a mote had its radio on. With --reelect or batteries, it is that of the steady state.",
        |run| run.outcome.steady_duty_cycle.or(Some(run.outcome.energy.as_ref()?.duty_cycle)),
    ),
    total(metric(
        ("energy", Joules, Chart(Battery)),
        "Energy",
        "What all motes used together. Ideal links use none.",
        |run| run.outcome.energy_joules,
    )),
    metric(
        ("deaths", Count("motes"), Chart(Battery)),
        "Deaths",
        "The motes whose battery ran out during the run.",
        |run| Some(run.outcome.deaths as f64),
    ),
    total(metric(
        ("busiest", FRAMES, Chart(Detail)),
        "Frames sent by the busiest mote",
        "The most frames that one mote sent.",
        |run| Some(run.outcome.busiest_load.into()),
    )),
    metric(
        ("recovery_time", Seconds, Chart(Faults)),
        "Time to recover",
        "From a fault until every component agrees on its rightful leader again, as a mean over the run's recoveries. The worst is the longest in any run.",
        |run| run.per_recovery(|recovery| seconds(recovery.took)),
    ),
    metric(
        ("worst_recovery", Seconds, File),
        "Longest recovery",
        "The longest of the run's recoveries.",
        |run| run.healing()?.recoveries.iter().map(|recovery| recovery.took).max().map(seconds),
    ),
    metric(
        ("recovery_noticed", Seconds, Table(Faults)),
        "Time to notice a fault",
        "The part of a recovery until a mote first acted. It is a timeout, and only the rest is the election's doing.",
        |run| run.per_recovery(|recovery| seconds(recovery.noticed)),
    ),
    metric(
        ("recovery_messages", MESSAGES, Chart(Faults)),
        "Messages to recover",
        "The election messages and announcements of one recovery.",
        |run| run.per_recovery(|recovery| recovery.messages as f64),
    ),
    metric(
        ("recovery_frames", FRAMES, File),
        "Frames sent while recovering",
        "The frames of one recovery.",
        |run| run.per_recovery(|recovery| recovery.frames as f64),
    ),
    total(metric(
        ("leaderless", Seconds, Chart(Faults)),
        "Time with no leader",
        "How long some component had no leader.",
        |run| Some(seconds(run.healing()?.leaderless)),
    )),
    total(metric(
        ("contested", Seconds, Table(Faults)),
        "Time with rival leaders",
        "How long some component had several leaders.",
        |run| Some(seconds(run.healing()?.contested)),
    )),
    total(metric(
        ("several_leaders", Seconds, Table(Faults)),
        "Time with several leaders",
        "How long more than one live mote led, anywhere. Each part of a split network has its own.",
        |run| Some(seconds(run.healing()?.several_leaders)),
    )),
    metric(
        ("share_with_one_leader", Share, Chart(Faults)),
        "Share of time with one leader",
        "The share of the time in which a live mote's component had exactly one leader.",
        |run| Some(run.healing()?.share_with_one_leader),
    ),
    metric(
        ("share_held", Share, File),
        "Share of time that one leader was held",
        "The share of time with one leader, without the start and the recovery from each timed fault, up to ten periods each.",
        |run| run.share_held(),
    ),
    metric(
        ("election_period", Seconds, File),
        "Period",
        "For an election that heals: the time between its elections or its heartbeats.",
        |run| run.nature.period.map(seconds),
    ),
    metric(
        ("run_length", Seconds, File),
        "Length of the run",
        "The emulated time that the totals are of.",
        |run| (run.outcome.end > 0).then(|| seconds(run.outcome.end)),
    ),
    total(metric(
        ("elections", Count("elections"), File),
        "Elections finished",
        "How many times all motes got one result.",
        |run| Some(run.outcome.elections as f64),
    )),
    metric(
        ("components", Count("components"), File),
        "Pieces of the network",
        "The connected components that the live motes form in the end.",
        |run| Some(run.outcome.components as f64),
    ),
    metric(
        ("leaders", Count("leaders"), File),
        "Leaders",
        "The live motes that take themselves for leaders in the end.",
        |run| Some(run.outcome.leaders.len() as f64),
    ),
    metric(
        ("links", Count("links"), File),
        "Links",
        "The two-way links that work between live motes in the end.",
        |run| Some(run.outcome.links as f64),
    ),
    metric(
        ("delivery_ratio", Share, Chart(Own)),
        "Readings delivered",
        "The share of readings that reached a sink.",
        |run| run.outcome.delivery_ratio,
    ),
];

/// What rule sets report. It comes with the outcome, as an app's metrics do.
pub(super) static OF_RULES: &[Metric] = &[
    metric(
        ("steps", Count("steps"), Chart(Own)),
        "Steps to stabilize",
        "The daemon's steps from a random configuration to a legitimate one.",
        |_| None,
    ),
    metric(
        ("rounds", Count("rounds"), Chart(Own)),
        "Rounds to stabilize",
        "In a round, every mote that was enabled at its start moves or is disabled.",
        |_| None,
    ),
    metric(
        ("seconds", Seconds, Chart(Own)),
        "Time to stabilize",
        "Over messages, from a random configuration until the motes stay legitimate.",
        |_| None,
    ),
    metric(
        ("messages_per_period", MESSAGES, Chart(Own)),
        "Messages per period",
        "Over messages, what one mote sends in one period.",
        |_| None,
    ),
];
