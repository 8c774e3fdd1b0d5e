//! `motenet hunt`: random scenarios until one breaks the app.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::thread;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use motenet_emulator::hunt::{Failure, Hunt, Options, Report};
use motenet_emulator::output;
use motenet_emulator::{Catalogue, Scenario};
use motenet_reports::pool;
use motenet_reports::text::counted;

use super::console::{quietly, warn};
use super::target::Target;
use super::{Status, counterexample};

/// Search random faults for a failure, and shrink it
#[derive(clap::Args)]
#[command(
    mut_arg("second", |topology| topology.help(
        "A topology file, a generator such as ring:8, or a family such as ring [default: any network]"
    )),
    after_help = "\
What you set stays as it is. In place of their defaults, the network, the faults and every other
setting are drawn, within what the app claims to bear. The result says what was left out.

Examples:
  motenet hunt echo --reelect 30s            any network, medium and fault
  motenet hunt peterson ring --reorder       see why it needs links that keep the order
  motenet hunt ghs office.csv --range 12 --reelect 10s --faults reboot,partition
  motenet hunt k-state --states 3            a rule set, from random states under any daemon
  motenet hunt scenario.toml                 shrink it if it fails, or else search around it"
)]
pub(super) struct Args {
    /// How many scenarios to try
    #[arg(long, value_name = "N", default_value = "10000", help_heading = "Hunt")]
    runs: NonZeroU64,
    /// How many scenarios run at once; the result does not depend on it [default: all cores]
    #[arg(long, value_name = "N", help_heading = "Hunt")]
    threads: Option<NonZeroUsize>,
    #[command(flatten)]
    options: Options,
    /// Where a failure's scenario goes [default: a new file, APP-failure.toml]
    #[arg(long, value_name = "FILE.toml", help_heading = "Output")]
    out: Option<PathBuf>,
    /// Print the result as one JSON object
    #[arg(long, help_heading = "Output")]
    json: bool,
    #[command(flatten)]
    target: Target,
}

pub(super) fn execute(
    args: Args,
    catalogue: &Catalogue,
    out: &mut dyn Write,
) -> anyhow::Result<Status> {
    let given = args.target.scenario()?;
    let app = catalogue.entry_of(&given)?;
    if let Some(path) = &args.out {
        check_destination(path, &args, &given)?;
    }
    let hunt = Hunt::new(app, &given, args.options.clone())?;
    let report = quietly(|| search(&hunt, &args))?;

    // The scenario is printed even where it cannot be saved.
    let stem = format!("{}-failure", app.name().replace(|c: char| !c.is_alphanumeric(), "-"));
    let save =
        |failure: &Failure| counterexample::save(&failure.to_toml(), args.out.as_deref(), &stem);
    let saved = report.failure.as_ref().map(save);
    let file = saved.as_ref().and_then(|saved| saved.as_deref().ok());
    if args.json {
        let mut object = counterexample::as_json(&report, file)?;
        object["seed"] = given.seed().into();
        if let Some(original) = &report.original {
            object["failure"]["original"] = original.scenario.to_toml().into();
        }
        writeln!(out, "{object:#}")?;
    } else {
        let topology = given.topology.as_deref().unwrap_or("any network");
        writeln!(out, "{} on {topology}, seed {}", app.name(), given.seed())?;
        print(&report, file, catalogue.command(), out)?;
    }
    saved.transpose()?;
    if report.failure.is_none() {
        out.flush()?;
        advise(&hunt, &args, app.name());
    }
    Ok(report.verdict.into())
}

/// A wrong name should not cost a long hunt.
fn check_destination(path: &Path, args: &Args, given: &Scenario) -> anyhow::Result<()> {
    let name = path.display();
    let is_toml = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("toml"));
    anyhow::ensure!(is_toml, "--out {name}: a scenario file's name ends in .toml");
    Ok(output::check(args.target.inputs(given), [path])?)
}

