//! `motenet run`: one run, with its verdict and counts.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use motenet_emulator::trace::{Charges, Record, What};
use motenet_emulator::{Catalogue, Entry, Outcome, Scenario, Simulation, output};
use motenet_topologies::Topology;

use super::stabilize::Outputs;
use super::target::Target;
use super::{Status, console, counterexample, live, per_mote, pictures, summary, wiring};

/// How many events of a mote that panicked are shown.
const LAST_EVENTS: usize = 12;

/// Run an app or an election once: its verdict, leader and counts
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  motenet run lcr ring:8 --ids descending --trace
  motenet run echo grid:8x8 --loss 0.3
  motenet run hs random:50 --reelect 30s --crash leader@20s
  motenet run scenario.toml --seed 7")]
pub(super) struct Args {
    /// Print every message, light and log line, by time and mote
    #[arg(long, help_heading = "Output")]
    trace: bool,
    /// Print the outcome as one JSON object; a trace then goes to standard error
    #[arg(long, help_heading = "Output")]
    json: bool,
    #[command(flatten)]
    pictures: pictures::Args,
    /// Write every frame to this file, for Wireshark
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pcap: Option<PathBuf>,
    /// Write each mote's frames, energy and metrics to this CSV file
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    per_mote: Option<PathBuf>,
    /// Write all that motes send to their serial ports to this file
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    serial_out: Option<PathBuf>,
    #[command(flatten)]
    wiring: wiring::Args,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    live: live::Args,
}

pub(super) fn execute(
    args: Args,
    catalogue: &Catalogue,
    out: &mut dyn Write,
) -> anyhow::Result<Status> {
    if let Some(path) = args.target.file().filter(|path| counterexample::is_one(path)) {
        anyhow::ensure!(
            !args.target.has_settings(),
            "{} is a counterexample, which replays exactly as it was found; leave out the settings",
            path.display()
        );
        output::check([path], args.pictures.outputs())?;
        return counterexample::replay(path, args.json, &args.pictures, catalogue, out);
    }
    let scenario = args.target.scenario()?;
    let for_apps = [&args.pcap, &args.per_mote, &args.serial_out, &args.wiring.wiring];
    let files = for_apps.into_iter().chain([&args.live.record]).flatten();
    let inputs = args.target.inputs(&scenario).into_iter().chain(args.live.recorded.clone());
    output::check(inputs, files.chain(args.pictures.outputs()))?;
    let app = match catalogue.entry_of(&scenario)? {
        Entry::App(app) => app,
        Entry::Rules(rules) => {
            anyhow::ensure!(
                for_apps.iter().all(|file| file.is_none()) && !args.live.is_asked_for(),
                "--pcap, --per-mote, --serial-out, --wiring and --live are for apps, not for rule sets"
            );
            let (draw, html) = (args.pictures.draw.clone(), args.pictures.html().map(Into::into));
            return Outputs { trace: args.trace, json: args.json, draw, html }
                .watch(rules, &scenario, out);
        }
    };
    if args.wiring.draw(app, &scenario)? && scenario.topology.is_none() {
        return Ok(Status::Ok);
    }
    let topology = console::load(&scenario)?;
    warn_of_one_way_links(&topology);
    if args.serial_out.is_some() && topology.format().is_some() && topology.own_ids().is_none() {
        console::warn("motes know only ids, so their serial output will not have the file's names");
    }
    let mut simulation = Simulation::new(catalogue, &scenario, topology.clone())?;
    if let Some(note) = motenet_emulator::live::too_much_for_boards(&simulation, &scenario) {
        writeln!(io::stderr(), "note: {note}").ok();
    }
    args.pcap.iter().try_for_each(|path| simulation.capture(path))?;
    let layout = simulation.layout().clone();
    let mut artist = args.pictures.artist(&scenario, &layout, &mut simulation)?;
    let is_watched = args.trace || artist.needs_trace() || args.serial_out.is_some();
    let (mut serial, mut charges) = (Vec::new(), args.pictures.html().map(|_| Charges::default()));
    let mut errors = io::LineWriter::new(io::stderr());
    let trace: &mut dyn Write = if args.json { &mut errors } else { out };
    let mut watch = |record: Record| {
        if args.trace {
            writeln!(trace, "{}", record.line(&layout))?;
            if args.live.is_asked_for() {
                trace.flush()?;
            }
        }
        if let (What::Serial(bytes), Some(_)) = (&record.what, &args.serial_out) {
            serial.extend_from_slice(bytes);
        }
        artist.watch(&record);
        anyhow::Ok(())
    };
    let outcome = match (args.live.is_asked_for(), is_watched) {
        (true, _) => args.live.run(simulation, &scenario, &mut watch)?,
        (false, true) => simulation.run_metered(watch, charges.as_mut())?,
        (false, false) => simulation.run()?,
    };
    artist.finish(&outcome, charges.unwrap_or_default())?;
    args.serial_out.iter().try_for_each(|path| output::save(path, &serial))?;
    if let Some(path) = &args.per_mote {
        output::save_with(path, |file| per_mote::write(&outcome, &layout, file))?;
    }
    if args.json {
        writeln!(out, "{}", serde_json::to_string_pretty(&outcome)?)?;
    } else {
        summary::print(&outcome, &scenario, &layout, out)?;
    }
    if !args.trace && !args.live.is_asked_for() {
        explain_panic(&outcome, catalogue, &scenario, topology)?;
    }
    Ok(outcome.verdict.into())
}

fn warn_of_one_way_links(topology: &Topology) {
    let one_way = topology.one_way_links();
    if one_way > 0 && !topology.is_one_way_ring() {
        console::warn(&format!(
            "elections leave out one-way links, here {one_way}; --undirected makes them two-way"
        ));
    }
}

/// Runs again with a trace, to show what led a mote to panic.
fn explain_panic(
    outcome: &Outcome,
    catalogue: &Catalogue,
    scenario: &Scenario,
    topology: Arc<Topology>,
) -> anyhow::Result<()> {
    let Some(panic) = outcome.violation.as_ref().filter(|violation| violation.property == "panic")
    else {
        return Ok(());
    };
    let simulation = Simulation::new(catalogue, scenario, topology)?;
    let (layout, mut last) = (simulation.layout().clone(), VecDeque::new());
    simulation.run_traced(|record| {
        last.extend(Some(record).filter(|record| record.mote == panic.mote));
        last.drain(..last.len().saturating_sub(LAST_EVENTS));
        anyhow::Ok(())
    })?;
    writeln!(io::stderr(), "the last events of the mote that panicked:")?;
    Ok(last.iter().try_for_each(|record| writeln!(io::stderr(), "{}", record.line(&layout)))?)
}
