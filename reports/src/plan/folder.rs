//! The files of a plan.

use std::fs;
use std::path::{Path, PathBuf};

use motenet_emulator::{Scenario, output};

use super::decision::Decision;
use super::space::Space;
use super::wording::Answer;
use super::{Plan, page};
use crate::error::bail;
use crate::{Error, Result};

/// The first line of each scenario that a plan writes. A file without it is the user's, and is never replaced.
const HEADER: &str = "# Written by `motenet plan`, which may replace it.\n";

pub(super) struct Folder {
    /// The scenario that meets the requirements.
    pub(super) plan: PathBuf,
    /// The one that comes nearest, if none does.
    pub(super) nearest: PathBuf,
    /// The run with the slowest recovery.
    pub(super) slowest: PathBuf,
    page: PathBuf,
    chart: PathBuf,
    /// Where `provision` is told to write.
    pub(super) boards: PathBuf,
}

impl Folder {
    /// Refuses, before the search, a folder in which something of the user's would be lost.
    pub(super) fn prepare(path: &Path, given: &Scenario) -> Result<Self> {
        fs::create_dir_all(path).map_err(|error| Error::in_file(path, &error))?;
        let [plan, nearest, slowest, page, chart, boards] =
            ["plan.toml", "nearest.toml", "slowest.toml", "plan.html", "plan.pdf", "boards"]
                .map(|name| path.join(name));
        output::check(given.files(), [&plan, &nearest, &slowest, &page, &chart])?;
        for file in [&plan, &nearest, &slowest] {
            if fs::read(file).is_ok_and(|text| !text.starts_with(HEADER.trim_end().as_bytes())) {
                bail!(
                    "{} was not written by a plan; move it, or give another --out",
                    file.display()
                );
            }
        }
        Ok(Self { plan, nearest, slowest, page, chart, boards })
    }

    /// An earlier `plan.toml` outlives a search that fails, since boards may have been made from it.
    pub(super) fn save(&self, space: &Space, decision: &Decision, program: &str) -> Result<Plan> {
        let answer = Answer::new(space, decision, self, program)?;
        let meets = decision.choice.shortfall.is_none();
        let nearest = Some(&answer.scenario).filter(|_| !meets);
        for (file, scenario) in [(&self.nearest, nearest), (&self.slowest, answer.slowest())] {
            match scenario {
                Some(scenario) => save(file, scenario)?,
                None if file.exists() => {
                    fs::remove_file(file).map_err(|error| Error::in_file(file, &error))?
                }
                None => {}
            }
        }
        if meets {
            save(&self.plan, &answer.scenario)?;
        }
        let chart = page::chart(&answer)?;
        chart.iter().try_for_each(|chart| chart.picture().save(&self.chart))?;
        output::save(&self.page, page::html(&answer, chart.as_ref()))?;
        let notes = space.topology.notes().to_vec();
        Ok(Plan { meets, notes, text: answer.text(), json: answer.json(), page: self.page.clone() })
    }
}

fn save(file: &Path, scenario: &Scenario) -> Result<()> {
    Ok(output::save(file, format!("{HEADER}{}", scenario.to_toml()))?)
}
