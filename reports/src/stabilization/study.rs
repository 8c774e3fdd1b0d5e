//! Many runs from random starts, as tables and as charts of stabilization time against n.

use std::fmt;
use std::sync::Arc;

use motenet_emulator::Scenario;
use motenet_emulator::scenario::Ids;
use motenet_emulator::stabilize::{
    self, Options, Outcome, Parameters, RuleSet, TimedOutcome, Verdict,
};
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
    /// If it has a medium, a delay or a duration, or an algorithm is local, the runs are over messages.
    pub scenario: Scenario,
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
    is_timed: bool,
}

/// A mean and its margin.
type Measure = fn(&Summary) -> Option<(f64, f64)>;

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
    pub mean_seconds: Option<f64>,
    pub seconds_margin: Option<f64>,
    /// By one mote.
    pub messages_per_period: Option<f64>,
}

#[derive(Clone, Copy, Serialize)]
struct Run {
    seed: u64,
    verdict: Verdict,
    steps: Option<u64>,
    rounds: Option<u64>,
    seconds: Option<f64>,
    messages_per_period: Option<f64>,
}

impl Study<'_> {
    /// Leaves out an algorithm where a network does not suit it, and fails if that leaves nothing.
    pub fn run(&self) -> Result<Findings, StudyError> {
        let Options { daemon, choice, .. } = self.options;
        let is_timed = self.is_timed();
        let how = if is_timed {
            "over messages".into()
        } else {
            format!("{daemon} daemon, {choice} choice")
        };
        let note =
            format!("Mean and 95% interval of {} random starts; {how}", number(self.runs as f64));
        let mut findings =
            Findings { summaries: vec![], skipped: vec![], runs: vec![], note, is_timed };
        let mut refusal = None;
        for rules in &self.algorithms {
            for subject in &self.subjects {
                match if is_timed {
                    self.over_messages(rules, subject)
                } else {
                    self.under_a_daemon(rules, subject)
                } {
                    Ok(runs) => {
                        findings.summaries.push(Summary::of(rules.name, subject, &runs));
                        findings.runs.push(runs);
                    }
                    Err(error @ stabilize::Error::Unsuitable { .. }) => {
                        findings.skipped.push(format!("{}: {error}", subject.name));
                        refusal.get_or_insert(error);
                    }
                    Err(error) => return Err(error.into()),
                }
            }
        }
        match refusal {
            Some(error) if findings.summaries.is_empty() => Err(error.into()),
            _ => Ok(findings),
        }
    }

    /// Whether the runs are over messages.
    pub fn is_timed(&self) -> bool {
        let Scenario { medium, delay, reorder, duration, .. } = &self.scenario;
        let has_clock = delay.is_some() || reorder.is_some() || duration.is_some();
        has_clock
            || *medium != Default::default()
            || self.algorithms.iter().any(|rules| rules.is_local)
    }

    fn under_a_daemon(
        &self,
        rules: &RuleSet,
        subject: &Subject,
    ) -> Result<Vec<Run>, stabilize::Error> {
        let model = rules.on(&subject.topology, subject.ids.clone(), self.parameters)?;
        self.repeat(|options| {
            let Outcome { verdict, steps, rounds, .. } = model.run(options, &mut |_| {})?;
            Ok(Run {
                seed: options.seed,
                verdict,
                steps,
                rounds,
                seconds: None,
                messages_per_period: None,
            })
        })
    }

    fn over_messages(
        &self,
        rules: &RuleSet,
        subject: &Subject,
    ) -> Result<Vec<Run>, stabilize::Error> {
        let (topology, ids) =
            (Arc::new(subject.topology.clone()), Some(Ids::List(subject.ids.clone())));
        self.repeat(|options @ &Options { seed, .. }| {
            let scenario = Scenario { seed: Some(seed), ids: ids.clone(), ..self.scenario.clone() };
            let deployment =
                rules.over_messages(&scenario, topology.clone(), self.parameters, None)?;
            let TimedOutcome { verdict, seconds, messages_per_period, .. } =
                deployment.run(options, &mut |_| {})?;
            let messages_per_period = Some(messages_per_period);
            Ok(Run { seed, verdict, steps: None, rounds: None, seconds, messages_per_period })
        })
    }

    fn repeat(
        &self,
        once: impl Fn(&Options) -> Result<Run, stabilize::Error> + Sync,
    ) -> Result<Vec<Run>, stabilize::Error> {
        let run = |index| {
            once(&Options { seed: self.options.seed.wrapping_add(index), ..self.options.clone() })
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
        let (mean_steps, steps_margin) = mean(steps.clone().map(|steps| steps as f64)).unzip();
        let (mean_rounds, rounds_margin) =
            mean(runs.iter().filter_map(|run| Some(run.rounds? as f64))).unzip();
        let (mean_seconds, seconds_margin) =
            mean(runs.iter().filter_map(|run| run.seconds)).unzip();
        let messages = mean(runs.iter().filter_map(|run| run.messages_per_period));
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
            mean_seconds,
            seconds_margin,
            messages_per_period: messages.map(|(mean, _)| mean),
        }
    }
}

