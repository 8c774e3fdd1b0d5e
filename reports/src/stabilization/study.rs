//! Many runs from random starts, as tables and as charts of stabilization time against n.

use std::fmt;
use std::path::Path;

use motenet_emulator::stabilize::{self, Model, Options, Parameters, RuleSet, Verdict};
use motenet_topologies::Topology;
use serde::Serialize;

use crate::canvas::{Picture, PictureError};
use crate::chart::{Axis, Bar, BarChart, LineChart, Sample, Series};
use crate::text::number;

/// Every algorithm on every network, `runs` times each.
pub struct Study<'a> {
    pub algorithms: Vec<&'a RuleSet>,
    pub subjects: Vec<Subject>,
    pub parameters: Parameters,
    /// The runs have seeds from `options.seed` up.
    pub options: Options,
    pub runs: u64,
    pub threads: usize,
}

/// One network of a study.
pub struct Subject {
    /// What `motenet stabilize` would call it, such as `ring:8`.
    pub name: String,
    /// Subjects of one family are joined by a line.
    pub family: String,
    pub topology: Topology,
    pub ids: Vec<u32>,
}

#[derive(Debug, thiserror::Error)]
pub enum StudyError {
    #[error(transparent)]
    Rules(#[from] stabilize::Error),
    #[error(transparent)]
    Picture(#[from] PictureError),
    #[error("cannot write the tables: {0}")]
    Table(#[from] csv::Error),
    #[error("cannot write the results: {0}")]
    Io(#[from] std::io::Error),
}

/// The results of a [`Study`]. It prints as a table.
pub struct Findings {
    pub summaries: Vec<Summary>,
    /// Why an algorithm was left out on some network.
    pub skipped: Vec<String>,
    runs: Vec<Vec<Run>>,
    note: String,
}

/// One algorithm on one network. Means are over the runs that stabilized.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    pub algorithm: &'static str,
    pub topology: String,
    #[serde(skip)]
    family: String,
    pub n: usize,
    pub runs: usize,
    pub violated: usize,
    pub undecided: usize,
    pub mean_steps: Option<f64>,
    /// Half the width of the mean's 95% interval.
    pub steps_margin: Option<f64>,
    pub most_steps: Option<u64>,
    pub mean_rounds: Option<f64>,
    pub rounds_margin: Option<f64>,
}

#[derive(Clone, Copy, Serialize)]
struct Run {
    seed: u64,
    verdict: Verdict,
    steps: Option<u64>,
    rounds: Option<u64>,
}

impl Study<'_> {
    /// Leaves out an algorithm where a network does not suit it, and fails if that leaves nothing.
    pub fn run(&self) -> Result<Findings, StudyError> {
        let Options { daemon, choice, .. } = self.options;
        let note = format!(
            "Mean and 95% interval of {} random starts; {daemon} daemon, {choice} choice",
            number(self.runs as f64)
        );
        let mut findings = Findings { summaries: vec![], skipped: vec![], runs: vec![], note };
        let mut refusal = None;
        for rules in &self.algorithms {
            for subject in &self.subjects {
                match rules.on(&subject.topology, subject.ids.clone(), self.parameters) {
                    Ok(model) => {
                        let runs = self.repeat(&model)?;
                        findings.summaries.push(Summary::of(rules.name, subject, &runs));
                        findings.runs.push(runs);
                    }
                    Err(error) => {
                        findings.skipped.push(format!("{}: {error}", subject.name));
                        refusal.get_or_insert(error);
                    }
                }
            }
        }
        match refusal {
            Some(error) if findings.summaries.is_empty() => Err(error.into()),
            _ => Ok(findings),
        }
    }

    fn repeat(&self, model: &Model) -> Result<Vec<Run>, stabilize::Error> {
        let run = |index| {
            let seed = self.options.seed.wrapping_add(index);
            let outcome = model.run(&Options { seed, ..self.options.clone() }, &mut |_| {})?;
            Ok(Run { seed, verdict: outcome.verdict, steps: outcome.steps, rounds: outcome.rounds })
        };
        let share = self.runs.div_ceil(self.threads.max(1) as u64).max(1);
        std::thread::scope(|scope| {
            let spawn = |first: u64| {
                scope.spawn(move || {
                    (first..self.runs.min(first + share)).map(run).collect::<Vec<_>>()
                })
            };
            let workers: Vec<_> = (0..self.runs).step_by(share as usize).map(spawn).collect();
            let join = |worker: std::thread::ScopedJoinHandle<_>| {
                worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            };
            workers.into_iter().flat_map(join).collect()
        })
    }
}

impl Summary {
    fn of(algorithm: &'static str, subject: &Subject, runs: &[Run]) -> Self {
        let count = |verdict| runs.iter().filter(|run| run.verdict == verdict).count();
        let steps = runs.iter().filter_map(|run| run.steps);
        let (mean_steps, steps_margin) = mean(steps.clone()).unzip();
        let (mean_rounds, rounds_margin) = mean(runs.iter().filter_map(|run| run.rounds)).unzip();
        Self {
            algorithm,
            topology: subject.name.clone(),
            family: subject.family.clone(),
            n: subject.topology.len(),
            runs: runs.len(),
            violated: count(Verdict::Violated),
            undecided: count(Verdict::Undecided),
            mean_steps,
            steps_margin,
            most_steps: steps.max(),
            mean_rounds,
            rounds_margin,
        }
    }
}

fn mean(values: impl Iterator<Item = u64>) -> Option<(f64, f64)> {
    let values: Vec<_> = values.map(|value| value as f64).collect();
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let variance = values.iter().map(|v| (v - mean).powi(2)).sum::<f64>() / (count - 1.0).max(1.0);
    (!values.is_empty()).then(|| (mean, 1.96 * (variance / count).sqrt()))
}

impl Findings {
    /// Whether any run violated a property.
    pub fn violated(&self) -> bool {
        self.summaries.iter().any(|summary| summary.violated > 0)
    }

    /// Writes `runs.csv`, `summary.csv`, and `steps` and `rounds` as SVG and PNG.
    pub fn write(&self, folder: &Path) -> Result<(), StudyError> {
        std::fs::create_dir_all(folder)?;
        let mut summary_table = csv::Writer::from_path(folder.join("summary.csv"))?;
        let mut run_table =
            csv::WriterBuilder::new().has_headers(false).from_path(folder.join("runs.csv"))?;
        run_table.write_record([
            "algorithm",
            "topology",
            "n",
            "seed",
            "verdict",
            "steps",
            "rounds",
        ])?;
        for (summary, runs) in self.summaries.iter().zip(&self.runs) {
            let topology = as_text(&summary.topology);
            for run in runs {
                run_table.serialize((summary.algorithm, &topology, summary.n, run))?;
            }
            summary_table.serialize(Summary { topology, ..summary.clone() })?;
        }
        run_table.flush()?;
        summary_table.flush()?;
        let steps = self.chart("steps", |summary| summary.mean_steps.zip(summary.steps_margin))?;
        let rounds =
            self.chart("rounds", |summary| summary.mean_rounds.zip(summary.rounds_margin))?;
        for (name, picture) in [("steps", steps), ("rounds", rounds)] {
            picture.save(&folder.join(name).with_extension("svg"))?;
            picture.save(&folder.join(name).with_extension("png"))?;
        }
        Ok(())
    }

    fn chart(
        &self,
        unit: &str,
        measure: impl Fn(&Summary) -> Option<(f64, f64)>,
    ) -> Result<Picture, PictureError> {
        let title = format!("Time to stabilize, in {unit}");
        let one_family = self.summaries.windows(2).all(|pair| pair[0].family == pair[1].family);
        let (mut series, mut sizes) = (Vec::<Series>::new(), Vec::new());
        for summary in &self.summaries {
            let Some((mean, margin)) = measure(summary) else { continue };
            let name = match one_family {
                true => summary.algorithm.into(),
                false => format!("{} on {}", summary.algorithm, summary.family),
            };
            let sample = Sample::new(summary.n as f64, mean)
                .spread((mean - margin).max(mean / 10.0), mean + margin);
            sizes.push(sample.x);
            match series.iter_mut().find(|series| series.name == name) {
                Some(series) => series.samples.push(sample),
                None => series.push(Series::new(name, [sample])),
            }
        }
        if series.iter().all(|series| series.samples.len() == 1) {
            let mut chart = BarChart::new(title, Axis::linear(unit));
            let bar = |Series { name, samples, .. }| Bar {
                spread: samples[0].spread,
                ..Bar::new(name, samples[0].y)
            };
            (chart.note, chart.bars) = (self.note.clone(), series.into_iter().map(bar).collect());
            return chart.draw();
        }
        sizes.sort_by(f64::total_cmp);
        sizes.dedup();
        let positive =
            series.iter().flat_map(|series| &series.samples).all(|sample| sample.y > 0.0);
        let y = if positive { Axis::log(unit) } else { Axis::linear(unit) };
        let mut chart = LineChart::new(title, Axis::log("motes").ticks(sizes), y);
        (chart.note, chart.series) = (self.note.clone(), series);
        chart.draw()
    }
}

/// Keeps a spreadsheet from taking a file's name for a formula.
fn as_text(name: &str) -> String {
    if name.starts_with(['=', '+', '-', '@', '\t', '\r']) {
        format!("'{name}")
    } else {
        name.into()
    }
}

impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let widest =
            |width: fn(&Summary) -> usize| self.summaries.iter().map(width).fold(9, usize::max);
        let (a, t) = (widest(|s| s.algorithm.len()), widest(|s| s.topology.chars().count()));
        let mut line = |[algorithm, topology, steps, most, rounds, failed]: [&str; 6]| {
            writeln!(
                f,
                "{algorithm:a$}  {topology:t$}  {steps:>11}  {most:>11}  {rounds:>11}  {failed:>6}"
            )
        };
        line(["algorithm", "topology", "mean steps", "most steps", "mean rounds", "failed"])?;
        let show = |value: Option<f64>| value.map_or("-".into(), number);
        self.summaries.iter().try_for_each(|s| {
            let (most, failed) = (s.most_steps.map(|most| most as f64), s.violated + s.undecided);
            let (steps, rounds) = (show(s.mean_steps), show(s.mean_rounds));
            line([s.algorithm, &s.topology, &steps, &show(most), &rounds, &failed.to_string()])
        })
    }
}
