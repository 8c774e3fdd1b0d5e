//! A run's outcome, for people to read.

use std::io::{self, Write};

use motenet_emulator::outcome::{Healing, Messages};
use motenet_emulator::scenario::Time;
use motenet_emulator::{Layout, Outcome, Scenario};

/// How many leaders are named.
const NAMED: usize = 10;

pub fn print(
    outcome: &Outcome,
    scenario: &Scenario,
    layout: &Layout,
    out: &mut dyn Write,
) -> io::Result<()> {
    let topology = scenario.topology.as_deref().unwrap_or_default();
    let (motes, links) =
        (counted(outcome.motes, "mote"), counted(layout.graph().edge_count(), "link"));
    writeln!(out, "{} on {topology}: {motes}, {links}, seed {}", outcome.app, outcome.seed)?;
    let mut row = |name: &str, text: String| match text.is_empty() {
        true => Ok(()),
        false => writeln!(out, "  {name:<9} {text}"),
    };
    let violated =
        outcome.violation.as_ref().map(|violation| format!("VIOLATED {}", violation.text));
    row("verdict", violated.unwrap_or("ok".into()))?;
    for assumption in &outcome.broken_assumptions {
        row("broken", format!("the assumption that {assumption}"))?;
    }
    row(if outcome.leaders.len() > 1 { "leaders" } else { "leader" }, leaders(outcome, layout))?;
    row("messages", messages(outcome.messages, outcome.message_bound))?;
    let frames = outcome.frames;
    let lost =
        if frames.lost.total() > 0 { format!("; lost: {}", frames.lost) } else { String::new() };
    row(
        "frames",
        format!("{} sent, {} received, {} bytes{lost}", frames.sent, frames.received, frames.bytes),
    )?;
    let elected = outcome.time_to_elect.map(|time| format!("elected in {}, ", Time(time)));
    row("time", format!("{}ended at {}", elected.unwrap_or_default(), Time(outcome.end)))?;
    if let Some(joules) = outcome.energy_joules {
        let most = outcome.joules_by_mote.iter().copied().fold(0.0, f64::max);
        row("energy", format!("{joules:.4} J in all, at most {most:.4} J on one mote"))?;
    }
    row(
        "delivery",
        outcome.delivery_ratio.map(|share| format!("{:.1}%", 100.0 * share)).unwrap_or_default(),
    )?;
    row("faults", outcome.healing.as_ref().map(healing).unwrap_or_default())?;
    row("tallies", listed(outcome.tallies.iter().map(|(name, count)| format!("{count} {name}"))))
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn listed(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

fn leaders(outcome: &Outcome, layout: &Layout) -> String {
    let motes = outcome
        .leaders
        .iter()
        .take(NAMED)
        .filter_map(|id| layout.ids().iter().position(|other| other == id));
    let more = outcome.leaders.len().checked_sub(NAMED).filter(|&more| more > 0);
    listed(
        motes
            .map(|mote| layout.name(mote as u32))
            .chain(more.map(|more| format!("and {more} more"))),
    )
}

fn messages(messages: Messages, bound: Option<u64>) -> String {
    let Messages { election, announcement, wakeup, upkeep, hops, late } = messages;
    let bound = bound.map(|bound| format!(" (at most {bound})")).unwrap_or_default();
    let hops = if hops == election + announcement { 0 } else { hops };
    let counts = [
        (election, format!("election{bound}")),
        (announcement, "announcement".into()),
        (wakeup, "wake-up".into()),
        (upkeep, "upkeep".into()),
        (hops, "hops over links".into()),
        (late, "late".into()),
    ];
    listed(
        counts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, name)| format!("{count} {name}")),
    )
}

fn healing(healing: &Healing) -> String {
    let Healing { faults, leaderless, contested, recoveries } = healing;
    let mut text = format!(
        "{faults}; {} without a leader, {} with several",
        Time(*leaderless),
        Time(*contested)
    );
    if let Some(longest) = recoveries.iter().max_by_key(|recovery| recovery.took) {
        text += &format!(
            "\n  recovered {}; at the longest in {}, with {} election and {} upkeep messages",
            counted(recoveries.len(), "time"),
            Time(longest.took),
            longest.messages,
            longest.upkeep,
        );
    }
    text
}
