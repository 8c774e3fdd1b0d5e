//! The command line. Each command has a module with its `Args` and `execute`.

mod check;
mod compare;
mod console;
mod counterexample;
mod hunt;
mod list;
mod live;
mod merge;
mod new;
mod per_mote;
mod pictures;
mod plan;
mod provision;
mod renode;
mod run;
mod settings;
mod stabilize;
mod summary;
mod target;
mod topology;
mod wiring;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use motenet_emulator::{Catalogue, Verdict};

#[derive(Parser)]
#[command(
    name = "motenet",
    version,
    about,
    after_help = "\
Examples:
  motenet compare                    chart five elections on rings of 8 to 1,024
  motenet run lcr ring:8 --trace     watch one election
  motenet plan site.csv --recover-within 2min --last 2y

Exit status: 0 all well, 1 a property was violated or no plan was found, 2 bad input, 3 a check was left undecided."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(Box<run::Args>),
    Compare(Box<compare::Args>),
    Plan(Box<plan::Args>),
    Topology(Box<topology::Args>),
    Stabilize(Box<stabilize::Args>),
    Check(Box<check::Args>),
    Hunt(Box<hunt::Args>),
    Merge(Box<merge::Args>),
    New(Box<new::Args>),
    Provision(Box<provision::Args>),
    Renode(Box<renode::Args>),
    List(Box<list::Args>),
    /// Print a script that completes commands and flags in a shell
    #[command(after_help = "Example:\n  source <(motenet completions bash)")]
    Completions {
        shell: clap_complete::Shell,
    },
}

/// How a command ended, as its exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Ok = 0,
    Violated = 1,
    BadInput = 2,
    Undecided = 3,
}

impl From<Verdict> for Status {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Ok => Self::Ok,
            Verdict::Violated => Self::Violated,
            Verdict::Undecided => Self::Undecided,
        }
    }
}

/// Runs the command that the process was started with, on the apps of `catalogue`.
pub fn main(catalogue: &Catalogue) -> ExitCode {
    let out = &mut BufWriter::new(io::stdout().lock());
    let result = match Cli::parse().command {
        Command::Run(args) => run::execute(*args, catalogue, out),
        Command::Compare(args) => compare::execute(*args, catalogue, out),
        Command::Plan(args) => plan::execute(*args, catalogue, out),
        Command::Topology(args) => topology::execute(*args, out),
        Command::Stabilize(args) => stabilize::execute(*args, catalogue, out),
        Command::Check(args) => check::execute(*args, catalogue, out),
        Command::Hunt(args) => hunt::execute(*args, catalogue, out),
        Command::Merge(args) => merge::execute(*args, catalogue, out),
        Command::New(args) => new::execute(*args, out),
        Command::Provision(args) => provision::execute(*args, catalogue, out),
        Command::Renode(args) => renode::execute(*args, catalogue, out),
        Command::List(args) => list::execute(*args, catalogue, out),
        Command::Completions { shell } => completions(shell, out),
    };
    let flushed = out.flush();
    let status = result.and_then(|status| Ok(flushed.map(|()| status)?));
    ExitCode::from(status.unwrap_or_else(|error| {
        // A reader such as `head` that has seen enough needs no message.
        if !is_closed_pipe(&error) {
            writeln!(io::stderr(), "error: {error:#}").ok();
        }
        Status::BadInput
    }) as u8)
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let kind = error.downcast_ref::<io::Error>().map(io::Error::kind);
    let kind = kind.or_else(|| error.downcast_ref::<serde_json::Error>()?.io_error_kind());
    kind == Some(io::ErrorKind::BrokenPipe)
}

fn completions(shell: clap_complete::Shell, out: &mut dyn Write) -> anyhow::Result<Status> {
    // The generator panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "motenet", &mut script);
    out.write_all(&script)?;
    Ok(Status::Ok)
}
