//! `motenet stabilize`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use indicatif::{ProgressBar, ProgressStyle};
use motenet_emulator::stabilize::{
    Choice, Corruption, Daemon, Model, Options, Outcome, Parameters, Recording, Replay,
    RuleCatalogue, Script, TraceTable, Verdict,
};
use motenet_reports::canvas::Format;
use motenet_reports::stabilization::{MOST_ROWS, Playback, space_time};
use motenet_reports::text::number;
use motenet_topologies::{LoadOptions, Topology};

use super::Status;

/// Start a self-stabilizing algorithm in an arbitrary state, and watch it heal
#[derive(clap::Args)]
#[command(after_help = "Examples:
  motenet stabilize k-state ring:5 --trace
  motenet stabilize arora-gouda grid:4x4 --corrupt random:3@500 --draw healing.png
  motenet stabilize k-state ring:4 --start '0 2 1 0' --script '0 3 2 1' --trace
  motenet stabilize counterexample.toml --trace")]
pub struct Args {
    /// An algorithm such as k-state (see `motenet list`), or a file that `check` saved
    algorithm: String,
    /// A file, or a generator such as ring:7
    topology: Option<String>,
    #[command(flatten)]
    network: NetworkArgs,
    #[command(flatten)]
    parameters: Parameters,
    /// Which enabled motes move in a step [default: central]
    #[arg(long, ignore_case = true)]
    daemon: Option<Daemon>,
    /// How the daemon chooses among them
    #[arg(long, ignore_case = true, default_value_t)]
    choice: Choice,
    /// The daemon's choices, as in '4 3:copy 1+2'; the run ends with them
    #[arg(long, value_name = "MOVES", conflicts_with = "choice")]
    script: Option<Script>,
    /// A state for each mote, as a trace shows them [default: random]
    #[arg(long, value_name = "STATES")]
    start: Option<String>,
    /// Corrupt motes after a step: 3@40, 1,3=0@40, random:2@40 or all@40. May be repeated
    #[arg(long, value_name = "WHO@STEP")]
    corrupt: Vec<Corruption>,
    /// Run this many steps [default: until the verdict is known]
    #[arg(long, value_name = "N")]
    steps: Option<u64>,
    /// Print a row for each step; L marks a legitimate row and S a silent one
    #[arg(long)]
    trace: bool,
    /// Draw the run, motes across and steps down, as an .svg or .png
    #[arg(long, value_name = "FILE")]
    draw: Option<PathBuf>,
    /// Write a page that plays the run back
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Print one JSON object; with --trace it holds the rows
    #[arg(long)]
    json: bool,
}

/// How a topology is read, and its motes' ids.
#[derive(clap::Args)]
pub(super) struct NetworkArgs {
    /// ascending, descending, or a list such as 7,3,9 [default: a file's own, else ascending]
    #[arg(long, value_name = "ORDER")]
    pub ids: Option<String>,
    /// Link the motes within this many metres of each other
    #[arg(long, value_name = "METRES")]
    range: Option<f64>,
    /// Make one-way links two-way
    #[arg(long)]
    undirected: bool,
    /// The seed of every random choice
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
}

impl NetworkArgs {
    pub fn load(&self, topology: &str) -> anyhow::Result<Topology> {
        let Self { range, undirected, seed, .. } = *self;
        Ok(Topology::load(topology, &LoadOptions { range, undirected, seed })?)
    }

    pub fn ids(&self, topology: &Topology) -> anyhow::Result<Vec<u32>> {
        let ascending = 1..=topology.len() as u32;
        Ok(match self.ids.as_deref() {
            None => topology.own_ids().unwrap_or_else(|| ascending.collect()),
            Some("ascending") => ascending.collect(),
            Some("descending") => ascending.rev().collect(),
            Some(list) => list.split(',').map(str::parse).collect::<Result<_, _>>()?,
        })
    }
}

