//! What a run of a rule set showed, in words.

use std::io::Write;

use motenet_emulator::outcome::{Convergence, Stabilization};
use motenet_emulator::{Outcome, Verdict};
use motenet_reports::text::{counted, number};

use crate::cli::console::print_verdict;

/// The most final states that are printed; `--json` has them all.
const MOST_STATES: usize = 100;

pub(super) fn print(outcome: &Outcome, out: &mut dyn Write) -> anyhow::Result<()> {
    let figures = outcome.stabilization.as_deref().expect("a rule set has run");
    if outcome.components > 1 {
        writeln!(out, "the network is in {} pieces", outcome.components)?;
    }
    if let Some((period, messages)) = figures.period.zip(figures.messages_per_period) {
        let (period, messages) = (number(period * 1000.0), number(messages));
        writeln!(out, "period: {period} ms; messages by a mote in a period: {messages}")?;
    }
    for (index, recovery) in figures.recoveries.iter().enumerate() {
        let since = if index == 0 { "from the start".into() } else { cause(recovery) };
        match (recovery.steps.zip(recovery.rounds), recovery.seconds) {
            (Some((steps, rounds)), _) => {
                let (steps, rounds) = (counted(steps, "step"), counted(rounds, "round"));
                writeln!(out, "{since}: legitimate after {steps} and {rounds}")?;
            }
            (_, Some(seconds)) => writeln!(out, "{since}: legitimate after {} s", number(seconds))?,
            _ => writeln!(out, "{since}: not yet legitimate")?,
        }
    }
    if outcome.verdict == Verdict::Ok {
        writeln!(out, "{}", afterwards(figures, outcome.motes))?;
        match &outcome.leaders[..] {
            [] => {}
            [leader] => writeln!(out, "leader: id {leader}")?,
            leaders => writeln!(out, "leaders, one for each component: ids {leaders:?}")?,
        }
    }
    let undecided = outcome.explanation.clone().unwrap_or_else(|| {
        format!("the run ended after {}", counted(figures.total_steps.unwrap_or(0), "step"))
    });
    let violation = outcome.violation.as_ref().map(|violation| &violation.text);
    let detail = violation.or((outcome.verdict == Verdict::Undecided).then_some(&undecided));
    print_verdict(outcome.verdict, detail, &outcome.broken_assumptions, out)
}

fn cause(recovery: &Convergence) -> String {
    let what = match recovery.corrupted {
        0 => "a mote or link came or went".into(),
        motes => format!("{} corrupted", counted(motes as u64, "mote")),
    };
    match recovery.from_second {
        Some(second) => format!("{what} at {} s", number(second)),
        None => format!("{what} after step {}", recovery.from_step.unwrap_or(0)),
    }
}

/// What it did once it was legitimate.
fn afterwards(figures: &Stabilization, motes: usize) -> String {
    let last_fault = figures.recoveries.last().and_then(|last| last.from_step).unwrap_or(0);
    let stayed = match (figures.total_seconds, figures.total_steps.zip(figures.steps)) {
        (Some(end), _) => format!("stayed legitimate until the end at {} s", number(end)),
        (_, Some((total, steps))) if !figures.silent => {
            format!("stayed legitimate for {}", counted(total - last_fault - steps, "more step"))
        }
        _ => "silent: no rule is enabled".into(),
    };
    match figures.motes_served {
        Some(served) => format!("{stayed}; {served} of {motes} motes got the token"),
        None if (1..=MOST_STATES).contains(&figures.states.len()) => {
            format!("{stayed}, as {}", figures.states.join(" "))
        }
        None => stayed,
    }
}