fn mean(values: impl Iterator<Item = f64>) -> Option<(f64, f64)> {
    let mut distribution = Distribution::default();
    values.for_each(|value| distribution.add(value));
    distribution.statistics().map(|all| (all.mean, all.margin.unwrap_or(0.0)))
}

impl Findings {
    /// The name of the chart to look at first.
    pub fn main_chart(&self) -> &'static str {
        if self.is_timed { "seconds.svg" } else { "steps.svg" }
    }

    /// Whether any run violated a property.
    pub fn violated(&self) -> bool {
        self.summaries.iter().any(|summary| summary.violated > 0)
    }

    /// The names and contents of `runs.csv`, `summary.csv`, and the charts as SVG and PNG.
    pub fn files(&self) -> Result<Vec<(String, Vec<u8>)>, StudyError> {
        let mut summaries = csv::Writer::from_writer(Vec::new());
        let mut runs = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
        runs.write_record([
            "algorithm",
            "topology",
            "n",
            "seed",
            "verdict",
            "steps",
            "rounds",
            "seconds",
            "messages_per_period",
        ])?;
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
        let measures: &[(&str, Measure)] = match self.is_timed {
            true => &[("seconds", |summary| summary.mean_seconds.zip(summary.seconds_margin))],
            false => &[
                ("steps", |summary| summary.mean_steps.zip(summary.steps_margin)),
                ("rounds", |summary| summary.mean_rounds.zip(summary.rounds_margin)),
            ],
        };
        for &(name, measure) in measures {
            let picture = self.chart(name, measure)?;
            files.push((format!("{name}.svg"), picture.svg().into_bytes()));
            files.push((format!("{name}.png"), picture.png()?));
        }
        Ok(files)
    }

    fn chart(&self, unit: &str, measure: Measure) -> Result<Picture, PictureError> {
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
        let means = series.iter().flat_map(|series| &series.samples).map(|sample| sample.y);
        // A logarithmic axis would make much of a time that hardly grows.
        let (least, most) = (means.clone().fold(f64::MAX, f64::min), means.fold(0.0, f64::max));
        let is_wide = least > 0.0 && most > 5.0 * least;
        let y = if is_wide { Axis::log(unit) } else { Axis::linear(unit) };
        let mut chart = LineChart::new(title, Axis::log("motes").ticks(sizes), y);
        (chart.note, chart.series) = (self.note.clone(), series);
        chart.draw()
    }
}

impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let measures: &[_] = match self.is_timed {
            true => &["mean seconds", "messages a period"],
            false => &["mean steps", "most steps", "mean rounds"],
        };
        let mut table = Table::new([&["algorithm", "topology"], measures, &["failed"]].concat());
        table.rows.extend(self.summaries.iter().map(|summary| {
            let mut row = vec![summary.algorithm.into(), summary.topology.as_str().into()];
            let most_steps = summary.most_steps.map(|most| most as f64);
            match self.is_timed {
                true => {
                    row.extend([summary.mean_seconds, summary.messages_per_period].map(Into::into))
                }
                false => row
                    .extend([summary.mean_steps, most_steps, summary.mean_rounds].map(Into::into)),
            }
            row.push(((summary.violated + summary.undecided) as f64).into());
            row
        }));
        f.write_str(&table.plain())
    }
}
