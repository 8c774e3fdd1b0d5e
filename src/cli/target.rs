//! `APP TOPOLOGY` or `SCENARIO.toml`, with the flags that fill a scenario.

use std::path::{Path, PathBuf};

use anyhow::bail;
use motenet_emulator::Scenario;

use super::settings::Settings;

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(super) struct Target {
    /// An app or algorithm (`motenet list` shows them), or a scenario file
    #[arg(value_name = "APP|SCENARIO.toml")]
    first: String,
    /// A topology file, or a generator such as ring:64, grid:8x8 or random:200
    #[arg(value_name = "TOPOLOGY")]
    second: Option<String>,
    #[command(flatten)]
    flags: Settings<false>,
}

impl Target {
    /// The file given in place of an app.
    pub(super) fn file(&self) -> Option<&Path> {
        Some(Path::new(&self.first)).filter(|path| path.extension().is_some())
    }

    /// Every file that the command reads, which no output may replace.
    pub(super) fn inputs(&self, scenario: &Scenario) -> Vec<PathBuf> {
        scenario.files().into_iter().chain(self.file().map(Into::into)).collect()
    }

    /// Whether anything but the first word was given.
    pub(super) fn has_settings(&self) -> bool {
        self.second.is_some() || !self.flags.0.is_empty()
    }

    /// Whether a setting was typed, and not only read from a file.
    pub(super) fn has_flag(&self, key: &str) -> bool {
        self.flags.0.iter().any(|flag| flag.0 == key)
    }

    /// Flags and a topology on the command line take the place of a file's own.
    pub(super) fn scenario(&self) -> anyhow::Result<Scenario> {
        let mut scenario = match self.file() {
            Some(path) if path.extension().is_some_and(|end| end.eq_ignore_ascii_case("toml")) => {
                Scenario::load(path)?
            }
            _ if self.first.contains([':', '.']) => {
                bail!("the app comes before the topology, as in `lcr {}`", self.first)
            }
            _ => Scenario { app: Some(self.first.clone()), ..Scenario::default() },
        };
        self.flags.fill(&mut scenario)?;
        scenario.topology = self.second.clone().or(scenario.topology);
        Ok(scenario)
    }
}
