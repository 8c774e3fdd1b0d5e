//! A metric, and how its values are written for people.

use std::borrow::Cow;

use super::measures::{OF_RULES, Run};
use crate::text::{number, rough};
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
            measure: |_| None,
        })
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

    /// A value for a sentence, such as `8.24 ± 0.28 h` or `54 messages`.
    pub(crate) fn amount(&self, value: f64, margin: Option<f64>) -> String {
        const TIMES: [(f64, &str); 4] =
            [(86_400.0, " days"), (3600.0, " h"), (60.0, " min"), (1.0, " s")];
        let (divisor, unit) = match self.unit {
            Count("") => (1.0, String::new()),
            Count(things) => (1.0, format!(" {things}")),
            Seconds | Days if value > 0.0 && value < 1.0 => (0.001, " ms".into()),
            Seconds | Days => {
                let (size, unit) =
                    TIMES.into_iter().find(|unit| value >= 3.0 * unit.0).unwrap_or(TIMES[3]);
                (size, unit.into())
            }
            Joules => (1.0, " J".into()),
            Share => (0.01, "%".into()),
        };
        with_margin(value / divisor, margin.map(|margin| margin / divisor)) + &unit
    }

    /// A value for a sentence that has just named the metric, so that `frames` is not said twice.
    pub(crate) fn amount_after_name(&self, value: f64) -> String {
        match self.unit {
            Count(things) if things == self.words() => self.figure(value, None),
            _ => self.amount(value, None),
        }
    }

    /// A value in the unit of [`Self::heading`].
    pub(crate) fn figure(&self, value: f64, margin: Option<f64>) -> String {
        let divisor = self.scale().0;
        with_margin(value / divisor, margin.map(|margin| margin / divisor))
    }
}

fn with_margin(value: f64, margin: Option<f64>) -> String {
    match margin {
        // A smaller margin is only rounding error.
        Some(margin) if margin > value.abs() * 1e-12 => {
            format!("{} ± {}", number(value), rough(margin))
        }
        _ => number(value),
    }
}
