//! `motenet check`.

mod apps;
mod rules;

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, bail};
use motenet_emulator::check::Progress;
use motenet_emulator::search::{Failure, Report};
use motenet_emulator::{Catalogue, Entry, Scenario, Verdict, output};
use motenet_reports::text::number;

use super::console::{print_verdict, progress_line};
use super::target::Target;
use super::{Status, counterexample};

/// The most steps of a counterexample that are printed. Its file has them all.
const MOST_PRINTED_STEPS: usize = 200;

/// Try every state and schedule: a proof, or a counterexample to replay
#[derive(clap::Args)]
#[command(
    mut_args = hide_untaken_settings(),
    mut_arg("ids", |ids| ids.help(
        "all (every order of 1 to n), or an order or list as for `run` [default: the file's own, else random]"
    )),
    mut_arg("duration", |duration| duration.help(
        "Search no further than this; faults come in its first third [default: as for `run`]"
    )),
    after_help = "\
Examples:
  motenet check lcr ring:6 --ids all
  motenet check peterson ring:4 --ids all --reorder
  motenet check lcr ring:3 --crashes 1
  motenet check lease line:2 --crashes 1 --reboot never --delay 1ms
  motenet check k-state ring:5 --states 4 --daemon distributed"
)]
pub(super) struct Args {
    /// End as undecided rather than use more than this, as in 512MiB or 8GiB
    #[arg(long, value_name = "SIZE", default_value = "2GiB", value_parser = parse_size)]
    memory: usize,
    /// How many threads search; the result does not depend on it [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<std::num::NonZeroUsize>,
    /// Where to save the counterexample [default: counterexample.toml], or else the worst run
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    target: Target,
    #[command(flatten, next_help_heading = "Apps and elections")]
    apps: apps::Args,
}

/// The other settings are still read, so that their refusal can say what to give in their place.
fn hide_untaken_settings() -> impl Fn(clap::Arg) -> clap::Arg {
    let settings = Scenario::keys();
    move |arg| {
        let key = arg.get_long().unwrap_or_default();
        let is_setting = settings.iter().any(|other| other.name == key);
        let is_taken = motenet_emulator::check::apps::takes(key) || rules::takes(key);
        if is_setting && !is_taken { arg.hide(true) } else { arg }
    }
}

pub(super) fn execute(
    args: Args,
    catalogue: &Catalogue,
    out: &mut dyn Write,
) -> anyhow::Result<Status> {
    let scenario = args.target.scenario()?;
    output::check(args.target.inputs(&scenario), &args.save)?;
    let name = scenario.app.as_ref().context("no app is given; see `motenet list`")?;
    let for_apps = args.apps != apps::Args::default();
    match catalogue.entry(name, !for_apps)? {
        Entry::Rules(_) if for_apps => bail!(
            "{name} is a rule set; faults, --rounds, --depth, --max-states and --no-reduction are for apps and elections"
        ),
        Entry::Rules(rules) => rules::execute(rules, &scenario, &args, catalogue, out),
        Entry::App(app) => apps::execute(app, &scenario, &args, catalogue, out),
    }
}

impl Args {
    /// Saves the failure, or else `worst` if that is asked for, and prints the end of the report.
    fn finish(
        &self,
        report: &Report<impl serde::Serialize>,
        worst: Option<&Scenario>,
        catalogue: &Catalogue,
        out: &mut dyn Write,
    ) -> anyhow::Result<Status> {
        let worst = worst.filter(|_| self.save.is_some()).map(Scenario::to_toml);
        let text = report.failure.as_ref().map(Failure::to_toml).or(worst);
        let saved =
            text.map(|text| counterexample::save(&text, self.save.as_deref(), "counterexample"));
        if self.json {
            let file = saved.as_ref().and_then(|saved| saved.as_deref().ok());
            writeln!(out, "{}", counterexample::as_json(report, file)?)?;
        } else {
            print_end(report, out)?;
        }
        out.flush()?;
        let note = match saved {
            None => return Ok(report.verdict.into()),
            Some(Ok(path)) => {
                let (command, path) = (catalogue.command(), path.display());
                format!("replay it with: {command} run {path} --trace (or --html FILE)")
            }
            // Nobody asked for the file, so the verdict stands without it.
            Some(Err(error)) if self.save.is_none() => format!("warning: {error}"),
            Some(Err(error)) => bail!(error),
        };
        writeln!(io::stderr(), "{note}").ok();
        Ok(report.verdict.into())
    }
}

fn print_end<Figures>(report: &Report<Figures>, out: &mut dyn Write) -> anyhow::Result<()> {
    report.assumptions.iter().try_for_each(|assumption| writeln!(out, "assumed: {assumption}"))?;
    report.bounds.iter().try_for_each(|bound| writeln!(out, "bounded: {bound}"))?;
    let detail = match report.verdict {
        Verdict::Ok if report.is_proof => Some("proved, as assumed above".into()),
        Verdict::Ok => Some("within these bounds, which is no proof".into()),
        Verdict::Violated => report.violation().map(String::from),
        Verdict::Undecided => report.explanation.clone(),
    };
    print_verdict(report.verdict, detail.as_ref(), &report.broken_assumptions, out)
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
