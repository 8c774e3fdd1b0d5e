//! A run's outcome, for people to read.

mod parts;

use std::io::{self, Write};

use motenet_emulator::outcome::{Energy, Flash, Given, Healing, LinkSource, Messages, TimeError};
use motenet_emulator::scenario::Time;
use motenet_emulator::{Layout, Outcome, Scenario};
use motenet_reports::pieces;
use motenet_reports::text::{board_sizes, number, shorten};

/// How many leaders are named.
const NAMED: usize = 10;
/// A lifetime is shown with its error from this share on.
const NOTABLE_ERROR: f64 = 0.05;

pub(super) fn print(
    outcome: &Outcome,
    scenario: &Scenario,
    layout: &Layout,
    out: &mut dyn Write,
) -> io::Result<()> {
    let topology = scenario.topology.as_deref().unwrap_or_default();
    let (motes, links) =
        (counted(outcome.motes, "mote"), counted(layout.all_links().edge_count(), "link"));
    let Outcome { app, seed, ids, .. } = outcome;
    let ids = shorten(ids, 40);
    writeln!(out, "{app} on {topology}: {motes}, {links}, ids {ids}, seed {seed}")?;
    let mut row = |name: &str, text: String| match text.is_empty() {
        true => Ok(()),
        false => writeln!(out, "  {name:<9} {text}"),
    };
    row("network", network(outcome))?;
    pieces::causes(outcome, layout).into_iter().try_for_each(|text| row("split by", text))?;
    let violated =
        outcome.violation.as_ref().map(|violation| format!("VIOLATED {}", violation.text));
    let undecided = outcome.explanation.as_ref().map(|why| format!("UNDECIDED: {why}"));
    let ok = outcome.judged.map_or("ok".into(), |time| {
        format!("ok; it was unsettled at the end, so it was watched until {}", Time(time))
    });
    row("verdict", violated.or(undecided).unwrap_or(ok))?;
    for assumption in &outcome.broken_assumptions {
        row("broken", format!("the assumption that {assumption}"))?;
    }
    row("site", outcome.link_source.as_ref().map(ToString::to_string).unwrap_or_default())?;
    if let Some(LinkSource::Survey(fit)) = &outcome.link_source {
        fit.notes.iter().try_for_each(|note| row("survey", note.clone()))?;
    }
    row("boards", board_sizes(outcome))?;
    row("given", outcome.given.as_ref().map(given).unwrap_or_default())?;
    for given in &outcome.unclaimed {
        row("given", format!("{given}, which it reads but does not claim to need"))?;
    }
    row(if outcome.leaders.len() > 1 { "leaders" } else { "leader" }, leaders(outcome, layout))?;
    parts::rows(outcome, layout).into_iter().try_for_each(|(name, text)| row(name, text))?;
    row(
        "elections",
        if scenario.reelect.is_some() { outcome.elections.to_string() } else { String::new() },
    )?;
    row("messages", messages(outcome.messages, outcome.message_bound))?;
    let frames = outcome.frames;
    let lost =
        if frames.lost.total() > 0 { format!("; lost: {}", frames.lost) } else { String::new() };
    row(
        "frames",
        format!("{} sent, {} received, {} bytes{lost}", frames.sent, frames.received, frames.bytes),
    )?;
    let elected = outcome.time_to_elect.map(|time| format!("elected in {}, ", Time(time)));
    let rounds = outcome.round.map(|round| format!("; a round lasts {}", Time(round)));
    let (elected, rounds) = (elected.unwrap_or_default(), rounds.unwrap_or_default());
    let period = outcome.period.filter(|_| scenario.reelect.is_none());
    let period = period.map(|time| format!("; a period lasts {}", Time(time))).unwrap_or_default();
    row("time", format!("{elected}ended at {}{rounds}{period}", Time(outcome.end)))?;
    if outcome.timed_from_boot {
        row("", "counted from the boot, since the election does not signal `started`".into())?;
    }
    row("flash", outcome.flash.map(flash).unwrap_or_default())?;
    if let Some(joules) = outcome.energy_joules {
        let most = outcome.joules_by_mote.iter().copied().fold(0.0, f64::max);
        row("energy", format!("{joules:.4} J in all, at most {most:.4} J on one mote"))?;
    }
    if let Some(energy) = &outcome.energy {
        row("radio", radio(energy))?;
        row("lifetime", lifetime(energy, layout).unwrap_or_default())?;
    }
    row("delivery", delivery(outcome).unwrap_or_default())?;
    row("clocks", outcome.network_time.as_ref().map(clocks).unwrap_or_default())?;
    row("faults", outcome.healing.as_ref().map(healing).unwrap_or_default())?;
    row("tallies", listed(outcome.tallies.iter().map(|(name, count)| format!("{count} {name}"))))?;
    let means = outcome.metrics.iter().filter(|(name, _)| !outcome.tallies.contains_key(*name));
    row("means", listed(means.map(|(name, mean)| format!("{name} {}", number(*mean)))))
}

/// What makes every figure below it mean something else: deaths, and a network in pieces.
fn network(outcome: &Outcome) -> String {
    let deaths = match outcome.deaths {
        0 => None,
        deaths if deaths == outcome.motes => Some("DEAD: every mote's battery ran out".into()),
        deaths => Some(format!("{} died of an empty battery", counted(deaths, "mote"))),
    };
    let pieces = match outcome.components {
        0 if outcome.deaths < outcome.motes => Some("DOWN: no mote is up".into()),
        0 | 1 => None,
        pieces => {
            Some(format!("IN PIECES: {pieces} components, with {}", counted(outcome.links, "link")))
        }
    };
    listed(pieces.into_iter().chain(deaths))
}

