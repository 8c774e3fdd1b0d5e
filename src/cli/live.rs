//! `run --live`: paced to the wall clock, with motes and gateways outside.

use std::sync::Arc;

use motenet_emulator::trace::Record;
use motenet_emulator::{Catalogue, Outcome, Scenario, Simulation};
use motenet_topologies::Topology;

#[derive(clap::Args)]
#[group(id = "live_flags")]
pub struct Args {}

impl Args {
    pub fn is_asked_for(&self) -> bool {
        false
    }

    pub fn set_up(
        &self,
        catalogue: &Catalogue,
        scenario: &Scenario,
        topology: Arc<Topology>,
    ) -> anyhow::Result<Simulation> {
        Ok(Simulation::new(catalogue, scenario, topology)?)
    }

    pub fn run(
        &self,
        simulation: Simulation,
        _scenario: &Scenario,
        watch: &mut dyn FnMut(Record) -> anyhow::Result<()>,
    ) -> anyhow::Result<Outcome> {
        simulation.run_traced(watch)
    }
}
