//! `motenet check` of a self-stabilizing algorithm.

use std::io::Write;

use motenet_emulator::check::rules;
use motenet_emulator::scenario::Runner;
use motenet_emulator::stabilize::{Model, RuleSet, TraceTable};
use motenet_emulator::{Catalogue, Scenario, Verdict};
use motenet_reports::text::{counted, number};

use super::{Args, MOST_PRINTED_STEPS, with_progress};
use crate::cli::Status;
use crate::cli::console::load;
use crate::cli::stabilize::describe;

/// Whether the check of a rule set follows the setting `key`. It tries every start and choice itself.
pub(super) fn takes(key: &str) -> bool {
    Runner::Daemon.takes(key) && !["start", "corrupt", "choice", "script", "steps"].contains(&key)
}

pub(super) fn execute(
    rules: &RuleSet,
    scenario: &Scenario,
    args: &Args,
    catalogue: &Catalogue,
    out: &mut dyn Write,
) -> anyhow::Result<Status> {
    if let Some((key, _)) = scenario.entries().iter().find(|(key, _)| !takes(key)) {
        anyhow::bail!(
            "`check` takes no --{key} for a rule set; it tries every start and every choice of a daemon"
        );
    }
    let model = &rules.model(scenario, load(scenario)?)?;
    let (daemon, fairness) = (scenario.rules.daemon.unwrap_or_default(), scenario.rules.fairness);
    let options = rules::Options { daemon, fairness, memory: args.memory, threads: args.threads };
    let report = with_progress(|progress| rules::check(model, &options, progress))?;
    if !args.json {
        print_figures(model, &report, out)?;
    }
    args.finish(&report, report.worst.as_ref(), catalogue, out)
}

fn print_figures(model: &Model, report: &rules::Report, out: &mut dyn Write) -> anyhow::Result<()> {
    if let Some(failure) = &report.failure {
        print_run(model, &failure.scenario, out)?;
    }
    writeln!(out, "{}", describe(model))?;
    if let (Some(all), Some(legitimate), Some(deadlocks)) =
        (report.configurations, report.legitimate, report.deadlocks)
    {
        let (all, legitimate) = (counted(all, "configuration"), number(legitimate as f64));
        writeln!(out, "{all}: {legitimate} legitimate, {} deadlocked", number(deadlocks as f64))?;
    }
    if report.verdict == Verdict::Ok {
        writeln!(out, "stabilizes: every execution becomes legitimate and stays so")?;
        match report.worst_steps.zip(report.worst.as_ref()) {
            Some((steps, worst)) => {
                writeln!(
                    out,
                    "worst case: {}, from {}",
                    counted(steps, "step"),
                    worst.rules.start.as_deref().unwrap_or_default()
                )?;
            }
            None => {
                writeln!(out, "worst case: no bound on steps, as only fairness ends some delays")?
            }
        }
    }
    if let (Some(_), Some(explanation)) = (&report.failure, &report.explanation) {
        writeln!(out, "{explanation}")?;
    }
    Ok(())
}

fn print_run(model: &Model, replay: &Scenario, out: &mut dyn Write) -> anyhow::Result<()> {
    let mut options = replay.clone();
    options.rules.steps.get_or_insert(MOST_PRINTED_STEPS as u64);
    let (mut table, mut rows) =
        (TraceTable::new(out, model.network().motes().len(), false), Vec::new());
    model.run(&options, &mut |moment| rows.push(moment.row()))?;
    rows.into_iter().try_for_each(|row| table.push(row))?;
    table.flush()?;
    let cut = options.rules.script.is_some_and(|script| script.0.len() > MOST_PRINTED_STEPS);
    Ok(writeln!(out, "{}", if cut { "...\n" } else { "" })?)
}