fn search(hunt: &Hunt, args: &Args) -> anyhow::Result<Report> {
    hunt.topology().iter().flat_map(|topology| topology.notes()).for_each(|note| warn(note));
    let style = ProgressStyle::with_template("{wide_bar} {pos} of {len} scenarios, {eta} left")?;
    let bar = ProgressBar::new(args.runs.get());
    let bar = bar.with_style(style).with_finish(ProgressFinish::AndClear);
    let threads = args.threads.or(thread::available_parallelism().ok()).map_or(1, usize::from);
    let mut report = hunt.report();
    let stop = pool::in_order(
        threads,
        hunt.numbers(args.runs.get()),
        |number| hunt.trial(number),
        |trial| {
            bar.inc(1);
            report.add(trial).break_value().map_or(Ok(()), Err)
        },
    );
    if stop.err().transpose()?.is_some() {
        bar.set_style(ProgressStyle::with_template("shrinking a failure {msg}")?);
        bar.tick();
    }
    Ok(hunt.conclude(report, |failure| bar.set_message(format!("to {}", size(failure))))?)
}

fn size(Failure { motes, scenario, .. }: &Failure) -> String {
    format!(
        "{} and {}",
        counted(*motes as u64, "mote"),
        counted(scenario.fault_count() as u64, "fault")
    )
}

fn print(
    report: &Report,
    file: Option<&Path>,
    command: &str,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut row = |name: &str, text: &str| writeln!(out, "  {name:<9} {text}");
    match &report.failure {
        Some(failure) => row("verdict", &format!("VIOLATED {}", failure.violation.text))?,
        None => match &report.explanation {
            Some(why) => row("verdict", &format!("undecided: {why}"))?,
            None => row("verdict", "ok: no failure found")?,
        },
    }
    let media = report.runs_by_medium.iter().map(|(medium, runs)| format!("{runs} on {medium}"));
    let (media, faulty) = (media.collect::<Vec<_>>().join(", "), report.runs_with_faults);
    row("runs", &format!("{}: {media}; {faulty} with faults", report.runs))?;
    if report.undecided > 0 {
        row("undecided", &format!("{} ended before their verdict was known", report.undecided))?;
    }
    if let Some(reason) = &report.first_refusal {
        row("refused", &format!("{} more could not run, the first as: {reason}", report.refused))?;
    }
    if report.timed_out {
        let when = report
            .failure
            .as_ref()
            .map_or("", |_| ", while shrinking; hunt the saved file to go on");
        row("stopped", &format!("at the time limit{when}"))?;
    }
    let Some(failure) = &report.failure else {
        for (assumption, broken) in &report.by_assumption {
            let (runs, violated) = (broken.runs, broken.violated);
            let text =
                format!("{runs} broke the assumption that {assumption}; {violated} violated");
            row("apart", &text)?;
        }
        let mut by_reason = BTreeMap::<_, Vec<_>>::new();
        report
            .left_out
            .iter()
            .for_each(|(key, why)| by_reason.entry(why).or_default().push(&key[..]));
        let mut name = "left out";
        for (why, keys) in by_reason {
            row(std::mem::take(&mut name), &format!("{}: {why}", keys.join(", ")))?;
        }
        return Ok(());
    };
    for assumption in &failure.broken_assumptions {
        row("broken", &format!("the assumption that {assumption}"))?;
    }
    let before = size(report.original.as_ref().unwrap_or(failure));
    row("shrunk", &format!("from {before} to {}", size(failure)))?;
    if !report.drawn_in_failure.is_empty() {
        let keys = report.drawn_in_failure.join(", ");
        row("drawn", &format!("{keys}; to look for other failures, --leave-out one of these"))?;
    }
    if let Some(file) = file {
        row("saved", &format!("{}; `{command} run` it with --trace to watch", file.display()))?;
    }
    write!(out, "\n{}", failure.scenario.to_toml())
}

/// Says what a hunt that found nothing has not looked for.
fn advise(hunt: &Hunt, args: &Args, app: &str) {
    let advice = if !hunt.has_properties() {
        "has no invariants, so only a panic or a runaway could fail; see `App::always`"
    } else if hunt.is_of_one_election() && args.options.faults.is_empty() {
        "does not recover by itself, so few runs or none had a crash or cut; with --reelect 30s most do"
    } else {
        return;
    };
    writeln!(io::stderr(), "note: {app} {advice}").ok();
}
