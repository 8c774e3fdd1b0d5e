//! `motenet compare`.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::bail;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use motenet_emulator::Catalogue;
use motenet_reports::results::{Conclusion, Notice, SweepRunner};
use motenet_reports::sweep::{Resources, Shard, SweepBuilder, is_sweep_file};

use super::Status;
use super::settings::Settings;

/// Compare algorithms over many runs: tables, charts and a report
#[derive(clap::Args)]
#[command(after_help = "\
Commas give a setting several values to try, and `none` stands for its default.

Examples:
  motenet compare
  motenet compare topologies/campus.toml --loss 0,0.1,0.3 --out campus
  motenet compare ring --sizes 8..256 --algorithms lcr,hs --ids ascending,random,descending
  motenet compare grid:5x5 --algorithms collect --param period=2s,10s,60s
  motenet compare examples/sweeps/lecture.toml --shard 1/4 --out part-1")]
pub(super) struct Args {
    /// Files, generators such as ring:64, bare families such as ring, or one sweep file [default: ring]
    #[arg(value_name = "TOPOLOGY")]
    inputs: Vec<String>,
    /// The folder for the results. The same command resumes there
    #[arg(long, value_name = "FOLDER", default_value = "results")]
    out: PathBuf,
    /// Make only part K of N, for `merge` to join
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    machine: Machine,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: Settings<true>,
}

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(super) struct Machine {
    /// How many runs go at once [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Start no runs together that may need more than this, as in 8GiB [default: what is free]
    #[arg(long, value_name = "SIZE", value_parser = super::check::parse_size)]
    memory: Option<usize>,
}

impl Machine {
    pub(super) fn resources(&self) -> Resources {
        let all = Resources::default();
        Resources {
            threads: self.threads.map_or(all.threads, usize::from),
            memory: self.memory.map_or(all.memory, |bytes| bytes as u64),
        }
    }
}

pub(super) fn execute(
    args: Args,
    catalogue: &Catalogue,
    out: &mut dyn Write,
) -> anyhow::Result<Status> {
    let mut builder = SweepBuilder::default();
    match args.inputs.iter().find(|word| is_sweep_file(word)) {
        Some(file) if args.inputs.len() > 1 => {
            bail!("{file} is a sweep, which stands alone: list the other topologies in it")
        }
        Some(file) => builder = SweepBuilder::load(Path::new(file))?,
        None if args.inputs.is_empty() => {}
        None => builder.set("topologies", &args.inputs)?,
    }
    args.settings.0.iter().try_for_each(|(key, typed)| builder.set(key, typed))?;
    let sweep = builder.resolve(catalogue)?;

    let resources = args.machine.resources();
    let runner = SweepRunner { catalogue, out: &args.out, resources, listener: &listener() };
    conclude(runner.compare(&sweep, args.shard.unwrap_or(Shard::WHOLE))?, args.json, out)
}

/// Shows notes and a progress bar on standard error.
pub(super) fn listener() -> impl Fn(Notice) {
    let template = "{elapsed} {wide_bar} {human_pos}/{human_len} runs, {eta} left";
    let style = ProgressStyle::with_template(template).expect("a valid template");
    let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    move |notice| match notice {
        // A closed standard error is no reason to lose a sweep.
        Notice::Note(note) => bar.suspend(|| drop(writeln!(std::io::stderr(), "note: {note}"))),
        Notice::Progress { done, total } if done == total => bar.finish_and_clear(),
        Notice::Progress { done, total } if bar.length().is_none() => {
            bar.set_length(total);
            bar.set_position(done);
            bar.reset_eta();
        }
        Notice::Progress { done, .. } => bar.set_position(done),
    }
}

pub(super) fn conclude(
    conclusion: Conclusion,
    json: bool,
    out: &mut dyn Write,
) -> anyhow::Result<Status> {
    if json {
        writeln!(out, "{:#}", conclusion.json()?)?;
    } else {
        writeln!(out, "{}See {}", conclusion.text, conclusion.file.display())?;
    }
    Ok(if conclusion.ok { Status::Ok } else { Status::Violated })
}
