//! `run --wiring`: an app's components and wires.

use motenet_emulator::{App, Scenario};

#[derive(clap::Args)]
#[group(id = "wiring_flags")]
pub struct Args {}

impl Args {
    /// Says whether a drawing was asked for.
    pub fn draw(&self, _app: &App, _scenario: &Scenario) -> anyhow::Result<bool> {
        Ok(false)
    }
}
