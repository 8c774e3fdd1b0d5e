//! The command line. Each command has a module with its `Args` and `execute`.

mod check;
mod compare;
mod merge;
mod stabilize;
mod topology;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

#[derive(Parser)]
#[command(name = "motenet", version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Compare(compare::Args),
    Topology(topology::Args),
    Stabilize(stabilize::Args),
    Check(check::Args),
    Merge(merge::Args),
}

/// How a command ended, as its exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Ok = 0,
    Violated = 1,
    BadInput = 2,
    Undecided = 3,
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    let out = &mut BufWriter::new(io::stdout().lock());
    let result = match Cli::parse().command {
        Command::Compare(args) => compare::execute(args, out),
        Command::Topology(args) => topology::execute(args, out),
        Command::Stabilize(args) => stabilize::execute(args, out),
        Command::Check(args) => check::execute(args, out),
        Command::Merge(args) => merge::execute(args, out),
    };
    let status = result.and_then(|status| Ok(out.flush().map(|()| status)?));
    ExitCode::from(status.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        Status::BadInput
    }) as u8)
}
