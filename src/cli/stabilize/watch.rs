//! The trace, the picture and the page of a run.

use std::io::Write;
use std::path::PathBuf;

use motenet_emulator::stabilize::{Recording, RuleSet, TraceTable};
use motenet_emulator::trace::{Record, What};
use motenet_emulator::{Scenario, Verdict};
use motenet_reports::canvas::Format;
use motenet_reports::replay::Clock;
use motenet_reports::stabilization::{MOST_ROWS, Playback, space_time};
use motenet_reports::text::number;

use super::{describe, outcome};
use crate::cli::Status;
use crate::cli::console::{load, progress_line, verdict_line};
use crate::cli::pictures::validate_page_name;

#[derive(clap::Args)]
#[group(id = "output")]
pub(crate) struct Outputs {
    /// Print a row for each step; L marks a legitimate row and S a silent one
    #[arg(long, help_heading = "Output")]
    pub trace: bool,
    /// Draw the run, motes across and steps down, as an .svg, .pdf or .png
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub draw: Option<PathBuf>,
    /// Write a page that plays the run back
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub html: Option<PathBuf>,
    /// Print one JSON object; with --trace it holds the rows
    #[arg(long, help_heading = "Output")]
    pub json: bool,
}

impl Outputs {
    /// Runs a rule set, and writes what was asked for.
    pub(crate) fn watch(
        &self,
        rules: &RuleSet,
        scenario: &Scenario,
        out: &mut dyn Write,
    ) -> anyhow::Result<Status> {
        self.draw.as_deref().map(Format::of).transpose()?;
        self.html.as_deref().map(validate_page_name).transpose()?;
        let mut prepared = rules.prepare(scenario, load(scenario)?)?;
        self.html.iter().for_each(|_| prepared.keep_trace());
        let (model, layout) = (&*prepared.model.clone(), prepared.layout.clone());
        let (topology, is_timed) = (layout.topology(), prepared.period.is_some());
        let (how, clock) = match is_timed {
            true => ("over messages".into(), Clock::Microseconds),
            false => (format!("{} daemon", scenario.daemon()), Clock::Steps),
        };
        let title = format!("{}, {how}", describe(model));
        let playback = self.html.as_ref().map(|_| Playback::new(&title, topology, model, clock));
        let mut playback = playback.transpose()?;
        let motes = model.network().motes().len();
        let mut table = (self.trace && !self.json).then(|| TraceTable::new(out, motes, is_timed));
        let mut recording = self.draw.as_ref().map(|_| Recording::new(motes, MOST_ROWS));
        let (mut rows, mut written) = (Vec::new(), Ok(()));
        let progress = progress_line();
        let outcome = prepared.run(scenario, &mut |moment| {
            recording.iter_mut().for_each(|recording| recording.observe(moment));
            playback.iter_mut().for_each(|playback| playback.observe(moment));
            if let Some(table) = table.as_mut().filter(|_| written.is_ok()) {
                written = table.push(moment.row()).inspect_err(|_| moment.stop());
            } else if self.trace && self.json {
                rows.push(moment.row());
            } else if moment.step % (1 << 16) == (1 << 16) - 1 {
                let (step, left) = (number(moment.step as f64), number(moment.disorder() as f64));
                progress.set_message(format!("step {step}: {left} tokens and flaws"));
            }
        });
        progress.finish_and_clear();
        // The rows before a script's mistake help to find it.
        written.and(table.map_or(Ok(()), |mut table| table.flush()))?;
        let outcome = outcome?;

        if self.json {
            let mut object = serde_json::to_value(&outcome)?;
            if self.trace {
                object["trace"] = serde_json::to_value(rows)?;
            }
            writeln!(out, "{object}")?;
        } else {
            writeln!(out, "{}{title}", if self.trace { "\n" } else { "" })?;
            outcome::print(&outcome, out)?;
        }
        if let Some((path, recording)) = self.draw.as_ref().zip(recording) {
            space_time(&title, &recording).save(path)?;
        }
        let (verdict, violation) =
            (outcome.verdict, outcome.violation.as_ref().map(|violation| &violation.text));
        if let Some((path, Playback { mut replay, .. })) = self.html.as_ref().zip(playback) {
            if let Some(time) = outcome.stabilization.as_ref().and_then(|run| run.loop_from) {
                replay.push(&Record { time, mote: None, what: What::LoopBegins });
            }
            replay.conclude(verdict == Verdict::Ok, verdict_line(verdict, violation));
            replay.save(path)?;
        }
        Ok(verdict.into())
    }
}
