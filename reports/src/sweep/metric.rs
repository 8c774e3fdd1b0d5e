//! A metric, and how its values are written for people.

use std::borrow::Cow;

use super::measures::OF_RULES;
use super::run::Run;
use crate::statistics::Statistics;
use crate::text::{number, rough, time_unit};
use Shown::{Chart, File, Table};
use Topic::Own;
use Unit::{Count, Days, Joules, Seconds, Share};

#[derive(Clone, Debug)]
pub(crate) struct Metric {
    /// Its column in `runs.csv`.
    pub(crate) name: Cow<'static, str>,
    pub(crate) title: Cow<'static, str>,
    pub(crate) definition: &'static str,
    pub(crate) unit: Unit,
    pub(crate) shown: Shown,
    /// Whether it grows for as long as a run goes on.
    pub(crate) is_total: bool,
    /// The total that it is the rate of. It is then worked out from that, and has no column in `runs.csv`.
    pub(crate) rate_of: Option<Cow<'static, str>>,
    pub(super) measure: fn(&Run) -> Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unit {
    /// Of these things.
    Count(&'static str),
    Seconds,
    /// Files have seconds, and people are shown days.
    Days,
    Joules,
    /// Files have 0 to 1, and people are shown percent.
    Share,
}

/// Where a metric appears without being asked for. One with a chart is also in the tables and files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shown {
    Chart(Topic),
    Table(Topic),
    File,
}

/// Metrics of one topic share a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Topic {
    /// What an app or a rule set reports.
    Own,
    Election,
    Battery,
    Faults,
    Detail,
}

impl Topic {
    /// What the title of a table calls it.
    pub(crate) fn words(self) -> &'static str {
        match self {
            Self::Own => "reported figures",
            Self::Election => "elections",
            Self::Battery => "energy",
            Self::Faults => "faults",
            Self::Detail => "details",
        }
    }
}

impl Metric {
    /// One that the programs themselves report.
    pub(crate) fn reported(name: &str, by_rules: bool) -> Self {
        let known = OF_RULES.iter().find(|metric| by_rules && metric.name == name);
        known.cloned().unwrap_or_else(|| Self {
            name: name.to_owned().into(),
            title: name.replace('_', " ").into(),
            definition: "Reported by the program: a count's total, or the mean of a gauge or of samples.",
            unit: Count(""),
            shown: Chart(Own),
            is_total: false,
            rate_of: None,
            measure: |_| None,
        })
    }

    /// The name of this total per hour.
    pub(crate) fn rate_name(&self) -> String {
        format!("{}_per_hour", self.name)
    }

    /// `metrics`, with each total followed by its rate, unless one of them has that name.
    pub(crate) fn with_rates(metrics: &[Self]) -> Vec<Self> {
        let mut all = Vec::new();
        for metric in metrics {
            let name = metric.rate_name();
            all.push(metric.clone());
            if metric.is_total && metrics.iter().all(|other| other.name != name) {
                all.push(Self {
                    name: name.into(),
                    title: format!("{}, per hour", metric.title).into(),
                    definition: "The total, divided by the length of the run, so that runs of different lengths compare.",
                    shown: File,
                    is_total: false,
                    rate_of: Some(metric.name.clone()),
                    ..*metric
                });
            }
        }
        all
    }

    /// Whether a user means this one by `name`.
    pub(crate) fn is_called(&self, name: &str) -> bool {
        let spelled = |name: &str| name.to_lowercase().replace(['-', ' '], "_");
        spelled(&self.name) == spelled(name)
    }

    pub(crate) fn is_better_higher(&self) -> bool {
        matches!(self.unit, Days | Share)
    }

    /// The title, with the unit where that does not go without saying.
    pub(crate) fn caption(&self) -> String {
        match self.unit {
            Count(_) => self.title.to_string(),
            _ => format!("{}, in {}", self.title, self.scale().1),
        }
    }

    pub(crate) fn topic(&self) -> Option<Topic> {
        match self.shown {
            Chart(topic) | Table(topic) => Some(topic),
            File => None,
        }
    }

    /// What people's tables and charts divide its values by, and the unit that this gives.
    pub(crate) fn scale(&self) -> (f64, &str) {
        match self.unit {
            Count("") => (1.0, &self.title),
            Count(things) => (1.0, things),
            Seconds => (1.0, "seconds"),
            Days => (86_400.0, "days"),
            Joules => (1.0, "joules"),
            Share => (0.01, "percent"),
        }
    }

    /// Its column in the tables for people.
    pub(crate) fn heading(&self) -> String {
        let unit = match self.unit {
            Count(_) => "",
            Seconds => " (s)",
            Days => " (days)",
            Joules => " (J)",
            Share => " (%)",
        };
        self.words() + unit
    }

    /// Its name in a sentence.
    pub(crate) fn words(&self) -> String {
        self.name.replace('_', " ")
    }

    /// The mean's 95% interval, within what the metric can be.
    pub(crate) fn interval(&self, found: &Statistics) -> Option<[f64; 2]> {
        found.interval((self.unit == Share).then_some(1.0))
    }

    /// A value for a sentence, such as `8.24 h` or `54 messages`.
    pub(crate) fn amount(&self, value: f64) -> String {
        let (divisor, unit) = self.unit_for(value);
        number(value / divisor) + &unit
    }

    /// A mean with its interval for a sentence, such as `8.24 ± 0.28 h` or `7.8 s (0–16)`.
    pub(crate) fn estimate(&self, found: &Statistics) -> String {
        let (divisor, unit) = self.unit_for(found.mean);
        self.with_interval(found, divisor, &unit)
    }

    /// A value for a sentence that has just named the metric, so that `frames` is not said twice.
    pub(crate) fn amount_after_name(&self, value: f64) -> String {
        match self.unit {
            Count(things) if self.words().contains(things) => number(value),
            _ => self.amount(value),
        }
    }

    /// A mean with its interval, in the unit of [`Self::heading`].
    pub(crate) fn figure(&self, found: &Statistics) -> String {
        self.with_interval(found, self.scale().0, "")
    }

    /// What a sentence divides a value of this size by, and the unit that it then writes.
    fn unit_for(&self, value: f64) -> (f64, String) {
        match self.unit {
            Count("") => (1.0, String::new()),
            Count(things) => (1.0, format!(" {things}")),
            Seconds | Days => {
                let (size, unit) = time_unit(value);
                (size, unit.into())
            }
            Joules => (1.0, " J".into()),
            Share => (0.01, "%".into()),
        }
    }

    fn with_interval(&self, found: &Statistics, divisor: f64, unit: &str) -> String {
        let mean = number(found.mean / divisor);
        // A smaller margin is only rounding error.
        let margin = found.margin.filter(|&margin| margin > found.mean.abs() * 1e-12);
        let Some((margin, [low, high])) = margin.zip(self.interval(found)) else {
            return mean + unit;
        };
        if high < found.mean + margin {
            format!("{mean}{unit} ({}–{})", number(low / divisor), number(high / divisor))
        } else if found.min >= 0.0 && margin > 0.9 * found.mean {
            // Rounding could take a margin that is nearly the mean past it.
            format!("{mean}{unit} ({}–{})", rough(low / divisor), rough(high / divisor))
        } else {
            format!("{mean} ± {}{unit}", rough(margin / divisor))
        }
    }
}
