//! `motenet renode`: a scenario's network, of emulated nRF52840 chips that run a firmware image.

mod report;
mod script;

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, bail, ensure};
use motenet_emulator::scenario::{SECOND, Time, Timed, Who};
use motenet_emulator::{Catalogue, output};

use self::report::Report;
use self::script::Script;
use super::provision::on_boards;
use super::target::Target;
use super::{Status, console};

/// The settings that boards can follow.
const SETTINGS: &str = "app topology seed param ids range undirected diameter bound round boot \
    initiators reelect duration crash join medium loss radio path-loss path-exponent shadowing \
    variation mac wake power channel pan neighbours cold columns candidates voters secure survey attenuation";
/// What a plan says of the boards' surroundings. Its file may have these, although Renode has no such thing.
const LEFT_OUT: [&str; 5] = ["battery", "currents", "drift", "noise", "fading"];
/// Each takes a thread and some megabytes.
const MOST_BOARDS: usize = 64;
const HOW_TO_INSTALL: &str = "install Renode 1.16, so that `renode --version` works in this shell. \
    conda-forge's `renode-cli` works only while its environment is active";

/// Run a firmware image on several emulated nRF52840 boards, with Renode
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  motenet renode lcr ring:3 --image target/thumbv7em-none-eabihf/release/leader

The boards get the settings that `provision` would write. They run for 5s, or --duration.")]
pub(super) struct Args {
    /// The app's image, built with the feature nrf52840
    #[arg(long, value_name = "ELF")]
    image: PathBuf,
    /// Plug a computer into a board's serial port. It writes this file, half a second in
    #[arg(long, value_name = "WHO=FILE", value_parser = serial_input)]
    serial: Vec<(Who, PathBuf)>,
    /// Write all that the boards send to their serial ports to this file, board after board
    #[arg(long, value_name = "FILE", conflicts_with = "runs")]
    serial_out: Option<PathBuf>,
    /// Press a board's first button [default: for 100ms]
    #[arg(long, value_name = "WHO@TIME[+LASTING]")]
    press: Vec<Timed<Who>>,
    /// A board's supply [default: 3]
    #[arg(long, value_name = "WHO=VOLTS", value_parser = supply)]
    supply: Vec<(Who, u16)>,
    /// Commands for Renode to run on each board before the start, as to add a sensor
    #[arg(long, value_name = "FILE")]
    setup: Option<PathBuf>,
    /// Repeat it with the following seeds
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = 1..=1000)]
    runs: i64,
    /// Print each run, with every frame, as a line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    target: Target,
}

fn serial_input(text: &str) -> Result<(Who, PathBuf), String> {
    let (who, file) =
        text.split_once('=').ok_or("expected a mote and a file, as in 3=input.txt")?;
    Ok((who.parse()?, file.into()))
}

/// In millivolts.
fn supply(text: &str) -> Result<(Who, u16), String> {
    let (who, volts) = text.split_once('=').ok_or("expected a mote and volts, as in 3=2.4")?;
    match volts.trim_end_matches('V').parse::<f64>() {
        Ok(volts @ 1.7..=3.6) => Ok((who.parse()?, (volts * 1000.0).round() as u16)),
        _ => Err("the chip runs on 1.7 to 3.6 volts".into()),
    }
}

/// A child that ends with the command.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

pub(super) fn execute(
    args: Args,
    catalogue: &Catalogue,
    out: &mut dyn Write,
) -> anyhow::Result<Status> {
    let mut scenario = args.target.scenario()?;
    for (key, texts) in scenario.entries() {
        if LEFT_OUT.contains(&key.as_str()) && !args.target.has_flag(&key) {
            console::warn(&format!("emulated boards have no {key}, so that is left out"));
            scenario.set(&key, "")?;
            continue;
        }
        let is_followed = SETTINGS.split(' ').any(|known| known == key);
        ensure!(is_followed, "--{key} has no effect on emulated boards");
        ensure!(key != "radio" || texts == ["nrf52840"], "these boards have the radio nrf52840");
    }
    let own_inputs =
        args.serial.iter().map(|(_, file)| file).chain([&args.image]).chain(&args.setup);
    let inputs = args.target.inputs(&scenario).into_iter().chain(own_inputs.cloned());
    output::check(inputs, &args.serial_out)?;
    let Time(duration) = *scenario.duration.get_or_insert(Time(5 * SECOND));
    let folder = tempfile::tempdir()?;
    let mut script = Script::new(folder.path(), &args)?;
    let mut layouts = VecDeque::new();
    for _ in 0..args.runs {
        let (simulation, motes) = on_boards(catalogue, scenario.clone())?;
        let layout = simulation.layout();
        ensure!(layout.motes().len() <= MOST_BOARDS, "Renode takes at most {MOST_BOARDS} boards");
        script.add_run(&scenario, &simulation, &motes, duration)?;
        layouts.push_back(layout.clone());
        scenario.seed = Some(scenario.seed().wrapping_add(1));
    }
    let mut renode = start(folder.path(), &script.finish()?)?;
    let (mut report, mut last_lines, mut status) = (None, VecDeque::new(), Status::Ok);
    let mut has_started = false;
    for line in BufReader::new(renode.0.stdout.take().expect("it is piped")).split(b'\n') {
        let line = String::from_utf8_lossy(&line?).trim().to_owned();
        has_started |= line.starts_with("Renode, version");
        if line == "@ begin" {
            report = layouts.pop_front().map(Report::new);
        } else if let Some(mut report) = report.take_if(|report| report.ends_with(&line)) {
            report.count_frames();
            args.serial_out.iter().try_for_each(|path| output::save(path, report.serial()))?;
            match args.json {
                true => writeln!(out, "{}", serde_json::to_string(&report)?)?,
                false => report.summarize(out)?,
            }
            if report.has_warnings() {
                status = Status::Violated;
            }
            if layouts.is_empty() || report.duration_us < duration {
                return Ok(status);
            }
        } else if let Some(event) = report.as_mut().and_then(|report| report.add(&line)) {
            if !args.json {
                writeln!(out, "{event}").and_then(|()| out.flush())?;
            }
        } else if !line.is_empty() && !line.starts_with('@') {
            last_lines.push_back(line);
            last_lines.drain(..last_lines.len().saturating_sub(20));
        }
    }
    let said: String = last_lines.iter().map(|line| format!("\n{line}")).collect();
    ensure!(has_started, "Renode did not start; {HOW_TO_INSTALL}{said}");
    bail!("Renode stopped early:{said}")
}

fn start(folder: &Path, script: &Path) -> anyhow::Result<Running> {
    let mut renode = Command::new("renode");
    renode.args(["--console", "--disable-gui", "--plain"]).arg(script);
    // It keeps its settings and temporary files there, and so out of the way of other runs.
    renode.current_dir(folder).env("XDG_CONFIG_HOME", folder).env("TMPDIR", folder);
    // Most of a run is start-up, in code that is not worth optimizing.
    renode.env("DOTNET_TieredPGO", "0").env("DOTNET_TC_CallCountThreshold", "4000");
    let child = renode.stdin(Stdio::null()).stdout(Stdio::piped()).spawn();
    child.map(Running).with_context(|| format!("cannot start `renode`; {HOW_TO_INSTALL}"))
}
