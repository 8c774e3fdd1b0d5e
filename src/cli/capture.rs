//! `run --pcap`: every frame, for Wireshark.

use motenet_emulator::Simulation;

#[derive(clap::Args)]
#[group(id = "capture")]
pub struct Args {}

impl Args {
    pub fn begin(&self, _simulation: &mut Simulation) -> anyhow::Result<()> {
        Ok(())
    }
}
