//! `motenet check` of an app or election.

use std::io::Write;

use motenet_emulator::check::apps::{self, Counts, Faults, Options, Report};
use motenet_emulator::scenario::Ids;
use motenet_emulator::search::Failure;
use motenet_emulator::{Catalogue, Executable, Scenario, Verdict};
use motenet_reports::text::{counted, number};

use super::{MOST_PRINTED_STEPS, with_progress};
use crate::cli::Status;
use crate::cli::console::{load, quietly};
use crate::cli::counterexample::print_steps;

#[derive(clap::Args, Default, PartialEq)]
#[group(skip)]
pub(super) struct Args {
    #[command(flatten)]
    faults: Faults,
    /// How many random draws of each mote to vary [default: 2 in a single election, else 1]
    #[arg(long, value_name = "N")]
    rounds: Option<u32>,
    /// Follow no execution for more than this many steps
    #[arg(long, value_name = "STEPS")]
    depth: Option<u32>,
    /// After this many states follow only a sample of the executions; `any` sets no limit
    /// [default: 10000000 where no proof is possible; any in a single election or with --depth]
    #[arg(long, value_name = "N", value_parser = parse_states)]
    max_states: Option<u64>,
    /// Also try the schedules that are proved to make no difference
    #[arg(long)]
    no_reduction: bool,
}

fn parse_states(text: &str) -> Result<u64, String> {
    match text.trim().replace([',', '_'], "").parse() {
        _ if text.trim().eq_ignore_ascii_case("any") => Ok(u64::MAX),
        Ok(states) if states > 0 => Ok(states),
        _ => Err("write a number of states, as in 1000000, or `any`".into()),
    }
}

pub(super) fn execute(
    app: &Executable,
    scenario: &Scenario,
    args: &super::Args,
    catalogue: &Catalogue,
    out: &mut dyn Write,
) -> anyhow::Result<Status> {
    let Args { faults, rounds, depth, max_states, no_reduction } = args.apps;
    let (memory, threads) = (args.memory, args.threads);
    let options =
        Options { faults, rounds, depth, max_states, reduce: !no_reduction, memory, threads };
    // For its warnings.
    load(scenario)?;
    let report =
        quietly(|| with_progress(|progress| apps::check(app, scenario, &options, progress)))?;
    if !args.json {
        if let Some(Failure { scenario, schedule: Some(schedule), .. }) = &report.failure {
            let replayed = quietly(|| apps::replay(app, scenario, schedule))?;
            writeln!(out, "ids {}", replayed.layout.order())?;
            print_steps(&replayed, MOST_PRINTED_STEPS, out)?;
        }
        print_figures(&report, out)?;
    }
    args.finish(&report, None, catalogue, out)
}

fn print_figures(report: &Report, out: &mut dyn Write) -> anyhow::Result<()> {
    let (motes, states) = (counted(report.motes as u64, "mote"), counted(report.states, "state"));
    writeln!(
        out,
        "{} on {motes}: {states} in {} of ids",
        report.app,
        counted(report.id_orders, "order")
    )?;
    if report.verdict == Verdict::Ok {
        let which = if report.is_proof { "every execution" } else { "each execution tried" };
        writeln!(out, "in {which}: {}", report.properties.join("; "))?;
    } else if report.is_shortest {
        writeln!(out, "no shorter execution goes wrong")?;
    }
    let together = if report.staggered_messages.is_some() { ", starting together" } else { "" };
    for (counts, start) in
        [(&report.messages, together), (&report.staggered_messages, ", starting at any time")]
    {
        let Some(Counts { least, most, least_ids, most_ids }) = counts.clone() else { continue };
        let [least_text, most_text] =
            [(least, least_ids), (most, most_ids)].map(|(messages, ids)| match report.id_orders {
                1 => number(messages.into()),
                _ => format!("{} (ids {})", number(messages.into()), Ids::List(ids)),
            });
        match least == most {
            true => writeln!(out, "election messages{start}: always {}", number(least.into()))?,
            false => {
                writeln!(out, "election messages{start}: least {least_text}, most {most_text}")?
            }
        }
    }
    Ok(())
}
