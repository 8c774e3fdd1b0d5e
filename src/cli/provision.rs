//! `motenet provision`: the settings that make real boards a scenario's network.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Context;
use motenet_emulator::scenario::MediumKind;
use motenet_emulator::{Catalogue, Scenario, Simulation, live, output};
use motenet_firmware::settings::{ADDRESS, Settings};
use motenet_radio_models::Chip;

use super::Status;
use super::target::Target;

/// Write each board's id, address and neighbours, to be flashed beside the image
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  motenet provision lcr ring:3 --ids 7,3,9 --out settings")]
pub(super) struct Args {
    /// The folder for the records: ID.bin for each mote. An earlier network's records there are removed
    #[arg(long, value_name = "FOLDER", default_value = "settings")]
    out: PathBuf,
    #[command(flatten)]
    target: Target,
}

/// The network that a scenario makes of boards, which must be told their own radio's retries and delays.
pub(super) fn on_boards(
    catalogue: &Catalogue,
    mut scenario: Scenario,
) -> anyhow::Result<Simulation> {
    if scenario.medium.kind() == MediumKind::Links {
        scenario.move_to(MediumKind::Disk);
    }
    scenario.medium.radio.get_or_insert(Chip::Nrf52840);
    Ok(Simulation::new(catalogue, &scenario, scenario.load_topology()?)?)
}

pub(super) fn execute(
    args: Args,
    catalogue: &Catalogue,
    out: &mut dyn Write,
) -> anyhow::Result<Status> {
    let scenario = args.target.scenario()?;
    let inputs = args.target.inputs(&scenario);
    let simulation = on_boards(catalogue, scenario.clone())?;
    let motes = live::provision(&simulation, &scenario)?;
    let paths: Vec<_> = motes.iter().map(|settings| record_path(&args.out, settings)).collect();
    fs::create_dir_all(&args.out).with_context(|| args.out.display().to_string())?;
    output::check(inputs, &paths)?;
    let earlier = records_in(&args.out).with_context(|| args.out.display().to_string())?;
    for (mote, (settings, path)) in (0..).zip(motes.iter().zip(&paths)) {
        output::save(path, settings.encode())?;
        writeln!(out, "{}: mote {}", path.display(), simulation.layout().name(mote))?;
    }
    for (id, path) in earlier {
        if simulation.layout().with_id(id).is_none() {
            fs::remove_file(&path).with_context(|| path.display().to_string())?;
            writeln!(out, "{}: removed, as it was for an earlier network", path.display())?;
        }
    }
    writeln!(out, "Flash each record at {ADDRESS:#x}.")?;
    Ok(Status::Ok)
}

fn record_path(folder: &Path, settings: &Settings) -> PathBuf {
    folder.join(format!("{}.bin", settings.profile.id))
}

/// The files that this command has written, by their contents and their names, with their ids.
fn records_in(folder: &Path) -> std::io::Result<Vec<(u32, PathBuf)>> {
    let mut records = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let is_small = path.metadata().is_ok_and(|file| file.is_file() && file.len() <= 4096);
        if is_small
            && let Ok(bytes) = fs::read(&path)
            && let Ok(Some(settings)) = Settings::decode(&bytes)
            && path == record_path(folder, &settings)
        {
            records.push((settings.profile.id, path));
        }
    }
    records.sort_unstable();
    Ok(records)
}
