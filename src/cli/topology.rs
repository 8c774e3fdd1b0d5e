//! `motenet topology`.

use std::io::Write;

use super::Status;

#[derive(clap::Args)]
pub struct Args {}

pub fn execute(_: Args, _: &mut dyn Write) -> anyhow::Result<Status> {
    anyhow::bail!("not built yet")
}
