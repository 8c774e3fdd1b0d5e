//! Many runs from random starts, as tables and as charts of stabilization time against n.

use std::fmt;

use motenet_emulator::stabilize::{self, Model, Options, Parameters, RuleSet, Verdict};
use motenet_topologies::Topology;
use serde::Serialize;

use crate::canvas::{Picture, PictureError};
use crate::chart::{Axis, Bar, BarChart, LineChart, Sample, Series};
use crate::pool::in_order;
use crate::statistics::Distribution;
use crate::table::{Table, spreadsheet_text};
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
        let mut runs = Vec::new();
        in_order(self.threads.max(1), 0..self.runs, run, |run: Result<_, _>| {
            run.map(|run| runs.push(run))
        })?;
        Ok(runs)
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
    let mut distribution = Distribution::default();
    values.for_each(|value| distribution.add(value as f64));
    distribution.statistics().map(|all| (all.mean, all.margin.unwrap_or(0.0)))
}

impl Findings {
    /// Whether any run violated a property.
    pub fn violated(&self) -> bool {
        self.summaries.iter().any(|summary| summary.violated > 0)
    }

    /// The names and contents of `runs.csv`, `summary.csv`, and `steps` and `rounds` as SVG and PNG.
    pub fn files(&self) -> Result<Vec<(String, Vec<u8>)>, StudyError> {
        let mut summaries = csv::Writer::from_writer(Vec::new());
        let mut runs = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
        runs.write_record(["algorithm", "topology", "n", "seed", "verdict", "steps", "rounds"])?;
        for (summary, its_runs) in self.summaries.iter().zip(&self.runs) {
            let topology = spreadsheet_text(&summary.topology).into_owned();
            for run in its_runs {
                runs.serialize((summary.algorithm, &topology, summary.n, run))?;
            }
            summaries.serialize(Summary { topology, ..summary.clone() })?;
        }
        let mut files = Vec::new();
        for (name, table) in [("runs.csv", runs), ("summary.csv", summaries)] {
            files.push((name.into(), table.into_inner().expect("a vector takes any bytes")));
        }
        let steps = self.chart("steps", |summary| summary.mean_steps.zip(summary.steps_margin))?;
        let rounds =
            self.chart("rounds", |summary| summary.mean_rounds.zip(summary.rounds_margin))?;
        for (name, picture) in [("steps", steps), ("rounds", rounds)] {
            files.push((format!("{name}.svg"), picture.svg().into_bytes()));
            files.push((format!("{name}.png"), picture.png()?));
        }
        Ok(files)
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

impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut table = Table::new([
            "algorithm",
            "topology",
            "mean steps",
            "most steps",
            "mean rounds",
            "failed",
        ]);
        table.rows.extend(self.summaries.iter().map(|summary| {
            vec![
                summary.algorithm.into(),
                summary.topology.as_str().into(),
                summary.mean_steps.into(),
                summary.most_steps.map(|most| most as f64).into(),
                summary.mean_rounds.into(),
                ((summary.violated + summary.undecided) as f64).into(),
            ]
        }));
        f.write_str(&table.plain())
    }
}
