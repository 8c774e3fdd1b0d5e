//! `motenet hunt`: random faults until one breaks the app.

use std::io::Write;

use motenet_emulator::Catalogue;

use super::Status;

/// Search random faults for a failure, and shrink it
#[derive(clap::Args)]
pub struct Args {}

pub fn execute(_: Args, _: &Catalogue, _: &mut dyn Write) -> anyhow::Result<Status> {
    anyhow::bail!("not built yet")
}