pub fn execute(args: Args, out: &mut dyn Write) -> anyhow::Result<Status> {
    let (topology, model, options) = args.resolve(&RuleCatalogue::builtin())?;
    args.draw.as_deref().map(Format::of).transpose()?;
    let title = format!("{}, {} daemon", describe(&model), options.daemon);
    let playback = args.html.as_ref().map(|_| Playback::new(&title, &topology, &model));
    let mut playback = playback.transpose()?;
    let motes = model.network().len();
    let mut table = (args.trace && !args.json).then(|| TraceTable::new(out, motes));
    let mut recording = args.draw.as_ref().map(|_| Recording::new(motes, MOST_ROWS));
    let (mut rows, mut written) = (Vec::new(), Ok(()));
    let progress = progress_line();
    let outcome = model.run(&options, &mut |moment| {
        recording.iter_mut().for_each(|recording| recording.observe(moment));
        playback.iter_mut().for_each(|playback| playback.observe(moment));
        if let Some(table) = table.as_mut().filter(|_| written.is_ok()) {
            written = table.push(moment.row()).inspect_err(|_| moment.stop());
        } else if args.trace && args.json {
            rows.push(moment.row());
        } else if moment.step % (1 << 18) == (1 << 18) - 1 {
            let (step, left) = (number(moment.step as f64), number(moment.disorder() as f64));
            progress.set_message(format!("step {step}: {left} tokens and flaws"));
        }
    });
    progress.finish_and_clear();
    // The rows before a script's mistake help to find it.
    written.and(table.map_or(Ok(()), |mut table| table.flush()))?;
    let outcome = outcome?;

    if args.json {
        let mut object = serde_json::to_value(&outcome)?;
        if args.trace {
            object["trace"] = serde_json::to_value(rows)?;
        }
        writeln!(out, "{object}")?;
    } else {
        writeln!(out, "{}{title}", if args.trace { "\n" } else { "" })?;
        print_outcome(&outcome, out)?;
    }
    if let Some((path, recording)) = args.draw.zip(recording) {
        space_time(&title, &recording).save(&path)?;
    }
    if let Some((path, Playback { mut replay, .. })) = args.html.zip(playback) {
        let verdict = verdict_line(outcome.verdict, outcome.violation.as_ref());
        replay.conclude(outcome.verdict == Verdict::Ok, &verdict);
        replay.save(&path).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(status(outcome.verdict))
}

impl Args {
    fn resolve(&self, rules: &RuleCatalogue) -> anyhow::Result<(Topology, Model, Options)> {
        let (topology, model, base) = match &self.topology {
            Some(topology) => {
                let rules = rules.get(&self.algorithm)?;
                let topology = self.network.load(topology)?;
                let ids = self.network.ids(&topology)?;
                let model = rules.on(&topology, ids, self.parameters)?;
                (topology, model, Options::default())
            }
            None if self.algorithm.contains(['.', '/']) || Path::new(&self.algorithm).is_file() => {
                self.read_replay(rules).with_context(|| self.algorithm.clone())?
            }
            None => {
                let name = rules.get(&self.algorithm)?.name;
                bail!("name a topology, as in `motenet stabilize {name} ring:7`")
            }
        };
        let states = |text: &str| {
            let words = text.split(|c: char| c == ',' || c.is_whitespace());
            words.filter(|word| !word.is_empty()).map(String::from).collect()
        };
        let options = Options {
            daemon: self.daemon.unwrap_or(base.daemon),
            choice: self.choice,
            script: self.script.clone().or(base.script),
            seed: self.network.seed,
            start: self.start.as_deref().map(states).or(base.start),
            corruptions: self.corrupt.clone(),
            steps: self.steps,
            ..base
        };
        Ok((topology, model, options))
    }

    fn read_replay(&self, rules: &RuleCatalogue) -> anyhow::Result<(Topology, Model, Options)> {
        let mut replay = Replay::from_toml(&std::fs::read_to_string(&self.algorithm)?)?;
        replay.states = self.parameters.states.or(replay.states);
        replay.bound = self.parameters.bound.or(replay.bound);
        if self.network.ids.is_some() {
            replay.ids = self.network.ids(&replay.topology()?)?;
        }
        Ok((replay.topology()?, replay.model(rules)?, replay.options()?))
    }
}

fn print_outcome(outcome: &Outcome, out: &mut dyn Write) -> anyhow::Result<()> {
    for (index, recovery) in outcome.recoveries.iter().enumerate() {
        let since = match index {
            0 => "from the start".into(),
            _ => format!(
                "{} corrupted after step {}",
                count(recovery.corrupted as u64, "mote"),
                recovery.from_step
            ),
        };
        match recovery.steps.zip(recovery.rounds) {
            Some((steps, rounds)) => {
                let (steps, rounds) = (count(steps, "step"), count(rounds, "round"));
                writeln!(out, "{since}: legitimate after {steps} and {rounds}")?;
            }
            None => writeln!(out, "{since}: not yet legitimate")?,
        }
    }
    if let (Verdict::Ok, Some(steps), Some(last)) =
        (outcome.verdict, outcome.steps, outcome.recoveries.last())
    {
        let more = count(outcome.total_steps - last.from_step - steps, "more step");
        match outcome.motes_served {
            Some(served) => {
                let motes = outcome.motes;
                writeln!(
                    out,
                    "stayed legitimate for {more}; {served} of {motes} motes got the token"
                )?;
            }
            None if outcome.silent => writeln!(out, "silent: no rule is enabled")?,
            None => writeln!(out, "stayed legitimate for {more}")?,
        }
        match &outcome.leaders[..] {
            [] => {}
            [leader] => writeln!(out, "leader: id {leader}")?,
            leaders => writeln!(out, "leaders, one for each component: ids {leaders:?}")?,
        }
    }
    let undecided = format!("the run ended after {}", count(outcome.total_steps, "step"));
    let detail = outcome
        .violation
        .as_ref()
        .or((outcome.verdict == Verdict::Undecided).then_some(&undecided));
    print_verdict(outcome.verdict, detail, &outcome.broken_assumptions, out)
}

pub(super) fn print_verdict(
    verdict: Verdict,
    detail: Option<&String>,
    broken_assumptions: &[String],
    out: &mut dyn Write,
) -> anyhow::Result<()> {
    for assumption in broken_assumptions {
        writeln!(out, "assumed, but not so here: {assumption}")?;
    }
    Ok(writeln!(out, "{}", verdict_line(verdict, detail))?)
}

fn verdict_line(verdict: Verdict, detail: Option<&String>) -> String {
    let detail = detail.map_or(String::new(), |detail| format!(" ({detail})"));
    format!("verdict: {}{detail}", format!("{verdict:?}").to_lowercase())
}

/// Such as `k-state on 7 motes, K = 7`.
pub(super) fn describe(model: &Model) -> String {
    let parameters = model.parameters().iter().map(|(name, value)| format!(", {name} = {value}"));
    let motes = count(model.network().len() as u64, "mote");
    format!("{} on {motes}{}", model.algorithm(), parameters.collect::<String>())
}

pub(super) fn count(amount: u64, thing: &str) -> String {
    format!("{} {thing}{}", number(amount as f64), if amount == 1 { "" } else { "s" })
}

pub(super) fn status(verdict: Verdict) -> Status {
    match verdict {
        Verdict::Ok => Status::Ok,
        Verdict::Violated => Status::Violated,
        Verdict::Undecided => Status::Undecided,
    }
}

/// A line on standard error that each message replaces. It is hidden unless that is a terminal.
pub(super) fn progress_line() -> ProgressBar {
    let style = ProgressStyle::with_template("{elapsed} {wide_msg}").expect("a valid template");
    ProgressBar::no_length().with_style(style)
}
