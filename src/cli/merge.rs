//! `motenet merge`.

use std::io::Write;
use std::path::PathBuf;

use motenet_emulator::Catalogue;
use motenet_reports::results::SweepRunner;
use motenet_reports::sweep::Resources;

use super::Status;
use super::compare::{conclude, listener};

/// Join the shards of a sweep, and write its tables, charts and report
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  motenet compare --shard 1/2 --out part-1
  motenet compare --shard 2/2 --out part-2
  motenet merge part-1 part-2 --out results")]
pub(super) struct Args {
    /// The folders of all the shards, in any order
    #[arg(value_name = "FOLDER", required = true)]
    folders: Vec<PathBuf>,
    /// The folder for the results
    #[arg(long, value_name = "FOLDER", default_value = "results")]
    out: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(super) fn execute(
    args: Args,
    catalogue: &Catalogue,
    out: &mut dyn Write,
) -> anyhow::Result<Status> {
    let runner = SweepRunner {
        catalogue,
        out: &args.out,
        resources: Resources::default(),
        listener: &listener(),
    };
    conclude(runner.merge(&args.folders)?, args.json, out)
}
