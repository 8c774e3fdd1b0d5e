//! The files that `check` and `hunt` save, and `run` of one that lists its steps.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use motenet_emulator::check::apps::{self, Replayed};
use motenet_emulator::scenario::read_text;
use motenet_emulator::search::{Counterexample, Report};
use motenet_emulator::trace::{Record, What};
use motenet_emulator::{Catalogue, Verdict, output};
use motenet_reports::stabilization::counterexample_page;
use serde_json::{Value, json};

use super::console::{print_verdict, verdict_line};
use super::{Status, pictures};

/// Writes to `path`, or else to a name that begins with `stem` and under which nothing else is kept.
pub(super) fn save(text: &str, path: Option<&Path>, stem: &str) -> anyhow::Result<PathBuf> {
    let name = |number| match number {
        1 => PathBuf::from(format!("{stem}.toml")),
        _ => PathBuf::from(format!("{stem}-{number}.toml")),
    };
    let is_free = |path: &PathBuf| {
        !path.exists() || std::fs::read(path).is_ok_and(|old| old == text.as_bytes())
    };
    let path = path.map(Into::into).or_else(|| (1..u32::MAX).map(name).find(is_free));
    let path = path.with_context(|| format!("every name that begins with {stem} is taken"))?;
    output::save(&path, text)?;
    Ok(path)
}

/// A search's report, with the file in which its failure is saved.
pub(super) fn as_json(
    report: &Report<impl serde::Serialize>,
    file: Option<&Path>,
) -> anyhow::Result<Value> {
    let mut object = serde_json::to_value(report)?;
    if let Some(failure) = &report.failure {
        object["violation"] = json!(failure.violation);
        object["failure"] = json!({
            "property": failure.violation.property,
            "broken_assumptions": failure.broken_assumptions,
            "motes": failure.motes,
            "faults": failure.scenario.fault_count(),
            "file": file.map(Path::to_string_lossy),
            "scenario": failure.scenario.to_toml(),
            "steps": failure.schedule.as_ref().map(|schedule| &schedule.steps),
        });
    }
    Ok(object)
}

/// Each step, with what the mote does in it.
fn rows(replayed: &Replayed) -> Vec<(&str, String)> {
    let effect = |record: &Record| match &record.what {
        What::Sent { to: Some(to), message, .. } => {
            Some(format!("sends {message} to {}", replayed.layout.id(*to)))
        }
        What::Believes(Some(belief)) if belief.is_leader => Some("leads".into()),
        What::Believes(Some(belief)) => Some(format!("takes {} for the leader", belief.leader)),
        What::Believes(None) => Some("knows no leader".into()),
        _ => None,
    };
    let mut effects = vec![Vec::new(); replayed.steps.len() + 1];
    for record in &replayed.records {
        effects[record.time as usize].extend(effect(record));
    }
    let effects = effects[1..].iter().map(|effects| effects.join(", "));
    replayed.steps.iter().map(String::as_str).zip(effects).collect()
}

/// Prints up to `most` steps. Of more, it prints the last.
pub(super) fn print_steps(replayed: &Replayed, most: usize, out: &mut dyn Write) -> io::Result<()> {
    let rows = rows(replayed);
    let skipped = rows.len().saturating_sub(most);
    if skipped > 0 {
        writeln!(out, "...")?;
    }
    // One long message must not push every row's effects off the screen.
    let widths = rows[skipped..].iter().map(|(step, _)| step.chars().count());
    let width = widths.filter(|&width| width <= 44).max().unwrap_or(0);
    for ((step, effects), number) in rows.iter().zip(1..).skip(skipped) {
        writeln!(out, "{}", format!("{number:>3}  {step:width$}  {effects}").trim_end())?;
    }
    writeln!(out)
}

/// Whether a file lists the steps that the checker chose.
pub(super) fn is_one(path: &Path) -> bool {
    read_text(path).is_ok_and(|text| Counterexample::has_steps(&text))
}

/// Takes a counterexample's steps again, on today's code.
pub(super) fn replay(
    path: &Path,
    json: bool,
    pictures: &pictures::Args,
    catalogue: &Catalogue,
    out: &mut dyn Write,
) -> anyhow::Result<Status> {
    let html = pictures.html();
    html.map(pictures::validate_page_name).transpose()?;
    let name = || path.display().to_string();
    let Counterexample { scenario, schedule } = Counterexample::load(path)?;
    let (app, schedule) =
        scenario.app.as_ref().zip(schedule).context("it names no app").with_context(name)?;
    let replayed = catalogue
        .get(app)
        .and_then(|app| apps::replay(app, &scenario, &schedule))
        .with_context(name)?;
    let title = format!("{app} with ids {}", replayed.layout.order());
    let detail = match (&replayed.violation, replayed.verdict) {
        (None, Verdict::Undecided) => Some("the steps end before the run does".into()),
        (violation, _) => violation.as_ref().map(|violation| violation.text.clone()),
    };
    if json {
        let mut object = serde_json::to_value(&replayed)?;
        let row = |(step, effects)| json!({ "step": step, "effects": effects });
        object["trace"] = rows(&replayed).into_iter().map(row).collect();
        writeln!(out, "{object}")?;
    } else {
        writeln!(out, "{title}")?;
        print_steps(&replayed, usize::MAX, out)?;
        print_verdict(replayed.verdict, detail.as_ref(), &replayed.broken_assumptions, out)?;
    }
    if let Some(html) = html {
        let mut page = counterexample_page(&title, &replayed)?;
        page.conclude(
            replayed.verdict == Verdict::Ok,
            verdict_line(replayed.verdict, detail.as_ref()),
        );
        page.save(html)?;
    }
    Ok(replayed.verdict.into())
}
