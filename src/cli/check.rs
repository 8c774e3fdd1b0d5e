//! `motenet check`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;
use motenet_emulator::check::{Progress, rules};
use motenet_emulator::stabilize::{
    Daemon, Fairness, Model, Parameters, Replay, RuleCatalogue, TraceTable, Verdict,
};
use motenet_reports::text::number;

use super::Status;
use super::stabilize::{NetworkArgs, count, describe, print_verdict, progress_line, status};

/// The most steps of a counterexample that are printed. Its file has them all.
const MOST_PRINTED_STEPS: u64 = 200;

/// Try every state and schedule: a proof, or a counterexample to replay
#[derive(clap::Args)]
#[command(after_help = "Examples:
  motenet check k-state ring:6
  motenet check k-state ring:5 --states 4 --daemon distributed
  motenet check lcr ring:6 --ids all
  motenet check peterson ring:4 --ids all --reorder")]
pub struct Args {
    /// An election or a self-stabilizing algorithm (see `motenet list`)
    algorithm: String,
    /// A file, or a generator such as ring:5
    topology: String,
    #[command(flatten)]
    network: NetworkArgs,
    /// End as undecided rather than use more than this, as in 512MiB or 8GiB
    #[arg(long, value_name = "SIZE", default_value = "2GiB", value_parser = parse_size)]
    memory: usize,
    /// Where to save the counterexample [default: counterexample.toml], or else the worst run
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten, next_help_heading = "Self-stabilizing algorithms")]
    parameters: Parameters,
    /// Which enabled motes move in a step [default: central]
    #[arg(long, ignore_case = true)]
    daemon: Option<Daemon>,
    /// What the daemon may not put off for ever [default: what the algorithm assumes]
    #[arg(long, ignore_case = true)]
    fairness: Option<Fairness>,
}

pub fn execute(args: Args, out: &mut dyn Write) -> anyhow::Result<Status> {
    let catalogue = RuleCatalogue::builtin();
    let rules = catalogue.get(&args.algorithm)?;
    let topology = args.network.load(&args.topology)?;
    let model = rules.on(&topology, args.network.ids(&topology)?, args.parameters)?;
    check_rules(&model, &args, out)
}

fn check_rules(model: &Model, args: &Args, out: &mut dyn Write) -> anyhow::Result<Status> {
    let daemon = args.daemon.unwrap_or_default();
    let options = rules::Options { daemon, fairness: args.fairness, memory: args.memory };
    let report = with_progress(|progress| rules::check(model, &options, progress))?;
    if args.json {
        writeln!(out, "{}", serde_json::to_string(&report)?)?;
    } else {
        print_rules_report(model, &report, out)?;
    }
    let worst = report.worst.as_ref().filter(|_| args.save.is_some());
    if let Some(replay) = report.counterexample.as_ref().or(worst) {
        let path = args.save(&replay.to_toml())?;
        eprintln!("replay it with: motenet stabilize {} --trace (or --html FILE)", path.display());
    }
    Ok(status(report.verdict))
}

fn print_rules_report(
    model: &Model,
    report: &rules::Report,
    out: &mut dyn Write,
) -> anyhow::Result<()> {
    if let Some(counterexample) = &report.counterexample {
        print_run(model, counterexample, out)?;
    }
    let fairness = match report.fairness {
        Fairness::None => String::new(),
        fairness => format!(", weakly fair to each {fairness}"),
    };
    writeln!(out, "{}, {} daemon{fairness}", describe(model), report.daemon)?;
    if let (Some(all), Some(legitimate), Some(deadlocks)) =
        (report.configurations, report.legitimate, report.deadlocks)
    {
        let (all, legitimate) = (count(all, "configuration"), number(legitimate as f64));
        writeln!(out, "{all}: {legitimate} legitimate, {} deadlocked", number(deadlocks as f64))?;
    }
    if report.verdict == Verdict::Ok {
        writeln!(out, "stabilizes: every execution becomes legitimate and stays so")?;
        match report.worst_steps.zip(report.worst.as_ref()) {
            Some((steps, worst)) => {
                writeln!(
                    out,
                    "worst case: {}, from {}",
                    count(steps, "step"),
                    worst.start.join(" ")
                )?;
            }
            None => {
                writeln!(out, "worst case: no bound on steps, as only fairness ends some delays")?
            }
        }
    }
    if let (Some(_), Some(explanation)) = (&report.violation, &report.explanation) {
        writeln!(out, "{explanation}")?;
    }
    let detail = report.violation.as_ref().or(report.explanation.as_ref());
    print_verdict(report.verdict, detail, &report.broken_assumptions, out)
}

fn print_run(model: &Model, replay: &Replay, out: &mut dyn Write) -> anyhow::Result<()> {
    let mut options = replay.options()?;
    options.steps = Some(MOST_PRINTED_STEPS);
    let (mut table, mut rows) = (TraceTable::new(out, model.network().len()), Vec::new());
    model.run(&options, &mut |moment| rows.push(moment.row()))?;
    rows.into_iter().try_for_each(|row| table.push(row))?;
    table.flush()?;
    let cut = options.script.is_some_and(|script| script.0.len() as u64 > MOST_PRINTED_STEPS);
    Ok(writeln!(out, "{}", if cut { "...\n" } else { "" })?)
}

impl Args {
    /// Writes to `--save`, or else to a name that no other file has.
    fn save(&self, text: &str) -> anyhow::Result<PathBuf> {
        let name = |number| match number {
            1 => PathBuf::from("counterexample.toml"),
            _ => PathBuf::from(format!("counterexample-{number}.toml")),
        };
        let usable = |path: &PathBuf| {
            !path.exists() || std::fs::read(path).is_ok_and(|old| old == text.as_bytes())
        };
        let path = self.save.clone().or_else(|| (1..u32::MAX).map(name).find(usable));
        let path = path.context("every name for a counterexample is taken")?;
        std::fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }
}

fn with_progress<T>(check: impl FnOnce(&mut dyn FnMut(Progress)) -> T) -> T {
    let line = progress_line();
    let result = check(&mut |Progress { stage, done, total }| {
        let total = total.map_or(String::new(), |total| format!(" of {}", number(total as f64)));
        line.set_message(format!("{}{total} {stage}", number(done as f64)));
    });
    line.finish_and_clear();
    result
}

/// Reads a size in bytes. Every prefix is binary.
pub(super) fn parse_size(text: &str) -> Result<usize, String> {
    let text = text.to_lowercase();
    let digits = text.trim_end_matches(char::is_alphabetic);
    let power = match &text[digits.len()..] {
        "k" | "kb" | "kib" => Some(1),
        "m" | "mb" | "mib" => Some(2),
        "g" | "gb" | "gib" => Some(3),
        "t" | "tb" | "tib" => Some(4),
        _ => None,
    };
    match (digits.trim().parse::<f64>(), power) {
        (Ok(amount), Some(power)) if amount > 0.0 => Ok((amount * 1024f64.powi(power)) as usize),
        _ => Err("write a size with its unit, as in 512MiB or 8GiB".into()),
    }
}
