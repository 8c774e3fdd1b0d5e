//! `motenet new`: a crate for the user's own app.

use std::io::Write;

use super::Status;

/// Write a crate for your own app
#[derive(clap::Args)]
pub struct Args {}

pub fn execute(_: Args, _: &mut dyn Write) -> anyhow::Result<Status> {
    anyhow::bail!("not built yet")
}
