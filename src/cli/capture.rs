//! `run --pcap`: every frame, for Wireshark.

use std::path::PathBuf;

use motenet_emulator::Simulation;

#[derive(clap::Args)]
#[group(id = "capture")]
pub struct Args {
    /// Write every frame to this file, for Wireshark
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pcap: Option<PathBuf>,
}

impl Args {
    pub fn begin(&self, simulation: &mut Simulation) -> anyhow::Result<()> {
        Ok(self.pcap.iter().try_for_each(|path| simulation.capture(path))?)
    }
}
