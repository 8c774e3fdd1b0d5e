//! `motenet provision`: the settings that make real boards a scenario's network.

mod key;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use motenet_components::elections::lease;
use motenet_components::model::LARGEST_TABLE;
use motenet_components::net::frame::BROADCAST_PAN;
use motenet_components::prelude::{Id, RadioSettings};
use motenet_emulator::scenario::{Group, MediumKind, Pan, Who};
use motenet_emulator::{Catalogue, Scenario, Simulation, live, output};
use motenet_firmware::settings::{ADDRESS, Settings};
use motenet_radio_models::Chip;

use self::key::NetworkKey;
use super::target::Target;
use super::{Status, console};

/// Write each board's id, key, radio settings and neighbours, to be flashed beside the image
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  motenet provision lcr ring:3 --ids 7,3,9 --out settings")]
pub(super) struct Args {
    /// The folder for the records: ID.bin for each mote. Earlier records there are replaced, and their key, PAN id and voters are kept
    #[arg(long, value_name = "FOLDER", default_value = "settings")]
    out: PathBuf,
    /// The key of an existing network, to which boards are added; records beside it give its PAN id and voters [default: the folder's network.key, or a new one]
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    #[command(flatten)]
    target: Target,
}

/// The network that a scenario makes of boards, which must be told their own radio's retries and
/// delays, and each board's settings.
pub(super) fn on_boards(
    catalogue: &Catalogue,
    mut scenario: Scenario,
) -> anyhow::Result<(Simulation, Vec<Settings>)> {
    let chip = *scenario.medium.radio.get_or_insert(Chip::Nrf52840);
    let power = board_power(chip, scenario.medium.power.unwrap_or_default())?;
    // A board sends at its power whether or not the medium has gains.
    if !scenario.medium.kind().takes("power") {
        scenario.medium.power = None;
    }
    if scenario.medium.kind() == MediumKind::Links {
        for (key, _) in scenario.entries().iter().filter(|(key, _)| !MediumKind::Disk.takes(key)) {
            ensure!(MediumKind::Links.takes(key), "--{key} needs --medium sinr");
            console::warn(&format!("--{key} describes wires, and boards are set up for a radio"));
        }
        scenario.move_to(MediumKind::Disk);
    }
    let simulation = Simulation::new(catalogue, &scenario, scenario.load_topology()?)?;
    let mut motes = live::provision(&simulation, &scenario)?;
    motes.iter_mut().for_each(|settings| settings.profile.radio.power = power);
    Ok((simulation, motes))
}

/// What the emulated chip sends at, if a board can do the same.
pub(super) fn board_power(chip: Chip, dbm: i8) -> anyhow::Result<i8> {
    let (least, most) = chip.power_range().into_inner();
    ensure!(
        (least..=most).contains(&dbm),
        "--power {dbm}: the {chip} radio sends at {least} to {most} dBm"
    );
    let power = chip.nearest_power(dbm);
    let on_board = Chip::Nrf52840.nearest_power(power);
    ensure!(
        on_board == power,
        "--power {dbm}: a board would send at {on_board} dBm; give that, or --radio nrf52840"
    );
    if power != dbm {
        console::warn(&format!(
            "the {chip} radio has no level of {dbm} dBm, and sends at {power} dBm"
        ));
    }
    Ok(power)
}

