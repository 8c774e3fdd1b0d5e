//! The pictures and pages that `run` makes.

use std::sync::Arc;

use motenet_emulator::trace::Record;
use motenet_emulator::{Layout, Outcome, Scenario};

#[derive(clap::Args)]
#[group(id = "pictures")]
pub struct Args {}

impl Args {
    /// Called before the run, so that a bad file name is refused at once.
    pub fn artist(&self, _scenario: &Scenario, _layout: &Arc<Layout>) -> anyhow::Result<Artist> {
        Ok(Artist {})
    }
}

pub struct Artist {}

impl Artist {
    pub fn needs_trace(&self) -> bool {
        false
    }

    pub fn watch(&mut self, _record: &Record) {}

    pub fn finish(self, _outcome: &Outcome) -> anyhow::Result<()> {
        Ok(())
    }
}
