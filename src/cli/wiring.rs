//! `run --wiring`: an app's components and wires.

use std::path::PathBuf;

use anyhow::bail;
use motenet_emulator::output;
use motenet_emulator::{Executable, Scenario};
use motenet_reports::wiring::Wiring;

#[derive(clap::Args)]
#[group(id = "wiring_flags")]
pub(super) struct Args {
    /// Draw the app's components and wires, as .svg, .png or .dot; this needs no topology
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub wiring: Option<PathBuf>,
}

impl Args {
    /// Says whether a drawing was asked for.
    pub(super) fn draw(&self, app: &Executable, scenario: &Scenario) -> anyhow::Result<bool> {
        let Some(path) = &self.wiring else { return Ok(false) };
        let wiring = Wiring::of(app.description(scenario)?);
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("svg" | "png") => wiring.picture().save(path)?,
            Some("dot" | "gv") => output::save(path, wiring.dot())?,
            _ => bail!("--wiring {}: end the name in .svg, .png or .dot", path.display()),
        }
        Ok(true)
    }
}
