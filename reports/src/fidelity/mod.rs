//! The radio compared with ns-3 and TOSSIM, on measurements of theirs that are kept in `data/`,
//! low-power listening with a model, and predicted links with those of real sites.

mod low_power;
mod ns3;
mod sites;
mod tossim;
mod traffic;

use std::fmt::Write;
use std::path::Path;

use serde::de::DeserializeOwned;

use crate::canvas::Look;
use crate::chart::{Axis, LineChart, Series, Trace};
use crate::table::Table;
use crate::text::number;
pub use low_power::low_power;

/// Why an experiment could not run.
pub(crate) type Failure = Box<dyn std::error::Error + Send + Sync>;

/// One experiment, run here as it was there.
pub struct Comparison {
    /// The name of its chart's file.
    pub(crate) name: &'static str,
    method: &'static str,
    chart: LineChart,
    /// What must hold of it.
    pub checks: Vec<Check>,
}

/// A figure that must not exceed its limit.
pub struct Check {
    /// In words.
    pub what: String,
    /// As measured.
    pub value: f64,
    /// The most that it may be.
    pub limit: f64,
}

impl Check {
    fn new(what: impl Into<String>, value: f64, limit: f64) -> Self {
        Self { what: what.into(), value, limit }
    }

    /// Whether the value is within the limit.
    pub fn holds(&self) -> bool {
        self.value <= self.limit
    }
}

/// Runs every comparison. `traces` is a folder with TinyOS's noise traces.
pub fn compare(traces: &Path) -> Result<Vec<Comparison>, Failure> {
    let [duty_cycle, latency] = low_power()?;
    Ok(vec![
        ns3::delivery()?,
        ns3::goodput()?,
        tossim::delivery(traces)?,
        tossim::contention()?,
        tossim::hidden_terminals()?,
        duty_cycle,
        latency,
    ])
}

const INTRODUCTION: &str = "# The radio beside ns-3, TOSSIM, a model and real sites

Each experiment runs motenet's own MAC and `--medium sinr`, with seed 1 and 20-byte payloads sent at 0 dBm. The other
side's figures were measured with ns-3 3.37 (lr-wpan) and TOSSIM (tinyos-main c4fcab72), and are in
`reports/src/fidelity/data/`. [The radio's manual](../radio.md#where-it-differs-on-purpose) says where the models differ on purpose.

One command writes this page and its charts. `NOISE` is the folder `tos/lib/tossim/noise` of TinyOS.

```text
cargo run --release -p motenet-reports --features fidelity --example fidelity -- NOISE docs/fidelity
```
";

/// Writes a page and its charts into `folder`.
pub fn write(comparisons: &[Comparison], folder: &Path) -> Result<(), Failure> {
    std::fs::create_dir_all(folder)?;
    let mut page = String::from(INTRODUCTION);
    for Comparison { name, method, chart, checks } in comparisons {
        chart.draw()?.save(&folder.join(name).with_extension("svg"))?;
        let mut table = Table::new(&["Check", "Measured", "At most", "Holds"]);
        table.rows.extend(checks.iter().map(|check| {
            let (value, holds) =
                (format!("{:.3}", check.value), if check.holds() { "yes" } else { "no" });
            vec![check.what.as_str().into(), value.into(), check.limit.into(), holds.into()]
        }));
        let title = &chart.title;
        write!(page, "\n## {title}\n\n{method}\n\n![{title}]({name}.svg)\n\n{}", table.markdown())?;
    }
    Ok(std::fs::write(folder.join("README.md"), page + &sites::section()?)?)
}

fn rows<Row: DeserializeOwned>(csv: &str) -> Result<Vec<Row>, Failure> {
    Ok(csv::Reader::from_reader(csv.as_bytes()).deserialize().collect::<Result<_, _>>()?)
}

/// One setting of an experiment, with both results.
#[derive(Clone, Copy)]
struct Point {
    x: f64,
    theirs: f64,
    ours: f64,
}

impl Point {
    fn error(&self) -> f64 {
        (self.ours - self.theirs).abs()
    }
}

fn worst(values: impl IntoIterator<Item = f64>) -> f64 {
    // A result that is not a number must fail its check.
    values
        .into_iter()
        .map(|value| if value.is_nan() { f64::INFINITY } else { value })
        .fold(0.0, f64::max)
}

/// A chart with no series yet.
fn chart(title: &str, x: Axis, y: Axis) -> LineChart {
    LineChart { title: title.into(), x, y, series: Vec::new(), flag: "", size: (700.0, 370.0) }
}

fn log_axis(label: &str, ticks: impl IntoIterator<Item = f64>) -> Axis {
    Axis { ticks: ticks.into_iter().map(|tick| (tick, number(tick))).collect(), ..Axis::log(label) }
}

/// Draws our results as a line, and theirs as markers of the same colour.
fn plot(chart: &mut LineChart, peer: &str, case: &str, points: &[Point]) {
    let look = Look::nth(chart.series.len() / 2);
    let mut add = |who: &str, trace, y: fn(&Point) -> f64| {
        let name = if case.is_empty() { who.into() } else { format!("{who}, {case}") };
        let samples = points.iter().map(|point| (point.x, y(point)).into()).collect();
        chart.series.push(Series { trace, ..Series::new(name, samples, look) });
    };
    add("motenet", Trace::Line, |point| point.ours);
    add(peer, Trace::Markers, |point| point.theirs);
}
