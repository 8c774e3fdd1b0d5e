//! `motenet plan`.

use std::io::Write;
use std::path::PathBuf;

use motenet_emulator::scenario::Time;
use motenet_emulator::{Catalogue, Scenario};
use motenet_radio_models::Chip;
use motenet_reports::plan::{Planner, Requirements};

use super::compare::Machine;
use super::provision::board_power;
use super::settings::Settings;
use super::{Status, console};

/// Find the settings that replace a dead leader in time and last longest, ready for `provision`
#[derive(clap::Args)]
#[command(after_help = "\
It chooses the election, --mac, --wake, --reelect, --power and a trace's --channel, unless you give them.
Its defaults are those of boards: --medium sinr --radio nrf52840 --secure --battery 2xAA --drift 40 --neighbours 8.

Example:
  motenet plan site.csv --recover-within 2min --last 2y --out plan")]
pub(super) struct Args {
    /// The site: a file of positions, of links or a trace
    #[arg(value_name = "TOPOLOGY")]
    topology: String,
    /// The longest time from a leader's crash until all motes follow the next
    #[arg(long, value_name = "TIME", required_unless_present = "app")]
    recover_within: Option<Time>,
    /// The least time until the first battery is empty, as in 2y
    #[arg(long, value_name = "TIME")]
    last: Time,
    /// Admit only elections that never have two leaders
    #[arg(long)]
    exclusive: bool,
    /// Plan for this app or election, with its own traffic [default: the best election]
    #[arg(long, value_name = "NAME")]
    app: Option<String>,
    /// The folder for plan.toml and plan.html
    #[arg(long, value_name = "FOLDER", default_value = "plan")]
    out: PathBuf,
    #[command(flatten)]
    machine: Machine,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: Settings<false>,
}

pub(super) fn execute(
    args: Args,
    catalogue: &Catalogue,
    out: &mut dyn Write,
) -> anyhow::Result<Status> {
    let Args { recover_within, last, exclusive, .. } = args;
    let mut given =
        Scenario { app: args.app, topology: Some(args.topology), ..Scenario::default() };
    args.settings.fill(&mut given)?;
    if let Some(power) = &mut given.medium.power {
        *power = board_power(given.medium.radio.unwrap_or(Chip::Nrf52840), *power)?;
    }
    let line = console::progress_line();
    let planner = Planner {
        catalogue,
        out: &args.out,
        resources: args.machine.resources(),
        progress: &|text| line.set_message(text),
    };
    let plan = planner.plan(&given, Requirements { recover_within, last, exclusive });
    line.finish_and_clear();
    let plan = plan?;
    plan.notes.iter().for_each(|note| console::warn(note));
    if args.json {
        writeln!(out, "{:#}", plan.json)?;
    } else {
        writeln!(out, "{}See {}", plan.text, plan.page.display())?;
    }
    Ok(if plan.meets { Status::Ok } else { Status::Violated })
}
