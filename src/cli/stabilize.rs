//! `motenet stabilize`.

mod outcome;
mod watch;

use std::io::Write;

use anyhow::Context;
use motenet_emulator::stabilize::Model;
use motenet_emulator::{Catalogue, output};
use motenet_reports::text::counted;

use super::Status;
use super::target::Target;
pub(super) use watch::Outputs;

/// Start a self-stabilizing algorithm in an arbitrary state, and watch it heal
#[derive(clap::Args)]
#[command(
    after_help = "It runs under a daemon, unless a setting needs links or a clock, as a medium or a fault does.

Examples:
  motenet stabilize k-state ring:5 --trace
  motenet stabilize arora-gouda grid:4x4 --corrupt random:3@500 --draw healing.png
  motenet stabilize k-state ring:4 --start '0 2 1 0' --script '0 3 2 1' --trace
  motenet stabilize mutex grid:3x3 --loss 0.3 --corrupt all@20s
  motenet stabilize arora-gouda grid:4x4 --crash leader@10s
  motenet stabilize dominating-set grid:8x8 --medium disk
  motenet stabilize counterexample.toml --trace"
)]
pub(super) struct Args {
    #[command(flatten)]
    outputs: Outputs,
    #[command(flatten)]
    target: Target,
}

pub(super) fn execute(
    args: Args,
    catalogue: &Catalogue,
    out: &mut dyn Write,
) -> anyhow::Result<Status> {
    if let Some(path) = args.target.file().filter(|path| super::counterexample::is_one(path)) {
        anyhow::bail!("{} is of an election; replay it with `motenet run`", path.display());
    }
    let scenario = args.target.scenario()?;
    let rules = catalogue.rule_set(scenario.app.as_deref().context("no algorithm is given")?)?;
    output::check(
        args.target.inputs(&scenario),
        args.outputs.draw.iter().chain(&args.outputs.html),
    )?;
    args.outputs.watch(rules, &scenario, out)
}

/// Such as `k-state on 7 motes, K = 7`.
pub(super) fn describe(model: &Model) -> String {
    let parameters = model.parameters().iter().map(|(name, value)| format!(", {name} = {value}"));
    let motes = counted(model.network().motes().len() as u64, "mote");
    format!("{} on {motes}{}", model.algorithm(), parameters.collect::<String>())
}