fn given(given: &Given) -> String {
    let facts = [
        (true, "neighbours"),
        (given.ring, "a ring"),
        (given.weights, "weights"),
        (given.common_start, "a common start"),
    ];
    let facts = facts.into_iter().filter(|(holds, _)| *holds).map(|(_, fact)| fact.to_owned());
    let range = |name: &str, range: Option<[u64; 2]>, show: fn(u64) -> String| {
        let [least, most] = range?.map(show);
        Some(if least == most {
            format!("{name} {most}")
        } else {
            format!("{name} {least}..{most}")
        })
    };
    let count = |value: u64| value.to_string();
    let figures = [
        range("n", given.n, count),
        range("D", given.diameter, count),
        range("first id", given.first_id, count),
        range("link delay", given.link_delay, |time| Time(time).to_string()),
        range("retry limit", given.retry_limit, count),
        range("contenders", given.contenders, count),
    ];
    listed(facts.chain(figures.into_iter().flatten()))
}

fn radio(energy: &Energy) -> String {
    let used = energy.joules_by_state;
    let states = [
        (used.sending, "sending"),
        (used.receiving, "receiving"),
        (used.listening, "listening"),
        (used.waking, "waking"),
        (used.sleep, "asleep"),
    ];
    let states = states.iter().filter(|(joules, _)| *joules > 0.0);
    let states = listed(states.map(|(joules, state)| format!("{} J {state}", number(*joules))));
    format!("on {}% of the time; {states}", number(100.0 * energy.duty_cycle))
}

fn lifetime(energy: &Energy, layout: &Layout) -> Option<String> {
    let span = |seconds: f64| {
        let units = [
            (365.25 * 86_400.0, "years"),
            (86_400.0, "days"),
            (3600.0, "hours"),
            (60.0, "minutes"),
        ];
        let (length, unit) =
            units.into_iter().find(|(length, _)| seconds >= 2.0 * length).unwrap_or((1.0, "s"));
        format!("{} {unit}", number(seconds / length))
    };
    let note = |is_projected| if is_projected { " (projected)" } else { "" };
    let first = energy.lifetime_s?;
    let mote = layout.ids().iter().position(|&id| Some(id) == energy.first_to_die)?;
    let cause = match energy.lifetime_is_shelf_life {
        true => "at the end of the cells' shelf life".into(),
        false => format!("of mote {}", layout.name(mote as u32)),
    };
    let error = energy.lifetime_error.filter(|&error| error > NOTABLE_ERROR);
    let error = error.map(|error| format!(" ± {:.0}%", 100.0 * error)).unwrap_or_default();
    let split = energy.first_split_s.map(|split| {
        format!("; {} to the first split{}", span(split), note(energy.first_split_projected))
    });
    Some(format!(
        "{}{error} to the first death{}, {cause}{}\n            on {}",
        span(first),
        note(energy.lifetime_projected),
        split.unwrap_or_default(),
        energy.lifetime_conditions.as_ref()?
    ))
}

fn delivery(outcome: &Outcome) -> Option<String> {
    let share = 100.0 * outcome.delivery_ratio?;
    Some(match outcome.leaders.len() {
        0 | 1 => format!("{share:.1}%"),
        sinks => format!("{share:.1}%, but to {sinks} different sinks"),
    })
}

fn clocks(error: &TimeError) -> String {
    let errors =
        [(error.last, "in the end"), (error.median, "as a rule"), (error.worst, "at worst")];
    let errors =
        errors.into_iter().filter_map(|(apart, when)| Some(format!("{} {when}", Time(apart?))));
    let errors = Some(listed(errors)).filter(|text| !text.is_empty());
    let strays = (error.unsynchronized > 0)
        .then(|| format!("{} NOT SYNCHRONIZED", counted(error.unsynchronized, "mote")));
    let parts = errors.map(|errors| format!("apart by {errors}")).into_iter().chain(strays);
    parts.collect::<Vec<_>>().join("; ")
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
    let Healing { faults, leaderless, contested, share_with_one_leader, recoveries, .. } = healing;
    let mut text = format!(
        "{faults}; {} without a leader, {} with several, {:.1}% with one",
        Time(*leaderless),
        Time(*contested),
        100.0 * share_with_one_leader,
    );
    if healing.several_leaders > *contested {
        text += &format!("; {} with several in the whole network", Time(healing.several_leaders));
    }
    if let Some(longest) = recoveries.iter().max_by_key(|recovery| recovery.took) {
        text += &format!(
            "\n  recovered {}; at the longest in {} ({} to notice, {} to elect), with {} election and {} upkeep messages",
            counted(recoveries.len(), "time"),
            Time(longest.took),
            Time(longest.noticed),
            Time(longest.took - longest.noticed),
            longest.messages,
            longest.upkeep,
        );
    }
    text
}

fn flash(Flash { most_saves, most_erases, worn_out }: Flash) -> String {
    let (saves, erases) =
        (counted(most_saves as usize, "save"), counted(most_erases as usize, "erase"));
    let warning = worn_out.map(|it| format!("; WARNING: {}", it.warning()));
    format!("at most {saves} and {erases} on one mote{}", warning.unwrap_or_default())
}