pub(super) fn execute(
    args: Args,
    catalogue: &Catalogue,
    out: &mut dyn Write,
) -> anyhow::Result<Status> {
    let mut scenario = args.target.scenario()?;
    let inputs = args.target.inputs(&scenario);
    let replaced = records_in(&args.out).with_context(|| args.out.display().to_string())?;
    let is_secured = *scenario.medium.secure.get_or_insert(true);
    ensure!(is_secured || args.key.is_none(), "--key means nothing with --secure=false");
    let key = is_secured.then(|| NetworkKey::choose(&args.out, args.key.as_deref(), &replaced));
    let key = key.transpose()?;
    let earlier = match args.key.as_deref().and_then(Path::parent).zip(key.as_ref()) {
        Some((beside, key)) if replaced.is_empty() => {
            let mut records = records_in(&Path::new(".").join(beside)).unwrap_or_default();
            records.retain(|record| record.key == Some(key.key));
            records
        }
        _ => replaced.clone(),
    };
    ensure!(
        args.key.is_none() || !earlier.is_empty() || scenario.medium.pan.is_some(),
        "there are no records of this key beside it, so give its network's PAN id with --pan"
    );
    let (pan, origin) = match (scenario.medium.pan, earlier_pan(&earlier)) {
        (Some(given), _) => (given, ""),
        (None, Ok(None)) => (draw_pan()?, " (newly drawn)"),
        (None, Ok(Some(kept))) => (kept, " (as before)"),
        (None, Err([one, other])) => bail!(
            "{} has records of the PANs {one} and {other}; choose one with --pan",
            args.out.display()
        ),
    };
    if scenario.medium.pan.replace(pan).is_none() && pan.0 == RadioSettings::DEFAULT.pan {
        console::warn(&format!(
            "this folder's PAN {pan} is also that of every board without a record; --pan gives it another"
        ));
    }
    // Boards run for good, so the trial takes as long as the network needs to settle.
    (scenario.duration, scenario.budget) = (None, None);
    let (mut simulation, mut motes) = on_boards(catalogue, scenario.clone())?;
    let (before, mut voters) = (voters_in(&earlier), voters_in(&motes));
    if scenario.voters.is_none() && !before.is_empty() && !voters.is_empty() && before != voters {
        scenario.voters = Some(Group(before.iter().copied().map(Who::Id).collect()));
        (simulation, motes) = on_boards(catalogue, scenario).with_context(|| {
            let (folder, ids) = (args.out.display(), listed(&before));
            format!("{folder} has records for the voters {ids}; choose others with --voters")
        })?;
        voters.clone_from(&before);
    }
    let period = |records: &[Settings]| records.first().map(|it| lease::period(&it.profile));
    if !before.is_empty()
        && !voters.is_empty()
        && (before != voters || period(&earlier) != period(&motes))
    {
        console::warn(
            "the voters or the period have changed; switch all boards off before any gets its new record, or two may lead",
        );
    }
    let layout = simulation.layout().clone();
    let trial = live::Trial::of(simulation)?;
    let paths: Vec<_> = motes.iter().map(|settings| record_path(&args.out, settings)).collect();
    fs::create_dir_all(&args.out).with_context(|| args.out.display().to_string())?;
    output::check(inputs, &paths)?;
    key.iter().try_for_each(NetworkKey::keep)?;
    for (mote, (settings, path)) in (0..).zip(motes.iter_mut().zip(&paths)) {
        settings.key = key.as_ref().map(|it| it.key);
        output::save_secret(path, settings.encode(), output::Earlier::IsReplaced)?;
        writeln!(out, "{}: mote {}", path.display(), layout.name(mote))?;
    }
    for settings in replaced.iter().filter(|old| layout.with_id(old.profile.id).is_none()) {
        let path = record_path(&args.out, settings);
        fs::remove_file(&path).with_context(|| path.display().to_string())?;
        writeln!(out, "{}: removed, as it was for an earlier network", path.display())?;
    }
    if let Some(RadioSettings { channel, power, .. }) = motes.first().map(|mote| mote.profile.radio)
    {
        writeln!(out, "PAN {pan}{origin}, channel {channel}, {power} dBm.")?;
    }
    match &key {
        Some(NetworkKey { path, origin, .. }) => {
            writeln!(
                out,
                "Secured with the key in {} ({origin}). Keep it and the records secret.",
                path.display()
            )?;
        }
        None => console::warn("this network is not secured, so any radio in range can command it"),
    }
    if earlier.iter().any(|old| old.key.is_some() != is_secured) {
        console::warn("boards with the earlier records cannot talk to these; flash all of them");
    }
    if !voters.is_empty() {
        let origin = if voters == before { " (as before)" } else { "" };
        writeln!(out, "Voters{origin}: {}.", listed(&voters))?;
    }
    report_room(&trial, out)?;
    writeln!(out, "Flash each record at {ADDRESS:#x}.")?;
    Ok(Status::Ok)
}

fn report_room(trial: &live::Trial, out: &mut dyn Write) -> io::Result<()> {
    for assumption in &trial.broken_assumptions {
        console::warn(&format!("assumed, but not so when this network is emulated: {assumption}"));
    }
    for (variable, &size) in &trial.build_with {
        if size as usize > LARGEST_TABLE {
            console::warn(&format!(
                "this network needs {variable}={size}, and no image can have more than {LARGEST_TABLE}"
            ));
        } else {
            writeln!(out, "The default image is too small: build it with {variable}={size}.")?;
        }
    }
    Ok(())
}

/// Their ids, ascending.
fn voters_in(records: &[Settings]) -> Vec<Id> {
    let voters = records.iter().filter(|it| it.profile.voters.place.is_some());
    let mut ids: Vec<_> = voters.map(|it| it.profile.id).collect();
    ids.sort_unstable();
    ids
}

fn listed(ids: &[Id]) -> String {
    ids.iter().map(Id::to_string).collect::<Vec<_>>().join(",")
}

/// The PAN of a folder's records, or two of them if they differ.
fn earlier_pan(records: &[Settings]) -> Result<Option<Pan>, [Pan; 2]> {
    let mut pans = records.iter().map(|settings| Pan(settings.profile.radio.pan));
    let Some(first) = pans.next() else { return Ok(None) };
    pans.find(|&pan| pan != first).map_or(Ok(Some(first)), |other| Err([first, other]))
}

/// Not from the seed, which a neighbour's network is likely to share.
fn draw_pan() -> anyhow::Result<Pan> {
    loop {
        let drawn = getrandom::u32()
            .map_err(|error| anyhow!("cannot draw a PAN id: {error}; give --pan"))?;
        if ![RadioSettings::DEFAULT.pan, BROADCAST_PAN].contains(&(drawn as u16)) {
            return Ok(Pan(drawn as u16));
        }
    }
}

fn record_path(folder: &Path, settings: &Settings) -> PathBuf {
    folder.join(format!("{}.bin", settings.profile.id))
}

/// The records that this command has written, known by their contents and their names, by id.
fn records_in(folder: &Path) -> io::Result<Vec<Settings>> {
    let mut records = Vec::new();
    if !folder.is_dir() {
        return Ok(records);
    }
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let is_small = path.metadata().is_ok_and(|file| file.is_file() && file.len() <= 4096);
        if is_small
            && let Ok(bytes) = fs::read(&path)
            && let Ok(Some(settings)) = Settings::decode(&bytes)
            && path == record_path(folder, &settings)
        {
            records.push(settings);
        }
    }
    records.sort_unstable_by_key(|settings| settings.profile.id);
    Ok(records)
}
