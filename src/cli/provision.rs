//! `motenet provision`: what boards are told.

use std::io::Write;

use super::Status;

/// Write what each board is told at boot
#[derive(clap::Args)]
pub struct Args {}

pub fn execute(_: Args, _: &mut dyn Write) -> anyhow::Result<Status> {
    anyhow::bail!("not built yet")
}
